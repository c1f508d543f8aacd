"""A study as files. Only known fields are written, and never the recorder's settings."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import tomlkit
from pydantic import TypeAdapter

from sitegen.redaction import public_name
from sitegen.study import labels_file, lock, policy, runs_file, settings_file
from sitegen.study.files import write_folder
from sitegen.study.model import Answer, Case, Study
from sitegen.study.rows import (
    ANSWER,
    ANSWER_FIELDS,
    DECIMAL_FIELDS,
    LATER_ANSWER_FIELDS,
    WHOLE_FIELDS,
)
from sitegen.study.runs import RunNote, in_order
from sitegen.study.settings import FORMAT, PublicEvaluator
from sitegen.study.slugs import slug

_ROWS_A_GROUP = 2**17


def answer_line(answer: Answer) -> bytes:
    return ANSWER.serializer.to_json(answer, exclude_none=True) + b"\n"


def results_name(evaluator: str, run: str | None = None, variant: str | None = None) -> str:
    """A file for each run and variant, so that a new one leaves the others untouched."""
    parts = [slug(evaluator), run and slug(run), variant and f"variant-{slug(variant)}"]
    return f"results/{'.'.join(filter(None, parts))}.jsonl"


def public_notes(study: Study) -> list[RunNote]:
    """One for each run, so that it opens as the same run. None has the recorder's settings."""
    runs = [run for each in study.runs.values() for run in each]
    order = in_order([(run.evaluator, run.name) for run in runs], study.run_notes)
    # The order in which they were added is what shows a slip in a date, so it is kept.
    for id_ in study.runs:
        added = {note.run: None for note in study.run_notes if note.evaluator == id_ and note.run}
        places = [n for n, (whose, name) in enumerate(order) if whose == id_ and name in added]
        for place, name in zip(places, added, strict=True):
            order[place] = id_, name
    notes = (
        replace(
            note := study.note_of(id_, name),
            model=note.model and public_name(note.model),
            wording=study.wording_of(id_, name),
            settings=None,
        )
        for id_, name in order
    )
    return [note for note in notes if any(run.name for run in study.runs[note.evaluator])]


def study_files(study: Study, *, packed: bool = False) -> dict[str, bytes]:
    """`packed` puts all earlier runs in one Parquet file, at a third of their zipped size."""
    settings = study.settings.model_dump(exclude_defaults=True)
    settings["question"] = {"type": study.question.type, **settings["question"]}
    if study.settings.evaluators:
        public = set(PublicEvaluator.model_fields)
        settings["evaluators"] = [
            each.model_dump(include=public, exclude_defaults=True)
            | ({"model": public_name(each.model)} if each.model else {})
            for each in study.settings.evaluators
        ]
    if study.variants:
        settings["variants"] = [v.model_dump(exclude_none=True) for v in study.variants.values()]
    head = {"format": FORMAT, "title": study.settings.title}
    case = TypeAdapter(Case).serializer
    files = {
        settings_file.NAME: tomlkit.dumps(head | settings).encode(),
        "cases.jsonl": b"".join(
            case.to_json(each.labelled(None), exclude_defaults=True) + b"\n" for each in study.cases
        ),
    }
    if study.labels:
        files[labels_file.NAME] = labels_file.dump_labels(study.labels)
    lines: dict[tuple[str, str | None, str | None], list[bytes]] = defaultdict(list)
    past = [answer for answer in study.others if packed and study.is_past(answer)]
    rest = [answer for answer in study.saved if not (packed and study.is_past(answer))]
    for answer in sorted(rest, key=lambda answer: (answer.pass_, study.row_of[answer.case])):
        lines[answer.evaluator, answer.run, answer.variant].append(answer_line(answer))
    files |= sorted((results_name(*whose), b"".join(rows)) for whose, rows in lines.items())
    if past:
        past.sort(
            key=lambda a: (study.row_of[a.case], a.evaluator, a.run or "", a.variant or "", a.pass_)
        )
        files["results/earlier+runs.parquet"] = _as_parquet(past, study.question.names)
    if notes := public_notes(study):
        files[runs_file.NAME] = runs_file.dump_notes(notes)
    for name, text in (("method.md", study.method), ("limits.md", study.limits)):
        if text is not None:
            files[name] = text.encode()
    if study.policy:
        files[policy.NAME] = policy.dump_policy(study.policy)
    if study.lock is not None:
        files[lock.NAME] = lock.dump_lock(study.lock)
    return files


def _as_parquet(answers: list[Answer], options: list[str]) -> bytes:
    import pyarrow as pa
    import pyarrow.json
    import pyarrow.parquet

    types = dict.fromkeys((*ANSWER_FIELDS, *LATER_ANSWER_FIELDS), pa.string())
    types |= dict.fromkeys(WHOLE_FIELDS, pa.int64()) | dict.fromkeys(DECIMAL_FIELDS, pa.float64())
    types["probabilities"] = pa.struct(dict.fromkeys(options, pa.float64()))
    schema, file = pa.schema(types), pa.BufferOutputStream()
    parsing = pyarrow.json.ParseOptions(schema, unexpected_field_behavior="error")
    with pyarrow.parquet.ParquetWriter(
        file, schema, compression="zstd", compression_level=6
    ) as writer:
        for start in range(0, len(answers), _ROWS_A_GROUP):
            lines = list(map(answer_line, answers[start : start + _ROWS_A_GROUP]))
            # A row must fit in a block.
            blocks = pyarrow.json.ReadOptions(False, block_size=2**22 + max(map(len, lines)))
            text = pa.BufferReader(b"".join(lines))
            writer.write_table(pyarrow.json.read_json(text, blocks, parsing))
    return bytes(file.getvalue())


def write_study(study: Study, folder: Path) -> None:
    """As a new, frozen study."""
    study.lock = lock.lock_of(study)
    write_folder(folder, study_files(study))
