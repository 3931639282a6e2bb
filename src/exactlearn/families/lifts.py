"""Families made from another class."""

import numpy as np

from exactlearn.classes.concept_class import ConceptClass, as_class
from exactlearn.core.errors import InputError
from exactlearn.families.family import Family, Formula, register
from exactlearn.matrices.labels import check_size
from exactlearn.matrices.table import Table
from exactlearn_solvers.runtime.limits import Limits


@register
def xor_lift(cls: ConceptClass) -> ConceptClass:
    """{c ⊕ v : c in cls} for one more variable v, on which no contrastive example tells anything new.

    Args:
        cls: a class with the labels 0 and 1, on finitely many instances.
    """
    if not isinstance(cls, ConceptClass) or cls.domain_size is None:
        raise InputError(f"xor_lift needs a ConceptClass on finitely many instances, not {cls!r}")
    distance = cls.distance if isinstance(cls.distance, str) else None
    return Family(
        xor_lift, (cls,), _xor_lift_table, _xor_lift_formula, domain_size=2 * cls.domain_size, distance=distance
    )


def _xor_lift_table(cls: Family, limits: Limits, inner: ConceptClass) -> Table:
    table = inner.tabulate(limits)
    if not set(table.labels.tolist()) <= {0, 1}:
        raise InputError(f"xor_lift needs the labels 0 and 1, and {inner.name} has others")
    check_size(cls.name, len(inner), 2 * inner.shape[1])
    added = np.tile(np.array([0, 1], np.uint8), inner.shape[1])
    matrix = np.repeat(table.labels.astype(np.uint8)[table.codes], 2, axis=1) ^ added
    names = [(*x, v) if isinstance(x, tuple) else (x, v) for x in table.instances for v in (0, 1)]
    points = None if table.coordinates is None else np.column_stack([np.repeat(table.coordinates, 2, axis=0), added])
    return Table.of(matrix, table.concepts, names, points)


def _xor_lift_formula(cls: ConceptClass) -> Formula | None:
    import z3

    inner = cls.compact()
    if inner is None or not z3.is_bool(inner.formula):
        return None
    added = z3.Bool(f"lift{len(inner.variables) + 1}")
    constraints = inner.parameter_space.constraint, inner.space.constraint
    return Formula(z3.Xor(inner.formula, added), inner.parameters, [*inner.variables, added], *constraints)


@register
def dual(cls: ConceptClass) -> ConceptClass:
    """The transposed class, as `cls.dual()`."""
    return as_class(cls).dual()


@register
def complement(cls: ConceptClass) -> ConceptClass:
    """The class with its two labels exchanged, as `cls.complement()`."""
    return as_class(cls).complement()


@register
def product(first: ConceptClass, second: ConceptClass) -> ConceptClass:
    """A concept of each class side by side, as `first.product(second)`."""
    return as_class(first).product(second)
