"""Whether `budget` queries can hit every gap, by branch and bound.

A node has chosen some queries and *struck* others: no minimum hitting set within the budget adds a struck query to the
chosen ones. With `left` queries to go, the rules are these.

- Branch. Choose a query of the unhit gap that has the fewest unstruck ones. If that fails, strike it.
- Orbits. With a query that failed, strike its images under symmetries that fix each chosen query.
- Dominance. Below a query, and beside it once it has failed, strike those that hit no unhit gap which it misses.
- Disjoint gaps. A node fails if an unhit gap is all struck, or if more than `left` of them share no unstruck query.
  If just `left` do, strike the queries outside them.
- Last query. It must lie in every unhit gap.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactlearn_solvers.bits.intrinsics import ONE, ZERO, Pointer, at, bit, lowest, popcount
from exactlearn_solvers.bits.sets import NONE, Ints, Words, pack
from exactlearn_solvers.games.game import Permutations
from exactlearn_solvers.runtime.jit import inner, kernel
from exactlearn_solvers.runtime.limits import LimitReached
from exactlearn_solvers.separating.reduction import Hitting
from exactlearn_solvers.separating.swaps import add_weight
from exactlearn_solvers.symmetry.groups import SAMPLES, point_orbits, stabiliser

DEPTH, WORK, FOUND = range(3)
SYMMETRIC_DEPTHS = 64
FEW_LEFT = 3  # With no more queries to go, trying them all is quicker than choosing well.
RANKED_GAPS = 1024


class Stack(NamedTuple):
    """The arrays from `chosen` on have a row per depth."""

    gaps: Words
    tallies: Ints
    sizes: NDArray[np.int32]
    scratch: Words
    generators: Permutations
    counters: Ints
    lists: NDArray[np.int32]  # The unhit gaps of each depth in turn.
    chosen: Ints
    ends: Ints  # Depth d has `lists[ends[d]:ends[d + 1]]`.
    allowed: Words  # The unstruck queries.
    groups: Ints  # The range of `generators` that fix the chosen queries.
    orbits: Ints


class Branching:
    """A search that can be paused."""

    def __init__(self, problem: Hitting, group: Permutations, budget: int, memory: int) -> None:
        (count, words), queries, depths = problem.gaps.shape, len(problem.hits), budget + 2
        if 4 * count * depths > memory:
            raise LimitReached("the search's stack does not fit the memory limit")
        self.budget = budget
        self._stack = stack = Stack(
            gaps=problem.gaps,
            tallies=np.empty(queries + 2, np.int64),
            sizes=np.empty(count, np.int32),
            scratch=np.empty(words, np.uint64),
            generators=np.empty((len(group) + SAMPLES * SYMMETRIC_DEPTHS, queries), np.int32),
            counters=np.array([0, 0, NONE]),
            lists=np.empty(count * depths, np.int32),
            chosen=np.empty(depths, np.int64),
            ends=np.zeros(depths + 1, np.int64),
            allowed=np.empty((depths, words), np.uint64),
            groups=np.zeros((depths, 2), np.int64),
            orbits=np.empty((SYMMETRIC_DEPTHS, queries), np.int64),
        )
        stack.lists[:count], stack.ends[1] = np.arange(count), count
        stack.allowed[0] = pack(np.ones(queries, bool))
        stack.generators[: len(group)], stack.groups[0, 1] = group, len(group)
        stack.orbits[0] = point_orbits(stack.generators[: len(group)], 0, queries)

    @property
    def work(self) -> int:
        return self._stack.counters.item(WORK)

    @property
    def has_failed(self) -> bool:
        return self._stack.counters.item(DEPTH) < 0

    def advance(self, steps: int) -> Ints | None:
        """Go on for about `steps`, and return a hitting set if one turns up."""
        _advance(self._stack, self.budget, self.work + steps)
        size = self._stack.counters[FOUND]
        return None if size == NONE else self._stack.chosen[:size]


class Node(NamedTuple):
    """One depth of the `Stack`, as pointers."""

    gaps: Pointer
    words: int
    listed: Pointer
    size: int
    allowed: Pointer
    scratch: Pointer
    counters: Pointer


@inner
def _node(stack: Stack, depth: int) -> Node:
    words, first = stack.gaps.shape[1], stack.ends[depth]
    return Node(
        gaps=at(stack.gaps, 0),
        words=words,
        listed=at(stack.lists, first),
        size=stack.ends[depth + 1] - first,
        allowed=at(stack.allowed, depth * words),
        scratch=at(stack.scratch, 0),
        counters=at(stack.counters, 0),
    )


@kernel
def _advance(stack: Stack, budget: int, until: int) -> None:
    counters = stack.counters
    while _until_symmetric(stack, budget, until):
        depth = counters[DEPTH]
        first, last = stack.groups[depth - 1]
        group = stack.generators[first:last]
        fixing = stabiliser(group, group, stack.chosen[depth - 1])
        for index in range(len(fixing)):
            for query in range(group.shape[1]):
                stack.generators[last + index, query] = fixing[index, query]
        stack.groups[depth, 0], stack.groups[depth, 1] = last, last + len(fixing)
        for query, leader in enumerate(point_orbits(fixing, 0, group.shape[1])):
            stack.orbits[depth, query] = leader
        counters[WORK] += 2 * SAMPLES * group.size


@inner
def _until_symmetric(stack: Stack, budget: int, until: int) -> bool:
    """Search on, and return True at a new node that needs a stabiliser, since finding one allocates."""
    counters, groups = stack.counters, stack.groups
    while counters[DEPTH] >= 0 and counters[WORK] < until:
        depth = counters[DEPTH]
        node, left = _node(stack, depth), budget - depth
        if not node.size:
            counters[FOUND] = depth
            return False
        if left > FEW_LEFT:
            _sort(node, stack.sizes, stack.tallies)
        pivot = _examine(node, left)
        if pivot != NONE and left == 2 and _last_two(node, pivot, at(stack.chosen, depth)):
            counters[FOUND] = depth + 2
            return False
        if pivot == NONE or left == 2:
            counters[DEPTH] -= 1
            continue
        query = stack.chosen[depth] = _busiest(node, pivot, RANKED_GAPS if left > FEW_LEFT else 1, stack.tallies)
        stack.ends[depth + 2] = stack.ends[depth + 1] + _descend(node, query)
        counters[DEPTH] += 1
        groups[depth + 1, 0] = groups[depth + 1, 1] = 0
        if groups[depth, 0] < groups[depth, 1]:
            # The child has its own copy, and this node is seen again only if the child fails.
            orbits, images = stack.orbits[depth], 0
            for other in range(len(orbits)):
                if orbits[other] == orbits[query]:
                    node.allowed[other >> 6] &= ~bit(other)
                    images += 1
            if left > FEW_LEFT and depth + 1 < SYMMETRIC_DEPTHS:
                if images > 1:
                    return True
                groups[depth + 1, 0], groups[depth + 1, 1] = groups[depth, 0], groups[depth, 1]
                for other in range(len(orbits)):
                    stack.orbits[depth + 1, other] = orbits[other]
    return False


@inner
def _sort(node: Node, sizes: NDArray[np.int32], places: Ints) -> None:
    """Put the gaps with the fewest unstruck queries first, which gives more disjoint ones."""
    words, copy = node.words, at(node.listed, node.size)
    node.counters[WORK] += len(places) + node.size * (4 + words)
    for size in range(len(places)):
        places[size] = 0
    for place in range(node.size):
        copy[place] = node.listed[place]
        sizes[place] = size = _size(node, copy[place])
        places[size + 1] += 1
    for size in range(1, len(places)):
        places[size] += places[size - 1]
    for place in range(node.size):
        node.listed[places[sizes[place]]] = copy[place]
        places[sizes[place]] += 1


@inner
def _size(node: Node, gap: int) -> int:
    size = 0
    for word in range(node.words):
        size += popcount(node.gaps[gap * node.words + word] & node.allowed[word])
    return size


@inner
def _examine(node: Node, left: int) -> int:
    """Return the gap to branch on, or `NONE` if the node fails."""
    words, allowed, used = node.words, node.allowed, node.scratch
    node.counters[WORK] += 32 + 2 * node.size * words
    for word in range(words):
        used[word] = ZERO
    pivot, smallest, disjoint = NONE, 64 * words + 1, 0
    for place in range(node.size):
        gap = at(node.gaps, node.listed[place] * words)
        size, shared = popcount(gap[0] & allowed[0]), gap[0] & used[0]
        for word in range(1, words):
            size += popcount(gap[word] & allowed[word])
            shared |= gap[word] & used[word]
        if not shared:
            disjoint += 1
            if disjoint > left or not size:
                return NONE
            for word in range(words):
                used[word] |= gap[word] & allowed[word]
        if size < smallest:
            pivot, smallest = node.listed[place], size
    for word in range(words if disjoint == left else 0):
        allowed[word] &= used[word]
    return pivot


@inner
def _busiest(node: Node, pivot: int, ranked: int, loads: Ints) -> int:
    """The unstruck query of the pivot that hits the most of the first `ranked` gaps, where small gaps count more."""
    words, among, best = node.words, node.scratch, NONE
    for word in range(words):
        among[word] = node.gaps[pivot * words + word] & node.allowed[word]
        if ranked == 1 and among[word]:
            return 64 * word + lowest(among[word])
    for query in range(len(loads)):
        loads[query] = 0
    add_weight(at(loads, 0), among, among, words, 1)
    for place in range(min(node.size, ranked)):
        gap, size = at(node.gaps, node.listed[place] * words), _size(node, node.listed[place])
        node.counters[WORK] += add_weight(at(loads, 0), gap, among, words, 2**30 // (size * size))
    for query in range(len(loads)):
        if best == NONE or loads[query] > loads[best]:
            best = query
    return best


@inner
def _descend(node: Node, query: int) -> int:
    """Give the child the gaps that `query` misses, and return how many. Strike the queries that hit none of them."""
    words, count = node.words, 0
    missed, column = at(node.listed, node.size), at(node.gaps, query >> 6)
    for place in range(node.size):
        missed[count] = gap = node.listed[place]
        count += not column[gap * words] & bit(query)
    for word in range(words):
        idle, place = node.allowed[word], 0
        while idle and place < count:
            idle &= ~node.gaps[missed[place] * words + word]
            place += 1
        node.allowed[word] = node.allowed[words + word] = node.allowed[word] ^ idle
    return count


@inner
def _last_two(node: Node, pivot: int, chosen: Pointer) -> bool:
    """Look for a query of the pivot, and another that lies in every gap which the first misses."""
    words, common = node.words, node.scratch
    for own in range(words):
        firsts = node.gaps[pivot * words + own] & node.allowed[own]
        while firsts:
            first = lowest(firsts)
            firsts &= firsts - ONE
            for word in range(words):
                common[word] = node.allowed[word]
            some, place = ONE, 0
            while some and place < node.size:
                gap = at(node.gaps, node.listed[place] * words)
                place += 1
                if not gap[own] & bit(first):
                    some = ZERO
                    for word in range(words):
                        common[word] &= gap[word]
                        some |= common[word]
            node.counters[WORK] += place * (4 + words // 4)
            for word in range(words if some else 0):
                if common[word]:
                    chosen[0], chosen[1] = 64 * own + first, 64 * word + lowest(common[word])
                    return True
            node.allowed[own] ^= bit(first)
    return False
