"""The fixtures that several files use."""

import fcntl

import pytest

# This lets pytest explain the assertions that fail inside the harness.
pytest.register_assert_rewrite("harness")

from harness import BUILD  # noqa: E402
from made_up_machine import Machine  # noqa: E402
from vulkan_setups import Vulkan  # noqa: E402


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.fixture
def vulkan(tmp_path):
    return Vulkan(tmp_path)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item):
    """A test that waits to be alone holds the door, so that no other one starts meanwhile."""
    with open(BUILD / "tests.room", "w") as room:
        with open(BUILD / "tests.door", "w") as door:
            fcntl.flock(door, fcntl.LOCK_EX)
            fcntl.flock(room, fcntl.LOCK_EX if item.get_closest_marker("alone") else fcntl.LOCK_SH)
        yield
