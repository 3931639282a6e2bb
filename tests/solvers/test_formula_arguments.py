"""The formula engines' arguments, each against the definitions."""

import random
from itertools import combinations

import numpy as np
import pytest
from pysat.examples.genhard import PHP

import brute_force
import exactlearn as el
from exactlearn import families
from exactlearn.engines.symbolic.on_tables import listed_replies
from exactlearn.measures.problem import Problem
from exactlearn_solvers.games.positions import options
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.runtime.supervision import supervised
from exactlearn_solvers.sat import arguments
from exactlearn_solvers.sat.back_end import PySat
from exactlearn_solvers.sat.strategies import StrategyFormula
from exactlearn_solvers.smt.back_end import Z3

MEASURES = ["mq", "cs_min", "cs_prox", "sd"]


def seeded_class(seed):
    """Sparse rows, for packings and covers. Every other class and its distance are closed under rotation."""
    dice = random.Random(seed)
    width, labels, density = dice.randint(5, 8), dice.choice([1, 1, 2]), dice.choice([0.15, 0.3, 0.5])
    turns, count = (width, 3) if seed % 2 else (1, 16)
    rows = [[dice.randint(1, labels) * (dice.random() < density) for _ in range(width)] for _ in range(count)]
    rows = {(0,) * width, (1,) + (0,) * (width - 1)} | set(map(tuple, rows))
    matrix = sorted({row[turn:] + row[:turn] for row in rows for turn in range(turns)})
    steps = [[dice.randint(1, 3) for _ in range(width)] for _ in range(width)]
    return matrix, [[steps[x * (turns == 1)][y - x] * (x != y) for y in range(width)] for x in range(width)]


def game_of(cls, measure, distance=None):
    problem = Problem.of(cls, measure, distance if measure.startswith("cs") else None)
    return *listed_replies(problem, Limits()), len(problem.cls)


def root_of(cls):
    replies, costs, items = game_of(cls, "mq")
    return 2**items - 1, options(replies, costs, 2**items - 1, Limits())


def wins(plan, replies, costs, members, budget):
    """Whether the plan's query wins, whatever the reply. A branch within a planned one is won with it."""
    cost, query = plan[members]
    parts = [(members & givers, cost - price) for givers, price in zip(replies[query], costs[query])]
    return cost <= budget and all(
        left >= 0
        and (
            part.bit_count() < 2
            or any(
                wins(plan, replies, costs, around, left) for around, _ in parts if around in plan and not part & ~around
            )
        )
        for part, left in parts
        if part
    )


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("seed", range(24))
def test_each_budget_is_decided_as_by_brute_force(measure, seed, monkeypatch):
    monkeypatch.setattr("exactlearn_solvers.sat.strategies.SLOW", 1)  # Symmetry at once, and small batches.
    matrix, distance = seeded_class(seed)
    value, (replies, costs, items) = brute_force.value(matrix, measure, distance), game_of(matrix, measure, distance)

    def job():
        for back_end in (PySat, Z3):
            formula = StrategyFormula(replies, costs, items, back_end, Limits())
            assert [formula.plan(budget) for budget in range(value)] == [None] * value
            assert wins(formula.plan(value), replies, costs, 2**items - 1, value)

    supervised(job)


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("seed", range(4))
def test_the_replies_are_those_of_the_rules(measure, seed):
    matrix, distance = seeded_class(seed)
    rules = Problem.of(matrix, measure, distance if measure.startswith("cs") else None).rules()
    replies, costs, _ = game_of(matrix, measure, distance)
    assert [sorted(zip(*own)) for own in zip(replies, costs)] == [
        sorted((givers, rules.cost(query, reply)) for reply, givers in rules.split(rules.everyone, query).items())
        for query in range(len(rules.queries))
    ]


@pytest.mark.parametrize("back_end", [PySat, Z3])
@pytest.mark.parametrize("seed", range(12))
def test_the_adversary_outlasts_exactly_the_budgets_that_cover_too_little(back_end, seed):
    members, choices = root_of(families.random(40, 10, density=0.25, seed=seed))
    kept = [branches[0].members for _, branches in choices]
    for budget in range(3, len(kept) + 1):
        least = min(int(np.bitwise_and.reduce(asked)).bit_count() for asked in combinations(kept, budget))
        assert supervised(lambda k=budget: arguments.is_outlasted(members, choices, k, back_end, Limits())) == (
            least > 1
        )


@pytest.mark.parametrize("back_end", [PySat, Z3])
def test_an_attempt_that_runs_out_says_nothing(back_end):
    def attempt(holes):
        solver = back_end(Limits())
        solver.add(PHP(holes).clauses)
        return solver.attempt(100)

    assert supervised(lambda: (attempt(2), attempt(12))) == (False, None)


def test_counting_takes_the_lesser_of_shares_and_losses():
    assert arguments.capacities(*root_of(families.parities(3)), 3) == [1, 2, 4, 8]
    assert arguments.capacities(*root_of(families.singletons(8)), 3) == [1, 2, 3, 4]


def test_one_query_is_left_of_each_orbit():
    members, choices = root_of(families.monotone_monomials(4))
    struck = arguments.mirrored(members, choices, Limits())
    assert sorted(query.bit_count() for query, _ in choices if query not in struck) == [0, 1, 2, 3]


def test_a_permutation_that_is_no_symmetry_is_ignored(monkeypatch):
    def swap_two_choices(edges, colours, shown, limits):
        return np.array([[1, 0, *range(2, shown)]])

    monkeypatch.setattr(arguments.bliss, "generators", swap_two_choices)
    assert arguments.mirrored(*root_of(families.monotone_monomials(3)), Limits()) == set()


@pytest.mark.parametrize("engine", ["sat", "z3"])
@pytest.mark.parametrize(("text", "measure", "value"), [("monomials:5", "mq", 31), ("parities:5", "sd", 5)])
def test_cells_that_need_the_arguments(engine, text, measure, value):
    assert el.solve(*families.parse(text), measure, engine=engine).value == value
