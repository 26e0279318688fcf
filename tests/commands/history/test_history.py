"""`history`, on generated logs."""

import pytest
from generated_runs import CASES, Device, Generator, cpu, write
from harness import Report, flopcheck

FEW = CASES[1:5]


def log(path, days, changes=None, device=None, host="node", cases=FEW, **noise):
    """`changes` has, by day, what is set on the device from then on."""
    generator, device = Generator(cases=cases, **noise), device or Device()

    def runs():
        for day in range(days):
            vars(device).update((changes or {}).get(day, {}))
            devices = [cpu()] if device.status == "gone" else [device]
            yield generator.run(host.format(day), day, devices)

    return write(path / "log.csv", runs())


def steps(report):
    return [(step["timestamp"][5:10], step["kind"], step["lasts"]) for step in report["steps"]]


@pytest.mark.parametrize("seed, noise", [(1, 0.01), (2, 0.04), (3, 0.15)])
def test_noise_stalls_and_new_drivers_are_no_steps(tmp_path, seed, noise):
    drivers = {day: {"version": f"{day}.0"} for day in range(0, 200, 30)}
    report = Report("history", log(tmp_path, 200, drivers, seed=seed, noise=noise, stalls=0.03))
    assert report.outcome() == [0] and report["steps"] == []


@pytest.mark.parametrize("days, day", [(6, 3), (40, 20), (300, 27)])
@pytest.mark.parametrize("device", [Device, cpu])
def test_a_step_is_dated_and_its_driver_named(tmp_path, days, day, device):
    file = log(tmp_path, days, {day: {"speed": 0.85, "version": "580.65"}}, device())
    report = Report("history", file)
    assert report.outcome() == [1, "lasting-step"]
    assert steps(report) == [(f"01-{day + 1:02}", "slower", True)]
    (step,) = report["steps"]
    assert step["ratio"] == pytest.approx(0.85, abs=0.03) and len(step["series"]) == len(FEW)
    assert step["changes"] == [{"what": "driver", "before": device().version, "after": "580.65"}]
    assert "-> 580.65" in flopcheck("history", file).stdout
    assert Report("history", file, "--since", "2021-01-31").outcome() == [0]
    assert Report("history", file, "--threshold", "25").outcome() == [0]


def copies_at(speed, cpu_share):
    return {"case_speeds": {"upload:16": speed}, "cpu_share": cpu_share}


@pytest.mark.parametrize(
    "before, after, outcome",
    [
        (copies_at(1, 1), copies_at(0.3, 0.3), [0]),
        (copies_at(1, 0.3), copies_at(1, 1), [0]),
        (copies_at(1, 1), copies_at(0.3, 1), [1, "lasting-step"]),
        (copies_at(0.5, 0.5), copies_at(0.05, 0.5), [1, "lasting-step"]),
        ({"status": "error"}, {"status": "ok", **copies_at(0.3, 0.3)}, [0]),
    ],
)
def test_slower_copies_are_a_step_unless_a_busy_host_explains_them(
    tmp_path, before, after, outcome
):
    file = log(tmp_path, 30, {0: before, 15: after}, cases=[*FEW, "upload:16"])
    assert Report("history", file).outcome() == outcome


def test_a_short_dip_that_was_made_good_is_listed_and_is_no_fault(tmp_path):
    report = Report("history", log(tmp_path, 300, {100: {"speed": 0.8}, 105: {"speed": 1}}))
    assert steps(report) == [("04-11", "slower", False), ("04-16", "faster", False)]
    assert report.outcome() == [0]


def test_a_loss_that_was_half_made_good_lasts(tmp_path):
    report = Report("history", log(tmp_path, 60, {20: {"speed": 0.6}, 40: {"speed": 0.8}}))
    assert steps(report) == [("01-21", "slower", True), ("02-10", "faster", False)]


def test_one_case_can_step_alone(tmp_path):
    report = Report("history", log(tmp_path, 40, {20: {"case_speeds": {FEW[1]: 0.8}}}))
    assert [[one["case"] for one in step["series"]] for step in report["steps"]] == [[FEW[1]]]


def test_new_kernels_are_no_step(tmp_path):
    report = Report("history", log(tmp_path, 40, {20: {"speed": 0.5, "revision": "k2"}}))
    assert report.outcome() == [0] and report["steps"] == []


def test_a_host_that_slows_as_a_whole_is_a_step_of_its_control(tmp_path):
    made = Generator(cases=FEW)
    runs = [made.run("node", day, [cpu()], 1 if day < 20 else 0.5) for day in range(40)]
    report = Report("history", write(tmp_path / "log.csv", runs))
    assert [step["device_id"] for step in report["steps"]] == ["host"] and report.exit_code == 1


def test_failing_and_vanishing(tmp_path):
    crash = {10: {"status": "crashed", "version": "580"}, 12: {"status": "ok"}}
    report = Report("history", log(tmp_path, 20, crash))
    assert steps(report) == [("01-11", "failing", False), ("01-13", "recovered", False)]
    assert report.outcome() == [0]
    assert Report("history", log(tmp_path, 12, crash)).outcome() == [1, "lasting-step"]
    gone = Report("history", log(tmp_path, 30, {10: {"status": "gone"}}))
    assert gone.outcome() == [1, "device-vanished"]


def test_too_short_unless_containers_are_matched_by_model(tmp_path):
    assert Report("history", log(tmp_path, 5)).outcome() == [3, "history-too-short"]
    changes = {day: {"hardware": f"GPU-{day}", "speed": 0.8 ** (day > 9)} for day in range(20)}
    file = log(tmp_path, 20, changes, host="job{}")
    assert Report("history", file).outcome() == [3, "history-too-short"]
    assert steps(Report("history", file, "--match", "model")) == [("01-11", "slower", True)]


def test_no_loss_is_forgotten(tmp_path):
    def outcome(changes, *options):
        return Report("history", log(tmp_path, 17, changes), *options).outcome()

    assert outcome({8: {"too_slow": FEW[1:]}}) == [1, "lasting-step"]
    assert outcome({0: {"too_slow": FEW[1:]}}) == [0]
    assert outcome({8: {"speed": 0.5}, 16: {"revision": "k2"}}) == [1, "lasting-step"]
    assert outcome({16: {"status": "error"}}, "--ignore=lasting-step") == [1, "now-failing"]
    assert outcome({12: {"too_slow": FEW}}, "--ignore=lasting-step") == [3, "host-undecided"]


def test_the_cards_of_one_run_are_no_history(tmp_path):
    cards = [Device(f"GPU-{index}", speed=0.8 ** (index > 3)) for index in range(8)]
    file = write(tmp_path / "one.csv", [Generator(cases=FEW).run("node", 0, cards)])
    assert Report("history", file, "--match=model").outcome() == [3, "history-too-short"]


def test_a_schedule_that_the_machine_forced_on_one_build_is_a_step(tmp_path):
    file = log(tmp_path, 20, {10: {"speed": 0.5, "revision": "k2"}}, kernels="k7")
    assert Report("history", file).outcome() == [1, "lasting-step"]
