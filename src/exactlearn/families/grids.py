"""Families on lines and grids of integers."""

from itertools import combinations_with_replacement, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.classes.concept_class import ConceptClass, Family, Table
from exactlearn.core.arguments import whole
from exactlearn.core.errors import TooLarge
from exactlearn.core.names import Point, show
from exactlearn.families.boolean import MAX_VARIABLES, signed
from exactlearn.matrices.labels import check_size
from exactlearn_solvers.runtime.limits import Limits


def thresholds(n: int) -> ConceptClass:
    """The concepts x < t on 0..n-1, for t = 0..n."""
    return Family("thresholds", (whole("n", n),), _thresholds, int(n), "l1")


def singletons(n: int) -> ConceptClass:
    """The n concepts on 0..n-1 that hold at one point."""
    return Family("singletons", (whole("n", n),), _singletons, int(n), "l1")


def power_set(n: int) -> ConceptClass:
    """All 2^n binary concepts on 0..n-1."""
    return Family("power_set", (_exponent("n", n),), _power_set, int(n), "l1")


def rectangles(k: int, n: int) -> ConceptClass:
    """The non-empty boxes in {0..n-1}^k."""
    k, n = _exponent("k", k), whole("n", n)
    return Family("rectangles", (k, n), _rectangles, n**k, "l1")


def mastermind(pegs: int, colours: int) -> ConceptClass:
    """Each code labels a guess with its mark, 10 · black + white (100 · black + white from ten pegs on)."""
    pegs, colours = _exponent("pegs", pegs), whole("colours", colours)
    return Family("mastermind", (pegs, colours), _mastermind, colours**pegs, "hamming")


def _exponent(what: str, number: int) -> int:
    if whole(what, number) > MAX_VARIABLES:
        raise TooLarge(f"{what} is {number:,}; the limit is {MAX_VARIABLES:,}")
    return int(number)


def _on_line(matrix: NDArray[Any], names: list[str]) -> Table:
    return signed(Table.of(matrix, names, coordinates=np.arange(matrix.shape[1])))


def _thresholds(cls: Family, limits: Limits, n: int) -> Table:
    check_size(cls.name, n + 1, n)
    return _on_line(np.tri(n + 1, n, -1, bool), [f"x < {t}" for t in range(n + 1)])


def _singletons(cls: Family, limits: Limits, n: int) -> Table:
    check_size(cls.name, n, n)
    return _on_line(np.eye(n, dtype=bool), [f"x = {t}" for t in range(n)])


def _power_set(cls: Family, limits: Limits, n: int) -> Table:
    check_size(cls.name, 2**n, n)
    names = [""]
    for _ in range(n):
        limits.check()
        names = [name + label for name in names for label in "01"]
    codes = np.frombuffer("".join(names).encode(), np.uint8).reshape(-1, n) & 1
    return Table(codes, np.arange(2), names, range(n), np.arange(n)[:, None])  # Millions of rows, all distinct.


def _rectangles(cls: Family, limits: Limits, k: int, n: int) -> Table:
    check_size(cls.name, (n * (n + 1) // 2) ** k, n**k)
    sides = np.array(list(combinations_with_replacement(range(n), 2)))
    inside = (sides[:, :1] <= np.arange(n)) & (np.arange(n) <= sides[:, 1:])
    matrix = inside
    for _ in range(k - 1):
        limits.check()
        matrix = np.kron(matrix, inside)
    names = list(map(" x ".join, product([f"[{low},{high}]" for low, high in sides.tolist()], repeat=k)))
    points = list(map(Point, product(range(n), repeat=k)))
    return signed(Table.of(matrix, names, points if k > 1 else None, np.array(points)))


def _mastermind(cls: Family, limits: Limits, pegs: int, colours: int) -> Table:
    check_size(cls.name, colours**pegs, colours**pegs)
    codes = list(map(Point, product(range(colours), repeat=pegs)))
    points = np.array(codes)
    marks = np.zeros((len(codes), len(codes)), np.uint8 if pegs < 10 else np.uint32)
    for peg in points.T:
        limits.check()
        marks += (peg[:, None] == peg) * marks.dtype.type(9 if pegs < 10 else 99)
    for colour in range(colours):  # Black and white together count the colours that two codes share.
        limits.check()
        uses = (points == colour).sum(axis=1, dtype=marks.dtype)
        holders = np.flatnonzero(uses)
        marks[holders] += np.minimum(uses[holders, None], uses)
    return signed(Table.of(marks, list(map(show, codes)), codes, points))
