"""What `solve` returns."""

from dataclasses import dataclass
from html import escape
from typing import Any

from exactlearn.certificates.certificate import Certificate
from exactlearn.core import arguments
from exactlearn.core.bounds import Bounds, Number, in_full
from exactlearn.core.errors import TooLarge
from exactlearn.measures.optimal_play import SearchPolicy
from exactlearn.measures.problem import Problem
from exactlearn.measures.progress import Progress
from exactlearn.results.hard_subclass import HardSubclass, hard_subclass
from exactlearn.results.strategy import Strategy
from exactlearn_solvers.runtime.limits import DEFAULT_MEMORY


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(Bounds):
    """Proved bounds on a measure.

    `strategy` achieves `upper`. A dimension has a `witness` in its place. A class beyond tables has the
    `evidence` that its bounds rest on.
    """

    problem: Problem
    engine: str
    strategy: Strategy | None = None
    witness: Any = None
    evidence: Any = None
    seconds: float = 0.0

    @staticmethod
    def of(problem: Problem, progress: Progress) -> "Result":
        strategy = None
        if progress.policy is not None and progress.upper is not None:
            strategy = Strategy(problem, progress.policy, progress.upper)
        return Result(
            progress.lower,
            progress.upper,
            problem=problem,
            engine=progress.engine,
            strategy=strategy,
            witness=progress.witness,
            evidence=progress.evidence and _evidence(problem, progress),
            seconds=progress.limits.elapsed,
        )

    @property
    def measure(self) -> str:
        return str(self.problem.measure)

    def _search_policy(self) -> SearchPolicy:
        """That of the solve if it searched, since it has kept the symmetry and the memory limit."""
        policy = self.strategy and self.strategy.policy
        return policy if isinstance(policy, SearchPolicy) else self.problem.game.policy(self.problem, DEFAULT_MEMORY)

    def certificate(self, *, time_limit: float | None = None, memory_limit: int | None = None) -> Certificate:
        """Prove both bounds in a form that `check` accepts. This searches again, and costs about one more solve.

        Args:
            time_limit: Seconds, after which `LimitReached` is raised.
            memory_limit: Bytes. By default those of the solve.
        """
        from exactlearn.certificates.proving import Task
        from exactlearn.certificates.writing import certify

        self.problem.check_certifiable()
        policy = self.strategy and self.strategy.policy
        memory = policy.memory if isinstance(policy, SearchPolicy) else DEFAULT_MEMORY
        with arguments.limits(time_limit, memory_limit or memory) as limits:
            try:
                self.problem.tabulate(limits)
            except TooLarge as refusal:
                hint = "" if self.evidence is None else "; the result's evidence is there for outside solvers"
                raise TooLarge(f"a certificate needs the whole table, and {refusal}{hint}") from None
            return certify(Task(self.problem, self.lower, self.upper, limits, self.witness, policy))

    def first_queries(self, *, time_limit: float | None = None, memory_limit: int | None = None) -> list[Any]:
        """Every query with which an optimal strategy can begin.

        Args:
            time_limit: Seconds, after which `LimitReached` is raised.
            memory_limit: Bytes. By default those of the solve.
        """
        policy, value = self._search_policy(), self.value
        with arguments.limits(time_limit, memory_limit or policy.memory) as limits:
            return policy.reopened(limits).first_queries(value)

    def hard_subclass(self, *, time_limit: float | None = None, memory_limit: int | None = None) -> HardSubclass:
        """A small subclass with the same names, distance and value, from which no concept can be removed.

        Its `is_smallest` says whether it is proved that none has fewer concepts. A measure that may rise on a subclass
        is refused.

        Args:
            time_limit: Seconds, after which `LimitReached` is raised if no such subclass is known. Up to half of
                the rest, or three seconds by default, go to finding a smallest one.
            memory_limit: Bytes. By default 1.5 GB.
        """
        with arguments.limits(time_limit, memory_limit) as limits:
            return hard_subclass(self.problem, self.value, limits)

    def to_dict(self) -> dict[str, Any]:
        """The fields that `solve --json` prints."""
        problem = self.problem
        return {
            "value": _for_json(self.lower) if self.exact else None,
            "lower": _for_json(self.lower),
            "upper": _for_json(self.upper),
            "exact": self.exact,
            "measure": self.measure,
            "class": problem.cls.name,
            "distance": problem.distance_name,
            "eps": str(problem.eps) if problem.eps else None,
            "goal": problem.goal if problem.eps else None,
            "engine": self.engine,
            "seconds": round(self.seconds, 4),
        }

    def __str__(self) -> str:
        return self.stated(self.problem)

    def __repr__(self) -> str:
        return f"<Result {self}>"

    def _repr_html_(self) -> str:
        """The strategy is left out, since working it out searches again."""
        stated = self.stated("").replace(self.bounds, f"<b>{self.bounds}</b>")
        return f"<p><code>{escape(str(self.problem))}</code>{stated}</p>"


def _evidence(problem: Problem, progress: Progress) -> Any:
    from exactlearn.results.evidence import Evidence  # It loads Z3.

    return Evidence(str(problem), *progress.evidence)


def _for_json(bound: Number | None) -> int | str | None:
    """A fraction is written as text, such as "29/9", which no reader rounds."""
    if bound is None:
        return None
    return int(bound) if bound.denominator == 1 else in_full(bound)
