"""Distances between instances, computed exactly so that true ties stay ties."""

import math
import numbers
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.arguments import fraction
from exactlearn.classes.concept_class import ConceptClass
from exactlearn.errors import InputError, TooLarge, one_of
from exactlearn.names import aligned_square, axis_places, places
from exactlearn_solvers.limits import Limits

NAMES = ("hamming", "l1", "l2", "linf", "discrete")
MAX_INSTANCES = 4096
CELLS_PER_BATCH = 2**15


@dataclass(frozen=True, eq=False)
class Distance:
    """`values[x, y]` is d(x, y), with a zero diagonal. For `l2` it is the square."""

    name: str
    values: NDArray[Any]

    @cached_property
    def ranks(self) -> NDArray[np.int64]:
        """Each entry's place among the distinct values of its row, which is all that the games depend on."""
        return _ranks(self.values, Limits())

    def ranked(self, limits: Limits) -> "Distance":
        """Work out the ranks now, within a time limit."""
        vars(self)["ranks"] = _ranks(self.values, limits)
        return self

    def between(self, x: int, y: int) -> Any:
        """Return d(x, y) for people to read. For `l2` it may be a rounded square root."""
        value = self.values.item(x, y)
        if self.name != "l2":
            return value
        root = math.isqrt(int(value))
        return root if root * root == value else math.sqrt(value)

    def radii(self, x: int) -> list[Any]:
        """The distinct distances from x, by rank. The first is 0."""
        return [self.between(x, y) for y in np.unique(self.ranks[x], return_index=True)[1].tolist()]


