"""Which charts a study gets, and the rows that each one draws."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from sitegen.charts import captions
from sitegen.charts.frame import Words
from sitegen.charts.history import timelines
from sitegen.charts.picture import Chart, Rows
from sitegen.report import bands, formats
from sitegen.report.model import Report
from sitegen.scoring.evaluator.accuracy import Score
from sitegen.scoring.evaluator.histogram import wait_histogram
from sitegen.scoring.evaluator.usage import NEGLIGIBLE
from sitegen.scoring.switch.certainty import STEPS
from sitegen.study.slugs import slug

_LABEL_CHARACTERS = 22
_MOST_VARIANT_ROWS = 12


def charts_of(report: Report) -> dict[str, Chart]:
    """Every chart, by key. None is drawn until it is started or shown."""
    charts = [chart for score in report.figures.ranked for chart in _of_evaluator(report, score)]
    charts += [*_comparisons(report), *_sweep(report), *_variants(report)]
    charts += (_chart(*each) for each in timelines(report))
    return {chart.key: chart for chart in charts}


def _chart(key: str, words: Words, kind: str, rows: Rows, options: dict[str, Any]) -> Chart:
    plain = [{name: _plain(value) for name, value in row.items()} for row in rows]
    return Chart(key, words, kind, plain, options)


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        return formats.printable(value)
    return float(f"{value:.6g}") if isinstance(value, float) else value


def _sweep(report: Report) -> Iterator[Chart]:
    if (switch := report.figures.switch) and len(switch.sweep) > 1:
        # Up to the first threshold that hands anything on, every row is the same.
        first = sum(rule.kept == switch.sweep[0].kept for rule in switch.sweep) - 1
        # A band is shut for the first half of the thresholds, which all keep every answer.
        shut = STEPS // 2
        start = shut if switch.sweep[0].band else min(first, switch.step, shut) // 10 * 10
        rows: Rows = [
            {
                "threshold": rule.threshold,
                "band": bands.label(report, switch, rule),
                "share_kept": rule.kept_share.value,
                "share_decided": rule.decided.value,
                "share_abstained": rule.abstained.value,
                "agreement_when_kept": rule.kept_agreement.value,
                "accuracy_when_kept": rule.kept_accuracy.value,
                "accuracy": rule.accuracy.value,
                "recall": rule.recall.value,
                "share_of_positives_abstained": rule.positives_abstained.value,
                "false_clear_answers": rule.false_clears.count if rule.false_clears.of else None,
                "speedup_times": rule.new_case_speedup,
                "usd_per_thousand": rule.new_case_usd_per_thousand,
                "handed_on_answers": rule.handed_on.count,
            }
            for rule in switch.sweep[start:]
        ]
        options = {
            "title": bands.HEADINGS[switch.signal],
            "chosen": None if switch.by_kind else switch.sweep[max(switch.step, start)].threshold,
            "target": switch.target_accuracy,
            "min_speedup": switch.min_speedup,
        }
        yield _chart("sweep", captions.sweep(report, switch), "sweep", rows, options)


def _variants(report: Report) -> Iterator[Chart]:
    every = [(sway, sway.excess) for sway in report.figures.sways if sway.excess]
    if shown := every[:_MOST_VARIANT_ROWS]:
        rows: Rows = [
            {
                "evaluator": report.name[sway.evaluator],
                "variant": sway.variant,
                "share_changed": sway.changed.value,
                "share_changed_by_repeats": sway.changed_by_repeats,
                "share_beyond_repeats": excess.value,
                "share_low": excess.interval[0],
                "share_high": excess.interval[1],
                "recall": sway.recall.value,
                "share_of_positives_abstained": sway.abstained.value,
            }
            for sway, excess in shown
        ]
        names = _labels(report, (sway.evaluator for sway, _ in shown))["labels"]
        labels = [
            f"{name}, {formats.printable(formats.clip(sway.variant, _LABEL_CHARACTERS))}"
            for name, (sway, _) in zip(names, shown, strict=True)
        ]
        words = captions.variants(report, [sway for sway, _ in shown], len(every) - len(shown))
        yield _chart("variants", words, "variants", rows, {"labels": labels})


def _of_evaluator(report: Report, score: Score) -> Iterator[Chart]:
    stem = slug(score.id)
    if score.probabilities and score.probabilities.bins:
        rows: Rows = [
            {"kind": kind, "probability": b.mean_probability, "share_right": b.right.value}
            | {"answers": b.right.of}
            for kind, bins in score.probabilities.split_bins.items()
            for b in bins
        ]
        words = captions.reliability(report, score, sum(row["answers"] for row in rows))
        yield _chart(f"{stem}.reliability", words, "reliability", rows, {})
    for clock, ms in list(report.grid.runs[score.id].times.items())[:1]:
        if bars := wait_histogram(ms):
            rows = [asdict(bar) for bar in bars]
            axis = {"title": f"{formats.CLOCKS[clock].capitalize()} (log scale)"}
            words = captions.latency(report, score, clock, sum(bar.answers for bar in bars))
            yield _chart(f"{stem}.latency", words, "histogram", rows, axis)


def _comparisons(report: Report) -> Iterator[Chart]:
    scores, clock = report.figures.ranked, report.figures.clock
    clock_name = formats.CLOCKS.get(clock or "", "")
    timed = {
        s.id: waits
        for s in scores
        if (waits := s.usage.new_case_latency(clock)) and waits.p5 > NEGLIGIBLE
    }
    untimed = {s.id: captions.no_time(report, s) for s in scores if s.id not in timed}
    medians = {id_: waits.p50 for id_, waits in timed.items()}
    axis = {"field": "median_ms", "title": f"Median {clock_name} (log scale)", "unit": "ms"}
    yield from _trade_off(report, "latency", medians, untimed, axis)

    costs = {
        s.id: usd for s in scores if (usd := s.usage.new_case_usd_per_thousand or 0) > NEGLIGIBLE
    }
    unpriced = {s.id: captions.no_cost(s) for s in scores if s.id not in costs}
    title = "Cost of 1,000 new cases (log scale)"
    axis = {"field": "usd_per_thousand", "title": title, "unit": "usd"}
    yield from _trade_off(report, "cost", costs, unpriced, axis)

    if len(timed) > 1:
        rows = [
            {"evaluator": report.name[id_]}
            | {f"{p}_ms": getattr(waits, p) for p in ("p5", "p25", "p50", "p75", "p95")}
            for id_, waits in timed.items()
        ]
        words = captions.waits(report, [s for s in scores if s.id in timed], untimed)
        axis = {"title": f"{clock_name.capitalize()} (log scale)"}
        yield _chart("waits", words, "waits", rows, axis | _labels(report, timed))


def _trade_off(
    report: Report, key: str, values: dict[str, float], out: dict[str, str], axis: dict[str, str]
) -> Iterator[Chart]:
    """Accuracy against each evaluator's value. `out` says why each of the others has none."""
    scores = report.figures.ranked
    out = out | {s.id: "asked no labelled case" for s in scores if not s.accuracy_interval}
    shown = [s for s in scores if s.id not in out]
    if len(shown) > 1:
        rows: Rows = [
            {"evaluator": report.name[s.id], axis["field"]: values[s.id]}
            | {"accuracy": s.accuracy.value}
            | dict(zip(("accuracy_low", "accuracy_high"), s.accuracy_interval or (), strict=True))
            for s in shown
        ]
        labels = _labels(report, (s.id for s in shown))
        show = formats.dollars if key == "cost" else formats.duration
        named = zip(labels["labels"], shown, strict=True)
        labels["labels"] = [f"{name}, {show(values[score.id])}" for name, score in named]
        words = captions.trade_off(report, key, shown, out)
        yield _chart(f"accuracy-{key}", words, "trade-off", rows, axis | labels)


def _labels(report: Report, ids: Iterable[str]) -> dict[str, Any]:
    """The option that gives these evaluators' names, short enough to stand beside a mark."""
    names = [formats.clip(report.name[i], _LABEL_CHARACTERS, report.name.values()) for i in ids]
    return {"labels": [formats.printable(name) for name in names]}
