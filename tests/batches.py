"""A measure of many classes, each under its own distance."""

import numpy as np

from exactlearn.engines.batch import values_of
from exactlearn.matrices.distances import Distance
from exactlearn.measures.batch import Batch
from exactlearn.measures.expressions import measure_of
from exactlearn_solvers.runtime.limits import Limits


def values_under(measure, tables, distances):
    batch = Batch(np.array(tables), Limits())
    return values_of(measure_of(measure), batch, Distance("matrix", distances.reshape(-1, batch.instances)))
