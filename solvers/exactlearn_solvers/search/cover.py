"""The covering bound. Fix one reply to each query, and call the items that it rules out the query's *cut*.

The learner's first queries must cut all but as many items as its last ones can finish: all but one, if it spends the
whole budget. Branch and bound shows when no choice of cuts does that.
"""

import numpy as np

from exactlearn_solvers.bits.intrinsics import Pointer, at, bit, popcount
from exactlearn_solvers.bits.sets import Ints, Words, from_int, pack, unpack
from exactlearn_solvers.runtime.jit import inner, kernel, lean_kernel
from exactlearn_solvers.search.bounds import add_to_counts, least_counted
from exactlearn_solvers.search.sets import PLACES, clear, has, maximal, sort

MAX_ITEMS = 384  # The items in the fewest cuts. Any subset gives a sound bound, and a small one a fast search.
RUNNING, COVERED, UNCOVERABLE = range(3)
DEPTH, PAIRS, WORK = range(3)


class Cover:
    """A search, which can be paused, for `budget` cuts that leave at most `keep` items.

    `pairs` proves a failure. For each branching in turn, it has two items of which a cover must cut one,
    or nothing where `keep` is above one and any cut may help.
    """

    def __init__(self, cuts: Words, size: int, budget: int, keep: int, is_logged: bool) -> None:
        self.cuts, self.budget, self.keep = cuts, budget, keep
        count, words = cuts.shape
        self._counters = np.zeros(3, np.int64)
        self._sets = np.empty((budget + 32) * words, np.uint64)
        self._lists = np.empty((budget + 2) * (count + 2), np.int64)
        self._pairs = np.empty(4096 if is_logged and keep == 1 else 0, np.int64)
        self._lists[: count + 2] = [count, -1, *range(count)]
        self._sets[:words] = from_int((1 << size) - 1, words)

    @property
    def work(self) -> int:
        return int(self._counters[WORK])

    def pairs(self, names: Ints) -> list[list[int]]:
        if self.keep > 1:
            return [[]] * (self._counters[PAIRS] // 2)
        return names[self._pairs[: self._counters[PAIRS]]].reshape(-1, 2).tolist()

    def advance(self, work: int) -> int:
        until, status = self.work + work, RUNNING
        while status == RUNNING and self.work < until:
            if len(self._pairs) == self._counters[PAIRS]:
                self._pairs = np.tile(self._pairs, 2)
            status = _branch(
                self.cuts, self.budget, self.keep, self._sets, self._lists, self._pairs, self._counters, until
            )
        return status


def hardest(kept: Words, size: int) -> tuple[Ints, Words]:
    """From each query's fixed reply, return the items in the fewest cuts, and the maximal cuts of those items."""
    cut_items = ~unpack(kept, size)
    items = np.sort(np.argsort(cut_items.sum(axis=0, dtype=np.int32), kind="stable")[:MAX_ITEMS])
    cuts = pack(cut_items.take(items, axis=1))
    return items, maximal(cuts)


@kernel
def greedy_leftovers(cuts: Words, size: int, budget: int) -> Ints:
    """How many items are left after each of `budget` cuts, always taking the largest."""
    leftovers, gone = np.empty(budget, np.int64), np.zeros(cuts.shape[1], np.uint64)
    for step in range(budget):
        best, most = 0, 0
        for cut in range(len(cuts)):
            loss = 0
            for word in range(len(gone)):
                loss += popcount(cuts[cut, word] & ~gone[word])
            if loss > most:
                best, most = cut, loss
        for word in range(len(gone)):
            gone[word] |= cuts[best, word]
        size -= most
        leftovers[step] = size
    return leftovers


@lean_kernel
def _branch(
    cuts: Words, budget: int, keep: int, sets: Words, lists: Ints, pairs: Ints, counters: Ints, until: int
) -> int:
    """Level d has its uncut items in `sets`, and in `lists` a count, a cursor, and the cuts it may still use.

    Once a level has branched, the cuts to try come first, largest first, and the others are complemented.
    """
    total, words = cuts.shape
    flat, scratch, height = at(cuts, 0), at(sets, (budget + 2) * words), 1
    while total >> height:
        height += 1
    while counters[WORK] < until and (len(pairs) == 0 or counters[PAIRS] < len(pairs)):
        depth = counters[DEPTH]
        left, level = at(sets, depth * words), at(lists, depth * (total + 2))
        allowed = at(level, 2)
        if level[1] < 0:
            size = 0
            for word in range(words):
                size += popcount(left[word])
            if size <= keep:
                return COVERED
            count, most = 0, 0
            for index in range(level[0]):
                cut, loss = allowed[index], 0
                for word in range(words):
                    loss += popcount(left[word] & flat[cut * words + word])
                allowed[count], most = cut - PLACES * loss, max(most, loss)
                count += loss > 0
            counters[WORK] += 20 + level[0] * (2 + words)
            is_in_reach = size - (budget - depth) * most <= keep
            level[0] = count if is_in_reach else 0
            level[1] = 0
            hopeful = _sort_cuts(allowed, level[0], budget - depth, size - keep)
            counters[WORK] += 8 * level[0]
            if hopeful == 0:
                level[0] = 0
            elif keep == 1:
                _put_pair_first(flat, words, height, left, level, at(level, total + 2), scratch, pairs, counters)
            else:
                counters[PAIRS] += 2
                for index in range(hopeful, count):
                    allowed[index] = ~allowed[index]
        cursor = level[1]
        if cursor == level[0] or allowed[cursor] < 0:
            if depth == 0:
                return UNCOVERABLE
            counters[DEPTH] -= 1
            continue
        below = at(level, total + 2)
        level[1], below[0], below[1] = cursor + 1, level[0] - cursor - 1, -1
        for index in range(below[0]):
            other = allowed[cursor + 1 + index]
            below[2 + index] = other if other >= 0 else ~other
        for word in range(words):
            left[words + word] = left[word] & ~flat[allowed[cursor] * words + word]
        counters[DEPTH] += 1
    return RUNNING


@inner
def _sort_cuts(keys: Pointer, count: int, budget: int, needed: int) -> int:
    """Turn keys into cuts, largest first. Return how many could start a run of `budget` that cuts `needed` items."""
    sort(keys, count)
    hopeful, run = 0, 0
    for index in range(count - 1, -1, -1):
        run += (keys[index + budget] // PLACES if index + budget < count else 0) - keys[index] // PLACES
        hopeful += run >= needed
    for index in range(count):
        keys[index] %= PLACES
    return hopeful


@inner
def _put_pair_first(
    cuts: Words, words: int, height: int, left: Words, level: Ints, others: Ints, scratch: Words,
    pairs: Ints, counters: Ints,
) -> None:  # fmt: skip
    """Find the two items in the fewest allowed cuts. Move those cuts to the front, and complement the others."""
    allowed, rest, best, planes = at(level, 2), scratch, at(scratch, words), at(scratch, 2 * words)
    clear(planes, height * words)
    for word in range(words):
        rest[word] = left[word]
        for index in range(level[0]):
            add_to_counts(planes, words, word, left[word] & cuts[allowed[index] * words + word])
    one = least_counted(planes, height, words, rest, best)
    rest[one >> 6] &= ~bit(one)
    two = least_counted(planes, height, words, rest, best)
    if len(pairs):
        pairs[counters[PAIRS]], pairs[counters[PAIRS] + 1] = one, two
        counters[PAIRS] += 2
    front, back = 0, 0
    for index in range(level[0]):
        cut = allowed[index]
        if has(at(cuts, cut * words), one) or has(at(cuts, cut * words), two):
            allowed[front] = cut
            front += 1
        else:
            others[back] = ~cut
            back += 1
    for index in range(back):
        allowed[front + index] = others[index]
    counters[WORK] += level[0] * 4 * words
