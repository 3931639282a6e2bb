"""The fields of a certificate that say what it is about."""

from fractions import Fraction
from functools import singledispatch
from typing import Any

import numpy as np

from exactlearn.certificates.checker import MAX_CELLS, MAX_NUMBER
from exactlearn.core.errors import TooLarge
from exactlearn.core.names import show
from exactlearn.measures.custom import CustomGame
from exactlearn.measures.dimensions.nctd import PositiveNoClashTeaching
from exactlearn.measures.games.eq import ALL, WiderEquivalence
from exactlearn.measures.games.guesses import Guesses
from exactlearn.measures.games.imperfect import ContrastVariant
from exactlearn.measures.games.proposals import LargerClassRules
from exactlearn.measures.lengths import Lengths, length
from exactlearn.measures.measure import Measure
from exactlearn.measures.objectives.best import Best
from exactlearn.measures.objectives.mean import Mean
from exactlearn.measures.objectives.nonadaptive import Nonadaptive
from exactlearn.measures.problem import Problem
from exactlearn.measures.query_game import QueryGame
from exactlearn_solvers.bits.sets import elements
from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.sat.weightings import Axes

Fields = dict[str, Any]
MAX_DIGITS = 600
FIRST_FORMAT = ("mq", "cs_min", "cs_prox", "cs_dyn", "eq", "sd")  # The checker of format 1 reads these.


def question(problem: Problem, limits: Limits) -> Fields:
    """All but the bounds and their proofs."""
    problem.tabulate(limits)
    cls = problem.cls
    if cls.codes.size > MAX_CELLS:
        raise TooLarge(f"{cls.name} has {cls.codes.size:,} cells, and the checker reads {MAX_CELLS:,}")
    names = {"class": cls.name, "concepts": list(map(show, cls.concepts)), "instances": list(map(show, cls.instances))}
    if not _has_whole_labels(problem):
        names["labels"] = list(map(show, cls.labels.tolist()))
    own = measure_fields(problem.measure, problem, limits)
    is_first = own == {"measure": own["measure"]} and own["measure"] in FIRST_FORMAT
    fields = {"format": 1 if is_first else 2, "measure": own["measure"]}
    fields |= {"names": names, "matrix": written_labels(problem)[cls.codes].tolist()}
    names |= own.pop("names", {})
    if problem.distance is not None and not {"replies", "edges"} & own.keys():
        distance = problem.distances
        fields["distance"] = (distance.values if distance.whole else distance.ranks).tolist()
        names["distance"] = distance.name
    if problem.eps:
        fields |= {"eps": str(problem.eps), "goal": problem.goal}
    return fields | own


def _has_whole_labels(problem: Problem) -> bool:
    return problem.cls.labels.dtype.kind in "iu"


def written_labels(problem: Problem) -> np.ndarray:
    """Whole numbers stand for themselves, and other labels are numbered."""
    labels = problem.cls.labels
    return labels if _has_whole_labels(problem) else np.arange(len(labels))


def written_number(value: Any) -> int | str:
    """What no reader of JSON rounds: a whole number, or text such as "29/9" or "inf"."""
    is_whole = isinstance(value, int | Fraction) and value.denominator == 1 and value < MAX_NUMBER
    return int(value) if is_whole else str(value)


@singledispatch
def measure_fields(measure: Measure, problem: Problem, limits: Limits) -> Fields:
    """The checker's name for a measure, and its parameters."""
    return {"measure": measure.name, **measure.parameters}


@measure_fields.register
def _guesses(measure: Guesses, problem: Problem, limits: Limits) -> Fields:
    return {"measure": measure.name, "win": written_labels(problem).item(measure.rules_on(problem).win_code)}


