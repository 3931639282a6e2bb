"""Opening each kind of file: it holds a grid of cells, or named parts such as a matrix and its distance."""

import json
import warnings
import zipfile
import zlib
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from exactlearn.core.errors import InputError, TooLarge
from exactlearn.files.grid import Grid, from_cells, from_text
from exactlearn.matrices.labels import MAX_CELLS
from exactlearn.matrices.saving import FORMAT, VERSION

MAX_BYTES = 8 * MAX_CELLS
PARTS = ("matrix", "concepts", "instances", "coordinates", "distance")
UNREAD = (".xls", ".ods", ".pdf", ".docx", ".pkl", ".pickle", ".parquet", ".h5", ".mat", ".rds", ".gz", ".zip")
Parts = dict[str, Any]


@dataclass(frozen=True)
class Source:
    path: Path
    sheet: str | int | None = None
    skip: int = 0
    encoding: str | None = None


def check_version(version: Any) -> None:
    if version not in (VERSION, str(VERSION)):
        raise InputError(f"it has version {version} of the class format, and this release reads version {VERSION}")


def load(source: Source) -> Grid | Parts:
    kind = source.path.suffix.lower()
    if kind in UNREAD:
        raise InputError(f"{kind} files are not read; save it as .csv, .xlsx, .json, .npy or .npz")
    if source.path.stat().st_size > MAX_BYTES:
        raise TooLarge(f"it has {source.path.stat().st_size:,} bytes; the limit is {MAX_BYTES:,}")
    if kind in (".npy", ".npz", ".xlsx", ".xlsm"):
        try:
            return _arrays(source) if kind.startswith(".np") else _workbook(source)
        except InputError:
            raise
        except (ValueError, LookupError, EOFError, SyntaxError, zipfile.BadZipFile, zlib.error) as error:
            cause = "it holds pickled objects, which are never loaded" if "bject" in str(error) else "it is damaged"
            raise InputError(f"{cause}, or it is not a {kind} file") from None
    try:
        file = source.path.open(encoding=source.encoding or "utf-8-sig")
    except LookupError:
        raise InputError(f"unknown encoding {source.encoding!r}") from None
    with file:
        return _document(_parsed(file.read())) if kind == ".json" else from_text(file, source.skip)


def _check_unpacked_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        size = sum(entry.file_size for entry in archive.infolist())
    if size > MAX_BYTES:
        raise TooLarge(f"it unpacks to {size:,} bytes; the limit is {MAX_BYTES:,}")


def _choose(what: str, names: Sequence[str], wanted: str | int | None) -> str:
    if wanted is None and len(names) == 1:
        return names[0]
    for key, name in [*zip(names, names), *enumerate(names)]:
        if wanted is not None and str(key).casefold() == str(wanted).casefold():
            return name
    if not names:
        raise InputError("it is empty")
    raise InputError(f"it has the {what} {', '.join(map(repr, names))}: choose one with --sheet (sheet=)")


def _arrays(source: Source) -> Parts:
    loaded = np.load(source.path, mmap_mode="r", allow_pickle=False)
    if isinstance(loaded, np.ndarray):
        return {"matrix": loaded}
    with loaded:
        _check_unpacked_size(source.path)
        if source.sheet is not None or "matrix" not in loaded:
            return {"matrix": loaded[_choose("arrays", loaded.files, source.sheet)]}
        parts = {name: loaded[name] if loaded[name].ndim else loaded[name].item() for name in PARTS if name in loaded}
        return _checked(_parsed(str(loaded[FORMAT])) | parts) if FORMAT in loaded else parts


def _workbook(source: Source) -> Grid:
    from openpyxl import load_workbook

    _check_unpacked_size(source.path)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # About styles and extensions, which are not read.
        with closing(load_workbook(source.path, read_only=True)) as book:
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # Some writers state them wrongly.
            sheets = book.worksheets
            filled = [s.title for s in sheets if len(sheets) == 1 or any(map(_is_filled, s.values))]
            title = _choose("sheets", filled, source.sheet)
            rows: list[Sequence[Any]] = list(book[title].values)
        if any(map(_may_be_formula, set(chain(*rows)))):
            with closing(load_workbook(source.path, read_only=True, data_only=True)) as book:
                book[title].reset_dimensions()
                rows[source.skip :] = map(_computed, rows[source.skip :], book[title].iter_rows(source.skip + 1))
    while rows and not _is_filled(rows[-1]):  # Rows that only have a style.
        rows.pop()
    return from_cells(rows, source.skip)


def _may_be_formula(value: Any) -> bool:
    """That of an array or a data table is an object. A cell that only looks like one has itself as its value."""
    return value.startswith("=") if isinstance(value, str) else not isinstance(value, int | float | None)


def _is_filled(row: Sequence[Any]) -> bool:
    return any(cell is not None for cell in row)


def _computed(row: Sequence[Any], cells: Sequence[Any]) -> list[Any]:
    """Return the values that a spreadsheet program stored for a row with formulas."""
    for written, cell in zip(row, cells):
        if _may_be_formula(written) and cell.value is None and cell.data_type != "str":  # "str" marks an empty result.
            raise InputError(f"row {cell.row} holds formulas without values: open it in a spreadsheet and save it")
    return [cell.value for cell in cells]


def _parsed(text: str) -> Any:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(dict(pairs)) < len(pairs):
            raise InputError("an object has the same key twice")
        return dict(pairs)

    try:
        return json.loads(text, object_pairs_hook=unique)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not valid JSON: {error}") from None


def _checked(parts: Parts) -> Parts:
    if parts.get("format") == FORMAT:
        check_version(parts.get("version"))
    return parts


def _document(document: Any) -> Grid | Parts:
    """Read a list of rows, an object with a "matrix", or what pandas writes."""
    match document:
        case {"matrix": list()}:
            return _checked(document)
        case {"format": str(kind)} if kind.startswith("exactlearn-"):
            raise InputError(f"it is an {kind}, not a class")
        case {"columns": columns, "data": list(rows)}:
            return {"matrix": rows, "concepts": document.get("index"), "instances": columns}
        case {"schema": _, "data": list(records)}:
            return _document(records)
        case dict() if all(isinstance(column, dict) for column in document.values()):
            names = dict.fromkeys(name for column in document.values() for name in column)
            rows = [[name, *(column.get(name) for column in document.values())] for name in names]
            return from_cells([["", *document], *rows])
        case list() if all(isinstance(record, dict) for record in document):
            titles = dict.fromkeys(title for record in document for title in record)
            rows = [[place, *map(record.get, titles)] for place, record in enumerate(document)]
            return from_cells([["", *titles], *rows])
        case list():
            has_text = all(isinstance(row, list) for row in document) and str in set(map(type, chain(*document)))
            return from_cells(document) if has_text else {"matrix": document}
    raise InputError('it needs a list of rows, or an object with a "matrix"')
