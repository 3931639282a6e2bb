"""The families on the reals, which have a formula and no table. Importing them does not load Z3."""

from typing import TYPE_CHECKING

from exactlearn.core.arguments import whole
from exactlearn.core.errors import TooLarge

if TYPE_CHECKING:
    from exactlearn.formulas.symbolic_class import SymbolicClass

MAX_DIMENSIONS = 1000


def real_thresholds() -> "SymbolicClass":
    """The concepts x ≤ θ on [0,1], for θ in [0,1]."""
    return _family("real_thresholds")


def real_rectangles(k: int) -> "SymbolicClass":
    """The non-empty closed boxes in [0,1]^k. The parameters are the low corner and then the high one."""
    if whole("k", k) > MAX_DIMENSIONS:
        raise TooLarge(f"k is {k:,}; the limit is {MAX_DIMENSIONS:,}")
    return _family("real_rectangles", int(k))


def _family(name: str, *arguments: int) -> "SymbolicClass":
    from exactlearn.formulas import encodings
    from exactlearn_solvers.runtime.supervision import supervised

    cls = supervised(lambda: getattr(encodings, name)(*arguments))
    cls.family, cls.name = (name, arguments), ":".join([name, *map(str, arguments)])
    return cls
