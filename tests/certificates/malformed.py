"""Certificates with one fault each, and what the complaint must say."""

import json

ASK = {"rule": "ask", "set": [0, 1, 2], "bound": 1, "query": 0}
PREDICT = {"rule": "predict", "set": [0, 1, 2], "bound": 1}
COVER = {"rule": "cover", "set": [0, 1, 2], "bound": 2}
VALID = {
    "format": 1,
    "measure": "cs_min",
    "value": 1,
    "lower": 1,
    "upper": 1,
    "matrix": [[0, 0], [1, 0], [1, 1]],
    "distance": [[0, 1], [1, 0]],
    "strategy": [ASK],
}
# The bound is true, but the sizes of the replies are no reason for it under cs_dyn.
UNCOUNTED = {
    "measure": "cs_dyn",
    "distance": ...,
    "matrix": [[row & 1, row >> 1 & 1, row >> 2, 1] for row in range(7)],
    "strategy": [],
    "adversary": [{"rule": "reply", "set": list(range(7)), "bound": 3}],
}
TEXT = json.dumps(VALID).encode()


def changed(**fields):
    """The valid certificate with other fields. `...` removes one."""
    return json.dumps({key: value for key, value in (VALID | fields).items() if value is not ...}).encode()


def sd(*steps):
    return changed(measure="sd", distance=..., strategy=[PREDICT | {"steps": list(steps)}])


def cover(**fields):
    return changed(measure="mq", distance=..., strategy=[], upper=2, value=None, adversary=[COVER | fields])


MALFORMED = [
    (b"", "not JSON"),
    (TEXT[:-9], "line 1 column"),
    (TEXT + b"{}", "Extra data"),
    (b'{"\xff"}', "position 2"),
    (b"[" * 100_000, "nested more than 5 deep at character 5"),
    (b'{"a":' * 100_000, "nested more than 5 deep at character 25"),
    (b'"' + b'\\"' * 20_000, "Unterminated string"),
    (TEXT.replace(b'"upper": 1', b'"upper": 0, "upper": 1'), "field 'upper' twice"),
    (TEXT.replace(b'"query": 0', b'"query": 1' + b"0" * 5000), "not JSON"),
    (b"[1]", "format must be 1"),
    (changed(format=3), "format must be 1"),
    (changed(format=True), "format must be 1"),
    (changed(**{"note\x1b": 1}), r"unknown field 'note\x1b'"),
    (changed(measure="rank"), "measure must be one of"),
    (changed(measure=["mq"]), "measure must be one of"),
    (changed(matrix=...), "matrix must be a list"),
    (changed(matrix=[[]]), "matrix must have 1 to"),
    (changed(matrix=[[0] * 4097] + [0] * 4096), "matrix must have 1 to 16777216 cells"),
    (changed(matrix=[[0, 0], [1], [1, 1]]), "matrix[1] is not as long"),
    (changed(matrix=[[0, 0], [1, 0], [1, 1.0]]), "matrix[2][1] must be an integer"),
    (changed(matrix=[[0, 0], [1, 0], [1, 2**64]]), "matrix[2][1] must be an integer"),
    (changed(matrix=[[0, 0], [1, 0], [1, 0]]), "two equal rows"),
    (changed(distance=[[0, 1, 1], [1, 0, 1]]), "distance needs a row and a column"),
    (changed(distance=[[0, -1], [1, 0]]), "distance[0][1] must be"),
    (changed(distance=[[0, 1], [float("nan"), 0]]), "distance[1][0] must be"),
    (changed(measure="cs_dyn"), "distance does not apply"),
    (changed(eps=0.1), "eps must read like"),
    (changed(eps="1e-9"), "eps must read like"),
    (changed(eps="3/2"), "eps is out of range"),
    (changed(eps="1/9", measure="cs_dyn", distance=...), "eps is out of range"),
    (changed(goal="radius"), "goal must be"),
    (changed(value=2), "value must be"),
    (changed(value=True), "value must be"),
    (changed(lower=True), "lower must be"),
    (changed(lower=2, upper=2, value=2), "lower: the adversary proves only 1"),
    (changed(strategy=[]), "upper: the strategy proves only 2"),
    (changed(names=[]), "names must be an object"),
    (changed(names={"class": ["a"]}), "names.class must be text"),
    (changed(names={"concepts": ["a"]}), "names.concepts must have 3 entries"),
    (changed(strategy=[ASK, 7]), "strategy[1]: rule must be one of"),
    (changed(strategy=[ASK | {"rule": "__init__"}]), "strategy[0]: rule must be one of"),
    (changed(strategy=[PREDICT | {"steps": []}]), "strategy[0]: the rule is for another measure"),
    (changed(strategy=[ASK | {"set": [0, 1, 3]}]), "strategy[0]: set[2] must be an integer in [0, 3)"),
    (changed(strategy=[ASK | {"set": [0, 1, -1]}]), "strategy[0]: set[2] must be"),
    (changed(strategy=[ASK | {"set": [0, 1, 2, 2]}]), "each once"),
    (changed(strategy=[ASK | {"set": [0]}]), "two concepts or more"),
    (changed(strategy=[ASK | {"bound": 0}]), "strategy[0]: bound must be"),
    (changed(strategy=[ASK | {"query": 2}]), "strategy[0]: query must be"),
    (changed(strategy=[ASK | {"radius": 1}]), "strategy[0]: radius must be"),
    (changed(strategy=[ASK | {"children": [0]}]), "strategy[0]: children[0] must be"),
    (changed(strategy=[ASK, ASK | {"children": [2]}, ASK | {"children": [1]}]), "strategy[1]: children[0] must be"),
    (changed(strategy=[ASK | {"symmetries": [0]}]), "strategy[0]: symmetries[0] must be"),
    (changed(symmetries=[{"concepts": [0], "instances": [0, 1]}]), "symmetries[0]: concepts is not a permutation"),
    (changed(symmetries=[{"concepts": [0, 1, 2], "instances": [0]}]), "symmetries[0]: instances is not a permutation"),
    (sd([0]), "strategy[0]: steps[0] must be an instance and a label"),
    (sd([2, 0]), "strategy[0]: steps[0][0] must be"),
    (sd([0, [0]]), "nested more than"),
    (cover(cuts=[[0, 1, 2]], pairs=[]), "adversary[0]: the pairs end"),
    (cover(cuts=[[0, 1, 2]], pairs=[[], []]), "adversary[0]: some cuts leave too few"),
    (cover(cuts=[], pairs=[], spare=2), "adversary[0]: spare must be"),
    (changed(**UNCOUNTED), "adversary[0]: the adversary has no reply to query"),
    (cover(cuts=[[0], [3]], pairs=[]), "adversary[0]: cuts[1][0] must be"),
]
