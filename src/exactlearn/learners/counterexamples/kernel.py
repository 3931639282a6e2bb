"""Runs of the built-in learners over packed rows, in floating point.

Floats are exact for modest whole weights. For others, a decision that rounding could change is never taken here:
the kernel returns, is given the exact learner's decision in `state`, and goes on from there.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactlearn_solvers.bits.intrinsics import FULL, ONE, ZERO, bit, lowest, popcount
from exactlearn_solvers.bits.sets import Ints, Words
from exactlearn_solvers.runtime.jit import inner, lean_kernel

Floats = NDArray[np.float64]
Indices = NDArray[np.int32]

KINDS = ("majority", "anti_majority", "max_min", "randomized", "arbitrary", "pac")
MAJORITY, ANTI_MAJORITY, MAX_MIN, RANDOMIZED, ARBITRARY, PAC = range(6)
FINISHED, WHICH_PROPOSAL, WHETHER_ACCEPTED = range(3)  # Why the kernel returned.
RUN, COST, TARGET, SIZE, PROPOSAL, ACCEPTED, NODE, NODES, RANDOM, STOP = range(10)  # The fields of `state`.
UNKNOWN = -1
_index: Any = np.int64  # One type for every row number, so that each function is compiled once.
BLOCK = 255  # The most rows that a byte can count.
LOW_BITS, BYTE, EIGHT = np.uint64(0x0101010101010101), np.uint64(255), np.uint64(8)


class Task(NamedTuple):
    rows: Words  # [concept, plane, word]: plane p holds bit p of each label's code.
    order: Indices  # The concepts. For Max-Min, in lexicographic order.
    weights: Floats  # Padded with zeros to whole words.
    sums: Floats  # [byte of a row, its value]: the weight of the bits set. Empty when all weights are 1.
    prior: Floats
    cumulative: Floats  # Of the prior.
    threshold: float  # A proposal that errs on less weight is accepted.
    slack: float  # A bound on the relative rounding error, 0 when there is none.
    kind: int
    cap: int
    seed: int


class Work(NamedTuple):
    """One thread's memory. A deterministic learner's proposals are kept in a tree of the examples that led to them."""

    state: Ints
    alive: Indices  # The first `state[SIZE]` are the version space.
    posterior: Floats  # In the order of `alive`. One more entry, the last, is the total.
    gaps: Floats  # In the order of `alive`.
    counts: Ints  # [label, instance]
    majority: Words  # One more row.
    block: Words
    killer: Indices
    children: Indices  # [node, instance, label], with 0 for none.
    proposals: Indices  # For each node.


@inner
def mixed(value: np.uint64) -> np.uint64:
    """The output function of SplitMix64."""
    value = (value ^ value >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ value >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return value ^ value >> np.uint64(31)


@inner
def _uniform(state: Ints) -> float:
    position = np.uint64(state[RANDOM]) + np.uint64(0x9E3779B97F4A7C15)
    state[RANDOM] = np.int64(position)
    return float(mixed(position) >> np.uint64(11)) * 2.0**-53


@inner
def _from_prior(cumulative: Floats, state: Ints) -> int:
    point, low, high = _uniform(state) * cumulative[-1], 0, len(cumulative) - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (low, middle) if point < cumulative[middle] else (middle + 1, high)
    return low


@inner
def label_of(rows: Words, row: int, x: int) -> int:
    code = 0
    for plane in range(rows.shape[1]):
        code |= (rows[row, plane, x >> 6] & bit(x) != 0) << plane
    return code


@inner
def _differing(rows: Words, row: int, others: Words, other: int, word: int) -> np.uint64:
    mask = rows[row, 0, word] ^ others[other, 0, word]
    for plane in range(1, rows.shape[1]):
        mask |= rows[row, plane, word] ^ others[other, plane, word]
    return mask


@inner
def gap_between(rows: Words, row: int, others: Words, other: int, sums: Floats) -> float:
    """The weight on which two rows differ."""
    weight = 0.0
    for word in range(rows.shape[2]):
        mask = _differing(rows, row, others, other, word)
        if len(sums) == 0:
            weight += popcount(mask)
            continue
        part = 0.0
        for byte in range(8):
            part += sums[8 * word + byte, mask >> np.uint64(8 * byte) & BYTE]
        weight += part
    return weight


@inner
def _measure(task: Task, work: Work, others: Words, other: int) -> None:
    """Set the gap between each remaining concept and one row."""
    rows, alive, gaps, words = task.rows, work.alive, work.gaps, np.uint64(task.rows.shape[2])
    if len(task.sums) or rows.shape[1] > 1:
        for i in range(work.state[SIZE]):
            gaps[i] = gap_between(rows, _index(alive[i]), others, other, task.sums)
        return
    fixed = others[other, 0]
    for i in range(work.state[SIZE]):
        row, count, word = rows[np.uint32(alive[i]), 0], 0, ZERO
        while word + EIGHT <= words:  # A fixed length, which the compiler unrolls.
            for offset in range(8):
                count += popcount(row[word + np.uint64(offset)] ^ fixed[word + np.uint64(offset)])
            word += EIGHT
        while word < words:
            count += popcount(row[word] ^ fixed[word])
            word += ONE
        gaps[i] = count


@inner
def _precedes(rows: Words, row: int, other: int) -> bool:
    for word in range(rows.shape[2]):
        mask = _differing(rows, row, rows, other, word)
        if mask:
            x = 64 * word + lowest(mask)
            return label_of(rows, row, x) < label_of(rows, other, x)
    return False


@inner
def _tally(rows: Words, work: Work, size: int) -> None:
    """Count each label in each column, eight columns to an addition, and set the majority row."""
    counts, block, alive = work.counts, work.block, work.alive
    for label in range(len(counts)):
        for x in range(counts.shape[1]):
            counts[label, x] = 0 if label else size
    for start in range(0, size, BLOCK):
        length = min(BLOCK, size - start)
        for label in range(1, len(counts)):
            for word in range(rows.shape[2]):
                for plane in range(rows.shape[1]):
                    flip = ZERO if label >> plane & 1 else FULL
                    for i in range(length):
                        block[i] = (block[i] if plane else FULL) & (
                            rows[np.uint32(alive[start + i]), plane, word] ^ flip
                        )
                for shift in range(8):
                    lanes = ZERO
                    for i in range(length):
                        lanes += block[i] >> np.uint64(shift) & LOW_BITS
                    for byte in range(8):
                        count = np.int64(lanes >> np.uint64(8 * byte) & BYTE)
                        counts[label, 64 * word + 8 * byte + shift] += count
                        counts[0, 64 * word + 8 * byte + shift] -= count
    for x in range(counts.shape[1]):
        most = 0
        for label in range(1, len(counts)):
            most = label if counts[label, x] > counts[most, x] else most
        for plane in range(rows.shape[1]):
            kept = work.majority[0, plane, x >> 6] & ~bit(x)
            work.majority[0, plane, x >> 6] = kept | (bit(x) if most >> plane & 1 else ZERO)


@inner
def _least_eliminated(task: Task, work: Work, size: int, row: int, leader: int, floor: float) -> float:
    """Max-Min's score of a row, or some value at most `floor` if the score is.

    The leading proposal and the last target to sink one are tried first, as they usually sink this one too.
    """
    least = np.inf
    for i in range(-2, size):
        target = work.alive[i] if i >= 0 else work.killer[0] if i == -2 else leader
        removed = gap = 0.0
        for word in range(task.rows.shape[2]):
            mask = _differing(task.rows, row, task.rows, target, word)
            while mask:
                x = 64 * word + lowest(mask)
                removed += task.weights[x] * (size - work.counts[label_of(task.rows, target, x), x])
                gap += task.weights[x]
                mask &= mask - ONE
        if gap > 0 and removed / gap < least:
            least = removed / gap
        if least <= floor:
            work.killer[0] = target
            break
    return least


@inner
def favourite(task: Task, work: Work, size: int) -> int:
    """A deterministic learner's proposal, or UNKNOWN if rounding could have changed it."""
    rows, chosen, best, second = task.rows, _index(work.alive[0]), -np.inf, -np.inf
    _tally(rows, work, size)
    if task.kind != MAX_MIN:
        _measure(task, work, work.majority, _index(0))
    work.killer[0] = chosen
    sign = -1.0 if task.kind == MAJORITY else 1.0
    for i in range(size):
        row = _index(work.alive[i])
        if task.kind != MAX_MIN:
            score = sign * work.gaps[i]
        elif work.state[STOP]:
            return UNKNOWN
        else:
            score = _least_eliminated(task, work, size, row, chosen, best * (1 - 2 * task.slack))
        if score > best or (score == best and _precedes(rows, row, chosen)):
            chosen, best, second = row, score, best
        elif score > second:
            second = score
    return UNKNOWN if task.slack and best - second <= task.slack * abs(best) else chosen


