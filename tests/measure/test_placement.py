"""`on_device` needs evidence. scripts/calibrate repeats these many times, and under a CPU quota."""

import json

import pytest
from harness import BUILD, Report, busy_cpu, busy_host, fake_gpu, faulty, vendors
from saved_facts import Facts


@pytest.fixture(params=["llvmpipe", "pocl"])
def impostor(request, tmp_path):
    if request.param == "pocl":
        disguise = {"LD_PRELOAD": BUILD / "fakes/libopencl_disguise.so", "DISGUISE": "khr"}
        return {**vendors(tmp_path, "pocl"), **disguise}
    posing = {"RUSTICL_ENABLE": "llvmpipe", "RUSTICL_DEVICE_TYPE": "gpu"}
    return {**vendors(tmp_path, "rusticl"), **posing}


@pytest.mark.slow
@pytest.mark.alone
def test_a_software_gpu_is_refuted(impostor):
    report = Report("doctor", "--backend", "opencl", env=impostor)
    assert (report.exit_code, report.claims("refuted")) == (1, ["on_device"])


@pytest.mark.slow
def test_a_starved_software_gpu_is_never_proven(impostor, tmp_path):
    """The next test has the verdicts that its readings can lead to."""
    saved = tmp_path / "facts.json"
    with busy_cpu() as confined:
        under = [*confined, "nice", "-n", "5"]
        report = Report("doctor", "--backend=opencl", "--save", saved, env=impostor, under=under)
    assert json.loads(saved.read_text())["devices"][0]["signals"]["cpu_available"] < 0.8
    assert "on_device" not in report.claims("proven") + report.claims("untested")


@pytest.mark.parametrize(
    "runs_on, outcome, standing",
    [
        ("device", [0], "proven"),
        ("host", [1, "cpu-fallback", "expect-unmet"], "refuted"),
        ("unknown", [3, "placement-unknown", "expect-unknown"], "doubted"),
    ],
)
def test_the_place_of_the_work_decides_the_verdict(runs_on, outcome, standing):
    facts = Facts().h100()
    facts.document["devices"][-1]["runs_on"] = runs_on
    report = facts.judge("--expect", "gpu")
    assert report.outcome() == outcome and "on_device" in report.claims(standing)


@pytest.mark.alone
def test_a_cpu_that_claims_to_be_a_gpu_is_caught_by_the_doctor_whatever_its_name():
    for name in ("NVIDIA H100 80GB HBM3", "llvmpipe"):
        report = Report("doctor", "--backend", "faulty", env=faulty("claims-gpu", FAULT_NAME=name))
        assert report.outcome() == [1, "cpu-fallback"]


@pytest.mark.slow
@pytest.mark.alone
def test_a_gpu_is_proven_under_nice_on_a_busy_host():
    with busy_host():
        report = Report("doctor", "--backend", "cuda", env=fake_gpu(), under=["nice"])
    assert report.outcome() == [0] and "on_device" in report.claims("proven"), report


@pytest.mark.slow
@pytest.mark.alone
def test_a_slow_gpu_whose_driver_spins_is_proven():
    report = Report("doctor", "--backend", "cuda", "--expect", "gpu", env=fake_gpu(spin=1))
    assert report.outcome() == [0] and "on_device" in report.claims("proven")
