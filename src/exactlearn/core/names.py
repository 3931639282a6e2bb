"""How names are written, and the one rule for input that carries them: it is matched by name, or refused.

An axis that merely counts 0, 1, 2, ... is what pandas gives to data without names, so it is read as a list is.
Once shuffled or filtered, its numbers are names like any others.
"""

import re
from collections.abc import Hashable, Mapping, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.core.errors import InputError

Names = Sequence[Hashable]
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?")


class Point(tuple[int, ...]):
    """A point of a grid, which is never shown as a string of bits."""


def show(name: Any) -> str:
    """Write an instance, concept or label for people.

    >>> show((0, 1, 1)), show((2, 10)), show("cat")
    ('011', '(2, 10)', 'cat')
    """
    if not isinstance(name, tuple):
        return str(name)
    parts = [str(part) for part in name]
    return "".join(parts) if set(parts) <= {"0", "1"} and not isinstance(name, Point) else f"({', '.join(parts)})"


def printable(text: str) -> str:
    """Put a space for each line break or control character."""
    return "".join(sign if sign.isprintable() else " " for sign in text)


def _loosely(name: Hashable) -> Hashable:
    """What is left of a name after a trip through a file: (0, 1, 0), "(0,1,0)", "010" and 10 are alike."""
    text = show(name).strip().casefold()
    if text[:1] + text[-1:] in ("()", "[]"):
        text = show(tuple(part.strip() for part in text[1:-1].rstrip(",").split(",")))
    return Decimal(text) if _NUMBER.fullmatch(text) else text


def is_frame(given: Any) -> bool:
    return hasattr(given, "iloc") and given.ndim == 2


def has_names(given: Any) -> bool:
    """Whether it is a mapping, a Series or a DataFrame."""
    return isinstance(given, Mapping) or hasattr(given, "iloc")


def is_numbering(names: Names) -> bool:
    return all(str(name) == str(place) for place, name in enumerate(names))


def places(what: str, given: Names, kind: str, own: Names, spare: bool = False) -> list[int]:
    """Find each of our `own` names among the `given` ones, which may hold others only if `spare`.

    The strictest spelling that finds them all decides.

    >>> places("the weights", ["10", "01"], "instance", [(0, 1), (1, 0)])
    [1, 0]
    """
    faults: list[tuple[int, str]] = []
    for spell in (lambda name: name, show, _loosely):
        wanted = {spell(name): name for name in own}
        if len(wanted) < len(own):
            continue
        found: dict[Hashable, int] = {}
        twice, unknown = [], []
        for place, name in enumerate(given):
            if (key := spell(name)) not in wanted:
                unknown.append(name)
            elif found.setdefault(key, place) != place:
                twice.append(name)
        missing = [name for key, name in wanted.items() if key not in found]
        # Among spare names, a loose likeness could be chance.
        if not (missing or twice) and (not unknown or (spare and spell is not _loosely)):
            return [found[key] for key in wanted]
        causes = [f"{name!r} comes twice" for name in twice[:1]]
        causes += [f"{show(name)!r} is missing" for name in missing[:1]]
        causes += [f"there is no {kind} {name!r}" for name in unknown[:1]]
        faults.append((len(missing), ", and ".join(causes)))
    cause = min(faults)[1] if faults else f"two {kind}s have one name"
    raise InputError(f"the names in {what} do not match the {kind}s: {cause}")


def axis_places(what: str, axis: Names, kind: str, own: Names, spare: bool = False) -> list[int]:
    """As `places`, for an axis that may be a mere numbering. That counts as names only where ours are those numbers."""
    if is_numbering(axis):
        if len(axis) != len(own):
            raise InputError(f"{what} must have length {len(own)}, one for each {kind}, not {len(axis)}")
        if set(map(str, own)) != set(map(str, axis)):
            return list(range(len(own)))
    try:
        return places(what, axis, kind, own, spare)
    except InputError as error:
        raise InputError(f"{error}. To go by order, give it without names") from None


def cells(given: Any) -> NDArray[Any]:
    """The values of a Series or a DataFrame. Columns of mixed types would be rounded to floats."""
    mixed = given.ndim == 2 and len(set(given.dtypes)) > 1
    return given.to_numpy(dtype=object) if mixed else given.to_numpy()


def keys(given: Any) -> list[Hashable]:
    """The names of a mapping's or a Series' entries, or of a DataFrame's rows."""
    return list(given) if isinstance(given, Mapping) else given.index.tolist()


def aligned(what: str, given: Any, kind: str, own: Names, spare: bool = False) -> Any:
    """Put the entries of a mapping or a Series, or the rows of a DataFrame, in our order. All else is unchanged.

    >>> aligned("the weights", {"b": 2, "a": 1}, "instance", ["a", "b"])
    [1, 2]
    """
    if isinstance(given, Mapping):
        values = list(given.values())
        return [values[place] for place in places(what, keys(given), kind, own, spare)]
    return cells(given)[axis_places(what, keys(given), kind, own, spare)] if has_names(given) else given


def aligned_rows(what: str, rows: Any, kind: str, own: Names | None = None, spare: bool = False) -> Any:
    """Align each row in a list of rows. Without names of our own, those of the first row are taken."""
    if not isinstance(rows, list | tuple) or not any(map(has_names, rows)):
        return rows
    own = keys(next(filter(has_names, rows))) if own is None else own
    return [aligned(f"row {number} of {what}", row, kind, own, spare) for number, row in enumerate(rows)]


def aligned_square(what: str, given: Any, kind: str, own: Names) -> Any:
    """Put both axes of a matrix of distances in our order. It may cover more than our names."""
    if not is_frame(given):
        rows = aligned(what, given, kind, own, spare=True)
        return aligned_rows(what, list(rows) if has_names(given) else rows, kind, own, spare=True)
    values, axes = cells(given), [axis.tolist() for axis in given.axes]
    titles = f"the rows of {what}", f"the columns of {what}"
    named = [side for side in (0, 1) if not is_numbering(axes[side])]
    if len(named) != 1 or len(axes[0]) != len(axes[1]):
        return values[np.ix_(*(axis_places(title, axis, kind, own, True) for title, axis in zip(titles, axes)))]
    # The bare axis is in the order of the named one, or in ours. Where these differ, only the diagonal can tell.
    side = named[0]
    order = axis_places(titles[side], axes[side], kind, own, True)
    readings = [(order, order)]
    if len(own) == len(values) and (bare := axis_places(what, axes[1 - side], kind, own)) != order:
        readings.append((bare, order) if side else (order, bare))
        readings = [reading for reading in readings if all(map(_is_nothing, values[reading].tolist()))]
    if len(readings) != 1:
        raise InputError(f"only {titles[side]} have names, and they are not in the {kind}s' order; name both axes")
    return values[np.ix_(*readings[0])]


def _is_nothing(value: Any) -> bool:
    return str(value) in ("", "None", "nan", "<NA>") or value == 0
