"""Heat and Xids, as NVIDIA and AMD define them. The machine has no kernel log."""

import pytest
from harness import Report, fake_gpu
from made_up_machine import AMD

SMALL = {"memory_mib": 32, "free_mib": 20, "gflops": 1}
# As NVIDIA says it will be from Ada on.
ONLY_MARGINS = "nvmlDeviceGetTemperatureThreshold=3"


def burn(machine, duration=1.5):
    return machine.report("burn", "--backend", "cuda", "--duration", duration)


@pytest.mark.parametrize(
    "settings, outcome",
    [
        ({"hot_c": 86}, [0]),
        ({"hot_c": 87}, [1, "gpu-throttled"]),
        ({"hot_c": 89}, [1, "gpu-overheated"]),
        ({"hot_c": 89, "fail": ONLY_MARGINS}, [1, "gpu-overheated"]),
        ({"hot_c": 60, "memory_c": 97}, [1, "gpu-overheated"]),
        ({"hot_c": 87, "devices": 75, "name": "Tesla T4"}, [0, "gpu-throttled"]),
        ({"hot_c": 87, "devices": 89, "name": "NVIDIA L40S"}, [1, "gpu-throttled"]),
        (
            {"hot_c": 88, "devices": 89, "name": "NVIDIA GeForce RTX 4070 Laptop GPU"},
            [0, "gpu-overheated"],
        ),
    ],
    ids=range(8),
)
@pytest.mark.slow
def test_a_data_centre_card_must_stay_within_its_working_temperature(machine, settings, outcome):
    report = burn(machine.card().module().cuda("nvml", hot_after_s=0.001, **SMALL, **settings))
    assert report.outcome() == outcome and "heat-not-watched" not in report.notes()


def test_the_margin_alone_stops_a_burn(machine):
    machine.card().module().cuda("nvml", hot_after_s=1, fail=ONLY_MARGINS, **SMALL)
    assert "stopped loading it" in burn(machine, 300).words("gpu-overheated")


@pytest.mark.parametrize(
    "hot_spot, emergency, falls, code",
    [(109, 115, 0, 0), (110, 115, 0, 0), (110, 115, 3, 1), (115, 115, 0, 1), (110, 0, 0, 1)],
)
@pytest.mark.slow
def test_a_radeon_may_work_at_its_critical_temperature(machine, hot_spot, emergency, falls, code):
    """The sensors go by the address, so the test driver's card can stand for it."""
    sensors = {"1_input": 70, "1_crit": 100, "1_emergency": 105, "2_input": hot_spot, "2_crit": 110}
    sensors.update({"2_emergency": emergency} if emergency else {})
    files = {f"hwmon/hwmon3/temp{name}": 1000 * value for name, value in sensors.items()}
    machine.card(AMD, driver="amdgpu", **files)
    machine.cuda(devices=86, fall_after_s=falls, count_from="write_pattern", **SMALL)
    report = burn(machine, 6 if falls else 1.5)
    found = [one["severity"] for one in report["findings"] if one["code"] == "gpu-overheated"]
    assert (report.exit_code, found) == (code, ["fail" if code else "warn"] * (hot_spot >= 110))


@pytest.mark.parametrize(
    "xid, outcome", [(None, [0]), (172, [1, "new-kernel-errors"]), (13, [0, "new-kernel-errors"])]
)
def test_an_xid_during_a_burn_is_seen_in_a_pod(machine, xid, outcome):
    events = {"xid": xid, "xid_after_s": 0.5} if xid else {}
    report = burn(machine.container().card().module().cuda("nvml", **SMALL, **events))
    assert report.outcome() == outcome and "through NVML" in report.words("kernel-log-unread")


def memory_rate(**settings):
    env = fake_gpu(memory_mib=64, free_mib=40, gflops=4, **settings)
    burnt = Report("burn", "--duration", 0.1, "--backend", "cuda", env=env)
    return burnt.rows(case="memory-test")[0]["value"]


@pytest.mark.slow
def test_a_late_wake_up_is_no_part_of_a_rate():
    """The test driver's clock is imagined, so these rates do not depend on the host."""

    def copy_rate(wake_us):
        env = fake_gpu(devices="90,90", wake_us=wake_us, memory_mib=64, free_mib=40, gflops=4)
        copies = Report("--suite", "quick", "--backend", "cuda", env=env)
        return copies.rows(case="peer-copy")[0]["value"]

    assert copy_rate(3000) == pytest.approx(copy_rate(0), rel=0.15)
    late = [memory_rate(wake_us=3000), memory_rate(wake_us=8000, late_every=3)]
    assert late == pytest.approx([memory_rate()] * 2, rel=0.15)


@pytest.mark.slow
def test_a_false_clock_does_not_flatter_the_memory():
    assert memory_rate(timer_share=0.001) < 1.15 * memory_rate()


@pytest.mark.slow
@pytest.mark.parametrize("bad_peer, first", [("", "unsupported"), ("0>1", "wrong_result")])
def test_a_false_clock_gives_peer_copies_no_speed_and_hides_no_fault(bad_peer, first):
    env = fake_gpu(devices="90,90", timer_share=0.001, bad_peer=bad_peer, gflops=4)
    # So fast a clock asks for gigabytes of copies, which the test driver makes on the host.
    report = Report("--suite", "quick", "--backend", "cuda", "--timeout", 300, env=env)
    rows = report.rows(case="peer-copy")
    assert [(row["status"], row["value"]) for row in rows] == [(first, None), ("unsupported", None)]
    assert "false times" in rows[1]["detail"]
