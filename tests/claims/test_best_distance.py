import json
import pickle
from functools import partial
from itertools import permutations, product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from typer.testing import CliRunner

import brute_force
import exactlearn as el
from batches import values_under
from brute_force_best import shortest_paths, weighted_hamming, weighted_orders
from exactlearn import families
from exactlearn.certificates import checker
from exactlearn.certificates.proving import Task
from exactlearn.claims.orderings import every_distance
from exactlearn.claims.universe import cube
from exactlearn.cli import app
from exactlearn.measures import distance_search
from exactlearn.measures.problem import Problem
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.sat.weightings import NEARER, ON_THE_WAY
from exactlearn_solvers.smt.lengths import Lengths
from generators import matrices


def test_a_class_that_no_distance_brings_down_to_sd():
    rows = ["101", "001", "011", "010"]
    assert (el.best_distance(rows).value, el.solve(rows, "sd").value) == (2, 1)


@given(matrices(max_concepts=9, max_instances=3))
@settings(max_examples=30)
def test_the_least_over_every_distance_with_any_labels(matrix):
    n, best = len(matrix[0]), el.best_distance(matrix)
    rows = [[[*gaps[:x], 0, *gaps[x:]] for gaps in product((1, 2), repeat=n - 1)] for x in range(n)]
    assert best.value == min(brute_force.value(matrix, "cs_min", distance) for distance in product(*rows))
    assert best.value == brute_force.value(matrix, "cs_min", best.distance)


@pytest.mark.parametrize("metric", [False, True])
def test_the_least_on_four_instances(metric):
    distances = np.array([d for d in every_distance(4, metric) if all(len(set(row)) == 4 for row in d.tolist())])
    ranks, rng = distances.argsort(axis=2).argsort(axis=2), np.random.default_rng(0)
    for size in [*range(3, 13)] * 4:
        table = cube(4)[rng.choice(16, size, replace=False)]
        least = values_under("cs_min", [table] * len(ranks), ranks).min()
        assert el.best_distance(table, metric).value == least


def test_a_metric_is_one_and_comes_with_a_proof():
    best = pickle.loads(pickle.dumps(el.best_distance(families.monotone_dnf(3, 2, 2), metric=True)))
    d = best.distance
    assert (d == d.T).all() and all(0 < d[x, z] <= d[x, y] + d[y, z] for x, y, z in permutations(range(8), 3))
    assert best.value == el.solve(families.monotone_dnf(3, 2, 2), "cs_min", d).value == 2
    assert el.check(best.certificate())


def test_limits():
    assert not el.best_distance(families.parities(4), time_limit=0).exact
    with pytest.raises(el.TooLarge, match="128 instances"):
        el.best_distance(families.parities(7))


def test_named_distances_and_counting_come_before_the_formula():
    sets = el.ConceptClass([row for row in product((0, 1), repeat=8) if sum(row) <= 4], coordinates=range(8))
    with pytest.warns(UserWarning, match="memory"):
        best = el.best_distance(sets, memory_limit=2**24)
    assert (best.lower, best.upper, best.least.witness.name) == (2, 5, "l1")


def test_a_greedy_distance_closes_monotone_dnf():
    best = el.best_distance(families.monotone_dnf(5, 2, 2))
    proof = best.least.certificate()
    assert best.value == 2 and proof.document["lower_proof"] == {"rule": "replies"}
    assert el.check(proof) and "fewer sequences of replies" in proof.text()


POINTS = [(0, 0, 0), (0, 0, 1), (0, 1, 0), (1, 0, 0), (1, 1, 0), (1, 1, 1)]
SQUARE, PATH = [(0, 1), (0, 3), (1, 2), (2, 3)], [(0, 1), (1, 2), (2, 3), (3, 4)]
# The kind, the class's geometry, the distance of some weights, their number, and a weight that gives every order.
RANGES = {
    "hamming": ("hamming", {"coordinates": POINTS}, partial(weighted_hamming, POINTS), 3, 4),
    "square": ("graph", {"distance": nx.Graph(SQUARE)}, partial(shortest_paths, 4, SQUARE), 4, 7),
    "path": ("graph", {"distance": "l1", "coordinates": range(5)}, partial(shortest_paths, 5, PATH), 4, 8),
}


