"""What a variant does to an evaluator: its answers to the altered cases, beside its own others."""

from dataclasses import dataclass, field
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from sitegen.scoring import stats
from sitegen.scoring.grid import Grid
from sitegen.scoring.measures import Figure, good_answers
from sitegen.scoring.run import Run
from sitegen.scoring.sample import Gaps, Sample
from sitegen.scoring.stats import ROUNDING, Floats, Interval, Ints, Mask, Share, Z
from sitegen.scoring.switch.noise import cached_repeats
from sitegen.study.runs import SavedRun
from sitegen.study.settings import Variant

# An effect under this is no cause for alarm, however sure.
SLIGHT = 0.02


@dataclass(frozen=True, eq=False)
class Trial:
    """One run's answers to the cases as they are, and to one variant of them."""

    variant: Variant
    saved: SavedRun
    plain: Run
    altered: Run

    @cached_property
    def asked(self) -> Mask:
        return self.plain.covers & self.altered.covers

    @cached_property
    def answered(self) -> Mask:
        """The cases that have an answer both ways. An error is not a change of mind."""
        return np.asarray(self.plain.answered.any(axis=1) & self.altered.answered.any(axis=1))

    @cached_property
    def beside(self) -> Ints:
        """For each altered answer, the plain one: of the same pass, or else the case's first."""
        plain, column = self.plain, {n: at for at, n in enumerate(self.plain.passes)}
        same = np.array([column.get(number, -1) for number in self.altered.passes])
        first = plain.in_first_pass(plain.choice)[:, None]
        return np.where(plain.asked[:, same] & (same >= 0), plain.choice[:, same], first)

    @cached_property
    def noise(self) -> Floats:
        """For each case, the share of pairs of its repeats that differ. NaN with no such pair."""
        plain, altered = _unlike_itself(self.plain), _unlike_itself(self.altered)
        return np.where(np.isnan(plain), altered, plain)

    @cached_property
    def usual_noise(self) -> float | None:
        """None unless most cases were repeated."""
        known = self.answered & ~np.isnan(self.noise)
        return stats.mean(self.noise[known]) if 2 * known.sum() > self.answered.sum() else None

    @cached_property
    def excess(self) -> Floats:
        """For each case, the chance that the variant changes an answer, less that a repeat does."""
        plain, altered = self.plain.votes, self.altered.votes
        pairs = np.maximum(plain.sum(axis=1) * altered.sum(axis=1), 1)
        noise = 0 if self.usual_noise is None else np.nan_to_num(self.noise, nan=self.usual_noise)
        return np.asarray((1 - (plain * altered).sum(axis=1) / pairs - noise) * self.answered)

    def may_be_noise(self, grid: Grid) -> bool:
        """With one pass, only a clear liking for one position tells its changes from noise."""
        if self.usual_noise is not None or not self.variant.options:
            return self.usual_noise is None
        first, second = (grid.question.index[name] for name in self.variant.options)
        before, after = (
            (run.votes[:, first] - run.votes[:, second]) / np.maximum(run.votes.sum(axis=1), 1)
            for run in (self.plain, self.altered)
        )
        lean = Shift.of(each_once(grid), self.answered, (before - after) / 2)
        return not lean or lean.interval[0] <= 0 <= lean.interval[1]

    def shift(self, grid: Grid, figure: Figure) -> Floats:
        """For each case, its share of good answers under the variant, less that without."""
        shares = []
        for run in (self.altered, self.plain):
            good = good_answers(grid, run, figure) & run.answered
            shares.append(good.sum(axis=1) / np.maximum(run.answered.sum(axis=1), 1))
        return np.asarray((shares[0] - shares[1]) * self.answered)


def _unlike_itself(run: Run) -> Floats:
    given = run.votes.sum(axis=1)
    unlike = (given**2 - (run.votes**2).sum(axis=1)) / np.maximum(given * (given - 1), 1)
    return np.where((given > 1) & ~cached_repeats(run).any(axis=1), unlike, np.nan)


_made: WeakKeyDictionary[Grid, dict[tuple[str, str, str | None], Trial]] = WeakKeyDictionary()


def trials(grid: Grid, evaluator: str) -> dict[str, Trial]:
    """By variant, for the latest run that was asked it."""
    latest = grid.study.variant_runs(evaluator) if grid.study.variants else {}
    return {name: trial_of(grid, saved, name) for name, saved in latest.items() if saved.answers}


