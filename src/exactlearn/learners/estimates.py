"""Means of samples, with confidence intervals."""

import math
from functools import cache
from typing import Any, NamedTuple

import mpmath
import numpy as np


class Estimate(NamedTuple):
    """A sample's mean, with Student's 95% confidence interval."""

    mean: float
    low: float
    high: float

    @staticmethod
    def of(sample: Any) -> "Estimate":
        """
        >>> print(Estimate.of([1, 2, 3, 4]))
        2.50 ± 2.05
        """
        mean, count = float(np.mean(sample)), len(sample)
        margin = _student(count - 1) * float(np.std(sample, ddof=1)) / math.sqrt(count) if count > 1 else math.inf
        return Estimate(mean, mean - margin, mean + margin)

    def __str__(self) -> str:
        return f"{self.mean:.2f} ± {self.high - self.mean:.2f}"


@cache
def _student(freedom: int) -> float:
    """The t that Student's distribution exceeds in size with probability 0.05."""

    def excess(t: Any) -> Any:
        return mpmath.betainc(0.5, freedom / 2, 0, t**2 / (freedom + t**2), regularized=True) - 0.95

    with mpmath.workprec(53):  # Whatever precision the user has set.
        return float(mpmath.findroot(excess, (1.9, 2.0)))
