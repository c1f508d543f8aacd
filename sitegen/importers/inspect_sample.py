"""One sample of an Inspect AI log: what its solver and its scorers were shown, and spent."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

from sitegen.importers.saved import Saved
from sitegen.importers.source import LEFT_OUT, holds, totals
from sitegen.tables.cells import text_of
from sitegen.tables.read import Row

_SOLVER = ""
_SOLVING, _SCORING = ("solver", "solvers"), ("scorer", "scorers")


class Phase:
    """The run of the solver, or of one scorer: its calls to models, and what it spent."""

    def __init__(self, sample: Saved, events: list[Row]) -> None:
        calls = [sample.part("events", event) for event in events if _is_call(event)]
        self.prompts = [_turns(sample, _input(sample, call)) for call in calls]
        self.models = {call.text("model") for call in calls}
        self.failed = any(call.get("error") for call in calls[-1:])
        self.spent = totals([_spent(c.part("output")) for c in calls if not c.get("error")])
        if any(call.get("cache") == "read" for call in calls):  # what it took at first is unknown
            self.spent = {"wall_ms": None}
        elif events and events[0].get("type") in _SOLVING + _SCORING:
            moments = (event.get("completed") or event.get("timestamp") for event in events)
            with suppress(TypeError, ValueError):
                first, *rest = map(datetime.fromisoformat, filter(None, moments))
                self.spent["wall_ms"] = _milliseconds((max(rest) - first).total_seconds())


class Sample:
    """Keeps only what a study needs, which is a small part of a log."""

    def __init__(self, saved: Saved, model: str, judged: Sequence[str]) -> None:
        """`judged` are the scorers that --grader names."""
        saved.require("id", "input")
        self.line, self.id, self.epoch = saved.line, saved.text("id"), saved.get("epoch", int, 1)
        target = saved.get("target", str | list[str], "")
        self.targets: list[str] = [target] if isinstance(target, str) else target
        self.choices: list[str] = saved.get("choices", list[str], [])
        self.metadata, self.output = saved.fields("metadata"), saved.part("output")
        self.reply = _attached(self.output.text("completion"), saved) or "".join(
            _text(choice.part("message"), saved) for choice in self.output.each("choices")[:1]
        )
        scores, events = saved.fields("scores"), _events_by_phase(saved)
        self.scores = {name: saved.part(f"scores.{name}", scores[name]) for name in scores}
        self.phases = {name: Phase(saved, events.get(name, [])) for name in (_SOLVER, *judged)}
        # The scorers that asked a model.
        self.graders = [
            name
            for name, score in self.scores.items()
            if any(map(_is_call, events.get(name, ()))) or "grading" in score.fields("metadata")
        ]
        typed = saved.get("input", str | list[Any])
        given = [saved.part("input", {"content": typed})] if isinstance(typed, str) else None
        # The input as the dataset has it, and all that the model was sent.
        self.given = _turns(saved, given or saved.each("input"))
        self.sent = _sent(saved, self.phases[_SOLVER].prompts) or self.given
        self.left_out, self.error = _left_out(saved), self._error(saved, scored=len(events) > 1)
        self.spent = self._spent(saved, model)

    def asked(self, *scorers: str) -> list[list[Row]]:
        """Every prompt that the scorers sent to a model."""
        return [prompt for name in scorers for prompt in self.phases[name].prompts if prompt]

    def inserted(self, prompts: list[list[Row]]) -> Row:
        """The metadata that a template put into a prompt. Shorter text may be there by chance."""
        texts = {k: v for k, v in self.metadata.items() if isinstance(v, str) and len(v) >= 4}
        return {name: text for name, text in texts.items() if holds(prompts, text)}

    def _error(self, saved: Saved, scored: bool) -> str:
        if not saved.fields("error"):
            return self.output.text("error")
        scoring = scored or "scorer" in saved.text("error.traceback")
        if scoring and self.reply and not self.phases[_SOLVER].failed:
            return f"{LEFT_OUT} The scorer crashed."
        return saved.text("error.message") or "error"

    def _spent(self, saved: Saved, model: str) -> Row:
        """The solver's. The sample's own totals count graders too, so serve only if it has none."""
        solver = self.phases[_SOLVER]
        row = {} if solver.prompts else _spent(self.output)
        if not self.graders:
            row["wall_ms"] = _milliseconds(saved.get("total_time", float))
            if not solver.prompts and (usage := saved.fields("model_usage").get(model)):
                row |= _tokens(saved.part("model_usage", usage))
        return row | solver.spent


def _left_out(sample: Saved) -> str:
    """Why the sample gives no answer, whoever the evaluator is."""
    cancelled = re.search(r"Cancelled|cancelled by", sample.text("error.message"))
    if cancelled or sample.get("limit.type") == "operator":
        return f"{LEFT_OUT} The sample was cancelled."
    return f"{LEFT_OUT} The sample was invalidated." if sample.get("invalidation") else ""


def _is_call(event: Row) -> bool:
    return event.get("event") == "model"


def _events_by_phase(sample: Saved) -> dict[str, list[Row]]:
    """The solver's events, and each scorer's. They run one after another."""
    found: dict[str, list[Row]] = {_SOLVER: []}
    name, solving = _SOLVER, False
    for event in (each for each in sample.get("events", list, ()) if isinstance(each, dict)):
        begun = event.get("type") if event.get("event") in ("span_begin", "step") else None
        if begun in _SOLVING and not (name or solving):
            found[_SOLVER], solving = [], True
        elif begun in _SCORING and event.get("action") != "end":
            found[name := text_of(event.get("name")) or "scorers"] = []
        elif event.get("origin") == "scorer" and _is_call(event) and not name:
            found[name := "scorers"] = []
        found[name].append(event)
    return found


def _input(sample: Saved, call: Saved) -> list[Saved]:
    """A call's messages, which newer logs keep in one pool."""
    with suppress(KeyError, TypeError, ValueError):
        pool, spans = sample.get("events_data.messages"), call.get("input_refs")
        return [call.part("input", each) for start, end in spans for each in pool[start:end]]
    return call.each("input")


