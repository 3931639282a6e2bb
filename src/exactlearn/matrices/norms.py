"""The order of the distances between points, found exactly and in machine arithmetic.

Coordinates are scaled to whole numbers. Where a distance then overflows 64 bits, as between 17-digit floats, floating
point ranks the rows that it proves to have no near tie. The others are worked out in *limbs*: arrays with a leading
axis of digits to the base 2**LIMB, the least significant first.
"""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.core.arguments import fraction
from exactlearn_solvers.runtime.limits import Limits

Ints = NDArray[np.int64]  # Not from `bits`, which loads Numba.
CELLS_PER_BATCH = 2**14
LIMB = 25  # Two limbs and a rank below 2**13 fit one integer.
MAX_LIMBS = 32  # Python's own integers are faster past this.
AXES_PER_CARRY = 64  # So many sums of MAX_LIMBS products cannot overflow.
_MASK = 2**LIMB - 1


def ranks_of(values: NDArray[Any]) -> Ints:
    """Each entry's place among the distinct values of its row."""
    order = np.argsort(values, axis=1)
    order += np.arange(0, values.size, values.shape[1])[:, None]  # Flat indices are the quickest.
    ordered, ranks = values.take(order), np.zeros(values.shape, np.int64)
    ranks.ravel()[order[:, 1:]] = np.cumsum(ordered[:, 1:] != ordered[:, :-1], axis=1)
    return ranks


