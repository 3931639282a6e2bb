"""The extended teaching dimension."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from exactlearn.measures.dimension import Dimension, DistinctColumns, one_by_one
from exactlearn.measures.progress import Progress
from exactlearn.measures.registry import register
from exactlearn.measures.witnesses import Labelling
from exactlearn_solvers.bits.sets import unpack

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
        from exactlearn_solvers.dimensions.teaching_sets import greedy_depth, hardest_pattern

        cls, (cells, starts, _) = table.cls, table.cells
        progress.run(greedy_depth, cells, starts)
        hardest = progress.run(hardest_pattern, table.rows, *table.cells)
        # An instance takes its label from a concept that agrees with the labelling on the first instance like it.
        agreeing = unpack(cells[hardest], len(cls)).argmax(axis=1)[np.searchsorted(table.columns, table.first_alike)]
        codes = cls.codes[agreeing, np.arange(len(agreeing))].tolist()
        progress.witness = Labelling({x: table.labels[code] for x, code in zip(cls.instances, codes)})

    def at_least(self, cls: "UnknownClass", k: int) -> int:
        from exactlearn_solvers.sat.class_bounds import has_hard_row

        return has_hard_row(cls, k, of_class=False)

    def loop(self) -> Callable[..., None]:
        from exactlearn_solvers.dimensions.batch import hardest_patterns

        return hardest_patterns
