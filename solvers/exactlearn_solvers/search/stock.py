"""The *stock* of recent cores, which also serves the sets that only hold a core, where the table needs the same set.

A frame's candidates are the cores that its parent was handed, and those found since its parent began. It is handed
those that it holds. So each core is looked at only near where it was found, and no index is needed.
"""

import numpy as np

from exactlearn_solvers.bits.intrinsics import Pointer, at, bit
from exactlearn_solvers.bits.sets import NONE
from exactlearn_solvers.runtime.jit import inner
from exactlearn_solvers.search.layout import Record, SearchArrays
from exactlearn_solvers.search.sets import clear, has

# The stock has a header, a stack with the places of each frame's cores, and then the cores.
TOP, BOTTOM, STACK = range(3)
BOUND, LEMMA, SIZE, ITEMS = range(4)
LARGEST = 2**31 - 1  # Entries are 32 bits wide.
LEAST_BOUND = 3  # A smaller one is found as quickly as it is looked up.
STRIDE = 7  # Neighbouring items tend to share their replies, so a core's first items are taken from all over it.


def with_stock(arrays: SearchArrays, memory: int) -> SearchArrays:
    """Give a stack an empty stock of so many bytes."""
    stock = np.empty(min(max(memory // 4, 64), LARGEST // 2), np.int32)
    stock[TOP] = stock[BOTTOM] = STACK + len(stock) // 16
    arrays.frames[["handed", "handed_top", "stocked"]] = 0
    return arrays._replace(stock=stock)


@inner
def put_in_stock(arrays: SearchArrays, bound: int, lemma: int, size: int) -> None:
    """Keep the first `size` items of the core. A full stock is emptied."""
    stock = at(arrays.stock, 0)
    room = len(arrays.stock)
    if not room or not 0 < size <= room // 2 or bound < LEAST_BOUND or not NONE <= lemma < LARGEST:
        return
    if stock[TOP] + ITEMS + size > room:
        stock[TOP] = stock[BOTTOM]
        for level in range(arrays.state[0].depth + 1):
            frame = arrays.frames[level]
            frame.handed, frame.handed_top, frame.stocked = 0, 0, 0
    record, count = at(stock, stock[TOP]), 0
    record[BOUND], record[LEMMA], record[SIZE] = bound, lemma, size
    stride = (size + STRIDE - 1) // STRIDE
    for first in range(stride):
        for i in range(first, size, stride):
            record[ITEMS + count] = arrays.core[i]
            count += 1
    stock[TOP] += ITEMS + size


@inner
def _offer(stock: Pointer, frame: Record, members: Pointer, place: int) -> None:
    record, i = at(stock, place), 0
    while i < record[SIZE] and has(members, record[ITEMS + i]):
        i += 1
    if i == record[SIZE] and STACK + frame.handed_top < stock[BOTTOM]:
        stock[STACK + frame.handed_top] = place
        frame.handed_top += 1


@inner
def hand_down(arrays: SearchArrays, frame: Record, parent: Record) -> None:
    """List the places of the candidates that a frame holds."""
    state, stock, members = arrays.state[0], at(arrays.stock, 0), at(arrays.spare_sets, 0)
    frame.handed = frame.handed_top = parent.handed_top
    frame.stocked = stock[TOP] - stock[BOTTOM]
    clear(members, state.words)
    for item in arrays.ints[frame.items : frame.items + frame.size]:
        members[item >> 6] |= bit(item)
    for index in range(parent.handed, parent.handed_top):
        _offer(stock, frame, members, stock[STACK + index])
    place, looks = stock[BOTTOM] + parent.stocked, parent.handed_top - parent.handed
    while place < stock[TOP]:
        _offer(stock, frame, members, place)
        place, looks = place + ITEMS + stock[place + SIZE], looks + 1
    state.work += 8 * looks + frame.size + state.words // 4
