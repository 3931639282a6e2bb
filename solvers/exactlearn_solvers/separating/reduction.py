"""A hitting set problem without the gaps and queries that others make needless."""

from bisect import bisect_right
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from exactlearn_solvers.bits.intrinsics import at
from exactlearn_solvers.bits.sets import Ints, Words, pack
from exactlearn_solvers.bits.transposing import transposed
from exactlearn_solvers.games.game import Permutations
from exactlearn_solvers.runtime.jit import kernel
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.separating.pairs import STEPS_PER_CALL

COMPARISONS, FEW_SETS = 2**10, 2**18  # How many are allowed for each set, and as if there were at least this many.


@dataclass(frozen=True, eq=False)
class Hitting:
    """`gaps` are sets of queries, the smallest first, and `hits[q]` is the set of gaps that hold query q.

    `queries[q]` is that query's number in the game.
    """

    gaps: Words
    hits: Words
    queries: Ints

    def symmetries(self, limits: Limits) -> Permutations:
        """Permutations of the queries that map gaps to gaps. They may be more than the game has."""
        from exactlearn_solvers.symmetry.automorphisms import automorphisms

        count, starts = len(self.gaps), np.arange(len(self.hits) + 1)
        every_gap = pack(np.ones(count, bool))
        is_dense = 2 * np.bitwise_count(self.hits).sum() > count * len(self.hits)
        cells = self.hits ^ every_gap if is_dense else self.hits  # The same symmetry, from fewer edges.
        return automorphisms(count, cells, starts, every_gap, limits)[:, count:] - count


def reduced(gaps: Words, count: int, limits: Limits) -> Hitting:
    """Drop each gap that holds another, and each of the `count` queries whose gaps another query hits too."""
    queries = np.arange(count)
    while True:
        gaps = gaps[_minimal(gaps, limits)]
        hits = transposed(gaps, len(queries))
        kept = np.sort(_minimal(~hits, limits))
        if len(kept) == len(queries):
            return Hitting(gaps, hits, queries)
        gaps, queries = transposed(hits[kept], len(gaps)), queries[kept]


def _minimal(sets: Words, limits: Limits) -> Ints:
    """List the distinct sets by size, without those found to hold another.

    All sets of one size are compared with the larger ones, or none is, so that what stays is as symmetric as the whole.
    """
    sizes = np.bitwise_count(sets).sum(axis=1, dtype=np.min_scalar_type(64 * sets.shape[1]))
    rest = np.argsort(sizes, kind="stable")
    kept, allowance = [], COMPARISONS * max(len(sets), FEW_SETS)
    while len(rest):
        limits.check()
        count = bisect_right(rest, sizes[rest[0]], key=sizes.item)
        smallest, rest = rest[:count], rest[count:]
        kept.append(smallest[np.unique(sets[smallest].view(f"V{sets[0].nbytes}"), return_index=True)[1]])
        allowance -= len(kept[-1]) * len(rest)
        if allowance > 0 and len(rest):
            parts, free = sets[kept[-1]], []
            for block in np.array_split(rest, 1 + len(parts) * len(rest) // STEPS_PER_CALL):
                limits.check()
                free.append(block[_hold_none(sets, block, parts)])
            rest = np.concatenate(free)
    return np.concatenate(kept)


@kernel
def _hold_none(sets: Words, listed: Ints, parts: Words) -> NDArray[np.bool_]:
    words, free = sets.shape[1], np.empty(len(listed), np.bool_)
    for place in range(len(listed)):
        whole, free[place] = at(sets, listed[place] * words), True
        for index in range(len(parts)):
            part, word = at(parts, index * words), 0
            while word < words and not part[word] & ~whole[word]:
                word += 1
            if word == words:
                free[place] = False
                break
    return free
