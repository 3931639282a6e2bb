"""Every distance at once. For measures that depend only on how each instance orders the others, with ties."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache, reduce
from itertools import product
from operator import and_
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.matrices.metrics import as_metric
from exactlearn.measures.batch import Batch
from exactlearn.measures.measure import Measure
from exactlearn_solvers.bits.sets import Ints, Words, pack

NODES_PER_STEP = 2048


@cache
def orderings(instances: int) -> Ints:
    """`[x, k]` is the k-th way for x to rank the others, from 1 up. The first ties them all.

    >>> orderings(3)[0].tolist(), orderings(4).shape
    ([[0, 1, 1], [0, 1, 2], [0, 2, 1]], (4, 13, 4))
    """
    rows = [row for row in product(range(1, instances), repeat=instances - 1) if len(set(row)) == max(row, default=0)]
    return np.array([[[*row[:x], 0, *row[x:]] for row in sorted(rows, key=sum)] for x in range(instances)])


def every_distance(instances: int, metric: bool) -> Iterator[Ints]:
    for rows in product(*orderings(instances)):
        if (distance := as_metric(np.array(rows)) if metric else np.array(rows)) is not None:
            yield distance


def symmetric_distances(instances: int, gaps: Sequence[int], metric: bool) -> Iterator[Ints]:
    """Every symmetric distance, or every metric, whose values are among `gaps`."""
    above = np.triu_indices(instances, 1)
    for values in product(gaps, repeat=len(above[0])):
        distance = np.zeros((instances, instances), np.int64)
        distance[above] = distance[above[::-1]] = values
        if not metric or (distance[:, None] <= distance[:, :, None] + distance).all():
            yield distance


@lru_cache(1)
def graph_metrics(instances: int) -> Ints:
    """The lengths of the shortest paths in each connected graph.

    >>> [len(graph_metrics(instances)) for instances in (1, 2, 3, 4)]
    [1, 1, 4, 38]
    """
    lengths = shortest_paths(np.array(list(symmetric_distances(instances, (1, instances), metric=False))) == 1)
    return lengths[lengths.max(axis=(1, 2)) < instances]


def shortest_paths(edges: NDArray[np.bool_]) -> Ints:
    """The distances in each of some graphs. Where there is no path, it is the number of vertices."""
    count = edges.shape[-1]
    lengths = np.where(edges, 1, count) * (1 - np.eye(count, dtype=np.int64))
    for via in range(count):
        lengths = np.minimum(lengths, lengths[..., via, None] + lengths[..., via, None, :])
    return lengths


@lru_cache(2**16)
def _extends_to_metric(instances: int, choices: tuple[int, ...]) -> bool:
    return as_metric(orderings(instances)[np.arange(len(choices)), list(choices)]) is not None


def can_prune(measures: Sequence[Measure]) -> bool:
    """Whether `first_failure` applies: it knows two forms of reply, and holds the values of two games in a word."""
    forms = [getattr(measure, "reply_form", None) for measure in measures]
    return 0 < len(forms) <= 2 and set(forms) <= {"nearest", "within"}


def first_failure(
    batch: Batch, measures: Sequence[Any], breaks: NDArray[np.bool_], metric: bool
) -> tuple[int, Any] | None:
    """Return the first class, with a distance, on which a claim about the contrastive `measures` fails.

    `breaks[class, v]`, or `breaks[class, v, w]` for two measures, says whether those values would break the claim.
    The rows of the distance are chosen one by one. Until then a row is at worst all ties, and at best lets the learner
    pick an ordering for each query. Where no values between those bounds break the claim, the other rows need no visit.
    """
    n, options = batch.instances, orderings(batch.instances)
    ways, menu = options.shape[1], options.reshape(-1, n)
    # Breaking a tie never raises the cost of nearest replies, and two ranks can give any ball.
    ranks_used = options[0].max(axis=1)
    hopeful = {"nearest": ranks_used == n - 1, "within": ranks_used <= 2}
    # A set of combinations of values is one word. `below[m, v]` holds those in which measure m is less than v.
    grid = np.indices(breaks.shape[1:]).reshape(len(measures), 1, -1)
    below, failing = pack(grid < np.arange(n + 2)[:, None])[..., 0], pack(breaks.reshape(batch.count, -1))[:, 0]

    def doubts(nodes: NDArray[Any]) -> Words:
        sides = [below[m, nodes["upper"][:, m] + 1] & ~below[m, nodes["lower"][:, m]] for m in range(len(measures))]
        return reduce(and_, sides, failing[nodes["class"]])

    def tighten(nodes: NDArray[Any], depth: int, m: int, side: str) -> NDArray[Any]:
        """Compute one bound wherever it could remove a doubt, and drop the nodes that are left with none."""
        lower, upper = nodes["lower"][:, m], nodes["upper"][:, m]
        form = measures[m].reply_form
        removable = below[m, upper] if side == "lower" else ~below[m, lower + 1]
        due = (doubts(nodes) & removable) != 0
        if depth == n:
            due = lower < upper
        offered = hopeful[form].nonzero()[0] if side == "lower" else [0]
        open_rows = np.array([x * ways + k for x in range(depth, n) for k in offered], np.int64)
        picks = np.hstack([nodes["rows"][due, :depth] + ways * np.arange(depth), np.tile(open_rows, (due.sum(), 1))])
        if due.any():
            nodes[side][due, m] = batch.contrastive(
                form == "within", nodes["class"][due], picks[0] // ways, picks, menu
            )
        if depth == n:
            lower[:] = upper
        return nodes[doubts(nodes) != 0]

    bounds = (np.int64, (len(measures),))
    roots = np.zeros(
        batch.count, [("class", np.int64), ("rows", np.int64, (n,)), ("lower", *bounds), ("upper", *bounds)]
    )
    roots["class"] = range(batch.count)
    roots["lower"], roots["upper"] = batch.concepts > 1, min(n, batch.concepts - 1)
    stack = [(0, roots)]
    while stack:
        depth, nodes = stack.pop()
        if len(nodes) > NODES_PER_STEP:
            stack.append((depth, nodes[NODES_PER_STEP:]))
            nodes = nodes[:NODES_PER_STEP]
        if metric and depth > 1:
            nodes = nodes[[_extends_to_metric(n, tuple(rows)) for rows in nodes["rows"][:, :depth].tolist()]]
        for side, m in product(("upper", "lower") if depth < n else ("upper",), range(len(measures))):
            nodes = tighten(nodes, depth, m, side)
        if len(nodes) and depth == n:
            ranks = options[np.arange(n), nodes["rows"][0]]
            return int(nodes["class"][0]), as_metric(ranks) if metric else ranks
        if len(nodes):
            children = np.repeat(nodes, ways)
            children["rows"][:, depth] = np.tile(np.arange(ways), len(nodes))
            stack.append((depth + 1, children))
    return None
