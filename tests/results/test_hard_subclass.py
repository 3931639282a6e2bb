"""Hard subclasses, against the brute force."""

from itertools import combinations

import numpy as np
import pytest

import exactlearn as el
from measures.test_conformance import binary_classes, by_definition
from registered import EXAMPLES

MONOTONE = [name for name in EXAMPLES if el.measure_of(name).is_monotone]


@pytest.mark.parametrize("name", MONOTONE)
def test_it_has_the_value_and_no_smaller_subclass_has(name):
    random = np.random.default_rng(15)
    instances = 3 if name.startswith(("best", "compression")) else 4
    for matrix in binary_classes(random, 6, instances)[:3]:
        gaps = random.integers(0, 4, (instances, instances)) * (1 - np.eye(instances, dtype=int))
        value = by_definition(matrix, name, gaps)
        hard = el.solve(matrix, name, gaps).hard_subclass(time_limit=60)
        assert hard.matrix.tolist() == matrix[list(hard.concepts)].tolist()
        assert by_definition(hard.matrix, name, gaps) == el.solve(hard, name).value == value
        assert hard.is_smallest
        for rows in combinations(range(len(matrix)), len(hard) - 1):
            assert not rows or by_definition(matrix[list(rows)], name, gaps) < value


@pytest.mark.parametrize("name", sorted(set(EXAMPLES) - set(MONOTONE)))
def test_the_others_are_refused_with_their_reason(name):
    with pytest.raises(el.InputError, match="may rise") as refusal:
        el.solve(el.families.thresholds(3), name).hard_subclass()
    assert "does not declare" not in str(refusal.value)


def test_eps_needs_the_diameter():
    cls = el.families.thresholds(8)
    with pytest.raises(el.InputError, match="fewer hypotheses"):
        el.solve(cls, "mq", eps="1/4").hard_subclass()
    random = np.random.default_rng(1)
    for matrix in binary_classes(random, 7, 5):
        result = el.solve(matrix, "mq", eps="1/5", goal="diameter")
        hard = result.hard_subclass()
        assert diameter_cost(hard.matrix) == diameter_cost(matrix) == result.value
        assert all(diameter_cost(np.array(rows)) < result.value for rows in combinations(matrix, len(hard) - 1))


def diameter_cost(matrix):
    if (matrix[:, None] != matrix).sum(axis=2).max() <= 1:
        return 0
    splits = [(matrix[column == 0], matrix[column == 1]) for column in matrix.T if column.min() < column.max()]
    return 1 + min(max(map(diameter_cost, split)) for split in splits)


def test_a_model_with_its_own_queries_must_declare_that_they_stay():
    class Labels(el.QueryModel):
        def replies(self, concept, query):
            return [concept[query]]

    class Own(Labels):
        def queries(self, cls):
            return cls.instances

    class Declared(Own):
        is_monotone = True

    cls = el.families.monomials(2)
    assert len({len(el.solve(cls, model).hard_subclass()) for model in (Labels(), Declared(), "mq")}) == 1
    with pytest.raises(el.InputError, match="may depend on the concepts"):
        el.solve(cls, Own()).hard_subclass()


def test_guesses_and_fixed_hypotheses_keep_their_value():
    cls = el.families.mastermind(2, 3)
    for measure in ("guesses", el.measure_of("eq", hypotheses=cls)):
        result = el.solve(cls, measure)
        hard = result.hard_subclass()
        assert el.solve(hard, measure).value == result.value
        for rest in combinations(hard.concepts, len(hard) - 1):
            assert el.solve(hard.restrict(rest), measure).value < result.value


def test_a_limit_gives_no_subclass_that_could_still_shrink():
    with pytest.raises(el.LimitReached):
        el.solve(el.families.parities(4), "cs_min").hard_subclass(time_limit=0)