def in_batches(shape: tuple[int, ...], rows_of: Callable[[slice], Ints], limits: Limits) -> Ints:
    """Fill a matrix a few rows at a time, which keeps the work in the cache and the clock in sight."""
    matrix, step = np.empty(shape, np.int64), max(1, CELLS_PER_BATCH // shape[1])
    for first in range(0, shape[0], step):
        limits.check()
        matrix[first : first + step] = rows_of(slice(first, first + step))
    return matrix


def whole_axes(norm: str, coordinates: NDArray[Any], limits: Limits) -> tuple[NDArray[Any], int]:
    """Return a row of whole numbers from 0 up for each axis, and the number of them that make a length of 1.

    Under `hamming` any values will do that are equal where the coordinates are.
    """
    if norm == "hamming":
        plain = coordinates.dtype != object
        return coordinates.T.copy() if plain else np.array([_codes(axis, limits) for axis in coordinates.T]), 1
    axes, unit = coordinates.T, 1
    if axes.dtype.kind not in "biu":
        exact = []
        for value in axes.flat:
            limits.check()
            exact.append(value if type(value) is int else fraction("a coordinate", value))
            unit = math.lcm(unit, exact[-1].denominator)
        axes = np.array([value.numerator * (unit // value.denominator) for value in exact], object).reshape(axes.shape)
    axes = axes.astype(object, order="C")
    axes = axes - axes.min(axis=1, keepdims=True)
    return axes.astype(np.int64) if _largest(norm, axes) < 2**63 else axes, unit


def _codes(axis: NDArray[Any], limits: Limits) -> list[int]:
    limits.check()
    codes: dict[Any, int] = {}
    return [codes.setdefault(value, len(codes)) for value in axis.tolist()]


def _largest(norm: str, axes: NDArray[Any]) -> int:
    """A bound on every distance."""
    return int(axes.max()) ** (2 if norm == "l2" else 1) * (1 if norm == "linf" else len(axes))


def lengths(norm: str, axes: NDArray[Any], rows: slice, limits: Limits) -> NDArray[Any]:
    """The scaled distances from these points to all. For `l2` they are squares."""
    total: Any = 0
    for axis in axes:
        limits.check()
        gaps = axis[rows, None] != axis if norm == "hamming" else abs(axis[rows, None] - axis)
        total = np.maximum(total, gaps) if norm == "linf" else total + (gaps * gaps if norm == "l2" else gaps)
    return total


def length(norm: str, x: list[int], y: list[int]) -> int:
    """As `lengths`, for one pair and a norm other than `hamming`."""
    gaps = [abs(a - b) for a, b in zip(x, y)]
    return max(gaps) if norm == "linf" else sum(gap * gap if norm == "l2" else gap for gap in gaps)


def ranks_between(norm: str, axes: NDArray[Any], limits: Limits) -> Ints:
    """For each point, the ranks of its distances to all."""
    shape = (axes.shape[1],) * 2
    if axes.dtype != object:
        return in_batches(shape, lambda rows: ranks_of(lengths(norm, axes, rows, limits)), limits)
    exactly = _exact_ranking(norm, axes, limits)
    # On d axes within [0, 1], rounding moves a length by less than d(d + 8) / 2**53, which is a quarter of this.
    rounded, doubt = (axes / axes.max()).astype(float), len(axes) * (len(axes) + 8) / 2**51

    def ranks(rows: slice) -> Ints:
        rough = lengths(norm, rounded, rows, limits)
        return ranks_of(rough) if (np.diff(np.sort(rough)) > doubt).all() else exactly(rows)

    return in_batches(shape, ranks, limits)


def _exact_ranking(norm: str, axes: NDArray[Any], limits: Limits) -> Callable[[slice], Ints]:
    if (width := _limbs_for(axes.max())) > MAX_LIMBS:
        return lambda rows: ranks_of(lengths(norm, axes, rows, limits))
    limbs = np.array([(axes >> LIMB * place) & _MASK for place in range(width)], np.int64)
    orders, bits = ranks_of(axes), _largest(norm, axes).bit_length()
    return lambda rows: _long_ranks(_long_lengths(norm, limbs, orders, rows, limits), bits)


def _limbs_for(number: int) -> int:
    return -(-number.bit_length() // LIMB)


def _long_lengths(norm: str, limbs: Ints, orders: Ints, rows: slice, limits: Limits) -> Ints:
    """As `lengths`, in limbs. `orders` ranks the points along each axis, which gives the sign of a gap."""
    width = len(limbs)
    size = (2 * width if norm == "l2" else width) + 1
    total = np.zeros((size, len(orders[0, rows]), len(orders[0])), np.int64)
    for axis, order in enumerate(orders):
        limits.check()
        gaps = limbs[:, axis, rows, None] - limbs[:, axis, None, :]
        if norm == "l2":
            for place, gap in enumerate(gaps):
                total[2 * place] += gap * gap
                total[2 * place + 1 : place + width] += 2 * gap * gaps[place + 1 :]
        else:
            gaps *= np.sign(order[rows, None] - order)
            if norm == "linf":
                gaps -= total[:width]
                gaps *= _carried(gaps)[-1] >= 0
            total[:width] += gaps
        if (axis + 1) % AXES_PER_CARRY == 0:
            _carried(total)
    return _carried(total)


def _carried(limbs: Ints) -> Ints:
    """Bring each limb into its range, in place. The last takes what is left, and the sign."""
    for low, high in pairwise(limbs):
        high += low >> LIMB
        low &= _MASK
    return limbs


def _long_ranks(limbs: Ints, bits: int) -> Ints:
    """Rank numbers below 2**bits by their leading bits, and break the ties with the next ones, until none is left."""
    ranks = np.zeros_like(limbs[0])
    for top in range(bits, 0, -2 * LIMB):
        digits = _bits(limbs, max(top - 2 * LIMB, 0), top)
        ranks = ranks_of(ranks << 2 * LIMB | digits)
        if ranks.max(axis=1).min() == ranks.shape[1] - 1:
            break
    return ranks


def _bits(limbs: Ints, low: int, high: int) -> Ints:
    """The number that the bits from `low` up to `high` make. They are at most two limbs' worth."""
    digits = limbs[low // LIMB] >> low % LIMB
    for place in range(low // LIMB + 1, _limbs_for(2**high - 1)):
        digits |= limbs[place] << place * LIMB - low
    return digits & 2 ** (high - low) - 1
