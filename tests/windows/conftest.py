import tempfile
from pathlib import Path

import pytest
from wine import Wine


@pytest.fixture(scope="session")
def one_windows():
    windows = Wine()
    yield windows
    windows.stop()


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
