"""`best(cs_min)` from its definition. Breaking a tie never costs a query, so strict orders are enough."""

from functools import cache
from itertools import combinations, permutations, product
from math import inf

import numpy as np


@cache
def strict_orders(n, metric):
    """Each gives, per instance, the others from near to far. Any order of the pairs is that of a metric."""
    others = [[y for y in range(n) if y != x] for x in range(n)]
    if not metric:
        return list(product(*map(permutations, others)))
    return list(
        {
            tuple(tuple(sorted(others[x], key=lambda y: pairs.index((min(x, y), max(x, y))))) for x in range(n))
            for pairs in permutations(combinations(range(n), 2))
        }
    )


def best(matrix, metric):
    rows = frozenset(map(tuple, np.asarray(matrix).tolist()))

    @cache
    def parts(rows, x, order):
        replies = {}
        for row in rows:
            contrast = next(((y, row[y]) for y in order if row[y] != row[x]), None)
            replies.setdefault((row[x], contrast), set()).add(row)
        return list(map(frozenset, replies.values()))

    def suffices(rows, orders, budget):
        if len(rows) == 1 or not budget:
            return len(rows) == 1
        splits = (parts(rows, x, order) for x, order in enumerate(orders))
        return any(all(suffices(part, orders, budget - 1) for part in split) for split in splits)

    every = strict_orders(len(matrix[0]), metric)
    return next(budget for budget in range(len(rows)) if any(suffices(rows, orders, budget) for orders in every))


def weighted_hamming(points, weights):
    return [[sum(w for w, a, b in zip(weights, x, y) if a != b) for y in points] for x in points]


def shortest_paths(n, edges, weights):
    d = [[0 if x == y else inf for y in range(n)] for x in range(n)]
    for (x, y), weight in zip(edges, weights):
        d[x][y] = d[y][x] = weight
    for via, x, y in product(range(n), repeat=3):
        d[x][y] = min(d[x][y], d[x][via] + d[via][y])
    return d


@cache
def weighted_orders(distance, count, heaviest):
    """One distance for each way in which whole weights up to `heaviest` order the rows, ties included."""
    distances = map(distance, product(range(1, heaviest + 1), repeat=count))
    return {tuple(tuple(sorted(set(row)).index(gap) for gap in row) for row in d) for d in distances}


EXAMPLES = {
    "best(cs_min)": lambda matrix, distance: best(matrix, False),
    "best(cs_min, metric=true)": lambda matrix, distance: best(matrix, True),
}
