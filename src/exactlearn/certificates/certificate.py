"""A certificate in memory."""

import json
import os
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

from exactlearn.certificates import checker, readable
from exactlearn.core.errors import InputError
from exactlearn.core.writing import write

DISPLAY_LINES, DISPLAY_SECONDS = 200, 5


@dataclass(frozen=True, repr=False)
class Certificate:
    """A proof of both bounds of a result. `document` is the JSON object that docs/certificates.md specifies."""

    document: dict[str, Any]

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Certificate":
        """Open a saved certificate. Only `check` tells whether its proof is right."""
        try:
            return Certificate(checker.parse(read(path)))
        except checker.Rejected as complaint:
            raise InputError(f"{path} is not a certificate: {complaint}") from None

    def to_json(self) -> str:
        return json.dumps(self.document, separators=(",", ":"), check_circular=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the JSON. A file of that name is replaced only once the new one is whole."""
        try:
            write({Path(path): self.to_json() + "\n"})
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from None

    def text(self, max_lines: int | None = readable.MAX_LINES, *, time_limit: float | None = None) -> str:
        """Check the proof, and give it in words. Each of its two sides is cut at `max_lines`."""
        from exactlearn.certificates.checking import explain

        return explain(self, max_lines, time_limit=time_limit)[1]

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        measure, lower, upper = map(self.document.get, ("measure", "lower", "upper"))
        return f"<Certificate that {measure} is {lower if lower == upper else f'in {lower}..{upper}'}>"

    def _repr_html_(self) -> str:
        verdict, _, proof = self.text(DISPLAY_LINES, time_limit=DISPLAY_SECONDS).partition("\n\n")
        folded = f"<details><summary>The proof in words</summary><pre>{escape(proof)}</pre></details>"
        return f"<p>{escape(verdict)}</p>{folded if proof else ''}"


def read(path: str | os.PathLike[str]) -> bytes:
    try:
        return checker.read(path)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
