"""Runs the built programs as a user would, in an environment that holds only what a test names."""

import contextlib
import csv
import functools
import json
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("FLOPCHECK_BUILD", SOURCE / "build")).resolve()
PACKAGES = Path(os.environ.get("FLOPCHECK_PACKAGES", SOURCE / "build" / "packages"))
FLOPCHECK = BUILD / "bin" / os.environ.get("FLOPCHECK_PROGRAM", "flopcheck")
SANITIZED = "FLOPCHECK_SANITIZE:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text()
ALL_CPUS = sorted(os.sched_getaffinity(0))
CPU_FLAGS = Path("/proc/cpuinfo").read_text().split()

# One round of one small case: the cheapest whole run.
BRIEF = ["--suite", "quick", "--case", "gemm:40x40x40"]
BRIEF_CPU = [*BRIEF, "--backend", "cpu"]

# The codes of the findings that the running test has been shown. See every_code.py.
shown_codes = set()


DRIVERS = {
    "pocl": Path("/etc/OpenCL/vendors/pocl.icd"),
    "rusticl": Path("/etc/OpenCL/vendors/rusticl.icd"),
    "clover": Path("/etc/OpenCL/vendors/mesa.icd"),
    "oclgrind": Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so"),
    "intel-cpu": PACKAGES / "intel/etc/OpenCL/vendors/intel-ocl-cpu.icd",
}

# A driver with no platform, which can die as it starts: always, or only beside pocl.
EMPTY_DRIVER = r"""
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int clIcdGetPlatformIDsKHR(unsigned room, void **platforms, unsigned *count) {
  if (ALWAYS || dlopen("libpocl.so.2", RTLD_LAZY | RTLD_NOLOAD)) {
    fputs("CommandLine Error: Option 'h' registered more than once!\n", stderr);
    abort();
  }
  *count = 0;
  return -1001;
}
int clGetPlatformInfo() { return -32; }
void *clGetExtensionFunctionAddress(const char *name) {
  if (strcmp(name, "clGetPlatformInfo") == 0) return clGetPlatformInfo;
  return strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? clIcdGetPlatformIDsKHR : 0;
}
"""


def need(present, what):
    """What a test cannot run without is a skip for a user and a failure in CI."""
    if not present:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{what} is absent")
    return present


def need_path(path):
    need(path.exists(), str(path))
    return path


def vendors(folder, *names):
    """The environment in which exactly these OpenCL drivers are registered."""
    need_path(BUILD / "lib/flopcheck/flopcheck-opencl.so")
    folder = folder / "vendors"
    folder.mkdir(exist_ok=True)
    for name in names:
        path = need_path(DRIVERS[name])
        text = path.read_text() if path.suffix == ".icd" else f"{path}\n"
        (folder / f"{name}.icd").write_text(text)
    return {"OCL_ICD_VENDORS": str(folder)}


def faulty(fault, at="", **more):
    return {
        "FLOPCHECK_PLUGIN_PATH": str(BUILD / "fakes/faulty"),
        "FAULT": fault,
        "FAULT_AT": at,
        **{name: str(value) for name, value in more.items()},
    }


def fake_gpu(*libraries, **settings):
    """The test driver, and the other test libraries named. See fakes/cuda/README.md."""
    folders = [need_path(BUILD / "fakes" / name) for name in ("cuda", *libraries)]
    return {
        "LD_LIBRARY_PATH": ":".join(map(str, folders)),
        "CUDA_VISIBLE_DEVICES": None,
        **{f"FAKE_CUDA_{name.upper()}": str(value) for name, value in settings.items()},
    }


def toolkit_file(name):
    return need_path(Path(need(shutil.which("nvcc"), "nvcc")).parent.parent / "lib64" / name)


def as_text(value):
    return value if isinstance(value, bytes) else str(value)


def environment(extra=None):
    """A value of None unsets a variable."""
    # Folders without registrations stand for the system's. In a job, empty lists withhold any real
    # GPU.
    variables = {
        "PATH": os.environ["PATH"],
        "XDG_CACHE_HOME": str(BUILD / "driver-caches"),
        "OCL_ICD_VENDORS": str(SOURCE / "tests/data"),
        "XDG_DATA_DIRS": str(SOURCE / "tests/data"),
        "SLURM_JOB_ID": "1",
        "CUDA_VISIBLE_DEVICES": "",
        "GPU_DEVICE_ORDINAL": "",
        "ZE_AFFINITY_MASK": "",
        **(extra or {}),
    }
    return {name: as_text(value) for name, value in variables.items() if value is not None}


def execute(command, env=None, timeout=400, **options):
    # NVIDIA's real libcuda would create nodes in /dev if it had root's right to.
    guard = ["setpriv", "--bounding-set=-mknod"] if os.geteuid() == 0 else []
    return subprocess.run(
        [*guard, *map(as_text, command)],
        env=environment(env),
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
        **options,
    )


def flopcheck(*arguments, env=None, **options):
    return execute([FLOPCHECK, *arguments], env, **options)


def start(*arguments, env=None, under=()):
    """It gets the usual SIGHUP, even if the tests run under nohup."""
    return subprocess.Popen(
        ["env", "--default-signal=HUP", *under, FLOPCHECK, *map(str, arguments)],
        env=environment(env),
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )


@functools.cache
def options_by_command():
    commands = flopcheck("?").stderr.strip().split("the commands are ")[1].split(", ")
    listed = re.compile(r"(?m)^  (?:-\w,)?(--[a-z-]+)")
    return {name: set(listed.findall(flopcheck(name, "--help").stdout)) for name in commands}


