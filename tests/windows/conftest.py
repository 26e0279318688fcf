import tempfile
from pathlib import Path

import pytest
from wine import Wine


@pytest.fixture(scope="session")
def one_windows(tmp_path_factory):
    windows = Wine(tmp_path_factory.mktemp("wine"))
    yield windows
    windows.stop()


@pytest.fixture
def windows(one_windows):
    yield one_windows
    one_windows.forget_keys()


@pytest.fixture
def folder(windows):
    return Path(tempfile.mkdtemp(prefix="déjà vu ", dir=windows.drive))
