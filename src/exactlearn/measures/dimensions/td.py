"""The teaching dimension."""

from collections.abc import Callable
from dataclasses import dataclass

from exactlearn.measures.dimension import Dimension, DistinctColumns, one_by_one
from exactlearn.measures.progress import Progress
from exactlearn.measures.registry import register
from exactlearn.measures.witnesses import TeachingMap


@register
@dataclass(frozen=True)
class Teaching(Dimension):
    name = "td"
    latex = r"\mathrm{TD}"
    summary = "teaching dimension: the most instances that a concept needs to be told from all others"
    respects = "flips"
    has_certificate = is_stored = is_monotone = True
    ceiling = staticmethod(one_by_one)

    def search(self, table: DistinctColumns, progress: Progress) -> None:
        from exactlearn_solvers.dimensions.teaching_sets import largest_teaching_set

        samples, hardest = progress.run(largest_teaching_set, table.rows, len(table.columns))
        progress.witness = TeachingMap(table.samples(samples), (table.cls.concepts[hardest],))

    def loop(self) -> Callable[..., None]:
        from exactlearn_solvers.dimensions.batch import largest_teaching_sets

        return largest_teaching_sets
