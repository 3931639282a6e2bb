"""What every measure declares."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from exactlearn.matrices.distances import Distance
from exactlearn.measures.batch import UNSETTLED, Batch
from exactlearn.measures.progress import Progress
from exactlearn.measures.subject import Subject

Symmetry = Literal["none", "permutations", "flips"]  # Of the instances, and also of each one's two labels.


@dataclass(frozen=True)
class Measure(ABC):
    """A quantity of a class. Whatever a measure does not declare is slow and right, or refused."""

    name: ClassVar[str]
    summary: ClassVar[str]  # One line, for lists of the measures.

    needs_distance: ClassVar[bool] = False
    takes_eps: ClassVar[bool] = False
    has_certificate: ClassVar[bool] = False  # The checker knows its definition.
    respects: ClassVar[Symmetry] = "none"  # What a census may treat as the same class.
    is_stored: ClassVar[bool] = False  # The value depends only on the set of rows and on `store_key`.

    @property
    def reads_only_order(self) -> bool:
        """Whether a distance matters only by how each instance orders the others."""
        return False

    @abstractmethod
    def narrow(self, subject: Subject, progress: Progress) -> None:
        """Close the bounds in `progress`, and leave there what shows them. A limit may stop this at any point."""

    def on_batch(self, batch: Batch, distance: Distance | None) -> NDArray[Any]:
        """The value of each of many tiny classes. Those left `UNSETTLED` are then solved one by one."""
        return np.full(batch.count, UNSETTLED)

    def store_key(self, subject: Subject) -> bytes:
        """What the value depends on besides the matrix, in which labels are known only by their order."""
        if not self.needs_distance:
            return b""
        if not self.reads_only_order:
            return f"{subject.distances.name}\n{subject.distances.values.tolist()}".encode()
        return b"ranks\n" + subject.distances.ranks.astype("<u2").tobytes()

    def __str__(self) -> str:
        return self.name
