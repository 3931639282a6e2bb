"""What a certificate costs beside the plain warm solve, how large it is, and how long it takes to check."""

import argparse
import csv
from pathlib import Path
from statistics import geometric_mean
from time import process_time

import exactlearn as el
from exactlearn import families
from exactlearn.measures import registry

KNOWN = Path(__file__).parents[1] / "tests" / "known_values.csv"
NAMED = [("monotone_dnf:5,2,3", "cs_prox"), ("decision_lists:4,2", "cs_min"), ("monomials:5", "mq")]
NAMED += [("monomials:7", "cs_prox"), ("decision_lists:5,2", "cs_prox"), ("decision_lists:6,2", "cs_min")]
NAMED += [("mastermind:3,8", "mq"), ("random:70,28,0,0.12", "mq"), ("decision_lists:4,2", "eq")]
NAMED += [("decision_lists:4,2", "sd"), ("parities:5", "cs_dyn")]
SLOW = 0.05  # The seconds of solving from which a known cell has a row by default.


def timed(action, *arguments, **options):
    start = process_time()
    return action(*arguments, **options), process_time() - start


def measured(name, measure):
    """The value, the size, and the least CPU times of two to five runs, each from a new solve."""
    cls, runs = families.parse(name)[0], []
    cls.tabulate()
    while len(runs) < 2 or (len(runs) < 5 and sum(map(sum, runs)) < 0.5):
        result, solving = timed(el.solve, cls, measure, progress=False)
        certificate, proving = timed(result.certificate)
        text, writing = timed(certificate.to_json)
        verdict, checking = timed(el.check, certificate, progress=False)
        if not verdict:
            raise SystemExit(f"{measure} of {name}: {verdict}")
        runs.append((solving, proving + writing, checking))
    return result.value, len(text), *map(min, zip(*runs))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--known", type=Path, default=KNOWN, help="a table with a class column and one per measure")
    parser.add_argument("--all", action="store_true", help="print a row for the quick cells too")
    options = parser.parse_args()
    with options.known.open() as table:
        known = [
            (row["class"], game)
            for row in csv.DictReader(table)
            for game in registry.names(having="has_certificate")
            if row.get(game)
        ]

    print("| class | measure | value | solve, ms | certificate, ms | ratio | size, kB | check, ms |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    ratios, slow = [], []
    for cell in dict.fromkeys(NAMED + known):
        value, size, solving, producing, checking = measured(*cell)
        ratios.append(producing / solving)
        slow += ratios[-1:] if solving >= SLOW else []
        if options.all or cell in NAMED or solving >= SLOW:
            times = f"{1000 * solving:,.1f} | {1000 * producing:,.1f} | {ratios[-1]:.2f}"
            print(f"| {cell[0]} | {cell[1]} | {value} | {times} | {size / 1000:,.1f} | {1000 * checking:,.1f} |")
    print(
        f"\nAll {len(ratios)} certificates were accepted. Producing one, as JSON, took {geometric_mean(ratios):.2f}"
        f" times the plain solve (geometric mean), and {geometric_mean(slow):.2f} times on the {len(slow)} cells whose"
        f" solve takes {1000 * SLOW:.0f} ms or more."
    )
