"""Users' models, whose game need not end."""

import math
from fractions import Fraction
from functools import cache

import numpy as np
import pytest

import brute_force
import exactlearn as el


class Listed(el.QueryModel):
    """`answers[query][row]` lists the replies of the concept with these labels."""

    def __init__(self, answers):
        self.answers = answers

    def queries(self, cls):
        return range(len(self.answers))

    def replies(self, concept, query):
        return self.answers[query][tuple(concept.values())]


def least_cost(rows, answers, eps, goal):
    @cache
    def cost(left):
        if brute_force.finished(left, rows, eps, goal):
            return 0
        splits = [{frozenset(c for c in left if r in own[c]) for d in left for r in own[d]} for own in answers]
        return min((1 + max(map(cost, split)) for split in splits if left not in split), default=math.inf)

    return cost(frozenset(rows))


def test_eps_can_end_a_game_that_never_tells_two_concepts_apart():
    rows = [(0, 0, 0, 0), (0, 0, 0, 1), (1, 1, 1, 0), (1, 1, 1, 1)]
    model = Listed([{row: [row[0]] for row in rows}])
    result = el.solve(rows, model, eps="1/2")
    assert result.value == 1
    assert result.strategy.play(3).answer in (2, 3)
    with pytest.raises(el.InputError, match="no strategy exists: the concepts 0 and 1 "):
        el.solve(rows, model)


@pytest.mark.parametrize("goal", ["hypothesis", "diameter"])
def test_a_model_is_refused_exactly_if_it_has_no_strategy(goal):
    outcomes = set()
    for seed in range(300):
        random = np.random.default_rng(seed)
        rows = brute_force.distinct_rows(random.integers(0, 2, (random.integers(3, 12), 5)))
        answers = [
            {row: [row[x], *[2] * (random.random() < 0.2)] for row in rows}
            for x in random.integers(0, 5, random.integers(1, 7))
        ]
        eps = Fraction(int(random.integers(0, 4)), 5)
        try:
            found = el.solve(rows, Listed(answers), eps=eps, goal=goal).value
        except el.InputError:
            found = math.inf
        assert found == least_cost(rows, answers, eps, goal), seed
        outcomes.add(found)
    assert {1, 2, 3, math.inf} <= outcomes
