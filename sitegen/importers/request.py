"""What a user says about results, where the files do not say it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

QuestionType = Literal["choice", "noul", "score"]


@dataclass(frozen=True)
class Request:
    title: str | None = None
    type: QuestionType | None = None
    # In order: for a score lowest first, for a noul yes then no.
    options: Sequence[str] = ()
    # Several options in one role become one outcome.
    positive: Sequence[str] = ()
    negative: Sequence[str] = ()
    abstain: Sequence[str] = ()
    candidate: str | None = None
    incumbent: str | None = None
    instructions: str | None = None

    @property
    def roles(self) -> dict[str, Sequence[str]]:
        return {"positive": self.positive, "negative": self.negative, "abstain": self.abstain}
