"""Branch and bound for the total of a set: the least sum, over its items, of weight times queries.

One item has the total 0. For more, it is the least over the queries that split the set of: the set's weight, less
that of an item against which the query wins, plus the totals of the parts. So every item's winning query is free.

The search prunes by these rules alone.

1. Trees. If no query has more than b parts on a set (a win aside), it has no more on a subset. That subset's total is
   then at least that of the best tree with b branches (`tree_bound`). A scan puts a bound in its place that is the same
   for equal weights and never more: the sum of each item's weight times what it adds to that tree's total depth.
2. Chains. Without wins: if no query leaves more than k items outside its largest part, some n - jk items of the n are
   still together after j queries, and they weigh no less than the lightest (`chain_bound`).
3. Sums. A query is refuted once its own cost and the lower bounds of its parts reach the budget.
4. Repeats. Of the queries that split a set alike, one is enough, there and on its subsets.
5. Symmetry. Of an orbit of queries under a group that keeps the game, the weights and the set, one is enough.

Bounds of parts come in passes of rising cost: by rule 1; from the table, or by a scan and rule 2; by a search for each
part's share of what is missing; and by a search for all of it.
"""

from typing import Any, NamedTuple

import numpy as np

from exactlearn_solvers.bits.intrinsics import Pointer, at
from exactlearn_solvers.bits.sets import NONE, Ints
from exactlearn_solvers.games.game import Permutations
from exactlearn_solvers.games.memo import RING, SLOTS, STORED, TOP, UNKNOWN, recall, remember
from exactlearn_solvers.games.teamwork import is_dealt, mark
from exactlearn_solvers.mean.layout import INFINITE, Space, View
from exactlearn_solvers.mean.scans import chain_bound, scan, tree_bound
from exactlearn_solvers.mean.views import view_of
from exactlearn_solvers.runtime.callbacks import call_back
from exactlearn_solvers.runtime.jit import allocating, inner, kernel, lean_kernel
from exactlearn_solvers.runtime.stoppable import STEPS, Counters, spent
from exactlearn_solvers.symmetry.groups import point_orbits, stabiliser

STOPPED, NO_ROOM, CROWDED = -1, -2, -3  # In place of a total.
START, SIZE, LOWER, NOTE, PART = range(5)  # The fields of a part.
# A note holds a query, and above it the most branches of the set. Without branches, the query achieves the bound.
QUERY = 2**31 - 1
MARK, NUMBER, AMONG, LEVEL = range(4)
MAX_DEPTH = 1000
FEW = 5  # Items, up to which a scan is quicker than the table.
VIEW_WORK, GROUP_WORK = 8, 30  # The steps per cell and per point after which a view or a stabiliser is worth making.


class Effort(NamedTuple):
    width: int  # How many queries each set tries. With few, totals are only upper bounds.
    toll: int  # The least room that a level takes, which limits the depth.
    may_grow: bool  # Whether to return `CROWDED` rather than let the table forget.
    meeting: int  # The address of a `Callback` that meets the team, or 0. It is told the depth,
    gap: int  # every so many steps,
    path: Ints  # and finds here, after the step of its next call, a `MARK`, `NUMBER` and `AMONG` per level.


@inner
def note_of(query: int, branches: int) -> int:
    return query | branches << 31


@inner
def split(space: Space, items: Pointer, size: int, query: int, members: Pointer, parts: Pointer) -> tuple[int, int]:
    """List the parts of several items, smallest first, and return their number and the query's own cost."""
    codes, sizes, replies = at(space.codes, query), at(space.sizes, 0), at(space.spare, 0)
    count, cost = 0, 0
    for i in range(size):
        reply = replies[i] = codes[items[i] * space.stride]
        cost += space.weights[items[i]] * (reply != space.win)
        sizes[reply] += 1
        replies[size + count] = reply
        count += sizes[reply] == 2
    found = at(replies, size)
    for k in range(1, count):
        reply, place = found[k], k
        while place and sizes[found[place - 1]] > sizes[reply]:
            found[place] = found[place - 1]
            place -= 1
        found[place] = reply
    end = 0
    for k in range(count):  # From here on, a size below zero is the next free place.
        parts[k * PART + START], parts[k * PART + SIZE] = end, sizes[found[k]]
        sizes[found[k]], end = ~end, end + sizes[found[k]]
    for i in range(size):
        place = sizes[replies[i]]
        members[~place if place < 0 else size] = items[i]
        sizes[replies[i]] = place - (place < 0)
    for i in range(size):
        sizes[replies[i]] = 0
    return count, cost


