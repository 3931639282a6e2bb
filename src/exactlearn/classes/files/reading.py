"""`read`: from a file to a class."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from exactlearn.arguments import whole
from exactlearn.classes.concept_class import ConceptClass, Table, show
from exactlearn.classes.distances import NAMES, Distance
from exactlearn.classes.files.containers import FORMAT, Parts, Source, blaming, check_version, load
from exactlearn.classes.files.geometry import exact, read_coordinates, read_distance
from exactlearn.classes.files.grid import Grid
from exactlearn.classes.files.layout import ALL, Column, Layout, find_column, layout
from exactlearn.classes.files.words import MISSING, as_names, counts_up, is_word, meanings
from exactlearn.classes.labels import as_array, encode
from exactlearn.errors import InputError

TOTALS = re.compile(r"(grand )?totals?|sum", re.IGNORECASE)
VERBATIM = "if it is a label, give --verbatim (verbatim=True)"


def read(
    path: Any,
    *,
    header: bool | None = None,
    names: bool | Column | None = None,
    columns: Column | Sequence[Column] | None = None,
    drop: Column | Sequence[Column] | None = None,
    transpose: bool | None = None,
    coordinates: Any = None,
    distance: Any = None,
    sheet: str | int | None = None,
    skip: int = 0,
    verbatim: bool = False,
    encoding: str | None = None,
) -> ConceptClass:
    """Read a class from a text table, lines of 0/1 strings, or a .npy, .npz, .json or .xlsx file.

    `header` says whether the first row names the instances, and `names` which column names the concepts (False for
    none). Where they are not given and the file does not settle them, the error says so. `columns` keeps and `drop`
    leaves out columns of the file, by title or by place from 0. `transpose` then makes the columns the concepts.
    `coordinates` and `distance` are files, or as for `ConceptClass`. `sheet` picks a sheet or an array, `skip` passes
    over lines at the top, and `verbatim` accepts labels that look like slips, such as `?`.
    """
    cls, _ = read_with_summary(**locals())
    if cls.merged:
        warnings.warn(f"{path}: equal rows were merged, leaving {len(cls):,} concepts", stacklevel=2)
    return cls


def read_with_summary(
    path: Any,
    header: bool | None = None,
    names: bool | Column | None = None,
    columns: Any = None,
    drop: Any = None,
    transpose: bool | None = None,
    coordinates: Any = None,
    distance: Any = None,
    sheet: str | int | None = None,
    skip: int = 0,
    verbatim: bool = False,
    encoding: str | None = None,
) -> tuple[ConceptClass, str]:
    """Return what `read` does, and a line that says how the file was understood."""
    columns, drop = ([] if c is None else [c] if isinstance(c, str | int) else list(c) for c in (columns, drop))
    with blaming(path) as file:
        content = load(Source(file, sheet, whole("skip", skip, 0), encoding, transpose))
        if isinstance(content, Grid):
            parts, notes = _from_grid(content, header, names, columns, drop, verbatim)
        elif header or names not in (None, False):
            raise InputError("it is a bare matrix, with no header or names to choose; --drop (drop=) removes columns")
        else:
            parts, notes = _selected(content, columns, drop), []
        cls = _class_of(parts, file, bool(transpose))
    if coordinates is not None:
        points = read_coordinates(coordinates, cls) if isinstance(coordinates, str | Path) else coordinates
        points = Table.of(cls.codes[:1], None, cls.instances, points).coordinates
        cls = ConceptClass.from_table(replace(cls.tabulate(), coordinates=points), cls.name, cls.distance)
    if distance is not None:
        cls.distance = read_distance(distance, cls) if isinstance(distance, str | Path) else distance
    labels = ", ".join(map(show, cls.labels[:6].tolist())) + (", ..." if len(cls.labels) > 6 else "")
    size = f"{len(cls):,} concepts, {cls.shape[1]:,} instances, {len(cls.merged):,} equal rows merged"
    return cls, "; ".join([f"{path}: {size}", f"labels {labels}", *notes])


def _class_of(parts: Parts, file: Path, transpose: bool) -> ConceptClass:
    concepts, instances = _hashable(parts.get("concepts")), _hashable(parts.get("instances"))
    matrix = as_array(parts["matrix"])
    if transpose:
        table, distance = Table.of(matrix.T, instances, concepts), None
    else:
        table = Table.of(matrix, concepts, instances, exact(parts.get("coordinates")))
        distance = exact(parts.get("distance"))
    if parts.get("labels") is not None:  # The matrix holds codes.
        labels = _hashable(parts["labels"])
        count = len(labels) if isinstance(labels, tuple) else 0
        if table.labels.dtype.kind not in "iu" or table.labels[0] < 0 or table.labels[-1] >= count:
            raise InputError('with "labels", the matrix must hold their places')
        order, labels = encode(as_array([[labels[code] for code in table.labels.tolist()]]))
        same = np.array_equal(order[0], np.arange(order.size))
        table = replace(table, codes=table.codes if same else order[0][table.codes], labels=labels)
        if len(labels) < order.size:
            table = Table.of(labels[table.codes], table.concepts, table.instances, table.coordinates)
    if isinstance(distance, str) and distance not in NAMES:
        raise InputError(f"unknown distance {distance!r}; choose from {', '.join(NAMES)}")
    if isinstance(distance, list) and parts.get("squared"):
        distance = Distance("l2", np.array(distance, object))
    return ConceptClass.from_table(table, str(parts.get("name") or file.name), distance)


def _hashable(names: Any, depth: int = 8) -> Any:
    if isinstance(names, dict) or not depth:
        raise InputError("names and labels must be numbers, words or lists of them")
    if not isinstance(names, list):
        return names
    nested = not {list, dict}.isdisjoint(map(type, names))
    return tuple(_hashable(name, depth - 1) for name in names) if nested else tuple(names)


def _selected(parts: Parts, columns: list[Column], drop: list[Column]) -> Parts:
    if not columns and not drop:
        return parts
    matrix = as_array(parts["matrix"])
    width = matrix.shape[1]
    table = Table.of(matrix[:1], None, _hashable(parts.get("instances")), parts.get("coordinates"))
    chosen, dropped = ([find_column(c, list(map(show, table.instances)), width) for c in cs] for cs in (columns, drop))
    kept = [column for column in dict.fromkeys(chosen) or range(width) if column not in dropped]
    parts = parts | {"matrix": matrix[:, kept], "instances": [table.instances[column] for column in kept]}
    if table.coordinates is not None:
        parts["coordinates"] = table.coordinates[kept]
    if np.shape(distance := np.array(parts.get("distance"), object)) == (width, width):
        parts["distance"] = distance[np.ix_(kept, kept)].tolist()
    return parts


def _from_grid(
    grid: Grid, header: bool | None, names: bool | Column | None, columns: list[Any], drop: list[Any], verbatim: bool
) -> tuple[Parts, list[str]]:
    notes = [*grid.notes, *(f"skipped the title down to line {line}" for line in grid.titles[-1:])]
    if saved := re.fullmatch(rf"{FORMAT} (\d+)", grid.text(0)[0]):
        check_version(saved[1])
        header, names, verbatim = True, True, True
    elif not verbatim and (strings := _digit_strings(grid, header, names)):
        return _selected(strings, columns, drop), [*notes, "a label per digit"]
    table = layout(grid, header, names, columns, drop)
    if not table.instances:
        raise InputError("no column is left as an instance")
    parts = _labels(table, verbatim)
    if table.header:
        parts["instances"] = as_names([table.header[column] for column in table.instances])
    elif columns or drop:
        parts["instances"] = table.instances
    if table.names is not None:
        parts["concepts"] = as_names(table.body.text(ALL, table.names))
    notes.append(f"header on line {grid.lines[0]}" if table.header else "no header")
    notes.append("no names" if table.names is None else f"names in column {table.title(table.names)}")
    return parts, notes


def _digit_strings(grid: Grid, header: bool | None, names: bool | Column | None) -> Parts | None:
    """Read rows such as `0110` or `cat 0110`, if that is what the grid has."""
    count, width = grid.cells.shape
    if width > 2 or (width == 2 and names is False):
        return None
    top = grid.text(0)
    body = grid.rows(slice(int(count > 1 and (header or not top[0] or not top[-1].isdigit())), None))
    rows = body.text(ALL, -1)
    digits = "".join(rows)
    if not (digits.isascii() and digits.isdigit()) or max(map(len, rows)) < 2:
        return None
    if width == 2 and (digits.strip("01") or (names is None and top[0] and not _are_names(body.text(ALL, 0), rows))):
        return None
    for line, row in zip(body.lines, rows):
        if len(row) != len(rows[0]):
            raise InputError(
                f"it is ragged: line {line} has {len(row)} digits and line {body.lines[0]} has {len(rows[0])};"
                " if each number is one label, give --verbatim (verbatim=True)"
            )
    matrix = np.frombuffer(digits.encode(), np.uint8).reshape(len(rows), -1) - ord("0")
    concepts = as_names(body.text(ALL, 0)) if width == 2 else None
    return {"matrix": matrix, "labels": list(range(10)), "concepts": concepts}


def _are_names(words: list[str], rows: list[str]) -> bool:
    """Numbers count as names only beside strings that cannot be numbers themselves."""
    numbered = counts_up(meanings(words)) and any(row.startswith("0") for row in rows)
    return numbered or (len(set(words)) == len(words) and not any(word.isdigit() for word in words))


def _labels(table: Layout, verbatim: bool) -> Parts:
    """Return the labels and the matrix of their places."""
    grid = table.body
    used = np.flatnonzero(grid.used(ALL, table.instances))
    places = np.zeros(len(grid.values), np.min_scalar_type(len(used)))
    places[used] = np.arange(len(used))
    matrix = places[grid.label][grid.part(ALL, table.instances)]
    labels = [grid.values[label] for label in used]
    if slip := _slip(matrix, labels, verbatim):
        row, column = np.argwhere(matrix == slip[0])[0]
        raise InputError(f"line {grid.lines[row]}, column {table.title(table.instances[column])} {slip[1]}")
    if not verbatim and table.names is not None and TOTALS.fullmatch(grid.text(-1)[table.names]):
        raise InputError(f"line {grid.lines[-1]} looks like totals: remove it, or give --verbatim (verbatim=True)")
    return {"matrix": matrix, "labels": labels}


def _slip(matrix: NDArray[Any], labels: list[Any], verbatim: bool) -> tuple[int, str] | None:
    """Find a label that was probably not meant as one, since it would silently tell concepts apart."""
    if "" in labels:
        return labels.index(""), "has a missing value, or the rows are ragged"
    words = {} if verbatim else {place: label for place, label in enumerate(labels) if is_word(label)}
    spellings: dict[str, str] = {}
    for place, word in words.items():
        if MISSING.fullmatch(word):
            return place, f"has the missing value {word!r}; {VERBATIM}"
        if (other := spellings.setdefault(normalize("NFKC", word).casefold().rstrip("."), word)) != word:
            return place, f"has {word!r}, and {other!r} occurs too; if they differ, give --verbatim (verbatim=True)"
    if words and matrix.shape[1] > 1 and len(matrix) > (2 if len(words) == 1 else 4):
        for place in matrix[0, (matrix == matrix[0]).all(axis=0)].tolist():
            if place in words and (matrix == place).sum() == len(matrix):
                return place, f"has {words[place]!r} in every row, like a remark: --drop (drop=) it, or {VERBATIM}"
    if words and len(words) < len(labels) and len(matrix) > 2:
        wordy = np.isin(matrix, list(words))
        for column in np.flatnonzero(wordy.sum(axis=0) == 1):
            place = matrix[wordy[:, column], column][0]
            if (matrix == place).any(axis=1).sum() == 1:
                return place, f"has {words[place]!r} among plain labels; {VERBATIM}"
    return None
