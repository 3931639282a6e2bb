"""The answer to a yes-or-no question."""

from dataclasses import dataclass
from html import escape
from typing import Any, Literal


@dataclass(frozen=True)
class Verdict:
    """Whether `statement` holds. A verdict is truthy when proved or unrefuted.

    "unrefuted" means that a range holds no counterexample, and the first line of `detail` is that range. Otherwise
    `detail` says why the statement fails or stays open. `witness` is the counterexample, if any.
    """

    status: Literal["proved", "unrefuted", "refuted", "unknown"]
    statement: str
    detail: str = ""
    witness: Any = None

    def __bool__(self) -> bool:
        return self.status in ("proved", "unrefuted")

    def _parts(self) -> tuple[str, str, str]:
        """The word that is shown first, the rest of that line, and the lines below."""
        if self.status != "unrefuted":
            return self.status, self.statement, self.detail
        checked, _, rest = self.detail.partition("\n")
        return self.status, f"{self.statement} [{checked}]", rest

    def __str__(self) -> str:
        word, headline, rest = self._parts()
        return f"{word}: {headline}" + (f"\n{rest}" if rest else "")

    def _repr_html_(self) -> str:
        word, headline, rest = self._parts()
        return f"<p><b>{word}</b>: {escape(headline)}</p>" + (f"<pre>{escape(rest)}</pre>" if rest else "")
