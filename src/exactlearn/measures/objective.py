"""Measures that take a game, and ask something other than its worst case."""

from dataclasses import dataclass
from typing import Any

from exactlearn.core.errors import InputError
from exactlearn.measures import registry
from exactlearn.measures.measure import Measure, parameter
from exactlearn.measures.query_game import QueryGame


def _game(measure: Any) -> QueryGame:
    if not isinstance(measure, QueryGame):
        raise InputError(f"{measure} is not a query game; the games are {', '.join(registry.names(QueryGame))}")
    return measure


@dataclass(frozen=True)
class Objective(Measure):
    game: QueryGame = parameter(_game, "GAME")

    @property
    def needs_distance(self) -> bool:  # type: ignore[override]
        return self.game.needs_distance

    @property
    def files(self) -> list[str]:
        return self.game.files

    @property
    def reads_only_order(self) -> bool:
        return self.game.reads_only_order
