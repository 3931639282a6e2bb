"""Specifying sets: few columns on which at most one row of a table agrees with a pattern.

A table is `rows[row, plane, word]`: plane p of a row is the bitset of the columns whose symbol has bit p. A pattern
is laid out as a row. The columns must hit the gap between the pattern and every row but one, so this is a search for
a hitting set.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactlearn_solvers.bits.intrinsics import FULL, ZERO, Pointer, at, bit, lowest, popcount
from exactlearn_solvers.bits.sets import NONE, Ints, Words
from exactlearn_solvers.runtime.jit import inner, kernel
from exactlearn_solvers.runtime.stoppable import STEPS, spent


class HittingArrays(NamedTuple):
    """The arrays of the search for a hitting set. Those after `chosen` have a row per depth."""

    gaps: Words  # For each listed row, the columns where it differs from the pattern.
    sizes: Ints
    by_size: Ints  # For sorting the rows by the sizes of their gaps.
    blamed: NDArray[np.uint8]  # The rows that a failure rests on.
    floor: Ints  # After a failure, a lower bound on the size, or 0 if the search only gave up.
    used: Words
    chosen: Ints
    lists: NDArray[np.int32]  # The rows that still agree, nearest first.
    counts: Ints
    allowed: Words
    branch: Words  # The columns of the gap that must be hit.
    hits: NDArray[np.int32]


@kernel
def hitting_arrays(rows: Words, columns: int) -> HittingArrays:
    count, _, words = rows.shape
    depths = min(count, columns) + 1
    return HittingArrays(
        np.empty((count, words), np.uint64),
        np.empty(count, np.int64),
        np.empty(columns + 2, np.int64),
        np.empty(count, np.uint8),
        np.empty(1, np.int64),
        np.empty(words, np.uint64),
        np.empty(depths, np.int64),
        np.empty((depths, count), np.int32),
        np.empty(depths, np.int64),
        np.empty((depths, words), np.uint64),
        np.empty((depths, words), np.uint64),
        np.empty((depths, columns), np.int32),
    )


@inner
def aim(hitting: HittingArrays, rows: Words, members: Ints, pattern: Words, progress: Ints) -> None:
    """Set up the search among the rows `members`, with every column allowed."""
    _, planes, words = rows.shape
    sizes, by_size, blamed, aimed = at(hitting.sizes, 0), at(hitting.by_size, 0), at(hitting.blamed, 0), at(pattern, 0)
    for size in range(len(hitting.by_size)):
        by_size[size] = 0
    for row in members:
        size, gaps, own = 0, at(hitting.gaps, row * words), at(rows, row * planes * words)
        if planes == words == 1:
            gaps[0] = own[0] ^ aimed[0]
            size = popcount(gaps[0])
        else:
            for word in range(words):
                gaps[word] = own[word] ^ aimed[word]
            for plane in range(1, planes):
                for word in range(words):
                    gaps[word] |= own[plane * words + word] ^ aimed[plane * words + word]
            for word in range(words):
                size += popcount(gaps[word])
        sizes[row], blamed[row] = size, 0
        by_size[size + 1] += 1
    for size in range(1, len(hitting.by_size)):
        by_size[size] += by_size[size - 1]
    for row in members:
        at(hitting.lists, 0)[by_size[sizes[row]]] = row
        by_size[sizes[row]] += 1
    hitting.counts[0] = len(members)
    allow_all(hitting)
    progress[STEPS] += len(members) * words


@inner
def allow_all(hitting: HittingArrays) -> None:
    for word in range(hitting.allowed.shape[1]):
        hitting.allowed[0, word] = FULL


class Node(NamedTuple):
    """One depth of the `HittingArrays`, as pointers."""

    gaps: Pointer
    words: int
    blamed: Pointer
    used: Pointer
    rows: Pointer
    size: int
    allowed: Pointer
    branch: Pointer
    hits: Pointer


@inner
def specify(hitting: HittingArrays, most: int, patience: int, progress: Ints) -> int:
    """Put a specifying set of at most `most` allowed columns in `hitting.chosen`, and return its size or `NONE`.

    The search gives up after `patience` steps. It uses up `hitting.allowed[0]`.
    """
    (count, words), counts, chosen = hitting.gaps.shape, hitting.counts, hitting.chosen
    hitting.floor[0] = most + 1
    if counts[0] <= 1:
        return 0
    depth, start, due, untouched = 0, progress[STEPS], True, True
    while depth >= 0:
        if spent(progress, 16) or progress[STEPS] - start > patience:
            hitting.floor[0] = 0
            break
        left = most - depth
        node = Node(
            gaps=at(hitting.gaps, 0),
            words=words,
            blamed=at(hitting.blamed, 0),
            used=at(hitting.used, 0),
            rows=at(hitting.lists, depth * count),
            size=hitting.counts[depth],
            allowed=at(hitting.allowed, depth * words),
            branch=at(hitting.branch, depth * words),
            hits=at(hitting.hits, depth * hitting.hits.shape[1]),
        )
        if due:
            progress[STEPS] += node.size * words
            needed = _examine(node, left)
            if needed > left:
                hitting.floor[0] = needed if untouched else most + 1
                depth -= 1
                due = False
                continue
        if left == 1:
            chosen[0] = _finisher(node, NONE)
            return NONE if chosen[0] == NONE else 1
        x = chosen[depth] = _take(node)
        # With its columns all tried, the branching row may still be the one that stays.
        due, untouched = x == NONE, False
        if left == 2 and not due:
            chosen[depth + 1] = _finisher(node, x)
            if chosen[depth + 1] != NONE:
                agreeing = _descend(node, x, at(node.rows, count))
                return depth + 2 if agreeing > 1 else depth + 1
        elif not due:
            depth += 1
            due = True
            counts[depth] = _descend(node, x, at(node.rows, count))
            if counts[depth] <= 1:
                return depth
    return NONE


@inner
def _examine(node: Node, left: int) -> int:
    """Return a lower bound from disjoint gaps. If that is within `left`, branch on the smallest gap."""
    words, allowed, used = node.words, node.allowed, node.used
    for word in range(words):
        used[word] = ZERO
    disjoint, unhittable, smallest, pivot = 0, 0, 64 * words + 1, 0
    for place in range(node.size):
        row = node.rows[place]
        gaps = at(node.gaps, row * words)
        size, shared = popcount(gaps[0] & allowed[0]), gaps[0] & used[0]
        for word in range(1, words):
            size += popcount(gaps[word] & allowed[word])
            shared |= gaps[word] & used[word]
        if not shared:
            node.blamed[row] = 1
            disjoint += 1
            unhittable += size == 0
            if unhittable > 1:
                return left + 1
            for word in range(words):
                used[word] |= gaps[word] & allowed[word]
        if 0 < size < smallest:
            smallest, pivot = size, row
    if max(1, disjoint - 1) <= left:
        node.blamed[pivot] = 1
        for word in range(words):
            node.branch[word] = node.gaps[pivot * words + word] & allowed[word]
        _count_hits(node, node.size if left > 2 and smallest > 1 else 0)
    return max(1, disjoint - 1)


@inner
def _count_hits(node: Node, size: int) -> None:
    for word in range(node.words):
        columns = node.branch[word]
        while columns:
            x, count = lowest(columns), 0
            columns ^= bit(x)
            for place in range(size):
                count += popcount(node.gaps[node.rows[place] * node.words + word] & bit(x))
            node.hits[64 * word + x] = count


@inner
def _take(node: Node) -> int:
    """Return the untried column that hits the most gaps, and rule it out for its siblings."""
    best = NONE
    for word in range(node.words):
        columns = node.branch[word] & node.allowed[word]
        while columns:
            x = 64 * word + lowest(columns)
            columns ^= bit(x)
            if best == NONE or node.hits[x] > node.hits[best]:
                best = x
    if best != NONE:
        node.allowed[best >> 6] ^= bit(best)
    return best


@inner
def _descend(node: Node, x: int, rows: Pointer) -> int:
    """List the rows that column x leaves. A column that hits none of them is no better than x, and is ruled out."""
    count, words = 0, node.words
    for place in range(node.size):
        rows[count] = node.rows[place]
        count += not node.gaps[rows[count] * words + (x >> 6)] & bit(x)
    for word in range(words):
        idle, place = node.allowed[word], count
        while idle and place:
            place -= 1
            idle &= ~node.gaps[rows[place] * words + word]
        node.allowed[word] = node.allowed[words + word] = node.allowed[word] ^ idle
    return count


@inner
def _finisher(node: Node, x: int) -> int:
    """Return a column that, with x if that is one, hits all listed gaps but one. A failure shows after a few rows."""
    for word in range(node.words):
        hits_all = misses_one = node.allowed[word] | (bit(x) if word == x >> 6 else ZERO)  # x may need no help.
        place = 0
        while misses_one and place < node.size:
            row = node.rows[place]
            place += 1
            gaps = at(node.gaps, row * node.words)
            if x == NONE or not gaps[x >> 6] & bit(x):
                node.blamed[row] = 1
                hits_all, misses_one = hits_all & gaps[word], hits_all | (misses_one & gaps[word])
        if misses_one:
            return 64 * word + lowest(misses_one)
    return NONE


@inner
def store(hitting: HittingArrays, size: int, columns: Words) -> None:
    """Write the set just found as a bitset."""
    for word in range(len(columns)):
        columns[word] = ZERO
    for x in hitting.chosen[:size]:
        columns[x >> 6] |= bit(x)
