"""`census`: the measures of every small class."""

from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from exactlearn.claims.quantities import Quantity, column, is_slow, quantity_of, symmetry_of
from exactlearn.claims.universe import SYMMETRIES, Universe, as_read, class_of, distance_on, tables_of, texts_of
from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core import arguments
from exactlearn.core.errors import InputError, one_of
from exactlearn.core.stopping import keeping
from exactlearn.jobs.workers import Workers
from exactlearn.matrices.distances import Distance
from exactlearn.measures import expressions
from exactlearn.measures.batch import Batch
from exactlearn.measures.expressions import MeasureLike
from exactlearn_solvers.bits.sets import Words
from exactlearn_solvers.runtime.limits import LimitReached, Limits

if TYPE_CHECKING:
    import pandas as pd

MAX_CLASSES = 5_000_000
MAX_CLASSES_IF_SLOW = 200_000
CHUNK, CHUNK_IF_SLOW = 4096, 64


def census(
    instances: int,
    measures: Iterable[MeasureLike] | Mapping[str, MeasureLike] | str = (),
    distance: Any = None,
    *,
    max_concepts: int | None = None,
    symmetry: str | None = None,
    time_limit: float | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    executor: Executor | None = None,
    progress: bool = True,
) -> "pd.DataFrame":
    """Return a DataFrame with a row per non-empty binary class on `instances`, up to symmetry.

    `ConceptClass(row["class"].split())` gives a row's class. Ctrl-C raises `Interrupted` with the rows so far.

    Args:
        instances: The number of instances, up to 6.
        measures: The columns: measures, learners' costs or `QueryModel`s of your own, or a dict from titles to them.
        distance: For a contrastive measure: a name, a matrix, a function or a graph.
        max_concepts: The most concepts of a class.
        symmetry: "flips" (with permutations), "permutations" or "none". By default the largest that is respected.
        time_limit: Seconds, after which `LimitReached` is raised.
        jobs: How many processes to use.
        scheduler: The address of a Dask cluster to run on.
        executor: A `concurrent.futures` executor to run on.
        progress: Whether to show the count on stderr, once two seconds have passed.

    >>> census(2, ["vc"])
             class  concepts  vc
    0           00         1   0
    1        00 01         2   1
    2        00 11         2   1
    3     00 01 10         3   1
    4  00 01 10 11         4   2
    """
    instances = arguments.whole("the number of instances", instances)
    quantities = _columns(measures)
    with arguments.limits(time_limit, None, progress) as limits:
        universe = _universe(instances, quantities, max_concepts, symmetry)
        tabulated = _distance(distance, instances, quantities)
        universe.gaps = as_read(tabulated, quantities.values())
        slow = any(map(is_slow, quantities.values()))
        universe.refuse_beyond(MAX_CLASSES_IF_SLOW if slow else MAX_CLASSES)
        chunks = universe.chunks(CHUNK_IF_SLOW if slow else CHUNK, limits)
        tasks = ((masks, instances, quantities, tabulated, limits.remaining) for masks in chunks)
        parts: list[dict[str, Any]] = []
        done = 0
        so_far = partial(_frame, parts, list(quantities), universe)
        with keeping(so_far) as stop, Workers(jobs, scheduler, executor) as workers:
            for part in workers.map(_measure, tasks, limits):
                parts.append(part)
                done += len(part["class"])
                limits.check(f"{done:,} of {sum(universe.counts):,} classes")
    if stop.reason:  # Part of a census must not pass for the whole.
        raise LimitReached(stop.reason)
    return so_far()


def summary(frame: Any) -> Any:
    """Return a row per combination of values in a census, with its number of classes and the smallest of them."""
    measures = list(frame.columns[2:]) or ["concepts"]
    return frame.groupby(measures)["class"].agg(classes="size", smallest="first").reset_index()


def classes(instances: int, symmetry: str = "flips", max_concepts: int | None = None) -> Iterator[ConceptClass]:
    """Yield every non-empty binary class on `instances` up to `symmetry`, by the number of concepts."""
    for masks in _universe(instances, {}, max_concepts, symmetry).chunks(CHUNK, Limits()):
        yield from map(class_of, tables_of(masks, instances))


def _columns(measures: Any) -> dict[str, Quantity]:
    columns: dict[str, Quantity] = {}
    for title, given in [(None, "concepts"), *expressions.titled(measures)]:
        quantity = quantity_of(given)
        title = title or str(quantity)
        if title == "class" or columns.setdefault(title, quantity) != quantity:
            raise InputError(f"two different columns are named {title}; a dict gives them names of your own")
    return columns


def _universe(instances: int, quantities: dict[str, Quantity], max_concepts: Any, symmetry: Any) -> Universe:
    respected = symmetry_of(quantities.values())
    symmetry = respected if symmetry is None else one_of("symmetry", symmetry, SYMMETRIES)
    if SYMMETRIES.index(symmetry) > SYMMETRIES.index(respected):
        raise InputError(f"the symmetry {symmetry!r} changes these measures; the largest they keep is {respected!r}")
    most = None if max_concepts is None else arguments.whole("max_concepts", max_concepts)
    return Universe(instances, symmetry, None, most)


def _distance(distance: Any, instances: int, quantities: dict[str, Quantity]) -> Distance | None:
    contrastive = [name for name, quantity in quantities.items() if quantity.needs_distance]
    if not contrastive:
        return None
    if distance is None:
        raise InputError(f"{contrastive[0]} needs a distance: a name such as discrete or l1, or a matrix")
    tabulated = distance_on(distance, instances)
    if tabulated is None:
        needed = "a power of two" if isinstance(distance, str) else len(distance)
        raise InputError(f"under this distance the number of instances must be {needed}, not {instances}")
    return tabulated


def _measure(task: tuple[Words, int, dict[str, Quantity], Distance | None, float]) -> dict[str, Any]:
    masks, instances, quantities, distance, seconds = task
    batch = Batch(tables_of(masks, instances), Limits(seconds))
    columns = {name: column(quantity, batch, distance) for name, quantity in quantities.items()}
    return {"class": np.array(texts_of(batch.tables), object)} | columns


def _frame(parts: list[dict[str, Any]], names: list[str], universe: Universe) -> Any:
    import pandas as pd

    frame = pd.DataFrame({name: np.concatenate([part[name] for part in parts] or [[]]) for name in ["class", *names]})
    frame.attrs["symmetry"] = universe.up_to
    return frame
