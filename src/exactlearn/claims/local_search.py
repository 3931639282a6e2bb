"""Counterexamples past the exhaustive range: seeded random classes, hill climbing, and shrinking."""

import math

import numpy as np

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


class Climber:
    """One seeded stream of attempts on a question."""

    def __init__(self, question: Question, seed: tuple[int, ...], limits: Limits) -> None:
        self.question, self.random, self.limits = question, np.random.default_rng(seed), limits

    def attempt(self, instances: int, max_concepts: int | None) -> tuple[int, Counterexample | None]:
        """Climb from random classes of a random size. Return how many were tried, and a counterexample if any."""
        costly = any(map(is_slow, self.question.claim.quantities.values()))
        most = min(2**instances, max_concepts or math.inf, MAX_CONCEPTS_IF_SLOW if costly else MAX_CONCEPTS)
        size = int((most + 1) ** self.random.uniform(0.3, 1))
        starts = [self._start(instances, size) for _ in range(SLOW_CLIMBERS if self.question.slow else CLIMBERS)]
        tables = np.array([table for table in starts if len(table) == len(starts[0])])
        distances = None
        if self.question.every_distance:
            distances = self._checked(self.random.integers(NEAR, FAR + 1, (len(tables), instances, instances)))
        elif (fixed := self.question.fixed_distance(instances)) is not None:
            distances = np.array([fixed.values] * len(tables))
        return self._climb(tables, distances) if tables.shape[1] <= most else (0, None)

    def shrink(self, found: Counterexample) -> Counterexample:
        """Drop an instance or else a concept, and climb from there, for as long as the claim still fails."""
        table, distance = found
        while True:
            size, instances = table.shape
            smaller = []
            if instances > 1 and (self.question.every_distance or distance is None):
                kept = [np.delete(np.arange(instances), x) for x in range(instances)]
                smaller += [
                    (np.unique(table[:, k], axis=0), distance if distance is None else distance[np.ix_(k, k)])
                    for k in kept
                ]
            smaller += [(np.delete(table, row, axis=0), distance) for row in range(size if size > 1 else 0)]
            for shape in sorted({rows.shape for rows, _ in smaller}, key=lambda shape: shape[::-1]):
                tables, distances = zip(*(pair for pair in smaller if pair[0].shape == shape))
                if better := self._climb(np.array(tables), None if distance is None else np.array(distances))[1]:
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

    def _climb(self, tables: Tables, distances: Ints | None) -> tuple[int, Counterexample | None]:
        """Change a label or a gap of each class, and keep the change unless it makes the claim safer."""
        margins, tried = np.full(len(tables), math.inf), 0
        trial, gaps = tables, distances
        for _ in range(STEPS):
            concepts = np.sort(trial @ (1 << np.arange(trial.shape[2])), axis=1)
            valid = np.flatnonzero((np.diff(concepts, axis=1) > 0).all(axis=1))
            valid = valid[self.question.admits(trial[valid], self.limits)]
            if len(valid):
                found = self.question.margins(Batch(trial[valid], self.limits), None if gaps is None else gaps[valid])
                tried += len(valid)
                for failed in valid[np.isinf(found)]:
                    return tried, (trial[failed], None if gaps is None else gaps[failed])
                kept = valid[found <= margins[valid]]
                margins[valid], tables[kept] = np.minimum(found, margins[valid]), trial[kept]
                if distances is not None and gaps is not None:
                    distances[kept] = gaps[kept]
            trial, gaps = self._changed(tables, distances)
        return tried, None

    def _changed(self, tables: Tables, distances: Ints | None) -> tuple[Tables, Ints | None]:
        count, size, instances = tables.shape
        each = np.arange(count)
        rows, x, y = self.random.integers(0, [size, instances, instances], (count, 3)).T
        tables = tables.copy()
        tables[each, rows, x] ^= 1
        if distances is not None and self.question.every_distance:
            distances = distances.copy()
            distances[each, x, y] = self.random.integers(NEAR, FAR + 1, count)
            distances = self._checked(distances)
        return tables, distances

    def _checked(self, gaps: Ints) -> Ints:
        above = np.triu(gaps, 1)
        return above + (above.swapaxes(1, 2) if self.question.metric else np.tril(gaps, -1))
