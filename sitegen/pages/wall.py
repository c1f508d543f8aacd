"""Lays out the wall of every answer: a column for each case, or bars when there are too many."""

from dataclasses import dataclass

from sitegen.pages import marks
from sitegen.report.model import Report
from sitegen.scoring.kinds import Kind
from sitegen.scoring.stats import Mask
from sitegen.scoring.wall import LabelGroup, Tally, label_groups

_MOST_CASES = 400
_MOST_MARKS = 8_000
# Up to this many cases, the marks are drawn larger.
_FEW_CASES = 50
_MOST_SUBGROUPS = 4
_FEWEST_IN_SUBGROUP = 6
# What fits across a phone.
_PANEL_COLUMNS = 42
# With more in a group, the marks are drawn smaller, so that three panels fit side by side.
_ROOMY_COLUMNS = 34


@dataclass(frozen=True)
class Column:
    case: str
    right: int
    # For each evaluator, the CSS class of each pass.
    classes: list[list[str]]


@dataclass(frozen=True)
class Panel:
    """Columns that fit side by side on a phone, in runs that each have a caption or ""."""

    runs: list[tuple[str, list[Column]]]
    # How many of its group's cases are in earlier panels.
    before: int

    @property
    def size(self) -> int:
        return sum(len(columns) for _, columns in self.runs)

    @property
    def title(self) -> str:
        first, last = self.before + 1, self.before + self.size
        return f"Cases {first} to {last}" if first < last else f"Case {last}"


@dataclass(frozen=True)
class Line:
    """One evaluator within a group."""

    id: str
    passes: int
    tally: Tally
    href: str


@dataclass(frozen=True)
class Group:
    title: str
    labelled: bool
    cases: int
    href: str
    lines: list[Line]
    # Empty when the wall is drawn as bars.
    panels: list[Panel]


@dataclass(frozen=True)
class Wall:
    groups: list[Group]
    kinds: set[Kind]
    as_bars: bool
    few_cases: bool
    word: str
    # Whether labels speak for other cases.
    estimated: bool

    @property
    def dense(self) -> bool:
        return any(group.cases > _ROOMY_COLUMNS for group in self.groups)

    @property
    def key(self) -> str:
        """How to read it, for the page and the file alike."""
        layout = (
            "There are too many to draw one by one, so bars give their shares."
            if self.as_bars
            else f"Each column is a case, hardest first, and each row a {self.word}."
        )
        if self.estimated:
            return f"{layout} Counts are of the labelled cases alone, which lean to disagreements."
        return f"{layout} Counts are of exactly right answers."


def wall(report: Report) -> Wall:
    groups = label_groups(report.grid, report.kinds)
    as_bars = (
        report.figures.cases > _MOST_CASES
        or sum(run.choice.size for run in report.runs) > _MOST_MARKS
        or any(len(run.passes) > marks.MOST_SLOTS for run in report.runs)
    )
    tag = _dividing_tag(report, groups)
    return Wall(
        groups=[
            _group(report, g, [] if as_bars else _panels(report, g.cases, tag)) for g in groups
        ],
        kinds={kind for g in groups for tally in g.tallies.values() for kind in tally.kinds},
        as_bars=as_bars,
        few_cases=report.figures.cases <= _FEW_CASES,
        word=report.names.pass_word,
        estimated=report.figures.sampled.estimated,
    )


def _group(report: Report, group: LabelGroup, panels: list[Panel]) -> Group:
    links = report.links
    if group.outcome is not None:
        title = report.names.outcome[group.outcome]
        filters = {"expected": links.outcome(group.outcome)}
    elif group.labelled:
        title, filters = "Labelled", {"result": "labelled"}
    else:
        title, filters = "Awaiting a label", {"result": "unlabelled"}
    counted = filters | ({"result": "right"} if group.labelled else {})
    lines = [
        Line(score.id, score.passes, group.tallies[score.id], links.cases(score.id, **counted))
        for score in report.figures.ranked
    ]
    return Group(title, group.labelled, group.size, links.cases(None, **filters), lines, panels)


def _panels(report: Report, cases: Mask, tag: dict[str, list[int]]) -> list[Panel]:
    """Packs the cases into panels, hardest first under each value of the tag."""
    panels: list[Panel] = []
    room = 0
    for caption, tagged in tag.items():
        members = sorted(
            (i for i in tagged if cases[i]), key=lambda i: report.grid.right_answers[i]
        )
        for start in range(0, len(members), _PANEL_COLUMNS):
            columns = [_column(report, i) for i in members[start : start + _PANEL_COLUMNS]]
            if len(columns) > room:
                panels.append(Panel([], sum(panel.size for panel in panels)))
                room = _PANEL_COLUMNS + 1
            panels[-1].runs.append((caption, columns))
            room -= len(columns) + 1
    return panels


def _dividing_tag(report: Report, groups: list[LabelGroup]) -> dict[str, list[int]]:
    """The cases under each value of the first tag that splits every group within one panel.

    The kind of check is tried first. If no tag does, gives all the cases under "".
    """
    fits = all(group.size <= _PANEL_COLUMNS - 2 for group in groups)
    tags, switch = report.grid.broad_tags, report.study.settings.switch
    by = switch.by if switch else None
    for values in [tags[name] for name in sorted(tags, key=lambda name: name != by)] * fits:
        sizes = [int(group.cases[cases].sum()) for group in groups for cases in values.values()]
        covers = sum(sizes) == report.figures.cases
        if covers and len(values) <= _MOST_SUBGROUPS and min(sizes) >= _FEWEST_IN_SUBGROUP:
            return values
    return {"": list(range(report.figures.cases))}


def _column(report: Report, index: int) -> Column:
    kinds = [report.kinds[run.evaluator.id][index].tolist() for run in report.runs]
    classes = [[marks.css_class(kind) for kind in passes] for passes in kinds]
    return Column(report.study.cases[index].id, int(report.grid.right_answers[index]), classes)
