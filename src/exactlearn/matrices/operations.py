"""Tables made from those of other classes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from exactlearn.core.errors import InputError
from exactlearn.core.names import Names, aligned, has_names, is_frame, places
from exactlearn.matrices.distances import measured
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
        distance = measured(cls, distance).values[np.ix_(columns, columns)]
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
    if len({matrix.dtype for matrix in matrices}) > 1:
        matrices = [matrix.astype(object) for matrix in matrices]
    names = [name for cls in classes for name in cls.concepts]
    if len(set(names)) < len(names):
        names = [f"{part}.{name}" for part, cls in enumerate(classes, 1) for name in cls.concepts]
    table = Table.of(np.concatenate(matrices), names, first.instances, first.coordinates)
    return replace(table, merged={})
