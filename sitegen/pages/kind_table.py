"""The table that gives each kind of check its own verdict and band."""

from dataclasses import dataclass

from sitegen.report import bands, formats, switch
from sitegen.report.model import Report
from sitegen.report.names import humanise
from sitegen.report.verdicts import Verdict
from sitegen.scoring.selections import Name
from sitegen.scoring.switch.score import SwitchScore


@dataclass(frozen=True)
class KindRow:
    name: str
    score: SwitchScore
    verdict: Verdict
    band: str
    gain: str
    # Of its cases, of kept answers that decide and that abstain, and of those right together.
    href: str
    decided_href: str
    abstained_href: str
    right_href: str


@dataclass(frozen=True)
class KindTable:
    heading: str
    band_heading: str
    # None if neither time nor cost was saved.
    gain_heading: str | None
    candidate: str
    incumbent: str
    rows: list[KindRow]

    @property
    def figure_headings(self) -> list[str]:
        """Of the columns after the verdict."""
        decides = f"{formats.clip(self.candidate, 24, [self.incumbent])} decides"
        return [self.band_heading, decides, "Accuracy together", *filter(None, [self.gain_heading])]


def kind_table(report: Report) -> KindTable | None:
    """None unless the study names `[switch] by` and both evaluators have answered."""
    wanted, whole, links = report.study.settings.switch, report.figures.switch, report.links
    if not (wanted and wanted.by and whole):
        return None
    rows = [
        _row(
            report,
            switch.kind_name(wanted.by, value),
            score,
            links.tagged(wanted.by, value) if value else links.selection("kind", value, "cases"),
            ("kind", value),
        )
        for value, score in whole.by_kind.items()
    ]
    return _table(report, humanise(wanted.by), whole, rows)


def _row(report: Report, name: str, score: SwitchScore, href: str, stem: Name) -> KindRow:
    """`stem` is how the names of its figures' selections start."""
    verdict, whole = switch.brief(report, score), report.figures.switch
    return KindRow(
        name=name,
        score=score,
        verdict=Verdict(verdict.headline) if whole and switch.lead_says_all(whole) else verdict,
        band=bands.label(report, score, score.queue_rule),
        gain=formats.UNKNOWN if score.gain is None else f"{formats.times(score.gain)}×",
        href=href,
        decided_href=report.links.selection(*stem, "decided"),
        abstained_href=report.links.selection(*stem, "kept_abstentions"),
        right_href=report.links.selection(*stem, "accuracy"),
    )


def _table(report: Report, heading: str, whole: SwitchScore, rows: list[KindRow]) -> KindTable:
    gain = {"time": "Speed-up", "cost": "Cheaper by"}.get(whole.gain_basis)
    names = report.name[whole.candidate], report.name[whole.incumbent]
    return KindTable(heading, bands.HEADINGS[whole.signal], gain, *names, rows)
