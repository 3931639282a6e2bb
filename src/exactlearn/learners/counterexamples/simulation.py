"""Many seeded runs of a learner against the random teacher."""

import os
import random
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from functools import partial
from itertools import pairwise
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from exactlearn.core import arguments
from exactlearn.core.errors import TooLarge
from exactlearn.learners.counterexamples import kernel
from exactlearn.learners.counterexamples.kernel import ACCEPTED, PROPOSAL, RUN, SIZE, STOP, TARGET, Floats, Task, Work
from exactlearn.learners.counterexamples.learners import LEARNERS, Proposer, learner_of
from exactlearn.learners.counterexamples.pac import pac_rounds
from exactlearn.learners.counterexamples.setting import Candidates, Setting, bitset
from exactlearn.learners.counterexamples.teachers import RandomTeacher, draw, drawn_proposal, one_run
from exactlearn.matrices.table import Table
from exactlearn_solvers.bits.sets import Ints, Words, pack

MAX_RUNS = 10**8
MAX_COMPILED_LABELS = 256
MAX_COMPILED_RANGE = 10**100  # Of the weights and of the prior, so that no float underflows.
TREE_ENTRIES = 2**21
_PACKED: WeakKeyDictionary[Table, Words] = WeakKeyDictionary()


def simulate(
    cls: Any,
    learner: Any = "majority",
    runs: int = 1000,
    seed: int = 0,
    eps: Any = None,
    *,
    weights: Any = None,
    prior: Any = None,
    delta: Any = None,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: bool = True,
) -> Ints:
    """Return the number of counter-examples in each of `runs` runs, with targets drawn from the prior.

    Args:
        cls: A `ConceptClass`, or a matrix with a row per concept and a column per instance.
        learner: A name in `LEARNERS`, a `Learner`, or a function from the version space to a row or to chances.
        runs: How many runs to play.
        seed: The counts depend on this, and never on `threads`.
        eps: A proposal is accepted once it errs on less than this share of the weight.
        weights: A positive weight for each instance, as a list or by name. By default all are equal.
        prior: A chance for each concept of being the target, as a list or by name. By default all are equal.
        delta: With `eps`: a run ends after the `pac_rounds` that suffice with probability 1 - delta.
        threads: By default the number of cores. "optimal" and a learner of your own run in Python, on one.
        time_limit: Seconds, after which `LimitReached` is raised.
        progress: Whether to show progress on stderr, once two seconds have passed.

    >>> from exactlearn import families
    >>> round(float(simulate(families.singletons(5), "majority", runs=100_000).mean()), 1)
    1.2
    """
    runs, seed = arguments.whole("runs", runs, 0), arguments.whole("seed", seed, 0)
    threads = cores() if threads is None else arguments.whole("threads", threads)
    if runs > MAX_RUNS:
        raise TooLarge(f"{runs:,} runs were asked for; the limit is {MAX_RUNS:,}")
    with arguments.limits(time_limit, None, progress) as limits:
        chosen, setting = learner_of(learner), Setting(cls, weights, prior, eps, limits)
        cap = pac_rounds(len(setting.cls), eps, delta, chosen.hears_any_example)
        costs = np.empty(runs, np.int64)
        limits.check()
        if fits_kernel(setting, chosen):
            _compiled(setting, chosen, task_of(setting, chosen, cap, seed), costs, max(1, min(threads, runs)))
            return costs
        generator, odds = random.Random(seed), setting.prior.tolist()
        for run in range(runs):
            limits.check(f"{run:,} of {runs:,} runs")
            teacher = RandomTeacher(draw(odds, generator), generator, chosen.hears_any_example)
            costs[run] = one_run(setting, chosen, partial(drawn_proposal, chosen, generator), teacher, cap).cost
        return costs


