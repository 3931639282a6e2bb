"""When a game is over: at one concept, or at an ε-approximation."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from exactlearn.classes.concept_class import ConceptClass
from exactlearn_solvers.bits.sets import Words, elements, pack, planes_of, words_for
from exactlearn_solvers.runtime.limits import Limits

GOALS = ("hypothesis", "diameter")


@dataclass(frozen=True)
class Goal:
    """Under "hypothesis", some concept of the class differs from every remaining one on less than a share ε of the
    instances. Under "diameter", all remaining pairs differ on at most ε. One concept alone is always finished."""

    cls: ConceptClass
    eps: Fraction = Fraction(0)
    kind: str = "hypothesis"

    @property
    def tolerance(self) -> int:
        """On how many instances two concepts may differ and still be near."""
        allowed = self.eps * self.cls.shape[1]
        return math.floor(allowed) if self.kind == "diameter" else max(math.ceil(allowed) - 1, 0)

    def _near(self, row: int, others: np.ndarray) -> np.ndarray:
        return np.count_nonzero(others != self.cls.codes[row], axis=1) <= self.tolerance

    def answer(self, remaining: int) -> int | None:
        """The row that the learner may output, or None if the game goes on."""
        if remaining & (remaining - 1) == 0:
            return remaining.bit_length() - 1
        if not self.eps:
            return None
        rows = elements(remaining)
        candidates = np.array(rows) if self.kind == "diameter" else np.arange(len(self.cls))
        needed = len(rows) if self.kind == "diameter" else 1
        for row in rows:
            candidates = candidates[self._near(row, self.cls.codes[candidates])]
            if len(candidates) < needed:
                return None
        return int(candidates[0])

    def near(self, limits: Limits) -> Words | None:
        """For each concept, the set of those near it. None if each is near itself alone."""
        count = len(self.cls)
        near = np.empty((count, words_for(count)), np.uint64)
        planes, tolerance = planes_of(self.cls.codes, len(self.cls.labels)), self.tolerance
        for row in range(count):
            limits.check("finding the near concepts")
            gaps = np.bitwise_or.reduce(planes ^ planes[row], axis=1)
            near[row] = pack(np.bitwise_count(gaps).sum(axis=1) <= tolerance)
        return near if np.bitwise_count(near).sum() > count else None
