"""A checked request for one measure of one class."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from exactlearn.classes.concept_class import as_class
from exactlearn.core.arguments import share
from exactlearn.core.errors import InputError, one_of
from exactlearn.measures import registry
from exactlearn.measures.expressions import MeasureLike, measure_of
from exactlearn.measures.goals import GOALS
from exactlearn.measures.measure import Measure
from exactlearn.measures.query_game import QueryGame
from exactlearn.measures.rules import Rules
from exactlearn.measures.subject import Subject
from exactlearn_solvers.runtime.limits import Limits


@dataclass(frozen=True, eq=False)
class Problem(Subject):
    """A subject with its measure."""

    measure: Measure = field(kw_only=True)

    @staticmethod
    def of(
        cls: Any, measure: MeasureLike, distance: Any = None, eps: Any = None, goal: Any = "hypothesis"
    ) -> "Problem":
        """Check the arguments of `solve`, without tabulating anything."""
        cls = as_class(cls)
        measure = measure_of(measure)
        share_missed = Fraction(0) if eps is None else share("eps", eps)
        if share_missed and not measure.takes_eps:
            raise InputError(f"eps applies to {', '.join(registry.names(having='takes_eps'))}, not to {measure}")
        distance = cls.distance_for(distance) if measure.needs_distance else None
        return Problem(cls, distance, share_missed, one_of("goal", goal, GOALS), measure=measure)

    @property
    def game(self) -> QueryGame:
        """The measure, which must be a game."""
        if not isinstance(self.measure, QueryGame):
            games = ", ".join(registry.names(QueryGame))
            raise InputError(f"{self.measure} is not a query game; the games are {games}")
        return self.measure

    def rules(self, limits: Limits | None = None) -> Rules:
        return self.game.rules(self, limits)

    def check_certifiable(self) -> None:
        if not self.measure.has_certificate:
            raise InputError(f"the checker does not know the rules of {self.measure}")

    def __str__(self) -> str:
        details = [self.cls.name]
        if self.distance is not None:
            details.append(f"{self.distance_name} distance")
        if self.eps:
            details.append(f"eps = {self.eps}" + (" on the diameter" if self.goal == "diameter" else ""))
        measure = str(self.measure)
        return f"{measure} of {', '.join(details)}" if "(" in measure else f"{measure}({', '.join(details)})"