def fits_kernel(setting: Setting, learner: Proposer, kinds: tuple[str, ...] = kernel.KINDS) -> bool:
    return (
        type(learner) in map(LEARNERS.get, kinds)
        and len(setting.labels) <= MAX_COMPILED_LABELS
        and max(setting.total, int(setting.prior.max())) <= MAX_COMPILED_RANGE
    )


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _packed(table: Table) -> Words:
    """The rows as bit planes, kept for as long as the class is."""
    if table not in _PACKED:
        planes = (len(table.labels) - 1).bit_length()
        codes = [table.codes] if planes <= 1 else (table.codes & 1 << plane for plane in range(planes))
        _PACKED[table] = np.stack([pack(plane) for plane in codes], axis=1)
    return _PACKED[table]


def task_of(setting: Setting, learner: Proposer, cap: int | None, seed: int) -> Task:
    rows = _packed(setting.cls.tabulate())
    kind = kernel.KINDS.index(learner.name)
    total = setting.total
    weights = np.zeros(64 * rows.shape[2])
    weights[: len(setting.weights)] = setting.weights
    bits = np.unpackbits(np.arange(256, dtype=np.uint8)[None], axis=0, bitorder="little")
    sums: Floats = np.empty((0, 256)) if total == len(setting.weights) else weights.reshape(-1, 8) @ bits
    prior = (setting.prior / setting.prior.sum()).astype(float)
    # Two of Max-Min's quotients that differ do so by 1/total² or more, and are at most the number of concepts.
    exact = (total**2 * len(rows) if kind == kernel.MAX_MIN else total) < 2**52
    order = np.lexsort(setting.codes.T[::-1]) if kind == kernel.MAX_MIN else np.arange(len(rows))
    return Task(
        rows,
        order.astype(np.int32),
        weights,
        sums,
        prior,
        np.cumsum(prior),
        threshold=float(setting.threshold) if setting.eps else 0.0,
        slack=0.0 if exact else len(weights) * 2.0**-49,
        kind=kind,
        cap=-1 if cap is None else min(cap, 2**62),
        seed=int(np.random.SeedSequence(seed).generate_state(1, np.uint64).view(np.int64)[0]),
    )


def work_for(task: Task, labels: int, first: int, end: int) -> Work:
    count, width = len(task.rows), len(task.weights)
    nodes = 1 if task.kind > kernel.MAX_MIN else max(1, min(TREE_ENTRIES // (width * labels), 32 * (end - first)))
    state = np.full(STOP + 1, kernel.UNKNOWN)
    state[[RUN, kernel.NODES, STOP]] = first, 1, 0
    return Work(
        state,
        alive=task.order.copy(),
        posterior=np.empty(count + 1),
        gaps=np.empty(count),
        counts=np.empty((labels, width), np.int64),
        majority=np.zeros_like(task.rows[:1]),
        block=np.empty(kernel.BLOCK, np.uint64),
        killer=np.empty(1, np.int32),
        children=np.zeros((nodes, width, labels), np.int32),
        proposals=np.full(nodes, kernel.UNKNOWN, np.int32),
    )


def _compiled(setting: Setting, learner: Proposer, task: Task, costs: Ints, threads: int) -> None:
    ends = [len(costs) * part // threads for part in range(threads + 1)]
    works = [work_for(task, len(setting.labels), first, end) for first, end in pairwise(ends)]
    kernel.play(task, works[0], costs, 0)  # Compile here, where Ctrl-C is heard.

    def share(work: Work, end: int) -> None:
        state = work.state
        while (question := kernel.play(task, work, costs, end)) != kernel.FINISHED and not state[STOP]:
            if question == kernel.WHETHER_ACCEPTED:
                state[ACCEPTED] = not setting.refusing(state[PROPOSAL], [state[TARGET]])
            else:
                (state[PROPOSAL],) = learner.odds(Candidates(setting, bitset(work.alive[: state[SIZE]])))

    with ThreadPoolExecutor(threads) as pool:
        try:
            pending = {pool.submit(share, work, end) for work, end in zip(works, ends[1:])}
            while pending:
                played = sum(work.state[RUN] - first for work, first in zip(works, ends))
                setting.limits.check(f"{played:,} of {len(costs):,} runs")
                done, pending = wait(pending, 0.05, FIRST_EXCEPTION)
                for future in done:
                    future.result()
        finally:
            for work in works:
                work.state[STOP] = 1
