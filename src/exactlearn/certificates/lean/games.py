"""The worst-case value of a game as a Lean theorem."""

from math import ceil, floor
from typing import Any

from exactlearn.certificates import checker
from exactlearn.certificates.lean.adversary import Adversary
from exactlearn.certificates.lean.replies import Choice, Replies
from exactlearn.certificates.lean.strategy import Strategy
from exactlearn.certificates.lean.subject import MARGINS, Subject, has_roots
from exactlearn.certificates.lean.syntax import CHECKS_AT_ONCE, Source, listed, raw

PLAIN = {  # The library's name for the game of each measure.
    "mq": "membership",
    "cs_min": "minimumDistance",
    "cs_prox": "proximity",
    "cs_dyn": "dynamicMetric",
}
MEASURES = [*PLAIN, "eq", "mq_eq", "sd", "model"]


def prove_game(document: dict[str, Any], subject: Subject) -> tuple[str, str]:
    """Return the measure, and a proof that it lies between the certificate's bounds."""
    source, replies = subject.source, Replies(subject.game)
    game, lower, upper = subject.game, document["lower"], document["upper"]
    source.imports.append("Exactlearn.Games")
    measure, computed, right = _rules(document["measure"], subject, replies)
    goal = _ending(subject)
    if game.is_monotone:
        presents, table = _present(source, replies, computed, right), "true (fun _ => choices)"
    else:
        presents, table = right, f"false {computed}"
    source.define("game", "BitGame", f"table.game {table} ending")
    asks, answers = Strategy(document, replies, upper).steps, Adversary(document, replies, lower).steps
    for name, rule, steps in ("strategy", "ask", asks), ("adversary", "answer", answers):
        source.define_steps(name, steps)
        at_once = CHECKS_AT_ONCE * len(steps) // max(steps.checks, 1) if game.is_monotone else 1
        source.check_below(f"{name}_checked", f"game.{rule} {name}", len(steps), at_once)
    checked = f"strategy_checked adversary_checked {lower} {upper} ({source.evaluate}) ({source.evaluate})"
    ties = f" (ties := {subject.ties[1:-1]})" if "ties" in game.given else ""
    return f"{measure}{goal}{ties}", f"Table.Presents.sound ({presents}) ends {checked}"


def _rules(name: str, subject: Subject, replies: Replies) -> tuple[str, str, str]:
    """The measure, the replies that the library computes for its game, and the proof that they are right."""
    game, source, cls = subject.game, subject.source, subject.cls
    if name in PLAIN:
        rules, arguments = PLAIN[name], f" {subject.distance}" if subject.distance else ""
        for margin in game.given.keys() & MARGINS:
            name, rules, arguments = f"{name}_{margin}", margin, f"{arguments} {subject.margin}"
        if has_roots(game):
            name, rules = "cs_min_root_slack", "rootSlack"
        played = f"{rules}{arguments} {subject.ties}" if game.takes_distance else rules
        return f"{name} {cls}{arguments}", f"(table.{played})", f"holds.{played}"
    if name == "sd":
        labels = sorted({label for row in game.matrix for label in row})
        replies.predictions = [0, 1] if subject.is_named else [labels[-1] + 1, *labels]
        predictions = listed(map(subject.label, replies.predictions))
        enough = "Table.Predicts.bool" if subject.is_named else f"Table.Predicts.other ({source.evaluate})"
        source.prove("predicts", f"table.Predicts {predictions}", enough)
        return f"sd {cls}", f"(table.selfDirected {predictions})", "holds.selfDirected predicts"
    if name == "model":
        sets = [list(map(checker.rows_of, one)) for one in game.given["replies"]]
        queries = subject.names.get("queries", ())
        source.show("replies", "List (List Nat)", sets, queries if len(queries) == len(sets) else ())
        given = f"{subject.concepts} replies"
        right = f"holds.explicit (concepts := {subject.concepts}) (replies := replies) ({source.evaluate})"
        return f"queries (explicit {given}) {cls}", f"(table.explicit {given})", right
    measure, hypotheses, are_listed = f"{name} {cls}", subject.concepts, subject.listed
    if "hypotheses" in game.given:
        source.show("hypotheses", "List Int", game.given["hypotheses"])
        measure += f" (ofMatrix {game.m} hypotheses)"
        hypotheses, are_listed = f"(rows {game.m} hypotheses)", f"(ofMatrix.listed {game.m} hypotheses)"
    computed, right = f"table.equivalence {hypotheses}", f"holds.equivalence {are_listed}"
    if name == "mq_eq":
        computed, right = f"table.membership ++ {computed}", f"holds.membership.or ({right})"
    return measure, f"({computed})", right


def _ending(subject: Subject) -> str:
    """Define `ending` and prove `ends`. Return the goal, as the measure's last argument."""
    game, source = subject.game, subject.source
    if not game.eps:
        source.define("ending", "Ending", ".exact")
        source.prove("ends", f"table.Ends {subject.cls} .exact ending", "holds.ends_exact")
        return ""
    goal, is_pairwise = f"(.{game.goal} ({game.eps}))", game.goal == "diameter"
    limit = floor(game.eps * game.m) + 1 if is_pairwise else ceil(game.eps * game.m)
    source.define_list("near", "Nat × Nat", [f"{raw(1 << row)}, {raw(game.near(row))}" for row in range(game.n)])
    source.define("ending", "Ending", f".near {str(is_pairwise).lower()} near {game.capacity}")
    given = f"(goal := {goal}) (limit := {limit}) (near := near) (capacity := {game.capacity})"
    proof = f"holds.ends_near {subject.listed} {given} ({source.evaluate})"
    source.prove("ends", f"table.Ends {subject.cls} {goal} ending", proof)
    return f" {goal}"


def _present(source: Source, replies: Replies, computed: str, right: str) -> str:
    """Write the replies as numbers, which the steps can read quickly, and check them once."""
    game = replies.game
    table = replies.table(game.everyone)
    source.define_list("choices", "Choice", [_packed(choice, game.n) for choice in table])
    length = len(table) + 1 if source.is_compiled else max(CHECKS_AT_ONCE // game.m, 1)
    parts = -(-len(table) // length)
    source.check_below("same", f"Table.samePart choices {computed} {length}", parts, 1)
    return f"Table.Replies.presents ({right}) same ({source.evaluate})"


def _packed(choice: Choice, count: int) -> str:
    free = next((j for j, (cost, _) in enumerate(choice) if not cost), len(choice))
    bits = sum(kept << count * j for j, (_, kept) in enumerate(choice))
    return f"Choice.packed {' '.join(map(raw, (count, len(choice), free, bits)))}"
