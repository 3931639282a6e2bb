"""Turning a user's matrix into small integer codes."""

import numbers
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactlearn.core import names
from exactlearn.core.errors import InputError, TooLarge

MAX_CELLS = 2**28
Codes = NDArray[Any]  # Unsigned integers, as narrow as the number of labels allows.


def check_size(name: str, concepts: int, instances: int) -> None:
    """Refuse a table past `MAX_CELLS`. `concepts` may be an underestimate."""
    if concepts * instances > MAX_CELLS:
        raise TooLarge(
            f"{name} is too large to tabulate: {amount(concepts)} or more concepts on {amount(instances)} instances,"
            f" and the limit is {MAX_CELLS:,} cells"
        )


def amount(count: int) -> str:
    return f"{count:,}" if count < 10**15 else f"2^{count.bit_length() - 1}"


def as_array(matrix: Any) -> NDArray[Any]:
    """Return a two-dimensional array with the user's labels unchanged."""
    if hasattr(matrix, "to_numpy"):
        matrix = names.cells(matrix)
    if np.ma.is_masked(matrix):
        raise InputError("the matrix has missing (masked) values")
    if not isinstance(matrix, np.ndarray) or (matrix.ndim == 1 and matrix.dtype.kind in "OU"):
        matrix = _from_rows(matrix)
    if matrix.size == 0:
        raise InputError("the matrix is empty: a class needs at least one concept and one instance")
    if matrix.ndim != 2 or matrix.dtype.kind == "V":
        raise InputError(f"the matrix needs a row per concept and a column per instance, not the shape {matrix.shape}")
    check_size("the matrix", *matrix.shape)
    return np.asarray(matrix)


def _from_rows(matrix: Any) -> NDArray[Any]:
    if isinstance(matrix, str | bytes | Mapping) or not hasattr(matrix, "__iter__"):
        raise InputError(f"a class is made from an array, a list of rows or a DataFrame, not a {type(matrix).__name__}")
    rows: list[list[Any]] = []
    for row in sorted(matrix, key=repr) if isinstance(matrix, set | frozenset) else matrix:
        if isinstance(row, str) and row.isascii() and row.isdigit():
            row = map(int, row)
        elif isinstance(row, str | set | frozenset) or names.has_names(row) or not hasattr(row, "__iter__"):
            raise InputError(f"row {len(rows)} of the matrix is {row!r}, not a sequence of labels")
        rows.append(row.tolist() if isinstance(row, np.ndarray) else list(row))
        if len(rows[-1]) != len(rows[0]):
            raise InputError(
                f"the matrix is ragged: row {len(rows) - 1} has {len(rows[-1])} labels and row 0 has {len(rows[0])}"
            )
    width = len(rows[0]) if rows else 0
    cells = [cell for row in rows for cell in row]
    # NumPy would turn a mix of types into strings or floats, and so merge labels.
    kinds = set(map(type, cells))
    plain = np.array(cells) if len(kinds) == 1 and kinds <= {int, bool, float} else None
    if plain is None or (plain.dtype.kind == "f" and kinds != {float}):
        plain = np.fromiter(cells, object, len(cells))
    return plain.reshape(len(rows), width)


def encode(matrix: NDArray[Any]) -> tuple[Codes, NDArray[Any]]:
    """Return each cell's rank among the labels, and the labels in increasing order."""
    if matrix.dtype.kind in "biu" and 0 <= (bits := int(np.bitwise_or.reduce(matrix, None))) < 256:
        small = matrix.astype(np.uint8, copy=bits <= 1)
        if bits <= 1 and np.count_nonzero(small) < small.size:
            return small, np.array((0, 1)[: bits + 1], matrix.dtype)
        # Translating bytes is several times as quick as indexing. Few are left once the early labels are deleted.
        cells, present = bytearray(np.ascontiguousarray(small).data), np.zeros(256, bool)
        present[small.flat[: 2**16]] = True
        present[np.frombuffer(cells.translate(None, bytes(np.flatnonzero(present).tolist())), np.uint8)] = True
        ranks = np.frombuffer(cells.translate((np.cumsum(present) - 1).astype(np.uint8).tobytes()), np.uint8)
        return ranks.reshape(small.shape), np.flatnonzero(present).astype(matrix.dtype)
    if matrix.dtype.kind == "O":
        labels, codes = _encode_objects(matrix)
    else:
        labels, codes = np.unique(matrix, return_inverse=True)
    codes = codes.reshape(matrix.shape).astype(np.min_scalar_type(len(labels) - 1))
    for code, label in enumerate(labels.tolist()):
        if _is_missing(label):
            row, column = np.argwhere(codes == code)[0]
            raise InputError(f"the matrix has a missing value in row {row}, column {column} (counting from 0)")
    return codes, labels


def _encode_objects(matrix: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    cells = matrix.ravel().tolist()
    try:
        distinct = list(dict.fromkeys(cells))
    except TypeError as error:
        raise InputError(f"a label must be a number, a word or another hashable value ({error})") from None
    try:
        distinct = sorted(distinct)
    except TypeError:
        distinct.sort(key=lambda label: (0, label) if isinstance(label, numbers.Real) else (1, repr(label)))
    code = {label: index for index, label in enumerate(distinct)}
    return np.fromiter(distinct, object, len(distinct)), np.fromiter(map(code.__getitem__, cells), np.int64, len(cells))


def _is_missing(label: Hashable) -> bool:
    if isinstance(label, str):
        return not label.strip()
    return label is None or type(label).__name__ == "NAType" or label != label


def first_rows(codes: Codes) -> NDArray[np.intp]:
    """Return, for each row, the index of the first row equal to it."""
    packed = np.ascontiguousarray(np.packbits(codes, axis=1) if codes.shape[1] > 64 and codes.max() <= 1 else codes)
    rows = packed.view(np.dtype((np.void, packed.shape[1] * packed.itemsize))).ravel().tolist()
    seen: dict[Any, int] = {}
    return np.fromiter(map(seen.setdefault, rows, range(len(rows))), np.intp, len(rows))
