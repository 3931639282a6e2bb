"""The measures by name. Each file in a folder of this package enters its own with `@register`."""

import pkgutil
from dataclasses import fields
from functools import cache
from importlib import import_module
from typing import TypeVar

from exactlearn.measures.measure import Measure

Kind = TypeVar("Kind", bound=type[Measure])
FOLDERS = ("games", "dimensions", "objectives")

_forms: dict[str, list[type[Measure]]] = {}


def register(form: Kind) -> Kind:
    alike = _forms.setdefault(form.name, [])
    if any(other.usage() == form.usage() for other in alike):
        raise ValueError(f"two measures are written {form.usage()}")
    alike.append(form)
    alike.sort(key=lambda other: (len(fields(other)), other.usage()))
    return form


@cache
def _load() -> None:
    for folder in FOLDERS:
        package = import_module(f"{__package__}.{folder}")
        for file in pkgutil.iter_modules(package.__path__):
            import_module(f"{package.__name__}.{file.name}")


def forms(name: object) -> list[type[Measure]]:
    """The forms of the measure with this name, the plainest first."""
    _load()
    return _forms.get(name, []) if isinstance(name, str) else []


def kinds() -> dict[str, type[Measure]]:
    """The plainest form of every measure: the games first, and each folder in alphabetical order."""
    _load()
    places = {f"{__package__}.{folder}": place for place, folder in enumerate(FOLDERS)}

    def place(name: str) -> tuple[int, str]:
        folder = _forms[name][0].__module__.rpartition(".")[0]
        return places.get(folder, len(places)), name

    return {name: _forms[name][0] for name in sorted(_forms, key=place)}


def examples() -> list[str]:
    """An expression or more for every form of every measure."""
    return [example for name in kinds() for form in _forms[name] for example in form.examples or [name]]


def names(base: type = Measure, having: str = "name") -> list[str]:
    """The measures of one kind that declare an attribute.

    >>> names(having="needs_distance")
    ['cs_min', 'cs_prox']
    """
    declared = {name: getattr(kind, having, None) for name, kind in kinds().items() if issubclass(kind, base)}
    return [name for name, value in declared.items() if value and not isinstance(value, property)]
