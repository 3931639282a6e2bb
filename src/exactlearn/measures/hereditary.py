"""What `vc` and `star` share: the largest set of points of some kind, where a part of such a set is one too.

Under a group, a set has no point of an orbit, or else some image of it has the first.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.measures.progress import Progress
from exactlearn_solvers.bits.sets import Ints
from exactlearn_solvers.games.game import Permutations

PATIENCE = 2**18  # The steps that a case gets before it is split.
LEAST_MEAN_ORBIT = 1.5  # Less symmetry does not make up for the kernel's own order of points.


@dataclass
class LargestSet:
    """`kernel(table, forced, barred, progress)` returns a largest set, if that beats the lower bound."""

    kernel: Callable[..., Ints]
    table: NDArray[Any]
    progress: Progress
    note: Callable[[Ints], None]  # Makes such a set the witness, and its size the lower bound.

    def settles(self, forced: Any = (), barred: Any = (), steps: int | None = None) -> bool:
        """Search the sets with all of some points and none of others. Return whether so many steps were enough."""
        progress, case = self.progress, (np.array(forced, np.int64), np.array(barred, np.int64))
        chosen, part = progress.run_part(
            self.kernel, self.table, *case, lower=progress.lower, upper=progress.upper, steps=steps
        )
        if len(chosen):
            self.note(chosen)
        if part.exact and not len(forced) and not len(barred):
            progress.report(upper=part.upper)
        progress.check()
        return part.exact

    def finish(self, group: Permutations, order: Ints) -> None:
        """Close the bounds, under a group on the points. Orbits are tried in the `order` of their first points."""
        from exactlearn_solvers.symmetry.groups import point_orbits, stabiliser

        pending = [(list[int](), np.zeros(len(order), bool), group)]
        while pending and not self.progress.bounds.exact:
            forced, is_barred, group = pending.pop()
            if self.settles(forced, is_barred.nonzero()[0], PATIENCE):
                continue
            group = stabiliser(group, group, forced[-1]) if forced else group
            leaders, free = point_orbits(group, 0, len(order)), order[~is_barred[order] & ~np.isin(order, forced)]
            firsts = free[np.sort(np.unique(leaders[free], return_index=True)[1])]
            if LEAST_MEAN_ORBIT * len(firsts) >= len(free):
                self.settles(forced, is_barred.nonzero()[0])
                continue
            cases = []
            for point in firsts.tolist():
                cases.append(([*forced, point], is_barred, group))
                is_barred = is_barred | (leaders == leaders[point])
            pending += reversed(cases)
        self.progress.report(upper=self.progress.lower)
