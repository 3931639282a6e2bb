"""The learners behind the poster's tables. Thresholds, rectangles, monomials and clauses are all boxes or their
complements, and the point of a box nearest to a corner of the domain is the box's own corner."""

from dataclasses import dataclass
from typing import Any

from exactlearn.core.arguments import whole
from exactlearn.core.errors import InputError
from exactlearn.core.moves import Query
from exactlearn.core.play import Dialogue
from exactlearn.learners.contrastive.learner import Learner


@dataclass(frozen=True)
class Box:
    """The concept with the label `inside` on the points from `low` to `high`, and the other label elsewhere."""

    low: tuple[Any, ...]
    high: tuple[Any, ...]
    inside: int = 1

    def __call__(self, x: Any) -> int:
        within = all(low <= value <= high for low, value, high in zip(self.low, _coordinates(x), self.high))
        return self.inside if within else 1 - self.inside

    def __str__(self) -> str:
        sides = [f"[{low},{high}]" if low <= high else "[]" for low, high in zip(self.low, self.high)]
        return " x ".join(sides)


class Term(Box):
    """A box in the Boolean cube, which is a monomial, or its complement, which is a clause."""

    def __str__(self) -> str:
        fixed = [(index, low) for index, (low, high) in enumerate(zip(self.low, self.high), 1) if low == high]
        literals = [f"v{index}" if value == self.inside else f"~v{index}" for index, value in fixed]
        if self.inside:
            return " & ".join(literals) or "true"
        return " | ".join(literals) or "false"


def _coordinates(point: Any) -> tuple[Any, ...]:
    return tuple(point) if isinstance(point, tuple | list) else (point,)


def _corner(x: Any, inside: int, if_empty: Any = None) -> Dialogue:
    """Find the box's corner that faces the domain's corner x."""
    reply = yield Query(x)
    if reply.label == inside:
        return _coordinates(x)
    corner = if_empty if reply.point is None else reply.point
    if corner is None:
        raise InputError(f"the teacher contradicts the class: it says that no instance has the label {inside}")
    return _coordinates(corner)


def _box(name: str, kind: type[Box], low: Any, high: Any, inside: int = 1, monotone: bool = False) -> Learner:
    def play() -> Dialogue:
        first = yield from _corner(low, inside)
        second = high if monotone else (yield from _corner(high, inside))
        return kind(first, second, inside)

    return Learner(play, "cs_min", name)


def _top(n: int | None) -> int:
    return 1 if n is None else whole("n", n) - 1


def thresholds(n: int | None = None) -> Learner:
    """One query for the thresholds on a line.

    Args:
        n: The instances are 0..n-1. Without it they are the real interval [0, 1].
    """
    top = _top(n)

    def play() -> Dialogue:
        return Box((0,), (yield from _corner(top, 1, None if n is None else -1)))

    return Learner(play, "cs_min", "thresholds")


def rectangles(k: int, n: int | None = None) -> Learner:
    """Two queries for the boxes in a grid, under the ℓ1 distance.

    Args:
        k: The number of dimensions.
        n: The instances are {0..n-1}^k. Without it they are the real cube [0, 1]^k.
    """
    low, high = ((end,) * k if whole("k", k) > 1 else end for end in (0, _top(n)))
    return _box("rectangles", Box, low, high)


def monotone_monomials(m: int) -> Learner:
    """One query, 0...0, under the Hamming distance.

    Args:
        m: The number of variables.
    """
    return _box("monotone_monomials", Term, (0,) * whole("m", m), (1,) * m, monotone=True)


def monomials(m: int) -> Learner:
    """Two queries, 0...0 and 1...1, under the Hamming distance.

    Args:
        m: The number of variables.
    """
    return _box("monomials", Term, (0,) * whole("m", m), (1,) * m)


def clauses(m: int) -> Learner:
    """Two queries, 0...0 and 1...1, under the Hamming distance.

    Args:
        m: The number of variables.
    """
    return _box("clauses", Term, (0,) * whole("m", m), (1,) * m, inside=0)
