"""Proved bounds on a whole number."""

from exactlearn.core.errors import NotExact


class Bounds:
    """What a result with a `lower` and an `upper` bound offers. `upper` is None if no finite bound is proved."""

    lower: int
    upper: int | None

    @property
    def exact(self) -> bool:
        return self.lower == self.upper

    @property
    def value(self) -> int:
        if not self.exact:
            raise NotExact(str(self))
        return self.lower

    @property
    def bounds(self) -> str:
        """The value as in a table's cell: `4`, `4..6`, or `4..` without an upper bound."""
        return str(self.lower) if self.exact else f"{self.lower}..{'' if self.upper is None else self.upper}"
