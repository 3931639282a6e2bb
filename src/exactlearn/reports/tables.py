"""`table`: many classes by many measures."""

import hashlib
import json
import re
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from concurrent.futures import Executor
from contextlib import ExitStack, suppress
from copy import copy
from dataclasses import replace
from fractions import Fraction
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from exactlearn import families
from exactlearn.classes.concept_class import ConceptClass, as_class
from exactlearn.core import arguments
from exactlearn.core.errors import InputError, Interrupted, NotSaved, one_of
from exactlearn.core.stopping import keeping, reason_of
from exactlearn.core.writing import require_apart, write
from exactlearn.jobs.store import LAST_WAIT_SECONDS, Entry, Key, Store
from exactlearn.jobs.workers import Workers
from exactlearn.measures import expressions
from exactlearn.measures.expressions import MeasureLike
from exactlearn.measures.objectives.mean import Mean, Prior
from exactlearn.measures.problem import Problem
from exactlearn.reports import formats
from exactlearn.reports.cells import Cell, Outcome, Solver
from exactlearn.reports.notation import of_class, of_measure
from exactlearn.results.outdated import discard
from exactlearn.results.result import Result
from exactlearn.results.solving import ENGINES
from exactlearn_solvers.runtime.limits import LimitReached, Limits

if TYPE_CHECKING:
    import pandas as pd

MAX_LISTED = 30


def table(
    classes: Any,
    measures: MeasureLike | Iterable[MeasureLike] | Mapping[str, MeasureLike],
    *,
    n: Iterable[Any] | None = None,
    distance: Any = None,
    prior: Any = None,
    eps: float | Fraction | str | None = None,
    goal: str = "hypothesis",
    engine: str = "auto",
    time_limit: float | None = None,
    memory_limit: int | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    executor: Executor | None = None,
    store: str | Path | None = None,
    certificates: str | Path | None = None,
    output: str | Path | None = None,
    notation: bool = False,
    latex: Mapping[str, str] | None = None,
    progress: bool = True,
) -> "pd.DataFrame":
    """Return a DataFrame with a row per class and a column per measure.

    A cell is an int or a `Fraction`. One that a limit stops holds its proved bounds as text, such as "4..6".
    Ctrl-C raises `Interrupted`, whose `result` is the table so far.

    Args:
        classes: A list of classes, matrices, texts such as "monomials:1..4" or functions, or a dict from names to them.
        measures: The columns: expressions such as "mq", `QueryModel`s of your own, or a dict from titles to them.
        n: The values at which each function among the classes is called, for a row each.
        distance: For a contrastive measure: a name, a matrix, a function or a graph. By default each class's own.
        prior: For each `mean` among the measures: a positive weight per concept, as a list or by name.
        eps: Learn only to within this share of the instances, such as 0.1 or "1/3". By default, exactly.
        goal: What `eps` bounds: the error of a "hypothesis" from the class, or the "diameter" of what remains.
        engine: "auto", "search", "sat" or "z3", as for `solve`.
        time_limit: Seconds for each cell.
        memory_limit: Bytes for each cell. By default 1.5 GB.
        jobs: How many processes to use.
        scheduler: The address of a Dask cluster to run on.
        executor: A `concurrent.futures` executor to run on.
        store: A SQLite file that keeps the cells for later runs. One that fails on the way gives a warning.
        certificates: A folder to fill with the certificates of the exact cells.
        output: A .txt, .csv, .md, .tex or .json file to write. If that fails, `NotSaved` has the table as `result`.
        notation: Whether a .tex file names measures and families in the papers' notation.
        latex: For a .tex file, a dict from names of rows or columns to the LaTeX that stands for them.
        progress: Whether to show the count on stderr, once two seconds have passed.

    >>> table("monomials:1..3", ["mq", "sd"]).to_dict("list")
    {'mq': [2, 4, 7], 'sd': [1, 2, 2]}
    """
    sheet = Sheet([(cls, distance) for cls in _classes(classes, _values(n, classes))], measures, eps, goal, prior)
    form = None if output is None else formats.of_file(output)
    sheet.typeset(form, notation, latex or {})
    sheet.require_apart(store, certificates, output)
    with keeping(sheet.to_frame) as stop:
        solver = checked_solver(engine, time_limit, memory_limit)
        sheet.fill(solver, Workers(jobs, scheduler, executor), store, certificates, progress)
    if stop.reason:  # Each cell minds its own limits, so the table as a whole has failed.
        raise LimitReached(stop.reason)
    if form is not None:
        sheet.write(output, form)
    return sheet.to_frame()


