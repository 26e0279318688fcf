"""Real OpenCL drivers, healthy and misconfigured."""

import json

import pytest
from harness import BRIEF, BUILD, Report, fake_gpu, flopcheck, vendors


@pytest.mark.alone
@pytest.mark.slow
def test_pocl_and_intel_are_measured_together_and_mesa_raises_no_alarm(tmp_path):
    report = Report(
        "--suite",
        "quick",
        "--case",
        "gemm:200x200x200",
        "--case",
        "lstm:18x256x256",
        # That depends on the system's C++ runtime, and test_opencl_rules.py tests it.
        "--ignore=opencl-driver-vanishes",
        env=vendors(tmp_path, "pocl", "intel-cpu", "rusticl", "clover"),
    )
    assert report.outcome() == [0], report
    assert {(row["driver"], row["workload"], row["status"]) for row in report["results"]} == {
        (driver, workload, "ok")
        for driver in ("native", "pocl", "intel-cpu")
        for workload in ("gemm", "lstm")
    }
    assert {device["runs_on"] for device in report["devices"]} == {"host"}
    beside_reference = [row for row in report["results"] if row["rounds"][0].get("control_rates")]
    assert beside_reference == report.rows(backend="opencl")
    assert "clover, rusticl" in " ".join(report["not_tested"])


@pytest.mark.slow
def test_intels_runtime_compiles_once_in_each_run(tmp_path):
    env = {
        **vendors(tmp_path, "intel-cpu"),
        "LD_PRELOAD": str(BUILD / "fakes/libopencl_compiles.so"),
        "COMPILES": tmp_path / "compiles",
    }
    for runs in (1, 2):
        report = Report("--case", "gemm:70x70x70", "--backend", "opencl", env=env)
        (row,) = report["results"]
        assert row["status"] == "ok" and len(row["rounds"]) >= 5
        assert (tmp_path / "compiles").read_text() == "source\n" * runs


@pytest.mark.alone
@pytest.mark.slow
def test_llvmpipe_disguised_as_a_gpu_is_exposed(tmp_path):
    env = {
        **vendors(tmp_path, "rusticl"),
        "RUSTICL_ENABLE": "llvmpipe",
        "RUSTICL_DEVICE_TYPE": "gpu",
    }
    report = Report("--suite", "quick", "--backend", "opencl", "--expect", "gpu", env=env)
    assert report.outcome() == [1, "cpu-fallback", "expect-unmet", "timer-wrong"], report
    assert "CPU cores busy" in report.finding("cpu-fallback")["evidence"]
    assert report.rows(case="gemm:32x32x32", status="ok", runs_on="host")


@pytest.mark.slow
def test_llvmpipe_that_admits_to_being_a_cpu_is_no_fault(tmp_path):
    env = {**vendors(tmp_path, "rusticl"), "RUSTICL_ENABLE": "llvmpipe"}
    assert Report(*BRIEF, "--backend", "opencl", env=env).outcome() == [0, "timer-wrong"]


@pytest.mark.alone
def test_a_simulator_gets_the_smallest_case_and_is_exposed(tmp_path):
    report = Report("--suite", "quick", "--backend", "opencl", env=vendors(tmp_path, "oclgrind"))
    assert report.outcome()[:2] == [1, "cpu-fallback"], report
    assert [row["status"] for row in report["results"]] == ["ok", "too_slow", "too_slow"]


@pytest.mark.parametrize(
    "text, code, reason",
    [
        (
            "/gone/libvendor.so\n",
            "icd-library-missing",
            "/gone/libvendor.so: cannot open shared object file",
        ),
        ("libpocl.so.2\r\n", "icd-malformed", "libpocl.so.2\r: cannot open"),
        ("libpocl.so.2 \n", "icd-malformed", "libpocl.so.2 : cannot open"),
        ("\ufefflibpocl.so.2\n", "icd-malformed", "cannot open"),
        ("\n", "icd-malformed", "is empty"),
        ("", "icd-malformed", "is empty"),
        ("libm.so.6\n", "driver-error", "has no symbol clGetExtensionFunctionAddress"),
    ],
)
def test_a_broken_registration_is_a_fault_with_its_reason(tmp_path, text, code, reason):
    env = vendors(tmp_path, "pocl")
    (tmp_path / "vendors/broken.icd").write_bytes(text.encode())
    report = Report(*BRIEF, "--backend", "opencl", env=env)
    assert report.outcome() == [1, code]
    assert reason in report.finding(code)["evidence"]
    assert report.rows(driver="broken")[0]["findings"] == [code]
    assert report.statuses(driver="broken") == {"error"}
    assert report.statuses(driver="pocl") == {"ok"}


