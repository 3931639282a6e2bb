"""Build cells as Lean theorems, and measure the CPU time and the peak memory of `lake build`."""

import argparse
import os
import signal
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import exactlearn as el

README = ["monotone_monomials:1..5", "monomials:1..5", "clauses:1..5", "parities:1..5"]
STANDARD_AXIOMS = {"propext", "Classical.choice", "Quot.sound"}


def build(folder, target, seconds):
    """What lake printed, or None if it ran too long, with its CPU seconds and its largest process's megabytes."""
    with (folder / "build.log").open("w+") as log:
        lake = subprocess.Popen(["lake", "build", target], cwd=folder, stdout=log, stderr=log, start_new_session=True)
        deadline, ended = time.monotonic() + seconds, 0
        try:
            while not ended and time.monotonic() < deadline:
                time.sleep(0.05)
                ended, status, usage = os.wait4(lake.pid, os.WNOHANG)
        finally:
            if not ended:
                os.killpg(lake.pid, signal.SIGKILL)
                lake.wait()
        if not ended:
            return None, 0, 0
        lake.returncode = status
        log.seek(0)
        printed = log.read()
    if status:
        raise SystemExit(printed)
    return printed, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main(options, folder):
    print("| theorem | export, s | proof, kB | build, CPU s | peak, MB |\n|---|--:|--:|--:|--:|")
    library, cells = None, []
    for cls in (cls for text in options.classes for cls in el.families.parse(text)):
        for measure in options.measures.split(","):
            certificate, start = el.solve(cls, measure, progress=False).certificate(), time.process_time()
            statement = certificate.to_lean(folder, compiled=options.compiled, by_name=not options.matrix)
            if "ofMatrix" in statement and options.classes == README and not options.matrix:
                raise SystemExit(f"{statement} does not name {cls.name}")
            row = (
                f"| `{statement}` | {time.process_time() - start:.1f} | {(folder / 'Proof.lean').stat().st_size >> 10}"
            )
            library = library or build(folder, "Exactlearn", 3600)
            printed, seconds, megabytes = build(folder, "Result", options.time_limit)
            if printed is None:
                print(f"{row} | not done in {options.time_limit:g} s | |", flush=True)
                continue
            axioms = set(printed.partition("axioms: [")[2].partition("]")[0].replace(",", " ").split())
            if not axioms or not (options.compiled or axioms <= STANDARD_AXIOMS):
                raise SystemExit(printed)
            print(f"{row} | {seconds:.1f} | {megabytes:,.0f} |", flush=True)
            cells.append((seconds, megabytes))
    if cells:
        times, peaks = zip(*cells)
        print(
            f"\n{len(cells)} theorems were built in {sum(times):.0f} CPU seconds. The slowest took {max(times):.0f},"
            f" and the largest {max(peaks):,.0f} MB. The library took {library[1]:.0f} more, once."
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("classes", nargs="*", default=README, help="by default, those of the README's table")
    parser.add_argument("--measures", default="mq,cs_prox,cs_min,sd")
    parser.add_argument("--compiled", action="store_true", help="check by compiled code, and not in the kernel")
    parser.add_argument("--matrix", action="store_true", help="show the matrix, and do not name the family")
    parser.add_argument("--time-limit", type=float, default=300, help="seconds on the clock for each build")
    parser.add_argument("--folder", type=Path, help="keep the project here, so that later runs reuse its library")
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        main(options, options.folder or Path(temporary))
