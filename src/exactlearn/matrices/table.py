"""A class as a matrix: a row per concept, a column per instance."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.core.arguments import whole
from exactlearn.core.errors import InputError
from exactlearn.core.names import aligned, aligned_rows, has_names, is_frame, is_numbering, keys, show
from exactlearn.matrices.labels import Codes, as_array, check_size, encode, first_rows
from exactlearn_solvers.runtime.limits import Limits


@dataclass(frozen=True, eq=False)
class Table:
    """Distinct rows. `labels[codes]` is the matrix, and a smaller code is a smaller label."""

    codes: Codes
    labels: NDArray[Any]
    concepts: Sequence[Hashable]
    instances: Sequence[Hashable]
    coordinates: NDArray[Any] | None = None
    merged: dict[Hashable, Hashable] = field(
        default_factory=dict
    )  # A dropped row's name, and that of the equal row kept.

    def __post_init__(self) -> None:
        self.codes.flags.writeable = False

    @classmethod
    def of(cls, matrix: Any, concepts: Any = None, instances: Any = None, coordinates: Any = None) -> "Table":
        """Check a matrix and its names, and merge equal rows."""
        codes, labels = encode(as_array(matrix))
        concepts = _names("concept", concepts, len(codes))
        instances = _names("instance", instances, codes.shape[1])
        if coordinates is not None:
            coordinates = _coordinates(coordinates, instances)
        first = first_rows(codes)
        repeated = (first != np.arange(len(codes))).nonzero()[0]
        merged = {concepts[row]: concepts[first[row]] for row in repeated.tolist()}
        if len(repeated):
            kept = np.unique(first)
            codes, concepts = codes[kept], tuple(concepts[row] for row in kept.tolist())
        for what, names in (("concept", concepts), ("instance", instances)):
            if not isinstance(names, range) and len(set(names)) < len(names):
                twice = next(name for name, count in Counter(names).items() if count > 1)
                raise InputError(f"two {what}s are both named {twice!r}")
        return cls(np.ascontiguousarray(codes), labels, concepts, instances, coordinates, merged)

    def signed(self) -> "Table":
        """The table of a rule: whole labels on which users' arithmetic does not wrap around, and no merged names."""
        labels = self.labels.astype(np.int64) if self.labels.dtype.kind in "biu" else self.labels
        return replace(self, labels=labels, merged={})


def table_by_name(matrix: Any, concepts: Any, instances: Any, coordinates: Any) -> Table:
    """As `Table.of`, for a matrix that may bring its own names: a DataFrame, or rows that are mappings."""
    if is_frame(matrix):
        own_concepts = matrix.index if matrix.index.is_unique else None
        concepts = own_concepts if concepts is None else _renamed("concept", matrix.index, concepts)
        instances = matrix.columns if instances is None else _renamed("instance", matrix.columns, instances)
    elif isinstance(matrix, Iterator | list | tuple) or np.ndim(matrix if hasattr(matrix, "shape") else 0) == 1:
        matrix = list(matrix) if isinstance(matrix, Iterator) else matrix
        named = next(filter(has_names, matrix), None)
        if named is not None:
            instances = keys(named) if instances is None else _names("instance", instances, len(named))
            matrix = aligned_rows("the matrix", list(matrix), "instance", instances)
    return Table.of(matrix, concepts, instances, coordinates)


def cube_table(m: int, tables: Sequence[int], names: Sequence[str] | None = None) -> Table:
    """Tabulate truth tables. Bit i labels the i-th point in lexicographic order."""
    check_size(f"a class on {m} bits", len(tables), 2 ** whole("bits", m))
    if any(not 0 <= table < 1 << 2**m for table in tables):
        raise InputError(f"a truth table on {m} bits is a whole number below 2^{2**m}")
    width = (2**m + 7) // 8
    packed = np.frombuffer(b"".join(int(table).to_bytes(width, "little") for table in tables), np.uint8)
    matrix = np.unpackbits(packed.reshape(-1, width), axis=1, count=2**m, bitorder="little")
    points = list(product((0, 1), repeat=m))
    return Table.of(matrix, names, points, np.array(points)).signed()


def _names(what: str, names: Any, count: int) -> Sequence[Hashable]:
    if names is None:
        return range(count)
    if isinstance(names, str | set | frozenset) or not isinstance(names, Iterable):
        raise InputError(f"{what} names must be a list, not {names!r}")
    listed = tuple(names.tolist() if hasattr(names, "tolist") else names)
    if any(issubclass(kind, list) for kind in set(map(type, listed))):
        listed = tuple(tuple(name) if isinstance(name, list) else name for name in listed)
    if len(listed) != count:
        raise InputError(f"there are {len(listed)} {what} names for {count} {what}s")
    return listed


