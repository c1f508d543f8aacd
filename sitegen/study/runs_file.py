"""study.runs.jsonl: a line for each run, with what its answers cannot say."""

from collections.abc import Iterable

from pydantic import Field, NonNegativeInt, ValidationError

from sitegen.errors import Problem, StudyError, quote
from sitegen.study.runs import RunNote, Wording, run_date
from sitegen.study.settings import Name, Section
from sitegen.tables.cells import BadValue

NAME = "study.runs.jsonl"


class _Line(Section):
    evaluator: Name
    run: str | None = None
    model: str | None = None
    instructions: str | None = None
    criteria: dict[str, str] = Field(default_factory=dict)
    # An earlier run with the same criteria, so that weekly runs do not repeat them. "" is undated.
    criteria_of: str | None = None
    planned: dict[str, NonNegativeInt] = Field(default_factory=dict)
    settings: str | None = None


def parse_notes(text: str) -> list[RunNote]:
    notes: dict[tuple[str, str | None], RunNote] = {}
    for number, row in enumerate(text.split("\n"), 1):
        if not row.strip():
            continue
        try:
            note = _note(_Line.model_validate_json(row), notes)
        except ValidationError as error:
            first = error.errors()[0]
            message = ": ".join([*map(str, first["loc"][:1]), first["msg"]])
            remedy = "mend the line, or restore the file from version control"
            raise StudyError(Problem(NAME, number, message, remedy)) from None
        except BadValue as bad:
            raise StudyError(Problem(NAME, number, bad.message, bad.remedy)) from None
        notes[note.evaluator, note.run] = note
    return list(notes.values())


def _note(line: _Line, earlier: dict[tuple[str, str | None], RunNote]) -> RunNote:
    if line.run is not None:
        run_date(line.run)
    criteria = line.criteria
    if line.criteria_of is not None:
        if (source := earlier.get((line.evaluator, line.criteria_of or None))) is None:
            message = f"criteria_of is {quote(line.criteria_of)}, which is no run above this line"
            raise BadValue(message, "put that run's line back")
        criteria = source.wording.criteria
    wording = Wording(line.instructions, criteria)
    return RunNote(line.evaluator, line.run, line.model, wording, line.planned, line.settings)


def dump_notes(notes: Iterable[RunNote]) -> bytes:
    lines = []
    written: dict[str, RunNote] = {}
    for note in notes:
        criteria, last = note.wording.criteria, written.get(note.evaluator)
        shared = last if criteria and last and last.wording.criteria == criteria else None
        written[note.evaluator] = shared or (note if criteria else last or note)
        line = _Line(
            evaluator=note.evaluator,
            run=note.run,
            model=note.model,
            instructions=note.wording.instructions,
            criteria={} if shared else criteria,
            criteria_of=(shared.run or "") if shared else None,
            planned=note.planned,
            settings=note.settings,
        )
        lines.append(line.model_dump_json(exclude_defaults=True) + "\n")
    return "".join(lines).encode()


def with_notes(notes: Iterable[RunNote], more: Iterable[RunNote]) -> list[RunNote]:
    """Each of `more` takes the place of its run's note, or else comes last."""
    return list({(note.evaluator, note.run): note for note in (*notes, *more)}.values())
