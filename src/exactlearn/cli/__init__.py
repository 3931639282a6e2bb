"""The `exactlearn` command. Each module of `commands` is a subcommand, and imports the library only when it runs."""

import atexit
import gc
import io
import os
import pkgutil
import sys
import traceback
import warnings
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from typing import Annotated, Any

import typer

from exactlearn import __version__
from exactlearn.cli import commands
from exactlearn.cli.help import Command
from exactlearn.cli.memory import memory_errors, native_memory_errors
from exactlearn.cli.status import BAD_INPUT, CRASHED, INTERRUPTED, STOPPED
from exactlearn.core.errors import InputError, Interrupted, NotExact
from exactlearn.core.stopping import reason_of
from exactlearn_solvers.runtime.limits import LimitReached, unmasked

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"exactlearn {__version__}")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Exact, certified query complexities of small concept classes.

    Exit status: 0 done, 1 refuted or rejected, 2 bad input, 3 stopped at a limit, 70 internal error, 130 Ctrl-C.
    """


def _reporting(command: Callable[..., None]) -> Callable[..., None]:
    """Turn what stops a command into one line on stderr and an exit status."""

    @wraps(command)
    def run(**options: Any) -> None:
        try:
            with warnings.catch_warnings(), memory_errors():
                warnings.showwarning = lambda message, *_, **__: print(f"note: {message}", file=sys.stderr)
                return command(**options)
        except BrokenPipeError:  # The reader, such as `head`, has had enough.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return None
        except (InputError, OSError) as error:
            status, message = BAD_INPUT, f"error: {error}"
        except (LimitReached, NotExact, MemoryError) as error:
            status, message = STOPPED, f"stopped: {reason_of(error)}"
        except typer.Exit:
            raise
        except (KeyboardInterrupt, Exception) as stop:
            if isinstance(unmasked(stop), KeyboardInterrupt):
                status, message = INTERRUPTED, "interrupted"
            else:
                traceback.print_exc()
                status, message = CRASHED, "internal error: this is a fault in exactlearn, and no verdict"
            if isinstance(stop, Interrupted):
                print(stop.result)
        print(message, file=sys.stderr)
        raise typer.Exit(status)

    return run


for _module in pkgutil.iter_modules(commands.__path__):
    _command = import_module(f"{commands.__name__}.{_module.name}").command
    app.command(_module.name.replace("_", "-"), cls=Command)(_reporting(_command))


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name that the terminal cannot show must not lose the result.
        sys.stdout.reconfigure(errors="backslashreplace")
    atexit.register(gc.freeze)  # A last collection among Numba's objects would take a fifth of a small solve's time.
    with native_memory_errors():
        app(prog_name="exactlearn", windows_expand_args=False)
