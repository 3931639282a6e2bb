"""Time `lrc.expected` with a tolerance, by CPU time and with the kernels compiled.

python benchmarks/intervals.py [--time-limit SECONDS]
"""

import argparse
import resource
from time import process_time

from exactlearn import families, lrc

CASES = [
    ("randomized", families.monomials(3), "1e-6"),
    ("randomized", families.decision_lists(3, 1), "0.01"),
    ("randomized", families.monomials(4), "1"),
    ("optimal", families.decision_lists(3, 1), "0.001"),
    ("majority", families.random(300, 24), "1e-6"),
]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time-limit", type=float, default=600)
    seconds = parser.parse_args().time_limit
    lrc.expected(families.singletons(5), tolerance=1)
    print("| learner | class | tolerance | proved bounds | CPU time | peak so far |\n|---|---|---|---|---|---|")
    for learner, cls, tolerance in CASES:
        start = process_time()
        found = lrc.expected(cls, learner, tolerance=tolerance, time_limit=seconds, progress=False)
        spent, peak = process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        bounds = f"{found.decimals} {found.stopped}".strip()
        print(f"| `{learner}` | `{cls.name}` | {tolerance} | {bounds} | {spent:.1f} s | {peak:,.0f} MB |", flush=True)


if __name__ == "__main__":
    main()
