"""Options that the commands about learners share."""

import os
import re
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from exactlearn.core.errors import InputError

Weights = Annotated[str | None, Option(metavar="LIST", help="A weight per instance, such as 1,2,1/2, or a file.")]
Prior = Annotated[str | None, Option(metavar="LIST", help="A chance per concept of being the target, or a file.")]
Error = Annotated[str | None, Option(help="Accept a proposal that errs on less weight, such as 0.1.")]
Delta = Annotated[str | None, Option(help="With --eps: stop after the rounds that suffice with probability 1 - delta.")]
Tolerance = Annotated[str | None, Option(help="Prove bounds on each mean that are this close, such as 0.01.")]


def refuse(what: str, **options: Any) -> None:
    """Raise an error if any of these options was given."""
    for option, value in options.items():
        if value is not None:
            raise InputError(f"--{option} does not apply to {what}")


def numbers(text: str | None) -> list[str] | None:
    """Split a list that is typed, or kept in a file.

    >>> numbers("[1, 2; 1/2]")
    ['1', '2', '1/2']
    """
    if text is None:
        return None
    if os.path.isfile(text):
        text = Path(text).read_text("utf-8-sig", "replace")
    elif re.search(r"\.[a-zA-Z]{2,}$", text):
        raise InputError(f"there is no file {text}")
    if re.search(r"\d,\d", text) and re.search(r"\d\s*[;\t\n]\s*\d", text):
        raise InputError("give one row or one column of numbers, with a point and not a comma before decimals")
    return re.findall(r"[^\s,;\[\]()\"]+", text)
