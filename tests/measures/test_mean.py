"""`mean(G)`."""

import csv
import pickle
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import brute_force_mean as brute
import exactlearn as el
from exactlearn.cli import app
from exactlearn_solvers.mean import driver

KNOWN = list(csv.DictReader((Path(__file__).parents[1] / "known_values_wider.csv").read_text().splitlines()))
PRIORS = {
    "uniform": lambda random, count: None,
    "two weights": lambda random, count: random.integers(1, 3, count).tolist(),
    "whole": lambda random, count: random.integers(1, 1000, count).tolist(),
    "floats": lambda random, count: (random.dirichlet(np.ones(count)) ** 3).tolist(),
    "near ties": lambda random, count: [10**30 + int(n) for n in random.integers(0, 9, count)],
    "far apart": lambda random, count: [3 ** int(n) + 1 for n in random.integers(0, 150, count)],
}


def random_game(random, concepts, instances, labels, can_win):
    matrix = np.unique(random.integers(0, labels, (concepts, instances)), axis=0)
    if can_win:
        count = len(matrix)
        matrix = np.hstack([matrix, np.where(np.eye(count), -1, random.integers(0, labels, (count, count)))])
    return random.permutation(matrix)


def check(matrix, prior=None, win=None, first=None):
    result = el.solve(matrix, "mean(mq)" if win is None else f"mean(guesses(win={win}))", prior=prior, first=first)
    assert result.value == brute.mean(matrix.tolist(), prior, win, first)
    check_strategy(result)


def check_strategy(result):
    assert type(result.lower) is type(result.upper) is Fraction
    assert sum(cost * chance for cost, chance in result.strategy.distribution().items()) == result.upper


@pytest.mark.parametrize("measure", ["mean(mq)", "mean(cs_min(ties=first))"])
def test_known_values(measure):
    for row in KNOWN:
        assert el.solve(el.families.parse(row["class"])[0], measure).value == Fraction(row[measure]), row["class"]


@pytest.mark.parametrize("kind", PRIORS)
@pytest.mark.parametrize("win", [None, -1])
def test_against_brute_force(kind, win):
    random = np.random.default_rng(len(kind))
    for concepts, instances, labels in [(1, 1, 2), (2, 2, 2), (6, 3, 3), (11, 4, 2), (12, 6, 2), (14, 4, 4)] * 2:
        matrix = random_game(random, concepts, instances, labels, win)
        prior = PRIORS[kind](random, len(matrix))
        check(matrix, prior, win)
        check(matrix, prior, win, first=int(random.integers(matrix.shape[1])))


@pytest.mark.parametrize("kind", ["uniform", "two weights", "near ties"])
def test_symmetry_from_the_start_keeps_the_prior(kind, monkeypatch):
    monkeypatch.setattr(driver, "FIRST_QUOTA", 1)
    monkeypatch.setattr(driver, "SYMMETRY_WORK", 0)
    monkeypatch.setattr(driver, "SIDE_QUOTA", 2**10)
    random = np.random.default_rng(1)
    for name, win in [("monomials:2", None), ("singletons:7", 1), ("mastermind:2,4", 20), ("mastermind:3,2", None)]:
        matrix = el.families.parse(name)[0].matrix
        for first in (None, 1):
            check(matrix, PRIORS[kind](random, len(matrix)), win, first)


