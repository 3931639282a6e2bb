"""What the formula engines need of a solver, and python-sat as one."""

from collections.abc import Callable, Sequence
from typing import Protocol

from pysat.solvers import Minisat22

from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.sat.solving import CONFLICTS_PER_SLICE, Clauses, satisfiable


class Solver(Protocol):
    def add(self, clauses: Clauses) -> None: ...

    def solve(self, assumptions: Sequence[int]) -> bool:
        """Whether there is a model. It should set true what it can, which matters for speed alone."""

    def attempt(self, conflicts: int) -> bool | None:
        """Whether there is a model, or None if about this many conflicts do not settle it."""

    def is_false(self, variable: int) -> bool:
        """In the model of the last `solve`. A variable that is newer is not false."""


BackEnd = Callable[[Limits], Solver]


class PySat:
    def __init__(self, limits: Limits) -> None:
        self.limits, self._solver, self._model = limits, Minisat22(), list[int]()

    def add(self, clauses: Clauses) -> None:
        self._solver.append_formula(clauses)

    def solve(self, assumptions: Sequence[int]) -> bool:
        self._solver.set_phases(range(1, self._solver.nof_vars() + 1))
        if found := satisfiable(self._solver, self.limits, assumptions):
            self._model = self._solver.get_model()
        return found

    def attempt(self, conflicts: int) -> bool | None:
        for left in range(conflicts, 0, -CONFLICTS_PER_SLICE):
            self.limits.check()
            self._solver.conf_budget(min(left, CONFLICTS_PER_SLICE))
            if (answer := self._solver.solve_limited(expect_interrupt=True)) is not None:
                return answer
        return None

    def is_false(self, variable: int) -> bool:
        return variable <= len(self._model) and self._model[variable - 1] < 0
