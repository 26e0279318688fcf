"""`try`, with real drivers and libraries, and with a candidate that has a fault."""

import sysconfig
from pathlib import Path

import pytest
from harness import (
    BRIEF,
    BRIEF_CPU,
    BUILD,
    PACKAGES,
    Report,
    fake_gpu,
    faulty,
    flopcheck,
    need_path,
    read_csv,
    vendors,
)
from results_files import changes

# These tests are about faults and libraries, and take no time to decide about speed.
LOOSE = ["--threshold", "60"]
FAULTY = [*BRIEF, *LOOSE, "--backend", "faulty"]


def loaded(report):
    (device,) = report["comparison"]["loaded"]
    return device


@pytest.mark.parametrize("words", [[], ["NAME"], ["=1"], ["1A=1"], ["A", "=", "1"], ["A=1", "A=2"]])
def test_a_malformed_assignment_is_a_usage_error(words):
    done = flopcheck("try", *words)
    assert (done.returncode, done.stdout) == (2, "") and done.stderr.count("\n") == 1


def test_it_says_when_both_sides_loaded_the_same_libraries(tmp_path):
    path = tmp_path / "both.csv"
    options = [*BRIEF, *LOOSE, "--backend", "cuda", "--csv", path]
    report = Report("try", "UNUSED=a=b", *options, env=fake_gpu())
    assert report.outcome() == [0] and "same-libraries" in report.notes()
    assert report["comparison"]["variables"] == {"UNUSED": "a=b"}
    assert {row["label"] for row in read_csv(path)} == {"as it is", "with UNUSED"}
    (stored,) = Report("compare", path, path, *LOOSE)["comparison"]["series"]
    # The file keeps six digits.
    assert [pytest.approx(stored, rel=1e-4)] == report["comparison"]["series"]


@pytest.mark.parametrize(
    "assignments, code",
    [
        (["FLOPCHECK_PLUGIN_PATH="], "device-vanished"),
        (["FAULT=wrong"], "wrong-result"),
        (["FAULT=crash", "FAULT_AT=submit"], "driver-crash"),
        pytest.param(["FAULT=claims-gpu"], "cpu-fallback", marks=pytest.mark.alone),
        (["FAULT=slow"], "regression"),
    ],
)
def test_what_goes_wrong_on_the_candidates_side_is_a_fault(assignments, code):
    report = Report("try", *assignments, *FAULTY, env=faulty(""))
    assert report.exit_code == 1 and code in report.outcome(), report


@pytest.mark.parametrize("place", ["open", "submit"])
def test_a_crash_counts_even_if_the_next_attempt_works(tmp_path, place):
    once = ["FAULT_AFTER=1", "FAULT_ONCE=1", f"FAULT_COUNT_FILE={tmp_path}/count"]
    report = Report("try", "FAULT=crash", f"FAULT_AT={place}", *once, *FAULTY, env=faulty(""))
    assert report.outcome() == [1, "driver-crash"], report


def test_a_candidate_may_cure_a_fault():
    report = Report("try", "FAULT=", *FAULTY, env=faulty("wrong"))
    assert report.outcome() == [3, "nothing-in-common"]


def test_a_gpu_that_the_candidate_hides_has_vanished():
    report = Report("try", "CUDA_VISIBLE_DEVICES=", *BRIEF, "--backend", "cuda", env=fake_gpu())
    assert report.exit_code == 1 and "device-vanished" in report.outcome(), report


@pytest.mark.slow
def test_a_newer_pocl_is_tried_without_installing_it(tmp_path):
    newer = need_path(PACKAGES / "pocl/etc/OpenCL/vendors/pocl.icd")
    options = [f"OCL_ICD_VENDORS={newer}", *BRIEF, *LOOSE, "--backend", "opencl"]
    report = Report("try", *options, env=vendors(tmp_path, "pocl"))
    (series,) = report["comparison"]["series"]
    assert series["ratio"] > 0 and "same-libraries" not in report.notes()
    (version,) = loaded(report)["versions"]
    assert version["before"] != version["after"]
    assert any("libpocl" in path for path in loaded(report)["only_before"])
    assert any(path.startswith(str(PACKAGES.resolve())) for path in loaded(report)["only_after"])


@pytest.mark.slow
def test_another_build_of_openblas():
    folder = Path("/usr/lib") / sysconfig.get_config_var("MULTIARCH")
    serial = need_path(folder / "openblas-serial/libopenblas.so.0")
    options = [*BRIEF_CPU, *LOOSE, "--implementation", "openblas"]
    report = Report("try", f"FLOPCHECK_OPENBLAS={serial}", *options)
    assert any("openblas-pthread" in path for path in loaded(report)["only_before"])
    assert any("openblas-serial" in path for path in loaded(report)["only_after"])
    assert report["comparison"]["series"][0]["ratio"] > 0

    report = Report("try", "FLOPCHECK_OPENBLAS=/nowhere/libopenblas.so.0", *options)
    assert report.exit_code == 1 and changes(report) == {"broken"}, report


@pytest.mark.slow
@pytest.mark.alone
def test_a_real_driver_that_loses_a_third(tmp_path):
    env = {**vendors(tmp_path, "pocl"), "LD_PRELOAD": BUILD / "fakes/libopencl_slowdown.so"}
    options = ["--case", "gemm:512x512x512", "--backend", "opencl"]
    done = flopcheck("try", "SLOWDOWN=33", *options, env=env)
    assert done.returncode == 1 and done.stdout.splitlines()[-1].startswith("FAULT: regression.")
