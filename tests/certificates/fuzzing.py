"""Small certificates of format 2, random changes to them, and the truth by brute force."""

import copy
import json
import math
from fractions import Fraction
from functools import cache
from itertools import combinations, product

import brute_force_best
import brute_force_dimensions as dimensions
import brute_force_games as games
import brute_force_mean
import brute_force_nonadaptive
import exactlearn as el
from exactlearn.certificates.proving import Task
from exactlearn.certificates.questions import written_number
from exactlearn.certificates.refuting import by_resolution
from exactlearn.measures import registry
from exactlearn_solvers.runtime.limits import Limits

QUESTION = "measure matrix distance eps goal ties slack noise squared win hypotheses replies positive labelled"
QUESTION += " metric game prior first"
BY_FORMULA = ["nctd", "nctd(positive=true)", "compression", "compression(labelled=false)"]
BY_FORMULA += ["best(cs_min)", "best(cs_min, metric=true)"]
BINARY = ("vc", "nctd(positive=true)", "compression(labelled=false)", "guesses(win=1)")


class Parity(el.QueryModel):
    """A concept may tell whether two labels are equal, or else give the first."""

    def queries(self, cls):
        return [(x, y) for x in cls.instances for y in cls.instances]

    def replies(self, concept, query):
        x, y = query
        return [concept[x]] if x == y else [concept[x], str(concept[x] == concept[y])][concept[y] > 0 :]


MEASURES = [name for name in registry.examples() if not name.startswith("guesses")]
MEASURES = [name for name in MEASURES if name not in ("mq", "cs_min", "cs_prox", "cs_dyn", "eq", "sd")]
MEASURES += ["guesses(win=1)", "mean(guesses(win=1))", "hypotheses", "model"]


def true_value(document):
    return _value(json.dumps({key: document[key] for key in QUESTION.split() if key in document}))


@cache
def _value(text):
    given = json.loads(text)
    measure, rows = given["measure"], tuple(map(tuple, given["matrix"]))
    ending = {"eps": Fraction(given.get("eps", 0)), "goal": given.get("goal", "hypothesis")}
    root = math.sqrt if "squared" in given else Fraction
    distance = [[root(gap) * (x != y) for y, gap in enumerate(row)] for x, row in enumerate(given.get("distance", []))]
    match measure:
        case "cs_min" | "cs_prox":
            margins = {key: Fraction(given[key]) for key in ("slack", "noise") if key in given}
            ties, by_radius = given.get("ties", "any"), measure == "cs_prox"
            return games.contrastive(rows, distance, ties=ties, by_radius=by_radius, **margins, **ending)
        case "eq" | "mq_eq":
            return games.proposals(rows, hypotheses=given.get("hypotheses"), membership=measure == "mq_eq")
        case "guesses":
            return games.guesses(rows, given["win"])
        case "model":

            def replies(concept, query):
                return [reply for reply, givers in enumerate(given["replies"][query]) if rows.index(concept) in givers]

            return games.minimax(rows, range(len(given["replies"])), replies, **ending)
        case "mean":
            by_radius, asked = given["game"] == "cs_prox", {key: given.get(key) for key in ("win", "first")}
            replies = brute_force_mean.first_contrasts(rows, distance, by_radius) if distance else rows
            return brute_force_mean.mean(replies, list(map(int, given.get("prior", [1] * len(rows)))), **asked)
        case "nonadaptive":
            return brute_force_nonadaptive.value(given["game"], rows, distance)
        case "best":
            return brute_force_best.best(rows, "metric" in given)
        case "nctd" if "positive" in given:
            return dimensions.nctd([tuple(int(label == given["positive"]) for label in row) for row in rows], True)
        case "compression":
            return dimensions.compression(rows, "labelled" not in given)
    return dimensions.value(rows, measure)


def random_result(rng, measure):
    m, labels = rng.randint(3, 5), 2 if measure in BINARY else rng.choice([2, 2, 3])
    if measure.startswith(("best", "compression")):
        m = 3 if labels == 3 or measure == "best(cs_min)" else 4
    every = list(map(list, product(range(labels), repeat=m)))
    rows = rng.sample(every, rng.randint(3, min(len(every), 14 if measure.startswith("nctd") else 8)))
    options = {"distance": [[rng.randint(0, 3) for _ in range(m)] for _ in range(m)]}
    if "guesses" in measure:
        rows = [[1 if x == row else rng.choice([0, 0, 2]) for x in range(m)] for row in range(m)]
    elif measure == "hypotheses":
        measure = rng.choice(["eq", "mq_eq"])
        options = {"hypotheses": rows + [row for row in every[:2] if row not in rows]}
    elif measure == "model":
        measure, options = Parity(), {"eps": rng.choice([0, "1/2"])}
    return el.solve(rows, measure, **options)


def certificate_of(result):
    document = result.certificate().document
    return {key: value for key, value in document.items() if key != "names" and value != []}


def formula_task(result, lower):
    """A task, and the fields that choose the whole of its formula."""
    n, m = result.problem.cls.shape
    parts = [part for size in range(m + 1) for part in combinations(range(m), size)]
    given = {"nctd": {"set": list(range(n))}, "compression": {"samples": [[c, *s] for c in range(n) for s in parts]}}
    cycles = [[x, y, y, z, z, x] for x, y, z in product(range(m), repeat=3) if len({x, y, z}) == 3]
    cycles += [[x, y, y, z, z, w, w, x] for x, y, z, w in product(range(m), repeat=4) if len({x, y, z, w}) == 4]
    best = {"cycles": cycles if "metric" in result.measure else []}
    return Task(result.problem, lower, None, Limits()), given.get(result.problem.measure.name, best)


def by_formula(result):
    return certificate_of(result) | {"lower_proof": by_resolution(*formula_task(result, result.value))}


def lists_in(value):
    if isinstance(value, list):
        yield value
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else []:
        yield from lists_in(part)


def mutated(rng, document):
    """A copy with a few changes to its lists, and often with a bound that is too tight."""
    document = copy.deepcopy(document)
    for _ in range(rng.choice([0, 1, 1, 1, 2, 3])):
        part = rng.choice([value for value in document.values() if isinstance(value, list | dict)])
        entries = rng.choice(list(lists_in(part)) or [[]])
        place = rng.randrange(len(entries) or 1)
        match rng.randrange(5) if entries else 0:
            case 0:
                entries.append(copy.deepcopy(rng.choice(entries or [0, 1, 2])))
            case 1:
                del entries[place]
            case 2:
                entries[place], entries[0] = entries[0], entries[place]
            case _ if isinstance(entries[place], int):
                entries[place] = rng.randrange(rng.choice([2, 2, 5]))
            case _:
                del entries[place:]
    if rng.random() < 0.6:
        unit = Fraction(1, len(document["matrix"]) or 1) if document["measure"] == "mean" else 1
        lower, upper = Fraction(document["lower"]) + unit, max(Fraction(document["upper"]) - unit, 0)
        lower, upper = (written_number(lower), 99) if rng.random() < 0.5 else (0, written_number(upper))
        document |= {"lower": lower, "upper": upper, "value": lower if lower == upper else None}
        side, step = ("adversary", 1) if lower else ("strategy", -1)
        if not lower or "game" not in document:  # That has no plain upper bound.
            document.pop("upper_proof" if lower else "lower_proof", None)
        for holder in document, document.get("lower_proof", {}), document.get("upper_proof", {}):
            for lemma in holder.get(side, [])[-rng.randint(1, 9) :]:
                if isinstance(lemma, dict):
                    lemma["bound"] += step
    return document
