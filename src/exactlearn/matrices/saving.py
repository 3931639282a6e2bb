"""`save`: from a class to a file that `read` opens."""

import csv
import json
import numbers
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from exactlearn.core.errors import InputError, TooLarge
from exactlearn.core.names import show
from exactlearn.core.paths import FilePath, blaming
from exactlearn.core.writing import replacing, require_writable
from exactlearn.matrices.distances import measured
from exactlearn.matrices.table import LazyTable
from exactlearn.matrices.words import as_text, cleaned, meanings

FORMAT, VERSION = "exactlearn-class", 1
WITH_DISTANCE = (".json", ".npz")
SHEET_SHAPE = (2**20, 2**14)


def save(cls: LazyTable, path: FilePath) -> str:
    """Write .json or .npz, which keep everything; .csv, .tsv or .xlsx, which keep the names; or .npy or .txt.

    Returns the extension.
    """
    cls.tabulate()  # A class too large for that is not the file's fault.
    with blaming(path) as file:
        kind = _kind(file)
        with replacing(file) as draft:
            _WRITERS[kind](cls, draft)
    return kind


def require_savable(path: Path | None) -> None:
    """Refuse, before the work, a file in which a class could not be saved after it."""
    require_writable(path)
    if path is not None:
        with blaming(path) as file:
            _kind(file)


def _kind(file: Path) -> str:
    if (kind := file.suffix.lower()) not in _WRITERS:
        raise InputError(f"the extension chooses the format, and must be one of {', '.join(_WRITERS)}")
    return kind


def _plain(value: Any) -> Any:
    """Spell for JSON what it has no type for. Fractions stay exact."""
    return value.item() if isinstance(value, np.generic) else str(value)


def _about(cls: LazyTable) -> dict[str, Any]:
    about: dict[str, Any] = {"format": FORMAT, "version": VERSION, "name": cls.name}
    for part, names in (("concepts", cls.concepts), ("instances", cls.instances)):
        about[part] = None if isinstance(names, range) else list(names)
    about["coordinates"] = None if cls.coordinates is None else cls.coordinates.tolist()
    about["distance"] = cls.distance
    if not isinstance(cls.distance, str | None):
        distance = measured(cls)
        about["distance"] = [["inf" if gap == np.inf else gap for gap in row] for row in distance.values.tolist()]
        about["squared"] = distance.name == "l2"
    return about


def _json(cls: LazyTable, file: Path) -> None:
    simple = all(isinstance(label, int | float | str) for label in cls.labels.tolist())
    about = _about(cls) | ({} if simple else {"labels": cls.labels.tolist()})
    fields = [f"{json.dumps(key)}: {json.dumps(value, default=_plain)}" for key, value in about.items()]
    matrix = cls.labels[cls.codes] if simple else cls.codes
    rows = ",\n".join(json.dumps(row.tolist(), separators=(",", ":")) for row in matrix)
    file.write_text("{" + ",\n".join(fields) + f',\n"matrix": [\n{rows}\n]}}\n')


def _npz(cls: LazyTable, file: Path) -> None:
    simple = cls.labels.dtype.kind != "O"  # Objects would be pickled.
    about = _about(cls) | ({} if simple else {"labels": cls.labels.tolist()})
    matrix = cls.labels[cls.codes] if simple else cls.codes
    arrays: dict[str, Any] = {"matrix": matrix, FORMAT: json.dumps(about, default=_plain)}
    np.savez_compressed(file, **arrays)


def _npy(cls: LazyTable, file: Path) -> None:
    labels = np.array(cls.labels.tolist()) if cls.labels.dtype.kind == "O" else cls.labels
    if labels.dtype.kind == "O" or labels.tolist() != cls.labels.tolist():
        raise InputError("these labels have no common type; save the class as .npz or .json")
    np.save(file, labels[cls.codes], allow_pickle=False)


def _txt(cls: LazyTable, file: Path) -> None:
    if not set(cls.labels.tolist()) <= set(range(10)):
        raise InputError("a .txt file has a digit per label; save this class as .csv or .json")
    digits = (cls.labels.astype(np.uint8) + ord("0"))[cls.codes]
    file.write_bytes(np.pad(digits, ((0, 0), (0, 1)), constant_values=ord("\n")).tobytes())


def _written(value: Any) -> str:
    """Text that a table can hold: one kind of line break, and no control character but that and the tab."""
    return re.sub(r"[\0-\x08\x0b-\x1f]", "\ufffd", re.sub(r"\r\n?", "\n", show(value)))


def _rows(cls: LazyTable, spell: Any) -> Iterator[list[Any]]:
    """The corner carries the version, and settles that there is a header and a column of names."""
    texts = [cleaned(_written(label)) for label in cls.labels.tolist()]
    if len(set(meanings(texts, decimal_comma=True))) < len(texts):
        raise InputError("two labels would be written alike; save the class as .json or .npz")
    labels = np.array([spell(label) for label in cls.labels.tolist()], object)
    yield [f"{FORMAT} {VERSION}", *(spell(show(name)) for name in cls.instances)]
    for name, row in zip(cls.concepts, cls.codes):
        yield [spell(show(name)), *labels[row].tolist()]


def _csv(cls: LazyTable, file: Path) -> None:
    with file.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream, delimiter="," if file.suffix == ".csv" else "\t", lineterminator="\n")
        writer.writerows(_rows(cls, lambda value: as_text(_written(value))))


def _xlsx(cls: LazyTable, file: Path) -> None:
    from openpyxl import Workbook

    if any(size >= most for size, most in zip(cls.codes.shape, SHEET_SHAPE)):
        raise TooLarge("a sheet holds {:,} rows and {:,} columns; save the class as .csv".format(*SHEET_SHAPE))

    def spell(value: Any) -> Any:
        if isinstance(value, numbers.Integral) and abs(int(value)) < 10**15:
            return value
        text = _written(value)
        return as_text(text) if text.startswith("'") else text

    book = Workbook()
    for row in _rows(cls, spell):
        book.active.append(row)
    for cell in (cell for row in book.active.rows for cell in row if isinstance(cell.value, str)):
        cell.data_type = "s"  # Not a formula, even if it starts with =.
    book.save(file)


_WRITERS = {".json": _json, ".npz": _npz, ".csv": _csv, ".tsv": _csv, ".xlsx": _xlsx, ".npy": _npy, ".txt": _txt}
