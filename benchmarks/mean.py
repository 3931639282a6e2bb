"""Time `mean(guesses)` beside widmaN/mastermind-strategy and alex1770/wordle, in CPU seconds on one core.

python benchmarks/mean.py [--mastermind MMSTRAT] [--wordle WORDLE] [--data FOLDER] [--seconds S] [CELL ...]

The folder holds wordle-answers.txt and wordle-guesses.txt. A cell is `4,7`, `bulls`, an opener, or `wordle` for any
opener. It needs psutil.
"""

import argparse
import random
import re
import resource
import subprocess
from functools import cache, partial
from itertools import permutations
from pathlib import Path

import numpy as np
import psutil

import exactlearn as el

CAP, CAP_RATIO = 30, 3  # A peer is stopped after these seconds, or this multiple of ours if that is more.


def marks(codes):
    """Black and white pegs, as 10 · black + white."""
    black = sum((peg[:, None] == peg).view(np.uint8) for peg in codes.T)
    uses = [(codes == colour).sum(axis=1, dtype=np.uint8) for colour in np.unique(codes)]
    return 9 * black + sum(np.minimum(used[:, None], used) for used in uses)


@cache
def wordle(folder):
    """The patterns, in base 3 with 2 for green and 1 for yellow, and the guesses."""
    answers, guesses = ((folder / f"wordle-{name}.txt").read_text().split() for name in ("answers", "guesses"))
    hidden, asked = (np.array([list(word.encode()) for word in words], np.uint8) for words in (answers, guesses))
    asked = np.ascontiguousarray(asked.T)
    has = {letter: asked == letter for letter in np.unique(hidden)}
    repeats = [[asked[j] == asked[i] for j in range(i)] for i in range(5)]
    patterns = np.zeros((len(answers), len(guesses)), np.uint8)
    for pattern, answer in zip(patterns, hidden):
        missed = asked != answer[:, None]
        spare = sum((has[letter] & missed[j]).view(np.uint8) for j, letter in enumerate(answer))
        for i in range(5):
            used = sum((same & missed[j]).view(np.uint8) for j, same in enumerate(repeats[i]))
            pattern[:] = 3 * pattern + 2 * (~missed[i]).view(np.uint8) + (missed[i] & (spare[i] > used))
    return patterns, guesses


def game(cell, options):
    """Return a cell's matrix, winning label and first guess, and the peer's command."""
    if cell == "bulls":
        command = [options.mastermind, "-r", "p4c10n", "-s", "optimal", "-S"]
        return marks(np.array(list(permutations(range(10), 4)))), 40, None, command
    if "," in cell:
        pegs, colours = map(int, cell.split(","))
        command = [options.mastermind, "-r", f"p{pegs}c{colours}r", "-s", "optimal", "-S"]
        return marks(np.array(list(np.ndindex(*[colours] * pegs)))), 10 * pegs, None, command
    patterns, guesses = wordle(options.data)
    command = [options.wordle, "-a", options.data / "wordle-guesses.txt", "-h", options.data / "wordle-answers.txt"]
    if cell == "wordle":
        return patterns, 242, None, command
    return patterns, 242, guesses.index(cell), [*command, "-w", cell]


def cpu_seconds():
    """With those of the process that finds symmetry, and of children that have ended."""
    process = psutil.Process()
    return sum(process.cpu_times()[:4]) + sum(sum(child.cpu_times()[:2]) for child in process.children())


def ours(matrix, win, first, seconds):
    shuffle = np.random.default_rng(0).permutation
    rows, columns = shuffle(len(matrix)), shuffle(matrix.shape[1])
    matrix, first = matrix[rows].take(columns, axis=1), None if first is None else columns.tolist().index(first)
    start = cpu_seconds()
    result = el.solve(matrix, f"mean(guesses(win={win}))", first=first, time_limit=seconds, progress=False)
    spent = cpu_seconds() - start
    bounds = [result.lower] if result.exact else [result.lower, result.upper]
    return "..".join(str(bound * len(matrix)) for bound in bounds), spent


def theirs(command, seconds):
    """The peer's total, which is None if it took too long, and its seconds."""
    start, cap = cpu_seconds(), partial(resource.setrlimit, resource.RLIMIT_CPU, (seconds, seconds))
    printed = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap, check=False).stdout
    total = re.search(r"(?:^optimal|Best first guess score =)\s+(\d+)", printed, re.MULTILINE)
    return total and total[1], cpu_seconds() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for option in ("--mastermind", "--wordle", "--data"):
        parser.add_argument(option, type=Path)
    parser.add_argument("--seconds", type=float, help="our time limit for each cell")
    parser.add_argument("cells", nargs="*")
    options = parser.parse_args()
    cells = ["3,10", "4,7", "bulls"]
    if options.data:
        cells += ["salet", "crane", "trace", *random.Random(0).sample(wordle(options.data)[1], 5)]
    ours(*game("4,6", options)[:3], None)  # Loads the kernels, and starts the process that finds symmetry.
    print("| cell | total | exactlearn, s | peer, s | ratio |\n|---|--:|--:|--:|--:|")
    for cell in options.cells or cells:
        matrix, win, first, command = game(cell, options)
        total, fast = ours(matrix, win, first, options.seconds)
        beside = " | "
        if command[0]:
            other, slow = theirs(command, max(CAP, round(CAP_RATIO * fast)))
            assert other in (None, total) or ".." in total, cell
            more = "" if other else "≥ "
            beside = f"{more}{slow:.1f} | {more}{slow / fast:.1f}"
        print(f"| {cell} | {total} | {fast:.2f} | {beside} |", flush=True)


if __name__ == "__main__":
    main()
