"""The least expected number of queries, straight from the definition."""

from fractions import Fraction
from functools import cache, partial

from brute_force import distinct_rows


def mean(replies, prior=None, win=None, first=None):
    """`replies[concept][query]`. With `win`, the game ends only on that reply."""
    prior = [Fraction(str(weight)) for weight in prior or [1] * len(replies)]

    def parts(concepts, query):
        return {r: tuple(c for c in concepts if replies[c][query] == r) for r in {replies[c][query] for c in concepts}}

    def after(concepts, query):
        going_on = [part for reply, part in parts(concepts, query).items() if win is None or reply != win]
        return sum(prior[c] for c in concepts) + sum(map(total, going_on))

    @cache
    def total(concepts):
        if len(concepts) == 1:
            return 0 if win is None else prior[concepts[0]]
        return min(after(concepts, query) for query in range(len(replies[0])) if len(parts(concepts, query)) > 1)

    everyone = tuple(range(len(replies)))
    return (total(everyone) if first is None or not total(everyone) else after(everyone, first)) / sum(prior)


def first_contrasts(rows, d, by_radius=False):
    instances = range(len(rows[0]))

    def reply(c, x, radius):
        opposite = [y for y in instances if c[y] != c[x]]
        reach = radius if by_radius else min((d[x][y] for y in opposite), default=0)
        return c[x], next(((y, c[y]) for y in opposite if d[x][y] <= reach), None)

    queries = [(x, r) for x in instances for r in ({0, *d[x]} if by_radius else [0])]
    return [[reply(c, *query) for query in queries] for c in rows]


def contrastive(by_radius, matrix, d):
    return mean(first_contrasts(distinct_rows(matrix), d, by_radius))


EXAMPLES = {
    "mean(mq)": lambda matrix, _: mean(distinct_rows(matrix)),
    "mean(cs_min(ties=first))": partial(contrastive, False),
    "mean(cs_prox(ties=first))": partial(contrastive, True),
}
