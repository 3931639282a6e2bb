"""A scan that Python calls."""

from exactlearn_solvers.bits.intrinsics import at
from exactlearn_solvers.bits.sets import Ints
from exactlearn_solvers.mean.layout import INFINITE, Space, View
from exactlearn_solvers.mean.scans import scan
from exactlearn_solvers.runtime.jit import lean_kernel


@lean_kernel
def list_all(space: Space, view: View, items: Ints, branches: int) -> int:
    """List every query in `space.keys`, and return the most branches."""
    return scan(space, view, at(items, 0), len(items), branches, INFINITE)[2]
