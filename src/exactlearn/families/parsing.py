"""Families as people type them."""

import inspect
import math
import re
from collections.abc import Sequence
from itertools import product
from typing import Any

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.errors import InputError, TooLarge, one_of
from exactlearn.families.family import REGISTRY

MAX_CLASSES = 10_000
NUMERIC = (int, float, int | None, float | None)


def parse(text: str) -> list[ConceptClass]:
    """Return the classes that a text denotes.

    Args:
        text: `name:arguments`. A number may be a range, and a class is a family in turn, as in `xor_lift:parities:3`.

    >>> [cls.name for cls in parse("monotone_dnf:3..4,2,2")]
    ['monotone_dnf:3,2,2', 'monotone_dnf:4,2,2']
    """
    name, _, rest = re.sub(r"^(\w+)\((.*)\)$", r"\1:\2", text.strip()).partition(":")
    name = one_of("family", name, sorted(REGISTRY))
    signature = inspect.signature(REGISTRY[name])
    kinds = [parameter.annotation for parameter in signature.parameters.values()]
    takes_the_rest = bool(kinds) and kinds[-1] not in NUMERIC  # Such a last argument may hold commas.
    parts = rest.split(",", len(kinds) - 1 if takes_the_rest else -1) if rest.strip() else []
    if kinds == [ConceptClass, ConceptClass]:  # The second starts at the first name that follows a comma.
        parts = re.split(r",(?=\s*[a-zA-Z]\w*[:(])", rest, maxsplit=1)
    choices = [_values(part.strip(), kind, text) for part, kind in zip(parts, kinds)]
    try:
        signature.bind(*parts)
    except TypeError:
        raise InputError(f"{text!r} needs the form {name}:{','.join(signature.parameters)}") from None
    if (count := math.prod(map(len, choices))) > MAX_CLASSES:
        raise TooLarge(f"{text!r} names {count:,} classes; the limit is {MAX_CLASSES:,}")
    return [REGISTRY[name](*arguments) for arguments in product(*choices)]


def _values(part: str, kind: Any, text: str) -> Sequence[Any]:
    """What one argument stands for. If it is neither a number nor a class, the family reads the text itself."""
    if kind is ConceptClass:
        return parse(part)
    if kind not in NUMERIC:
        return [part]
    if match := re.fullmatch(r"(-?\d{1,18})(?:\.\.(\d{1,18}))?", part):
        values = range(int(match[1]), int(match[2] or match[1]) + 1)
        if not values:
            raise InputError(f"the range {part} in {text!r} is empty")
        return values
    if re.fullmatch(r"\d*\.\d+", part):
        return [float(part)]
    raise InputError(f"{part!r} in {text!r} is neither a number nor a range such as 1..5")
