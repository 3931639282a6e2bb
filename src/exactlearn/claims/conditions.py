"""Side conditions on a class. Each is a test of tables for the census, and a wire for synthesis."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.claims.quantities import quantity_of, values_on
from exactlearn.claims.universe import Tables
from exactlearn.core.errors import InputError, one_of
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.sat import class_bounds, class_kinds
from exactlearn_solvers.sat.unknowns import UnknownClass

_VC_AT_MOST = re.compile(r"vc *(?:<=|≤) *([0-9]{1,4})", re.IGNORECASE)


@dataclass(frozen=True)
class Condition:
    """`wording` puts it into a noun such as "binary class", and `respects` is the largest symmetry that keeps it."""

    wording: str
    respects: str
    test: Callable[[Tables, Limits], NDArray[np.bool_]]
    wire: Callable[[UnknownClass], int]


def _vc(tables: Tables, limits: Limits) -> NDArray[Any]:
    return values_on(quantity_of("vc"), tables, limits)


def _rows(tables: Tables) -> NDArray[np.int64]:
    return tables @ (1 << np.arange(tables.shape[2]))


def _are_maximum(tables: Tables, limits: Limits) -> NDArray[np.bool_]:
    _, concepts, instances = tables.shape
    sauer = np.cumsum([math.comb(instances, size) for size in range(instances + 1)])
    return np.equal(sauer[_vc(tables, limits)], concepts)


def _are_ample(tables: Tables, limits: Limits) -> NDArray[np.bool_]:
    """A class shatters at least as many sets as it has concepts, and an ample one no more."""
    count, concepts, instances = tables.shape
    rows, shattered = _rows(tables), np.zeros(count, np.int64)
    stack = [(0, np.arange(count))]  # A set of instances, and the classes that may be ample and may shatter it.
    while stack:
        limits.check()
        chosen, classes = stack.pop()
        patterns = 1 + np.count_nonzero(np.diff(np.sort(rows[classes] & chosen)), axis=1)
        classes = classes[patterns == 2 ** chosen.bit_count()]
        shattered[classes] += 1
        if len(classes := classes[shattered[classes] <= concepts]):
            stack += [(chosen | 1 << x, classes) for x in range(chosen.bit_length(), instances)]
    return np.equal(shattered, concepts)


def _are_closed(tables: Tables, limits: Limits) -> NDArray[np.bool_]:
    # Number the concepts of all classes apart, so that one look-up serves them all.
    concepts = _rows(tables) + (np.arange(len(tables))[:, None] << tables.shape[2])
    return np.asarray(np.isin(concepts[:, :, None] & concepts[:, None], concepts).all(axis=(1, 2)))


def _have_vc_at_most(most: int, tables: Tables, limits: Limits) -> NDArray[np.bool_]:
    return _vc(tables, limits) <= most


KINDS = {
    "intersection_closed": Condition(
        "intersection-closed {}", "permutations", _are_closed, class_kinds.is_intersection_closed
    ),
    "maximum": Condition("maximum {}", "flips", _are_maximum, class_kinds.is_maximum),
    "ample": Condition("ample {}", "flips", _are_ample, class_kinds.is_ample),
}


def properties_of(where: Any) -> tuple[Any, ...]:
    """Check a user's `where`. Each entry of the answer is a function of the class, or a name for `condition_of`.

    >>> properties_of(["Intersection closed", "VC ≤ 2"])
    ('intersection_closed', 'vc <= 2')
    """
    listed = () if where is None else where if isinstance(where, list | tuple) else [where]
    return tuple(test if callable(test) else _name(str(test)) for test in listed)


def _name(text: str) -> str:
    if bound := _VC_AT_MOST.fullmatch(text.strip()):
        return f"vc <= {int(bound[1])}"
    if text.strip().lower().startswith("vc"):
        raise InputError(f"a bound on vc is written as 'vc <= 2', with a whole number, not as {text!r}")
    return one_of("property", "_".join(text.split()), [*KINDS, "vc <= d"])


def condition_of(name: str) -> Condition:
    if not (bound := _VC_AT_MOST.fullmatch(name)):
        return KINDS[name]
    most = int(bound[1])
    test = partial(_have_vc_at_most, most)
    return Condition(f"{{}} with {name}", "flips", test, lambda cls: -class_bounds.shatters_some(cls, most + 1))
