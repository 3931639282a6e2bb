"""Which engine computes a problem."""

from exactlearn.core.bounds import Bounds
from exactlearn.core.errors import InputError, TooLarge
from exactlearn.core.stopping import keeping
from exactlearn.measures import registry
from exactlearn.measures.problem import Problem
from exactlearn.measures.progress import Progress
from exactlearn.measures.query_game import QueryGame
from exactlearn_solvers.runtime.limits import Limits

ENGINES = ("auto", "search", "sat", "z3")


def narrow(problem: Problem, engine: str, progress: Progress) -> None:
    """Close the bounds in `progress` by one of `ENGINES`. A limit may stop this at any point."""
    has_formula = isinstance(problem.measure, QueryGame) and problem.measure.reply_form and not problem.eps
    if engine in ("sat", "z3"):
        if not has_formula:
            covered = ", ".join(registry.names(having="reply_form"))
            raise InputError(f"the {engine} engine covers {covered}, without eps")
        from exactlearn.engines.symbolic.solving import on_table

        return on_table(problem, engine, progress, bounds_on)
    try:
        problem.measure.narrow(problem, progress)
    except TooLarge as refusal:
        if engine == "search" or not has_formula:
            raise
        from exactlearn.engines.symbolic.solving import by_formula

        by_formula(problem, progress, refusal, bounds_on)


def bounds_on(problem: Problem, engine: str, limits: Limits) -> Bounds:
    """What an engine proves within the limits."""
    progress = Progress(str(problem), limits, Bounds())
    with keeping(lambda: progress.bounds):
        narrow(problem, engine, progress)
    return progress.bounds
