"""The VC dimension."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.errors import InputError
from exactlearn.measures.dimension import Dimension, DistinctColumns, by_halving
from exactlearn.measures.hereditary import LargestSet
from exactlearn.measures.progress import Progress
from exactlearn.measures.registry import register
from exactlearn.measures.witnesses import ShatteredSet
from exactlearn_solvers.bits.sets import Ints

if TYPE_CHECKING:
    from exactlearn_solvers.sat.unknowns import UnknownClass


@register
@dataclass(frozen=True)
class VapnikChervonenkis(Dimension):
    name = "vc"
    latex = r"\mathrm{VCD}"
    summary = "VC dimension: the size of the largest shattered set; needs two labels"
    respects = "flips"
    has_certificate = is_stored = is_monotone = has_clauses = True
    ceiling = staticmethod(by_halving)

    def check(self, cls: ConceptClass) -> None:
        if len(cls.labels) > 2:
            raise InputError(f"vc needs binary labels, and {cls.name} has {len(cls.labels)} labels")

    def search(self, table: DistinctColumns, progress: Progress) -> None:
        from exactlearn_solvers.dimensions.shattering import shattered_set

        def note(chosen: Ints) -> None:
            progress.witness = ShatteredSet(
                tuple(table.cls.instances[x] for x in sorted(table.columns[chosen].tolist()))
            )
            progress.report(len(chosen))

        progress.witness, count = ShatteredSet(()), len(table.codes)
        sets = LargestSet(shattered_set, table.rows[:, 0].copy(), progress, note)
        if not sets.settles(steps=table.symmetry_cost):
            evenest_first = np.argsort(abs(2 * table.codes.sum(axis=0, dtype=np.int64) - count), kind="stable")
            sets.finish(np.ascontiguousarray(table.group(progress.limits)[:, count:] - count), evenest_first)

    def at_least(self, cls: "UnknownClass", k: int) -> int:
        from exactlearn_solvers.sat.class_bounds import shatters_some

        return shatters_some(cls, k)

    def loop(self) -> Callable[..., None]:
        from exactlearn_solvers.dimensions.batch import shattered_sets

        return shattered_sets
