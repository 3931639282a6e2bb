"""Which rows of a grid are titles or a header, and which columns are names.

A row or column is set aside only on evidence that it holds no labels, and a word that is also a label is no evidence.
One that looks like the others is data. Anything between is an error that names the option to give.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Any

import numpy as np

from exactlearn.classes.files.grid import ALL, BLANK, Grid
from exactlearn.classes.files.words import MISSING, counts_up, is_series, is_word
from exactlearn.errors import InputError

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
    header = options.header
    if header is None and not all(PLACE.fullmatch(str(c).strip()) for c in (*options.columns, *options.drop)):
        header = True  # A column was given by its title.
    filled = whole.rows(whole.cells.any(axis=1))
    grid = without_titles(filled, options.header)
    last_title = filled.lines[len(filled) - len(grid) - 1] if len(grid) < len(filled) else 0
    notes = [f"skipped the title down to line {last_title}"] if last_title else []
    if header is not False and options.names is not False:
        grid = with_corner(grid)
    if not has_blanks:  # Places count from the first column that holds something.
        columns = np.flatnonzero(grid.cells.any(axis=0))
        grid = replace(grid, cells=grid.cells[:, columns[0] : columns[-1] + 1], widths=grid.widths - columns[0])
    width = grid.cells.shape[1]
    orange_rows, aside = (0, []) if header is False else _orange(grid)
    by_numpy = all(map(SAVETXT_NUMBER.fullmatch, grid.text(0)))  # Its header is a comment, and it writes no names.
    if header is None and not by_numpy:
        kept = selection(options.columns, options.drop, None, width)
        header = bool(orange_rows) or _has_header(grid.columns(sorted({0, *kept})).filled(), has_blanks)
    titles = [title.removeprefix("# ") for title in grid.text(0)] if header else None
    notes.append(f"header on line {grid.lines[0]}" if header else "no header")
    body = grid.rows(slice(bool(header) + orange_rows, None))
    if not len(body):
        raise InputError(f"line {grid.lines[0]} is a header, and no concept follows it")

    kept = selection(options.columns, options.drop, titles, width)
    holding = body.cells.max(axis=0) != BLANK
    empty = {c for c in kept if not holding[c] and (not has_blanks or (titles and not titles[c]))}
    notes += [f"skipped the empty column {titles[c]!r}" for c in sorted(empty) if titles and titles[c]]
    if options.names is None and not by_numpy:
        dropped = {find_column(column, titles, width) for column in options.drop}
        free = set(np.flatnonzero(holding).tolist()) - dropped - set(kept if options.columns else [])
        found = _name_columns(body, titles, sorted(free), [c for c in kept if c not in empty], bool(options.columns))
    elif options.names is None or options.names is False:
        found = []
    else:
        found = [0 if options.names is True else find_column(options.names, titles, width)]
    names = min(found, key=lambda column: counts_up(body.meant(slice(SAMPLE_ROWS), column)), default=None)
    notes.append("no names" if names is None else f"names in column {title_of(titles, names)}")
    if has_blanks and names is None:  # A row of blanks is a concept too.
        body = whole.rows(whole.lines > (grid.lines[orange_rows] if header else last_title))
    margin = [column for column in range(names or 0) if not holding[column] and not titles]
    unwanted = {*found, *empty, *margin, *([] if options.columns else aside)}
    return Layout(body, titles, names, [column for column in kept if column not in unwanted], notes)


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
    for top in range(1, min(len(grid), MAX_TITLES)):
        line = [value for value in grid.meant(top - 1) if value != ""]
        rest = grid.rows(slice(top, None))
        sentence = grid.separator == " " and counts[-1] - len(line) not in (0, 1)
        lone = len(line) == 1 and counts[top:].max() > 1
        if not (sentence or lone or 2 == len(line) < counts[top:].max()) or not is_word(line[0]):
            break
        labels = rest.filled().labels() if lone else _labels_below(grid.rows(slice(top - 1, None)))
        if line[0].isdigit() or line[0] in labels or not (sentence or labels.isdisjoint(line)):
            break
        if counts[top] <= 2 < counts[top:].max() and not _shows_header(with_corner(rest).filled()):
            continue  # Perhaps another title.
        if header is not False and _shows_header(with_corner(rest).filled()):
            return rest
        prose = sentence or (lone and " " in line[0])
        numbers = not any(map(is_word, rest.filled().meant(slice(SAMPLE_ROWS), 0)))
        if (prose and header) or ((prose or (lone and counts[-1] > 2)) and numbers):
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


def _has_header(grid: Grid, has_blanks: bool) -> bool:
    line = grid.lines[0]
    repeats = np.r_[False, (grid.cells[1:] == grid.cells[0]).all(axis=1)]
    grid, repeated = grid.rows(~repeats), grid.lines[repeats]
    if _shows_header(grid, has_blanks):
        if len(repeated):
            raise InputError(f"line {repeated[0]} repeats the header: remove it, or give --no-header (header=False)")
        return True
    top, side = grid.meant(0), grid.meant(slice(SAMPLE_ROWS), 0)
    if len(grid) == 1:
        doubtful = _are_foreign(top, set())
    else:
        labels = _labels_below(grid)
        named = len(top) > 1 and _are_foreign(side, labels)
        if not named:
            labels |= set(side[1:])
        sample = grid.rows(slice(SAMPLE_ROWS)).cells[:, named:]
        new_word = any(is_word(value) and value not in labels for value in top[named:])
        numbered = _looks_numbered(top[named:], labels, sample.tolist())
        doubtful = new_word or numbered or (isinstance(top[0], str) and len(top) > 2 and counts_up(top[1:]))
    if doubtful:
        raise InputError(
            f"line {line} ({_some(grid.text(0))}) could be a header or a concept:"
            " give --header or --no-header (header=True or False), or --skip N (skip=) to pass over titles"
        )
    return False


def _looks_numbered(values: list[Any], labels: set[Any], lines: list[list[int]]) -> bool:
    """Whether the first of some rows or columns, with these values, looks like serial numbers or years."""
    if len(values) < 2 or len(set(values)) < len(values) or any(isinstance(value, str | bool) for value in values):
        return False
    new = set(values) - labels
    steps = {after - before for before, after in pairwise(values)}
    if counts_up(values) or (new and len(values) > 2 and len(steps) == 1):
        return True
    if len(new) < 2:
        return False
    # Among many labels every line has some of its own, so the first must have more than the others do.
    uses = Counter(chain.from_iterable(map(set, lines)))
    usual = max((sum(uses[word] == 1 for word in set(line)) for line in lines[1:]), default=0)
    largest = max((label for label in labels if not isinstance(label, str)), default=0)
    return len(new) > usual + 1 or min(steps) > 0 or min(values) > largest


def _name_columns(body: Grid, header: list[str] | None, free: list[int], kept: list[int], lenient: bool) -> list[int]:
    """Return those of the `free` columns that name or number the concepts."""
    sample = body.rows(slice(SAMPLE_ROWS))
    ordered = np.sort(sample.cells, axis=0)
    distinct = (ordered[0] != BLANK) + (ordered[1:] != ordered[:-1]).sum(axis=0)
    varied = 2 * distinct > len(sample)
    found = []
    for column in free if header else []:
        index = header and not any(header[: column + 1])  # pandas leaves each level of its index without a title.
        titled = header and NAME_TITLE.fullmatch(header[column])
        if index or (titled and (distinct[column] == len(sample) or any(map(is_word, sample.meant(ALL, column))))):
            found.append(column)
    for column in free:
        first = column == free[0] and not found
        enough = first or distinct[column] == len(sample) > 2
        if column in found or not varied[column] or not enough:
            continue
        others = [other for other in kept if other != column and other not in found]
        values, labels = body.meant(ALL, column), body.columns(others).labels()
        if not labels:
            continue
        words = {value for value in values if is_word(value)} - labels
        if first and _are_foreign(values, labels) and (is_series(values, labels) or not any(map(is_word, labels))):
            found.append(column)
            continue
        if words:
            doubtful = len(values) > 1 and 2 * len(words) > len(values)
        else:
            lines = sample.columns([column, *others]).cells.T.tolist()
            doubtful = not found and len(values) > 2 and (first or len(labels) <= 2 < len(values) - 1)
            doubtful = doubtful and _looks_numbered(values, labels, lines)
        if doubtful and not lenient:
            title = title_of(header, column)
            fix = f"--names {title} or --no-names (names={title} or False)"
            if found:
                fix = f"--drop {title} (drop=), or --names {found[0]} (names=) to keep it"
            shown = _some(body.text(ALL, column))
            raise InputError(f"column {title} ({shown}) could be names or an instance: give {fix}")
    return found
