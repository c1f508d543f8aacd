"""The published study, against figures computed apart from this project."""

import json

import pytest

from tests.scoring.support import assert_holds, score


@pytest.fixture(scope="module")
def summary(published):
    return score(published)


def seven_digits(value):
    """As expected.json rounds them, which leaves a large figure fewer than four decimals."""
    if isinstance(value, dict):
        return {key: seven_digits(item) for key, item in value.items()}
    if isinstance(value, list):
        return [seven_digits(item) for item in value]
    return float(f"{value:.7g}") if isinstance(value, float) else value


def test_every_expected_figure(summary, shared):
    expected = json.loads((shared / "published" / "expected.json").read_text())
    actual = seven_digits(summary)
    steps = [rule["threshold"] for rule in expected["switch"]["sweep"]]
    actual["switch"]["sweep"] = [r for r in actual["switch"]["sweep"] if r["threshold"] in steps]
    assert_holds(actual, expected, tolerance=0)


def test_the_three_accuracies(summary):
    accuracy = {id_: each["accuracy"] for id_, each in summary["evaluators"].items()}
    assert accuracy == {"jev": 0.652, "terra": 0.746, "opus": 0.912}


def test_where_each_fails(summary):
    scores = [summary["evaluators"][id_] for id_ in ("jev", "terra", "opus")]
    assert scores[0]["commonest_mistake"]["answer"] == "insufficient_context"
    assert scores[0]["commonest_mistake"]["wrong_counts"] == [149, 174]
    assert [s["false_clear_rate_counts"] for s in scores] == [[0, 170]] * 3
    access = [s["by_option"]["vulnerable_broken_access_control"]["accuracy_counts"] for s in scores]
    assert access == [[17, 55], [12, 55], [46, 55]]
    assert scores[0]["unstable_cases"] == 5
    assert [s["always_wrong_cases"] for s in scores] == [32, 15, 4]
    assert summary["leaders"] == ["opus"]


def test_labels_worth_a_second_look(summary):
    look = summary["second_look"]
    assert (look["cases"], look["abstentions"], look["unanimous"]) == (7, 7, 2)
    assert {"injection-safe-json-parse", "ssrf-safe-private-ip-block"} < set(look["ids"])
    assert (look["wrong_answers"]["opus"], 500 - summary["evaluators"]["opus"]["correct"]) == (
        32,
        44,
    )
    assert look["same_order"]


def test_shortcuts(summary):
    shortcuts = summary["shortcuts"]
    found = {s["feature"]: (s["outcome"], s["count"], s["of"]) for s in shortcuts["found"]}
    assert found["relationships.kind = guards"] == ("safe", 9, 10)
    assert found["spans = 2"] == ("insufficient_context", 1, 25)
    medians = {"safe": 99, "vulnerable": 46, "insufficient_context": 41}
    assert shortcuts["length"]["median_characters"] == medians
    assert summary["unpinned"] == summary["duplicates"] == []


def test_the_switch_is_not_worth_it(summary):
    switch = summary["switch"]
    rule = switch["sweep"][80]
    assert (rule["accuracy"], round(rule["speedup"], 2)) == (0.878, 1.56)
    assert (rule["kept_abstentions"], rule["kept"]) == (158, 233)
    assert (switch["queue_rule"]["threshold"], round(switch["gain"], 1)) == (0.88, 1.3)
    assert (switch["verdict"], switch["checks"][0]["name"]) == ("not worth it", "gain")