@inner
def _splits(space: Space, items: Ints, query: int) -> bool:
    codes, differs = at(space.codes, query), False
    for item in items:
        differs |= codes[item * space.stride] != codes[items[0] * space.stride]
    return differs


@inner
def _plain_total(space: Space, items: Pointer, size: int, query: int) -> int:
    """The total that a query achieves if it leaves no three items together, and else `INFINITE`."""
    codes, sizes, total = at(space.codes, query), at(space.sizes, 0), 0
    is_plain = True
    for i in range(size):
        reply, weight = codes[items[i] * space.stride], space.weights[items[i]]
        total += weight * (reply != space.win)
        if sizes[reply] > 0:
            total += weight + (space.weights[sizes[reply] - 1] if space.win == NONE else 0)
        is_plain &= sizes[reply] >= 0 and (size > 2 or not sizes[reply])
        sizes[reply] = -1 if sizes[reply] else items[i] + 1
    for i in range(size):
        sizes[codes[items[i] * space.stride]] = 0
    return total if is_plain else INFINITE


@inner
def probe(
    space: Space, view: View, memo: Pointer, items: Pointer, size: int, branches: int, progress: Counters
) -> tuple[int, int]:
    """Return a set's lower bound and its note, from the table or by a scan."""
    if size > FEW:
        lower, note, _ = recall(memo, items, size, INFINITE, items)
        progress[STEPS] += 100
        if lower != UNKNOWN:
            return lower, note
    lower, query, branches, _, work = scan(space, view, items, size, branches, 0)
    progress[STEPS] += work
    if size > FEW and space.win == NONE:
        lower = chain_bound(space, view, items, size, lower)
    note = note_of(query, 0 if _plain_total(space, items, size, query) == lower else branches)
    if size > FEW:
        remember(memo, items, size, lower, note, items, 0)
    return lower, note


@inner
def _bound_parts(
    space: Space, view: View, memo: Pointer, members: Pointer, parts: Pointer, count: int, branches: int, slack: int,
    progress: Counters,
) -> int:  # fmt: skip
    """The passes before search. Return the sum of the parts' bounds, as soon as it reaches `slack`."""
    total = 0
    for k in range(count):
        part = at(parts, k * PART)
        part[LOWER], part[NOTE] = tree_bound(space, at(members, part[START]), part[SIZE], branches), 0
        total += part[LOWER]
    for k in range(count - 1, -1, -1):
        part = at(parts, k * PART)
        if total >= slack or part[SIZE] == 2:
            break
        lower, part[NOTE] = probe(space, view, memo, at(members, part[START]), part[SIZE], branches, progress)
        total += max(lower - part[LOWER], 0)
        part[LOWER] = max(lower, part[LOWER])
    return total


@inner
def _share(parts: Pointer, count: int, slack: int) -> int:
    """The first part's share of the slack, by size among the open parts. The last steps to a total cost the most."""
    size, rest = parts[SIZE], 0
    for k in range(count):
        rest += parts[k * PART + SIZE] * (parts[k * PART + NOTE] > QUERY)
    return slack // rest * size + (slack % rest * size + rest - 1) // rest


@inner
def _sift(heap: Pointer, count: int, place: int) -> None:
    """Move a pair down a heap of (bound, query) pairs."""
    bound, query = heap[2 * place], heap[2 * place + 1]
    while 2 * place + 1 < count:
        child = 2 * place + 1
        child += child + 1 < count and heap[2 * child + 2] < heap[2 * child]
        if heap[2 * child] >= bound:
            break
        heap[2 * place], heap[2 * place + 1], place = heap[2 * child], heap[2 * child + 1], child
    heap[2 * place], heap[2 * place + 1] = bound, query


