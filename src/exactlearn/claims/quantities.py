"""The quantities that a census or a claim may name, computed for many small classes at once."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.claims.universe import SYMMETRIES, class_of
from exactlearn.classes.concept_class import ConceptClass
from exactlearn.engines.batch import values_of
from exactlearn.learners.counterexamples.expectation import expected
from exactlearn.learners.counterexamples.learners import LEARNERS
from exactlearn.matrices.distances import Distance
from exactlearn.measures import registry
from exactlearn.measures.batch import Batch
from exactlearn.measures.problem import Problem, measure_of
from exactlearn.results.result import Result
from exactlearn.results.solving import run
from exactlearn_solvers.runtime.limits import LimitReached, Limits

SIZES = ("concepts", "instances")
# A learner's expected cost under uniform weights: for the worst target, or the mean. Its bare name is the worst.
COSTS = {f"{learner}{end}": (learner, end[1:] or "worst") for learner in LEARNERS for end in ("", "_worst", "_mean")}
QUANTITIES = (*registry.names(), *SIZES, *COSTS)


def symmetry_of(names: Iterable[str]) -> str:
    """The largest symmetry that all these quantities respect."""

    def respected(name: str) -> str:
        if name in COSTS:  # A learner that breaks ties by the order of the rows respects none.
            untied = COSTS[name][0] in ("randomized", "arbitrary", "pac") or name == "optimal_mean"
            return "flips" if untied else "none"
        return measure_of(name).respects if is_measure(name) else "flips"

    return min(map(respected, names), key=SYMMETRIES.index, default="flips")


def solved(cls: ConceptClass, measure: str, limits: Limits, **options: Any) -> Result:
    """Solve one class exactly, or raise `LimitReached`."""
    result = run(Problem.of(cls, measure, **options), "auto", limits)
    if not result.exact:
        limits.check()
        raise LimitReached(str(result))
    return result


def cost(cls: ConceptClass, name: str, limits: Limits) -> Fraction:
    learner, summary = COSTS[name]
    found = expected(cls, learner, rounds=0, time_limit=limits.remaining, progress=False)
    if not found.exact:
        limits.check()
        raise LimitReached(found.stopped)
    return getattr(found, summary)


def needs_distance(name: str) -> bool:
    return is_measure(name) and measure_of(name).needs_distance


def is_measure(name: str) -> bool:
    return name not in SIZES and name not in COSTS


def quantity(name: str, batch: Batch, distance: Distance | None = None) -> NDArray[Any]:
    """Return a quantity for each class."""
    if name in SIZES:
        return np.full(batch.count, getattr(batch, name))
    if name in COSTS:
        return np.array([cost(class_of(table), name, batch.limits) for table in batch.tables], object)
    return values_of(measure_of(name), batch, distance)
