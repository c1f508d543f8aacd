"""Which of a table's columns holds each field: the one that a flag names, else its namesake."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Self

from sitegen.errors import SitegenError, quote
from sitegen.importers.common import choices, listed
from sitegen.importers.request import Request, flag
from sitegen.study import rows
from sitegen.tables.cells import fold, is_unknown, text_of
from sitegen.tables.dotted import Loaded
from sitegen.tables.read import Row

CASE_FIELDS = ("expected", "labeller", "evidence", "tags", "note", "group")
SECONDS = {"model_s": "model_ms", "wall_s": "wall_ms"}
FIELDS = (*rows.ANSWER_FIELDS, "run", "variant", *SECONDS, *CASE_FIELDS)
# An evaluator needs one of these.
VERDICTS = ("answer", "probability", "score")
_ALIASES = {"id": "case", "model_seconds": "model_s", "wall_seconds": "wall_s", "tag": "tags"}
NAMESAKES = (*FIELDS, *_ALIASES)
_NUMBER = re.compile(r"[\W\de]*\d[\W\de]*", re.I)
_NUMERIC = {*rows.WHOLE_FIELDS, *rows.DECIMAL_FIELDS, *SECONDS} - {"pass"}
# The other fields say which row it is, or describe its case.
_OF_AN_ANSWER = set(FIELDS) - {"case", "evaluator", "pass", "run", "variant", *CASE_FIELDS}
_NAMES_AND_NOTES = {"model", "evaluator", "labeller", "note", "group"}
_SEVERAL = {"case", "evaluator", "expected", "evidence", "tags", "probabilities", "group"}


class Use(NamedTuple):
    """A column that is read into a field. As a flag gives it, `column` may hold a `*`."""

    column: str
    field: str
    # Which tag, or which option's probability, if the column holds only one.
    part: str = ""
    # Whose it is, in a table with columns for each evaluator.
    evaluator: str = ""


class Layout(Loaded):
    """A table, and how it is read."""

    # For messages, what its rows are if they are not answers.
    role = ""
    uses: Sequence[Use] = ()

    def where(self, test: Callable[[Row], bool], result: bool = True) -> "Layout":
        kept = Layout(self.table, [each for each in self.rows if test(each[1]) == result])
        kept.role = self.role
        return kept

    def found(self, use: Use) -> dict[str, str]:
        """As `find`, but a flag may also name a tag's column by the tag."""
        tags = (
            n for n in self.top if use.field == "tags" and fold(tag_name(n)) == fold(use.column)
        )
        return self.find(use.column) or dict.fromkeys(tags, "")

    def assign(self, flags: list[Use], closed: set[str], notes: list[str]) -> Self:
        """Finds the column for each field. No namesake is read into a field that is `closed`."""
        uses = _named(self, flags)
        owners = list(dict.fromkeys(use.evaluator for use in uses if use.evaluator))
        if len(owners) > 1:  # a lone `model` or `cost_usd` is no one evaluator's
            closed = closed | (_OF_AN_ANSWER - {"probability"})
        uses += _namesakes(self, uses, closed, notes)
        own = [use for use in uses if use.field in _OF_AN_ANSWER]
        if not owners and any(use.field in VERDICTS for use in own):
            owners = [""]
        # What each evaluator in a row said. Outside a wide table there is one, with no name.
        self.answers = {name: [u for u in own if u.evaluator in ("", name)] for name in owners}
        self.uses = [use for use in uses if owners or use not in own]
        # Each field's columns, whichever evaluator's they are.
        self.columns = {f: [use.column for use in self.uses if use.field == f] for f in FIELDS}
        self._require_no_doubt()
        return self

    def joined(self, row: Row, columns: Sequence[str], text: Callable[[Any], str] = text_of) -> str:
        """The row's values in the columns as one text, which is empty if they all are."""
        parts = [text(self.get(row, column)).strip() for column in columns]
        return " / ".join(parts) if any(parts) else ""

    def _require_no_doubt(self) -> None:
        for use in self.uses:
            alike = [u.column for u in self.uses if u[1:] == use[1:]]
            if len(alike) > 1 and use.field not in _SEVERAL:
                raise SitegenError(f"{use.field} takes one column, not {listed(alike)}.")
            if use.field in VERDICTS and use.column in self.columns["expected"]:
                raise SitegenError(f"{quote(use.column)} is both the label and the answer.")
            if use.field in _OF_AN_ANSWER and not use.evaluator and len(self.answers) > 1:
                hint = flag("column", f"{next(iter(self.answers))}:{use.field}={use.column}")
                raise SitegenError(
                    f"Each row answers for {listed(self.answers)}. Say whose {quote(use.column)} "
                    f"is, as in {hint}, or leave it out with --column {use.field}=."
                )
        for owner, uses in self.answers.items():
            if not any(use.field in VERDICTS for use in uses):
                raise SitegenError(f"No --column gives an answer to the evaluator {quote(owner)}.")


