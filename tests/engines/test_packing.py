"""Packings that are proved from a formula."""

import numpy as np
import pytest
import z3

import brute_force_dimensions as brute_force
import exactlearn as el
from exactlearn.engines.symbolic.packing import by_packing
from exactlearn.measures.problem import Problem
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.runtime.supervision import supervised


def bound_of(cls, measure, distance=None):
    reasons = supervised(lambda: list(by_packing(Problem.of(cls, measure, distance), cls, Limits())))
    assert all(z3.Solver().check(reason.formula) == z3.unsat for reason in reasons)
    return max((reason.bound for reason in reasons), default=0)


def last_variable_or_a_point(m, way):
    v, y = (z3.Bools([f"{name}{i}" for i in range(m)]) for name in "vy")
    equal, on, t = [a == b for a, b in zip(v, y)], z3.Bool("on"), z3.Int("t")
    if way == "any point":
        return el.SymbolicClass(z3.Or(v[-1], z3.And(equal)), y, v)
    if way == "switch":
        return el.SymbolicClass(z3.Or(v[-1], z3.And(on, *equal)), [*y, on], v, constraint=z3.Not(y[-1]))
    number = z3.Sum([z3.If(bit, 2**place, 0) for place, bit in enumerate(v)])
    return el.SymbolicClass(z3.Or(v[-1], number == t), [t], v, constraint=z3.And(t >= 0, t <= 2 ** (m - 1)))


@pytest.mark.parametrize(("m", "way"), [(16, "any point"), (16, "switch"), (8, "number")])
def test_the_hard_decision_lists_need_half_the_cube(m, way):
    assert bound_of(last_variable_or_a_point(m, way), "cs_min") == 2 ** (m - 1)


def test_solve_uses_it():
    result = el.solve(el.families.singletons(10**6), "mq")
    assert result.value == 10**6 - 1
    assert "rules out at most one" in str(result.evidence)


@pytest.mark.parametrize("measure", ["mq", "cs_min", "cs_prox"])
def test_the_bound_never_passes_the_brute_force(measure):
    """The classes are near to packings: a few labels of one concept are flipped."""
    random, bounds = np.random.default_rng(15), []
    v, n, t = z3.Bools("a b c"), z3.Int("n"), z3.Int("t")
    number = z3.Sum([z3.If(bit, 2**place, 0) for place, bit in enumerate(v)])
    for trial in range(12):
        centre = np.arange(8) >> trial % 3 & 1 if trial % 4 else random.integers(0, 2, 8)
        rows = centre ^ (np.eye(8, dtype=int)[random.choice(8, 4, replace=False)] | (random.random((4, 8)) < 0.05))
        variables, x, domain = (v, number, True) if trial % 2 else ([n], n, z3.And(n >= 0, n < 8))
        formula = z3.Or([z3.And(t == int(row), x == int(column)) for row, column in np.argwhere(rows)])
        cls = el.SymbolicClass(formula, [t], variables, constraint=z3.And(t >= 0, t < 4), domain=domain)
        gaps = np.abs(cls.coordinates[:, None].astype(int) - cls.coordinates).sum(axis=2)
        bounds.append(bound := bound_of(cls, measure))
        assert not bound or bound <= brute_force.value(cls.matrix, measure, gaps) == len(cls) - 1
    assert any(bounds)
    assert not all(bounds)
