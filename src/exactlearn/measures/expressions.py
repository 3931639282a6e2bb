"""The one parser of measure expressions, such as `cs_min(slack=1)` or `nonadaptive(mq)`."""

import inspect
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from typing import Any

from exactlearn.core.errors import InputError, one_of
from exactlearn.measures import registry
from exactlearn.measures.custom import CustomGame, QueryModel
from exactlearn.measures.measure import Measure

MeasureLike = str | Measure | QueryModel | type[QueryModel]

MAX_LENGTH, MAX_NESTING = 2000, 8
CALL = re.compile(r"([\w-]+)\s*\((.*)\)", re.DOTALL)
KEYWORD = re.compile(r"(\w+)\s*=\s*(.*)", re.DOTALL)
TOKEN = re.compile(r"""'[^']*'|"[^"]*"|\s+\(?|.""", re.DOTALL)


def measure_of(measure: MeasureLike, game: MeasureLike | None = None, /, **parameters: Any) -> Measure:
    """Return the measure that an expression or a model stands for, with any further parameters.

    Args:
        measure: An expression such as "cs_min(slack=1)", a `QueryModel`, or a measure.
        game: The game that `nonadaptive`, `mean` or `best` applies to, if the expression does not name it.
        parameters: Parameters that are not in the expression, such as a function or a class.

    >>> str(measure_of("CS_MIN( slack = 0.5 )")), str(measure_of("cs_min", slack=0))
    ('cs_min(slack=1/2)', 'cs_min')
    """
    if game is not None:
        parameters["game"] = measure_of(game)
    if isinstance(measure, type) and issubclass(measure, QueryModel):
        measure = _made(measure)
    if isinstance(measure, QueryModel):
        measure = CustomGame(measure)
    if isinstance(measure, CustomGame) and parameters:
        raise InputError(f"a model of your own takes no {next(iter(parameters))} here; give it to the model itself")
    if isinstance(measure, Measure):
        return _built(measure.name, measure.parameters, parameters) if parameters else measure
    if isinstance(measure, str) and "(" in measure:
        return _built(*_parsed(measure.strip()), parameters)
    return _built(measure, {}, parameters)


def _made(model: type[QueryModel]) -> QueryModel:
    try:
        inspect.signature(model).bind()
    except TypeError as error:
        raise InputError(f"give an instance of {model.__name__}, since it has parameters ({error})") from None
    return model()


def measure_among(text: str, named: Mapping[str, Measure]) -> Measure:
    """Read an expression in which a game may be one of the user's, by its name in lower case."""
    if text.lower() in named:
        return named[text.lower()]
    if "(" not in text:
        return measure_of(text)
    name, written = _parsed(text)
    if "game" in written:
        written["game"] = measure_among(written["game"], named)
    return _built(name, written, {})


def titled(measures: Any) -> list[tuple[str | None, Any]]:
    """Take what `listed` does, or a dict from the user's own titles to measures."""
    if isinstance(measures, Mapping):
        return [(str(title), measure) for title, measure in measures.items()]
    return [(None, measure) for measure in listed(measures)]


def listed(measures: Any) -> list[Any]:
    """Take a list of measures, or one measure, or their expressions with commas or spaces between them.

    >>> listed("mq, cs_min(slack=1, ties=first) sd")
    ['mq', 'cs_min(slack=1, ties=first)', 'sd']
    """
    if isinstance(measures, str):
        return [part for part in _parts(measures, ", ") if part]
    return list(measures) if isinstance(measures, Iterable) else [measures]


def _parts(text: str, separators: str) -> Iterator[str]:
    """Split at the separators that are outside brackets and quotes."""
    part, depth = "", 0
    for token in TOKEN.findall(text):
        depth += (token.strip() in ("(", "[")) - (token in (")", "]"))
        if depth < 0:
            break
        if depth > MAX_NESTING:
            raise InputError(f"a measure is nested at most {MAX_NESTING} deep")
        if depth == 0 and (" " if token.isspace() else token) in separators:
            yield part.strip()
            part = ""
        else:
            part += token
    if depth:
        raise InputError(f"the brackets of {text!r} do not match")
    yield part.strip()


def _parsed(text: str) -> tuple[str, dict[str, Any]]:
    if len(text) > MAX_LENGTH:
        raise InputError(f"a measure is written in at most {MAX_LENGTH:,} characters")
    if not (call := CALL.fullmatch(text)):
        raise InputError(f"{text!r} is not a measure; write one as in cs_min, cs_min(slack=1) or nonadaptive(mq)")
    written: dict[str, Any] = {}
    for argument in filter(None, _parts(call[2], ",")):
        keyword = KEYWORD.fullmatch(argument)
        if not keyword and written:
            raise InputError(f"in {text!r}, {argument} needs its parameter's name, as in cs_min(slack=1)")
        key = keyword[1].lower() if keyword else "game"
        if key in written:
            raise InputError(f"{text!r} gives its {key} twice")
        written[key] = _unquoted(keyword[2]) if keyword else argument
    return call[1], written


def _unquoted(text: str) -> str:
    return text[1:-1] if re.fullmatch(r"""'[^']*'|"[^"]*\"""", text) else text


def _built(name: Any, written: dict[str, Any], further: dict[str, Any]) -> Measure:
    """Of the forms that share a name, build the plainest that takes all the parameters."""
    forms = registry.forms(name) or registry.forms(one_of("measure", name, registry.names()))
    name = forms[0].name
    if twice := written.keys() & further.keys():
        raise InputError(f"{name} is given its {min(twice)} twice")
    given = written | further
    for form in forms:
        if form.takes(given):
            if "game" in given:
                given["game"] = measure_of(given["game"])
            return form(**given).simplified()
    allowed = " or ".join(form.usage() for form in forms)
    problem = "lacks an argument"
    if given and not any(set(given) <= {one.name for one in fields(form)} for form in forms):
        problem = "does not take " + " with ".join(str(given[key]) if key == "game" else key for key in given)
    raise InputError(f"{name} {problem}; write {allowed}")
