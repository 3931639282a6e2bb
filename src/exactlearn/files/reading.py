"""`read`: from a file to a class."""

import os
import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.arguments import whole
from exactlearn.core.errors import InputError
from exactlearn.core.names import show
from exactlearn.core.paths import FilePath, blaming
from exactlearn.files.containers import Parts, Source, load
from exactlearn.files.geometry import exact, placed, read_coordinates, read_distance
from exactlearn.files.grid import Grid
from exactlearn.files.layout import Column, Options
from exactlearn.files.tables import parts_of
from exactlearn.matrices.distances import NAMES, Distance
from exactlearn.matrices.labels import as_array, encode
from exactlearn.matrices.table import Table


def read(
    path: FilePath,
    *,
    header: bool | None = None,
    names: bool | Column | None = None,
    columns: Column | Sequence[Column] | None = None,
    drop: Column | Sequence[Column] | None = None,
    blank: str | float | None = None,
    transpose: bool = False,
    coordinates: Any = None,
    distance: Any = None,
    sheet: str | int | None = None,
    skip: int = 0,
    verbatim: bool = False,
    encoding: str | None = None,
    report: Callable[[str], object] | None = None,
) -> ConceptClass:
    """Read a class, with a row per concept and a column per instance.

    What neither the file nor the options settle is an `InputError` that names the option to give.
    A column is given by its title, or else by its place: 0 is the first and -1 the last.

    Args:
        path: A text table, lines of digits such as `0110`, or an .xlsx, .json, .npy or .npz file.
        header: Whether the first row names the instances.
        names: The column that names the concepts, or False for none.
        columns: The columns to keep as instances.
        drop: The columns to leave out.
        blank: The label that blank cells stand for, as in a table of ticks. Without it they are errors.
        transpose: Whether the columns are the concepts. The other options still refer to the file as it is.
        coordinates: A file with a row of numbers per instance, or as for `ConceptClass`.
        distance: A file with a matrix, or as for `ConceptClass`.
        sheet: The sheet of a workbook or the array of an .npz file, by name or by place from 0.
        skip: How many lines to pass over at the top.
        verbatim: Whether to accept labels that look like slips, such as `?`.
        encoding: The encoding of text that is not UTF-8.
        report: A function such as `print`, which is told how the file was read, in place of a warning on equal rows.
    """
    options = Options(header, names, _listed(columns), _listed(drop), blank, verbatim)
    with blaming(path) as file:
        content = load(Source(file, sheet, whole("skip", skip, 0), encoding))
        if isinstance(content, Grid):
            parts, notes = parts_of(content, options)
            if file.suffix.lower() == ".json" and not transpose:
                notes.append("if concepts and instances are swapped, give --transpose")
        elif header or names not in (None, False):
            raise InputError("it is a bare matrix, with no header or names to choose; --drop (drop=) removes columns")
        else:
            parts, notes = _selected(content, options), []
        cls = _class_of(parts, file, transpose)
    if coordinates is not None:
        in_file = isinstance(coordinates, str | os.PathLike)
        points = read_coordinates(coordinates, cls, encoding) if in_file else placed(coordinates, cls)
        cls = ConceptClass.from_table(replace(cls.tabulate(), coordinates=points), cls.name, cls.distance)
    if distance is not None:
        cls.distance = read_distance(distance, cls, encoding) if isinstance(distance, str | os.PathLike) else distance
    if report:
        report("; ".join([f"{path}: {_summary(cls)}", *notes]))
    elif cls.merged:
        warnings.warn(f"{path}: equal rows were merged, leaving {len(cls):,} concepts", stacklevel=2)
    return cls


def _listed(columns: Column | Sequence[Column] | None) -> list[Column]:
    if columns is None:
        return []
    return [columns] if isinstance(columns, str | int) else list(columns)


def _summary(cls: ConceptClass) -> str:
    labels = ", ".join(map(show, cls.labels[:6].tolist())) + (", ..." if len(cls.labels) > 6 else "")
    size = f"{len(cls):,} concepts, {cls.shape[1]:,} instances, {len(cls.merged):,} equal rows merged"
    return f"{size}; labels {labels}"


def _class_of(parts: Parts, file: Path, transpose: bool) -> ConceptClass:
    concepts, instances = _hashable(parts.get("concepts")), _hashable(parts.get("instances"))
    matrix = as_array(parts["matrix"])
    labels = None
    if parts.get("labels") is not None:
        matrix, labels = _ranked(matrix, _hashable(parts["labels"]))
    if transpose:
        table, distance = Table.of(matrix.T, instances, concepts), None
    else:
        table = Table.of(matrix, concepts, instances, exact(parts.get("coordinates")))
        distance = exact(parts.get("distance"))
    if labels is not None:
        table = replace(table, labels=labels[table.labels])
    if isinstance(distance, str) and distance not in NAMES:
        raise InputError(f"unknown distance {distance!r}; choose from {', '.join(NAMES)}")
    if isinstance(distance, list) and parts.get("squared"):
        distance = Distance("l2", np.array(distance, object))
    name = str(parts.get("name") or file.name)
    if re.fullmatch("[0-9 ]+", name) and tuple(name.split()) == concepts:
        name = file.name  # A counterexample is saved under its whole matrix.
    return ConceptClass.from_table(table, name, distance)


def _ranked(places: NDArray[Any], labels: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    """Turn places in a list of labels into places in the sorted list."""
    count = len(labels) if isinstance(labels, tuple) else 0
    if places.dtype.kind not in "iu" or places.min() < 0 or places.max() >= count:
        raise InputError('with "labels", the matrix must hold their places')
    ranks, ordered = encode(as_array([labels]))
    return places if ranks[0].tolist() == list(range(count)) else ranks[0][places], ordered


def _hashable(names: Any, depth: int = 8) -> Any:
    if isinstance(names, dict) or not depth:
        raise InputError("names and labels must be numbers, words or lists of them")
    if not isinstance(names, list):
        return names
    nested = not {list, dict}.isdisjoint(map(type, names))
    return tuple(_hashable(name, depth - 1) for name in names) if nested else tuple(names)


def _selected(parts: Parts, options: Options) -> Parts:
    if not options.columns and not options.drop:
        return parts
    matrix = as_array(parts["matrix"])
    width = matrix.shape[1]
    table = Table.of(matrix[:1], None, _hashable(parts.get("instances")), parts.get("coordinates"))
    kept = options.kept(list(map(show, table.instances)), width)
    parts = parts | {"matrix": matrix[:, kept], "instances": [table.instances[column] for column in kept]}
    if table.coordinates is not None:
        parts["coordinates"] = table.coordinates[kept]
    if np.shape(distance := np.array(parts.get("distance"), object)) == (width, width):
        parts["distance"] = distance[np.ix_(kept, kept)].tolist()
    return parts
