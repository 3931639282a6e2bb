"""How a statement of the catalogue is written and checked.

A statement is a generator of `Case`s under `@statement`, or one call of `claim` if it ranges over all small classes.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from exactlearn.claims.findings import Finding, described
from exactlearn.claims.quantities import solved
from exactlearn.claims.refutation import refute
from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.errors import InputError
from exactlearn.results.result import Result
from exactlearn_solvers.runtime.limits import Limits


@dataclass(frozen=True)
class Case:
    """One instance of a statement: the class, whether the statement `holds` there, and the figures that show it."""

    cls: ConceptClass | None
    holds: bool
    note: str = ""


class Values:
    """`value(cls, measure, ...)` solves exactly, and keeps the result as evidence for the next case."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.results: list[Result] = []

    def __call__(self, cls: ConceptClass, measure: str, **options: Any) -> int:
        self.results.append(solved(cls, measure, self.limits, **options))
        return int(self.results[-1].value)


Cases = Callable[[Values], Iterable[Case]]

# Each statement's text, and its check, which takes the limits.
CATALOGUE: dict[str, tuple[str, Callable[[Limits], Finding]]] = {}


def statement(
    name: str, text: str, on: str, asymptotic: bool = False, listed: bool = False
) -> Callable[[Cases], Cases]:
    """Add a statement, with its `text` as printed, that is checked `on` a range. The first case to fail refutes it.

    If none fails it is unrefuted, or unknown if asymptotic: then its cases compare exact values with an explicit bound.
    Every case's note is shown for those, and where `listed` is set.
    """

    def add(cases: Cases) -> Cases:
        CATALOGUE[name] = text, lambda limits: _check(text, on, asymptotic, listed or asymptotic, cases, Values(limits))
        return cases

    return add


def claim(name: str, text: str, formula: Any, **options: Any) -> None:
    """Add a statement about all small classes. `formula` and `options` are as for `refute`."""

    def check(limits: Limits) -> Finding:
        return replace(refute(formula, time_limit=limits.remaining, progress=False, **options), statement=text)

    CATALOGUE[name] = text, check


def _check(text: str, on: str, asymptotic: bool, listed: bool, cases: Cases, value: Values) -> Finding:
    count, notes, refuted = 0, [], None
    for count, case in enumerate(cases(value), 1):
        results, value.results = tuple(value.results), []
        if listed and case.note:
            where = "" if case.cls is None else f"{case.cls.name}: "
            notes.append(where + case.note + " (fails)" * (not case.holds))
        if not case.holds and refuted is None:
            refuted = Finding(
                "refuted", text, described(case.cls, results, "" if listed else case.note), case.cls, results
            )
            if not listed:
                break
        value.limits.check(f"{count:,} cases of: {text}"[:70])
    if refuted is not None:
        return replace(refuted, detail="\n".join([refuted.detail, *notes]))
    if not count:
        raise InputError(f"the statement {text!r} has no cases")
    checked = f"on {on} ({count:,} case{'s' * (count > 1)})"
    summary = f"asymptotic, so not proved; no explicit bound fails {checked}" if asymptotic else f"holds {checked}"
    return Finding("unknown" if asymptotic else "unrefuted", text, "\n".join([summary, *notes]))
