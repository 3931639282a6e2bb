"""The kernels for one table, run over many binary tables of one shape with at most 64 rows and columns.

`rows[t]` is table t as in `specifying_sets`. `cells[t]` is the same as in `contrast`, with two cells to every column.
"""

import numpy as np
from numpy.typing import NDArray

from exactlearn_solvers.bits.intrinsics import bit
from exactlearn_solvers.bits.sets import Ints, Words
from exactlearn_solvers.dimensions.no_clash import no_clash_teacher, positive_teacher
from exactlearn_solvers.dimensions.shattering import shattered_set, shattered_tree
from exactlearn_solvers.dimensions.teaching_sets import THOROUGH, hardest_pattern, largest_teaching_set, peel
from exactlearn_solvers.games.contrast import NEAREST, contrast_replies
from exactlearn_solvers.runtime.jit import kernel


@kernel
def bitsets(tables: NDArray[np.uint8]) -> tuple[Words, Words]:
    """Return `rows` and `cells`."""
    count, size, columns = tables.shape
    rows, cells = np.zeros((count, size, 1, 1), np.uint64), np.zeros((count, 2 * columns, 1), np.uint64)
    for t in range(count):
        for row in range(size):
            for x in range(columns):
                rows[t, row, 0, 0] |= bit(x) * tables[t, row, x]
                cells[t, 2 * x + tables[t, row, x], 0] |= bit(row)
    return rows, cells


@kernel
def contrast_games(
    cells: Words, starts: Ints, symbols: Ints, columns: Ints, picks: Ints, ranks: Ints, orders: Ints, by_radius: bool
) -> tuple[Words, Ints, Ints]:
    """List a game per table, for `search.batch.depths`.

    Table t may be asked at each `columns[q]`, with the gaps `ranks[picks[t, q]]`, for a nearest contrast or by radius.
    """
    width = len(starts) - 1
    hitting = picks.size * (width if by_radius else 1)
    replies, reply_starts = np.empty(hitting * 2 * width, np.uint64), np.empty(hitting + 1, np.int64)
    query_starts, scratch = np.zeros(len(cells) + 1, np.int64), np.empty(3, np.uint64)
    queries = count = reply_starts[0] = 0
    for t in range(len(cells)):
        table = cells[t].ravel()
        for q, x in enumerate(columns):
            order, gaps = orders[picks[t, q]], ranks[picks[t, q]]
            # A radius that holds x alone tells no more than the next.
            first = gaps[order[min(1, width - 1)]] if by_radius else NEAREST
            last = gaps[order[-1]] if by_radius else NEAREST
            for radius in range(first, last + 1):
                count = contrast_replies(
                    table, starts, symbols, 1, x, order, gaps, radius, replies, starts[:0], count, scratch
                )  # fmt: skip
                queries += 1
                reply_starts[queries] = count
        query_starts[t + 1] = queries
    return replies[:count], reply_starts[: queries + 1], query_starts


# A loop per kernel, so that only those in use are compiled. Each has a row of `progress` per table.


@kernel
def shattered_sets(rows: Words, cells: Words, starts: Ints, symbols: Ints, progress: Ints) -> None:
    for t in range(len(rows)):
        shattered_set(rows[t].reshape(-1, 1), starts[:0], starts[:0], progress[t])


@kernel
def shattered_trees(rows: Words, cells: Words, starts: Ints, symbols: Ints, progress: Ints) -> None:
    for t in range(len(rows)):
        shattered_tree(cells[t], starts, rows.shape[1], progress[t])


@kernel
def largest_teaching_sets(rows: Words, cells: Words, starts: Ints, symbols: Ints, progress: Ints) -> None:
    for t in range(len(rows)):
        largest_teaching_set(rows[t], len(starts) - 1, progress[t])


@kernel
def peelings(rows: Words, cells: Words, starts: Ints, symbols: Ints, progress: Ints) -> None:
    for t in range(len(rows)):
        peel(rows[t], len(starts) - 1, np.int64(THOROUGH), np.bool_(True), progress[t])  # type: ignore[arg-type]


@kernel
def hardest_patterns(rows: Words, cells: Words, starts: Ints, symbols: Ints, progress: Ints) -> None:
    for t in range(len(rows)):
        hardest_pattern(rows[t], cells[t], starts, symbols, progress[t])


@kernel
def no_clash_teachers(rows: Words, cells: Words, starts: Ints, symbols: Ints, progress: Ints) -> None:
    for t in range(len(rows)):
        no_clash_teacher(rows[t], len(starts) - 1, symbols[-1] + 1, progress[t])


@kernel
def positive_teachers(rows: Words, cells: Words, starts: Ints, symbols: Ints, progress: Ints) -> None:
    for t in range(len(rows)):
        positive_teacher(rows[t], len(starts) - 1, progress[t])
