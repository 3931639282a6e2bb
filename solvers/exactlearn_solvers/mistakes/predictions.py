"""The kernels of the mistake game's search. They keep an explicit stack, and allocate nothing."""

from typing import Any, NamedTuple

import numpy as np

from exactlearn_solvers.bits.intrinsics import ONE, Pointer, at, lowest
from exactlearn_solvers.bits.sets import Ints, Words
from exactlearn_solvers.games.lemmas import MISTAKES, NONE, PREDICT, SIDE, UPPER, USED, note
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


class Board(NamedTuple):
    state: Ints
    table: Any  # Flat, a row after a row.
    cells: Ints  # For each row and symbol, the set of columns where the row has it.
    frames: Any
    rooms: Ints  # A row per frame, which `_room` divides.
    core: Ints
    memo: Ints
    log: Ints


class Room(NamedTuple):
    """A frame's arrays. A cell is a column and a symbol."""

    items: Pointer  # The rows that it was entered with,
    left: Pointer  # and those that its safe predictions have left.
    marks: Pointer  # For each row, whether it is in a core found since the last prediction.
    steps: Pointer  # The predictions, each a column and a symbol.
    splits: Pointer  # The columns that split the rows left.
    common: Pointer  # The cells that hold all the marked rows,
    forced: Pointer  # and those that hold a whole core: for each symbol, a set of columns.
    parts: Pointer  # The parts of the column being tried, smallest first.
    counts: Pointer  # The number of rows in each cell, at `symbol * columns + column`.
    children: Pointer  # The lemmas that the frame rests on.
    orbits: Pointer  # Each cell's orbit under the frame's group, last in the room so that Python can write it.


@inner
def _room(board: Board, depth: int) -> Room:
    rows, columns, symbols = board.state[ROWS], board.state[COLUMNS], board.state[SYMBOLS]
    items = at(board.rooms, depth * board.rooms.shape[1])
    steps = at(items, 3 * rows)
    cells = columns * symbols
    counts = at(steps, 3 * columns + symbols + 2 * cells)
    return Room(
        items, at(items, rows), at(items, 2 * rows), steps, at(steps, 2 * columns), at(steps, 3 * columns),
        at(steps, 3 * columns + cells), at(counts, -symbols), counts, at(counts, cells), at(counts, 2 * cells),
    )  # fmt: skip


@inner
def _width(board: Board) -> int:
    """The words in a set of cells."""
    return board.state[SYMBOLS] * ((board.state[COLUMNS] + 63) >> 6)


@inner
def _holds(board: Board, cells: Pointer, column: int, symbol: int) -> int:
    return cells[symbol * ((board.state[COLUMNS] + 63) >> 6) + (column >> 6)] >> (column & 63) & 1


@inner
def _symbols_in(board: Board, cells: Pointer, column: int) -> int:
    count = 0
    for symbol in range(board.state[SYMBOLS]):
        count += _holds(board, cells, column, symbol)
    return count


@inner
def _beyond_one_mistake(board: Board, items: Pointer, size: int, scratch: Pointer) -> int:
    """Leave in `core` rows that force two mistakes, and return how many, or 0 if one mistake is enough.

    A column is safe if it splits the rows and at most one of its parts has two. Its lone rows can then be dropped.
    """
    symbols, width, core = board.state[SYMBOLS], _width(board), at(board.core, 0)
    words, once, twice, lone = width // symbols, scratch, at(scratch, width), at(scratch, 2 * width)
    for i in range(size):
        core[i] = items[i]
    while size > 3:
        board.state[WORK] += 10 + size * (2 + width)
        clear(once, 2 * width)
        for i in range(size):
            row, safe = at(board.cells, core[i] * width), 0
            for word in range(width):
                once[word], twice[word] = once[word] | row[word], twice[word] | once[word] & row[word]
            for word in range(words if i >= 3 else 0):
                single, large, two_large = 0, 0, 0
                for symbol in range(symbols):
                    cell = symbol * words + word
                    single, two_large = single | once[cell] & ~twice[cell], two_large | large & twice[cell]
                    large |= twice[cell]
                lone[word] = single & ~two_large
                safe |= lone[word]
            if i >= 3 and not safe:
                return i + 1
        kept = 0
        for i in range(size):
            row, is_lone = at(board.cells, core[i] * width), 0
            for symbol in range(symbols):
                for word in range(words):
                    is_lone |= row[symbol * words + word] & ~twice[symbol * words + word] & lone[word]
            core[kept] = core[i]
            kept += is_lone == 0
        size = kept
    return 0


