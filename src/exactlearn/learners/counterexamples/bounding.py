"""One pass of a depth-first search that bounds each target's expected cost from every likely position.

A position is a version space and, for a learner with a posterior, the set of proposals so far: their order does not
change the posterior. Its costs are averages over its children's, so bounds on those give bounds on these. A child is
searched if its chance times the width of its bounds repays the work, and otherwise keeps bounds that need no search.

Under OPTIMAL a single target's bounds mean nothing. Only their average under the posterior holds.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactlearn.learners.counterexamples import kernel
from exactlearn.learners.counterexamples.kernel import (
    MAX_MIN,
    PAC,
    RANDOMIZED,
    UNKNOWN,
    Floats,
    Indices,
    Task,
    Work,
    favourite,
    gap_between,
)
from exactlearn.learners.counterexamples.positions import Positions, find, has_room, insert
from exactlearn_solvers.bits.intrinsics import ONE, ZERO, bit, lowest, popcount
from exactlearn_solvers.bits.sets import Ints, Words
from exactlearn_solvers.runtime.jit import inlined, lean_kernel

OPTIMAL = PAC + 1
SMALL, BOOST = 16, 1e9  # A small position that is searched again will be needed often, so it is searched far finer.
FINISHED, PAUSED, WHICH_PROPOSAL, FULL = range(4)  # Why the kernel returned.
DEPTH, STEPS, CLOSING = range(3)  # The fields of `Stack.state`. A search that is closing opens no position.
FRESH, BETWEEN, WITHIN = range(3)  # A frame's phase: before, between or within its proposals.
_index: Any = np.int64

FRAME = np.dtype(
    [
        ("phase", "i8"),
        ("size", "i8"),
        ("cells", "i8"),  # How many split the version space.
        ("most", "i8"),  # No run from here has more useful examples.
        ("turn", "i8"),  # How many proposals have been begun.
        ("proposal", "i8"),
        ("cell", "i8"),  # The next one to follow.
        ("chance", "f8"),  # Of the proposal.
        ("weight", "f8"),  # Of the example that led here.
        ("grain", "f8"),  # The width that a unit of work must stand to remove.
        # For OPTIMAL, averages under the posterior:
        ("least_low", "f8"),  # Over the proposals so far.
        ("least_high", "f8"),
        ("floor", "f8"),  # The present proposal costs at least this.
        ("first_low", "f8"),  # Of this position, before any search.
    ]
)
TARGET = np.dtype(
    [
        ("belief", "f8"),  # The learner's posterior, or uniform.
        ("mass", "f8"),  # The chance of this target and this path. It only steers the search.
        ("low", "f8"),
        ("high", "f8"),
        ("rate", "f8"),  # The chance of an example for each unit of its weight. 0 if the proposal is accepted.
        ("part_low", "f8"),  # The cost, given the present proposal.
        ("part_high", "f8"),
        ("score", "f8"),  # For OPTIMAL, a lower bound on the cost of proposing this concept.
    ]
)


class Plan(NamedTuple):
    cells: Words  # For each example, the concepts that agree with it.
    weights: Floats  # For each example, that of its instance.
    close: Words  # For each proposal, the targets that accept it. Empty without ε.
    group: Indices  # Permutations of the concepts that change no cost. The identity at least.
    marks: NDArray[np.uint32]  # [member or proposal, concept, permutation]: a random number for the image.
    kind: int
    key_words: int
    total: float  # Of the instances' weights.
    wait: float  # The most rounds that a useful example takes, in expectation.


class Stack(NamedTuple):
    """All but `state` and `hashes` have a row for each depth."""

    state: Ints
    hashes: NDArray[np.uint32]
    frames: Any
    targets: Any  # By concept.
    rows: Indices
    cells: Indices
    sets: Words  # The version space, and then the proposals.
    keys: Words  # The image of `sets` that stands for its orbit.
    places: Indices  # For each of `rows`, the rank of its image.


@inlined
def _holds(members: Words, row: int) -> bool:
    return members[row >> 6] & bit(row) != 0


@inlined
def _has_posterior(kind: int) -> bool:
    return kind in (RANDOMIZED, OPTIMAL)


@inlined
def _open(task: Task, work: Work, plan: Plan, stack: Stack, depth: int) -> bool:
    """Begin a position. False if rounding could change the learner's proposal."""
    frame, rows, members, cells = stack.frames[depth], stack.rows[depth], stack.sets[depth], stack.cells[depth]
    if plan.kind <= MAX_MIN and frame.proposal == UNKNOWN:
        for i in range(frame.size):
            work.alive[i] = rows[i]
        work.state[kernel.SIZE] = frame.size
        frame.proposal = favourite(task, work, frame.size)
        if frame.proposal == UNKNOWN:
            return False
    count = instances = 0
    for i in range(stack.frames[depth - 1].cells if depth else len(plan.cells)):
        cell, inside, outside = _index(stack.cells[depth - 1, i]) if depth else i, ZERO, ZERO
        for word in range(plan.cells.shape[1]):
            inside |= members[word] & plan.cells[cell, word]
            outside |= members[word] & ~plan.cells[cell, word]
        if inside and outside:
            cells[count] = cell
            count += 1
            instances += _holds(plan.cells[cell], _index(rows[0]))
    for i in range(frame.size):
        target = stack.targets[depth, rows[i]]
        target.low = target.high = 0.0
    frame.cells, frame.most, frame.turn, frame.phase = count, instances, 0, BETWEEN
    frame.least_low = frame.least_high = np.inf
    stack.state[STEPS] += 64 + count * plan.cells.shape[1] + frame.size * task.rows.shape[2]
    return True


