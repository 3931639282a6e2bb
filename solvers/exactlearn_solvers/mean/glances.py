"""What a certificate's `split` proves of each query without a lemma."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn_solvers.bits.sets import NONE, Ints
from exactlearn_solvers.mean.layout import INFINITE
from exactlearn_solvers.runtime.jit import inner, kernel


@inner
def _best_tree(rising: Ints, size: int, branches: int, can_win: bool) -> int:
    """The least total of any tree with so many branches. The weights are overwritten."""
    total = 0
    if can_win:
        depth, width, left = 1, branches, branches
        for i in range(size - 2, -1, -1):
            if not left:
                depth, width, left = depth + 1, width * branches, width * branches
            total, left = total + depth * rising[i], left - 1
        return total
    head, tail, leaf, taken = 0, 0, 0, (size - 2) % (branches - 1) + 2
    while size - leaf + tail - head > 1:  # Merged weights queue up where the leaves were.
        merged = 0
        for _ in range(taken):
            is_leaf = leaf < size and (head == tail or rising[leaf] <= rising[head])
            merged += rising[leaf if is_leaf else head]
            leaf, head = leaf + is_leaf, head + (not is_leaf)
        rising[tail] = merged
        tail, taken, total = tail + 1, branches, total + merged
    return total


@kernel
def glance(columns: NDArray[Any], labels: int, win: int, weights: Ints, items: Ints) -> tuple[int, int, Ints]:
    """Return the most parts of a query besides a win, the most items outside its largest, and each query's bound.

    `columns` has a row per query, and the weights of `items` fall. A query that splits nothing gets `INFINITE`.
    """
    size, queries = len(items), len(columns)
    sizes, replies = np.empty(labels, np.int64), np.empty(size + 1, np.int64)
    bounds, table, rising = np.empty(queries, np.int64), np.empty(size + 1, np.int64), np.empty(size, np.int64)
    for label in range(labels):
        sizes[label] = 0
    branches, loss, weight, is_even = 1, 1, 0, weights[items[0]] == weights[items[size - 1]]
    for item in items:
        weight += weights[item]
    for turn in range(2):
        for query in range(queries):
            column, count, largest, total = columns[query], 0, 0, weight
            for item in items:
                reply = replies[count] = column[item]
                count += sizes[reply] == 0
                sizes[reply] += 1
                total -= weights[item] * (reply == win)
            branches = max(branches, count - (win != NONE and win < labels and sizes[win] > 0))
            for reply in replies[:count]:
                held, sizes[reply] = sizes[reply], 0
                largest = max(largest, held)
                if not turn:
                    table[held] = NONE
                elif held > 1:
                    if not is_even or table[held] == NONE:
                        listed = 0
                        for i in range(size - 1, -1, -1):
                            rising[listed] = weights[items[i]]
                            listed += column[items[i]] == reply
                        table[held] = _best_tree(rising, held, branches, win != NONE) if held < size else 0
                    total += table[held]
            loss, bounds[query] = max(loss, size - largest), total if count > 1 else INFINITE
    return branches, loss, bounds
