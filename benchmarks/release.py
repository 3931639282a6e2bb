"""Time the search's cells and the reading of files beside another checkout, such as the last release.

python benchmarks/release.py CHECKOUT [--seeds N ...]

Each side has a process. They take turns, and a cell's time is the geometric mean over the seeds of its best turn.
"""

import argparse
import os
import pickle
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from statistics import geometric_mean
from time import perf_counter

import exactlearn as el

FEWEST_TURNS, SECONDS = 5, 0.2


def serve():
    warnings.simplefilter("ignore")
    while sys.stdin.buffer.peek(1):
        name, arguments = pickle.load(sys.stdin.buffer)
        start = perf_counter()
        found = getattr(el, name)(*arguments)
        print(perf_counter() - start, found.value if name == "solve" else len(found), flush=True)


def side(checkout):
    paths = os.pathsep.join(str(checkout / folder) for folder in ("src", "solvers"))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen([sys.executable, __file__, "--serve"], env=os.environ | {"PYTHONPATH": paths}, **pipes)


def best_times(sides, call):
    times, answers = [[] for _ in sides], set()
    while len(times[0]) < FEWEST_TURNS or sum(times[0][1:]) < SECONDS:
        for process, own in zip(sides, times):
            pickle.dump(call, process.stdin)
            process.stdin.flush()
            seconds, answer = process.stdout.readline().split()
            own.append(float(seconds))
            answers.add(answer)
    assert len(answers) == 1
    return list(map(min, times))


def jobs(seeds, folder):
    import frontier
    import workbench
    import yardstick
    from cells import shuffled

    random = [cell.format(seed) for cell in yardstick.RANDOM for seed in (100, 101)]
    others = ["sd decision_lists:4,2", "sd decision_lists:5,2", "mq random:8,4,0"]
    for cell in [*yardstick.FAMILIES, *random, *yardstick.MASTERMIND, *frontier.CELLS, *others]:
        cases = (shuffled(cell, seed) for seed in seeds)
        yield cell, [("solve", (matrix, measure, distance)) for measure, matrix, distance in cases]
    for name, labels, shapes, write, *_ in workbench.FILES:
        for shape in shapes:
            write(workbench.labelled(shape, labels), folder / name)
            yield "read {} {} x {}".format(name, *shape), [("read", (folder / name,))]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[300, 301, 302])
    options, ratios = parser.parse_args(), {}
    print("| cell | there, ms | here, ms | here / there |\n|---|--:|--:|--:|")
    with (
        side(options.checkout) as there,
        side(Path(__file__).parents[1]) as here,
        tempfile.TemporaryDirectory() as folder,
    ):
        for cell, calls in jobs(options.seeds, Path(folder)):
            old, new = map(geometric_mean, zip(*(best_times((there, here), call) for call in calls)))
            ratios.setdefault(calls[0][0], []).append(new / old)
            print(f"| `{cell}` | {1000 * old:.2f} | {1000 * new:.2f} | {new / old:.2f} |", flush=True)
    for name, own in ratios.items():
        print(f"\n{len(own)} cells of `{name}`: geometric mean {geometric_mean(own):.2f}, at most {max(own):.2f}.")


if __name__ == "__main__":
    serve() if sys.argv[1:] == ["--serve"] else main()
