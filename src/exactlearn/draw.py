"""Pictures. Each function returns a Matplotlib figure, which Jupyter shows and `savefig` writes."""

from typing import Any

from exactlearn.core.errors import InputError
from exactlearn.measures.policies import TieBreak
from exactlearn.pictures.canvas import Picture
from exactlearn.pictures.growth import growth
from exactlearn.pictures.labellings import matrix, run_on_grid
from exactlearn.results.result import Result
from exactlearn.results.strategy import Strategy

__all__ = ["growth", "matrix", "run", "strategy"]


def strategy(source: Result | Strategy, depth: int | None = None) -> Picture:
    """Draw a strategy as a tree. Under `sd`, the replies that are mistakes are red.

    Args:
        source: A strategy on a tabulated class, or the result that has it.
        depth: How many queries to show. By default, all.
    """
    return _strategy_of(source).draw(depth)


def run(source: Result | Strategy, target: Any, teacher: TieBreak | None = None) -> Picture:
    """Draw a strategy learning one concept: a panel per round, over the target's labels.

    Two coordinates make the grid. With more, the first half goes across and the rest goes up.

    Args:
        source: A strategy on a tabulated class, or the result that has it.
        target: A concept's name, row number or labels.
        teacher: Picks among the replies that the target may give, as in `Strategy.play`.
    """
    played = _strategy_of(source)
    return run_on_grid(played.root, target, played.play(target, teacher))


def _strategy_of(source: Result | Strategy) -> Strategy:
    found = source.strategy if isinstance(source, Result) else source
    if not isinstance(found, Strategy):
        raise InputError(f"only the strategy of a query game can be drawn, and {source} has none")
    return found
