"""Exact arithmetic with logarithms.

A number is a `Fraction` or a `Real`: a quotient of polynomials in the logarithms of odd primes. Equalities follow
from the algebra. Anything else is decided by intervals, narrowed until they exclude zero.

>>> log2(9) == 2 * log2(3), log(8, Fraction(4, 3)) > 7, math.ceil(log2(2**60 + 1))
(True, True, 61)
"""

import math
from collections import Counter, defaultdict
from fractions import Fraction
from functools import lru_cache, total_ordering
from typing import Any

import gmpy2

from exactlearn.core.bounds import in_full

PRECISIONS = (64, 256, 1024, 4352)  # In bits.
LARGEST_TRIED_FACTOR = 10_000

# An atom stands for the log2 of an odd number, of "e", or of a Real given by its two polynomials.
Monomial = frozenset[tuple[Any, int]]
Polynomial = frozenset[tuple[Monomial, Fraction]]
Interval = tuple[Fraction, Fraction]


class Undecided(ArithmeticError):
    """Exact arithmetic cannot tell, as where two numbers agree on every digit computed. It is not "undefined"."""


@total_ordering
class Real:
    """An irrational number. It mixes with ints and Fractions, and a result that is rational is a Fraction."""

    def __init__(self, top: Polynomial, bottom: Polynomial) -> None:
        self.top, self.bottom = top, bottom

    def __add__(self, other: Any) -> Any:
        top, bottom = _parts(other)
        if bottom == self.bottom:
            return _quotient(_collected([*self.top, *top]), bottom)
        return _quotient(
            _collected([*_times(self.top, bottom), *_times(top, self.bottom)]), _times(self.bottom, bottom)
        )

    def __mul__(self, other: Any) -> Any:
        top, bottom = _parts(other)
        return _quotient(_times(self.top, top), _times(self.bottom, bottom))

    def __truediv__(self, other: Any) -> Any:
        return self * _quotient(*reversed(_parts(other)))

    def __rtruediv__(self, other: Any) -> Any:
        return Real(self.bottom, self.top) * other

    def __pow__(self, exponent: int) -> Any:
        return math.prod([self if exponent > 0 else 1 / self] * abs(exponent), start=Fraction(1))

    def __neg__(self) -> Any:
        return self * -1

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    __radd__, __rmul__ = __add__, __mul__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, int | Fraction | Real) and _sign(self - other) == 0

    def __lt__(self, other: Any) -> bool:
        return _sign(self - other) < 0

    def __floor__(self) -> int:
        near = round(self._within(lambda low, high: high - low < Fraction(1, 2)))
        return near - (self < near)

    def __ceil__(self) -> int:
        return -math.floor(-self)

    def __float__(self) -> float:
        return float(self._within(lambda low, high: high - low < Fraction(1, 10**15) * max(1, abs(low))))

    def __repr__(self) -> str:
        return f"{float(self):.4f}…"

    def _within(self, narrow: Any) -> Fraction:
        """Return the lower end of the first enclosing interval that is `narrow`."""
        for bits in PRECISIONS:
            try:
                if narrow(*(interval := _enclose(self.top, self.bottom, bits))):
                    return interval[0]
            except Undecided:
                continue
        raise Undecided(f"two numbers agree on {PRECISIONS[-1]} bits and could not be shown equal")


def log2(number: Any) -> Any:
    """Return the exact binary logarithm of a positive int, Fraction or Real."""
    if number <= 0:
        raise ArithmeticError(f"the logarithm of {in_full(number)} is undefined")
    if isinstance(number, Real):
        # Taking the rational factor out lets log2(2x) and 1 + log2(x) cancel.
        top, bottom = (min(abs(factor) for _, factor in part) for part in _parts(number))
        return log2(top / bottom) + _atom(
            (_times(number.top, _constant(1 / top)), _times(number.bottom, _constant(1 / bottom)))
        )
    number = Fraction(number)
    return _log2_of_whole(number.numerator) - _log2_of_whole(number.denominator)


