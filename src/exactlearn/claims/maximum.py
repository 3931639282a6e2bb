"""What `maximize` returns."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from exactlearn.claims.findings import counted
from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.bounds import in_full
from exactlearn.learners.counterexamples.expectation import written
from exactlearn.results.result import Result


@dataclass(frozen=True, repr=False)
class Maximum:
    """The best class found for the expression `text`, if any, and whether it is `proved` best in the range.

    `value` is exact: a Fraction or, with logarithms in it, a number that compares exactly and that `float` rounds.
    It follows from the exact `values` of the quantities. `results` are those that are measures, with their evidence.
    `weights` and `prior` are whole numbers, by instance and by concept, or None where they are uniform.
    """

    text: str
    value: Any = None
    witness: ConceptClass | None = None
    weights: list[int] | None = None
    prior: list[int] | None = None
    values: dict[str, Any] = field(default_factory=dict)
    results: tuple[Result, ...] = ()
    proved: bool = False
    detail: str = ""

    @property
    def _distance(self) -> Any:
        distance = self.witness.distance if self.witness is not None else None
        return distance.tolist() if isinstance(distance, np.ndarray) else distance

    def to_dict(self) -> dict[str, Any]:
        """The fields that `--json` prints. `value` is a fraction as text, or null if it is irrational."""
        return {
            "expression": self.text,
            "value": in_full(self.value) if isinstance(self.value, Fraction) else None,
            "approximately": None if self.value is None else float(self.value),
            "values": {name: in_full(value) for name, value in self.values.items()},
            "proved": self.proved,
            "detail": self.detail,
            "witness": None if self.witness is None else self.witness.matrix.tolist(),
            "distance": self._distance,
            "weights": self.weights,
            "prior": self.prior,
        }

    def __str__(self) -> str:
        if (cls := self.witness) is None:
            return f"no class was found on which {self.text} has a value\n{self.detail}"
        lines = [f"{'maximum' if self.proved else 'best found'}: {_equation(self.text, self.value)}"]
        lines.append(f"witness: rows {cls.name} ({counted(len(cls), 'concept')}, {counted(cls.shape[1], 'instance')})")
        if self._distance is not None:
            lines.append(f"distance: {self._distance}")
        for name, odds in ("weights", self.weights), ("prior", self.prior):
            lines += [f"{name}: {' '.join(map(str, odds))}"] if odds else []
        return "\n".join([*lines, *(_equation(name, value) for name, value in self.values.items()), self.detail])

    def __repr__(self) -> str:
        return f"<Maximum {str(self).splitlines()[0]}>"


def _equation(name: str, value: Any) -> str:
    """A fraction that is too long to read is given as a decimal, as an irrational number is."""
    text = written(value) if isinstance(value, int | Fraction) else f"≈ {float(value):.6f}"
    return f"{name} {'' if text[0] == '≈' else '= '}{text}"
