"""Finite projective planes."""

from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.arguments import whole
from exactlearn.core.errors import InputError
from exactlearn.core.names import Point
from exactlearn.families.family import Family, register
from exactlearn.matrices.labels import check_size
from exactlearn.matrices.table import Table
from exactlearn_solvers.runtime.limits import Limits


@register
def projective_plane(q: int) -> ConceptClass:
    """The lines of PG(2, q), as sets of its q² + q + 1 points, with the discrete distance.

    The line [a:b:c] holds the points (x, y, z) with ax + by + cz = 0. In the field of p^e elements, a number stands
    for the polynomial whose coefficients are its digits in base p.

    Args:
        q: the order, a prime power.

    >>> projective_plane(4).shape
    (21, 21)
    """
    q = whole("q", q, 2)
    size = q * q + q + 1
    check_size(f"projective_plane:{q}", size, size)
    _prime_and_exponent(q)
    return Family(projective_plane, (q,), _plane_table, domain_size=size, distance="discrete")


def _prime_and_exponent(q: int) -> tuple[int, int]:
    prime = next(divisor for divisor in range(2, q + 1) if q % divisor == 0)
    for exponent in range(1, q.bit_length()):
        if prime**exponent == q:
            return prime, exponent
    raise InputError(f"the order of a projective plane must be a prime power, not {q}")


def _field(q: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """The tables of sums and of products."""
    prime, exponent = _prime_and_exponent(q)
    places = prime ** np.arange(exponent)
    digits = np.arange(q)[:, None] // places % prime
    for reduced in digits:  # What t^exponent stands for. The first choice without zero divisors gives a field.
        times_t = np.vstack([np.eye(exponent, dtype=int)[1:], reduced])
        shifted = [digits @ np.linalg.matrix_power(times_t, power) % prime for power in range(exponent)]
        times = np.einsum("ap,pbd->abd", digits, shifted) % prime @ places
        if times[1:, 1:].all():
            break
    return (digits[:, None] + digits) % prime @ places, times


def _plane_table(cls: Family, limits: Limits, q: int) -> Table:
    plus, times = _field(q)
    points = [Point((0,) * lead + (1, *rest)) for lead in (2, 1, 0) for rest in product(range(q), repeat=2 - lead)]
    x, y, z = np.array(points).T
    matrix = np.empty((len(points), len(points)), bool)
    for line, (a, b, c) in zip(matrix, points):
        limits.check()
        line[:] = plus[plus[times[a][x], times[b][y]], times[c][z]] == 0
    return Table.of(matrix, ["[{}:{}:{}]".format(*line) for line in points], points)
