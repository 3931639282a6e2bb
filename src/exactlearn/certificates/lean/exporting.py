"""From a certificate to a Lean project."""

import os
from pathlib import Path
from typing import Any

from exactlearn.certificates import checker
from exactlearn.certificates.lean import claims, project
from exactlearn.certificates.verdicts import judge
from exactlearn.core.errors import InputError
from exactlearn.core.paths import FilePath
from exactlearn.measures.measure import Measure
from exactlearn_solvers.runtime.limits import LimitReached

DEFAULT_SECONDS = 120  # Without symmetry a proof can be far longer than its certificate.


def prepare(folder: Path, measure: Measure) -> list[Path]:
    """Refuse, before a solve, what could not be exported after it. Return the paths that an export writes."""
    claims.require_known({"measure": measure.name, **measure.parameters})
    project.require_free(folder)
    return [folder, *project.files(folder)]


def export(
    document: dict[str, Any], folder: FilePath, compiled: bool, by_name: bool = True, time_limit: float | None = None
) -> claims.Theorem:
    """Check the certificate, so that a wrong one is refused here and not after a long build, and write its project."""
    if not isinstance(folder, str | os.PathLike):
        raise InputError(f"a folder is given by its path, not by a {type(folder).__name__}")
    path = Path(folder).expanduser()
    if isinstance(document.get("measure"), str):
        claims.require_known(document)
    project.require_free(path)
    verdict, proof = judge(document, time_limit, None, progress=True)
    if proof is None:
        if verdict.status == "unknown":
            raise LimitReached(verdict.detail)
        raise InputError(f"the certificate is rejected: {verdict.detail}")
    meter = proof.game.meter
    meter.place = "the translation to Lean"
    if time_limit is None:
        meter.seconds = max(meter.seconds, DEFAULT_SECONDS)
    try:
        theorem = claims.theorem(document, proof.game, compiled, by_name)
    except checker.Stopped as stop:
        raise LimitReached(str(stop)) from None
    project.save(theorem, path)
    return theorem


def report(theorem: claims.Theorem, folder: Path) -> str:
    return f"`lake build` in {folder} checks\ntheorem result : {theorem.statement}\n{theorem.trust}"