@inner
def _count(board: Board, items: Pointer, size: int, sign: int, counts: Pointer) -> None:
    """Add or take rows from `counts[symbol * columns + column]`. Two symbols allow vector instructions."""
    columns = board.state[COLUMNS]
    board.state[WORK] += size * (4 + columns // 8)
    for i in range(size):
        row = at(board.table, items[i] * columns)
        if board.state[SYMBOLS] == 2:
            for column in range(columns):
                counts[columns + column] += np.int64(row[column]) if sign > 0 else -np.int64(row[column])
        else:
            for column in range(columns):
                counts[np.int64(row[column]) * columns + column] += sign


@inner
def _survey(board: Board, depth: int) -> None:
    """List the columns that split the rows left, those with the fewest rows outside their largest part first."""
    frame, columns, symbols = board.frames[depth], board.state[COLUMNS], board.state[SYMBOLS]
    room = _room(board, depth)
    frame.splits, frame.split, frame.rank, frame.hard = 0, 0, 0, NONE
    frame.start, frame.symmetry = board.state[WORK], NONE
    for column in range(columns):
        if symbols == 2:
            room.counts[column] = frame.left - room.counts[columns + column]
        largest = 0
        for symbol in range(symbols):
            largest = max(largest, room.counts[symbol * columns + column])
        if largest < frame.left:
            room.splits[frame.splits] = (frame.left - largest) * PLACES + column
            frame.splits += 1
    sort(room.splits, frame.splits)
    for word in range(_width(board)):
        room.common[word], room.forced[word] = -1, 0
    for i in range(frame.left):
        room.marks[room.left[i]] = 0
    board.state[WORK] += 8 * columns + frame.left


@inner
def _predict(board: Board, depth: int, column: int, symbol: int) -> None:
    """Make a safe prediction, and keep the rows for which it is right."""
    frame, columns = board.frames[depth], board.state[COLUMNS]
    room = _room(board, depth)
    room.steps[frame.steps], room.steps[frame.steps + 1] = column, symbol
    kept, dropped, wrong = 0, 0, at(board.core, 0)
    for i in range(frame.left):
        if board.table[room.left[i] * columns + column] == symbol:
            room.left[kept], kept = room.left[i], kept + 1
        else:
            wrong[dropped], dropped = room.left[i], dropped + 1
    _count(board, wrong, dropped, -1, room.counts)
    frame.left, frame.steps = kept, frame.steps + 2
    if board.log[SIDE] == UPPER:
        frame.kept_children = frame.children
    else:
        frame.children = 0
    _survey(board, depth)


@inner
def _close_orbits(board: Board, depth: int) -> None:
    """Mark every cell in the orbit of a forced one. Only all the rows left are then known to be a core."""
    room, columns = _room(board, depth), board.state[COLUMNS]
    words, cells = (columns + 63) >> 6, columns * board.state[SYMBOLS]
    for turn in range(2 * cells):  # From each cell to its orbit's least, and then back.
        cell = turn % cells
        source, target = (cell, room.orbits[cell]) if turn < cells else (room.orbits[cell], cell)
        if _holds(board, room.forced, source % columns, source // columns):
            room.forced[target // columns * words + (target % columns >> 6)] |= 1 << (target % columns & 63)
    for i in range(board.frames[depth].left):
        room.marks[room.left[i]] = 1
    clear(room.common, _width(board))
    board.state[WORK] += 20 * cells


@inner
def _absorb(board: Board, depth: int, bound: int, lemma: int, core_size: int) -> None:
    """Take in the answer for the part being tried. A core also marks every other part that it lies in."""
    frame, room, width = board.frames[depth], _room(board, depth), _width(board)
    if bound < frame.budget and frame.prefix:
        return
    frame.prefix = 0
    if lemma != NONE and (bound < frame.budget) == (board.log[SIDE] == UPPER):
        room.children[frame.children] = lemma
        frame.children += 1
    if bound < frame.budget:
        frame.rank += 1
        return
    for i in range(core_size):
        room.marks[board.core[i]] = 1
    for word in range(width):
        holding = -1
        for i in range(core_size):
            holding &= board.cells[board.core[i] * width + word]
        room.common[word], room.forced[word] = room.common[word] & holding, room.forced[word] | holding
    if frame.symmetry != NONE:
        _close_orbits(board, depth)
    board.state[WORK] += core_size * (1 + width)


@inner
def _next_part(board: Board, depth: int) -> int:
    """Go on until a part needs deciding, and return its symbol. `NONE` if the frame is finished or stuck."""
    frame, columns, symbols = board.frames[depth], board.state[COLUMNS], board.state[SYMBOLS]
    room = _room(board, depth)
    while frame.left >> (frame.budget + 1) and frame.split < frame.splits:
        if frame.rank == 0 and frame.split > 0:
            # Only the columns that split the marked rows need refuting, for those rows to be a core.
            place = frame.split
            while place < frame.splits and _symbols_in(board, room.common, room.splits[place] % PLACES):
                place += 1
            if place == frame.splits:
                break
            for later in range(place, frame.split, -1):
                room.splits[later], room.splits[later - 1] = room.splits[later - 1], room.splits[later]
        column, hard = room.splits[frame.split] % PLACES, 0
        if frame.rank == 0:
            for symbol in range(symbols):
                room.parts[symbol] = room.counts[symbol * columns + column] * PLACES + symbol
            sort(room.parts, symbols)
        for rank in range(symbols):
            if _holds(board, room.forced, column, room.parts[rank] % PLACES):
                hard, frame.hard = hard + 1, room.parts[rank] % PLACES
        while frame.rank < symbols and hard < 2:
            symbol, size = room.parts[frame.rank] % PLACES, room.parts[frame.rank] // PLACES
            if hard == 0 and frame.rank == symbols - 1:
                frame.hard = symbol
            elif size >> frame.budget and not _holds(board, room.forced, column, symbol):
                return symbol
            frame.rank += 1
        if hard < 2:
            _predict(board, depth, column, frame.hard)
        else:
            frame.split, frame.rank = frame.split + 1, 0
            if board.log[SIDE] == UPPER:
                frame.children = frame.kept_children
    return NONE


@inner
def _decide_part(board: Board, depth: int, symbol: int) -> tuple[int, int, int]:
    """Decide a part, or the next prefix of it, if that needs no frame. Its rows are left in the next frame."""
    frame, room, columns = board.frames[depth], _room(board, depth), board.state[COLUMNS]
    column, core, below = room.splits[frame.split] % PLACES, at(board.core, 0), _room(board, depth + 1)
    whole, part = room.counts[symbol * columns + column], below.items
    frame.prefix = max(4 * frame.prefix, FIRST_PREFIX << frame.budget)
    if 2 * frame.prefix > whole:
        frame.prefix = 0
    wanted, size, seen = 2 if frame.budget == 1 else frame.prefix if frame.prefix else whole, 0, 0
    while size < wanted:
        part[size] = room.left[seen]
        size, seen = size + (board.table[room.left[seen] * columns + column] == symbol), seen + 1
    board.frames[depth + 1].size = size
    board.state[WORK] += 60 + seen + 2 * size
    if frame.budget == 1:
        core[0], core[1] = part[0], part[1]
        return 1, NONE, 2
    if frame.budget > 2:
        return recall(at(board.memo, 0), part, size, frame.budget - 1, core)
    size = _beyond_one_mistake(board, part, size, below.steps)
    if size:
        return 2, note(at(board.log, 0), MISTAKES, 2, core, size, core, 0, core, 0), size
    return UNKNOWN if board.log[SIDE] == UPPER else 1, NONE, 0  # Only a frame can log its predictions.


@inner
def _conclude(board: Board, depth: int) -> tuple[int, int, int]:
    frame, log, core = board.frames[depth], at(board.log, 0), at(board.core, 0)
    room = _room(board, depth)
    bound, size = frame.budget, 0
    if frame.left >> (bound + 1):
        for i in range(frame.left):
            if room.marks[room.left[i]]:
                core[size], size = room.left[i], size + 1
        bound, room.parts[0] = bound + 1, frame.symmetry
        lemma = note(log, MISTAKES, bound, core, size, room.children, frame.children, room.parts, 1)
    else:
        lemma = note(
            log, PREDICT, bound, room.items, frame.size, room.children, frame.children, room.steps, frame.steps
        )
    remember(at(board.memo, 0), room.items, frame.size, bound, lemma, core, size)
    return bound, lemma, size


@inner
def _search_until(board: Board, until: int) -> bool:
    state, columns = board.state, board.state[COLUMNS]
    while state[WORK] < until and (not board.log[SIDE] or board.log[USED] + board.rooms.shape[1] + 5 <= len(board.log)):
        depth = state[DEPTH]
        frame = board.frames[depth]
        room = _room(board, depth)
        if frame.splits == FRESH:
            frame.left, frame.steps, frame.children, frame.kept_children, frame.prefix = frame.size, 0, 0, 0, 0
            for i in range(frame.size):
                room.left[i] = room.items[i]
            clear(room.counts, columns * state[SYMBOLS])
            _count(board, room.items, frame.size, 1, room.counts)
            _survey(board, depth)
        symbol = _next_part(board, depth)
        if symbol == NONE:
            bound, lemma, core_size = _conclude(board, depth)
            if depth == 0:
                state[BOUND], state[LEMMA] = bound, lemma
                return True
            state[DEPTH] -= 1
        else:
            bound, lemma, core_size = _decide_part(board, depth, symbol)
            if bound == UNKNOWN:
                child, state[DEPTH] = board.frames[depth + 1], depth + 1
                child.budget, child.splits = frame.budget - 1, FRESH
                continue
        _absorb(board, state[DEPTH], bound, lemma, core_size)
    return False


@lean_kernel
def advance(board: Board, until: int) -> bool:
    return _search_until(board, until)


@lean_kernel
def solve_all(board: Board, subsets: Words, values: Ints) -> None:
    root = board.frames[0]
    for index in range(len(subsets)):
        members, size = subsets[index], 0
        while members:
            board.rooms[0, size], size, members = lowest(members), size + 1, members & (members - ONE)
        value = min(size - 1, 1)
        while size >> (value + 1):
            root.budget, root.size, root.splits, board.state[DEPTH] = value, size, FRESH, 0
            _search_until(board, 2**62)
            if board.state[BOUND] == value:
                break
            value += 1
        values[index] = value
