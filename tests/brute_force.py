"""The query games, written straight from their definitions. Nothing here is shared with the product."""

from fractions import Fraction
from functools import cache
from itertools import combinations


def queries(measure, rows, distance):
    instances = range(len(rows[0]))
    if measure == "eq":
        return rows
    if measure == "mq_eq":
        return [*instances, *rows]
    if measure == "cs_prox":
        return [(x, r) for x in instances for r in {0} | {distance[x][y] for y in instances if y != x}]
    return instances


def replies(measure, concept, query, distance, remaining):
    """Every reply that a concept may give."""
    instances = range(len(concept))
    if measure == "mq_eq":
        measure = "mq" if isinstance(query, int) else "eq"
    if measure == "mq":
        return {concept[query]}
    if measure == "eq":
        return {(x, concept[x]) for x in instances if concept[x] != query[x]} or {"accepted"}
    x = query[0] if measure == "cs_prox" else query
    opposite = [y for y in instances if concept[y] != concept[x]]
    if measure == "cs_dyn":
        gap = {y: sum(c[x] != c[y] for c in remaining) for y in opposite}
    else:
        gap = {y: distance[x][y] for y in opposite}
    reach = query[1] if measure == "cs_prox" else min(gap.values(), default=0)
    return {(concept[x], y, concept[y]) for y in opposite if gap[y] <= reach} or {(concept[x], None, None)}


def finished(remaining, rows, eps, goal):
    def error(a, b):
        return Fraction(sum(p != q for p, q in zip(a, b)), len(a))

    if len(remaining) == 1 or not eps:
        return len(remaining) == 1
    if goal == "diameter":
        return all(error(a, b) <= eps for a, b in combinations(remaining, 2))
    return any(all(error(h, c) < eps for c in remaining) for h in rows)


def costs(matrix, measure, distance=None, eps=0, goal="hypothesis"):
    """Map each first query that makes progress to the least worst-case cost of starting with it."""
    rows = distinct_rows(matrix)

    def options(remaining):
        found = {}
        for query in queries(measure, rows, distance):
            after = {}
            for concept in remaining:
                for reply in replies(measure, concept, query, distance, remaining):
                    after.setdefault(reply, set()).add(concept)
            if all(len(left) < len(remaining) for left in after.values()):
                found[query] = max((reply != "accepted") + best(frozenset(left)) for reply, left in after.items())
        return found

    @cache
    def best(remaining):
        return 0 if finished(remaining, rows, eps, goal) else min(options(remaining).values())

    return {} if finished(rows, rows, eps, goal) else options(frozenset(rows))


def self_directed(matrix):
    @cache
    def mistakes(remaining):
        options = []
        for x in range(len(remaining[0])):
            parts = {label: tuple(c for c in remaining if c[x] == label) for label in {c[x] for c in remaining}}
            if len(parts) > 1:
                options += [max((label != guess) + mistakes(part) for label, part in parts.items()) for guess in parts]
        return min(options, default=0)

    return mistakes(distinct_rows(matrix))


def distinct_rows(matrix):
    return tuple(dict.fromkeys(map(tuple, matrix.tolist() if hasattr(matrix, "tolist") else matrix)))


def value(matrix, measure, distance=None, eps=0, goal="hypothesis"):
    if measure == "sd":
        return self_directed(matrix)
    return min(costs(matrix, measure, distance, eps, goal).values(), default=0)
