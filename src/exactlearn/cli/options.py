"""Options that several commands share."""

import re
from fractions import Fraction
from typing import Annotated

from typer import Option

from exactlearn.core.errors import InputError

Eps = Annotated[str | None, Option(help="Learn only to within this share of the instances, such as 0.1 or 1/3.")]
Goal = Annotated[str, Option(help="What --eps bounds: hypothesis or diameter.")]
Engine = Annotated[str, Option(help="auto, search, sat or z3.")]
TimeLimit = Annotated[float | None, Option(help="Seconds, after which the proved bounds are reported.")]
MemoryLimit = Annotated[str | None, Option(help="Bytes, or a size such as 500M or 8G. The default is 1.5G.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Compiled = Annotated[bool, Option("--compiled", help="In Lean, check by compiled code, and trust its compiler.")]
Seed = Annotated[int, Option(help="The seed of the random choices.")]


def bytes_of(size: str | None) -> int | None:
    """Read a `MemoryLimit`.

    >>> bytes_of("1.5k")
    1536
    """
    if size is None:
        return None
    if not (match := re.fullmatch(r"(\d+(?:\.\d+)?(?:e\d\d?)?) *([kmgt]?)i?b?", size.strip().lower())):
        raise InputError(f"the memory limit must be a size such as 500M or 8G, not {size!r}")
    return int(Fraction(match[1]) * 1024 ** " kmgt".index(match[2] or " "))
