"""`census`: the measures of every small class."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from exactlearn.claims.quantities import COSTS, QUANTITIES, needs_distance, quantity, symmetry_of
from exactlearn.claims.universe import SYMMETRIES, Universe, class_of, distance_on, tables_of, texts_of
from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core import arguments
from exactlearn.core.errors import InputError, Interrupted, one_of
from exactlearn.jobs.workers import Workers
from exactlearn.matrices.distances import Distance
from exactlearn.measures.batch import Batch
from exactlearn_solvers.bits.sets import Words
from exactlearn_solvers.runtime.limits import Limits

MAX_CLASSES = 5_000_000
MAX_CLASSES_WITH_COSTS = 200_000
CHUNK, CHUNK_WITH_COSTS = 4096, 64


def census(
    instances: int,
    measures: Iterable[str] | str = (),
    distance: Any = None,
    *,
    max_concepts: int | None = None,
    symmetry: str | None = None,
    time_limit: float | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    executor: Any = None,
    progress: bool = True,
) -> Any:
    """Return a DataFrame with a row per non-empty binary class on `instances`, up to symmetry.

    The symmetry is the largest that the measures and the distance respect, or a smaller one on request: "flips" (with
    permutations), "permutations" or "none". `ConceptClass(row["class"].split())` gives a row's class.

    >>> census(2, ["vc"])
             class  concepts  vc
    0           00         1   0
    1        00 01         2   1
    2        00 11         2   1
    3     00 01 10         3   1
    4  00 01 10 11         4   2
    """
    listed = measures.replace(",", " ").split() if isinstance(measures, str) else measures
    if not isinstance(listed, Iterable):
        raise InputError(f"the measures must be a list of names, not {measures!r}")
    names = list(dict.fromkeys(["concepts", *(one_of("measure", name, QUANTITIES) for name in listed)]))
    with arguments.limits(time_limit, None, progress) as limits:
        universe = _universe(instances, names, distance, max_concepts, symmetry)
        slow = any(name in COSTS for name in names)
        universe.refuse_beyond(MAX_CLASSES_WITH_COSTS if slow else MAX_CLASSES)
        chunks = universe.chunks(CHUNK_WITH_COSTS if slow else CHUNK, limits)
        tasks = ((masks, instances, names, universe.distance, limits.remaining) for masks in chunks)
        parts, done = [], 0
        try:
            with Workers(jobs, scheduler, executor) as workers:
                for part in workers.map(_measure, tasks, limits):
                    parts.append(part)
                    done += len(part["class"])
                    limits.check(f"{done:,} of {sum(universe.counts):,} classes")
        except KeyboardInterrupt:
            raise Interrupted(_frame(parts, names, universe)) from None
    return _frame(parts, names, universe)


def summary(frame: Any) -> Any:
    """Return a row per combination of values in a census, with its number of classes and the smallest of them."""
    measures = list(frame.columns[2:]) or ["concepts"]
    return frame.groupby(measures)["class"].agg(classes="size", smallest="first").reset_index()


def classes(instances: int, symmetry: str = "flips", max_concepts: int | None = None) -> Iterator[ConceptClass]:
    """Yield every non-empty binary class on `instances` up to `symmetry`, by the number of concepts."""
    for masks in _universe(instances, [], None, max_concepts, symmetry).chunks(CHUNK, Limits()):
        yield from map(class_of, tables_of(masks, instances))


def _universe(instances: Any, names: list[str], distance: Any, max_concepts: Any, symmetry: Any) -> Universe:
    instances, respected = arguments.whole("the number of instances", instances), symmetry_of(names)
    symmetry = respected if symmetry is None else one_of("symmetry", symmetry, SYMMETRIES)
    if SYMMETRIES.index(symmetry) > SYMMETRIES.index(respected):
        raise InputError(f"the symmetry {symmetry!r} changes these measures; the largest they keep is {respected!r}")
    most = None if max_concepts is None else arguments.whole("max_concepts", max_concepts)
    universe = Universe(instances, symmetry, None, most)
    if contrastive := [name for name in names if needs_distance(name)]:
        if distance is None:
            raise InputError(f"{contrastive[0]} needs a distance: a name such as discrete or l1, or a matrix")
        universe.distance = distance_on(distance, instances)
        if universe.distance is None:
            needed = "a power of two" if isinstance(distance, str) else len(distance)
            raise InputError(f"under this distance the number of instances must be {needed}, not {instances}")
    return universe


def _measure(task: tuple[Words, int, list[str], Distance | None, float]) -> dict[str, Any]:
    masks, instances, names, distance, seconds = task
    batch = Batch(tables_of(masks, instances), Limits(seconds))
    return {"class": np.array(texts_of(batch.tables), object)} | {
        name: quantity(name, batch, distance) for name in names
    }


def _frame(parts: list[dict[str, Any]], names: list[str], universe: Universe) -> Any:
    import pandas as pd

    frame = pd.DataFrame({name: np.concatenate([part[name] for part in parts] or [[]]) for name in ["class", *names]})
    frame.attrs["symmetry"] = universe.up_to
    return frame
