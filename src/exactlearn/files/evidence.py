"""What a row or column looks like beside the table's labels. A word that is also a label is evidence of nothing."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from exactlearn.files.grid import BLANK, REST, SAMPLE_LINES, Grid
from exactlearn.matrices.words import MISSING, counts_up, is_series, is_word

NAME_TITLE = re.compile(r"no\.|row|unnamed: \d+|index|(name|id|concept|instance)s?|hypothes[ie]s", re.IGNORECASE)


def new_words(values: Sequence[Any], labels: set[Any]) -> set[str]:
    return {value for value in values if is_word(value) and not MISSING.fullmatch(value)} - labels


def are_names(values: Sequence[Any], labels: set[Any]) -> bool:
    """Whether these are different words, none of them a label."""
    return len(new_words(values, labels)) == len(values) > 0


def could_be_numbering(values: list[Any], labels: set[Any]) -> bool:
    """Whether these are different numbers that count up, pass the labels, or are sorted and not all labels."""
    if len(values) < 2 or len(set(values)) < len(values) or any(isinstance(value, str | bool) for value in values):
        return False
    largest = max((label for label in labels if not isinstance(label, str)), default=0)
    is_sorted = len(values) > 2 and sorted(values) in (values, values[::-1])
    return counts_up(values) or sorted(values)[-2] > largest or (is_sorted and not labels.issuperset(values))


def labels_below(grid: Grid) -> set[Any]:
    """What the rows after the first hold, but for a first column whose entries all differ, as names do."""
    named = grid.width > 1 and len(np.unique(grid.cells[1:, 0])) == len(grid) - 1
    return replace(grid, cells=grid.cells[1:, int(named) :]).labels()


def is_header(grid: Grid, has_blanks: bool) -> bool:
    """Whether the first row cannot be a concept: by its corner, as a series, or as words over plain labels."""
    top, side = grid.meant(0), grid.meant(REST, 0)
    titles = [title for title in top if title != ""]
    if not side or 2 * len(titles) < len(top):
        return False
    labels = labels_below(grid)
    if top[0] == "" and len(set(titles)) == len(titles):
        numbered = counts_up(side) or (len(titles) > 1 and counts_up(titles))
        return (not has_blanks and (numbered or are_names(titles, labels))) or are_names(side, labels)
    if len(top) > 1 and NAME_TITLE.fullmatch(str(top[0])) and top[0] not in {*labels, *side, *top[1:]}:
        return True
    if str(top[0]).startswith("# ") and not any(map(is_word, side)):  # As NumPy writes it.
        return True
    if is_series(top, labels) or is_series(top[1:], labels):
        return True
    columns = (grid.meant(REST, column) for column, title in enumerate(top) if title != "")
    return are_names(titles, labels) and any(not any(map(is_word, column)) and "" not in column for column in columns)


def could_be_header(grid: Grid) -> bool:
    """Whether the first row stands out from the others."""
    top, side, labels = grid.meant(0), grid.meant(REST, 0), labels_below(grid)
    if not side:
        return are_names(top, labels)
    if len(top) > 1 and are_names([top[0], *side], labels):
        top = top[1:]
    elif isinstance(top[0], str) and len(top) > 2 and counts_up(top[1:]):
        return True
    else:
        labels.update(side)
    return bool(new_words(top, labels)) or could_be_numbering(top, labels)


def without_titles(grid: Grid, header: bool | None = None, has_blanks: bool = False) -> Grid:
    """Pass over lines of text that stand above a header, or above a table of numbers.

    A title has a cell or two. Where spaces separate the cells, it has too many or too few.
    """
    counts = np.count_nonzero(grid.cells[:SAMPLE_LINES], axis=1)
    spaced = grid.separator == " "
    sparse = (counts <= 2) & (2 * counts <= counts.max()) & (grid.cells[:SAMPLE_LINES, -1] == BLANK)
    fits = (counts == counts[-1]) | (counts == counts[-1] - 1) if spaced else ~sparse
    start = int(fits.argmax())
    if not start:
        return grid
    rest = grid.rows(slice(start, None))
    labels = rest.labels()
    openings = {grid.values[row[row.nonzero()][0]] for row in grid.cells[:start]}
    if not are_names(list(openings), labels) or any(word.isdigit() for word in openings):
        return grid
    if header is not False and is_header(with_corner(rest).filled(), has_blanks):
        return rest
    one_text = labels.isdisjoint(grid.rows(slice(start)).labels()) if spaced else counts[:start].max() == 1
    if header:  # It could be that header, unless it is a phrase.
        return rest if one_text and all(" " in word for word in openings) else grid
    above_numbers = not has_blanks and not any(is_word(label) and not label.isdigit() for label in labels)
    return rest if one_text and above_numbers else grid


def with_corner(grid: Grid) -> Grid:
    """R writes no title for the names, so that its header is one cell short."""
    width = grid.widths[0] + 1
    if grid.separator is None or len(grid) < 2 or (grid.widths[1:] != width).any():
        return grid
    top, side = grid.meant(0, slice(width - 1)), grid.meant(REST, 0)
    labels = grid.rows(REST).columns(range(1, width)).labels()
    named = are_names(side, labels) or (len(side) > 2 and counts_up(side))
    titled = top == side or are_names(top, labels)
    if not (named and titled and grid.cells[1:, width - 1].all()):
        return grid
    cells = np.vstack([np.roll(grid.cells[0], 1), grid.cells[1:]])
    return replace(grid, cells=cells, widths=np.maximum(grid.widths, width))
