"""The random classes of Bhatia's simulations."""

import numpy as np

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.arguments import whole
from exactlearn.families.family import Family, register
from exactlearn.matrices.labels import check_size
from exactlearn.matrices.table import Table
from exactlearn_solvers.runtime.limits import Limits

GROUP = 100
FLIP_RATES = np.concatenate([[0], np.linspace(0.01, 0.04, GROUP - 1)])
MAX_DRAWS = 50
CELLS_PER_BATCH = 2**21


@register
def grouped(groups: int, instances: int, seed: int = 0) -> ConceptClass:
    """Groups of 100 similar binary concepts, as in section 5 of Bhatia's paper.

    Each column has a uniformly random density, with which the first row of each group is drawn. The other 99 flip
    each of its labels with a chance from 0.01 to 0.04. A row that repeats an earlier one is drawn again, and is left
    out after 50 draws, which happens only on few instances.

    Args:
        groups: the number of groups.
        instances: the number of columns.
        seed: fixes the draw.

    >>> grouped(3, 100).shape
    (300, 100)
    """
    arguments = (whole("groups", groups), whole("instances", instances), whole("seed", seed, 0))
    return Family(grouped, arguments, _grouped, domain_size=int(instances), distance=None)


def _grouped(cls: Family, limits: Limits, groups: int, instances: int, seed: int) -> Table:
    count = groups * GROUP
    check_size(cls.name, count, instances)
    generator = np.random.default_rng(seed)
    densities = generator.random(instances)
    centres = (generator.random((groups, instances)) < densities).view(np.uint8)
    codes = np.empty((count, instances), np.uint8)
    first: dict[bytes, int] = {}
    step = max(1, CELLS_PER_BATCH // instances)
    for start in range(0, count, step):
        rows = np.arange(start, min(start + step, count))
        rates = FLIP_RATES[rows % GROUP]
        for _ in range(MAX_DRAWS):
            limits.check(f"drawing {cls.name}")
            # A Poisson number of uniform hits reaches each cell independently, without a draw for every cell.
            hits = np.repeat(np.arange(len(rows)) * instances, generator.poisson(-instances * np.log1p(-rates)))
            drawn = np.zeros((len(rows), instances), np.uint8)
            drawn.ravel()[hits + generator.integers(0, instances, len(hits))] = 1
            drawn ^= centres[rows // GROUP]
            codes[rows] = drawn
            keys = np.packbits(drawn, axis=1).view(f"V{(instances + 7) // 8}").ravel().tolist()
            again = np.fromiter(map(first.setdefault, keys, rows.tolist()), np.int64) != rows
            rows, rates = rows[again], np.maximum(rates[again], FLIP_RATES[1])
            if not len(rows):
                break
    if len(first) < count:
        codes = codes[sorted(first.values())]
    low, high = int(codes.min()), int(codes.max())
    return Table(codes - low if low else codes, np.arange(low, high + 1), range(len(codes)), range(instances))
