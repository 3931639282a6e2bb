"""Random subgroups of a permutation group, for searches that ask a solution to be symmetric."""

from collections.abc import Callable
from math import lcm

import numpy as np

from exactlearn_solvers.games.game import Permutations
from exactlearn_solvers.symmetry.groups import point_orbits

DRAWS = 100
STEPS_PER_DRAW = 20
MAX_ORDER = 64  # Of a generator, unless it has no power of so small an order.


def subgroups(group: Permutations, check: Callable[[], None]) -> list[Permutations]:
    """Subgroups with one or two generators, those with the fewest orbits first. No two have orbits of the same sizes.

    >>> [found.tolist() for found in subgroups(np.array([[1, 0, 2]], np.int32), lambda: None)]
    [[[1, 0, 2]]]
    """
    degree, rng = group.shape[1], np.random.default_rng(0)
    found: dict[tuple[int, ...], Permutations] = {}
    walk = last = np.arange(degree, dtype=np.int32)
    for _ in range(DRAWS if len(group) else 0):
        check()
        for move in rng.integers(len(group), size=STEPS_PER_DRAW + rng.integers(2)):
            walk = group[move][walk]
        order = lcm(*_orbit_sizes(walk[None]))
        smaller = [divisor for divisor in range(2, MAX_ORDER + 1) if order % divisor == 0]
        element = _power(walk, order // int(rng.choice(smaller)) if smaller else 1)
        for generators in np.array([element]), np.array([element, last]):
            found.setdefault(_orbit_sizes(generators), generators)
        last = element
    return [found[sizes] for sizes in sorted(found, key=len) if len(sizes) < degree]


def _orbit_sizes(group: Permutations) -> tuple[int, ...]:
    return tuple(sorted(np.unique_counts(point_orbits(group, 0, group.shape[1])).counts.tolist()))


def _power(move: Permutations, exponent: int) -> Permutations:
    result = np.arange(len(move), dtype=np.int32)
    while exponent:
        result = move[result] if exponent & 1 else result
        move, exponent = move[move], exponent >> 1
    return result
