"""A proof's concepts, instances, queries and replies, in the user's names."""

from collections.abc import Sequence

from exactlearn.certificates.checker import (
    Equivalence,
    GameDefinition,
    Littlestone,
    Model,
    Proof,
    Query,
    Reply,
    rows_of,
)

MAX_LISTED = 8  # A larger set is given by its size.
MAX_NAME = 80


class Wording:
    def __init__(self, proof: Proof, game: GameDefinition) -> None:
        self.proof, self.game = proof, game

    def name(self, kind: str, place: int) -> str:
        names = self.proof.names.get(kind, [])
        name = names[place] if 0 <= place < len(names) else str(place)
        # A stranger's names must not forge a line or steer the terminal.
        shown = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in name[:MAX_NAME])
        return f"{shown}..." if len(name) > MAX_NAME else shown

    def concepts(self, members: int, most: int = MAX_LISTED) -> str:
        if members.bit_count() > most:
            counted = f"{members.bit_count()} concepts"
            return f"all {counted}" if members == self.game.everyone else counted
        return "{" + "; ".join(self.name("concepts", row) for row in rows_of(members)) + "}"

    def labelling(self, labels: Sequence[int]) -> str:
        shown = [self.name("labels", label) for label in labels[:MAX_NAME]] + ["..."] * (len(labels) > MAX_NAME)
        return ("" if all(len(label) == 1 for label in shown) else " ").join(shown)

    def query(self, query: Query) -> str:
        x, radius = query
        if isinstance(x, tuple):
            return f"{'predict by' if isinstance(self.game, Littlestone) else 'propose'} {self.labelling(x)}"
        if isinstance(self.game, Model):
            return f"ask {self.name('queries', x)}"
        if isinstance(self.game, Equivalence) and (row := x - self.game.first_proposal) >= 0:
            is_proper = not self.game.given
            return f"propose {self.name('concepts', row) if is_proper else self.labelling(self.game.hypotheses[row])}"
        words = f"ask {self.name('instances', x)}"
        if not self.game.takes_radius:
            return words
        if radius == 0:
            return f"{words} within 0"
        # The certificate may hold only the order of the distances, so an instance stands for the radius.
        farthest = self.name("instances", self.game.ranks[x].index(radius))
        return f"{words} as far as {farthest}"

    def answer(self, query: Query, reply: Reply) -> str:
        label, y, other = reply
        if isinstance(self.game, Model):
            return self.name("replies", sum(map(len, self.game.sets[: query[0]])) + label)
        contrast = "" if y is None else f"{self.name('instances', y)} is {self.name('labels', other)}"
        if label is None:
            return contrast or "accepted"
        if not self.game.compares_labels:
            return self.name("labels", label)
        return self.name("labels", label) + (f", but {contrast}" if contrast else ", with no contrast")
