"""Certificates made without the search, checkers with a condition taken out, and the truth by brute force."""

import ast
from bisect import bisect_left
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import combinations, permutations, product
from pathlib import Path
from types import ModuleType

import brute_force
from certificates import fuzzing
from exactlearn.certificates import checker

GAMES = list(checker.GAMES)[:6]
SOURCE = Path(checker.__file__).read_text(encoding="utf-8")
remembered_value = cache(brute_force.value)

# The conditions that are no `require`, and the edges of the comparisons: (the checker's text, a laxer one).
GATES = [
    ("return child.bound < self.bound", "return child.bound <= self.bound"),
    ("child.bound >= self.bound - 1", "child.bound >= self.bound - 2"),
    ("self.bound == 2 and not self.game.eps", "self.bound == 2"),
    ("self.bound == 2 and not self.game.eps", "not self.game.eps"),
    ("self.bound == 2 and not self.game.is_finished(part)", "self.bound == 2"),
    ("self.bound == 2 and not self.game.is_finished(part)", "not self.game.is_finished(part)"),
    ("plain_cost(members) < self.bound", "plain_cost(members) <= self.bound"),
    ("plain_cost(left) <= self.bound", "plain_cost(left) <= self.bound + 1"),
    ("inside(members, other) for other in solved", "True for other in solved"),
    ("inside(child, part) for child", "True for child"),
    ("hard > 1", "hard > 0"),
    ("self.bound < size(", "self.bound <= size("),
    ("members) > self.most_within", "members) >= self.most_within"),
    ("parts)) > self.most_within", "parts)) >= self.most_within"),
    ("most = self.game.capacity", "most = 1"),
    ("max(branching, len(self.maximal(parts)))", "branching"),
    ("max(loss, len(self.rows) - size(parts[0]))", "loss"),
    ("self.bound - 1 - spare", "max(self.bound - 2 - spare, 0)"),
    ("sum(largest[:budget]) < excess", "sum(largest[:budget]) <= excess"),
    ("total >= excess", "total > excess"),
    ("budget - 1, order, i + 1", "budget - 1, order, i + 2"),
    ("budget - 1, order", "max(budget - 2, 0), order"),
    ("if game.compares_labels:", "if False:"),
    ("rows if game.asks_concepts and not game.asks_labellings else columns", "columns + rows[game.m :]"),
    ("inside(members, centres)", "centres != 0"),
    ("ceil(allowed) - 1", "floor(allowed)"),
    ("is_monotone = False", "is_monotone = True"),
    ("1 if definition.takes_eps else 0", "1"),
    ("if child.bound == self.bound}", "}"),
    ("if move.of_set(rivals) == rivals]", "]"),
    ("move.rows[row] == row and ", ""),
    (" and move.of_set(left) == left", ""),
    (" if {move.asked[y] for y in allowed} == allowed]", "]"),
    ("(left, others, most)", "(left, others, max(most - 1, 0))"),
    ("allowed, most - 1)", "allowed, max(most - 2, 0))"),
    ("if game.takes_distance:", "if False:"),
    ("if lemma.members == game.everyone]", "]"),
    ("self.is_monotone and not self.asks_labellings", "self.is_monotone"),
    ("if game.asks_labellings:", "if False:"),
    (".values())) > 1", ".values())) > 0"),
    ('if "ties" in self.given:', "if False:"),
    ("excess**2 <= 4 * margin**2 * near", "excess**2 < 4 * margin**2 * near"),
    ("return far <= near + margin", "return far < near + margin"),
    ("if game.eps else []", "if False else []"),
    ("return self.plain_cost(self.everyone)", "return super().plain_class_cost()"),
    ("self.too_few = self.lower - 1", "self.too_few = max(self.lower - 2, 0)"),
    ("self.lower <= min(1, self.n - 1)", "self.lower <= 1"),
    ("self.upper >= self.plain_upper()", "self.upper >= self.plain_upper() - 1"),
    ("0, self.upper + 1, ())]", "0, self.upper + 2, ())]"),
    ("len(later) >= missing", "len(later) > missing"),
    (">> missing == 0", ">> missing <= 1"),
    ("return set_of(rows)", "return self.game.everyone"),
    ("self.game.everyone, 1, steer", "self.game.everyone, 0, steer"),
    ("self.m if self.given else super().plain_upper()", "super().plain_upper()"),
    ("count < self.n", "count <= self.n"),
    ("demand > self.too_few", "demand >= self.too_few"),
    ("1 if able == rows else 0", "0"),
    ("patterns) < patterns", "patterns) <= patterns"),
    ("entries if inside(kept, sample)]", "entries]"),
    ("tuple(x if self.given else (x, labelling[x])", "tuple((x, labelling[x])"),
    ("least > 2 * self.too_few", "least >= 2 * self.too_few"),
    ("bit_length()) < self.n", "bit_length()) <= self.n"),
    (" + sum(len(set(row)) == 1 for row in self.matrix)", ""),
    ("not 0 < distance[x][y] ==", "not 0 <= distance[x][y] =="),
    ("== distance[y][x] <= shortest", "== distance[y][x]"),
    ("== distance[y][x] <= shortest", "<= shortest"),
    ("if total < self.bound}", "if total < self.bound - 1}"),
    ("loss) >= self.bound", "loss) >= self.bound - 1"),
    ("total <= self.bound,", "total <= self.bound + 1,"),
    ("branches = max(len(parts)", "branches = min(len(parts)"),
    ("claim.falling(members & ~winner)", "claim.falling(members)"),
    ("if len(parts) > 1]", "if len(parts) > 2 or query == 0]"),
    ("if self.win is not None:", "if False:"),
    ("width * branches", "width"),
    ("(1 - len(weights)) % (branches - 1)) + weights[::-1]", "(1 - len(weights)) % (branches - 1)) + weights"),
    ("min(i, len(weights) - 2)", "i"),
    ("min(max(map(size, parts))", "max(max(map(size, parts) if parts[1:] else [0])"),
    ("rows_of(members)), reverse=True)", "rows_of(members)))"),
    ("if self.first is None else self.after", "if True else self.after"),
]