@inlined
def _choose(plan: Plan, stack: Stack, depth: int) -> bool:
    """Set the next proposal and its chance, if one is left. OPTIMAL scores all, and then takes the best first."""
    frame, rows, targets = stack.frames[depth], stack.rows[depth], stack.targets[depth]
    frame.turn += 1
    frame.chance = 1.0
    if plan.kind <= MAX_MIN or plan.kind == PAC:
        return frame.turn == 1
    if frame.turn <= frame.size:
        frame.proposal = rows[frame.turn - 1]
        if plan.kind != OPTIMAL:
            frame.chance = targets[frame.proposal].belief
        return True
    if plan.kind != OPTIMAL:
        return False
    for i in range(frame.size):
        if targets[rows[i]].score < targets[frame.proposal].score:
            frame.proposal = rows[i]
    frame.floor, targets[frame.proposal].score = targets[frame.proposal].score, np.inf
    return frame.floor < frame.least_high


@inlined
def _refuses(plan: Plan, proposal: int, target: int) -> bool:
    return not _holds(plan.close[proposal], target) if len(plan.close) else proposal != target


@inlined
def _propose(task: Task, plan: Plan, stack: Stack, depth: int) -> None:
    """Charge the round itself, and set the rates of its examples. PAC's examples are the same for all proposals."""
    frame, rows, useful = stack.frames[depth], stack.rows[depth], 0.0
    for i in range(frame.cells if plan.kind == PAC else 0):
        cell = stack.cells[depth, i]
        useful += plan.weights[cell] / plan.total * _holds(plan.cells[cell], _index(rows[0]))
    for i in range(frame.size):
        row = _index(rows[i])
        target = stack.targets[depth, row]
        if plan.kind == PAC:
            refused = frame.size - 1
            for word in range(plan.close.shape[1] if len(plan.close) else 0):
                refused -= popcount(plan.close[row, word] & stack.sets[depth, word])
            refused += len(plan.close) > 0
            rounds = refused / (frame.size - refused + refused * useful)  # Useless examples make a geometric series.
            target.rate = rounds / plan.total
        elif _refuses(plan, frame.proposal, row):
            rounds, target.rate = 1.0, 1 / gap_between(task.rows, frame.proposal, task.rows, row, task.sums)
        else:
            rounds = target.rate = 0.0
        target.part_low = target.part_high = rounds
    stack.state[STEPS] += frame.size * task.rows.shape[2]
    frame.phase, frame.cell = WITHIN, 0 if frame.chance else frame.cells


