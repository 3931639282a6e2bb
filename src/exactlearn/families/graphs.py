"""Sets of a graph's nodes, defined by its shortest paths."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.errors import InputError, TooLarge
from exactlearn.core.names import show
from exactlearn.families.family import Family, register
from exactlearn.matrices.distances import MAX_INSTANCES, Distance, measured
from exactlearn.matrices.labels import check_size
from exactlearn.matrices.table import Table
from exactlearn_solvers.bits.sets import elements, from_int, pack, to_int, unpack, words_for
from exactlearn_solvers.runtime.limits import Limits

MAX_CONVEX_SETS = 2**18  # They are counted only by listing them.


@register
def balls(graph: Any) -> ConceptClass:
    """The closed balls B(v, r) of a graph, for every node and every finite radius. None is empty.

    Args:
        graph: a networkx graph, or its edges as in "a-b,b-c". Its nodes are the instances, and its shortest paths by
            `weight` are the distance.

    >>> balls("a-b,b-c").concepts
    ('B(a, 0)', 'B(b, 0)', 'B(c, 0)', 'B(a, 1)', 'B(b, 1)', 'B(c, 1)')
    """
    return _on_graph(balls, _balls_table, graph)


@register
def convex_sets(graph: Any) -> ConceptClass:
    """The sets of nodes that hold every shortest path between two of their members. The empty set is one.

    Args:
        graph: as for `balls`.
    """
    return _on_graph(convex_sets, _convex_sets_table, graph)


def _on_graph(maker: Callable[..., ConceptClass], table: Callable[..., Table], given: Any) -> Family:
    import networkx as nx

    if isinstance(given, str):
        edges = [[node.strip() for node in edge.split("-")] for edge in given.split(",")]
        if not all(len(edge) == 2 and all(edge) for edge in edges):
            raise InputError(f"a graph is written as its edges, such as a-b,b-c, not as {given!r}")
        given = nx.Graph(map(tuple, edges), name=given)
    if not isinstance(given, nx.Graph) or not len(given):
        raise InputError(f"{maker.__name__} needs a networkx graph with at least one node, not {given}")
    if len(given) > MAX_INSTANCES:
        raise TooLarge(f"the graph has {len(given):,} nodes; the limit is {MAX_INSTANCES:,}")
    graph = given.copy()  # The table is built later, when the user's graph may have changed.
    graph.name = given.name or f"graph on {len(given)} nodes"
    return Family(maker, (graph,), table, domain_size=len(graph), distance=graph)


def _metric(cls: Family, graph: Any, limits: Limits) -> Distance:
    nodes = Table.of(np.zeros((1, len(graph)), bool), instances=list(graph))
    return measured(ConceptClass.from_table(nodes, cls.name), graph, limits)


def _of_sets(graph: Any, names: dict[int, str]) -> Table:
    sets = np.array([from_int(members, words_for(len(graph))) for members in names])
    return Table.of(unpack(sets, len(graph)), list(names.values()), list(graph))


def _balls_table(cls: Family, limits: Limits, graph: Any) -> Table:
    metric = _metric(cls, graph, limits)
    names: dict[int, str] = {}
    for rank in range(metric.ranks.max() + 1):
        limits.check(f"tabulating {cls.name}")
        for centre, (node, ranks) in enumerate(zip(graph, metric.ranks)):
            rim = int((ranks == rank).argmax())
            if ranks[rim] == rank and (radius := metric.between(centre, rim)) < math.inf:
                names.setdefault(to_int(pack(ranks <= rank)), f"B({show(node)}, {radius})")
        check_size(cls.name, len(names), len(graph))
    return _of_sets(graph, names)


def _convex_sets_table(cls: Family, limits: Limits, graph: Any) -> Table:
    gaps = _metric(cls, graph, limits).values

    @cache
    def between(one: int, other: int) -> int:
        ends = [(u, v) for u, v in ((one, other), (other, one)) if gaps[u, v] < math.inf]
        return to_int(pack(np.any([gaps[u] + gaps[:, v] == gaps[u, v] for u, v in ends], axis=0))) if ends else 0

    def hull(convex: int, members: list[int], added: int) -> tuple[int, list[int]] | None:
        """The hull with one more node, unless it takes in an earlier one: then it is met on another branch."""
        members, reached = members.copy(), convex | 1 << added
        while waiting := reached & ~convex:
            node = (waiting & -waiting).bit_length() - 1
            if node < added:
                return None
            convex |= 1 << node
            members.append(node)
            for member in members:
                reached |= between(member, node)
        return convex, members

    found: list[int] = []
    stack: list[tuple[int, list[int], int]] = [(0, [], 0)]
    while stack:
        limits.check(f"tabulating {cls.name}")
        convex, members, first = stack.pop()
        found.append(convex)
        for node in range(first, len(graph)):
            if not convex >> node & 1 and (larger := hull(convex, members, node)):
                stack.append((*larger, node + 1))
        check_size(cls.name, len(found) + len(stack), len(graph))
        if len(found) + len(stack) > MAX_CONVEX_SETS:
            raise TooLarge(f"{cls.name} has more than the limit of {MAX_CONVEX_SETS:,} concepts")
    shown = list(map(show, graph))
    found.sort(key=lambda convex: (convex.bit_count(), convex))
    return _of_sets(graph, {convex: f"{{{', '.join(shown[node] for node in elements(convex))}}}" for convex in found})
