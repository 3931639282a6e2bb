"""Published counterexamples, found again by `refute`, and a range that only a formula covers in time.

Each value in a counterexample is then certified and checked. `--effort 0` shows what is left without the SAT solver.
"""

import argparse
import sys
from time import process_time
from typing import Any

import exactlearn as el

HUNTS: dict[str, tuple[str, dict[str, Any]]] = {
    "warmuth": ("rtd <= vc", {}),
    "no-clash": ("nctd <= vc", {"max_instances": 5}),
    "twelve": ("vc <= 3 -> rtd <= 4", {"min_instances": 12, "max_instances": 12}),
    "up-to-twelve": ("vc <= 3 -> rtd <= 4", {"max_instances": 12}),
    "ratio-twelve": ("2*rtd <= 3*vc", {"min_instances": 12, "max_instances": 12}),
    "ratio-up-to-twelve": ("2*rtd <= 3*vc", {"max_instances": 12}),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hunts", nargs="*", default=list(HUNTS), help=f"any of {', '.join(HUNTS)}; by default all")
    parser.add_argument("--effort", type=float)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if unknown := set(options.hunts) - set(HUNTS):
        parser.error(f"unknown: {', '.join(sorted(unknown))}")

    el.refute("nctd <= rtd <= vc + 1", 3, progress=False)  # Compiling is not timed.
    print("| claim | range | verdict | concepts × instances | CPU time | to certify and check |")
    print("|---|---|---|---|--:|--:|")
    for claim, scope in map(HUNTS.__getitem__, options.hunts):
        start = process_time()
        verdict = el.refute(claim, effort=options.effort, seed=options.seed, **scope)
        searched = process_time()
        proofs = [el.check(proof) for proof in verdict.certificates()]
        if len(proofs) != len(verdict.results) or not all(proofs):
            sys.exit(f"a value in the counterexample to {claim} has no valid certificate")
        sizes = f"{scope.get('min_instances', 1)} to {scope['max_instances']}" if scope else "default"
        shape = "" if verdict.witness is None else " × ".join(map(str, verdict.witness.shape))
        proving = f"{process_time() - searched:.1f} s" if proofs else ""
        print(
            f"| `{claim}` | {sizes} | {verdict.status} | {shape} | {searched - start:.1f} s | {proving} |", flush=True
        )


if __name__ == "__main__":
    main()
