"""Shattered sets of columns, and shattered trees. Each kernel narrows the bounds in `progress`."""

import numpy as np

from exactlearn_solvers.bits.intrinsics import FULL, ZERO, Pointer, at, bit, lowest, popcount
from exactlearn_solvers.bits.sets import NONE, Ints, Words
from exactlearn_solvers.runtime.jit import inner, kernel
from exactlearn_solvers.runtime.stoppable import LOWER, STEPS, UPPER, spent

PROMISING, FEW_ROWS, FEW_COLUMNS = range(3)


@kernel
def shattered_set(rows: Words, forced: Ints, barred: Ints, progress: Ints) -> Ints:
    """Return a largest set of columns on which the rows, each a bitset, show every pattern.

    It has the columns `forced` and none `barred`, and is empty if it does not beat the lower bound.
    The upper bound must be at most log2 of the number of rows. The d chosen columns cut `order` into the parts
    `spans[2^d : 2^(d+1)]`. A candidate splits every part. It is extended only by those tried before it that left
    enough rows in each part to beat the best set.
    """
    depths, words = progress[UPPER] + 1, rows.shape[1]
    order, spans = np.arange(len(rows)), np.zeros((2 << depths, 2), np.int64)
    candidates, tried = np.zeros((depths + 1, words), np.uint64), np.zeros((depths + 1, words), np.uint64)
    chosen, best, smallest = np.zeros(depths, np.int64), np.zeros(depths, np.int64), np.zeros(depths + 1, np.int64)
    spans[1, 1], depth, size, found = len(rows), 0, progress[LOWER], 0
    for word in range(words):
        candidates[0, word] = FULL
    for x in barred:
        candidates[0, x >> 6] &= ~bit(x)
    _keep_splitting(at(rows, 0), words, at(order, 0), len(rows), at(candidates, 0))
    while depth >= 0 and size < progress[UPPER]:
        x, waiting, partners = NONE, 0, 0
        for word in range(words):
            if depth < len(forced):
                others = candidates[depth, word] & ~(bit(forced[depth]) if word == forced[depth] >> 6 else ZERO)
                candidates[depth, word] ^= others
                tried[depth, word] |= others
            if candidates[depth, word]:
                x = 64 * word + lowest(candidates[depth, word])
            waiting += popcount(candidates[depth, word])
            partners += popcount(tried[depth, word])
            candidates[depth + 1, word], tried[depth + 1, word] = tried[depth, word], ZERO
        if x == NONE or depth + waiting + partners <= size:
            depth -= 1
            continue
        if spent(progress, words):
            return best[:found]
        chosen[depth] = x
        candidates[depth, x >> 6] ^= bit(x)
        if depth == size:
            size = found = progress[LOWER] = size + 1
            for place in range(size):
                best[place] = chosen[place]
        outcome = FEW_COLUMNS
        if partners >= size - depth:
            outcome = _split(rows, order, spans, depth, x, size - depth, candidates[depth + 1], smallest, progress)
        if outcome != FEW_ROWS:
            tried[depth, x >> 6] |= bit(x)
        depth += outcome == PROMISING
    progress[UPPER] = size
    return best[:found]


@inner
def _split(
    rows: Words,
    order: Ints,
    spans: Ints,
    depth: int,
    x: int,
    more: int,
    candidates: Words,
    smallest: Ints,
    progress: Ints,
) -> int:
    """Split every part by column x, and say whether `more` further columns might still be shattered, or why not."""
    parts, fewest, words, table, listed = 1 << depth, len(rows), rows.shape[1], at(rows, 0), at(order, 0)
    for turn in range(parts):
        part = parts + (turn ^ smallest[depth])  # The smallest part and its kin are the likeliest to fail.
        first, last = spans[part, 0], spans[part, 1]
        middle = first
        for place in range(first, last):
            row = listed[place]
            listed[place], listed[middle] = listed[middle], row
            middle += not table[row * words + (x >> 6)] & bit(x)
        progress[STEPS] += last - first
        if min(middle - first, last - middle) < 1 << more:
            return FEW_ROWS
        for side, (start, end) in enumerate(((first, middle), (middle, last))):
            if _keep_splitting(table, words, at(listed, start), end - start, at(candidates, 0)) < more:
                return FEW_COLUMNS
            spans[2 * part + side, 0], spans[2 * part + side, 1] = start, end
            if end - start < fewest:
                fewest, smallest[depth + 1] = end - start, 2 * (part - parts) + side
    return PROMISING


@inner
def _keep_splitting(table: Pointer, words: int, members: Pointer, size: int, candidates: Pointer) -> int:
    """Keep the candidates on which the members are not all alike, and count them."""
    count = 0
    for word in range(words):
        unsplit, first, place = candidates[word], table[members[0] * words + word], size
        while unsplit and place:
            place -= 1
            unsplit &= ~(table[members[place] * words + word] ^ first)
        candidates[word] &= ~unsplit
        count += popcount(candidates[word])
    return count


