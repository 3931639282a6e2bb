"""The extended teaching dimension."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from exactlearn.measures.dimension import Dimension, DistinctColumns, one_by_one
from exactlearn.measures.progress import Progress
from exactlearn.measures.registry import register
from exactlearn.measures.teaching import orbital_teacher
from exactlearn.measures.witnesses import Labelling
from exactlearn_solvers.bits.sets import Ints, unpack

if TYPE_CHECKING:
    from exactlearn_solvers.sat.unknowns import UnknownClass


@register
@dataclass(frozen=True)
class ExtendedTeaching(Dimension):
    name = "xtd"
    latex = r"\mathrm{XTD}"
    summary = "extended teaching dimension: the most instances that any labelling needs to leave at most one concept"
    respects = "flips"
    has_certificate = is_stored = is_monotone = has_clauses = True
    ceiling = staticmethod(one_by_one)

    def search(self, table: DistinctColumns, progress: Progress) -> None:
        from exactlearn_solvers.dimensions.teaching_sets import greedy_depth

        progress.run(greedy_depth, *table.cells[:2])
        _by_patterns(table, progress, table.symmetry_cost)
        if not progress.bounds.exact:
            _by_concepts(table, progress)
            _by_patterns(table, progress)

    def at_least(self, cls: "UnknownClass", k: int) -> int:
        from exactlearn_solvers.sat.class_bounds import has_hard_row

        return has_hard_row(cls, k, of_class=False)

    def loop(self) -> Callable[..., None]:
        from exactlearn_solvers.dimensions.batch import hardest_patterns

        return hardest_patterns


def _by_patterns(table: DistinctColumns, progress: Progress, steps: int | None = None) -> None:
    from exactlearn_solvers.dimensions.teaching_sets import hardest_pattern

    cls, before = table.cls, progress.lower
    hardest = table.cells[0][progress.run(hardest_pattern, table.rows, *table.cells, steps=steps)]
    if progress.witness is None or progress.lower > before:
        # An instance takes its label from a concept that agrees with the labelling on the first instance like it.
        _note(
            table, progress, unpack(hardest, len(cls)).argmax(axis=1)[np.searchsorted(table.columns, table.first_alike)]
        )


def _by_concepts(table: DistinctColumns, progress: Progress) -> None:
    """A concept is a labelling too, and symmetry makes the search for its teaching set short."""
    if teacher := orbital_teacher(table, progress):
        everyone = np.ones(len(table.codes), bool)
        for row in np.unique(teacher.leaders).tolist():
            while (
                not progress.bounds.exact and (size := teacher.size_for(row, everyone, progress.lower)) > progress.lower
            ):
                _note(table, progress, row)
                progress.report(size)


def _note(table: DistinctColumns, progress: Progress, rows: Ints | int) -> None:
    """Name the labelling that agrees at each instance with its row."""
    cls = table.cls
    codes = cls.codes[rows, np.arange(cls.shape[1])].tolist()
    progress.witness = Labelling({x: table.labels[code] for x, code in zip(cls.instances, codes)})
