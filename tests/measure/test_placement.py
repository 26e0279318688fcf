"""`on_device` needs evidence. scripts/calibrate repeats these many times, and under a CPU quota."""

import pytest
from harness import BUILD, Report, busy_host, fake_gpu, vendors

pytestmark = [pytest.mark.slow, pytest.mark.alone]


@pytest.fixture(params=["llvmpipe", "pocl"])
def impostor(request, tmp_path):
    if request.param == "pocl":
        disguise = {"LD_PRELOAD": BUILD / "fakes/libopencl_disguise.so", "DISGUISE": "khr"}
        return {**vendors(tmp_path, "pocl"), **disguise}
    posing = {"RUSTICL_ENABLE": "llvmpipe", "RUSTICL_DEVICE_TYPE": "gpu"}
    return {**vendors(tmp_path, "rusticl"), **posing}


def test_a_software_gpu_is_refuted_and_is_never_proven_when_it_is_starved(impostor):
    report = Report("doctor", "--backend", "opencl", env=impostor)
    assert (report.exit_code, report.claims("refuted")) == (1, ["on_device"])
    with busy_host():
        report = Report("doctor", "--backend", "opencl", env=impostor, under=["nice", "-n", "5"])
    assert report.exit_code in (1, 3) and "on_device" not in report.claims("proven")


def test_a_gpu_is_proven_under_nice_on_a_busy_host():
    with busy_host():
        report = Report("doctor", "--backend", "cuda", env=fake_gpu(), under=["nice"])
    assert "on_device" in report.claims("proven") and report.exit_code != 1, report


def test_a_slow_gpu_whose_driver_spins_is_proven():
    report = Report("doctor", "--backend", "cuda", "--expect", "gpu", env=fake_gpu(spin=1))
    assert report.outcome() == [0] and "on_device" in report.claims("proven")
