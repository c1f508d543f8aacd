import gzip
import json
import random
from collections import Counter

import pytest
from sklearn.metrics import accuracy_score, cohen_kappa_score

from sitegen.scoring.frame import Frame
from sitegen.scoring.labels.labellers import compare_labellers
from sitegen.study.labels import Label
from sitegen.study.model import Answer, Case, Study
from sitegen.study.settings import Settings


def compared(study):
    return compare_labellers(study, Frame.of(study.cases))


def study_of(labels, answers=()):
    settings = Settings(question={"options": [{"name": name} for name in "012"]})
    cases = [Case(id_, None) for id_ in dict.fromkeys(each.case for each in labels)]
    return Study(settings, cases, list(answers), labels=labels)


@pytest.mark.parametrize("seed", range(5))
def test_against_scikit_learn_with_uneven_passes_and_errors(seed):
    chance = random.Random(seed)
    people = {
        name: {str(n): chance.choice("0012") for n in range(40) if n < 30 or chance.random() < 0.5}
        for name in ("Kim", "Pat", "Sam")
    }
    labels = [Label(id_, v, name) for name, given in people.items() for id_, v in given.items()]
    passes = {
        str(n): chance.choices([*"012", None], k=chance.randrange(1, 4)) for n in range(5, 40)
    }
    answers = [Answer(i, "owl", n, a) for i, row in passes.items() for n, a in enumerate(row)]
    result = compared(study_of(labels, answers))
    said = {name: {i: [v] for i, v in given.items()} for name, given in people.items()}
    said["owl"] = passes
    found = [*result.pairs, *result.evaluators["owl"].with_each]
    assert len(found) == 6
    for pair in found:
        shared = said[pair.a].keys() & people[pair.b].keys()
        rows = [
            (answer or "none", people[pair.b][id_], 1 / len(said[pair.a][id_]))
            for id_ in shared
            for answer in said[pair.a][id_]
        ]
        x, y, weights = zip(*rows, strict=True)
        expected = [f(x, y, sample_weight=weights) for f in (accuracy_score, cohen_kappa_score)]
        assert [pair.cases, pair.agreement, pair.kappa] == pytest.approx([len(shared), *expected])


def test_an_evaluator_beside_the_labellers_on_the_cases_that_they_share():
    votes = {"a": "001", "b": "11", "c": "2", "d": "01"}
    labels = [Label(id_, v, f"P{n}") for id_, row in votes.items() for n, v in enumerate(row)]
    answers = [Answer(id_, "owl", 1, "0") for id_ in "abc"]
    owl = compared(study_of(labels, answers)).evaluators["owl"]
    assert (owl.shared_cases, owl.with_labellers, owl.between_labellers) == pytest.approx(
        (2, (2 / 3 + 0) / 2, (1 / 3 + 1) / 2)
    )


def test_a_crowd_is_paired_only_among_its_busiest_but_all_of_it_counts():
    labels = [Label("a", "01"[n % 3 == 0], f"P{n}") for n in range(300)]
    labels += [Label("b", "0", f"P{n}") for n in range(250, 300)]
    result = compared(study_of(labels, [Answer("a", "owl", 1, "0")]))
    assert len(result.pairs) == 50 * 49 / 2 and {pair.cases for pair in result.pairs} == {2}
    between = result.evaluators["owl"].between_labellers
    assert between == pytest.approx((200 * 199 + 100 * 99) / (300 * 299))


def test_kappa_is_unknown_when_nobody_varies():
    [pair] = compared(study_of([Label("a", "0", "Pat"), Label("a", "0", "Sam")])).pairs
    assert (pair.agreement, pair.kappa) == (1, None)


def test_pandalm_gives_its_authors_figures(shared):
    rows = json.loads(gzip.decompress((shared / "real/pandalm/testset-v1.json.gz").read_bytes()))
    names = [f"annotator{n}" for n in (1, 2, 3)]
    study = study_of([Label(str(r["idx"]), str(r[name]), name) for r in rows for name in names])
    assert Counter(case.expected for case in study.cases) == {"0": 105, "1": 422, "2": 472}
    assert sum(review.split for review in study.reviews.values()) == 120
    assert [round(p.kappa, 4) for p in compared(study).pairs] == [0.8520, 0.8789, 0.8617]
