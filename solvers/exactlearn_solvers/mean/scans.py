"""Lower bounds that need no search: that of the best conceivable tree, and the same after one real query."""

from typing import Any

from exactlearn_solvers.bits.intrinsics import Pointer, at
from exactlearn_solvers.bits.lanes import (
    LANES,
    add_if_above,
    add_if_equal,
    counters,
    first_lane,
    load,
    prefetch,
    smallest,
    store,
)
from exactlearn_solvers.bits.sets import NONE
from exactlearn_solvers.mean.layout import INFINITE, MAX_PAIRED, Space, View
from exactlearn_solvers.runtime.jit import inner


@inner
def fill_steps(steps: Pointer, size: int, branches: int, can_win: bool) -> None:
    """Set `steps[r]` to what item r + 1 adds to the total depth of the best tree with so many branches."""
    steps[0] = 0
    depth, width, used = 0, 1, 0
    for rank in range(1, size):
        if can_win:  # Each node holds an item.
            used += 1
            if used == width:
                depth, width, used = depth + 1, width * branches, 0
            steps[rank] = depth
        else:  # Each leaf in turn moves down, and gets `branches - 1` siblings.
            steps[rank] = depth + 1 + (used % (branches - 1) == 0)
            used += 1
            if used == width * (branches - 1):
                depth, width, used = depth + 1, width * branches, 0


@inner
def tree_bound(space: Space, items: Pointer, size: int, branches: int) -> int:
    """The total of the best tree with so many branches: Huffman's, or with wins the heaviest items nearest the root."""
    weights, total = space.weights, 0
    if space.win != NONE:
        depth, width, left = 1, branches, branches
        for i in range(1, size):
            if not left:
                depth, width, left = depth + 1, width * branches, width * branches
            total += depth * weights[items[i]]
            left -= 1
        return total
    merged, head, tail, leaf = space.spare, 0, 0, size - 1
    taken = (size - 2) % (branches - 1) + 2
    while leaf + tail - head > 0:
        weight = 0
        for _ in range(taken):
            if leaf >= 0 and (head == tail or weights[items[leaf]] <= merged[head]):
                weight += weights[items[leaf]]
                leaf -= 1
            else:
                weight += merged[head]
                head += 1
        merged[tail] = weight
        tail, taken, total = tail + 1, branches, total + weight
    return total


@inner
def _loss(space: Space, codes: Pointer, rows: Pointer, items: Pointer, size: int) -> int:
    """How many items lie outside a query's largest part."""
    sizes, largest = at(space.sizes, 0), 0
    for i in range(size):
        sizes[codes[rows[items[i]]]] += 1
    for i in range(size):
        largest = max(largest, sizes[codes[rows[items[i]]]])
        sizes[codes[rows[items[i]]]] = 0
    return size - largest


