"""A learner's expected costs on many tiny binary classes, in floating point. They steer searches, and prove nothing.

The search of `bounding` runs on each class in turn, so finely that its bounds meet.
"""

import numpy as np

from exactlearn.learners.counterexamples import bounding
from exactlearn.learners.counterexamples.bounding import DEPTH, FINISHED, FRESH, STEPS, Plan, Stack, advance
from exactlearn.learners.counterexamples.intervals import FINEST_GRAIN, SLICE, Search
from exactlearn.learners.counterexamples.kernel import PAC, UNKNOWN, Floats, Task, Work
from exactlearn.learners.counterexamples.learners import learner_of
from exactlearn.learners.counterexamples.positions import STORED, TOP, Positions, grown
from exactlearn.learners.counterexamples.setting import Setting
from exactlearn.learners.runs import out_of_memory
from exactlearn.measures.batch import Batch
from exactlearn_solvers.bits.intrinsics import lowest
from exactlearn_solvers.bits.sets import Ints, Words
from exactlearn_solvers.runtime.jit import lean_kernel
from exactlearn_solvers.runtime.limits import Limits

DONE, LOADED = range(2)  # The fields of `turn`: how many classes are finished, and how many have been begun.


class Costs:
    """Room for the classes of one shape, with up to 64 concepts and 64 instances."""

    def __init__(self, learner: str, batch: Batch) -> None:
        concepts, instances = batch.concepts, batch.instances
        # Any class of this shape serves to size the arrays, and unequal weights give it a table of sums.
        search = Search(Setting(batch.tables[0], np.arange(1, instances + 1)), learner_of(learner))
        self.task = search.task._replace(order=np.arange(concepts, dtype=np.int32), sums=np.zeros((8, 256)), slack=0.0)
        self.work = search.work._replace(counts=np.empty((2, 64), np.int64))
        self.plan = search.plan._replace(cells=np.empty((2 * instances, 1), np.uint64), weights=np.empty(2 * instances))
        self.stack = search.stack._replace(cells=np.empty((len(search.stack.cells), 2 * instances), np.int32))
        self.table = search.table

    def of(self, batch: Batch, weights: Ints, priors: Ints) -> Floats:
        """Return `costs[class, target]`. Under `optimal`, only their mean under the prior has a meaning."""
        # Max-Min's search for its proposal relies on rows in lexicographic order.
        order = np.argsort(batch.tables @ (0.5 ** np.arange(batch.instances)), axis=1)
        each = np.arange(batch.count)[:, None]
        ordered = Batch(batch.tables[each, order], batch.limits)
        chances = priors[each, order] / priors.sum(axis=1, keepdims=True)
        costs, turn = np.empty(order.shape), np.zeros(2, np.int64)
        while turn[DONE] < batch.count:
            room = self.task, self.work, self.plan, self.stack, self.table
            if _run(*room, ordered.rows, ordered.cells, weights, chances, costs, turn) == bounding.FULL:
                self._grow(batch.limits)
            batch.limits.check()
        return costs[each, np.argsort(order, axis=1)]

    def _grow(self, limits: Limits) -> None:
        if (larger := grown(self.table, self.plan.key_words + 1 + 2 * len(self.task.rows), limits.memory)) is None:
            raise out_of_memory(limits)
        self.table = larger


@lean_kernel
def _run(
    task: Task, work: Work, plan: Plan, stack: Stack, table: Positions,
    rows: Words, cells: Words, weights: Ints, chances: Floats, costs: Floats, turn: Ints,
) -> int:  # fmt: skip
    """Go on for a few milliseconds, or until the table is full."""
    end, concepts, instances = stack.state[STEPS] + SLICE, costs.shape[1], weights.shape[1]
    while turn[DONE] < len(costs):
        at = turn[DONE]
        if turn[LOADED] == at:
            turn[LOADED] += 1
            total = 0
            for x in range(instances):
                task.weights[x] = weights[at, x]
                total += weights[at, x]
            for cell in range(2 * instances):
                plan.cells[cell, 0] = cells[at, cell, 0]
                plan.weights[cell] = weights[at, cell // 2] * (plan.total / total if plan.kind == PAC else 1.0)
            for byte in range((instances + 7) // 8):
                for value in range(1, 1 << min(8, instances - 8 * byte)):
                    lightest = task.weights[8 * byte + lowest(np.uint64(value))]
                    task.sums[byte, value] = task.sums[byte, value & value - 1] + lightest
            for row in range(concepts):
                task.rows[row, 0, 0], stack.rows[0, row] = rows[at, row, 0, 0], row
                stack.targets[0, row].mass = 1.0
                stack.targets[0, row].belief = chances[at, row] if plan.key_words > 1 else 1 / concepts
            for slot in range(len(table.slots)):
                table.slots[slot] = 0
            table.counts[TOP], table.counts[STORED], stack.state[DEPTH] = 1, 0, 0
            stack.sets[0, 0] = cells[at, 0, 0] | cells[at, 1, 0]
            root = stack.frames[0]
            root.phase, root.size, root.proposal, root.grain = FRESH, concepts, UNKNOWN, FINEST_GRAIN
        reason = advance(task, work, plan, stack, table, end)
        if reason != FINISHED:
            return reason
        for row in range(concepts):
            costs[at, row] = stack.targets[0, row].low
        turn[DONE] += 1
    return FINISHED
