"""The distance under which a class needs the fewest minimum-distance queries."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.errors import InputError, TooLarge, one_of
from exactlearn.measures.distance_search import DistanceSearch
from exactlearn.measures.games.cs_min import MinimumDistance
from exactlearn.measures.measure import Measure, Symmetry, parameter, truth
from exactlearn.measures.objective import Objective
from exactlearn.measures.progress import Progress
from exactlearn.measures.query_game import QueryGame
from exactlearn.measures.registry import register
from exactlearn.measures.subject import Subject
from exactlearn_solvers.sat.weightings import Axes, Edges, Weighting

MAX_INSTANCES = 64
MAX_CONCEPTS = 1024
KINDS = ("hamming", "graph")


def _minimum_distance(game: Any) -> QueryGame:
    if game != MinimumDistance():
        raise InputError(f"best does not take {game}; write best(cs_min) or best(cs_min, metric=true)")
    return MinimumDistance()


@register
@dataclass(frozen=True)
class Best(Objective):
    game: QueryGame = parameter(_minimum_distance, "cs_min")
    metric: bool = parameter(truth, "true", False)
    among: str | None = parameter(lambda kind: one_of("kind of distance", kind, KINDS), "hamming|graph", None)

    name = "best"
    latex = r"\min_d"
    summary = "the least cs_min over all distances, all metrics, or all weights of the coordinates or of a graph"
    examples = ("best(cs_min)", "best(cs_min, metric=true)")
    has_certificate = is_stored = is_monotone = True

    @property
    def needs_distance(self) -> bool:  # type: ignore[override]
        return self.among == "graph"

    @property
    def fits_every_class(self) -> bool:  # type: ignore[override]
        return self.among is None

    @property
    def respects(self) -> Symmetry:  # type: ignore[override]
        return "none" if self.among == "hamming" else "permutations"

    def simplified(self) -> Measure:
        return replace(self, metric=False) if self.among else self

    def store_key(self, subject: Subject) -> bytes:
        weighting = self.weighting(subject)
        return np.packbits(weighting.differs).tobytes() if isinstance(weighting, Axes) else super().store_key(subject)

    def weighting(self, subject: Subject) -> Weighting | None:
        """The distances that `among` stands for."""
        cls = subject.cls
        if self.among is not None:
            _require_small(cls)
        if self.among == "graph":
            if not (edges := Edges(subject.distances.ranks)).is_connected:
                raise InputError(f"the graph of neighbours in {cls.name} under this distance is not connected")
            return edges
        if self.among == "hamming":
            if cls.coordinates is None:
                raise InputError(f"a weighted Hamming distance needs coordinates, and {cls.name} has none")
            if (axes := Axes(cls.coordinates)).has_lasting_ties:
                raise InputError(
                    f"two instances of {cls.name} differ from a third in the same coordinates, so no weights tell them"
                    " apart; weighted Hamming distances are searched where that never happens, as on a cube"
                )
            return axes
        return None

    def narrow(self, subject: Subject, progress: Progress) -> None:
        from exactlearn_solvers.runtime.supervision import supervised

        progress.engine = "sat"
        progress.upper = None  # A distance must show the upper bound, so one known from elsewhere is of no use.
        subject.cls.tabulate(progress.limits)
        _require_small(subject.cls)
        subject.tabulate(progress.limits)
        search = DistanceSearch(subject.cls, self.metric, self.weighting(subject), progress)
        supervised(search.run, progress.limits, uses_z3=self.among is not None)


def _require_small(cls: ConceptClass) -> None:
    if len(cls) > MAX_CONCEPTS or cls.shape[1] > MAX_INSTANCES:
        raise TooLarge(
            f"{cls.name} has {len(cls):,} concepts and {cls.shape[1]:,} instances; the best distance is"
            f" found for up to {MAX_CONCEPTS:,} and {MAX_INSTANCES}"
        )
