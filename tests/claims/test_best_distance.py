import pickle
from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given, settings

import brute_force
import exactlearn as el
from batches import values_under
from exactlearn import families
from exactlearn.claims.orderings import every_distance
from exactlearn.claims.universe import cube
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
    with pytest.raises(el.TooLarge, match="64 instances"):
        el.best_distance(families.parities(6))
