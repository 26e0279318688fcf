"""One list of cases, on every plugin, schedule and instruction set."""

from pathlib import Path

import pytest
from harness import BUILD, CPU_FLAGS, conformance, execute, fake_gpu, faulty, need, schedules
from harness import vendors

# Each case of the list runs twice.
GEMMS, LSTMS = 72, 24


def none_refused(lines, count):
    return len(lines) == count and all(line.endswith(" 0 wrong, 0 refused") for line in lines)


@pytest.mark.parametrize(
    "isa, flag, floats",
    [("baseline", "processor", 4), ("avx2", "avx2", 8), ("avx512", "avx512vl", 16)],
)
def test_cpu_plugin_and_eigen(isa, flag, floats):
    if flag not in CPU_FLAGS:
        pytest.skip(f"this CPU has no {isa}")
    variants = [f"packed-f32x{floats}", f"packed-f64x{floats // 2}", "eigen"]
    assert none_refused(conformance("cpu", "cpu", *variants, env={"FLOPCHECK_CPU_ISA": isa}), 3)


@pytest.mark.parametrize(
    "variant, right", [("packed-bf16x16", GEMMS + LSTMS), ("onednn-matmul:bf16", GEMMS)]
)
@pytest.mark.slow
def test_bf16_on_a_cpu_that_has_it(variant, right):
    if "avx512_bf16" not in CPU_FLAGS:
        pytest.skip("this CPU has no bf16")
    assert f" {right} right, 0 wrong" in conformance("cpu", "cpu", variant)[0]


@pytest.mark.parametrize(
    "variant, file, right",
    [
        ("openblas", "libopenblas.so.0", GEMMS),
        ("openblas:f64", "libopenblas.so.0", GEMMS),
        ("onednn", "libdnnl.so.*", GEMMS + LSTMS),
        ("onednn-matmul", "libdnnl.so.*", GEMMS),
    ],
)
@pytest.mark.slow
def test_a_cpu_library(variant, file, right):
    need(list(Path("/usr/lib").glob(f"*/{file}")), file)
    assert f" {right} right, 0 wrong" in conformance("cpu", "cpu", variant)[0]


@pytest.mark.long
@pytest.mark.slow
@pytest.mark.parametrize("driver", ["pocl", "intel-cpu"])
def test_packed_kernels_through_opencl(tmp_path, driver):
    """By default the list takes each width that the device has vectors for."""
    lines = conformance("opencl", driver, env=vendors(tmp_path, driver))
    assert all(line.endswith(" 0 wrong, 0 refused") for line in lines)
    assert {line.split()[2] for line in lines if "packed" in line} == {"f32:", "f64:"}


@pytest.mark.long
@pytest.mark.slow
@pytest.mark.kernels
@pytest.mark.parametrize("driver", ["pocl", "intel-cpu"])
def test_tiled_kernels_through_opencl(tmp_path, driver):
    lines = conformance("opencl", driver, *schedules("tiled"), env=vendors(tmp_path, driver))
    assert none_refused(lines, len(schedules("tiled")))


@pytest.mark.slow
def test_rusticl(tmp_path):
    env = {**vendors(tmp_path, "rusticl"), "RUSTICL_ENABLE": "llvmpipe"}
    assert none_refused(conformance("opencl", "rusticl", "tiled-16x32", "--small", env=env), 1)


@pytest.mark.long
@pytest.mark.slow
@pytest.mark.kernels
@pytest.mark.parametrize("schedule", schedules(("packed-f", "tiled")))
def test_oclgrind_finds_no_race_or_bad_access(tmp_path, schedule):
    env = {**vendors(tmp_path, "oclgrind"), "OCLGRIND_DATA_RACES": "1", "OCLGRIND_CHECK_API": "1"}
    env["OCLGRIND_LOCAL_MEM_SIZE"] = 49152
    # It finds races by keeping a record of each access, so more threads would only cost CPU time.
    # So would giving that record's memory back to the system after each group.
    env["OCLGRIND_NUM_THREADS"] = 1
    env["GLIBC_TUNABLES"] = "glibc.malloc.trim_threshold=1000000000:glibc.malloc.top_pad=64000000"
    lines = conformance("opencl", "oclgrind", schedule, "--small", "--once", env=env)
    assert none_refused(lines, 1)


@pytest.mark.long
@pytest.mark.slow
def test_cuda_plugin_through_the_test_driver():
    lines = conformance("cuda", "cuda", *schedules("tiled"), env=fake_gpu(gflops=1000))
    assert none_refused(lines, len(schedules("tiled")))


# Before sm_80 there is no bf16, and copies to local memory go through registers.
@pytest.mark.long
@pytest.mark.slow
@pytest.mark.kernels
@pytest.mark.parametrize("architecture, ending", [(90, "-f16"), (90, "-bf16"), (75, "-f16")])
def test_matrix_kernels_through_the_test_driver(architecture, ending):
    names = [name for name in schedules("matrix") if name.endswith(ending)]
    lines = conformance("cuda", "cuda", *names, env=fake_gpu(gflops=1000, devices=architecture))
    assert len(names) >= 4 and none_refused(lines, len(names))


@pytest.mark.parametrize(
    "architecture, removed", [(90, "cp.async.wait_all"), (90, "bar.sync"), (75, "bar.sync")]
)
def test_the_list_fails_matrix_kernels_that_lack_a_wait_or_a_barrier(architecture, removed):
    command = [BUILD / "bin/flopcheck-conformance", "cuda", "cuda", "matrix-64x64-f16", "--small"]
    done = execute(command, fake_gpu(gflops=1000, devices=architecture, remove=removed))
    assert done.returncode == 1 and "FAIL gemm:18x33x131:f16" in done.stdout


@pytest.mark.parametrize("fault", ["wrong", "overrun", "no-work"])
@pytest.mark.slow
def test_the_list_fails_a_faulty_plugin(fault):
    # The faults are written as floats.
    command = [BUILD / "bin/flopcheck-conformance", "faulty", "test", "portable", "--small"]
    done = execute(command, faulty(fault))
    assert done.returncode == 1
    assert "in all: 0 right" in done.stdout
