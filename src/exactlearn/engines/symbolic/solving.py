"""`solve` by SAT and Z3: exactly on a table, and with proved bounds beyond."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from exactlearn.classes.concept_class import SymbolicClass
from exactlearn.core.errors import GameTooLarge, TooLarge
from exactlearn.engines.symbolic import upper_bounds
from exactlearn.engines.symbolic.confusable import ConfusablePair, formula_for
from exactlearn.engines.symbolic.counting import by_counting
from exactlearn.engines.symbolic.on_tables import PlanPolicy, check_reach, listed_replies
from exactlearn.engines.symbolic.packing import by_packing
from exactlearn.engines.symbolic.reasons import Reason
from exactlearn.engines.symbolic.rules import Elimination
from exactlearn.engines.symbolic.subclasses import Solve, by_subclasses
from exactlearn.engines.symbolic.upper_bounds import Upper
from exactlearn.measures.games.mq import Membership
from exactlearn.measures.problem import Problem
from exactlearn.measures.progress import Progress
from exactlearn_solvers.games.positions import Plan, greedy
from exactlearn_solvers.runtime.limits import LimitReached, Limits
from exactlearn_solvers.runtime.supervision import supervised
from exactlearn_solvers.sat.back_end import BackEnd, PySat
from exactlearn_solvers.sat.strategies import StrategyFormula
from exactlearn_solvers.smt import terms
from exactlearn_solvers.smt.back_end import Z3

Method = Callable[[Limits], Iterator[Reason | Upper | None]]  # Yields lower and upper bounds.

BACK_ENDS: dict[str, BackEnd] = {"sat": PySat, "z3": Z3}
# Without a time limit: the seconds for each method that usually settles a bound, and for each open-ended one.
SECONDS, OPEN_SECONDS = 15, 4
SUBCLASS_WIDTH, PATIENT_SUBCLASS_WIDTH = 6, 8  # Variables, without a time limit and with one.
QUICK_SECONDS = 4  # For a formula to settle a game that is too large, though its class is not.


def on_table(problem: Problem, engine: str, progress: Progress, solve: Solve) -> None:
    """Raise the budget until the engine finds a strategy, or until a greedy one is within it."""
    limits, cls = progress.limits, problem.cls

    def adopt(plan: Plan, cost: int | None) -> None:
        progress.policy, progress.upper = PlanPolicy(problem, plan), cost

    def job() -> None:
        adopt(Plan(), cls.domain_size)
        check_reach(problem, limits)
        progress.report(min(1, len(cls) - 1), min(cls.shape[1], len(cls) - 1))
        if len(cls) == 1:
            return
        listed, everyone = listed_replies(problem, limits), (1 << len(cls)) - 1
        rough = greedy(*listed, everyone, limits)
        if rough and rough[everyone][0] <= progress.upper:
            adopt(rough, rough[everyone][0])
        formula = StrategyFormula(*listed, len(cls), BACK_ENDS[engine], limits)
        while progress.lower < progress.upper:
            if (found := formula.plan(progress.lower)) is None:
                progress.lower += 1
            else:
                adopt(found, progress.lower)

    progress.engine, progress.upper = engine, None
    try:
        supervised(job, limits)
    except TooLarge as refusal:
        beyond_tables(problem, progress, limits, refusal, solve, engine)


def by_formula(problem: Problem, progress: Progress, refusal: TooLarge, solve: Solve) -> None:
    """Take over from a search that has refused the problem."""
    if not isinstance(refusal, GameTooLarge):
        return beyond_tables(problem, progress, progress.limits, refusal, solve)
    # The refusal names a memory limit under which the search is exact, which is worth more than wide bounds.
    if problem.game.reply_form == "nearest":
        with suppress(LimitReached):
            beyond_tables(problem, progress, progress.limits.share(QUICK_SECONDS), refusal, solve)
        if progress.bounds.exact:
            return None
    raise refusal


def _first_bounds(cls: SymbolicClass, limits: Limits) -> Iterator[Reason | Upper | None]:
    pair = ConfusablePair(Problem.of(cls, Membership()))
    yield upper_bounds.by_elimination(pair, limits)
    differ = terms.all_of([*pair.formulas, pair.apart])
    if pair.model(limits, pair.apart) is None:
        yield Upper(Reason(0, "the class has one concept", differ), Elimination)
    else:
        yield Reason(1, "the class has two different concepts", differ, satisfiable=True)


def beyond_tables(
    problem: Problem, progress: Progress, limits: Limits, refusal: TooLarge, solve: Solve, engine: str = "auto"
) -> None:
    """Prove bounds from the class's formula, or raise `refusal` if it has none. `engine` solves the subclasses."""
    if (cls := formula_for(problem)) is None:
        raise refusal
    lower = Reason(0, "no cost is negative")
    upper: Upper | None = None

    def cap() -> float:
        return upper.reason.bound if upper else math.inf

    def methods() -> Iterator[tuple[int, Method]]:
        """The methods that apply, the cheapest first, each with the seconds that it gets without a time limit."""
        own, game = replace(problem, cls=cls), problem.game
        yield SECONDS, partial(_first_bounds, cls)
        if game.reply_form == "nearest":
            yield SECONDS, partial(upper_bounds.at_corners, own)
        if game.reply_form == "within":
            yield SECONDS, partial(upper_bounds.by_bisection, own)
        if game.counts_mistakes:
            yield OPEN_SECONDS, partial(upper_bounds.by_sweeps, cls)
        yield SECONDS, partial(by_subclasses, own, cls, 2, solve, engine)
        if not game.counts_mistakes:
            yield SECONDS, partial(by_counting, own, cls)
            yield SECONDS, partial(by_packing, own, cls)
        yield OPEN_SECONDS, partial(upper_bounds.by_halving, cls)
        if game.reply_form == "nearest" and lower.bound < 2:
            yield OPEN_SECONDS, partial(upper_bounds.by_repair, own)
        yield OPEN_SECONDS, partial(upper_bounds.by_separation, own, cap())

    def meet(method: Method, patience: int, seconds: float) -> bool:
        """Keep the bounds that a method improves, and say whether they have met."""
        nonlocal lower, upper
        limits.check(f"{problem} is at least {lower.bound}")
        with suppress(LimitReached):
            for found in method(limits.share(patience if seconds == math.inf else seconds)):
                if isinstance(found, Reason) and found.bound > lower.bound:
                    lower = found
                elif isinstance(found, Upper) and found.reason.bound < cap():
                    upper = found
                if lower.bound == cap():
                    return True
        return False

    def job() -> None:
        if problem.distance is not None:
            cls.space.metric(problem.distance)  # Refuses one that does not fit the variables.
        if not any(meet(method, patience, limits.remaining / 2) for patience, method in methods()):
            width = SUBCLASS_WIDTH if limits.seconds == math.inf else PATIENT_SUBCLASS_WIDTH
            meet(partial(by_subclasses, problem, cls, width, solve, engine), OPEN_SECONDS, limits.remaining)

    try:
        supervised(job, limits)
    finally:
        progress.engine = "z3"
        progress.lower, progress.upper = lower.bound, upper and upper.reason.bound
        progress.policy = upper.policy(problem) if upper else None
        progress.evidence = lower, upper and upper.reason
