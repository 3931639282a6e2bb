import os
import shutil
import subprocess
import time

import pytest

from certificates.conftest import eager_search  # noqa: F401
from exactlearn.certificates.lean.project import LIBRARY
from lean.running import Lean

BUILD_SECONDS = 900


@pytest.fixture(scope="session")
def lean(tmp_path_factory):
    """Lean with a copy of the library, which the first worker of a run builds."""
    if shutil.which("lake") is None:
        reason = "Lean is not installed: see docs/lean.md"
        pytest.fail(reason) if os.environ.get("EXACTLEARN_NEEDS_LEAN") else pytest.skip(reason)
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "lean-library"
    log, deadline = folder / "build.log", time.monotonic() + BUILD_SECONDS
    try:
        folder.mkdir()
    except FileExistsError:
        while not log.exists() and time.monotonic() < deadline:
            time.sleep(0.5)
    else:
        shutil.copytree(LIBRARY, folder, dirs_exist_ok=True)
        done = subprocess.run(["lake", "build", "--wfail"], cwd=folder, capture_output=True, timeout=BUILD_SECONDS)
        (folder / "draft.log").write_bytes(b"%d\n" % done.returncode + done.stdout + done.stderr)
        (folder / "draft.log").rename(log)
    assert log.read_bytes().startswith(b"0\n"), log.read_text(encoding="utf-8")
    return Lean(folder)
