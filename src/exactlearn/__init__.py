"""Exact, certified query complexities of small concept classes."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Names load on first use, so that checking a certificate imports no engine.
_HOMES = {
    "best_distance": "claims.best_distance",
    "census": "claims.enumeration",
    "Certificate": "certificates.certificate",
    "check": "certificates.checking",
    "compare": "learners.comparison",
    "Concept": "formulas.concept",
    "ConceptClass": "classes.concept_class",
    "identifies": "engines.symbolic.identification",
    "InputError": "core.errors",
    "Interrupted": "core.errors",
    "LimitReached": "core.arguments",
    "NotExact": "core.errors",
    "NotSaved": "core.errors",
    "QueryModel": "measures.custom",
    "read": "files",
    "refute": "claims.refutation",
    "Reply": "core.moves",
    "Result": "results.result",
    "solve": "results.solving",
    "Strategy": "results.strategy",
    "SymbolicClass": "formulas.symbolic_class",
    "table": "reports.tables",
    "TooLarge": "core.errors",
    "Verdict": "core.verdict",
    "verify": "claims.catalogue",
}
_MODULES = ("contrastive", "draw", "families", "lrc", "symbolic")
__all__ = [*_HOMES, *_MODULES]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"exactlearn.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'exactlearn' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"exactlearn.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
