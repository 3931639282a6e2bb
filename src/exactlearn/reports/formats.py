"""A table as text, CSV, Markdown or LaTeX. A name comes out as text, unless it is marked as `Latex`."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from exactlearn.core.bounds import in_full
from exactlearn.core.errors import InputError, one_of
from exactlearn.core.names import printable
from exactlearn.core.writing import require_writable
from exactlearn.matrices.words import as_text

EXTENSIONS = {".txt": "text", ".csv": "csv", ".md": "markdown", ".tex": "latex", ".json": "json"}
FORMATS = tuple(EXTENSIONS.values())
_GREEK = "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi - pi rho varsigma sigma tau"
_GREEK += " upsilon varphi chi psi omega"
_SYMBOLS = {chr(code): name for code, name in enumerate(_GREEK.split(), ord("α")) if name != "-"} | dict(
    zip("ΓΔΘΛΞΠΣΦΨΩ", ["Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Phi", "Psi", "Omega"])
)
_SYMBOLS |= {"≤": "le", "≥": "ge", "≠": "ne", "∧": "wedge", "∨": "vee", "⊕": "oplus", "∪": "cup", "∩": "cap"}
_SYMBOLS |= {"∞": "infty", "ℓ": "ell", "∅": "emptyset", "⊆": "subseteq", "∈": "in", "¬": "neg", "×": "times"}
# These look right under any font encoding, and need no package. A bracket or star could join the \\ before it.
_LATEX = (
    {sign: "\\" + sign for sign in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", '"': r"\texttt{\char34}", "`": r"\textasciigrave{}"}
    | {"[": "{[}", "*": "{*}", "(": "{(}", "–": "--", "—": "---", "’": "'", "‘": "`", "“": "``", "”": "''"}
    | {sign: f"$\\{name}$" for sign, name in _SYMBOLS.items()}
)
_LATEX_ACCENTS = set("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327")


class Latex(str):
    """A cell that is LaTeX already."""


def of_file(path: Any, form: str | None = None) -> str:
    """Return the format to write a file in, after checking that it can be written."""
    file = Path(path)
    if form is None and file.suffix.lower() not in EXTENSIONS:
        raise InputError(f"the extension of {path} chooses the format, and must be one of {', '.join(EXTENSIONS)}")
    require_writable(file)
    return EXTENSIONS[file.suffix.lower()] if form is None else one_of("format", form, FORMATS)


def render(rows: Iterable[Sequence[Any]], form: str) -> str:
    """Write rows, of which the first is the header. The first column is set left and the others right.

    >>> print(render([["class", "mq"], ["a_b", "4..6"]], "markdown"), end="")
    | class |   mq |
    | :---- | ---: |
    | a_b   | 4..6 |
    """
    rows = list(rows)
    texts = [[in_full(cell) for cell in row] for row in rows]
    if form == "csv":
        stream = io.StringIO()
        csv.writer(stream, lineterminator="\n").writerows(map(as_text, row) for row in texts)
        return stream.getvalue()
    texts = [list(map(printable, row)) for row in texts]
    numbers = len(texts[0]) - 1
    if form == "text":
        lines = _aligned(texts, "  ")
    elif form == "markdown":
        header, *body = (list(map(_markdown, row)) for row in texts)
        lines = _aligned([header, [":--", *["--:"] * numbers], *body], " | ")
        lines[1] = " | ".join(rule.replace(" ", "-") for rule in lines[1].split(" | "))
        lines = [f"| {line} |" for line in lines]
    else:
        top, *rest = (line + r" \\" for line in _aligned([list(map(_set, row)) for row in rows], " & "))
        opening = r"\begin{tabular}{l" + "r" * numbers + "}"
        lines = [opening, r"\toprule", top, r"\midrule", *rest, r"\bottomrule", r"\end{tabular}"]
    return "\n".join(lines) + "\n"


def _set(cell: Any) -> str:
    return " ".join(cell.split()) if isinstance(cell, Latex) else latex(printable(in_full(cell)))


def latex(text: str) -> str:
    """Escape text for pdfLaTeX. A sign that it has no glyph for shows as its code point."""
    spelled = "".join(_LATEX.get(sign) or _latex_letter(sign) for sign in unicodedata.normalize("NFC", text))
    return re.sub("-(?=-)", "-{}", spelled) if "--" in text else spelled


def _latex_letter(sign: str) -> str:
    parts = unicodedata.normalize("NFD", sign)
    accented = parts[0].isascii() and ord(sign) < 0x180 and set(parts[1:]) <= _LATEX_ACCENTS
    return sign if accented or sign in "ßøØæÆœŒłŁ°±²³¹µ·" else f"{{[}}U+{ord(sign):04X}]"


def _markdown(text: str) -> str:
    """An underscore inside a word is plain text already."""
    escaped = re.sub(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])", lambda sign: "\\" + sign[0], text)
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _aligned(rows: list[list[str]], separator: str) -> list[str]:
    """Only the layout is tabulate's. It would read a name such as 1e3 as a number, and it escapes too little."""
    from tabulate import simple_separated_format, tabulate

    sides = ["left"] + ["right"] * (len(rows[0]) - 1)
    style = simple_separated_format(separator)
    return tabulate(rows, tablefmt=style, colalign=sides, disable_numparse=True, preserve_whitespace=True).split("\n")
