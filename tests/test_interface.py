"""What an editor and `help()` show of the public names."""

import inspect
import re

import pytest

import exactlearn as el

METHODS_OF = (el.ConceptClass, el.Result, el.Strategy, el.Certificate)


def public_functions():
    modules = [el, *(value for name in el.__all__ if inspect.ismodule(value := getattr(el, name)))]
    for module in modules:
        for name in module.__all__:
            if inspect.isfunction(function := getattr(module, name)):
                yield pytest.param(function, id=f"{module.__name__}.{name}")
    for owner in METHODS_OF:
        for name, function in vars(owner).items():
            if inspect.isfunction(function) and not name.startswith("_"):
                yield pytest.param(function, id=f"{owner.__name__}.{name}")


@pytest.mark.parametrize("function", list(public_functions()))
def test_every_parameter_is_typed_and_explained(function):
    words = set(re.findall(r"\w+", (function.__doc__ or "").partition(">>>")[0]))
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    assert words
    assert [p.name for p in parameters if p.name not in words] == []
    assert [p.name for p in parameters if p.annotation is p.empty] == []
