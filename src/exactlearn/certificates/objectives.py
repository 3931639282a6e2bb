"""The proofs of `nonadaptive` and `best`."""

import math
from dataclasses import replace
from functools import partial
from graphlib import CycleError, TopologicalSorter
from itertools import chain

import numpy as np

from exactlearn.certificates.checker import Rejected, Variables
from exactlearn.certificates.proving import Task, prove
from exactlearn.certificates.questions import Fields
from exactlearn.certificates.refuting import by_cover, by_resolution
from exactlearn.core.bounds import Bounds
from exactlearn.measures.distance_search import by_counting
from exactlearn.measures.games.sd import SelfDirected
from exactlearn.measures.objectives.best import Best
from exactlearn.measures.objectives.nonadaptive import Nonadaptive
from exactlearn.measures.problem import Problem
from exactlearn.measures.progress import Progress
from exactlearn.measures.rules import Rules
from exactlearn_solvers.bits.sets import unpack
from exactlearn_solvers.runtime.limits import LimitReached
from exactlearn_solvers.runtime.supervision import supervised
from exactlearn_solvers.sat.weightings import Fact, Weighting

MAX_APART = 2**16


@prove.register
def _nonadaptive(measure: Nonadaptive, task: Task) -> Fields:
    rules = measure.game.rules(task.problem, task.limits)
    if task.upper is None:
        task, asked = replace(task, upper=len(rules.queries)), list(range(len(rules.queries)))
    else:
        asked = list(map(rules.queries.index, task.witness.queries)) if task.upper else []
    upper_proof = {"rule": "queries", "queries": asked}
    plain_upper = math.inf if len(rules.cls) > 1 else 0
    return task.by_rules(lambda _: _inseparable(task, rules), lambda _: upper_proof, plain_upper)


def _inseparable(task: Task, rules: Rules) -> Fields:
    counted = {"adversary": [{"rule": "counting", "set": list(range(len(rules.cls))), "bound": task.lower}]}
    try:
        task.claim.adaptive(counted)
    except Rejected:
        return by_cover(task, {"apart": _closest_pairs(task, rules)})
    return {"rule": "adaptive", **counted}


def _closest_pairs(task: Task, rules: Rules) -> list[list[int]]:
    """Pairs of concepts such that queries which separate them separate all."""
    game = rules.game(task.limits)
    task.meter.check(borrow=3 * len(game.replies) * game.size)
    keeps = unpack(game.replies, game.size)
    pairs: dict[bytes, list[int]] = {}  # By the queries that separate them.
    for row in range(1, game.size):
        task.meter.check(borrow=len(pairs) * (200 + game.queries // 4))
        apart = ~np.logical_or.reduceat(keeps[:, :row] & keeps[:, row, None], game.starts[:-1])
        for other, queries in enumerate(np.packbits(apart.T, axis=1)):
            pairs.setdefault(queries.tobytes(), [other, row])
    by_queries = {int.from_bytes(queries, "little"): pair for queries, pair in pairs.items()}
    least: list[int] = []
    for queries in sorted(by_queries, key=int.bit_count):
        task.meter.check()
        if all(fewer & ~queries for fewer in least):
            least.append(queries)
        if len(least) > MAX_APART:
            raise LimitReached(f"the proof of {task.problem} has over {MAX_APART:,} pairs, too many for a certificate")
    return [by_queries[queries] for queries in least]


@prove.register
def _best(measure: Best, task: Task) -> Fields:
    cls = task.problem.cls

    def distance(task: Task) -> Fields:
        chosen = Problem(cls, task.shown.distance, measure=measure.game)
        proof = prove(measure.game, Task(chosen, 0, task.upper, task.limits))
        lists = {key: proof[key] for key in ("strategy", "symmetries")}
        lists |= {"weights": list(task.shown.weights.values())} if measure.among == "hamming" else {}
        return {"rule": "distance", "distance": task.shown.distance.tolist(), **lists}

    return task.by_rules(partial(_under_every_distance, measure), distance, min(cls.shape[1], len(cls) - 1))


def _under_every_distance(measure: Best, task: Task) -> Fields:
    if by_counting(task.problem.cls.codes) >= task.lower:
        return {"rule": "replies"}
    mistakes, needed = Problem(task.problem.cls, measure=SelfDirected()), 2 * task.lower - 1
    if len(mistakes.cls.labels) == 2:
        progress = Progress("sd", task.limits, Bounds())
        mistakes.measure.narrow(mistakes, progress)
        if progress.lower >= needed:
            proof = prove(mistakes.measure, Task(mistakes, needed, None, task.limits))
            return {"rule": "mistakes", "adversary": proof["adversary"], "symmetries": proof["symmetries"]}
    if (weighting := measure.weighting(task.problem)) is not None:
        return supervised(partial(_under_every_weight, weighting, task), task.limits)
    given: Fields = {"cycles": []}

    def forbid_cycle(variables: Variables, model: set[int]) -> list[int]:
        order: TopologicalSorter[tuple[int, int]] = TopologicalSorter()
        for (kind, *edges), variable in variables.items():
            if kind == "before":
                (one,), (other,) = edges
                order.add(*((other, one) if variable in model else (one, other)))
        try:
            order.prepare()
        except CycleError as error:
            cycle = error.args[1][1:]
            given["cycles"].append(list(chain(*cycle)))
            return list(task.claim.no_cycle(variables, cycle))
        raise AssertionError(f"the bound {task.lower} does not hold")

    return by_resolution(task, given, forbid_cycle)


def _under_every_weight(weighting: Weighting, task: Task) -> Fields:
    from exactlearn_solvers.smt.lengths import Lengths

    codes, lengths = task.problem.cls.codes, Lengths(weighting, task.limits)
    given: Fields = {"sums": []}

    def forbid_sum(variables: Variables, model: set[int]) -> list[int]:
        def holds(fact: Fact) -> bool:
            literal = task.claim.fact(variables, *fact)
            return bool((abs(literal) in model) == (literal > 0))

        turns = [name[1:] for name, variable in variables.items() if name[0] == "asks" and variable in model]
        asked = ((x, np.flatnonzero(codes[row] != codes[row, x]).tolist()) for row, _, x in turns)
        if lengths.weights(weighting.facts(asked, holds)) is not None:
            raise AssertionError(f"the bound {task.lower} does not hold")
        given["sums"].append([[times, *fact] for fact, times in lengths.contradiction().items()])
        return list(task.claim.no_sum(variables, given["sums"][-1], "a sum"))

    return by_resolution(task, given, forbid_sum)
