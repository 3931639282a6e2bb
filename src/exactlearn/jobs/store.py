"""A SQLite file of proved bounds, found again by the content of the class and the distance."""

import hashlib
import os
import re
import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from exactlearn import __version__
from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.bounds import Bounds, in_full, number_of
from exactlearn.core.errors import InputError
from exactlearn.measures.problem import Problem
from exactlearn_solvers.bits.sets import Ints
from exactlearn_solvers.runtime.limits import LimitReached, Limits

APPLICATION, VERSION = 0x45784C6E, 2
WAIT_SECONDS = 60  # For another run's transaction,
LATE_WAIT_SECONDS = 2  # near or past a solve's time limit,
LAST_WAIT_SECONDS = 0.5  # and after Ctrl-C.
KEY_SECONDS = 10.0  # Finding a stored cell means tabulating its class, which is worth this long under any time limit.
POLL_SECONDS = 0.05  # SQLite's own wait is deaf to Ctrl-C, so it is kept this short and repeated.
# A release that corrects a measure enters its own version here. Cells from before it are then computed again.
CORRECTED_IN: dict[str, str] = {}
# A bound is text, such as 7 or 29/9, since SQLite has no fractions and would round a large number.
CELLS = """CREATE TABLE cells (
    class INTEGER NOT NULL REFERENCES contents, distance INTEGER NOT NULL REFERENCES contents,
    measure TEXT NOT NULL, eps TEXT NOT NULL, goal TEXT NOT NULL,
    lower TEXT NOT NULL, upper TEXT, version TEXT NOT NULL, name TEXT NOT NULL, certificate TEXT,
    PRIMARY KEY (class, distance, measure, eps, goal))"""
# Records of an unfinished search's table. They number the rows, so they hold for one order of them.
CHECKPOINTS = """CREATE TABLE checkpoints (
    class INTEGER NOT NULL REFERENCES contents, distance INTEGER NOT NULL REFERENCES contents,
    measure TEXT NOT NULL, eps TEXT NOT NULL, goal TEXT NOT NULL,
    ordering INTEGER NOT NULL REFERENCES contents, kind TEXT NOT NULL, zlib BLOB NOT NULL)"""
SCHEMA = (
    "CREATE TABLE contents (id INTEGER PRIMARY KEY, sha256 BLOB NOT NULL, zlib BLOB NOT NULL)",
    "CREATE INDEX contents_by_hash ON contents (sha256)",
    CELLS,
    CHECKPOINTS,
    f"PRAGMA application_id = {APPLICATION}",
    f"PRAGMA user_version = {VERSION}",
)
# Version 1 held its bounds as integers. The table is copied and not renamed, so that a user's views still name it.
FROM_VERSION_1 = (
    "CREATE TEMP TABLE earlier AS SELECT * FROM cells",
    "DROP TABLE cells",
    CELLS,
    "INSERT INTO cells SELECT * FROM earlier",
    "DROP TABLE earlier",
    CHECKPOINTS,
    "PRAGMA user_version = 2",
)
_WHERE = "WHERE class = ? AND distance = ? AND measure = ? AND eps = ? AND goal = ?"
Key = tuple[int, int, str, str, str]


@dataclass(frozen=True, eq=False)
class Entry(Bounds):
    """`version` is the oldest release that the bounds rest on. `certificate` is the SHA-256 of the file written."""

    version: str = __version__
    certificate: str | None = None


class StoreFailed(InputError):
    """SQLite could not do its part: the disk is full, or the file is locked or damaged."""