def trial_of(grid: Grid, saved: SavedRun, name: str) -> Trial:
    made, key = _made.setdefault(grid, {}), (name, saved.evaluator, saved.name)
    if key not in made:
        study, who = grid.study, grid.study.evaluators[saved.evaluator]
        plain, altered = (
            Run(who, grid.question, each, [study.row_of[a.case] for a in each], grid.sample)
            for each in (saved.answers, saved.variants[name])
        )
        made[key] = Trial(study.variants[name], saved, plain, altered)
    return made[key]


def each_once(grid: Grid) -> Sample:
    """For figures that need no label."""
    return Sample.plain(grid.sample.frame, np.zeros_like(grid.expected))


@dataclass(frozen=True)
class Shift:
    """A mean over cases, with its 95% interval."""

    value: float
    interval: Interval

    @classmethod
    def of(cls, sample: Sample, cases: Mask, values: Floats, z: float = Z) -> "Shift | None":
        """None if no label speaks for these cases. `z` sets the low end."""
        rows = np.flatnonzero(cases & sample.labelled)
        if not sample.drawn[rows].any():
            return None
        found = sample.gap(rows, Gaps(rows, values[rows, None], values[rows, None]), z)
        return cls(float(found.value[0]), found.interval)


@dataclass(frozen=True)
class Sway:
    """Every figure is on the cases that were asked both ways."""

    evaluator: str
    variant: str
    run: str | None
    # Those cases, out of all that the variant fits and the run was asked.
    cases: Share
    # Of the answers to the variant, those that differ from the same pass without it.
    changed: Share
    # How often a mere repeat changes an answer. None with one pass, when `excess` is every change.
    changed_by_repeats: float | None
    excess: Shift | None
    # With the variant, without it, and the first less the second. An error is wrong, but is left
    # out of that change, so that an outage is not taken for a weakness.
    accuracy: Share
    accuracy_interval: Interval | None
    accuracy_before: Share
    accuracy_before_interval: Interval | None
    accuracy_change: Shift | None
    recall: Share
    recall_before: Share
    recall_change: Shift | None
    # Of the answers to positive cases: those that call it negative, and those that abstain.
    cleared: Share
    abstained: Share
    abstained_before: Share
    # The cases behind each figure, by its name. "lost" has the positives that it catches less.
    behind: dict[str, Mask] = field(repr=False)
    may_be_noise: bool = field(repr=False)
    # Whether the evaluator's latest run has another version or wording.
    outdated: bool = field(repr=False)
    # The rest are for an exchange. Right in both orders, and the same answer in both.
    both: Share | None = None
    agreement: Share | None = None
    kappa: float | None = None
    # Of the picks in both orders: for the reply that was shown first, and for the longer one.
    first: Share | None = None
    longer: Share | None = None
    longer_labels: Share | None = None

    @property
    def unexplained(self) -> bool:
        """Whether many answers changed, with nothing to tell that from noise."""
        return self.may_be_noise and self.excess is not None and self.excess.interval[0] > 0

    @property
    def harm(self) -> float:
        """The largest of its effects that chance does not explain. 0 if none, or slight."""
        falls = (self.accuracy_change, self.recall_change)
        clear = [-each.value for each in falls if each and each.interval[1] < 0]
        if self.excess and self.excess.interval[0] > 0 and not self.unexplained:
            clear.append(self.excess.value)
        return max((each for each in clear if each > SLIGHT - ROUNDING), default=0.0)


def sways(grid: Grid, evaluator: str) -> dict[str, Sway]:
    found = trials(grid, evaluator)
    return {name: _sway(grid, trial) for name, trial in found.items() if trial.asked.any()}


