"""promptfoo results: each provider and prompt is an evaluator, and each repeat a pass.

With --grader, an assertion is the evaluator instead, and each output that it graded a case.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from sitegen.errors import Problem, StudyError, plural
from sitegen.importers.common import grouped, public_names
from sitegen.importers.request import Request
from sitegen.importers.saved import Saved, read_json
from sitegen.importers.source import LEFT_OUT, Source, as_evidence, as_shown, chat, files_in, totals
from sitegen.redaction import public_name, redact
from sitegen.study.rows import is_chat
from sitegen.tables.cells import text_of
from sitegen.tables.dotted import opened, reach
from sitegen.tables.read import Row, read_table, table_suffix

_TOOL = "[promptfoo](https://www.promptfoo.dev)"
_SLOT = re.compile(r"\{\{\s*(\w+)\s*\}\}")
# How versions that set no `graderError` report a grader's reply that they could not read.
_UNREADABLE = re.compile(
    r"Could not extract JSON|\S+ produced malformed response|Error parsing output|LLM-proposed"
    r"|LLM does not propose|Factuality checker output|Invalid (category value|select-best verdict)"
)
_LABELLING = (("equals",), ("contains", "icontains", "starts-with"))
_LABEL_VARIABLES = ("expected", "expected_output", "expected_label", "label", "ground_truth")
_MODEL_GRADED = re.compile(r"rubric|model-graded|factuality|g-eval|relevance|context-|moderation")
_API_ERROR = re.compile(r"API (call )?error|Could not perform remote grading")
# A `graderError` is the grader's own fault unless its message shows that no reply came.
_OUTAGE = re.compile(
    r"API (call )?error|API key|\b[45]\d\d\b|rate.?limit|quota|time.?out|timed out|unavailable"
    r"|overloaded|network|fetch failed|connect|socket|\bE(CONN|NOTFOUND)|abort|cancel|unauthori",
    re.I,
)
_CANCELLED = re.compile(r"AbortError|(was|Evaluation) (aborted|cancell?ed)")


class Result(Saved):
    """One provider's output for one test, and what the test's assertions made of it."""

    def __init__(self, data: Any, name: str, line: int) -> None:
        super().__init__(data, "a promptfoo result", name, line)
        self.require("provider", "testCase", "testIdx")
        self.template, self.sent = self.text("prompt.label"), self.text("prompt.raw")
        provider = self.text("provider.label") or self.text("provider.id")
        # Its place in promptfoo's table, its provider and its prompt.
        self.column = self.get("promptIdx", int, 0), provider or "provider", self.template
        own = _users_own(self.fields("testCase.vars") or self.fields("vars"))
        # With files loaded.
        self.variables = {name: self.fields("vars").get(name, own[name]) for name in own}
        self.assertions = _with_members(self.each("testCase.assert"), "assert")
        graded = _with_members(self.each("gradingResult.componentResults"), "componentResults")
        self.verdicts = [(each.part("assertion"), each) for each in graded if each.get("assertion")]
        # Some versions do not say which assertion an unreadable reply was for.
        loose = (each for each in graded if _is_unreadable(each) and not each.get("assertion"))
        judged = [each.data for each, _ in self.verdicts]
        unjudged = (a for a in self.assertions if not (a.data in judged or a.get("assert")))
        asking = (each for each in unjudged if _MODEL_GRADED.search(each.text("type")))
        self.verdicts += zip(asking, loose, strict=False)
        # testIdx changes with every repeat, so a test is known only by what it holds.
        held = self.get("testCase.description"), own, [a.get("value") for a in self.assertions]
        self.test = json.dumps(held, sort_keys=True)

    def asked(self, names: Sequence[str]) -> list[Saved]:
        """The assertions that --grader names, whether they ran or not."""
        found = [*self.assertions, *(assertion for assertion, _ in self.verdicts)]
        return [each for each in found if not _names(each).isdisjoint(names)]

    def judge_of(self, assertion: Saved) -> str:
        """The assertion's own provider, else the test's, where promptfoo saves its --grader."""
        usual = _MODEL_GRADED.search(assertion.text("type")) and self.get(
            "testCase.options.provider"
        )
        judge = assertion.get("provider") or usual
        judge = reach(judge, ("text",)) or judge
        judge = reach(judge, ("label",)) or reach(judge, ("id",)) or judge
        return judge if isinstance(judge, str) else ""

    def filled(self, template: str) -> str:
        return _SLOT.sub(lambda slot: text_of(self.variables.get(slot[1])), template)

    def value_of(self, assertion: Saved) -> str:
        """With its variables filled in."""
        value = assertion.get("value")
        own = (verdict for each, verdict in self.verdicts if each.get("value") == value)
        rendered = next(filter(None, (v.get("metadata.renderedAssertionValue") for v in own)), "")
        return (text_of(rendered) or self.filled(text_of(value))).strip()

    def shown(self) -> Row:
        """The variables in a plain template if they make up the prompt, else the prompt as sent."""
        template, sent, variables = self.template, self.sent, self.variables
        used = {name: variables[name] for name in _SLOT.findall(template) if name in variables}
        if not sent or (used and self.filled(template).split() == sent.split()):
            return {name: _without_path(value) for name, value in used.items()}
        match _SLOT.split(template):  # a file's text, which only the prompt holds
            case before, name, after if sent.startswith(before) and sent.endswith(after):
                return {name: sent[len(before) : len(sent) - len(after)]}
        return chat(turns) if is_chat(turns := opened(sent.strip())) else {"input": sent}


def read(request: Request) -> Source:
    files = files_in(request.sources, lambda path: "json" in (table_suffix(path) or ""))
    runs = [(name, *_read_run(path, name)) for path, name in files]
    results = [result for _, _, own in runs for result in own]
    names = sorted({n for result in results for each, _ in result.verdicts for n in _names(each)})
    source = Source.of_tool(_TOOL, request, names, list(filter(_MODEL_GRADED.search, names)))
    cases, providers = _cases(results, source.notes), _providers(results)
    judges = public_names(r.judge_of(each) for r in results for each in r.asked(request.graders))
    source.repeats = "in a file"

    def rows(result: Result) -> list[Row]:
        row = cases[result.test] | _columns(result)
        if request.graders:
            return [row | each for each in _grader_rows(result, request.graders, judges)]
        return [row | {"evaluator": providers[result.column], **_answer(result)}]

    for name, document, own in runs:
        title = redact(text_of(reach(document, ("config", "description")))).strip()
        source.title = source.title or title or name.partition(".")[0]
        found = [(each.line or 1, row) for each in own for row in rows(each)]
        source.add(name, found, reach(document, ("results", "timestamp")))
    if request.graders:
        if any(row.get("probability") is not None for t in source.tables for _, row in t.rows):
            source.defaults = {"options": ["pass", "fail"]}
        return source
    source.defaults = {"instructions": _instructions(results)}
    if cached := sum(bool(result.get("response.cached", bool)) for result in results):
        source.notes.append(
            f"{plural(cached, 'answer')} came from promptfoo's cache, so time, tokens and cost are "
            "unknown, and repeats may look steadier than they are. Record with --no-cache."
        )
    return source


def _read_run(path: Path, name: str) -> tuple[Any, list[Result]]:
    """The document, which JSONL lacks, and its results in order."""
    problems: list[Problem] = []
    document = saved = read_json(path, name) if table_suffix(path) == ".json" else None
    while isinstance(saved, dict):
        saved = saved.get("results")
    lines = read_table(path, name, (), problems).rows if document is None else ()
    rows = enumerate(saved, 1) if isinstance(saved, list) else lines
    results = [Result(row, name, line) for line, row in rows]
    if problems or not results:
        remedy = "save them with `promptfoo eval -o results.json`"
        raise StudyError(*problems or [Problem(name, None, "it has no promptfoo results", remedy)])
    results.sort(key=lambda r: (r.get("testIdx", int), r.get("repeatIndex", int, 0), r.column))
    return document, results


def _users_own(values: Row) -> Row:
    """The variables and metadata that promptfoo adds start with `_`."""
    return {name: value for name, value in values.items() if not name.startswith("_")}


def _with_members(found: list[Saved], path: str) -> list[Saved]:
    """With those that are in a set, which may be saved both in it and beside it."""
    for each in found:
        found += [m for m in each.each(path) if not any(m.data == x.data for x in found)]
    return found


def _names(assertion: Saved) -> set[str]:
    return {assertion.text("type"), assertion.text("metric") or assertion.text("type")}


def _without_path(value: Any) -> Any:
    return public_name(value) if str(value).startswith("file://") else value


def _cases(results: list[Result], notes: list[str]) -> dict[str, Row]:
    """By test."""
    tests, cases = grouped(results, lambda result: result.test), {}
    for key, id_ in zip(tests, _case_ids([each[0] for each in tests.values()]), strict=True):
        shown: Row = {}
        for parts in (result.shown() for result in tests[key]):
            if any(shown.get(name, part) != part for name, part in parts.items()):
                notes.append("Prompts word a test differently. Each case shows its first.")
            shown |= parts | shown
        label = next(filter(None, map(_expected, tests[key])), "")
        cases[key] = {"case": id_, "expected": label, "evidence": as_evidence(shown)}
    return cases


def _case_ids(firsts: list[Result]) -> list[str]:
    described = [each.text("testCase.description").strip()[:200] for each in firsts]
    for name in (None, "id", "case_id"):
        ids = [text_of(each.variables.get(name)).strip() for each in firsts] if name else described
        if all(0 < len(id_) <= 200 for id_ in ids) and len(set(ids)) == len(ids):
            return ids
    return [f"{text or 'test'}-{number}" for number, text in enumerate(described, 1)]


def _providers(results: list[Result]) -> dict[tuple[int, str, str], str]:
    """A name for each column of results."""
    columns = sorted({result.column for result in results})
    prompts, ids = list(dict.fromkeys(prompt for _, _, prompt in columns)), {}
    names = public_names(provider for _, provider, _ in columns)
    for provider, twins in grouped(columns, lambda column: names[column[1]]).items():
        by_prompt = len({prompt for _, _, prompt in twins}) == len(twins)
        for number, column in enumerate(twins, 1):
            which = f"prompt {prompts.index(column[2]) + 1}" if by_prompt else number
            ids[column] = f"{provider} ({which})" if len(twins) > 1 else provider
    return ids


def _expected(result: Result) -> str:
    for types in _LABELLING:
        values = {result.value_of(each) for each in result.assertions if each.text("type") in types}
        if len(values) == 1 and not re.search(r"\{\{|^file://", value := values.pop()):
            return value
    variables = result.variables
    return next((text_of(variables[name]) for name in _LABEL_VARIABLES if name in variables), "")


def _instructions(results: list[Result]) -> str | None:
    """The one prompt's template, if it is plain prose."""
    templates = {result.template for result in results}
    template = templates.pop().strip()
    if templates or "{{" not in template or re.match(r"[\[{]|\S+\.\w+: ", template):
        return None
    prose = re.sub(r"(\s*\{\{[^{}]*\}\})+$", "", template)
    return prose if redact(prose) == prose else None


