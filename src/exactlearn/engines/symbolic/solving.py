"""`solve` by SAT and Z3: exactly on a table, and with proved bounds beyond."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count

from exactlearn.core.errors import Interrupted, TooLarge
from exactlearn.engines.symbolic import upper_bounds
from exactlearn.engines.symbolic.confusable import Twins, formula_for
from exactlearn.engines.symbolic.counting import by_counting
from exactlearn.engines.symbolic.evidence import Evidence, Reason
from exactlearn.engines.symbolic.on_tables import PlanPolicy, ReplyFormulas, checked_rules, listed_replies
from exactlearn.engines.symbolic.rules import Elimination
from exactlearn.engines.symbolic.subclasses import FEW_CONCEPTS, by_subclasses
from exactlearn.engines.symbolic.upper_bounds import Upper
from exactlearn.formulas.symbolic_class import SymbolicClass
from exactlearn.measures.problem import Problem
from exactlearn.results.result import Result
from exactlearn.results.strategy import Strategy
from exactlearn_solvers.games.positions import Plan, greedy
from exactlearn_solvers.runtime.limits import LimitReached, Limits
from exactlearn_solvers.runtime.supervision import supervised
from exactlearn_solvers.sat.strategies import StrategyFormula
from exactlearn_solvers.smt import terms

Method = Callable[[Limits], Iterator[Reason | Upper | None]]  # Yields lower and upper bounds.

# Without a time limit: the seconds for each method that usually settles a bound, and for each open-ended one.
SECONDS, OPEN_SECONDS = 15, 4
SUBCLASS_WIDTH, PATIENT_SUBCLASS_WIDTH = 6, 8  # Variables, without a time limit and with one.


def _bounded(job: Callable[[], None], result: Callable[[], Result], limits: Limits) -> Result:
    try:
        with suppress(LimitReached, MemoryError):
            supervised(job, limits)
    except KeyboardInterrupt:
        raise Interrupted(result()) from None
    return result()


def solve_symbolically(problem: Problem, engine: str, limits: Limits) -> Result:
    """Raise the budget until the engine finds a strategy. Until then a greedy one gives the upper bound."""
    lower, upper, plan = 0, None, Plan()
    untabulated = replace(problem)  # The rules turn a named distance into a table, which no formula takes.

    def job() -> None:
        nonlocal lower, upper, plan
        upper = problem.cls.domain_size
        rules = checked_rules(problem, limits)
        lower, upper = min(1, len(problem.cls) - 1), min(problem.cls.shape[1], len(problem.cls) - 1)
        if not upper:
            return
        if engine == "sat" or len(problem.cls) > FEW_CONCEPTS:
            listed = listed_replies(rules, limits)
            if (rough := greedy(*listed, rules.everyone, limits)) and rough[rules.everyone][0] <= upper:
                plan, upper = rough, rough[rules.everyone][0]
        if engine == "sat":
            decide: Callable[[int], Plan | None] = StrategyFormula(*listed, len(problem.cls), limits).plan
        else:
            decide = ReplyFormulas(problem, rules, limits).search(limits)
        for budget in count(1):
            lower = budget
            if (found := decide(budget)) is not None:
                plan, upper = found, budget
                return

    def result() -> Result:
        strategy = None if upper is None else Strategy(problem, PlanPolicy(problem, plan), upper)
        return Result(problem, lower, upper, engine, strategy)

    try:
        return _bounded(job, result, limits)
    except TooLarge as refusal:
        return solve_beyond_tables(untabulated, limits, refusal, engine)


def _first_bounds(cls: SymbolicClass, limits: Limits) -> Iterator[Reason | Upper | None]:
    twins = Twins(Problem(cls, "mq"))
    yield upper_bounds.by_elimination(twins, limits)
    differ = terms.all_of([*twins.formulas, twins.apart])
    if twins.model(limits, twins.apart) is None:
        yield Upper(Reason(0, "the class has one concept", differ), Elimination)
    else:
        yield Reason(1, "the class has two different concepts", differ, satisfiable=True)


def solve_beyond_tables(problem: Problem, limits: Limits, refusal: TooLarge, engine: str = "auto") -> Result:
    """Prove bounds from the class's formula, or raise `refusal` if it has none. `engine` solves the subclasses."""
    if (cls := formula_for(problem)) is None:
        raise refusal
    lower = Reason(0, "no cost is negative")
    upper: Upper | None = None

    def cap() -> float:
        return upper.reason.bound if upper else math.inf

    def methods() -> Iterator[tuple[int, Method]]:
        """The methods that apply, the cheapest first, each with the seconds that it gets without a time limit."""
        own, measure = Problem(cls, problem.measure, problem.distance), problem.measure
        yield SECONDS, partial(_first_bounds, cls)
        if measure == "cs_min":
            yield SECONDS, partial(upper_bounds.at_corners, own)
        if measure == "cs_prox":
            yield SECONDS, partial(upper_bounds.by_bisection, own)
        if measure == "sd":
            yield OPEN_SECONDS, partial(upper_bounds.by_sweeps, cls)
        yield SECONDS, partial(by_subclasses, own, cls, 2, engine)
        if measure != "sd":
            yield SECONDS, partial(by_counting, own, cls)
        yield OPEN_SECONDS, partial(upper_bounds.by_halving, cls)
        if measure == "cs_min" and lower.bound < 2:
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
            meet(partial(by_subclasses, problem, cls, width, engine), OPEN_SECONDS, limits.remaining)

    def result() -> Result:
        evidence = Evidence(str(problem), lower, upper and upper.reason)
        strategy = upper.strategy(problem, upper.reason.bound) if upper else None
        return Result(problem, lower.bound, strategy.bound if strategy else None, "z3", strategy, evidence=evidence)

    return _bounded(job, result, limits)
