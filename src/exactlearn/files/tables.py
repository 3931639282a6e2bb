"""From a grid of cells to a matrix with names."""

import re
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from exactlearn.core.errors import InputError
from exactlearn.files.containers import Parts, check_version
from exactlearn.files.evidence import are_names, without_titles
from exactlearn.files.grid import ALL, BLANK, REST, Grid
from exactlearn.files.layout import Layout, Options, layout, title_of
from exactlearn.matrices.saving import FORMAT
from exactlearn.matrices.words import MISSING, as_names, cleaned, counts_up, is_word, meanings

TOTALS = re.compile(r"(grand )?totals?|sum", re.IGNORECASE)
VERBATIM = "give --verbatim (verbatim=True)"


def parts_of(grid: Grid, options: Options) -> tuple[Parts, list[str]]:
    """Return the labels, the matrix of their places and the names, with notes on how they were found."""
    saved = _saved(grid, options)
    if not saved and not options.verbatim and (strings := _digit_strings(grid, options)):
        return strings, ["a label per digit"]
    table = saved or layout(grid, options)
    if not table.instances:
        raise InputError("no column is left as an instance")
    parts = _labels(table, options.blank, options.verbatim or bool(saved))
    if table.header:
        parts["instances"] = as_names([table.header[column] for column in table.instances])
    elif options.columns or options.drop:
        parts["instances"] = table.instances
    if table.names is not None:
        parts["concepts"] = as_names(table.body.text(ALL, table.names))
    return parts, table.notes


def _saved(grid: Grid, options: Options) -> Layout | None:
    """The corner of a saved class settles its layout."""
    corner = re.fullmatch(rf"{FORMAT} (\d+)", grid.text(0)[0])
    if not corner:
        return None
    check_version(corner[1])
    grid = grid.filled()
    header = grid.text(0)
    instances = [column for column in options.kept(header, len(header)) if column]
    return Layout(grid.rows(REST), header, 0, instances, ["a saved class"])


def _digit_strings(grid: Grid, options: Options) -> Parts | None:
    """Read rows such as `0110` or `cat 0110`, if that is what the grid has."""
    if np.count_nonzero(grid.cells[-1]) > 2:
        return None
    grid = without_titles(grid.filled()).filled()
    top = grid.text(0)
    header = options.header
    if header is None:
        header = not top[0] or (top[-1] != "" and not re.search(r"\d", top[-1]))
    body = grid.rows(REST) if header else grid
    rows = body.text(ALL, -1)
    digits = "".join(rows)
    if grid.width > 2 or not re.fullmatch("[0-9]+", digits) or max(map(len, rows)) < 2:
        return None
    names = body.text(ALL, 0) if grid.width == 2 else None
    if names:
        # Numbers count as names only beside strings that cannot be numbers themselves.
        numbered = counts_up(body.meant(ALL, 0)) and any(row.startswith("0") for row in rows)
        worded = are_names(body.meant(ALL, 0), set()) and not names[0].isdigit()
        named = options.names is not None or not top[0] or numbered or worded
        if digits.strip("01") or options.names is False or not named:
            return None
    for line, row in zip(body.lines, rows):
        if len(row) != len(rows[0]):
            raise InputError(
                f"it is ragged: line {line} has {len(row)} digits and line {body.lines[0]} has {len(rows[0])};"
                f" if each number is one label, {VERBATIM}"
            )
    matrix = np.frombuffer(digits.encode(), np.uint8).reshape(len(rows), -1) - ord("0")
    parts: Parts = {"matrix": matrix, "labels": list(range(10))}
    if options.columns or options.drop:
        parts["instances"] = options.kept(None, matrix.shape[1])
        parts["matrix"] = matrix[:, parts["instances"]]
    return parts | {"concepts": names and as_names(names)}


def _labels(table: Layout, blank: Any, verbatim: bool) -> Parts:
    grid = table.body.columns(table.instances)
    needed = max(table.instances) + 1
    short = grid.widths < needed
    if grid.separator and short.any():
        odd, other = short.argmax(), short.argmin()
        if 2 * short.sum() > len(short):
            odd, other = other, odd
        raise InputError(
            f"it is ragged: line {grid.lines[odd]} has {grid.widths[odd]} cells and line {grid.lines[other]} has"
            f" {grid.widths[other]}, so a value is missing; --skip N (skip=) passes over titles,"
            " and --drop (drop=) leaves out a column"
        )
    values = grid.values.copy()
    if blank is not None:
        values[BLANK] = meanings([cleaned(str(blank))])[0]
    place_of: dict[tuple[type, Any], int] = {}  # True equals 1, so the type is part of the key.
    places = np.zeros(len(values), grid.cells.dtype)
    for word in np.flatnonzero(grid.used()).tolist():
        places[word] = place_of.setdefault((type(values[word]), values[word]), len(place_of))
    matrix, labels = places[grid.cells], [label for _, label in place_of]
    if "" in labels:
        fix = "if blanks are a label, give --blank LABEL (blank=), or --drop (drop=) the column"
        slip: tuple[int, str] | None = labels.index(""), f"has a missing value; {fix}"
    else:
        slip = None if verbatim else _slip(matrix, labels)
    if slip:
        row, column = np.argwhere(matrix == slip[0])[0]
        raise InputError(f"line {grid.lines[row]}, column {title_of(table.header, table.instances[column])} {slip[1]}")
    if not verbatim and table.names is not None:
        _check_rows(grid, table.body.text(ALL, table.names), bool(table.header))
    return {"matrix": matrix, "labels": labels}


def _check_rows(grid: Grid, names: list[str], has_header: bool) -> None:
    """Refuse a row whose name suggests that it is no concept."""
    fix = f"remove it, or {VERBATIM}"
    if TOTALS.fullmatch(names[-1]):
        raise InputError(f"line {grid.lines[-1]} looks like totals: {fix}")
    for line, name in zip(grid.lines.tolist(), names):
        if name[:2] == "# ":
            raise InputError(f"line {line} could be a comment or a concept: {fix}")
    for row in [-1] if has_header else [0, -1]:
        if " " in names[row] and not grid.cells[row].any():
            raise InputError(f"line {grid.lines[row]} could be a caption or a concept of blanks: {fix}")


def _slip(matrix: NDArray[Any], labels: list[Any]) -> tuple[int, str] | None:
    """Find a label that was probably not meant as one, since it would silently tell concepts apart."""
    fix = f"if it is a label, {VERBATIM}"
    words = {place: label for place, label in enumerate(labels) if is_word(label)}
    spellings: dict[str, str] = {}
    for place, word in words.items():
        if MISSING.fullmatch(word):
            return place, f"has the missing value {word!r}; {fix}"
        if (other := spellings.setdefault(normalize("NFKC", word).casefold().rstrip("."), word)) != word:
            return place, f"has {word!r}, and {other!r} occurs too; if they differ, {VERBATIM}"
    if not words or len(matrix) < 3:
        return None
    if matrix.shape[1] > 1 and (len(words) == 1 or len(matrix) > 4):
        constant = (matrix == matrix[0]).all(axis=0)
        for place in words.keys() & set(matrix[0, constant].tolist()):
            if (matrix == place).sum() == len(matrix):
                return place, f"has {words[place]!r} in every row, like a remark: --drop (drop=) it, or {fix}"
    if len(words) < len(labels):
        wordy = np.isin(matrix, list(words))
        for place in np.unique(matrix[wordy & (wordy.sum(axis=0) == 1)]).tolist():
            if (matrix == place).any(axis=1).sum() == 1:
                return place, f"has {words[place]!r} among plain labels; {fix}"
    return None
