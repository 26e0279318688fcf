"""The floor of each family, and the causes that a card's clock shows."""

import pytest
from harness import fake_gpu
from made_up_machine import ADDRESS, AMD, INTEL, NVIDIA
from saved_facts import Facts, row

# The vendor, the driver, the architecture, and the lanes of one of the driver's units.
FAMILIES = {
    0.70: (NVIDIA, "nvidia", "sm_86", 128),
    0.45: (NVIDIA, "nvidia", "sm_35", 192),
    0.65: (AMD, "amd", "gfx906", 64),
    0.35: (AMD, "amd", "gfx1100", 256),
    0.68: (INTEL, "intel-gpu", "xe_20.1", 16),
    0.48: (INTEL, "intel-gpu", "xe_12.55", 8),
}


def card(share, family=FAMILIES[0.70], host=None, **readings):
    """At a reported 1500 MHz, idle and empty before the test."""
    vendor, driver, architecture, lanes = family
    facts = Facts().on_bus(vendor, ADDRESS, busy_percent=0)
    facts.machine["host"].update(host or {})
    if vendor == NVIDIA:
        facts.nvidia_card(ADDRESS, busy_percent=0, used_bytes=0)
    rate = share * 2 * lanes * 40 * 1.5
    rows = [row("gemm", [2048] * 3, rate), row("fma", [65536], rate, readings)]
    claims = {"architecture": architecture, "compute_units": 40, "clock_khz": 1500000}
    backend = "cuda" if vendor == NVIDIA else "opencl"
    facts.device(backend, driver, rows, vendor_id=vendor, pci_address=ADDRESS, **claims)
    return facts.judge()


@pytest.mark.parametrize("floor", FAMILIES)
def test_each_family_has_its_floor(floor):
    healthy, slow, broken = (card(it, FAMILIES[floor]) for it in (floor + 0.01, floor - 0.01, 0.12))
    assert healthy.outcome() == [0] and "full_speed" in healthy.claims("proven")
    assert slow.outcome() == [3, "below-rating"] and slow.claims("doubted") == ["full_speed"]
    assert broken.outcome() == [1, "below-rating"] and broken.claims("refuted") == ["full_speed"]


CAPPED = {"clock_mhz": 855, "max_clock_mhz": 1500, "throttle_reasons": "power-cap"}
DEFAULT = {"power_w": 69, "power_limit_w": 70, "default_power_limit_w": 70}


@pytest.mark.parametrize(
    "share, readings, exit_code, words",
    [
        (0.56, {**CAPPED, **DEFAULT}, 0, ""),
        (0.56, CAPPED, 0, ""),
        (0.44, {**CAPPED, **DEFAULT, "clock_mhz": 675}, 0, ""),
        (0.28, {**CAPPED, **DEFAULT}, 1, "49% for each cycle"),
        (0.56, {**CAPPED, **DEFAULT, "default_power_limit_w": 250}, 3, "the default is 250 W"),
        (0.33, {**CAPPED, "clock_mhz": 500, "throttle_reasons": "application-clocks"}, 3, "locked"),
        # Boost hides half of a loss.
        (0.72, {"clock_mhz": 2100, "max_clock_mhz": 2100}, 3, "51% for each cycle"),
    ],
)
def test_the_clock_is_judged_apart(share, readings, exit_code, words):
    report = card(share, **readings)
    assert report.exit_code == exit_code and words in repr(report)


def test_a_battery_is_named_as_the_cause_and_is_no_fault():
    report = card(0.3, host={"on_battery": True})
    assert report.exit_code == 3 and "plug the machine in" in report.words("below-rating")
    assert card(0.9, host={"on_battery": True}).outcome() == [0]


@pytest.mark.parametrize(
    "supply, online, named", [("BAT0", 0, True), ("BAT0", 1, False), ("mouse", 0, False)]
)
@pytest.mark.slow
def test_the_battery_is_read(machine, supply, online, named):
    folder = "/sys/class/power_supply"
    machine.file(f"{folder}/AC/type", "Mains\n").file(f"{folder}/AC/online", f"{online}\n")
    machine.file(f"{folder}/{supply}/type", "Battery\n")
    machine.file(f"{folder}/{supply}/status", "Discharging\n")
    machine.file(f"{folder}/{supply}/scope", "Device\n" if supply == "mouse" else "System\n")
    report = machine.doctor("--backend", "cuda", **fake_gpu(clock_mhz=3.906))
    assert ("battery" in report.words("below-rating")) == named


def test_a_card_that_is_seen_to_be_shared_is_untested():
    report = card(0.2, other_processes=1)
    assert report.outcome() == [0, "below-rating"] and "full_speed" in report.claims("untested")
    assert report.finding("below-rating")["claim"] is None
