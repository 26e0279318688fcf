"""AMD's and Intel's real OpenCL drivers on Mesa's drm-shim, which runs nothing."""

import pytest
from compilers.drivers import intel_opencl, rusticl
from gpu_drivers import (
    RADEONS,
    RADEON_ADDRESS,
    assert_no_work,
    assert_not_rated,
    listed_device,
    report_on,
)

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("chip, units, lanes, mhz", RADEONS)
def test_an_amd_card_is_known_by_its_address_and_is_rated_rightly(chip, units, lanes, mhz):
    device = listed_device(rusticl(chip))
    assert (device["driver"], device["hardware_id"]) == ("rusticl", RADEON_ADDRESS)
    assert device["compute_units"] == units
    assert device["rated_gflops"] == pytest.approx(2e-3 * lanes * units * mhz, rel=1e-4)


def test_a_card_whose_driver_tells_too_little_gets_no_rating():
    assert_not_rated(intel_opencl("tgl"), "intel-gpu", "Intel")


@pytest.mark.parametrize("host", ["idle", "busy"])
def test_a_card_that_computes_nothing_is_a_fault_and_the_cpu_is_not_blamed(host):
    # rusticl's lost copies may bring back what its buffers held before.
    assert_no_work(rusticl("navi31"), host, "--ignore=wrong-result")


def test_intels_driver_never_ends_a_launch_and_that_is_a_hang():
    report = report_on(intel_opencl("tgl"), "--suite=quick", "--backend=opencl", "--timeout=8")
    assert report.outcome() == [1, "driver-hang"]
