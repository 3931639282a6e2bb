"""Games whose replies are too many to list. Whatever the search needs of them is read off the `Table` when it is due.

A frame of such a game is *lazy*: it ranks its moves by the sizes of their replies, and lists only those of the move
being tried. Its room in `sets` holds the table's cells in its own numbering, two *slots* for one move's replies each,
and scratch.
"""

import numpy as np

from exactlearn_solvers.bits.intrinsics import FULL, ONE, Pointer, at, bit, lowest, popcount
from exactlearn_solvers.bits.lanes import equal_flags
from exactlearn_solvers.bits.sets import NONE
from exactlearn_solvers.games.contrast import contrast_replies
from exactlearn_solvers.runtime.jit import inlined, inner
from exactlearn_solvers.search.layout import Record, SearchArrays
from exactlearn_solvers.search.sets import add_blind_queries, clear, has

BLOCK = 32  # Queries whose tallies stay in the cache together.
LARGEST, SQUARES, REPLIES, MEASURES = range(4)  # What `measure_queries` finds out about each query.


@inner
def room_for(state: Record, cells: int, words: int) -> int:
    """The words of `sets` that a lazy frame takes."""
    return cells * words + 3 * (state.widest + 3) * (words + 1)


@inner
def _scratch(arrays: SearchArrays) -> Pointer:
    """A number for each label and query of a block. No view uses this end of `spare_ints`."""
    state = arrays.state[0]
    return at(arrays.spare_ints, len(arrays.spare_ints) - BLOCK * state.widest_column)


@inner
def _add_range(target: Pointer, first: int, last: int) -> None:
    while first < last:
        width = min(last - first, 64 - (first & 63))
        target[first >> 6] |= FULL >> np.uint64(64 - width) << np.uint64(first & 63)
        first += width


@inner
def _find_agreed(state: Record, codes: Pointer, items: Pointer, count: int, agreed: Pointer) -> None:
    """Find the columns in which all the items have the same symbol."""
    columns, own = state.columns, at(codes, items[0] * state.stride)
    words = (columns + 63) >> 6
    for word in range(words):
        agreed[word] = FULL
    for i in range(1, count):
        other = at(codes, items[i] * state.stride)
        for word in range(words):
            agreed[word] &= equal_flags(at(own, 64 * word), at(other, 64 * word))
    if columns & 63:
        agreed[words - 1] &= bit(columns) - ONE


@inner
def _symbol(arrays: SearchArrays, place: int) -> int:
    return arrays.codes[place] if len(arrays.codes) else arrays.wide_codes[place]


@inner
def _add_blind_unlisted(arrays: SearchArrays, items: Pointer, count: int, blind: Pointer, agreed: Pointer) -> int:
    state = arrays.state[0]
    if len(arrays.codes):
        _find_agreed(state, at(arrays.codes, 0), items, count, agreed)
    else:
        _find_agreed(state, at(arrays.wide_codes, 0), items, count, agreed)
    columns, own, words = state.columns, items[0] * state.stride, (state.columns + 63) >> 6
    work = 2 * count * words
    if not len(arrays.radii):
        for word in range(words):
            blind[word] |= agreed[word]
        return work
    for x in range(columns):
        if not has(agreed, x):
            continue
        # All are silent up to the first column at which one differs from x, and share a contrast from some radius on.
        first, last = arrays.radii[x], arrays.radii[x + 1]
        order = at(arrays.radii, (x + 1) * columns + 1)
        ranks, silent, shared = at(order, columns * columns), last, last
        for place in range(columns):
            y = order[place]
            work += 2
            if _symbol(arrays, own + y) != _symbol(arrays, own + x) or not has(agreed, y):
                silent = min(silent, first + ranks[y])
                if has(agreed, y):
                    shared = first + ranks[y]
                    break
        _add_range(blind, first, silent)
        _add_range(blind, shared, last)
    return work


@inlined
def add_blind(arrays: SearchArrays, items: Pointer, count: int, blind: Pointer, spare: Pointer) -> None:
    """Add to `blind` every query with a reply that holds all the items, in a game of either sort."""
    state = arrays.state[0]
    if state.columns:
        work = _add_blind_unlisted(arrays, items, count, blind, spare)
        state.work += work
    else:
        add_blind_queries(at(arrays.holders, 0), at(arrays.ends, 0), state.reply_words, items, count, blind, spare)