def checked_solver(engine: str, time_limit: float | None, memory_limit: int | None) -> Solver:
    limits = arguments.limits(time_limit, memory_limit)
    return Solver(one_of("engine", engine, ENGINES), None if time_limit is None else limits.seconds, limits.memory)


def _values(n: Any, classes: Any) -> list[Any] | None:
    if n is None:
        return None
    entries = classes.values() if isinstance(classes, Mapping) else classes
    if isinstance(entries, Iterator) or any(map(callable, entries if isinstance(entries, Collection) else [entries])):
        return list(n) if isinstance(n, Iterable) else [n]
    raise InputError("n goes with a function from n to a class, and none is among the classes")


def _grown(make: Callable[[Any], Any], name: str, values: list[Any] | None) -> list[ConceptClass]:
    if values is None:
        raise InputError(f"{name} is a function, so give the values to call it with, as in n=range(1, 5)")
    return [_renamed(_classes([make(value)]), f"{name}:{value}") for value in values]


def _classes(given: Any, values: list[Any] | None = None) -> list[ConceptClass]:
    classes: list[ConceptClass] = []
    if isinstance(given, Mapping):
        for name, entry in given.items():
            classes += _grown(entry, str(name), values) if callable(entry) else [_renamed(_classes([entry]), str(name))]
        return classes
    alone = isinstance(given, str | ConceptClass) or np.ndim(given if hasattr(given, "shape") else 0) == 2
    for entry in [given] if alone or not hasattr(given, "__iter__") else given:
        if isinstance(entry, str):
            classes += families.parse(entry)
        elif callable(entry):
            classes += _grown(entry, getattr(entry, "__name__", "f").replace("<lambda>", "f"), values)
        else:
            classes.append(as_class(entry))
    return classes


def _renamed(classes: list[ConceptClass], name: str) -> ConceptClass:
    if len(classes) != 1:
        raise InputError(f"the name {name!r} is given to {len(classes)} classes")
    cls = copy(classes[0])
    cls.name = name
    return cls


