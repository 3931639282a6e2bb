"""What the search writes, the checker accepts."""

import csv
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exactlearn as el
from certificates.forging import GAMES, is_true
from exactlearn_solvers.runtime.limits import LimitReached, Limits
from generators import matrices_with_distance

with (Path(__file__).parents[1] / "known_values.csv").open() as table:
    CELLS = [(row["class"], game, int(row[game])) for row in csv.DictReader(table) for game in GAMES if row[game]]


def certified(result):
    certificate = result.certificate()
    verdict = el.check(certificate)
    assert verdict, verdict.detail
    assert [Fraction(certificate.document[side]) for side in ("lower", "upper")] == [result.lower, result.upper]
    return certificate.document


def family(text):
    return el.families.parse(text)[0]


@pytest.mark.parametrize(("name", "measure", "value"), CELLS)
def test_known_values(name, measure, value):
    assert certified(el.solve(family(name), measure))["value"] == value


@pytest.mark.parametrize("measure", GAMES)
@settings(max_examples=60)
@given(case=matrices_with_distance(max_concepts=14, max_instances=6))
def test_random_classes(measure, case):
    assert is_true(certified(el.solve(case[0], measure, distance=case[1])))


@pytest.mark.parametrize("goal", ["hypothesis", "diameter"])
@pytest.mark.parametrize("measure", GAMES[:3])
@settings(max_examples=40)
@given(case=matrices_with_distance(max_concepts=14, max_instances=6), twelfths=st.integers(0, 12))
def test_approximation(measure, goal, case, twelfths):
    assert is_true(certified(el.solve(case[0], measure, distance=case[1], eps=Fraction(twelfths, 12), goal=goal)))


@pytest.mark.parametrize("measure", GAMES)
@pytest.mark.filterwarnings("ignore::UserWarning")  # A stop before the time limit is reported.
def test_bounds_at_every_point_where_a_limit_can_strike(measure, monkeypatch):
    cls, bounds = family("decision_lists:3,2"), set()
    value = el.solve(cls, measure).value
    for patience in range(16):
        looks = iter(range(patience * patience))

        def check(self, status="", looks=looks):
            if next(looks, None) is None:
                raise LimitReached

        with monkeypatch.context() as patch:
            patch.setattr(Limits, "check", check)
            result = el.solve(cls, measure)
        document = certified(result)
        assert result.lower <= value <= result.upper
        assert document["value"] == (value if result.exact else None)
        bounds.add((result.lower, result.upper))
    assert len(bounds) > 1


def test_no_time_at_all():
    verdict = el.check(el.solve(family("monomials:3"), "cs_min", time_limit=0).certificate())
    assert "at least 0 and at most 8" in verdict.statement


@pytest.mark.parametrize(
    ("name", "measure", "eps", "rule", "field"),
    [
        ("mastermind:2,4", "eq", 0, "ask", "symmetries"),
        ("monomials:4", "cs_prox", 0, "reply", "symmetries"),
        ("monotone_dnf:4,2,2", "cs_min", "1/8", "reply", "symmetries"),
        ("parities:4", "cs_dyn", 0, "reply", "symmetries"),
        ("decision_lists:3,2", "eq", 0, "reply", "symmetries"),
        ("monomials:3", "mq", "1/4", "reply", "symmetries"),
        ("power_set:4", "mq", 0, "counting", "set"),
        ("monomials:4", "mq", 0, "packing", "set"),
        ("random:70,28,0,0.12", "mq", 0, "cover", "pairs"),
        ("random:200,30,1,0.2", "mq", 0, "cover", "spare"),
        ("decision_lists:3,2", "sd", 0, "predict", "children"),
        ("decision_lists:3,2", "sd", 0, "mistakes", "children"),
        ("parities:7", "sd", 0, "mistakes", "symmetries"),
    ],
)
def test_each_rule_is_written(name, measure, eps, rule, field, eager_search):
    document = certified(el.solve(family(name), measure, eps=eps))
    assert any(lemma["rule"] == rule and lemma.get(field) for lemma in document["strategy"] + document["adversary"])


@pytest.mark.parametrize("measure", GAMES[:5])
def test_small_classes_with_symmetry_and_covers(measure, eager_search):
    names = ["monomials:2", "parities:3", "monotone_dnf:3,3,3", "mastermind:2,3", "rectangles:1,5"]
    for name in names + [f"random:14,6,{seed},0.25" for seed in range(5)]:
        for eps in [0, "1/3"] if measure in GAMES[:3] else [0]:
            assert is_true(certified(el.solve(family(name), measure, "discrete", eps)))


def test_labels_and_distances_that_are_no_whole_numbers():
    cls = el.ConceptClass([["cat", "dog", "cat"], ["dog", "dog", "emu"], ["emu", "cat", "cat"], ["cat", "cat", "cat"]])
    distance = [[0, 0.5, float("inf")], [0.1, 0, 0.1], [Fraction(1, 3), 2, 0]]
    document = certified(el.solve(cls, "cs_prox", distance=distance))
    assert is_true(document)
    assert document["names"]["labels"] == ["cat", "dog", "emu"]
