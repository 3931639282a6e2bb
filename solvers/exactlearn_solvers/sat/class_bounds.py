"""Wires that say of an unknown class that a measure is at least k, for 1 ≤ k ≤ the number of columns.

Each is the measure's definition, read over patterns: the concepts that remain in these games are those that fit one.
Unless it says otherwise a wire is exact, so that its negation says that the measure is less than k.
"""

from itertools import combinations

import numpy as np

from exactlearn_solvers.sat.unknowns import UnknownClass, per_orbit


def shatters(cls: UnknownClass, columns: tuple[int, ...]) -> int:
    return cls.gates.all_of(map(cls.occurs, cls.patterns_on(columns)))


def shatters_some(cls: UnknownClass, k: int) -> int:
    """`vc`."""
    return cls.gates.any_of(shatters(cls, columns) for columns in combinations(range(cls.columns), k))


def is_hard_core(cls: UnknownClass, k: int) -> int:
    """The class is not empty, and k − 1 labels never leave just one concept."""
    shared = (cls.gates.implies(cls.occurs(sample), cls.several(sample)) for sample in cls.patterns_of_size(k - 1))
    return cls.gates.all_of([cls.gates.any_of(cls.members), *shared])


def has_hard_core(cls: UnknownClass, k: int) -> int:
    """`rtd`. The wire chooses a subclass, so it must not be negated.

    The union of hard cores is one too, so the group may be asked to keep it.
    """
    core = cls.another()
    return cls.gates.all_of([is_hard_core(core, k), *map(cls.gates.implies, core.members, cls.members)])


def has_hard_row(cls: UnknownClass, k: int, of_class: bool) -> int:
    """`td` if the row must be `of_class`, and else `xtd`: any k − 1 of its labels leave two concepts."""
    gates, columns = cls.gates, range(cls.columns)
    chosen = np.array([[x in sample for x in columns] for sample in combinations(columns, k - 1)]) * cls.powers

    def is_hard(row: int, member: int) -> int:
        samples = np.unique(cls.least[chosen @ (1 + (row >> np.array(columns) & 1))]).tolist()
        return gates.all_of([member if of_class else gates.true, *map(cls.several, samples)])

    return gates.any_of(map(is_hard, cls.first_rows.tolist(), cls.members))


def has_star(cls: UnknownClass, k: int) -> int:
    """`star`: some k labels occur, and so they do with any one of them flipped."""

    def with_neighbours(centre: int) -> list[int]:
        digits = ((centre // power % 3, power) for power in cls.powers)
        return [centre, *(centre + (power if digit == 1 else -power) for digit, power in digits if digit)]

    gates = cls.gates
    return gates.any_of(gates.all_of(map(cls.occurs, with_neighbours(centre))) for centre in cls.patterns_of_size(k))


@per_orbit
def shatters_tree(cls: UnknownClass, pattern: int, k: int) -> int:
    """`littlestone`."""
    if not k:
        return cls.occurs(pattern)
    splits = (cls.halves(pattern, x) for x in cls.free(pattern))
    return cls.gates.any_of(cls.gates.all_of(shatters_tree(cls, half, k - 1) for half in pair) for pair in splits)


@per_orbit
def forces_queries(cls: UnknownClass, pattern: int, k: int) -> int:
    """`mq`."""
    if k == 1:
        return cls.several(pattern)
    splits = (cls.halves(pattern, x) for x in cls.free(pattern))
    return cls.gates.all_of(cls.gates.any_of(forces_queries(cls, half, k - 1) for half in pair) for pair in splits)


@per_orbit
def forces_mistakes(cls: UnknownClass, pattern: int, k: int) -> int:
    """`sd`: whatever is predicted, the half where that is right forces k mistakes, or the other k − 1."""
    gates, splits = cls.gates, [cls.halves(pattern, x) for x in cls.free(pattern)]
    if not k:
        return cls.occurs(pattern)
    if k > len(splits):
        return -gates.true
    return gates.all_of(
        gates.any_of([forces_mistakes(cls, right, k), forces_mistakes(cls, wrong, k - 1)])
        for pair in splits
        for right, wrong in (pair, pair[::-1])
    )


@per_orbit
def forces_contrasts(cls: UnknownClass, pattern: int, k: int, by_radius: bool) -> int:
    """`cs_prox` if `by_radius`, and else `cs_min`, under `cls.distance`."""
    gates, nearer, columns = cls.gates, cls.distance.nearer, range(cls.columns)
    if k > sum(1 for _ in cls.free(pattern)):
        return -gates.true
    if k == 1:
        return cls.several(pattern)

    def stays_hard(known: int | None, label: int, reached: tuple[tuple[int, int], ...] = ()) -> int:
        """The reply tells `known`, and gives `label` to each column of `reached` whose wire holds."""
        if known is None:
            return -gates.true
        if not reached:
            return forces_contrasts(cls, known, k - 1, by_radius)
        if (key := (known, label, reached, k, by_radius)) not in cls.wires:
            (z, wire), rest = reached[0], reached[1:]
            # More labels leave a subclass, so if that is hard the wire does not matter.
            told = -gates.true if wire == -gates.true else stays_hard(cls.labelled(known, z, label), label, rest)
            untold = -gates.true if wire == gates.true else gates.all_of([-wire, stays_hard(known, label, rest)])
            cls.wires[key] = gates.any_of([told, untold])
        return cls.wires[key]

    def is_answered(x: int, rim: int | None) -> int:
        """Some reply stays hard, to the query for a nearest contrast or for one no farther than `rim`."""
        others, replies = [y for y in columns if y != x], []
        for label in (0, 1):
            own = cls.labelled(pattern, x, label)
            for y in others:
                contrast = cls.labelled(own, y, 1 - label)
                if rim is None:
                    replies.append(stays_hard(contrast, label, tuple((z, nearer(x, z, y)) for z in others if z != y)))
                else:
                    replies.append(gates.all_of([-nearer(x, rim, y), stays_hard(contrast, label)]))
            if rim is not None:  # To the other query, ω leaves one concept.
                replies.append(stays_hard(own, label, tuple((z, -nearer(x, rim, z)) for z in others)))
        return gates.any_of(replies)

    rims = columns if by_radius else [None]
    return gates.all_of(is_answered(x, rim) for x in columns for rim in rims if rim != x)
