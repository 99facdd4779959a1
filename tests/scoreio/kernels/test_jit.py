import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
CALLEE = "from scoreio.kernels.jit import inner\n@inner\ndef step(): return {}\n"
CALLER = """
from scoreio.kernels.jit import kernel
from sample.callee import step
@kernel
def advance(x): return x + step()
"""


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "sample"
    folder.mkdir()
    (folder / "callee.py").write_text(CALLEE.format(1))
    (folder / "caller.py").write_text(CALLER)
    return folder


def run(package, **environment):
    environment = os.environ | {"PYTHONPATH": str(ROOT), "NUMBA_CACHE_DIR": ""} | environment
    done = subprocess.run(
        [sys.executable, "-B", "-c", "from sample.caller import advance; print(advance(10))"],
        cwd=package.parent,
        env=environment,
        capture_output=True,
        text=True,
        check=True,
    )
    return int(done.stdout), done.stderr


def test_compiles_once_and_again_when_a_callee_in_another_file_changes(package):
    notice = "Compiling kernels for this machine; later runs start at once.\n"
    assert run(package) == (11, notice)
    assert run(package) == (11, "")
    (package / "callee.py").write_text(CALLEE.format(2))
    assert run(package) == (12, notice)


@pytest.mark.parametrize(("suffix", "share"), [("nbi", 0), ("nbi", 0.5), ("nbc", 0), ("nbc", 0.5)])
def test_replaces_an_empty_or_truncated_cache_file(package, suffix, share):
    compiling = run(package)
    (file,) = package.rglob(f"*.{suffix}")
    os.truncate(file, int(share * file.stat().st_size))
    assert run(package) == compiling
    assert run(package) == (11, "")


@pytest.mark.skipif(sys.platform != "linux", reason="moves the user's cache by XDG_CACHE_HOME")
def test_runs_where_nothing_is_writable(package):
    # A file in a folder's place stops even a user who may write anywhere.
    blocked = package / "__pycache__"
    blocked.touch()
    result, notice = run(package, XDG_CACHE_HOME=str(blocked))
    assert result == 11
    assert "NUMBA_CACHE_DIR" in notice
