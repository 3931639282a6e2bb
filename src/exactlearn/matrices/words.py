"""What the text of a cell means."""

import re
import unicodedata
from collections.abc import Hashable, Sequence
from decimal import Decimal
from typing import Any

# A leading zero makes a word, so that 01 and 1 stay apart.
NUMBER = re.compile(r"[-+]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,3})?")
WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")
DECIMAL_COMMA = re.compile(r"[-+]?[0-9]+,(?![0-9]{3}$)[0-9]+([eE][-+]?[0-9]+)?")  # 1,234 may be a thousand.
MISSING = re.compile(r"|\?|na|n/a|<na>|-?nan|nat|null|#(n/a|div/0!|value!|ref!|name\?|num!|null!)", re.IGNORECASE)
MAX_DIGITS = 99  # A longer run of digits is a word, such as a row of labels.
BOOLEANS = {"true": True, "false": False}
ANSWERS = ("yes", "no")
PLAIN_WORDS = {*BOOLEANS, *ANSWERS}
FORMULA_SIGNS = ("=", "+", "-", "@", "\t", "\r")


def cleaned(text: str) -> str:
    """Undo `as_text`, and drop the differences that nobody can see."""
    text = unicodedata.normalize("NFC", text).strip()
    return text[1:] if text[:1] == "'" and text.lstrip("'").startswith(FORMULA_SIGNS) else text


def as_text(text: str) -> str:
    """Keep a spreadsheet from running a CSV cell as a formula.

    >>> as_text("=1+1"), as_text("-1"), cleaned(as_text("=1+1"))
    ("'=1+1", '-1', '=1+1')
    """
    risky = len(text) > 1 and text.lstrip("'").startswith(FORMULA_SIGNS) and not NUMBER.fullmatch(text)
    return "'" + text if risky else text


def meanings(words: Sequence[str], decimal_comma: bool = False) -> list[Any]:
    """Turn the words that spell numbers or booleans into them. Different numbers stay different.

    >>> meanings(["1.0e+00", "0.5", "TRUE", "01", "red"])
    [1, 0.5, True, '01', 'red']
    """
    values = [_meaning(word, decimal_comma) for word in words]
    exact = {value for value in values if isinstance(value, Decimal)}
    rounded = {float(value) for value in exact}
    if len(rounded) < len(exact) or any(number.is_integer() for number in rounded):
        return values
    return [float(value) if isinstance(value, Decimal) else value for value in values]


def _meaning(word: str, decimal_comma: bool) -> Any:
    if len(word) > MAX_DIGITS or ("A" <= word < "{" and word.lower() not in PLAIN_WORDS):
        return word
    if WHOLE.fullmatch(word):
        return int(word)
    spelled = word if word.isascii() else unicodedata.normalize("NFKC", word).replace("−", "-")
    if decimal_comma and DECIMAL_COMMA.fullmatch(spelled):
        spelled = spelled.replace(",", ".")
    if not NUMBER.fullmatch(spelled):
        return BOOLEANS.get(word.lower(), word.lower() if word.lower() in ANSWERS else word)
    number = Decimal(spelled)
    return int(number) if number == int(number) else number


def is_word(value: Any) -> bool:
    """Whether a value could be a name. Blanks, numbers, booleans, yes and no are plainly labels."""
    return isinstance(value, str) and value not in ("", *ANSWERS)


def counts_up(values: Sequence[Any]) -> bool:
    """Whether these are 0, 1, 2, ... or 1, 2, 3, ..., as programs number rows and columns."""
    if not values or type(values[0]) is not int or values[0] not in (0, 1):
        return False
    return list(values) == list(range(values[0], values[0] + len(values)))


def is_series(values: Sequence[Any], labels: set[Any]) -> bool:
    """Whether these are one word with a running number, as people name things, and no label is made so.

    >>> is_series(["x1", "x2"], {"red"}), is_series(["x1", "y2"], {"red"}), is_series(["x1", "x2"], {"x7"})
    (True, False, False)
    """
    if len(values) < 2 or not (first := re.fullmatch(r"(.*[^\W\d].?)([01])", str(values[0]))):
        return False
    stem, start = first[1], int(first[2])
    if any(str(label).startswith(stem) for label in labels):
        return False
    return all(value == f"{stem}{number}" for number, value in enumerate(values, start))


def as_names(words: Sequence[str]) -> list[Hashable]:
    """Make names that differ: numbers if all are, and a repeated name gets (2), (3), ..."""
    if len(taken := set(words)) == len(words):
        return list(map(int if all(map(WHOLE.fullmatch, words)) else str, words))
    uses = dict.fromkeys(words, 0)
    names: list[Hashable] = []
    for word in words:
        name = word
        uses[word] += 1
        while uses[word] > 1 and (name := f"{word} ({uses[word]})") in taken:
            uses[word] += 1
        names.append(name)
    return names
