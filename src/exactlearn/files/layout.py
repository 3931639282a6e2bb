"""Which rows of a grid are titles or a header, and which columns are names.

A row or column is set aside only on evidence that it holds no labels, and a word that is also a label is no evidence.
One that looks like the others is data. Anything between is an error that names the option to give.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from exactlearn.core.errors import InputError
from exactlearn.files.grid import ALL, BLANK, Grid
from exactlearn.matrices.words import MISSING, counts_up, is_series, is_word

NAME_TITLE = re.compile(r"no\.|row|unnamed: \d+|index|(name|id|concept|instance)s?|hypothes[ie]s", re.IGNORECASE)
SAVETXT_NUMBER = re.compile(r"-?\d\.\d{18}e[-+]\d+")
PLACE = re.compile(r"-?\d{1,9}")
ORANGE_TYPES = {"d", "c", "s", "t", "discrete", "continuous", "string", "time"}
ORANGE_FLAGS = {"", "class", "c", "meta", "m", "ignore", "i", "weight", "w"}
SAMPLE_ROWS = 200
MAX_TITLES = 20
BELOW = slice(1, None)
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
    grid = without_titles(whole.filled_rows(), options.header)
    last_title = whole.filled_rows().lines[: -len(grid)].max(initial=0)
    if options.header is not False and options.names is not False:
        grid = with_corner(grid)
    if not has_blanks:  # Places count from the first and last columns that hold something.
        first, last = np.flatnonzero(grid.cells.any(axis=0))[[0, -1]]
        grid = replace(grid.columns(range(first, last + 1)), widths=grid.widths - first)
    if all(map(SAVETXT_NUMBER.fullmatch, grid.text(0))):  # NumPy's header is a comment, and it writes no names.
        options = replace(options, header=bool(options.header), names=False if options.names is None else options.names)

    orange_rows, aside = (0, []) if options.header is False else _orange(grid)
    header = None
    if orange_rows or _has_header(grid, options):
        header = [title.removeprefix("# ") for title in grid.text(0)]
    body = grid.rows(slice(bool(header) + orange_rows, None))
    if not len(body):
        raise InputError(f"line {grid.lines[0]} is a header, and no concept follows it")

    kept = selection(options.columns, options.drop, header, grid.cells.shape[1])
    naming = _name_columns(body, header, kept, options)
    names = min(naming, key=lambda column: counts_up(body.meant(slice(SAMPLE_ROWS), column)), default=None)
    empty = np.flatnonzero(~body.cells.any(axis=0)).tolist()
    if has_blanks:  # Only a margin is empty then, and a row of blanks is a concept too.
        empty = [column for column in empty if (not header[column] if header else column < (names or 0))]
        if names is None:
            body = whole.rows(whole.lines > (grid.lines[orange_rows] if header else last_title))
    unwanted = {*naming, *empty, *([] if options.columns else aside)}

    notes = [f"skipped the title down to line {last_title}"] if last_title else []
    notes.append(f"header on line {grid.lines[0]}" if header else "no header")
    notes.append("no names" if names is None else f"names in column {title_of(header, names)}")
    notes += [f"skipped the empty column {header[column]!r}" for column in empty if header and header[column]]
    return Layout(body, header, names, [column for column in kept if column not in unwanted], notes)


def selection(columns: Sequence[Column], drop: Sequence[Column], header: list[str] | None, width: int) -> list[int]:
    """Return the places that `columns` keeps and `drop` leaves."""
    chosen = dict.fromkeys(find_column(column, header, width) for column in columns)
    dropped = {find_column(column, header, width) for column in drop}
    return [column for column in chosen or range(width) if column not in dropped]


def find_column(column: Column, header: list[str] | None, width: int) -> int:
    """Find a column by its title in any letter case, else by its place: 0 is the first and -1 the last."""
    text = str(column).strip()
    for fold in (str, str.casefold):
        if fold(text) in (titles := list(map(fold, header or []))):
            return titles.index(fold(text))
    if PLACE.fullmatch(text) and -width <= int(text) < width:
        return int(text) % width
    known = f"a title ({_some(header)}) or " if header else ""
    raise InputError(f"it has no column {column!r}; give {known}a place from 0 to {width - 1}, or -1 for the last")


def title_of(header: list[str] | None, column: int) -> str:
    return repr(header[column]) if header and header[column] else str(column)


def _some(words: Sequence[str]) -> str:
    return ", ".join(word[:30] for word in words[:4]) + (", ..." if len(words) > 4 else "")


def _are_foreign(values: Sequence[Any], labels: set[Any]) -> bool:
    """Whether these are different words, none of them a label or a mark for a missing one."""
    words = {value for value in values if is_word(value) and not MISSING.fullmatch(value)}
    return len(words - labels) == len(values) > 0


def without_titles(grid: Grid, header: bool | None = None) -> Grid:
    """Pass over lines of text that stand above a header, or above a table that has no words."""
    counts = np.count_nonzero(grid.cells[:SAMPLE_ROWS], axis=1)
    for row in range(min(len(grid) - 1, MAX_TITLES)):
        line = [value for value in grid.meant(row) if value != ""]
        sparse = len(line) <= 2 and len(line) < counts[row:].max()
        sentence = grid.separator == " " and counts[-1] - len(line) not in (0, 1)
        if not (sparse or sentence) or not is_word(line[0]) or line[0].isdigit():
            break
        rest = grid.rows(slice(row + 1, None))
        if line[0] in rest.labels():
            break
        if header is not False and _shows_header(with_corner(rest).filled()):
            return rest
        prose = sentence or (len(line) == 1 and " " in line[0])
        numbers = not any(map(is_word, rest.filled().meant(slice(SAMPLE_ROWS), 0)))
        if counts[row + 1] > 1 or counts[-1] == 1:  # Or else another title follows.
            if prose and (header or numbers):
                return rest
            if numbers and len(line) == 1 and counts[-1] > 2:
                return rest
    return grid


def with_corner(grid: Grid) -> Grid:
    """R writes no title for the names, so that its header is one cell short."""
    width = grid.widths[0]
    if grid.separator is None or len(grid) < 2 or (grid.widths[1:] != width + 1).any():
        return grid
    top, side = grid.meant(0, slice(width)), grid.meant(BELOW, 0)
    labels = grid.rows(BELOW).columns(range(1, width + 1)).labels()
    named = _are_foreign(side, labels) or (len(side) > 2 and counts_up(side))
    if not (named and grid.cells[1:, width].all() and (top == side or _are_foreign(top, labels))):
        return grid
    cells = grid.cells.copy()
    cells[0] = np.roll(cells[0], 1)
    return replace(grid, cells=cells, widths=np.maximum(grid.widths, width + 1))


def _orange(grid: Grid) -> tuple[int, list[int]]:
    """Orange puts types and roles under the header. Return how many such rows, and the columns that are no features."""
    if len(grid) < 3:
        return 0, []
    types, flags = set(grid.text(1)), grid.text(2)
    if not all(word in ORANGE_TYPES or " " in word for word in types):
        return 0, []
    if set(flags) <= ORANGE_FLAGS and any(len(flag) > 1 for flag in flags):
        return 2, [column for column, flag in enumerate(flags) if flag not in ("", "class", "c")]
    no_roles = grid.lines[2] - grid.lines[1] == 2 and types <= ORANGE_TYPES
    return int(no_roles and types.isdisjoint(grid.rows(slice(2, None)).labels())), []


def _labels_below(grid: Grid) -> set[Any]:
    """What the rows after the first hold, but for a first column whose entries all differ, as names do."""
    below = grid.rows(BELOW)
    width = grid.cells.shape[1]
    named = width > 1 and len(np.unique(below.cells[:, 0])) == len(below)
    return below.columns(range(named, width)).labels()


def _shows_header(grid: Grid, has_blanks: bool = False) -> bool:
    """Whether the first row cannot be a concept."""
    if len(grid) < 2:
        return False
    top, side, labels = grid.meant(0), grid.meant(slice(1, SAMPLE_ROWS), 0), _labels_below(grid)
    titles = [title for title in top if title != ""]
    if 2 * len(titles) < len(top):
        return False
    if grid.text(0)[0].startswith("# ") and "" not in top:  # As NumPy writes it.
        return True
    if top[0] == "" and len(set(titles)) == len(titles):
        named = "" not in side and (_are_foreign(side, labels) or (counts_up(side) and not has_blanks))
        return named or (not has_blanks and (_are_foreign(titles, labels) or (len(top) > 2 and counts_up(top[1:]))))
    if len(top) > 1 and NAME_TITLE.fullmatch(str(top[0])) and top[0] not in {*labels, *side, *top[1:]}:
        return True
    if is_series(top, labels) or is_series(top[1:], labels):
        return True
    points = all(re.fullmatch("[01]{2,}", title) for title in grid.text(0)) and any(map(is_word, top))
    if not (_are_foreign(titles, labels) or (points and labels.isdisjoint(top))):
        return False
    columns = (grid.meant(slice(1, SAMPLE_ROWS), column) for column, title in enumerate(top) if title != "")
    return any(set(column) != {""} and not any(map(is_word, column)) for column in columns)  # Words over numbers.


def _has_header(grid: Grid, options: Options) -> bool:
    if options.header is not None:
        return options.header
    if not all(PLACE.fullmatch(str(column).strip()) for column in (*options.columns, *options.drop)):
        return True  # A column was given by its title.
    kept = selection(options.columns, options.drop, None, grid.cells.shape[1])
    line, grid = grid.lines[0], grid.columns(sorted({0, *kept}))
    repeats = np.r_[False, (grid.cells[1:] == grid.cells[0]).all(axis=1)]
    repeated = grid.lines[repeats]
    grid = (grid.rows(~repeats) if len(repeated) else grid).filled()
    if not len(grid) or grid.lines[0] != line:  # It is blank where it matters.
        return False
    if _shows_header(grid, options.blank is not None):
        if len(repeated):
            raise InputError(f"line {repeated[0]} repeats the header: remove it, or give --no-header (header=False)")
        return True
    top, side = grid.meant(0), grid.meant(slice(SAMPLE_ROWS), 0)
    labels = _labels_below(grid)
    named = len(top) > 1 and _are_foreign(side, labels)
    labels.update([] if named else side[1:])
    if len(grid) == 1:
        doubtful = _are_foreign(top, set())
    else:
        new_word = any(is_word(value) and value not in labels for value in top[named:])
        beside_corner = isinstance(top[0], str) and len(top) > 2 and counts_up(top[1:])
        doubtful = new_word or beside_corner or _looks_numbered(top[named:], labels)
    if doubtful:
        raise InputError(
            f"line {line} ({_some(grid.text(0))}) could be a header or a concept:"
            " give --header or --no-header (header=True or False), or --skip N (skip=) to pass over titles"
        )
    return False


def _looks_numbered(values: list[Any], labels: set[Any]) -> bool:
    """Whether a row or column could be serial numbers or years, among these other labels."""
    if len(values) < 2 or len(set(values)) < len(values) or any(isinstance(value, str | bool) for value in values):
        return False
    new = set(values) - labels
    steps = {after - before for before, after in pairwise(values)}
    even = len(values) > 2 and len(steps) == 1
    largest = max((label for label in labels if not isinstance(label, str)), default=0)
    apart = min(steps) > 0 or min(values) > largest or len(new) >= len(labels)
    return counts_up(values) or (len(new) > 0 and even) or (len(new) > 1 and apart)


def _name_columns(body: Grid, header: list[str] | None, kept: list[int], options: Options) -> list[int]:
    """Return the columns that name or number the concepts."""
    width = body.cells.shape[1]
    if isinstance(options.names, bool):
        return [0] if options.names else []
    if options.names is not None:
        return [find_column(options.names, header, width)]
    sample = body.rows(slice(SAMPLE_ROWS))
    ordered = np.sort(sample.cells, axis=0)
    distinct = (ordered[0] != BLANK) + (ordered[1:] != ordered[:-1]).sum(axis=0)
    taken = {find_column(column, header, width) for column in (*options.columns, *options.drop)}
    free = [column for column in range(width) if distinct[column] and column not in taken]
    found = []
    for column, title in enumerate(header or []):
        index = header and not title and not any(header[:column])  # pandas gives its index levels no titles.
        titled = NAME_TITLE.fullmatch(title) and (
            distinct[column] == len(sample) or any(map(is_word, sample.meant(ALL, column)))
        )
        if (index or titled) and column in free:
            found.append(column)
    for column in free:
        first = column == free[0] and not found
        varied = 2 * distinct[column] > len(sample) if first else distinct[column] == len(sample) > 2
        if column in found or not varied:
            continue
        values = body.meant(ALL, column)
        labels = body.columns([other for other in kept if other != column and other not in found]).labels()
        if not labels:
            continue
        if first and _are_foreign(values, labels) and (is_series(values, labels) or not any(map(is_word, labels))):
            found.append(column)
            continue
        worded = 2 * len(set(filter(is_word, values)) - labels) > len(values) > 1
        eligible = len(values) > 2 and (first or len(labels) <= 2 < len(values) - 1)
        numbered = not found and eligible and _looks_numbered(values, labels)
        if (worded or numbered) and not options.columns:
            title = title_of(header, column)
            fix = f"--names {title} or --no-names (names={title} or False)"
            if found:
                fix = f"--drop {title} (drop=), or --names {found[0]} (names=) to keep it"
            shown = _some(body.text(ALL, column))
            raise InputError(f"column {title} ({shown}) could be names or an instance: give {fix}")
    return found
