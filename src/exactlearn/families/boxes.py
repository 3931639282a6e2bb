"""Axis-parallel boxes."""

from itertools import combinations_with_replacement, product

import numpy as np

from exactlearn.classes.concept_class import ConceptClass, SymbolicClass
from exactlearn.core.arguments import whole
from exactlearn.core.names import Point
from exactlearn.families.family import Family, Formula, dimension, register, without_table
from exactlearn.matrices.labels import check_size
from exactlearn.matrices.table import Table
from exactlearn_solvers.runtime.limits import Limits

MAX_REAL_DIMENSIONS = 1000


@register
def rectangles(k: int, n: int) -> ConceptClass:
    """The non-empty boxes in {0..n-1}^k.

    Args:
        k: the dimension.
        n: the number of points along each axis.
    """
    k, n = dimension("k", k), whole("n", n)
    return Family(rectangles, (k, n), _rectangles_table, _rectangles_formula, domain_size=n**k, distance="l1")


@register
def real_rectangles(k: int) -> SymbolicClass:
    """The non-empty closed boxes in [0,1]^k. The parameters are the low corner and then the high one.

    Args:
        k: the dimension.
    """
    k = dimension("k", k, MAX_REAL_DIMENSIONS)
    return without_table(real_rectangles, (k,), lambda k: _rectangles_formula(k, 2, real=True))


def _rectangles_table(cls: Family, limits: Limits, k: int, n: int) -> Table:
    check_size(cls.name, (n * (n + 1) // 2) ** k, n**k)
    sides = np.array(list(combinations_with_replacement(range(n), 2)))
    inside = (sides[:, :1] <= np.arange(n)) & (np.arange(n) <= sides[:, 1:])
    matrix = inside
    for _ in range(k - 1):
        limits.check()
        matrix = np.kron(matrix, inside)
    names = list(map(" x ".join, product([f"[{low},{high}]" for low, high in sides.tolist()], repeat=k)))
    points = list(map(Point, product(range(n), repeat=k)))
    return Table.of(matrix, names, points if k > 1 else None, np.array(points))


def _rectangles_formula(k: int, n: int, real: bool = False) -> Formula:
    import z3

    from exactlearn.formulas.vocabulary import between, named
    from exactlearn_solvers.smt.terms import all_of

    sort = z3.Real if real else z3.Int
    x, lows, highs = (named(sort, prefix, k) for prefix in ("x", "low", "high"))
    inside = all_of(bound for low, at, high in zip(lows, x, highs) for bound in (low <= at, at <= high))
    proper = z3.And(between(0, n - 1, lows + highs), *[low <= high for low, high in zip(lows, highs)])
    return Formula(inside, lows + highs, x, constraint=proper, domain=between(0, n - 1, x))
