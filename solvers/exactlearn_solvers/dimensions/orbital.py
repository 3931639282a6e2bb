"""Teaching sets up to symmetry: one row of each orbit is searched, and its search branches on orbits of columns.

A teaching set has no column of an orbit, or else some image of it has the first. Groups act on the rows, and then on
the columns. Tables are laid out as in `specifying_sets`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn_solvers.bits.intrinsics import bit
from exactlearn_solvers.bits.sets import NONE, Ints, Words, pack, unpack
from exactlearn_solvers.dimensions.specifying_sets import HittingArrays, aim, hitting_arrays, specify
from exactlearn_solvers.games.game import Permutations
from exactlearn_solvers.runtime.jit import kernel
from exactlearn_solvers.runtime.stoppable import UNLIMITED
from exactlearn_solvers.symmetry.groups import point_orbits, stabiliser

Flags = NDArray[np.bool_]
PATIENCE = 100_000  # The steps that a case gets before it is split, which is about what a stabiliser costs.
GAVE_UP = NONE - 1


class OrbitalTeacher:
    """`run(kernel, *arguments)` calls a kernel that takes a `progress` array, and raises if that was stopped."""

    def __init__(self, rows: Words, columns: int, group: Permutations, run: Callable[..., Any]) -> None:
        self.rows, self.columns, self.group, self.run = rows, columns, group, run
        self.hitting = hitting_arrays(rows, columns)
        self.leaders = point_orbits(group, 0, len(rows))
        self.teaching = np.zeros((len(rows), rows.shape[2]), np.uint64)
        self.patience = PATIENCE + 4 * rows.size
        self.cases: list[tuple[int, Permutations]] = []  # Of the last search: each split, and no group for a leaf.

    def size_for(self, row: int, members: Flags, most: int, is_hasty: bool = False) -> int:
        """The size of a set of at most `most` columns that tells a row from the members, or a lower bound above it.

        The group must keep the members. The row's orbit gets its `teaching` sets. A hasty search may return `GAVE_UP`.
        """
        # The stabiliser of a case's last point is put off, since most cases need none.
        pending = [(np.flatnonzero(members), np.ones(self.columns, bool), list[int](), self.group, row)]
        self.cases = []
        while pending:
            left, allowed, chosen, group, point = pending.pop()
            arguments = self.hitting, self.rows, left, row, pack(allowed), most - len(chosen)
            is_leaf = len(left) == 1 or len(chosen) == most
            size = self.run(_specify_among, *arguments, UNLIMITED if is_leaf else self.patience)
            if size == GAVE_UP and is_hasty:
                return size
            if size == GAVE_UP:
                group = group if point == NONE else stabiliser(group, group, point)
                rivals = left[left != row]
                gaps = unpack(np.bitwise_or.reduce(self.rows[rivals] ^ self.rows[row], axis=1), self.columns)
                x, others = _split(gaps, allowed, point_orbits(group, len(self.rows), self.columns))
                if x != NONE:
                    self.cases.append((x, group))
                    pending.append((left, others, chosen, group, NONE))
                    pending.append(
                        (np.append(rivals[~gaps[:, x]], row), allowed, [*chosen, x], group, len(members) + x)
                    )
                    continue
                size = self.run(_specify_among, *arguments, UNLIMITED)
            if size != NONE:
                _spread(self.teaching, self.group, row, np.array(chosen + self.hitting.chosen[:size].tolist(), int))
                return int(len(chosen) + size)
            self.cases.append((NONE, group[:0]))
        return int(self.hitting.floor[0]) if len(self.cases) == 1 else most + 1


def _split(gaps: Flags, allowed: Flags, leaders: Ints) -> tuple[int, Flags]:
    """A column to branch on, or `NONE` if symmetry is of no use, and the allowed columns unlike any in its orbit.

    A teaching set must meet the smallest gap, so this is the column in it that leaves the fewest rows.
    """
    hits = gaps.sum(axis=0) * allowed
    pivot = gaps[(gaps & allowed).sum(axis=1).argmin()] & allowed
    if not pivot.any() or np.bincount(leaders[hits > 0]).max() == 1:
        return NONE, allowed
    x = int((hits * pivot).argmax())
    cuts = list(map(bytes, np.packbits(gaps.T, axis=1)))
    alike = {cuts[y] for y in np.flatnonzero(leaders == leaders[x])}
    return x, allowed & np.array([cut not in alike for cut in cuts])


@kernel
def _specify_among(
    hitting: HittingArrays, rows: Words, members: Ints, row: int, allowed: Words, most: int, patience: int,
    progress: Ints,
) -> int:  # fmt: skip
    """As `specify`, for a row among some members. Return the size, `NONE` or `GAVE_UP`."""
    aim(hitting, rows, members, rows[row], progress)
    for word in range(len(allowed)):
        hitting.allowed[0, word] = allowed[word]
    size = specify(hitting, most, patience, progress)
    return size if size != NONE or hitting.floor[0] else GAVE_UP


@kernel
def _spread(teaching: Words, group: Permutations, row: int, chosen: Ints) -> None:
    """Give a row these columns, and each row of its orbit their images."""
    count = len(teaching)
    queue, samples = np.empty(count, np.int64), np.empty((count, len(chosen)), np.int64)
    is_reached = np.zeros(count, np.uint8)
    queue[0], is_reached[row], head, tail = row, 1, 0, 1
    for i in range(len(chosen)):
        samples[0, i] = chosen[i]
    while head < tail:
        for word in range(teaching.shape[1]):
            teaching[queue[head], word] = 0
        for i in range(len(chosen)):
            teaching[queue[head], samples[head, i] >> 6] |= bit(samples[head, i])
        for generator in range(len(group)):
            image = group[generator, queue[head]]
            if not is_reached[image]:
                queue[tail], is_reached[image] = image, 1
                for i in range(len(chosen)):
                    samples[tail, i] = group[generator, count + samples[head, i]] - count
                tail += 1
        head += 1
