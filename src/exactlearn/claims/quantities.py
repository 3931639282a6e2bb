"""The quantities that a census or a claim may name: a measure, a size, or a learner's cost."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.claims.universe import SYMMETRIES, Tables, class_of
from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.errors import one_of
from exactlearn.engines.batch import values_of
from exactlearn.learners.counterexamples.expectation import expected
from exactlearn.learners.counterexamples.learners import LEARNERS
from exactlearn.matrices.distances import Distance
from exactlearn.measures import registry
from exactlearn.measures.batch import Batch
from exactlearn.measures.expressions import MeasureLike, measure_of
from exactlearn.measures.measure import Measure
from exactlearn.measures.problem import Problem
from exactlearn.results.result import Result
from exactlearn.results.solving import run
from exactlearn_solvers.runtime.limits import LimitReached, Limits

MAX_BATCHED = 64  # Concepts of a class in a compiled loop.
PYTHON_EFFORT = 200  # Effort is counted in compiled classes. This is a class that costs a call in Python.


@dataclass(frozen=True)
class Size:
    """The number of "concepts" or of "instances"."""

    name: str

    needs_distance = False
    respects = "flips"

    def of(self, cls: ConceptClass, limits: Limits) -> int:
        return len(getattr(cls, self.name))

    def on_batch(self, batch: Batch, distance: Distance | None) -> NDArray[Any]:
        return np.full(batch.count, getattr(batch, self.name))

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Cost:
    """A learner's expected cost under uniform weights: the "_mean", or else for the worst target."""

    learner: str
    suffix: str

    needs_distance = False

    @property
    def respects(self) -> str:
        """A learner that breaks ties by the order of the rows respects no symmetry."""
        is_untied = self.learner in ("randomized", "arbitrary", "pac") or str(self) == "optimal_mean"
        return "flips" if is_untied else "none"

    def of(self, cls: ConceptClass, limits: Limits, weights: Any = None, prior: Any = None) -> Fraction:
        found = expected(cls, self.learner, weights, prior, rounds=0, time_limit=limits.remaining, progress=False)
        if not found.exact:
            limits.check()
            raise LimitReached(found.stopped)
        return found.mean if self.suffix == "_mean" else found.worst

    def on_batch(self, batch: Batch, distance: Distance | None) -> NDArray[Any]:
        return np.array([self.of(class_of(table), batch.limits) for table in batch.tables], object)

    def __str__(self) -> str:
        return self.learner + self.suffix


Quantity = Measure | Size | Cost


def named_quantities() -> dict[str, Quantity]:
    """Every quantity that has a name by now."""
    measures = (kind() for kind in registry.kinds().values() if kind.takes([]))
    costs = (Cost(learner, suffix) for learner in LEARNERS for suffix in ("", "_worst", "_mean"))
    quantities: list[Quantity] = [*measures, Size("concepts"), Size("instances"), *costs]
    return {str(quantity): quantity for quantity in quantities}


def quantity_of(given: MeasureLike) -> Quantity:
    if not isinstance(given, str) or "(" in given or registry.forms(given):
        return measure_of(given)
    known = named_quantities()
    return known[one_of("measure", given, known)]


def symmetry_of(quantities: Iterable[Quantity]) -> str:
    """The largest symmetry that all these quantities respect."""
    return min((quantity.respects for quantity in quantities), key=SYMMETRIES.index, default="flips")


def files_of(quantities: Iterable[Quantity]) -> list[str]:
    return [file for quantity in quantities if isinstance(quantity, Measure) for file in quantity.files]


def is_slow(quantity: Quantity) -> bool:
    """Whether each class costs a call in Python, for want of a compiled loop."""
    return isinstance(quantity, Cost) or type(quantity).on_batch is Measure.on_batch


def column(quantity: Quantity, batch: Batch, distance: Distance | None = None) -> NDArray[Any]:
    """Return a quantity for each class."""
    if isinstance(quantity, Measure):
        return values_of(quantity, batch, distance)
    return quantity.on_batch(batch, distance)


def values_on(quantity: Quantity, tables: Tables, limits: Limits, distance: Any = None) -> NDArray[Any]:
    """As `column`, for classes with any number of concepts, under one matrix of distances."""
    if tables.shape[1] <= MAX_BATCHED:
        return column(quantity, Batch(tables, limits), None if distance is None else Distance("matrix", distance))
    classes = (class_of(table, distance) for table in tables)
    if isinstance(quantity, Measure):
        return np.array([solved(cls, quantity, limits).value for cls in classes])
    return np.array([quantity.of(cls, limits) for cls in classes])


def solved(cls: ConceptClass, measure: MeasureLike, limits: Limits, **options: Any) -> Result:
    """Solve one class exactly, or raise `LimitReached`."""
    result = run(Problem.of(cls, measure, **options), "auto", limits)
    if not result.exact:
        limits.check()
        raise LimitReached(str(result))
    return result
