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

if TYPE_CHECKING:
    from exactlearn_solvers.sat.unknowns import UnknownClass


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

        cls, (cells, starts, symbols) = table.cls, table.cells
        progress.report(upper=len(table.columns))
        if (need := BYTES_PER_CANDIDATE * len(cells) * progress.upper) > table.memory:
            raise TooLarge(f"star of {cls.name} needs a memory limit of {need / 2**20:,.0f} MB")
        chosen = np.sort(progress.run(largest_star, cells))
        columns = np.searchsorted(starts, chosen, "right") - 1
        differs = table.codes[:, columns] != symbols[chosen]
        misses = differs.sum(axis=1)
        rows = (differs & (misses == 1)[:, None]).argmax(axis=0)
        rays = {cls.instances[x]: cls.concepts[row] for x, row in zip(table.columns[columns].tolist(), rows.tolist())}
        progress.witness = Star(cls.concepts[int(misses.argmin())], rays)

    def at_least(self, cls: "UnknownClass", k: int) -> int:
        from exactlearn_solvers.sat.class_bounds import has_star

        return has_star(cls, k)

    def loop(self) -> Callable[..., None]:
        from exactlearn_solvers.dimensions.stars import largest_stars

        return largest_stars