@kernel
def shattered_tree(cells: Words, starts: Ints, slots: int, progress: Ints) -> Ints:
    """Return a deepest complete binary tree in which siblings are cells of one column and each path has a row.

    Node i has the children 2i and 2i + 1, and holds a cell from i = 2 on. Cells are as in `contrast`, and the upper
    bound must be at most log2 of the number of rows. Up to `slots` failed sets are remembered.
    """
    levels, words = progress[UPPER] + 1, cells.shape[1]
    tree, best = np.zeros(1 << levels, np.int64), np.zeros(1 << levels, np.int64)
    failed_sets, failed_at = np.empty((slots, words), np.uint64), np.zeros(slots, np.uint8)
    # Level k looks for a subtree of depth k on `sets[k]`. It tries `column[k]`, of which `won[k]` cells have one.
    sets, counts = np.zeros((levels, words), np.uint64), np.zeros((levels, len(cells)), np.int64)
    column, won = np.zeros(levels, np.int64), np.zeros(levels, np.int64)
    for goal in range(1, levels):
        for word in range(words):
            sets[goal, word] = FULL
        k, node, fresh = goal, 1, True
        while k <= goal:
            if spent(progress, cells.size):
                return best[: 1 << goal]
            slot = _slot(sets[k], slots)
            known = fresh and 0 < failed_at[slot] <= k and _within(sets[k], sets[k], failed_sets[slot])
            if fresh and k and not known:
                _count_cells(cells, starts, sets[k], k, counts[k])
                column[k], won[k] = NONE, 0
            success = k == 0 or (not fresh and won[k] == 2)
            cell = NONE if success or known else _next_cell(starts, counts[k], column, won, k)
            fresh = cell != NONE
            if fresh:
                k, node = k - 1, 2 * node + won[k]
                tree[node] = cell
                for word in range(words):
                    sets[k, word] = sets[k + 1, word] & cells[cell, word]
                continue
            if not success and k == goal:
                progress[UPPER] = goal - 1
                return best[: 1 << goal]
            if not success and not known:
                failed_at[slot] = k
                for word in range(words):
                    failed_sets[slot, word] = sets[k, word]
            if k < goal and success:
                won[k + 1] += 1
            elif k < goal:
                for cell in range(len(cells)):  # A part of a failed set fails too.
                    if counts[k + 1, cell] and _within(sets[k + 1], cells[cell], sets[k]):
                        counts[k + 1, cell] = 0
            k += 1
            node = node >> 1
        progress[LOWER] = goal
        for node in range(2 << goal):
            best[node] = tree[node]
    return best


@inner
def _slot(members: Words, slots: int) -> int:
    mixed = ZERO
    for word in members:
        mixed = (mixed ^ word ^ (mixed >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)
    return np.int64(mixed >> np.uint64(33)) % slots  # type: ignore[return-value]


@inner
def _within(members: Words, cell: Words, other: Words) -> bool:
    """Whether the members in `cell` all lie in `other`."""
    word = 0
    while word < len(members) and not members[word] & cell[word] & ~other[word]:
        word += 1
    return word == len(members)


@inner
def _count_cells(cells: Words, starts: Ints, members: Words, k: int, counts: Ints) -> None:
    """Count the members of each cell that has enough for a tree of depth k - 1."""
    settled = False  # Up to depth 2, the first column with two such cells succeeds.
    for x in range(len(starts) - 1):
        enough = 0
        for cell in range(starts[x], starts[x + 1]):
            count = 0
            for word in range(0 if settled else len(members)):
                count += popcount(members[word] & cells[cell, word])
            counts[cell] = count if count >= 1 << (k - 1) else 0
            enough += counts[cell] > 0
        settled |= k <= 2 and enough >= 2


@inner
def _next_cell(starts: Ints, counts: Ints, column: Ints, won: Ints, k: int) -> int:
    """Take the next cell to try, from the column in hand or else from the one whose second cell is the largest."""
    largest, second = (NONE, NONE) if column[k] == NONE else _two_largest(starts, counts, column[k])
    if (largest if won[k] else second) == NONE:
        won[k], second = 0, NONE
        for x in range(len(starts) - 1):
            cell = _two_largest(starts, counts, x)[1]
            if cell != NONE and (second == NONE or counts[cell] > counts[second]):
                column[k], second = x, cell
    cell = largest if won[k] else second
    if cell != NONE:
        counts[cell] = 0
    return cell


@inner
def _two_largest(starts: Ints, counts: Ints, x: int) -> tuple[int, int]:
    largest = second = NONE
    for cell in range(starts[x], starts[x + 1]):
        if counts[cell] and (second == NONE or counts[cell] > counts[second]):
            second = cell
            if largest == NONE or counts[cell] > counts[largest]:
                largest, second = cell, largest
    return largest, second