def test_a_driver_that_stalls_at_start_up_is_a_hang(tmp_path):
    env = {**vendors(tmp_path, "pocl"), "POCL_STARTUP_DELAY": "60"}
    report = Report(*BRIEF, "--timeout", "2", env=env)
    assert report.outcome() == [1, "opencl-driver-blocks-all"]
    assert report["findings"][0]["symptoms"][0]["code"] == "driver-hang"
    assert report.statuses(backend="cpu") == {"ok"}


def test_a_driver_registered_twice_is_listed_once(tmp_path):
    env = vendors(tmp_path, "pocl")
    (tmp_path / "vendors/again.icd").write_text((tmp_path / "vendors/pocl.icd").read_text())
    report = Report("devices", env=env)
    ids = [device["device_id"] for device in report["devices"]]
    assert ids == ["cpu:native:cpu", "opencl:pocl:cpu"]
    assert report.outcome() == [0, "icd-duplicate"]


def test_asking_for_opencl_without_a_device_is_a_fault(tmp_path):
    env = vendors(tmp_path, "rusticl")
    for option in (["--backend", "opencl"], ["--device", "opencl:0"]):
        report = Report(*option, env=env)
        assert report.outcome() == [1, "opencl-drivers-hidden"]
        assert report["findings"][0]["symptoms"][0]["code"] == "backend-no-device"
    short, whole = (flopcheck("devices", *more, env=env).stdout for more in ([], ["--verbose"]))
    assert "no device: the driver offers no device" in whole and "rusticl.icd" not in short


def test_a_driver_without_a_device_is_not_in_the_last_line_and_is_in_the_json(tmp_path):
    words, env = [*BRIEF, "--backend", "opencl"], vendors(tmp_path, "pocl", "rusticl")
    assert "rusticl" not in flopcheck(*words, env=env).stdout.splitlines()[-1]
    assert "rusticl (no device)" in Report(*words, env=env)["not_tested"]


def test_a_damaged_loader_is_a_fault(tmp_path):
    (tmp_path / "libOpenCL.so.1").write_text("cut off")
    report = Report(*BRIEF, env={**vendors(tmp_path), "LD_LIBRARY_PATH": str(tmp_path)})
    assert report.outcome() == [1, "driver-error"]
    assert "libOpenCL.so.1: file too short" in report["findings"][0]["evidence"]


def disguised_pocl(tmp_path, way):
    preload = str(BUILD / "fakes/libopencl_disguise.so")
    return {**vendors(tmp_path, "pocl"), "LD_PRELOAD": preload, "DISGUISE": way}


@pytest.mark.parametrize("way", ["khr", "nv"])
@pytest.mark.slow
def test_one_card_is_recognised_through_cuda_and_opencl(tmp_path, way):
    report = Report(*BRIEF, env={**disguised_pocl(tmp_path, way), **fake_gpu()})
    assert report.outcome() == [0] and "opencl:0 (same card)" in report["not_tested"]
    uuid = report["devices"][1]["hardware_id"]
    hardware_id = {"khr": uuid, "nv": "0000:3b:00.0"}[way]
    assert report.backend("opencl")["drivers"][0]["device_ids"] == [f"opencl:nvidia:{hardware_id}"]


def test_a_gpu_that_another_process_holds_is_no_fault(tmp_path):
    report = Report(*BRIEF, "--backend", "opencl", env=disguised_pocl(tmp_path, "busy"))
    assert report.outcome() == [3, "device-not-measured"]


@pytest.mark.parametrize("driver, limit_ms", [("rusticl", 2000), ("pocl", 0)])
def test_mesas_gpus_get_only_launches_that_the_kernel_allows(tmp_path, driver, limit_ms):
    env = {**vendors(tmp_path, driver), "RUSTICL_ENABLE": "llvmpipe", "LP_CL": 1}
    saved = flopcheck(
        "doctor", "--backend", "opencl", "--save", "-", env={**env, "RUSTICL_DEVICE_TYPE": "gpu"}
    )
    assert json.loads(saved.stdout)["devices"][0]["device"]["watchdog_ms"] == limit_ms
