"""Families on a line."""

from itertools import combinations
from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.classes.concept_class import ConceptClass, SymbolicClass
from exactlearn.core.arguments import whole
from exactlearn.families.family import Family, Formula, dimension, register, without_table
from exactlearn.matrices.labels import check_size
from exactlearn.matrices.table import Table
from exactlearn_solvers.runtime.limits import Limits


@register
def thresholds(n: int) -> ConceptClass:
    """The concepts x < t on 0..n-1, for t = 0..n.

    Args:
        n: the number of instances.
    """
    n = whole("n", n)
    return Family(thresholds, (n,), _thresholds_table, _thresholds_formula, domain_size=n, distance="l1")


def _thresholds_table(cls: Family, limits: Limits, n: int) -> Table:
    check_size(cls.name, n + 1, n)
    return _on_line(np.tri(n + 1, n, -1, bool), [f"x < {t}" for t in range(n + 1)])


def _thresholds_formula(n: int) -> Formula:
    import z3

    from exactlearn.formulas.vocabulary import between

    t, x = z3.Ints("t x")
    return Formula(x < t, [t], [x], constraint=between(0, n, [t]), domain=between(0, n - 1, [x]))


@register
def real_thresholds() -> SymbolicClass:
    """The concepts x ≤ θ on [0,1], for θ in [0,1]."""
    return without_table(real_thresholds, (), _real_thresholds_formula)


def _real_thresholds_formula() -> Formula:
    import z3

    from exactlearn.formulas.vocabulary import between

    theta, x = z3.Reals("theta x")
    return Formula(x <= theta, [theta], [x], constraint=between(0, 1, [theta]), domain=between(0, 1, [x]))


@register
def singletons(n: int) -> ConceptClass:
    """The n concepts on 0..n-1 that hold at one point.

    Args:
        n: the number of instances.
    """
    n = whole("n", n)
    return Family(singletons, (n,), _singletons_table, _singletons_formula, domain_size=n, distance="l1")


def _singletons_table(cls: Family, limits: Limits, n: int) -> Table:
    check_size(cls.name, n, n)
    return _on_line(np.eye(n, dtype=bool), [f"x = {t}" for t in range(n)])


def _singletons_formula(n: int) -> Formula:
    import z3

    from exactlearn.formulas.vocabulary import between

    t, x = z3.Ints("t x")
    return Formula(x == t, [t], [x], constraint=between(0, n - 1, [t]), domain=between(0, n - 1, [x]))


@register
def power_set(n: int) -> ConceptClass:
    """All 2^n binary concepts on 0..n-1.

    Args:
        n: the number of instances.
    """
    n = dimension("n", n)
    return Family(power_set, (n,), _power_set_table, _power_set_formula, domain_size=n, distance="l1")


def _power_set_table(cls: Family, limits: Limits, n: int) -> Table:
    check_size(cls.name, 2**n, n)
    names = [""]
    for _ in range(n):
        limits.check()
        names = [name + label for name in names for label in "01"]
    codes = np.frombuffer("".join(names).encode(), np.uint8).reshape(-1, n) & 1
    return Table(codes, np.arange(2), names, range(n), np.arange(n)[:, None])  # Millions of rows, all distinct.


def _power_set_formula(n: int) -> Formula:
    import z3

    from exactlearn.formulas.vocabulary import between, named
    from exactlearn_solvers.smt.terms import lookup

    x, held = z3.Int("x"), named(z3.Bool, "label", n)
    return Formula(lookup(x, held), held, [x], domain=between(0, n - 1, [x]))


@register
def interval_unions(n: int, k: int) -> ConceptClass:
    """The unions of at most k intervals of 0..n-1, the empty set included.

    Args:
        n: the number of instances.
        k: the most intervals.
    """
    n = whole("n", n)
    return Family(interval_unions, (n, whole("k", k, 0)), _interval_unions_table, domain_size=n, distance="l1")


def _interval_unions_table(cls: Family, limits: Limits, n: int, k: int) -> Table:
    sizes = range(0, min(2 * k, n + 1) + 1, 2)  # A union is an even number of places at which the label changes.
    count = sum(comb(n + 1, size) for size in sizes[:64])
    check_size(cls.name, count, n)
    changes, names = np.zeros((count, n + 1), bool), []
    for row, places in enumerate(places for size in sizes for places in combinations(range(n + 1), size)):
        limits.check()
        changes[row, places] = True
        names.append(" | ".join(f"[{low},{end - 1}]" for low, end in zip(places[::2], places[1::2])) or "empty")
    return _on_line(np.logical_xor.accumulate(changes[:, :n], axis=1), names)


def _on_line(matrix: NDArray[Any], names: list[str]) -> Table:
    return Table.of(matrix, names, coordinates=np.arange(matrix.shape[1]))
