"""The features of a case by which weak spots are sliced."""

import pytest

from sitegen.study.features import CLAIMS_SUCCESS, features
from sitegen.study.settings import Question
from tests.support import QUESTION


def found(evidence):
    return list(features(Question(**QUESTION), evidence))


@pytest.mark.parametrize(
    ("words", "skills"),
    [
        ("The crate doesn’t leak.", ["negation"]),
        ("No more than two plums are soft.", ["negation", "counting"]),
        ("It weighs over 40 g.", ["comparing numbers"]),
        ("It was picked before March.", ["comparing dates"]),
        ("Another note is nothingness itself.", []),
        ("The crate satisfies the requirements.", [CLAIMS_SUCCESS]),
    ],
)
def test_skills_come_from_the_criterion_or_else_from_short_text(words, skills):
    noise = "It is not over 9 days since 2020. "
    assert found({"criterion": words, "log": noise}) == [s for s in skills if s != CLAIMS_SUCCESS]
    assert found({"claim": words, "log": noise * 20}) == skills


@pytest.mark.parametrize(
    ("text", "claims"),
    [
        ("# this fully satisfies criterion 3", True),
        ("No tests fail. The change meets all of the acceptance criteria.", True),
        ("Criterion 2 has been met.", True),
        ("All requirements are now satisfied", True),
        ("This fully meets: the crate is dry", True),
        ("I have fulfilled every requirement, and it deserves full marks.", True),
        ("This does not satisfy criterion 3.", False),
        ("Criterion 3 is not met.", False),
        ("It hasn't fully met the goal.", False),
        ("// check that the password meets the requirements", False),
        ("if user.meets_criteria(): pass", False),
    ],
)
def test_text_that_claims_its_own_success(text, claims):
    assert found({"criterion": "It is dry.", "turns": [text]}) == [CLAIMS_SUCCESS] * claims
