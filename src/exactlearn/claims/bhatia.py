"""The statements of Bhatia, Simple and Fast Algorithms for Interactive Machine Learning with Random Counter-examples.

The small classes include all their own subclasses, so what holds in their first rounds holds in every round.
"""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import combinations, product
from typing import Any

from exactlearn import families
from exactlearn.claims.logarithms import log, log2
from exactlearn.claims.statements import Case, Values, statement
from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.names import show
from exactlearn.learners.counterexamples.chain import plain
from exactlearn.learners.counterexamples.expectation import Expectation, expected, written
from exactlearn.learners.counterexamples.learners import Majority, Randomized
from exactlearn.learners.counterexamples.setting import Candidates, Setting
from exactlearn.learners.counterexamples.teachers import worst_case
from exactlearn_solvers.runtime.limits import LimitReached

HALF, FOUR_THIRDS = Fraction(1, 2), Fraction(4, 3)
DELTAS = (Fraction(9, 10), Fraction(1, 2), Fraction(1, 20))
# The labels, the instances, and the most concepts.
SHAPES = ((2, 1, 2), (2, 2, 4), (2, 3, 8), (3, 2, 9), (2, 4, 4))
ALL_SMALL = (
    "every class with 2 labels on up to 3 instances, with 3 labels on 2, or of up to 4 binary concepts on 4,"
    " under uniform and seeded weights and priors"
)
FEW_SMALL = (
    "every class of up to 5 concepts with 2 labels on up to 3 instances or 3 labels on 2,"
    " under uniform and seeded weights and priors"
)
FAMILIES = "the papers' families at sizes that proved bounds reach, under uniform weights and priors"
TOLERANCES = (4, 3, 2, 1, HALF, Fraction(1, 10), Fraction(1, 100), Fraction(1, 10**6), 0)
MEMORY = 2**26  # Bytes for one case on a family. Unlike a time limit, this gives the same verdict everywhere.
LONG_RUNS = "every learner and target of four classes with long runs, for 3 values of δ and every ε that matters"


@cache
def small_settings() -> list[Setting]:
    generator, settings = random.Random(0), []
    for labels, instances, most in SHAPES:
        rows = list(product(range(labels), repeat=instances))
        for size in range(2, most + 1):
            for cls in map(ConceptClass, combinations(rows, size)):
                weights, prior = (generator.choices(range(1, 10), k=count) for count in (instances, size))
                settings += [Setting(cls), Setting(cls, weights, prior)]
    return settings


def _case(setting: Setting, holds: bool, note: str = "") -> Case:
    given = "" if holds else f"weights {setting.weights.tolist()}, prior {setting.prior.tolist()}; {note}"
    return Case(setting.cls, holds, given.removesuffix("; "))


def _expected(value: Values, setting: Setting, learner: str, **options: Any) -> Expectation:
    given = setting.cls, learner, setting.weights, setting.prior
    cost = expected(*given, time_limit=value.limits.remaining, progress=False, **options)
    if not cost.exact:
        raise LimitReached(str(cost))
    return cost


def _families() -> Iterator[ConceptClass]:
    yield from (families.thresholds(20), families.singletons(12), families.rectangles(2, 3), families.parities(4))
    yield from (families.monotone_monomials(4), families.monomials(3), families.monomials(4))
    yield from (families.monotone_dnf(3, 2, 2), families.decision_lists(3, 1), lemma_13_class(4))


def _on_families(value: Values, learner: str, base: Fraction | int, for_any_target: bool) -> Iterator[Case]:
    """Narrow the bounds on a learner's cost until they lie on one side of log |H|. They assume no theorem."""
    for cls in _families():
        holds = None
        for tolerance in TOLERANCES:
            limits: dict[str, Any] = {"time_limit": value.limits.remaining, "memory_limit": MEMORY}
            found = expected(cls, learner, tolerance=tolerance, progress=False, **limits)
            value.limits.check()
            cost = found.worst_bounds if for_any_target else found
            if cost.upper is not None and _at_most_log(cost.upper, len(cls), base):
                holds = True
            elif not _at_most_log(cost.lower, len(cls), base):
                holds = False
            if holds is not None or found.stopped:
                break
        yield Case(cls, holds, f"{cost.decimals} against {math.log(len(cls), base):.2f}")