@pytest.mark.parametrize("name", RANGES)
def test_the_least_over_all_weights_is_certified(name, monkeypatch):
    monkeypatch.setattr(distance_search, "GUESSES", 0)  # Leaves both bounds to the formula.
    among, geometry, distance, count, heaviest = RANGES[name]
    orders, random = np.array(list(weighted_orders(distance, count, heaviest))), np.random.default_rng(1)
    n = orders.shape[1]
    for size in range(4, 14):
        table = cube(n)[random.choice(2**n, size, replace=False)]
        best = el.best_distance(el.ConceptClass(table, **geometry), among=among)
        assert best.value == values_under("cs_min", [table] * len(orders), orders).min()
        assert best.distance.tolist() == distance(list(best.weights.values()))
        assert best.value == brute_force.value(table, "cs_min", best.distance)
        proof = best.least.certificate()
        assert el.check(proof) and proof.text()


@pytest.mark.parametrize("name", ["hamming", "path"])
def test_facts_have_weights_or_a_sum_that_the_checker_accepts(name):
    among, geometry, distance, count, heaviest = RANGES[name]
    orders, random = np.array(list(weighted_orders(distance, count, heaviest))), np.random.default_rng(0)
    n, outcomes = orders.shape[1], set()
    problem = Problem.of(el.ConceptClass(cube(n)[:2], **geometry), f"best(cs_min, among={among})")
    weighting, claim = problem.measure.weighting(problem), Task(problem, 2, None, Limits()).claim
    apart = [(x, z) for x, z in permutations(range(n), 2) if weighting.choice(x, z)]
    paths = [(ON_THE_WAY, x, z - 1 if x < z else z + 1, z) for x, z in apart]
    lengths = Lengths(weighting, Limits())
    for _ in range(30):
        facts = [(NEARER, *random.choice(n, 3, replace=False).tolist()) for _ in range(3)]
        weights = lengths.weights(facts + paths)
        candidates = orders if weights is None else np.array([distance(weights)])
        fitting = np.all([candidates[:, x, y] < candidates[:, x, z] for _, x, y, z in facts], axis=0)
        assert fitting.any() == (weights is not None)
        if weights is None:
            terms = [[times, *fact] for fact, times in lengths.contradiction().items()]
            assert claim.no_sum(checker.Variables(), terms, "it")
        outcomes.add(weights is None)
    assert outcomes == {False, True}


def test_a_proof_lists_the_sums_that_it_needs(monkeypatch):
    """Small proofs need none, since the formula knows that a part is shorter than the whole. Here it is not told."""
    whole = checker.BestDistance.formula

    def without_parts(claim, given, variables):
        clauses = list(whole(claim, given, variables))
        kinds = {number: name[0] for name, number in variables.items()}
        return [clause for clause in clauses if len(clause) > 1 or kinds[abs(clause[0])] != "before"]

    best = el.best_distance(families.monotone_dnf(3, 2, 2), among="hamming")
    with monkeypatch.context() as patch:
        patch.setattr(checker.BestDistance, "formula", without_parts)
        proof = best.least.certificate()
    assert best.value == 3 and proof.document["lower_proof"]["sums"] and el.check(proof)


def test_weights_in_an_expression_a_store_and_the_command(tmp_path):
    measures = "best(cs_min, among=hamming), best(cs_min, among=graph)"
    for _ in range(2):
        assert el.table("monotone_dnf:3,2,2", measures, store=tmp_path / "s.db").to_numpy().tolist() == [[3, 2]]
    printed = CliRunner().invoke(app, ["best-distance", "monotone_dnf:4,2,2", "--among", "hamming"]).stdout
    assert "weighted Hamming distances is 3" in printed and "coordinate 3: " in printed
    found = json.loads(CliRunner().invoke(app, ["best-distance", "thresholds:3", "--among", "graph", "--json"]).stdout)
    assert (found["edges"], found["weights"]) == ([["0", "1"], ["1", "2"]], [1, 1])


@pytest.mark.parametrize(
    ("cls", "options", "message"),
    [
        (["00", "01"], {"among": "hamming"}, "needs coordinates"),
        (["00", "01"], {"among": "graph"}, "needs a distance"),
        (["00", "01"], {"among": "tree"}, "hamming, graph"),
        (["00", "01"], {"graph": "discrete"}, "only to a search among graph"),
        (families.thresholds(3), {"among": "hamming"}, "same coordinates"),
    ],
)
def test_bad_ranges(cls, options, message):
    with pytest.raises(el.InputError, match=message):
        el.best_distance(cls, **options)
