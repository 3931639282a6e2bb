"""Wires that say that an unknown class is of a well-known kind."""

from itertools import combinations

from exactlearn_solvers.sat.class_bounds import shatters, shatters_some
from exactlearn_solvers.sat.unknowns import UnknownClass


def _has_cube(cls: UnknownClass, columns: tuple[int, ...]) -> int:
    """Concepts that agree everywhere else shatter these columns."""
    return cls.gates.any_of(map(cls.full, cls.patterns_on(x for x in range(cls.columns) if x not in columns)))


def is_ample(cls: UnknownClass) -> int:
    """Every shattered set carries a cube."""
    sets = (columns for size in range(1, cls.columns + 1) for columns in combinations(range(cls.columns), size))
    return cls.gates.all_of(cls.gates.implies(shatters(cls, columns), _has_cube(cls, columns)) for columns in sets)


def is_maximum(cls: UnknownClass) -> int:
    """For some d, no d + 1 columns are shattered and any d carry a cube.

    A class has no fewer concepts than sets that carry a cube, so this one meets Sauer's bound. Conversely, a
    maximum class is ample.
    """
    gates, columns = cls.gates, range(cls.columns)
    return gates.any_of(
        gates.all_of([-shatters_some(cls, d + 1), *(_has_cube(cls, chosen) for chosen in combinations(columns, d))])
        for d in range(cls.columns + 1)
    )


def is_intersection_closed(cls: UnknownClass) -> int:
    """A row is a concept if it is the intersection of the concepts above it."""
    gates, rules = cls.gates, []
    for row, member in zip(cls.first_rows.tolist(), cls.members):
        above = sum(2 * power for x, power in enumerate(cls.powers) if row >> x & 1)
        reached = gates.all_of([cls.occurs(above), *(cls.occurs(cls.halves(above, x)[0]) for x in cls.free(above))])
        rules.append(gates.implies(reached, member))
    return gates.all_of(rules)