def _chances(setting: Setting, proposal: int, target: int) -> dict[int, Fraction]:
    """The distribution of the counter-example (Definition 6)."""
    wrong = (setting.codes[proposal] != setting.codes[target]).nonzero()[0].tolist()
    return {x: Fraction(int(setting.weights[x]), int(setting.weights[wrong].sum())) for x in wrong}


# Majority


def _first_rounds() -> Iterator[tuple[Setting, int, int]]:
    """Majority's first proposal, with each other concept as the target."""
    for setting in small_settings():
        proposal = Majority().propose(setting.everyone)
        yield from ((setting, proposal, target) for target in range(len(setting.cls)) if target != proposal)


def _elimination_rule(keeps_label_of_target: bool) -> Iterator[Case]:
    for setting, proposal, target in _first_rounds():
        codes = setting.codes.tolist()
        for x in _chances(setting, proposal, target):
            left = [row for row in codes if row[x] == codes[target if keeps_label_of_target else proposal][x]]
            shown = [show(tuple(row)) for row in (codes[proposal], codes[target], *left)]
            note = f"ĥ = {shown[0]}, h* = {shown[1]}: the counter-example {x} leaves {' '.join(shown[2:])}"
            yield _case(setting, codes[target] in left and codes[proposal] not in left, note)


@statement("bhatia-algorithm-1", "Majority learns h* by eliminating the h with h(x) ≠ ĥ(x)", ALL_SMALL)
def _algorithm_1(_: Values) -> Iterator[Case]:
    return _elimination_rule(keeps_label_of_target=False)


@statement("bhatia-algorithm-1-corrected", "Majority learns h* by eliminating the h with h(x) ≠ h*(x)", ALL_SMALL)
def _algorithm_1_corrected(_: Values) -> Iterator[Case]:
    return _elimination_rule(keeps_label_of_target=True)


@statement("bhatia-lemma-9", "a counter-example to ĥ has h*(x) ≠ MAJ(x) with probability at least 1/2", ALL_SMALL)
def _lemma_9(_: Values) -> Iterator[Case]:
    for setting, proposal, target in _first_rounds():
        minority = setting.codes[target] != setting.everyone.majority
        chance = sum(p for x, p in _chances(setting, proposal, target).items() if minority[x])
        yield _case(setting, chance >= HALF, f"the probability is {chance} for row {target}")


@statement("bhatia-lemma-10", "a counter-example to ĥ eliminates at least |H|/4 hypotheses in expectation", ALL_SMALL)
def _lemma_10(_: Values) -> Iterator[Case]:
    for setting, proposal, target in _first_rounds():
        share = setting.everyone.eliminations(proposal)[target]
        yield _case(setting, share >= Fraction(1, 4), f"the share is {share} for row {target}")


@statement("bhatia-theorem-11", "Majority expects at most log_{4/3}|H| counter-examples for any target", ALL_SMALL)
def _theorem_11(value: Values) -> Iterator[Case]:
    for setting in small_settings():
        worst = _expected(value, setting, "majority").worst
        yield _case(setting, _at_most_log(worst, len(setting.cls), FOUR_THIRDS), f"it expects {worst}")


@statement(
    "bhatia-theorem-11-families",
    "Majority expects at most log_{4/3}|H| counter-examples for any target",
    FAMILIES,
    listed=True,
)
def _theorem_11_on_families(value: Values) -> Iterator[Case]:
    return _on_families(value, "majority", FOUR_THIRDS, for_any_target=True)


@cache
def _at_most_log(number: Fraction, argument: Fraction | int, base: Fraction | int | None = None) -> bool:
    return bool(number <= log(argument, base))


@statement(
    "bhatia-theorem-12",
    "Majority ends in O(log(|H|/δ)) rounds with probability at least 1 − δ",
    "four classes, with the proof's log_{4/3}(|H|/δ)",
    asymptotic=True,
)
def _theorem_12(value: Values) -> Iterator[Case]:
    for cls in (families.singletons(40), families.thresholds(40), families.monomials(4), lemma_13_class(3)):
        cost = _expected(value, Setting(cls), "majority")
        for delta in (Fraction(1, 10), Fraction(1, 1000)):
            needed = max(cost.rounds_needed(delta, target) for target in cls.concepts)
            bound = math.ceil(log(len(cls) / delta, FOUR_THIRDS))
            yield Case(cls, needed <= bound, f"δ = {delta} needs {needed} counter-examples; the bound is {bound}")


