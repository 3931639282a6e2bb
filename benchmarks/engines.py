"""How far each engine reaches: the largest m that it solves exactly within the time limit, and its time there."""

import argparse
from time import process_time

import exactlearn as el
from exactlearn import families
from exactlearn.families import real_rectangles

ENGINES = ("search", "sat", "z3")
CELLS = [("monomials:{}", measure) for measure in ("mq", "cs_min", "cs_prox", "sd")]
CELLS += [("parities:{}", "cs_min"), ("decision_lists:{},2", "cs_min"), ("monotone_dnf:{},2,2", "cs_prox")]
BEYOND = [(families.monotone_monomials(64), "cs_min"), (families.monomials(32), "cs_min")]
BEYOND += [(families.monomials(256), "cs_min"), (real_rectangles(8), "cs_min"), (families.parities(64), "mq")]
BEYOND += [(families.monomials(32), "cs_prox"), (families.monomials(40), "mq")]


def timed(cls, measure, **options):
    start = process_time()
    result = el.solve(cls, measure, progress=False, **options)
    return result, process_time() - start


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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=3)
    seconds = parser.parse_args().seconds
    print(f"| class | measure | largest m (up to 8) in {seconds:g} s: search | sat | z3 | z3 time / sat time |")
    print("|---|---|---|---|---|---|")
    for pattern, measure in CELLS:
        timed(*families.parse(pattern.format(3)), measure)  # Compiles the kernels.
        search, sat, z3 = runs = [reach(pattern, measure, engine, seconds) for engine in ENGINES]
        if any(len({run[m][0] for run in runs if m in run}) > 1 for m in search):
            raise SystemExit(f"the engines disagree on {measure} of {pattern}")
        common, reached = max(sat.keys() & z3.keys()), " | ".join(str(max(run)) for run in runs)
        print(f"| {pattern.format('m')} | {measure} | {reached} | {z3[common][1] / sat[common][1]:.1f} |", flush=True)
    print("\n| class beyond tables | measure | proved | seconds |\n|---|---|---|---|")
    for cls, measure in BEYOND:
        result, spent = timed(cls, measure)
        print(f"| {cls.name} | {measure} | {result.bounds} | {spent:.1f} |", flush=True)
