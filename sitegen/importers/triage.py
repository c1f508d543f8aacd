"""The published security-triage study, from a clone of its repository.

Its settings and prose are the files in `triage_study/`.
"""

import hashlib
import tomllib
from collections import defaultdict
from pathlib import Path
from typing import Any

import rfc8785
from jinja2 import Environment, FileSystemLoader
from pydantic.alias_generators import to_snake

from sitegen.errors import Problem, SitegenError, StudyError, quote
from sitegen.importers.request import Request
from sitegen.importers.saved import Saved, read_json
from sitegen.importers.source import LEFT_OUT, Source
from sitegen.study.load import inside
from sitegen.tables.read import Row, Table, decode_text, read_bytes

REPOSITORY = "https://github.com/Robertzu43/system-one-security-triage"
CORPUS = "test/fixtures/demo-cases.json"
RUNS = "results/recorded"
_RESTORE = "restore the file from the repository"
_FAMILIES = {"broken_access_control": "access control", "ssrf": "SSRF"}
_STUDY = Path(__file__).with_name("triage_study")
_PROSE = Environment(loader=FileSystemLoader(_STUDY), trim_blocks=True, keep_trailing_newline=True)
# Where a result holds each of a study's fields.
_FIELDS = {
    "case": "caseId",
    "wall_ms": "latencyMs",
    "model_ms": "modelLatencyMs",
    "confidence": "decision.choice.confidence",
    "probabilities": "decision.choice.probabilities",
    "input_tokens": "decision.inputTokens",
    "cached_tokens": "decision.cacheReadTokens",
    "output_tokens": "decision.outputTokens",
    "cost_usd": "decision.costUsd",
}


def read(request: Request) -> Source:
    clone, *others = map(Path, request.sources)
    corpus = read_json(inside(clone, clone / CORPUS), CORPUS) if (clone / CORPUS).exists() else None
    if others or not isinstance(corpus, list):
        raise SitegenError(f"Name one clone of {REPOSITORY}, with its cases in {CORPUS}.")
    cases = [(n, _case_row(Saved(c, "a case", CORPUS, n))) for n, c in enumerate(corpus, 1)]
    settings = tomllib.loads((_STUDY / "study.toml").read_text("utf-8"))
    source = Source([Table(CORPUS, cases)], settings["title"], "", settings=settings)
    source.evaluators, switch = settings.pop("evaluators"), settings.pop("switch")
    source.options = [option["name"] for option in settings["question"]["options"]]
    corpus_hash = _hash([{k: v for k, v in case.items() if k != "ledger"} for case in corpus])
    run, recordings = _newest_run(clone, corpus_hash, source.notes)
    for each in recordings:
        id_ = each.text("evaluator")
        source.evaluators.setdefault(id_, {})["model"] = each.text("modelId")
        rows = (_answer_row(result, id_) for result in each.each("results"))
        source.add(each.name, list(enumerate(rows, 1)), each.get("recordedAt"))
    ids = {each.text("evaluator") for each in recordings}
    told = request.candidate or request.incumbent or request.graders or request.evaluator
    if ids >= set(switch.values()) and not told:
        source.defaults = switch
    source.method = _PROSE.get_template("method.md").render(
        repository=REPOSITORY,
        run=run,
        date=min(each.text("recordedAt") for each in recordings)[:10],
        licence=decode_text(read_bytes(inside(clone, clone / "LICENSE"), "LICENSE")),
    )
    source.limits = _PROSE.get_template("limits.md").render(evaluators=ids)
    return source


def _hash(value: Any) -> str | None:
    """As the study's own tools hash JSON. What JavaScript could not have written has no hash."""
    try:
        return hashlib.sha256(rfc8785.dumps(value)).hexdigest()
    except rfc8785.CanonicalizationError:
        return None


def _newest_run(clone: Path, corpus_hash: str | None, notes: list[str]) -> tuple[str, list[Saved]]:
    """Of the runs on this corpus: its name, and each evaluator's recording in it."""
    runs: defaultdict[str, list[Saved]] = defaultdict(list)
    skipped: dict[str, str] = {}
    for path in sorted((clone / RUNS).glob("*/[!.]*.json")):
        name, run = path.relative_to(clone).as_posix(), path.parent.name
        saved = read_json(inside(clone, path), name)
        if not isinstance(saved, dict) or saved.get("corpusHash", "") != corpus_hash:
            skipped[run] = name
        elif saved.pop("artifactSha256", "") != _hash(saved):
            message = "this file does not match its artifactSha256, so it has been changed"
            raise StudyError(Problem(name, None, message, _RESTORE))
        else:
            runs[run].append(recording := Saved(saved, "a recorded run", name))
            recording.require("evaluator", "modelId", "recordedAt", "results")
    if not runs:
        message = f"no run in {RUNS} has this corpus's hash as its corpusHash"
        raise StudyError(Problem(CORPUS, None, message, "restore the corpus and the runs"))
    newest = max(runs, key=lambda run: (max(r.text("recordedAt") for r in runs[run]), run))
    if newest in skipped:
        message = f"its corpusHash differs from the corpus, unlike the rest of {quote(newest)}"
        raise StudyError(Problem(skipped[newest], None, message, _RESTORE))
    why = dict.fromkeys(skipped, "was recorded on another corpus") | dict.fromkeys(runs, "is older")
    notes.append(f"Read the run {newest}. Its hashes and the corpus's match.")
    notes += [f"Skipped {run}: it {why[run]}." for run in why if run != newest]
    return newest, runs[newest]


def _case_row(case: Saved) -> Row:
    case.require("caseId", "family", "state", "expected")
    spans = [{to_snake(k): v for k, v in span.data.items()} for span in case.each("state.spans")]
    return {
        "case": case.text("caseId"),
        "answer": None,
        "error": LEFT_OUT,
        "expected": _option(case.fields("expected")),
        "evidence": case.fields("state") | ({"spans": spans} if spans else {}),
        "tags": {"family": _FAMILIES.get(family := case.text("family"), family)},
    }


def _answer_row(result: Saved, evaluator: str) -> Row:
    row = {name: result.get(path) for name, path in _FIELDS.items()}
    if evaluator == "opus" and isinstance(row["input_tokens"], int):
        # Claude Code counts cache reads and writes apart; the Codex CLI includes them.
        for name in ("cacheReadTokens", "cacheWriteTokens"):
            row["input_tokens"] += result.get(f"decision.{name}", int, 0)
    decision = result.fields("decision")
    row["answer"] = result.get("decision.choice.selected") or _option(decision)
    row["error"] = None if decision else result.text("error") or "error"
    return row | {"evaluator": evaluator, "pass": result.get("repetition", int, 1)}


def _option(verdict: Row) -> Any:
    disposition = verdict.get("disposition")
    return f"vulnerable_{verdict.get('family')}" if disposition == "vulnerable" else disposition
