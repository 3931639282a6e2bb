"""Replies read off a table of symbols: an item shows its symbol in one column, and a close column where it differs.

The table is kept by cells. Column x has the cells `starts[x]:starts[x + 1]`, and cell a is the bitset of the items
that have the symbol `symbols[a]` there.
"""

import numpy as np
from numpy.typing import NDArray

from exactlearn_solvers.bits.intrinsics import ZERO, Pointer, at, bit, popcount
from exactlearn_solvers.bits.sets import Ints, Words
from exactlearn_solvers.games.game import NEAREST, NO_CONTRAST
from exactlearn_solvers.runtime.jit import inlined, inner, kernel


@kernel
def cells_of(table: NDArray[np.integer], alphabet: int) -> tuple[Words, Ints, Ints]:
    """Return the cells, starts and symbols of a table with a row per item and symbols below `alphabet`."""
    items, columns = table.shape
    cells = np.zeros((columns * alphabet, (items + 63) // 64), np.uint64)
    used = np.zeros(columns * alphabet, np.bool_)
    for item in range(items):
        for x in range(columns):
            cells[x * alphabet + table[item, x], item >> 6] |= bit(item)
            used[x * alphabet + table[item, x]] = True
    starts, symbols = np.zeros(columns + 1, np.int64), np.zeros(len(cells), np.int64)
    count = 0
    for cell in range(len(cells)):
        if used[cell]:
            for word in range(cells.shape[1]):
                cells[count, word] = cells[cell, word]
            symbols[count] = cell % alphabet
            count += 1
        starts[cell // alphabet + 1] = count
    return cells[:count], starts, symbols[:count]


@inner
def contrast_replies(
    cells: Words, starts: Ints, symbols: Ints, words: int, x: int, order: Ints, gaps: Ints, radius: int,
    replies: Words, origins: Ints, count: int, scratch: Words,
) -> int:  # fmt: skip
    """Append the non-empty replies of column x from reply number `count` on, and return the new count.

    `cells` and `replies` are flat, `words` to a set. `order` lists the columns by increasing `gaps` from x. Reply r
    comes from the cells `origins[2r]` and `origins[2r + 1]`. Replies that do not fit are only counted.
    """
    silent, pending, reply = at(scratch, 0), at(scratch, words), at(scratch, 2 * words)
    for own in range(starts[x], starts[x + 1]):
        givers = at(cells, own * words)
        for word in range(words):
            silent[word] = pending[word] = givers[word]
        gap = 0
        for y in order:
            if radius != NEAREST and gaps[y] > radius:
                break
            if radius == NEAREST and gaps[y] > gap:
                gap, left = gaps[y], ZERO
                for word in range(words):
                    pending[word] = silent[word]
                    left |= silent[word]
                if not left:
                    break
            for other in range(starts[y], starts[y + 1]):
                if y != x and symbols[other] != symbols[own]:
                    givers = at(cells, other * words)
                    for word in range(words):
                        reply[word] = pending[word] & givers[word]
                        silent[word] &= ~reply[word]
                    count = _append(reply, words, own, other, replies, origins, count)
        count = _append(silent, words, own, NO_CONTRAST, replies, origins, count)
    return count


@inlined
def _append(reply: Pointer, words: int, own: int, other: int, replies: Words, origins: Ints, count: int) -> int:
    members, target = ZERO, at(replies, count * words)
    for word in range(words):
        members |= reply[word]
    if not members:
        return count
    if (count + 1) * words <= len(replies):
        for word in range(words):
            target[word] = reply[word]
    if 2 * count + 1 < len(origins):
        origins[2 * count], origins[2 * count + 1] = own, other
    return count + 1


@inner
def shifting_gaps(cells: Words, starts: Ints, symbols: Ints, words: int, x: int, order: Ints, gaps: Ints) -> None:
    """Set `gaps[y]` to the number of items whose symbols at x and y differ, and sort the columns into `order`."""
    columns, keys, ends, shown = len(order), at(gaps, 0), at(starts, 0), at(symbols, 0)
    for y in range(columns):
        gap = 0
        for own in range(ends[x], ends[x + 1]):
            for other in range(ends[y], ends[y + 1]):
                if shown[own] != shown[other]:
                    mine, theirs = at(cells, own * words), at(cells, other * words)
                    for word in range(words):
                        gap += popcount(mine[word] & theirs[word])
        keys[y] = gap << 24 | y
    for y in range(columns):  # Counting the smaller keys has no branch to miss, and runs on whole vectors.
        key, place = keys[y], 0
        for other in range(columns):
            place += keys[other] < key
        order[place] = y
    for y in range(columns):
        keys[y] >>= 24


@kernel
def list_replies(
    cells: Words, starts: Ints, symbols: Ints, columns: Ints, radii: Ints, orders: Ints, ranks: Ints,
    replies: Words, origins: Ints, ends: Ints,
) -> None:  # fmt: skip
    """Write the replies to the queries (`columns[q]`, `radii[q]`), and where each query's replies end.

    Empty `ranks` stand for the gaps of `shifting_gaps`. Empty `replies` only count.
    """
    words = len(cells) // len(symbols)
    scratch = np.empty(3 * words, np.uint64)
    order, gaps = np.empty(len(starts) - 1, np.int64), np.empty(len(starts) - 1, np.int64)
    count = 0
    for query, x in enumerate(columns):
        if len(ranks):
            order, gaps = orders[x], ranks[x]
        else:
            shifting_gaps(cells, starts, symbols, words, x, order, gaps)
        count = contrast_replies(
            cells, starts, symbols, words, x, order, gaps, radii[query], replies, origins, count, scratch
        )
        ends[query] = count
