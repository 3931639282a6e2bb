"""The sat and z3 engines against the search, by CPU time: on the README's table, on other classes, and their reach."""

import argparse
import os
from time import process_time

import exactlearn as el
from exactlearn import families
from exactlearn.families import real_rectangles
from exactlearn_solvers.symmetry import bliss

ENGINES = ("search", "sat", "z3")
MEASURES = ("mq", "cs_prox", "cs_min", "sd")
README = ["monotone_monomials:1..5", "monomials:1..5", "clauses:1..5", "parities:1..5"]
OTHERS = ["decision_lists:4,1..2", "monotone_dnf:4..5,2,2", "rectangles:2,4..5", "halfspaces:3", "juntas:4..5,2"]
OTHERS += ["interval_unions:9,2", "thresholds:40", "mastermind:3,3"]
CELLS = [("monomials:{}", measure) for measure in ("mq", "cs_min", "cs_prox", "sd")]
CELLS += [("parities:{}", "cs_min"), ("decision_lists:{},2", "cs_min"), ("monotone_dnf:{},2,2", "cs_prox")]
BEYOND = [(families.monotone_monomials(64), "cs_min"), (families.monomials(32), "cs_min")]
BEYOND += [(families.monomials(256), "cs_min"), (real_rectangles(8), "cs_min"), (families.parities(64), "mq")]
BEYOND += [(families.monomials(32), "cs_prox"), (families.monomials(40), "mq")]


def cpu_seconds():
    """With those of the process that runs BLISS, which are counted only once it has ended."""
    bliss._end_all()
    return process_time() + os.times().children_user + os.times().children_system


def timed(cls, measure, **options):
    start = cpu_seconds()
    result = el.solve(cls, measure, progress=False, **options)
    return result, cpu_seconds() - start


def compare(texts, seconds):
    """A row for each family and engine. Every bound must agree with the search, and every strategy must play."""
    print("| classes | engine | cells closed | seconds in all | slowest cell | its seconds | left open |")
    print("|---|---|--:|--:|---|--:|---|")
    for text in texts:
        values = [(cls, measure, el.solve(cls, measure).value) for cls in families.parse(text) for measure in MEASURES]
        for engine in ENGINES[1:]:
            times, left = {}, []
            for cls, measure, value in values:
                result, times[f"{measure} of {cls.name}"] = timed(cls, measure, engine=engine, time_limit=seconds)
                paid = result.upper - min(step.budget for _, _, step in result.strategy.walk() if step.finished)
                if not result.lower <= value <= paid <= result.upper:
                    raise SystemExit(f"{engine} disagrees with the search on {measure} of {cls.name}")
                left += [] if result.exact else [f"{measure} of {cls.name} at {result.bounds}"]
            slowest = max(times, key=times.get)
            row = [text, engine, f"{len(times) - len(left)} of {len(times)}", f"{sum(times.values()):.1f}"]
            print("|", " | ".join([*row, slowest, f"{times[slowest]:.1f}", "; ".join(left)]), "|", flush=True)


def reach(pattern, measure, engine, seconds):
    """The value and the time for each m that is solved on a table."""
    solved = {}
    for m in range(2, 9):
        try:
            result, spent = timed(*families.parse(pattern.format(m)), measure, engine=engine, time_limit=seconds)
        except el.TooLarge:
            break
        if not result.exact or result.evidence:
            break
        solved[m] = result.value, spent
    return solved


def compare_reach(seconds):
    print(f"| class | measure | largest m (up to 8) in {seconds:g} s: search | sat | z3 | z3 time / sat time |")
    print("|---|---|---|---|---|---|")
    for pattern, measure in CELLS:
        timed(*families.parse(pattern.format(3)), measure)  # Compiles the kernels.
        search, sat, z3 = runs = [reach(pattern, measure, engine, seconds) for engine in ENGINES]
        if any(len({run[m][0] for run in runs if m in run}) > 1 for m in search):
            raise SystemExit(f"the engines disagree on {measure} of {pattern}")
        common, reached = max(sat.keys() & z3.keys()), " | ".join(str(max(run)) for run in runs)
        print(f"| {pattern.format('m')} | {measure} | {reached} | {z3[common][1] / sat[common][1]:.1f} |", flush=True)


def beyond_tables():
    print("| class beyond tables | measure | proved | seconds |\n|---|---|---|---|")
    for cls, measure in BEYOND:
        result, spent = timed(cls, measure)
        print(f"| {cls.name} | {measure} | {result.bounds} | {spent:.1f} |", flush=True)


PARTS = {
    "readme": lambda seconds: compare(README, seconds or 60),
    "others": lambda seconds: compare(OTHERS, seconds or 60),
    "reach": lambda seconds: compare_reach(seconds or 3),
    "beyond": lambda _: beyond_tables(),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument("--seconds", type=float, help="the time limit of a cell: 60, and 3 for the reach")
    given = parser.parse_args()
    for part in [given.only] if given.only else PARTS:
        PARTS[part](given.seconds)
        print()
