"""The fixtures that several files use, and the order in which the tests run."""

import fcntl
import os
import random
import sys
from pathlib import Path

import pytest

# This lets pytest explain the assertions that fail inside these helpers.
pytest.register_assert_rewrite("gpu_drivers", "harness", "saved_facts")

from harness import ALL_CPUS, BUILD, PACKAGES, SOURCE, execute  # noqa: E402
from made_up_machine import Machine  # noqa: E402
from saved_facts import judge_process  # noqa: E402

# A backend's folder brings its own helpers, and its fixtures in NAME_setups.py.
BACKENDS = Path(__file__).parent / "backends"
sys.path += [str(folder) for folder in sorted(BACKENDS.iterdir()) if folder.is_dir()]
pytest_plugins = ["every_code", *(file.stem for file in sorted(BACKENDS.glob("*/*_setups.py")))]


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.fixture(scope="session")
def bundle(tmp_path_factory, worker_id):
    """What scripts/gpu-bundle makes, moved to another folder. All workers share one."""
    own = tmp_path_factory.getbasetemp()
    shared = own if worker_id == "master" else own.parent
    with open(shared / "bundle.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (shared / "carried here").exists():
            command = [SOURCE / "scripts/gpu-bundle", shared / "made"]
            made = execute(command, {"FLOPCHECK_BUILD": BUILD, "FLOPCHECK_PACKAGES": PACKAGES})
            assert made.returncode == 0, made.stderr
            (shared / "made").rename(shared / "carried here")
    return shared / "carried here"


@pytest.fixture(autouse=True)
def one_cpu(request, worker_id):
    """Gives a test one CPU, as a scheduler gives a job, unless it needs them all.

    flopcheck keeps each CPU that it may use busy for a fixed time. So more CPUs make a test no
    shorter, and only disturb the others. A made-up machine is no job, and would get a warning.
    """
    marks = {mark.name for mark in request.node.iter_markers()}
    if not {"alone", "all_cpus", "threads", "machine", "windows"} & {*marks, *request.fixturenames}:
        number = 0 if worker_id == "master" else int(worker_id.removeprefix("gw"))
        os.sched_setaffinity(0, {ALL_CPUS[number % len(ALL_CPUS)]})
    yield
    os.sched_setaffinity(0, ALL_CPUS)


@pytest.fixture(scope="session", autouse=True)
def end_of_judging():
    yield
    judge_process.stop()


def pytest_collection_modifyitems(items):
    """Mixes tests that compute with tests that wait, and keeps the long ones away from the end.

    The order depends only on the tests' names, so it is the same in each worker and each run.
    """

    def place(item):
        marks = {mark.name for mark in item.iter_markers()}
        latest = 0.3 if "long" in marks else 0.8 if "slow" in marks else 1
        return latest * random.Random(item.nodeid).random()

    items.sort(key=place)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item):
    """A test that waits to be alone holds the door, so that no other one starts meanwhile."""
    with open(BUILD / "tests.room", "w") as room:
        with open(BUILD / "tests.door", "w") as door:
            fcntl.flock(door, fcntl.LOCK_EX)
            fcntl.flock(room, fcntl.LOCK_EX if item.get_closest_marker("alone") else fcntl.LOCK_SH)
        yield
