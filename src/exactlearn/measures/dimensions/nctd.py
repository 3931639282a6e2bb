"""The no-clash teaching dimension."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from exactlearn.core.errors import InputError
from exactlearn.measures.dimension import Dimension, DistinctColumns, by_halving
from exactlearn.measures.measure import Measure, parameter, truth
from exactlearn.measures.progress import Progress
from exactlearn.measures.registry import register
from exactlearn.measures.subject import Subject
from exactlearn.measures.teaching import is_shown
from exactlearn.measures.witnesses import TeachingMap
from exactlearn_solvers.bits.sets import Words, pack
from exactlearn_solvers.games.game import Permutations
from exactlearn_solvers.runtime.limits import Limits

if TYPE_CHECKING:
    from exactlearn_solvers.sat.unknowns import UnknownClass

# The negative and the positive label. The last two are numbers that were read as text.
OPPOSITES = ((0, 1), (-1, 1), ("false", "true"), ("no", "yes"), ("-", "+"), ("0", "1"), ("-1", "1"))
HEAD_START = TURN = 50_000  # Of SAT, in units of about a microsecond.
EVEN_TURNS = 40  # After so many, symmetric teachers get a smaller share, so that a long refutation loses little.
PATIENCE, MAX_FAILURES = 2**22, 3  # The steps for the concepts below one, and how often they may run out.


@register
@dataclass(frozen=True)
class NoClashTeaching(Dimension):
    name = "nctd"
    latex = r"\mathrm{NCTD}"
    summary = "no-clash teaching dimension: the smallest samples with which no two concepts each fit the other's"
    respects = "flips"
    has_certificate = is_stored = is_monotone = True
    ceiling = staticmethod(by_halving)

    def search(self, table: DistinctColumns, progress: Progress) -> None:
        from exactlearn_solvers.dimensions.no_clash import no_clash_teacher

        samples = progress.run(no_clash_teacher, table.rows, len(table.columns), len(table.labels))
        _settle(table, progress, samples)

    def at_least(self, cls: "UnknownClass", k: int) -> int:
        """A recursive teacher has no clash, so `rtd` is at least as large."""
        from exactlearn_solvers.sat.class_bounds import has_hard_core

        return has_hard_core(cls, k)

    def loop(self) -> Callable[..., None]:
        from exactlearn_solvers.dimensions.batch import no_clash_teachers

        return no_clash_teachers


@register
@dataclass(frozen=True)
class PositiveNoClashTeaching(Dimension):
    name = "nctd"
    summary = "no-clash teaching dimension with positive examples only"
    examples = ("nctd(positive=true)",)
    respects = "permutations"
    has_certificate = is_stored = is_monotone = True

    positive: bool = parameter(truth, "true")

    def simplified(self) -> Measure:
        return self if self.positive else NoClashTeaching()

    def positive_code(self, name: str, labels: list[Any]) -> int:
        """The place of the positive label. It is past the end if every label is negative."""
        spelled = [label.lower() if isinstance(label, str) else label for label in labels]
        for negative, positive in OPPOSITES:
            if set(spelled) <= {negative, positive} and len(set(spelled)) == len(labels):
                return [*spelled, positive].index(positive)
        pairs = ", ".join(f"{negative}/{positive}" for negative, positive in OPPOSITES[:-2])
        raise InputError(f"{self} cannot tell which label of {name} is positive; use one of the pairs {pairs}")

    def store_key(self, subject: Subject) -> bytes:
        labels = subject.cls.tabulate(Limits(0)).labels  # A table that the store could not build is not built here.
        return b"positive %d" % self.positive_code(subject.cls.name, labels.tolist())

    def search(self, table: DistinctColumns, progress: Progress) -> None:
        from exactlearn_solvers.dimensions.no_clash import positive_teacher

        allowed = table.codes == self.positive_code(table.cls.name, table.labels)
        samples = progress.run(positive_teacher, pack(allowed[:, None]), len(table.columns))
        _settle(table, progress, samples, allowed)

    def loop(self) -> Callable[..., None]:
        from exactlearn_solvers.dimensions.batch import positive_teachers

        return positive_teachers


def _settle(table: DistinctColumns, progress: Progress, samples: Words, allowed: Any = None) -> None:
    """Close by SAT the gap that the kernel left. A slow search takes turns with one for symmetric teachers."""
    progress.witness = TeachingMap(table.samples(samples))
    if is_shown(progress):
        return
    from exactlearn_solvers.sat.no_clash import symmetric_teacher, teacher_within
    from exactlearn_solvers.symmetry.subgroups import subgroups

    def plain_search() -> _Turns:
        return _Turns(teacher_within(table.codes, progress.lower, table.memory - spare, allowed), progress)

    def symmetric_search() -> _Turns:
        return _Turns(symmetric_teacher(table.codes, progress.upper - 1, spare, allowed, groups), progress)

    groups: list[Permutations] = []
    spare = table.memory // 8
    plain, symmetric, turns = plain_search(), None, 0
    while not is_shown(progress):
        if plain.is_over(HEAD_START if symmetric is None else TURN * (1 if turns < EVEN_TURNS else 8)):
            if plain.found is None:
                progress.report(progress.lower + 1)
                plain = plain_search()
            else:
                _note(table, progress, plain.found)
        elif symmetric is None:
            group = symmetry(table, progress, allowed)
            if allowed is not None and hardest_below(table, progress, allowed, group):
                plain = plain_search()
            groups += subgroups(group, progress.check) if progress.lower < progress.upper else []
            symmetric = symmetric_search()
        elif groups and progress.lower < progress.upper:
            turns += 1
            if symmetric.is_over(TURN) and symmetric.found is not None:
                _note(table, progress, symmetric.found)
                symmetric = symmetric_search()


class _Turns:
    """A SAT search that runs for a while at a time."""

    def __init__(self, search: Iterator[int], progress: Progress) -> None:
        self.search, self.progress = search, progress
        self.found: Any = None

    def is_over(self, work: int) -> bool:
        from exactlearn_solvers.runtime.supervision import supervised

        self.progress.check()
        return supervised(partial(self._advance, work), self.progress.limits, uses_z3=False)

    def _advance(self, work: int) -> bool:
        try:
            while work > 0:
                self.progress.limits.check()
                work -= next(self.search)
        except StopIteration as done:
            self.found = done.value
            return True
        return False


def _note(table: DistinctColumns, progress: Progress, samples: Any) -> None:
    progress.witness = TeachingMap(table.samples(pack(samples)))
    progress.report(upper=int(samples.sum(axis=1).max()))


def symmetry(table: DistinctColumns, progress: Progress, allowed: Any) -> Permutations:
    """The table's symmetries that keep what each concept may sample."""
    from exactlearn_solvers.symmetry.automorphisms import automorphisms

    if allowed is None:
        return table.group(progress.limits)
    count, (cells, starts, symbols) = len(allowed), table.cells
    group = automorphisms(count, cells, starts, pack(np.ones(count, bool)), progress.limits, symbols, True)
    return group[[np.array_equal(allowed[move[:count]][:, move[count:] - count], allowed) for move in group]]


def hardest_below(table: DistinctColumns, progress: Progress, positive: Any, group: Permutations) -> list[int]:
    """A concept fits every positive sample of those below it, so its own must rule them all out.

    Raise the lower bound by this. If it rose, return the concept that shows it, among those below it.
    """
    from exactlearn_solvers.dimensions.orbital import GAVE_UP, OrbitalTeacher

    teacher = OrbitalTeacher(table.rows, len(table.columns), group, progress.finish)
    teacher.patience += PATIENCE
    ones, leaders, hardest, failures = pack(positive), np.unique(teacher.leaders), [], 0
    for row in leaders[np.argsort(-positive[leaders].sum(axis=1), kind="stable")].tolist():
        below, size = ~(ones & ~ones[row]).any(axis=1), 0
        while progress.lower < progress.upper:
            if (size := teacher.size_for(row, below, progress.lower, is_hasty=True)) <= progress.lower:
                break
            progress.report(size)
            hardest = np.flatnonzero(below).tolist()
        failures += size == GAVE_UP
        if failures == MAX_FAILURES or progress.lower == progress.upper:
            break
    return hardest
