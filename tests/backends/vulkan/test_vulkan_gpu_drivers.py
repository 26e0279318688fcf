"""RADV, NVK and ANV on Mesa's drm-shim: they describe a card and compile, and run nothing."""

import pytest
from gpu_drivers import (
    GEMM,
    RADEONS,
    RADEON_ADDRESS,
    assert_every_kernel_compiles,
    assert_no_work,
    assert_not_rated,
    assert_tight_kernels,
    done_on,
    listed_device,
    need_drivers,
    report_on,
)
from vulkan_targets import TARGETS, card

pytestmark = pytest.mark.slow

# The aim is 0.85. docs/performance.md says why ANV stays under it.
LEAST_GEMM_SHARE = {"radv": 0.85, "nvk": 0.85, "anv": 0.71}
# For AMD's GPUs, Mesa splits every load from local memory into halves.
WIDEST_LOCAL_BITS = {"radv": 64, "nvk": 128, "anv": 128}


@pytest.fixture(autouse=True)
def drivers():
    need_drivers()


@pytest.mark.parametrize("chip, units", [radeon[:2] for radeon in RADEONS])
def test_an_amd_card_has_the_address_and_the_units_that_it_has_under_opencl(chip, units):
    device = listed_device(card("radv", chip))
    assert (device["driver"], device["hardware_id"]) == ("radv", RADEON_ADDRESS)
    assert device["compute_units"] == units


@pytest.mark.parametrize(
    "driver, chip, name", [("nvk", "172", "NVK"), ("anv", "dg2", "Arc"), ("anv", "bmg", "BMG")]
)
def test_a_card_whose_driver_tells_too_little_gets_no_rating(driver, chip, name):
    assert_not_rated(card(driver, chip), driver, name)


@pytest.mark.parametrize("host", ["idle", "busy"])
@pytest.mark.parametrize("driver, chip", [("radv", "navi21"), ("nvk", "172"), ("anv", "dg2")])
def test_a_card_that_computes_nothing_is_a_fault_and_the_cpu_is_not_blamed(driver, chip, host):
    assert_no_work(card(driver, chip), host)


def test_a_lost_copy_does_not_return_what_was_uploaded():
    words = ["--suite=quick", "--backend=vulkan", "--case=download:1"]
    report = report_on(card("radv", "navi21"), *words)
    assert report.statuses(workload="download") == {"wrong_result"}


@pytest.mark.parametrize("command", [["burn", "--duration=1"], ["pick"]])
def test_no_command_accepts_a_card_that_computes_nothing(command):
    assert done_on(card("radv", "navi21"), *command, "--backend=vulkan").returncode == 1


@pytest.mark.kernels
@pytest.mark.all_cpus
@pytest.mark.parametrize("name", TARGETS)
def test_the_chosen_kernels_spill_nothing_and_their_loops_are_tight(name):
    driver = name.split("/")[0]
    assert_tight_kernels(TARGETS[name], LEAST_GEMM_SHARE[driver], WIDEST_LOCAL_BITS[driver])


@pytest.mark.kernels
@pytest.mark.all_cpus
@pytest.mark.parametrize("name", ["anv/arc-a", "anv/arc-b"])
def test_a_schedule_that_spills_gives_way_to_a_smaller_one(name):
    large = "tiled-128x128/gemm_tiled"
    assert TARGETS[name].compile([large])[large].spills > 100
    assert TARGETS[name].choose([GEMM]) == ["tiled-64x64/gemm_tiled"]
    assert TARGETS["radv/rdna3"].choose([GEMM]) == [large]


@pytest.mark.kernels
@pytest.mark.all_cpus
@pytest.mark.parametrize("name", TARGETS)
def test_every_kernel_compiles(name):
    assert_every_kernel_compiles(TARGETS[name], has_f64=name != "anv/arc-a")
