"""The Vulkan plugin in the zip, on lavapipe under Wine."""

import shutil
import subprocess

import pytest
from harness import BRIEF, need
from wine import Wine


@pytest.fixture
def desktop():
    """A Windows with a screen. Only then does Wine's Vulkan driver pass on to Linux's lavapipe."""
    command = [need(shutil.which("Xvfb"), "Xvfb"), "-displayfd", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        windows = Wine(DISPLAY=f":{screen.stdout.readline().strip()}")
        yield windows
        windows.stop()
        screen.terminate()


@pytest.mark.alone
def test_a_real_vulkan_driver_gives_verified_rows(desktop):
    assert desktop.report(*BRIEF).rows(backend="vulkan") == []
    report = desktop.report(*BRIEF, "--case", "lstm:3x16x16", "--backend", "vulkan")
    assert (report.outcome(), report.notes()) == ([0], []), report
    assert [row["status"] for row in report["results"]] == ["ok", "ok"]
    assert [(one["driver"], one["runs_on"]) for one in report["devices"]] == [("lavapipe", "host")]
    assert desktop.conformance("vulkan", "lavapipe", "tiled-16x32", "--small") > 20
    assert "matrix units in f16 and bf16" in desktop.run("--version").stdout
