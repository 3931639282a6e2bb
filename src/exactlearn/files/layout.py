"""Which rows of a grid are titles or a header, and which columns are names.

A row or column is set aside by an option, or on plain evidence that it holds no labels. One that only stands out
is an error that names the option to give. All others are data.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

import numpy as np

from exactlearn.core.errors import InputError
from exactlearn.files import evidence
from exactlearn.files.grid import ALL, SAMPLE_LINES, Grid
from exactlearn.matrices.words import counts_up, is_series, is_word

SAVETXT_NUMBER = re.compile(r"-?\d\.\d{18}e[-+]\d+")
PLACE = re.compile(r"-?\d{1,9}")
ORANGE_TYPES = {"d", "c", "s", "t", "discrete", "continuous", "string", "time"}
ORANGE_ROLES = {"", "class", "c", "meta", "m", "ignore", "i", "weight", "w"}
MAX_SUSPECTS = 4  # If more columns have entries that all differ, the class has many labels.
Column = int | str


@dataclass(frozen=True)
class Options:
    """What the user said about a table. `read` explains each."""

    header: bool | None
    names: bool | Column | None
    columns: Sequence[Column]
    drop: Sequence[Column]
    blank: Any
    verbatim: bool

    def kept(self, header: list[str] | None, width: int) -> list[int]:
        """Return the places that `columns` keeps and `drop` leaves."""
        chosen = dict.fromkeys(find_column(column, header, width) for column in self.columns)
        dropped = {find_column(column, header, width) for column in self.drop}
        return [column for column in chosen or range(width) if column not in dropped]


@dataclass(frozen=True)
class Layout:
    """`body` has a row per concept. Of its columns, `names` names them and `instances` hold their labels."""

    body: Grid
    header: list[str] | None
    names: int | None
    instances: list[int]
    notes: list[str]


def layout(whole: Grid, options: Options) -> Layout:
    """Follow the options, and take from the cells what they leave open."""
    has_blanks = options.blank is not None
    grid, last_title = _table(whole, options)
    if all(map(SAVETXT_NUMBER.fullmatch, grid.text(0))):  # NumPy writes no names.
        options = replace(options, header=bool(options.header), names=False if options.names is None else options.names)

    orange_rows = 0 if options.header is False else _orange_rows(grid)
    header = None
    if orange_rows or _has_header(grid, options):
        header = [title.removeprefix("# ") for title in grid.text(0)]
    header_rows = orange_rows + bool(header)
    body = grid.rows(slice(header_rows, None))
    if not len(body):
        raise InputError(f"line {grid.lines[0]} is a header, and no concept follows it")

    kept = options.kept(header, grid.width)
    naming = _name_columns(body, header, kept, options)
    names = min(naming, key=lambda column: counts_up(body.meant(ALL, column)), default=None)
    empty = np.flatnonzero(~body.cells.any(axis=0)).tolist()
    if has_blanks:  # Only a margin is empty then.
        empty = [column for column in empty if (not header[column] if header else column < (names or 0))]
    if has_blanks and names is None:  # A row of blanks is a concept too.
        body = whole.rows(whole.lines > (grid.lines[header_rows - 1] if header else last_title))
    aside = {*naming, *empty}
    if orange_rows == 2 and not options.columns:
        aside.update(column for column, role in enumerate(grid.text(2)) if role not in ("", "class", "c"))

    notes = [f"skipped the title down to line {last_title}"] if last_title else []
    notes.append(f"header on line {grid.lines[0]}" if header else "no header")
    notes.append("no names" if names is None else f"names in column {title_of(header, names)}")
    notes += [f"skipped the empty column {header[column]!r}" for column in empty if header and header[column]]
    instances = [column for column in kept if column not in aside]
    untitled = header and any(column and not header[column] for column in instances)
    overlong = header and grid.separator == " " and grid.widths[0] > body.widths.max()
    if untitled or overlong:
        fix = "--skip N (skip=) passes over titles, and --drop (drop=) leaves out a column"
        raise InputError(f"line {grid.lines[0]} has not one title for each column; {fix}")
    return Layout(body, header, names, instances, notes)


def _table(whole: Grid, options: Options) -> tuple[Grid, int]:
    """Return the grid without titles, empty rows and margins, and the line of its last title or 0."""
    filled = whole.rows(whole.cells.any(axis=1))
    grid = evidence.without_titles(filled, options.header, options.blank is not None)
    if options.header is not False and options.names is not False:
        grid = evidence.with_corner(grid)
    if options.blank is None:
        first, last = np.flatnonzero(grid.cells.any(axis=0))[[0, -1]]
        grid = replace(grid, cells=grid.cells[:, first : last + 1], widths=grid.widths - first)
    return grid, filled.lines[: -len(grid)].max(initial=0)


def find_column(column: Column, header: list[str] | None, width: int) -> int:
    """Find a column by its title in any letter case, else by its place: 0 is the first and -1 the last."""
    text = str(column).strip()
    for fold in (str, str.casefold):
        titles = list(map(fold, header or []))
        if fold(text) in titles:
            return titles.index(fold(text))
    if PLACE.fullmatch(text) and -width <= int(text) < width:
        return int(text) % width
    known = f"a title ({_some(header)}) or " if header else ""
    raise InputError(f"it has no column {column!r}; give {known}a place from 0 to {width - 1}, or -1 for the last")


def title_of(header: list[str] | None, column: int) -> str:
    return repr(header[column]) if header and header[column] else str(column)


def _some(words: Sequence[str]) -> str:
    return ", ".join(word[:30] for word in words[:4]) + (", ..." if len(words) > 4 else "")


def _orange_rows(grid: Grid) -> int:
    """Count the rows that Orange puts under the header: one of types, and one of roles unless that is empty."""
    if len(grid) < 3 or not all(word in ORANGE_TYPES or " " in word for word in grid.text(1)):
        return 0
    if ORANGE_ROLES.issuperset(grid.text(2)) and max(map(len, grid.text(2))) > 1:
        return 2
    return int(grid.lines[2] - grid.lines[1] == 2 and ORANGE_TYPES.issuperset(grid.text(1)))


def _has_header(grid: Grid, options: Options) -> bool:
    if options.header is not None:
        return options.header
    if not all(PLACE.fullmatch(str(column).strip()) for column in (*options.columns, *options.drop)):
        return True  # A column was given by its title.
    line = grid.lines[0]
    grid = grid.columns(sorted({0, *options.kept(None, grid.width)})).filled()
    if not len(grid) or grid.lines[0] != line:  # It is blank where it matters.
        return False
    repeats = (grid.cells == grid.cells[0]).all(axis=1) & (grid.lines > line)
    others = grid.rows(~repeats) if repeats.any() else grid
    if evidence.is_header(others, options.blank is not None):
        if repeats.any():
            raise InputError(f"line {grid.lines[repeats][0]} repeats the header: remove it, or give --no-header")
        return True
    if evidence.could_be_header(others):
        raise InputError(
            f"line {line} ({_some(grid.text(0))}) could be a header or a concept:"
            " give --header or --no-header (header=True or False), or --skip N (skip=) to pass over titles"
        )
    return False


def _name_columns(body: Grid, header: list[str] | None, kept: list[int], options: Options) -> list[int]:
    """Return the columns that name or number the concepts."""
    if isinstance(options.names, bool):
        return [0] if options.names else []
    if options.names is not None:
        return [find_column(options.names, header, body.width)]
    taken = {find_column(column, header, body.width) for column in (*options.columns, *options.drop)}
    free = [column for column in np.flatnonzero(body.cells.any(axis=0)).tolist() if column not in taken]
    sample = np.sort(body.cells[:SAMPLE_LINES], axis=0)
    all_differ = (sample[1:] != sample[:-1]).all(axis=0)
    index_levels = len(list(takewhile(lambda title: not title, header or [])))  # pandas gives its index no titles.
    found = []
    for column, title in enumerate(header or []):
        is_titled = evidence.NAME_TITLE.fullmatch(title)
        could_be_names = is_titled and (all_differ[column] or any(map(is_word, body.meant(ALL, column))))
        if could_be_names or column < index_levels:
            found.append(column)
    found = sorted(set(found).intersection(free))

    first = free[0] if free and not found else None
    varied = [column for column in free if column == first or (all_differ[column] and len(body) > 2)]
    for column in [column for column in varied if column not in found][:MAX_SUSPECTS]:
        values = body.meant(ALL, column)
        labels = body.columns(sorted(set(kept) - {column, *found})).labels()
        if not labels:
            continue
        among_numbers = evidence.are_names(values, labels) and not any(map(is_word, labels))
        if column == first and (among_numbers or is_series(values, labels)):
            found.append(column)
            continue
        worded = 2 * len(evidence.new_words(values, labels)) > len(values) > 1
        numbered = not found and len(values) > 2 and evidence.could_be_numbering(values, labels)
        if (worded or numbered) and not options.columns:
            title, shown = title_of(header, column), _some(body.text(ALL, column))
            fix = f"--names {title} or --no-names (names={title} or False)"
            if found:
                fix = f"--drop {title} (drop=), or --names {found[0]} (names=) to keep it"
            raise InputError(f"column {title} ({shown}) could be names or an instance: give {fix}")
    return found
