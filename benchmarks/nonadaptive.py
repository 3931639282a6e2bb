"""Time `nonadaptive(mq)` beside OR-Tools CP-SAT on one thread, by CPU time, or alone on the cubes.

python benchmarks/nonadaptive.py [--ortools FOLDER] [--cubes LARGEST]
"""

import argparse
import json
import math
import os
import subprocess
import sys
from time import process_time

import numpy as np

CAP, CUBE_CAP = 15, 180
CELLS = [
    *("cube:6", "cube:7", "mastermind:3,4", "mastermind:3,5", "mastermind:4,3", "parities:6"),
    *("monotone_dnf:5,3,2", "monotone_dnf:5,2,3", "monotone_dnf:6,2,2", "grid:6", "tree:120"),
    *("random:30,30,100", "random:60,40,100", "random:200,24,100", "random:40,60,100,0.5,3"),
    *("random:50,40,100,0.15", "random:60,50,100,0.1", "random:120,80,100,0.05", "random:200,120,100,0.03"),
]


def matrix_of(cell):
    """A family, a cube's distances, or the balls of radius one in a graph, with rows and columns in random order."""
    import networkx as nx

    from exactlearn import families

    name, size = cell.split(":")
    if name == "cube":
        corners = np.arange(2 ** int(size))
        matrix = np.bitwise_count(corners[:, None] ^ corners)
    elif name in ("grid", "tree"):
        graph = nx.grid_graph([int(size)] * 2) if name == "grid" else nx.random_labeled_tree(int(size), seed=100)
        matrix = (nx.floyd_warshall_numpy(graph) <= 1).astype(int)
    else:
        matrix = families.parse(cell)[0].codes
    random = np.random.default_rng(100)
    return random.permutation(random.permutation(matrix), axis=1)


def ours(matrix, cap):
    import exactlearn as el

    start = process_time()
    result = el.solve(matrix, "nonadaptive(mq)", time_limit=cap, progress=False)
    return result, process_time() - start


def cp_sat(matrix, cap):
    """A clause for each distinct set of columns on which two rows differ. Building the model is not timed."""
    from ortools.sat.python import cp_model

    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    asked = [model.new_bool_var("") for _ in matrix.T]
    one, other = np.triu_indices(len(matrix), 1)
    for gap in np.unique(matrix[one] != matrix[other], axis=0):
        model.add_bool_or(asked[x] for x in np.flatnonzero(gap))
    model.minimize(sum(asked))
    solver.parameters.num_workers, solver.parameters.max_time_in_seconds = 1, cap
    start = process_time()
    has_set = solver.solve(model) in (cp_model.OPTIMAL, cp_model.FEASIBLE)
    upper = round(solver.objective_value) if has_set else len(asked)
    return math.ceil(solver.best_objective_bound - 1e-6), upper, process_time() - start


def beside_cp_sat(cells, folder):
    print("| class | size | exactlearn | s | CP-SAT | s | ratio |\n|---|---|--:|--:|--:|--:|--:|")
    for cell in cells:
        matrix = matrix_of(cell)
        result, fast = ours(matrix, 4 * CAP)
        command = [sys.executable, __file__, "--peer"]
        given = json.dumps([matrix.tolist(), max(CAP, 3 * result.seconds)]).encode()
        lower, upper, slow = json.loads(subprocess.check_output(command, input=given, env=os.environ | folder))
        assert max(lower, result.lower) <= min(upper, result.upper), cell
        theirs, more = (str(upper), "") if lower == upper else (f"{lower}..{upper}", "≥ ")
        ratio = f"{more}{slow / fast:,.1f}" if result.exact else "unfinished"
        size = "{} x {}".format(*matrix.shape)
        print(f"| `{cell}` | {size} | {result.bounds} | {fast:.3f} | {theirs} | {slow:.2f} | {ratio} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cells", nargs="*", default=CELLS)
    parser.add_argument("--ortools", help="the folder that holds OR-Tools, if it is not installed")
    parser.add_argument("--cubes", type=int, help="time the cubes from 7 dimensions to this many")
    parser.add_argument("--peer", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.peer:
        rows, cap = json.load(sys.stdin)
        print(json.dumps(cp_sat(np.array(rows), cap)))
        sys.exit()
    ours(matrix_of("mastermind:4,4"), None)  # Loads every kernel.
    if options.cubes:
        for n in range(7, options.cubes + 1):
            result, seconds = ours(matrix_of(f"cube:{n}"), CUBE_CAP)
            print(f"{n}: {result.bounds} in {seconds:.1f} s", flush=True)
    else:
        beside_cp_sat(options.cells, {"PYTHONPATH": options.ortools} if options.ortools else {})
