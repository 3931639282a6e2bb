"""Concepts, classes and version spaces as formulas. Names load on first use, since Z3 is slow to import."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["Evidence", "Metric", "VersionSpace", "export"]

if TYPE_CHECKING:
    from exactlearn.engines.symbolic.exporting import export
    from exactlearn.engines.symbolic.version_space import VersionSpace
    from exactlearn.formulas.metrics import Metric
    from exactlearn.results.evidence import Evidence
else:
    _HOMES = {
        "Evidence": "results.evidence",
        "Metric": "formulas.metrics",
        "VersionSpace": "engines.symbolic.version_space",
        "export": "engines.symbolic.exporting",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"exactlearn.{_HOMES[name]}"), name)
