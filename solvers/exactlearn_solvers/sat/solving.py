"""python-sat under limits, and its files."""

from collections.abc import Iterator, Sequence
from typing import Any

from pysat.solvers import Glucose4, Minisat22

from exactlearn_solvers.runtime.limits import Limits

Clauses = list[list[int]]
CONFLICTS_PER_SLICE = 2000
BYTES_PER_CLAUSE = 200


def satisfiable(
    solver: Any, limits: Limits, assumptions: Sequence[int] = (), conflicts: int = CONFLICTS_PER_SLICE
) -> bool:
    """Solve in slices of conflicts, which every back end honours, and look at the clock between them."""
    while True:
        limits.check()
        solver.conf_budget(conflicts)
        # Told to expect an interrupt, python-sat leaves SIGINT to Python.
        if (answer := solver.solve_limited(assumptions, expect_interrupt=True)) is not None:
            return answer


def projections(clauses: Clauses, width: int, told_by: int, limits: Limits) -> Iterator[list[int]]:
    """Yield models, cut to `width` variables: one for each way to set the first `told_by`."""
    with Minisat22(bootstrap_with=[*clauses, [width, -width]]) as solver:
        while satisfiable(solver, limits):
            yield (model := solver.get_model()[:width])
            solver.add_clause([-literal for literal in model[:told_by]])


def dimacs(clauses: Clauses, comment: str) -> str:
    variables = max((abs(literal) for clause in clauses for literal in clause), default=0)
    lines = [*(f"c {line}" for line in comment.splitlines()), f"p cnf {variables} {len(clauses)}"]
    return "\n".join([*lines, *(" ".join(map(str, [*clause, 0])) for clause in clauses), ""])


def drat(clauses: Clauses, limits: Limits) -> str | None:
    """A DRAT proof that the clauses are unsatisfiable, or None if they have a model."""
    with Glucose4(bootstrap_with=clauses, with_proof=True) as solver:
        return None if satisfiable(solver, limits) else "\n".join([*solver.get_proof(), "0", ""])
