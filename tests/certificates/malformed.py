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
    (changed(matrix=[[0] * 8193] + [0] * 4095), "matrix must have 1 to 33554432 cells"),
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

SQUARE = [[0, 0], [0, 1], [1, 0], [1, 1]]
CUBE = [[0, *row] for row in SQUARE] + [[1, *row] for row in SQUARE]
CORNER = [[0, 0, 0], [0, 0, 1], [0, 1, 0], [1, 0, 0]]
THIRDS = [[0, 0], [1, 0], [2, 0], [0, 1]]
LINE = [[0, 1, 2], [1, 0, 1], [2, 1, 0]]
SINGLES = [[[0], [1, 2, 3]], [[1], [0, 2, 3]], [[2], [0, 1, 3]]]
SWAP = {"concepts": [1, 0, 2, 3], "queries": [1, 0, 2]}
ALL_FOUR = {"set": [0, 1, 2, 3], "bound": 2}


def wider(measure, matrix=SQUARE, lower=0, upper=9, **fields):
    bounds = {"lower": lower, "upper": upper, "value": lower if lower == upper else None}
    return json.dumps({"format": 2, "measure": measure, "matrix": matrix, **bounds, **fields}).encode()


def below(measure, rule, matrix=SQUARE, lower=2, question=None, **fields):
    return wider(measure, matrix, lower, lower_proof={"rule": rule, **fields}, **question or {})


def above(measure, rule, matrix=CORNER, upper=1, question=None, **fields):
    return wider(measure, matrix, 0, upper, upper_proof={"rule": rule, **fields}, **question or {})


def model(**fields):
    return wider("model", **{"replies": SINGLES} | fields)


def metric(distance):
    return above("best", "distance", question={"metric": True}, distance=distance)


def weighted(distance=LINE, **fields):
    return above("best", "distance", question={"coordinates": STAIRS}, distance=distance, **fields)


def summed(*terms, question=None):
    return below("best", "resolution", CORNER, question=question or {"edges": PATH}, sums=[terms], clauses=[])


