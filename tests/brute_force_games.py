"""The wider games, written straight from their definitions. Nothing here is shared with the product."""

from functools import cache, partial
from itertools import product

from brute_force import distinct_rows, finished


def minimax(rows, queries, replies, eps=0, goal="hypothesis"):
    """An accepted proposal is free."""

    @cache
    def best(remaining):
        if finished(remaining, rows, eps, goal):
            return 0
        costs = []
        for query in queries:
            after = {}
            for concept in remaining:
                for reply in replies(concept, query):
                    after.setdefault(reply, set()).add(concept)
            if all(len(left) < len(remaining) for left in after.values()):
                costs.append(max((reply != "accepted") + best(frozenset(left)) for reply, left in after.items()))
        return min(costs)

    return best(frozenset(rows))


def contrastive(matrix, d, slack=0, noise=0, ties="any", by_radius=False, eps=0, goal="hypothesis"):
    rows = distinct_rows(matrix)
    instances = range(len(rows[0]))
    g = noise if callable(noise) else lambda _: noise

    @cache
    def replies(c, query):
        x, radius = query
        opposite = [y for y in instances if c[y] != c[x]]
        least = min((d[x][y] for y in opposite), default=0)
        allowed = [y for y in opposite if d[x][y] <= (radius if by_radius else least + slack)]
        if allowed and g(least):
            allowed = [y for y in opposite if any(y == z or d[z][y] <= g(least) for z in allowed)]
        return [(c[x], y, c[y]) for y in (allowed[:1] if ties == "first" else allowed)] or [c[x]]

    queries = [(x, r) for x in instances for r in ({0} | {d[x][y] for y in instances if y != x} if by_radius else [0])]
    return minimax(rows, queries, replies, eps, goal)


def proposals(matrix, _=None, hypotheses=None, membership=False, eps=0, goal="hypothesis"):
    rows = distinct_rows(matrix)
    instances = range(len(rows[0]))
    if isinstance(hypotheses, str):
        hypotheses = product({label for row in rows for label in row}, repeat=len(instances))

    def replies(c, query):
        if isinstance(query, int):
            return [c[query]]
        return [(x, c[x]) for x in instances if c[x] != query[x]] or ["accepted"]

    queries = [*(rows if hypotheses is None else map(tuple, hypotheses)), *(instances if membership else [])]
    return minimax(rows, queries, replies, eps, goal)


def guesses(matrix, win):
    rows = distinct_rows(matrix)

    @cache
    def enough(remaining, budget):
        def works(x):
            losing = {c[x] for c in remaining} - {win}
            return all(enough(tuple(c for c in remaining if c[x] == label), budget - 1) for label in losing)

        return budget > 0 and any(map(works, range(len(rows[0]))))

    return next(budget for budget in range(len(rows) + 1) if enough(rows, budget))


EXAMPLES = {
    "cs_min(ties=first)": partial(contrastive, ties="first"),
    "cs_prox(ties=first)": partial(contrastive, ties="first", by_radius=True),
    "cs_min(slack=1)": partial(contrastive, slack=1),
    "cs_min(slack=1, ties=first)": partial(contrastive, slack=1, ties="first"),
    "cs_min(noise=1)": partial(contrastive, noise=1),
    "cs_min(noise=2, ties=first)": partial(contrastive, noise=2, ties="first"),
    "mq_eq": partial(proposals, membership=True),
    "eq(hypotheses=all)": partial(proposals, hypotheses="all"),
    "mq_eq(hypotheses=all)": partial(proposals, hypotheses="all", membership=True),
}
