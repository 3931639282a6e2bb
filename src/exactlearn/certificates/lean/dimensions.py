"""`vc` and `rtd` as Lean theorems. Lean takes no bound as plain, so these get their witnesses here."""

from collections.abc import Iterator
from typing import Any

from exactlearn.certificates import checker
from exactlearn.certificates.checker import halvings, set_of, size
from exactlearn.certificates.lean.replies import Step
from exactlearn.certificates.lean.rivals import Rivals
from exactlearn.certificates.lean.subject import Subject
from exactlearn.certificates.lean.syntax import CHECKS_AT_ONCE, raw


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
    rivals, most = Rivals(game, hard), max(lower - 1, 0)
    roots = [Step(0, 0, 0, rivals.root(row, most) if hard >> row & 1 else 0) for row in range(game.n)]
    moves, steps = rivals.moves, rivals.steps
    for name, entries in ("moves", list(moves)), ("steps", steps), ("roots", roots):
        source.define_steps(name, entries)
    kept = source.check_below("kept", "table.symmetric moves", len(moves), 1)
    at_once = 8 * CHECKS_AT_ONCE * len(steps) // max(steps.checks, 1)
    checked = source.check_below("checked", f"table.hard moves {len(moves)} steps", len(steps), at_once)
    test = f"Table.unteachable steps {len(steps)} roots {raw(hard)} ({lower} - 1)"
    resisted = source.check_below("resisted", test, game.n, CHECKS_AT_ONCE)
    return f"rtd {subject.cls}", f"holds.rtd {taught} (Table.allHard {kept} {checked}) {resisted} ({source.evaluate})"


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
