"""The teaching dimension."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from exactlearn.measures.dimension import Dimension, DistinctColumns, one_by_one
from exactlearn.measures.progress import Progress
from exactlearn.measures.registry import register
from exactlearn.measures.teaching import is_shown, note, orbital_teacher
from exactlearn.measures.witnesses import TeachingMap

if TYPE_CHECKING:
    from exactlearn_solvers.dimensions.orbital import OrbitalTeacher
    from exactlearn_solvers.sat.unknowns import UnknownClass


@register
@dataclass(frozen=True)
class Teaching(Dimension):
    name = "td"
    latex = r"\mathrm{TD}"
    summary = "teaching dimension: the most instances that a concept needs to be told from all others"
    respects = "flips"
    has_certificate = is_stored = is_monotone = has_clauses = True
    ceiling = staticmethod(one_by_one)

    def search(self, table: DistinctColumns, progress: Progress) -> None:
        progress.witness = TeachingMap({}, (table.cls.concepts[0],))
        _by_rows(table, progress, table.symmetry_cost)
        if is_shown(progress):
            return
        if teacher := orbital_teacher(table, progress):
            _by_orbits(table, progress, teacher)
        else:
            _by_rows(table, progress)

    def at_least(self, cls: "UnknownClass", k: int) -> int:
        from exactlearn_solvers.sat.class_bounds import has_hard_row

        return has_hard_row(cls, k, of_class=True)

    def loop(self) -> Callable[..., None]:
        from exactlearn_solvers.dimensions.batch import largest_teaching_sets

        return largest_teaching_sets


def _by_rows(table: DistinctColumns, progress: Progress, steps: int | None = None) -> None:
    from exactlearn_solvers.dimensions.teaching_sets import largest_teaching_set

    before = progress.lower
    samples, row = progress.run(largest_teaching_set, table.rows, len(table.columns), steps=steps)
    note(table, progress, samples, hardest=[row] if progress.lower > before else None)


def _by_orbits(table: DistinctColumns, progress: Progress, teacher: "OrbitalTeacher") -> None:
    """Each orbit gets a greedy set, and then the largest sets get a full search."""
    everyone = np.ones(len(table.codes), bool)
    sizes = {row: teacher.size_for(row, everyone, len(table.columns)) for row in np.unique(teacher.leaders).tolist()}
    try:
        while sizes[row := max(sizes, key=sizes.__getitem__)] > progress.lower:
            progress.report(upper=sizes[row])
            if (size := teacher.size_for(row, everyone, progress.lower)) <= progress.lower:
                sizes[row] = size
            else:
                progress.report(size)
                note(table, progress, hardest=[row])
    finally:
        progress.report(upper=max(sizes.values()))
        note(table, progress, teacher.teaching)
