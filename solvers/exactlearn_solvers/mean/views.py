"""A set's own copy of the game, without the queries that are useless there or split it as an earlier one does."""

import numpy as np

from exactlearn_solvers.bits.intrinsics import at
from exactlearn_solvers.bits.lanes import LANES
from exactlearn_solvers.bits.sets import Ints
from exactlearn_solvers.mean.layout import Space, View
from exactlearn_solvers.runtime.jit import allocating


@allocating
def view_of(space: Space, view: View, items: Ints) -> View:
    size, count = len(items), len(view.queries)
    starts, slots = np.empty(size, np.int64), 2
    for i in range(size):
        starts[i] = view.rows[items[i]]
    while slots < 2 * count:
        slots *= 2
    table, stamps = np.empty(slots, np.int64), np.empty(space.labels, np.int64)
    for slot in range(slots):
        table[slot] = -1
    for label in range(space.labels):
        stamps[label] = -1
    # A split is written as each item's first companion, and -1 for a win.
    splits, places = np.empty((count + 1) * size, np.int32), np.empty(count, np.int64)
    scores, kept = np.empty(count, np.int64), 0
    for place in range(count):
        codes, split, stamp = at(view.codes, place), at(splits, kept * size), place * size
        hashed, parts, wins = 0, 0, False
        for i in range(size):
            label = codes[starts[i]]
            seen = stamps[label] if stamps[label] >= stamp else stamp + i
            stamps[label] = seen
            parts += seen == stamp + i
            wins |= label == space.win
            split[i] = -1 if label == space.win else seen - stamp
            hashed = hashed * 1_000_003 + split[i]
        slot, is_new = hashed * 0x2545F4914F6CDD1D >> 32 & (slots - 1), parts > 1
        while is_new and table[slot] >= 0:
            other, is_new = at(splits, table[slot] * size), False
            for i in range(size):
                is_new |= other[i] != split[i]
            slot = (slot + 1) & (slots - 1)
        if is_new:
            table[slot], places[kept], scores[kept] = kept, place, size + 1 if wins else parts
            kept += 1

    # Queries that can win come first, and then those with the most parts, so that scans end early.
    ends, order = np.empty(size + 3, np.int64), np.empty(kept, np.int64)
    for score in range(size + 3):
        ends[score] = 0
    for k in range(kept):
        ends[scores[k] - 1] += 1
    for score in range(size, -1, -1):
        ends[score] += ends[score + 1]
    winning, queries = ends[size], np.empty(kept, np.int64)
    for k in range(kept):
        order[ends[scores[k]]], queries[ends[scores[k]]] = places[k], view.queries[places[k]]
        ends[scores[k]] += 1

    stride = (kept + LANES - 1) // LANES * LANES
    copy, rows = np.empty(size * stride, view.codes.dtype), np.empty(len(view.rows), np.int64)
    for i in range(size):
        old, new = at(view.codes, starts[i]), at(copy, i * stride)
        rows[items[i]] = i * stride
        for k in range(stride):
            new[k] = old[order[min(k, kept - 1)]]
    return View(copy, rows, queries, winning)
