"""Measures that a kernel reads off the matrix, with a witness."""

from abc import abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.errors import TooLarge
from exactlearn.matrices.distances import Distance
from exactlearn.matrices.labels import first_rows
from exactlearn.measures.batch import UNSETTLED, Batch
from exactlearn.measures.measure import Measure
from exactlearn.measures.progress import Progress
from exactlearn.measures.subject import Subject
from exactlearn.measures.witnesses import Sample
from exactlearn_solvers.bits.sets import Ints, Words, pack, planes_of, unpack
from exactlearn_solvers.games.game import Permutations
from exactlearn_solvers.runtime.limits import Limits

STEPS_PER_CLASS = 2**18  # A class that needs more leaves the compiled loop, for a search that minds the clock.
SYMMETRY_COST = 2**20


def class_group(cls: ConceptClass, limits: Limits) -> Permutations:
    """Permutations of the concepts and then the instances that keep a class, up to the names of each one's labels."""
    from exactlearn_solvers.games.contrast import cells_of
    from exactlearn_solvers.symmetry.automorphisms import automorphisms

    if cls.codes.size * len(cls.labels) > limits.memory:
        return np.empty((0, sum(cls.shape)), np.int32)
    cells, starts, symbols = cells_of(cls.codes, len(cls.labels))
    return automorphisms(len(cls), cells, starts, pack(np.ones(len(cls), bool)), limits, symbols)


class DistinctColumns:
    """A class as the kernels read it. Instances that split it alike are one to a dimension.

    Without `flips` they must also give the parts the same labels.
    """

    def __init__(self, cls: ConceptClass, memory: int, flips: bool = True) -> None:
        self.cls, self.memory = cls, memory
        self.labels = cls.labels.tolist()
        up_to_flips = cls.codes ^ cls.codes[0] if flips and len(self.labels) == 2 else cls.codes
        self.first_alike = first_rows(np.ascontiguousarray(up_to_flips.T))
        self.columns = np.unique(self.first_alike)
        self.codes = np.ascontiguousarray(cls.codes[:, self.columns])
        self.codes.flags.writeable = False  # As a class's own are, so that both share one compiled kernel.

    @cached_property
    def rows(self) -> Words:
        return planes_of(self.codes, len(self.labels))

    @cached_property
    def cells(self) -> tuple[Words, Ints, Ints]:
        from exactlearn_solvers.games.contrast import cells_of

        need = len(self.columns) * len(self.labels) * (len(self.codes) // 8 + 8)
        if need > self.memory:
            raise TooLarge(f"{self.cls.name} has too many labels: they need a memory limit of {need / 2**20:,.0f} MB")
        return cells_of(self.codes, len(self.labels))

    @property
    def symmetry_cost(self) -> int:
        """The steps of a kernel that take about as long as finding the group."""
        return SYMMETRY_COST * (1 + self.cls.codes.size // 100_000)

    def group(self, limits: Limits) -> Permutations:
        """The class's symmetry, on the concepts and then on these columns."""
        group, count = class_group(self.cls, limits), len(self.codes)
        moved = np.searchsorted(self.columns, self.first_alike[group[:, count + self.columns] - count])
        # Columns that differ only in the names of their labels may have images that are one here.
        is_permutation = (np.sort(moved, axis=1) == np.arange(len(self.columns))).all(axis=1)
        return np.hstack([group[:, :count], moved + count])[is_permutation].astype(np.int32)

    def samples(self, chosen: Words, order: NDArray[Any] | None = None) -> dict[Hashable, Sample]:
        """Name a set of columns per concept. A kernel that was stopped gives none."""
        rows, columns = unpack(chosen, len(self.columns)).nonzero()
        samples: list[Sample] = [{} for _ in chosen]
        for row, x, code in zip(rows.tolist(), self.columns[columns].tolist(), self.codes[rows, columns].tolist()):
            samples[row][self.cls.instances[x]] = self.labels[code]
        listed = range(len(chosen)) if order is None else order[: len(chosen)].tolist()
        return {self.cls.concepts[row]: samples[row] for row in listed}


@dataclass(frozen=True)
class Dimension(Measure):
    """A dimension imports its kernel only when it runs, so that listing the measures loads no compiler."""

    @abstractmethod
    def search(self, table: DistinctColumns, progress: Progress) -> None:
        """Narrow the bounds by `progress.run`, and keep `progress.witness` in step with them."""

    def ceiling(self, concepts: int, instances: int) -> int:
        """The upper bound that holds by counting."""
        return instances

    def largest_value(self, instances: int) -> int:
        return self.ceiling(2**instances, instances)

    def check(self, cls: ConceptClass) -> None:
        """Refuse a class on which the dimension is not defined."""

    def loop(self) -> Callable[..., None] | None:
        """The kernel that runs over a whole batch, if there is one."""
        return None

    def narrow(self, subject: Subject, progress: Progress) -> None:
        subject.tabulate(progress.limits)
        self.check(subject.cls)
        # A witness must show the bounds, so those known from elsewhere are of no use.
        progress.lower, progress.upper = 0, self.ceiling(*subject.cls.shape)
        progress.check()
        self.search(DistinctColumns(subject.cls, progress.limits.memory, self.respects == "flips"), progress)
        progress.check()

    def on_batch(self, batch: Batch, distance: Distance | None) -> Ints:
        from exactlearn_solvers.runtime.stoppable import LOWER, UPPER, new_progress

        if (loop := self.loop()) is None:
            return super().on_batch(batch, distance)
        counters = new_progress(0, self.ceiling(batch.concepts, batch.instances), STEPS_PER_CLASS)
        counters = np.tile(counters, (batch.count, 1))
        loop(batch.rows, batch.cells, batch.starts, batch.symbols, counters)
        return np.where(counters[:, LOWER] < counters[:, UPPER], UNSETTLED, counters[:, LOWER])


def by_halving(concepts: int, instances: int) -> int:
    """The ceiling of a dimension of which each unit halves the class."""
    return min(instances, concepts.bit_length() - 1)


def one_by_one(concepts: int, instances: int) -> int:
    """The ceiling of a dimension of which each unit rules out a concept."""
    return min(instances, concepts - 1)
