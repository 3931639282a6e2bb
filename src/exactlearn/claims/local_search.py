"""Classes past the exhaustive range: seeded random starts, walks that lower a margin, and shrinking."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.claims.orderings import shortest_paths
from exactlearn.claims.quantities import is_slow
from exactlearn.claims.questions import Counterexample, Question
from exactlearn.claims.universe import Tables, cube
from exactlearn.measures.batch import Batch
from exactlearn_solvers.bits.sets import Ints
from exactlearn_solvers.runtime.limits import Limits

MAX_CONCEPTS, MAX_CONCEPTS_IF_SLOW = 64, 10
CLIMBERS, SLOW_CLIMBERS = 32, 2
STEPS = 24
NEAR, FAR = 4, 8  # Random gaps lie between these, so that the symmetric ones are metrics.

Margins = NDArray[np.float64]


@dataclass(frozen=True)
class Population:
    """Classes of one shape. Each has a distance, instance weights and a prior, where those play a part."""

    tables: Tables
    distances: Any = None
    weights: Any = None
    priors: Any = None

    def __len__(self) -> int:
        return len(self.tables)

    def __getitem__(self, places: Any) -> "Population":
        return replace(self, **{name: part[places] for name, part in vars(self).items() if part is not None})

    def __setitem__(self, places: Any, others: "Population") -> None:
        for part, other in zip(vars(self).values(), vars(others).values()):
            if part is not None:
                part[places] = other

    def copy(self) -> "Population":
        return self[np.arange(len(self))]


class Climber:
    """One seeded stream of attempts on a question."""

    solved_alone = 0  # The values that the compiled loops have left to the search.

    def __init__(self, question: Question, seed: tuple[int, ...], limits: Limits) -> None:
        self.question, self.random, self.limits = question, np.random.default_rng(seed), limits

    def attempt(self, instances: int, max_concepts: int | None) -> tuple[int, Counterexample | None]:
        """Climb from random classes of a random size. Return how many were tried, and a counterexample if any."""
        most = self.most_concepts(instances, max_concepts)
        size = int((most + 1) ** self.random.uniform(0.3, 1))
        population = self.drawn(SLOW_CLIMBERS if self.question.slow else CLIMBERS, size, instances)
        return self._climb(population) if population.tables.shape[1] <= most else (0, None)

    def most_concepts(self, instances: int, max_concepts: int | None) -> int:
        costly = any(map(is_slow, self.question.claim.quantities.values()))
        return min(2**instances, max_concepts or MAX_CONCEPTS, MAX_CONCEPTS_IF_SLOW if costly else MAX_CONCEPTS)

    def drawn(self, count: int, size: int, instances: int) -> Population:
        """Up to `count` random classes of about this size."""
        starts = [self._start(instances, size) for _ in range(count)]
        tables = np.array([table for table in starts if len(table) == len(starts[0])])
        return Population(tables, self.drawn_distances(len(tables), instances))

    def drawn_distances(self, count: int, instances: int) -> Ints | None:
        if self.question.every_distance:
            return self._checked(self._gaps(count, instances, instances))
        fixed = self.question.fixed_distance(instances)
        return None if fixed is None else np.array([fixed.values] * count)

    def shrink(self, found: Counterexample, min_instances: int = 1) -> Counterexample:
        """Drop an instance or else a concept, and climb from there, for as long as the claim still fails."""
        table, distance = found
        while True:
            size, instances = table.shape
            smaller = []
            if instances > min_instances and (self.question.every_distance or distance is None):
                kept = [np.delete(np.arange(instances), x) for x in range(instances)]
                smaller += [
                    (np.unique(table[:, k], axis=0), distance if distance is None else distance[np.ix_(k, k)])
                    for k in kept
                ]
            smaller += [(np.delete(table, row, axis=0), distance) for row in range(size if size > 1 else 0)]
            for shape in sorted({rows.shape for rows, _ in smaller}, key=lambda shape: shape[::-1]):
                tables, distances = zip(*(pair for pair in smaller if pair[0].shape == shape))
                population = Population(np.array(tables), None if distance is None else np.array(distances))
                if better := self._climb(population)[1]:
                    table, distance = better
                    break
            else:
                return np.unique(table, axis=0), distance

    def _start(self, instances: int, size: int) -> Tables:
        """Draw distinct rows. Few classes have a named property by chance, so those are built to have it."""
        points = cube(instances)
        ones = points.sum(axis=1)
        if "maximum" in self.question.where:
            radius = np.searchsorted(np.cumsum(np.bincount(ones.astype(np.intp))), size, "right") - 1
            return points[ones <= radius]
        odds = self.random.uniform(0.15, 2.5) ** ones
        drawn = self.random.choice(len(points), size, replace=False, p=odds / odds.sum())
        if "intersection_closed" not in self.question.where:
            return points[drawn]
        closed: set[int] = set()
        for point in drawn.tolist():
            if len(larger := closed | {point} | {point & other for other in closed}) <= size:
                closed = larger
        return points[sorted(closed)]

    def _climb(self, population: Population) -> tuple[int, Counterexample | None]:
        margins, tried = np.full(len(population), math.inf), 0
        for count in self.walk(population, margins, STEPS):
            tried += count
            for failed in np.flatnonzero(margins == -math.inf):
                found = population[failed]
                return tried, (found.tables, found.distances)
        return tried, None

    def walk(self, population: Population, margins: Margins, steps: int, heat: float = 0.0) -> Iterator[int]:
        """Change each class a little, and keep the change unless its margin rises by much more than `heat`.

        Both arrays are updated in place. After each step, the number of classes that it tried is yielded.
        """
        trial = population
        for _ in range(steps):
            self.limits.check()
            concepts = np.sort(trial.tables @ (1 << np.arange(trial.tables.shape[2])), axis=1)
            valid = np.flatnonzero((np.diff(concepts, axis=1) > 0).all(axis=1))
            valid = valid[self.question.admits(trial.tables[valid], self.limits)]
            if len(valid):
                found = self.margins(trial[valid])
                is_kept = found <= margins[valid] + (heat and self.random.exponential(heat, len(valid)))
                kept = valid[is_kept]
                margins[kept], population[kept] = found[is_kept], trial[kept]
                yield len(valid)
            trial = self.changed(population)

    def margins(self, population: Population) -> Margins:
        batch = Batch(population.tables, self.limits)
        margins = self.question.margins(batch, population.distances)
        self.solved_alone += batch.solved_alone
        return margins

    def changed(self, population: Population) -> Population:
        """Each class with another label, and with another gap if the distance is free."""
        count, size, instances = population.tables.shape
        each, trial = np.arange(count), population.copy()
        rows, x, y = self.random.integers(0, [size, instances, instances], (count, 3)).T
        trial.tables[each, rows, x] ^= 1
        if trial.distances is None or not self.question.every_distance:
            return trial
        trial.distances[each, x, y] = self._gaps(count)
        return replace(trial, distances=self._checked(trial.distances))

    def _gaps(self, *shape: int) -> Ints:
        """In a graph, a gap of 1 is an edge and any other is none."""
        return self.random.integers(*((1, 3) if self.question.on_graphs else (NEAR, FAR + 1)), shape)

    def _checked(self, gaps: Ints) -> Ints:
        above = np.triu(gaps, 1)
        if self.question.on_graphs:
            return _graph_metrics(above == 1)
        return above + (above.swapaxes(1, 2) if self.question.metric else np.tril(gaps, -1))


def _graph_metrics(edges: NDArray[np.bool_]) -> Ints:
    """The shortest paths of each graph, once its first vertex is joined to those that it could not reach."""
    edges[:, 0] |= shortest_paths(edges | edges.swapaxes(1, 2))[:, 0] == edges.shape[1]
    return shortest_paths(edges | edges.swapaxes(1, 2))
