"""Distances between instances, computed exactly so that true ties stay ties."""

import math
import numbers
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.core.arguments import fraction
from exactlearn.core.errors import InputError, TooLarge, one_of
from exactlearn.core.names import aligned_square, axis_places, places
from exactlearn.matrices import norms
from exactlearn.matrices.table import LazyTable
from exactlearn_solvers.runtime.limits import Limits

NAMES = ("hamming", "l1", "l2", "linf", "discrete")
MAX_INSTANCES = 4096


class Distance:
    """`values[x, y]` is d(x, y), with a zero diagonal. For `l2` it is the square."""

    def __init__(self, name: str, values: NDArray[Any]) -> None:
        self.name, self.values = name, values

    @property
    def whole(self) -> bool:
        """Whether `values` holds machine integers."""
        return self.values.dtype.kind in "iu"

    @cached_property
    def ranks(self) -> NDArray[np.int64]:
        """Each entry's place among the distinct values of its row. Most games depend on nothing more."""
        return self._ranks(Limits())

    def ranked(self, limits: Limits) -> "Distance":
        """Work out the ranks now, within a time limit."""
        self.ranks = self._ranks(limits)
        return self

    def _ranks(self, limits: Limits) -> NDArray[np.int64]:
        return norms.in_batches(self.values.shape, lambda rows: norms.ranks_of(self.values[rows]), limits)

    def _value(self, x: int, y: int) -> Any:
        return self.values.item(x, y)

    def between(self, x: int, y: int) -> Any:
        """Return d(x, y) for people to read. For `l2` it may be a rounded square root."""
        value = self._value(x, y)
        if self.name != "l2" or value == math.inf:
            return value
        root = math.isqrt(int(value))
        return root if root * root == value else math.sqrt(value)

    def radii(self, x: int) -> list[Any]:
        """The distinct distances from x, by rank. The first is 0."""
        return [self.between(x, y) for y in np.unique(self.ranks[x], return_index=True)[1].tolist()]


class Norm(Distance):
    """A named distance on coordinates. No game needs its table of `values`, which is built only if it is read."""

    def __init__(self, name: str, coordinates: NDArray[Any], limits: Limits) -> None:
        self.name = name
        self._axes, unit = norms.whole_axes(name, coordinates, limits)
        self._unit = unit * unit if name == "l2" else unit

    @cached_property
    def values(self) -> NDArray[Any]:  # type: ignore[override]
        limits = Limits()
        rows = partial(norms.lengths, self.name, self._axes, limits=limits)
        if self.whole:
            return norms.in_batches((self._axes.shape[1],) * 2, rows, limits)
        lengths = rows(slice(None))
        return lengths if self._unit == 1 else lengths.astype(object) * Fraction(1, self._unit)

    @cached_property
    def whole(self) -> bool:
        return self._unit == 1 and self._axes.dtype != object

    def _ranks(self, limits: Limits) -> NDArray[np.int64]:
        return norms.ranks_between(self.name, self._axes, limits)

    def _value(self, x: int, y: int) -> Any:
        if self.whole:  # Radii are read by the million, and this table is cheap.
            return self.values.item(x, y)
        length = norms.length(self.name, self._axes[:, x].tolist(), self._axes[:, y].tolist())
        return length if self._unit == 1 else Fraction(length, self._unit)


def required(cls: LazyTable, distance: Any) -> Any:
    """Return the given distance, else the class's own."""
    if distance is None and cls.distance is None:
        raise InputError(
            f"a contrastive measure needs a distance, and {cls.name} has none: give a name ({', '.join(NAMES)}),"
            " a matrix, a function or a graph"
        )
    return cls.distance if distance is None else distance


def measured(cls: LazyTable, distance: Any = None, limits: Limits | None = None) -> Distance:
    """Tabulate a name, a matrix, a function or a networkx graph. None means the class's own distance."""
    distance, limits = required(cls, distance), limits or Limits()
    if cls.shape[1] > MAX_INSTANCES:
        raise TooLarge(f"{cls.name} has {cls.shape[1]:,} instances; a distance is tabulated up to {MAX_INSTANCES:,}")
    if isinstance(distance, str):
        return _named(cls, one_of("distance", distance, NAMES), limits).ranked(limits)
    if isinstance(distance, Norm) and len(distance.ranks) == cls.shape[1]:
        return distance
    name = "matrix"
    if isinstance(distance, Distance):
        name, distance = distance.name, distance.values
    elif hasattr(distance, "is_directed"):
        name, distance = "graph", _shortest_paths(cls, distance, limits)
    elif hasattr(distance, "square") and distance.name == "l2":  # A `Metric`, whose roots would be rounded.
        name, distance = "l2", _called(cls, distance.square, limits)
    elif callable(distance):
        name, distance = "function", _called(cls, distance, limits)
    else:
        distance = aligned_square("the distance", distance, "instance", cls.instances)
    return Distance(name, _checked(cls, distance)).ranked(limits)


def _named(cls: LazyTable, name: str, limits: Limits) -> Distance:
    if name == "discrete":
        return Distance(name, 1 - np.eye(cls.shape[1], dtype=np.int64))
    if cls.coordinates is None:
        raise InputError(f"the distance {name!r} needs coordinates, and {cls.name} has none; only 'discrete' applies")
    return Norm(name, cls.coordinates, limits)


def _called(cls: LazyTable, distance: Callable[[Any, Any], Any], limits: Limits) -> list[list[Any]]:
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


def _shortest_paths(cls: LazyTable, graph: Any, limits: Limits) -> list[list[Any]]:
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


def _checked(cls: LazyTable, matrix: Any) -> NDArray[Any]:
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