class Store:
    """Each write is a transaction of its own, so a kill loses nothing written and runs can share the file."""

    def __init__(self, path: Any, limits: Limits | None = None) -> None:
        if not isinstance(path, str | os.PathLike):
            raise InputError(f"a store is the path of a file, not {path!r}")
        self.path, self._limits = Path(path).expanduser(), limits or Limits()
        self.patience: float = WAIT_SECONDS
        self.failure = ""  # The first that was outlived.
        self._classes: dict[ConceptClass, int | None] = {}
        with self._reporting():
            self._db = sqlite3.connect(
                self.path.absolute(), timeout=POLL_SECONDS, isolation_level=None, check_same_thread=False
            )
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def _prepare(self) -> None:
        with self._writing() as db:
            application = db.execute("PRAGMA application_id").fetchone()[0]
            version = db.execute("PRAGMA user_version").fetchone()[0]
            is_empty = not db.execute("SELECT 1 FROM sqlite_master").fetchone()
            if is_empty and application == version == 0:
                for statement in SCHEMA:
                    db.execute(statement)
            elif application != APPLICATION:
                raise InputError(f"{self.path} is a database of another program, not a store")
            elif version == 1:
                for statement in FROM_VERSION_1:
                    db.execute(statement)
            elif version != VERSION:
                raise InputError(f"{self.path} is a store of version {version}; this release reads up to {VERSION}")

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, zlib.error) as error:
            raise StoreFailed(f"{self.path} cannot serve as a store: {error}") from None

    @contextmanager
    def outlived(self) -> Iterator[None]:
        """A full disk or a lock must not cost the result."""
        try:
            yield
        except StoreFailed as error:
            self.failure = self.failure or str(error)

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._reporting(), self._db:
            self._waiting("BEGIN IMMEDIATE")
            yield self._db
            self._waiting("COMMIT")

    def _waiting(self, statement: str, values: Any = ()) -> sqlite3.Cursor:
        """Execute a statement that needs a lock, once other runs let go of it."""
        deadline = time.monotonic() + min(self.patience, max(self._limits.remaining, LATE_WAIT_SECONDS))
        while True:
            try:
                return self._db.execute(statement, values)
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                    raise
                if time.monotonic() >= deadline:
                    self.patience = 0  # A lock that outlasted one wait is not waited for again at every cell.
                    raise

    def key(self, problem: Problem, seconds: float | None, memory: int | None) -> Key | None:
        """None if the problem has no content to go by: a user's model, or a formula too large to tabulate."""
        if not problem.measure.is_stored:
            return None
        cls = problem.cls
        limits = Limits(None if seconds is None else max(seconds, KEY_SECONDS), memory)
        if cls not in self._classes:
            content = _class_content(cls, limits)
            self._classes[cls] = None if content is None else self._identify(content)
        if (identity := self._classes[cls]) is None:
            return None
        distance = _distance_content(problem, limits)
        if distance is None:
            return None
        goal = problem.goal if problem.eps else ""  # Without ε the goals are the same.
        return identity, self._identify(distance), str(problem.measure), str(problem.eps), goal

    def _identify(self, content: bytes) -> int:
        """Number a content. The hash only finds candidates, and the bytes decide."""
        digest = hashlib.sha256(content).digest()
        with self._writing() as db:
            for number, packed in db.execute("SELECT id, zlib FROM contents WHERE sha256 = ?", [digest]).fetchall():
                if zlib.decompress(packed) == content:
                    return number
            added = db.execute("INSERT INTO contents VALUES (NULL, ?, ?)", [digest, zlib.compress(content, 1)])
            return cast(int, added.lastrowid)

    def get(self, key: Key) -> Entry:
        with self._reporting():
            row = self._waiting(f"SELECT lower, upper, version, certificate FROM cells {_WHERE}", key).fetchone()
        if row is None:
            return Entry()
        lower, upper, version, certificate = row
        names = re.findall(r"\w+", key[2])  # A measure's text may have parameters, or name other measures.
        if any(_release(version) < _release(CORRECTED_IN.get(name, "0")) for name in names):
            return Entry()
        with suppress(ValueError, TypeError, ZeroDivisionError):
            entry = Entry(number_of(lower), None if upper is None else number_of(upper), version, certificate)
            if _is_possible(entry):
                return entry
        raise StoreFailed(f"{self.path} is damaged: it bounds {key[2]} by {lower!r} and {upper!r}")

    def put(self, key: Key, name: str, new: Entry) -> Bounds:
        """Join these bounds with the stored ones, and return the outcome."""
        with self._writing() as db:
            old = self.get(key)
            both = old & new
            if not _is_possible(both):
                raise InputError(f"{self.path} has bounds on {key[2]} of {name} that contradict those just proved")
            bounds = in_full(both.lower), None if both.upper is None else in_full(both.upper)
            version = min(old.version, new.version, key=_release)
            values = [
                *key,
                *bounds,
                version,
                name.encode(errors="replace").decode(),
                new.certificate or old.certificate,
            ]
            db.execute("INSERT OR REPLACE INTO cells VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values)
            if both.exact:
                db.execute(f"DELETE FROM checkpoints {_WHERE}", key)
        return both

    def ordering(self, cls: ConceptClass) -> int:
        """Number the order of a tabulated class's rows, which its `key` leaves out."""
        return self._identify(b"order\n" + _little_endian(np.argsort(_rows(cls)[1])).tobytes())

    def add_checkpoint(self, key: Key, ordering: int, kind: str, records: Ints) -> None:
        packed = zlib.compress(_little_endian(records).tobytes(), 1)
        with self._writing() as db:
            values = [*key, ordering, f"{__version__} {kind}", packed]
            db.execute("INSERT INTO checkpoints VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values)

    def checkpoints(self, key: Key, ordering: int, kind: str) -> Iterator[Ints]:
        """Those of this release, oldest first. Another may lay its records out otherwise."""
        asked = f"SELECT zlib FROM checkpoints {_WHERE} AND ordering = ? AND kind = ? ORDER BY rowid"
        with self._reporting():
            for (packed,) in self._waiting(asked, [*key, ordering, f"{__version__} {kind}"]).fetchall():
                try:
                    records = np.frombuffer(zlib.decompress(packed), "<i8")
                except (zlib.error, TypeError, ValueError):  # A damaged one costs only the work that it held.
                    continue
                yield records.astype(np.int64)


def _is_possible(bounds: Bounds) -> bool:
    return bounds.upper is None or bounds.lower <= bounds.upper


def _release(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)[:3]]


def _class_content(cls: ConceptClass, limits: Limits) -> bytes | None:
    """The rows in sorted order, since no value depends on their order or on any name."""
    try:
        cls.tabulate(limits)
    except (InputError, LimitReached):
        return repr(cls.family).encode() if _is_named_family(cls) else None
    form, rows = _rows(cls)
    return f"{form} {cls.codes.shape}\n".encode() + np.sort(rows).tobytes()


def _rows(cls: ConceptClass) -> tuple[str, NDArray[np.void]]:
    """How a label is written, and each row as one string of bytes."""
    binary = len(cls.labels) <= 2
    rows = np.packbits(cls.codes, axis=1) if binary else _little_endian(cls.codes)
    return "bits" if binary else rows.dtype.str, np.ascontiguousarray(rows).view(f"V{rows[0].nbytes}").ravel()


def _is_named_family(cls: ConceptClass) -> bool:
    return cls.family is not None and all(type(argument) in (int, float) for argument in cls.family[1])


def _distance_content(problem: Problem, limits: Limits) -> bytes | None:
    """What the measure reads besides the rows."""
    subject = replace(problem)  # A copy, so that a table does not hold on to every cell's tabulated distance.
    try:
        if subject.distance is not None:
            subject.tabulate(limits)
        return problem.measure.store_key(subject)
    except (InputError, LimitReached):
        named = isinstance(problem.distance, str) and _is_named_family(problem.cls)
        return f"{problem.distance} on {problem.cls.family}".encode() if named else None


def _little_endian(array: NDArray[Any]) -> NDArray[Any]:
    return array.astype(array.dtype.newbyteorder("<"), copy=False)
