"""What one row says, under a study's own field names."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain
from typing import Any

from sitegen.errors import SitegenError, quote
from sitegen.importers.columns import SECONDS, Layout, Use
from sitegen.importers.common import names_a_class, unwrapped
from sitegen.importers.plan import Plan
from sitegen.importers.request import flag
from sitegen.importers.source import DRAWN
from sitegen.study.labels import ANONYMOUS
from sitegen.study.labels_file import labeller
from sitegen.study.options import fold_option
from sitegen.study.rows import is_chat, mapping
from sitegen.tables.cells import as_text, is_unknown, number, text_of
from sitegen.tables.dotted import opened, reach
from sitegen.tables.read import Row

_IN_SECONDS = re.compile(r"[\W_](s|secs?|seconds)\)?$", re.I)
# Some people mean "no label" by these, and others "does not apply".
_MAYBE_A_CLASS = {"na", "n/a", "-", "–", "—"}


class RowReader:
    def __init__(self, plan: Plan) -> None:
        self.source, self.request = plan.source, plan.request
        self._maps = {fold_option(old): new for old, new in self.request.maps.items()}
        try:
            re.compile(self.request.extract or "")
        except re.error as error:
            raise SitegenError(f"--extract is no regular expression: {error}.") from None
        self._label = cache(self._read_label)

    def occasion(self, layout: Layout, row: Row) -> tuple[str, str]:
        """The row's run and variant."""
        if layout.role:
            return "", ""
        run = self.request.run or layout.joined(row, layout.columns["run"])
        variant = layout.joined(row, layout.columns["variant"])
        variant = self.request.variant or (
            variant and self._maps.get(fold_option(variant), variant)
        )
        return run, " ".join(variant.split()) if variant and not is_unknown(variant) else ""

    def facts(self, layout: Layout, row: Row) -> Iterator[tuple[str, str, str]]:
        """The row's labels, note and tags: each one's kind, name and text."""
        yield "group", "", layout.joined(row, layout.columns["group"], as_text)
        for column, field, part, _ in layout.uses:
            if field == "expected":
                saved = self.source.spell(row, as_text(layout.get(row, column)))
                by = column if len(layout.columns[field]) > 1 else labeller_in(layout, row)
                yield "label", by, self._label(saved)
            elif field == "note":
                yield "note", "", text_of(layout.get(row, column))
            elif field == "tags":
                value = opened(layout.get(row, column))
                tags = value if isinstance(value, dict) else {part or column: value}
                for tag, each in tags.items():
                    items = each if isinstance(each, list) else [each]
                    yield "tag", tag, ", ".join(text_of(item).strip() for item in items)

    def _read_label(self, saved: str) -> str:
        label, request = self._maps.get(fold_option(saved), saved), self.request
        declared = chain(request.options, self.source.options, *request.roles.values())
        if names_a_class(label) or fold_option(label) in map(fold_option, declared):
            return label
        if (text := label.strip()).casefold() in _MAYBE_A_CLASS:
            raise SitegenError(
                f"Is the label {quote(text)} a class? If so, add {flag('option', text)}. "
                f"If it means that the case has no label, add {flag('map', f'{text}=')} instead."
            )
        return ""

    def answer(self, layout: Layout, uses: list[Use], row: Row) -> Row:
        answer: Row = {}
        for column, name, part, _ in uses:
            value = layout.get(row, column)
            if name == "probabilities" and not part and _is_numbers(listed_ := opened(value)):
                answer["listed"] = listed_
            elif name == "probabilities":
                given = {part: value} if part else mapping(value, name)
                read = ((k, number(v, name, layout.table.mark)) for k, v in given.items())
                known = {self._respelt(row, k): v for k, v in read if v is not None}
                answer[name] = answer.get(name, {}) | known
            elif name in ("probability", "score"):
                answer[name] = number(value, name, layout.table.mark)
            elif name in SECONDS or (name in SECONDS.values() and _IN_SECONDS.search(column)):
                seconds = number(value, column, layout.table.mark)
                answer[SECONDS.get(name, name)] = seconds and round(seconds * 1000, 6)
            elif name == "answer" and value is None:  # perhaps text that was meant to be JSON
                if isinstance(whole := row.get(layout.steps(column)[0]), str) and whole:
                    answer.setdefault("raw", whole)
                # A service puts its `error` where the answer would have been.
                path = () if "error" in self.request.columns else layout.steps(column)
                beside = (reach(row, (*path[:n], "error")) for n in range(1, len(path)))
                if error := next(filter(None, beside), None):
                    answer.setdefault("error", error)
            # A hash covers the question's exact wording, which a table does not carry.
            elif value not in (None, "") and name != "input_sha256":
                answer[name] = value
        said = whole = text_of(answer.get("answer"))
        if self.request.extract:
            matches = list(re.finditer(self.request.extract, whole))
            said = (matches[-1][min(1, matches[-1].re.groups)] or "") if matches else ""
        answer["answer"] = self._respelt(row, said)
        if whole and (said != whole or not answer["answer"]):
            answer.setdefault("raw", whole)
        return answer

    def _respelt(self, row: Row, text: str) -> str:
        text = self.source.spell(row, text)
        return self._maps.get(fold_option(unwrapped(text)), text) if self._maps else text


def evidence_in(layout: Layout, row: Row, split: bool) -> dict[str, Any]:
    parts: dict[str, Any] = {}
    columns = layout.columns["evidence"]
    several = split or len(columns) > 1
    for column in columns:
        value, name = layout.get(row, column), layout.steps(column)[-1].casefold()
        if (name == "messages" or type(value) is list) and is_chat(opened(value)):
            value, name = opened(value), "messages"
        if name not in DRAWN or name in parts:
            name = column if several or type(value) is list else "evidence"
        spread = name == "evidence" and isinstance(value, dict) and several
        parts |= value if spread else {name: value if value == value else None}  # NaN is none
    return parts


def labeller_in(layout: Layout, row: Row) -> str:
    """Who gave the row's label, if a column says."""
    columns = layout.columns["labeller"]
    return (labeller(layout.get(row, columns[0])) or ANONYMOUS) if columns else ""


def _is_numbers(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(type(x) in (int, float) for x in value)
