"""A certificate in memory."""

import os
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

from exactlearn.certificates import checker, readable
from exactlearn.certificates.verdicts import as_json, explain, read
from exactlearn.core.errors import InputError
from exactlearn.core.writing import write

DISPLAY_LINES = 200
DISPLAY_SECONDS = 5


@dataclass(frozen=True, repr=False)
class Certificate:
    """A proof of both bounds of a result.

    Args:
        document: The JSON object that docs/certificates.md specifies.
    """

    document: dict[str, Any]

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Certificate":
        """Open a saved certificate. Only `check` tells whether its proof is right.

        Args:
            path: The file that `save` wrote.
        """
        try:
            return Certificate(checker.parse(read(path)))
        except checker.Rejected as complaint:
            raise InputError(f"{path} is not a certificate: {complaint}") from None

    def to_json(self) -> str:
        """The document as compact JSON."""
        return as_json(self.document)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the JSON. A file of that name is replaced only once the new one is whole.

        Args:
            path: The file to write.
        """
        try:
            write({Path(path): self.to_json() + "\n"})
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from None

    def to_lean(
        self,
        folder: str | os.PathLike[str],
        *,
        compiled: bool = False,
        by_name: bool = True,
        time_limit: float | None = None,
    ) -> str:
        """Write a Lean project that proves the bounds, and return the statement of its theorem `result`.

        Writing needs no Lean. `lake build` in the folder checks the theorem.

        Args:
            folder: Where to write. Only what an earlier export wrote there, and nobody changed, is replaced.
            compiled: Check by compiled code, which is faster, and adds Lean's compiler to what is trusted.
            by_name: Name the family, if the Lean library defines it. Otherwise the theorem shows the matrix.
            time_limit: Seconds for checking the certificate and translating it. The default is at least 120.
        """
        from exactlearn.certificates.lean.exporting import export

        return export(self.document, folder, compiled, by_name, time_limit).statement

    def text(self, max_lines: int | None = readable.MAX_LINES, *, time_limit: float | None = None) -> str:
        """Check the proof, and give it in words.

        Args:
            max_lines: Where each of its two sides is cut. None gives all, and 0 only the verdict.
            time_limit: Seconds for both. The default is 10, and 200 more per MB of the JSON.
        """
        return explain(self.document, max_lines, time_limit=time_limit)[1]

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        measure, lower, upper = map(self.document.get, ("measure", "lower", "upper"))
        value = lower if lower == upper else f"in {lower}..{upper}"
        return f"<Certificate that {measure} is {value}>"

    def _repr_html_(self) -> str:
        verdict, _, proof = self.text(DISPLAY_LINES, time_limit=DISPLAY_SECONDS).partition("\n\n")
        folded = f"<details><summary>The proof in words</summary><pre>{escape(proof)}</pre></details>"
        return f"<p>{escape(verdict)}</p>{folded if proof else ''}"
