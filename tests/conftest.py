"""The fixtures that several files use."""

import pytest

# This lets pytest explain the assertions that fail inside the harness.
pytest.register_assert_rewrite("harness")

from made_up_machine import Machine  # noqa: E402


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)
