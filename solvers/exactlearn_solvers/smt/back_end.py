"""Z3 as the solver of the formula engines' clauses."""

from collections.abc import Sequence
from functools import lru_cache

import z3

from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.runtime.supervision import Undecided, paced
from exactlearn_solvers.sat.solving import Clauses
from exactlearn_solvers.smt import terms
from exactlearn_solvers.smt.solving import Model, find, solver_for
from exactlearn_solvers.smt.terms import Term

ALWAYS_TRUE = 1  # As `phase_selection`.


@lru_cache(maxsize=2**16)  # Making a variable costs more than making a clause.
def _literal(number: int) -> Term:
    return terms.booleans([f"cnf!{number}"])[0] if number > 0 else terms.negation(_literal(-number))


class Z3:
    """See `sat.back_end.Solver`."""

    def __init__(self, limits: Limits) -> None:
        self.limits, self._solver = limits, solver_for()
        self._solver.set(relevancy=0)
        self._model: Model = None

    def add(self, clauses: Clauses) -> None:
        for clause in paced(clauses):
            formula = terms.any_of(map(_literal, clause))
            z3.Z3_solver_assert(formula.ctx_ref(), self._solver.solver, formula.ast)

    def solve(self, assumptions: Sequence[int]) -> bool:
        self._solver.set(phase_selection=ALWAYS_TRUE)
        self._model = find(self._solver, self.limits, *map(_literal, assumptions))
        return self._model is not None

    def attempt(self, conflicts: int) -> bool | None:
        self._solver.set(max_conflicts=conflicts)
        try:
            return find(self._solver, self.limits) is not None
        except Undecided:
            return None

    def is_false(self, variable: int) -> bool:
        context, atom = self._model.ctx.ref(), _literal(variable)
        value = z3.Z3_model_get_const_interp(context, self._model.model, z3.Z3_get_app_decl(context, atom.ast))
        return bool(value) and z3.Z3_get_bool_value(context, value) == z3.Z3_L_FALSE