def weakened_sources():
    """Yield (what was changed, the checker's text without it), for each condition in turn."""
    lines = SOURCE.splitlines(keepends=True)

    def without(node):
        start = sum(map(len, lines[: node.lineno - 1])) + node.col_offset
        end = sum(map(len, lines[: node.end_lineno - 1])) + node.end_col_offset
        return f"{SOURCE[:start]}True{SOURCE[end:]}"

    for function in (node for node in ast.walk(ast.parse(SOURCE)) if isinstance(node, ast.FunctionDef)):
        conditions = []
        for node in ast.walk(function):
            if isinstance(node, ast.Call) and ast.unparse(node.func) == "require":
                test = node.args[0]
                conditions += test.values if isinstance(getattr(test, "op", None), ast.And) else [test]
            elif isinstance(node, ast.Attribute) and node.attr == "is_monotone" and isinstance(node.ctx, ast.Load):
                conditions += [] if node in conditions else [node]
        for node in conditions:
            yield f"{function.name}: {ast.unparse(node)}", without(node)
    for strict, lax in GATES:
        assert SOURCE.count(strict) == 1, strict
        yield f"{strict} -> {lax}", SOURCE.replace(strict, lax)


def loaded(source):
    module = ModuleType("weakened")
    exec(source, vars(module))
    return module


def true_value(document):
    if document["format"] == 2:
        return fuzzing.true_value(document)
    matrix, distance = (tuple(map(tuple, document.get(key, ()))) for key in ("matrix", "distance"))
    eps, goal = Fraction(document.get("eps", 0)), document.get("goal", "hypothesis")
    return remembered_value(matrix, document["measure"], distance, eps, goal)


def is_true(document):
    return Fraction(document["lower"]) <= true_value(document) <= Fraction(document["upper"])


def claiming(document, lower, upper):
    return document | {"lower": lower, "upper": upper, "value": lower if lower == upper else None}


def random_question(rng, measure, most=6):
    m, labels = rng.randint(2, 4), rng.choice([2, 2, 2, 3])
    rows = list(map(list, product(range(labels), repeat=m)))
    document = {"format": 1, "measure": measure, "matrix": rng.sample(rows, min(len(rows), rng.randint(3, most)))}
    if measure in ("cs_min", "cs_prox"):
        far = rng.choice([1, 1, 3])
        document["distance"] = [[rng.randint(far == 1, far) for _ in range(m)] for _ in range(m)]
    if measure in ("mq", "cs_min", "cs_prox") and rng.random() < 0.4:
        document |= {"eps": f"{rng.randint(1, 2 * m)}/{2 * m}", "goal": rng.choice(["hypothesis", "diameter"])}
    return document


