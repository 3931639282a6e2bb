"""A certificate's lemmas and their images under its symmetries. The Lean checker knows no symmetry."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from exactlearn.certificates.checker import GameDefinition, set_of

Move = dict[str, list[int]]


@dataclass(frozen=True)
class Side:
    """The strategy or the adversary. `serves(set, part)` says whether a bound on the set is one on the part."""

    lemmas: list[dict[str, Any]]
    symmetries: list[dict[str, Any]]
    serves: Callable[[int, int], bool]


@dataclass(frozen=True)
class Image:
    """A lemma with its concepts moved: first by `moves[0]`, and so on. Each move is one of the symmetries."""

    side: Side
    given: dict[str, Any]
    moves: tuple[Move, ...] = ()

    @staticmethod
    def of(side: Side, given: dict[str, Any], moves: tuple[Move, ...] = ()) -> "Image":
        """A lemma of the rule `image` is read as its child, moved."""
        if given["rule"] != "image":
            return Image(side, given, moves)
        own = tuple(side.symmetries[place] for place in given.get("symmetries", []))
        peers = [side.lemmas[place] for place in given.get("children", [])]
        for peer in peers:
            if peer["bound"] == given["bound"] and Image(side, peer, own).members == set_of(given["set"]):
                return Image.of(side, peer, (*own, *moves))
        return Image(side, given, moves)

    @property
    def bound(self) -> int:
        return self.given["bound"]

    @cached_property
    def members(self) -> int:
        return self.moved(self.given["set"])

    def moved(self, rows: list[int]) -> int:
        for move in self.moves:
            rows = list(map(move["concepts"].__getitem__, rows))
        return set_of(rows)

    def query(self, game: GameDefinition) -> int:
        """The place of the lemma's query, moved."""
        x, radius = self.given["query"], self.given.get("radius", 0)
        for move in self.moves:
            if "queries" in move:
                x, radius = game.queries[move["queries"][game.queries.index((x, radius))]]
            else:
                x = move["concepts" if game.asks_concepts else "instances"][x]
        return game.queries.index((x, radius))

    def children(self, parts: Iterable[int], is_strong: Callable[[int], bool]) -> list["Image"]:
        """Its children of a strong enough bound, and each image of one that serves another of these parts."""
        side, given = self.side, self.given
        own = [side.lemmas[place] for place in given.get("children", [])]
        found = [Image.of(side, child, self.moves) for child in own if is_strong(child["bound"])]
        if not (generators := [side.symmetries[place] for place in given.get("symmetries", [])]):
            return found
        unserved = {part for part in parts if not any(side.serves(child.members, part) for child in found)}
        for child in found:  # It grows.
            inner = child.moves[: len(child.moves) - len(self.moves)]
            for generator in generators if unserved else []:
                image = Image(side, child.given, (*inner, generator, *self.moves))
                if served := {part for part in unserved if side.serves(image.members, part)}:
                    unserved -= served
                    found.append(image)
        return found
