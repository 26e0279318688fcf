"""An installed copy, and plugins that are missing or damaged."""

import re
import shutil

import pytest
from harness import BRIEF, BUILD, SANITIZED, Report, execute, faulty, need_path


@pytest.fixture
def prefix(tmp_path):
    assert execute(["cmake", "--install", BUILD, "--prefix", tmp_path / "first"]).returncode == 0
    return (tmp_path / "first").rename(tmp_path / "moved here")


def test_runs_after_being_moved_and_holds_nothing_from_the_tests(prefix):
    (prefix / "link").symlink_to("bin/flopcheck")
    report = Report(
        *BRIEF, "--implementation", "portable", "--implementation", "eigen", program=prefix / "link"
    )
    assert report.outcome() == [0] and report.statuses(implementation="eigen") == {"ok"}
    names = " ".join(path.name for path in prefix.rglob("*"))
    assert not re.search("faulty|conformance|libcu|libnvidia", names)


def test_nothing_beside_a_driver_needs_the_systems_cpp_runtime(prefix):
    parts = [path for path in (prefix / "lib").rglob("*") if path.is_file()]
    assert len(parts) >= 4
    for path in parts:
        needed = re.findall(r"\(NEEDED\).*\[(.*)\]", execute(["readelf", "-d", path]).stdout)
        assert not re.search(r"stdc\+\+|gcc_s|cuda|cublas|fmt", " ".join(needed)), path
        exported = execute(["nm", "-D", "--defined-only", "--format=just-symbols", path]).stdout
        if path.suffix == ".so":
            assert all(name.startswith("flopcheck_") for name in exported.split()), path
        elif not SANITIZED:
            assert "_Z" not in exported, path


@pytest.mark.parametrize(
    "keep_bytes, reason", [(None, "is missing"), (10, "too short"), (9000, "")]
)
def test_a_lost_plugin_is_reported_and_is_not_the_machines_fault(prefix, keep_bytes, reason):
    plugin = need_path(prefix / "lib/flopcheck/flopcheck-opencl.so")
    if keep_bytes is None:
        plugin.unlink()
    else:
        plugin.write_bytes(plugin.read_bytes()[:keep_bytes])
    program = prefix / "bin/flopcheck"
    report = Report(*BRIEF, program=program)
    assert report.outcome() == [0, "plugin-not-loaded"]
    assert reason in report.finding("plugin-not-loaded")["evidence"]
    assert Report(
        "--backend", "opencl", "--implementation", "its-own", program=program
    ).outcome() == [3, "backend-unavailable"]


def test_a_missing_worker_is_named(prefix):
    (prefix / "lib/flopcheck/flopcheck-worker").unlink()
    done = execute([prefix / "bin/flopcheck"])
    assert done.returncode == 2 and "flopcheck-worker" in done.stderr


@pytest.mark.parametrize("fault, reason", [("abi", "ABI version 99"), ("incomplete", "incomplete")])
def test_a_plugin_with_another_table_is_refused(fault, reason):
    assert reason in Report("devices", env=faulty(fault)).finding("plugin-not-loaded")["evidence"]


def test_plugins_never_come_from_the_current_folder(tmp_path, monkeypatch):
    shutil.copy(BUILD / "fakes/faulty/flopcheck-faulty.so", tmp_path)
    monkeypatch.chdir(tmp_path)
    report = Report("devices", env={"FLOPCHECK_PLUGIN_PATH": ":."})
    assert "faulty" not in [backend["backend"] for backend in report["backends"]]
    assert report.outcome() == [0, "plugin-path-skipped"]
