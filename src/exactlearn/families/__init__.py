"""The concept classes of the papers, and ways to make more. Each is cheap until its table is needed."""

import inspect
import re
from collections.abc import Callable
from itertools import product

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.errors import InputError, TooLarge, one_of
from exactlearn.families.boolean import (
    clauses,
    decision_lists,
    monomials,
    monotone_dnf,
    monotone_monomials,
    parities,
    xor_lift,
)
from exactlearn.families.clustered import grouped
from exactlearn.families.grids import mastermind, power_set, rectangles, singletons, thresholds
from exactlearn.families.random_classes import random
from exactlearn.families.reals import real_rectangles, real_thresholds

__all__ = [
    "clauses",
    "decision_lists",
    "grouped",
    "mastermind",
    "monomials",
    "monotone_dnf",
    "monotone_monomials",
    "parities",
    "parse",
    "power_set",
    "random",
    "real_rectangles",
    "real_thresholds",
    "rectangles",
    "singletons",
    "thresholds",
    "xor_lift",
]

NAMED: dict[str, Callable[..., ConceptClass]] = {
    name: globals()[name] for name in __all__ if name not in ("parse", "xor_lift")
}
MAX_CLASSES = 10_000


def parse(text: str) -> list[ConceptClass]:
    """Return the classes that `name:arguments` denotes. An argument may be a range, and `xor_lift:` may go first.

    >>> [cls.name for cls in parse("monotone_dnf:3..4,2,2")]
    ['monotone_dnf:3,2,2', 'monotone_dnf:4,2,2']
    """
    name, _, rest = re.sub(r"^(\w+)\((.*)\)$", r"\1:\2", text.strip()).partition(":")
    name = one_of("family", name, [*NAMED, "xor_lift"])
    if name == "xor_lift":
        return [xor_lift(cls) for cls in parse(rest)]
    choices = [_argument(part.strip(), text) for part in rest.split(",")] if rest.strip() else []
    signature = inspect.signature(NAMED[name])
    try:
        signature.bind(*choices)
    except TypeError:
        raise InputError(f"{text!r} needs the form {name}:{','.join(signature.parameters)}") from None
    count = 1
    for choice in choices:
        count *= len(choice)
    if count > MAX_CLASSES:
        raise TooLarge(f"{text!r} names {count:,} classes; the limit is {MAX_CLASSES:,}")
    return [NAMED[name](*arguments) for arguments in product(*choices)]


def _argument(part: str, text: str) -> range | list[float]:
    if match := re.fullmatch(r"(-?\d{1,18})(?:\.\.(\d{1,18}))?", part):
        values = range(int(match[1]), int(match[2] or match[1]) + 1)
        if not values:
            raise InputError(f"the range {part} in {text!r} is empty")
        return values
    if re.fullmatch(r"\d*\.\d+", part):
        return [float(part)]
    raise InputError(f"{part!r} in {text!r} is neither a number nor a range such as 1..5")
