"""What weak spots and variants need to know of each case's evidence. It holds no text."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from sitegen.scoring.stats import Ints, Mask
from sitegen.study.evidence import criterion_of
from sitegen.study.features import FEATURES, features_in, texts_of
from sitegen.study.model import Case
from sitegen.study.settings import Settings
from sitegen.study.variants import altered


@dataclass(frozen=True, eq=False)
class Traits:
    # In characters, without the criterion.
    length: Ints | None = None
    features: dict[str, Mask] = field(default_factory=dict)
    # By variant with a recipe: the cases that it can be made of.
    fits: dict[str, Mask] = field(default_factory=dict)
    # By exchange that names its fields: how many characters longer the first is than the second.
    longer: dict[str, Ints] = field(default_factory=dict)

    @classmethod
    def of(cls, cases: Sequence[Case], settings: Settings) -> Self:
        length = np.zeros(len(cases), dtype=np.int64)
        features = {name: np.zeros(len(cases), dtype=bool) for name in FEATURES}
        for index, case in enumerate(cases):
            if case.evidence:
                texts = texts_of(case.evidence)
                length[index] = sum(map(len, texts))
                for name in features_in(settings.question, criterion_of(case.evidence), texts):
                    features[name][index] = True
        fits = {
            variant.name: np.array([bool(altered(variant, case.evidence)) for case in cases])
            for variant in settings.variants
            if variant.has_recipe
        }
        longer = {
            each.name: (_sizes(cases, each.exchange[0]) - _sizes(cases, each.exchange[1]))
            * fits[each.name]
            for each in settings.variants
            if each.exchange
        }
        return cls(length, features, fits, longer)


def _sizes(cases: Sequence[Case], name: str) -> Ints:
    values = (c.evidence.get(name) if isinstance(c.evidence, dict) else None for c in cases)
    return np.array([sum(map(len, texts_of(value))) for value in values])