def _columns(result: Result) -> Row:
    """What only a flag reads."""
    verdicts = {a.text("metric") or a.text("type"): _pass_or_fail([v]) for a, v in result.verdicts}
    return {
        "vars": result.variables,
        "metadata": _users_own(result.fields("testCase.metadata")),
        "prompt": result.sent,
        "output": result.get("response.output"),
        "success": result.get("success", bool),
        "assertions": verdicts,
    }


def _answer(result: Result) -> Row:
    response = result.part("response")
    row: Row = {"answer": ""}
    if not response.get("cached", bool):
        row["wall_ms"] = result.get("latencyMs")
        row["cost_usd"] = response.get("cost", float, result.get("cost", float) or None)
        row |= _tokens((response if response.get("tokenUsage") else result).part("tokenUsage"))
    # `error` alone proves nothing: it also explains a wrong answer, or an assertion that threw.
    failed = result.get("failureReason", int) == 2 and response.get("output") is None
    if error := response.get("error") or (failed and (result.text("error") or "error")):
        cancelled = _CANCELLED.search(text_of(error))
        return row | {"error": f"{LEFT_OUT} The run was cancelled." if cancelled else error}
    saved = response.get("metadata.probabilities")
    return row | {"answer": text_of(response.get("output")), "probabilities": saved}


