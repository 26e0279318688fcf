"""The plugins in the zip: on the CPU, on real OpenCL and Vulkan drivers, and on the test CUDA."""

import re
import subprocess

import pytest
from harness import BRIEF, PACKAGES
from wine import BUILT, CONTROL_SET, VENDORS, fake_gpu, intel_driver

BOTH = [*BRIEF, "--case", "lstm:3x16x16"]
CUDA = ["--backend", "cuda"]


def test_the_zip_needs_only_what_windows_itself_has(windows):
    objdump = PACKAGES / "mingw/bin/x86_64-w64-mingw32-objdump"
    files = [windows.flopcheck, *windows.programs.parent.glob("lib/flopcheck/**/*.[de][lx][le]")]
    listing = subprocess.check_output([objdump, "-p", *files], text=True).lower()
    names = set(re.findall(r"dll name: (?!api-ms-win-crt-)(\w+)", listing))
    built = BUILT.glob("lib/flopcheck/**/*.[de][lx][le]")
    assert {file.name for file in files[1:]} == {file.name for file in built} and len(files) >= 10
    assert (
        {"kernel32"}
        <= names
        <= {"kernel32", "advapi32", "shlwapi", "winmm", "setupapi", "cfgmgr32"}
    )


def test_the_cpu_plugin_gives_verified_rows(windows):
    report = windows.report(*BOTH, "--implementation", "portable", "--implementation", "eigen")
    assert report.outcome() == [0], report
    assert [row["status"] for row in report.rows(backend="cpu")] == ["ok"] * 4
    assert windows.conformance("cpu", "cpu") > 200


@pytest.mark.alone
def test_a_real_opencl_driver_gives_verified_rows(windows, folder):
    driver = intel_driver(folder / "intel")
    windows.register(VENDORS, **{windows.path(driver): 0})
    report = windows.report(*BOTH, "--backend", "opencl", env={"WINEPATH": driver.parent})
    assert (report.outcome(), report.notes()) == ([0], []), report
    assert [(row["workload"], row["status"]) for row in report["results"]] == [
        ("gemm", "ok"),
        ("lstm", "ok"),
    ]
    assert [(one["driver"], one["runs_on"]) for one in report["devices"]] == [("intel-cpu", "host")]


@pytest.mark.long
def test_a_real_opencl_driver_passes_the_conformance_list(windows, folder):
    windows.register(VENDORS, **{windows.path(intel_driver(folder / "intel")): 0})
    assert windows.conformance("opencl", "intel-cpu") > 200


@pytest.mark.alone
def test_a_host_driver_that_claims_to_be_a_gpu_is_exposed(windows, folder):
    env = {
        "OCL_ICD_FILENAMES": BUILT / "fakes/disguised_icd.dll",
        "REAL_ICD": intel_driver(folder / "intel"),
    }
    report = windows.report(*BRIEF, "--backend", "opencl", env=env)
    assert report.outcome() == [1, "cpu-fallback"], report
    assert "RUSTICL" not in report.finding("cpu-fallback")["fix"]


def test_the_test_drivers_gpu_is_a_device(windows):
    windows.add_nvidia()
    report = windows.report(*BOTH, *CUDA, "--expect", "gpu", env=fake_gpu())
    assert report.outcome() == [0], report
    assert [(one["driver_version"], one["runs_on"]) for one in report["devices"]] == [
        ("581.15", "device")
    ]
    assert report.statuses() == {"ok"}


def test_the_cuda_plugin_passes_the_conformance_list(windows):
    assert windows.conformance("cuda", "cuda", "--small", env=fake_gpu(gflops=1000)) > 200


@pytest.mark.parametrize("settings, limit", [({}, "0.8 s"), ({"TdrDelay": 1}, "0.4 s")])
def test_no_launch_comes_near_the_watchdog(windows, settings, limit):
    windows.register(rf"{CONTROL_SET}\Control\GraphicsDrivers", **settings)
    # At 2 GFLOP/s it takes a second.
    report = windows.report(
        "--suite", "quick", "--case", "gemm:1000x1000x1000", *CUDA, env=fake_gpu()
    )
    (row,) = report["results"]
    assert row["status"] == "too_slow" and row["detail"].endswith(f"the limit is {limit}")
