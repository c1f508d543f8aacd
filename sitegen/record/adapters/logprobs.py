"""A distribution over the options, from the log-probabilities of the answer's one token."""

import math
import re
from collections.abc import Collection
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic.dataclasses import dataclass

# The most alternatives that OpenAI gives for a token, and the most for its newer models.
TOP, FEWER = 20, 5
# The most that the options left off a server's list may hold, to be saved as 0.
_NEGLIGIBLE = 0.005
_ANSWER = re.compile(r'"answer"\s*:\s*"(\w)"|\A\s*(\w)\s*\Z')
_BEFORE, _AFTER = ' \t\n":', ' \t\n",.)}'


@dataclass
class _Alternative:
    token: str
    # llama.cpp writes null for a probability of 0.
    logprob: float | None

    @property
    def probability(self) -> float:
        return 0 if self.logprob is None else math.exp(min(self.logprob, 0))


@dataclass
class Token(_Alternative):
    top_logprobs: list[_Alternative]


_TOKENS = TypeAdapter(list[Token])


def tokens_in(content: Any) -> list[Token]:
    """The reply's tokens, or none if the server gave no alternatives for any of them."""
    try:
        tokens = _TOKENS.validate_python(content)
    except ValidationError:
        return []
    return tokens if any(token.top_logprobs for token in tokens) else []


def distribution(
    tokens: list[Token], marks: Collection[str], chosen: str
) -> dict[str, float] | None:
    """Each mark's share of the probability that the marks have, or None if that is not known."""
    token = _token_of(tokens, chosen)
    if token is None or not token.top_logprobs or _mark(token) != chosen:
        return None
    listed = token.top_logprobs
    unlisted = max(0, 1 - math.fsum(each.probability for each in listed))
    ceiling = min(unlisted, *(each.probability for each in listed))
    if all(each.token != token.token for each in listed):
        listed = [*listed, token]
    mass = {m: math.fsum(each.probability for each in listed if _mark(each) == m) for m in marks}
    unknown = ceiling * len(set(marks) - set(map(_mark, listed)))
    if lead := token.token.partition(chosen)[0].strip():
        # Beside `"A`, a lone quote may go on to any of the marks.
        openings = (each for each in listed if (text := each.token.strip()) and text in lead)
        unknown += math.fsum(each.probability for each in openings)
    total = math.fsum(mass.values())
    if not total > 0 or unknown > _NEGLIGIBLE * total:
        return None
    return {mark: round(value / total, 6) for mark, value in mass.items()}


def _mark(alternative: _Alternative) -> str:
    return alternative.token.lstrip(_BEFORE).rstrip(_AFTER)


def _token_of(tokens: list[Token], chosen: str) -> Token | None:
    """The token that holds the answer. A reason or a draft before it may hold the same mark."""
    found = list(_ANSWER.finditer("".join(token.token for token in tokens)))
    if not found or found[-1][group := found[-1].lastindex or 0] != chosen:
        return None
    offset = found[-1].start(group)
    for token in tokens:
        if (offset := offset - len(token.token)) < 0:
            return token
    return None