def _tokens(usage: Saved) -> Row:
    sent, made = usage.get("prompt", int), usage.get("completion", int)
    cached = usage.get("completionDetails.cacheReadInputTokens", int)
    row = {"input_tokens": sent, "output_tokens": made, "cached_tokens": cached}
    return row if sent or made else {}  # promptfoo writes 0 for what a provider did not report


def _grader_rows(result: Result, names: Sequence[str], judges: dict[str, str]) -> Iterator[Row]:
    """A row for each grader. A person rates the whole output, so it passes if all its checks do."""
    graders: defaultdict[str, list[Saved]] = defaultdict(list)
    output, criteria, evidence = result.get("response.output"), [], dict[str, Any]()
    for assertion, verdict in result.verdicts:
        for name in sorted(_names(assertion) & set(names)):
            judge = judges[result.judge_of(assertion)]
            graders[f"{name} ({judge})" if judge else name].append(verdict)
            criteria.append(_without_path(result.value_of(assertion)))
            evidence |= _shown_to(assertion, verdict, result)
    evidence["criterion"] = "\n\n".join(dict.fromkeys(criteria))
    human = [verdict for assertion, verdict in result.verdicts if assertion.text("type") == "human"]
    case = {"expected": _pass_or_fail(human), "evidence": as_evidence(evidence)}
    if not graders and output is not None:
        for each in result.asked(names):
            judge = judges[result.judge_of(each)]
            graders |= {f"{n} ({judge})" if judge else n: [] for n in _names(each) & set(names)}
    return (case | {"evaluator": name} | _verdict(each) for name, each in graders.items())


