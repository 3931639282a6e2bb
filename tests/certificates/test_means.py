"""Certificates of `mean`: the true value gets one, and the rules prove no more than the truth."""

import random
from fractions import Fraction

import pytest

import exactlearn as el
from certificates import fuzzing
from certificates.forging import MeanForger, random_mean
from certificates.test_accepted import family
from certificates.test_wider import Pairs, told
from exactlearn.certificates import checker, means
from exactlearn.certificates.proving import Task
from exactlearn.certificates.writing import certify
from exactlearn.measures.expressions import measure_of
from exactlearn_solvers.runtime.limits import Limits


@pytest.mark.parametrize("game", ["mq", "guesses(win=1)", "cs_min(ties=first)", "cs_prox(ties=first)"])
def test_any_prior_and_first_query(game):
    rng = random.Random(game)
    for _ in range(12):
        cls = fuzzing.random_result(rng, game).problem.cls
        options = {"prior": [rng.randint(1, rng.choice([2, 50, 10**30])) for _ in cls.concepts]}
        options |= {"first": rng.choice(cls.instances)} if "prox" not in game and rng.random() < 0.3 else {}
        result = el.solve(cls, f"mean({game})", distance="discrete", **options)
        document = told(result)
        assert Fraction(document["value"]) == result.value == fuzzing.true_value(document)


@pytest.mark.parametrize(
    ("name", "measure", "options"),
    [
        ("mastermind:3,4", "mean(guesses)", {}),
        ("mastermind:3,3", "mean(guesses)", {"prior": [1 + (row % 13 == 0) for row in range(27)]}),
        ("mastermind:3,3", "mean(guesses)", {"prior": [10**20 + (row == 0) for row in range(27)]}),
        ("monomials:3", "mean(mq)", {"first": "000"}),
        ("monomials:3", "mean(cs_prox(ties=first))", {}),
        ("monomials:3", "mean(cs_min(slack=1, ties=first))", {}),
        ("monomials:2", measure_of("mean", Pairs()), {}),
        ("singletons:1", "mean(guesses(win=1))", {}),
        ("singletons:1", "mean(mq)", {"first": 0}),
    ],
)
def test_symmetric_classes_and_edges(name, measure, options, monkeypatch):
    monkeypatch.setattr(means, "SYMMETRY_WORK", 0)
    cls = family(name)
    result = el.solve(cls, measure, **options | ({"first": cls.instances[0]} if "first" in options else {}))
    assert Fraction(told(result)["value"]) == result.value


def test_a_chain_is_one_lemma():
    document = told(el.solve(family("singletons:40"), "mean(mq)", prior=range(1, 41)))
    assert [lemma["rule"] for lemma in document["adversary"]] == ["chain"]


def test_bounds_that_differ():
    result = el.solve(family("monomials:3"), "mean(mq)")
    for lower in Fraction(0), Fraction(9, 2), result.value - Fraction(1, 27):
        certificate = certify(Task(result.problem, lower, Fraction(8), Limits(), None, result.strategy.policy))
        assert f"at least {lower} and at most 8" in el.check(certificate).statement


def test_a_prior_with_too_many_digits():
    with pytest.raises(el.TooLarge, match="600 digits"):
        el.solve(family("thresholds:2"), "mean(mq)", prior=[1, 1, 10**600]).certificate()


def test_the_rules_prove_the_true_value_and_no_other():
    rng = random.Random(0)
    for _ in range(24):
        question = random_mean(rng)
        document = MeanForger(checker, question, rng).document
        assert Fraction(document["value"]) == fuzzing.true_value(question), question
        assert el.check(document)
