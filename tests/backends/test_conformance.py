"""One list of cases, on every plugin, schedule and instruction set."""

from pathlib import Path

import pytest
from harness import BUILD, conformance, execute, fake_gpu, faulty, need, schedules, vendors

CPU_FLAGS = Path("/proc/cpuinfo").read_text().split()


def none_refused(lines, count):
    return len(lines) == count and all(line.endswith(" 0 wrong, 0 refused") for line in lines)


@pytest.mark.parametrize(
    "isa, flag, schedule",
    [
        ("baseline", "processor", "packed-6x8"),
        ("avx2", "avx2", "packed-6x16"),
        ("avx512", "avx512vl", "packed-8x32"),
    ],
)
def test_cpu_plugin_and_eigen(isa, flag, schedule):
    if flag not in CPU_FLAGS:
        pytest.skip(f"this CPU has no {isa}")
    lines = conformance("cpu", "cpu", schedule, "eigen", env={"FLOPCHECK_CPU_ISA": isa})
    assert none_refused(lines, 2)


def test_openblas():
    need(list(Path("/usr/lib").glob("*/libopenblas.so.0")), "OpenBLAS")
    assert " 44 right, 0 wrong" in conformance("cpu", "cpu", "openblas")[0]


@pytest.mark.slow
@pytest.mark.parametrize("driver", ["pocl", "intel-cpu"])
@pytest.mark.parametrize("family", ["packed", "tiled"])
def test_opencl_on_the_cpu(tmp_path, driver, family):
    lines = conformance("opencl", driver, *schedules(family), env=vendors(tmp_path, driver))
    assert none_refused(lines, len(schedules(family)))


@pytest.mark.slow
def test_rusticl(tmp_path):
    env = {**vendors(tmp_path, "rusticl"), "RUSTICL_ENABLE": "llvmpipe"}
    assert none_refused(conformance("opencl", "rusticl", "tiled-16x32", "--small", env=env), 1)


@pytest.mark.slow
@pytest.mark.parametrize("schedule", schedules(("packed", "tiled")))
def test_oclgrind_finds_no_race_or_bad_access(tmp_path, schedule):
    env = {**vendors(tmp_path, "oclgrind"), "OCLGRIND_DATA_RACES": "1", "OCLGRIND_CHECK_API": "1"}
    assert none_refused(conformance("opencl", "oclgrind", schedule, "--small", env=env), 1)


@pytest.mark.slow
def test_cuda_plugin_through_the_test_driver():
    lines = conformance("cuda", "cuda", *schedules("tiled"), env=fake_gpu(gflops=1000))
    assert none_refused(lines, len(schedules("tiled")))


@pytest.mark.parametrize("fault", ["wrong", "overrun", "no-work"])
@pytest.mark.slow
def test_the_list_fails_a_faulty_plugin(fault):
    done = execute(
        [BUILD / "bin/flopcheck-conformance", "faulty", "test", "--small"], faulty(fault)
    )
    assert done.returncode == 1
    assert "in all: 0 right" in done.stdout
