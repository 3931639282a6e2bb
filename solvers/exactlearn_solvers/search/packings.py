"""Packings that choose their replies as they grow, and the *shelf* that keeps them for other sets.

In a packing no two items are finished together, and each query has a reply that rules out at most one. That holds of
any part of it too, so a set that shares k items with a packing costs at least k - 1.
"""

import numpy as np

from exactlearn_solvers.bits.intrinsics import FULL, ONE, ZERO, Pointer, at, bit, lowest, popcount
from exactlearn_solvers.bits.sets import NONE, Words
from exactlearn_solvers.games.lemmas import PACKING, note
from exactlearn_solvers.games.memo import UNKNOWN
from exactlearn_solvers.runtime.jit import inner
from exactlearn_solvers.search.layout import DIAMETER, EXACT, Record, SearchArrays
from exactlearn_solvers.search.sets import clear, fill, has, list_items

# The shelf has 64 places. After its header comes a word per item, with a bit for each packing that has the item.
HAND, USED, DICE, HEAD = range(4)  # The place to fill next, and those that were of use since the hand last passed.
MAX_OVERTIME = 50_000_000  # The work after which a packing stops growing, so that time limits hold.
PATIENCE = 8  # A walk gives an item up for nothing once in so many steps.


def new_shelf(items: int) -> Words:
    return np.zeros(HEAD + items, np.uint64)


@inner
def from_shelf(arrays: SearchArrays, items: Pointer, size: int, budget: int) -> tuple[int, int, int]:
    """Return (bound, lemma, size of the core) if a packing shares too many items with a set, and else `UNKNOWN`."""
    places, counts, core = at(arrays.shelf, HEAD), at(arrays.spare_sets, 0), at(arrays.core, 0)
    height = 1
    while budget + 2 > 1 << height:
        height += 1
    # Word p has bit p of all 64 counts. They start so that they overflow at `budget + 2`.
    for plane in range(height):
        counts[plane] = FULL if (-budget - 2) >> plane & 1 else ZERO
    enough = ZERO
    for i in range(size):
        carry = places[items[i]]
        for plane in range(height if carry else 0):
            counts[plane], carry = counts[plane] ^ carry, counts[plane] & carry
        enough |= carry
    arrays.state[0].work += 10 + size * height
    if not enough:
        return UNKNOWN, NONE, 0
    place, count = bit(lowest(enough)), 0
    arrays.shelf[USED] |= place
    for i in range(size):
        if places[items[i]] & place:
            core[count] = items[i]
            count += 1
    return count - 1, note(at(arrays.log, 0), PACKING, count - 1, core, count, core, 0, core, 0), count


@inner
def _roll(arrays: SearchArrays, sides: int) -> int:
    arrays.shelf[DICE] = arrays.shelf[DICE] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(arrays.shelf[DICE] >> np.uint64(33)) % sides  # type: ignore[return-value]


@inner
def _take_any(arrays: SearchArrays, members: Pointer, words: int) -> int:
    """Remove a random member and return it, or `NONE`."""
    count = 0
    for word in range(words):
        count += popcount(members[word])
    if count == 0:
        return NONE
    skipped, word = _roll(arrays, count), 0
    while skipped >= popcount(members[word]):
        skipped -= popcount(members[word])
        word += 1
    rest = members[word]
    for _ in range(skipped):
        rest &= rest - ONE
    members[word] ^= bit(lowest(rest))
    return 64 * word + lowest(rest)


@inner
def _is_apart(arrays: SearchArrays, frame: Record, packed: Pointer, item: int) -> bool:
    """Whether no packed item is finished together with this one."""
    state, names = arrays.state[0], at(arrays.ints, frame.items)
    for word in range(frame.words if state.kind != EXACT else 0):
        rest = packed[word]
        while rest:
            near = at(arrays.near, names[64 * word + lowest(rest)] * state.words)
            rest &= rest - ONE
            state.work += 4
            if has(near, names[item]):
                return False
            for part in range(state.words if state.kind != DIAMETER else 0):
                if near[part] & arrays.near[names[item] * state.words + part]:
                    return False
    return True


