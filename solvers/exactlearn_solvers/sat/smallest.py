"""Small sets with a property that every superset has too, here called hard. A set is an int with a bit per item."""

from collections.abc import Callable, Iterator

from pysat.card import ITotalizer
from pysat.solvers import Glucose4

from exactlearn_solvers.bits.sets import elements
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.sat.solving import satisfiable

Property = Callable[[int], bool]


def minimal(members: int, holds: Property) -> int:
    """Remove items while the property holds: in large blocks first, and at last one by one."""
    block = members.bit_count()
    while block > 1:
        items = elements(members)[::-1]
        block = (min(block, len(items)) + 1) // 2
        for first in range(0, len(items), block):
            rest = members & ~sum(1 << item for item in items[first : first + block])
            if holds(rest):
                members = rest
        if not members:
            break
    return members


def ever_smaller(count: int, size: int, floor: int, is_hard: Property, limits: Limits) -> Iterator[int]:
    """Yield minimal hard sets of fewer than `size` items, each smaller than the last, until there is none.

    A hard set has an item outside each easy set. The solver proposes sets that do, for the easy sets met so far.
    """
    everyone = (1 << count) - 1
    with (
        ITotalizer(list(range(1, count + 1)), size) as counter,
        Glucose4(bootstrap_with=counter.cnf.clauses) as solver,
    ):
        while size > floor and satisfiable(solver, limits, [-counter.rhs[size - 1]]):
            members = sum(1 << literal - 1 for literal in solver.get_model()[:count] if literal > 0)
            if is_hard(members):
                members = minimal(members, is_hard)
                size = members.bit_count()
                yield members
            else:
                outside = minimal(everyone & ~members, lambda rest: not is_hard(everyone & ~rest))
                solver.add_clause([item + 1 for item in elements(outside)])