def foreign_options(advice, command):
    """The options of flopcheck that this text names and the command lacks.

    Within `flopcheck COMMAND ...` they are for that command. Other programs have options too, and
    those of containers share two names with ours.
    """
    known = options_by_command()
    ours = set().union(*known.values()) - {"--device", "--output"}
    lacking = set()
    for index, part in enumerate(advice.split("`")):
        named = re.match(r"(?:.*\| )?flopcheck ([a-z]+)", part)
        if index % 2 == 0 or named or part.startswith("--"):
            own = known[named[1] if named and index % 2 else command]
            lacking |= set(re.findall(r"--[a-z-]+", part)) & ours - own
    return lacking


class Report:
    """The JSON document of one command."""

    def __init__(self, *arguments, env=None, program=FLOPCHECK, under=(), **options):
        self.read(execute([*under, program, *arguments, "--json"], env, **options))

    @classmethod
    def of(cls, done):
        report = cls.__new__(cls)
        report.read(done)
        return report

    @classmethod
    def at_end_of(cls, process):
        output, errors = process.communicate(timeout=60)
        return cls.of(subprocess.CompletedProcess([], process.returncode, output, errors))

    def read(self, done):
        assert done.stderr == ""
        self.exit_code = done.returncode
        self.document = json.loads(done.stdout)
        assert self.document.get("exit_code", 0) == self.exit_code
        for finding in self.document.get("findings", []):
            shown_codes.update(one["code"] for one in [finding, *finding.get("symptoms", [])])
            # Every test that sees a finding also checks its advice.
            command = next((word for word in done.args if word in options_by_command()), "run")
            assert foreign_options(finding["fix"], command) == set() or not done.args, finding

    def __getitem__(self, key):
        return self.document[key]

    def __repr__(self):
        return json.dumps(self["findings"], indent=1)

    def rows(self, **wanted):
        return [row for row in self["results"] if wanted.items() <= row.items()]

    def statuses(self, **wanted):
        return {row["status"] for row in self.rows(**wanted)}

    def devices_of(self, backend):
        return [device for device in self["devices"] if device["backend"] == backend]

    def backend(self, name):
        (found,) = [backend for backend in self["backends"] if backend["backend"] == name]
        return found

    def only_explained(self, code):
        """The cause with this code, which `--explain` can name and no rule raises."""
        (found,) = [cause for cause in self["explanation"]["causes"] if cause["code"] == code]
        shown_codes.add(code)
        return found

    def finding(self, code):
        (found,) = [finding for finding in self["findings"] if finding["code"] == code]
        return found

    def words(self, code):
        """All that the finding with this code says."""
        return " | ".join(self.finding(code)[part] for part in ("summary", "evidence", "fix"))

    def claims(self, standing, device=-1):
        claims = self["devices"][device]["claims"]
        return [claim for claim in claims if claims[claim] == standing]

    def notes(self):
        return [finding["code"] for finding in self["findings"] if finding["severity"] == "note"]

    def outcome(self):
        """The exit code, then the code of each finding that is more than a note."""
        codes = [one["code"] for one in self["findings"] if one["severity"] != "note"]
        return [self.exit_code, *codes]


def read_csv(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, strict=True))


def without_machines_notes(rows):
    """Which notes a run has about its surroundings depends on the machine that runs the tests.

    A finding that the test's own --ignore has turned into a note is left out too.
    """

    def is_kept(row):
        if (row["record"], row["severity"]) != ("finding", "note"):
            return True
        extra = json.loads(row["extra"])
        return extra["subject"] == "run" and not extra.get("ignored")

    return list(filter(is_kept, rows))


def compile_c(path, source, *options):
    """A shared library if its name says so, else a program."""
    path.parent.mkdir(parents=True, exist_ok=True)
    shared = ["-shared", "-fPIC", f"-Wl,-soname,{path.name}"] if ".so" in path.name else []
    command = ["cc", "-o", path, "-xc", "-", "-xnone", "-Wl,--no-as-needed", *shared, *options]
    done = execute(command, input=source)
    assert done.returncode == 0, done.stderr
    return path


def conformance(*arguments, env=None):
    """Runs the conformance list, and returns its lines once every case has come out right."""
    # It divides work among all CPUs. No time counts here, so tests that measure get them first.
    under = ["taskset", "-c", ",".join(map(str, ALL_CPUS)), "nice"]
    done = execute([*under, BUILD / "bin/flopcheck-conformance", *arguments], env, timeout=1200)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.splitlines()[:-1]


def schedules(family):
    lines = (SOURCE / "kernels/schedules.txt").read_text().splitlines()
    return [line.split()[0] for line in lines if line.startswith(family)]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextlib.contextmanager
def spinning(count, under=()):
    programs = [subprocess.Popen([*under, "sh", "-c", "while :; do :; done"]) for _ in range(count)]
    try:
        yield
    finally:
        for one in programs:
            one.kill()
            one.wait()


def busy_host():
    """One busy program for each CPU."""
    return spinning(len(os.sched_getaffinity(0)))


@contextlib.contextmanager
def busy_cpu():
    """A busy program on one CPU. Gives the start of a command that may use only that CPU."""
    confined = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    with spinning(1, confined):
        yield confined


def finding_codes():
    """All that this build has."""
    return set(flopcheck("--ignore", "?").stderr.split("are ")[1].strip().split(", "))


def only(report, code, *words):
    """The finding, which must be the report's only fault or warning, and must hold these words."""
    assert report.outcome() == [1, code], report
    assert [word for word in words if word not in report.words(code)] == [], report
    return report.finding(code)
