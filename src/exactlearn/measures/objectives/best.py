"""The distance under which a class needs the fewest minimum-distance queries."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.bounds import Bounds, Number
from exactlearn.core.errors import InputError, TooLarge
from exactlearn.matrices.distances import measured
from exactlearn.matrices.metrics import as_metric
from exactlearn.measures.games.cs_min import MinimumDistance
from exactlearn.measures.games.sd import SelfDirected
from exactlearn.measures.measure import Measure, parameter, truth
from exactlearn.measures.objective import Objective
from exactlearn.measures.progress import Progress
from exactlearn.measures.query_game import QueryGame
from exactlearn.measures.registry import register
from exactlearn.measures.subject import Subject
from exactlearn_solvers.bits.sets import Ints
from exactlearn_solvers.runtime.limits import Limits

MAX_INSTANCES = 32
MAX_CONCEPTS = 256


@dataclass(frozen=True, eq=False)
class ChosenDistance:
    """`best`: a matrix `distance`, under which the game's value is `value`."""

    distance: Ints
    value: Number

    def __str__(self) -> str:
        return f"under the distance {self.distance.tolist()}"


def _minimum_distance(game: Any) -> QueryGame:
    if game != MinimumDistance():
        raise InputError(f"best does not take {game}; write best(cs_min) or best(cs_min, metric=true)")
    return MinimumDistance()


@register
@dataclass(frozen=True)
class Best(Objective):
    game: QueryGame = parameter(_minimum_distance, "cs_min")
    metric: bool = parameter(truth, "true", False)

    name = "best"
    latex = r"\min_d"
    summary = "the least cs_min over all distances, or over all metrics"
    examples = ("best(cs_min)", "best(cs_min, metric=true)")
    needs_distance = False
    has_certificate = is_stored = is_monotone = True
    respects = "permutations"

    def narrow(self, subject: Subject, progress: Progress) -> None:
        from exactlearn_solvers.runtime.supervision import supervised

        progress.engine = "sat"
        supervised(partial(self._search, subject.cls, progress), progress.limits, uses_z3=False)

    def _search(self, cls: ConceptClass, progress: Progress) -> None:
        from pysat.solvers import Cadical153

        from exactlearn_solvers.sat.best_distance import Synthesis

        limits = progress.limits
        cls.tabulate(limits)
        if len(cls) > MAX_CONCEPTS or cls.shape[1] > MAX_INSTANCES:
            raise TooLarge(
                f"{cls.name} has {len(cls):,} concepts and {cls.shape[1]:,} instances; the best distance is"
                f" found for up to {MAX_CONCEPTS} and {MAX_INSTANCES}"
            )
        progress.report(min(1, len(cls) - 1))
        if len(cls.labels) == 2:  # Theorem 1 of Mansouri et al. holds under every distance.
            progress.report((_value(SelfDirected(), Subject(cls), limits) + 1) // 2)
        self._adopt(cls, measured(cls, "discrete").values, progress)
        if cls.distance is not None:
            self._adopt(cls, measured(cls, limits=limits).ranks + 1 - np.eye(cls.shape[1], dtype=np.int64), progress)
        with Cadical153() as solver:
            formula = Synthesis(cls.codes, self.metric, solver, limits)
            while not progress.bounds.exact:
                progress.check()
                if (ranks := formula.ranks(progress.lower)) is None:
                    progress.report(progress.lower + 1)
                    continue
                self._adopt(cls, ranks, progress)
                if not progress.bounds.exact:
                    raise AssertionError(f"the synthesised distance does not achieve {progress.lower}")

    def _adopt(self, cls: ConceptClass, ranks: Ints, progress: Progress) -> None:
        """Solve the game under a distance with these ranks, if one is allowed, and keep it if it is the best so far."""
        distance = as_metric(ranks) if self.metric else ranks
        if distance is None:
            return
        value = _value(self.game, Subject(cls, distance), progress.limits)
        if progress.witness is None or value < progress.witness.value:
            progress.witness = ChosenDistance(distance, value)
            progress.report(upper=value)


def _value(measure: Measure, subject: Subject, limits: Limits) -> Number:
    progress = Progress(str(measure), limits, Bounds())
    measure.narrow(subject, progress)
    return progress.bounds.value
