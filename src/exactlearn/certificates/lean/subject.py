"""The class and the distance of a certificate as Lean terms: by name where the library defines them, or else shown."""

import re
from contextlib import suppress
from fractions import Fraction
from itertools import product
from math import floor, inf, lcm
from typing import Any

from exactlearn.certificates import checker
from exactlearn.certificates.lean.syntax import Source, comment, listed, raw
from exactlearn.core.errors import InputError
from exactlearn.families.parsing import parse

CUBE, LINE, GRID = ("Cube {0}", "hamming"), ("Fin {0}", "gap"), ("Grid {0} {1}", "l1")
PLACES = {"Cube": "Cube.place", "Fin": "Fin.val", "Grid": "Grid.place"}  # The column of an instance.
FAMILIES = {  # Those of Definitions.lean, each with the type of its instances and their distance.
    **dict.fromkeys(["monotone_monomials", "monomials", "clauses", "parities", "decision_lists", "monotone_dnf"], CUBE),
    **dict.fromkeys(["thresholds", "singletons", "power_set"], LINE),
    "rectangles": GRID,
}
MARGINS = ("slack", "noise")
# Lean runs through all of about (4m)^m decision lists, far more than there are concepts. So only these m are named.
MOST_LIST_VARIABLES, MOST_LIST_VARIABLES_COMPILED = 3, 4


class Subject:
    """Writes the class into a source, with `table`, its bits, and the theorem `holds` that they are the class.

    Row i of the certificate is bit i, and its columns are the instances in the order of `Listed.all`.

    Attributes:
        cls, distance, margin: The terms for the statement.
        instances, labels: The two types.
        is_listed: The statement has the game's replies, and not its rules.
        concepts: A list of the concepts in the order of their bits. The term `listed` proves that it is the class.
    """

    def __init__(self, document: dict[str, Any], game: checker.GameDefinition, source: Source, by_name: bool) -> None:
        self.source, self.names = source, document.get("names", {})
        self.is_listed, self._matrix = isinstance(game, checker.Model), "matrix"
        if document["measure"] == "mean" and not isinstance(game, checker.Membership):
            game = self._list_replies(game, document["game"])
        self.game = game
        self.lengths, self.margin = _whole_lengths(game)
        self.distance: str | None = None
        self.is_named = by_name and not (self.is_listed or {"hypotheses", "prior"} & document.keys()) and self._name()
        if not self.is_named:
            self._show()
        self._tabulate()

    def label(self, label: int) -> str:
        return str(bool(label)).lower() if self.is_named else f"({label})"

    @property
    def ties(self) -> str:
        return f"(.first {PLACES[self.instances[1:].split()[0]]})" if "ties" in self.game.given else ".any"

    def _list_replies(self, game: checker.GameDefinition, name: str) -> checker.GameDefinition:
        """A game that gives each concept one reply is one of membership queries, to the table of its replies."""
        self.is_listed, self._matrix = True, "replies"
        self.source.shown.append(
            f"-- The game is {name}. `replies` has a row per concept and a column per query."
            "\n-- Equal numbers in a column are the same reply. Queries with a radius go by instance and then radius."
        )
        if "queries" in self.names:
            self.source.shown.append(comment(f"queries: {', '.join(self.names['queries'])}"))
        self.names = {key: entry for key, entry in self.names.items() if key != "labels"}
        return checker.reply_table(game)

    def _name(self) -> bool:
        """Use the family that the certificate names, if it has this matrix and distance. Lean checks that again."""
        found = family_of(self.names.get("class", ""), self.game.matrix)
        if found is None:
            return False
        family, arguments = found
        most = MOST_LIST_VARIABLES_COMPILED if self.source.is_compiled else MOST_LIST_VARIABLES
        if family == "decision_lists" and arguments[0] > most:
            return False
        instances, distance = FAMILIES[family]
        if self.lengths:
            self.distance = self._known_distance(distance, arguments)
            if self.distance is None:
                return False
        spelled = " ".join(map(str, arguments))
        self.cls, self.instances, self.labels = f"({family} {spelled})", f"({instances.format(*arguments)})", "Bool"
        self._every, self._every_listed = f"({family}.concepts {spelled})", f"({family}.listed {spelled})"
        self.concepts, self.listed = f"(table.inOrder {self._every})", f"(holds.inOrder {self._every_listed})"
        return True

    def _known_distance(self, own: str, arguments: list[int]) -> str | None:
        axes, side = (arguments[0], 2) if own == "hamming" else (1, arguments[0]) if own == "gap" else arguments
        points = list(product(range(side), repeat=axes))
        known = {
            own: lambda x: [sum(abs(a - b) for a, b in zip(x, y)) for y in points],
            "discrete": lambda x: [int(x != y) for y in points],
        }
        for name, row in known.items():
            self.game.meter.check()
            rows = map(row, points) if self.margin is not None else map(checker.ranks_of, map(row, points))
            if all(ours == theirs for ours, theirs in zip(rows, self.lengths)):
                return name
        return None

    def _show(self) -> None:
        game, source = self.game, self.source
        for key in ("class", "distance", "measure", "instances", "labels"):
            if key in self.names:
                entry = self.names[key]
                source.shown.append(comment(f"{key}: {entry if isinstance(entry, str) else ', '.join(entry)}"))
        matrix = source.show(self._matrix, "List Int", game.matrix, self.names.get("concepts", ()))
        self.cls, self.instances, self.labels = f"(ofMatrix {game.m} {matrix})", f"(Fin {game.m})", "Int"
        self.concepts = self._every = f"(rows {game.m} {matrix})"
        self.listed = self._every_listed = f"(ofMatrix.listed {game.m} {matrix})"
        if self.lengths:
            source.show("distances", "List Nat", self.lengths, self.names.get("instances", ()))
            self.distance = f"(ofDistances {game.m} distances)"

    def _tabulate(self) -> None:
        game, source = self.game, self.source
        source.imports.append("Exactlearn.Families")
        columns = [
            listed(f"({self.label(label)}, {raw(cell)})" for label, cell in sorted(game.labels.at(x).items()))
            for x in range(game.m)
        ]
        source.define_list("cells", f"List ({self.labels} × Nat)", columns)
        source.define("table", f"Table {self.instances} {self.labels}", f"Table.of {game.n} cells")
        source.prove("holds", f"table.Holds {self.cls}", f"Table.holds {self._every_listed} ({source.evaluate})")