def lemma_13_class(n: int) -> ConceptClass:
    """The rows with n ones among 2n columns and a last column of zeros, but 0…01…1 moves its first 1 to the last."""
    rows = [[int(x in ones) for x in range(2 * n + 1)] for ones in combinations(range(2 * n), n)]
    rows[-1][n], rows[-1][-1] = 0, 1
    return ConceptClass(rows, name=f"Lemma 13's class for n = {n}")


@statement("bhatia-lemma-13", "Lemma 10 is tight: on the proof's class the share is 1/4 + 1/(2|H|)", "n = 1..7")
def _lemma_13(_: Values) -> Iterator[Case]:
    for cls in map(lemma_13_class, range(1, 8)):
        space = Setting(cls).everyone
        share = min(space.eliminations(Majority().propose(space)).values())
        yield Case(cls, share == Fraction(1, 4) + Fraction(1, 2 * len(cls)), f"the least share is {share}")


# Randomized


def _histories(space: Candidates, joint: dict[int, Fraction]) -> Iterator[tuple[Candidates, dict[int, Fraction]]]:
    """Each position of Algorithm 2, with each target's probability of being drawn and giving that history."""
    yield space, joint
    for proposal in space.rows if len(space) > 2 else ():
        for x, _, left in space.examples(proposal):
            after = Randomized().after(space, proposal, x, left)
            yield from _histories(after, {t: joint[t] * _chances(space.setting, proposal, t)[x] for t in after.rows})


def _normalised(odds: dict[int, Any]) -> dict[int, Fraction]:
    total = plain(sum(odds.values()))
    return {row: plain(value) / total for row, value in odds.items()}


def _posteriors() -> Iterator[tuple[Candidates, dict[int, Fraction]]]:
    few = (setting for setting in small_settings() if len(setting.cls) <= 5 and len(setting.weights) <= 3)
    starts = ((setting.everyone, _normalised(dict(enumerate(setting.prior.tolist())))) for setting in few)
    return (position for start in starts for position in _histories(*start) if len(position[0]) > 1)


@statement("bhatia-lemma-18", "equation 1 gives the posterior of the target after every history", FEW_SMALL)
def _lemma_18(_: Values) -> Iterator[Case]:
    for space, joint in _posteriors():
        holds = _normalised(Randomized().posterior(space)) == _normalised(joint)
        yield _case(space.setting, holds, f"the rows {space.rows} remain")


@statement("bhatia-lemma-20", "V(h1, x) + V(h2, x) ≥ 1 wherever h1(x) ≠ h2(x)", ALL_SMALL)
def _lemma_20(_: Values) -> Iterator[Case]:
    for setting in small_settings():
        for x, counts in enumerate(setting.everyone.counts.tolist()):
            disagreeing = [1 - Fraction(count, len(setting.cls)) for count in counts if count]
            yield _case(setting, all(a + b >= 1 for a, b in combinations(disagreeing, 2)), f"x = {x}")


@statement("bhatia-lemma-22", "E(h1, h2) + E(h2, h1) ≥ 1 for h1 ≠ h2", ALL_SMALL)
def _lemma_22(_: Values) -> Iterator[Case]:
    for setting in small_settings():
        shares = list(map(setting.everyone.eliminations, range(len(setting.cls))))
        for a, b in combinations(range(len(shares)), 2):
            yield _case(setting, shares[a][b] + shares[b][a] >= 1, f"the rows are {a} and {b}")


@statement("bhatia-lemma-23", "each round of Randomized eliminates at least half, in expectation", FEW_SMALL)
def _lemma_23(_: Values) -> Iterator[Case]:
    for space, joint in _posteriors():
        q = _normalised(joint)
        share = sum(q[h] * q[t] * e for h in q for t, e in (space.eliminations(h) | {h: Fraction(1)}).items())
        yield _case(space.setting, share >= HALF, f"the share is {share} when the rows {space.rows} remain")


@statement("bhatia-theorem-24", "Randomized expects at most log₂|H| counter-examples under the prior", ALL_SMALL)
def _theorem_24(value: Values) -> Iterator[Case]:
    for setting in small_settings():
        mean = _expected(value, setting, "randomized").mean
        yield _case(setting, _at_most_log(mean, len(setting.cls), 2), f"it expects {written(mean)}")


