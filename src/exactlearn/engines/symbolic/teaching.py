"""A concept's formula as the teacher."""

from typing import TYPE_CHECKING, Any

from exactlearn.core.errors import InputError
from exactlearn.core.moves import Query, Reply
from exactlearn.measures.policies import TieBreak
from exactlearn.measures.query_game import QueryGame

if TYPE_CHECKING:  # A run with any other teacher does not wait for Z3 to load.
    from exactlearn.formulas.concept import Concept


def reply_of(
    target: "Concept",
    query: Query,
    game: QueryGame,
    distance: Any,
    tie_break: TieBreak | None = None,
    time_limit: float | None = None,
) -> Reply:
    """The target's reply in a game. `tie_break` picks among the nearest contrasts."""
    match game.reply_form:
        case "label":
            return Reply(target(query.instance))
        case "nearest" if tie_break:
            return tie_break(query, target.all_nearest(query.instance, distance, time_limit=time_limit))
        case "nearest":
            return target.nearest(query.instance, distance, time_limit=time_limit)
        case "within":
            return target.within(query.instance, query.radius, distance, time_limit=time_limit)
    raise InputError(f"a reply under {game} cannot be had from one concept's formula, so it needs a table: use run")