STAIRS, PATH = [[0, 0], [0, 1], [1, 1]], [[0, 1], [1, 2]]
FIXED = {"game": "mq"}
FIXED_BOTH = FIXED | {"upper_proof": {"rule": "queries", "queries": [0, 1]}}
ALL = {"hypotheses": "all"}
MALFORMED += [
    (wider("cs_min", CORNER, distance=LINE, slack=1, noise=1), "slack and noise exclude"),
    (wider("cs_min", CORNER, distance=LINE, noise=0), "noise must be more than 0"),
    (wider("cs_min", CORNER, distance=LINE, slack=0.5), "slack must be an integer"),
    (wider("cs_min", CORNER, distance=LINE, ties="last"), 'ties must be "first"'),
    (wider("cs_min", CORNER, distance=LINE, squared=1), "squared must be true"),
    (wider("cs_prox", CORNER, distance=LINE, slack=1), "unknown field 'slack'"),
    (wider("cs_min", [[0] * 5793], distance=[]), "distance must have 1 to"),
    (wider("eq", hypotheses=CUBE), "hypotheses needs a column per instance"),
    (wider("eq", hypotheses=SQUARE[1:]), "hypotheses must include every concept"),
    (wider("eq", strategy=[ALL_FOUR | {"rule": "ask", "query": [0, 0]}]), "strategy[0]: query must be an integer"),
    (wider("eq", strategy=[ALL_FOUR | {"rule": "ask", "query": [0]}], **ALL), "query must label every instance"),
    (wider("eq", adversary=[ALL_FOUR | {"rule": "counting"}], **ALL), "counting needs"),
    (wider("eq", symmetries=[{"concepts": [0, 1, 2, 3], "queries": []}], **ALL), "cannot all be listed"),
    (wider("littlestone", CORNER, adversary=[ALL_FOUR | {"rule": "reply"}]), "no reply to some labelling"),
    (wider("guesses", CORNER, win=1), "win must be a label of every concept"),
    (wider("guesses", SQUARE[1:], win=1), "a guess wins against two"),
    (wider("guesses", CORNER[1:], upper=2, win=1), "upper: the strategy proves only 3"),
    (model(replies=[*SINGLES, [[0]]]), "replies[3] leaves a concept without"),
    (model(replies=[[[0], [4]]]), "replies[0][1][0] must be"),
    (model(replies=SINGLES[1:]), "need never end if the target is concept 0"),
    (model(upper=2), "upper: the strategy proves only 3"),
    (model(symmetries=[SWAP | {"concepts": [1, 0, 2, 3, 3]}]), "concepts is not a permutation"),
    (model(symmetries=[SWAP | {"queries": [1, 0]}]), "queries is not a permutation"),
    (model(symmetries=[SWAP | {"queries": [0, 1, 2]}]), "it changes the replies"),
    (model(symmetries=[SWAP], eps="3/4"), "it changes which concepts are near"),
    (wider("vc", lower=2, upper=1), "lower must not be above upper"),
    (wider("vc", lower=2), "lower: the bound needs the field lower_proof"),
    (wider("vc", [[0]], lower=1), "lower: the bound needs the field lower_proof"),
    (wider("vc", upper=1), "upper: the bound needs the field upper_proof"),
    (wider("vc", THIRDS), "vc needs at most two labels"),
    (wider("vc", eps="0"), "unknown field 'eps'"),
    (wider("vc", lower="1/2"), "lower must be an integer"),
    (below("vc", "shattered", lower=1, instances=[0]), "lower_proof: the bound needs none"),
    (below("vc", "exhaustion"), "lower_proof: rule must be one of shattered"),
    (below("vc", "shattered", instances=[0, 0]), "instances has an instance twice"),
    (below("vc", "shattered", instances=[0]), "instances is too short"),
    (above("star", "exhaustion", upper=2, groups=[[[0, 0, 1, 2]]]), "a permutation is not one"),
    (above("star", "exhaustion", upper=2, groups=[[[1, 0, 2, 3]]]), "changes what may be added"),
    (above("star", "exhaustion", upper=2, groups=[[[0, 1, 2, 3]], [[0, 1, 3, 2]]]), "changes the set so far"),
    (above("star", "exhaustion", upper=2, groups=[[[0, 2, 3, 1]], [[0, 2, 1, 3]]]), "there is a larger set"),
    (below("td", "cover", set=[], pairs=[]), "set must not be empty"),
    (above("td", "samples", samples=[]), "samples needs an entry per concept"),
    (above("rtd", "samples", samples=[[]] * 4, order=[]), "order leaves out a concept"),
    (above("xtd", "cases", cases=[]), "the cases end before"),
    (above("xtd", "cases", cases=[[]]), "two concepts fit cases[0]"),
    (above("xtd", "cases", cases=[[0]]), "cases[0] has an instance with no label"),
    (above("xtd", "cases", cases=[0, 0]), "cases[1] has a label already"),
    (above("xtd", "cases", [[0, 0], [1, 1], [2, 1]], cases=[0, [0], [0], [0], [0]]), "cases[4] is past the end"),
    (wider("nctd", THIRDS, positive=1), "positive needs two labels"),
    (wider("nctd", CORNER, upper=2, positive=0), "upper: the bound needs"),
    (above("nctd", "samples", question={"positive": 0}, samples=[[], [2], [1], [0]]), "samples[1] is not positive"),
    (below("nctd", "resolution", set=[0, 1], clauses=[[0]]), "clauses[0] has a 0"),
    (below("nctd", "resolution", set=[0, 1], clauses=[[99]]), "clauses[0][0] must be"),
    (below("nctd", "resolution", set=[0, 1], clauses=[[]]), "clauses[0] does not follow"),
    (below("nctd", "resolution", set=[0, 1], clauses=[]), "the clauses end before"),
    (below("nctd", "counting"), "there are enough samples"),
    (below("nctd", "density", set=[0, 1, 2, 3]), "the set is not dense enough"),
    (wider("compression", THIRDS, labelled=False), "labelled=false needs two labels"),
    (above("compression", "scheme", scheme=[[[]]]), "scheme[0] must be instances and a labelling"),
    (
        above(
            "compression", "scheme", SQUARE, question={"labelled": False}, scheme=[[[0], row] for row in SQUARE[1:3]]
        ),
        "scheme[1] has the key of an earlier one",
    ),
    (above("compression", "scheme", scheme=[]), "some sample has no part"),
    (above("compression", "scheme", SQUARE, scheme=list(zip([[0], [1], [0], []], SQUARE))), "some sample has no part"),
    (below("compression", "resolution", samples=[[]], clauses=[]), "samples[0][0] must be"),
    (below("compression", "counting", CORNER, question={"labelled": False}, instances=[0, 1]), "there are enough keys"),
    (wider("nonadaptive"), "game must be one of"),
    (wider("nonadaptive", game="sd"), "game must count queries"),
    (wider("nonadaptive", game="cs_dyn"), "game must count queries"),
    (wider("nonadaptive", [[0] * 24], game="eq", **ALL), "too many labellings"),
    (wider("nonadaptive", [[0] * 20, [1] * 20], game="eq", **ALL), "too many labellings"),
    (below("nonadaptive", "cover", question=FIXED_BOTH, apart=[[0, 0]], pairs=[]), "apart[0] is no pair"),
    (below("nonadaptive", "adaptive", question=FIXED_BOTH), "the adversary proves only 1"),
    (below("best", "mistakes", THIRDS), "the rule needs two labels"),
    (below("best", "mistakes", adversary=[ALL_FOUR | {"rule": "mistakes"}]), "proves only 2 mistakes"),
    (below("best", "resolution", cycles=[[]], clauses=[]), "cycles[0] must have the two ends"),
    (below("best", "resolution", cycles=[[0]], clauses=[]), "cycles[0] must have the two ends"),
    (above("best", "distance", distance=LINE), "the strategy proves only 3"),
    (below("best", "replies"), "a query may have 4 replies"),
    (wider("best", CORNER, metric=True, edges=PATH), "exclude each other"),
    (wider("best", CORNER, coordinates=STAIRS[:2]), "a row per instance"),
    (wider("best", CORNER, coordinates=[[0], [1], [2]]), "force a tie"),
    (wider("best", CORNER, edges=[[0, 1, 2]]), "an edge has two ends"),
    (wider("best", CORNER, edges=[[0, 1]]), "must connect"),
    (above("best", "distance", question={"edges": [[0, 1], [0, 2]]}, distance=LINE), "no path's"),
    (weighted(weights=[1, 1, 1]), "an entry per coordinate"),
    (weighted(weights=[1, 2]), "not that of the weights"),
    (summed([1, 0, 0, 1, 1], question={"names": {}}), "needs a metric"),
    (summed([1, 0, 0, 1]), "five numbers"),
    (summed([1, 0, 0, 1, 2]), "no contradiction"),
    (summed([1, 1, 0, 1, 2], [1, 2, 0, 1, 2]), "no contradiction"),
    (metric([[0, 0, 1], [0, 0, 1], [1, 1, 0]]), "the distance is no metric"),
    (metric([[0, 1, 3], [1, 0, 1], [3, 1, 0]]), "the distance is no metric"),
    (metric([[0, 2, 2], [3, 0, 2], [2, 2, 0]]), "the distance is no metric"),
]