@inner
def _from_posterior(work: Work, size: int, total: float) -> int:
    point, last = _uniform(work.state) * total, size - 1
    while work.posterior[last] == 0:
        last -= 1
    for i in range(last):
        point -= work.posterior[i]
        if point < 0:
            return work.alive[i]
    return work.alive[last]


@inner
def _example(task: Task, state: Ints, proposal: int, target: int, gap: float) -> int:
    """Draw an instance by weight from those on which the proposal errs or, for PAC, from all."""
    point, x = _uniform(state) * gap, 0
    for word in range(task.rows.shape[2]):
        mask = FULL if task.kind == PAC else _differing(task.rows, proposal, task.rows, target, word)
        while mask and task.weights[64 * word + lowest(mask)]:
            x = 64 * word + lowest(mask)
            point -= task.weights[x]
            if point < 0:
                return x
            mask &= mask - ONE
    return x


@inner
def _eliminate(task: Task, work: Work, x: int, label: int) -> None:
    """Keep the concepts with this label, without a branch that depends on them."""
    rows, alive, posterior, word, mask = task.rows, work.alive, work.posterior, x >> 6, bit(x)
    source, odds = (alive, posterior) if work.state[COST] else (task.order, task.prior)
    for plane in range(rows.shape[1]):
        wanted, kept = mask if label >> plane & 1 else ZERO, ZERO
        for i in range(work.state[SIZE]):
            row = np.uint32(source[i])
            alive[kept] = row
            if task.kind == RANDOMIZED:
                posterior[kept] = odds[i]
            kept += np.uint64(rows[row, plane, word] & mask == wanted)
        source, odds, work.state[SIZE] = alive, posterior, kept


