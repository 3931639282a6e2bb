"""The measures, and a checked request for one of them."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.classes.distances import NAMES, Distance, measured, required
from exactlearn.core.arguments import share
from exactlearn.core.errors import InputError, one_of
from exactlearn.measures.custom import CustomRules, QueryModel
from exactlearn.measures.goals import GOALS, Goal
from exactlearn.measures.rules import Rules
from exactlearn_solvers.runtime.limits import Limits

GAMES = ("mq", "cs_min", "cs_prox", "cs_dyn", "eq", "sd")
DIMENSIONS = ("littlestone", "vc", "td", "rtd", "xtd", "nctd")
MEASURES = GAMES + DIMENSIONS
WITH_DISTANCE = ("cs_min", "cs_prox")
WITH_EPS = ("mq", "cs_min", "cs_prox")


@dataclass(eq=False)
class Problem:
    """A class and a measure. `distance` is as the user gave it until `tabulate` makes it a `Distance`."""

    cls: ConceptClass
    measure: str
    distance: Any = None
    eps: Fraction = Fraction(0)
    goal: str = "hypothesis"
    model: QueryModel | None = None

    @staticmethod
    def of(cls: Any, measure: Any, distance: Any = None, eps: Any = None, goal: Any = "hypothesis") -> "Problem":
        """Check the arguments of `solve`, without tabulating anything."""
        cls = cls if isinstance(cls, ConceptClass) else ConceptClass(cls)
        model = measure() if isinstance(measure, type) and issubclass(measure, QueryModel) else measure
        model = model if isinstance(model, QueryModel) else None
        name = one_of("measure", measure, MEASURES) if model is None else type(model).__name__
        share_missed = Fraction(0) if eps is None else share("eps", eps)
        if share_missed and model is None and name not in WITH_EPS:
            raise InputError(f"eps applies to {', '.join(WITH_EPS)}, not to {name}")
        distance = required(cls, distance) if model is None and name in WITH_DISTANCE else None
        if isinstance(distance, str):
            distance = one_of("distance", distance, NAMES)
        elif hasattr(distance, "weights_for") and hasattr(cls, "space"):  # The table will not know the variables.
            distance = distance.on(cls.space.names)
        return Problem(cls, name, distance, share_missed, one_of("goal", goal, GOALS), model)

    def tabulate(self, limits: Limits | None = None) -> None:
        """Build the class's table and the distance's. Raises `TooLarge` or `LimitReached`."""
        self.cls.tabulate(limits)
        if self.distance is not None and not isinstance(self.distance, Distance):
            self.distance = measured(self.cls, self.distance, limits)

    def rules(self, limits: Limits | None = None) -> Rules:
        from exactlearn.measures.contrasts import DynamicMetric, MinimumDistance, Proximity
        from exactlearn.measures.games.eq import Equivalence
        from exactlearn.measures.games.mq import Membership, SelfDirected

        self.tabulate(limits)
        if self.model is not None:
            return CustomRules(self.cls, self.model)
        if self.measure in WITH_DISTANCE:
            return (MinimumDistance if self.measure == "cs_min" else Proximity)(self.cls, self.distance)
        plain: dict[str, Any] = {"mq": Membership, "cs_dyn": DynamicMetric, "eq": Equivalence, "sd": SelfDirected}
        return plain[self.measure](self.cls)

    @property
    def ending(self) -> Goal:
        return Goal(self.cls, self.eps, self.goal)

    @property
    def distance_name(self) -> str | None:
        if self.distance is None or isinstance(self.distance, str):
            return self.distance
        return self.distance.name if isinstance(self.distance, Distance) else "given"

    def __str__(self) -> str:
        details = [self.cls.name]
        if self.distance is not None:
            details.append(f"{self.distance_name} distance")
        if self.eps:
            details.append(f"eps = {self.eps}" + (" on the diameter" if self.goal == "diameter" else ""))
        return f"{self.measure}({', '.join(details)})"
