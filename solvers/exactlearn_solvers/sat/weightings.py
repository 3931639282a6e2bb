"""Distances that are given by positive weights: of the coordinates in which two points differ, or of a graph's edges.

A small change of the weights breaks every tie, so strict orders stand for all of these distances too.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations, permutations
from typing import Any

import numpy as np

from exactlearn_solvers.bits.sets import Ints

# A fact (kind, x, y, z) says d(x, y) < d(x, z), or d(x, y) + d(y, z) <= d(x, z), or d(x, z) <= d(x, y) + d(y, z).
NEARER, ON_THE_WAY, TRIANGLE = range(3)
Fact = tuple[int, int, int, int]


class Weighting(ABC):
    """Each distance is a sum of positive *unknowns*, of which those in `weighted` determine the rest."""

    size: int
    weighted: list[Any]

    @abstractmethod
    def unknowns(self, x: int, y: int) -> frozenset[Any]: ...

    @abstractmethod
    def distance(self, weights: Sequence[int]) -> Ints: ...

    def choice(self, x: int, z: int) -> list[Fact]:
        """Facts of which one must hold, if any are listed: the last steps of the paths from x to z."""
        return []

    def axioms(self) -> Iterator[Fact]:
        return iter(())

    def facts(self, asked: Iterable[tuple[int, list[int]]], holds: Callable[[Fact], bool]) -> list[Fact]:
        """All that a model's strategy needs: which contrast is nearest for each query and target, and by which path."""
        found: dict[Fact, None] = {}
        for x, contrasts in asked:
            if len(contrasts) < 2:
                continue
            nearest = contrasts[0]
            for z in contrasts[1:]:
                nearest = nearest if holds((NEARER, x, nearest, z)) else z
            found |= dict.fromkeys((NEARER, x, nearest, z) for z in contrasts if z != nearest)
            while (step := next(filter(holds, self.choice(x, nearest)), None)) and step not in found:
                found[step], nearest = None, step[2]
        return list(found)


class Axes(Weighting):
    """Weighted Hamming distances."""

    def __init__(self, coordinates: Any) -> None:
        self.differs = np.array(coordinates[:, None] != coordinates, bool)
        self.size, self.weighted = len(coordinates), list(range(coordinates.shape[1]))
        self._unknowns = [[frozenset(np.flatnonzero(axes).tolist()) for axes in row] for row in self.differs]

    @property
    def has_lasting_ties(self) -> bool:
        return any(len(set(row)) < self.size for row in self._unknowns)

    def unknowns(self, x: int, y: int) -> frozenset[Any]:
        return self._unknowns[x][y]

    def distance(self, weights: Sequence[int]) -> Ints:
        return self.differs @ np.array(weights, np.int64)


class Edges(Weighting):
    """The shortest paths of a graph. Two instances are joined unless a third is nearer to each than the other is.

    That gives the edges of a cube, of a grid, or of any graph whose edges are equally long.
    """

    def __init__(self, ranks: Ints) -> None:
        self.size = len(ranks)
        nearer = ranks[:, None] < ranks[:, :, None]  # [x, y, z]: z is nearer to x than y is.
        between = nearer & nearer.swapaxes(0, 1)
        self.weighted = [(x, y) for x, y in combinations(range(self.size), 2) if not between[x, y].any()]

    @cached_property
    def _neighbours(self) -> list[list[int]]:
        return [[sum(edge) - x for edge in self.weighted if x in edge] for x in range(self.size)]

    @property
    def is_connected(self) -> bool:
        return bool(self.distance([1] * len(self.weighted)).max() < self.size)

    def unknowns(self, x: int, y: int) -> frozenset[Any]:
        return frozenset({(min(x, y), max(x, y))})

    def distance(self, weights: Sequence[int]) -> Ints:
        gaps = (sum(weights) + self.size) * (1 - np.eye(self.size, dtype=np.int64))
        for (x, y), weight in zip(self.weighted, weights):
            gaps[x, y] = gaps[y, x] = weight
        for y in range(self.size):
            gaps = np.minimum(gaps, gaps[:, y, None] + gaps[y])
        return gaps

    def choice(self, x: int, z: int) -> list[Fact]:
        return [] if x in self._neighbours[z] else [(ON_THE_WAY, x, y, z) for y in self._neighbours[z]]

    def axioms(self) -> Iterator[Fact]:
        for x, z in permutations(range(self.size), 2):
            yield from ((TRIANGLE, x, y, z) for y in self._neighbours[z] if y != x)