@inner
def _list_free(arrays: SearchArrays, frame: Record, packed: Pointer, free: Pointer, options: Pointer) -> None:
    """Find the items with which each move would have a reply that misses at most one."""
    words = frame.words
    fill(free, frame.size)
    for word in range(words):
        free[word] &= ~packed[word]
    for index in range(frame.first, frame.last):
        move, missing, left = arrays.moves[index], 1, ZERO
        clear(options, words)
        for reply in range(move.count):
            source, missing = at(arrays.sets, move.start + reply * (words + 1) + 1), 0
            for word in range(words):
                missing += popcount(packed[word] & ~source[word])
            if missing == 0:
                break
            for word in range(words if missing == 1 else 0):
                options[word] |= source[word]
        for word in range(words):
            free[word] &= options[word] if missing else FULL
            left |= free[word]
        arrays.state[0].work += 6 + move.count * (words + 2)
        if not left:
            return


@inner
def _walk(arrays: SearchArrays, frame: Record, packed: Pointer, size: int, until: int) -> int:
    """Add items while any fit. Then swap some, until the frame is refuted or the work is done. Return the size.

    Only the items that are added are checked, but each check is of the whole packing's replies.
    """
    free, options, dropped = at(packed, frame.words), at(packed, 2 * frame.words), NONE
    latest = max(until, arrays.state[0].work) + MAX_OVERTIME
    while True:
        _list_free(arrays, frame, packed, free, options)
        item = _take_any(arrays, free, frame.words) if arrays.state[0].work < latest else NONE
        while item != NONE and (item == dropped or not _is_apart(arrays, frame, packed, item)):
            item = _take_any(arrays, free, frame.words)
        is_over = size - 1 > frame.budget or arrays.state[0].work >= until
        if item == NONE and dropped != NONE and (is_over or _roll(arrays, PATIENCE) > 0):
            item = dropped
        if item != NONE:
            packed[item >> 6] |= bit(item)
            size, dropped = size + 1, NONE
        elif is_over or size == 0:
            return size
        else:
            size, dropped = size - 1, _take_any(arrays, packed, frame.words)


@inner
def _pack_core(arrays: SearchArrays, frame: Record, size: int, packed: Pointer) -> int:
    """Put the first `size` items of the core, which the frame has, in a set of its own. Return how many are apart."""
    count = 0
    clear(packed, frame.words)
    for i in range(size):
        item, after = 0, frame.size
        while after - item > 1:
            middle = (item + after) >> 1
            item, after = (item, middle) if arrays.core[i] < arrays.ints[frame.items + middle] else (middle, after)
        if _is_apart(arrays, frame, packed, item):
            packed[item >> 6] |= bit(item)
            count += 1
    return count


@inner
def _shelve(arrays: SearchArrays, size: int) -> None:
    """Grow the packing in the core among the root's items, and put it where one has not been of use for long."""
    root, packed, shelf = arrays.frames[0], at(arrays.spare_sets, 0), at(arrays.shelf, 0)
    size = _pack_core(arrays, root, size, packed)
    if not root.listing:  # A lazy root has no replies to check an item against.
        _walk(arrays, root, packed, size, 0)
    while shelf[USED] & bit(np.int64(shelf[HAND])):
        shelf[USED] ^= bit(np.int64(shelf[HAND]))
        shelf[HAND] += ONE
    place = bit(np.int64(shelf[HAND]))
    shelf[HAND] += ONE
    for item in range(arrays.state[0].items):
        shelf[HEAD + item] &= ~place
    for item in range(root.size):
        shelf[HEAD + arrays.ints[root.items + item]] |= place if has(packed, item) else ZERO
    arrays.state[0].work += 2 * root.size


@inner
def by_growing(arrays: SearchArrays, frame: Record, seeds: int, until: int) -> tuple[int, int, int]:
    """Grow a packing from the first `seeds` items of the core, which must be too few to refute the frame.

    Return (bound, lemma, size of the core), where the core is empty unless the bound refutes the frame.
    """
    packed, core = at(arrays.spare_sets, 0), at(arrays.core, 0)
    size = _walk(arrays, frame, packed, _pack_core(arrays, frame, seeds, packed), until)
    if size - 1 <= frame.budget:
        return size - 1, NONE, 0
    list_items(packed, packed, frame.words, at(arrays.ints, frame.items), core)
    _shelve(arrays, size)
    return size - 1, note(at(arrays.log, 0), PACKING, size - 1, core, size, core, 0, core, 0), size
