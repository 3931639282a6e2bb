"""Linear threshold functions on the Boolean cube."""

from itertools import combinations_with_replacement, permutations, product
from math import isqrt

import numpy as np

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.families.cube import on_cube
from exactlearn.families.family import Family, dimension, register
from exactlearn.matrices.labels import first_rows
from exactlearn.matrices.table import Table
from exactlearn_solvers.runtime.limits import Limits

MAX_VARIABLES = 5  # Six have 15 million halfspaces, which no table holds.


@register
def halfspaces(m: int) -> ConceptClass:
    """All linear threshold functions on {0,1}^m, both constants included. Each is named by small whole weights.

    Args:
        m: the number of variables, at most 5.

    >>> [len(halfspaces(m)) for m in (1, 2, 3, 4)]
    [4, 14, 104, 1882]
    """
    return on_cube(halfspaces, _halfspaces_table, None, dimension("m", m, MAX_VARIABLES))


def _halfspaces_table(cls: Family, limits: Limits, m: int) -> Table:
    points = list(product((0, 1), repeat=m))
    cube = np.array(points)
    # Whole weights up to (m + 1)^((m + 1) / 2) / 2^m give every threshold function (Muroga, Toda and Takasu).
    heaviest = isqrt((m + 1) ** (m + 1)) // 2**m
    ordered = sorted(combinations_with_replacement(range(heaviest + 1), m), key=sum)
    rules = np.array([(*weights, least) for weights in ordered for least in range(sum(weights) + 2)])
    rules = rules[np.unique(first_rows(rules[:, :m] @ cube.T >= rules[:, m:]))]

    # Every other one comes from these by permuting variables and negating some.
    rules = np.concatenate([rules[:, [*order, m]] for order in permutations(range(m))])
    rules = rules[np.unique(first_rows(rules[:, :m] @ cube.T >= rules[:, m:]))]
    limits.check()
    weights = (rules[:, None, :m] * (1 - 2 * cube)).reshape(-1, m)
    least = (rules[:, m:] - rules[:, :m] @ cube.T).reshape(-1, 1)
    matrix = weights @ cube.T >= least
    kept = np.unique(first_rows(matrix))
    names = list(map(_inequality, weights[kept].tolist(), least[kept, 0].tolist()))
    return Table.of(matrix[kept], names, points, cube)


def _inequality(weights: list[int], least: int) -> str:
    if not any(weights):
        return "false" if least > 0 else "true"
    terms = [f"{weight} v{index}".replace("1 v", "v") for index, weight in enumerate(weights, 1) if weight]
    return f"{' + '.join(terms).replace('+ -', '- ')} >= {least}"
