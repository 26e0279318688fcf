"""`pytest --every-code` fails unless each finding code of the build is raised by a test.

A code counts if a passing test got a Report with it, and that test's file names it. The list of
codes comes from the program, so it follows the backends that the build has.
"""

import os

import harness
import pytest

PROPERTY = "finding codes"


def pytest_addoption(parser):
    parser.addoption("--every-code", action="store_true", help=__doc__.splitlines()[0])


def pytest_configure(config):
    if config.getoption("--every-code") and not hasattr(config, "workerinput"):
        config.pluginmanager.register(Tally())


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call(item):
    harness.shown_codes.clear()
    yield
    text = item.path.read_text()
    named = [code for code in harness.shown_codes if f'"{code}"' in text]
    item.user_properties.append((PROPERTY, named))


class Tally:
    """Collects the codes from all of pytest's workers."""

    def __init__(self):
        self.raised, self.missing, self.skipped = set(), [], False

    def pytest_runtest_logreport(self, report):
        self.skipped |= report.skipped
        if report.when == "call" and report.passed:
            self.raised.update(dict(report.user_properties)[PROPERTY])

    def pytest_sessionfinish(self, session):
        self.missing = sorted(harness.finding_codes() - self.raised)
        # A user's machine may lack a driver, and then skips the tests that raise its codes.
        excused = self.skipped and os.environ.get("CI") != "true"
        if self.missing and not excused and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter):
        if self.missing:
            words = ", ".join(self.missing)
            terminalreporter.line(f"No passing test raised these finding codes: {words}", red=True)
