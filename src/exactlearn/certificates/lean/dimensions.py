"""`vc` and `rtd` as Lean theorems. Lean takes no bound as plain, so these get their witnesses here."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from exactlearn.certificates import checker
from exactlearn.certificates.checker import halvings, rows_of, set_of, size
from exactlearn.certificates.lean.replies import Step, Steps
from exactlearn.certificates.lean.subject import Subject
from exactlearn.certificates.lean.syntax import CHECKS_AT_ONCE, digits, raw


def prove_vc(document: dict[str, Any], subject: Subject) -> tuple[str, str]:
    source, game, lower, upper = subject.source, subject.game, document["lower"], document["upper"]
    source.imports.append("Exactlearn.Shattering")
    one = subject.label(1 if subject.is_named else max(map(max, game.matrix)))
    shattered = document["lower_proof"]["instances"] if "lower_proof" in document else _splitting(game, game.everyone)
    most = min(upper, halvings(game.n))
    checked = source.check_below("exhausted", f"table.endsNone {one} {most}", game.m, 1)
    return f"vc {subject.cls} {one}", f"holds.vc {checked} {raw(set_of(shattered))} {lower} {upper} ({source.evaluate})"


def prove_rtd(document: dict[str, Any], subject: Subject) -> tuple[str, str]:
    source, game, lower, upper = subject.source, subject.game, document["lower"], document["upper"]
    source.imports.append("Exactlearn.Teaching")
    order, left = [], game.everyone
    for row, sample in _order(game, document.get("upper_proof")):
        order.append(Step(left, row, 0, set_of(sample)))
        left &= ~(1 << row)
    source.define_steps("order", order)
    taught = source.check_below("taught", f"table.teaches order {upper}", len(order), CHECKS_AT_ONCE // game.m)

    hard = set_of(set(document["lower_proof"]["set"])) if "lower_proof" in document else game.everyone * (lower > 0)
    rings = Steps()
    for row in range(game.n):
        hints, checks = _rings(game, row, hard & ~(1 << row), lower - 1) if hard >> row & 1 else (0, 1)
        rings.add(Step(0, 0, 0, hints), checks)
    source.define_steps("rings", rings)
    test = f"table.unteachable rings {raw(hard)} ({lower} - 1)"
    resisted = source.check_below("resisted", test, game.n, CHECKS_AT_ONCE * game.n // rings.checks)
    return f"rtd {subject.cls}", f"holds.rtd {taught} {resisted} ({source.evaluate})"


def _splitting(game: checker.GameDefinition, members: int) -> list[int]:
    """The first instance on which the concepts disagree, if there is one."""
    return next(([x] for x in range(game.m) if len(game.labels.split(x, members)) > 1), [])


def _order(game: checker.GameDefinition, proof: dict[str, Any] | None) -> Iterator[tuple[int, list[int]]]:
    """Each row with its sample. Without a proof, the smallest part at each instance is at most half of what fits."""
    if proof is not None:
        yield from ((row, proof["samples"][row]) for row in proof["order"])
        return
    pending: list[tuple[int, list[int]]] = [(game.everyone, [])]
    while pending:
        game.meter.check()
        members, sample = pending.pop()
        if splitting := _splitting(game, members):
            smallest = min(game.labels.split(splitting[0], members).values(), key=size)
            pending += [(members & ~smallest, sample), (smallest, sample + splitting)]
        else:
            yield members.bit_length() - 1, sample


def _rings(game: checker.GameDefinition, row: int, rivals: int, most: int) -> tuple[int, int]:
    """The rivals by their distance from the row, as far out as `resists` in Teaching.lean looks, and its checks."""
    graphs, by_distance = game.labels.graphs, defaultdict[int, int](int)
    for rival in rows_of(rivals):
        by_distance[size(graphs[row] ^ graphs[rival])] |= 1 << rival
    rings = [by_distance[distance] for distance in sorted(by_distance)]
    cells = [game.labels.at(x)[label] for x, label in enumerate(game.matrix[row])]
    used, tally, cases = 0, Steps(), [(rivals, most)]
    while cases:
        game.meter.check()
        left, budget = cases.pop()
        if budget and left:
            tally.charge(len(cells))
            place, near = next((place, ring & left) for place, ring in enumerate(rings) if ring & left)
            used = max(used, place + 1)
            cases += [(left & cell, budget - 1) for cell in cells if not cell & near & -near] if budget > 1 else []
    return digits([(ring, 1 << game.n) for ring in rings[:used]]), tally.checks + 1
