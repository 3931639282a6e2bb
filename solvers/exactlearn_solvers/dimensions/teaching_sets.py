"""Teaching sets: the columns that single out a row among all rows, or among those not yet peeled off.

Tables are laid out as in `specifying_sets`. Each kernel narrows the bounds in `progress`, and returns its evidence.
"""

import numpy as np

from exactlearn_solvers.bits.intrinsics import FULL, ZERO, bit, popcount
from exactlearn_solvers.bits.sets import NONE, Ints, Words
from exactlearn_solvers.dimensions.specifying_sets import HittingArrays, aim, allow_all, hitting_arrays, specify, store
from exactlearn_solvers.runtime.jit import inner, kernel
from exactlearn_solvers.runtime.stoppable import LOWER, UNLIMITED, UPPER, spent

HASTY, THOROUGH = 16, 0  # The passes over the table that the search for one teaching set may take, or no limit.
BLAME_WORDS = 64  # Rows beyond 64 times this share bits, which costs only needless retries.


@kernel
def largest_teaching_set(rows: Words, columns: int, progress: Ints) -> tuple[Words, int]:
    """Bound the teaching dimension. Return the teaching sets (none if stopped), and a row that needs most."""
    count, everyone = len(rows), np.arange(len(rows))
    hitting = hitting_arrays(rows, columns)
    teaching, sizes, hardest = np.zeros((count, rows.shape[2]), np.uint64), np.zeros(count, np.int64), 0
    row, most = 0, progress[LOWER]
    while not spent(progress, 1):
        # First each row gets a short search, or else a greedy set. Then the largest sets get a full search.
        first_round = row < count
        target = row if first_round else _largest(sizes)
        if not first_round:
            progress[UPPER] = min(progress[UPPER], sizes[target])
            if sizes[target] <= progress[LOWER]:
                break
        aim(hitting, rows, everyone, rows[target], progress)
        hasty = first_round and most < columns
        size = specify(hitting, most, _patience(rows, HASTY if hasty else THOROUGH), progress)
        if size != NONE:
            sizes[target] = size
            row += first_round
            store(hitting, size, teaching[target])
        elif hitting.floor[0]:
            progress[LOWER], hardest = hitting.floor[0], target
        most = columns if size == NONE and not hitting.floor[0] else progress[LOWER]
    return (teaching if row == count else teaching[:0]), hardest


@inner
def _largest(sizes: Ints) -> int:
    best = 0
    for row in range(len(sizes)):
        best = row if sizes[row] > sizes[best] else best
    return best


@inner
def _patience(rows: Words, passes: int) -> int:
    return passes * (rows.size + 256) if passes else UNLIMITED


