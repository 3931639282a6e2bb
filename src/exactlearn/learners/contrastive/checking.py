"""Replies and answers, held against a tabulated class."""

from collections.abc import Hashable
from typing import Any

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.errors import InputError
from exactlearn.core.moves import Query, Reply
from exactlearn.core.names import show
from exactlearn.measures.rules import MatrixRules


def after(rules: MatrixRules, remaining: int, query: Query, reply: Reply) -> tuple[Reply, int]:
    """A teacher's reply in full, and the concepts that it leaves."""
    cls = rules.cls
    point = None if reply.point is None else cls.instances[cls.column_of(reply.point)]
    for legal, left in rules.split(remaining, rules.number(query)).items():
        if (legal.label, legal.point) == (reply.label, point) and reply.point_label in (None, legal.point_label):
            return legal, left
    raise InputError(
        f"the teacher contradicts itself or {cls.name}: after its earlier replies,"
        f" no concept can reply '{reply}' to '{query}'"
    )


def labelling(cls: ConceptClass, answer: Any) -> list[Hashable]:
    """The labels that an answer gives: it is a function of an instance, or names a concept."""
    if callable(answer):
        return [answer(x) for x in cls.instances]
    return cls.labels[cls.codes[cls.row_of(answer)]].tolist()


def check_answer(cls: ConceptClass, learner: str, answer: Any, remaining: int) -> None:
    """Concepts differ, so an answer that fits the first and the last that remain fits all."""
    labels = labelling(cls, answer)
    first = (remaining & -remaining).bit_length() - 1
    last = remaining.bit_length() - 1
    for row in {last, first}:
        if cls.labels[cls.codes[row]].tolist() != labels:
            raise InputError(
                f"{learner} does not learn {cls.name}: it answers {show(answer)}"
                f" when the target may be {show(cls.concepts[row])}"
            )
