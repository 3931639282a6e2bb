"""What the search benchmarks share. A cell reads `MEASURE CLASS`, and `cube` after it asks for Hamming distance."""

from time import perf_counter

import numpy as np

import exactlearn as el
from exactlearn import families
from exactlearn.matrices.distances import measured


def shuffled(cell, seed):
    """Return the measure, and the bare matrix and distance with rows and columns in random order."""
    measure, name, *cube = cell.split()
    (cls,) = families.parse(name)
    random = np.random.default_rng(seed)
    rows, columns = (random.permutation(count) for count in cls.shape)
    distance = None
    if measure.startswith(("cs_min", "cs_prox")):
        distance = np.bitwise_count(columns[:, None] ^ columns) if cube else measured(cls).values[columns][:, columns]
    return measure, cls.matrix[rows][:, columns], distance


def timed_solve(*arguments, **options):
    start = perf_counter()
    result = el.solve(*arguments, progress=False, **options)
    return result, perf_counter() - start


def warm_up():
    """Load every kernel, on classes that no benchmark times."""
    for cell in ("cs_prox monotone_dnf:5,2,3", "mq random:200,40,0,0.2", "cs_min decision_lists:4,3", "sd parities:4"):
        measure, matrix, distance = shuffled(cell, 0)
        el.solve(matrix, measure, distance, progress=False)
