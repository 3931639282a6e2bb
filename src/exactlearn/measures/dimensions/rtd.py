"""The recursive teaching dimension."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from exactlearn.measures.dimension import Dimension, DistinctColumns, by_halving
from exactlearn.measures.progress import Progress
from exactlearn.measures.registry import register
from exactlearn.measures.teaching import is_shown, note, orbital_teacher
from exactlearn.measures.witnesses import TeachingMap

if TYPE_CHECKING:
    from exactlearn_solvers.dimensions.orbital import OrbitalTeacher
    from exactlearn_solvers.sat.unknowns import UnknownClass


@register
@dataclass(frozen=True)
class RecursiveTeaching(Dimension):
    name = "rtd"
    latex = r"\mathrm{RTD}"
    summary = "recursive teaching dimension: the largest teaching set met in removing the easiest concepts first"
    respects = "flips"
    has_certificate = is_stored = is_monotone = has_clauses = True
    ceiling = staticmethod(by_halving)

    def search(self, table: DistinctColumns, progress: Progress) -> None:
        progress.witness = TeachingMap({}, tuple(table.cls.concepts))
        _by_rows(table, progress, table.symmetry_cost)
        if is_shown(progress):
            return
        if teacher := orbital_teacher(table, progress):
            _by_orbits(table, progress, teacher, is_hasty=True)
            if not is_shown(progress):
                _by_orbits(table, progress, teacher, is_hasty=False)
        else:
            _by_rows(table, progress)

    def at_least(self, cls: "UnknownClass", k: int) -> int:
        from exactlearn_solvers.sat.class_bounds import has_hard_core

        return has_hard_core(cls, k)

    def at_most(self, cls: "UnknownClass", k: int) -> int:
        """The whole class is no hard core. Its subclasses are left for later."""
        from exactlearn_solvers.sat.class_bounds import is_hard_core

        return -is_hard_core(cls, k + 1)

    def loop(self) -> Callable[..., None]:
        from exactlearn_solvers.dimensions.batch import peelings

        return peelings


def _by_rows(table: DistinctColumns, progress: Progress, steps: int | None = None) -> None:
    from exactlearn_solvers.dimensions.teaching_sets import HASTY, THOROUGH, peel

    for passes in (HASTY, THOROUGH):
        before = progress.lower
        samples, order, core = progress.run(peel, table.rows, len(table.columns), passes, True, steps=steps)
        note(table, progress, samples, order, sorted(order[core:].tolist()) if progress.lower > before else None)
        if is_shown(progress) or (steps is not None and not len(samples)):  # A thorough pass would run out too.
            break


def _by_orbits(table: DistinctColumns, progress: Progress, teacher: "OrbitalTeacher", is_hasty: bool) -> None:
    """As `peel`. A whole orbit goes at once, so that the group keeps the concepts that are left."""
    left, most = np.ones(len(table.codes), bool), progress.lower
    order: list[int] = []
    while left.any():
        before, is_sure = len(order), True
        for row in np.unique(teacher.leaders[left]).tolist():
            size = teacher.size_for(row, left, most, is_hasty)
            is_sure &= size >= 0
            if 0 <= size <= most:
                order += np.flatnonzero(teacher.leaders == row).tolist()
                left[teacher.leaders == row] = False
        if len(order) == before:
            most += 1
            if is_sure:
                progress.report(most)
                note(table, progress, hardest=np.flatnonzero(left).tolist())
            if is_shown(progress) or most > progress.upper:
                return
    progress.report(upper=most)
    note(table, progress, teacher.teaching, np.array(order))