def _sent(sample: Saved, prompts: list[list[Row]]) -> list[Row]:
    """All that the model was sent over all its calls, without its own replies in words."""
    messages, prompts = sample.each("messages"), list(filter(None, prompts))
    # Where a solver shuffles the choices, only `messages` has them in the sample's order.
    if messages and (sample.get("choices") or not prompts):
        asked = _turns(sample, messages[: -1 if messages[-1].get("role") == "assistant" else None])
        own = next((n for n, each in enumerate(messages) if each.get("source") == "generate"), None)
        prompts = [asked[:own], asked]
    turns = list(prompts[0]) if prompts else []
    seen = list(turns)
    for prompt in prompts[1:]:
        seen += (new := [turn for turn in prompt if turn not in seen])
        kept = (turn for turn in new if turn["role"] != "assistant" or "tool_calls" in turn)
        turns += [turn | {"content": ""} if "tool_calls" in turn else turn for turn in kept]
    return turns


def _turns(sample: Saved, messages: list[Saved]) -> list[Row]:
    """Each message's role and text, with its calls to tools or the tool whose result it is."""
    turns = []
    for message in messages:
        text = _text(message, sample) or message.text("error.message")
        turn: Row = {"role": message.get("role", str, "user"), "content": text}
        if calls := message.each("tool_calls"):
            made = [{key: call.get(key) for key in ("function", "arguments")} for call in calls]
            turn["tool_calls"] = _attached(made, sample)
        if function := message.text("function"):
            turn["function"] = function
        turns.append(turn)
    return turns


def _text(message: Saved, sample: Saved) -> str:
    if not isinstance(message.get("content"), list):
        return str(_attached(message.text("content"), sample))
    parts = (part for part in message.each("content") if part.get("type") != "reasoning")
    texts = [part.get("text", str, f"[{part.get('type')}]") for part in parts]
    return "\n".join(_attached(texts, sample))


def _attached(value: Any, sample: Saved) -> Any:
    """With the long texts that Inspect saves apart put back."""
    if isinstance(value, str) and value.startswith("attachment://"):
        return sample.get(f"attachments.{value.removeprefix('attachment://')}", str, value)
    if isinstance(value, dict):
        return {key: _attached(item, sample) for key, item in value.items()}
    return [_attached(item, sample) for item in value] if isinstance(value, list) else value


def _spent(output: Saved) -> Row:
    tokens = _tokens(output.part("usage")) if output.get("usage") else {}
    return {"model_ms": _milliseconds(output.get("time", float)), **tokens}


def _tokens(usage: Saved) -> Row:
    sent, made = usage.get("input_tokens", int, 0), usage.get("output_tokens", int, 0)
    cached, cost = usage.get("input_tokens_cache_read", int), usage.get("total_cost", float)
    # Some providers count cached input apart, which their total then shows.
    if usage.get("total_tokens") != sent + made:
        sent += (cached or 0) + usage.get("input_tokens_cache_write", int, 0)
    return {"input_tokens": sent, "output_tokens": made, "cached_tokens": cached, "cost_usd": cost}


def _milliseconds(seconds: float | None) -> float | None:
    return round(seconds * 1000, 6) if seconds is not None and 0 <= seconds < math.inf else None
