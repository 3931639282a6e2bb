"""Distances as terms. A cost is an exact number that orders the points as the distance does."""

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import compress
from operator import ne
from typing import Any

import z3

from exactlearn.core.arguments import fraction
from exactlearn.core.errors import InputError, one_of
from exactlearn.core.names import aligned, has_names, is_frame, is_numbering, keys
from exactlearn.matrices.distances import NAMES, Distance
from exactlearn_solvers.smt.terms import Number, Point, Term, equals, folded, listed, number

_POWERS = {"hamming": 0, "discrete": 0, "l1": 1, "linf": 1, "l2": 2}  # Of a coordinate's gap.


def exact(what: str, given: Any) -> Number:
    """Read a number that may not be negative."""
    if (value := fraction(what, given)) < 0:
        raise InputError(f"{what} must not be negative, and {given} is")
    return int(value) if value.denominator == 1 else value


class Metric:
    """A named distance with a weight on each coordinate. It goes wherever a distance goes.

    Args:
        name: hamming, l1, l2, linf or discrete.
        weights: a number per variable, in order or by name; by default all 1.

    >>> Metric("hamming", [1, 2, 4])((0, 0, 0), (1, 0, 1))
    5
    """

    def __init__(self, name: str, weights: Iterable[Any] | None = None) -> None:
        self.name = one_of("distance", name, NAMES)
        listed = isinstance(weights, Iterable) and not isinstance(weights, str | set | frozenset)
        if weights is not None and (not listed or is_frame(weights)):
            raise InputError(f"weights are a list with a number per variable, not {weights!r}")
        # Weights with names wait for `on` to put them in order.
        self._named: Any = weights if has_names(weights) else None
        if isinstance(weights, Mapping):
            self._named, weights = {str(name): weight for name, weight in weights.items()}, weights.values()
        self.weights = None if weights is None else [exact("a weight", weight) for weight in weights]

    def on(self, variables: Sequence[str]) -> "Metric":
        """The same distance, with its weights in the order of these variables."""
        if self._named is None:
            return self
        return Metric(self.name, aligned("the weights", self._named, "variable", variables))

    @property
    def largest(self) -> bool:
        """Whether the cost is the largest of the coordinates' gaps, and not their sum."""
        return self.name in ("linf", "discrete")

    @property
    def counts(self) -> bool:
        """Whether a coordinate's gap only says that it differs."""
        return self.name in ("hamming", "discrete")

    def weights_for(self, width: int) -> Sequence[Number]:
        if self._named is not None and (isinstance(self._named, dict) or not is_numbering(keys(self._named))):
            raise InputError("the weights have names, and a table's coordinates have none; give them as a list")
        if self.weights is not None and len(self.weights) != width:
            raise InputError(f"there are {len(self.weights)} weights for {width} variables")
        return self.weights or [1] * width

    def cost(self, x: Point, y: Point) -> Number:
        if self.name == "hamming" and not self.weights:
            return sum(map(ne, x, y))
        power = _POWERS[self.name]
        weights = self.weights_for(len(x))
        gaps = [weights[i] * max(x[i] - y[i], y[i] - x[i]) ** power for i in compress(range(len(x)), map(ne, x, y))]
        return max(gaps, default=0) if self.largest else sum(gaps)

    def term(self, x: Point, y: Sequence[Term]) -> Term:
        """The cost from x to a point of variables."""
        gaps = []
        for a, b, weight in zip(x, y, self.weights_for(len(x))):
            if self.counts or z3.is_bool(b):
                gaps.append(z3.If(equals(b, a), 0, number(weight)))
            else:
                gap = b - number(a)
                gaps.append(number(weight) * (gap * gap if self.name == "l2" else z3.If(gap >= 0, gap, -gap)))
        if self.largest or len(gaps) == 1:
            return folded(lambda a, b: z3.If(a >= b, a, b), gaps)
        return z3.Sum(gaps)

    def reach(self, x: Point, radius: Any) -> Number:
        """The largest cost within `radius` of x."""
        limit = exact("the radius", radius)
        if self.name != "l2":
            return limit
        # A radius that was shown as a rounded root stands for the true one.
        whole = round(limit * limit)
        return whole if _root(whole) == radius else limit * limit

    def __call__(self, x: Any, y: Any) -> Any:
        """The distance. Under `l2` it may be a rounded square root."""
        return self.between(_exact_point(x), _exact_point(y))

    def square(self, x: Any, y: Any) -> Number:
        """Under `l2`, the exact square of the distance."""
        return self.cost(_exact_point(x), _exact_point(y))

    def between(self, x: Point, y: Point) -> Any:
        return _root(self.cost(x, y)) if self.name == "l2" else self.cost(x, y)


def _exact_point(given: Any) -> Point:
    values = given if isinstance(given, tuple) else (given,)
    return tuple(fraction("a coordinate", value) if type(value) is float else value for value in values)


def _root(square: Number) -> Number | float:
    root = Fraction(math.isqrt(square.numerator), math.isqrt(square.denominator))
    return exact("a distance", root) if root * root == square else math.sqrt(square)


class TableMetric(Metric):
    """A tabulated distance, on points that are column numbers. The cost is a rank."""

    def __init__(self, distance: Distance) -> None:
        self.name, self.weights, self._named, self.distance = "table", None, None, distance

    def cost(self, x: Point, y: Point) -> Number:
        return int(self.distance.ranks[int(x[0]), int(y[0])])

    def term(self, x: Point, y: Sequence[Term]) -> Term:
        return listed(y[0], self.distance.ranks[int(x[0])].tolist())

    def reach(self, x: Point, radius: Any) -> Number:
        limit = exact("the radius", radius)
        return sum(r < math.inf and exact("a distance", r) <= limit for r in self.distance.radii(int(x[0]))) - 1

    def between(self, x: Point, y: Point) -> Any:
        return self.distance.between(int(x[0]), int(y[0]))
