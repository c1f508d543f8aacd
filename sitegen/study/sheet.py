"""The sheet on which people label cases: writing it, and reading it back."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from sitegen.errors import Problem, StudyError, plural, quote
from sitegen.study import labels_file
from sitegen.study.evidence import as_prose, criterion_of
from sitegen.study.label_keys import case_key
from sitegen.study.labels import Label, Sought, labeller_key
from sitegen.study.load import parsed
from sitegen.study.model import Case, Study
from sitegen.study.sheet_cases import CaseFinder, key_in
from sitegen.study.slugs import slug
from sitegen.tables.cells import FORMULA, BadValue, as_text, fold
from sitegen.tables.read import Row, read_table

COLUMNS = (
    *("case", "label", "comment", "by"),
    *("criterion", "kind", "link", "allowed labels", "evidence", "sought", "key"),
)
BROWSER_COLUMNS = ("case", "key", "label", "by", "date", "comment", "sought", "status", "was")
# The browser puts an apostrophe before a cell that starts so.
FORMULA_START = FORMULA.pattern
# A spreadsheet's cell holds 32,767 characters, and counts an emoji as two.
_CELL_CHARACTERS = 30_000


def sheet_rows(
    study: Study, queue: Iterable[tuple[Case, Sought | None]], site: str = "../"
) -> Iterator[list[str]]:
    """The header, then a row for each case and why it is sought. `site` is the site's address.

    No answer, label or note is shown, since each would sway the labeller.
    """
    question, switch = study.question, study.settings.switch
    allowed = " | ".join(question.names)
    yield list(COLUMNS)
    for case, sought in queue:
        yield [
            *(case.id, "", "", ""),
            _fitted(criterion_of(case.evidence) or question.instructions or ""),
            case.tags.get(switch.by, "") if switch and switch.by else "",
            f"{site.rstrip('/')}/case/{slug(case.id)}.html#review",
            allowed,
            _fitted(as_prose(case.evidence)),
            sought or "",
            case_key(question, case),
        ]


def _fitted(text: str) -> str:
    """Cut in the middle, because a transcript is often decided by how it ends."""
    half = _CELL_CHARACTERS // (2 if text.isascii() or max(text) <= "\uffff" else 4)
    if (cut := len(text) - 2 * half) <= 0:
        return text
    mark = f"[… {cut:,} characters cut here. The link has them all. …]"
    return f"{text[:half]}\n{mark}\n{text[-half:]}"


@dataclass
class FilledSheet:
    name: str
    # A label has a `key` only if its row has one.
    labels: list[Label] = field(default_factory=list)
    # The lines that have no label, but a comment.
    unlabelled: list[int] = field(default_factory=list)
    # The lines whose key and id lead to none of today's cases.
    unplaced: list[int] = field(default_factory=list)
    # The ids of the cases whose labeller is known only from `by`.
    unsigned: list[str] = field(default_factory=list)


def read_sheet(
    path: Path, study: Study, by: str | None = None, despite_changes: bool = False, name: str = ""
) -> FilledSheet:
    """Every label in the file, or a StudyError. `by` is for rows that name no labeller.

    If nobody is named at all, each label's `by` is empty. `name` is the file's, for messages.
    """
    problems: list[Problem] = []
    sheet = FilledSheet(name or path.name)
    wanted = {*map(fold, COLUMNS), *BROWSER_COLUMNS}
    table = read_table(path, sheet.name, wanted, problems)
    rows = [(line, {fold(head): cell for head, cell in row.items()}) for line, row in table.rows]
    for column in ("case", "label"):
        if rows and not any(column in row for _, row in rows):
            remedy = "name the columns case and label, or start from the site's data/queue.csv"
            raise StudyError(Problem(sheet.name, None, f"there is no {column} column", remedy))
    parser = labels_file.LabelParser(study.question)
    finder = CaseFinder(study, [row for _, row in rows])
    named = {labeller_key(str(n)): n for _, r in rows if str(n := r.get("by") or "").strip()}
    seen: dict[tuple[str, str, str | None], tuple[int, Label]] = {}
    # By line: whether its case still has the evidence that was labelled.
    fits: dict[int, bool] = {}

    def default_labeller(row: Row) -> str:
        if name := labels_file.labeller(row.get("by")) or labels_file.labeller(by):
            return name
        if len(named) > 1:
            raise BadValue("this row does not say who labelled it", "fill in by, or give --by NAME")
        # Someone who signs one row of a sheet has signed them all.
        return labels_file.labeller(next(iter(named.values()), ""))

    def read(line: int, row: Row) -> None:
        # Only the command says how cases were picked, and only a browser's file takes back a label
        # or a name. In a file that someone typed, such columns may hold anything.
        row = row | dict.fromkeys(["sample"] if row.get("key") else ["sample", "status", "was"])
        cell = row.get("label")
        if parser.knows(cell) and not (parser.option(cell) or labels_file.status_of(row)):
            if as_text(row.get("comment")).strip():
                sheet.unlabelled.append(line)
            return
        key = key_in(row)
        fits[line] = not key or bool(finder.keyed(key))
        try:
            case = finder.find(row)
        except BadValue:
            if fits[line]:
                raise
            sheet.unplaced.append(line)
            return
        outdated = finder.is_outdated(key) and not (despite_changes and parser.knows(cell))
        if not outdated and (key or despite_changes):
            key = case_key(study.question, case)
        label = parser(case.id, row | {"key": key}, default_labeller(row), outdated)
        if not labels_file.labeller(row.get("by")) and by:
            sheet.unsigned.append(case.id)
        place = label.case, labeller_key(label.by), label.date
        first, earlier = seen.setdefault(place, (line, label))
        if earlier.label != label.label and earlier.key == label.key:
            message = (
                f"case {quote(label.case)} has the label {quote(earlier.label)} on line {first}"
            )
            raise BadValue(message, "give each case one label from each labeller")
        if earlier is label or earlier != label:
            sheet.labels.append(label)

    list(parsed(replace(table, rows=rows), read, problems))
    if fits and not any(fits.values()) and not despite_changes:
        message = (
            f"the key of every label here fits no case ({plural(len(fits), 'label')}): this is "
            "another study's file, or the cases or the question have changed since it was made"
        )
        remedy = "if these labels still hold for this study, add --despite-changes"
        problems.append(Problem(sheet.name, min(fits), message, remedy))
    if problems:
        raise StudyError(*problems)
    return sheet
