"""The lemmas of a mean in plain words, from the whole class down. Nothing here is trusted."""

from collections.abc import Iterator

from exactlearn.certificates.checker import Mean, Proof
from exactlearn.certificates.wording import Wording

REASONS = {
    "split": "whichever query comes first, by the lemmas below and the best conceivable trees on its parts",
    "chain": "since each query parts only a few from the rest",
}


def lines(proof: Proof, claim: Mean, side: str) -> Iterator[str]:
    words, is_upper = Wording(proof, claim.game), side == "strategy"
    yield f"The mean is at most {proof.upper}." if is_upper else f"The mean is at least {proof.lower}."
    if is_upper:
        owed = " The winning guess is left out, and adds 1 to the mean." * claim.game.owed
        yield f"A set's total is its sum of weight times queries, and the class weighs {sum(claim.weights)}.{owed}"
        if claim.first is not None:
            yield f"First {words.query(claim.game.queries[claim.first])}."
    for place, lemma in reversed(list(enumerate(claim.lists[side]))):
        start = f"[{side[0].upper()}{place}] {words.concepts(lemma.members)}: a total of at"
        if is_upper:
            yield f"{start} most {lemma.bound}; {words.query(claim.game.queries[lemma.given['query']])}"
        else:
            yield f"{start} least {lemma.bound}, {REASONS[lemma.rule]}{', up to symmetry' * bool(lemma.symmetries)}"