def tag_name(column: str) -> str:
    """`kind` for the column `tag_kind`, whether a flag names it or not."""
    return match[1].strip() if (match := rows.TAG_COLUMN.fullmatch(column)) else column


def _named(sheet: Layout, flags: list[Use]) -> list[Use]:
    """The columns of this table that the flags name."""
    uses = []
    single = {name for use in flags if "*" not in use.column for name in sheet.found(use)}
    for use in dict.fromkeys(flags):
        for column, star in sheet.found(use).items():
            if star and (column in single or fold(column) in ("id", "case")):
                continue
            own = column if tag_name(column) != column else use.column.removeprefix("@")
            tag = tag_name(own) if use.field == "tags" and not star else ""
            owner = (use.evaluator or star) if use.field in _OF_AN_ANSWER else ""
            uses.append(Use(column, use.field, use.part or tag, owner))
    # Several columns of answers are several evaluators, each named after its column.
    ownerless = ([u for u in uses if u.field == field and not u.evaluator] for field in VERDICTS)
    verdicts = next(filter(None, ownerless), [])
    wide = len(verdicts) > 1 or any(use.evaluator for use in uses)
    return [u._replace(evaluator=u.column) if wide and u in verdicts else u for u in uses]


def _namesakes(sheet: Loaded, named: list[Use], closed: set[str], notes: list[str]) -> list[Use]:
    """The other columns that have the name of a field which is still open."""
    taken = {use.column: use.field for use in named if use.field != "tags"}
    closed = closed | set(taken.values())
    closed |= {field for pair in SECONDS.items() if closed & set(pair) for field in pair}
    has_case = any(fold(column) == "case" for column in sheet.top)
    found: list[Use] = []
    for use in filter(None, (_use(name) for name in sheet.top if name not in taken)):
        if use.field == "probabilities" and any(n.startswith(f"{use.column}.") for n in taken):
            continue  # a flag took the part that counts
        if use.field in closed or (has_case and fold(use.column) == "id"):
            continue
        if twins := [each.column for each in found if each[1:] == use[1:]]:
            raise SitegenError(f"{listed([*twins, use.column])} are both {use.field}. Name one.")
        if _fits(use, [text for text in sheet.texts(use.column) if not is_unknown(text)]):
            found.append(use)
        else:
            notes.append(f"Left out {quote(use.column)}, which does not fit {use.field}.")
    return found


def _fits(use: Use, texts: list[str]) -> bool:
    """Do most of a namesake's values suit the field? An object may hold anything, even a key."""
    if use.field in _NUMERIC or (use.part and use.field == "probabilities"):
        return 2 * sum(not _NUMBER.fullmatch(text) for text in texts) <= len(texts)
    objects = sum(text[:1] == "{" for text in texts)
    return use.field not in _NAMES_AND_NOTES or 2 * objects <= len(texts)


def flags_of(request: Request) -> Iterator[Use]:
    """Each `--column [EVALUATOR:]FIELD=NAME`, and each tag."""
    for key, names in request.columns.items():
        evaluator, _, field = ("", "", key) if _use(key) else key.rpartition(":")
        if not (use := _use(field)):
            hint = choices(fold(field), FIELDS)
            raise SitegenError(f"In --column FIELD=NAME, {quote(key)} is not a field. {hint}")
        if evaluator and use.field not in _OF_AN_ANSWER:
            raise SitegenError(f"All evaluators share {field}, so leave out {quote(evaluator)}.")
        yield from (use._replace(column=name, evaluator=evaluator) for name in names or [""])
    yield from (Use(name, "tags") for name in (*request.tags, request.by) if name)
    if fold(request.by or "") == "group" and "group" not in request.columns:
        yield Use("", "group")  # or each verdict would rest on one group


def _use(name: str) -> Use | None:
    """What a column of this name is read into, if it has a field's name."""
    if (field := _ALIASES.get(fold(name), fold(name))) in FIELDS:
        return Use(name, field)
    if (tag := tag_name(name)) != name:
        return Use(name, "tags", tag)
    match = rows.PROBABILITY_COLUMN.fullmatch(name)
    return Use(name, "probabilities", match[1]) if match else None
