"""The checker accepts nothing false, and needs every one of its conditions."""

import copy
import json
import random
from pathlib import Path

import pytest

import exactlearn as el
from certificates import forging
from certificates.forging import GAMES, Forger, claiming, is_true, true_value
from certificates.malformed import MALFORMED
from exactlearn.certificates import checker

HERE = Path(__file__).parent
# Proofs of false statements, each of which some weakened checker accepts.
FORGERIES = (HERE / "forgeries.jsonl").read_bytes().splitlines()
FROZEN = [json.loads(line) for line in (HERE / "format_1.jsonl").read_bytes().splitlines()]
# The limits of size need a file past them, and have their own test.
WEAKENED = [(name, source) for name, source in forging.weakened_sources() if "MAX_BYTES" not in name]


def outcome(module, data, seconds=None):
    try:
        return module.verify(data, seconds).statement and "accepted"
    except module.Rejected as complaint:
        return str(complaint)
    except (IndexError, KeyError, TypeError, ValueError, AttributeError, RecursionError, module.Stopped):
        return "crashed"


def is_caught(module):
    """A weakened checker may never end, and so has little time for a forgery."""
    is_lax = any(complaint not in outcome(module, data) for data, complaint in MALFORMED)
    return is_lax or any(outcome(module, data, 0.5) == "accepted" for data in FORGERIES)


@pytest.mark.parametrize("measure", GAMES)
def test_the_rules_prove_the_true_value_and_no_other(measure):
    rng = random.Random(measure)
    for _ in range(40):
        question = forging.random_question(rng, measure)
        forger, value = Forger(checker, question, rng), true_value(question)
        assert forger.proves(value, value), question
        assert not forger.proves(value + 1, 99), question
        assert not forger.proves(0, value - 1), question


def test_cases_by_orbits_prove_nothing_false():
    rng = random.Random(0)
    accepted = list(filter(None, (forging.teaching_offer(checker, rng) for _ in range(150))))
    assert len(accepted) > 10
    assert all(map(is_true, accepted))


def test_forgeries_are_false_and_rejected():
    for data in FORGERIES:
        assert not is_true(json.loads(data))
        assert el.check(json.loads(data)).status == "refuted"


@pytest.mark.parametrize("source", [source for _, source in WEAKENED], ids=[name for name, _ in WEAKENED])
def test_each_condition_is_needed(source):
    """Without it, a false statement gets through, or a malformed certificate is not rejected as it should be."""
    assert is_caught(forging.loaded(source))


def test_the_whole_checker_is_not_caught():
    assert not is_caught(forging.loaded(forging.SOURCE))


def test_a_new_game_is_one_class(monkeypatch):
    class TwoLabels(checker.GameDefinition):
        description = "queries that also tell the next label"
        is_monotone = True

        def replies(self, query, members):
            x, y = query[0], (query[0] + 1) % self.m
            parts = self.labels.split(x, members).items()
            return {
                (label, y, other): both for label, part in parts for other, both in self.labels.split(y, part).items()
            }

    ask = {"rule": "ask", "set": [0, 1, 2, 3], "bound": 1, "query": 0}
    matrix = [[0, 0], [0, 1], [1, 0], [1, 1]]
    document = claiming({"format": 1, "measure": "two_labels", "matrix": matrix, "strategy": [ask]}, 1, 1)
    assert "measure must be one of" in el.check(document).detail
    monkeypatch.setitem(checker.GAMES, "two_labels", TwoLabels)
    assert "(two_labels) is exactly 1" in el.Certificate(document).text()
    assert el.check(document | {"measure": "mq"}).status == "refuted"


def lemmas(document, field):
    return [lemma for lemma in document["strategy"] + document["adversary"] if lemma.get(field, []) != []]


def change_entry(rng, entries, below):
    entries[rng.randrange(len(entries))] = rng.randrange(below)


def change_list(rng, entries, below):
    """Change, drop or add an entry, or swap two."""
    i, j = (rng.randrange(len(entries) or 1) for _ in range(2))
    match rng.randrange(4) if entries else 2:
        case 0:
            change_entry(rng, entries, below)
        case 1:
            del entries[i]
        case 2:
            entries.append(rng.randrange(below))
        case 3:
            entries[i], entries[j] = entries[j], entries[i]


def mutate(rng, document, part):
    """Change one part in place. Raises IndexError or KeyError if the document has no such part."""
    n, m = len(document["matrix"]), len(document["matrix"][0])
    match part:
        case "value":
            side, step = rng.choice([("strategy", -1), ("adversary", 1)])
            document |= claiming(document, *[document["upper"] + step] * 2)
            for lemma in document[side][-rng.randint(1, 20) :]:
                lemma["bound"] += step
        case "matrix" | "distance":
            change_entry(rng, rng.choice(document[part]), 3)
        case "question":
            document |= rng.choice([{"measure": rng.choice(GAMES)}, {"eps": f"1/{rng.randint(1, 4)}"}])
        case "reply":  # Replies are not stored: the query and the set that is kept decide them.
            rng.choice(lemmas(document, "query"))["query"] = rng.randrange(m)
            change_list(rng, rng.choice(lemmas(document, "set"))["set"], n)
        case "child":
            change_list(rng, rng.choice(lemmas(document, "children"))["children"], 9)
        case "permutation":
            change_list(rng, rng.choice(document["symmetries"])[rng.choice(["concepts", "instances"])], m)
        case "packing":
            lemma = rng.choice([lemma for lemma in document["adversary"] if lemma["rule"] == "packing"])
            change_list(rng, lemma["set"], n)
        case "cover":
            field = rng.choice(["cuts", "pairs"])
            change_list(rng, rng.choice(rng.choice(lemmas(document, field))[field]), n)


@pytest.mark.parametrize(
    "part", ["value", "matrix", "distance", "question", "reply", "child", "permutation", "packing", "cover"]
)
def test_a_changed_certificate_is_rejected_or_still_true(part):
    rng, verdicts = random.Random(part), []
    for _ in range(2000):
        if len(verdicts) == 120:
            break
        document = copy.deepcopy(
            rng.choice(FROZEN[: None if part == "cover" else -1])
        )  # The last is slow by brute force.
        try:
            mutate(rng, document, part)
        except (IndexError, KeyError):
            continue
        if rng.random() < 0.3:  # A change to the proof alone could never make the statement false.
            mutate(rng, document, "value")
        verdicts.append(el.check(document).status)
        assert verdicts[-1] == "refuted" or is_true(document), document
    assert verdicts.count("refuted") > 40
