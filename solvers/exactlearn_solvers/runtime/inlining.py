"""Functions that are compiled into their callers."""

from collections.abc import Callable
from typing import Any

from exactlearn_solvers.runtime.jit import inner


def inlined(function: Callable[..., Any]) -> Any:
    """As `inner`, for a function of large tuples, which a real call would copy field by field."""
    compiled = inner(function)
    compiled.targetoptions["forceinline"] = True
    return compiled
