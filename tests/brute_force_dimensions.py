"""The dimensions, written straight from their definitions. Nothing here is shared with the product."""

from functools import cache
from itertools import combinations, count, permutations, product

from pysat.solvers import Cadical153

import brute_force


def subsets(rows, size):
    return combinations(range(len(rows[0])), size)


def fits(concept, labelling, sample):
    return all(concept[x] == labelling[x] for x in sample)


def specifying(rows, labelling):
    """The fewest instances on which at most one concept agrees with the labelling."""
    return next(k for k in count() for s in subsets(rows, k) if sum(fits(c, labelling, s) for c in rows) <= 1)


def vc(rows):
    sizes = range(len(rows[0]) + 1)
    return max(k for k in sizes for s in subsets(rows, k) if len({tuple(c[x] for x in s) for c in rows}) == 2**k)


def littlestone(rows):
    @cache
    def mistakes(remaining):
        options = [0]
        for x in range(len(rows[0])):
            parts = {label: tuple(c for c in remaining if c[x] == label) for label in {c[x] for c in remaining}}
            if len(parts) > 1:
                options.append(min(max((y != guess) + mistakes(part) for y, part in parts.items()) for guess in parts))
        return max(options)

    return mistakes(tuple(rows))


def td(rows):
    return max(specifying(rows, concept) for concept in rows)


def rtd(rows):
    if not rows:
        return 0
    sizes = [specifying(rows, concept) for concept in rows]
    return max(min(sizes), rtd([concept for concept, size in zip(rows, sizes) if size > min(sizes)]))


def xtd(rows):
    labels = {label for concept in rows for label in concept}
    return max(specifying(rows, labelling) for labelling in product(labels, repeat=len(rows[0])))


def nctd(rows, positive=False):
    def teachable(options):
        """Give the concept with the fewest samples left each of them in turn, and drop those that clash with it."""
        if not options:
            return True
        c = min(options, key=lambda concept: len(options[concept]))
        return any(
            teachable({d: [t for t in ts if not fits(c, d, s + t)] for d, ts in options.items() if d != c})
            for s in options[c]
        )

    def samples(concept, k):
        allowed = [x for x, label in enumerate(concept) if label == 1 or not positive]
        return list(combinations(allowed, min(k, len(allowed))))

    return next(k for k in count() if teachable({concept: samples(concept, k) for concept in rows}))


def star(rows):
    def is_star(centre, instances):
        return all(any([y for y in instances if c[y] != centre[y]] == [x] for c in rows) for x in instances)

    return max(k for k in range(len(rows[0]) + 1) for s in subsets(rows, k) if any(is_star(c, s) for c in rows))


def samples_of(rows):
    sets = [s for size in range(len(rows[0]) + 1) for s in subsets(rows, size)]
    return sorted({tuple((x, c[x]) for x in s) for c in rows for s in sets})


def compression(rows, labelled=True):
    """A SAT variable for each part of a sample and each whole labelling that it might be mapped to."""
    labellings = list(product(*map(set, zip(*rows))))

    def possible(k):
        maps, clauses = {}, []
        for sample in samples_of(rows):
            parts = [p if labelled else tuple(dict(p)) for size in range(k + 1) for p in combinations(sample, size)]
            fitting = [f for f in labellings if all(f[x] == label for x, label in sample)]
            clauses.append([maps.setdefault((part, f), len(maps) + 1) for part in parts for f in fitting])
        for part in {part for part, _ in maps}:
            clauses += combinations([-maps[part, f] for f in labellings if (part, f) in maps], 2)
        with Cadical153(bootstrap_with=clauses) as solver:
            return solver.solve()

    return next(k for k in count() if possible(k))


DIMENSIONS = {function.__name__: function for function in (vc, littlestone, td, rtd, xtd, nctd, star, compression)}
EXAMPLES = {
    "nctd(positive=true)": lambda matrix, _: nctd(brute_force.distinct_rows(matrix), positive=True),
    "compression(labelled=false)": lambda matrix, _: compression(brute_force.distinct_rows(matrix), labelled=False),
}


def value(matrix, measure, distance=None):
    """Any measure, a game or a dimension."""
    if measure in DIMENSIONS:
        return DIMENSIONS[measure](brute_force.distinct_rows(matrix))
    return brute_force.value(matrix, measure, distance)


def images(rows, flips):
    """The class under every permutation of the instances, and every flip of their labels if `flips`."""
    width = len(rows[0])
    for order in permutations(range(width)):
        for flip in product((0, 1) if flips else (0,), repeat=width):
            yield frozenset(tuple(row[x] ^ bit for x, bit in zip(order, flip)) for row in rows)


def all_classes(instances):
    points = list(product((0, 1), repeat=instances))
    return [rows for size in range(1, len(points) + 1) for rows in combinations(points, size)]
