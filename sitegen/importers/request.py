"""What a user says about results, where the files do not say it, and how an import asks."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from sitegen.errors import SitegenError
from sitegen.study.settings import Sampling

QuestionType = Literal["choice", "noul", "score"]


@dataclass(frozen=True)
class Request:
    """A field for each flag. A repeatable flag's is a sequence or a mapping."""

    # Files and folders or, from Python, a data frame.
    sources: Sequence[Any] = ()
    cases: Sequence[Any] = ()
    rows: Sequence[str] = ()
    no_header: Sequence[str] = ()
    # Each is COLUMN=VALUE or COLUMN!=VALUE.
    where: Sequence[str] = ()
    labels_where: Sequence[str] = ()
    # The column that dates one person's labels of a case.
    latest: str | None = None
    # What a request counts as, if the service never ran it.
    unserved: Literal["missing", "wrong"] | None = None
    repeats: bool = False
    # The number of each case's first row.
    pass_: int | None = None
    ignore: Sequence[str] = ()
    task: str | None = None
    scorer: str | None = None
    graders: Sequence[str] = ()
    # The names given for each field. With none, nothing is read into it.
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    tags: Sequence[str] = ()
    extract: str | None = None
    maps: Mapping[str, str] = field(default_factory=dict)
    evaluator: str | None = None
    run: str | None = None
    variant: str | None = None
    # FIRST=SECOND, the options that name the two replies which the variant exchanged.
    exchange: str | None = None
    as_shown: bool = False
    type: QuestionType | None = None
    # In order: for a score lowest first, for a noul yes then no.
    options: Sequence[str] = ()
    scores_from: int | None = None
    # Several options in one role become one outcome.
    positive: Sequence[str] = ()
    negative: Sequence[str] = ()
    abstain: Sequence[str] = ()
    candidate: str | None = None
    incumbent: str | None = None
    by: str | None = None
    sample: Sampling | None = None
    title: str | None = None
    instructions: str | None = None

    @property
    def roles(self) -> dict[str, Sequence[str]]:
        return {"positive": self.positive, "negative": self.negative, "abstain": self.abstain}


def flag(name: str, value: str) -> str:
    return f"--{name} {shlex.quote(value)}"


class Stop(SitegenError):
    """The files leave a meaning in doubt. A table of their columns follows the message."""
