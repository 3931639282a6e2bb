"""Metrics that order the instances in a given way."""

from itertools import pairwise

import numpy as np

from exactlearn_solvers.bits.sets import Ints


def as_metric(ranks: Ints) -> Ints | None:
    """Return a metric whose first rows are ordered as `ranks` says, or None if there is none.

    Any symmetric distance will do, because adding a constant keeps its order and gives the triangle inequality.

    >>> as_metric(np.array([[0, 1, 2], [1, 0, 1], [2, 1, 0]])).tolist()
    [[0, 1, 2], [1, 0, 1], [2, 1, 0]]
    """
    count, steps = ranks.shape[1], []
    for x, row in enumerate(ranks.tolist()):
        for y, z in pairwise(sorted(set(range(count)) - {x}, key=row.__getitem__)):
            steps += [(x, y, z, 1)] if row[y] < row[z] else [(x, y, z, 0), (x, z, y, 0)]
    gaps = [[1] * count for _ in range(count)]
    for _ in range(count * count):  # The longest chains of steps, unless a cycle makes them endless.
        late = [(x, y, z, rise) for x, y, z, rise in steps if gaps[x][z] < gaps[x][y] + rise]
        if not late:
            return (np.array(gaps) + max(0, np.max(gaps) - 2)) * (1 - np.eye(count, dtype=np.int64))
        for x, y, z, rise in late:
            gaps[x][z] = gaps[z][x] = max(gaps[x][z], gaps[x][y] + rise)
    return None
