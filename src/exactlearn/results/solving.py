"""`solve`: from a class and a measure to a `Result`."""

import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any

from exactlearn.core import arguments
from exactlearn.core.bounds import Bounds
from exactlearn.core.errors import one_of
from exactlearn.core.stopping import keeping
from exactlearn.engines.choosing import ENGINES, narrow
from exactlearn.measures.expressions import MeasureLike, measure_of
from exactlearn.measures.problem import Problem
from exactlearn.measures.progress import Progress
from exactlearn.results.result import Result
from exactlearn_solvers.runtime.limits import Limits

if TYPE_CHECKING:
    from concurrent.futures import Executor
    from pathlib import Path

NOTHING_KNOWN = Bounds()


def solve(
    cls: Any,
    measure: MeasureLike,
    distance: Any = None,
    eps: float | Fraction | str | None = None,
    goal: str = "hypothesis",
    engine: str = "auto",
    time_limit: float | None = None,
    memory_limit: int | None = None,
    progress: bool = True,
    jobs: int = 1,
    scheduler: str | None = None,
    executor: "Executor | None" = None,
    store: "str | Path | None" = None,
    **parameters: Any,
) -> Result:
    """Return a measure of a class, such as the fewest queries that identify every concept in the worst case.

    At a limit, the result's `exact` is False and its `lower` and `upper` still hold. Ctrl-C raises `Interrupted`,
    a KeyboardInterrupt whose `result` has the bounds so far. The measures are defined in docs/models.md, after
    Mansouri et al., Formal Models of Active Learning from Contrastive Examples, arXiv:2506.15893.

    Args:
        cls: A `ConceptClass`, or a matrix with a row per concept and a column per instance.
        measure: A name or expression such as "mq", "vc" or "cs_min(slack=1)", or a `QueryModel` of your own.
        distance: For a contrastive measure: a name, a matrix, a function or a graph. By default the class's own.
        eps: Learn only to within this share of the instances, such as 0.1 or "1/3". By default, exactly.
        goal: What `eps` bounds: the error of a "hypothesis" from the class, or the "diameter" of what remains.
        engine: "search", "sat" or "z3". "auto" searches, and turns to formulas where no table fits.
        time_limit: Seconds for everything but the one-time compile.
        memory_limit: Bytes for the game, the search and its table. By default 1.5 GB.
        progress: Whether to show the bounds on stderr, once two seconds have passed.
        jobs: How many processes share a slow search for a worst case or a mean, this one included.
        scheduler: The address of a Dask cluster whose workers join in such a search.
        executor: A `concurrent.futures` executor or a Dask client, likewise.
        store: A SQLite file, as for `table`. A solve that was stopped or killed resumes from it.
        parameters: The measure's parameters that are not in its expression, such as `hypotheses` or `prior`.

    >>> import exactlearn as el
    >>> result = solve(el.families.monotone_monomials(4), "cs_min")
    >>> result.value, result.lower, result.upper, result.exact
    (1, 1, 1, True)
    """
    with arguments.limits(time_limit, memory_limit, progress) as limits:
        problem = Problem.of(cls, measure_of(measure, **parameters), distance, eps, goal)
        if type(jobs) is int and jobs == 1 and scheduler is None and executor is None and store is None:
            return run(problem, engine, limits)
        from exactlearn.jobs.leading import leading
        from exactlearn.jobs.workers import Workers

        workers = Workers(jobs, scheduler, executor, takes_part=True)
        return run(problem, engine, limits, backing=partial(leading, problem, workers, store))


def run(
    problem: Problem,
    engine: str,
    limits: Limits,
    known: Bounds = NOTHING_KNOWN,
    backing: Callable[[Progress], AbstractContextManager[Any]] = nullcontext,
) -> Result:
    """Solve a checked problem, from `known`, bounds that an earlier run proved. `backing` adds workers or a store."""
    engine = one_of("engine", engine, ENGINES)
    progress = Progress(str(problem), limits, known)
    with keeping(lambda: Result.of(problem, progress)) as stop, backing(progress):
        narrow(problem, engine, progress)
    if stop.reason and limits.remaining:  # Who sets a time limit expects bounds, but may not know what else stopped it.
        warnings.warn(f"{problem}: {stop.reason}", stacklevel=3)
    return Result.of(problem, progress)
