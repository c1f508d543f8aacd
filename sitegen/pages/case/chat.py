"""A conversation as blocks: who speaks, what they say, and each tool call with its result."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic_core import from_json

from sitegen.pages.case.blocks import EMPTY, Block, as_text, output, prose, scalar
from sitegen.study.conversation import Call, Content, Fields, Part, Result, Turn

# Fields of more characters than this are folded, one by one.
_OPEN_FIELDS = 600
# What a vendor adds for its own servers to read.
_OPAQUE = ("signature", "thought_signature", "encrypted_content")
_INSTRUCTS = ("system", "developer")
_ENCODED = re.compile(r"(data:[^,]{0,100},).+|[A-Za-z0-9+/=\r\n]{200,}", re.DOTALL)


def blocks(turns: list[Turn]) -> Iterator[Block]:
    """The turns in order, except that a result stands under the call that it answers."""
    results = _results_by_call(turns)
    moved = set(map(id, results.values()))
    speaker = None
    for turn in turns:
        role = scalar(turn.role)
        parts = [part for part in turn.parts if id(part) not in moved]
        made = [block for part in parts for block in _part(part, role, results)]
        made += _fields(_telling(turn.rest), "aside")
        if not (made or turn.parts):
            made = [Block(kind="aside", detail="empty")]
        # An agent's run of calls and remarks reads as one turn.
        if made and (role != speaker or role != "assistant"):
            made[0], speaker = replace(made[0], speaker=role), role
        yield from (replace(block, styles=("chat", *block.styles)) for block in made)


def _results_by_call(turns: list[Turn]) -> dict[int, Result]:
    """Each call's result, by the call's `id()`.

    A result is paired only if just one open call fits it, and nobody has spoken in between.
    """
    paired: dict[int, Result] = {}
    waiting: dict[str | None, list[Call]] = {}
    for turn in turns:
        spoke = False
        for part in turn.parts:
            if isinstance(part, Result):
                key = scalar(part.id) if part.id else None
                calls = [c for c in waiting.get(key, []) if id(c) not in paired]
                fit = [call for call in calls if key or part.name in (None, call.name)]
                if len(fit) == 1:
                    paired[id(fit[0])] = part
                    waiting[key] = [call for call in calls if call is not fit[0]]
                continue
            if isinstance(part, Call):
                for key in {None, scalar(part.id) if part.id else None}:
                    waiting.setdefault(key, []).append(part)
            elif not spoke:
                waiting.clear()
            spoke = True
    return paired


def _part(part: Part, role: str, results: dict[int, Result]) -> Iterator[Block]:
    if isinstance(part, Call):
        result = results.get(id(part))
        # An id only helps to find a result that stands elsewhere.
        yield from _call(replace(part, id=None) if result else part)
        if result:
            name = None if result.name == part.name else result.name
            yield from _result(replace(result, id=None, name=name), "result joined")
    elif isinstance(part, Result):
        yield from _result(part, "result")
    else:
        yield from _content(part, role)
        yield from _fields(_telling(part.rest), "aside")


def _content(part: Content, role: str) -> Iterator[Block]:
    if part.kind == "media":
        yield from _fields(_without_data(part.value), "call", "Attachment, not loaded")
    elif part.kind == "data":
        yield from _fields(part.value, "call", "Data")
    elif part.kind == "thinking":
        yield from output(part.value, "Thinking", "quiet")
    elif role in _INSTRUCTS:
        yield from output(part.value, "", "quiet")
    else:
        yield from prose(part.value, kind="said" if role == "assistant" else "said heard")


def _call(call: Call) -> Iterator[Block]:
    name = "Call" if call.name in (None, "") else scalar(call.name)
    first, *others = _fields(_opened(call.arguments), "call", name)
    yield from (replace(first, detail=scalar(call.id or "")), *others)
    yield from _fields(_telling(call.rest), "call joined")


def _result(result: Result, kind: str) -> Iterator[Block]:
    rest = _telling(result.rest)
    error = rest.get("error") and rest.pop("error")
    failed = error or rest.get("is_error") is True
    made = list(_fields(error or {}, kind))
    for part in result.parts:
        if isinstance(part, Content) and part.kind == "text":
            made += (*output(part.value, "", kind), *_fields(_telling(part.rest), kind))
        else:
            made += _part(part, "tool", {})
    made += _fields(rest, kind)
    if not made or made[0].caption or made[0].detail:
        made.insert(0, Block())
    detail = [scalar(each) for each in (result.name, result.id) if each]
    detail += ["empty"] * (not result.parts and not error)
    caption = "Error" if failed else "Result"
    yield replace(made[0], kind=kind, caption=caption, detail=" · ".join(detail))
    yield from (replace(block, kind="result joined") for block in made[1:])


def _telling(rest: Fields) -> Fields:
    """A message's further fields, less those that tell a reader nothing."""
    return {name: item for name, item in rest.items() if name not in _OPAQUE and item not in EMPTY}


def _fields(value: Any, kind: str, caption: str = "") -> Iterator[Block]:
    """Any value: a small object as fields, and all else as text that folds."""
    if not isinstance(value, dict):
        yield from output(as_text(value), caption, kind)
        return
    small = len(str(value)) <= _OPEN_FIELDS
    if caption or (small and value):
        yield Block(kind=kind, caption=caption, fields=value if small else None)
    for name, item in {}.items() if small else value.items():
        for block in output(as_text(item), name, f"{kind.removesuffix(' joined')} joined"):
            yield replace(block, caption="", detail=block.caption)


def _opened(arguments: Any) -> Any:
    """The object that JSON text holds, unless reading it would respell a number or lose a key."""

    def whole(pairs: list[tuple[str, Any]]) -> Fields:
        if len(fields := dict(pairs)) < len(pairs):
            raise ValueError
        return fields

    # The first reading refuses what is nested too deep, or is no Unicode.
    with suppress(ValueError):
        if isinstance(arguments, str) and isinstance(from_json(arguments), dict):
            return json.loads(arguments, object_pairs_hook=whole, parse_float=str)
    return arguments


def _without_data(value: Any) -> Any:
    """An attachment's fields, with its size in place of its encoded bytes."""
    if isinstance(value, dict):
        return {name: _without_data(item) for name, item in value.items()}
    if isinstance(value, str) and (encoded := _ENCODED.fullmatch(value)):
        return f"{encoded[1] or ''}… ({len(value):,} characters, whole in the downloads)"
    return value
