import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from harness import need
from wine import Wine


@pytest.fixture(scope="session")
def one_windows():
    windows = Wine()
    yield windows
    windows.stop()


@pytest.fixture
def desktop():
    """A Windows with a screen. Only then does Wine's Vulkan driver pass on to Linux's lavapipe."""
    command = [need(shutil.which("Xvfb"), "Xvfb"), "-displayfd", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        windows = Wine(DISPLAY=f":{screen.stdout.readline().strip()}")
        yield windows
        windows.stop()
        screen.terminate()


@pytest.fixture
def windows(one_windows):
    yield one_windows
    one_windows.forget_keys()
    # The next test would miss this one's cards.
    for kept in one_windows.drive.glob("users/*/AppData/Local/flopcheck/runs/*"):
        kept.unlink()


@pytest.fixture
def folder(windows):
    return Path(tempfile.mkdtemp(prefix="déjà vu ", dir=windows.drive))
