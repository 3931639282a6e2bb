"""What every search offers, and the steps that the searches share."""

from collections.abc import Callable
from typing import Protocol

from exactlearn_solvers.bits.sets import Ints, set_of
from exactlearn_solvers.games.game import Groups, Permutations, Symmetries
from exactlearn_solvers.games.lemmas import LOWER, Lemma
from exactlearn_solvers.games.teamwork import Team
from exactlearn_solvers.runtime.limits import Limits

Report = Callable[[int, int], str]  # Hears a lower and an upper bound, and returns a progress line.


class Search(Protocol):
    """Questions about one game, which share a table of bounds. Sets are sorted arrays of items, and not finished."""

    limits: Limits

    def decide(self, items: Ints, budget: int, status: str = "") -> int:
        """Return an upper bound within a budget of one or more, or else a lower bound above it."""

    def move(self, items: Ints, budget: int) -> int | None:
        """Return a first query with which the budget is enough."""

    def orbits(self, items: Ints) -> list[int]:
        """For each query, the least one that a known symmetry of the set maps onto it."""

    def narrow(self, items: Ints, lower: int, upper: int, report: Report, team: Team | None = None) -> int:
        """Close the bounds and return the value. `report` hears each improvement. A search may ignore its `team`."""

    def prove(self, items: Ints, bound: int, side: int) -> list[Lemma]:
        """Search again with the log on, and return the lemmas for a bound that does not hold by counting alone."""


def confirm(search: Search, items: Ints, bound: int, side: int) -> None:
    """Decide the budget that proves one side of a bound."""
    if side == LOWER:
        holds = search.decide(items, bound - 1, "writing the certificate") >= bound
    else:
        holds = search.decide(items, bound, "writing the certificate") <= bound
    if not holds:
        raise AssertionError(f"the bound {bound} does not hold")


def group_keeping(
    items: Ints, size: int, symmetries: Symmetries, known: Groups, limits: Limits, most_known: int = 1
) -> Permutations:
    """The symmetry that keeps some of a game's `size` items. `known` remembers it, for at most `most_known` sets."""
    key = items.tobytes()
    if key not in known:
        if len(known) >= most_known:
            known.popitem()
        known[key] = symmetries(set_of(items, size), limits)
    return known[key]
