"""A local search for compression schemes of a binary table with at most 64 columns.

Every key has a labelling, at first the commonest labels of its rows. A *sweep* looks for samples that none of their
keys fits, as `Samples.misfits` does, and puts them in a pool. Early sweeps keep to small samples. A *repair* gives one
key of such a sample a row that fits it, where that does the least harm to the pool. Only a whole sweep that finds
nothing ends the search, so a poor repair costs time and never soundness.

A row or a labelling is the word of its ones. A sample or a key is the word of its columns, and that of its ones.
"""

from math import comb

import numpy as np
from numpy.typing import NDArray

from exactlearn_solvers.bits.intrinsics import ONE, ZERO, bit, lowest, popcount
from exactlearn_solvers.bits.sets import NONE, Ints, Words, pack, to_int, unpack
from exactlearn_solvers.dimensions.compression import Samples, Scheme, Work
from exactlearn_solvers.runtime.jit import inner, lean_kernel

MAX_COLUMNS = 64
MAX_KEYS = MAX_POOL = 2**21
BYTES_PER_KEY, BYTES_PER_SAMPLE, BYTES_PER_ENTRY = 80, 40, 32
STEPS_PER_CALL, STEPS_PER_WORK = 2**19, 2048
MISFITS_PER_REPAIR = 16
COLUMNS, ONES, BARRED_ONES, BARRED_ZEROS, PENDING, FITTED, ROWS = range(7)  # Of a case of the sweep.
NEXT, WEIGHT, UNFIT = range(3)  # Of a sample in the pool. The last is a list of its own, of those that no key fits.
OWN, RIVAL, GROWING, SIZES, FITTING = range(5)  # Scratch lists: three of keys, the sizes of the third, and rows.
DEPTH, DEEPEST, IS_CUT, POOLED, WAITING, DICE = range(6)


def can_walk(samples: Samples) -> bool:
    return samples.labels == 2 and samples.table.shape[1] <= MAX_COLUMNS


def load() -> None:
    """Compile the kernels, for a caller that will walk on a thread whose waiting the clock does not excuse."""
    for _ in walked(Samples(np.eye(2, dtype=np.uint8), 2, True), 1, 2**16, 8):
        pass


