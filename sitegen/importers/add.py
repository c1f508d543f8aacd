"""Joins an import to a study that exists. No value in that study is changed or dropped."""

import shutil
from dataclasses import fields, replace
from functools import cache
from hashlib import sha256
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import tomlkit

from sitegen.errors import Problem, SitegenError, StudyError, plural, quote
from sitegen.importers.assemble import Imported, Reader, assemble, audit
from sitegen.importers.common import grouped, listed
from sitegen.importers.entries import same_but_criterion
from sitegen.importers.evaluators import switch_settings
from sitegen.importers.request import Request
from sitegen.study import labels_file, lock, runs_file, settings_file
from sitegen.study.files import append_lines, can_append, file_lock
from sitegen.study.labels import Label
from sitegen.study.load import inside, read_study
from sitegen.study.model import Answer, Case, Study
from sitegen.study.write import answer_line, results_name, study_files
from sitegen.tables.read import decode_text

# By name: what each file of the study is to hold, or None if it is to go.
_Files = dict[str, bytes | None]
_CORPUS = "cases.jsonl"
_COMPARED = [field.name for field in fields(Answer) if field.compare]


def add_to_study(folder: Path, read: Reader, request: Request) -> Imported:
    """Checks everything first, and only then writes."""
    with file_lock(folder / labels_file.NAME), file_lock(folder / runs_file.NAME):
        problems: list[Problem] = []
        old, files = read_study(folder, problems), _Files()
        if problems:
            raise StudyError(*problems)
        audit(old)
        imported = _joined(old, folder, files, read, request)
        _write(folder, files)
    return imported


def _write(folder: Path, files: _Files) -> None:
    """Every file is finished aside before any is moved, so a kill never leaves part of one."""
    with TemporaryDirectory(prefix=".sitegen-draft-", dir=folder) as aside:
        drafts = {name: Path(aside, str(number)) for number, name in enumerate(files)}
        for name, draft in drafts.items():
            append_lines(draft, files[name] or b"", durable=True)
            if inside(folder, folder / name).exists():
                shutil.copymode(folder / name, draft)
        for name, draft in drafts.items():
            (path := folder / name).parent.mkdir(exist_ok=True)
            if files[name] is None:
                path.unlink()
            else:
                draft.replace(path.resolve())


def _joined(old: Study, folder: Path, files: _Files, read: Reader, request: Request) -> Imported:
    """The whole study. Fills `files` in an order in which a second run can finish a killed one."""
    new, notes, _ = assemble(read, request, old)
    cases, labels = _sampled(old, new)
    rows = _after_saved_passes(old, new) if request.repeats and not request.pass_ else new.saved
    answers, completed = _new_answers(old, rows, folder)
    added = study_files(replace(new.with_answers(answers), labels=labels))
    kept = {answer.slot: answer for answer in (*old.saved, *answers, *completed.values())}
    runs = runs_file.with_notes(old.run_notes, new.run_notes)
    whole = replace(old, cases=old.cases + cases, labels=old.labels + labels, run_notes=runs)
    whole = whole.with_answers(list(kept.values()))
    toml = _settings(whole, folder, added[settings_file.NAME], request)
    whole = replace(whole, settings=settings_file.parse_settings(toml))
    if cases and can_append(folder / old.cases_file):
        lines = study_files(replace(new.with_answers([]), cases=cases))[_CORPUS]
        files[old.cases_file] = _extended(folder, old.cases_file, lines, {})
    elif cases:  # the old file is kept, since it may have columns that a study does not read
        saved = (folder / old.cases_file).read_bytes()
        aside = f"old-{sha256(saved).hexdigest()[:8]}-{old.cases_file}"
        files |= {aside: saved, _CORPUS: study_files(whole.with_answers([]))[_CORPUS]}
        files.setdefault(old.cases_file, None)
        notes.insert(0, f"The corpus is now {_CORPUS}. {old.cases_file} is kept as {aside}.")
    if old.lock is not None:
        whole.lock = lock.lock_of(whole)
        files[lock.NAME] = lock.dump_lock(whole.lock)
    if runs != old.run_notes:
        files[runs_file.NAME] = runs_file.dump_notes(runs)
    grown = [name for name in added if name.startswith(("results/", labels_file.NAME))]
    for name in dict.fromkeys([*(answer.file for answer in completed.values()), *grown]):
        files[name] = _extended(folder, name, added.get(name, b""), completed)
    files[settings_file.NAME] = toml.encode()
    if any(c.group not in (None, old.case_of.get(c.id, c).group) for c in new.cases):
        notes.append(f"Known cases keep their groups. To change those, edit {old.cases_file}.")
    note = f"Added {plural(len(cases), 'case')} and {plural(len(answers), 'answer')}."
    note += f" Filled in fields of {plural(len(completed), 'saved answer')}." if completed else ""
    if rows and not (answers or completed or labels):
        note += " The study has these answers already. If they are a further pass, add --repeats."
    return Imported(whole, [note, *notes], audit(whole))


def _extended(folder: Path, name: str, more: bytes, completed: dict[bytes, Answer]) -> bytes:
    """A JSONL file with more lines, and with each completed answer in place of its saved line."""
    if not can_append(path := folder / name):
        raise StudyError(Problem(name, 1, "--add needs JSONL in UTF-8 here", "save it as that"))
    saved = path.read_bytes().splitlines(keepends=True) if path.exists() else []
    lines = (answer_line(completed[line]) if line in completed else line for line in saved)
    return b"".join(line.removesuffix(b"\n") + b"\n" for line in lines) + more


