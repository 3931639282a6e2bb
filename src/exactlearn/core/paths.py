"""Naming the file in a complaint."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from exactlearn.core.errors import InputError

FilePath = str | os.PathLike[str]


@contextmanager
def blaming(path: FilePath) -> Iterator[Path]:
    """Put the file's name before any complaint about it."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a file is given by its path, not by a {type(path).__name__}")
    try:
        yield Path(path).expanduser()
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8: save it so, or give --encoding (encoding=), such as cp1252") from None
