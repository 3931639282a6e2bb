"""What a measure is taken of."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.matrices.distances import Distance, measured
from exactlearn.measures.goals import Goal
from exactlearn_solvers.runtime.limits import Limits


@dataclass(frozen=True, eq=False)
class Subject:
    """A class, with the `distance` as the user gave it if the measure needs one, and the goal of learning it."""

    cls: ConceptClass
    distance: Any = None
    eps: Fraction = Fraction(0)
    goal: str = "hypothesis"
    _measured: list[Distance] = field(default_factory=list, init=False, repr=False)

    def tabulate(self, limits: Limits | None = None) -> None:
        """Build the class's table and the distance's. Raises `TooLarge` or `LimitReached`."""
        self.cls.tabulate(limits)
        if self.distance is not None and not self._measured:
            self._measured.append(measured(self.cls, self.distance, limits))

    @property
    def distances(self) -> Distance:
        """The distance between every two instances."""
        self.tabulate()
        return self._measured[0]

    @property
    def distance_name(self) -> str | None:
        if self._measured:
            return self._measured[0].name
        if self.distance is None or isinstance(self.distance, str):
            return self.distance
        return self.distance.name if isinstance(self.distance, Distance) else "given"

    def __getstate__(self) -> dict[str, Any]:
        """A function need not pickle, and its table does."""
        return vars(self) | {"distance": self._measured[0]} if self._measured else vars(self)

    @property
    def ending(self) -> Goal:
        return Goal(self.cls, self.eps, self.goal)
