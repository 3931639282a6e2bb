"""No-clash teachers, as in `dimensions.no_clash`, decided by SAT.

Variable 1 + r·n + x, for n columns, says that row r samples column x. The clauses say that
- a row samples no column that it is not allowed, and `at_most` k of the others, with new variables row by row;
- of any two rows, one samples a column on which they differ.

A teacher that a group keeps has one variable per orbit of such pairs (r, x), and clauses for one row of each orbit.
That formula is far smaller. A model is a teacher like any other, but a refutation proves nothing of the class.
"""

from itertools import pairwise, product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pysat.solvers import Cadical153

from exactlearn_solvers.bits.sets import pack
from exactlearn_solvers.dimensions.compression import Work
from exactlearn_solvers.games.game import Permutations
from exactlearn_solvers.runtime.limits import LimitReached
from exactlearn_solvers.sat.solving import BYTES_PER_CLAUSE, CONFLICTS_PER_SLICE, Clauses
from exactlearn_solvers.symmetry.groups import point_orbits

Flags = NDArray[np.bool_]
WORK_PER_CLAUSE, WORK_PER_ROW, WORK_PER_CONFLICT = 3, 40, 40  # About as many microseconds.
FIRST_PATIENCE = 50_000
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
    table: NDArray[Any], most: int, memory: int, allowed: Flags | None = None, group: Permutations | None = None
) -> Work[Flags | None]:
    """Return samples of at most `most` columns that do not clash, or None if there are none.

    They are kept by the `group`, which must keep the table and `allowed`. It acts on the rows, and then the columns.
    A pair of rows gets its clause only once it has clashed.
    """
    count, width = table.shape
    places = leaders = np.arange(count)
    sampled = np.arange(1, table.size + 1).reshape(table.shape)
    if group is not None:
        leaders = point_orbits(group, 0, count)
        on_pairs = group[:, :count, None] * width + group[:, None, count:] - count
        sampled = 1 + point_orbits(on_pairs.reshape(len(group), -1), 0, table.size).reshape(table.shape)
    allowed = np.ones(table.shape, bool) if allowed is None else allowed
    samples, top, firsts = np.zeros(table.shape, bool), table.size, places[leaders == places].tolist()
    with Cadical153() as solver:

        def added(clauses: Clauses) -> int:
            solver.append_formula(clauses)
            if solver.nof_clauses() * BYTES_PER_CLAUSE > memory:
                raise LimitReached("the formula outgrew the memory limit")
            return WORK_PER_CLAUSE * len(clauses)

        for row in firsts:
            counter, top = at_most(sampled[row, allowed[row]].tolist(), most, top)
            yield added(counter + (-sampled[row, ~allowed[row], None]).tolist())
        while True:
            clashed, packed = False, pack(samples)
            for row in firsts:
                others = slice(row) if group is None else (leaders <= row) & (places != row)
                gaps = table[others] != table[row]
                rivals = np.flatnonzero(~(pack(gaps) & (packed[others] | packed[row])).any(axis=1))
                nearest = rivals[np.argsort(gaps[rivals].sum(axis=1), kind="stable")[:CLASHES_PER_ROW]]
                mine, theirs = sampled[row], sampled[others]
                clauses = [mine[gaps[rival]].tolist() + theirs[rival][gaps[rival]].tolist() for rival in nearest]
                yield WORK_PER_ROW + gaps.size // 256 + added(clauses)
                clashed |= len(rivals) > 0
            if not clashed:
                return samples
            answer = None
            while answer is None:
                solver.conf_budget(CONFLICTS_PER_SLICE)
                before = solver.accum_stats()["conflicts"]
                answer = solver.solve_limited(expect_interrupt=True)
                yield WORK_PER_CONFLICT * (solver.accum_stats()["conflicts"] - before) + top // 4
            if not answer:
                return None
            samples = np.isin(sampled, solver.get_model())


def symmetric_teacher(
    table: NDArray[Any], most: int, memory: int, allowed: Flags | None, groups: list[Permutations]
) -> Work[Flags | None]:
    """Try each group in turn, with ever more patience. Those that fail leave the list. None proves nothing."""
    patience = FIRST_PATIENCE
    while groups:
        place = 0
        while place < len(groups):
            search, work = teacher_within(table, most, memory, allowed, groups[place]), 0
            try:
                while work < patience:
                    yield (step := next(search))
                    work += step
                place += 1
                continue
            except StopIteration as done:
                if done.value is not None:
                    return done.value
            except LimitReached:  # Of memory, where another group may need less.
                pass
            del groups[place]
        patience *= 4
    return None
