import tempfile
from pathlib import Path

import pytest
from wine import DOWNLOADS, Wine


@pytest.fixture(scope="session")
def one_windows():
    # On the disk of the downloads, which it links.
    windows = Wine(Path(tempfile.mkdtemp(prefix="wine-", dir=DOWNLOADS)))
    yield windows
    windows.stop()


@pytest.fixture
def windows(one_windows):
    yield one_windows
    one_windows.forget_keys()


@pytest.fixture
def folder(windows):
    return Path(tempfile.mkdtemp(prefix="déjà vu ", dir=windows.drive))
