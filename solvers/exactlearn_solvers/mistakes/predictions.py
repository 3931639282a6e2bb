"""The kernels of the mistake game's search. They keep an explicit stack, and allocate nothing."""

from typing import Any, NamedTuple

import numpy as np

from exactlearn_solvers.bits.intrinsics import ONE, Pointer, at, lowest
from exactlearn_solvers.bits.sets import NONE, Ints, Words
from exactlearn_solvers.games.lemmas import HEAD, MISTAKES, PREDICT, SIDE, UPPER, USED, note
from exactlearn_solvers.games.memo import UNKNOWN, recall, remember
from exactlearn_solvers.runtime.jit import inner, lean_kernel
from exactlearn_solvers.search.sets import clear, sort

ROWS, COLUMNS, SYMBOLS, DEPTH, WORK, BOUND, LEMMA = range(7)
PLACES = 2**32
FRESH = -1
FIRST_PREFIX = 8  # Times the fewest rows that could force the mistakes.

FRAME = np.dtype(
    [
        (field, np.int64)
        for field in (
            "budget",
            "size",  # Of the set that it was entered with,
            "left",  # and of what its safe predictions have left of that.
            "splits",  # How many columns split the rows that are left, or `FRESH`.
            "split",  # The one being tried,
            "rank",  # and its part being tried, smallest first.
            "hard",  # The symbol of a part that a mistake fewer cannot finish.
            "prefix",  # How many of that part's first rows are being tried, as they may be hard already.
            "steps",
            "children",
            "kept_children",
            "start",  # The work done before its last prediction,
            "symmetry",  # and the number of a group that keeps the rows left, if one has been found since.
        )
    ],
    align=True,
)


class MistakeArrays(NamedTuple):
    state: Ints
    table: Any  # Flat, a row after a row.
    cells: Ints  # For each row and symbol, the set of columns where the row has it.
    frames: Any
    per_frame: Ints  # A row per frame, which `_frame_arrays` divides.
    core: Ints
    memo: Ints
    log: Ints


class FrameArrays(NamedTuple):
    """A frame's arrays. A cell is a column and a symbol."""

    items: Pointer  # The rows that it was entered with,
    left: Pointer  # and those that its safe predictions have left.
    in_core: Pointer  # For each row, whether it is in a core found since the last prediction.
    steps: Pointer  # The predictions, each a column and a symbol.
    splits: Pointer  # The columns that split the rows left.
    common: Pointer  # The cells that hold all the rows in cores,
    forced: Pointer  # and those that hold a whole core: for each symbol, a set of columns.
    parts: Pointer  # The parts of the column being tried, smallest first.
    counts: Pointer  # The number of rows in each cell, at `symbol * columns + column`.
    children: Pointer  # The lemmas that the frame rests on.
    orbits: Pointer  # Each cell's orbit under the frame's group, last so that Python can write it.


@inner
def _frame_arrays(arrays: MistakeArrays, depth: int) -> FrameArrays:
    rows, columns, symbols = arrays.state[ROWS], arrays.state[COLUMNS], arrays.state[SYMBOLS]
    items = at(arrays.per_frame, depth * arrays.per_frame.shape[1])
    cells = columns * symbols
    steps = at(items, 3 * rows)
    common = at(steps, 3 * columns)
    counts = at(common, 2 * cells + symbols)
    return FrameArrays(
        items=items,
        left=at(items, rows),
        in_core=at(items, 2 * rows),
        steps=steps,
        splits=at(steps, 2 * columns),
        common=common,
        forced=at(common, cells),
        parts=at(common, 2 * cells),
        counts=counts,
        children=at(counts, cells),
        orbits=at(counts, 2 * cells),
    )


@inner
def _width(arrays: MistakeArrays) -> int:
    """The words in a set of cells."""
    return arrays.state[SYMBOLS] * ((arrays.state[COLUMNS] + 63) >> 6)


@inner
def _holds(arrays: MistakeArrays, cells: Pointer, column: int, symbol: int) -> int:
    return cells[symbol * ((arrays.state[COLUMNS] + 63) >> 6) + (column >> 6)] >> (column & 63) & 1


@inner
def _symbols_in(arrays: MistakeArrays, cells: Pointer, column: int) -> int:
    count = 0
    for symbol in range(arrays.state[SYMBOLS]):
        count += _holds(arrays, cells, column, symbol)
    return count


