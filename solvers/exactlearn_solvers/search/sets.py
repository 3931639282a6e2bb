"""Small operations on bitsets and lists of items."""

import numpy as np

from exactlearn_solvers.bits.intrinsics import FULL, ONE, ZERO, Pointer, at, bit, extract, lowest, popcount
from exactlearn_solvers.bits.sets import Ints, Words
from exactlearn_solvers.runtime.jit import inner, kernel
from exactlearn_solvers.search.layout import CENTRE, SearchArrays

PLACES = 2**24  # A key for `sort` is a rank times this, plus an index.


@inner
def clear(target: Pointer, words: int) -> None:
    for word in range(words):
        target[word] = 0


@inner
def fill(target: Pointer, size: int) -> None:
    """Make the set of the first `size` items."""
    for word in range((size + 63) >> 6):
        target[word] = FULL if 64 * word + 64 <= size else bit(size) - ONE


@inner
def has(members: Pointer, index: int) -> bool:
    return members[index >> 6] & bit(index) != ZERO


@inner
def is_inside(small: Pointer, large: Pointer, words: int) -> bool:
    word = 0
    while word < words and not small[word] & ~large[word]:
        word += 1
    return word == words


@inner
def list_items(members: Pointer, mask: Pointer, words: int, names: Pointer, items: Pointer) -> int:
    """List the `names` of the members that lie under a mask, and return how many there are."""
    count = 0
    for word in range(words):
        rest = members[word] & mask[word]
        while rest:
            items[count] = names[64 * word + lowest(rest)]
            count += 1
            rest &= rest - ONE
    return count


@inner
def sort(keys: Pointer, count: int) -> None:
    """Shell sort, which is quick on the nearly sorted lists that a view inherits."""
    gap = 1
    while 9 * gap < count:
        gap = 3 * gap + 1
    while gap:
        for i in range(gap, count):
            key, place = keys[i], i
            while place >= gap and keys[place - gap] > key:
                keys[place] = keys[place - gap]
                place -= gap
            keys[place] = key
        gap //= 3


def maximal(sets: Words) -> Words:
    """The rows that lie inside no other, each set once and the largest first."""
    return sets[_maximal_rows(sets)]


@kernel
def _maximal_rows(sets: Words) -> Ints:
    count, words = sets.shape
    rows, flat = np.empty(count, np.int64), at(sets, 0)
    for row in range(count):
        rows[row] = row + PLACES * 64 * words
        for word in range(words):
            rows[row] -= PLACES * popcount(sets[row, word])
    sort(at(rows, 0), count)
    kept = 0
    for index in range(count):
        row, larger = rows[index] % PLACES, 0
        while larger < kept and not is_inside(at(flat, row * words), at(flat, rows[larger] * words), words):
            larger += 1
        if larger == kept:
            rows[kept] = row
            kept += 1
    return rows[:kept]


@inner
def add_blind_queries(
    holders: Pointer, ends: Pointer, words: int, items: Pointer, count: int, blind: Pointer, common: Pointer
) -> None:
    """Add to `blind` every query with a reply that holds all the items. `common` is scratch for a set of replies."""
    one, other = at(holders, items[0] * words), at(holders, items[count - 1] * words)
    for word in range(words):
        common[word] = one[word] & other[word]
    for i in range(1, count - 1):
        other = at(holders, items[i] * words)
        for word in range(words):
            common[word] &= other[word]
    place, carry = 0, ZERO
    for word in range(words):
        # Adding ones carries any bit of a query's run of replies up to the run's last bit.
        partial = (common[word] & ~ends[word]) + ~ends[word]
        total = partial + carry
        carry = np.uint64(partial < ~ends[word] or total < partial)
        flags = extract(total | common[word], ends[word])
        blind[place >> 6] |= flags << np.uint64(place & 63)
        blind[(place >> 6) + 1] |= flags >> ONE >> np.uint64(63 - (place & 63))
        place += popcount(ends[word])


@inner
def _fewer_without_centre(arrays: SearchArrays, names: Pointer, places: Pointer, count: int, common: Pointer) -> int:
    """Of members that no item is near, keep those that are needed when the last goes first. Return how many."""
    state, kept = arrays.state[0], 0
    places[0], places[count - 1] = places[count - 1], places[0]
    for i in range(count):
        near, left, lost = at(arrays.near, names[places[i]] * state.words), ZERO, ZERO
        for part in range(state.words):
            before = common[part] if i else FULL
            common[part] = near[part] & before
            left |= common[part]
            lost |= before & ~near[part]
        places[kept] = places[i]
        kept += i == 0 or lost != ZERO
        state.work += 4 + state.words // 2
        if not left:
            break
    return kept


@inner
def first_unfinished(
    arrays: SearchArrays, members: Pointer, mask: Pointer, preferred: Pointer, words: int, names: Pointer,
    places: Pointer, common: Pointer,
) -> int:  # fmt: skip
    """In a game with `near`, list members under a mask, the preferred first, until they make an unfinished set.

    Return how many of them it needs, or 0 if the whole set is finished. `common` is scratch for a set of items.
    """
    state, count = arrays.state[0], 0
    for turn in range(2 * words):
        word = turn if turn < words else turn - words
        rest = members[word] & mask[word] & (preferred[word] if turn < words else ~preferred[word])
        while rest:
            places[count] = 64 * word + lowest(rest)
            rest &= rest - ONE
            item = names[places[count]]
            count += 1
            near, left, lost = at(arrays.near, item * state.words), ZERO, ZERO
            if state.kind != CENTRE and count > 1 and not has(common, item):
                far = 0
                while has(near, names[places[far]]):
                    far += 1
                places[0], places[1] = places[far], places[count - 1]
                return 2
            for part in range(state.words):
                before = common[part] if count > 1 else FULL
                common[part] = near[part] & before
                left |= common[part]
                lost |= before & ~near[part]
            state.work += 4 + state.words // 2
            if not left:
                return _fewer_without_centre(arrays, names, places, count, common)
            count -= count > 1 and not lost
    state.work += 4 + words
    return 0
