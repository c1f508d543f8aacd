"""Finds flags to suggest, by what columns hold. Nothing here is ever acted on."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from statistics import mode
from typing import Any

from sitegen.errors import Problem, SitegenError, StudyError, plural, quote
from sitegen.importers.columns import VERDICTS, Layout, Plan
from sitegen.importers.common import listed, meaning, unwrapped
from sitegen.importers.request import Stop, flag
from sitegen.importers.samples import Column, named_columns, names_of, spare_columns
from sitegen.study.size_limits import MAX_EVALUATORS
from sitegen.tables.cells import fold

# Labels and answers hold the same values, so only a name can say which is which.
_OF_PEOPLE = re.compile(
    r"(?<![a-z])(gold(en)?|(ground)?truth|human|annotat[a-z]+|expect[a-z]*|actual|target|reference)"
    r"(label|answer|score)?s?(?![a-z])|true_|_true$|^correct_"
)
_OF_MODELS = re.compile(r"pred|judge|grader|model|llm|gpt|output|response|answer|result|verdict")
EVALUATOR = re.compile(r"(grader|judge|system|provider|rater|model)(_name|_id)?$")
_JUDGE = re.compile(r"(grader|judge|evaluator)(_model)?(_name|_id)?$")
_LABELLER = re.compile(r"(rater|annotator|labell?er|reviewer|worker)(_name|_id)?$")
_NO_ANSWER = re.compile(rf"{_OF_PEOPLE.pattern}|(^|_)(correct|right|match|agree|success)")
_OPTIONAL = re.compile(r"^(probabilities|pass)\b|(?<=answer and an )error|^score(?=.*a number)")
_HALF_OR_MORE = re.compile(r"0?[.,][5-9][0-9]*|1([.,]0+)?|(100|[5-9][0-9])([.,][0-9]+)? ?%")


def _labellers(plan: Plan) -> list[str]:
    """The columns that may say who gave each label, so that a case may have several rows."""
    likely = [c for c in spare_columns(plan) if len(c.counts) > 1 and c.called(_LABELLER)]
    return names_of(named_columns(plan, "labeller") + likely)


def require_columns(plan: Plan) -> None:
    """Stops if a file has no answers, or if labels or ids seem to lie in a column not named."""
    for layout in (layout for layout in plan.results if not layout.answers):
        raise unreadable(f"No column of {layout.name} is named as the answer.", plan)
    if "expected" not in plan.request.columns and not plan.columns("expected"):
        answers = named_columns(plan, "answer") or named_columns(plan, "score")
        alike = [c for c in spare_columns(plan) if c.classes and any(map(c.is_like, answers))]
        if names := names_of(_by_people(alike) or alike[:1]):
            message = f"{listed(names)} looks like the label. If not, add --column expected=."
            raise Stop(message, columns={"expected": names})
    unnamed = not (plan.request.evaluator or "evaluator" in plan.request.columns)
    if unnamed and plan.columns("model") and not plan.columns("evaluator"):
        for judge in names_of(c for c in spare_columns(plan) if c.called(_JUDGE)):
            raise Stop(
                f"{quote(judge)} may name the evaluator, while 'model' names what it judged. "
                "If not, add --column evaluator=model.",
                columns={"evaluator": [judge], "model": []},
            )
    ids, alone = plan.columns("case"), len(plan.layouts) == 1
    # Where evaluators share no id, it is the row's and not the case's.
    several = any(len(column.counts) > 1 for column in named_columns(plan, "evaluator"))
    of_rows = several and alone and max(_sizes(plan.layouts[0], ids)) == 1
    settled = not of_rows if plan.key == "case" else plan.key and alone
    if settled or "case" in plan.request.columns:
        return
    if name := _id_column(plan, repeating=alone):
        other = flag("column", f"case={''.join(ids[:1])}")
        raise Stop(f"{listed(name)} may be the id. If not, add {other}.", columns={"case": name})
    uneven = len({len(layout.rows) for layout in plan.layouts}) > 1
    study_has_ids = plan.old and all(case.id != "1" for case in plan.old.cases)
    if not plan.key and (uneven or ids or study_has_ids or _labellers(plan)):
        raise Stop(
            "Nothing says which rows are the same case. Name the id in each file with "
            f"--column case=NAME, or match rows by number with --column case=.{_samples(plan)}"
        )


def unreadable(fault: str, plan: Plan, extract: str | None = None) -> Stop:
    """For labels or answers that are absent or do not match: the flags that would find them."""
    graders = [] if plan.request.graders else plan.source.graders
    labelled = any(column.classes for column in named_columns(plan, "expected"))
    change = _likely_columns(plan) if labelled or not graders else {}
    if extract and not change and not plan.request.extract:
        change = {"extract": extract}
    if change:
        return Stop(f"{fault}\nThese flags go by what the columns hold, so check them.", **change)
    if graders:
        return Stop(f"{fault}\nTo judge {listed(graders)} instead, use --grader.", graders=graders)
    return Stop(
        f"{fault}\nName columns with --column {'case' if plan.old else 'expected'}=NAME and "
        "--column answer=NAME (or, for numbers, probability=NAME or score=NAME). Pick the answer "
        f"out of its text with --extract REGEX, or respell it with --map FROM=TO.{_samples(plan)}"
    )


def _likely_columns(plan: Plan) -> dict[str, Any]:
    """The change that reads labels and answers from the columns that hold the same values."""
    told, spare = named_columns(plan, *VERDICTS), spare_columns(plan)
    # An answer may be a field of the JSON that was named. Only a table may hold it anywhere else.
    own = told + [Column(c.layout, leaf) for c in told for leaf in c.layout.leaves_in(c.name)]
    others = [] if plan.source.extras else [c for c in spare if not c.called(_NO_ANSWER)]
    labels = _labels(plan, [c for c in spare if c.classes], [c for c in own + others if c.classes])
    own, others = ([c for c in each if c.name not in names_of(labels)] for each in (own, others))
    options = labels[0].texts if labels else plan.old.question.names if plan.old else []
    meant, pool = set(map(meaning, options)), [c for c in own + others if c.classes]
    if labels:
        alike = [c for c in pool if c.is_like(labels[0])]
    elif plan.old:
        alike = [c for c in pool if c.mostly(lambda text: meaning(unwrapped(text)) in meant)]
    else:  # several models' answers, with nothing to check them by
        pool = [c for c in pool if c.called(_OF_MODELS)]
        alike = [c for c in pool if sum(map(c.is_like, pool)) > 1]
    found = {"expected": labels, "answer": [c for c in alike if c in own] or alike}
    if options and not alike:
        chances = [c for c in told or others if c.chances and len(meant) == 2]
        mention = re.compile(any_of(options), re.I).search
        wordy = [c for c in told or others if c.mostly(mention)]
        if len(chances or wordy) == 1:
            found["probability" if chances else "answer"] = chances or wordy
    if not (answers := found["answer"] or found.get("probability")):
        return {}
    columns = {f: names_of(c) for f, c in found.items() if names_of(c) != plan.columns(f)}
    change: dict[str, Any] = {"columns": columns} if columns else {}
    if labels and plan.request.cases is None and all(c.layout != labels[0].layout for c in answers):
        change["cases"] = labels[0].layout.table.path
    return change


def _labels(plan: Plan, spare: list[Column], answers: list[Column]) -> list[Column]:
    """The best of the named and the spare columns: first those that hold what an answer does."""
    named = [column for column in named_columns(plan, "expected") if column.classes]
    matched = [c for c in named + spare if any(c.name != a.name and c.is_like(a) for a in answers)]
    best = [column for column in matched if column in named] or _by_people(matched)
    return best or named or _by_people(spare)[:1]


def _by_people(columns: list[Column]) -> list[Column]:
    plain = [c for c in columns if "label" in fold(c.name) and not c.called(_OF_MODELS)]
    return [c for c in columns if c.called(_OF_PEOPLE)] or plain


def refusal(problems: list[Problem]) -> SitegenError:
    """If every problem lies in one field that a study can do without, a stop that offers that."""
    fields = {match[0] if (match := _OPTIONAL.search(p.message)) else None for p in problems}
    if len(fields) > 1 or None in fields:
        return StudyError(*problems)
    hint = f"Mend {plural(len(problems), 'row')}, or leave out a column that means something else."
    return Stop(f"{StudyError(*problems[:3])}\n{hint}", columns=dict.fromkeys(fields, ()))


def any_of(options: Iterable[str]) -> str:
    """A pattern for any of the options, as a whole word or number."""
    names = sorted(set(options), key=lambda name: (-len(name), name))
    words = "|".join(re.escape(name).replace("\\ ", " ") for name in names)
    return rf"\b({words})(?![.,]?\w)"


def extractor(options: Sequence[str], outputs: list[str]) -> str | None:
    """A pattern that finds just one option in nearly every output that names any."""
    option = any_of(options)
    naming = list(filter(re.compile(option, re.I).search, outputs))
    # In [[brackets]], at the start or after a colon, or else anywhere, where a number is no sign.
    leads = [r"\[\[", r"(?:^|:)\W*", *["(?<!not )"] * (not any(map(str.isdecimal, options)))]
    for pattern in (f"(?i){lead}{option}" for lead in leads):
        clear = sum(len(set(map(meaning, re.findall(pattern, text)))) == 1 for text in naming)
        if clear > 0.95 * len(naming):
            return pattern
    return None


def _sizes(layout: Layout, key: Sequence[str], *held: str) -> list[int]:
    """How many rows share each value of the key, or nothing if they differ in a `held` column."""
    sizes, finer = (
        Counter(layout.joined(row, columns).casefold() for _, row in layout.rows)
        for columns in (key, [*key, *held])
    )
    return list(sizes.values()) if len(sizes) == len(finer) else []


def _id_column(plan: Plan, *, repeating: bool = False) -> list[str]:
    """The column in every file that has the study's ids, or as many rows and one label for each."""
    spare = [
        c for c in spare_columns(plan) if all(c.name in layout.paths for layout in plan.layouts)
    ]
    ids = {case.id for case in plan.old.cases} if plan.old else set()
    if known := [column for column in spare if column.mostly(ids.__contains__)]:
        return [max(known, key=lambda column: len(column.counts)).name]
    found, people, alone = {}, _labellers(plan), len(plan.layouts) == 1
    for column in (c for c in spare if len(c.counts) > 2 and not c.fractions):
        if sizes := _sizes(column.layout, [column.name], *plan.columns("expected")):
            # A shadow run has two sizes: many passes for labelled cases, and one for the rest.
            usual = dict(Counter(sizes).most_common(2))
            even = sum(usual.values()) >= 0.8 * len(sizes)
            even &= max(usual) <= min(len(sizes), MAX_EVALUATORS)
            size, needless = mode(sizes), repeating or (alone and (column.prose or people))
            if even and column.name not in people and (size > 1 or not needless):
                found[column.name] = size == 1, column.prose
    return sorted(found, key=lambda name: found[name])[:1]


