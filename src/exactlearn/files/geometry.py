"""Distances and coordinates from files. Their size is known, which settles what is a header."""

import math
import re
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.errors import InputError
from exactlearn.core.paths import FilePath, blaming
from exactlearn.files.containers import Source, load
from exactlearn.files.grid import ALL, Grid
from exactlearn.files.layout import NAME_TITLE, with_corner, without_titles
from exactlearn.matrices.distances import NAMES, measured
from exactlearn.matrices.words import as_names, counts_up


def read_distance(path: FilePath, cls: ConceptClass, encoding: str | None = None) -> Any:
    """Read a matrix with d(x, y) in row x and column y. The name of a distance is returned as it is."""
    if isinstance(path, str) and path.strip().lower() in NAMES:
        return path.strip().lower()
    with blaming(path) as file:
        if not file.exists():
            raise InputError(f"it is neither a file nor one of the distances {', '.join(NAMES)}")
        content = load(Source(file, encoding=encoding, transpose=False))
        if isinstance(content, Grid):
            matrix, rows, columns = _square(_table(content), cls.shape[1])
        else:
            matrix, rows, columns = exact(content["matrix"]), content.get("concepts"), content.get("instances")
        return measured(cls, _named(matrix, rows, columns)).values


def read_coordinates(path: FilePath, cls: ConceptClass, encoding: str | None = None) -> NDArray[Any]:
    """Read a row of numbers for each instance."""
    with blaming(path) as file:
        content = load(Source(file, encoding=encoding, transpose=False))
        if isinstance(content, Grid):
            points, rows = _points(_table(content), cls.shape[1])
        else:
            points, rows = exact(content["matrix"]), content.get("concepts")
        return placed(_named(points, rows, None), cls)


def placed(points: Any, cls: ConceptClass) -> Any:
    """Return coordinates in the order of the instances of `cls`."""
    return ConceptClass(cls.codes[:1], instances=cls.instances, coordinates=points).coordinates


def _named(matrix: Any, rows: Any, columns: Any) -> Any:
    """A DataFrame if there are names, for the class to match to its instances."""
    if rows is None and columns is None:
        return matrix
    import pandas as pd

    try:
        return pd.DataFrame(matrix, rows, columns, dtype=getattr(matrix, "dtype", object))
    except (TypeError, ValueError):
        raise InputError("its names do not fit its rows and columns") from None


def _table(grid: Grid) -> Grid:
    grid = with_corner(without_titles(grid.filled())).filled()
    counted = len(grid) > 2 and grid.widths[0] == 1 < grid.widths[1] and grid.meant(0)[0] == len(grid) - 1
    return grid.rows(slice(int(counted), None))  # PHYLIP starts with the number of rows.


def _square(grid: Grid, count: int) -> tuple[NDArray[Any], Any, Any]:
    """Return the numbers, and the names of their rows and columns or None."""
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
    for column, row in enumerate(own_rows):
        if not _is_number(body.values[body.cells[row, column]]):  # A blank or a dash stands for d(x, x).
            body.cells[row, column] = ord("0")
    return _numbers(body), rows, columns


def _points(grid: Grid, count: int) -> tuple[NDArray[Any], Any]:
    """Return the numbers, and the names of their rows or None."""
    top = grid.meant(0)
    titled = len(top) > 1 and (top[0] == "" or bool(NAME_TITLE.fullmatch(str(top[0]))))
    numbered = len(grid) == count + 1 and len(top) > 1 and counts_up(top)
    header = titled or numbered or not _is_number(top[-1]) or str(top[0]).startswith("# ")
    body = grid.rows(slice(int(header), None))
    names = len(top) > 1 and (titled or not all(map(_is_number, body.meant(ALL, 0))))
    return _numbers(body.columns(range(names, len(top)))), as_names(body.text(ALL, 0)) if names else None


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


def _numbers(grid: Grid) -> NDArray[Any]:
    numbers = [_number(value) if used else 0 for value, used in zip(grid.values, grid.used())]
    if None in numbers:
        word = numbers.index(None)
        line = grid.lines[np.argwhere(grid.cells == word)[0, 0]]
        raise InputError(f"line {line} has {repr(grid.words[word]) if word else 'nothing'} where a number belongs")
    plain = all(type(number) in (int, float) and abs(number) < 2**53 for number in numbers)
    return np.array(numbers, None if plain else object)[grid.cells]
