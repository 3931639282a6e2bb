"""Checks of the numbers that users pass."""

import math
import numbers
import re
from decimal import Decimal
from fractions import Fraction
from typing import Any

from exactlearn.core.errors import InputError
from exactlearn_solvers.runtime.limits import LimitReached as LimitReached
from exactlearn_solvers.runtime.limits import Limits

MIN_MEMORY = 2**20


def fraction(what: str, number: Any) -> Fraction:
    """Read a number exactly. A float means the decimal that was typed.

    >>> fraction("eps", 0.1), fraction("eps", "1/3")
    (Fraction(1, 10), Fraction(1, 3))
    """
    if isinstance(number, numbers.Rational):
        return Fraction(int(number.numerator), int(number.denominator))
    try:
        # Fraction would work out 1e999999999 digit by digit.
        if isinstance(number, str | numbers.Real | Decimal) and not re.search(r"[eE][-+]?[\d_]{5}", str(number)):
            return Fraction(str(number))
    except (ValueError, ZeroDivisionError):
        pass
    raise InputError(f"{what} must be a finite number such as 0.25 or 1/3, not {number!r}")


def share(what: str, number: Any) -> Fraction:
    """Read a number from 0 to 1 exactly."""
    value = fraction(what, number)
    if not 0 <= value <= 1:
        raise InputError(f"{what} must be between 0 and 1, not {number}")
    return value


def tolerance(number: Any) -> Fraction:
    """Read how far apart two bounds may be. None means 0."""
    value = Fraction(0) if number is None else fraction("tolerance", number)
    if value < 0:
        raise InputError(f"tolerance must be zero or more, not {number}")
    return value


def whole(what: str, number: Any, least: int = 1) -> int:
    if isinstance(number, bool) or not isinstance(number, numbers.Integral) or int(number) < least:
        raise InputError(f"{what} must be a whole number of at least {least}, not {number!r}")
    return int(number)


def limits(time_limit: Any = None, memory_limit: Any = None, progress: bool = True) -> Limits:
    """Start the clock of a job. Use the result in a `with`, which clears its progress line."""
    if time_limit is not None and not (isinstance(time_limit, numbers.Real) and float(time_limit) >= 0):
        raise InputError(f"the time limit must be a number of seconds, zero or more, not {time_limit!r}")
    if memory_limit is not None and not (
        isinstance(memory_limit, numbers.Real) and MIN_MEMORY <= float(memory_limit) < math.inf
    ):
        raise InputError(f"the memory limit must be a number of bytes, at least {MIN_MEMORY}, not {memory_limit!r}")
    seconds = None if time_limit is None else float(time_limit)
    return Limits(seconds, None if memory_limit is None else int(float(memory_limit)), progress)
