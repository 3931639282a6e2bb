"""The weighted bound. Give each unhit gap a weight, and call the weight of the gaps that hold a query its *load*.

A hitting set's loads add up to the total weight at least. So it has at least (total weight - the excess of all loads
over `UNIT`) / `UNIT` queries, and a query whose load is short of `UNIT` adds its shortfall to that. Any weights are
sound, and the sums are of integers. Subgradient steps look for good ones, from those of the node before.
"""

from exactlearn_solvers.bits.intrinsics import ONE, ZERO, Pointer, at, bit, lowest, popcount
from exactlearn_solvers.bits.sets import Ints, Words
from exactlearn_solvers.runtime.jit import inner

UNIT = 2**24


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


@inner
def weigh(
    gaps: Words, listed: Pointer, count: int, allowed: Pointer, left: int, rounds: int,
    weights: Ints, slopes: Ints, loads: Ints, heavy: Words,
) -> tuple[bool, int]:  # fmt: skip
    """Strike from `allowed` the queries that the bound rules out. Return whether `left` may do, and the work done."""
    words, work = gaps.shape[1], 0
    total, best, pace, stalled = 0, 0, 1.0, 0
    for query in range(len(loads)):
        loads[query] = 0
    for place in range(count):
        gap = listed[place]
        if weights[gap]:
            total += weights[gap]
            work += add_weight(at(loads, 0), at(gaps, gap * words), allowed, words, weights[gap])
    for _ in range(rounds):
        bound = total
        for word in range(words):
            heavy[word] = ZERO
        for query in range(len(loads)):
            if loads[query] > UNIT and allowed[query >> 6] & bit(query):
                bound -= loads[query] - UNIT
                heavy[query >> 6] |= bit(query)
        if bound > left * UNIT:
            return False, work
        for query in range(len(loads)):
            if bound + UNIT - loads[query] > left * UNIT:
                allowed[query >> 6] &= ~bit(query)
        stalled = 0 if bound > best else stalled + 1
        best = max(best, bound)
        if stalled == 4:
            pace, stalled = pace / 2, 0
        norm = 1
        for place in range(count):
            queries, slope = at(gaps, listed[place] * words), 1
            for word in range(words):
                slope -= popcount(queries[word] & heavy[word])
            slopes[place] = slope if weights[listed[place]] else max(slope, 0)
            norm += slopes[place] ** 2
        step = int(min(pace * ((left + 1) * UNIT - bound) / norm, UNIT))
        work += 2 * count * words + 2 * len(loads)
        for place in range(count):
            if slopes[place]:
                gap = listed[place]
                change = min(max(step * slopes[place], -weights[gap]), UNIT - weights[gap])
                weights[gap] += change
                total += change
                work += add_weight(at(loads, 0), at(gaps, gap * words), allowed, words, change)
    return True, work
