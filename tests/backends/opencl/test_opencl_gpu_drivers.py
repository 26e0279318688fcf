"""AMD's, NVIDIA's and Intel's real drivers on Mesa's drm-shim, which runs nothing."""

import contextlib

import pytest
from compilers.drivers import MESA, Card
from harness import FLOPCHECK, Report, busy_host, execute, need_path

pytestmark = pytest.mark.slow


def done_on(card, *arguments):
    need_path(MESA.parent / ".recipe")
    unhidden = {"SLURM_JOB_ID": None, "GPU_DEVICE_ORDINAL": None, "ZE_AFFINITY_MASK": None}
    # The shims tell of each request that they do not know.
    quiet = ["sh", "-c", '"$@" 2>/dev/null', "sh"]
    return execute([*quiet, *card.prefix(), FLOPCHECK, *arguments], unhidden)


def on(card, *arguments):
    return Report.of(done_on(card, *arguments, "--json"))


def listed(card):
    devices = on(card, "devices")["devices"]
    (device,) = [one for one in devices if one["backend"] == card.backend]
    return device


# The units and their lanes are AMD's own figures, and the clock is the one that the shim gives.
@pytest.mark.parametrize(
    "chip, units, lanes, mhz",
    [
        ("polaris10", 36, 64, 1360),
        ("vega20", 60, 64, 1700),
        ("navi21", 60, 64, 2475),
        ("navi31", 96, 128, 2371),
        ("phoenix", 12, 128, 2700),
        ("strix1", 16, 128, 2900),
        ("gfx1201", 64, 128, 2460),
    ],
)
def test_an_amd_card_is_one_card_under_both_apis_and_is_rated_rightly(chip, units, lanes, mhz):
    vulkan, opencl = (listed(Card(driver, chip)) for driver in ("radv", "rusticl"))
    assert (vulkan["driver"], opencl["driver"]) == ("radv", "rusticl")
    assert vulkan["hardware_id"] == opencl["hardware_id"] == "0000:04:00.0"
    assert vulkan["compute_units"] == opencl["compute_units"] == units
    peak = 2e-3 * lanes * units * mhz
    assert opencl["rated_gflops"] == pytest.approx(peak, rel=1e-4)


@pytest.mark.parametrize(
    "driver, chip, name",
    [
        ("nvk", "172", "NVK"),
        ("anv", "dg2", "Arc"),
        ("anv", "bmg", "BMG"),
        ("intel-gpu", "tgl", "Intel"),
    ],
)
def test_a_card_whose_driver_tells_too_little_gets_no_rating(driver, chip, name):
    device = listed(Card(driver, chip))
    assert (device["driver"], device["device_type"]) == (driver, "gpu")
    assert name in device["device_name"]
    assert (device["architecture"], device["rated_gflops"]) == ("", None)


@pytest.mark.parametrize("host", [contextlib.nullcontext, busy_host], ids=["idle", "busy"])
@pytest.mark.parametrize(
    "driver, chip", [("radv", "navi21"), ("nvk", "172"), ("anv", "dg2"), ("rusticl", "navi31")]
)
def test_a_card_that_computes_nothing_is_a_fault_and_the_cpu_is_not_blamed(driver, chip, host):
    card = Card(driver, chip)
    with host():
        report = on(card, "--suite=quick", f"--backend={card.backend}")
    # rusticl's lost copies may bring back what its buffers held before.
    stale = ["wrong-result"] if driver == "rusticl" else []
    assert [one for one in report.outcome() if one not in stale] == [1, "no-work"]
    assert "ok" not in report.statuses()


def test_a_lost_copy_does_not_return_what_was_uploaded():
    report = on(Card("radv", "navi21"), "--suite=quick", "--backend=vulkan", "--case=download:1")
    assert report.statuses(workload="download") == {"wrong_result"}


@pytest.mark.parametrize("command", [["burn", "--duration=1"], ["pick"]])
def test_no_command_accepts_such_a_card(command):
    assert done_on(Card("radv", "navi21"), *command, "--backend=vulkan").returncode == 1


def test_intels_driver_never_ends_a_launch_and_that_is_a_hang():
    report = on(Card("intel-gpu", "tgl"), "--suite=quick", "--backend=opencl", "--timeout=8")
    assert report.outcome() == [1, "driver-hang"]
