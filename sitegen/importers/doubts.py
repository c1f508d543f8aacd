"""Stops where an import could go on, and yet might well make a wrong study.

What a column is called or holds only decides whether to ask. It never decides the answer.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from statistics import mode

from sitegen.errors import Problem, SitegenError, StudyError, plural, quote
from sitegen.importers.columns import Layout
from sitegen.importers.common import listed, meaning, unwrapped
from sitegen.importers.plan import Plan
from sitegen.importers.request import Stop, flag
from sitegen.tables.cells import fold

NAME_LABEL = "the label: --column expected=NAME, or --column expected= if there is none"
NAME_ID = "the id: --column case=NAME, for each column that it takes and each name that it has"
_NAME_ANSWER = "the answer: --column answer=NAME, or for a number probability=NAME or score=NAME"
_JUDGE = re.compile(r"(grader|judge|evaluator)(_model)?(_name|_id)?$")
_OPTIONAL = re.compile(r"^(probabilities|pass)\b|(?<=answer and an )error|^score(?=.*a number)")


def require_columns(plan: Plan) -> None:
    """Stops once, with every field that still needs a column."""
    told, needs = plan.request.columns, []
    for layout in filter(_lacks_header, plan.layouts):
        raise Stop(
            f"The first line of {layout.name} looks like a row: {listed(layout.top, 4)}. Add "
            f"{flag('no-header', layout.name)} and name the columns by number, or give it a header."
        )
    unanswered = [layout.name for layout in plan.results if not layout.answers]
    if unanswered:
        apart = f". It is lacking in {listed(unanswered, 2)}. A file of labels goes after --cases."
        needs.append(_NAME_ANSWER + apart * (len(plan.results) > 1))
        if any(layout.find("probabilities") for layout in plan.results):
            needs[-1] += ". 'probabilities' needs the answer in a column beside it"
    unlabelled = not (plan.old or "expected" in told or plan.columns("expected"))
    if unlabelled and (unanswered or any(_may_hold_labels(plan, x) for x in plan.layouts)):
        needs.append(NAME_LABEL)
    if "case" not in told and (why := _doubt_of_ids(plan)):
        needs.append(f"{NAME_ID}. {why}")
    unnamed = not (plan.request.evaluator or "evaluator" in told or plan.columns("evaluator"))
    spare = (name for layout in plan.results for name in plan.spare(layout))
    if (
        unnamed
        and plan.columns("model")
        and (judges := [n for n in spare if _JUDGE.search(fold(n))])
    ):
        needs.append(
            f"the evaluator: --column evaluator=NAME. It may be {listed(judges)} or 'model'. If "
            "'model' is what was judged, add --column model=."
        )
    if needs:
        raise Stop("\n  ".join(["Say which column holds", *needs]))
    for layout in plan.results:
        _require_one_question(plan.columns("expected"), list(layout.answers), layout)


def _lacks_header(layout: Layout) -> bool:
    """Are the id and a verdict, or two verdicts, headed by what could be their own values?"""

    def among(field: str, shape: Callable[[str], str]) -> int:
        heads = {name: re.sub(r"#\d+$", "", name) for name in layout.columns[field]}
        return sum(shape(head) in map(shape, layout.texts(n)) for n, head in heads.items())

    # --no-header and pandas number the columns, and people may number their raters.
    numbered = ([str(first + n) for n in range(len(layout.top))] for first in (0, 1))
    if not layout.table.delimited or layout.top in numbered or "id" in map(fold, layout.top):
        return False
    verdicts = among("expected", str) + among("answer", str)
    return bool(verdicts) and verdicts + among("case", partial(re.sub, r"\d+", "0")) > 1


def _may_hold_labels(plan: Plan, layout: Layout) -> bool:
    """Is most of some unread column written like the answers?"""
    answers = (text for x in plan.results for c in x.columns["answer"] for text in x.texts(c))
    said = {meaning(unwrapped(text[:200])) for text in answers}
    held = (list(filter(None, layout.texts(name))) for name in plan.spare(layout)[:200])
    return any(2 * sum(meaning(text[:200]) in said for text in each) > len(each) for each in held)


def _doubt_of_ids(plan: Plan) -> str:
    first, alone = plan.results[0], len(plan.layouts) == 1
    named = [name for field in ("evaluator", "run", "variant") for name in first.columns[field]]
    sizes = Counter((x, x.joined(row, named)) for x in plan.layouts for _, row in x.rows)
    if plan.key == "case":
        ids = (first.joined(row, first.columns["case"]) for _, row in first.rows)
        of_rows = alone and len(sizes) > 1 and len(set(ids)) == len(first.rows)
        if (
            of_rows
            and not plan.source.extras
            and any(_repeats(first, n) for n in plan.spare(first))
        ):
            [name] = first.columns["case"]
            told = flag("column", f"case={name}")
            return f"No two rows share {quote(name)}. If it is the id all the same, add {told}."
    elif not plan.key:
        spare = [(x, name) for x in plan.layouts for name in plan.spare(x) if any(x.texts(name))]
        joined = len(sizes) > 1 and (spare or len(set(sizes.values())) > 1)
        repeating = any(_repeats(layout, name) for layout, name in spare[:200])
        if joined or repeating or plan.columns("case") or plan.columns("labeller"):
            return "To know each case by its row's number instead, add --column case=."
    return ""


def _repeats(layout: Layout, name: str) -> bool:
    """Do its many values each mark a few rows, which agree on their label or on their answer?"""
    sizes = Counter(layout.joined(row, [name]) for _, row in layout.rows)
    if len(sizes) < max(3, *sizes.values()) or mode(sizes.values()) == 1:
        return False
    alike = ([name, *layout.columns[field]] for field in ("expected", "answer"))
    return any(
        len({layout.joined(r, each) for _, r in layout.rows}) == len(sizes) for each in alike
    )


def _require_one_question(labels: Sequence[str], evaluators: Sequence[str], layout: Layout) -> None:
    """`human.clear` and `human.kind` beside `owl.clear` and `owl.kind` are two questions."""

    def own_parts(names: Sequence[str]) -> dict[str, str]:
        words = [re.split(r"[\W_]+", name.casefold()) for name in names]
        shared = set(words[0]).intersection(*words)
        own = (" ".join(word for word in each if word not in shared) for each in words)
        return dict(zip(own, names, strict=True))

    answers = [u.column for u in layout.uses if u.field in ("answer", "score", "probability")]
    if len(labels) > 1 and len(evaluators) > 1:
        label, answer = own_parts(labels), own_parts(answers)
        if len(both := [n for n in label if n in answer and len(n) > 1 and not n.isdecimal()]) > 1:
            flags = f"expected={label[both[0]]}", f"answer={answer[both[0]]}"
            raise Stop(
                f"The labels and the answers both have columns for {listed(both)}, so these are "
                "questions, not labellers and evaluators. A study has one question. Import each "
                f"apart, as in {' '.join(flag('column', each) for each in flags)}."
            )


def unreadable(fault: str, plan: Plan) -> Stop:
    """For labels or answers that are absent or do not match."""
    if graders := () if plan.request.graders else plan.source.graders:
        flags = " ".join(flag("grader", name) for name in graders)
        fault += f"\nTo judge a grader instead of the model, add {flags}."
    return Stop(
        f"{fault}\nName other columns with --column expected=NAME and --column answer=NAME (for a "
        "number, probability=NAME or score=NAME). Pick the answer out of longer text with "
        r"--extract 'Verdict: (\w+)', or respell it with --map FROM=TO."
    )


def refusal(problems: list[Problem]) -> SitegenError:
    """If every problem lies in one field that a study can do without, it says how to."""
    fields = {match[0] if (match := _OPTIONAL.search(p.message)) else None for p in problems}
    if len(fields) > 1 or None in fields:
        return StudyError(*problems)
    return SitegenError(
        f"{StudyError(*problems[:3])}\nMend {plural(len(problems), 'row')} or, if the column means "
        f"something else, leave it out with --column {fields.pop()}=."
    )
