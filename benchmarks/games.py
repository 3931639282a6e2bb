"""The CPU time of the wider games over that of `cs_min`, on the same shuffled matrix and distance."""

import argparse
from time import process_time

import exactlearn as el
from cells import shuffled, warm_up

CLASSES = ["monomials:6", "parities:6", "decision_lists:5,2", "monotone_dnf:5,2,3", "monotone_dnf:6,2,2"]
CLASSES += ["rectangles:2,7", "mastermind:4,4", "random:100,40,1", "random:1000,30,1"]
GAMES = ["cs_min(ties=first)", "cs_prox(ties=first)", "cs_min(slack=1)", "cs_min(noise=1)", "eq", "mq_eq"]
GAMES += ["eq(hypotheses=all)", "mq_eq(hypotheses=all)", "guesses(win=40)"]


def timed(matrix, measure, distance, seconds):
    start = process_time()
    result = el.solve(matrix, measure, distance, time_limit=seconds, progress=False)
    return result, process_time() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=3)
    seconds = parser.parse_args().seconds
    warm_up()
    for game in GAMES[:-1]:
        el.solve(el.families.monomials(4), game)
    print("| class | `cs_min`, ms | " + " | ".join(f"`{game}`" for game in GAMES) + " |")
    print("|---|--:|" + "--:|" * len(GAMES))
    for name in CLASSES:
        _, matrix, distance = shuffled(f"cs_min {name}", 0)
        result, base = timed(matrix, "cs_min", distance, seconds)
        row = [name, f"{1000 * base:.1f} ({result.bounds})"]
        for game in GAMES:
            if game.startswith("guesses") and not name.startswith("mastermind"):
                row.append("")
                continue
            result, spent = timed(matrix, game, distance, seconds)
            row.append(f"{'' if result.exact else '> '}{float(f'{spent / base:.2g}'):g} ({result.bounds})")
        print(f"| {' | '.join(row)} |", flush=True)
