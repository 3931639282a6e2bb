"""Running the checker on a document or a file, with the library's verdicts and errors."""

import json
import os
from numbers import Real
from typing import Any

from exactlearn.certificates import checker, readable
from exactlearn.core.errors import InputError
from exactlearn.core.verdict import Verdict

SUBJECT = "the proof in the certificate"

DocumentOrPath = dict[str, Any] | str | os.PathLike[str]


class Unaccepted(Verdict):
    """A verdict on a proof that failed or was cut short. It says nothing of the claim, which may still be true."""

    def _parts(self) -> tuple[str, str, str]:
        return "rejected" if self.status == "refuted" else self.status, self.detail, ""


def judge(
    source: DocumentOrPath, time_limit: float | None, memory_limit: float | None, progress: bool
) -> tuple[Verdict, checker.Proof | None]:
    """Return the verdict, and the proof if it is valid."""
    _require_amount("the time limit", time_limit)
    _require_amount("the memory limit", memory_limit)
    seconds = None if time_limit is None else float(time_limit)
    try:
        proof = checker.verify(_bytes(source), seconds, memory_limit, progress)
    except checker.Rejected as complaint:
        return Unaccepted("refuted", SUBJECT, str(complaint), str(complaint)), None
    except (checker.Stopped, MemoryError) as stop:
        return Unaccepted("unknown", SUBJECT, str(stop) or "the memory ran out"), None
    return Verdict("proved", proof.statement), proof


def explain(
    source: DocumentOrPath, max_lines: int | None, *, time_limit: float | None = None, memory_limit: float | None = None
) -> tuple[Verdict, str]:
    """Return the verdict, and a text that states it and goes on with `max_lines` of each side of a valid proof."""
    _require_amount("max_lines", max_lines)
    verdict, proof = judge(source, time_limit, memory_limit, progress=True)
    if proof is None or max_lines == 0:
        return verdict, str(verdict)
    return verdict, f"{verdict}\n\n{readable.text(proof, max_lines)}"


def as_json(document: dict[str, Any]) -> str:
    return json.dumps(document, separators=(",", ":"), check_circular=False)


def read(path: str | os.PathLike[str]) -> bytes:
    try:
        return checker.read(path)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None


def _require_amount(what: str, amount: object) -> None:
    if amount is not None and not (isinstance(amount, Real) and float(amount) >= 0):
        raise InputError(f"{what} must be a number, zero or more, not {amount!r}")


def _bytes(source: DocumentOrPath) -> bytes:
    """A document goes through the reader too, so that it gets the same verdict as its file."""
    if isinstance(source, str | os.PathLike):
        return read(source)
    try:
        return as_json(source).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise checker.Rejected(f"the certificate is not JSON: {error}") from None
