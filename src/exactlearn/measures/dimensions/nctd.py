"""The no-clash teaching dimension."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from exactlearn.measures.dimension import Dimension, DistinctColumns, by_halving
from exactlearn.measures.progress import Progress
from exactlearn.measures.registry import register
from exactlearn.measures.witnesses import TeachingMap
from exactlearn_solvers.bits.sets import pack


@register
@dataclass(frozen=True)
class NoClashTeaching(Dimension):
    name = "nctd"
    latex = r"\mathrm{NCTD}"
    summary = "no-clash teaching dimension: the smallest samples with which no two concepts each fit the other's"
    respects = "flips"
    is_stored = True
    ceiling = staticmethod(by_halving)

    def search(self, table: DistinctColumns, progress: Progress) -> None:
        from exactlearn_solvers.dimensions.no_clash import no_clash_teacher

        samples = progress.run(no_clash_teacher, table.rows, len(table.columns), len(table.labels))
        progress.witness = TeachingMap(table.samples(samples))
        while progress.lower != progress.upper or not progress.witness.samples:
            from exactlearn_solvers.runtime.supervision import supervised
            from exactlearn_solvers.sat.no_clash import teacher_within

            progress.check()
            decide = partial(teacher_within, table.codes, progress.lower, progress.limits)
            found = supervised(decide, progress.limits, uses_z3=False)
            if found is None:
                progress.lower += 1
            else:
                progress.witness, progress.upper = TeachingMap(table.samples(pack(found))), progress.lower

    def loop(self) -> Callable[..., None]:
        from exactlearn_solvers.dimensions.batch import no_clash_teachers

        return no_clash_teachers
