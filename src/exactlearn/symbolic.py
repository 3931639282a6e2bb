"""Concepts, classes and version spaces as formulas. Names load on first use, since Z3 is slow to import."""

from importlib import import_module
from typing import Any

_HOMES = {
    "Evidence": "engines.symbolic.evidence",
    "export": "engines.symbolic.exporting",
    "Metric": "formulas.metrics",
    "VersionSpace": "engines.symbolic.version_space",
}
__all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"exactlearn.{_HOMES[name]}"), name)
