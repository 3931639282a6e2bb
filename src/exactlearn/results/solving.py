"""`solve`: from a class and a measure to the engine that computes it."""

from dataclasses import replace
from typing import Any

from exactlearn.core import arguments
from exactlearn.core.errors import GameTooLarge, InputError, TooLarge, one_of
from exactlearn.measures.problem import DIMENSIONS, Problem
from exactlearn.results.result import Result
from exactlearn_solvers.runtime.limits import Limits

ENGINES = ("auto", "search", "sat", "z3")
SYMBOLIC_MEASURES = ("mq", "cs_min", "cs_prox", "sd")
QUICK_SECONDS = 4  # For a formula to settle a game that is too large, though its class is not.


def solve(
    cls: Any,
    measure: Any,
    distance: Any = None,
    eps: Any = None,
    goal: str = "hypothesis",
    engine: str = "auto",
    time_limit: float | None = None,
    memory_limit: int | None = None,
    progress: bool = True,
) -> Result:
    """Return a measure of `cls`, such as the fewest queries that identify every concept in the worst case.

    `measure` is a name or a `QueryModel`. If `time_limit` seconds run out, `exact` is False and `lower` and
    `upper` still hold. Ctrl-C raises `Interrupted`, a KeyboardInterrupt whose `result` has the bounds so far.
    `memory_limit` is in bytes. The measures are defined in docs/models.md, after Mansouri et al.,
    Formal Models of Active Learning from Contrastive Examples, arXiv:2506.15893.

    >>> from exactlearn import families
    >>> result = solve(families.monotone_monomials(4), "cs_min")
    >>> result.value, result.lower, result.upper, result.exact
    (1, 1, 1, True)
    """
    with arguments.limits(time_limit, memory_limit, progress) as limits:
        return run(Problem.of(cls, measure, distance, eps, goal), engine, limits)


def run(problem: Problem, engine: str, limits: Limits, known: tuple[int, int | None] = (0, None)) -> Result:
    """Solve a checked problem. The search starts from `known`, bounds that an earlier run proved."""
    return replace(_dispatch(problem, one_of("engine", engine, ENGINES), limits, known), seconds=limits.elapsed)


def _dispatch(problem: Problem, engine: str, limits: Limits, known: tuple[int, int | None]) -> Result:
    symbolic = problem.measure in SYMBOLIC_MEASURES and problem.model is None and not problem.eps
    if engine in ("sat", "z3"):
        if not symbolic:
            raise InputError(f"the {engine} engine covers {', '.join(SYMBOLIC_MEASURES)}, without eps")
        from exactlearn.engines.symbolic.solving import solve_symbolically

        return solve_symbolically(problem, engine, limits)
    if problem.measure in DIMENSIONS and problem.model is None:
        from exactlearn.measures.dimension import solve_dimension

        return solve_dimension(problem, limits)
    from exactlearn.engines.search import solve_game

    untabulated = replace(problem)
    try:
        return solve_game(problem, limits, known)
    except TooLarge as refusal:
        if engine == "search" or not symbolic:
            raise
        return _by_formula(untabulated, limits, refusal)


def _by_formula(problem: Problem, limits: Limits, refusal: TooLarge) -> Result:
    from exactlearn.engines.symbolic.solving import solve_beyond_tables

    if not isinstance(refusal, GameTooLarge):
        return solve_beyond_tables(problem, limits, refusal)
    # The refusal names a memory limit under which the search is exact, which is worth more than wide bounds.
    if problem.measure == "cs_min":
        result = solve_beyond_tables(problem, Limits(min(QUICK_SECONDS, limits.remaining), limits.memory), refusal)
        if result.exact:
            return result
    raise refusal
