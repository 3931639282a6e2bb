"""The Littlestone dimension."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from exactlearn.measures.dimension import Dimension, DistinctColumns, by_halving
from exactlearn.measures.progress import Progress
from exactlearn.measures.registry import register
from exactlearn.measures.witnesses import MistakeTree
from exactlearn_solvers.bits.sets import to_int

if TYPE_CHECKING:
    from exactlearn_solvers.sat.unknowns import UnknownClass

MAX_REMEMBERED_SETS = 2**22
PATIENCE = 64  # The search for a tree has so many times what finding the group would cost.


@register
@dataclass(frozen=True)
class Littlestone(Dimension):
    name = "littlestone"
    latex = r"\mathrm{Ldim}"
    summary = "Littlestone dimension: the fewest mistakes when the adversary picks the instances"
    respects = "flips"
    has_certificate = is_stored = is_monotone = has_clauses = True
    ceiling = staticmethod(by_halving)

    def search(self, table: DistinctColumns, progress: Progress) -> None:
        _grow_tree(table, progress, progress.upper, PATIENCE * table.symmetry_cost)
        if progress.bounds.exact:
            return
        from exactlearn_solvers.mistakes.labellings import LabellingSearch

        # The dimension is the cost of proposing any labellings, whose search has cores and symmetry but gives no tree.
        count, limits = len(table.codes), progress.limits
        search = LabellingSearch(count, *table.cells[:2], False, len, partial(table.group, limits), limits)
        while not progress.bounds.exact:
            if search.decide(np.arange(count), progress.lower, progress.report()) > progress.lower:
                _grow_tree(table, progress, progress.lower + 1)
            else:
                progress.report(upper=progress.lower)

    def at_least(self, cls: "UnknownClass", k: int) -> int:
        from exactlearn_solvers.sat.class_bounds import shatters_tree

        return shatters_tree(cls, 0, k)

    def loop(self) -> Callable[..., None]:
        from exactlearn_solvers.dimensions.batch import shattered_trees

        return shattered_trees


def _grow_tree(table: DistinctColumns, progress: Progress, most: int, steps: int | None = None) -> None:
    """Look for ever deeper trees, up to a depth of `most`."""
    from exactlearn_solvers.dimensions.shattering import shattered_tree

    cls, (cells, starts, symbols) = table.cls, table.cells
    slots = min(len(cls) ** 2, MAX_REMEMBERED_SETS, progress.limits.memory // 16 // cells.shape[1])
    nodes, part = progress.run_part(shattered_tree, cells, starts, max(1, slots), lower=0, upper=most, steps=steps)
    tree = nodes.tolist()
    sets = [to_int(cell) for cell in cells]
    instances = [cls.instances[x] for x in np.repeat(table.columns, np.diff(starts)).tolist()]

    def subtree(node: int, members: int) -> MistakeTree:
        if 2 * node >= len(tree):
            return MistakeTree(None, {}, cls.concepts[members.bit_length() - 1])
        children = sorted((tree[child], child) for child in (2 * node, 2 * node + 1))
        branches = {table.labels[symbols[cell]]: subtree(child, members & sets[cell]) for cell, child in children}
        return MistakeTree(instances[tree[2 * node]], branches)

    if part.lower >= progress.lower:
        progress.witness = subtree(1, (1 << len(cls)) - 1)
    progress.report(part.lower, None if part.upper == most else part.upper)
    progress.check()
