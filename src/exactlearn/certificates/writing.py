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


def certify(problem: Problem, bounds: Bounds, play: OptimalPlay) -> Certificate:
    """Prove a game's bounds again with the search's log on. Raises `LimitReached` at a limit."""
    count, instances = problem.cls.shape
    if count * instances > MAX_CELLS:
        raise TooLarge(f"{problem.cls.name} has {count * instances:,} cells, and the checker reads {MAX_CELLS:,}")
    writer, everyone = _Writer(problem, play.rules), np.arange(count)
    plain = play.rules.plain_cost
    lower, upper = bounds.lower, plain if bounds.upper is None else bounds.upper
    strategy = play.search.prove(everyone, upper, lemmas.UPPER) if 0 < upper < plain else []
    adversary = play.search.prove(everyone, lower, lemmas.LOWER) if lower > 1 else []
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
    if cls.labels.dtype.kind not in "iu":
        names["labels"] = list(map(show, cls.labels.tolist()))
    if problem.distance is not None:
        distance = problem.distances
        fields["distance"] = (distance.values if distance.whole else distance.ranks).tolist()
        names["distance"] = distance.name
    if problem.eps:
        fields |= {"eps": str(problem.eps), "goal": problem.goal}
    return fields


def _written_labels(problem: Problem) -> np.ndarray:
    labels = problem.cls.labels
    return labels if labels.dtype.kind in "iu" else np.arange(len(labels))


class _Writer:
    def __init__(self, problem: Problem, rules: Rules) -> None:
        self.rules, self.labels = rules, _written_labels(problem).tolist()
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
            written["cuts"], written["pairs"], spare, keep = details[0]
            if spare:
                written["spare"], written["keep"] = spare, keep
        if rule in (lemmas.ASK, lemmas.ADVERSARY, lemmas.MISTAKES) and details and details[-1] is not None:
            written["symmetries"] = self._generators(details[-1], rule == lemmas.ADVERSARY)
        return written

    def _generators(self, group: np.ndarray, for_queries: bool) -> list[int]:
        """List a group's generators. Where only the orbits of the queries matter, a few of them are enough."""
        count, instances = self.rules.cls.shape
        queries = group.shape[1] - count - instances
        if for_queries:
            orbits, enough = point_orbits(group, count, queries), 1
            while (point_orbits(group[:enough], count, queries) != orbits).any():
                enough += 1
            group = group[:enough]
        places = []
        for generator in group:
            places.append(self._places.setdefault(generator.tobytes(), len(self.symmetries)))
            if places[-1] == len(self.symmetries):
                moved = generator[-instances:] - (count + queries)
                self.symmetries.append({"concepts": generator[:count].tolist(), "instances": moved.tolist()})
        return places
