"""How a statement of the catalogue is written and checked.

A statement is a generator of `Case`s under `@statement`, or one call of `claim` if it ranges over all small classes.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from exactlearn.claims.findings import Finding, counted, described
from exactlearn.claims.quantities import solved
from exactlearn.claims.refutation import refute
from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.bounds import Number
from exactlearn.core.errors import InputError
from exactlearn.measures.expressions import MeasureLike
from exactlearn.results.result import Result
from exactlearn_solvers.runtime.limits import Limits


@dataclass(frozen=True)
class Case:
    """One instance of a statement: the class, whether the statement `holds` there, and the figures that show it.

    `holds` is None where proved bounds leave it open.
    """

    cls: ConceptClass | None
    holds: bool | None
    note: str = ""


class Values:
    """`value(cls, measure, ...)` solves exactly, and keeps the result as evidence for the next case."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.results: list[Result] = []

    def __call__(self, cls: ConceptClass, measure: MeasureLike, **options: Any) -> Number:
        self.results.append(solved(cls, measure, self.limits, **options))
        return self.results[-1].value


Cases = Callable[[Values], Iterable[Case]]

# Each statement's text, and its check, which takes the limits.
CATALOGUE: dict[str, tuple[str, Callable[[Limits], Finding]]] = {}


def statement(
    name: str, text: str, on: str, asymptotic: bool = False, listed: bool = False
) -> Callable[[Cases], Cases]:
    """Add a generator of cases to the catalogue. The first case to fail refutes it, and if none does it is unrefuted.

    Args:
        name: What `verify` calls it.
        text: The statement as printed.
        on: The range that the cases cover, in words.
        asymptotic: Whether the cases only compare values with an explicit bound, so that at best it is "unknown".
        listed: Whether to show every case's note, as for an asymptotic statement.
    """

    def add(cases: Cases) -> Cases:
        CATALOGUE[name] = text, lambda limits: _check(text, on, asymptotic, listed or asymptotic, cases, Values(limits))
        return cases

    return add


def claim(name: str, text: str, formula: Any, **options: Any) -> None:
    """Add a statement about all small classes.

    Args:
        name: What `verify` calls it.
        text: The statement as printed.
        formula: The claim, as for `refute`.
        options: The range, as for `refute`. Here it ends at four instances by default, and a time limit adds no effort.
    """
    options = {"max_instances": 4, "effort": 1} | options

    def check(limits: Limits) -> Finding:
        return replace(refute(formula, time_limit=limits.remaining, progress=False, **options), statement=text)

    CATALOGUE[name] = text, check


def _check(text: str, on: str, asymptotic: bool, listed: bool, cases: Cases, value: Values) -> Finding:
    count, undecided, notes, refuted = 0, 0, [], None
    for count, case in enumerate(cases(value), 1):
        results, value.results = tuple(value.results), []
        undecided += case.holds is None
        if listed and case.note:
            where = "" if case.cls is None else f"{case.cls.name}: "
            mark = "" if case.holds else " (undecided)" if case.holds is None else " (fails)"
            notes.append(where + case.note + mark)
        if case.holds is not None and not case.holds and refuted is None:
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
    checked = f"on {on} ({counted(count, 'case')})"
    if undecided:
        return Finding("unknown", text, "\n".join([f"the bounds leave {undecided} open {checked}", *notes]))
    summary = f"asymptotic, so not proved; no explicit bound fails {checked}" if asymptotic else f"holds {checked}"
    return Finding("unknown" if asymptotic else "unrefuted", text, "\n".join([summary, *notes]))
