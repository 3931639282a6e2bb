"""Proved bounds on a whole number or a fraction."""

from dataclasses import dataclass
from fractions import Fraction

from exactlearn.core.errors import NotExact

Number = int | Fraction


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
        if self.exact:
            return str(self.lower)
        return f"{self.lower}..{'' if self.upper is None else self.upper}"

    def stated(self, quantity: object, equals: str = "=") -> str:
        """Say what is proved of a quantity."""
        if self.exact:
            return f"{quantity} {equals} {self.lower}"
        return f"{quantity} is in {self.bounds} (proved bounds, not an exact value)"

    def __and__(self, other: "Bounds") -> "Bounds":
        """What two proofs about one quantity give together."""
        uppers = [upper for upper in (self.upper, other.upper) if upper is not None]
        return Bounds(max(self.lower, other.lower), min(uppers, default=None))
