"""The measures by name. Each file in a folder of this package enters its own with `@register`."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import TypeVar

from exactlearn.measures.measure import Measure

Kind = TypeVar("Kind", bound=type[Measure])
FOLDERS = ("games", "dimensions")

_kinds: dict[str, type[Measure]] = {}


def register(kind: Kind) -> Kind:
    if _kinds.setdefault(kind.name, kind) is not kind:
        raise ValueError(f"two measures are named {kind.name}")
    return kind


@cache
def _load() -> None:
    for folder in FOLDERS:
        package = import_module(f"{__package__}.{folder}")
        for file in pkgutil.iter_modules(package.__path__):
            import_module(f"{package.__name__}.{file.name}")


def kinds() -> dict[str, type[Measure]]:
    """Every registered measure: the games first, and each folder in alphabetical order."""
    _load()
    places = {f"{__package__}.{folder}": place for place, folder in enumerate(FOLDERS)}
    ordered = sorted(
        (places.get(kind.__module__.rpartition(".")[0], len(places)), name) for name, kind in _kinds.items()
    )
    return {name: _kinds[name] for _, name in ordered}


def lookup(name: str) -> type[Measure] | None:
    _load()
    return _kinds.get(name)


def names(base: type = Measure, having: str = "name") -> list[str]:
    """The measures of one kind that declare an attribute.

    >>> names(having="needs_distance")
    ['cs_min', 'cs_prox']
    """
    return [name for name, kind in kinds().items() if issubclass(kind, base) and getattr(kind, having, None)]
