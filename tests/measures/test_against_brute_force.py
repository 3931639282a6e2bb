from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import brute_force
import exactlearn as el
from generators import matrices_with_distance

GAMES = ["mq", "cs_min", "cs_prox", "cs_dyn", "eq", "sd"]


def worst_cost(strategy):
    return max(strategy.bound - step.budget for _, _, step in strategy.walk())


@pytest.mark.parametrize("measure", GAMES)
@settings(max_examples=120)
@given(case=matrices_with_distance(max_concepts=16, max_instances=6))
def test_value_and_strategy(measure, case):
    matrix, distance = case
    result = el.solve(matrix, measure, distance=distance)
    assert result.value == brute_force.value(matrix, measure, distance) == worst_cost(result.strategy)
    assert [result.strategy.play(row).answer for row in range(len(matrix))] == list(range(len(matrix)))


@pytest.mark.parametrize("goal", ["hypothesis", "diameter"])
@pytest.mark.parametrize("measure", GAMES[:3])
@settings(max_examples=80)
@given(case=matrices_with_distance(max_concepts=16, max_instances=6), twelfths=st.integers(0, 12))
def test_approximation(measure, goal, case, twelfths):
    matrix, distance = case
    eps = Fraction(twelfths, 12)
    result = el.solve(matrix, measure, distance=distance, eps=eps, goal=goal)
    assert result.value == brute_force.value(matrix, measure, distance, eps, goal) == worst_cost(result.strategy)


@pytest.mark.parametrize("measure", GAMES[:5])
@settings(max_examples=40)
@given(case=matrices_with_distance())
def test_first_queries(measure, case):
    matrix, distance = case
    result = el.solve(matrix, measure, distance=distance)
    costs = brute_force.costs(matrix, measure, distance)
    spelled = {"eq": lambda q: matrix[q.hypothesis], "cs_prox": lambda q: (q.instance, q.radius)}
    found = map(spelled.get(measure, lambda q: q.instance), result.first_queries())
    assert sorted(found) == sorted(query for query, cost in costs.items() if cost == result.value)
