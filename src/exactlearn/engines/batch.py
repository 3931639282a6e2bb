"""A measure of many tiny classes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.bounds import Bounds, Number
from exactlearn.matrices.distances import Distance
from exactlearn.measures.batch import UNSETTLED, Batch
from exactlearn.measures.measure import Measure
from exactlearn.measures.problem import Problem
from exactlearn.measures.progress import Progress
from exactlearn_solvers.runtime.limits import Limits


def values_of(measure: Measure, batch: Batch, distance: Distance | None = None) -> NDArray[Any]:
    """Return the measure of each class, by its compiled loop where it has one, and otherwise one by one."""
    batch.limits.check()
    if not batch.count:
        return np.empty(0, np.int64)
    values = measure.on_batch(batch, distance)
    unsettled = np.flatnonzero(values == UNSETTLED).tolist()
    batch.solved_alone += len(unsettled)
    found = [_value(measure, batch.tables[at], _own(distance, at, batch), batch.limits) for at in unsettled]
    if any(type(value) is not int for value in found):
        values = values.astype(object)
    values[unsettled] = found
    return values


def _own(distance: Distance | None, place: int, batch: Batch) -> Distance | None:
    if distance is None or len(distance.values) == batch.instances:
        return distance
    return Distance(distance.name, distance.values.reshape(batch.count, batch.instances, -1)[place])


def _value(measure: Measure, matrix: NDArray[Any], distance: Distance | None, limits: Limits) -> Number:
    progress = Progress(str(measure), limits, Bounds())
    measure.narrow(Problem.of(ConceptClass(matrix), measure, distance), progress)
    return progress.bounds.value