@statement(
    "bhatia-theorem-24-families",
    "Randomized expects at most log₂|H| counter-examples under the prior",
    FAMILIES,
    listed=True,
)
def _theorem_24_on_families(value: Values) -> Iterator[Case]:
    return _on_families(value, "randomized", 2, for_any_target=False)


# Cited from Angluin and Dohrn


@statement("bhatia-max-min", "Max-Min expects at most log₂|H| counter-examples for any target", ALL_SMALL)
def _max_min(value: Values) -> Iterator[Case]:
    for setting in small_settings():
        worst = _expected(value, setting, "max_min").worst
        yield _case(setting, _at_most_log(worst, len(setting.cls), 2), f"it expects {worst}")


@statement(
    "bhatia-max-min-families", "Max-Min expects at most log₂|H| counter-examples for any target", FAMILIES, listed=True
)
def _max_min_on_families(value: Values) -> Iterator[Case]:
    return _on_families(value, "max_min", 2, for_any_target=True)


@statement(
    "bhatia-lower-bound",
    "on some class, every learner expects at least log₂|H| − 1 queries, the accepted one included",
    "the parities of 1 to 5 variables, by the optimal learner's mean",
    listed=True,
)
def _lower_bound(value: Values) -> Iterator[Case]:
    for cls in map(families.parities, range(1, 6)):
        mean = _expected(value, Setting(cls), "optimal").mean
        bound = log2(len(cls)) - 1
        alone = "also reaches it" if mean >= bound else "falls short"
        note = f"{written(mean + 1)} against {bound}; without the accepted query it {alone}"
        yield Case(cls, mean + 1 >= bound, note)


# Arbitrary


@dataclass(frozen=True)
class _Round:
    """The start of a round of Algorithm 3: the rows that remain, and the columns' weights W (Definition 27)."""

    setting: Setting
    target: int
    rows: frozenset[int]
    load: tuple[Fraction, ...]

    def load_of(self, row: int) -> Fraction:
        return sum((self.load[x] for x in _chances(self.setting, row, self.target)), Fraction(0))

    def outcomes(self, proposal: int) -> list[tuple[Fraction, "_Round"]]:
        chances, codes = _chances(self.setting, proposal, self.target), self.setting.codes
        load = tuple(weight + chances.get(x, 0) for x, weight in enumerate(self.load))
        left = (frozenset(row for row in self.rows if codes[row, x] == codes[self.target, x]) for x in chances)
        return [(p, _Round(self.setting, self.target, rows, load)) for p, rows in zip(chances.values(), left)]

    def error(self, row: int) -> Fraction:
        return Fraction(self.setting.gaps(self.setting.codes[self.target], [row])[0], self.setting.total)

    def light(self, eps: Fraction, ratio: Fraction) -> set[int]:
        """The columns with W(x) ≤ ln(|H|/δ) · 2P[x]/ε (Definition 30), where `ratio` is |H|/δ."""
        weights, unit = self.setting.weights.tolist(), eps * self.setting.total / 2
        return {x for x, load in enumerate(self.load) if _at_most_log(load * unit / weights[x], ratio)}


@cache
def _starts() -> list[_Round]:
    """Loads pass ln(|H|/δ) only in runs that are long for their class."""
    settings = [
        Setting(families.singletons(7), [1, 3, 3, 3, 3, 3, 3]),
        Setting(families.thresholds(5), [1, 1, 2, 4, 8]),
        Setting(families.power_set(3), [1, 2, 9]),
        Setting(ConceptClass(["0000", "1000", "0100", "0010", "1001", "0202"], name="a class with 3 labels")),
    ]
    return [
        _Round(setting, target, frozenset(setting.everyone.rows), (Fraction(0),) * len(setting.weights))
        for setting in settings
        for target in setting.everyone.rows
    ]


@statement(
    "bhatia-lemma-29",
    "h has W(h) > ln(|H|/δ) and is not yet eliminated with probability at most δ/|H|",
    "every learner, target and h of four classes with long runs, for 3 values of δ",
)
def _lemma_29(_: Values) -> Iterator[Case]:
    outcomes = cache(_Round.outcomes)

    @cache
    def survival(now: _Round, row: int, ratio: Fraction) -> Any:
        """The most that any learner can make that probability."""
        if row not in now.rows or not _at_most_log(now.load_of(row), ratio):
            return Fraction(row in now.rows)
        options = (outcomes(now, proposal) for proposal in now.rows - {now.target, row})
        return max((sum(p * survival(after, row, ratio) for p, after in o) for o in options), default=Fraction(0))

    for start, delta in product(_starts(), DELTAS):
        for row in sorted(start.rows - {start.target}):
            chance = survival(start, row, len(start.rows) / delta)
            note = f"the probability is {chance} for δ = {delta}, h = row {row} and h* = row {start.target}"
            yield _case(start.setting, chance <= delta / len(start.rows), note)


