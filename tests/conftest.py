"""Lets pytest explain the assertions that fail inside the harness."""

import pytest

pytest.register_assert_rewrite("harness")
