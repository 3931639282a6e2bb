"""Weights and priors, read exactly."""

import math
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.core.arguments import fraction
from exactlearn.core.errors import InputError
from exactlearn.core.names import aligned, has_names, keys


def proportions(what: str, given: Any, kind: str, names: Sequence[Hashable], merged: Any = ()) -> NDArray[Any]:
    """Read a list, or a mapping by name, as coprime integers. They are objects where int64 could overflow."""
    if given is None:
        return np.ones(len(names), np.int64)
    if isinstance(given, str | set | frozenset) or not isinstance(given, Iterable) or getattr(given, "ndim", 1) != 1:
        raise InputError(f"the {what} must be a list with a number for each {kind}, not {given!r}")
    if has_names(given) and (repeats := [name for name in keys(given) if name in merged and name not in names]):
        raise InputError(f"the {what} names {repeats[0]!r}, and equal rows are one concept: {merged[repeats[0]]!r}")
    given = aligned(f"the {what}", given, kind, names)
    if isinstance(given, np.ndarray) and given.dtype.kind in "biu":
        given = given.tolist()
    values = [value if type(value) is int else fraction(f"each entry of the {what}", value) for value in given]
    if len(values) != len(names):
        merging = " (equal rows are one concept)" if kind == "concept" and len(values) > len(names) else ""
        raise InputError(f"the {what} must have length {len(names)}, one for each {kind}{merging}, not {len(values)}")
    unit = math.lcm(*{value.denominator for value in values})
    whole = [value.numerator * (unit // value.denominator) for value in values]
    common = math.gcd(*(value.numerator for value in values)) or 1
    return np.array([value // common for value in whole], np.int64 if sum(map(abs, whole)) < 2**62 * common else object)