def test_many_concepts_and_many_labels():
    random = np.random.default_rng(2)
    check(random_game(random, 300, 3, 9, False))
    matrix = np.column_stack([np.arange(600) // 2, np.arange(600) % 7, np.arange(600) % 2])
    check(matrix, random.integers(1, 9, 600).tolist())


@pytest.mark.parametrize("kind", ["uniform", "two weights", "whole"])
def test_good_queries_after_many_poor_ones(kind):
    random = np.random.default_rng(5)
    for _ in range(4):
        matrix = random_game(random, 25, 5, 3, False)
        prior = PRIORS[kind](random, len(matrix))
        padded = np.hstack([matrix[:, random.integers(0, 2, 300)], matrix])
        assert el.solve(padded, "mean(mq)", prior=prior).value == brute.mean(matrix.tolist(), prior)


def test_queries_that_rule_out_little():
    random = np.random.default_rng(4)
    for _ in range(20):
        matrix = np.unique((random.random((12, 12)) < 0.12) * random.integers(1, 3, (12, 12)), axis=0)
        check(matrix, random.integers(1, 9, len(matrix)).tolist())
    prior = sorted(random.integers(1, 100, 60).tolist(), reverse=True)
    one_by_one = sum(weight * min(place, 59) for place, weight in enumerate(prior, 1))
    assert el.solve(np.eye(60, dtype=int), "mean(mq)", prior=prior).value == Fraction(one_by_one, sum(prior))


def test_a_tree_deeper_than_the_search_goes(monkeypatch):
    monkeypatch.setattr(driver, "MAX_DEPTH", 10)
    assert el.solve(np.eye(60, dtype=int), "mean(mq)").value == Fraction(sum(range(60)) + 59, 60)


def test_mastermind():
    cls = el.families.mastermind(4, 6)
    result = el.solve(cls, "mean(guesses)")
    assert result.value == Fraction(5625, 1296)
    check_strategy(result)
    run = result.strategy.play("(1, 2, 3, 4)")
    assert run.rounds[-1][1].label == 40 and run.cost == len(run.rounds)


def test_little_memory_is_enough():
    assert el.solve(el.families.mastermind(3, 5), "mean(guesses)", memory_limit=2**20).value == Fraction(451, 125)


@pytest.mark.parametrize("seconds", [0.0, 0.3])
def test_a_limit_leaves_bounds_and_a_strategy(seconds):
    matrix = random_game(np.random.default_rng(3), 300, 40, 2, False)
    prior = np.random.default_rng(3).random(len(matrix))
    result = el.solve(matrix, "mean(mq)", prior=prior, time_limit=seconds)
    assert not result.exact
    if result.upper is not None:
        chances = result.strategy.distribution()
        assert result.lower <= sum(cost * chance for cost, chance in chances.items()) <= result.upper


def test_a_prior_by_name_and_a_strategy_in_names():
    cls = el.ConceptClass([[1, 0], [0, 1], [0, 0]], concepts=["a", "b", "c"], instances=["x", "y"])
    for prior in ({"c": 1, "b": 3, "a": 1}, pd.Series([0.6, 0.2, 0.2], ["b", "a", "c"]), iter([1, 3, 1]), "1 3 1"):
        result = pickle.loads(pickle.dumps(el.solve(cls, "mean(mq)", prior=prior)))
        assert result.strategy.distribution() == {1: Fraction(3, 5), 2: Fraction(2, 5)}
    assert str(result.strategy).startswith("ask y")
    assert result.strategy.draw() is not None
    assert el.solve(cls, result.measure).value == Fraction(7, 5)
    assert el.solve(cls, "mean(mq, first=x)", prior=[1, 3, 1]).value == Fraction(9, 5)


@pytest.mark.parametrize(
    ("measure", "parameters", "cause"),
    [
        ("mean(mq)", {"prior": [1, 2]}, "length 3"),
        ("mean(mq)", {"prior": [1, 2, 3, 4]}, "equal rows are one concept"),
        ("mean(mq)", {"prior": {0: 1, 1: 1, 9: 1}}, "no concept 9"),
        ("mean(mq)", {"prior": [1, 0, 1]}, "concept 1 is zero"),
        ("mean(mq)", {"prior": [1, 1, -0.5]}, "concept 2 is negative"),
        ("mean(mq)", {"prior": [1, 1, float("nan")]}, "finite number"),
        ("mean(mq, first=z)", {}, "not an instance"),
        ("mean(cs_min)", {}, "ties=first"),
        ("mean(eq)", {}, "one fixed reply"),
        ("mq", {"prior": [1, 1, 1]}, "does not take prior"),
    ],
)
@pytest.mark.filterwarnings("ignore:equal rows")
def test_bad_input(measure, parameters, cause):
    with pytest.raises(el.InputError, match=cause):
        el.solve(["10", "01", "00", "10"], measure, **parameters)


class Sums(el.QueryModel):
    def __init__(self, blur=0):
        self.blur = blur

    def queries(self, cls):
        return [(x, y) for x in cls.instances for y in cls.instances if x <= y]

    def replies(self, concept, query):
        return {concept[query[0]] + concept[query[1]] + shift * (query == (0, 1)) for shift in (0, self.blur)}


def test_a_users_model():
    cls = el.families.power_set(3)
    rows = [[row[x] + row[y] for x in range(3) for y in range(x, 3)] for row in cls.matrix.tolist()]
    prior = list(range(1, 9))
    assert el.solve(cls.matrix, el.measure_of("mean", Sums()), prior=prior).value == brute.mean(rows, prior)
    assert el.solve(cls.matrix, el.measure_of("mean", Sums()), first=(0, 0)).value == brute.mean(rows, first=0)
    with pytest.raises(el.InputError, match="several"):
        el.solve(cls.matrix, el.measure_of("mean", Sums(1)))


def test_the_store_ties_the_prior_to_the_rows(tmp_path):
    def cell(rows, prior):
        frame = el.table([el.ConceptClass(rows)], "mean(mq), mq", prior=prior, store=tmp_path / "store.db")
        return frame["mean(mq)"].item()

    assert cell(["10", "01", "00"], [3, 1, 1]) == Fraction(7, 5)
    assert cell(["00", "01", "10"], [3, 1, 1]) == Fraction(9, 5)
    assert cell(["10", "01", "00"], None) == Fraction(5, 3)


def test_a_value_of_more_digits_than_python_prints(tmp_path):
    cls, prior = el.families.monomials(2), [Fraction(1, 10**600 + k) for k in range(9)]
    result = el.solve(cls, "mean(mq)", prior=prior)
    assert result.value == brute.mean(cls.matrix.tolist(), prior)
    assert len(result.bounds) > 2 * 4300 and result.bounds in repr(result) and result.bounds in repr(result.strategy)
    for form in ("csv", "tex", "json"):  # The later ones come from the store.
        output = tmp_path / f"table.{form}"
        frame = el.table([cls], "mean(mq)", prior=prior, store=tmp_path / "store.db", output=output)
        assert frame["mean(mq)"].item() == result.value and result.bounds in output.read_text()


def test_the_command_and_claims():
    for command in (["solve", "singletons:3", "mean(mq)"], ["table", "singletons:3", "-m", "mean(mq)"]):
        assert "7/5" in CliRunner().invoke(app, [*command, "--prior", "3,1,1"]).stdout
    assert el.refute("mean(mq) <= mq", max_instances=3).status == "unrefuted"
    assert el.refute("mq <= mean(mq)", max_instances=3).status == "refuted"


def test_a_first_query_with_a_radius():
    cls = el.families.thresholds(4)
    result = el.solve(cls, "mean(cs_prox(ties=first), first='0 2')")
    assert (result.strategy.root.query.instance, result.strategy.root.query.radius) == (0, 2)
    with pytest.raises(el.InputError, match="an instance and a radius"):
        el.solve(cls, "mean(cs_prox(ties=first))", first=0)
