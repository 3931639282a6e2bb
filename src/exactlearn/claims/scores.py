"""What `maximize` maximises: a number in the language of claims, exact for one class and estimated for many."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np

from exactlearn.claims.language import ARITHMETIC, COMPARISONS, Formula, Tree, parse
from exactlearn.claims.logarithms import Real, Undecided
from exactlearn.claims.quantities import Cost, Quantity, solved
from exactlearn.claims.questions import known_quantities
from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.bounds import in_full
from exactlearn.core.errors import InputError
from exactlearn.learners.counterexamples.kernel import Floats
from exactlearn.measures.expressions import measure_of
from exactlearn.measures.measure import Measure
from exactlearn.measures.objectives.mean import Mean
from exactlearn_solvers.runtime.limits import Limits

MAX_DIGITS = 300  # Of a score, which must fit a float.
_IN_FLOATS: dict[str, Callable[..., Any]] = {**ARITHMETIC, **COMPARISONS, "**": operator.pow, "log2": np.log2}
_IN_FLOATS |= {"ceil": np.ceil, "floor": np.floor, "and": np.logical_and, "or": np.logical_or, "not": np.logical_not}
_IN_FLOATS |= {"min": lambda *all: reduce(np.minimum, all), "max": lambda *all: reduce(np.maximum, all)}


@dataclass(frozen=True)
class Score:
    """A class has a score if it meets the premise and the number is defined on it."""

    number: Formula
    premise: Formula | None

    @staticmethod
    def of(text: Any, premise: Any, measures: Any) -> "Score":
        if not isinstance(text, str) or not isinstance(premise, str | None):
            raise InputError("what to maximize, and its premise, must be text, such as 'mq / log2(concepts)'")
        known = known_quantities(measures)
        return Score(parse(text, known, condition=False), None if premise is None else parse(premise, known))

    @property
    def quantities(self) -> dict[str, Quantity]:
        return self.number.quantities | (self.premise.quantities if self.premise else {})

    def exact(self, values: Mapping[str, Any]) -> Any:
        """A Fraction or a Real, or None. A score that exists and cannot be worked out is an error."""
        try:
            score = self.number.value(values) if self.premise is None or self.premise.holds(values) else None
            if score is not None and not -(10**MAX_DIGITS) < score < 10**MAX_DIGITS:
                raise Undecided(f"it has over {MAX_DIGITS} digits")
            return score
        except Undecided as error:
            shown = ", ".join(f"{name} = {in_full(value)}" for name, value in values.items())
            raise InputError(f"{self.number.text} cannot be worked out{shown and ' where '}{shown}: {error}") from None
        except ArithmeticError:
            return None

    def estimates(self, columns: Mapping[str, Floats], count: int) -> Floats:
        """The scores in floating point, with minus infinity for none."""
        with np.errstate(all="ignore"):
            scores = np.broadcast_to(_estimate(self.number.tree, columns), count)
            is_met = self.premise is None or _estimate(self.premise.tree, columns)
        return np.where(np.isfinite(scores) & is_met, scores, -np.inf)

    def at_most(self, record: Any) -> Any:
        """The claim that no score is above `record` or, if that is None, that no class has a score."""
        return self.below(self.number.tree) if record is None else self._compared("<=", record)

    def below(self, record: Any) -> Any:
        return self._compared("<", record)

    def _compared(self, relation: str, record: Any) -> "Ceiling":
        tree = (relation, self.number.tree, record)
        claim = Formula(f"{self.number.text} {relation} the best so far", tree, self.number.quantities)
        claim = claim.assuming(self.premise) if self.premise else claim
        return Ceiling(claim.text, claim.tree, claim.quantities)


@dataclass(frozen=True)
class Ceiling(Formula):
    """A claim that holds where it is undefined."""

    def holds(self, values: Mapping[str, Any]) -> bool:
        try:
            return super().holds(values)
        except Undecided:
            raise
        except ArithmeticError:
            return True


def _estimate(tree: Tree, columns: Mapping[str, Floats]) -> Any:
    if not isinstance(tree, tuple):
        return columns[tree] if isinstance(tree, str) else np.float64(tree)
    return _IN_FLOATS[tree[0]](*(_estimate(operand, columns) for operand in tree[1:]))


def reads_weights(quantity: Quantity) -> bool:
    return isinstance(quantity, Cost)


def reads_prior(quantity: Quantity) -> bool:
    if isinstance(quantity, Cost):
        return quantity.suffix == "_mean" or quantity.learner in ("randomized", "optimal")
    return isinstance(quantity, Mean) and quantity.prior is None


def evaluated(quantity: Any, cls: ConceptClass, weights: Any, prior: Any, limits: Limits) -> Any:
    """A measure's exact `Result`, or another quantity's exact value."""
    if isinstance(quantity, Measure):
        return solved(cls, measure_of(quantity, prior=prior) if prior and reads_prior(quantity) else quantity, limits)
    return quantity.of(cls, limits, weights, prior) if isinstance(quantity, Cost) else quantity.of(cls, limits)


class Irrational(Real):
    """An exact value for users. It is compared with a float exactly, and arithmetic with a float gives a float."""

    def __add__(self, other: Any) -> Any:
        return float(self) + other if isinstance(other, float) else for_users(super().__add__(other))

    def __mul__(self, other: Any) -> Any:
        return float(self) * other if isinstance(other, float) else for_users(super().__mul__(other))

    def __truediv__(self, other: Any) -> Any:
        return float(self) / other if isinstance(other, float) else for_users(super().__truediv__(other))

    def __rtruediv__(self, other: Any) -> Any:
        return for_users(Real(self.bottom, self.top)) * other

    __radd__, __rmul__ = __add__, __mul__

    def __abs__(self) -> Any:
        return -self if self < 0 else self

    def __lt__(self, other: Any) -> bool:
        if isinstance(other, float) and not np.isfinite(other):
            return other > 0
        return super().__lt__(Fraction(other) if isinstance(other, float) else other)

    def __round__(self, digits: int | None = None) -> Any:
        return round(float(self), digits)

    def __format__(self, form: str) -> str:
        return format(float(self), form) if form else repr(self)


def for_users(number: Any) -> Any:
    return Irrational(number.top, number.bottom) if isinstance(number, Real) else number
