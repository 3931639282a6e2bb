"""The star number of Hanneke and Yang."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from exactlearn.core.errors import TooLarge
from exactlearn.measures.dimension import Dimension, DistinctColumns, one_by_one
from exactlearn.measures.progress import Progress
from exactlearn.measures.registry import register
from exactlearn.measures.witnesses import Star
from exactlearn_solvers.bits.sets import Ints

if TYPE_CHECKING:
    from exactlearn_solvers.sat.unknowns import UnknownClass

MAX_SIZES, STEPS_PER_SIZE = 8, 2**20


@register
@dataclass(frozen=True)
class StarNumber(Dimension):
    name = "star"
    latex = r"\mathfrak{s}"
    summary = "star number: the most instances on each of which alone some concept differs from one centre"
    respects = "flips"
    has_certificate = is_stored = is_monotone = has_clauses = True
    ceiling = staticmethod(one_by_one)

    def search(self, table: DistinctColumns, progress: Progress) -> None:
        from exactlearn_solvers.dimensions.stars import BYTES_PER_CANDIDATE, largest_star

        cls, cells = table.cls, table.cells[0]
        progress.report(upper=len(table.columns))
        if (need := BYTES_PER_CANDIDATE * len(cells) * progress.upper) > table.memory:
            raise TooLarge(f"star of {cls.name} needs a memory limit of {need / 2**20:,.0f} MB")
        _note(table, progress, progress.run(largest_star, cells, steps=table.symmetry_cost))
        if progress.lower < progress.upper:
            _among_equal_cells(table, progress)
        if progress.lower < progress.upper and len(chosen := progress.run(largest_star, cells)):
            _note(table, progress, chosen)

    def at_least(self, cls: "UnknownClass", k: int) -> int:
        from exactlearn_solvers.sat.class_bounds import has_star

        return has_star(cls, k)

    def loop(self) -> Callable[..., None]:
        from exactlearn_solvers.dimensions.stars import largest_stars

        return largest_stars


def _among_equal_cells(table: DistinctColumns, progress: Progress) -> None:
    """Look briefly among the cells of each size. A star that is one orbit lies there, off the greedy path."""
    from exactlearn_solvers.dimensions.stars import largest_star

    cells = table.cells[0]
    sizes = np.bitwise_count(cells).sum(axis=1)
    distinct, counts = np.unique_counts(sizes)
    for size in distinct[np.argsort(-counts, kind="stable")[:MAX_SIZES]]:
        progress.check()
        if progress.lower < len(equal := np.flatnonzero(sizes == size)) < len(cells):
            part = Progress(progress.name, progress.limits, progress.bounds)  # Its upper bound is not the class's.
            if len(chosen := part.run(largest_star, cells[equal], steps=STEPS_PER_SIZE)):
                _note(table, progress, equal[chosen])
            part.check()


def _note(table: DistinctColumns, progress: Progress, cells: Ints) -> None:
    """Name the star of some cells."""
    cls, (_, starts, symbols), chosen = table.cls, table.cells, np.sort(cells)
    columns = np.searchsorted(starts, chosen, "right") - 1
    differs = table.codes[:, columns] != symbols[chosen]
    misses = differs.sum(axis=1)
    rows = (differs & (misses == 1)[:, None]).argmax(axis=0)
    rays = {cls.instances[x]: cls.concepts[row] for x, row in zip(table.columns[columns].tolist(), rows.tolist())}
    progress.witness = Star(cls.concepts[int(misses.argmin())], rays)
    progress.report(len(chosen))
