"""Figures 5 to 7 of Bhatia's paper, from new simulations on `grouped` classes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from exactlearn.core import arguments
from exactlearn.core.errors import InputError
from exactlearn.core.writing import replacing
from exactlearn.families.clustered import GROUP, grouped
from exactlearn.jobs.workers import Workers
from exactlearn.learners.counterexamples.simulation import simulate
from exactlearn.learners.estimates import Estimate

QUICK_MATRICES, FULL_MATRICES, RUNS = 10, 100, 50
LEARNERS = {
    "majority": ("Majority", "#4477aa", "o"),
    "anti_majority": ("Anti-majority", "#ee6677", "s"),
    "max_min": ("Max-Min", "#228833", "^"),
    "pac": ("PAC", "#997700", "D"),
}


@dataclass(frozen=True)
class Experiment:
    learners: tuple[str, ...]
    instances: int
    quick_groups: Sequence[int]
    full_groups: Sequence[int]
    errors: Sequence[float] = (0.0,)


EXPERIMENTS = {
    5: Experiment(("majority", "anti_majority"), 500, range(20, 201, 20), range(200, 4001, 200)),
    6: Experiment(("anti_majority", "pac"), 500, (20, 200), (200, 2000), [step / 50 for step in range(11)]),
    7: Experiment(("majority", "max_min"), 100, range(1, 21), range(1, 21)),
}


def experiment(figure: int) -> Experiment:
    if figure not in EXPERIMENTS:
        raise InputError(f"unknown figure {figure!r}; choose from {', '.join(map(str, EXPERIMENTS))}")
    return EXPERIMENTS[figure]


def measure(
    figure: int,
    *,
    full: bool = False,
    matrices: int | None = None,
    runs: int = RUNS,
    seed: int = 0,
    jobs: int = 1,
    scheduler: str | None = None,
    time_limit: float | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Return a figure's points: the mean cost over `matrices` classes of `runs` runs each, from `low` to `high`.

    That is a 95% interval over the classes' means, since runs on one class are not independent.
    `full` takes the paper's sizes, with 100 classes a point.
    """
    plan = experiment(figure)
    runs, seed = arguments.whole("runs", runs), arguments.whole("seed", seed, 0)
    default = FULL_MATRICES if full else QUICK_MATRICES
    matrices = arguments.whole("matrices", default if matrices is None else matrices, 2)
    sizes = plan.full_groups if full else plan.quick_groups
    means = defaultdict(list)
    with arguments.limits(time_limit, None, progress) as limits, Workers(jobs, scheduler) as workers:
        job = partial(_one_class, plan, runs, seed, None if workers.local else 1)
        for groups in sizes:
            tasks = ((groups, number) for number in range(matrices))
            for costs in workers.map(job, tasks, limits, f"figure {figure}: {groups * GROUP:,} concepts"):
                for (learner, eps), cost in costs.items():
                    means[figure, learner, groups * GROUP, plan.instances, eps, matrices, runs].append(cost)
    columns = ["figure", "learner", "concepts", "instances", "eps", "matrices", "runs", *Estimate._fields]
    return pd.DataFrame([(*point, *Estimate.of(sample)) for point, sample in means.items()], columns=columns)


def _one_class(plan: Experiment, runs: int, seed: int, threads: int | None, task: tuple[int, int]) -> dict[Any, float]:
    own, targets = np.random.SeedSequence([seed, *task]).generate_state(2, np.uint64).tolist()
    costs = partial(simulate, grouped(task[0], plan.instances, own), threads=threads, progress=False)
    return {case: costs(case[0], runs, targets, case[1]).mean() for case in product(plan.learners, plan.errors)}


def plot(points: pd.DataFrame) -> Any:
    """Draw what `measure` returned, and return the Matplotlib figure."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import StrMethodFormatter

    first, picture = points.iloc[0], Figure(figsize=(7, 4.5), layout="constrained")
    axes, by_error = picture.subplots(), points["eps"].nunique() > 1
    for _, line in points.groupby(["learner", "concepts"] if by_error else "learner", sort=False):
        name, colour, marker = LEARNERS[line["learner"].iloc[0]]
        size = line["concepts"].iloc[0]
        x = line["eps" if by_error else "concepts"]
        dashed = by_error and size == first["concepts"]
        label = f"{name}, |H| = {size:,}" if by_error else name
        axes.plot(x, line["mean"], "--" if dashed else "-", color=colour, marker=marker, markersize=4, label=label)
        axes.fill_between(x, line["low"], line["high"], color=colour, alpha=0.2, linewidth=0)
    if first["figure"] == 5:
        axes.plot(x, np.log(x) / np.log(4 / 3), ":", color="black", label=r"$\log_{4/3}|H|$, Majority's bound")
    if not by_error:
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    names = " and ".join(LEARNERS[learner][0] for learner in points["learner"].unique())
    method = f"{first['instances']} instances; {first['matrices']} classes a point, {first['runs']} runs each"
    picture.suptitle(f"Figure {first['figure']}: {names}")
    axes.set_title(f"{method}; 95% intervals", fontsize="small")
    axes.set(xlabel="allowed error ε" if by_error else "concepts |H|", ylim=(0, None))
    axes.set_ylabel("examples, mean" if by_error else "counter-examples, mean")
    axes.grid(alpha=0.3)
    picture.legend(loc="outside lower center", ncols=2 if by_error else 3, frameon=False)
    return picture


def save(points: pd.DataFrame, stem: Path, extension: str = "png") -> list[Path]:
    """Write the points as CSV and as a picture, and return the two paths."""
    table, picture = stem.with_name(f"{stem.name}.csv"), stem.with_name(f"{stem.name}.{extension}")
    with replacing(table) as draft:
        points.to_csv(draft, index=False, float_format="%.6g")
    with replacing(picture) as draft:
        plot(points).savefig(draft, dpi=150)
    return [table, picture]