@kernel
def peel(rows: Words, columns: int, passes: int, proving: bool, progress: Ints) -> tuple[Words, Ints, int]:
    """Bound the least k such that rows can be removed one by one, each taught by k columns among those left.

    Return the teaching sets (none if stopped), the order, and the place from which every row needs the lower bound.
    A set not found within `passes` counts as missing, which leaves the upper bound sound and ends the `proving`
    of lower ones.
    """
    count, hitting = len(rows), hitting_arrays(rows, columns)
    teaching, order = np.zeros((count, rows.shape[2]), np.uint64), np.arange(count)
    # A row needs `floors[row]` columns until a row in `blame[row]` goes. It has seen the first `seen[row]` go.
    floors, seen = np.zeros(count, np.int64), np.zeros(count, np.int64)
    blame = np.zeros((count, min(BLAME_WORDS, (count + 63) // 64)), np.uint64)
    most, gone, core = max(progress[LOWER], min(1, count - 1)), 0, 0
    progress[LOWER] = most
    while gone < count:
        before = gone
        for place in range(before, count):
            row = order[place]
            for other in order[seen[row] : gone]:
                if blame[row, (other >> 6) % BLAME_WORDS] & bit(other):
                    floors[row] = 0
            seen[row] = gone
            if floors[row] <= most:
                aim(hitting, rows, order[gone:], rows[row], progress)
                size = specify(hitting, most, _patience(rows, passes), progress)
                if size == NONE:
                    floors[row], proving = max(most + 1, hitting.floor[0]), proving and hitting.floor[0] > 0
                    _note_blame(hitting, order[gone:], blame[row])
                else:
                    store(hitting, size, teaching[row])
                    order[place], order[gone] = order[gone], row
                    gone += 1
            if spent(progress, 1):
                return teaching[:0], order, core
        if gone == before:
            most += 1
            if proving:
                progress[LOWER], core = most, gone
    if most > progress[UPPER]:
        return teaching[:0], order, core
    progress[UPPER] = most
    return teaching, order, core


@inner
def _note_blame(hitting: HittingArrays, members: Ints, blame: Words) -> None:
    for word in range(len(blame)):
        blame[word] = ZERO
    for row in members:
        if hitting.blamed[row]:
            blame[(row >> 6) % BLAME_WORDS] |= bit(row)


@kernel
def hardest_pattern(rows: Words, cells: Words, starts: Ints, symbols: Ints, progress: Ints) -> Ints:
    """Bound the extended teaching dimension. Return the cells of a pattern that needs the lower bound.

    The search fixes the pattern column by column, and gives the other columns their commonest symbols. Once the fixed
    columns hold a small specifying set, it jumps back to the last column of that set.
    """
    columns, words = len(starts) - 1, rows.shape[2]
    hitting, everyone = hitting_arrays(rows, columns), np.arange(len(rows))
    pattern, fixed, reason = np.zeros(rows.shape[1:], np.uint64), np.zeros(words, np.uint64), np.zeros(words, np.uint64)
    agreeing, reasons = np.zeros((columns + 1, cells.shape[1]), np.uint64), np.zeros((columns, words), np.uint64)
    usual, current, hardest = np.zeros(columns, np.int64), np.zeros(columns, np.int64), np.zeros(columns, np.int64)
    path, first = np.zeros(columns, np.int64), np.zeros(columns, np.int64)
    for row in range(len(rows)):
        agreeing[0, row >> 6] |= bit(row)
    for x in range(columns):
        usual[x] = hardest[x] = _largest_cell(cells, starts, x, agreeing[0])[0]
        _assign(pattern, current, x, usual[x], symbols)
    depth = 0
    while progress[LOWER] < progress[UPPER] and not spent(progress, cells.size):
        x, cell = _most_even(cells, starts, agreeing[depth])
        if x == NONE:
            aim(hitting, rows, everyone, pattern, progress)
            for word in range(words):
                hitting.allowed[0, word] = fixed[word]
            size = specify(hitting, progress[LOWER], UNLIMITED, progress)
            if size == NONE:
                allow_all(hitting)
                size = specify(hitting, progress[LOWER], UNLIMITED, progress)
            if size == NONE:
                if hitting.floor[0]:
                    progress[LOWER] = hitting.floor[0]
                    for y in range(columns):
                        hardest[y] = current[y]
                continue
            store(hitting, size, reason)
            for y in hitting.chosen[:size]:
                if x == NONE and not fixed[y >> 6] & bit(y):
                    x, cell = y, current[y]
        if x != NONE:
            path[depth], first[depth] = x, cell
            for word in range(words):
                reasons[depth, word] = ZERO
        while x == NONE:  # Go back to a column of `reason` that has a symbol left.
            if depth == 0:
                progress[UPPER] = progress[LOWER]
                return hardest
            depth -= 1
            y = path[depth]
            if reason[y >> 6] & bit(y):
                cell = current[y] + 1 if current[y] + 1 < starts[y + 1] else starts[y]
                x = NONE if cell == first[depth] else y
                for word in range(words):
                    reason[word] = reasons[depth, word] = reasons[depth, word] | reason[word]
            fixed[y >> 6] ^= bit(y)
            _assign(pattern, current, y, usual[y], symbols)
        fixed[x >> 6] |= bit(x)
        _assign(pattern, current, x, cell, symbols)
        for word in range(cells.shape[1]):
            agreeing[depth + 1, word] = agreeing[depth, word] & cells[cell, word]
        depth += 1
    return hardest


@kernel
def greedy_depth(cells: Words, starts: Ints, progress: Ints) -> None:
    """Lower the upper bound to the depth of the tree of most even splits. Its paths specify every pattern."""
    sets = np.full((progress[UPPER] + 1, cells.shape[1]), FULL)
    following, ends = np.zeros(len(sets), np.int64), np.zeros(len(sets), np.int64)
    depth, deepest = 0, 0
    while depth < progress[UPPER] and not spent(progress, cells.size):
        x = _most_even(cells, starts, sets[depth])[0]
        following[depth], ends[depth] = (0, 0) if x == NONE else (starts[x], starts[x + 1])
        deepest = max(deepest, depth)
        while following[depth] == ends[depth]:
            if depth == 0:
                progress[UPPER] = deepest
                return
            depth -= 1
        for word in range(cells.shape[1]):
            sets[depth + 1, word] = sets[depth, word] & cells[following[depth], word]
        following[depth] += 1
        depth += 1


@inner
def _assign(pattern: Words, current: Ints, x: int, cell: int, symbols: Ints) -> None:
    current[x] = cell
    for plane in range(len(pattern)):
        pattern[plane, x >> 6] &= ~bit(x)
        if symbols[cell] >> plane & 1:
            pattern[plane, x >> 6] |= bit(x)


@inner
def _largest_cell(cells: Words, starts: Ints, x: int, members: Words) -> tuple[int, int, int]:
    """Return the cell of column x with the most members, their number, and the number of all members."""
    best, most, total = starts[x], 0, 0
    for cell in range(starts[x], starts[x + 1]):
        count = 0
        for word in range(len(members)):
            count += popcount(members[word] & cells[cell, word])
        total += count
        if count > most:
            best, most = cell, count
    return best, most, total


@inner
def _most_even(cells: Words, starts: Ints, members: Words) -> tuple[int, int]:
    """Return the column that splits the members most evenly, with its largest cell, or `NONE` if none splits them."""
    best, best_cell, most_removed = NONE, NONE, 0
    for x in range(len(starts) - 1):
        cell, kept, total = _largest_cell(cells, starts, x, members)
        if total <= 1:
            break
        if total - kept > most_removed:
            best, best_cell, most_removed = x, cell, total - kept
    return best, best_cell