@inlined
def _enter(task: Task, plan: Plan, stack: Stack, depth: int, cell: int) -> None:
    """Set up the position after an example, one frame down: its concepts, their masses and the learner's belief."""
    frame, child, words = stack.frames[depth], stack.frames[depth + 1], plan.cells.shape[1]
    before, after, rows, sets = stack.targets[depth], stack.targets[depth + 1], stack.rows[depth + 1], stack.sets
    size, total, share = 0, 0.0, frame.chance * plan.weights[cell]
    for word in range(words):
        rest = sets[depth + 1, word] = sets[depth, word] & plan.cells[cell, word]
        while rest:
            row = rows[size] = 64 * word + lowest(rest)
            rate = before[row].rate
            after[row].mass = before[row].mass * rate * share
            if plan.kind == RANDOMIZED and not rate:  # Its posterior takes no account of ε.
                rate = 1 / gap_between(task.rows, frame.proposal, task.rows, row, task.sums)
            after[row].belief = before[row].belief * rate if _has_posterior(plan.kind) else 0.0
            total += after[row].belief
            size, rest = size + 1, rest & rest - ONE
    for word in range(words, plan.key_words):
        sets[depth + 1, word] = sets[depth, word] if total else ZERO
    if total:
        sets[depth + 1, words + (frame.proposal >> 6)] |= bit(frame.proposal)
    scale = 1 / (total if total else size)
    for i in range(size):
        after[rows[i]].belief = after[rows[i]].belief * scale if total else scale
    child.size, child.weight, child.most = size, plan.weights[cell], min(size - 1, frame.most - 1)
    child.phase, child.proposal, child.grain = FRESH, UNKNOWN, frame.grain
    stack.state[STEPS] += size + words + 4


@inlined
def _first_bounds(plan: Plan, stack: Stack, depth: int) -> None:
    """Bounds without search: a target is refused unless it is proposed, and then costs at most the longest run."""
    frame, rows, targets = stack.frames[depth], stack.rows[depth], stack.targets[depth]
    likeliest = rows[0]
    for i in range(frame.size if plan.kind == OPTIMAL else 0):
        likeliest = rows[i] if targets[rows[i]].belief > targets[likeliest].belief else likeliest
    is_known = plan.kind > MAX_MIN  # Whether the chance of each proposal is.
    frame.first_low = 0.0
    for i in range(frame.size):
        target = targets[rows[i]]
        missed = 1.0 * (rows[i] != likeliest) if plan.kind == OPTIMAL else 1 - target.belief * is_known
        target.low = missed if is_known and not len(plan.close) else 0.0
        target.high = frame.most * (plan.wait if plan.kind == PAC else missed)
        frame.first_low += target.belief * target.low


