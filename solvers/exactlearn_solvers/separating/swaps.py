"""Small hitting sets by local search: build one greedily, then swap queries, weighting the gaps that stay unhit."""

import numpy as np

from exactlearn_solvers.bits.intrinsics import FULL, ONE, ZERO, Pointer, at, bit, lowest, popcount
from exactlearn_solvers.bits.sets import NONE, Ints, Words
from exactlearn_solvers.runtime.jit import inner, lean_kernel
from exactlearn_solvers.separating.reduction import Hitting

SIZE, CLOCK = range(2)


class Swaps:
    """A walk that can be paused."""

    def __init__(self, problem: Hitting) -> None:
        self._problem = problem
        queries, words = problem.hits.shape
        self._weights = np.ones(len(problem.gaps), np.int64)
        self._per_query = np.zeros((3, queries), np.int64)
        self._per_gap = np.empty((2, words), np.uint64)
        self._counters = np.zeros(2, np.int64)

    def advance(self, budget: int, steps: int) -> Ints | None:
        """Go on for about `steps`, and return at most `budget` queries that hit every gap, if they turn up."""
        gaps, hits = self._problem.gaps, self._problem.hits
        found = _walk(gaps, hits, self._weights, self._per_query, self._per_gap, self._counters, budget, steps)
        return self._per_query[0, : self._counters[SIZE]].copy() if found else None


@lean_kernel
def _walk(
    gaps: Words, hits: Words, weights: Ints, per_query: Ints, per_gap: Words, counters: Ints, budget: int, steps: int
) -> bool:
    chosen, moved, gains = per_query[0], per_query[1], per_query[2]
    unhit, once = per_gap[0], per_gap[1]
    while steps > 0:
        size = counters[SIZE]
        counters[CLOCK] += 1
        missed = _tally(hits, chosen[:size], len(gaps), unhit, once)
        steps -= 64 + 4 * size * len(once)
        if not missed and size <= budget:
            return True
        if size >= budget and size:
            place, work = _cheapest(hits, chosen[:size], once, weights, moved, counters[CLOCK])
            query = chosen[place]
            chosen[place] = chosen[size - 1]
            counters[SIZE] -= 1
        else:
            query, work = _best_addition(gaps, unhit, missed, weights, gains, moved, counters[CLOCK])
            for word in range(len(unhit)):
                left = unhit[word] & ~hits[query, word] if size + 1 == budget else ZERO
                while left:
                    weights[64 * word + lowest(left)] += 1
                    left &= left - ONE
            chosen[size] = query
            counters[SIZE] += 1
        moved[query] = counters[CLOCK]
        steps -= work
    return False


@inner
def _tally(hits: Words, chosen: Ints, count: int, unhit: Words, once: Words) -> int:
    """Mark the gaps that no chosen query hits and those that just one does. Return how many are unhit."""
    words, missed = len(unhit), 0
    for word in range(words):
        unhit[word], once[word] = FULL, ZERO
    if count & 63:
        unhit[words - 1] = bit(count) - ONE
    for query in chosen:
        own = at(hits, query * words)
        for word in range(words):
            once[word] = (once[word] & ~own[word]) | (unhit[word] & own[word])
            unhit[word] &= ~own[word]
    for word in range(words):
        missed += popcount(unhit[word])
    return missed


@inner
def _cheapest(hits: Words, chosen: Ints, once: Words, weights: Ints, moved: Ints, clock: int) -> tuple[int, int]:
    """The place of the query that alone hits the least weight, other than one just added, and the work done."""
    best, least, work = 0, 2**62, 0
    for place, query in enumerate(chosen):
        loss = 0
        for word in range(len(once)):
            own = hits[query, word] & once[word]
            work += 2 * popcount(own)
            while own:
                loss += weights[64 * word + lowest(own)]
                own &= own - ONE
        is_better = loss < least or (loss == least and moved[query] < moved[chosen[best]])
        if is_better and moved[query] != clock - 1:
            best, least = place, loss
    return best, work


@inner
def _best_addition(
    gaps: Words, unhit: Words, missed: int, weights: Ints, gains: Ints, moved: Ints, clock: int
) -> tuple[int, int]:
    """The query of one unhit gap that hits the most unhit weight, other than one just dropped, and the work done."""
    words, turn, target = gaps.shape[1], (clock * 2654435761 >> 12) % missed, 0
    for word in range(len(unhit)):
        rest = unhit[word]
        while rest and turn >= 0:
            target, turn = 64 * word + lowest(rest), turn - 1
            rest &= rest - ONE
    best, work = NONE, len(gains)
    for query in range(len(gains)):
        gains[query] = 0
    for word in range(len(unhit)):
        rest = unhit[word]
        while rest:
            gap = 64 * word + lowest(rest)
            work += add_weight(at(gains, 0), at(gaps, gap * words), at(gaps, target * words), words, weights[gap])
            rest &= rest - ONE
    for query in range(len(gains)):
        if gains[query] and moved[query] == clock - 1:
            gains[query] = 1
        if gains[query] and (best == NONE or (gains[query], -moved[query]) > (gains[best], -moved[best])):
            best = query
    return best, work


@inner
def add_weight(loads: Pointer, gap: Pointer, among: Pointer, words: int, weight: int) -> int:
    """Add to the load of each query that is in both sets, and return the work done."""
    work = 4
    for word in range(words):
        queries, own = gap[word] & among[word], at(loads, 64 * word)
        work += 1 + popcount(queries)
        while queries:
            own[lowest(queries)] += weight
            queries &= queries - ONE
    return work
