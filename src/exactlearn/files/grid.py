"""A file's cells as a rectangle, before anything is taken for a title, a header or a name."""

import csv
import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress, count, islice
from operator import itemgetter
from statistics import mode
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.core.errors import InputError
from exactlearn.matrices.labels import MAX_CELLS, check_size
from exactlearn.matrices.saving import FORMAT
from exactlearn.matrices.words import NUMBER, cleaned, meanings

SAMPLE_LINES = 50
BLANK = 0
ALL, REST = slice(None), slice(1, None)
MARKDOWN = re.compile(r"```\w*|\|?( ?:?-{3,}:? ?\|)+( ?:?-{3,}:?)?")  # A fence, or the rule under a header.
PLAIN = re.compile(r"[\w.-]+")
MARKUP = "markup, which is not read: save it as .csv"
OTHER_KINDS = {  # They are sought in the first lines, each after a line break, which is quicker to find than "^".
    r"(?i)\n\s*@(relation|attribute)\s": "an ARFF file, which is not read: save its data as .csv",
    r"\n\s*p\s+cnf\s+\d": "a DIMACS formula, not a table: give it to `exactlearn contrast`",
    r"\n\s*\((set-logic|declare-\w+)\s": "an SMT-LIB formula, not a table: give it to `exactlearn contrast`",
    r"(?i)\A\n(%%MatrixMarket|<(\?xml|!doctype|html|table))": MARKUP,
    r"\\begin\{": MARKUP,
    r'\A\n(\[\s*[\[{]|\{\s*")': "JSON: give it the extension .json",
    r"\x00": "not text; for UTF-16, give --encoding utf-16 (encoding=)",
}
DIGITS = b"0123456789"
Lines = Iterator[tuple[int, str]]  # Each with its number.
# The largest tables have a first cell and then a digit per cell. Such a row is a pair, which needs no string per cell.
Row = list[str] | tuple[str, str]


@dataclass(frozen=True)
class Grid:
    """`words[cells[r, c]]` is a cell's text, and `values[cells[r, c]]` is what it means.

    Row r is line `lines[r]` of the file. It has `widths[r]` cells there, and blanks after them.
    """

    cells: NDArray[Any]
    lines: NDArray[Any]
    widths: NDArray[Any]
    words: list[str]
    values: list[Any]
    separator: str | None  # None for a sheet.

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def width(self) -> int:
        return self.cells.shape[1]

    def text(self, *where: Any) -> list[str]:
        return list(map(self.words.__getitem__, self.cells[where].tolist()))

    def meant(self, *where: Any) -> list[Any]:
        return list(map(self.values.__getitem__, self.cells[where].tolist()))

    def rows(self, which: Any) -> "Grid":
        return Grid(self.cells[which], self.lines[which], self.widths[which], self.words, self.values, self.separator)

    def columns(self, which: Sequence[int]) -> "Grid":
        is_run = len(which) and list(which) == list(range(which[0], which[0] + len(which)))
        cells = self.cells[:, which[0] : which[-1] + 1] if is_run else self.cells.take(which, axis=1)
        return Grid(cells, self.lines, self.widths, self.words, self.values, self.separator)

    def filled(self) -> "Grid":
        """Leave out the rows and columns that hold nothing."""
        columns = np.flatnonzero(self.cells.any(axis=0))
        grid = self
        if len(columns) < self.width:
            grid = replace(self.columns(columns.tolist()), widths=np.searchsorted(columns, self.widths))
        return grid if (rows := self.cells.any(axis=1)).all() else grid.rows(rows)

    def used(self) -> NDArray[np.bool_]:
        """Which of `words` occur."""
        used = np.zeros(len(self.words), bool)
        if self.cells.size > 1024 and (top := self.cells.max()) <= len(DIGITS):  # A few scans beat the indexing.
            used[: top + 1] = [word in self.cells for word in range(top + 1)]
        else:
            used[self.cells] = True
        return used

    def labels(self) -> set[Any]:
        return set(compress(self.values, self.used())) - {""}


def from_cells(rows: Iterable[Iterable[Any]], skip: int = 0) -> Grid:
    """Make the grid of a sheet or a list of rows."""
    texts = (["" if cell is None else str(cell) for cell in row] for row in rows)
    return _grid(islice(enumerate(texts, 1), skip, None), None)


def from_text(file: Iterable[str], skip: int = 0) -> Grid:
    """Make the grid of lines of text, whatever separates their cells."""
    sample, lines = _sampled(islice(enumerate(file, 1), skip, None))
    saved = re.match(rf"{FORMAT} \d+([,;\t])", sample)
    if saved:
        return _grid(_split(lines, saved[1], None), saved[1])
    for pattern, kind in OTHER_KINDS.items():
        if re.search(pattern, "\n" + sample[:10_000]):
            raise InputError(f"it is {kind}")
    unquoted = re.sub(r'"[^"]*"', "x", sample).splitlines() or ["?"]
    separator = _separator(unquoted)
    if re.match(r"sep=.\n", sample):  # As Excel reads it.
        separator = sample[4]
        next(line for _, line in lines if line.startswith("sep="))
    fields = [_fields(line, separator) for line in reversed(unquoted)]
    rows = _split(lines, separator, mode(map(len, fields)))
    if separator == " " and NUMBER.fullmatch("".join(fields[0][-1:])):  # Among numbers, "# the end" is no concept.
        rows = ((line, cells) for line, cells in rows if cells[0] != "#" or not "".join(cells[1:]).isalpha())
    return _grid(rows, separator)


