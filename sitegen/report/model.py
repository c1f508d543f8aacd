"""What every page, download and message is made from."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from types import MappingProxyType
from typing import Self

from sitegen.audit.findings import Findings
from sitegen.report.formats import clip
from sitegen.report.links import Links
from sitegen.report.names import Names
from sitegen.scoring.figures import Figures
from sitegen.scoring.grid import Grid
from sitegen.scoring.kinds import Kinds, answer_kinds
from sitegen.scoring.run import Run
from sitegen.scoring.selections import Name, Selection, of_figures, of_findings
from sitegen.scoring.switch.selections import of_switch
from sitegen.study.model import Study
from sitegen.study.settings import Question


@dataclass(frozen=True)
class Note:
    """A finding in words, with the address of its evidence."""

    key: str
    title: str
    text: str
    href: str | None = None
    action: str = "See the cases"


@dataclass(frozen=True)
class Report:
    """A study's figures and findings, with the names and addresses that go with them."""

    figures: Figures
    findings: Findings
    # By evaluator.
    kinds: dict[str, Kinds]
    links: Links

    @classmethod
    def of(cls, figures: Figures, findings: Findings) -> Self:
        grid = figures.grid
        duplicates = {id_ for group in findings.duplicates for id_ in group.ids}
        shortcuts = {each.feature: each.cases for each in findings.shortcuts.found}
        selections = [*of_figures(figures), *of_findings(figures, duplicates, shortcuts)]
        if figures.switch:
            selections += of_switch(figures.switch)
        by_name = MappingProxyType({each.name: each for each in selections})
        kinds = {id_: answer_kinds(grid, run) for id_, run in grid.runs.items()}
        return cls(figures, findings, kinds, Links(Names(grid.question), by_name))

    def below(self) -> Self:
        """The same report, with links that start from a page one folder down."""
        return replace(self, links=replace(self.links, root="../"))

    @property
    def grid(self) -> Grid:
        return self.figures.grid

    @property
    def study(self) -> Study:
        return self.grid.study

    @property
    def question(self) -> Question:
        return self.grid.question

    @property
    def names(self) -> Names:
        return self.links.names

    @property
    def selections(self) -> Mapping[Name, Selection]:
        return self.links.selections

    @cached_property
    def runs(self) -> list[Run]:
        """Each evaluator's answers, most accurate first."""
        return [self.grid.runs[score.id] for score in self.figures.ranked]

    @cached_property
    def name(self) -> dict[str, str]:
        """Each evaluator's name, short enough for a sentence, with its id if two are alike."""
        titles = {id_: each.title for id_, each in self.study.evaluators.items()}
        short = {id_: clip(title, among=titles.values()) for id_, title in titles.items()}
        uses = Counter(short.values())
        return {
            id_: name if uses[name] == 1 or name == id_ else f"{name} ({id_})"
            for id_, name in short.items()
        }