@measure_fields.register
def _contrasts(measure: ContrastVariant, problem: Problem, limits: Limits) -> Fields:
    fields: Fields = {"measure": measure.name, **measure.parameters}
    if callable(fields.get("noise")):
        return _outright(measure, problem, limits)
    for margin in {"slack", "noise"} & fields.keys():
        lengths = Lengths(problem.distances)
        values = [written_number(length("a distance", value)) for value in lengths.values.tolist()]
        distance = np.array(values, object)[lengths.levels]
        fields |= {margin: written_number(fields[margin]), "distance": distance.tolist()}
        fields |= {"squared": True} if lengths.are_squares else {}
    return fields


@measure_fields.register
def _hypotheses(measure: WiderEquivalence, problem: Problem, limits: Limits) -> Fields:
    rules = measure.rules(problem, limits)
    if not isinstance(rules, LargerClassRules):
        return {"measure": measure.name, "hypotheses": ALL}
    if rules.codes.size > MAX_CELLS:
        raise TooLarge(f"the hypotheses have {rules.codes.size:,} cells, and the checker reads {MAX_CELLS:,}")
    labels = written_labels(problem).tolist()
    unused = sorted(set(range(2 * rules.alphabet)).difference(labels))  # For the labels that no concept gives.
    return {"measure": measure.name, "hypotheses": np.array(labels + unused, object)[rules.codes].tolist()}


@measure_fields.register
def _positive(measure: PositiveNoClashTeaching, problem: Problem, limits: Limits) -> Fields:
    labels = written_labels(problem).tolist()
    code = measure.positive_code(problem.cls.name, problem.cls.labels.tolist())
    return {"measure": measure.name, "positive": [*labels, max(labels) + 1][code]}


@measure_fields.register
def _nonadaptive(measure: Nonadaptive, problem: Problem, limits: Limits) -> Fields:
    fields = measure_fields(measure.game, problem, limits)
    return fields | {"measure": measure.name, "game": fields["measure"]}


@measure_fields.register
def _mean(measure: Mean, problem: Problem, limits: Limits) -> Fields:
    fields, rules = measure_fields(measure.game, problem, limits), measure.game.rules(problem, limits)
    weights = measure.weights(problem.cls)
    if sum(weights) * len(weights) >= 10**MAX_DIGITS:
        raise TooLarge(f"the prior needs numbers of over {MAX_DIGITS} digits, too long for a certificate")
    if max(weights) > 1:
        fields["prior"] = list(map(written_number, weights))
    if measure.first is not None and rules.answer(rules.everyone) is None:
        fields["first"] = measure.first_query(rules)
    return fields | {"measure": measure.name, "game": fields["measure"]}


@measure_fields.register
def _best(measure: Best, problem: Problem, limits: Limits) -> Fields:
    fields: Fields = {"measure": measure.name}
    if (weighting := measure.weighting(problem)) is None:
        return fields | ({"metric": True} if measure.metric else {})
    if isinstance(weighting, Axes):  # Each value is written as the first instance that has it.
        return fields | {"coordinates": weighting.differs.argmin(axis=1).tolist()}
    return fields | {"edges": list(map(list, weighting.weighted))}


@measure_fields.register(CustomGame)
def _outright(measure: QueryGame, problem: Problem, limits: Limits) -> Fields:
    """A game that rests on the user's code is carried as its replies."""
    rules = measure.rules(problem, limits)
    replies, room = [], MAX_CELLS
    names: list[str] = []
    for query in range(len(rules.queries)):
        limits.check("writing the certificate")
        split = rules.split(rules.everyone, query)
        if (room := room - sum(map(int.bit_count, split.values()))) < 0:
            raise TooLarge(f"the replies of {measure} name over {MAX_CELLS:,} concepts, too many for a certificate")
        replies.append([list(elements(members)) for members in split.values()])
        names += map(show, split)
    named = {"measure": str(measure), "queries": list(map(show, rules.queries)), "replies": names}
    return {"measure": "model", "replies": replies, "names": named}


def written_symmetry(move: tuple[int, ...], concepts: int) -> Fields:
    """A permutation of the concepts and then the instances."""
    return {"concepts": list(move[:concepts]), "instances": [x - concepts for x in move[concepts:]]}
