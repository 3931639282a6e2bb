"""Seeded random classes."""

import numpy as np

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.arguments import share, whole
from exactlearn.core.errors import InputError
from exactlearn.families.family import Family, register
from exactlearn.matrices.labels import check_size, first_rows
from exactlearn.matrices.table import Table
from exactlearn_solvers.runtime.limits import Limits

MAX_ROUNDS = 1000


@register
def random(concepts: int, instances: int, seed: int = 0, density: float = 0.5, labels: int = 2) -> ConceptClass:
    """Distinct random concepts on 0..instances-1, with the ℓ1 distance. A repeated row is drawn again.

    Args:
        concepts: the number of rows.
        instances: the number of columns.
        seed: fixes the draw.
        density: the chance that a cell is not 0. The other labels are then equally likely.
        labels: the number of labels.
    """
    concepts, instances, labels = whole("concepts", concepts), whole("instances", instances), whole("labels", labels, 2)
    if concepts > labels ** min(instances, 64):
        raise InputError(f"{instances} instances with {labels} labels allow only {labels**instances} concepts")
    arguments = (concepts, instances, whole("seed", seed, 0), float(share("density", density)), labels)
    return Family(random, arguments, _random, domain_size=instances, distance="l1")


def _random(
    cls: Family, limits: Limits, concepts: int, instances: int, seed: int, density: float, labels: int
) -> Table:
    check_size(cls.name, concepts, instances)
    generator = np.random.default_rng(seed)
    shape = (min(max(concepts, 64), max(2**22 // instances, 1)), instances)
    matrix = np.empty((0, instances), np.min_scalar_type(labels))
    for _ in range(MAX_ROUNDS):
        batches = [matrix]
        while sum(map(len, batches)) < concepts:
            limits.check()
            batches.append((generator.random(shape) < density) * generator.integers(1, labels, shape, matrix.dtype))
        matrix = np.concatenate(batches)
        matrix = matrix[first_rows(matrix) == np.arange(len(matrix))]
        if len(matrix) >= concepts:
            return Table.of(matrix[:concepts], coordinates=np.arange(instances))
    raise InputError(f"a density of {density} gave only {len(matrix)} distinct concepts of the {concepts} asked for")
