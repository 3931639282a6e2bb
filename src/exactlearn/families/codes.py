"""Code-breaking games."""

from itertools import product

import numpy as np

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.arguments import whole
from exactlearn.core.names import Point, show
from exactlearn.families.family import Family, Formula, dimension, register
from exactlearn.matrices.labels import check_size
from exactlearn.matrices.table import Table
from exactlearn_solvers.runtime.limits import Limits


@register
def mastermind(pegs: int, colours: int) -> ConceptClass:
    """Each code labels a guess with its mark, 10 · black + white (100 · black + white from ten pegs on).

    Args:
        pegs: the length of a code.
        colours: the number of colours of a peg.
    """
    pegs, colours = dimension("pegs", pegs), whole("colours", colours)
    size = colours**pegs
    cls = Family(
        mastermind, (pegs, colours), _mastermind_table, _mastermind_formula, domain_size=size, distance="hamming"
    )
    cls.win = (10 if pegs < 10 else 100) * pegs
    return cls


def _mastermind_table(cls: Family, limits: Limits, pegs: int, colours: int) -> Table:
    check_size(cls.name, colours**pegs, colours**pegs)
    codes = list(map(Point, product(range(colours), repeat=pegs)))
    points = np.array(codes)
    marks = np.zeros((len(codes), len(codes)), np.uint8 if pegs < 10 else np.uint32)
    for peg in points.T:
        limits.check()
        marks += (peg[:, None] == peg) * marks.dtype.type(9 if pegs < 10 else 99)
    for colour in range(colours):  # Black and white together count the colours that two codes share.
        limits.check()
        uses = (points == colour).sum(axis=1, dtype=marks.dtype)
        holders = np.flatnonzero(uses)
        marks[holders] += np.minimum(uses[holders, None], uses)
    return Table.of(marks, list(map(show, codes)), codes, points)


def _mastermind_formula(pegs: int, colours: int) -> Formula:
    import z3

    from exactlearn.formulas.vocabulary import between, count, named

    code, guess = named(z3.Int, "code", pegs, pegs), named(z3.Int, "guess", pegs)
    black = count([hidden == peg for hidden, peg in zip(code, guess)])
    # A peg finds a partner if the code has its colour at least as often as the guess has it up to there.
    shared = count(
        [count([peg == c for c in code]) >= count([peg == g for g in guess[: i + 1]]) for i, peg in enumerate(guess)]
    )
    mark = (9 if pegs < 10 else 99) * black + shared
    return Formula(mark, code, guess, constraint=between(0, colours - 1, code), domain=between(0, colours - 1, guess))
