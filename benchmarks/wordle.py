"""`mq` of Wordle on a shuffled matrix, with the default memory, in CPU seconds on one core.

python benchmarks/wordle.py FOLDER [--wordle WORDLE] [--seed N] [--seconds S]

The folder holds wordle-answers.txt and wordle-guesses.txt. The peer is alex1770/wordle, which is asked for any strategy
of five guesses, that is, of four queries. It needs psutil.
"""

import argparse
import re
import subprocess
from pathlib import Path

import numpy as np

import exactlearn as el
from exactlearn.measures.progress import Progress
from frontier import peak_megabytes
from mean import cpu_seconds, wordle


def timed(job, *arguments, **options):
    start = cpu_seconds()
    return job(*arguments, **options), cpu_seconds() - start


def solve_and_watch(matrix, seconds):
    """The result, and when each upper bound was first reported."""
    start, reached, report = cpu_seconds(), {}, Progress.report

    def watching(progress, *bounds, **named):
        status = report(progress, *bounds, **named)
        reached.setdefault(progress.upper, cpu_seconds() - start)
        return status

    Progress.report = watching
    try:
        return el.solve(matrix, "mq", time_limit=seconds, progress=False), reached
    finally:
        Progress.report = report


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--wordle", type=Path)
    parser.add_argument("--seed", type=int, default=100)
    parser.add_argument("--seconds", type=float, help="our time limit")
    options = parser.parse_args()
    random = np.random.default_rng(options.seed)
    el.solve(random.integers(0, 250, (400, 6000), np.uint8), "mq", progress=False)  # Loads the kernels.
    (matrix, _), building = timed(wordle, options.data)
    matrix = matrix[random.permutation(len(matrix))].take(random.permutation(matrix.shape[1]), axis=1)
    if options.wordle:
        lists = "-a", options.data / "wordle-guesses.txt", "-h", options.data / "wordle-answers.txt"
        done, seconds = timed(subprocess.run, [options.wordle, *lists, "-d", "-g5"], capture_output=True, text=True)
        searching = re.search(r"Time taken = ([\d.]+)", done.stdout)[1]
        print(f"The peer has a strategy after {seconds:.2f} s from the word lists, and reports {searching} s itself.")
    (result, reached), seconds = timed(solve_and_watch, matrix, options.seconds)
    print(f"The matrix takes {building:.2f} s, and then the bound {result.upper} {reached[result.upper]:.2f} s.")
    print(f"mq = {result.bounds} after {seconds:.1f} s, with a peak of {peak_megabytes()} MB.", flush=True)
    if result.exact:
        certificate, seconds = timed(result.certificate)
        count = sum(len(certificate.document[side]) for side in ("strategy", "adversary"))
        megabytes = len(certificate.to_json()) / 1e6
        print(f"Its certificate takes {seconds:.1f} s: {count:,} lemmas, {megabytes:.0f} MB.", flush=True)
        verdict, seconds = timed(el.check, certificate)
        print(f"The checker says {verdict.status} after {seconds:.1f} s. The peak is now {peak_megabytes()} MB.")


if __name__ == "__main__":
    main()
