"""What `td` and `rtd` share. Each searches concept by concept for a while, and then orbit by orbit if it can."""

from typing import TYPE_CHECKING

from exactlearn.measures.dimension import DistinctColumns
from exactlearn.measures.progress import Progress
from exactlearn.measures.witnesses import TeachingMap
from exactlearn_solvers.bits.sets import Ints, Words

if TYPE_CHECKING:
    from exactlearn_solvers.dimensions.orbital import OrbitalTeacher

LEAST_MEAN_ORBIT = 3  # Less symmetry does not repay a search that returns to Python for each orbit.


def orbital_teacher(table: DistinctColumns, progress: Progress) -> "OrbitalTeacher | None":
    from exactlearn_solvers.dimensions.orbital import OrbitalTeacher

    progress.check()
    if not len(group := table.group(progress.limits)):
        return None
    teacher = OrbitalTeacher(table.rows, len(table.columns), group, progress.finish)
    return teacher if LEAST_MEAN_ORBIT * len(set(teacher.leaders.tolist())) <= len(table.codes) else None


def is_shown(progress: Progress) -> bool:
    return progress.lower == progress.upper and bool(progress.witness.samples)


def note(
    table: DistinctColumns, progress: Progress, samples: Words | None = None, order: Ints | None = None,
    hardest: list[int] | None = None,
) -> None:  # fmt: skip
    """Renew the witness of the upper bound, of the lower one, or of both."""
    old = progress.witness
    named = {} if samples is None else table.samples(samples, order)
    concepts = old.hardest if hardest is None else tuple(table.cls.concepts[row] for row in hardest)
    progress.witness = TeachingMap(named or old.samples, concepts)