def disagreement(fault: str, plan: Plan, layout: Layout) -> Stop:
    """For rows of one id that differ. Only other evidence shows that they are other cases.

    Other labels may as well be other people's, and a labeller in the id would multiply the cases.
    """
    key, shown, people = layout.columns["case"], layout.columns["evidence"], _labellers(plan)
    if key and not _sizes(layout, key, *shown):
        spare = [c for c in spare_columns(plan) if len(c.counts) > 1 and c.name not in people]
        names = names_of(sorted(spare, key=lambda column: len(column.counts)))[:8]
        longer = ([*key, *more] for size in (1, 2, 3) for more in combinations(names, size))
        if fuller := next((each for each in longer if _sizes(layout, each, *shown)), None):
            return Stop(f"{fault}. Their id takes more columns.", columns={"case": fuller})
    labels = layout.columns["expected"]
    by = [name for name in people if _sizes(layout, [*(key or shown), name], *labels, *shown)]
    return Stop(
        f"{fault}. If the rows are several people's labels, name who gave each with --column "
        "labeller=NAME. If they are different cases, give each its own id, with --column "
        f"case=NAME for each column that it takes.{_samples(plan)}",
        columns={"labeller": by[:1]} if by else {},
    )


def _samples(plan: Plan) -> str:
    columns = [*named_columns(plan, "case", "expected", *VERDICTS), *spare_columns(plan)]
    columns.sort(key=lambda column: not column.classes)
    lines = {c.name: f"\n  {c.name}: {listed(c.texts, 3) or 'nothing'}" for c in columns[:30]}
    return "\nThe columns hold:" + "".join(lines.values())