def family_of(name: str, matrix: checker.Matrix) -> tuple[str, list[int]] | None:
    """The family of the library and its arguments, if that is the name and the matrix is its table."""
    found = re.fullmatch(r"(\w+):([0-9]{1,4}(?:,[0-9]{1,4})*)", name)
    if found and found[1] in FAMILIES:
        with suppress(InputError):
            (cls,) = parse(name)
            if cls.domain_size == len(matrix[0]) and cls.matrix.tolist() == matrix:
                return found[1], list(map(int, found[2].split(",")))
    return None


def has_roots(game: checker.GameDefinition) -> bool:
    return {"slack", "squared"} <= game.given.keys()


def _whole_lengths(game: checker.GameDefinition) -> tuple[checker.Matrix, int | None]:
    """Whole numbers for the distance and for the slack or noise, with which the replies are the same."""
    margin = next((game.given[key] for key in MARGINS if key in game.given), None)
    if margin is None:
        return game.ranks, None
    lengths = game.given["lengths"]
    finite = {length for row in lengths for length in row if length != inf}
    power = 2 if "squared" in game.given else 1
    amount = Fraction(0 if margin == inf else margin**power)
    added = [amount] if has_roots(game) else []  # Only a sum of roots tells it from the next smaller whole number.
    unit = lcm(*(Fraction(length).denominator for length in (*finite, *added)))
    whole = floor(unit * amount)
    far = power * (int(unit * max(finite)) + whole) + 1
    rows = [[far if length == inf else int(unit * length) for length in row] for row in lengths]
    return rows, far if margin == inf else whole
