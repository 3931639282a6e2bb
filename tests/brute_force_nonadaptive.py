"""Queries fixed in advance, straight from the definition."""

from functools import partial
from itertools import combinations

import brute_force


def separates(asked, rows, replies):
    """Whether no two concepts could give the same replies to all the queries."""
    return not any(all(replies(a, query) & replies(b, query) for query in asked) for a, b in combinations(rows, 2))


def fewest(queries, rows, replies):
    table = {(row, query): set(replies(row, query)) for row in rows for query in queries}
    for size in range(len(queries) + 1):
        if any(separates(asked, rows, lambda *cell: table[cell]) for asked in combinations(queries, size)):
            return size
    return None


def value(game, matrix, distance=None):
    rows = brute_force.distinct_rows(matrix)
    queries = list(brute_force.queries(game, rows, distance))
    return fewest(queries, rows, lambda row, query: brute_force.replies(game, row, query, distance, rows))


EXAMPLES = {f"nonadaptive({game})": partial(value, game) for game in ("mq", "cs_min", "cs_prox", "eq")}
