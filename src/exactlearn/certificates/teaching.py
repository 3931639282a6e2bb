"""The lower bounds of `td`, `rtd` and `xtd`: the cases of a cover, up to symmetry if they are many."""

from contextlib import suppress

import numpy as np

from exactlearn.certificates.checker import rows_of
from exactlearn.certificates.proving import Task
from exactlearn.certificates.questions import Fields, written_symmetry
from exactlearn.certificates.refuting import TooManyCases, by_cover
from exactlearn.core.bounds import Bounds
from exactlearn.measures.dimension import class_group
from exactlearn.measures.progress import Progress
from exactlearn_solvers.bits.sets import planes_of
from exactlearn_solvers.games.game import Permutations

WITHOUT_SYMMETRY = 2**22  # The patience with a plain cover.
PATIENCE = 10_000  # The checker is slower than the search, so a case is split sooner.


def unteachable(task: Task) -> Fields:
    rows = [task.rows[concept] for concept in task.witness.hardest]
    return by_cover_or_orbits(task, {"set": rows}, rows)


def by_cover_or_orbits(task: Task, given: Fields, rows: list[int], keep: int = 0) -> Fields:
    """`rows` are concepts that need as many instances as what is `given`, if there are any."""
    if rows:
        with suppress(TooManyCases):
            return by_cover(task, given, keep, patience=WITHOUT_SYMMETRY)
        if len(group := class_group(task.problem.cls, task.limits)):
            return by_cover(task, {"set": rows} | _cases(task, rows, group), rule="orbits")
    return by_cover(task, given, keep)


def _cases(task: Task, rows: list[int], group: Permutations) -> Fields:
    """Search again, and note each split with the symmetries that it uses."""
    from exactlearn_solvers.dimensions.orbital import OrbitalTeacher

    cls = task.problem.cls
    count, instances = cls.shape
    rivals = np.isin(np.arange(count), rows_of(task.claim.rivals(rows)))
    group = group[(rivals[group[:, :count]] == rivals).all(axis=1)]
    run = Progress(task.problem.measure.name, task.limits, Bounds(task.lower, instances)).finish
    teacher = OrbitalTeacher(planes_of(cls.codes, len(cls.labels)), instances, group, run)
    teacher.patience = PATIENCE
    places = {move: place for place, move in enumerate(dict.fromkeys(map(tuple, group.tolist())))}
    cases, done = [], set()
    for row in sorted(rows):
        if teacher.leaders[row] not in done:
            done.add(teacher.leaders[row])
            if teacher.size_for(row, rivals, task.lower - 1) < task.lower:
                raise AssertionError(f"the bound {task.lower} does not hold")
            for x, moves in teacher.cases:
                used = [places.setdefault(tuple(move), len(places)) for move in moves.tolist()]
                cases.append([x, *used] if used else [])
    symmetries = [written_symmetry(move, count) for move in places]
    return {"symmetries": symmetries, "cases": cases}
