"""The ratio that `maximize` reaches for Majority, from nothing, with each witness checked by the tests' brute force.

python benchmarks/maximize.py [--instances 12] [--seeds 5] [--tries 40]
"""

import argparse
import math
import sys
import time
from pathlib import Path

import exactlearn as el

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from brute_force_lrc import Model

RATIO = "majority_worst / log2(concepts)"


def by_brute_force(best):
    model = Model(best.witness.matrix.tolist(), "majority", best.weights)
    return max(sum(cost * chance for cost, chance in model.distribution(row).items()) for row in model.rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in ("--instances", 12), ("--seeds", 5), ("--tries", 40):
        parser.add_argument(name, type=int, default=default)
    options = parser.parse_args()
    el.maximize(RATIO, 3, weights="any", tries=1)  # Loads the kernels.
    print("seed  CPU s  concepts  instances   ratio")
    for seed in range(options.seeds):
        start = time.process_time()
        best = el.maximize(RATIO, options.instances, weights="any", tries=options.tries, seed=seed, progress=False)
        seconds, (concepts, instances) = time.process_time() - start, best.witness.shape
        assert by_brute_force(best) == best.values["majority_worst"]
        ratio = math.floor(best.value * 10**4) / 10**4
        print(f"{seed:4} {seconds:6.1f} {concepts:9} {instances:10} {ratio:7.4f}", flush=True)


if __name__ == "__main__":
    main()
