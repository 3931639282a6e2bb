"""Stars: cells with a row in common, of which each is the only one that some other row misses.

A cell is the set of rows with one label in one column, as in `contrast`. The common row is the star's centre.
Choosing cells, and not a centre first, shares the work between all centres that agree so far.
"""

import numpy as np

from exactlearn_solvers.bits.intrinsics import ZERO, Pointer, at, popcount
from exactlearn_solvers.bits.sets import NONE, Ints, Words
from exactlearn_solvers.runtime.jit import inner, kernel
from exactlearn_solvers.runtime.stoppable import LOWER, UPPER, spent

OPEN, COLOURED, DONE = range(3)
BYTES_PER_CANDIDATE = 5


@kernel
def largest_star(cells: Words, forced: Ints, barred: Ints, progress: Ints) -> Ints:
    """Return a largest star with the cells `forced` and none `barred`, or none if it does not beat the lower bound.

    With d cells chosen, `inside[d]` are the rows in all of them and `near[d]` those that miss just one. The first
    `counts[d]` of `listed[d]` could be added. They are tried from the largest down, but for those coloured.
    """
    depths, (total, words) = progress[UPPER] + 1, cells.shape
    inside, near = np.zeros((depths, words), np.uint64), np.zeros((depths, words), np.uint64)
    listed, states = np.empty((depths + 1, total), np.int32), np.empty((depths + 1, total), np.int8)
    counts, coloured_for = np.zeros(depths + 1, np.int64), np.zeros(depths, np.int64)
    chosen, best = np.zeros(depths, np.int64), np.zeros(depths, np.int64)
    scratch, heads = np.zeros(total, np.int64), np.zeros(depths, np.int64)
    for cell in range(total):
        listed[-1, cell], states[-1, cell] = cell, OPEN  # The last row serves as the root's parent.
        for word in range(words):
            inside[0, word] |= cells[cell, word]
    for cell in barred:
        states[-1, cell] = DONE
    counts[-1], depth, size, found, fresh = total, 0, progress[LOWER], 0, True
    table = at(cells, 0)
    while depth >= 0 and size < progress[UPPER]:
        own, marks, rows = at(listed, depth * total), at(states, depth * total), at(inside, depth * words)
        if fresh:
            count = 0
            for place in range(counts[depth - 1]):
                if states[depth - 1, place] == DONE:
                    continue
                if spent(progress, words + depth):
                    return best[:found]
                cell = listed[depth - 1, place]
                kept = _kept(table, words, cell, rows, size - depth, at(near, depth * words), at(chosen, 0), depth)
                if kept:
                    slot = count
                    while slot and scratch[slot - 1] < kept:
                        own[slot], scratch[slot] = own[slot - 1], scratch[slot - 1]
                        slot -= 1
                    own[slot], scratch[slot], marks[count] = cell, kept, OPEN
                    count += 1
            counts[depth], coloured_for[depth], fresh = count, depth, False
            for place in range(count if depth < len(forced) else 0):
                marks[place] = OPEN if own[place] == forced[depth] else COLOURED
        if coloured_for[depth] < size and depth >= len(forced):
            coloured_for[depth] = size
            _colour(table, words, rows, own, marks, counts[depth], size - depth, heads, scratch, progress)
        place = 0
        while place < counts[depth] and marks[place] != OPEN:
            place += 1
        if place == counts[depth]:
            depth -= 1
            continue
        marks[place], chosen[depth] = DONE, own[place]
        for word in range(words):
            members = cells[chosen[depth], word]
            inside[depth + 1, word] = rows[word] & members
            near[depth + 1, word] = near[depth, word] & members | rows[word] & ~members
        depth, fresh = depth + 1, True
        if depth > size:
            size = found = progress[LOWER] = depth
            for place in range(size):
                best[place] = chosen[place]
    progress[UPPER] = size
    return best[:found]


@inner
def _kept(
    table: Pointer, words: int, cell: int, inside: Pointer, more: int, near: Pointer, chosen: Pointer, depth: int
) -> int:
    """How many rows stay inside if the cell is added, or 0 if that gives no star with room for `more` cells."""
    members, kept, leaving, lost = at(table, cell * words), 0, ZERO, ZERO
    for word in range(words):
        kept += popcount(inside[word] & members[word])
        leaving |= inside[word] & ~members[word]
        lost |= near[word] & ~members[word]
    if kept <= more or not leaving:
        return 0
    for place in range(depth - 1 if lost else NONE, NONE, -1):
        other, word = at(table, chosen[place] * words), 0
        while word < words and not near[word] & members[word] & ~other[word]:
            word += 1
        if word == words:
            return 0
    return kept


@inner
def _colour(
    table: Pointer, words: int, inside: Pointer, listed: Pointer, states: Pointer, count: int, colours: int,
    heads: Ints, links: Ints, progress: Ints,
) -> None:  # fmt: skip
    """Colour what cells we can so that no star has two of a colour. A star that beats the best needs another cell."""
    waiting = 0
    for place in range(count):
        waiting += states[place] != DONE
    used = 0
    for place in range(count - 1, NONE, -1):
        if states[place] == DONE:
            continue
        states[place] = COLOURED if waiting <= colours else OPEN
        if waiting <= colours or spent(progress, used):
            continue
        for colour in range(min(used + 1, colours)):
            other = heads[colour] if colour < used else NONE
            while other != NONE and not _cross(table, words, inside, listed[place], listed[other]):
                other = links[other]
            if other == NONE:
                links[place] = heads[colour] if colour < used else NONE
                heads[colour], states[place], used = place, COLOURED, max(used, colour + 1)
                break


@inner
def _cross(table: Pointer, words: int, inside: Pointer, one: int, other: int) -> bool:
    """Whether, among the rows inside, two cells meet and neither holds the other."""
    both = only_one = only_other = ZERO
    for word in range(words):
        first, second = inside[word] & table[one * words + word], inside[word] & table[other * words + word]
        both |= first & second
        only_one |= first & ~second
        only_other |= second & ~first
        if both and only_one and only_other:
            return True
    return False


@kernel
def largest_stars(rows: Words, cells: Words, starts: Ints, symbols: Ints, progress: Ints) -> None:
    """The loop over tables, as in `batch`."""
    for t in range(len(rows)):
        largest_star(cells[t], starts[:0], starts[:0], progress[t])
