"""Turning the search's logged reasons into a certificate."""

from typing import Any

import numpy as np

from exactlearn.certificates.certificate import Certificate
from exactlearn.certificates.checker import FORMAT, MAX_CELLS
from exactlearn.core.bounds import Bounds
from exactlearn.core.errors import TooLarge
from exactlearn.core.names import show
from exactlearn.measures.optimal_play import OptimalPlay
from exactlearn.measures.problem import Problem
from exactlearn.measures.rules import Rules
from exactlearn_solvers.games import lemmas
from exactlearn_solvers.games.lemmas import Lemma
from exactlearn_solvers.symmetry.groups import point_orbits

RULES = {
    lemmas.ASK: "ask",
    lemmas.PREDICT: "predict",
    lemmas.ADVERSARY: "reply",
    lemmas.COUNTING: "counting",
    lemmas.PACKING: "packing",
    lemmas.COVER: "cover",
    lemmas.MISTAKES: "mistakes",
}
USING_SYMMETRY = (lemmas.ASK, lemmas.ADVERSARY, lemmas.MISTAKES)  # The last of their details is a group, or None.


def certify(problem: Problem, bounds: Bounds, play: OptimalPlay) -> Certificate:
    """Prove a game's bounds again with the search's log on. Raises `LimitReached` at a limit."""
    count, instances = problem.cls.shape
    if count * instances > MAX_CELLS:
        raise TooLarge(f"{problem.cls.name} has {count * instances:,} cells, and the checker reads {MAX_CELLS:,}")
    plain = play.rules.plain_cost
    lower = bounds.lower
    upper = plain if bounds.upper is None else bounds.upper
    # The checker needs no lemma for the plain cost, nor for a bound of 0 or a lower bound of 1.
    everyone = np.arange(count)
    strategy = play.search.prove(everyone, upper, lemmas.UPPER) if 0 < upper < plain else []
    adversary = play.search.prove(everyone, lower, lemmas.LOWER) if lower > 1 else []
    writer = _Writer(problem, play.rules)
    document = {
        "format": FORMAT,
        "measure": str(problem.measure),
        "value": upper if lower == upper else None,
        "lower": lower,
        "upper": upper,
        **question(problem),
        "strategy": list(map(writer.lemma, strategy)),
        "adversary": list(map(writer.lemma, adversary)),
        "symmetries": writer.symmetries,
    }
    return Certificate(document)


def question(problem: Problem) -> dict[str, Any]:
    """The fields of a certificate that say what it is about."""
    cls = problem.cls
    names = {"class": cls.name, "concepts": list(map(show, cls.concepts)), "instances": list(map(show, cls.instances))}
    fields: dict[str, Any] = {"names": names, "matrix": _written_labels(problem)[cls.codes].tolist()}
    if not _has_whole_labels(problem):
        names["labels"] = list(map(show, cls.labels.tolist()))
    if problem.distance is not None:
        distance = problem.distances
        fields["distance"] = (distance.values if distance.whole else distance.ranks).tolist()
        names["distance"] = distance.name
    if problem.eps:
        fields |= {"eps": str(problem.eps), "goal": problem.goal}
    return fields


def _has_whole_labels(problem: Problem) -> bool:
    return problem.cls.labels.dtype.kind in "iu"


def _written_labels(problem: Problem) -> np.ndarray:
    """Whole numbers stand for themselves, and other labels are numbered."""
    labels = problem.cls.labels
    return labels if _has_whole_labels(problem) else np.arange(len(labels))


class _Writer:
    def __init__(self, problem: Problem, rules: Rules) -> None:
        self.rules = rules
        self.labels = _written_labels(problem).tolist()
        self.symmetries: list[dict[str, list[int]]] = []
        self._places: dict[bytes, int] = {}

    def lemma(self, lemma: Lemma) -> dict[str, Any]:
        rule, details = lemma.rule, lemma.details
        written = {"rule": RULES[rule], "set": lemma.items, "bound": lemma.bound}
        if lemma.children:
            written["children"] = lemma.children
        if rule == lemmas.ASK:
            written |= self.rules.written(details[0])
        elif rule == lemmas.PREDICT:
            written["steps"] = [[x, self.labels[code]] for x, code in zip(details[::2], details[1::2])]
        elif rule == lemmas.COVER:
            cuts, pairs, spare, keep = details[0]
            written |= {"cuts": cuts, "pairs": pairs}
            if spare:
                written |= {"spare": spare, "keep": keep}
        group = details[-1] if details and rule in USING_SYMMETRY else None
        if group is not None:
            generators = self._enough_for_queries(group) if rule == lemmas.ADVERSARY else group
            written["symmetries"] = list(map(self._place, generators))
        return written

    def _enough_for_queries(self, group: np.ndarray) -> np.ndarray:
        """The first few generators, which give the queries the same orbits as all do."""
        count, instances = self.rules.cls.shape
        queries = group.shape[1] - count - instances
        orbits = point_orbits(group, count, queries)
        enough = 1
        while (point_orbits(group[:enough], count, queries) != orbits).any():
            enough += 1
        return group[:enough]

    def _place(self, generator: np.ndarray) -> int:
        """Its place in the list of symmetries. A generator moves the concepts, then the queries, then the instances."""
        key = generator.tobytes()
        if key not in self._places:
            count, instances = self.rules.cls.shape
            first_instance = len(generator) - instances
            moved = generator[first_instance:] - first_instance
            self._places[key] = len(self.symmetries)
            self.symmetries.append({"concepts": generator[:count].tolist(), "instances": moved.tolist()})
        return self._places[key]