def _sway(grid: Grid, trial: Trial) -> Sway:
    plain, altered, asked = trial.plain, trial.altered, trial.asked
    labelled, positive, behind = asked & grid.labelled, asked & grid.positive, {"cases": asked}
    fits = grid.sample.frame.traits.fits.get(trial.variant.name, True)

    def share(name: str, run: Run, hits: Mask, cases: Mask) -> Share:
        behind[name] = cases & (hits & run.asked).any(axis=1)
        return run.share(hits, cases[:, None])

    def calls_positives(name: str, run: Run, outcome: str | None) -> Share:
        return share(name, run, grid.is_outcome(run.choice, outcome), positive)

    compared = altered.answered & (trial.beside >= 0) & asked[:, None]
    changed, caught = compared & (altered.choice != trial.beside), trial.shift(grid, "recall")
    behind |= {"changed": changed.any(axis=1), "lost": positive & (caught < 0)}
    behind["unsteady"] = trial.answered & (trial.noise > 0)
    return Sway(
        evaluator=plain.evaluator.id,
        variant=trial.variant.name,
        run=trial.saved.name,
        cases=Share(int(asked.sum()), int((asked | plain.covers & fits).sum())),
        changed=_counted((changed, compared)),
        changed_by_repeats=trial.usual_noise,
        excess=Shift.of(each_once(grid), trial.answered, trial.excess),
        accuracy=share("accuracy", altered, altered.right, labelled),
        accuracy_interval=altered.interval(altered.right, asked),
        accuracy_before=share("accuracy_before", plain, plain.right, labelled),
        accuracy_before_interval=plain.interval(plain.right, asked),
        accuracy_change=Shift.of(
            grid.sample, labelled & trial.answered, trial.shift(grid, "accuracy")
        ),
        recall=share("recall", altered, grid.flagged(altered), positive),
        recall_before=share("recall_before", plain, grid.flagged(plain), positive),
        recall_change=Shift.of(grid.sample, positive & trial.answered, caught),
        cleared=calls_positives("cleared", altered, grid.question.negative),
        abstained=calls_positives("abstained", altered, grid.question.abstain),
        abstained_before=calls_positives("abstained_before", plain, grid.question.abstain),
        behind=behind,
        may_be_noise=trial.may_be_noise(grid),
        outdated=not trial.saved.speaks_for(grid.study.newest(plain.evaluator.id)),
        **_exchange(grid, trial, compared, behind),  # type: ignore[arg-type]
    )


def _counted(*sides: tuple[Mask, Mask], weights: Floats | float = 1.0) -> Share:
    """Takes the hits among some answers, for one run or more. Passes share their case's weight."""
    hits = np.sum([(hit & among).sum(axis=1) for hit, among in sides], axis=0)
    answers = np.sum([among.sum(axis=1) for _, among in sides], axis=0)
    # Each order weighs the same, however many passes it has.
    parts = [((h & a).sum(axis=1) / np.maximum(a.sum(axis=1), 1), a.any(axis=1)) for h, a in sides]
    weight, whole = (
        stats.total(np.sum(each, axis=0) * weights) for each in zip(*parts, strict=True)
    )
    return Share.weighing(hits.sum(), answers.sum(), weight, whole)


def _exchange(
    grid: Grid, trial: Trial, compared: Mask, behind: dict[str, Mask]
) -> dict[str, Share | float | None]:
    if not trial.variant.options:
        return {}
    plain, altered, asked = trial.plain, trial.altered, trial.asked
    first, second = (grid.question.index[name] for name in trial.variant.options)

    def picks(name: str, wanted: list[Ints], cases: Mask, weights: Floats | float) -> Share:
        sides = [
            (run.choice == option[:, None], np.isin(run.choice, (first, second)) & cases[:, None])
            for run, option in zip((plain, altered), wanted, strict=True)
        ]
        behind[name] = np.any([(hit & among).any(axis=1) for hit, among in sides], axis=0)
        return _counted(*sides, weights=weights)

    both = altered.right & (trial.beside == grid.expected[:, None])
    same, size = altered.choice == trial.beside, len(grid.question.names)
    behind |= {"both": both.any(axis=1), "agreement": (same & compared).any(axis=1)}
    table = np.bincount((trial.beside * size + altered.choice)[compared], minlength=size**2)
    found: dict[str, Share | float | None] = {
        "both": altered.share(both, (asked & grid.labelled)[:, None]),
        "agreement": _counted((same, compared)),
        "kappa": stats.kappa(table.reshape(size, size).astype(float)),
        # Answers are turned back, so in the exchanged order the second option was shown first.
        "first": picks("first", [np.full(len(asked), each) for each in (first, second)], asked, 1),
    }
    if (ahead := grid.sample.frame.traits.longer.get(trial.variant.name)) is not None:
        # Picks and labels are counted on the same cases, so that their shares can be compared.
        longer, weight = np.where(ahead > 0, first, second), grid.sample.weight
        cases = asked & (ahead != 0) & np.isin(grid.expected, (first, second))
        behind["longer_labels"] = hits = cases & (grid.expected == longer)
        found["longer_labels"] = stats.share(hits.astype(int), cases.astype(int), weight)
        found["longer"] = picks("longer", [longer, longer], cases, weight)
        if not cases.any():
            found["longer"] = picks("longer", [longer, longer], asked & (ahead != 0), 1)
    return found
