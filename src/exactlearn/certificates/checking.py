"""`check`: the standalone checker behind the library's interface."""

import os
from numbers import Real
from typing import Any

from exactlearn.certificates import checker, readable
from exactlearn.certificates.certificate import Certificate, read
from exactlearn.core.errors import InputError
from exactlearn.core.verdict import Verdict

SUBJECT = "the proof in the certificate"


class Unaccepted(Verdict):
    """A verdict on a proof that failed or was cut short. It says nothing of the claim, which may still be true."""

    def _parts(self) -> tuple[str, str, str]:
        return "rejected" if self.status == "refuted" else self.status, self.detail, ""


def check(
    certificate: Any, *, time_limit: float | None = None, memory_limit: float | None = None, progress: bool = True
) -> Verdict:
    """Check a `Certificate`, its document, or the path of one. A rejection is "refuted", and names the place.

    At a limit the status is "unknown". The limits are in seconds and bytes, and by default grow with the file.

    >>> import exactlearn as el
    >>> el.check(el.solve(el.families.parities(3), "cs_min").certificate()).status
    'proved'
    """
    return _checked(certificate, time_limit, memory_limit, progress)[0]


def explain(
    certificate: Any, max_lines: int | None, *, time_limit: float | None = None, memory_limit: float | None = None
) -> tuple[Verdict, str]:
    """Return the verdict, and a text that states it and goes on with `max_lines` of each side of a valid proof."""
    _require_amount("max_lines", max_lines)
    verdict, proof = _checked(certificate, time_limit, memory_limit, True)
    if proof is None:
        return verdict, str(verdict)
    return verdict, str(verdict) if max_lines == 0 else f"{verdict}\n\n{readable.text(proof, max_lines)}"


def _checked(certificate: Any, seconds: Any, memory: Any, progress: bool) -> tuple[Verdict, checker.Proof | None]:
    _require_amount("the time limit", seconds)
    _require_amount("the memory limit", memory)
    try:
        proof = checker.verify(_bytes(certificate), None if seconds is None else float(seconds), memory, progress)
    except checker.Rejected as complaint:
        return Unaccepted("refuted", SUBJECT, str(complaint), str(complaint)), None
    except (checker.Stopped, MemoryError) as stop:
        return Unaccepted("unknown", SUBJECT, str(stop) or "the memory ran out"), None
    return Verdict("proved", proof.statement), proof


def _require_amount(what: str, amount: Any) -> None:
    if amount is not None and not (isinstance(amount, Real) and float(amount) >= 0):
        raise InputError(f"{what} must be a number, zero or more, not {amount!r}")


def _bytes(certificate: Any) -> bytes:
    """A certificate in memory goes through the reader too, so that it gets the same verdict as its file."""
    if isinstance(certificate, str | os.PathLike):
        return read(certificate)
    if not isinstance(certificate, Certificate | dict):
        raise InputError(f"check takes a certificate or the path of one, not a {type(certificate).__name__}")
    try:
        return (Certificate(certificate) if isinstance(certificate, dict) else certificate).to_json().encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise checker.Rejected(f"the certificate is not JSON: {error}") from None
