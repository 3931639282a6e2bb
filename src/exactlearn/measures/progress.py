"""What an engine has proved so far."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from exactlearn.core.bounds import Bounds, Number, as_range, tightest
from exactlearn.measures.policies import FormulaPolicy, TablePolicy
from exactlearn_solvers.runtime.limits import Limits

if TYPE_CHECKING:
    from exactlearn_solvers.games.teamwork import Team


def _nothing() -> None:
    pass


class Progress:
    """An engine keeps this true at every step, so that whatever stops it leaves a result.

    `policy` plays a game within `upper`. A dimension has a `witness`, and a class beyond tables `evidence`.
    """

    def __init__(self, name: str, limits: Limits, known: Bounds) -> None:
        self.name, self.limits = name, limits
        self.lower: Any = known.lower
        self.upper: Any = known.upper
        self.engine = "search"
        self.policy: TablePolicy | FormulaPolicy | None = None
        self.witness: Any = None
        self.evidence: Any = None
        self.team: Team | None = None  # For the one search that is on the problem's own game.
        self.on_change: Callable[[], None] = _nothing
        self._stop: BaseException | None = None

    @property
    def bounds(self) -> Bounds:
        return Bounds(self.lower, self.upper)

    def report(self, lower: Number = 0, upper: Number | None = None) -> str:
        """Take in more bounds, and return the progress line."""
        both = tightest(self.lower, self.upper, lower, upper)
        if (self.lower, self.upper) != both:
            self.lower, self.upper = both
            self.on_change()
        return f"{self.name} is in {as_range(*both)}"

    def check(self) -> None:
        """Raise whatever cut the last kernel short, or `LimitReached` if the time is up."""
        if self._stop is not None:
            raise self._stop
        self.limits.check(self.report())

    def run(self, kernel: Callable[..., Any], *arguments: Any, steps: int | None = None) -> Any:
        """Return `kernel(*arguments, counters)`. If it was stopped, that is what it had found, and `check` raises.

        It also returns after so many `steps`, and then the job goes on.
        """
        found, proved = self.run_part(kernel, *arguments, lower=self.lower, upper=self.upper, steps=steps)
        self.report(proved.lower, proved.upper)
        return found

    def run_part(
        self, kernel: Callable[..., Any], *arguments: Any, lower: int, upper: int, steps: int | None = None
    ) -> tuple[Any, Bounds]:
        """As `run`, for a kernel whose bounds are not the problem's. They start as given, and are returned."""
        from exactlearn_solvers.runtime import stoppable

        self.check()
        counters = stoppable.new_progress(lower, upper)
        allowed = stoppable.UNLIMITED if steps is None else steps
        found, self._stop = stoppable.run(kernel, arguments, counters, self.limits, self.name, allowed)
        return found, Bounds(counters.item(stoppable.LOWER), counters.item(stoppable.UPPER))

    def finish(self, kernel: Callable[..., Any], *arguments: Any) -> Any:
        """As `run`, for a kernel whose answer is of no use if it was stopped."""
        found = self.run(kernel, *arguments)
        self.check()
        return found