WINS = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
GUESSING = {"game": "guesses", "win": 1}
SPLIT = {"rule": "split", "set": [0, 1, 2], "bound": 3}
TURN = {"concepts": [1, 0, 2], "queries": [1, 0, 2]}
TREE = [ASK | {"set": [1, 2], "bound": 2, "query": 1}, ASK | {"bound": 5}]


def mean(matrix=WINS, **fields):
    return wider("mean", matrix, **{"game": "mq", "strategy": TREE} | fields)


MALFORMED += [
    (mean(game=None), "game must be one of"),
    (mean(game="cs_dyn"), "the game has no mean"),
    (mean(game="sd"), "the game has no mean"),
    (mean([[0], [1]], game="eq"), "the game has no mean"),
    (mean(game="cs_min", distance=[[0, 1, 1]] * 3), "a concept has several replies to query 0"),
    (mean(eps="1/3"), "unknown field 'eps'"),
    (mean(prior=[1, 1]), "prior needs an entry per concept"),
    (mean(prior=[1, 0, 1]), "prior[1] must be an integer"),
    (mean(prior=[1, "1/2", 1]), "prior[1] must be an integer"),
    (mean(prior=[1, "9" * 601, 1]), "prior[1] must be an integer"),
    (mean(first=3), "first must be an integer"),
    (mean(first=1), "a set is left without a strategy"),
    (mean(upper="3/2"), "upper: the strategy proves only 5/3"),
    (mean(lower="4/3", adversary=[SPLIT]), "lower: the adversary proves only 1"),
    (mean(strategy=TREE[::-1]), "strategy[0]: a set is left without a strategy"),
    (mean(strategy=[TREE[0], ASK | {"bound": 4}]), "strategy[1]: the query proves only 5"),
    (mean(strategy=[TREE[0] | {"children": []}]), "unknown field 'children'"),
    (mean(adversary=[SPLIT | {"bound": 6}]), "adversary[0]: query 0 may lead to a lower total"),
    (mean(adversary=[SPLIT | {"bound": 6, "rule": "chain"}]), "adversary[0]: the chain is too light"),
    (mean(adversary=[SPLIT | {"rule": "chain"}], **GUESSING), "a chain needs a game without wins"),
    (mean(adversary=[SPLIT | {"set": [0, 2], "symmetries": [0]}], symmetries=[TURN]), "a symmetry moves the set"),
    (mean(symmetries=[TURN], prior=[2, 1, 1]), "symmetries[0]: it changes the prior"),
    (mean(symmetries=[TURN | {"queries": [0, 0, 2]}]), "symmetries[0]: queries is not a permutation"),
    (mean([[1, 0], [0, 1]], symmetries=[{"concepts": [1, 0], "queries": [0, 1]}], **GUESSING), "it changes the wins"),
]


