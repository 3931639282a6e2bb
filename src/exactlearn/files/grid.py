"""A file's cells as a rectangle, before anything is taken for a title, a header or a name."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress, islice
from statistics import mode
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.core.errors import InputError, TooLarge
from exactlearn.matrices.labels import MAX_CELLS
from exactlearn.matrices.saving import FORMAT
from exactlearn.matrices.words import NUMBER, cleaned, meanings

SEPARATORS = ("\t", ";", ",", "|")
SAMPLE_LINES = 50
BLANK = 0
ALL = slice(None)
OTHER_KINDS = {
    r"(?im)^\s*@(relation|attribute)\s": "an ARFF file, which is not read: save its data as .csv",
    r"(?m)^\s*p\s+cnf\s+\d": "a DIMACS formula, not a table: give it to `exactlearn contrast`",
    r"(?m)^\s*\((set-logic|declare-\w+)\s": "an SMT-LIB formula, not a table: give it to `exactlearn contrast`",
    r"\A%%MatrixMarket": "a Matrix Market file, which is not read: save it as .csv",
    r"(?i)\A<(\?xml|!doctype|html|table)": "HTML or XML, which is not read: save it as .csv",
    r'\A(\[\s*[\[{]|\{\s*")': "JSON: give it the extension .json",
    r"\\begin\{(tabular|array)": "LaTeX, which is not read: save it as .csv",
    r"\0": "not text; for UTF-16, give --encoding utf-16 (encoding=)",
}
# A line's number, then its cells: a list, and a run of further cells that are one ASCII letter or digit each.
Row = tuple[int, Sequence[str], str]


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

    def text(self, *where: Any) -> list[str]:
        return [self.words[word] for word in self.cells[where].tolist()]

    def meant(self, *where: Any) -> list[Any]:
        return [self.values[word] for word in self.cells[where].tolist()]

    def rows(self, which: Any) -> "Grid":
        return replace(self, cells=self.cells[which], lines=self.lines[which], widths=self.widths[which])

    def columns(self, which: Sequence[int]) -> "Grid":
        adjacent = len(which) and list(which) == list(range(which[0], which[-1] + 1))  # Then nothing is copied.
        return replace(self, cells=self.cells[:, slice(which[0], which[-1] + 1) if adjacent else list(which)])

    def filled_rows(self) -> "Grid":
        filled = self.cells.any(axis=1)
        return self if filled.all() else self.rows(filled)

    def filled(self) -> "Grid":
        """Leave out the rows and columns that hold nothing."""
        columns = np.flatnonzero(self.cells.any(axis=0))
        grid = replace(self.columns(columns.tolist()), widths=np.searchsorted(columns, self.widths))
        return grid.filled_rows()

    def used(self) -> NDArray[np.bool_]:
        """Which of `words` occur."""
        used = np.zeros(len(self.words), bool)
        used[self.cells[:SAMPLE_LINES]] = True
        if self.cells.size and not used[self.cells.min() : int(self.cells.max()) + 1].all():
            used[self.cells] = True
        return used

    def labels(self) -> set[Any]:
        return set(compress(self.values, self.used())) - {""}


class _Numbering(dict[str, bytes]):
    """Numbers texts as they come. An ASCII letter or digit is its own number, so a run of them needs no look-up."""

    def __init__(self) -> None:
        self.words = [chr(code) if chr(code).isalnum() else "" for code in range(128)]
        super().__init__({word: (ord(word) if word else BLANK).to_bytes(4, "little") for word in self.words})

    def __missing__(self, text: str) -> bytes:
        if (word := cleaned(text)) not in self:
            self[word] = len(self.words).to_bytes(4, "little")
            self.words.append(word)
        self[text] = self[word]
        return self[word]


def from_cells(rows: Iterable[Iterable[Any]], skip: int = 0) -> Grid:
    """Make the grid of a sheet or a list of rows."""
    texts = ((line, ["" if cell is None else str(cell) for cell in row], "") for line, row in enumerate(rows, 1))
    return _grid(islice(texts, skip, None), None)


def from_text(file: Iterable[str], skip: int = 0) -> Grid:
    """Make the grid of lines of text, whatever separates their cells."""
    lines = islice(enumerate(file, 1), skip, None)
    top = list(islice(((number, line) for number, line in lines if line.strip(" \r\n")), 1))
    top += islice(lines, SAMPLE_LINES)
    text = "".join(line[:10_000].rstrip("\n") + "\n" for _, line in top).lstrip()
    for pattern, kind in OTHER_KINDS.items():
        if re.search(pattern, text) and not text.startswith(FORMAT):
            raise InputError(f"it is {kind}")
    if saved := re.match(rf"{FORMAT} \d+([,;\t])", text):
        return _grid(_split(chain(top, lines), saved[1], None), saved[1])
    if hint := re.match(r"sep=(.)\n", text):  # As Excel reads it.
        del top[0]
    unquoted = re.sub(r'"[^"]*"', "x", "".join(line for _, line in top if not line.startswith(("#", "```"))))
    sample = [line for line in unquoted.splitlines() if line.strip()] or text.strip().splitlines() or ["?"]
    separator = hint[1] if hint else _separator(sample)
    width = mode(len(_fields(line, separator)) for line in reversed(sample))
    rows = _split(chain(top, lines), separator, width)
    if separator == " " and NUMBER.fullmatch(sample[-1].split()[-1]):  # Among numbers, "# the end" is no concept.
        rows = (row for row in rows if row[1][0] != "#" or not "".join(row[1][1:]).isalpha())
    return _grid(rows, separator)


def _separator(lines: list[str]) -> str:
    """The mark that most lines have, or else a space."""
    counts = {mark: sum(mark in line for line in lines) for mark in SEPARATORS}
    if not any("\t" in line.strip() for line in lines) and any(re.search("[ ,;|]", line) for line in lines):
        del counts["\t"]  # Tabs that only indent or trail.
    best = max(counts, key=counts.__getitem__)
    return best if 2 * counts[best] >= len(lines) or best in lines[-1].strip() else " "


def _fields(line: str, separator: str) -> list[str]:
    return line.split(None if separator == " " else separator)


def _split(lines: Iterator[tuple[int, str]], separator: str, width: int | None) -> Iterator[Row]:
    """Yield the rows. A line is a comment only if it has not the table's `width`."""
    started = False
    for number, line in lines:
        line = line.strip().replace("\t", " ") if separator == " " else line.rstrip("\r\n")
        first, _, rest = line.partition(separator)
        run = rest[::2]
        if first.isalnum() and rest[1::2] == separator * (len(run) - 1) and run.encode().isalnum():
            started = True
            yield number, [first], run
            continue
        cells = _fields(line, separator)
        if width and re.match("# |##|```" if len(cells) > 1 else "#.|```", line):
            if separator == " " and not started and len(cells) == width + 1:  # NumPy's header.
                cells[:2] = [" ".join(cells[:2])]
            if len(cells) != width or separator not in line:
                continue
        elif '"' in line:
            continued = chain([line + "\n"], (line for _, line in lines))
            try:
                cells = next(csv.reader(continued, delimiter=separator, skipinitialspace=True, strict=True))
            except csv.Error as error:
                raise InputError(f"line {number} has a stray or unclosed quote ({error})") from None
        if separator == "|" and re.fullmatch(r"[-:| ]*---[-:| ]*", line):  # The rule of a Markdown table.
            continue
        if line.strip(" "):
            started = True
            yield number, cells, ""


def _grid(rows: Iterable[Row], separator: str | None) -> Grid:
    numbering, flat = _Numbering(), bytearray()
    lines, widths, width = [], [], 0
    for line, cells, run in rows:
        # Numbers take four bytes each, as the characters of UTF-32 do.
        flat += b"".join(map(numbering.__getitem__, cells)) + run.encode("utf-32-le")
        lines.append(line)
        widths.append(len(cells) + len(run))
        width = max(width, widths[-1])
        if len(lines) * width > MAX_CELLS:
            raise TooLarge(f"it has over {MAX_CELLS:,} cells, which is the limit")
    matrix = np.zeros((len(lines), width), np.min_scalar_type(len(numbering.words)))
    present = ALL if min(widths, default=0) == width else (np.arange(width) < np.array(widths)[:, None]).ravel()
    matrix.ravel()[present] = np.frombuffer(flat, "<u4")
    if not matrix.any():
        raise InputError("it is empty: a class needs at least one concept and one instance")
    values = meanings(numbering.words, decimal_comma=separator not in (",", None))
    return Grid(matrix, np.array(lines), np.array(widths), numbering.words, values, separator)
