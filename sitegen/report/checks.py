"""The checklist in words: a line for each check, for pages, the terminal and Markdown alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from sitegen.errors import quote
from sitegen.report import formats
from sitegen.report.formats import percent, plural, signed
from sitegen.report.names import Names
from sitegen.scoring.stats import Ints
from sitegen.scoring.switch.checks import Check, Result
from sitegen.study.model import Study

HEADINGS = ["Result", "Check", "Cases", "Needs", "Found"]
_NAMED, _EXAMPLES = 20, 5


@dataclass(frozen=True)
class Line:
    result: Result
    title: str
    cases: str
    needs: str
    found: str
    # What would settle an unknown check, or the cases at fault in a failed one.
    remedy: str = ""
    href: str | None = None
    # How the share of answers that abstain changes on its cases, as in "from 5% to 9%".
    abstained: str = ""


@dataclass(frozen=True)
class Checklist:
    """Failed and unknown checks come first."""

    lines: list[Line]
    # The slices that pass, which one line stands for.
    folded: list[Line]
    # What would settle the unknown checks, where that is no longer said beside each.
    put_aside: Sequence[str] = ()

    @property
    def fold(self) -> str:
        return f"Each label and tag: {plural(len(self.folded), 'check')}"

    def cells(self) -> list[list[str]]:
        rows = []
        for e in self.lines:
            rows.append([e.result.capitalize(), e.title, e.cases, e.needs, e.found])
            rows += [["", "Abstentions on those cases", "", "", e.abstained]] * bool(e.abstained)
        return [HEADINGS, *rows, *([["Pass", self.fold, "", "", ""]] if self.folded else [])]

    def decided(self) -> "Checklist":
        """Once a failed check has decided the matter, settling the unknown ones is no next step."""
        unknown = Checklist([line for line in self.lines if line.result == "unknown"], [])
        lines = [replace(e, remedy="") if e.result == "unknown" else e for e in self.lines]
        return replace(self, lines=lines, put_aside=unknown.remedies())

    def remedies(self) -> list[str]:
        """Each once, with the first check that calls for it."""
        first = {line.remedy: line for line in reversed(self.lines) if line.remedy}
        return [f"{line.title}: {line.remedy}" for line in self.lines if line in first.values()]


@dataclass(frozen=True)
class Telling:
    """Words the checks of one grader, `new`, against another."""

    study: Study
    new: str
    old: str
    # What the gain is measured in.
    basis: str = "time"

    def checklist(
        self, checks: Sequence[Check], href: Callable[[Check], str | None] = lambda _: None
    ) -> Checklist:
        lines: tuple[list[Line], list[Line]] = [], []
        for check in checks:
            words = self.title(check), f"{check.cases:,}" if check.cases else ""
            figures = self.needs(check), self.found(check), self.remedy(check)
            line = Line(check.result, *words, *figures, href(check) if check.cases else None)
            if check.abstained and any(check.abstained):
                before, now = (percent(round(share, 9)) for share in check.abstained)
                change = f"unchanged at {now}" if before == now else f"from {before} to {now}"
                line = replace(line, abstained=change)
            lines[check.is_folded].append(line)
        return Checklist(*lines)

    def _quoted(self, name: str | None) -> str:
        names = Names(self.study.question)
        return f"“{formats.clip((names.option | names.outcome)[name or ''])}”"

    def title(self, check: Check) -> str:
        if check.name == "variant":
            what = self._figure(check) if check.figure else "Answers unchanged"
            return f"{what} under the variant “{formats.clip(check.value or '')}”"
        title = self._figure(check) if check.figure else self._other(check)
        if check.tag is not None:
            value = f"“{formats.clip(check.value)}”" if check.value else "not set"
            title += f" where {formats.clip(check.tag)} is {value}"
        elif check.figure and check.value is not None:
            title += f" on {self._quoted(check.value)} cases"
        return title + ", with the fallback" * check.with_fallback

    def _figure(self, check: Check) -> str:
        if check.figure in ("recall", "not cleared"):
            how = "caught" if check.figure == "recall" else "not let through"
            return f"{self._quoted(self.study.question.positive)} cases {how}"
        return "Accuracy" if check.figure == "accuracy" else "Scores within one level"

    def _other(self, check: Check) -> str:
        match check.name:
            case "gain":
                saved = {"time": "Speed", "cost": "Saving in cost"}
                return saved.get(self.basis, "Saving in calls to the incumbent")
            case "rare option":
                return f"Labels where only one says {self._quoted(check.value)}"
            case "unlabelled":
                return f"Unlabelled cases called {self._quoted(check.value)}"
            case "copied labels":
                return f"Labels checked where they side with {self.new}"
            case "lost positives":
                return f"{self._quoted(self.study.question.positive)} cases lost outright"
        return {
            "guessing": "Either grader beats guessing",
            "random labels": "Randomly sampled labels",
            "conflicting labels": "Copies with different labels",
            "missing answers": f"Cases where {self.new} lacks answers",
            "floor": "Accuracy, against the floor",
            "pinned": "Versions that are not pinned",
            "unfinished": "Answers that an unfinished run lacks",
            "policy": "Approved kinds that are no longer supported",
            "fallback": "Answers in use, with the fallback",
        }[check.name]

    def needs(self, check: Check) -> str:
        needs = check.needs
        if needs is None:
            return ""
        if check.name == "gain":
            return f"{needs:g}× or more"
        if check.name == "variant":
            return "not clearly more swayed"
        if check.name in ("random labels", "rare option", "copied labels"):
            return f"{needs:g} or more"
        if check.name == "unlabelled":
            return f"not clearly {percent(-needs, 0)} fewer"
        if check.name == "guessing":
            return f"clearly over {percent(needs, 0)} on the average label"
        if check.name == "floor" or (check.figure and needs > 0):
            return (
                f"{'clearly over' if check.standard == 'proved' else 'at least'} {percent(needs)}"
            )
        if not check.figure:
            return f"at most {needs:g}" if needs else "none"
        points = f"{round(-needs * 100, 2 if needs > -0.01 else 1):g} points"
        if check.standard in ("proved", "met"):
            return f"{'clearly ' * (check.standard == 'proved')}within {points}"
        return f"no clear fall{f' over {points}' * bool(needs)}"

    def found(self, check: Check) -> str:
        found, before = check.found, check.before
        if check.name == "gain":
            now = "all of it" if found is None else f"{formats.times(found)}×"
            return now + (f", from {formats.times(before)}×" if before else "")
        if found is None:
            return "not tested" if check.name in ("fallback", "variant") else "no labels"
        if check.name in ("guessing", "floor") or (check.figure and (check.needs or 0) > 0):
            doubt = f" ({formats.percent_range(check.interval, 0)})" if check.interval else ""
            return percent(found) + doubt
        if before is not None:
            after = before * (1 + found) if check.name == "unlabelled" else before + found
            chance = f" ({formats.p_value(check.p)})" if check.p is not None and found < 0 else ""
            return f"from {percent(before)} to {percent(round(after, 9))}{chance}"
        if check.interval:
            return f"{signed(found)} ({formats.signed_range(check.interval)})"
        return f"{found:,.0f}"

    def remedy(self, check: Check) -> str:
        # A failed check leaves nothing to do to its cases, so a few examples are enough.
        most = _EXAMPLES if check.result == "fail" else _NAMED
        named = self._ids(check.named if len(check.named) else check.rows, most)
        if check.name == "conflicting labels" and check.result != "pass":
            return f"Give each case the same label as its copies: {named}."
        if check.name in ("variant", "unlabelled") and check.result == "pass":
            return check.note or ""
        if check.name == "variant" and check.result == "unknown":
            if check.wants == "passes":
                return "Ask both graders again, with no cache, to tell this from their own noise."
            which = "every case" if len(check.named) == check.cases else named
            return f"{check.note} Ask {which}, with the variant and without."
        if check.name == "unlabelled" and check.result == "fail":
            return f"The labels show that {self.old} was mostly right to say so. See {named}."
        if check.result == "fail":
            return f"See {named}." if len(check.named) else check.note or ""
        match check.wants:
            case "labels" if check.name == "unlabelled":
                return f"{self.new} gives that answer much less often. Label {named}."
            case "labels" if check.name == "recall" and len(check.named):
                return f"No such case has a label. Label those that {self.old} flags: {named}."
            case "labels" if check.name == "recall" and check.standard == "within noise":
                return "No such case has a label. Label or add some, or name no positive."
            case "labels" if check.name == "random labels" and not check.more_labels:
                stated = 'If chance picked these cases, set sample = "random" in study.toml.'
                return f"Run both graders on real work, and label the queue. {stated}"
            case "labels" if check.name == "policy":
                more = plural(check.more_labels or 0, "more case")
                return f"Label about {more}, or try for another rule: sitegen approve --replace"
            case "labels" if check.more_labels:
                return f"Label about {plural(check.more_labels, 'more case')}."
            case "labels":
                return "It is so near the line that more labels may not settle it."
            case "checking":
                return f"Label these again, from the top of the queue: {named}."
            case "answers" if check.name == "fallback":
                return "Record the incumbent that [switch] names, which has no answers."
            case "answers" if len(check.named):
                return f"Ask {self.new} about {named} as often as {self.old} was asked."
            case "answers":
                return "Ask again for the missing and failed answers, which count against a switch."
            case "cases":
                return "They differ on no unlabelled case. Run both on more cases."
            case "passes":
                return f"Ask both again, with no cache, until each has five answers to {named}."
            case "timings":
                return "Time every call of both graders in the same way, failed ones too."
            case "threshold":
                return f"{self.old} has no go-ahead. State your threshold under [switch]."
        return check.note or ""

    def _ids(self, rows: Ints, most: int) -> str:
        more = len(rows) - most
        ids = [quote(self.study.cases[index].id) for index in rows[:most]]
        return formats.listed([*ids, *([f"{more:,} more"] if more > 0 else [])], most + 1)