@allocating
def _heap_of(keys: Ints, count: int) -> Ints:
    heap = np.empty(2 * count, np.int64)
    for place in range(2 * count):
        heap[place] = keys[place]
    for place in range(count // 2 - 1, -1, -1):
        _sift(at(heap, 0), count, place)
    return heap


@allocating
def _action(space: Space, group: Permutations, items: Ints, query: int) -> Permutations:
    """How a group that keeps a set and a query moves the query's replies."""
    action = np.empty((len(group), space.labels), np.int32)
    for generator in range(len(group)):
        for reply in range(space.labels):
            action[generator, reply] = reply
        for item in items:
            image = group[generator, item]
            action[generator, space.codes[item * space.stride + query]] = space.codes[image * space.stride + query]
    return action


@kernel
def group_below(space: Space, group: Permutations, items: Ints, query: int, item: int) -> Permutations:
    """The symmetry of the part that holds `item`, from a group that keeps the set and the query."""
    reply: Any = np.int64(space.codes[item * space.stride + query])
    return stabiliser(group, _action(space, group, items, query), reply)


@kernel
def group_fixing(space: Space, group: Permutations, query: int) -> Permutations:
    """The elements that fix a query."""
    return stabiliser(group, group, len(space.weights) + query)


@allocating
def total_of(
    space: Space, view: View, memo: Ints, items: Ints, group: Permutations, lower: int, note: int, budget: int,
    ties: Ints, depth: int, effort: Effort, quota: int, room: int, progress: Counters,
) -> tuple[int, int]:  # fmt: skip
    """Return a set's total and note if the total is below `budget`, and else a lower bound that is not.

    `lower` and `note` come from `probe`. With `ties`, a flag per query, every query below the budget is flagged.
    The search returns `STOPPED` after step `quota`, and `NO_ROOM` past `room` bytes.
    """
    size, query, branches, began = len(items), note & QUERY, note >> 31, progress[STEPS]
    width, toll, seat = effort.width, effort.toll, at(effort.path, 1 + LEVEL * depth)
    room -= max(toll, 24 * size + 25 * space.stride)
    if room < 0:
        return NO_ROOM, 0
    members, parts = np.empty(size + 1, np.int64), np.empty(size // 2 * PART, np.int64)
    heap, leaders, tried = parts, parts, np.empty(space.stride, np.bool_)
    for other in range(space.stride):
        tried[other] = False
    if len(group):
        leaders = point_orbits(group, len(space.weights), group.shape[1] - len(space.weights))
        progress[STEPS] += 2 * group.size
    no_group, no_ties = group[:0], ties[:0]
    listed, has_view, tries = NONE, False, 0
    passed, passes = parts, 0  # The queries that are left to the team, and tried last.
    if effort.meeting:
        seat[MARK], seat[NUMBER], seat[AMONG] = mark(at(items, 0), size), 0, 1
        passed = np.empty(space.stride, np.int64)
    while True:
        tried[leaders[query] if len(group) else query] = True
        count, total = split(space, at(items, 0), size, query, at(members, 0), at(parts, 0))
        if count and parts[SIZE] == size:
            total = budget
        else:
            tries += 1
            slack, table = budget - total, at(memo, 0)
            total += _bound_parts(space, view, table, at(members, 0), at(parts, 0), count, branches, slack, progress)
        if spent(progress, 50 + 8 * size) or progress[STEPS] > quota:
            return STOPPED, 0
        if effort.may_grow and (2 * memo[STORED] >= memo[SLOTS] or 4 * memo[TOP] >= 7 * memo[RING]):
            return CROWDED, 0
        if effort.meeting and progress[STEPS] > effort.path[0]:
            effort.path[0] = progress[STEPS] + effort.gap
            if call_back(effort.meeting, depth):
                return CROWDED, 0

        fixing, is_fixed = no_group, not len(group)
        for turn in range(2 * count if total < budget else 0):
            part = at(parts, turn % count * PART)
            if part[NOTE] <= QUERY:
                continue
            inside = members[part[START] : part[START] + part[SIZE]]
            allowed = part[LOWER] + (_share(part, count - turn, budget - total) if turn < count else budget - total)
            while True:
                # A stabiliser is slow to find, so it waits until the search without it has cost as much.
                until = quota if is_fixed else min(quota, progress[STEPS] + GROUP_WORK * group.shape[1])
                below = group_below(space, fixing, items, query, inside[0]) if len(fixing) else no_group
                found, noted = total_of(
                    space, view, memo, inside, below, part[LOWER], part[NOTE], allowed,
                    no_ties, depth + 1, effort, until, room, progress,
                )  # fmt: skip
                if found != STOPPED or is_fixed or spent(progress, 0) or progress[STEPS] > quota:
                    break
                fixing, is_fixed = group_fixing(space, group, query), True
                progress[STEPS] += GROUP_WORK * group.shape[1]
            if found < 0:
                return found, 0
            total += found - part[LOWER]
            part[LOWER], part[NOTE] = found, noted
            if total >= budget:
                break
        if total < budget and len(ties):
            ties[query] = True
        elif total < budget:
            budget, note = total, note_of(query, 0)
        if budget <= lower or tries >= width:
            break

        cells = size * len(view.queries)
        wants_view = not has_view and progress[STEPS] - began > VIEW_WORK * cells
        if wants_view and room > 8 * (cells + len(view.rows)) + toll * MAX_DEPTH // 2:
            view, has_view, listed = view_of(space, view, items), True, NONE
            room -= view.codes.nbytes + view.rows.nbytes
            progress[STEPS] += 3 * cells
        if listed == NONE:
            _, _, branches, listed, work = scan(space, view, at(items, 0), size, branches, budget)
            heap = _heap_of(space.keys, listed)
            progress[STEPS] += work + 5 * listed
        query = NONE
        while query == NONE and listed and heap[0] < budget:
            orbit = leaders[heap[1]] if len(group) else heap[1]
            is_mine = not effort.meeting or is_dealt(orbit, seat[NUMBER], seat[AMONG])
            if not tried[orbit] and is_mine:
                query = heap[1]
            elif not tried[orbit]:
                tried[orbit], passed[passes], passes = True, heap[1], passes + 1
            listed -= 1
            heap[0], heap[1] = heap[2 * listed], heap[2 * listed + 1]
            _sift(at(heap, 0), listed, 0)
        if query == NONE and passes:
            passes -= 1
            query = passed[passes]
        if query == NONE:
            break
    if not len(ties):
        remember(at(memo, 0), at(items, 0), size, budget, note, at(items, 0), 0)
    return budget, note


@inner
def _first_bound(space: Space, view: View, memo: Ints, items: Ints, progress: Counters) -> tuple[int, int]:
    """`probe`, for a set of which nothing is known."""
    return probe(space, view, at(memo, 0), at(items, 0), len(items), max(space.labels, 2), progress)


@lean_kernel
def first_bound(space: Space, view: View, memo: Ints, items: Ints, progress: Counters) -> tuple[int, int]:
    return _first_bound(space, view, memo, items, progress)


@allocating
def unfold(
    space: Space, view: View, memo: Ints, items: Ints, effort: Effort, quota: int, room: int, progress: Counters
) -> tuple[int, Ints]:
    """Return the total and the nodes (first item, size, query) of a tree within the set's total, or why it stopped."""
    count, no_group = len(items), np.empty((0, 0), np.int32)
    nodes, sets, members = np.empty((count, 3), np.int64), np.empty(count, np.int64), np.empty(count + 1, np.int64)
    stack, parts = np.empty((count, 2), np.int64), np.empty(count // 2 * PART, np.int64)
    for i in range(count):
        sets[i] = items[i]
    stack[0, 0], stack[0, 1], pending, done, total = 0, count, 1, 0, 0
    while pending:
        pending -= 1
        start, size = stack[pending, 0], stack[pending, 1]
        inside = sets[start : start + size]
        lower, note = _first_bound(space, view, memo, inside, progress)
        if effort.width == 1 and _splits(space, inside, note & QUERY):  # No recursion, so any depth will do.
            note &= QUERY
        elif note > QUERY:
            lower, note = total_of(
                space, view, memo, inside, no_group, lower, note, INFINITE,
                sets[:0], 0, effort, min(progress[STEPS] + quota, INFINITE), room, progress,
            )  # fmt: skip
        if lower < 0 or spent(progress, 8 * size):
            return min(lower, STOPPED), nodes[:0]
        nodes[done, 0], nodes[done, 1], nodes[done, 2] = inside[0], size, note
        listed, cost = split(space, at(inside, 0), size, note, at(members, 0), at(parts, 0))
        done, total = done + 1, total + cost
        for k in range(listed):
            first, length = parts[k * PART + START], parts[k * PART + SIZE]
            stack[pending, 0], stack[pending, 1] = start + first, length
            pending += 1
            for i in range(first, first + length):
                inside[i] = members[i]
    return total, nodes[:done]


@kernel
def search(
    space: Space, view: View, memo: Ints, items: Ints, group: Permutations, lower: int, note: int, budget: int,
    ties: Ints, unfolds: bool, effort: Effort, quota: int, room: int, progress: Counters,
) -> tuple[int, int, Ints]:  # fmt: skip
    """Return the total, and the nodes from `unfold` or the note from `total_of`. Two kernels would compile it twice."""
    if unfolds:
        total, nodes = unfold(space, view, memo, items, effort, quota, room, progress)
        return total, 0, nodes
    total, note = total_of(space, view, memo, items, group, lower, note, budget, ties, 0, effort, quota, room, progress)
    return total, note, np.empty((0, 3), np.int64)
