"""The search of `best`: named, greedy and random distances from above, counting from below, and a formula between."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.bounds import Bounds, Number
from exactlearn.core.names import show
from exactlearn.matrices.distances import NAMES, measured
from exactlearn.matrices.metrics import as_metric
from exactlearn.measures.games.cs_min import MinimumDistance
from exactlearn.measures.games.sd import SelfDirected
from exactlearn.measures.measure import Measure
from exactlearn.measures.progress import Progress
from exactlearn.measures.subject import Subject
from exactlearn_solvers.bits.sets import Ints
from exactlearn_solvers.games.greedy_distance import GreedyDistance
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.sat.weightings import Axes, Weighting

GUESSES = 6  # Greedy distances, or random weights, that are tried before the formula.


@dataclass(frozen=True, eq=False)
class ChosenDistance:
    """`best`: a matrix `distance`, under which the game's value is `value`.

    It has a `name` if it is a named distance. With `among` it has `weights`, by coordinate or by edge.
    """

    distance: Ints
    value: Number
    name: str = ""
    weights: dict[Any, int] | None = None

    def __str__(self) -> str:
        if self.weights is None:
            return f"under the distance {self.name or self.distance.tolist()}"
        names = (" - ".join(map(show, key)) if isinstance(key, tuple) else f"coordinate {key}" for key in self.weights)
        return "\n".join(["under the weights", *map("  {}: {}".format, names, self.weights.values())])


def by_counting(codes: NDArray[Any]) -> int:
    """With its ties broken, a query has one reply for each label with each contrast or with none."""
    most = 1
    for column in codes.T:
        most = max(most, sum(_replies(codes[column == label], label) for label in np.unique(column)))
    return next(rounds for rounds in count() if most**rounds >= len(codes))


def _replies(rows: NDArray[Any], label: int) -> int:
    contrasts = sum(int((rows == other).any(axis=0).sum()) for other in np.unique(rows) if other != label)
    return contrasts + bool((rows == label).all(axis=1).any())


class DistanceSearch:
    """Cheap bounds first, and a formula for the gap that they leave."""

    def __init__(self, cls: ConceptClass, metric: bool, weighting: Weighting | None, progress: Progress) -> None:
        self.cls, self.metric, self.weighting = cls, metric, weighting
        self.progress, self.limits = progress, progress.limits

    @property
    def is_open(self) -> bool:
        self.progress.check()
        return self.progress.witness is None or self.progress.witness.value > self.progress.lower

    def run(self) -> None:
        self.progress.report(by_counting(self.cls.codes))
        if self.weighting is not None:
            self._weigh([1] * len(self.weighting.weighted))
        else:
            self._try_named()
        if self.is_open and len(self.cls.labels) == 2:  # Theorem 1 of Mansouri et al. holds under every distance.
            self.progress.report((self._value(SelfDirected(), Subject(self.cls), Bounds()) + 1) // 2)
        if self.weighting is not None:
            for weights in self._guesses(self.weighting):
                self._weigh(weights)
        elif not self.metric:
            self._try_greedy()
        elif self.cls.coordinates is not None:
            axes = Axes(self.cls.coordinates)
            for weights in self._guesses(axes):  # Adding 1 keeps equal points apart.
                self._adopt(axes.distance(weights) + 1 - np.eye(axes.size, dtype=np.int64))
        if self.is_open:
            self._synthesise()

    def _try_named(self) -> None:
        """The class's own distance and the norms, or else the discrete distance, than which none is worse."""
        cls, seen = self.cls, set()
        own = [] if cls.distance is None else [cls.distance]
        for given in own + ([] if cls.coordinates is None else [name for name in NAMES if name != "discrete"]):
            found = measured(cls, given, self.limits)
            ranks = found.ranks + 1 - np.eye(cls.shape[1], dtype=np.int64)
            if ranks.tobytes() not in seen and self.is_open:
                seen.add(ranks.tobytes())
                name = found.name if found.name in NAMES else ""
                self._adopt(as_metric(ranks) if self.metric else ranks, name)
        if self.progress.witness is None:
            self._adopt(measured(cls, "discrete").values, "discrete")

    def _try_greedy(self) -> None:
        greedy = GreedyDistance(self.cls.codes, self.limits)
        for seed in range(GUESSES):
            if self.is_open and (found := greedy.ranks(seed))[0] < self.progress.witness.value:
                self._adopt(found[1])

    def _guesses(self, weighting: Weighting) -> Iterator[list[int]]:
        random = np.random.default_rng(0)
        for guess in range(GUESSES):
            if self.is_open:
                yield random.integers(1, 4 << guess, len(weighting.weighted)).tolist()

    def _synthesise(self) -> None:
        from pysat.solvers import Cadical153

        from exactlearn_solvers.sat.best_distance import Synthesis

        if self.weighting is not None:
            from exactlearn_solvers.smt.lengths import Lengths

            lengths = Lengths(self.weighting, self.limits)
        progress, metric = self.progress, self.metric
        with Cadical153() as solver:
            formula = Synthesis(self.cls.codes, metric, self.weighting, solver, self.limits)
            while self.is_open:
                if (ranks := formula.ranks(progress.lower)) is None:
                    progress.report(progress.lower + 1)
                    continue
                if self.weighting is None:
                    self._adopt(as_metric(ranks) if metric else ranks)
                elif (weights := lengths.weights(formula.facts())) is None:
                    formula.forbid(lengths.contradiction())
                    continue
                else:
                    self._weigh(weights)
                if progress.witness.value > progress.lower:
                    raise AssertionError(f"the synthesised distance does not achieve {progress.lower}")

    def _weigh(self, weights: list[int]) -> None:
        """Adopt weights if they are the best so far, and then the coarsest rounding of them that does as well."""
        if not self._adopt_weights(weights):
            return
        heaviest = max(weights, default=1)
        for top in sorted({int(1.3**power) for power in range(30)} & set(range(2, heaviest))):
            if self._adopt_weights([max(1, round(weight * top / heaviest)) for weight in weights], if_equal=True):
                break

    def _adopt_weights(self, weights: list[int], if_equal: bool = False) -> bool:
        assert self.weighting is not None
        instances, keys = self.cls.instances, self.weighting.weighted
        names = [(instances[key[0]], instances[key[1]]) if isinstance(key, tuple) else key for key in keys]
        return self._adopt(self.weighting.distance(weights), "", dict(zip(names, weights)), if_equal)

    def _adopt(self, distance: Ints | None, name: str = "", weights: Any = None, if_equal: bool = False) -> bool:
        """Solve the game under a distance, as far as is needed to tell whether it is the best so far."""
        if distance is None:
            return False
        progress = self.progress
        too_many = math.inf if progress.witness is None else progress.witness.value + if_equal
        value = self._value(MinimumDistance(), Subject(self.cls, distance), Bounds(progress.lower), too_many)
        if value >= too_many:
            return False
        progress.witness = ChosenDistance(distance, value, name, weights)
        progress.report(upper=value)
        return True

    def _value(self, measure: Measure, subject: Subject, known: Bounds, enough: float = math.inf) -> Number:
        """The measure, or else a lower bound on it that is at least `enough`."""

        def check(_: str) -> None:
            self.progress.check()
            if inner.lower >= enough:
                raise _Enough

        inner = Progress(str(measure), Limits(memory=self.limits.memory, on_check=check), known)
        try:
            measure.narrow(subject, inner)
        except _Enough:
            return inner.bounds.lower
        return inner.bounds.value


class _Enough(Exception):
    """A distance is proved to be no better than the best so far."""
