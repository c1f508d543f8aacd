"""The pages that report figures: the overview, evaluators, comparison, switch, method and data."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sitegen.render import caveats, highlights, scoreboard, verdicts, words
from sitegen.render.gallery import Chart
from sitegen.render.matrix import matrices
from sitegen.render.names import humanise
from sitegen.render.report import Report
from sitegen.render.scoreboard import Axis
from sitegen.render.theme import Theme, script, script_hash
from sitegen.render.wall import wall
from sitegen.scoring import holdout, switch
from sitegen.scoring.cascade import band
from sitegen.scoring.evaluator import Score, Slice
from sitegen.study.slugs import slug

Page = tuple[str, bytes]
# A label, its figures, and the addresses of all its cases and of those answered rightly.
SliceRow = tuple[str, Slice, str, str]
_LISTED_CASES = 20
_LISTED_TAGS = 12


def _page(theme: Theme, path: str, title: str, description: str, **data: Any) -> Page:
    return path, theme.page(path, path, title, description, **data)


def _switch_verdict(theme: Theme) -> verdicts.Verdict | None:
    scored = theme.report.figures.switch
    return verdicts.of_switch(theme.report, scored) if scored else None


def overview(theme: Theme) -> Page:
    report = theme.report
    verdict, ranked = verdicts.overall(report), report.figures.ranked
    first, comma, rest = report.study.settings.title.partition(", ")
    return _page(
        theme,
        "index.html",
        verdict.headline.rstrip(":."),
        str(verdict),
        heading=(first + comma, rest),
        scale=verdicts.scale(report),
        verdict=verdict,
        warnings=list(caveats.warnings(report)),
        board=[(score, scoreboard.cells(report, score)) for score in ranked],
        axis=Axis.of_accuracy(score.accuracy_interval for score in ranked),
        switch_verdict=_switch_verdict(theme),
        wall=(groups := wall(report)),
        kinds={kind for group in groups for line in group.lines for kind in line.kinds},
        highlights=highlights.highlights(report),
        authors_limits=report.study.limits,
        limits=list(caveats.limits(report)),
    )


def evaluator(theme: Theme, score: Score, charts: dict[str, Chart]) -> Page:
    path = f"evaluator/{slug(score.id)}.html"
    report = theme.report_at(path)
    verdict = verdicts.of_evaluator(report, score)
    return path, theme.page(
        "evaluator.html",
        path,
        verdict.headline.rstrip("."),
        str(verdict),
        score=score,
        about=report.study.evaluators[score.id],
        verdict=verdict,
        cells=scoreboard.cells(report, score),
        matrices=matrices(report, score),
        by_label=_by_label(report, score),
        by_tag=_by_tag(report, score),
        calibration=highlights.calibration(score),
        axis=Axis(0, 1),
        reliability=charts.get(f"{slug(score.id)}.reliability"),
        latency=charts.get(f"{slug(score.id)}.latency"),
    )


def _by_label(report: Report, score: Score) -> list[SliceRow]:
    links = report.links
    return [
        (
            report.names.full[name],
            part,
            links.cases(score.id, expected=name),
            links.cases(score.id, expected=name, result="right"),
        )
        for name, part in score.by_option.items()
        if part.cases
    ]


def _by_tag(report: Report, score: Score) -> dict[str, list[SliceRow]]:
    def address(tag: str, value: str, result: str) -> str:
        return report.links.tagged(tag, value, score.id, result=result)

    return {
        tag: [
            (humanise(value), part, address(tag, value, "labelled"), address(tag, value, "right"))
            for value, part in slices.items()
        ]
        for tag, slices in list(score.by_tag.items())[:_LISTED_TAGS]
    }


def compare(theme: Theme, charts: dict[str, Chart]) -> Page:
    report = theme.report
    standing, order = report.figures.standing, list(report.figures.standing.accuracy)
    rank = {id_: place for place, id_ in enumerate(order)}
    pairs = [pair.led_by(min(pair.a, pair.b, key=rank.__getitem__)) for pair in standing.pairs]
    pairs.sort(key=lambda pair: (rank[pair.a], rank[pair.b]))
    # Named in alphabetical order, so that an anchor survives a change of lead.
    anchors = ["-vs-".join(sorted([slug(pair.a), slug(pair.b)])) for pair in pairs]
    verdict = verdicts.of_pairs(report)
    return _page(
        theme,
        "compare.html",
        verdict.headline.rstrip("."),
        " ".join(
            [str(verdict), *(verdicts.of_pair(report, p).headline for p in pairs[1:] and pairs[:3])]
        ),
        verdict=verdict,
        pairs=[(p, verdicts.of_pair(report, p), a) for p, a in zip(pairs, anchors, strict=True)],
        axis=Axis.around_zero(pair.interval for pair in pairs),
        charts=charts,
    )


def switch_page(theme: Theme, charts: dict[str, Chart]) -> Iterator[Page]:
    report = theme.report
    if not (wanted := report.study.settings.switch):
        return
    question = f"Can {report.name[wanted.candidate]} replace {report.name[wanted.incumbent]}?"
    scored, verdict = report.figures.switch, _switch_verdict(theme)
    data: dict[str, Any] = {}
    if scored is None or verdict is None:
        verdict = verdicts.Verdict(
            "Not known yet.", "Both must answer the same labelled cases, in passes of one number."
        )
    else:
        sides = [report.figures.evaluators[id_] for id_ in (scored.candidate, scored.incumbent)]
        marked = {
            rule.threshold
            for rule in (scored.fastest_on_target, scored.fastest_with_margin)
            if rule
        }
        shown = {0, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, scored.queue_rule.threshold} | marked
        shown |= {0.5} if report.question.type == "choice" else set()
        new, old = (_by_tag(report, side) or {"label": _by_label(report, side)} for side in sides)
        data = {
            "kinds": [(f"by-{slug(k)}", k, list(zip(new[k], old[k], strict=True))) for k in new],
            "mix": caveats.mix(report),
            "sides": sides,
            "cells": list(zip(*(scoreboard.cells(report, side) for side in sides), strict=True)),
            "pair": report.figures.standing.pair(scored.candidate, scored.incumbent),
            "runners": verdicts.runners(report, scored.incumbent, scored.candidate),
            "rules": [rule for rule in scored.sweep if rule.threshold in shown],
            "queue_rule": verdicts.kept_answers(report, scored.queue_rule),
            "chart": charts.get("sweep"),
            "band": band,
            "splits": holdout.SPLITS,
            "must_hold": switch.MUST_HOLD,
        }
    title = f"{question} {verdict.headline.rstrip('.')}"
    yield _page(
        theme,
        "switch.html",
        title,
        str(verdict),
        heading=question,
        verdict=verdict,
        switch=scored,
        **data,
    )


def method(theme: Theme) -> Page:
    report = theme.report
    limits = [*caveats.warnings(report), *caveats.limits(report)]
    look, cases = report.figures.second_look, report.study.cases
    doubted = np.flatnonzero(look.cases)[:_LISTED_CASES].tolist() if look else []
    repeated = {id_ for group in report.findings.duplicates for id_ in group.ids}
    duplicated = np.array([case.id in repeated for case in cases])
    first = next(iter(report.grid.runs.values()), None)
    return _page(
        theme,
        "method.html",
        f"Method and limits: what {words.plural(report.figures.cases, 'case')} can and cannot show",
        " ".join([f"{verdicts.scale(report)}.", *(note.title for note in limits)]),
        study=report.study,
        limits=limits,
        second_look=highlights.second_look(report),
        doubted=[
            (cases[i], report.question.names[first.majority[i]], look.unanimous[i])
            for i in doubted
            if first and look
        ],
        shortcuts=list(highlights.shortcuts(report)),
        best_shortcut=highlights.best_shortcut(report),
        duplicated=report.links.subset("duplicates", "Duplicate evidence", duplicated),
        listed_cases=_LISTED_CASES,
    )


def data_page(theme: Theme, sizes: dict[str, int], charts: dict[str, Chart]) -> Page:
    report = theme.report
    settings, digest = report.study.settings, report.findings.corpus_sha256
    source = [f"“{settings.title}”.", f"{verdicts.scale(report)}.", f"Corpus SHA-256 {digest}."]
    citation = " ".join(filter(None, [*source, theme.credit.striptags(), theme.base_url]))
    table = scoreboard.markdown_table(scoreboard.text_rows(report))
    verdict = words.markdown_text(str(verdicts.overall(report)))
    return _page(
        theme,
        "data.html",
        f"Data: all {words.plural(report.figures.answers, 'answer')}, to download and check",
        f"{verdicts.scale(report)}, as CSV and Parquet, with every figure and the study itself.",
        sizes=sizes,
        charts=charts,
        markdown=f"{verdict}\n\n{table}",
        citation=citation,
    )


def not_found(theme: Theme) -> Page:
    """Served at any depth, so it needs the site's address, or a script that looks for it."""
    finder = "" if theme.base_url else script("lost")
    return _page(
        theme,
        "404.html",
        "There is no such page",
        "This address is not part of the study.",
        root=theme.base_url or "",
        finder=finder,
        finder_hash=script_hash(finder),
    )
