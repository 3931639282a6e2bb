"""The star number of Hanneke and Yang."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from exactlearn.core.errors import TooLarge
from exactlearn.measures.dimension import Dimension, DistinctColumns, one_by_one
from exactlearn.measures.hereditary import LargestSet
from exactlearn.measures.progress import Progress
from exactlearn.measures.registry import register
from exactlearn.measures.witnesses import Star
from exactlearn_solvers.bits.sets import Ints, unpack
from exactlearn_solvers.games.game import Permutations
from exactlearn_solvers.runtime.limits import Limits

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
        progress.witness = Star(cls.concepts[0], {})
        stars = LargestSet(largest_star, cells, progress, partial(_note, table, progress))
        if stars.settles(steps=table.symmetry_cost):
            return
        # A star that is one orbit lies among the cells of one size, off the greedy path.
        sizes = np.bitwise_count(cells).sum(axis=1, dtype=np.int64)
        distinct, counts = np.unique_counts(sizes)
        for size in distinct[np.argsort(-counts, kind="stable")[:MAX_SIZES]]:
            if progress.lower < np.count_nonzero(sizes == size) < len(cells):
                stars.settles(barred=np.flatnonzero(sizes != size), steps=STEPS_PER_SIZE)
        if not progress.bounds.exact:
            stars.finish(_group_on_cells(table, progress.limits), np.argsort(-sizes, kind="stable"))

    def at_least(self, cls: "UnknownClass", k: int) -> int:
        from exactlearn_solvers.sat.class_bounds import has_star

        return has_star(cls, k)

    def loop(self) -> Callable[..., None]:
        from exactlearn_solvers.dimensions.stars import largest_stars

        return largest_stars


def _group_on_cells(table: DistinctColumns, limits: Limits) -> Permutations:
    """A cell goes where its column and any one of its rows do."""
    group, count, (cells, starts, symbols) = table.group(limits), len(table.codes), table.cells
    columns = np.repeat(np.arange(len(table.columns)), np.diff(starts))
    rows, moved = group[:, unpack(cells, count).argmax(axis=1)], group[:, count + columns] - count
    names = columns * len(table.labels) + symbols
    return np.searchsorted(names, moved * len(table.labels) + table.codes[rows, moved]).astype(np.int32, order="C")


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
