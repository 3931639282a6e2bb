"""Proved bounds on a whole number or a fraction."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from exactlearn.core.errors import NotExact

Number = int | Fraction


def in_full(value: object) -> str:
    """As `str`, which refuses a number of over 4,300 digits. `Decimal` has no such limit."""
    if type(value) is Fraction:
        return in_full(value.numerator) + ("" if value.denominator == 1 else f"/{in_full(value.denominator)}")
    return str(Decimal(value) if type(value) is int and value.bit_length() > 64 else value)


def number_of(text: str) -> Number:
    """Read what `in_full` wrote."""
    if not re.fullmatch(r"-?\d+(/\d+)?", text):
        raise ValueError(text)
    parts = [int(Decimal(part)) for part in text.split("/")]
    return Fraction(*parts) if len(parts) == 2 else parts[0]


def as_range(lower: Number, upper: Number | None) -> str:
    return in_full(lower) if lower == upper else f"{in_full(lower)}..{'' if upper is None else in_full(upper)}"


def tightest(
    lower: Number, upper: Number | None, floor: Number, ceiling: Number | None
) -> tuple[Number, Number | None]:
    """Intersect two ranges, without the cost of making `Bounds` of them."""
    return max(lower, floor), ceiling if upper is None or (ceiling is not None and ceiling < upper) else upper


def _decimal(count: int, unit: int) -> str:
    whole, part = divmod(abs(count), unit)
    return f"{'-' * (count < 0)}{whole}.{str(unit + part)[1:]}".rstrip("0").removesuffix(".")


@dataclass(frozen=True, eq=False)
class Bounds:
    """A quantity is proved to lie from `lower` to `upper`, which is None if no finite bound is proved.

    >>> (Bounds(2, 7) & Bounds(Fraction(7, 2))).bounds
    '7/2..7'
    """

    lower: Number = 0
    upper: Number | None = None

    @property
    def exact(self) -> bool:
        return self.lower == self.upper

    @property
    def value(self) -> Number:
        """The quantity itself. Raises `NotExact` unless the bounds meet."""
        if not self.exact:
            raise NotExact(str(self))
        return self.lower

    @property
    def bounds(self) -> str:
        """The value as in a table's cell: `4`, `4..6`, or `4..` without an upper bound."""
        return as_range(self.lower, self.upper)

    @property
    def decimals(self) -> str:
        """The bounds as decimals, rounded outwards, with digits enough to show how far apart they are.

        >>> Bounds(Fraction(1, 3), Fraction(2, 3)).decimals, Bounds(1, Fraction(10001, 10000)).decimals
        ('0.33..0.67', '1..1.0001')
        """
        width = 1 if self.upper is None else self.upper - self.lower
        unit = 10 ** next((digits for digits in range(2, 9) if width * 10**digits >= 10), 9)
        high = "" if self.upper is None else _decimal(math.ceil(self.upper * unit), unit)
        return f"{_decimal(math.floor(self.lower * unit), unit)}..{high}"

    def stated(self, quantity: object, equals: str = "=") -> str:
        """Say what is proved of a quantity."""
        if self.exact:
            return f"{quantity} {equals} {self.bounds}"
        return f"{quantity} is in {self.bounds} (proved bounds, not an exact value)"

    def __and__(self, other: "Bounds") -> "Bounds":
        """What two proofs about one quantity give together."""
        return Bounds(*tightest(self.lower, self.upper, other.lower, other.upper))
