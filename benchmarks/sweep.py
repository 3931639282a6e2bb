"""Every measure on classes outside the papers, with a short time limit, to show where the engines are weakest.

A cell has the CPU seconds and the value. Open bounds are in bold. `--command` runs `exactlearn solve` on a saved
class, start-up included.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from time import process_time

import networkx as nx

import exactlearn as el
from exactlearn import families

SMALL = ["halfspaces:3", "juntas:4,2", "projective_plane:4", "group_testing:6,2", "balls:grid4", "convex:petersen"]
LARGE = ["halfspaces:4", "juntas:6,2", "projective_plane:7", "group_testing:9,3", "balls:grid7", "balls:tree60"]
LARGE += ["convex:grid5", "convex:tree16"]
GRAPHS = {
    "grid4": nx.grid_2d_graph(4, 4),
    "grid5": nx.grid_2d_graph(5, 5),
    "grid7": nx.grid_2d_graph(7, 7),
    "petersen": nx.petersen_graph(),
    "tree16": nx.random_labeled_tree(16, seed=100),
    "tree60": nx.random_labeled_tree(60, seed=100),
}
MEASURES = ["mq", "mq 1/8 hypothesis", "mq 1/8 diameter", "cs_min", "cs_min 1/8 diameter", "cs_prox", "cs_dyn", "eq"]
MEASURES += ["mq_eq", "mq_eq(hypotheses=all)", "sd", "littlestone", "vc", "td", "rtd", "xtd", "nctd"]
MEASURES += ["nctd(positive=true)", "star", "compression", "nonadaptive(mq)", "mean(mq)"]


def class_of(name):
    family, graph = name.split(":")
    if graph not in GRAPHS:
        return families.parse(name)[0]
    return {"balls": families.balls, "convex": families.convex_sets}[family](GRAPHS[graph])


def by_library(cls, measure, ending, seconds):
    start = process_time()
    result = el.solve(cls, measure, **ending, time_limit=seconds, progress=False)
    return result.lower, result.upper, process_time() - start


def by_command(cls, measure, ending, seconds):
    with tempfile.TemporaryDirectory() as folder:
        cls.save(path := Path(folder, "class.npz"))
        options = [f"--{name}={value}" for name, value in (ending | {"time-limit": seconds}).items()]
        start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        done = subprocess.run(
            [sys.executable, "-m", "exactlearn", "solve", path, measure, "--json", *options], capture_output=True
        )
    result = json.loads(done.stdout)
    return result["lower"], result["upper"], sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=1)
    parser.add_argument("--classes", nargs="+", default=SMALL + LARGE)
    parser.add_argument("--measures", nargs="+", default=MEASURES, help="each perhaps with an eps and a goal")
    parser.add_argument("--command", action="store_true")
    options = parser.parse_args()
    solve, classes = by_command if options.command else by_library, list(map(class_of, options.classes))
    print(f"| measure | {' | '.join(options.classes)} |\n|---|{'--:|' * len(classes)}")
    print(f"| size | {' | '.join('{} x {}'.format(*cls.matrix.shape) for cls in classes)} |")
    for line in options.measures:
        measure, *words = line.split()
        ending, row = dict(zip(("eps", "goal"), words)), [f"`{line}`"]
        solve(families.monomials(3), measure, ending, options.seconds)
        for cls in classes:
            lower, upper, spent = solve(cls, measure, ending, options.seconds)
            row.append(f"{spent:.2f} ({lower})" if lower == upper else f"**{lower}..{upper}**")
        print(f"| {' | '.join(row)} |", flush=True)
