"""Lower bounds that need no search: counting replies, and packing."""

import numpy as np

from exactlearn_solvers.bits.intrinsics import ONE, ZERO, Pointer, at, bit, lowest
from exactlearn_solvers.bits.sets import NONE
from exactlearn_solvers.games.lemmas import COUNTING, PACKING, note
from exactlearn_solvers.runtime.jit import inner
from exactlearn_solvers.search.layout import SYMMETRIC_IMAGE, Record, SearchArrays
from exactlearn_solvers.search.sets import clear, fill, has, list_items
from exactlearn_solvers.search.views import prune


@inner
def reach(capacity: int, branching: int, loss: int, budget: int, size: int) -> int:
    """The most items that `budget` queries can finish, or some number from `size` up.

    The adversary can keep a share 1 / `branching` of the items, and can keep all but `loss` of them.
    """
    for _ in range(budget):
        if capacity >= size:
            break
        capacity = min(capacity * max(branching, 2), capacity + loss)
    return capacity


@inner
def by_counting(arrays: SearchArrays, frame: Record, items: Pointer, size: int) -> tuple[int, int, int]:
    """Return (bound, lemma, size of the core) for more of a frame's items than a finished set can have."""
    bound, most, core = 1, arrays.state[0].capacity, at(arrays.core, 0)
    while reach(most, frame.branching, frame.loss, 1, size) < size:
        bound += 1
        most = reach(most, frame.branching, frame.loss, 1, size)
    for i in range(most + 1):
        core[i] = items[i]
    return bound, note(at(arrays.log, 0), COUNTING, bound, core, most + 1, core, 0, core, 0), most + 1


@inner
def tighten_branching(arrays: SearchArrays, frame: Record) -> None:
    """Lower the frame's `branching` by pruning its moves, unless one shows that counting cannot refute it."""
    capacity, branching = arrays.state[0].capacity, 2
    if reach(capacity, branching, frame.loss, frame.budget, frame.size) >= frame.size:
        return
    for index in range(frame.last - 1, frame.first - 1, -1):
        move = arrays.moves[index]
        if move.count + move.loners > branching:
            prune(arrays, frame, move)
            branching = max(branching, move.count + move.loners)
            if reach(capacity, branching, frame.loss, frame.budget, frame.size) >= frame.size:
                return
    frame.branching = branching


@inner
def add_to_counts(planes: Pointer, words: int, word: int, carry: np.uint64) -> None:
    """Add one for each item in a word. Plane p, `words` long, holds bit p of every item's count."""
    while carry:
        planes[word], carry = planes[word] ^ carry, planes[word] & carry
        word += words


@inner
def least_counted(planes: Pointer, height: int, words: int, candidates: Pointer, best: Pointer) -> int:
    """Return a candidate with the least count, or `NONE`. `best` is scratch."""
    for word in range(words):
        best[word] = candidates[word]
    for plane in range(height - 1, -1, -1):
        below = ZERO
        for word in range(words):
            below |= best[word] & ~planes[plane * words + word]
        for word in range(words if below else 0):
            best[word] &= ~planes[plane * words + word]
    for word in range(words):
        if best[word]:
            return 64 * word + lowest(best[word])
    return NONE


@inner
def choose_replies(arrays: SearchArrays, frame: Record, centre: int, chosen: Pointer) -> None:
    """Fix a reply to each move: the largest that holds item number `centre`, or else the largest."""
    for index in range(frame.last - frame.first):
        move, best = arrays.moves[frame.first + index], np.int64(0)
        for reply in range(move.count):
            start = move.start + reply * (frame.words + 1)
            rank = np.int64(arrays.sets[start]) & (SYMMETRIC_IMAGE - 1)
            if centre != NONE and has(at(arrays.sets, start + 1), centre):
                rank += SYMMETRIC_IMAGE
            if rank > best:
                best, chosen[index] = rank, start + 1
        arrays.state[0].work += 2 * move.count


@inner
def by_packing(arrays: SearchArrays, frame: Record, centre: int) -> tuple[int, int, int]:
    """Greedily pick items of which no fixed reply rules out two. Each query then removes at most one of them."""
    state, words, count = arrays.state[0], frame.words, frame.last - frame.first
    chosen, height = at(arrays.spare_ints, 0), 1
    while count >> height:
        height += 1
    if arrays.moves[frame.first].count == 0:
        return 0, NONE, 0
    choose_replies(arrays, frame, centre, chosen)
    free, best, packed = at(arrays.spare_sets, 0), at(arrays.spare_sets, words), at(arrays.spare_sets, 2 * words)
    planes = at(packed, words)
    fill(free, frame.size)
    clear(packed, (height + 1) * words)
    for index in range(count):
        for word in range(words):
            add_to_counts(planes, words, word, free[word] & ~arrays.sets[chosen[index] + word])
    size, item = 0, least_counted(planes, height, words, free, best)
    while item != NONE:
        packed[item >> 6] |= bit(item)
        free[item >> 6] &= ~bit(item)
        for index in range(count):
            if not arrays.sets[chosen[index] + (item >> 6)] >> np.uint64(item & 63) & ONE:
                for word in range(words):
                    free[word] &= arrays.sets[chosen[index] + word]
        size += 1
        item = least_counted(planes, height, words, free, best)
    state.work += count * (6 * words + size) + size * height * words
    if size - 1 <= frame.budget:
        return size - 1, NONE, 0
    core = at(arrays.core, 0)
    list_items(packed, packed, words, at(arrays.ints, frame.items), core)
    state.centre = NONE if centre == NONE else arrays.ints[frame.items + centre]
    return size - 1, note(at(arrays.log, 0), PACKING, size - 1, core, size, core, 0, core, 0), size