def _sampled(lines: Lines) -> tuple[str, Lines]:
    """Return the first lines that cannot be comments, if there are any, and all the lines again."""
    seen, sample = [], []
    for number, line in lines:
        seen.append((number, line))
        if line.strip() and not line.startswith(("#", "```")):
            sample.append(line)
        if len(sample) == SAMPLE_LINES:
            break
    return "".join(sample or [line for _, line in seen if line.strip()]), chain(seen, lines)


def _separator(lines: list[str]) -> str:
    """The mark that most lines have, or else a space."""
    counts = {mark: sum(mark in line for line in lines) for mark in "\t;,|"}
    if not any("\t" in line.strip() for line in lines) and any(re.search("[ ,;|]", line) for line in lines):
        del counts["\t"]  # Tabs that only indent or trail.
    best = max(counts, key=counts.__getitem__)
    return best if 2 * counts[best] >= len(lines) or best in lines[-1].strip() else " "


def _fields(line: str, separator: str) -> list[str]:
    return line.split(None if separator == " " else separator)


def _split(lines: Lines, separator: str, width: int | None) -> Iterator[tuple[int, Row]]:
    """Yield each row with its line's number. There are comments only if the table's `width` is given."""
    for number, line in lines:
        line = line.strip().replace("\t", " ") if separator == " " else line.rstrip("\n")
        first, _, rest = line.partition(separator)
        digits = rest[::2] if rest[1:2] == separator else ""
        is_spaced = digits and rest[1::2] == separator * (len(digits) - 1) and separator not in digits
        if is_spaced and digits.encode().isdigit() and (first.isalnum() or PLAIN.fullmatch(first)):
            yield number, (first, digits)
            continue
        cells = _fields(line, separator)
        if width and line.startswith("#") and (line.startswith(("# ", "##")) or len(cells) == 1):
            if separator == " " and number == 1 and len(cells) == width + 1:  # NumPy's header.
                cells[:2] = [" ".join(cells[:2])]
            if len(cells) != width or (separator not in line and line != "#"):
                continue
        elif '"' in line:
            continued = chain([line + "\n"], (line for _, line in lines))
            try:
                cells = next(csv.reader(continued, delimiter=separator, skipinitialspace=True, strict=True))
            except csv.Error as error:
                raise InputError(f"line {number} has a stray or unclosed quote ({error})") from None
        is_markdown = width and MARKDOWN.fullmatch(line)
        if line.strip(" ") and not is_markdown:
            yield number, cells


def _grid(rows: Iterable[tuple[int, Row]], separator: str | None) -> Grid:
    numbering: dict[str, int] = defaultdict(count().__next__)  # Numbers texts as they come.
    flat = array("I")
    lines, widths, tails, width = [], [], [], 0
    for line, cells in rows:
        if isinstance(cells, tuple):
            flat.append(numbering[cells[0]])
            size, tail = 1 + len(cells[1]), cells[1]
        else:
            # `itemgetter` is three times as fast, but gives a tuple only for several keys.
            numbers = itemgetter(*cells)(numbering) if len(cells) > 1 else map(numbering.__getitem__, cells)
            flat.fromlist(list(numbers))
            size, tail = len(cells), ""
        lines.append(line)
        widths.append(size)
        tails.append(tail)
        if size > width or len(lines) * width > MAX_CELLS:
            check_size("it", len(lines), width := max(width, size))
    digits = "".join(tails).encode()
    place_of = {"": BLANK}
    of_digits = [place_of.setdefault(chr(digit), len(place_of)) if digit in digits else BLANK for digit in DIGITS]
    places = [place_of.setdefault(text, len(place_of)) for text in map(cleaned, numbering)]
    if len(place_of) == 1:
        raise InputError("it is empty: a class needs at least one concept and one instance")
    matrix, ends = np.zeros((len(lines), width), np.min_scalar_type(len(place_of))), np.array(widths)
    is_text = np.arange(width) < (ends - list(map(len, tails)) if digits else ends)[:, None]
    matrix[is_text] = np.array(places, matrix.dtype)[np.asarray(flat)]
    if digits:
        is_digit = (np.arange(width) < ends[:, None]) ^ is_text
        matrix[is_digit] = np.frombuffer(digits.translate(bytes.maketrans(DIGITS, bytes(of_digits))), np.uint8)
    words = list(place_of)
    values = meanings(words, decimal_comma=separator not in (",", None))
    return Grid(matrix, np.array(lines), ends, words, values, separator)
