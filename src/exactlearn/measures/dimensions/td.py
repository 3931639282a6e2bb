"""The teaching dimension."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from exactlearn.measures.dimension import Dimension, DistinctColumns, one_by_one
from exactlearn.measures.progress import Progress
from exactlearn.measures.registry import register
from exactlearn.measures.witnesses import TeachingMap

if TYPE_CHECKING:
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
        from exactlearn_solvers.dimensions.teaching_sets import largest_teaching_set

        samples, hardest = progress.run(largest_teaching_set, table.rows, len(table.columns))
        progress.witness = TeachingMap(table.samples(samples), (table.cls.concepts[hardest],))

    def at_least(self, cls: "UnknownClass", k: int) -> int:
        from exactlearn_solvers.sat.class_bounds import has_hard_row

        return has_hard_row(cls, k, of_class=True)

    def loop(self) -> Callable[..., None]:
        from exactlearn_solvers.dimensions.batch import largest_teaching_sets

        return largest_teaching_sets
