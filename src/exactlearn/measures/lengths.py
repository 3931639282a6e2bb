"""Distances in their own units, compared exactly. Under `l2` they are square roots."""

import math
import numbers
from bisect import bisect_right
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from exactlearn.core.arguments import fraction
from exactlearn.core.errors import InputError
from exactlearn.matrices.distances import Distance
from exactlearn_solvers.bits.sets import Ints

NOTHING = -1  # A level below every distance.


def length(what: str, given: Any) -> Any:
    """Read a fraction of zero or more, or infinity."""
    exact = math.inf if isinstance(given, str | numbers.Real) and given in ("inf", math.inf) else fraction(what, given)
    if exact < 0:
        raise InputError(f"{what} must be zero or more, not {given}")
    return exact


_exact = partial(length, "a distance")


class Root(float):
    """An irrational length, which stays exact when it is multiplied or divided by a number."""

    def __new__(cls, square: Fraction) -> "Root":
        return super().__new__(cls, math.sqrt(square))

    def __init__(self, square: Fraction) -> None:
        self.square = square

    def __mul__(self, factor: Any) -> Any:
        if isinstance(factor, Root):
            return _root(self.square * factor.square)
        if isinstance(factor, numbers.Rational) and int(factor.numerator) >= 0:
            return _root(self.square * fraction("a factor", factor) ** 2)
        return float(self) * factor

    __rmul__ = __mul__

    def __truediv__(self, divisor: Any) -> Any:
        return self * (Fraction(1) / divisor)


def _root(square: Any) -> Any:
    if square == math.inf:
        return square
    root = Fraction(math.isqrt(square.numerator), math.isqrt(square.denominator))
    return root if root * root == square else Root(square)


class Lengths:
    """`levels[x, y]` is the place of d(x, y) among the distinct `values`, which under `l2` are squares."""

    def __init__(self, distance: Distance) -> None:
        self.values, levels = np.unique(distance.values, return_inverse=True)
        self.levels: Ints = levels.reshape(distance.values.shape)
        self.are_squares = distance.name == "l2"

    def beyond(self, slack: Any) -> Ints:
        """For each level, the last that is at most `slack` further."""

        def is_within(far: Any, near: Any) -> bool:
            if math.inf in (slack, near) or not self.are_squares:
                return bool(far <= near + slack)
            excess = far - near - slack**2
            return bool(excess <= 0 or excess**2 <= 4 * slack**2 * near)

        reach, most = self._roughly_beyond(slack)
        last = 0
        for level in np.flatnonzero(reach < most).tolist():
            last, near = max(last, reach[level]), _exact(self.values[level])
            while last < most[level] and is_within(_exact(self.values[last + 1]), near):
                last += 1
            reach[level] = last
        return reach

    def _roughly_beyond(self, slack: Any) -> tuple[Ints, Ints]:
        """Bounds on `beyond`. Floats settle all but near ties, since there may be millions of distances."""
        count = len(self.values)
        if self.values.dtype not in (np.int64, np.float64) or not 1e-100 < slack < 1e100:
            return np.arange(count), np.full(count, count - 1)
        rough = np.sqrt(self.values) if self.are_squares else self.values.astype(float)
        least, most = (rough.searchsorted((rough + float(slack)) * (1 + step), "right") - 1 for step in (-1e-12, 1e-12))
        return np.maximum(least, np.arange(count)), most

    def within(self, noise: Any) -> Ints:
        """For each level, the last within `noise`, which may be a function of that level's length."""
        if not callable(noise):
            return np.full(len(self.values), self._last_within(noise))
        met = np.bincount(self.levels.ravel())
        met[0] -= len(self.levels)  # No contrast is the query itself, so the function need not be defined at 0.
        return np.array([self._reach(noise, value) if count else NOTHING for value, count in zip(self.values, met)])

    def _last_within(self, radius: Any) -> int:
        if not radius:
            return NOTHING
        value = radius.square if isinstance(radius, Root) else radius ** (1 + self.are_squares)
        return bisect_right(self.values, value, key=_exact) - 1

    def _reach(self, noise: Callable[[Any], Any], value: Any) -> int:
        gap = _root(_exact(value)) if self.are_squares else _exact(value)
        given = noise(gap)
        if isinstance(given, Root):
            return self._last_within(given)
        radius = length(f"the noise at the distance {gap}", given)
        if not isinstance(given, numbers.Rational) and 0 < radius < math.inf:
            shorter, longer = (self._last_within(radius * Fraction(10**9 + step, 10**9)) for step in (-1, 1))
            if set(map(_exact, self.values[shorter + 1 : longer + 1])) - {radius ** (1 + self.are_squares)}:
                raise InputError(
                    f"the noise at the distance {gap} is the float {given}, which is too near a distance to compare"
                    " exactly; compute it with whole numbers or Fractions, as in d / 2"
                )
        return self._last_within(radius)