def log(number: Any, base: Any = None) -> Any:
    """Return the exact logarithm to `base`, by default the natural one."""
    return log2(number) / (_atom("e") if base is None else log2(base))


@lru_cache(4096)
def _log2_of_whole(number: int) -> Any:
    total: Any = Fraction(0)
    for factor in range(2, min(math.isqrt(number), LARGEST_TRIED_FACTOR) + 2):
        while number % factor == 0:
            number //= factor
            total += 1 if factor == 2 else _atom(factor)
    return total if number == 1 else total + _atom(number)


def _atom(name: Any) -> Real:
    return Real(frozenset({(frozenset({(name, 1)}), Fraction(1))}), _constant(1))


def _constant(number: int | Fraction) -> Polynomial:
    return _collected([(frozenset(), Fraction(number))])


def _parts(number: Any) -> tuple[Polynomial, Polynomial]:
    if isinstance(number, float):
        raise TypeError("exact arithmetic takes no floats; use a Fraction")
    return (number.top, number.bottom) if isinstance(number, Real) else (_constant(number), _constant(1))


def _collected(terms: list[tuple[Monomial, Fraction]]) -> Polynomial:
    sums: dict[Monomial, Fraction] = defaultdict(Fraction)
    for monomial, factor in terms:
        sums[monomial] += factor
    return frozenset(term for term in sums.items() if term[1])


def _times(left: Polynomial, right: Polynomial) -> Polynomial:
    return _collected(
        [(frozenset((Counter(dict(m)) + Counter(dict(n))).items()), a * b) for m, a in left for n, b in right]
    )


def _quotient(top: Polynomial, bottom: Polynomial) -> Any:
    if not bottom:
        raise ZeroDivisionError("division by zero")
    monomial, factor = next(iter(bottom))
    ratio = dict(top).get(monomial, 0) / factor
    return ratio if top == _times(bottom, _constant(ratio)) else Real(top, bottom)


def _sign(number: Any) -> int:
    if isinstance(number, Real):
        number = number._within(lambda low, high: low > 0 or high < 0)
    return (number > 0) - (number < 0)


def _product(left: Interval, right: Interval) -> Interval:
    corners = [a * b for a in left for b in right]
    return min(corners), max(corners)


def _enclose(top: Polynomial, bottom: Polynomial, bits: int) -> Interval:
    low, high = _evaluate(bottom, bits)
    if low <= 0 <= high:
        raise Undecided
    return _product(_evaluate(top, bits), (1 / high, 1 / low))


def _evaluate(polynomial: Polynomial, bits: int) -> Interval:
    low = high = Fraction(0)
    for monomial, factor in polynomial:
        term = (factor, factor)
        for atom in Counter(dict(monomial)).elements():
            term = _product(term, _enclose_atom(atom, bits))
        low, high = low + term[0], high + term[1]
    return low, high


@lru_cache(4096)
def _enclose_atom(atom: Any, bits: int) -> Interval:
    down, up = (gmpy2.context(precision=bits, round=way) for way in (gmpy2.RoundDown, gmpy2.RoundUp))
    if atom == "e":
        return 1 / _rational(up.const_log2()), 1 / _rational(down.const_log2())
    low, high = (Fraction(atom), Fraction(atom)) if isinstance(atom, int) else _enclose(atom[0], atom[1], bits)
    if low <= 0:
        raise Undecided
    return _rounded_log2(low, down), _rounded_log2(high, up)


def _rounded_log2(number: Fraction, context: Any) -> Fraction:
    """MPFR rounds the number and then its logarithm in the context's one direction."""
    return _rational(context.log2(gmpy2.mpfr(gmpy2.mpq(number), 0, context=context)))


def _rational(number: Any) -> Fraction:
    return Fraction(*map(int, number.as_integer_ratio()))
