import csv
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import brute_force
import exactlearn as el
from exactlearn import families
from exactlearn.matrices.distances import measured
from registered import GAMES

ROWS = list(csv.DictReader((Path(__file__).parents[1] / "known_values.csv").read_text().splitlines()))


@pytest.mark.parametrize("row", ROWS, ids=[row["class"] for row in ROWS])
def test_every_cell_on_a_bare_shuffled_matrix(row):
    (cls,) = families.parse(row["class"])
    assert len(cls) == int(row["concepts"])
    rows, columns = (np.random.default_rng(0).permutation(count) for count in cls.shape)
    matrix, distance = cls.matrix[rows][:, columns], measured(cls).values[columns][:, columns]
    known = {measure: int(row[measure]) for measure in GAMES if row.get(measure)}
    assert {measure: el.solve(matrix, measure, distance).value for measure in known} == known


@pytest.mark.parametrize(
    ("name", "measure", "value"),
    [
        ("decision_lists:5,2", "sd", 6),
        ("parities:8", "sd", 8),
        ("mastermind:4,6", "mq", 4),  # Knuth's five guesses, less the last, which only names the code.
        ("parities:6", "cs_dyn", 6),  # Equal replies under a symmetry.
        ("random:250,48,0,0.2", "mq", 12),
        ("random:70,28,0,0.12", "mq", 13),
        ("random:60,24,0,0.25", "eq", 11),
        ("singletons:1000", "mq", 999),
    ],
)
def test_larger_classes(name, measure, value):
    assert el.solve(*families.parse(name), measure).value == value


def test_pruning_that_is_unsound_with_eps():
    assert el.solve(families.power_set(3), "mq", eps="2/3").value == 2
    cls = el.ConceptClass(["00111", "01010", "10011", "11000"], coordinates=range(5))
    result = el.solve(cls, "cs_min", "l1", eps="3/5")
    assert result.value == 1
    costs = brute_force.costs(cls.matrix, "cs_min", measured(cls, "l1").values, Fraction(3, 5))
    assert [query.instance for query in result.first_queries()] == [x for x in costs if costs[x] == 1] == [0, 1, 4]


def test_dynamic_replies_are_not_frozen_at_the_root():
    matrix = np.array([list(map(int, row)) for row in ["0001", "0010", "0011", "0100", "0101", "0110"]])
    at_the_root = (matrix[:, :, None] != matrix[:, None, :]).sum(axis=0)
    assert el.solve(matrix, "cs_dyn").value == 2
    assert el.solve(matrix, "cs_min", at_the_root).value == 3


def test_the_two_goals_differ():
    assert el.solve(families.singletons(5), "mq", eps="2/5").value == 4
    assert el.solve(families.singletons(5), "mq", eps="2/5", goal="diameter").value == 0


def test_a_float_eps_is_the_decimal_that_was_typed():
    assert el.solve(families.thresholds(10), "mq", eps=0.1).value == 4
    assert el.solve(families.thresholds(10), "mq", eps=np.float32(0.1)).value == 4


def test_contrast_is_useless_on_the_xor_lift():
    lifted = families.xor_lift(families.monomials(3))
    assert [el.solve(lifted, measure).value for measure in ("mq", "cs_min", "cs_prox")] == [7, 7, 7]
