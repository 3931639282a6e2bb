"""The rules of the measures that are no games, in plain words. Nothing here is trusted."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from exactlearn.certificates.checker import Proof, set_of
from exactlearn.certificates.wording import Wording

Given = dict[str, Any]


def lines(proof: Proof, side: str) -> Iterator[str]:
    yield f"It is at most {proof.upper}." if side == "upper" else f"It is at least {proof.lower}."
    if given := proof.document.get(f"{side}_proof"):
        yield from getattr(_Reasons(proof, proof.game), given["rule"])(given)
    elif side == "upper":
        yield f"No class of {proof.game.n} concepts on {proof.game.m} instances needs more."
    else:
        yield "There are two concepts." if proof.lower else "That needs no proof."


class _Reasons(Wording):
    """A method for each rule."""

    @property
    def too_few(self) -> int:
        return int(self.proof.lower - 1)

    def points(self, instances: Iterable[int]) -> str:
        return "{" + ", ".join(self.name("instances", x) for x in instances) + "}"

    def sample(self, labels: Sequence[int], instances: Iterable[int]) -> str:
        examples = (f"{self.name('instances', x)} is {self.name('labels', labels[x])}" for x in instances)
        return ", ".join(examples) or "no example"

    def shattered(self, given: Given) -> Iterator[str]:
        yield f"The concepts label {self.points(given['instances'])} in every way."

    def star(self, given: Given) -> Iterator[str]:
        centre, instances = self.game.matrix[given["centre"]], given["instances"]
        yield f"Take the centre {self.name('concepts', given['centre'])}, and the instances {self.points(instances)}."
        rays = {tuple(x for x in instances if one[x] != centre[x]): row for row, one in enumerate(self.game.matrix)}
        for x in (x for x in instances if (x,) in rays):
            yield f"  {self.name('concepts', rays[x,])} differs from it only at {self.name('instances', x)}"

    def exhaustion(self, given: Given) -> Iterator[str]:
        yield f"The checker tried every set of {self.proof.upper + 1} instances, but those with a part that fails."
        if any(given.get("groups", [])):
            yield "Where a symmetry maps one such set onto another, it tried only one of them."

    def samples(self, given: Given) -> Iterator[str]:
        who = {"td": "No other concept fits", "rtd": "No later concept fits", "nctd": "No two concepts each fit"}
        measure = self.proof.document["measure"]
        yield who[measure] + (" the other's sample:" if measure == "nctd" else " a concept's sample:")
        for row in given.get("order", range(self.game.n)):
            yield f"  teach {self.name('concepts', row)}: {self.sample(self.game.matrix[row], given['samples'][row])}"

    def cover(self, given: Given) -> Iterator[str]:
        reason = f"as an analysis of {len(given['pairs'])} cases shows" if given["pairs"] else "as counting shows"
        if "apart" in given:
            yield f"No {self.too_few} queries separate all of these pairs, {reason}:"
            yield from (f"  {self.concepts(set_of(pair))}" for pair in given["apart"])
        elif "labelling" in given:
            yield f"Two concepts fit any {self.too_few} labels of {self.labelling(given['labelling'])}, {reason}."
        else:
            rivals = "the rest of that set" if self.proof.document["measure"] == "rtd" else "all others"
            hardest = self.concepts(set_of(given["set"]))
            yield f"No {self.too_few} instances tell any one of {hardest} from {rivals}, {reason}."

    def orbits(self, given: Given) -> Iterator[str]:
        yield from self.cover(given)
        yield f"It takes one concept of each orbit of the symmetries, and splits {sum(map(bool, given['cases']))} times"
        yield "by whether a sample meets an orbit of instances, and so may as well have the first of them."

    def cases(self, given: Given) -> Iterator[str]:
        yield "Every labelling has one of these samples, which at most one concept fits:"
        pending: list[Any] = [{}]
        for entry in given["cases"]:
            labels = pending.pop()
            if isinstance(entry, list):
                yield f"  {self.sample(labels, entry)}"
            else:
                pending += [labels | {entry: label} for label in sorted(self.game.labels.at(entry), reverse=True)]

    def counting(self, given: Given) -> Iterator[str]:
        if "instances" in given:
            points = self.points(given["instances"])
            yield f"The concepts label {points} in more ways than there are keys of at most {self.too_few} of them."
        else:
            yield f"There are fewer samples of size {self.too_few} than concepts, and two with one sample clash."

    def density(self, given: Given) -> Iterator[str]:
        yield "Of concepts that differ on one instance alone, all but one must sample it."
        yield f"For {self.concepts(set_of(given['set']))}, that makes more than {self.too_few} each on average."

    def resolution(self, given: Given) -> Iterator[str]:
        yield f"The checker wrote a formula that has a model if {self.too_few} is enough."
        yield f"Unit propagation refutes it, by way of {len(given['clauses'])} further clauses."

    def scheme(self, given: Given) -> Iterator[str]:
        yield "Each sample has one of these parts, whose labelling fits it. Twin instances are read as their first."
        for kept, labels in given["scheme"]:
            key = self.points(kept) if "labelled" in self.proof.document else self.sample(labels, kept)
            yield f"  from {key}: {self.labelling(labels)}"

    def queries(self, given: Given) -> Iterator[str]:
        yield "No two concepts could give the same replies to these:"
        yield from (f"  {self.query(self.game.queries[query])}" for query in given["queries"])

    def adaptive(self, given: Given) -> Iterator[str]:
        yield "A learner that may adapt its queries does no worse."

    def replies(self, given: Given) -> Iterator[str]:
        yield "Once ties are broken, a reply is a label with one contrast or none."
        yield f"Under any distance, {self.too_few} queries have fewer sequences of replies than there are concepts."

    def mistakes(self, given: Given) -> Iterator[str]:
        yield "Under any distance, a self-directed learner can work out a reply with at most two mistakes."

    def distance(self, given: Given) -> Iterator[str]:
        if "weights" in given:
            yield f"Give the coordinates the weights {' '.join(map(str, given['weights']))}."
        yield "Take this distance:"
        for x, row in enumerate(given["distance"]):
            yield f"  from {self.name('instances', x)}: {' '.join(map(str, row))}"
