"""The proofs of games: the search's logged reasons, written as lemmas."""

from typing import Any

import numpy as np

from exactlearn.certificates.labellings import prove_proposals
from exactlearn.certificates.proving import Task, prove
from exactlearn.certificates.questions import Fields, written_labels
from exactlearn.measures.dimensions.littlestone import Littlestone
from exactlearn.measures.optimal_play import OptimalPlay, SearchPolicy
from exactlearn.measures.query_game import QueryGame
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
    lemmas.SOLVED_IMAGE: "image",
    lemmas.HARD_IMAGE: "image",
}
USING_SYMMETRY = (lemmas.ASK, lemmas.ADVERSARY, lemmas.MISTAKES)  # The last of their details is a group, or None.


@prove.register
def prove_game(measure: QueryGame, task: Task) -> Fields:
    """Prove the bounds again with the search's log on."""
    if task.question.get("hypotheses") == "all":
        return prove_proposals(task)
    if isinstance(task.policy, SearchPolicy):  # It has kept the symmetry that the solve found.
        play = task.policy.reopened(task.limits)
    else:
        play = OptimalPlay(measure.rules(task.problem, task.limits), task.limits)
    (count, instances), owed = task.problem.cls.shape, play.rules.owed()
    # The checker needs no lemma for the plain cost, nor for a bound of 0 or a lower bound of 1.
    plain = count - 1 if "replies" in task.question else min(instances, count - 1)
    if measure.counts_mistakes:
        plain = min(plain, count.bit_length() - 1)
    lower = task.lower - owed
    upper = plain if task.upper is None else task.upper - owed
    everyone = np.arange(count)
    strategy = play.search.prove(everyone, upper, lemmas.UPPER) if 0 < upper < plain else []
    adversary = play.search.prove(everyone, lower, lemmas.LOWER) if lower > 1 else []
    writer = _Writer(task, play.rules)
    rules = {RULES[lemma.rule] for lemma in strategy + adversary}
    is_newer = "image" in rules or ("packing" in rules and "eps" in task.question)
    return {
        "format": 2 if is_newer else task.question["format"],
        "upper": upper + owed,
        "strategy": list(map(writer.lemma, strategy)),
        "adversary": list(map(writer.lemma, adversary)),
        "symmetries": writer.symmetries,
    }


@prove.register
def _littlestone(measure: Littlestone, task: Task) -> Fields:
    return prove_proposals(task)


class _Writer:
    def __init__(self, task: Task, rules: Rules) -> None:
        self.rules = rules
        self.labels = written_labels(task.problem).tolist()
        self.moves_instances = task.question["format"] == 1 or "win" in task.question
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
        elif RULES[rule] == "image":
            written["symmetries"] = list(map(self._place, details))
        group = details[-1] if details and rule in USING_SYMMETRY else None
        if group is not None:
            generators = self._enough_for_queries(group) if rule == lemmas.ADVERSARY else group
            written["symmetries"] = list(map(self._place, generators))
        return written

    def _enough_for_queries(self, group: np.ndarray) -> np.ndarray:
        """The first few generators, which give the queries the same orbits as all do."""
        count, instances = self.rules.cls.shape
        queries = group.shape[1] - count - instances if self.moves_instances else len(self.rules.queries)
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
            field, first, length = "instances", len(generator) - instances, instances
            if not self.moves_instances:
                field, first, length = "queries", count, len(self.rules.queries)
            moved = generator[first : first + length] - first
            self._places[key] = len(self.symmetries)
            self.symmetries.append({"concepts": generator[:count].tolist(), field: moved.tolist()})
        return self._places[key]