@inlined
def _set_key(plan: Plan, stack: Stack, depth: int) -> None:
    """Take the image with the least hash. Any image is sound, so equal hashes can only cost time."""
    sets, key, rows, places = stack.sets[depth], stack.keys[depth], stack.rows[depth], stack.places[depth]
    size, words, hashes, least = stack.frames[depth].size, plan.cells.shape[1], stack.hashes, 0
    count = len(plan.group)
    if count == 1:
        for word in range(plan.key_words):
            key[word] = sets[word]
        for i in range(size):
            places[i] = i
        return
    for g in range(count):
        hashes[g] = 0
    for word in range(plan.key_words):
        rest, key[word] = sets[word], ZERO
        while rest:
            marks = plan.marks[word // words, 64 * (word % words) + lowest(rest)]
            for g in range(count):
                hashes[g] += marks[g]
            rest &= rest - ONE
    for g in range(count):
        least = g if hashes[g] < hashes[least] else least
    for word in range(plan.key_words):
        rest = sets[word]
        while rest:
            image = _index(plan.group[least, 64 * (word % words) + lowest(rest)])
            key[word // words * words + (image >> 6)] |= bit(image)
            rest &= rest - ONE
    for i in range(size):
        image = _index(plan.group[least, rows[i]])
        places[i] = popcount(key[image >> 6] & bit(image) - ONE)
        for word in range(image >> 6):
            places[i] += popcount(key[word])
    stack.state[STEPS] += count * size // 64


@inlined
def _gain(plan: Plan, stack: Stack, depth: int) -> float:
    """What this position adds to the width at the root, in grains for each unit of the work of opening it."""
    width, size = 0.0, stack.frames[depth].size
    for i in range(size):
        target = stack.targets[depth, stack.rows[depth, i]]
        width += target.mass * (target.high - target.low)
    return width / (stack.frames[depth].grain * size * (size if plan.kind > MAX_MIN else 1))


@inlined
def _needs_search(plan: Plan, stack: Stack, depth: int, table: Positions) -> bool:
    """Take a position's bounds from the table, and say whether they are too wide for this path."""
    gain, left = _gain(plan, stack, depth), 0.0
    if gain <= 0 or (gain <= 1 and _has_posterior(plan.kind)):
        return False
    _set_key(plan, stack, depth)
    place = find(table, stack.keys[depth], plan.key_words)
    if place:
        for i in range(stack.frames[depth].size):
            target, at = stack.targets[depth, stack.rows[depth, i]], place + 1 + 2 * stack.places[depth, i]
            target.low, target.high = table.floats[at], table.floats[at + 1]
        gain, left = _gain(plan, stack, depth), table.floats[place]
    if place and stack.frames[depth].size <= SMALL and not _has_posterior(plan.kind):
        stack.frames[depth].grain = stack.frames[0].grain / BOOST
    return gain > max(1.0, 2 * left) and depth + 1 < len(stack.frames) and not stack.state[CLOSING]


@inlined
def _store(plan: Plan, stack: Stack, depth: int, table: Positions) -> None:
    """Keep the gain that the search has left, and then each target's two bounds."""
    size, key = stack.frames[depth].size, stack.keys[depth]
    place = find(table, key, plan.key_words)
    if not place:
        place = insert(table, key, plan.key_words, 1 + 2 * size)
    table.floats[place] = _gain(plan, stack, depth)
    for i in range(size):
        target, at = stack.targets[depth, stack.rows[depth, i]], place + 1 + 2 * stack.places[depth, i]
        table.floats[at], table.floats[at + 1] = target.low, target.high


@inlined
def _absorb(plan: Plan, stack: Stack, depth: int) -> None:
    """Add the child's bounds to its proposal's. OPTIMAL drops a proposal that cannot beat an earlier one."""
    frame, child, rise = stack.frames[depth], stack.frames[depth + 1], 0.0
    for i in range(child.size):
        row = stack.rows[depth + 1, i]
        target, after = stack.targets[depth, row], stack.targets[depth + 1, row]
        chance = target.rate * child.weight
        target.part_low += chance * after.low
        target.part_high += chance * after.high
        rise += target.belief * chance * (after.low - child.first_low)
    if plan.kind == OPTIMAL and frame.turn > frame.size:
        frame.floor += rise
        if frame.floor >= frame.least_high:
            frame.phase = BETWEEN


@inlined
def _fold(plan: Plan, stack: Stack, depth: int) -> None:
    """Combine a finished proposal with the earlier ones: by their chances, or the costliest, or the cheapest."""
    frame, rows, targets = stack.frames[depth], stack.rows[depth], stack.targets[depth]
    frame.phase, low, high = BETWEEN, 0.0, 0.0
    for i in range(frame.size):
        target = targets[rows[i]]
        if plan.kind == OPTIMAL:
            low, high = low + target.belief * target.part_low, high + target.belief * target.part_high
        else:
            target.low += frame.chance * target.part_low
            target.high += frame.chance * target.part_high
    if plan.kind == OPTIMAL and frame.turn <= frame.size:
        targets[frame.proposal].score = low
    elif plan.kind == OPTIMAL:
        for i in range(frame.size):
            target = targets[rows[i]]
            target.low = target.part_low if low < frame.least_low else target.low
            target.high = target.part_high if high < frame.least_high else target.high
        frame.least_low, frame.least_high = min(low, frame.least_low), min(high, frame.least_high)


@lean_kernel
def advance(task: Task, work: Work, plan: Plan, stack: Stack, table: Positions, end: int) -> int:
    """Go on with the pass until `state[STEPS]` reaches `end`."""
    state = stack.state
    while state[STEPS] < end:
        depth = state[DEPTH]
        frame = stack.frames[depth]
        state[STEPS] += 1
        if frame.phase == FRESH:
            if not _open(task, work, plan, stack, depth):
                return WHICH_PROPOSAL
        elif frame.phase == WITHIN and frame.cell < frame.cells:
            cell = _index(stack.cells[depth, frame.cell])
            frame.cell += 1
            if plan.kind != PAC and _holds(plan.cells[cell], frame.proposal):
                continue
            _enter(task, plan, stack, depth, cell)
            if stack.frames[depth + 1].size == 1:
                continue
            _first_bounds(plan, stack, depth + 1)
            is_scoring = plan.kind == OPTIMAL and frame.turn <= frame.size
            if not is_scoring and _needs_search(plan, stack, depth + 1, table):
                state[DEPTH] += 1
            else:
                _absorb(plan, stack, depth)
        elif frame.phase == WITHIN:
            _fold(plan, stack, depth)
        elif not (state[CLOSING] or has_room(table, plan.key_words + 1 + 2 * frame.size)):
            return FULL
        elif _choose(plan, stack, depth):
            _propose(task, plan, stack, depth)
        elif depth == 0:
            return FINISHED
        else:
            if not state[CLOSING]:
                _store(plan, stack, depth, table)
            state[DEPTH] -= 1
            _absorb(plan, stack, depth - 1)
    return PAUSED
