"""`pip install git+URL`, which builds the last commit, far from the checkout."""

import os
import subprocess

import pytest
from harness import BRIEF, SOURCE, Report, execute, fake_gpu
from tools import run


@pytest.fixture
def prefix(tmp_path):
    run("/usr/bin/python3", "-m", "venv", tmp_path / "env")
    return tmp_path / "env"


def install(prefix, cmake_options):
    """pip needs this machine's own settings to reach its index."""
    command = [prefix / "bin/pip", "install", "--no-cache-dir", f"git+file://{SOURCE}"]
    env = {**os.environ, "CMAKE_ARGS": cmake_options}
    return subprocess.run(command, env=env, cwd=prefix, capture_output=True, text=True)


@pytest.mark.long
@pytest.mark.alone
def test_it_builds_installs_and_uninstalls(prefix):
    done = install(prefix, "-DFLOPCHECK_CUDA_ARCHITECTURES=90")
    assert done.returncode == 0, done.stderr
    report = Report(*BRIEF, env=fake_gpu(), program=prefix / "bin/flopcheck", cwd=prefix)
    assert report.statuses(backend="cpu") == report.statuses(backend="cuda") == {"ok"}
    assert f"Version: {report['tool_version']}\n" in run(prefix / "bin/pip", "show", "flopcheck")
    run(prefix / "bin/pip", "uninstall", "-y", "flopcheck")
    assert [path for path in prefix.rglob("*flopcheck*") if path.is_file()] == []


def test_all_missing_libraries_are_named_at_once(prefix):
    hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("fmt", "CLI11")]
    done = install(prefix, " ".join(hidden))
    assert done.returncode != 0 and "sudo apt install libfmt-dev libcli11-dev\n" in done.stderr
    assert "conda install -c conda-forge fmt cli11\n" in done.stderr


def test_a_missing_compiler_is_named(tmp_path):
    done = execute(["env", f"PATH={tmp_path}", "/usr/bin/cmake", "-S", SOURCE, "-B", tmp_path])
    assert done.returncode != 0 and "sudo apt install g++" in done.stderr
