"""The cases of a certificate's cover, as the tree that Covers.lean reads from one number."""

from exactlearn.certificates.checker import Meter, inside, size, window_sums
from exactlearn.certificates.lean.lemmas import Image
from exactlearn.certificates.lean.replies import Choice
from exactlearn.certificates.lean.syntax import digits

WORD = 2**32


class Cover:
    """Visits the cases in the order of docs/certificates.md, since each takes the next entry of `pairs`."""

    def __init__(self, lemma: Image, meter: Meter) -> None:
        given, self.members, self.meter = lemma.given, lemma.members, meter
        self.cuts = [self.members & lemma.moved(cut) for cut in given["cuts"]]
        self.pairs = map(lemma.moved, given["pairs"])
        self.keep, self.checks = given.get("keep", 1), 0
        self.cases = self.case(self.members, lemma.bound - 1 - given.get("spare", 0), list(range(len(self.cuts))))

    def hints(self, table: list[Choice]) -> list[tuple[int, int]]:
        count, length = len(self.cuts), self.cases.bit_length()
        hints = [(count, WORD), (length, WORD), (self.cases, 1 << length)]
        hints += [(cut, 1 << self.members.bit_length()) for cut in self.cuts]
        for choice in table:
            self.meter.check()
            losses = [(j, self.members & ~kept) for j, (cost, kept) in enumerate(choice) if cost]
            fitting = ((j, i) for j, loss in losses for i, cut in enumerate(self.cuts) if inside(loss, cut))
            hints += zip(next(fitting, (0, 0)), (len(choice), count))
        return hints

    def case(self, left: int, budget: int, allowed: list[int]) -> int:
        self.meter.check()
        self.checks += len(self.cuts)
        losses = {cut: loss for cut in sorted(allowed) if (loss := size(self.cuts[cut] & left))}
        order = sorted(losses, key=losses.__getitem__, reverse=True)
        largest, excess = [losses[cut] for cut in order], size(left) - self.keep
        pair = None if sum(largest[:budget]) < excess or budget < 1 else next(self.pairs, None)
        if pair:
            order.sort(key=lambda cut: not self.cuts[cut] & pair)
            firsts = [cut for cut in order if self.cuts[cut] & pair]
            code = _node(0, 0, left & ~pair)
        else:
            totals = [] if pair is None else window_sums(largest, budget)
            firsts = [cut for cut, total in zip(order, totals) if total >= excess]
            code = _node(0, max(largest[len(firsts) + budget :], default=0), 0)
        taken = [self.case(left & ~self.cuts[cut], budget - 1, order[i + 1 :]) for i, cut in enumerate(firsts)]
        for cut, inner in zip(reversed(firsts), reversed(taken)):
            code = _node(cut + 1, inner.bit_length(), code << inner.bit_length() | inner)
        return code


def _node(kind: int, number: int, rest: int) -> int:
    """A leaf has the kind 0, a usual loss, and concepts to pass over. A fork has its cut, a length, and both cases."""
    return digits([(kind, WORD), (number, WORD), (rest, 1)])
