"""The number of rounds after which PAC-LRC may stop."""

import math
from decimal import Context
from fractions import Fraction
from typing import Any

from exactlearn.core.arguments import share
from exactlearn.core.errors import InputError


def pac_rounds(concepts: int, eps: Any, delta: Any, hears_any_example: bool = False) -> int | None:
    """The examples that leave no ε-bad proposal with probability 1 - δ, or None without δ.

    That is ⌊(4 ln(|H|/δ) + 2)/ε⌋ + 1 counter-examples (Theorem 33), or ⌊ln(|H|/δ)/ε⌋ + 1 random examples.

    Args:
        concepts: The size |H| of the class.
        eps: The share of the weight on which a proposal may err.
        delta: The chance of failure that is allowed.
        hears_any_example: Whether the learner hears random examples, which need not refute its proposal.

    >>> pac_rounds(100, 0.1, 0.05), pac_rounds(100, 0.1, 0.05, hears_any_example=True)
    (325, 77)
    """
    failure = 0 if delta is None else share("delta", delta)
    if not failure:
        return None
    error = 0 if eps is None else share("eps", eps)
    if not error:
        raise InputError("delta needs an eps above 0")
    ratio = Fraction(concepts) / failure
    # Decimal rounds its logarithm correctly, and the digits are enough to settle the floor.
    digits = Context(prec=60 + sum(part.denominator.bit_length() // 3 for part in (ratio, error)))
    log = Fraction(digits.ln(digits.divide(ratio.numerator, ratio.denominator)))
    return math.floor((log if hears_any_example else 4 * log + 2) / error) + 1
