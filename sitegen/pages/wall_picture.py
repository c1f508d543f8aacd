"""The wall of every answer, as an SVG file that stands alone."""

from collections import defaultdict
from dataclasses import dataclass, field

from markupsafe import Markup

from sitegen.charts.frame import MARGIN, Drawing, Words, environment, framed
from sitegen.charts.lettering import wrap
from sitegen.pages import marks
from sitegen.pages.wall import Group, Panel, Wall
from sitegen.report import formats, small_print
from sitegen.report.model import Report
from sitegen.report.names import humanise
from sitegen.report.source import Provenance
from sitegen.scoring.kinds import Kind

PATH = "charts/wall.svg"
_WIDTH = 960
_INNER = _WIDTH - 2 * MARGIN
_CELL, _LARGE_CELL, _GAP = 8, 16, 22
_BAR_WIDTH, _BAR_HEIGHT, _NARROWEST = 286, 14, 200
_HEADING, _CAPTION, _NAME = 18, 16, 24
# Pixels for one character of a name, and for the count beside it.
_LETTER, _COUNT = 7.5, 100


@dataclass
class _Block:
    """One group's bars, or one panel of its marks, measured from its own corner."""

    width: float
    height: float = 0
    # Each a style, x, y and text.
    texts: list[tuple[str, float, float, str]] = field(default_factory=list)
    # By CSS class: the centre of each mark, and each part of a bar as x, y and width.
    marks: dict[str, list[tuple[float, float]]] = field(default_factory=lambda: defaultdict(list))
    bars: list[tuple[str, float, float, float]] = field(default_factory=list)


def wall_svg(report: Report, wall: Wall, source: Provenance) -> str:
    cell = _LARGE_CELL if wall.few_cases else _CELL
    blocks = [
        _block(report, group, panel, cell, first=number == 0)
        for group in wall.groups
        for number, panel in enumerate(group.panels or [None])
    ]
    placed, x, y, bottom = [], 0.0, 0.0, 0.0
    for block in blocks:
        if x + block.width > _INNER:
            x, y = 0, bottom + _GAP
        placed.append((x, y, block))
        x, bottom = x + block.width + _GAP, max(bottom, y + block.height)
    drawn = {css_class for block in blocks for css_class in block.marks}
    kinds = [kind for kind in Kind if kind in wall.kinds or marks.css_class(kind) in drawn]
    key = [(marks.css_class(kind), marks.meaning(kind)) for kind in kinds]
    template = environment().get_template("charts/wall.svg")
    body = template.render(
        placed=placed, cell=cell, key=key, bottom=bottom, bar=_BAR_HEIGHT, as_bars=wall.as_bars
    )
    rows = [
        {"label": group.title, "evaluator": report.name[line.id]}
        | {marks.meaning(kind): count for kind, count in line.tally.kinds.items()}
        for group in wall.groups
        for line in group.lines
    ]
    drawing = Drawing(_INNER, bottom + 36, Markup(body))
    return framed(drawing, _words(report, wall), source, rows, _WIDTH)


def _words(report: Report, wall: Wall) -> Words:
    scores = report.figures.ranked
    coverage = small_print.coverage(report, scores)
    basis = small_print.basis(report, scores)
    return Words("Every answer", wall.key, coverage, basis, "index.html#every-answer")


def _block(report: Report, group: Group, panel: Panel | None, cell: int, *, first: bool) -> _Block:
    """Draws a `panel`, or with none the group's bars. Only a group's `first` gives its counts."""
    runs = panel.runs if panel else []
    across = sum(len(columns) * cell + _CELL / 2 for _, columns in runs) - _CELL / 2
    block = _Block(max(_NARROWEST, across) if panel else _BAR_WIDTH)
    label = formats.clip(group.title, 22, report.names.outcome.values())
    heading = f"{label} ({formats.plural(group.cases, 'case') if first else 'continued'})"
    y = 0.0
    for text in wrap(heading, block.width, 15):
        y += _HEADING
        block.texts.append(("heading", 0, y - 4, text))
    lefts, left = [], 0.0
    for caption, columns in runs:
        for text in wrap(humanise(caption), len(columns) * cell, 11, most=1):
            block.texts.append(("caption", left, y + _CAPTION - 4, text))
        lefts += [(left + n * cell, column) for n, column in enumerate(columns)]
        left += len(columns) * cell + _CELL / 2
    y += _CAPTION * any(caption for caption, _ in runs)
    letters = int((block.width - _COUNT) / _LETTER)
    for row, line in enumerate(group.lines):
        y += _NAME
        name = formats.clip(report.name[line.id], letters, report.name.values())
        block.texts.append(("name", 0, y - 6, name))
        if first and group.labelled:
            count = formats.out_of(line.tally.right) + " in all" * (len(group.panels) > 1)
            block.texts.append(("count", block.width, y - 6, count))
        for x, column in lefts:
            for slot, css_class in enumerate(column.classes[row]):
                block.marks[css_class].append((x + cell / 2, y + slot * cell + cell / 2))
        if not panel:
            x, total = 0, sum(line.tally.kinds.values())
            for kind, answers in line.tally.kinds.items():
                width = block.width * answers / total
                block.bars.append((marks.css_class(kind), round(x, 1), y, round(width, 1)))
                x += width
        y += line.passes * cell if panel else _BAR_HEIGHT
    block.height = y
    return block
