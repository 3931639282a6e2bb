"""The upper bounds of `vc` and `star`: the checker tries all sets, up to symmetry if they are many."""

from contextlib import suppress
from math import comb
from typing import Any

import numpy as np

from exactlearn.certificates.checker import StarNumber, moved_set
from exactlearn.certificates.proving import Task
from exactlearn.certificates.questions import Fields
from exactlearn.certificates.refuting import TooManyCases
from exactlearn.measures.dimension import class_group
from exactlearn_solvers.games.game import Permutations

MAX_TRIED = 2**22  # The sets that the checker may have to try. It takes some seconds over so many.
FEW_SETS, WITHOUT_SYMMETRY = 2**21, 2**17  # As counted beforehand, and as tried before the group is sought.
LEAST_SAVING = 8  # The cells that a group must spare a set, to be worth writing down.
FEWEST_MISSING = 3  # With fewer cells to go, trying all is quicker.


def exhaustion(task: Task) -> Fields:
    """Unless the sets are surely few, try them here, so that no certificate sets the checker a hopeless task."""
    proof = {"rule": "exhaustion"}
    instances, choices = task.problem.cls.shape[1], len(task.problem.cls.labels)
    choices = choices if isinstance(task.claim, StarNumber) else 1
    if instances <= 64 and sum(comb(instances, k) * choices**k for k in range(task.upper + 2)) <= FEW_SETS:
        return proof
    with suppress(TooManyCases):
        _try_all(task, WITHOUT_SYMMETRY)
        return proof
    stabilisers = _Stabilisers(task)
    _try_all(task, MAX_TRIED, stabilisers.steer)
    return proof | ({"groups": stabilisers.written} if any(stabilisers.written) else {})


def _try_all(task: Task, most: int, steer: Any = None) -> None:
    claim, tried = task.claim, iter(range(most))

    def counted(*case: Any) -> Any:
        if next(tried, None) is None:
            raise TooManyCases(f"the checker would have to try over {most:,} sets for {task.problem}")
        return type(claim).grown(claim, *case)

    claim.grown = counted
    claim.exhaustion({}, steer)


class _Stabilisers:
    """Gives each set that the checker asks about a group that fixes its cells. Groups act on rows, then on cells."""

    def __init__(self, task: Task) -> None:
        claim, self.task = task.claim, task
        names = dict.fromkeys(claim.name_of(cell) for _, cell in claim.cells())
        self.points = {name: claim.n + place for place, name in enumerate(names)}
        moves = class_group(task.problem.cls, task.limits)[:, : claim.n].tolist()
        for rows in moves:
            task.meter.check()
            rows += [self.points[claim.name_of(moved_set(rows, name))] for name in names]
        self.path: list[Permutations] = [np.array(moves, np.int32).reshape(-1, claim.n + len(names))]
        self.written: list[list[list[int]]] = []

    def steer(self, taken: tuple[int, ...], names: list[int]) -> list[list[int]]:
        from exactlearn_solvers.symmetry.groups import point_orbits, stabiliser

        if taken:
            above = self.path[len(taken) - 1]
            self.path[len(taken) :] = [stabiliser(above, above, self.points[taken[-1]])]
        group = self.path[-1] = np.unique(self.path[-1], axis=0)
        orbits = set(point_orbits(group, 0, group.shape[1])[[self.points[name] for name in names]].tolist())
        is_of_use = len(names) - len(orbits) >= LEAST_SAVING and self.task.upper + 1 - len(taken) >= FEWEST_MISSING
        self.written.append(group[:, : self.task.claim.n].tolist() if is_of_use else [])
        return self.written[-1]
