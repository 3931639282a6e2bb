"""Writing files without losing any: a write is whole or absent, and no output lands on an input or on another."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from exactlearn.core.errors import InputError


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """Yield a path to write, which takes the place of `file` only once it is whole."""
    if _is_special(file):
        yield file
        return
    target = Path(os.path.realpath(file))
    draft = target.with_name(f".draft-{uuid.uuid4().hex}{file.suffix.lower()}")
    try:
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        if error.errno and error.filename in (None, str(draft)):  # Users know nothing of the draft.
            raise OSError(error.errno, error.strerror, str(file)) from None
        raise
    finally:
        if os.path.exists(draft):
            draft.unlink()


def write(texts: Mapping[Path, str], outdated: Iterable[Path] = ()) -> None:
    """Write files that belong together, and remove the `outdated` ones. Nothing changes until every text is whole."""
    with ExitStack() as stack:
        for file, text in texts.items():
            stack.enter_context(replacing(file)).write_text(text, encoding="utf-8", errors="replace")
        for file in outdated:
            if file not in texts:
                file.unlink(missing_ok=True)


def begins_with(file: Path, stamp: str) -> bool:
    """Whether this is a file whose text starts so."""
    if not os.path.isfile(file):
        return False
    with file.open("rb") as stream:
        return stream.read(len(stamp.encode())) == stamp.encode()


def require_writable(file: Path | None) -> None:
    """Refuse, before the work, a file that could not be written after it."""
    if file is None or (_is_special(file) and not file.is_dir()):
        return
    folder = Path(os.path.realpath(file)).parent
    if file.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK):
        raise InputError(f"{file} cannot be written: name a file in a folder that exists and is not read-only")


def require_apart(outputs: Iterable[Any], inputs: Iterable[Any] = ()) -> None:
    """Refuse an output that is an input or another output, by any name or link.

    None is passed over, and so is an input that names no file, such as a family.
    """
    read = {_identity(path): path for path in inputs if path is not None and os.path.isfile(path)}
    written: dict[Any, Any] = {}
    for path in outputs:
        if path is None or (_is_special(path) and not os.path.isdir(path)):
            continue
        identity = _identity(path)
        if identity in read:
            raise InputError(f"writing {path} would overwrite {read[identity]}, which this command reads")
        if identity in written:
            raise InputError(f"writing {path} would overwrite {written[identity]}, which is another output")
        written[identity] = path


def _is_special(path: Any) -> bool:
    """A pipe or a device is written to, and never replaced."""
    return os.path.exists(path) and not os.path.isfile(path)


def _identity(path: Any) -> Any:
    if not os.path.exists(path):
        return os.path.realpath(path).casefold()  # Some file systems ignore letter case.
    status = os.stat(path)
    return status.st_dev, status.st_ino
