"""The statements of Mansouri et al., Formal Models of Active Learning from Contrastive Examples.

They are numbered as on the poster, except Proposition 6 of the full paper, arXiv:2506.15893. The poster gives no
constants for its asymptotic entries, so the explicit bounds here are those of binary search and of counting replies.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from math import ceil

from exactlearn import families
from exactlearn.claims.enumeration import classes
from exactlearn.claims.logarithms import log2
from exactlearn.claims.statements import Case, Values, claim, statement
from exactlearn.claims.universe import cube
from exactlearn.classes.concept_class import ConceptClass

SQUARE = (cube(2)[:, None] != cube(2)).sum(axis=2)  # The Hamming distance on {0,1}².
GRIDS = ((1, 16), (2, 4))  # The dimension and the side.
LIST_VARIABLES = range(2, 6)


def _boolean_families(m: int) -> list[ConceptClass]:
    simple = families.monotone_monomials, families.monomials, families.clauses, families.parities
    return [*(family(m) for family in simple), families.decision_lists(m, 2), families.monotone_dnf(m, 2, 2)]


def _small_dnfs() -> Iterator[tuple[ConceptClass, int]]:
    return ((families.monotone_dnf(m, s, z), s) for m, s, z in product((3, 4), (1, 2, 3), (1, 2, 3)))


@statement("poster-table-1-thresholds-mq", "Thresholds need Θ(log 1/ε) membership queries", "32 points", True)
def _(value: Values) -> Iterator[Case]:
    for bits, cls in product(range(1, 6), [families.thresholds(32)]):
        mq = value(cls, "mq", eps=Fraction(1, 2**bits))
        low, high = bits - 1, bits + 1
        yield Case(cls, low <= mq <= high, f"ε = 1/{2**bits}, mq = {mq}, log₂(1/ε) ± 1 = {low}..{high}")


@statement("poster-table-1-thresholds-cs-prox", "Thresholds need Θ(log 1/ε) proximity queries", "32 points", True)
def _(value: Values) -> Iterator[Case]:
    for bits, cls in product(range(1, 6), [families.thresholds(32)]):
        found, low, high = value(cls, "cs_prox", eps=Fraction(1, 2**bits)), bits // 2, bits + 1
        note = f"ε = 1/{2**bits}, cs_prox = {found}, from ⌈log₄(1/2ε)⌉ = {low} to log₂(1/ε) + 1 = {high}"
        yield Case(cls, low <= found <= high, note)


@statement("poster-table-1-thresholds-cs-min", "Thresholds need 1 minimum-distance query", "[0,1] and 1 to 32 points")
def _(value: Values) -> Iterator[Case]:
    for cls in [*map(families.thresholds, range(1, 33)), families.real_thresholds()]:
        yield Case(cls, value(cls, "cs_min") == 1)


@statement(
    "poster-table-1-rectangles-mq",
    "Rectangles need Θ(k log 1/ε) membership queries",
    "16 points; the bound is mq ≥ 1/(2ε) − 1, which outgrows the statement",
    True,
)
def _(value: Values) -> Iterator[Case]:
    """1/(2ε) disjoint boxes of weight 2ε must be searched one by one, as no hypothesis is close to two of them."""
    for k, side in GRIDS:
        cls = families.rectangles(k, side)
        for bits in range(1, (side**k).bit_length()):  # Down to the weight of one point.
            mq, low = value(cls, "mq", eps=Fraction(1, 2**bits)), 2 ** (bits - 1) - 1
            yield Case(cls, mq >= low, f"ε = 1/{2**bits}, mq = {mq}, 1/(2ε) − 1 = {low}, k·log₂(1/ε) = {k * bits}")


@statement(
    "poster-table-1-rectangles-cs-prox",
    "Rectangles need Ω(log 1/ε) and O(log k/ε) proximity queries",
    "grids, with ε the share of one point",
    True,
)
def _(value: Values) -> Iterator[Case]:
    for k, n in ((1, 4), (1, 8), (1, 16), (2, 2), (2, 3), (2, 4), (3, 2), (3, 3)):
        cls, high = families.rectangles(k, n), 2 * ceil(log2(k * n))
        found = value(cls, "cs_prox")
        yield Case(cls, found <= high, f"ε = 1/{n**k}, cs_prox = {found}, at most 2⌈log₂ kn⌉ = {high}")


@statement(
    "poster-table-1-rectangles-cs-min",
    "Rectangles need 2 minimum-distance queries",
    "[0,1]^k and grids of side 3 and 4, for k ≤ 3",
)
def _(value: Values) -> Iterator[Case]:
    for k in (1, 2, 3):
        for cls in (families.rectangles(k, 3), families.rectangles(k, 4), families.real_rectangles(k)):
            yield Case(cls, value(cls, "cs_min") == 2)


@statement("poster-table-2-monotone-monomials", "Monotone monomials have mq = m and cs_min = 1", "m ≤ 7")
def _(value: Values) -> Iterator[Case]:
    for m in range(1, 8):
        cls = families.monotone_monomials(m)
        yield Case(cls, (value(cls, "mq"), value(cls, "cs_min")) == (m, 1))


@statement("poster-table-2-mq", "Monomials and clauses need m membership queries", "m ≤ 4", listed=True)
def _(value: Values) -> Iterator[Case]:
    for family, m in product((families.monomials, families.clauses), range(1, 5)):
        mq = value(cls := family(m), "mq")
        yield Case(cls, mq == m, f"mq = {mq}, m = {m}")


@statement("poster-table-2-mq-corrected", "Monomials and clauses need at least 2^m − 1 membership queries", "m ≤ 5")
def _(value: Values) -> Iterator[Case]:
    for family, m in product((families.monomials, families.clauses), range(1, 6)):
        yield Case(cls := family(m), value(cls, "mq") >= 2**m - 1)


@statement("poster-table-2-cs-min", "Monomials and clauses need 2 minimum-distance queries", "2 ≤ m ≤ 5")
def _(value: Values) -> Iterator[Case]:
    for family, m in product((families.monomials, families.clauses), range(2, 6)):
        yield Case(cls := family(m), value(cls, "cs_min") == 2)


@statement(
    "poster-table-2-cs-prox", "Monotone monomials, monomials and clauses need Θ(log m) proximity queries", "m ≤ 5", True
)
def _(value: Values) -> Iterator[Case]:
    for corners, family in ((1, families.monotone_monomials), (2, families.monomials), (2, families.clauses)):
        for m in range(1, 6):
            found, high = value(cls := family(m), "cs_prox"), corners * ceil(log2(m + 1))
            yield Case(cls, found <= high, f"cs_prox = {found}, at most {corners}·⌈log₂(m + 1)⌉ = {high}")


@statement("poster-table-2-parities", "Parities have mq = m, and cs_prox and cs_min in [m − 1, m]", "m ≤ 5")
def _(value: Values) -> Iterator[Case]:
    for m in range(1, 6):
        cls = families.parities(m)
        yield Case(cls, value(cls, "mq") == m and {value(cls, "cs_prox"), value(cls, "cs_min")} <= {m - 1, m})


claim("poster-theorem-1", "S_CSmin(C) ≥ ⌈SD(C)/2⌉ under every distance", "cs_min >= ceil(sd/2)")
claim("poster-theorem-1-dynamic", "S_CSmin(C) ≥ ⌈SD(C)/2⌉ under a changing distance too", "cs_dyn >= ceil(sd/2)")


@statement(
    "poster-example-1",
    "For C′ = {c ⊕ v_(m+1)}, S_MQ(C′) = S_CSmin(C′) = S_CSprox(C′) = S_MQ(C)",
    "every class for m = 1, those of up to 3 concepts for m = 2, and six families for m = 2 and 3",
)
def _(value: Values) -> Iterator[Case]:
    every = [(1, cls) for cls in classes(2, "none")] + [(2, cls) for cls in classes(4, "none", 3)]
    small = [ConceptClass(cls.matrix, coordinates=cube(m), distance="hamming", name=cls.name) for m, cls in every]
    for cls in small + _boolean_families(2) + _boolean_families(3):
        lifted = families.xor_lift(cls)
        yield Case(lifted, {value(lifted, measure) for measure in ("mq", "cs_min", "cs_prox")} == {value(cls, "mq")})


@statement("poster-theorem-2-sd", "SD(DL^k_m) ≤ km", "2 ≤ m ≤ 4 and k ≤ 2", listed=True)
def _(value: Values) -> Iterator[Case]:
    for m, k in product((2, 3, 4), (1, 2)):
        sd = value(cls := families.decision_lists(m, k), "sd")
        yield Case(cls, sd <= k * m, f"sd = {sd}, km = {k * m}")


@statement("poster-theorem-2-sd-corrected", "SD(DL^k_m) ≤ 4km, with k counting blocks", "m ≤ 4 and k ≤ 4")
def _(value: Values) -> Iterator[Case]:
    for m, k in product(range(1, 5), repeat=2):
        yield Case(cls := families.decision_lists(m, k), value(cls, "sd") <= 4 * k * m)


@statement("poster-theorem-2-cs-min", "S_CSmin(DL²_m) ≥ 2^(m−2) − 1", "2 ≤ m ≤ 5", listed=True)
def _(value: Values) -> Iterator[Case]:
    for m in LIST_VARIABLES:
        found, low = value(cls := families.decision_lists(m, 2), "cs_min"), 2 ** (m - 2) - 1
        yield Case(cls, found >= low, f"cs_min = {found}, 2^(m−2) − 1 = {low}")


@statement("poster-theorem-3-sd", "SD(MDNF^(m,s,z)) = s", "m = 3 and 4, s ≤ 3 and z ≤ 3", listed=True)
def _(value: Values) -> Iterator[Case]:
    for cls, s in _small_dnfs():
        sd = value(cls, "sd")
        yield Case(cls, sd == s, "" if sd == s else f"sd = {sd}, s = {s}")


@statement("poster-theorem-3-sd-corrected", "SD(MDNF^(m,s,z)) ≤ s", "m = 3 and 4, s ≤ 3 and z ≤ 3")
def _(value: Values) -> Iterator[Case]:
    for cls, s in _small_dnfs():
        yield Case(cls, value(cls, "sd") <= s)


@statement("poster-theorem-3-cs-min", "S_CSmin(MDNF^(m,s,z)) ≥ S_MQ(MDNF^(m−2,s−1,z−1))", "3 ≤ m ≤ 5 and s, z = 2 or 3")
def _(value: Values) -> Iterator[Case]:
    for m, s, z in product((3, 4, 5), (2, 3), (2, 3)):
        cls, smaller = families.monotone_dnf(m, s, z), families.monotone_dnf(m - 2, s - 1, z - 1)
        yield Case(cls, value(cls, "cs_min") >= value(smaller, "mq"))


@statement(
    "poster-theorem-3-mq",
    "S_MQ(MDNF^(m−2,s−1,z−1)) ≥ (z − 1)(s − 1) log(m − 2) + α",
    "m = 4 and 6, and s, z = 2 or 3",
    listed=True,
)
def _(value: Values) -> Iterator[Case]:
    for m, s, z in product((4, 6), (2, 3), (2, 3)):
        mq, main = value(cls := families.monotone_dnf(m - 2, s - 1, z - 1), "mq"), (z - 1) * (s - 1) * log2(m - 2)
        squared = Fraction(z - 1, s - 1) ** (2 * s - 4) if z > s else Fraction(2 * s - 2, z - 1) ** (z - 1)
        yield Case(cls, mq >= main and (mq - main) ** 2 >= squared, f"mq = {mq}, bound = {main} + √{squared}")


@statement("poster-theorem-4", "S_CSmin(MDNF^(m,s,z)) ≤ s under the dynamic metric", "m = 3 and 4, s ≤ 3 and z ≤ 3")
def _(value: Values) -> Iterator[Case]:
    for cls, s in _small_dnfs():
        yield Case(cls, value(cls, "cs_dyn") <= s)


claim(
    "poster-discussion",
    "The minimum-distance and proximity complexities always lie between SD and S_MQ",
    "sd <= cs_min <= mq and sd <= cs_prox <= mq",
)


@statement(
    "poster-discussion-families", "They do so on the poster's own classes", "six families for m = 2", listed=True
)
def _(value: Values) -> Iterator[Case]:
    for cls in _boolean_families(2):
        sd, nearest, within, mq = (value(cls, measure) for measure in ("sd", "cs_min", "cs_prox", "mq"))
        note = f"sd = {sd}, cs_min = {nearest}, cs_prox = {within}, mq = {mq}"
        yield Case(cls, sd <= nearest <= mq and sd <= within <= mq, note)


claim(
    "poster-discussion-corrected",
    "The minimum-distance and proximity complexities lie between ⌈SD/2⌉ and S_MQ",
    "ceil(sd/2) <= cs_min <= mq and ceil(sd/2) <= cs_prox <= mq",
)
claim(
    "paper-proposition-6",
    "cs_prox ≤ ⌈log₂ s⌉·cs_min, s the most distinct distances from one instance (on {0,1}², where s = 2)",
    "cs_prox <= ceil(log2(2)) * cs_min",
    distance=SQUARE,
)
claim(
    "paper-proposition-6-corrected",
    "cs_prox ≤ ⌈log₂(s + 1)⌉·cs_min (on {0,1}², where s = 2)",
    "cs_prox <= ceil(log2(2 + 1)) * cs_min",
    distance=SQUARE,
)


@statement("paper-proposition-6-corrected-families", "cs_prox ≤ ⌈log₂(s + 1)⌉·cs_min", "six families for s = m ≤ 4")
def _(value: Values) -> Iterator[Case]:
    for m in range(1, 5):
        for cls in _boolean_families(m):
            yield Case(cls, value(cls, "cs_prox") <= ceil(log2(m + 1)) * value(cls, "cs_min"))
