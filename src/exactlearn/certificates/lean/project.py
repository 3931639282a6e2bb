"""A Lean project in a folder. Only a file that is still as an earlier export left it is replaced."""

import os
import warnings
from hashlib import sha256
from pathlib import Path

from exactlearn.certificates.lean.claims import Theorem
from exactlearn.core.errors import InputError
from exactlearn.core.writing import write

LIBRARY = Path(__file__).parent / "library"
RECORD = "exactlearn.sha256"  # What was written, in the format of sha256sum.
CLAIM_FILES = ("Proof.lean", "Result.lean")
LAKEFILE = """\
name = "exactlearn"
defaultTargets = ["Result"]

[[lean_lib]]
name = "Exactlearn"
globs = ["Exactlearn.+"]

[[lean_lib]]
name = "Proof"

[[lean_lib]]
name = "Result"
"""


def library() -> dict[str, str]:
    """The files that every project has."""
    files = [*sorted(LIBRARY.glob("Exactlearn/**/*.lean")), LIBRARY / "lean-toolchain", LIBRARY / "lake-manifest.json"]
    texts = {file.relative_to(LIBRARY).as_posix(): file.read_text(encoding="utf-8") for file in files}
    return texts | {"lakefile.toml": LAKEFILE}


def files(folder: Path) -> list[Path]:
    return [folder / name for name in (*library(), *CLAIM_FILES, RECORD)]


def require_free(folder: Path) -> None:
    """Refuse a folder that cannot be written, or in which something of the user's would be lost or built instead."""
    for place in sorted({file.parent for file in files(folder)}):
        nearest = next(path for path in (place, *place.absolute().parents) if os.path.lexists(path))
        if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
            raise InputError(f"{place} cannot be written: name a folder that is new, or is not read-only")
    ours = _unchanged(folder)
    for file in (*files(folder), folder / "lakefile.lean"):
        if os.path.lexists(file) and file not in ours:
            raise InputError(f"{file} is not as an export to Lean left it: move it, or name another folder")


def save(theorem: Theorem, folder: Path) -> None:
    texts = library() | dict(zip(CLAIM_FILES, (theorem.proof, theorem.result)))
    texts[RECORD] = "".join(f"{_digest(text)}  {name}\n" for name, text in texts.items())
    try:
        require_free(folder)
        earlier = _unchanged(folder)
        for name in texts:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write({folder / name: text for name, text in texts.items()}, outdated=earlier)
    except OSError as error:
        raise InputError(f"cannot write {folder}: {error.strerror}") from None


def discard(folder: Path) -> None:
    """Remove the theorem of an earlier export."""
    if earlier := _unchanged(folder) & {folder / name for name in CLAIM_FILES}:
        write({}, outdated=earlier)
        warnings.warn(f"removed the theorem of an earlier result from {folder}", stacklevel=2)


def _unchanged(folder: Path) -> set[Path]:
    """The record, and the files of the project that it lists with their present contents."""
    lines = set(_text(folder / RECORD).splitlines())
    if not any(line.endswith("  Result.lean") for line in lines):
        return set()
    present = {*files(folder), *folder.glob("Exactlearn/**/*.lean")}
    listed = {file for file in present if f"{_digest(_text(file))}  {file.relative_to(folder).as_posix()}" in lines}
    return listed | {folder / RECORD}


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace") if file.is_file() else ""


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()