def walked(samples: Samples, most: int, memory: int, most_keys: int) -> Work[Scheme | None]:
    """Return a scheme whose keys have at most `most` > 0 cells. None says only that there was no room."""
    width, each = samples.table.shape[1], 2 if samples.labelled else 1
    count = sum(comb(width * each, size) for size in range(most + 1))
    if count > min(MAX_KEYS, memory // 2 // BYTES_PER_KEY) or BYTES_PER_ENTRY * samples.table.size > memory:
        return None
    # A key's number is the sum of these, over its cells in order. Smaller keys come first.
    ranks = np.zeros((most, width, 2), np.int64)
    for place, x, label in np.ndindex(ranks.shape):
        ranks[place, x, label] = comb(width * each, place) + comb(x * each + label % each, place + 1)
    keys, labellings = np.zeros((count, 2), np.uint64), np.zeros(count, np.uint64)
    yield from _vote(samples, ranks, keys, labellings)
    rows, room = pack(samples.table == 1).ravel(), min(MAX_POOL, memory // 2 // BYTES_PER_SAMPLE)
    pool, notes, watchers = np.empty((room, 2), np.uint64), np.empty((room, 3), np.int64), np.full(count, NONE)
    lists, cases = np.empty((5, max(count, len(rows))), np.int64), np.zeros((width + 2, 7), np.uint64)
    state = np.array([0, most + 1, 0, 0, 0, 1], np.int64)
    while True:
        used, before = np.zeros(count, np.uint8), state[POOLED]
        state[DEPTH] = state[IS_CUT] = cases[0] = 0
        cases[0, ROWS], cases[0, BARRED_ZEROS] = len(rows), 2**MAX_COLUMNS - 2**width
        while state[DEPTH] != NONE or state[WAITING]:
            if state[POOLED] + MISFITS_PER_REPAIR > room:
                return None
            steps = 0 if state[WAITING] else _sweep(rows, ranks, labellings, used, cases, pool, notes, lists, state)
            steps += _repair(rows, ranks, labellings, watchers, pool, notes, lists, state)
            yield 4 + steps // STEPS_PER_WORK
        if state[POOLED] == before and not state[IS_CUT]:
            break
        state[DEEPEST] += state[POOLED] - before <= before // 8
    if np.count_nonzero(used) > most_keys:
        return None
    kept, ones = (unpack(words[used > 0, None], width) for words in (keys[:, COLUMNS], labellings))
    cells = np.stack([~ones, ones], axis=2).reshape(len(ones), -1)
    return {samples.key(to_int(key)): to_int(own) for key, own in zip(pack(cells & kept.repeat(2, 1)), pack(cells))}


def _vote(samples: Samples, ranks: Ints, keys: Words, labellings: Words) -> Work[None]:
    """Write down each key, with the commonest labels of the rows that fit it. An unlabelled key stands for ones."""
    table, labels = samples.table.astype(np.float32), np.array([0, 1] if samples.labelled else [1])
    columns, signs = np.arange(table.shape[1]).repeat(len(labels)), np.tile(labels, table.shape[1])
    cells = (np.column_stack([np.ones_like(signs), signs]).astype(np.uint64)) << columns[:, None].astype(np.uint64)
    labellings[:1] = pack(2 * table.sum(axis=0) > len(table))
    stack = [(0, 0, 0, np.arange(len(table)))]
    while stack:
        key, size, first, members = stack.pop()
        later, rows = slice(first * len(labels), None), table[members]
        fits = rows[:, columns[later]] == signs[later]
        grown, counts = key + ranks[size, columns[later], signs[later]], fits.sum(axis=0)
        keys[grown] = keys[key] | cells[later]
        labellings[grown] = pack(2 * (fits.T @ rows) > counts[:, None]).ravel()
        for place, x in enumerate(columns[later].tolist() if size + 1 < len(ranks) else ()):
            if x + 1 < table.shape[1] and (counts[place] or not samples.labelled):
                stack.append((grown[place], size + 1, x + 1, members[fits[:, place]]))
        yield 20 + rows.size // 256


@inner
def _list_keys(ranks: Ints, columns: np.uint64, ones: np.uint64, lists: Ints, into: int) -> int:
    """List a sample's keys in `lists[into]`, and count them."""
    count, growing = 1, 1
    lists[into, 0] = lists[GROWING, 0] = lists[SIZES, 0] = 0
    while columns:
        x = lowest(columns)
        columns &= columns - ONE
        label = 1 if ones & bit(x) else 0
        for place in range(growing):
            size = lists[SIZES, place]
            lists[into, count] = key = lists[GROWING, place] + ranks[size, x, label]
            count += 1
            if size + 1 < len(ranks):
                lists[GROWING, growing], lists[SIZES, growing] = key, size + 1
                growing += 1
    return count


@lean_kernel
def _sweep(
    rows: Words, ranks: Ints, labellings: Words, used: NDArray[np.uint8], cases: Words, pool: Words, notes: Ints,
    lists: Ints, state: Ints,
) -> int:  # fmt: skip
    """Go on with a sweep for a while, and return the steps taken.

    A case is a sample, which the first `ROWS` rows may fit. It grows by each `PENDING` column, against the labelling
    that `FITTED` it, and that cell is then barred.
    """
    depth, steps = state[DEPTH], 0
    while depth != NONE and steps < STEPS_PER_CALL and state[WAITING] < MISFITS_PER_REPAIR:
        columns, ones = cases[depth, COLUMNS], cases[depth, ONES]
        fitting, may_be_one, may_be_zero = 0, ZERO, ZERO
        for place in range(np.int64(cases[depth, ROWS])):
            row = rows[place]
            if row & columns == ones:
                rows[place], rows[fitting] = rows[fitting], row
                fitting, may_be_one, may_be_zero = fitting + 1, may_be_one | row, may_be_zero | ~row
        may_be_one &= ~cases[depth, BARRED_ONES]
        may_be_zero &= ~cases[depth, BARRED_ZEROS]
        best, fewest, against = NONE, MAX_COLUMNS + 1, ZERO
        count = _list_keys(ranks, columns, ones, lists, OWN)
        steps += 2 * count + np.int64(cases[depth, ROWS]) + 16
        for place in range(count):
            labels = labellings[lists[OWN, place]]
            if labels & columns == ones:
                wrong = labels & may_be_zero | ~labels & may_be_one
                if popcount(wrong) < fewest:
                    best, fewest, against = lists[OWN, place], popcount(wrong), wrong
        if best == NONE:
            new = state[POOLED]
            pool[new, COLUMNS], pool[new, ONES], notes[new, WEIGHT] = columns, ones, 1
            notes[state[WAITING], UNFIT] = new
            state[POOLED] += 1
            state[WAITING] += 1
        else:
            used[best], cases[depth, FITTED] = 1, labellings[best]
        if against and depth == state[DEEPEST]:
            state[IS_CUT], against = 1, ZERO
        cases[depth, PENDING], cases[depth + 1, ROWS] = against, fitting
        while depth != NONE and not cases[depth, PENDING]:
            depth -= 1
        if depth != NONE:
            column = bit(lowest(cases[depth, PENDING]))
            one = column & ~cases[depth, FITTED]
            cases[depth, PENDING] ^= column
            cases[depth + 1, COLUMNS], cases[depth + 1, ONES] = cases[depth, COLUMNS] | column, cases[depth, ONES] | one
            cases[depth + 1, BARRED_ONES] = cases[depth, BARRED_ONES]
            cases[depth + 1, BARRED_ZEROS] = cases[depth, BARRED_ZEROS]
            cases[depth, BARRED_ONES] |= one
            cases[depth, BARRED_ZEROS] |= column ^ one
            depth += 1
    state[DEPTH] = depth
    return steps


@inner
def _other_key(ranks: Ints, labellings: Words, columns: np.uint64, ones: np.uint64, key: int, lists: Ints) -> int:
    """A key other than the one given that fits a sample, or `NONE`."""
    for place in range(_list_keys(ranks, columns, ones, lists, RIVAL) - 1, NONE, -1):
        if labellings[lists[RIVAL, place]] & columns == ones and lists[RIVAL, place] != key:
            return lists[RIVAL, place]
    return NONE


@lean_kernel
def _repair(
    rows: Words, ranks: Ints, labellings: Words, watchers: Ints, pool: Words, notes: Ints, lists: Ints, state: Ints
) -> int:
    """Fit samples of the pool for a while, and return the steps taken.

    Each fitted sample is in the linked list of `watchers` of one key that fits it. Its weight grows whenever
    its repair does harm.
    """
    steps = 0
    while state[WAITING] and steps < STEPS_PER_CALL:
        state[DICE] = state[DICE] * 48271 % (2**31 - 1)
        place = state[DICE] % state[WAITING]
        sample = notes[place, UNFIT]
        state[WAITING] -= 1
        notes[place, UNFIT] = notes[state[WAITING], UNFIT]
        columns, ones = pool[sample, COLUMNS], pool[sample, ONES]
        count, best, least = _list_keys(ranks, columns, ones, lists, OWN), NONE, 2**62
        fitting, flips = 0, ZERO
        for place in range(len(rows)):
            if rows[place] & columns == ones:
                lists[FITTING, fitting] = place
                fitting += 1
        for place in range(count):
            key = lists[OWN, (place + state[DICE]) % count]
            changed = labellings[key] & columns ^ ones
            if changed:
                changed = ~ZERO
                for i in range(fitting):
                    if popcount(rows[lists[FITTING, i]] ^ labellings[key]) <= popcount(changed):
                        changed = rows[lists[FITTING, i]] ^ labellings[key]
            harm, other = popcount(changed), watchers[key] if changed else NONE
            while other != NONE and harm < least:
                steps += 4
                if pool[other, COLUMNS] & changed:
                    steps += 2 * count
                    if _other_key(ranks, labellings, pool[other, COLUMNS], pool[other, ONES], key, lists) == NONE:
                        harm += notes[other, WEIGHT] * MAX_COLUMNS
                other = notes[other, NEXT]
            if harm < least:
                best, least, flips = key, harm, changed
            if steps > 8 * STEPS_PER_CALL:  # A sample with very many keys must not hold up the clock.
                break
        steps += (8 + fitting) * count + len(rows)
        labellings[best] ^= flips
        notes[sample, WEIGHT] += least >= MAX_COLUMNS
        notes[sample, NEXT], watchers[best] = watchers[best], NONE
        while sample != NONE:
            key, following = best, notes[sample, NEXT]
            if labellings[best] & pool[sample, COLUMNS] != pool[sample, ONES]:
                key = _other_key(ranks, labellings, pool[sample, COLUMNS], pool[sample, ONES], best, lists)
            if key == NONE:
                notes[state[WAITING], UNFIT] = sample
                state[WAITING] += 1
            else:
                notes[sample, NEXT], watchers[key] = watchers[key], sample
            sample = following
    return steps