def _sampled(old: Study, new: Study) -> tuple[list[Case], list[Label]]:
    """The new cases and labels, marked wherever the study's `sample` does not speak for them."""
    sample, known = new.settings.sample, {case.id for case in old.cases}
    other = sample if sample != old.settings.sample else None
    cases = [
        replace(case, label_sample=other) if case.expected or case.id in new.reviews else case
        for case in _new_cases(old, new)
    ]
    given = {replace(label, sample=None) for label in old.labels}
    return cases, [
        replace(label, sample="random") if sample == "random" and label.case in known else label
        for label in new.labels
        if label not in given
    ]


def _new_cases(old: Study, new: Study) -> list[Case]:
    known, undated = old.case_of, {answer.case for answer in new.saved if not answer.run}
    for case, saved in ((case, known[case.id]) for case in new.cases if case.id in known):
        place = f"{new.cases_file}:{case.line}: case {quote(case.id)} has"
        reworded = case.id not in undated and same_but_criterion(case.evidence, saved.evidence)
        if case.evidence not in (None, saved.evidence) and not reworded:
            raise SitegenError(
                f"{place} other evidence. Read the same columns as before, or use a new id. "
                "If only its criterion was reworded, add --run today."
            )
        # Labellers' labels join the study's record. A bare label has no place there.
        bare = None if case.id in new.reviews else case.expected
        if bare not in (None, saved.expected, saved.original):
            remedy = "Add the answers alone with --column expected=, then use `sitegen label`."
            raise SitegenError(f"{place} another label in the study. {remedy}")
    return [case for case in new.cases if case.id not in known]


def _after_saved_passes(old: Study, new: Study) -> list[Answer]:
    """With --repeats, rows follow the study's passes, unless they may have been added before."""
    saved, rows = {answer.slot: answer for answer in old.saved}, []
    for own in grouped(new.saved, lambda answer: answer.slot[:3]).values():
        for shift in count():
            moved = [replace(answer, pass_=answer.pass_ + shift) for answer in own]
            if all(each.slot not in saved or _merged(saved[each.slot], each) for each in moved):
                break
        if same := [each for each in moved if each.slot in saved]:
            last = max(slot[4] for slot in saved if slot[:3] == same[0].slot[:3])
            raise SitegenError(
                f"These answers of {quote(same[0].evaluator)} equal its pass {same[0].pass_} in "
                f"the study, so they may have been added before.\nIf they are new, add --pass "
                f"{last + 1}. To finish an add that was killed, add --pass {same[0].pass_}."
            )
        rows += moved
    return rows


def _new_answers(
    old: Study, rows: list[Answer], folder: Path
) -> tuple[list[Answer], dict[bytes, Answer]]:
    """Those that the study lacks or that retry an error; and, by its line, each one completed."""
    saved = {answer.slot: answer for answer in old.saved}
    models = grouped((a for a in old.saved if a.model), lambda answer: answer.slot[:4])
    lines = cache(lambda name: set((folder / name).read_bytes().splitlines(keepends=True)))
    fresh, completed = [], {}
    for answer in rows:
        other, served = saved.get(answer.slot), {a.model for a in models.get(answer.slot[:4], ())}
        if answer.model and served and answer.model not in served:
            raise SitegenError(
                f"{quote(answer.evaluator)} answered case {quote(answer.case)} as "
                f"{listed(sorted(map(str, served)))}, and here as {quote(answer.model)}. Two "
                "versions are not passes of one. Add --run today, or --evaluator NAME."
            )
        if other and (both := _merged(other, answer)):
            if both == other:
                continue
            # A line that someone else wrote may hold more than was read from it.
            if (line := answer_line(other)) in lines(other.file):
                completed[line] = both
                continue
        if other and not (other.error and other.file == results_name(*other.slot[:3])):
            asked = {each.slot[:4] for each in rows}
            last = max(slot[4] for slot in saved if slot[:4] in asked)
            raise SitegenError(
                f"The study has another answer from {quote(other.evaluator)} to case "
                f"{quote(other.case)}, pass {other.pass_}.\n"
                f"To add these rows as further passes, add --repeats, or give the file a `pass` "
                f"column that starts at {last + 1}.\n"
                "If they are of a later run, add --run today, or else --evaluator NAME.\n"
                f"To discard every answer in {folder / other.file}, delete that file and add again."
            )
        fresh.append(answer)
    return fresh, completed


def _merged(saved: Answer, added: Answer) -> Answer | None:
    """The saved answer with its gaps filled in, unless the two differ in what both hold."""
    values = {name: value for name in _COMPARED if (value := getattr(added, name)) is not None}
    agree = all(getattr(saved, name) in (None, value) for name, value in values.items())
    return replace(saved, **values) if agree and added.answer == saved.answer else None


def _settings(whole: Study, folder: Path, imported: bytes, request: Request) -> str:
    """study.toml with its comments, and with what the flags and the new evaluators add."""
    document = tomlkit.parse(decode_text((folder / settings_file.NAME).read_bytes()))
    for table, key in (("evaluators", "id"), ("variants", "name")):
        declared = {getattr(each, key) for each in getattr(whole.settings, table)}
        for each in tomlkit.parse(imported).unwrap().get(table, ()):
            if each[key] not in declared:
                document.setdefault(table, tomlkit.aot()).append(each)
    if request.title:
        document["title"] = request.title
    if request.candidate or request.incumbent or request.by:
        whole = replace(whole, settings=settings_file.parse_settings(document.as_string()))
        document.setdefault("switch", {}).update(switch_settings(whole, request))
    return document.as_string()
