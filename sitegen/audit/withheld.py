"""The findings on a study, without the ids and the evidence that they quote."""

from sitegen.audit.findings import Duplicates, Findings
from sitegen.audit.shortcuts import LeftOut, Shortcut, Shortcuts
from sitegen.study.stand_ins import StandIns

# Each finding is made afresh, not copied, so that a new field cannot pass unseen.


def withheld_findings(findings: Findings, names: StandIns) -> Findings:
    return Findings(
        frozen=findings.frozen,
        corpus_sha256=findings.corpus_sha256,
        hashed_answers=findings.hashed_answers,
        unpinned=findings.unpinned,
        duplicates=[
            Duplicates([names.cases[id_] for id_ in group.ids], group.labels_differ)
            for group in findings.duplicates
        ],
        shortcuts=_shortcuts(findings.shortcuts),
    )


def _shortcuts(real: Shortcuts) -> Shortcuts:
    numbers: dict[str, str] = {}

    def name(text: str) -> str:
        return numbers.setdefault(text, f"withheld feature {len(numbers) + 1}")

    found = [
        Shortcut(
            name(s.feature),
            s.outcome,
            s.count,
            s.of,
            s.overall,
            s.p_adjusted,
            s.cases,
            "withheld fields",
        )
        for s in real.found
    ]
    if best := real.left_out:
        feature = "length" if best.feature == "length" else name(best.feature)
        best = LeftOut(feature, best.right, best.of, best.accuracy, best.beats_commonest)
    return Shortcuts(real.features_tested, found, real.length, best)
