"""Which run a recording belongs to, in which words, and whether it may add to that run."""

from dataclasses import replace
from itertools import chain
from pathlib import Path

from sitegen.errors import Problem, SitegenError, StudyError, quote
from sitegen.redaction import public_name
from sitegen.study import runs_file, settings_file
from sitegen.study.evidence import criterion_of
from sitegen.study.files import file_lock, replace_file
from sitegen.study.load import read_notes
from sitegen.study.model import Study, digest
from sitegen.study.runs import RunNote, Wording
from sitegen.study.settings import Evaluator

# The settings that can alter an answer. Keys, prices, timeouts and concurrency cannot.
_ALTERING = {
    *("adapter", "model", "command", "base_url", "parameters", "headers", "headers_env"),
    *("reason_chars", "probabilities_from"),
}
_NEW_RUN = "start a new run, such as with --run today or --run 'today second try'"


def with_run(study: Study, evaluator: Evaluator, name: str | None) -> tuple[Study, RunNote]:
    """The study as it is once the run is noted, and the note. With no name, the newest run."""
    id_, runs = evaluator.id, study.runs.get(evaluator.id, [])
    name = name or (runs[-1].name if runs else None)
    if name is None and (evaluator.instructions or evaluator.criteria):
        raise SitegenError(f"{quote(id_)} has wording of its own, so {_NEW_RUN}.")
    old = study.note_of(id_, name)
    note = replace(
        old,
        model=public_name(evaluator.model) if evaluator.model else old.model,
        wording=_wording(study, evaluator),
        settings=digest(
            evaluator.model_dump(mode="json", include=_ALTERING, exclude_defaults=True)
        ),
    )
    # Runs that were typed in by hand are noted too, since a note is what dates them for sure.
    notes = [*(study.note_of(id_, run.name) for run in runs if run.name), note]
    noted = replace(study, run_notes=runs_file.with_notes(study.run_notes, notes))
    run = study.run_of(id_, name)
    rows = chain(run.answers, *run.variants.values()) if run else ()
    kept = [row.slot[:4] for row in rows if not study.is_stale(row)]
    what = f"the run {quote(name)} of {quote(id_)}" if name else f"the answers of {quote(id_)}"
    # An imported run has no hash, and may still name its model.
    same = old.settings in (None, note.settings) and old.model in (None, note.model)
    if kept and not same:
        raise SitegenError(
            f"The recorder's settings are not those of {what}.\nUndo the change, or {_NEW_RUN}."
        )
    if any(noted.hash_sent(*slot) != study.hash_sent(*slot) for slot in kept):
        raise SitegenError(f"The wording is not that of {what}.\nUndo the change, or {_NEW_RUN}.")
    return noted, note


def _wording(study: Study, evaluator: Evaluator) -> Wording:
    """In full, so that the run keeps its words when the study's change."""
    own = {before.strip(): after for before, after in evaluator.criteria.items()}
    criteria: dict[str, str] = {}
    used = set()
    for case in study.cases:
        if isinstance(case.evidence, dict) and (words := criterion_of(case.evidence)):
            criteria[case.id] = own.get(words) or case.evidence["criterion"]
            used.add(words)
    if unknown := own.keys() - used:
        message = f"evaluator {quote(evaluator.id)} rewords {quote(min(unknown))}"
        remedy = "on the left of each line under criteria, copy a criterion from the corpus"
        raise StudyError(Problem(settings_file.NAME, None, f"{message}, which no case has", remedy))
    return Wording(evaluator.instructions or study.question.instructions or "", criteria)


def save_notes(folder: Path, notes: list[RunNote]) -> None:
    """Other evaluators' recorders share the file."""
    with file_lock(path := folder / runs_file.NAME):
        saved = read_notes(folder)
        if (whole := runs_file.with_notes(saved, notes)) != saved:
            replace_file(path, runs_file.dump_notes(whole))
