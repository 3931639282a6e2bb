"""Distances and coordinates from files. Their size is known, which settles what is a header."""

import math
import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.errors import InputError
from exactlearn.core.paths import FilePath, blaming
from exactlearn.files.containers import Parts, Source, load
from exactlearn.files.evidence import NAME_TITLE, with_corner, without_titles
from exactlearn.files.grid import ALL, REST, Grid
from exactlearn.matrices.distances import NAMES, measured
from exactlearn.matrices.words import as_names, counts_up


def read_distance(path: FilePath, cls: ConceptClass, encoding: str | None = None) -> Any:
    """Read a matrix with d(x, y) in row x and column y. The name of a distance is returned as it is."""
    if isinstance(path, str) and path.strip().lower() in NAMES:
        return path.strip().lower()
    with blaming(path) as file:
        if not file.exists():
            raise InputError(f"it is neither a file nor one of the distances {', '.join(NAMES)}")
        return measured(cls, _read(Source(file, encoding=encoding), _square, cls.shape[1])).values


def read_coordinates(path: FilePath, cls: ConceptClass, encoding: str | None = None) -> NDArray[Any]:
    """Read a row of numbers for each instance."""
    with blaming(path) as file:
        return placed(_read(Source(file, encoding=encoding), _points, cls.shape[1]), cls)


def placed(points: Any, cls: ConceptClass) -> Any:
    """Return coordinates in the order of the instances of `cls`."""
    return ConceptClass(cls.codes[:1], instances=cls.instances, coordinates=points).coordinates


def _read(source: Source, parts_of: Callable[[Grid, int], Parts], count: int) -> Any:
    """Return the numbers, as a DataFrame if they have names, for the class to match to its instances."""
    parts = load(source)
    if isinstance(parts, Grid):
        parts = parts_of(with_corner(without_titles(parts.filled())).filled(), count)
    matrix, rows, columns = exact(parts["matrix"]), parts.get("concepts"), parts.get("instances")
    if rows is None and columns is None:
        return matrix
    import pandas as pd

    try:
        return pd.DataFrame(matrix, rows, columns, dtype=getattr(matrix, "dtype", object))
    except (TypeError, ValueError):
        raise InputError("its names do not fit its rows and columns") from None


def _square(grid: Grid, count: int) -> Parts:
    if len(grid) > 2 and grid.widths[0] == 1 and grid.meant(0)[0] == len(grid) - 1:  # PHYLIP counts its rows first.
        grid = grid.rows(REST)
    height, width = grid.cells.shape
    # A first cell that is no number is a corner, unless the whole diagonal is like it.
    diagonal = height == count and grid.cells[0, 0] == grid.cells[-1, -1]
    corner = height == width and not _is_number(grid.meant(0)[0]) and not diagonal
    header = int(corner or height == width + 1)
    names = int(corner or width == height + 1)
    if height - header != width - names:
        raise InputError(f"a distance is a square matrix, and it has {height} rows and {width} columns")
    rows = as_names(grid.text(slice(header, None), 0)) if names else None
    columns = as_names([title.removeprefix("# ") for title in grid.text(0)[names:]]) if header else None
    body = grid.rows(slice(header, None)).columns(range(names, width))
    row_of = {name: row for row, name in enumerate(rows or [])}
    own_rows = [row_of.get(name, place) for place, name in enumerate(columns or [None] * len(body))]
    return {"matrix": _numbers(body, own_rows), "concepts": rows, "instances": columns}


def _points(grid: Grid, count: int) -> Parts:
    top = grid.meant(0)
    titled = len(top) > 1 and (top[0] == "" or bool(NAME_TITLE.fullmatch(str(top[0]))))
    numbered = len(grid) == count + 1 and len(top) > 1 and counts_up(top)
    header = titled or numbered or not _is_number(top[-1]) or str(top[0]).startswith("# ")
    body = grid.rows(REST) if header else grid
    if len(top) > 1 and (titled or not all(map(_is_number, body.meant(ALL, 0)))):
        return {"matrix": _numbers(body.columns(range(1, len(top)))), "concepts": as_names(body.text(ALL, 0))}
    return {"matrix": _numbers(body)}


def exact(rows: Any) -> Any:
    """Read the fractions and infinities that JSON holds as text."""
    if not isinstance(rows, list) or not all(isinstance(row, list) for row in rows):
        return rows
    return [[_number(cell) if _is_number(cell) else cell for cell in row] for row in rows]


def _number(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"-?\d{1,999}(/[1-9]\d{0,999}|\.\d{1,999})?", value):
        return Fraction(value)
    return math.inf if value.lower() in ("inf", "infinity", "∞") else None


def _is_number(value: Any) -> bool:
    return _number(value) is not None


def _numbers(grid: Grid, own_rows: Sequence[int] = ()) -> NDArray[Any]:
    """Each column's own row, where d(x, x) stands, may hold anything, such as a blank or a dash."""
    wrong = ~np.array([_is_number(value) for value in grid.values])[grid.cells]
    wrong[list(own_rows), range(len(own_rows))] = False
    if wrong.any():
        row, column = np.argwhere(wrong)[0]
        raise InputError(f"line {grid.lines[row]} has {grid.text(row)[column]!r} where a number belongs")
    numbers = [(_number(value) or 0) if used else 0 for value, used in zip(grid.values, grid.used())]
    plain = all(type(number) in (int, float) and abs(number) < 2**53 for number in numbers)
    return np.array(numbers, None if plain else object)[grid.cells]
