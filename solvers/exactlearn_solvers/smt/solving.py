"""Z3 under limits. `unknown` is raised, so that nobody can read it as unsatisfiable."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import z3

from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.runtime.supervision import Undecided
from exactlearn_solvers.smt.terms import Number, Point, Term, any_of, equals, number, value_of, values

Model = Any
_NEVER = 2**32 - 1  # As a timeout.


def solver_for(*formulas: Term, kind: Any = z3.SimpleSolver) -> Any:
    solver = kind()
    solver.set(ctrl_c=False, timeout=_NEVER, rlimit=0)  # Whatever the user has set for all of Z3.
    solver.add(*formulas)
    return solver


def milliseconds(limits: Limits) -> int:
    """A Z3 timeout that ends just after the limit."""
    return math.ceil(min(limits.remaining * 1000 + 5, _NEVER))


def find(solver: Any, limits: Limits, *assumptions: Term) -> Model | None:
    """Return a model, or None if there is none. Raises `LimitReached`, which includes `Undecided`."""
    limits.check()
    if limits.seconds < math.inf:
        solver.set(timeout=milliseconds(limits))
    answer = solver.check(*assumptions)
    if answer == z3.unknown:
        limits.check()
        raise Undecided(f"Z3 answered unknown ({solver.reason_unknown()})")
    return solver.model() if answer == z3.sat else None


def model_of(formula: Term, limits: Limits) -> Model | None:
    """As `find`, for one formula that may have quantifiers. Z3 then chooses its own method."""
    return find(solver_for(formula, kind=z3.Solver), limits)


def solutions(formula: Term, terms: Sequence[Term], limits: Limits) -> Iterator[Point]:
    """Yield each tuple of values that `terms` can take under `formula`."""
    solver = solver_for(formula)
    while (model := find(solver, limits)) is not None:
        yield (point := values(model, terms))
        solver.add(_other_than(terms, point))


def optima(formula: Term, cost: Term, variables: Sequence[Term], limits: Limits) -> Iterator[Point]:
    """Yield the values of Boolean variables that minimise a sum of conditions, by Z3's MaxSAT."""
    optimiser, least = solver_for(formula, kind=z3.Optimize), None
    optimiser.minimize(cost)
    while (model := find(optimiser, limits)) is not None and least in (None, values(model, [cost])):
        least = values(model, [cost])
        yield (point := values(model, variables))
        optimiser.add(_other_than(variables, point))


def _other_than(terms: Sequence[Term], point: Point) -> Term:
    return any_of(z3.Not(equals(term, value)) for term, value in zip(terms, point))


def infimum(formula: Term, cost: Term, limits: Limits) -> Number | None:
    """What Z3's optimiser takes for the infimum of `cost` under a satisfiable formula. None if unbounded."""
    optimiser = solver_for(formula, kind=z3.Optimize)
    objective = optimiser.minimize(cost)
    find(optimiser, limits)
    infinite, finite, _ = map(value_of, objective.upper_values())
    return None if infinite else finite


def minimum(formula: Term, cost: Term, limits: Limits, bisect: bool) -> tuple[Number, Model] | None:
    """Return the least value of a non-negative `cost`, which must be attained, and a model. None if unsatisfiable.

    The optimiser only supplies a guess, and a plain check proves it. With `bisect`, for costs that take
    finitely many values below any bound, the guess is the midpoint, and the formula may be non-linear.
    """
    solver, low = solver_for(formula), Fraction(0)
    best, better = None, find(solver, limits)
    while better is not None:
        (high,) = values(better, [cost])
        guess = (low + high) / 2 if bisect else infimum(z3.And(formula, cost <= number(high)), cost, limits) or 0
        if (best := find(solver, limits, cost <= number(guess))) is None:
            best, low = better, Fraction(guess)
        (high,) = values(best, [cost])
        solver.add(cost < number(high))
        better = find(solver, limits)
    return None if best is None else (high, best)