@inner
def _update_posterior(task: Task, work: Work, proposal: int, scale: float) -> float:
    """Apply Lemma 18, scaled so that nothing underflows, and return the new total."""
    _measure(task, work, task.rows, proposal)
    total = 0.0
    for i in range(work.state[SIZE]):
        work.posterior[i] *= scale / work.gaps[i]
        total += work.posterior[i]
    return total


@inner
def _descend(work: Work, x: int, label: int) -> None:
    state, node = work.state, work.state[NODE]
    if node != UNKNOWN and not work.children[node, x, label] and state[NODES] < len(work.proposals):
        work.children[node, x, label] = state[NODES]
        state[NODES] += 1
    state[NODE] = UNKNOWN if node == UNKNOWN or not work.children[node, x, label] else work.children[node, x, label]


@lean_kernel
def play(task: Task, work: Work, costs: Ints, end: int) -> int:
    """Play the runs from `state[RUN]` up to `end`. A run's random numbers depend only on the seed and its number."""
    state, rows, whole = work.state, task.rows, 0.0
    for weight in task.weights:
        whole += weight
    while state[RUN] < end and not state[STOP]:
        if state[COST] == UNKNOWN:
            state[RANDOM] = np.int64(mixed(np.uint64(task.seed) + mixed(np.uint64(state[RUN]))))
            state[COST], state[SIZE], state[NODE], state[PROPOSAL] = 0, len(rows), 0, UNKNOWN
            state[TARGET] = _from_prior(task.cumulative, state)
            if task.kind == RANDOMIZED:
                state[PROPOSAL], work.posterior[-1] = _from_prior(task.cumulative, state), 1.0
        size, target, node = state[SIZE], state[TARGET], state[NODE]
        if size == 1:
            state[PROPOSAL] = target
        elif state[PROPOSAL] == UNKNOWN and task.kind >= ARBITRARY:
            place = int(_uniform(state) * size)
            state[PROPOSAL] = work.alive[place] if state[COST] else place
        elif state[PROPOSAL] == UNKNOWN:
            known = UNKNOWN if node == UNKNOWN else work.proposals[node]
            state[PROPOSAL] = favourite(task, work, size) if known == UNKNOWN else known
            if state[PROPOSAL] == UNKNOWN:
                return WHICH_PROPOSAL
        proposal = state[PROPOSAL]
        if node != UNKNOWN:
            work.proposals[node] = proposal
        gap = gap_between(rows, proposal, rows, target, task.sums)
        if state[ACCEPTED] == UNKNOWN and abs(gap - task.threshold) < task.slack * gap:
            return WHETHER_ACCEPTED
        accepted = gap == 0 or gap < task.threshold if state[ACCEPTED] == UNKNOWN else state[ACCEPTED] == 1
        state[ACCEPTED] = state[PROPOSAL] = UNKNOWN
        if accepted or state[COST] == task.cap:
            costs[state[RUN]], state[COST] = state[COST], UNKNOWN
            state[RUN] += 1
            continue
        x = _example(task, state, proposal, target, whole if task.kind == PAC else gap)
        label = label_of(rows, target, x)
        _eliminate(task, work, x, label)
        _descend(work, x, label)
        state[COST] += 1
        if task.kind == RANDOMIZED:
            total = work.posterior[-1] = _update_posterior(task, work, proposal, gap / work.posterior[-1])
            state[PROPOSAL] = _from_posterior(work, state[SIZE], total)
    return FINISHED