CUBE = [[row >> 2, row >> 1 & 1, row & 1] for row in range(8)]
FLIPS = [{"concepts": [row ^ flip for row in range(8)], "instances": [0, 1, 2]} for flip in (1, 2, 4)]
ROTATION = {"concepts": [row >> 1 | (row & 1) << 2 for row in range(8)], "instances": [1, 2, 0]}


def orbits(measure, rows, lower, symmetries, *cases):
    proof = {"rule": "orbits", "set": rows, "symmetries": symmetries, "cases": list(cases), "pairs": []}
    return wider(measure, CUBE, lower, lower_proof=proof)


# The symmetries of the first three keep the matrix, and not the rivals, those that are left, or the allowed instances.
MALFORMED += [
    (orbits("rtd", [0, 1, 2], 2, FLIPS), "the pairs end"),
    (orbits("rtd", [0, 1], 2, [ROTATION, FLIPS[0]], [0, 0]), "the pairs end"),
    (orbits("td", [0], 3, [ROTATION], [0], [], [0, 0]), "the pairs end"),
    (orbits("td", [0], 3, [ROTATION], 0), "a case must be a list"),
    (orbits("td", [0], 3, [ROTATION], [3]), "a case's instance must be an integer"),
    (orbits("td", [0], 3, [ROTATION], [0, 1]), "a case's symmetries[0] must be an integer"),
]