@inner
def _beyond_one_mistake(arrays: MistakeArrays, items: Pointer, size: int, scratch: Pointer) -> int:
    """Leave in `core` rows that force two mistakes, and return how many, or 0 if one mistake is enough.

    A column is safe if it splits the rows and at most one of its parts has two. Its lone rows can then be dropped.
    """
    symbols, width, core = arrays.state[SYMBOLS], _width(arrays), at(arrays.core, 0)
    words, once, twice, lone = width // symbols, scratch, at(scratch, width), at(scratch, 2 * width)
    for i in range(size):
        core[i] = items[i]
    while size > 3:
        arrays.state[WORK] += 10 + size * (2 + width)
        clear(once, 2 * width)
        for i in range(size):
            row, safe = at(arrays.cells, core[i] * width), 0
            for word in range(width):
                twice[word] |= once[word] & row[word]
                once[word] |= row[word]
            for word in range(words if i >= 3 else 0):
                single, large, two_large = 0, 0, 0
                for symbol in range(symbols):
                    cell = symbol * words + word
                    single |= once[cell] & ~twice[cell]
                    two_large |= large & twice[cell]
                    large |= twice[cell]
                lone[word] = single & ~two_large
                safe |= lone[word]
            if i >= 3 and not safe:
                return i + 1
        kept = 0
        for i in range(size):
            row, is_lone = at(arrays.cells, core[i] * width), 0
            for symbol in range(symbols):
                for word in range(words):
                    is_lone |= row[symbol * words + word] & ~twice[symbol * words + word] & lone[word]
            core[kept] = core[i]
            kept += is_lone == 0
        size = kept
    return 0


