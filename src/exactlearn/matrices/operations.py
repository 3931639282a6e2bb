"""Tables made from those of other classes."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.core.errors import InputError
from exactlearn.core.names import Names, aligned, has_names, is_frame, places, show
from exactlearn.matrices.distances import MAX_INSTANCES, Distance, measured
from exactlearn.matrices.labels import check_size
from exactlearn.matrices.table import LazyTable, Table


def restriction(cls: LazyTable, concepts: Iterable[Any] | None, instances: Iterable[Any] | None) -> tuple[Table, Any]:
    """The part of the table, and the distance on it."""
    rows = _chosen("concept", concepts, cls.concepts, cls.row_of)
    columns = _chosen("instance", instances, cls.instances, cls.column_of)
    table = Table.of(
        cls.labels[cls.codes[rows][:, columns]],
        [cls.concepts[row] for row in rows],
        [cls.instances[column] for column in columns],
        None if cls.coordinates is None else cls.coordinates[columns],
    )
    distance = cls.distance
    if instances is not None and distance is not None and not isinstance(distance, str):
        whole = measured(cls, distance)
        part = whole.values[np.ix_(columns, columns)]
        distance = Distance("l2", part) if whole.name == "l2" else part
    return table, distance


def _chosen(kind: str, given: Any, own: Names, place_of: Callable[[Any], int]) -> list[int]:
    """The places that a list of names, or a mask of truth values, picks."""
    if given is None:
        return list(range(len(own)))
    if is_frame(given):
        raise InputError(f"the {kind}s to keep are a list of names or a mask, not a DataFrame")
    listed = list(given)
    mask = list(given.values()) if isinstance(given, Mapping) else listed
    if not _are_truths(mask) or _are_truths(own):
        return list(dict.fromkeys(map(place_of, listed)))
    mask = aligned("the mask", given, kind, own) if has_names(given) else mask
    if len(mask) != len(own):
        raise InputError(f"the mask must have length {len(own)}, one for each {kind}, not {len(mask)}")
    return np.flatnonzero(mask).tolist()


def _are_truths(values: Sequence[Any]) -> bool:
    return bool(values) and all(isinstance(value, bool | np.bool_) for value in values)


def union(classes: Sequence[LazyTable]) -> Table:
    """Join classes. The coordinates come from the first."""
    first = classes[0]
    matrices = []
    for cls in classes:
        if not isinstance(cls, LazyTable):
            raise InputError(f"a union joins ConceptClass objects, not a {type(cls).__name__}")
        matrix = cls.matrix
        try:
            matrices.append(matrix[:, places(cls.name, cls.instances, "instance", first.instances)])
        except InputError as error:
            raise InputError(f"{first.name} and {cls.name} have different instances, so no union: {error}") from None
    names = _joined([cls.concepts for cls in classes])
    table = Table.of(np.concatenate(_joinable(matrices)), names, first.instances, first.coordinates)
    return replace(table, merged={})


def dual(cls: LazyTable) -> Table:
    """The transpose. Each concept becomes an instance, with its labels' codes as coordinates."""
    return Table.of(cls.labels[cls.codes.T], cls.instances, cls.concepts, cls.codes)


def complement(cls: LazyTable) -> Table:
    table = cls.tabulate()
    if len(table.labels) == 2:
        return replace(table, codes=table.codes ^ 1)
    if table.labels.tolist() in ([0], [1]):
        return replace(table, labels=(table.labels == 0).astype(table.labels.dtype))
    raise InputError(f"a complement exchanges two labels, and {cls.name} has {len(table.labels):,}")


def product(name: str, first: LazyTable, second: LazyTable) -> tuple[Table, Distance | None]:
    """Every pair of concepts, on the instances of both classes, and the distance on those."""
    check_size(name, len(first) * len(second), first.shape[1] + second.shape[1])
    left, right = _joinable([first.matrix, second.matrix])
    matrix = np.hstack([np.repeat(left, len(second), axis=0), np.tile(right, (len(first), 1))])
    concepts = [f"({show(one)}, {show(other)})" for one in first.concepts for other in second.concepts]
    table = Table.of(matrix, concepts, _joined([first.instances, second.instances]))
    if first.distance is None or second.distance is None or matrix.shape[1] > MAX_INSTANCES:
        return table, None
    one, other = measured(first), measured(second)
    if (one.name == "l2") != (other.name == "l2"):  # Squares and lengths do not fit in one table.
        return table, None
    gaps, cut = np.full((matrix.shape[1],) * 2, math.inf, object), first.shape[1]
    gaps[:cut, :cut], gaps[cut:, cut:] = one.values, other.values
    return table, Distance("l2" if one.name == "l2" else "product", gaps)


def _joinable(matrices: list[NDArray[Any]]) -> list[NDArray[Any]]:
    """NumPy would turn a mix of types into strings or floats."""
    return (
        [matrix.astype(object) for matrix in matrices] if len({matrix.dtype for matrix in matrices}) > 1 else matrices
    )


def _joined(parts: Sequence[Names]) -> list[Hashable]:
    """The names of all parts. If any two are equal, each gets the number of its part."""
    names = [name for part in parts for name in part]
    if len(set(names)) == len(names):
        return names
    return [f"{number}.{show(name)}" for number, part in enumerate(parts, 1) for name in part]