def _light_rounds(start: _Round, eps: Fraction, delta: Fraction) -> Iterator[tuple[int, Fraction]]:
    """For each ε-bad proposal with W ≤ ln(|H|/δ) after only such: its round, and what the light columns gain."""
    level, ratio, number = {start}, len(start.rows) / delta, 0
    while level:
        following, number = set[_Round](), number + 1
        for now in level:
            light = now.light(eps, ratio)
            for row in now.rows:
                if now.error(row) >= eps and _at_most_log(now.load_of(row), ratio):
                    chances = _chances(now.setting, row, now.target)
                    yield number, sum((chances[x] for x in light if x in chances), Fraction(0))
                    following.update(after for _, after in now.outcomes(row))
        level = following


@cache
def _light_summaries() -> list[tuple[_Round, Fraction, Fraction, int, Fraction]]:
    """For each start, ε and δ, the most rounds and the least gain. A larger ε makes more columns heavy."""
    summaries = []
    for start, delta in product(_starts(), DELTAS):
        for eps in sorted(set(map(start.error, start.rows)) - {0}):
            numbers, gains = zip(*_light_rounds(start, eps, delta))
            summaries.append((start, eps, delta, max(numbers), min(gains)))
    return summaries


@statement(
    "bhatia-lemma-31", "an ε-bad proposal with W ≤ ln(|H|/δ) adds at least 1/2 to the light columns' weight", LONG_RUNS
)
def _lemma_31(_: Values) -> Iterator[Case]:
    for start, eps, delta, _rounds, gain in _light_summaries():
        note = f"they gain {gain} for ε = {eps}, δ = {delta}, h* = row {start.target}"
        yield _case(start.setting, gain >= HALF, note)


def _pac_bound(concepts: int, eps: Fraction, delta: Fraction) -> Any:
    return (4 * log(concepts / delta) + 2) / eps + 1


@statement(
    "bhatia-lemma-32",
    "while W(h) ≤ ln(|H|/δ), the run ends or all columns turn heavy within O(log(|H|/δ)/ε) rounds",
    f"{LONG_RUNS}, with the proof's (4 ln(|H|/δ) + 2)/ε + 1",
    asymptotic=True,
)
def _lemma_32(_: Values) -> Iterator[Case]:
    for setting in dict.fromkeys(start.setting for start in _starts()):
        own = [summary[1:4] for summary in _light_summaries() if summary[0].setting is setting]
        cases = [(rounds, math.floor(_pac_bound(len(setting.cls), e, d)), e, d) for e, d, rounds in dict.fromkeys(own)]
        rounds, bound, eps, delta = max(cases, key=lambda case: Fraction(case[0], case[1]))
        note = f"closest at ε = {eps}, δ = {delta}: {rounds} rounds; the bound is {bound}"
        yield Case(setting.cls, rounds <= bound, note)


@statement(
    "bhatia-theorem-33",
    "Arbitrary ends in O(log(|H|/δ)/ε) rounds with probability at least 1 − δ",
    "three classes, with the proof's (4 ln(|H|/δ) + 2)/ε + 1",
    asymptotic=True,
)
def _theorem_33(value: Values) -> Iterator[Case]:
    delta = Fraction(1, 20)
    for cls in (families.singletons(9), families.thresholds(12), families.monomials(3)):
        for eps in (Fraction(1, 10), Fraction(1, 5)):
            costs = [_expected(value, Setting(cls), name, eps=eps) for name in ("anti_majority", "arbitrary")]
            needed = [max(cost.rounds_needed(delta, target) for target in cls.concepts) for cost in costs]
            most = worst_case(cls, "arbitrary", eps=eps, progress=False).value
            bound = math.floor(_pac_bound(len(cls), eps, delta))
            note = f"anti_majority needs {needed[0]}, a random learner {needed[1]}, any learner at most {most}"
            yield Case(cls, most <= bound, f"ε = {eps}, δ = {delta}: {note}; the bound is {bound}")
