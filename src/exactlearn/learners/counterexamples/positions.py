"""The table of positions whose costs have been bounded. It compares whole keys, and forgets nothing.

A slot holds 31 bits of a key's hash and the place of its record. A record holds the key and then floats.
"""

from typing import NamedTuple

import numpy as np

from exactlearn.learners.counterexamples.kernel import Floats, mixed
from exactlearn_solvers.bits.intrinsics import ZERO
from exactlearn_solvers.bits.sets import Ints, Words
from exactlearn_solvers.runtime.jit import inlined, lean_kernel

TOP, STORED = range(2)
PLACE = 2**32 - 1


class Positions(NamedTuple):
    counts: Ints
    slots: Ints  # A power of two of them, with 0 for an empty one.
    words: Words
    floats: Floats  # The same memory as `words`.


def new_positions(slots: int = 2, length: int = 1) -> Positions:
    words = np.empty(length, np.uint64)
    return Positions(np.array([1, 0]), np.zeros(slots, np.int64), words, words.view(np.float64))


def grown(table: Positions, record: int, memory: int) -> Positions | None:
    """The table with room for a record of this length, in `memory` bytes. None if there is none."""
    top, stored = table.counts.tolist()
    slots = len(table.slots) * (4 if 2 * stored >= len(table.slots) else 1)
    length = min(max(len(table.words), (top + record) * 3 // 2 + 256), memory // 8 - slots, PLACE)
    if length < top + record:
        return None
    table.words.resize(length, refcheck=False)  # In place, so that there are never two copies.
    larger = table._replace(floats=table.words.view(np.float64))
    if slots > len(table.slots):
        larger = larger._replace(slots=np.zeros(slots, np.int64))
        _move_slots(table.slots, larger.slots)
    return larger


@inlined
def has_room(table: Positions, record: int) -> bool:
    return 2 * table.counts[STORED] < len(table.slots) and table.counts[TOP] + record <= len(table.words)


@inlined
def _occupy(slots: Ints, entry: int) -> None:
    slot = entry >> 32
    while slots[slot & len(slots) - 1]:
        slot += 1
    slots[slot & len(slots) - 1] = entry


@lean_kernel
def _move_slots(old: Ints, new: Ints) -> None:
    for entry in old:
        if entry:
            _occupy(new, entry)


@inlined
def _tag(key: Words, length: int) -> int:
    hashed = ZERO
    for word in range(length):
        hashed = mixed(hashed + key[word] + np.uint64(1))
    return np.int64(hashed >> np.uint64(33))  # type: ignore[return-value]


@inlined
def find(table: Positions, key: Words, length: int) -> int:
    """The place of a key's floats, or 0."""
    tag = _tag(key, length)
    for slot in range(tag, tag + len(table.slots)):
        entry = table.slots[slot & len(table.slots) - 1]
        if not entry:
            break
        if entry >> 32 == tag:
            place, same = entry & PLACE, True
            for word in range(length):
                same &= table.words[place + word] == key[word]
            if same:
                return place + length
    return 0


@inlined
def insert(table: Positions, key: Words, length: int, floats: int) -> int:
    """Add a key that is new, and return the place of its floats."""
    place = table.counts[TOP]
    for word in range(length):
        table.words[place + word] = key[word]
    _occupy(table.slots, _tag(key, length) << 32 | place)
    table.counts[TOP] += length + floats
    table.counts[STORED] += 1
    return place + length