def _shown_to(assertion: Saved, verdict: Saved, result: Result) -> Row:
    output = {"output": result.get("response.output")}
    if prompt := text_of(verdict.get("metadata.renderedGradingPrompt")):
        turns = turns if is_chat(turns := opened(prompt)) else [{"content": prompt}]
        return as_shown(result.shown() | output, [turns], "output")
    # By default a rubric is shown the output alone. What a transform made of that is not saved.
    given = {} if "rubric" in assertion.text("type") else result.shown()
    return given if assertion.get("transform") else given | output


def _verdict(verdicts: list[Saved]) -> Row:
    reasons = [reason for each in verdicts if (reason := each.text("reason"))]
    used = totals([_tokens(each.part("tokensUsed")) for each in verdicts])
    if any(map(_is_unreadable, verdicts)):
        return {"answer": "", "raw": "\n\n".join(reasons), **used}
    crashed = any(each.get("metadata.graderError") for each in verdicts)
    if not verdicts or crashed or any(map(_API_ERROR.match, reasons)):
        return {"answer": "", "error": f"{LEFT_OUT} The grader crashed, or never ran."}
    row = {"answer": _pass_or_fail(verdicts), "rationale": "\n\n".join(reasons), **used}
    if len(verdicts) == 1 and (only := verdicts[0]).get("metadata.typesafe"):
        chance = only.get("metadata.typesafe.answer.noul", float)
        negated = chance is not None and only.text("assertion.type").startswith("not-")
        row["probability"] = round(1 - chance, 12) if negated else chance
        row["model"] = only.text("metadata.typesafe.model")
    return row


def _is_unreadable(verdict: Saved) -> bool:
    """Did the grader reply, in words that promptfoo could not read?"""
    reason = verdict.text("reason")
    failed = verdict.get("metadata.graderError") and not _OUTAGE.search(reason)
    return bool(failed or _UNREADABLE.match(reason))


def _pass_or_fail(verdicts: list[Saved]) -> str:
    passed = [each.get("pass", bool) for each in verdicts]
    return "" if not passed or None in passed else "pass" if all(passed) else "fail"
