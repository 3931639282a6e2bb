"""The table of a formula: by NumPy where the parameters can be listed, and otherwise by a solver."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
import z3
from numpy.typing import NDArray

from exactlearn.core.errors import TooLarge
from exactlearn.formulas.spaces import Space
from exactlearn.matrices.labels import amount
from exactlearn.matrices.table import Table
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.smt import terms
from exactlearn_solvers.smt.evaluation import LARGEST, Unsupported, evaluate
from exactlearn_solvers.smt.solving import solutions
from exactlearn_solvers.smt.terms import Number, Point, Term
from exactlearn_solvers.smt.witnesses import every_item

MAX_INSTANCES, MAX_CELLS, MAX_LABELS = 4096, 2**24, 256
MAX_SOLVED_CONCEPTS, MAX_SOLVED_CELLS = 10_000, 2**20
MAX_BOX, CELLS_PER_BATCH = 2**20, 2**17
Labellings = Iterator[tuple[Point, NDArray[np.int64]]]  # Parameter values, and the labels that they give.


def _listed(space: Space, limits: Limits) -> NDArray[np.int64]:
    """The points of a space, a row each, in lexicographic order. Raises `Unsupported`."""
    ranges: Any = space.ranges(limits)
    size = space.size(limits) or 0
    if not 0 < size <= MAX_BOX or any(max(-low, high) >= LARGEST for low, high in ranges):
        raise Unsupported
    sides = [high - low + 1 for low, high in ranges]
    strides, kept = size // np.cumprod(sides, dtype=np.int64), []
    for first in range(0, size, CELLS_PER_BATCH):
        limits.check()
        numbers = np.arange(first, min(size, first + CELLS_PER_BATCH))[:, None]
        box = (numbers // strides % sides + [low for low, _ in ranges]).astype(np.int64)
        kept.append(box[np.broadcast_to(evaluate(space.constraint, space.variables, list(box.T)), len(box))])
    return np.concatenate(kept)


def points_of(space: Space, name: str, limits: Limits) -> list[Point]:
    """The instances, in lexicographic order. Raises `TooLarge`."""
    size, points = space.size(limits), []
    if size is not None and (size <= MAX_INSTANCES or not space.free):
        try:
            points = list(map(tuple, _listed(space, limits)[: MAX_INSTANCES + 1].tolist()))
        except Unsupported:  # A constraint may leave few points of a large box.
            most = MAX_INSTANCES if size <= MAX_BOX else MAX_INSTANCES // 16
            points = sorted(islice(solutions(space.constraint, space.variables, limits), most + 1))
            points = points if len(points) <= most else []
    if not 0 < len(points) <= MAX_INSTANCES:
        count = "infinitely many instances" if size is None else f"instances in a box of {amount(size)} points"
        raise TooLarge(f"{name} is too large to tabulate: it has {count}, and a formula's limit is {MAX_INSTANCES:,}")
    return points


def labels_at(formula: Term, space: Space, points: list[Point], limits: Limits) -> list[Term]:
    """Each instance's label, as a term in the parameters."""
    labels = []
    for point in points:
        limits.check()
        labels.append(z3.simplify(terms.substitute(formula, space.variables, space.constants(point))))
    return labels


def codes_of(formula: Term, space: Space, parameters: Space, limits: Limits) -> list[Number]:
    """The values that the formula can take."""
    if z3.is_bool(formula):
        return [0, 1]
    found = solutions(z3.And(space.constraint, parameters.constraint), [formula], limits)
    codes = sorted(code for (code,) in islice(found, MAX_LABELS + 1))
    if len(codes) > MAX_LABELS:
        raise TooLarge(f"the formula takes more than {MAX_LABELS} labels, which is the limit")
    return codes


def table_of(formula: Term, space: Space, parameters: Space, name: str, limits: Limits) -> Table:
    """Rows and columns come in lexicographic order, and a concept is named by parameter values that denote it."""
    points = points_of(space, name, limits)

    def collect(labellings: Labellings, most: int) -> Table:
        rows: dict[bytes, tuple[Point, NDArray[np.int64]]] = {}
        for values, row in labellings:
            rows.setdefault(row.tobytes(), (values, row))
            limits.check(f"tabulating {name}")
            if len(rows) > most:
                size = f"over {most:,} concepts on {len(points):,} instances"
                raise TooLarge(f"{name} is too large to tabulate: it has {size}, the limit for this formula")
        names, listed = zip(*rows.values())
        matrix = np.array(listed)
        order = np.lexsort(matrix.T[::-1]).tolist()
        instances = [point[0] for point in points] if space.sorts == ["Int"] else points
        return Table.of(matrix[order].astype(np.int64), [names[row] for row in order], instances, np.array(points))

    if max(abs(int(value)) for point in points for value in point) < LARGEST:
        with suppress(Unsupported):
            return collect(_evaluated(formula, space, parameters, points, limits), MAX_CELLS // len(points))
    most = min(MAX_SOLVED_CONCEPTS, MAX_SOLVED_CELLS // len(points))
    return collect(_solved(formula, space, parameters, points, limits), most)


def _evaluated(formula: Term, space: Space, parameters: Space, points: list[Point], limits: Limits) -> Labellings:
    vectors = _listed(parameters, limits)
    columns = np.array(points).T
    step = max(1, CELLS_PER_BATCH // len(points))
    for first in range(0, len(vectors), step):
        batch = vectors[first : first + step]
        labels = evaluate(formula, [*parameters.variables, *space.variables], [*batch.T[:, :, None], *columns[:, None]])
        yield from zip(map(tuple, batch.tolist()), labels)


def _solved(formula: Term, space: Space, parameters: Space, points: list[Point], limits: Limits) -> Labellings:
    codes = codes_of(formula, space, parameters, limits)
    features = [terms.equals(label, code) for label in labels_at(formula, space, points, limits) for code in codes[1:]]
    for values, held in every_item(parameters.constraint, features or [terms.false()], parameters.variables, limits):
        columns, places = np.divmod(np.array(held, int), max(len(codes) - 1, 1))
        row = np.zeros(len(points), int)
        row[columns] = places + 1
        yield values, np.array(codes)[row]
