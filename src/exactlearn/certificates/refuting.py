"""Proofs that nothing smaller will do: the cases of a cover, and resolution."""

from collections.abc import Callable
from math import inf
from typing import Any

from exactlearn.certificates.checker import Variables, rows_of
from exactlearn.certificates.proving import Task
from exactlearn.certificates.questions import Fields
from exactlearn_solvers.runtime.limits import LimitReached

MAX_CASES = 2**20
MAX_CLAUSES = 2**18


def rarest(left: int, cuts: list[int]) -> int:
    """The member that the fewest cuts hold, as a set. They are counted for all members at once, in binary."""
    digits = [0] * len(cuts).bit_length()
    for cut in cuts:
        carry, place = cut & left, 0
        while carry:
            digits[place], carry = digits[place] ^ carry, digits[place] & carry
            place += 1
    for digit in reversed(digits):
        left = left & ~digit or left
    return left & -left


class TooManyCases(LimitReached):
    """A cover's analysis is too long."""


def by_cover(task: Task, given: Fields, keep: int = 0, rule: str = "cover", patience: float = inf) -> Fields:
    """Run the checker's own analysis, and note how it is steered: to the members that the fewest cuts rule out.

    A case uses up as much `patience` as it has pairs of cuts.
    """
    pairs: list[list[int]] = []

    def steer(left: int, cuts: list[int]) -> tuple[int, int]:
        nonlocal patience
        patience -= len(cuts) ** 2
        if len(pairs) == MAX_CASES or patience < 0:
            raise TooManyCases(f"the proof of {task.problem} has over {MAX_CASES:,} cases, too many for a certificate")
        pair = rarest(left, cuts)
        if keep:
            pair |= rarest(left & ~pair, [cut for cut in cuts if not cut & pair])
        pairs.append(rows_of(pair))
        return len(pairs), pair

    getattr(task.claim, rule)(given, steer)
    return {"rule": rule, **given, "pairs": pairs}


def by_resolution(task: Task, given: Fields, amend: Callable[[Variables, set[int]], list[int]] | None = None) -> Fields:
    """Refute the checker's own formula. `amend` returns a clause against a model, and notes it in `given`."""
    from exactlearn_solvers.runtime.supervision import supervised

    return supervised(lambda: _refutation(task, given, amend), task.limits, uses_z3=False)


def _refutation(task: Task, given: Fields, amend: Any) -> Fields:
    from pysat.solvers import Glucose4

    from exactlearn_solvers.sat.solving import BYTES_PER_CLAUSE, CONFLICTS_PER_SLICE

    variables = Variables()
    with Glucose4(with_proof=True) as solver:
        for clause in task.claim.formula(given, variables):
            task.meter.check(keep=BYTES_PER_CLAUSE)
            solver.add_clause(clause)
        while True:
            task.meter.check()
            solver.conf_budget(CONFLICTS_PER_SLICE)
            if (answer := solver.solve_limited(expect_interrupt=True)) is False:
                break
            if answer:
                if amend is None:
                    raise AssertionError(f"the bound {task.lower} does not hold")
                solver.add_clause(amend(variables, set(solver.get_model())))
            if solver.accum_stats()["conflicts"] > MAX_CLAUSES:
                raise LimitReached(f"the proof of {task.problem} has over {MAX_CLAUSES:,} clauses, too many to check")
        steps = [line.split()[:-1] for line in solver.get_proof() if not line.startswith("d")]
    return {"rule": "resolution", **given, "clauses": [list(map(int, step)) for step in steps if step]}