def possible_symmetries(rng, matrix):
    """Permutations that may or may not keep the game, and maps that are no permutations."""
    n, m = len(matrix), len(matrix[0])
    for columns in permutations(range(m)):
        for target in matrix:  # With two labels, the image of the first row fixes how each column is renamed.
            flips = [matrix[0][x] != target[columns[x]] for x in range(m)]
            images = [[row[x] ^ flips[x] for x in map(columns.index, range(m))] for row in matrix]
            if all(image in matrix for image in images):
                yield {"concepts": list(map(matrix.index, images)), "instances": list(columns)}
    yield {"concepts": rng.sample(range(n), n), "instances": rng.sample(range(m), m)}
    yield {"concepts": rng.choices(range(n), k=n), "instances": rng.sample(range(m), m)}
    yield {"concepts": list(range(n)), "instances": rng.choices(range(m), k=m)}


def teaching_offer(module, rng):
    """A claim of `td` or `rtd` with random cases. Returns it if the checker lets it through, and else None."""
    m = rng.randint(3, 5)
    turn = rng.sample(range(m), m)
    rows = {tuple(rng.choices([0, 1], k=m)) for _ in range(rng.randint(2, 6))}
    for _ in range(6):
        rows |= {tuple(row[x] for x in turn) for row in rows}
    matrix = sorted(map(list, rows))
    *symmetries, _, _, _ = possible_symmetries(rng, matrix)
    symmetries = rng.sample(symmetries, min(len(symmetries), 4))
    cases = [[rng.randrange(m), *range(len(symmetries))] * rng.randrange(2) for _ in range(rng.randrange(6))]
    hardest = rng.sample(range(len(matrix)), rng.choice([1, rng.randint(1, len(matrix)), len(matrix)]))
    proof = {"rule": "orbits", "set": hardest, "symmetries": symmetries, "cases": cases, "pairs": []}
    question = {"format": 2, "measure": rng.choice(["td", "rtd"]), "matrix": matrix, "lower_proof": proof}
    document = claiming(question, rng.randint(2, 3), 9)

    def steer(left, cuts):
        proof["pairs"].append(checker.rows_of(left)[:1])
        return 0, left & -left

    with suppress(module.Rejected):
        module.read_claim(document, module.Meter(0, 600, progress=False)).orbits(proof, steer)
        return document


class Forger:
    """Offers a checker lemmas about every set, right or wrong, and claims the most that it lets through."""

    def __init__(self, module, question, rng):
        self.module, self.rng = module, rng
        self.game = game = module.read_game(question, module.Meter(0, 600, progress=False))
        symmetries = {}
        for given in possible_symmetries(rng, question["matrix"]):
            with suppress(module.Rejected):
                symmetries[module.read_symmetry(game, given)] = given
        self.symmetries = list(symmetries)
        self.proved = {"strategy": [], "adversary": []}
        for rows in (list(rows) for size in range(2, game.n + 1) for rows in combinations(range(game.n), size)):
            for side, bounds in (
                ("strategy", range(1, game.n)),
                ("adversary", range(min(game.n - 1, game.m + 1), 0, -1)),
            ):
                if lemma := next((lemma for bound in bounds for lemma in self.accepted(side, rows, bound)), None):
                    self.proved[side].append(lemma)
        lists = {side: [lemma.given for lemma in lemmas] for side, lemmas in self.proved.items()}
        self.document = question | lists | {"symmetries": list(symmetries.values())}

    def accepted(self, side, rows, bound):
        for fields in self.offers(side, rows, bound):
            given = {"set": rows, "bound": bound, **fields}
            for _ in range(12):
                try:
                    yield self.module.read_lemma(self.game, side, given, self.proved[side], self.symmetries)
                except self.module.Rejected as complaint:
                    if str(complaint).startswith("pairs["):
                        given["pairs"].pop()
                    elif "pairs end" not in str(complaint):
                        break
                    given["pairs"].append(self.rng.sample(range(self.game.n), self.rng.choice([0, 0, 1, 2, 2, 2])))

    def offers(self, side, rows, bound):
        game, rng, earlier, members = self.game, self.rng, self.proved[side], checker.set_of(rows)
        every, moves = list(range(len(earlier))), list(range(len(self.symmetries)))
        if moves and not game.counts_mistakes:
            yield {"rule": "image", "children": every, "symmetries": rng.choices(moves, k=rng.randrange(3))}
        if game.counts_mistakes and side == "adversary":
            yield {"rule": "mistakes", "children": every, "symmetries": moves}
        elif game.counts_mistakes:
            yield {"rule": "predict", "children": every, "steps": self.safe_steps(members, bound)}
            yield {"rule": "predict", "children": every, "steps": [[x, rng.randrange(2)] for x in range(game.m)]}
        elif side == "strategy":
            for x, radius in game.queries:
                yield {"rule": "ask", "query": x, "radius": radius, "children": every, "symmetries": moves}
        else:
            cuts = [members & ~max(game.replies(q, members).values(), key=int.bit_count) for q in game.queries]
            cuts = [checker.rows_of(cut) for cut in dict.fromkeys(cuts)]
            parts = [i for i in every if checker.inside(earlier[i].members, members)]
            fixing = [i for i in moves if self.symmetries[i].of_set(members) == members]
            yield {"rule": "counting"}
            yield {"rule": "packing"}
            yield {"rule": "cover", "cuts": cuts[rng.random() < 0.2 :], "pairs": []}
            yield {"rule": "cover", "cuts": cuts, "pairs": [], "spare": rng.randrange(bound), "keep": rng.randint(1, 2)}
            yield {"rule": "reply", "children": parts, "symmetries": fixing}
            yield {"rule": "reply", "children": every, "symmetries": fixing}
            yield {"rule": "reply", "children": parts, "symmetries": moves}

    def safe_steps(self, left, bound):
        solved = {lemma.members for lemma in self.proved["strategy"] if lemma.bound < bound}
        steps = []
        for x in list(range(self.game.m)) * self.game.m:
            parts = self.game.labels.split(x, left)
            hard = [label for label, part in parts.items() if part.bit_count() > 1 and part not in solved]
            if len(parts) > 1 and len(hard) <= 1:
                steps.append([x, (hard or list(parts))[0]])
                left = parts[steps[-1][1]]
        return steps

    def proves(self, lower, upper):
        try:
            return self.module.Proof(claiming(self.document, lower, upper), self.game.meter)
        except self.module.Rejected:
            return None


