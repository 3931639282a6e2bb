"""No-clash teachers, as in `dimensions.no_clash`, decided by SAT."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pysat.card import CardEnc
from pysat.solvers import Cadical153

from exactlearn_solvers.bits.sets import pack
from exactlearn_solvers.runtime.limits import LimitReached, Limits
from exactlearn_solvers.sat.solving import satisfiable

BYTES_PER_CLAUSE = 200
CLASHES_PER_ROW = 64  # How many of a row's clashes, nearest first, become clauses in one round.


def teacher_within(table: NDArray[Any], most: int, limits: Limits) -> NDArray[np.bool_] | None:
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

        for own in sampled:
            counter = CardEnc.atmost(own.tolist(), most, top)
            top = max(top, counter.nv)
            add(counter.clauses)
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
