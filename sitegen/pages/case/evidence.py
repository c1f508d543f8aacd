"""A case's evidence as blocks: code, diffs, conversations, prose and short fields."""

from collections.abc import Iterator
from typing import Any

from markupsafe import Markup, escape

from sitegen.pages.case import chat
from sitegen.pages.case.blocks import BLOCK_CHARACTERS, EMPTY, Block, as_text, pieces, prose, scalar
from sitegen.pages.case.diff import File, files_of, patch_in
from sitegen.pages.case.syntax import highlight, plain
from sitegen.report import formats
from sitegen.study.conversation import turns_of
from sitegen.study.evidence import criterion_of, is_diff, spans, without_spans
from sitegen.study.model import Evidence

# A value with more characters or spaces than this is prose, and gets a block of its own.
_SHORT_VALUE = 80
_SHORT_SPACES = 3
_HEADLINE_CHARACTERS = 200
_LINE_TAGS = {"added": "ins", "removed": "del", "context": "span"}


def headline(evidence: Evidence) -> str | None:
    """The case's criterion, cut short if it would push the answers off the first screen."""
    criterion = criterion_of(evidence)
    return criterion and formats.shorten(criterion, _HEADLINE_CHARACTERS)


# By case id, those that were laid out ahead of their pages.
Blocks = dict[str, list[Block]]


def blocks(evidence: Evidence) -> Iterator[Block]:
    """All but what the headline shows: the criterion, the spans, then other fields as saved."""
    if isinstance(evidence, str):
        yield from _diff(patch_in(evidence)) or prose(evidence)
    fields = dict(without_spans(evidence))
    if criterion := criterion_of(evidence):
        saved = fields.pop("criterion")
        if criterion != headline(evidence):
            yield from prose(saved, "criterion")
    for span in spans(evidence):
        yield from _span(span)
    empty = [name for name, value in fields.items() if value in EMPTY]
    short: dict[str, Any] = {}
    size = 0
    for name, value in fields.items():
        if value in EMPTY:
            continue
        own = _own_blocks(name, value)
        if not own and (size := size + len(name) + len(str(value))) > BLOCK_CHARACTERS:
            own = list(prose(as_text(value), name))
        if not own:
            short[name] = value
            continue
        yield from _short(short)
        yield from own
        short = {}
    yield from _short(short)
    # Folded and not dropped, because an empty reply may be the very thing to judge.
    for names, _ in pieces(", ".join(empty)) if empty else ():
        unfold = formats.plural(len(empty), "empty field")
        yield Block(kind="bare", folded=escape(names), unfold=unfold)


def _short(fields: dict[str, Any]) -> list[Block]:
    return [Block(kind="bare", fields=fields)] if fields else []


def _own_blocks(name: str, value: Any) -> list[Block]:
    if name == "messages" and (turns := turns_of(value)):
        return list(chat.blocks(turns))
    if not isinstance(value, str):
        return []
    if name == "diff" and (files := files_of(value)):
        return _diff(files)
    if files := patch_in(value):
        return [Block(kind="bare", caption=name), *_diff(files)]
    long = len(value) > _SHORT_VALUE or "\n" in value or value.count(" ") > _SHORT_SPACES
    return list(prose(value, name)) if long else []


def _span(span: dict[str, Any]) -> Iterator[Block]:
    rest = {name: value for name, value in span.items() if name != "text" and value is not None}
    parts = [scalar(rest.pop(name)) for name in ("id", "path") if name in rest]
    line = rest.pop("start_line") if type(rest.get("start_line")) is int else None
    if line is not None:
        last = rest.pop("end_line", line + span["text"].removesuffix("\n").count("\n"))
        parts.append(f"line {line}" if last == line else f"lines {line} to {scalar(last)}")
    parts += [f"{name}: {scalar(value)}" for name, value in rest.items()]
    caption = " · ".join(parts)
    if is_diff(span) and (files := files_of(span["text"])):
        yield Block(kind="bare", caption=caption)
        yield from _diff(files)
        return
    for piece, named in pieces(span["text"], caption):
        path = "" if is_diff(span) else str(span.get("path", ""))
        code = highlight(piece, path, numbered=line is not None)
        yield Block(styles=("code", *code.styles), caption=named, code=code.html, first_line=line)
        if line is not None:
            line += piece.count("\n")


def _diff(files: list[File]) -> list[Block]:
    return [block for file in files for block in _changes(file)]


def _changes(file: File) -> Iterator[Block]:
    """One file of a diff. Each line keeps its sign, and has its old and new numbers beside it."""
    added, removed = file.count("added"), file.count("removed")
    counts = [f"{added:,} added"] * bool(added) + [f"{removed:,} removed"] * bool(removed)
    detail = " · ".join(filter(None, [*file.status, ", ".join(counts)]))
    width = len(str(max(max(line.old or 0, line.new or 0) for line in file.lines)))
    groups: list[list[str]] = [[]]
    size, styles = 0, {"diff"}
    # Where every line ends alike, its ending tells nothing.
    ended = (x.text for x in file.lines if x.kind in _LINE_TAGS and x.text[-1] == "\n")
    mixed = len({text.endswith("\r\n") for text in ended}) > 1
    for line in file.lines:
        tag, attribute = _LINE_TAGS.get(line.kind, "span"), ""
        if line.kind not in _LINE_TAGS:
            attribute = f" class={line.kind}"
        elif line.old or line.new:
            attribute = f' data-n="{line.old or "":>{width}} {line.new or "":>{width}}"'
        for piece, _ in pieces(line.text):
            if (size := size + len(piece)) > BLOCK_CHARACTERS and groups[-1]:
                groups.append([])
                size = len(piece)
            code = plain(piece)
            styles.update(code.styles)
            html = str(code.html)
            if mixed and line.kind in _LINE_TAGS and html.endswith("\r\n"):
                html = f"{html[:-2]}<mark title=CRLF></mark>\r\n"
                styles.add("invisible")
            groups[-1].append(f"<{tag}{attribute}>{html}</{tag}>")
    for number, group in enumerate(groups):
        yield Block(
            kind="diff",
            styles=tuple(styles),
            caption=file.path,
            detail="continued" if number else detail,
            code=Markup("".join(group)),
            gutter=2 * width + 1,
        )