def random_mean(rng):
    question = random_question(rng, "mq") | {"format": 2, "measure": "mean", "game": "mq"}
    question = {key: value for key, value in question.items() if key not in ("eps", "goal")}
    if rng.random() < 0.5:
        n = rng.randint(3, 5)
        matrix = [[4 if x == row else rng.randrange(2) for x in range(n)] for row in range(n)]
        matrix = [[*row, rng.randrange(4)] for row in matrix] if n < 5 else matrix
        question |= {"game": "guesses", "win": 4, "matrix": matrix}
    if rng.random() < 0.6:
        question["prior"] = [rng.choice([1, 1, 2, 7]) for _ in question["matrix"]]
    return question | ({"first": 0} if rng.random() < 0.2 else {})


class MeanForger:
    """Gives every set the best bounds that a checker lets through, and claims what follows from them."""

    def __init__(self, module, question, rng):
        claim = module.read_claim(claiming(question, 0, 99), module.Meter(0, 600, progress=False))
        game, moves, lists = claim.game, {}, {"strategy": [], "adversary": []}
        for given in possible_symmetries(rng, question["matrix"]) if game.m < 5 else []:
            given = {"concepts": given["concepts"], "queries": given["instances"]}
            with suppress(module.Rejected):
                moves[claim.read_symmetry(game, given)] = given

        def is_accepted(side, given):
            with suppress(module.Rejected):
                del claim.proved[side][claim.read_lemma(game, side, given, [], list(moves)).members]
                return True
            return False

        for rows in (list(rows) for size in range(2, game.n + 1) for rows in combinations(range(game.n), size)):
            members, most = checker.set_of(rows), game.n * sum(claim.weights)
            fixing = [place for place, move in enumerate(moves) if move.of_set(members) == members]
            asks = [{"rule": "ask", "query": x} for x in range(game.m)]
            splits = [{"rule": "split", "symmetries": used} for used in (fixing, list(range(len(moves))))]
            for side, offers, bounds in (
                ("strategy", asks, range(most, 0, -1)),
                ("adversary", [*splits, {"rule": "chain"}], range(1, most)),
            ):
                lemmas = []
                for offer in offers:  # The first bound that fails, by bisection.
                    given = [offer | {"set": rows, "bound": bound} for bound in bounds]
                    end = bisect_left(given, True, key=lambda lemma, side=side: not is_accepted(side, lemma))
                    lemmas += [(end, given[end - 1])] if end else []
                lists[side].append(max(lemmas, key=lambda pair: pair[0])[1])
                claim.proved[side][members] = lists[side][-1]["bound"]
        lower, upper = claim.mean(lambda part: claim.proved["adversary"].get(part, 0)), claim.mean(claim.at_most)
        self.document = claiming(question | lists | {"symmetries": list(moves.values())}, str(lower), str(upper))
