"""Whether a server cut a prompt short without saying so.

Such a server reports the same number of tokens for every prompt that is too long. So when a count
looks like a limit, the case is sent once more with words added, to see whether the count moves.
"""

from pydantic_core import to_json

from sitegen.record.adapters.base import Ask, Reply
from sitegen.record.failures import Cut, Failure, Rejected
from sitegen.study.model import Case, Evidence

# Each word is at least one token.
_WORDS = 32
_PADDING = " ".join(["pad"] * _WORDS)
_CUT = (
    "the server cut the prompt to {:,} tokens, so its reply was not saved; "
    "raise its context length (for Ollama, OLLAMA_CONTEXT_LENGTH)"
)


def looks_cut(size: int, tokens: int) -> bool:
    """`size` is in bytes. A token of prose has four or five, and one of code three or four."""
    at_a_limit = tokens >= 500 and (tokens + 4) % 512 <= 8 and size > 1.5 * tokens
    return at_a_limit or size > max(4000, 5.5 * tokens)


class Cuts:
    def __init__(self, question: object) -> None:
        """`question` is what is sent with every case."""
        self._overhead = len(to_json(question))
        self._whole: set[tuple[str, int]] = set()
        self._cut: dict[str, int] = {}

    def before(self, case: Case) -> None:
        """Spares the further passes of a case that was cut."""
        if case.id in self._cut:
            raise Cut(_CUT.format(self._cut[case.id]))

    async def after(self, ask: Ask, case: Case, reply: Reply) -> None:
        tokens = _count(reply)
        if not tokens or (case.id, tokens) in self._whole:
            return
        if not looks_cut(self._overhead + len(to_json(case.evidence)), tokens):
            return
        try:
            longer = _count(await ask(_padded(case.evidence)))
        except Rejected:
            pass  # This server refuses what is too long.
        else:
            if not longer:
                raise Failure("the server did not say whether it read the whole prompt")
            # It may also fall, since Ollama keeps only half of its limit once that is passed.
            if abs(longer - tokens) < _WORDS // 2:
                self._cut[case.id] = tokens
                self.before(case)
        self._whole.add((case.id, tokens))


def _count(reply: Reply) -> int | None:
    tokens = reply.fields.get("input_tokens")
    return tokens if isinstance(tokens, int) else None


def _padded(evidence: Evidence) -> Evidence:
    if isinstance(evidence, dict):
        return evidence | {_PADDING: "pad"}
    return f"{evidence}\n{_PADDING}"
