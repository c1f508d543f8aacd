"""The line that stands for each case in a list."""

from types import SimpleNamespace

import pytest

from sitegen.pages.listing.excerpts import excerpts

SYSTEM = {"role": "system", "content": "You grade fruit.\nBe brief."}
OPENING = "Please look closely at this crate and say whether "


def chat(*texts):
    return {"messages": [SYSTEM, *({"role": "user", "content": text} for text in texts)]}


@pytest.mark.parametrize(
    ("evidence", "expected"),
    [
        ([{"task": "t", "criterion": "Is ripe."}, "Pears"], ["Is ripe.", "Pears"]),
        ([{"criterion": "Is ripe.", "text": t} for t in ("Figs", "Pears")], ["Figs", "Pears"]),
        ([chat("Figs?"), chat("Pears?"), None], ["Figs?", "Pears?", "The note"]),
        ([f"{OPENING}pears rot", f"{OPENING}plums rot"], ["…pears rot", "…plums rot"]),
        ([f"Figs\n{OPENING}\n1", f"Pears\n{OPENING}\n2"], ["Figs 1", "Pears 2"]),
        (["Crate 1: figs", "Crate 2: pears"], ["Crate 1: figs", "Crate 2: pears"]),
        ([OPENING, OPENING], [OPENING.strip()] * 2),
        ([chat(), chat("Figs?")], ["You grade fruit. Be brief.", "Figs?"]),
        ([{"diff": "--- a/f.py\n+++ b/f.py\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n"}], ["f.py -b +c"]),
        (["箱" * 40 + "梨", "箱" * 40 + "桃"], [f"…{'箱' * 16}梨", f"…{'箱' * 16}桃"]),
        ([], []),
    ],
)
def test_an_excerpt_is_the_criterion_or_the_cases_own_text(evidence, expected):
    assert excerpts([SimpleNamespace(evidence=e, note="The note") for e in evidence]) == expected