class Sheet:
    """The cells of a table, for pairs of a class and its distance. All arguments are checked before any work."""

    def __init__(
        self, classes: list[tuple[ConceptClass, Any]], measures: Any, eps: Any, goal: str, prior: Any = None
    ) -> None:
        columns = [(title, expressions.measure_of(measure)) for title, measure in expressions.titled(measures)]
        if not classes or not columns:
            raise InputError("a table needs at least one class and one measure")
        if prior is not None:
            if not any(isinstance(measure, Mean) for _, measure in columns):
                raise InputError("a prior applies to a mean, such as mean(mq), and this table has none")
            prior = Prior.of(prior)
            columns = [
                (title or str(m), expressions.measure_of(m, prior=prior)) if isinstance(m, Mean) else (title, m)
                for title, m in columns
            ]
        self.rows = [[Cell(Problem.of(cls, m, distance, eps, goal)) for _, m in columns] for cls, distance in classes]
        self.cells = [cell for row in self.rows for cell in row]
        self.names = [cls.name for cls, _ in classes]
        self.measures = [title or str(measure) for title, measure in columns]
        if twice := [name for name in self.measures if self.measures.count(name) > 1]:
            raise InputError(f"the measure {twice[0]} is listed twice; if they differ, give them titles in a dict")
        self._header, self._stubs = ["class", *self.measures], self.names
        self._store: Store | None = None
        self._keys: dict[int, Key] = {}
        self._done = 0

    def typeset(self, form: str | None, notation: bool, latex: Mapping[str, str]) -> None:
        """Set names in the papers' notation, and those in `latex` as given. A user's own titles stay text."""
        if (notation or latex) and form != "latex":
            raise InputError("notation and latex apply only to a table in LaTeX, such as a .tex file")
        if not isinstance(latex, Mapping):
            raise InputError("latex must be a dict from names of rows or columns to LaTeX")
        shown: dict[str, str] = {}
        if notation:
            problems = [cell.problem for cell in self.cells]
            shown |= {problem.cls.name: of_class(problem.cls) for problem in problems}
            shown |= {str(problem.measure): of_measure(problem.measure) for problem in problems}
        shown |= {self._named(str(name)): str(text) for name, text in latex.items()}
        self._header, self._stubs = (
            [formats.Latex(shown[name]) if name in shown else name for name in names]
            for names in (self._header, self._stubs)
        )

    def _named(self, given: str) -> str:
        """The row or column that is meant. A measure may be spelled in any way."""
        names = ["class", *self.measures, *self.names]
        if given in names:
            return given
        with suppress(InputError):
            if (name := str(expressions.measure_of(given))) in self.measures:
                return name
        raise InputError(f"no row or column is named {given!r}; choose from {', '.join(names[:MAX_LISTED])}")

    def require_apart(self, store: Any, certificates: Any, output: Any, inputs: Iterable[Any] = ()) -> None:
        """Refuse to write any of the table's files over another, or over an input."""
        proofs = [] if certificates is None else [certificates, *self._certificate_files(Path(certificates))]
        read = {file for cell in self.cells for file in cell.problem.measure.files}
        require_apart([store and Path(store).expanduser(), output, *proofs], [*inputs, *read])

    def fill(self, solver: Solver, workers: Workers, store: Any, certificates: Any, progress: bool) -> None:
        """Solve the cells, then certify the exact ones. Whatever stops this leaves each cell with what it has."""
        with ExitStack() as stack:
            if certificates is not None:
                Path(certificates).mkdir(parents=True, exist_ok=True)
            if store is not None:
                self._store = Store(store)
                stack.callback(self._store.close)
            if certificates is not None:
                stack.callback(self._discard_outdated, Path(certificates))
            clock = stack.enter_context(Limits(progress=progress))
            stack.enter_context(workers)
            if workers.local:
                solver = replace(solver, report=lambda status: clock.check(status and f"{self._status()}; {status}"))
            self._solve(solver, workers, clock)
            if certificates is not None:
                self._certify(solver, workers, clock, Path(certificates))
        if self.store_failure:
            warnings.warn(f"some cells were not stored: {self.store_failure}", stacklevel=3)
        for cell in self.cells:
            if cell.outcome.note:
                warnings.warn(f"{cell.problem}: {cell.outcome.note}", stacklevel=3)

    @property
    def store_failure(self) -> str:
        return "" if self._store is None else self._store.failure

    def _status(self) -> str:
        return f"{self._done:,} of {len(self.cells):,} cells"

    def _solve(self, solver: Solver, workers: Workers, clock: Limits) -> None:
        started: list[int] = []

        def unfinished() -> Iterator[Cell]:
            # Each is looked up only when its turn comes, since another run may have finished it by then.
            for place, cell in enumerate(self.cells):
                self._recall(place, solver)
                if cell.outcome.exact:
                    self._done += 1
                    clock.check(self._status())
                else:
                    started.append(place)
                    yield cell

        try:
            outcomes = workers.completed(solver.solve, unfinished(), clock, self._status, _lost)
            for number, outcome in outcomes:
                self._record(started[number], outcome)
                self._done += 1
        except Interrupted as stop:
            if self._store is not None:
                self._store.patience = LAST_WAIT_SECONDS
            if workers.local and isinstance(stop.result, Result):
                self._record(started[-1], Outcome.of(stop.result))
            raise

    def _recall(self, place: int, solver: Solver) -> None:
        cell = self.cells[place]
        if self._store is None:
            return
        with self._store.outlived():
            key = self._store.key(cell.problem, solver.time_limit, solver.memory_limit)
            if key is not None:
                self._keys[place] = key
                cell.outcome = Outcome(engine="store").within(self._store.get(key))

    def _record(self, place: int, outcome: Outcome, certificate: str | None = None) -> None:
        cell = self.cells[place]
        cell.outcome = outcome.within(cell.outcome)
        if self._store is not None and place in self._keys and (outcome.lower or outcome.upper is not None):
            entry = Entry(outcome.lower, outcome.upper, certificate=certificate)
            with self._store.outlived():
                joined = self._store.put(self._keys[place], cell.problem.cls.name, entry)
                cell.outcome = cell.outcome.within(joined)

    def _certify(self, solver: Solver, workers: Workers, clock: Limits, folder: Path) -> None:
        wanted = []
        for place, file in enumerate(self._certificate_files(folder)):
            stored = Entry()
            if self._store is not None and place in self._keys:
                with self._store.outlived():
                    stored = self._store.get(self._keys[place])
            if stored.certificate and file.is_file() and _digest(file) == stored.certificate:
                self.cells[place].certificate = str(file)
            elif self.cells[place].outcome.exact:
                wanted.append((place, file))
        cells = (self.cells[place] for place, _ in wanted)
        for number, certificate in workers.completed(solver.certify, cells, clock, lambda: "certifying", _lost):
            place, file = wanted[number]
            cell = self.cells[place]
            if not isinstance(certificate, Outcome):
                try:
                    certificate.save(file)
                except (InputError, MemoryError) as error:  # A full disk must not cost the table.
                    certificate = Outcome(note=reason_of(error))
            if isinstance(certificate, Outcome):
                note = f"no certificate: {certificate.note}"
                cell.outcome = replace(cell.outcome, failure=certificate.failure, note=note)
            else:
                cell.certificate = str(file)
                self._record(place, cell.outcome, _digest(file))

    def _discard_outdated(self, folder: Path) -> None:
        for cell, file in zip(self.cells, self._certificate_files(folder)):
            if cell.certificate is None:
                discard(file, cell.result)

    def _certificate_files(self, folder: Path) -> Iterator[Path]:
        for row, column in product(_stems(self.names, "class", "row"), _stems(self.measures, "measure", "column")):
            yield folder / f"{row}.{column}.json"

    def to_frame(self) -> Any:
        import pandas as pd

        entries = {measure: [row[at].entry for row in self.rows] for at, measure in enumerate(self.measures)}
        return pd.DataFrame(entries, pd.Index(self.names, name="class"))

    def text(self, form: str) -> str:
        if form == "json":
            return "[\n" + ",\n".join(json.dumps(cell.to_dict()) for cell in self.cells) + "\n]\n"
        rows = [[name, *(cell.entry for cell in row)] for name, row in zip(self._stubs, self.rows)]
        return formats.render([self._header, *rows], form)

    def write(self, path: Any, form: str) -> None:
        text = self.text(form)
        try:
            write({Path(path): text})
        except OSError as error:
            failure = NotSaved(error.errno, error.strerror, str(path))
            failure.result = self.to_frame()
            failure.add_note(text)  # So that a script that catches nothing still shows the table.
            raise failure from None


def _stems(names: list[str], blank: str, axis: str) -> Iterator[str]:
    """Parts of file names, which differ on any file system and need no quotes in a shell."""
    taken: set[str] = set()
    for number, name in enumerate(names, 1):
        stem = re.sub(r"[^A-Za-z0-9_]+", "-", name).strip("-")[:100] or blank
        while stem.lower() in taken:
            stem += f"-{axis}{number}"
        taken.add(stem.lower())
        yield stem


def _lost(reason: str) -> Outcome:
    return Outcome(note=reason)


def _digest(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
