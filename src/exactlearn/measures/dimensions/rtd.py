"""The recursive teaching dimension."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from exactlearn.measures.dimension import Dimension, DistinctColumns, by_halving
from exactlearn.measures.progress import Progress
from exactlearn.measures.registry import register
from exactlearn.measures.witnesses import TeachingMap

if TYPE_CHECKING:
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
        from exactlearn_solvers.dimensions.teaching_sets import HASTY, THOROUGH, peel

        concepts = table.cls.concepts
        progress.witness = found = TeachingMap({}, tuple(concepts))
        for passes in (HASTY, THOROUGH):
            before = progress.lower
            samples, order, core = progress.run(peel, table.rows, len(table.columns), passes, True)
            hardest = found.hardest
            if progress.lower > before:
                hardest = tuple(concepts[row] for row in sorted(order[core:].tolist()))
            progress.witness = found = TeachingMap(table.samples(samples, order) or found.samples, hardest)
            if progress.lower == progress.upper and found.samples:
                break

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
