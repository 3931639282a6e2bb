"""The no-clash teaching dimension."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from exactlearn.core.errors import InputError
from exactlearn.measures.dimension import Dimension, DistinctColumns, by_halving
from exactlearn.measures.measure import Measure, parameter, truth
from exactlearn.measures.progress import Progress
from exactlearn.measures.registry import register
from exactlearn.measures.subject import Subject
from exactlearn.measures.witnesses import TeachingMap
from exactlearn_solvers.bits.sets import Words, pack
from exactlearn_solvers.runtime.limits import Limits

if TYPE_CHECKING:
    from exactlearn_solvers.sat.unknowns import UnknownClass

# The negative and the positive label. The last two are numbers that were read as text.
OPPOSITES = ((0, 1), (-1, 1), ("false", "true"), ("no", "yes"), ("-", "+"), ("0", "1"), ("-1", "1"))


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
    """Close by SAT the gap that the kernel left."""
    progress.witness = TeachingMap(table.samples(samples))
    while progress.lower != progress.upper or not progress.witness.samples:
        from exactlearn_solvers.runtime.supervision import supervised
        from exactlearn_solvers.sat.no_clash import teacher_within

        progress.check()
        decide = partial(teacher_within, table.codes, progress.lower, progress.limits, allowed)
        found = supervised(decide, progress.limits, uses_z3=False)
        if found is None:
            progress.lower += 1
        else:
            progress.witness, progress.upper = TeachingMap(table.samples(pack(found))), progress.lower
