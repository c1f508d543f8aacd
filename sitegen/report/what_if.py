"""The names on the what-if page. Its script writes the finding, from the reader's own figures."""

from dataclasses import dataclass

from sitegen.report.model import Report
from sitegen.scoring.what_if import Counts, Outcome, Way


@dataclass(frozen=True)
class Words:
    ways: list[str]
    outcomes: list[str]
    # The headings of the counts that the table shows, by their keys.
    columns: dict[str, str]
    # One of what the "alarms" column counts.
    alarm: str
    # Whether each kind of case has its own switch verdict.
    by_kind: bool
    # The way that the verdict approves at some threshold, if there is one.
    backed: int | None


def words_of(report: Report, counts: Counts) -> Words:
    question, switch = report.question, report.figures.switch

    def way_name(way: Way) -> str:
        first, *helpers = [report.name[id_] for id_ in way.evaluators] or ["Human review"]
        helpers += ["a person"] * (way.setup == "person")
        return f"{first} with help from {helpers[0]}" if helpers else f"{first} alone"

    def outcome_name(outcome: Outcome) -> str:
        first, *others = outcome.names
        pool = f"{len(outcome.names)} {'rarer' if outcome.cases else 'unlabelled'} outcomes"
        return pool if others else report.names.outcome[first]

    # Elsewhere a false alarm is on a negative case. Here a flag on any other case costs as much.
    wider = question.negative and len(question.outcomes) > 2
    alarm = "wrong answer" if not question.positive else "wrong flag" if wider else "false alarm"
    columns = {"misses": "Misses"} if question.positive else {}
    columns |= {"alarms": f"{alarm.capitalize()}s", "reviews": "Reviews"}
    columns |= {"hours": "Hours of review"}
    ways, outcomes = map(way_name, counts.ways), map(outcome_name, counts.outcomes)
    setups = [way.setup for way in counts.ways]
    backed = setups.index("incumbent") if switch and switch.verdict == "shown" else None
    by_kind = bool(switch and switch.by_kind)
    return Words(list(ways), list(outcomes), columns, alarm, by_kind, backed)
