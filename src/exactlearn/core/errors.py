"""The errors that users see."""

from collections.abc import Iterable
from typing import Any


class InputError(ValueError):
    """Bad input. The message names the cause."""


class TooLarge(InputError):
    """The job is past a stated limit of size. The message gives the size."""


class GameTooLarge(TooLarge):
    """The class fits a table, and its replies do not."""


class NotExact(ValueError):
    """A value was asked for where only bounds are proved."""


class NotSaved(OSError):
    """A result was computed, and its file could not be written. `result` holds it."""

    result: Any = None


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a job. `result` holds what it had proved."""

    def __init__(self, result: Any) -> None:
        super().__init__(result)
        self.result = result


def one_of(what: str, name: Any, choices: Iterable[str]) -> str:
    """Return the choice that `name` spells, in any letter case, or raise an error that lists the choices."""
    choices = list(choices)
    spelled = name.strip().lower().replace("-", "_") if isinstance(name, str) else None
    if spelled not in choices:
        raise InputError(f"unknown {what} {name!r}; choose from {', '.join(choices)}")
    return str(spelled)