@inner
def _measure_labels(arrays: SearchArrays, codes: Pointer, frame: Record, found: Pointer) -> None:
    state, items, tallies = arrays.state[0], at(arrays.ints, frame.items), _scratch(arrays)
    size, labels, stride = frame.size, state.widest_column, state.stride
    clear(tallies, BLOCK * labels)
    for first in range(0, state.queries, BLOCK):  # Rows are padded, so the last block is whole too.
        for i in range(size):
            row = at(codes, items[i] * stride + first)
            for lane in range(BLOCK):
                tallies[lane * labels + row[lane]] += 1
        for lane in range(min(BLOCK, state.queries - first)):
            own, largest, squares, replies = at(tallies, lane * labels), 0, 0, 0
            if 4 * size > labels:
                for label in range(labels):
                    tally, own[label] = own[label], 0
                    largest, squares, replies = max(largest, tally), squares + tally * tally, replies + (tally > 0)
            else:
                for i in range(size):
                    label = codes[items[i] * stride + first + lane]
                    tally, own[label] = own[label], 0
                    largest, squares, replies = max(largest, tally), squares + tally * tally, replies + (tally > 0)
            entry = at(found, MEASURES * (first + lane))
            entry[LARGEST], entry[SQUARES], entry[REPLIES] = largest, squares, replies
    state.work += state.queries * (size + min(2 * size, labels // 2))


@inner
def _measure_contrasts(arrays: SearchArrays, frame: Record, found: Pointer) -> None:
    """A larger radius keeps the replies of a smaller one, but for silence. So one sweep measures all of them."""
    state, words, cells = arrays.state[0], frame.words, at(arrays.sets, frame.cells)
    columns, starts, symbols = state.columns, at(arrays.starts, 0), at(arrays.symbols, 0)
    silent = at(cells, len(arrays.symbols) * words)
    clear(found, MEASURES * state.queries)
    for x in range(columns):
        first, order = arrays.radii[x], at(arrays.radii, (x + 1) * columns + 1)
        ranks = at(order, columns * columns)
        for cell in range(starts[x], starts[x + 1]):
            own, size, largest, squares, replies, place = at(cells, cell * words), 0, 0, 0, 0, 0
            for word in range(words):
                silent[word] = own[word]
                size += popcount(own[word])
            for radius in range(arrays.radii[x + 1] - first if size else 0):
                while place < columns and ranks[order[place]] <= radius and largest < frame.size:
                    for other in range(starts[order[place]], starts[order[place] + 1]):
                        if symbols[other] != symbols[cell]:
                            givers, size = at(cells, other * words), 0
                            for word in range(words):
                                size += popcount(own[word] & givers[word])
                                silent[word] &= ~givers[word]
                            largest, squares, replies = max(largest, size), squares + size * size, replies + (size > 0)
                    place += 1
                size, entry = 0, at(found, MEASURES * (first + radius))
                for word in range(words):
                    size += popcount(silent[word])
                entry[LARGEST] = max(entry[LARGEST], largest, size)
                entry[SQUARES] += squares + size * size
                entry[REPLIES] += replies + (size > 0)
            state.work += place * (6 + words // 2)


@inner
def measure_queries(arrays: SearchArrays, frame: Record, found: Pointer) -> None:
    """For each query, find the size of its largest reply, the sum of their squared sizes, and their number."""
    if len(arrays.radii):
        _measure_contrasts(arrays, frame, found)
    elif len(arrays.codes):
        _measure_labels(arrays, at(arrays.codes, 0), frame, found)
    else:
        _measure_labels(arrays, at(arrays.wide_codes, 0), frame, found)


@inner
def _list_labels(arrays: SearchArrays, frame: Record, query: int, members: Pointer, target: Pointer) -> int:
    state, items, stride = arrays.state[0], at(arrays.ints, frame.items), frame.words + 1
    # For each label: `NONE` if unseen, a lone member as a number below that, or else the number of its reply.
    seen, count = _scratch(arrays), 0
    for label in range(state.widest_column):
        seen[label] = NONE
    for word in range(frame.words):
        rest = members[word]
        while rest:
            place = 64 * word + lowest(rest)
            rest &= rest - ONE
            label = _symbol(arrays, items[place] * state.stride + query)
            state.work += 8
            if seen[label] == NONE:
                seen[label] = NONE - 1 - place
                continue
            if seen[label] < NONE:
                reply, lone = at(target, count * stride), NONE - 1 - seen[label]
                clear(reply, stride)
                reply[0], reply[1 + (lone >> 6)], seen[label] = 1, bit(lone), count
                count += 1
            reply = at(target, seen[label] * stride)
            reply[0] += ONE
            reply[1 + word] |= bit(place)
    state.work += state.widest_column // 4 + count * stride // 2
    return count


@inner
def _list_contrasts(arrays: SearchArrays, frame: Record, query: int, members: Pointer, target: Pointer) -> int:
    state, words, radii = arrays.state[0], frame.words, arrays.radii
    columns, end = state.columns, frame.cells + len(arrays.symbols) * words
    x = radii[len(radii) - state.queries + query]
    order, ranks = radii[(x + 1) * columns + 1 :][:columns], radii[(x + 1 + columns) * columns + 1 :][:columns]
    scratch = arrays.sets[end + 2 * (state.widest + 3) * (words + 1) :]
    replies, count = scratch[3 * words :], 0
    listed = contrast_replies(
        arrays.sets[frame.cells : end], arrays.starts, arrays.symbols, words, x, order, ranks, query - radii[x],
        replies, radii[:0], 0, scratch,
    )  # fmt: skip
    for index in range(listed):
        reply, source, size = at(target, count * (words + 1)), at(replies, index * words), 0
        for word in range(words):
            reply[word + 1] = source[word] & members[word]
            size += popcount(reply[word + 1])
        reply[0] = size
        count += size > 1
    state.work += 40 + listed * (20 + 2 * words)
    return count


@inner
def list_move(arrays: SearchArrays, frame: Record, move: Record, members: Pointer, slot: int) -> None:
    """Give a move its replies among some of the frame's items, in a slot. Its killer is the largest."""
    stride = frame.words + 1
    move.start = frame.cells + len(arrays.symbols) * frame.words + slot * (arrays.state[0].widest + 3) * stride
    target = at(arrays.sets, move.start)
    if len(arrays.radii):
        move.count = _list_contrasts(arrays, frame, move.query, members, target)
    else:
        move.count = _list_labels(arrays, frame, move.query, members, target)
    move.killer, move.is_pruned, move.symmetry = 0, 0, NONE
    for reply in range(move.count):
        if target[reply * stride] > target[move.killer * stride]:
            move.killer = reply