def _ranks(values: NDArray[Any], limits: Limits) -> NDArray[np.int64]:
    ranks, step = np.zeros(values.shape, np.int64), max(1, CELLS_PER_BATCH // values.shape[1])
    for first in range(0, len(values), step):
        limits.check()
        batch = values[first : first + step]
        rows, order = np.arange(len(batch))[:, None], np.argsort(batch, axis=1)
        ordered = batch[rows, order]
        ranks[rows + first, order[:, 1:]] = np.cumsum(ordered[:, 1:] != ordered[:, :-1], axis=1)
    return ranks


def required(cls: ConceptClass, distance: Any) -> Any:
    """Return the given distance, else the class's own."""
    if distance is None and cls.distance is None:
        raise InputError(
            f"a contrastive measure needs a distance, and {cls.name} has none: give a name ({', '.join(NAMES)}),"
            " a matrix, a function or a graph"
        )
    return cls.distance if distance is None else distance


def measured(cls: ConceptClass, distance: Any = None, limits: Limits | None = None) -> Distance:
    """Tabulate a name, a matrix, a function or a networkx graph. None means the class's own distance."""
    distance, limits = required(cls, distance), limits or Limits()
    if cls.shape[1] > MAX_INSTANCES:
        raise TooLarge(f"{cls.name} has {cls.shape[1]:,} instances; a distance is tabulated up to {MAX_INSTANCES:,}")
    if isinstance(distance, str):
        name = one_of("distance", distance, NAMES)
        return Distance(name, _named(cls, name, limits)).ranked(limits)
    name = "matrix"
    if isinstance(distance, Distance):
        name, distance = distance.name, distance.values
    elif hasattr(distance, "is_directed"):
        name, distance = "graph", _shortest_paths(cls, distance, limits)
    elif callable(distance):
        name, distance = "function", _called(cls, distance, limits)
    else:
        distance = aligned_square("the distance", distance, "instance", cls.instances)
    return Distance(name, _checked(cls, distance)).ranked(limits)


def _named(cls: ConceptClass, name: str, limits: Limits) -> NDArray[Any]:
    count = cls.shape[1]
    if name == "discrete":
        return 1 - np.eye(count, dtype=np.int64)
    if cls.coordinates is None:
        raise InputError(f"the distance {name!r} needs coordinates, and {cls.name} has none; only 'discrete' applies")
    points, unit = (cls.coordinates, 1) if name == "hamming" else _whole_coordinates(cls.coordinates)
    total = np.zeros((count, count), np.int64 if name == "hamming" else points.dtype)
    for axis in points.T:
        limits.check()
        gaps = axis[:, None] != axis if name == "hamming" else abs(axis[:, None] - axis)
        total = np.maximum(total, gaps) if name == "linf" else total + (gaps * gaps if name == "l2" else gaps)
    return total if unit == 1 else total.astype(object) * Fraction(1, unit * unit if name == "l2" else unit)


def _whole_coordinates(points: NDArray[Any]) -> tuple[NDArray[Any], int]:
    """Scale coordinates to integers that cannot overflow, and return the scale."""
    unit = 1
    if points.dtype.kind not in "biu":
        exact = [fraction("a coordinate", value) for value in points.flat]
        unit = math.lcm(*(value.denominator for value in exact))
        points = np.array([int(value * unit) for value in exact], object).reshape(points.shape)
    reach = 2 * max(abs(int(points.min())), abs(int(points.max())))
    return points.astype(np.int64 if reach * reach * points.shape[1] < 2**63 else object), unit


def _called(cls: ConceptClass, distance: Callable[[Any, Any], Any], limits: Limits) -> list[list[Any]]:
    points = list(cls.instances)
    if cls.coordinates is not None:
        points = [tuple(point) if len(point) > 1 else point[0] for point in cls.coordinates.tolist()]
    rows = []
    for x, point in enumerate(points):
        row = []
        for y, other in enumerate(points):
            limits.check()
            row.append(0 if x == y else distance(point, other))
        rows.append(row)
    return rows


def _shortest_paths(cls: ConceptClass, graph: Any, limits: Limits) -> list[list[Any]]:
    import networkx as nx

    numbers = range(cls.shape[1])
    if set(graph) == set(numbers):
        nodes = axis_places("the graph", numbers, "instance", cls.instances)
    else:
        given = list(graph)
        nodes = [given[place] for place in places("the graph", given, "instance", cls.instances, spare=True)]
    exact = nx.MultiDiGraph() if graph.is_directed() else nx.MultiGraph()
    exact.add_nodes_from(graph)
    for tail, head, length in graph.edges(data="weight", default=1):
        weight = fraction("an edge weight", length)
        if weight < 0:
            raise InputError(f"the edge from {tail!r} to {head!r} has the negative weight {length}")
        exact.add_edge(tail, head, weight=int(weight) if weight.denominator == 1 else weight)
    rows = []
    for node in nodes:
        limits.check()
        lengths = nx.single_source_dijkstra_path_length(exact, node)
        rows.append([lengths.get(other, math.inf) for other in nodes])
    return rows


def _checked(cls: ConceptClass, matrix: Any) -> NDArray[Any]:
    count = cls.shape[1]
    # Python numbers stay objects unless all are small integers, so that none is rounded.
    values = np.array(matrix) if isinstance(matrix, np.ndarray) else np.array(matrix, dtype=object)
    if values.shape != (count, count):
        raise InputError(f"the distance must be a {count} x {count} matrix, not one of shape {values.shape}")
    if values.dtype.kind not in "biufO":
        raise InputError(f"distances must be numbers, not {values.flat[0]!r}")
    np.fill_diagonal(values, 0)
    if values.dtype.kind == "O":
        kinds = set(map(type, values.flat))
        for kind in kinds:
            if not issubclass(kind, numbers.Real | Decimal | np.bool_):
                raise InputError(f"distances must be numbers, not {next(v for v in values.flat if type(v) is kind)!r}")
        if kinds == {int} and abs(values).max() < 2**63:
            values = values.astype(np.int64)
        elif kinds & {Fraction, Decimal}:
            typed = [fraction("a distance", v) if v == v and abs(v) != math.inf else v for v in values.flat]
            values = np.array(typed, object).reshape(count, count)
    for fault, test in (("NaN", lambda: values != values), ("negative", lambda: values < 0)):
        if (wrong := test()).any():
            x, y = np.argwhere(wrong)[0]
            raise InputError(f"the distance from {cls.instances[x]!r} to {cls.instances[y]!r} is {fault}")
    return values.astype(np.int64) if values.dtype.kind == "b" else values
