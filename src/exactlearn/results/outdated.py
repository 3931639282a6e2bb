"""Removing a saved certificate that would pass for the proof of a newer result."""

import warnings
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from exactlearn.certificates.certificate import Certificate
from exactlearn.certificates.checker import FORMATS
from exactlearn.certificates.questions import question
from exactlearn.core.bounds import Bounds
from exactlearn.core.errors import InputError
from exactlearn.core.writing import begins_with
from exactlearn.results.result import Result
from exactlearn_solvers.runtime.limits import LimitReached, Limits

# How `Certificate.save` begins a file. No other file is ever removed.
STAMPS = [f'{{"format":{version},"measure":' for version in FORMATS]
NO_QUESTION = {"format", "names", "value", "lower", "upper", "strategy", "adversary", "symmetries"}
NO_QUESTION |= {"lower_proof", "upper_proof"}
TABULATING_SECONDS = 10.0


def discard(file: Path, result: Result | None = None) -> None:
    """Remove the certificate at `file`, unless it states the bounds of `result` or tighter ones."""
    try:
        is_ours = any(begins_with(file, stamp) for stamp in STAMPS)
        if is_ours and not (result is not None and _covers(file, result)):
            file.unlink()
            warnings.warn(f"removed {file}, an earlier certificate that does not prove this result", stacklevel=2)
    except OSError as error:
        warnings.warn(f"{file} is not from this result, and cannot be removed: {error.strerror}", stacklevel=2)


def _covers(file: Path, result: Result) -> bool:
    problem, limits = replace(result.problem), Limits(TABULATING_SECONDS)
    try:
        old = Certificate.load(file).document
        if not problem.measure.has_certificate:
            return False
        proved = Bounds(Fraction(old["lower"]), Fraction(old["upper"]))
        if (proved & result).bounds != proved.bounds:
            return False
        asked = question(problem, limits)
    except (InputError, LimitReached, MemoryError, KeyError, TypeError, ValueError, ArithmeticError):
        return False
    return all(old.get(field) == asked.get(field) for field in (old.keys() | asked.keys()) - NO_QUESTION)
