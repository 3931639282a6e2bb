"""The proofs of the dimensions. One side is the witness, and the other is searched for here."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any

import numpy as np

from exactlearn.certificates import checker
from exactlearn.certificates.checker import Rejected, halvings, rows_of
from exactlearn.certificates.exhausting import exhaustion
from exactlearn.certificates.proving import Task, prove
from exactlearn.certificates.questions import Fields, written_labels
from exactlearn.certificates.refuting import MAX_CASES, by_resolution, rarest
from exactlearn.certificates.teaching import by_cover_or_orbits, unteachable
from exactlearn.core.bounds import Bounds
from exactlearn.measures.dimension import Dimension, DistinctColumns
from exactlearn.measures.dimensions.compression import Compression
from exactlearn.measures.dimensions.nctd import NoClashTeaching, PositiveNoClashTeaching, hardest_below
from exactlearn.measures.dimensions.rtd import RecursiveTeaching
from exactlearn.measures.dimensions.star import StarNumber
from exactlearn.measures.dimensions.td import Teaching
from exactlearn.measures.dimensions.vc import VapnikChervonenkis
from exactlearn.measures.dimensions.xtd import ExtendedTeaching
from exactlearn.measures.progress import Progress
from exactlearn_solvers.bits.sets import elements
from exactlearn_solvers.runtime.limits import LimitReached


def _sides(task: Task, lower_proof: Callable[[Task], Fields], upper_proof: Callable[[Task], Fields]) -> Fields:
    measure = task.problem.measure
    assert isinstance(measure, Dimension)
    return task.by_rules(lower_proof, upper_proof, measure.ceiling(*task.problem.cls.shape))


@prove.register
def _vc(measure: VapnikChervonenkis, task: Task) -> Fields:
    return _sides(task, lambda _: {"rule": "shattered", "instances": _columns(task, task.shown.instances)}, exhaustion)


@prove.register
def _star(measure: StarNumber, task: Task) -> Fields:
    def star(task: Task) -> Fields:
        centre = _rows(task, [task.shown.centre])[0]
        return {"rule": "star", "centre": centre, "instances": _columns(task, task.shown.rays)}

    return _sides(task, star, exhaustion)


@prove.register(Teaching)
@prove.register(RecursiveTeaching)
def _teaching(measure: Dimension, task: Task) -> Fields:
    return _sides(task, unteachable, _samples)


@prove.register
def _xtd(measure: ExtendedTeaching, task: Task) -> Fields:
    def unspecified(task: Task) -> Fields:
        labelling = _labelling(task, task.shown.labels)
        rows = rows_of(checker.fitting(task.claim.game, labelling, range(len(labelling))))
        return by_cover_or_orbits(task, {"labelling": labelling}, rows, keep=1)

    return _sides(task, unspecified, _cases)


@prove.register(NoClashTeaching)
@prove.register(PositiveNoClashTeaching)
def _nctd(measure: Dimension, task: Task) -> Fields:
    return _sides(task, _clash, _samples)


@prove.register
def _compression(measure: Compression, task: Task) -> Fields:
    return _sides(task, _incompressible, _scheme)


def _columns(task: Task, instances: Iterable[Hashable]) -> list[int]:
    return list(map(task.columns.__getitem__, instances))


def _rows(task: Task, concepts: Iterable[Hashable]) -> list[int]:
    return list(map(task.rows.__getitem__, concepts))


def _labelling(task: Task, labels: dict[Hashable, Hashable]) -> list[int]:
    """An instance that it leaves out gets the first label."""
    cls = task.problem.cls
    written = dict(zip(cls.labels.tolist(), written_labels(task.problem).tolist()))
    return [written[labels.get(x, next(iter(written)))] for x in cls.instances]


def _holds(rule: Callable[[Fields], None], given: Fields) -> bool:
    try:
        rule(given)
    except Rejected:
        return False
    return True


def _samples(task: Task) -> Fields:
    samples = task.shown.samples
    proof = {"rule": "samples", "samples": [_columns(task, samples[name]) for name in task.problem.cls.concepts]}
    return proof | {"order": _rows(task, samples)} if isinstance(task.problem.measure, RecursiveTeaching) else proof


def _specifying(left: int, cuts: dict[int, int], most: int, meter: checker.Meter) -> list[int] | None:
    """At most so many of the instances in `cuts` that leave one concept or none."""
    meter.check()
    if left.bit_count() <= 1:
        return []
    losses = {x: loss for x, cut in cuts.items() if (loss := (cut & left).bit_count())}
    if sum(sorted(losses.values(), reverse=True)[:most]) < left.bit_count() - 1:
        return None
    cuts = {x: cuts[x] for x in sorted(losses, key=losses.__getitem__, reverse=True)}
    pair = rarest(left, list(cuts.values()))
    pair |= rarest(left & ~pair, [cut for cut in cuts.values() if not cut & pair])
    for x in [x for x, cut in cuts.items() if cut & pair]:
        if (rest := _specifying(left & ~cuts.pop(x), cuts, most - 1, meter)) is not None:
            return [x, *rest]
    return None


def _cases(task: Task) -> Fields:
    """Label the instances one by one, each from a sample that would close the case, until a sample does."""
    game = task.claim.game
    cells = {x: game.labels.at(x) for x in task.claim.distinct}
    cases: list[Any] = []
    pending: list[dict[int, int]] = [{}]
    while pending:
        if len(cases) > MAX_CASES:
            raise LimitReached(f"the proof of {task.problem} has over {MAX_CASES:,} cases, too many for a certificate")
        labels = pending.pop()
        left = checker.fitting(game, labels, labels)  # type: ignore[arg-type]
        cuts = {x: ~cells[x][label] for x, label in labels.items()}
        if left.bit_count() > 1:
            x = min(cells, key=lambda x: max((cell & left).bit_count() for cell in cells[x].values()))
        elif len(labels) <= task.upper:
            cases.append(list(labels))
            continue
        elif (sample := _specifying(game.everyone, cuts, task.upper, task.meter)) is not None:
            cases.append(sample)
            continue
        else:
            cuts = {x: ~max(cells[x].values(), key=int.bit_count) for x in cells} | cuts
            if (sample := _specifying(game.everyone, cuts, task.upper, task.meter)) is None:
                raise AssertionError(f"the bound {task.upper} does not hold")
            x = next(x for x in sample if x not in labels)
        cases.append(x)
        pending += [labels | {x: label} for label in sorted(cells[x], reverse=True)]
    return {"rule": "cases", "cases": cases}


def _clash(task: Task) -> Fields:
    if _holds(task.claim.counting, {}):
        return {"rule": "counting"}
    if dense := _overloaded(task):
        return {"rule": "density", "set": dense}
    return by_resolution(task, {"set": _unteachable_below(task) or list(range(task.claim.n))})


def _unteachable_below(task: Task) -> list[int]:
    """A concept whose positive sample cannot rule out all those below it, with them, if the search finds one."""
    cls, measure = task.problem.cls, task.problem.measure
    if not isinstance(measure, PositiveNoClashTeaching):
        return []
    table = DistinctColumns(cls, task.limits.memory, flips=False)
    progress = Progress(measure.name, task.limits, Bounds(task.lower - 1, len(table.columns)))
    positive = table.codes == measure.positive_code(cls.name, table.labels)
    return hardest_below(table, progress, positive, np.empty((0, sum(positive.shape)), np.int32))


def _overloaded(task: Task) -> list[int]:
    """Excuse one concept of each line, and pass the excuses on until none samples too much, or some set must."""
    claim = task.claim
    loads, lines_of = [0] * claim.n, defaultdict(list)
    excused: list[int] = []
    for x, rows in claim.lines():
        able = [row for row in rows if claim.may_sample(row, x)]
        for row in able[able == rows :]:
            loads[row] += 1
        if able == rows:
            for row in rows:
                lines_of[row].append(len(excused))
            excused.append(rows[0])
    for start in range(claim.n):
        while loads[start] > claim.too_few:
            task.meter.check()
            reached, queue = {start: (start, 0)}, [start]
            for row in queue:
                if loads[row] < claim.too_few:
                    break
                for line in lines_of[row]:
                    if excused[line] not in reached:
                        reached[excused[line]] = row, line
                        queue.append(excused[line])
            else:
                return sorted(reached)
            loads[start] -= 1
            loads[row] += 1
            while row != start:
                row, line = reached[row]
                excused[line] = row
    return []


def _scheme(task: Task) -> Fields:
    scheme = []
    for key, labels in task.shown.labellings.items():
        kept = [x for x, _ in key] if task.shown.labelled else key
        scheme.append([_columns(task, kept), _labelling(task, labels)])
    return {"rule": "scheme", "scheme": scheme}


def _incompressible(task: Task) -> Fields:
    for instances in _crowded(task):
        if _holds(task.claim.counting, {"instances": instances}):
            return {"rule": "counting", "instances": instances}
    return by_resolution(task, {"samples": _hard_samples(task)})


def _crowded(task: Task) -> Iterator[list[int]]:
    """Sets of instances that may have more patterns than keys."""
    yield task.claim.distinct
    if len(task.problem.cls.labels) == 2:
        progress = Progress("vc", task.limits, Bounds(0, halvings(len(task.problem.cls))))
        VapnikChervonenkis().narrow(task.problem, progress)
        yield _columns(task, progress.witness.instances)


def _hard_samples(task: Task) -> list[list[int]]:
    """Search for a smaller scheme again, and note the samples that the search stumbles over."""
    from exactlearn_solvers.dimensions.compression import Samples
    from exactlearn_solvers.runtime.supervision import supervised
    from exactlearn_solvers.sat.compression import scheme_within

    table, hard = DistinctColumns(task.problem.cls, task.limits.memory), []

    class Noted(Samples):
        def misfits(self, *arguments: Any) -> Any:
            found, scheme = yield from super().misfits(*arguments)
            hard.extend(found)
            return found, scheme

    def search() -> None:
        for _ in scheme_within(samples, task.lower - 1, task.limits.memory):
            task.meter.check()

    samples = Noted(table.codes, len(table.labels), "labelled" not in task.question)
    supervised(search, task.limits, uses_z3=False)
    written = []
    for sample in dict.fromkeys(hard):
        row = next(row for row, cells in enumerate(samples.rows) if cells & sample == sample)
        written.append([row, *table.columns[np.array(list(elements(sample)), int) // samples.labels].tolist()])
    return written
