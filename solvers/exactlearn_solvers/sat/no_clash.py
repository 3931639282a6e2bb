"""No-clash teachers, as in `dimensions.no_clash`, decided by SAT.

Variable 1 + r·n + x, for n columns, says that row r samples column x. The clauses say that
- a row samples no column that it is not allowed, and `at_most` k of the others, with new variables row by row;
- of any two rows, one samples a column on which they differ.
"""

from itertools import pairwise, product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pysat.solvers import Cadical153

from exactlearn_solvers.bits.sets import pack
from exactlearn_solvers.runtime.limits import LimitReached, Limits
from exactlearn_solvers.sat.solving import BYTES_PER_CLAUSE, Clauses, satisfiable

CLASHES_PER_ROW = 64  # How many of a row's clashes, nearest first, become clauses in one round.


def at_most(literals: list[int], most: int, top: int) -> tuple[Clauses, int]:
    """Sinz's counter, with new variables after `top`, and the last of them.

    `over[k][j]` must hold if more than k of the first j + k + 1 literals do.
    """
    spare = max(len(literals) - most, 0)
    over = [range(top + 1 + k * spare, top + 1 + (k + 1) * spare) for k in range(most)]
    clauses = [[-earlier, later] for row in over for earlier, later in pairwise(row)]
    for k, j in product(range(most + 1), range(spare)):
        reached = [-over[k - 1][j]] if k else []
        passed = [over[k][j]] if k < most else []
        clauses.append([-literals[j + k], *reached, *passed])
    return clauses, top + most * spare


def teacher_within(
    table: NDArray[Any], most: int, limits: Limits, allowed: NDArray[np.bool_] | None = None
) -> NDArray[np.bool_] | None:
    """Return samples of at most `most` columns that do not clash, or None if there are none.

    A pair of rows gets its clause only once it has clashed.
    """
    sampled = np.arange(1, table.size + 1).reshape(table.shape)
    samples, top = np.zeros(table.shape, bool), table.size
    with Cadical153() as solver:

        def add(clauses: list[list[int]]) -> None:
            solver.append_formula(clauses)
            limits.check()
            if solver.nof_clauses() * BYTES_PER_CLAUSE > limits.memory:
                raise LimitReached("the formula outgrew the memory limit")

        for own, free in zip(sampled, np.ones(table.shape, bool) if allowed is None else allowed):
            counter, top = at_most(own[free].tolist(), most, top)
            add(counter + (-own[~free, None]).tolist())
        while True:
            clashed, packed = False, pack(samples)
            for row in range(1, len(table)):
                gaps = table[:row] != table[row]
                rivals = np.flatnonzero(~(pack(gaps) & (packed[:row] | packed[row])).any(axis=1))
                nearest = rivals[np.argsort(gaps[rivals].sum(axis=1), kind="stable")[:CLASHES_PER_ROW]]
                add([sampled[[row, rival]][:, gaps[rival]].ravel().tolist() for rival in nearest])
                clashed |= len(rivals) > 0
            if not clashed:
                return samples
            if not satisfiable(solver, limits):
                return None
            samples = np.isin(sampled, solver.get_model())