def _renamed(what: str, axis: Any, names: Any) -> Any:
    """Check the names that replace those on an axis of a DataFrame."""
    old = axis.tolist()
    if hasattr(names, "iloc") and keys(names) == old:
        return names
    if has_names(names):
        return aligned(f"the new {what} names", names, what, old)
    new = _names(what, names, len(old))
    if not is_numbering(old) and list(new) != old and set(new) == set(old):
        raise InputError(f"the {what} names are the DataFrame's own in another order; reorder the DataFrame instead")
    return new


def _coordinates(coordinates: Any, instances: Sequence[Hashable]) -> NDArray[Any]:
    count = len(instances)
    coordinates = aligned("the coordinates", coordinates, "instance", instances, spare=True)
    coordinates = aligned_rows("the coordinates", coordinates, "coordinate")
    points = np.array(coordinates) if isinstance(coordinates, np.ndarray) else np.array(coordinates, dtype=object)
    points = points.reshape(-1, 1) if points.ndim == 1 else points
    if points.ndim != 2 or len(points) != count or points.size == 0 or isinstance(points.flat[0], list | tuple):
        raise InputError(f"coordinates need one row of equal length for each of the {count} instances")
    return points


class LazyTable:
    """What every class is: a name, a default distance, and a table that is built on first use."""

    name: str
    distance: Any
    _table: Table | None = None

    def tabulate(self, limits: Limits | None = None) -> Table:
        """Return the table, building it on first use. Raises `TooLarge` or `LimitReached`."""
        if self._table is None:
            self._table = self._build(limits or Limits())
        return self._table

    def _build(self, limits: Limits) -> Table:
        raise NotImplementedError("a class made without a table builds its own")

    @property
    def matrix(self) -> NDArray[Any]:
        """A copy of the matrix, with the user's labels."""
        return self.labels[self.codes]

    @property
    def codes(self) -> Codes:
        return self.tabulate().codes

    @property
    def labels(self) -> NDArray[Any]:
        return self.tabulate().labels

    @property
    def concepts(self) -> Sequence[Hashable]:
        return self.tabulate().concepts

    @property
    def instances(self) -> Sequence[Hashable]:
        return self.tabulate().instances

    @property
    def coordinates(self) -> NDArray[Any] | None:
        return self.tabulate().coordinates

    @property
    def merged(self) -> dict[Hashable, Hashable]:
        return self.tabulate().merged

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.codes), self.codes.shape[1]

    @property
    def domain_size(self) -> int | None:
        """The number of instances, known without the table. None if the domain is infinite."""
        return self.shape[1]

    def __len__(self) -> int:
        return len(self.codes)

    def __bool__(self) -> bool:
        return True

    @cached_property
    def _rows(self) -> dict[Hashable, int]:
        rows = {name: row for row, name in enumerate(self.concepts)}
        return {name: rows[kept] for name, kept in self.merged.items()} | rows

    @cached_property
    def _columns(self) -> dict[Hashable, int]:
        columns = {name: column for column, name in enumerate(self.instances)}
        return {show(name): column for name, column in columns.items()} | columns

    def row_of(self, concept: Any) -> int:
        """Find a concept by its name, else by its row number or its labels."""
        concept = aligned("the concept's labels", concept, "instance", self.instances)
        if isinstance(concept, Hashable) and concept in self._rows:
            return self._rows[concept]
        if isinstance(concept, int | np.integer) and 0 <= concept < len(self):
            return int(concept)
        labels = list(concept) if isinstance(concept, Iterable) else []
        if len(labels) == self.shape[1]:
            key: Callable[[Any], Any] = str if isinstance(concept, str) else lambda label: label
            code = {key(label): index for index, label in enumerate(self.labels.tolist())}
            for row in np.flatnonzero((self.codes == [code.get(label, -1) for label in labels]).all(axis=1)):
                return int(row)
        raise InputError(f"{concept!r} is not a concept of {self.name}")

    def column_of(self, instance: Any) -> int:
        """Find an instance by its name or the way it is shown, else by its column number."""
        name = tuple(instance) if isinstance(instance, list | np.ndarray) else instance
        if isinstance(name, Hashable) and name in self._columns:
            return self._columns[name]
        if isinstance(name, int | np.integer) and 0 <= name < self.shape[1]:
            return int(name)
        raise InputError(f"{instance!r} is not an instance of {self.name}")
