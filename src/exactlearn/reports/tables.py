"""`table`: many classes by many measures."""

import hashlib
import json
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from copy import copy
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import numpy as np

from exactlearn import families
from exactlearn.classes.concept_class import ConceptClass, as_class
from exactlearn.core import arguments
from exactlearn.core.errors import InputError, Interrupted, NotSaved, one_of
from exactlearn.core.stopping import keeping, reason_of
from exactlearn.core.writing import require_apart, write
from exactlearn.jobs.cells import Cell, Outcome, Solver
from exactlearn.jobs.store import Entry, Key, Store, StoreFailed
from exactlearn.jobs.workers import Workers
from exactlearn.measures import expressions
from exactlearn.measures.expressions import MeasureLike
from exactlearn.measures.problem import Problem
from exactlearn.reports import formats
from exactlearn.results.outdated import discard
from exactlearn.results.result import Result
from exactlearn.results.solving import ENGINES
from exactlearn_solvers.runtime.limits import LimitReached, Limits

if TYPE_CHECKING:
    import pandas as pd

KEY_SECONDS = 10.0  # Finding a stored cell means tabulating its class, which is worth this long under any time limit.
LAST_WAIT_SECONDS = 0.5  # For a locked store, after Ctrl-C.


def table(
    classes: Any,
    measures: MeasureLike | Iterable[MeasureLike],
    *,
    distance: Any = None,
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
    progress: bool = True,
) -> "pd.DataFrame":
    """Return a DataFrame with a row per class and a column per measure.

    A cell is an int or a `Fraction`. One that a limit stops holds its proved bounds as text, such as "4..6".
    Ctrl-C raises `Interrupted`, whose `result` is the table so far.

    Args:
        classes: A list of classes, matrices or texts such as "monomials:1..4", or a dict from names to them.
        measures: The columns: names such as "mq", or `QueryModel`s of your own.
        distance: For a contrastive measure: a name, a matrix, a function or a graph. By default each class's own.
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
        progress: Whether to show the count on stderr, once two seconds have passed.

    >>> table("monomials:1..3", ["mq", "sd"]).to_dict("list")
    {'mq': [2, 4, 7], 'sd': [1, 2, 2]}
    """
    sheet = Sheet([(cls, distance) for cls in _classes(classes)], measures, eps, goal)
    form = None if output is None else formats.of_file(output)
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


def _classes(given: Any) -> list[ConceptClass]:
    if isinstance(given, Mapping):
        return [_renamed(_classes([cls]), str(name)) for name, cls in given.items()]
    alone = isinstance(given, str | ConceptClass) or np.ndim(given if hasattr(given, "shape") else 0) == 2
    classes = []
    for entry in [given] if alone or not hasattr(given, "__iter__") else given:
        if isinstance(entry, str):
            classes += families.parse(entry)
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

    def __init__(self, classes: list[tuple[ConceptClass, Any]], measures: Any, eps: Any, goal: str) -> None:
        measures = expressions.listed(measures)
        if not classes or not measures:
            raise InputError("a table needs at least one class and one measure")
        self.rows = [[Cell(Problem.of(cls, m, distance, eps, goal)) for m in measures] for cls, distance in classes]
        self.cells = [cell for row in self.rows for cell in row]
        self.names = [cls.name for cls, _ in classes]
        self.measures = [str(cell.problem.measure) for cell in self.rows[0]]
        if twice := [name for name in self.measures if self.measures.count(name) > 1]:
            raise InputError(f"the measure {twice[0]} is listed twice")
        self._store: Store | None = None
        self._keys: dict[int, Key] = {}
        self._done = 0
        self.store_failure = ""

    def require_apart(self, store: Any, certificates: Any, output: Any, inputs: Iterable[Any] = ()) -> None:
        """Refuse to write any of the table's files over another, or over an input."""
        proofs = [] if certificates is None else [certificates, *self._certificate_files(Path(certificates))]
        require_apart([store and Path(store).expanduser(), output, *proofs], inputs)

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

    @contextmanager
    def _outliving_the_store(self) -> Iterator[None]:
        """A full disk or a lock must not cost the table."""
        try:
            yield
        except StoreFailed as error:
            self.store_failure = self.store_failure or str(error)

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
        seconds = None if solver.time_limit is None else max(solver.time_limit, KEY_SECONDS)
        with self._outliving_the_store():
            key = self._store.key(cell.problem, Limits(seconds, solver.memory_limit))
            if key is not None:
                self._keys[place] = key
                cell.outcome = Outcome(engine="store").within(self._store.get(key))

    def _record(self, place: int, outcome: Outcome, certificate: str | None = None) -> None:
        cell = self.cells[place]
        cell.outcome = outcome.within(cell.outcome)
        if self._store is not None and place in self._keys and (outcome.lower or outcome.upper is not None):
            entry = Entry(outcome.lower, outcome.upper, certificate=certificate)
            with self._outliving_the_store():
                joined = self._store.put(self._keys[place], cell.problem.cls.name, entry)
                cell.outcome = cell.outcome.within(joined)

    def _certify(self, solver: Solver, workers: Workers, clock: Limits, folder: Path) -> None:
        wanted = []
        for place, file in enumerate(self._certificate_files(folder)):
            stored = Entry()
            if self._store is not None and place in self._keys:
                with self._outliving_the_store():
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
        taken: set[str] = set()
        for number, name in enumerate(self.names, 1):
            stem = re.sub(r"[^A-Za-z0-9_]+", "-", name).strip("-")[:100] or "class"
            while stem.lower() in taken:
                stem += f"-row{number}"
            taken.add(stem.lower())
            # A measure's parameter may be a fraction, whose stroke would name a folder.
            yield from (folder / f"{stem}.{quote(measure, safe='(=,)')}.json" for measure in self.measures)

    def to_frame(self) -> Any:
        import pandas as pd

        entries = {measure: [row[at].entry for row in self.rows] for at, measure in enumerate(self.measures)}
        return pd.DataFrame(entries, pd.Index(self.names, name="class"))

    def text(self, form: str) -> str:
        if form == "json":
            return "[\n" + ",\n".join(json.dumps(cell.to_dict()) for cell in self.cells) + "\n]\n"
        rows = [[name, *(cell.entry for cell in row)] for name, row in zip(self.names, self.rows)]
        return formats.render([["class", *self.measures], *rows], form)

    def write(self, path: Any, form: str) -> None:
        text = self.text(form)
        try:
            write({Path(path): text})
        except OSError as error:
            failure = NotSaved(error.errno, error.strerror, str(path))
            failure.result = self.to_frame()
            failure.add_note(text)  # So that a script that catches nothing still shows the table.
            raise failure from None


def _lost(reason: str) -> Outcome:
    return Outcome(note=reason)


def _digest(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