@inner
def chain_bound(space: Space, view: View, items: Pointer, size: int, known: int) -> int:
    """What the lightest items pay while each query rules out only so many, or `known` if that is no less."""
    most, total = 0, known
    for place in range(len(view.queries)):
        loss = _loss(space, at(view.codes, place), at(view.rows, 0), items, size)
        if loss > most:
            most, total = loss, 0
            for i in range(size):
                total += space.weights[items[i]] * (min(i, size - 2) // most + 1)
            if total <= known:
                return known
    return total


@inner
def _add_counters(space: Space, costs: Any, weight: int) -> None:
    octets, bounds = at(space.octets, 0), at(space.bounds, 0)
    store(octets, costs)
    for lane in range(LANES):
        bounds[lane] += weight * (octets[lane] - 1)


@inner
def _least(bounds: Pointer) -> int:
    least = INFINITE
    for lane in range(LANES):
        least = min(least, bounds[lane])
    return least


@inner
def _by_pairs(
    space: Space, view: View, first: int, items: Pointer, size: int, jumps: int, weight: int, cutoff: int,
    enough: int,
) -> tuple[int, int, int]:  # fmt: skip
    """Bound a vector of queries. An item's rank in its part is the number of earlier items with its reply.

    Return the least bound, its lane and the most branches. The lane is `NONE` if the bounds are in `space.bounds`.
    It ends as soon as no bound can be below `enough`.
    """
    codes, block, rows = at(view.codes, first), at(space.block, 0), at(view.rows, 0)
    weights, changes, bounds = at(space.weights, 0), at(space.spare, 0), at(space.bounds, 0)
    can_win, first_step, deepest = first < view.winning, space.steps[1], space.steps[size]
    # Costs start at one, since a win takes one off. They count items of the weight `unit`, until a byte is full.
    costs, unbranched, unit, room, is_spilled = counters(1), counters(0), weights[items[0]], 254, False
    for i in range(size):
        store(at(block, i * LANES), load(at(codes, rows[items[i]])))
    for i in range(size):
        prefetch(at(codes, rows[items[i]] + LANES))
        if i & 7 == 7:
            so_far = _least(bounds) if is_spilled else weight
            if so_far + unit * (smallest(costs) - 1 - can_win) >= enough:
                for j in range(i, size):
                    prefetch(at(codes, rows[items[j]] + LANES))
                return enough, 0, size - smallest(unbranched)
        if weights[items[i]] != unit or room < deepest:
            for lane in range(0 if is_spilled else LANES):
                bounds[lane] = weight
            _add_counters(space, costs, unit)
            costs, unit, room, is_spilled = counters(1), weights[items[i]], 254, True
        room -= deepest
        own, ranks = load(at(block, i * LANES)), counters(0)
        for j in range(i):
            ranks = add_if_equal(ranks, own, load(at(block, j * LANES)), 1)
        costs, unbranched = add_if_above(costs, ranks, 0, first_step), add_if_above(unbranched, ranks, 0, 1)
        for jump in range(jumps):
            if changes[2 * jump] >= i:
                break
            costs = add_if_above(costs, ranks, changes[2 * jump], changes[2 * jump + 1])
        if can_win:
            costs, unbranched = add_if_equal(costs, own, space.win, -1), add_if_equal(unbranched, own, space.win, 1)
    branches = size - smallest(unbranched)
    if not is_spilled:
        least = smallest(costs)
        if weight + unit * (least - 1) >= cutoff:
            return weight + unit * (least - 1), first_lane(costs, least), branches
        for lane in range(LANES):
            bounds[lane] = weight
    _add_counters(space, costs, unit)
    return (enough, 0, branches) if _least(bounds) >= enough else (0, NONE, branches)


@inner
def _by_tallies(space: Space, view: View, first: int, lanes: int, items: Pointer, size: int, weight: int) -> int:
    """Leave the bounds of a vector of queries in `space.bounds`, and return the most branches."""
    tallies, bounds, steps = at(space.tallies, 0), at(space.bounds, 0), at(space.steps, 0)
    labels, win, most = space.labels, space.win, 0
    for place in range(lanes * labels):
        tallies[place] = 0
    for lane in range(lanes):
        bounds[lane] = weight
    for i in range(size):
        codes, own = at(view.codes, view.rows[items[i]] + first), space.weights[items[i]]
        prefetch(at(codes, LANES))
        for lane in range(lanes):
            place = lane * labels + codes[lane]
            bounds[lane] += own * (steps[tallies[place]] - (codes[lane] == win))
            tallies[place] += 1
    for lane in range(lanes):
        branches = 0
        for label in range(labels):
            branches += (tallies[lane * labels + label] > 0) & (label != win)
        most = max(most, branches)
    return most


@inner
def scan(space: Space, view: View, items: Pointer, size: int, branches: int, cutoff: int) -> tuple[int, ...]:
    """Bound each query by the sizes of its parts, and list those below `cutoff` in `space.keys`.

    No query has more than `branches` parts, a win aside. Return the least bound, its query, a new such number of
    branches, the length of the list, and the work done. Without a cutoff, it ends once no bound can be less.
    """
    steps, changes, bounds, keys = at(space.steps, 0), at(space.spare, 0), at(space.bounds, 0), at(space.keys, 0)
    floor, weight, jumps, deepest = tree_bound(space, items, size, branches), 0, 0, 1
    fill_steps(steps, size, branches, space.win != NONE)
    for i in range(size):
        weight += space.weights[items[i]]
        deepest = max(deepest, steps[i])
        if i > 1 and steps[i] != steps[i - 1]:
            changes[2 * jumps], changes[2 * jumps + 1] = i - 1, steps[i] - steps[i - 1]
            jumps += 1
    steps[size] = deepest
    least, best, most, listed = INFINITE, 0, 0, 0
    for first in range(0, len(view.queries), LANES):
        if not cutoff and least <= (floor if first < view.winning else max(floor, weight)):
            return max(least, floor), view.queries[best], branches, 0, work_of(size, first)
        lanes, bound, lane = min(LANES, len(view.queries) - first), 0, NONE
        if size <= MAX_PAIRED:
            bound, lane, found = _by_pairs(space, view, first, items, size, jumps, weight, cutoff, max(least, cutoff))
        else:
            found = _by_tallies(space, view, first, lanes, items, size, weight)
        most = max(most, found)
        if lane != NONE:
            if bound < least:
                least, best = bound, first + lane
            continue
        for lane in range(lanes):
            if bounds[lane] < least:
                least, best = bounds[lane], first + lane
            keys[2 * listed], keys[2 * listed + 1] = bounds[lane], view.queries[first + lane]
            listed += bounds[lane] < cutoff
    return max(least, floor), view.queries[best], min(most, branches), listed, work_of(size, len(view.queries))


@inner
def work_of(size: int, queries: int) -> int:
    """The work of a scan, in steps of roughly a nanosecond."""
    return 50 + (queries + LANES) * size * (min(size, MAX_PAIRED) + 12) // (4 * LANES)
