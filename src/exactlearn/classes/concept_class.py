"""A concept class as a matrix: a row per concept, a column per instance."""

import warnings
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.core.errors import InputError
from exactlearn.core.names import aligned, aligned_rows, has_names, is_frame, is_numbering, keys, show
from exactlearn.matrices.labels import Codes, as_array, encode, first_rows
from exactlearn_solvers.runtime.limits import Limits


@dataclass(frozen=True, eq=False)
class Table:
    """Distinct rows. `labels[codes]` is the matrix, and a smaller code is a smaller label."""

    codes: Codes
    labels: NDArray[Any]
    concepts: Sequence[Hashable]
    instances: Sequence[Hashable]
    coordinates: NDArray[Any] | None = None
    merged: dict[Hashable, Hashable] = field(default_factory=dict)  # A dropped row's name, and that of its twin.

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
        kept = first == np.arange(len(codes))
        merged = {concepts[row]: concepts[first[row]] for row in np.flatnonzero(~kept).tolist()}
        if not kept.all():
            codes, concepts = codes[kept], tuple(concepts[row] for row in np.flatnonzero(kept).tolist())
        for what, names in (("concept", concepts), ("instance", instances)):
            if not isinstance(names, range) and len(last := {name: i for i, name in enumerate(names)}) < len(names):
                twice = next(name for i, name in enumerate(names) if last[name] != i)
                raise InputError(f"two {what}s are both named {twice!r}")
        return cls(np.ascontiguousarray(codes), labels, concepts, instances, coordinates, merged)


def _names(what: str, names: Any, count: int) -> Sequence[Hashable]:
    if names is None:
        return range(count)
    if isinstance(names, str | set | frozenset) or not isinstance(names, Iterable):
        raise InputError(f"{what} names must be a list, not {names!r}")
    listed = names.tolist() if hasattr(names, "tolist") else names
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


class ConceptClass:
    """A finite set of concepts, each a labelling of the same instances.

    `matrix` is an array, a list of rows or a DataFrame, whose index and columns then give the names.
    Equal rows are merged, with a warning. `coordinates`, a row per instance, allow the named distances,
    and `distance` is the one to use when `solve` is given none.

    >>> cls = ConceptClass([[0, 1], [1, 1], [1, 0]], instances=["a", "b"])
    >>> len(cls), cls.instances
    (3, ('a', 'b'))
    """

    family: tuple[str, tuple[Any, ...]] | None = None  # The function and arguments that made it, if any.

    def __init__(
        self,
        matrix: Any,
        *,
        concepts: Iterable[Hashable] | None = None,
        instances: Iterable[Hashable] | None = None,
        coordinates: Any = None,
        distance: Any = None,
        name: str | None = None,
    ) -> None:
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
        self._table: Table | None = Table.of(matrix, concepts, instances, coordinates)
        self.distance = distance
        self.name = name or "{}x{} matrix".format(*self.shape)
        if self.merged:
            row, twin = next(iter(self.merged.items()))
            message = f"equal rows were merged, leaving {len(self)} concepts (for one, {row!r} equals {twin!r})"
            warnings.warn(message, stacklevel=2)

    @staticmethod
    def from_table(table: Table, name: str, distance: Any = None) -> "ConceptClass":
        cls = object.__new__(ConceptClass)
        cls._table, cls.name, cls.distance = table, name, distance
        return cls

    @staticmethod
    def from_truth_tables(tables: Iterable[int], bits: int) -> "ConceptClass":
        """Make a class on {0,1}^bits, in which bit i of a table labels the i-th point in lexicographic order."""
        from exactlearn.families.boolean import cube_table

        return ConceptClass.from_table(cube_table(bits, list(tables)), f"class on {bits} bits", "hamming")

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
        return {name: rows[twin] for name, twin in self.merged.items()} | rows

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
        if isinstance(concept, Iterable) and len(labels := list(concept)) == self.shape[1]:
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

    def restrict(self, concepts: Iterable[Any] | None = None, instances: Iterable[Any] | None = None) -> "ConceptClass":
        """Keep only these concepts and instances. Concepts that then agree everywhere are merged."""
        from exactlearn.classes.operations import restriction

        return restriction(self, concepts, instances)

    def union(self, *others: "ConceptClass") -> "ConceptClass":
        """Join classes on the same instances."""
        from exactlearn.classes.operations import union

        return union([self, *others])

    __or__ = union

    def to_frame(self) -> Any:
        import pandas as pd

        return pd.DataFrame(self.matrix, pd.Index(self.concepts, tupleize_cols=False), list(map(show, self.instances)))

    def save(self, path: Any) -> None:
        """Write the class to a file that `read` opens. The extension chooses the format."""
        from exactlearn.matrices.distances import measured
        from exactlearn.matrices.saving import Saved, keeps_distance, save

        distance, squared, kept = self.distance, False, keeps_distance(path)
        if kept and distance is not None and not isinstance(distance, str):
            table = measured(self)
            distance, squared = table.values, table.name == "l2"
        names = self.concepts, self.instances
        save(Saved(self.name, self.codes, self.labels, *names, self.coordinates, distance, squared), path)
        if not kept and distance is not None and self.family is None:
            warnings.warn(f"{path} does not keep the distance; .json and .npz files do", stacklevel=2)

    def symbolic(self) -> Any:
        """Return the same class as a formula, a `SymbolicClass`."""
        from exactlearn.formulas.symbolic_class import as_symbolic

        return as_symbolic(self)

    def __repr__(self) -> str:
        size = "" if self._table is None else ": {} concepts, {} instances".format(*self.shape)
        return f"<ConceptClass {self.name}{size}>"

    def _repr_html_(self) -> str:
        from exactlearn.matrices.html import class_html

        return class_html(self)


class Family(ConceptClass):
    """A class given by a rule, whose table is built only when it is needed."""

    def __init__(
        self,
        name: str,
        arguments: tuple[Any, ...],
        build: Callable[..., Table],
        domain_size: int | None,
        distance: str | None,
    ) -> None:
        """`build(cls, limits, *arguments)` is a module-level function, so that the family pickles."""
        self.family = (name, arguments)
        self.name = ":".join(filter(None, [name, ",".join(str(getattr(a, "name", a)) for a in arguments)]))
        self.distance = distance
        self._table, self._builder, self._arguments, self._domain_size = None, build, arguments, domain_size

    def _build(self, limits: Limits) -> Table:
        return self._builder(self, limits, *self._arguments)

    @property
    def domain_size(self) -> int | None:
        return self._domain_size