@inner
def _count(arrays: MistakeArrays, items: Pointer, size: int, sign: int, counts: Pointer) -> None:
    """Add or take rows from `counts[symbol * columns + column]`. Two symbols allow vector instructions."""
    columns = arrays.state[COLUMNS]
    arrays.state[WORK] += size * (4 + columns // 8)
    for i in range(size):
        row = at(arrays.table, items[i] * columns)
        if arrays.state[SYMBOLS] == 2:
            for column in range(columns):
                counts[columns + column] += np.int64(row[column]) if sign > 0 else -np.int64(row[column])
        else:
            for column in range(columns):
                counts[np.int64(row[column]) * columns + column] += sign


@inner
def _survey(arrays: MistakeArrays, depth: int) -> None:
    """List the columns that split the rows left, those with the fewest rows outside their largest part first."""
    frame, columns, symbols = arrays.frames[depth], arrays.state[COLUMNS], arrays.state[SYMBOLS]
    own = _frame_arrays(arrays, depth)
    frame.splits, frame.split, frame.rank, frame.hard = 0, 0, 0, NONE
    frame.start, frame.symmetry = arrays.state[WORK], NONE
    for column in range(columns):
        if symbols == 2:
            own.counts[column] = frame.left - own.counts[columns + column]
        largest = 0
        for symbol in range(symbols):
            largest = max(largest, own.counts[symbol * columns + column])
        if largest < frame.left:
            own.splits[frame.splits] = (frame.left - largest) * PLACES + column
            frame.splits += 1
    sort(own.splits, frame.splits)
    for word in range(_width(arrays)):
        own.common[word], own.forced[word] = -1, 0
    for i in range(frame.left):
        own.in_core[own.left[i]] = 0
    arrays.state[WORK] += 8 * columns + frame.left


@inner
def _predict(arrays: MistakeArrays, depth: int, column: int, symbol: int) -> None:
    """Make a safe prediction, and keep the rows for which it is right."""
    frame, columns = arrays.frames[depth], arrays.state[COLUMNS]
    own = _frame_arrays(arrays, depth)
    own.steps[frame.steps], own.steps[frame.steps + 1] = column, symbol
    kept, dropped, wrong = 0, 0, at(arrays.core, 0)
    for i in range(frame.left):
        if arrays.table[own.left[i] * columns + column] == symbol:
            own.left[kept] = own.left[i]
            kept += 1
        else:
            wrong[dropped] = own.left[i]
            dropped += 1
    _count(arrays, wrong, dropped, -1, own.counts)
    frame.left = kept
    frame.steps += 2
    if arrays.log[SIDE] == UPPER:
        frame.kept_children = frame.children
    else:
        frame.children = 0
    _survey(arrays, depth)


@inner
def _close_orbits(arrays: MistakeArrays, depth: int) -> None:
    """Force every cell in the orbit of a forced one. Only all the rows left are then known to be a core."""
    own, columns = _frame_arrays(arrays, depth), arrays.state[COLUMNS]
    words, cells = (columns + 63) >> 6, columns * arrays.state[SYMBOLS]
    for turn in range(2 * cells):  # From each cell to its orbit's least, and then back.
        cell = turn % cells
        source, target = (cell, own.orbits[cell]) if turn < cells else (own.orbits[cell], cell)
        if _holds(arrays, own.forced, source % columns, source // columns):
            own.forced[target // columns * words + (target % columns >> 6)] |= 1 << (target % columns & 63)
    for i in range(arrays.frames[depth].left):
        own.in_core[own.left[i]] = 1
    clear(own.common, _width(arrays))
    arrays.state[WORK] += 20 * cells


@inner
def _absorb(arrays: MistakeArrays, depth: int, bound: int, lemma: int, core_size: int) -> None:
    """Take in the answer for the part being tried. A core also forces every other part that it lies in."""
    frame, own, width = arrays.frames[depth], _frame_arrays(arrays, depth), _width(arrays)
    if bound < frame.budget and frame.prefix:
        return
    frame.prefix = 0
    is_logged_side = (bound < frame.budget) == (arrays.log[SIDE] == UPPER)
    if lemma != NONE and is_logged_side:
        own.children[frame.children] = lemma
        frame.children += 1
    if bound < frame.budget:
        frame.rank += 1
        return
    for i in range(core_size):
        own.in_core[arrays.core[i]] = 1
    for word in range(width):
        holding = -1
        for i in range(core_size):
            holding &= arrays.cells[arrays.core[i] * width + word]
        own.common[word] &= holding
        own.forced[word] |= holding
    if frame.symmetry != NONE:
        _close_orbits(arrays, depth)
    arrays.state[WORK] += core_size * (1 + width)


@inner
def _next_part(arrays: MistakeArrays, depth: int) -> int:
    """Go on until a part needs deciding, and return its symbol. `NONE` if the frame is finished or stuck."""
    frame, columns, symbols = arrays.frames[depth], arrays.state[COLUMNS], arrays.state[SYMBOLS]
    own = _frame_arrays(arrays, depth)
    while frame.left >> (frame.budget + 1) and frame.split < frame.splits:
        if frame.rank == 0 and frame.split > 0:
            # Only the columns that split the rows in cores need refuting, for those rows to be a core.
            place = frame.split
            while place < frame.splits and _symbols_in(arrays, own.common, own.splits[place] % PLACES):
                place += 1
            if place == frame.splits:
                break
            for later in range(place, frame.split, -1):
                own.splits[later], own.splits[later - 1] = own.splits[later - 1], own.splits[later]
        column, hard = own.splits[frame.split] % PLACES, 0
        if frame.rank == 0:
            for symbol in range(symbols):
                own.parts[symbol] = own.counts[symbol * columns + column] * PLACES + symbol
            sort(own.parts, symbols)
        for rank in range(symbols):
            if _holds(arrays, own.forced, column, own.parts[rank] % PLACES):
                hard += 1
                frame.hard = own.parts[rank] % PLACES
        while frame.rank < symbols and hard < 2:
            symbol, size = own.parts[frame.rank] % PLACES, own.parts[frame.rank] // PLACES
            if hard == 0 and frame.rank == symbols - 1:
                frame.hard = symbol
            elif size >> frame.budget and not _holds(arrays, own.forced, column, symbol):
                return symbol
            frame.rank += 1
        if hard < 2:
            _predict(arrays, depth, column, frame.hard)
        else:
            frame.split += 1
            frame.rank = 0
            if arrays.log[SIDE] == UPPER:
                frame.children = frame.kept_children
    return NONE


@inner
def _decide_part(arrays: MistakeArrays, depth: int, symbol: int) -> tuple[int, int, int]:
    """Decide a part, or the next prefix of it, if that needs no frame. Its rows are left in the next frame."""
    frame, own, columns = arrays.frames[depth], _frame_arrays(arrays, depth), arrays.state[COLUMNS]
    column, core, below = own.splits[frame.split] % PLACES, at(arrays.core, 0), _frame_arrays(arrays, depth + 1)
    whole, part = own.counts[symbol * columns + column], below.items
    frame.prefix = max(4 * frame.prefix, FIRST_PREFIX << frame.budget)
    if 2 * frame.prefix > whole:
        frame.prefix = 0
    wanted = frame.prefix if frame.prefix else whole
    if frame.budget == 1:
        wanted = 2
    size, seen = 0, 0
    while size < wanted:
        part[size] = own.left[seen]
        size += arrays.table[own.left[seen] * columns + column] == symbol
        seen += 1
    arrays.frames[depth + 1].size = size
    arrays.state[WORK] += 60 + seen + 2 * size
    if frame.budget == 1:
        core[0], core[1] = part[0], part[1]
        return 1, NONE, 2
    if frame.budget > 2:
        return recall(at(arrays.memo, 0), part, size, frame.budget - 1, core)
    size = _beyond_one_mistake(arrays, part, size, below.steps)
    if size:
        return 2, note(at(arrays.log, 0), MISTAKES, 2, core, size, core, 0, core, 0), size
    if arrays.log[SIDE] == UPPER:  # Only a frame can log its predictions.
        return UNKNOWN, NONE, 0
    return 1, NONE, 0


@inner
def _conclude(arrays: MistakeArrays, depth: int) -> tuple[int, int, int]:
    frame, log, core = arrays.frames[depth], at(arrays.log, 0), at(arrays.core, 0)
    own = _frame_arrays(arrays, depth)
    bound, size = frame.budget, 0
    if frame.left >> (bound + 1):
        for i in range(frame.left):
            if own.in_core[own.left[i]]:
                core[size] = own.left[i]
                size += 1
        bound += 1
        own.parts[0] = frame.symmetry
        lemma = note(log, MISTAKES, bound, core, size, own.children, frame.children, own.parts, 1)
    else:
        lemma = note(log, PREDICT, bound, own.items, frame.size, own.children, frame.children, own.steps, frame.steps)
    remember(at(arrays.memo, 0), own.items, frame.size, bound, lemma, core, size)
    return bound, lemma, size


@inner
def _search_until(arrays: MistakeArrays, until: int) -> bool:
    state, columns = arrays.state, arrays.state[COLUMNS]
    while state[WORK] < until:
        if arrays.log[SIDE] and arrays.log[USED] + arrays.per_frame.shape[1] + HEAD > len(arrays.log):
            break
        depth = state[DEPTH]
        frame = arrays.frames[depth]
        own = _frame_arrays(arrays, depth)
        if frame.splits == FRESH:
            frame.left, frame.steps, frame.children, frame.kept_children, frame.prefix = frame.size, 0, 0, 0, 0
            for i in range(frame.size):
                own.left[i] = own.items[i]
            clear(own.counts, columns * state[SYMBOLS])
            _count(arrays, own.items, frame.size, 1, own.counts)
            _survey(arrays, depth)
        symbol = _next_part(arrays, depth)
        if symbol == NONE:
            bound, lemma, core_size = _conclude(arrays, depth)
            if depth == 0:
                state[BOUND], state[LEMMA] = bound, lemma
                return True
            state[DEPTH] -= 1
        else:
            bound, lemma, core_size = _decide_part(arrays, depth, symbol)
            if bound == UNKNOWN:
                child, state[DEPTH] = arrays.frames[depth + 1], depth + 1
                child.budget, child.splits = frame.budget - 1, FRESH
                continue
        _absorb(arrays, state[DEPTH], bound, lemma, core_size)
    return False


@lean_kernel
def advance(arrays: MistakeArrays, until: int) -> bool:
    return _search_until(arrays, until)


@lean_kernel
def solve_all(arrays: MistakeArrays, subsets: Words, values: Ints) -> None:
    root = arrays.frames[0]
    for index in range(len(subsets)):
        members, size = subsets[index], 0
        while members:
            arrays.per_frame[0, size] = lowest(members)
            size += 1
            members &= members - ONE
        value = min(size - 1, 1)
        while size >> (value + 1):
            root.budget, root.size, root.splits, arrays.state[DEPTH] = value, size, FRESH, 0
            _search_until(arrays, 2**62)
            if arrays.state[BOUND] == value:
                break
            value += 1
        values[index] = value