def extras(plan: Plan) -> Iterator[dict[str, Any]]:
    """Changes that an import can do without, but that its unread columns call for."""
    asked, spare = plan.request.columns, [] if plan.source.extras else spare_columns(plan)
    if spare and not plan.columns("case") and "case" not in asked and (name := _id_column(plan)):
        yield {"columns": {"case": name}}
    if plan.old and not (plan.columns("evaluator") or "evaluator" in asked):
        yield from ({"columns": {"evaluator": [c.name]}} for c in spare if c.called(EVALUATOR))
    if not (plan.columns("probability") or "probability" in asked or plan.request.options):
        yield from (change for c in spare if c.chances for change in _as_probability(c))


def _as_probability(column: Column) -> list[dict[str, Any]]:
    """The change that reads it, if it is high for one of an evaluator's answers, and else low."""
    found, high = [], [bool(_HALF_OR_MORE.fullmatch(cell)) for cell in column.cells]
    for use in (use for use in column.layout.uses if use.field == "answer"):
        pairs = Counter(zip(high, column.layout.texts(use.column), strict=True)).most_common(2)
        said = {side: answer for (side, answer), _ in pairs}
        if len(set(said.values())) == 2 and sum(n for _, n in pairs) >= 0.9 * len(high):
            field = f"{use.evaluator}:probability".removeprefix(":")
            found.append({"columns": {field: [column.name]}, "options": [said[True]]})
    return found if len(found) == 1 else []
