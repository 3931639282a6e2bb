"""The local search of `maximize`: walks that cool down, from random classes and from the best so far."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from exactlearn.claims.local_search import MAX_CONCEPTS, Climber, Margins, Population
from exactlearn.claims.quantities import Cost, Quantity, column, is_slow
from exactlearn.claims.questions import Question
from exactlearn.claims.scores import Score, evaluated, reads_prior
from exactlearn.claims.universe import class_of
from exactlearn.classes.concept_class import ConceptClass
from exactlearn.matrices.distances import Distance
from exactlearn.measures.batch import Batch
from exactlearn.results.result import Result
from exactlearn_solvers.bits.sets import Ints
from exactlearn_solvers.runtime.limits import LimitReached, Limits

WALKERS, SLOW_WALKERS = 24, 2
STAGES = 8
# In units of the spread of the scores of random classes. A good class is reheated by an amount in the range.
FIRST_HEAT, REHEATS, COOLING = 0.2, (0.002, 0.04), 30
MAX_WEIGHT = 10**5
FRESH_CONCEPTS = 12  # With a learner's cost. Larger classes are grown from good ones, which are cheaper to evaluate.


@dataclass(frozen=True)
class Landscape:
    """The scores, and what varies. `question` has the side conditions and the distances."""

    score: Score
    question: Question
    sizes: list[int]
    max_concepts: int | None
    any_weights: bool
    any_prior: bool

    @property
    def is_slow(self) -> bool:
        """Whether each class costs a call in Python."""
        return any(map(callable, self.question.where)) or not all(map(self.is_compiled, self.score.quantities.values()))

    def is_compiled(self, quantity: Quantity) -> bool:
        if isinstance(quantity, Cost):
            return quantity.learner != "optimal" or quantity.suffix == "_mean"
        return not is_slow(quantity) and not (self.any_prior and reads_prior(quantity))


@dataclass(frozen=True)
class Peak:
    """The best class of an attempt, with the `spread` of the scores where its line of attempts began."""

    estimate: float
    member: Population  # Of one class.
    spread: float


def written_out(one: Population) -> tuple[ConceptClass, list[int] | None, list[int] | None]:
    """A population's only class with its rows in order, its weights and its prior."""
    order = np.lexsort(one.tables[0].T[::-1])
    odds = None if one.weights is None else one.weights[0], None if one.priors is None else one.priors[0][order]
    weights, prior = (None if part is None else (part // np.gcd.reduce(part)).tolist() for part in odds)
    return class_of(one.tables[0][order], None if one.distances is None else one.distances[0]), weights, prior


class Annealer(Climber):
    def __init__(self, landscape: Landscape, seed: tuple[int, ...], limits: Limits) -> None:
        super().__init__(landscape.question, seed, limits)
        self.landscape, self.tried = landscape, 0
        self.walkers = SLOW_WALKERS if landscape.is_slow else WALKERS
        self.peak: Peak | None = None
        self._costs: dict[str, Any] = {}

    def anneal(self, start: Peak | None, steps: int) -> None:
        """Leave the best class in `peak`, even at a limit. All classes of one attempt have one shape."""
        with suppress(LimitReached):
            population = self._fresh() if start is None else self._near(start.member)
            margins = np.full(len(population), math.inf)
            self.tried += sum(self.walk(population, margins, 1))
            spread = start.spread if start else float(np.std([*margins[np.isfinite(margins)]] or 0)) or 1.0
            self._note(population, margins, spread)
            first = spread * (np.exp(self.random.uniform(*np.log(REHEATS))) if start else FIRST_HEAT)
            for heat in np.geomspace(first, first / COOLING, STAGES):
                for count in self.walk(population, margins, steps, heat):
                    self.tried += count
                    self._note(population, margins, spread)
                # The worse half goes on from the places of the better half.
                order = np.argsort(margins, kind="stable")
                better, worse = order[: len(order) // 2], order[::-1][: len(order) // 2]
                population[worse], margins[worse] = population[better], margins[better]

    def _note(self, population: Population, margins: Margins, spread: float) -> None:
        best = margins.argmin()
        if -margins[best] > (self.peak.estimate if self.peak else -math.inf):
            self.peak = Peak(-margins[best], population[[best]], spread)

    def _most(self, instances: int) -> int:
        if self.landscape.is_slow:
            return self.most_concepts(instances, self.landscape.max_concepts)
        return min(1 << instances, self.landscape.max_concepts or MAX_CONCEPTS, MAX_CONCEPTS)

    def _fresh(self) -> Population:
        sizes = self.landscape.sizes
        instances = sizes[int(len(sizes) * math.sqrt(self.random.random()))]
        most = min(self._most(instances), max(FRESH_CONCEPTS, self.most_concepts(instances, None)))
        population = self.drawn(self.walkers, int((most + 1) ** self.random.uniform(0.3, 1)), instances)
        count, size, _ = population.tables.shape
        weights = self._drawn_odds(count, instances) if self.landscape.any_weights else None
        return replace(
            population, weights=weights, priors=self._drawn_odds(count, size) if self.landscape.any_prior else None
        )

    def _drawn_odds(self, *shape: int) -> Ints:
        return (MAX_WEIGHT ** self.random.uniform(0.4, 0.8, shape)).astype(np.int64)

    def _near(self, member: Population) -> Population:
        """Copies of a class with a few concepts and instances more or fewer. A new one is almost a twin."""
        _, size, instances = member.tables.shape
        count, sizes = self.walkers, self.landscape.sizes
        width = int(self.random.choice([n for n in sizes if -1 <= n - instances <= 2]))
        height = int(np.clip(size + self.random.integers(-1, 3), 1, self._most(width)))
        rows, columns = self._picks(size, height), self._picks(instances, width)
        tables = member.tables[0][rows[:, :, None], columns[:, None]]
        each = np.arange(count)
        for row in range(size, height):
            tables[each, row, self.random.integers(0, width, count)] ^= 1
        tables[:, :, instances:] ^= self.random.random((count, height, max(0, width - instances))) < 0.2
        weights = None if member.weights is None else member.weights[0][columns]
        if weights is not None:
            weights[:, instances:] = weights[:, instances:] // 20 + 1
        distances = self.drawn_distances(count, width)
        if distances is not None and width == instances:
            distances[:] = member.distances
        return Population(tables, distances, weights, None if member.priors is None else member.priors[0][rows])

    def _picks(self, old: int, new: int) -> Ints:
        """For each walker, `new` of `old` places: some in their order, or all and then some again."""
        some = np.sort(self.random.random((self.walkers, old)).argsort(axis=1)[:, :new], axis=1)
        return np.hstack([some, self.random.integers(0, old, (self.walkers, max(0, new - old)))])

    def changed(self, population: Population) -> Population:
        """Half the steps scale a weight, if any is free. Some flip a whole instance, which turns its ties."""
        trial, count = super().changed(population), len(population)
        kinds = self.random.random(count)
        flipping = np.flatnonzero(kinds < 0.05)
        trial.tables[flipping, :, self.random.integers(0, trial.tables.shape[2], len(flipping))] ^= 1
        if free := [odds for odds in (trial.weights, trial.priors) if odds is not None]:
            alone, scaling = np.flatnonzero(kinds > 0.55), np.flatnonzero(kinds > 0.4)
            trial.tables[alone] = population.tables[alone]
            odds = free[self.random.integers(len(free))]
            places = scaling, self.random.integers(0, odds.shape[1], len(scaling))
            factors = np.exp(self.random.normal(0, 10 ** self.random.uniform(-1.7, 0.3, len(scaling))))
            odds[places] = np.clip(np.rint(odds[places] * factors), 1, MAX_WEIGHT)
        return trial

    def margins(self, population: Population) -> Margins:
        batch, score = Batch(population.tables, self.limits), self.landscape.score
        columns = {name: self._column(quantity, population, batch) for name, quantity in score.quantities.items()}
        return -score.estimates({name: values.astype(float) for name, values in columns.items()}, batch.count)

    def _column(self, quantity: Quantity, population: Population, batch: Batch) -> Any:
        from exactlearn.learners.counterexamples.batch import Costs

        if not self.landscape.is_compiled(quantity):
            found = [evaluated(quantity, *written_out(population[[at]]), self.limits) for at in range(batch.count)]
            return np.array([one.value if isinstance(one, Result) else one for one in found])
        if not isinstance(quantity, Cost):
            gaps = population.distances
            return column(quantity, batch, None if gaps is None else Distance("matrix", np.concatenate(gaps)))
        if quantity.learner not in self._costs:
            self._costs[quantity.learner] = Costs(quantity.learner, batch)
        weights, priors = (
            np.ones((batch.count, length), np.int64) if odds is None else odds
            for odds, length in ((population.weights, batch.instances), (population.priors, batch.concepts))
        )
        costs = self._costs[quantity.learner].of(batch, weights, priors)
        return np.average(costs, axis=1, weights=priors) if quantity.suffix == "_mean" else costs.max(axis=1)
