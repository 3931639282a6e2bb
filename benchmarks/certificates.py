"""What a certificate costs beside the plain warm solve, how large it is, and how long it takes to check."""

import argparse
import csv
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean
from time import process_time

import exactlearn as el
from exactlearn import families

KNOWN = [Path(__file__).parents[1] / "tests" / name for name in ("known_values.csv", "known_values_wider.csv")]
NAMED = [("monotone_dnf:5,2,3", "cs_prox"), ("decision_lists:4,2", "cs_min"), ("monomials:5", "mq")]
NAMED += [("monomials:7", "cs_prox"), ("decision_lists:5,2", "cs_prox"), ("decision_lists:6,2", "cs_min")]
NAMED += [("mastermind:3,8", "mq"), ("random:70,28,0,0.12", "mq"), ("decision_lists:4,2", "eq")]
NAMED += [("decision_lists:4,2", "sd"), ("parities:5", "cs_dyn")]
NAMED += [("mastermind:3,6", "guesses"), ("mastermind:4,4", "mean(guesses)"), ("decision_lists:3,2", "nctd")]
LARGE = [("mastermind:4,6", "mean(guesses)")]
# The measures without known values.
SMALL = ["monomials:2", "monomials:3", "parities:3", "monotone_monomials:3", "thresholds:7", "singletons:6"]
OTHERS = [(name, measure) for name in SMALL for measure in ("xtd", "nctd", "best(cs_min)")]
OTHERS += [(f"mastermind:{size}", "guesses") for size in ("2,4", "2,8", "3,3", "3,4", "3,8", "4,3", "4,4")]


def timed(action, *arguments, **options):
    start = process_time()
    return action(*arguments, **options), process_time() - start


def measured(name, measure):
    """The value, the size, and the least CPU times of two to five runs, each from a new solve, and of one check."""
    cls, runs = families.parse(name)[0], []
    cls.tabulate()
    while len(runs) < 2 or (len(runs) < 5 and sum(map(sum, runs)) < 0.1):
        result, solving = timed(el.solve, cls, measure, progress=False)
        certificate, proving = timed(result.certificate)
        text, writing = timed(certificate.to_json)
        runs.append((solving, proving + writing))
    verdict, checking = timed(el.check, certificate, progress=False)
    if not verdict:
        raise SystemExit(f"{measure} of {name}: {verdict}")
    return result.value, len(text), *map(min, zip(*runs)), checking


def cells_of(path):
    with path.open() as table:
        for row in csv.DictReader(table):
            yield from ((row["class"], key) for key in row if row[key] and key not in ("class", "concepts", "source"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--known", type=Path, nargs="*", default=KNOWN, help="tables with a column per measure")
    parser.add_argument("--kinds", nargs="*", help="only these, such as sd or mean")
    parser.add_argument("--all", action="store_true", help="print a row for every cell")
    parser.add_argument("--large", action="store_true", help="add Mastermind's mean")
    options = parser.parse_args()
    named = NAMED + LARGE * options.large

    print("| class | measure | value | solve, ms | certificate, ms | ratio | size, kB | check, ms |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    ratios = defaultdict(list)
    for cell in dict.fromkeys(named + OTHERS + [cell for path in options.known for cell in cells_of(path)]):
        kind = cell[1].partition("(")[0]
        if options.kinds and kind not in options.kinds:
            continue
        value, size, solving, producing, checking = measured(*cell)
        ratios[kind].append(producing / solving)
        if options.all or cell in named:
            times = f"{1000 * solving:,.1f} | {1000 * producing:,.1f} | {producing / solving:.2f}"
            print(f"| {cell[0]} | {cell[1]} | {value} | {times} | {size / 1000:,.1f} | {1000 * checking:,.1f} |")

    print("\n| measure | cells, all accepted | certificate / solve, geometric mean | at most |\n|---|--:|--:|--:|")
    for kind, found in ratios.items():
        print(f"| `{kind}` | {len(found)} | {geometric_mean(found):.1f} | {max(found):.1f} |")
