"""Help that lists measures. It reads the registry only when shown, so that the command starts without NumPy."""

import re
from typing import Any

from typer.core import TyperCommand


def measures_having(attribute: str) -> str:
    """Stand in a parameter's help for the names of the measures that declare an attribute."""
    return f"<measures having {attribute}>"


MEASURES = f"{measures_having('name')} (`exactlearn measures` shows their parameters)"
GAMES = measures_having("rules_on")


class Command(TyperCommand):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        parameter: Any
        for parameter in self.params:
            if text := getattr(parameter, "help", None):
                parameter.help = re.sub(measures_having(r"(\w+)"), _listed, text)
        super().format_help(ctx, formatter)


def _listed(placeholder: re.Match[str]) -> str:
    from exactlearn.measures import registry

    return ", ".join(registry.names(having=placeholder[1]))
