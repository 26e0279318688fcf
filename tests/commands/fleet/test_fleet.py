"""`fleet`, on generated hosts."""

import pytest
from generated_runs import CASES, Device, Generator, cpu, write
from harness import Report, flopcheck

FEW = CASES[1:7]


def fleet(folder, count, change=None, day=0, seed=1, host_speeds=None, kernels=None, **run):
    """`change` gets each host's number and devices."""
    generator = Generator(seed + day, cases=FEW, kernels=kernels)
    for index in range(count):
        devices = [cpu(), Device(f"GPU-{index}")]
        if change:
            change(index, devices)
        speed = (host_speeds or {}).get(index, 1)
        write(folder / f"n{index}.csv", [generator.run(f"n{index}", day, devices, speed, **run)])
    return folder


def of_card(hosts, **settings):
    return lambda index, devices: vars(devices[1]).update(settings if index in hosts else {})


def named(report):
    return {
        host["host"]: host["standing"] for host in report["hosts"] if host["standing"] != "healthy"
    }


@pytest.mark.parametrize("count", [2, 3, 7, 60])
def test_like_hosts_are_healthy_and_one_slow_card_is_named(tmp_path, count):
    assert Report("fleet", fleet(tmp_path / "well", count)).outcome() == [0]
    report = Report("fleet", fleet(tmp_path / "ill", count, of_card({1}, speed=0.8)))
    assert report.outcome() == [1, "slower-than-like"] and named(report) == {"n1": "slow"}
    (slow,) = [one for group in report["groups"] for one in group["devices"] if one["slow"]]
    assert slow["device_id"] == "cuda:nvidia:GPU-1"
    assert slow["ratio_to_like"] == pytest.approx(0.8, abs=0.04)


def test_a_card_that_one_build_gave_another_schedule_is_still_compared(tmp_path):
    hosts = fleet(tmp_path, 7, of_card({1}, speed=0.5, revision="k2"), kernels="k7")
    assert named(Report("fleet", hosts)) == {"n1": "slow"}


def test_half_of_a_fleet_can_be_slow(tmp_path):
    report = Report("fleet", fleet(tmp_path, 40, of_card(range(20), speed=0.7)))
    assert named(report) == {f"n{index}": "slow" for index in range(20)}


def test_one_slow_case_and_a_slow_cpu_are_found(tmp_path):
    change = of_card({2}, case_speeds={FEW[0]: 0.6})
    report = Report("fleet", fleet(tmp_path, 12, change, host_speeds={5: 0.4}))
    assert named(report) == {"n2": "slow", "n5": "slow"}
    assert FEW[0] in report["findings"][0]["evidence"] + report["findings"][1]["evidence"]


def test_other_models_and_other_kernels_are_not_compared(tmp_path):
    def change(index, devices):
        of_card({0, 1}, name="T4", speed=0.2)(index, devices)
        of_card({2}, revision="k0", speed=0.5)(index, devices)

    report = Report("fleet", fleet(tmp_path, 6, change))
    assert report.outcome() == [0] and len(report["groups"]) == 3


def test_a_fault_is_named_and_can_be_ignored(tmp_path):
    fleet(tmp_path, 4, of_card({3}, status="crashed"))
    report = Report("fleet", tmp_path)
    assert report.outcome() == [1, "host-faulty"] and named(report) == {"n3": "faulty"}
    text = flopcheck("fleet", tmp_path).stdout
    assert text.endswith("FAULT: host-faulty. Why: n3 has a fault.\n")
    assert Report("fleet", tmp_path, "--ignore", "now-failing").exit_code == 0


@pytest.mark.parametrize(
    "speed, cpu_share, slow",
    [(0.3, 1, True), (0.3, 0.3, False), (0.1, 0.8, True), (0.1, 0.4, True)],
)
def test_a_slow_copy_counts_unless_a_busy_host_explains_it(tmp_path, speed, cpu_share, slow):
    generator = Generator(cases=[*FEW, "upload:16"])
    cards = [Device(f"GPU-{index}") for index in range(7)]
    cards[1].case_speeds, cards[1].cpu_share = {"upload:16": speed}, cpu_share
    for index, card in enumerate(cards):
        write(tmp_path / f"n{index}.csv", [generator.run(f"n{index}", 0, [card])])
    assert Report("fleet", tmp_path).outcome() == ([1, "slower-than-like"] if slow else [0])


@pytest.mark.parametrize("hosts", [2, 7, 20])
@pytest.mark.parametrize("speed, outcome", [(1, [0]), (0.3, [1, "slower-than-like"])])
def test_no_card_is_held_to_a_speed_that_none_has_reached(tmp_path, hosts, speed, outcome):
    generator = Generator(cases=[*FEW, "upload:16"])
    cards = [Device(f"GPU-{index}") for index in range(hosts)]
    cards[0].case_speeds = {"upload:16": speed}
    for card in cards[1:]:
        card.cpu_share = 0.2  # The GPU went on copying meanwhile.
    for index, card in enumerate(cards):
        write(tmp_path / f"n{index}.csv", [generator.run(f"n{index}", 0, [card])])
    assert Report("fleet", tmp_path).outcome() == outcome


def test_busy_hosts_and_a_lone_host_are_inconclusive(tmp_path):
    busy = Report("fleet", fleet(tmp_path / "busy", 2, cpu_share=0.5))
    assert busy.outcome() == [3, "host-undecided", "host-undecided"]
    assert Report("fleet", fleet(tmp_path / "one", 1)).outcome() == [3, "no-like-hardware"]


def test_a_baseline_shows_a_loss_that_all_share(tmp_path):
    before = fleet(tmp_path / "before", 20)
    after = fleet(tmp_path / "after", 20, of_card(range(20), speed=0.92, version="580.1"), day=1)
    assert Report("fleet", after).outcome() == [0]
    report = Report("fleet", after, "--baseline", before)
    assert report.outcome() == [1, "fleet-regression"] and len(named(report)) == 20
    assert "580.1" in report.words("fleet-regression")
    same = fleet(tmp_path / "same", 20, day=2)
    assert Report("fleet", same, "--baseline", before).outcome() == [0]


@pytest.mark.parametrize("count", [1, 20])
def test_a_baseline_shows_one_hosts_loss_and_a_vanished_card(tmp_path, count):
    before = fleet(tmp_path / "before", count, of_card({0}, speed=1.2))
    report = Report("fleet", fleet(tmp_path / "after", count, day=1), "--baseline", before)
    assert report.outcome() == [1, "regression"] and named(report) == {"n0": "slow"}
    lost = fleet(tmp_path / "lost", count, lambda index, own: index == 0 and own.pop(), day=1)
    assert "device-vanished" in Report("fleet", lost, "--baseline", before).words("host-faulty")


def test_missing_hosts(tmp_path):
    fleet(tmp_path, 3)
    (tmp_path / "hosts").write_text("# rack 1\r\nn0.example.org\r\nN1, n2\r\nn3 # new\r\n")
    report = Report("fleet", tmp_path, "--hosts", tmp_path / "hosts")
    assert report.outcome() == [1, "host-missing"] and named(report) == {"n3": "missing"}
    (tmp_path / "hosts").write_text("n[0-3]\n")
    assert "scontrol" in flopcheck("fleet", tmp_path, "--hosts", tmp_path / "hosts").stderr


@pytest.mark.parametrize(
    "expected, behind",
    [("580", [2]), ("nvidia=580.65", [2]), ("58", [0, 1, 2]), ("570", [0, 1]), ("pocl=3", [])],
)
def test_drivers(tmp_path, expected, behind):
    fleet(tmp_path, 3, of_card({0, 1}, version="580.65.06"))
    assert Report("fleet", tmp_path).outcome() == [0, "driver-differs"]
    report = Report("fleet", tmp_path, "--expect-driver", expected)
    left = [host for host, standing in named(report).items() if standing == "left_behind"]
    assert left == [f"n{index}" for index in behind] and report.exit_code == bool(behind)
    assert ("driver-left-behind" in report.outcome()) == bool(behind)


def test_a_host_with_fewer_cards_or_an_old_run_is_named(tmp_path):
    fleet(tmp_path, 1)
    fleet(tmp_path / "new", 6, lambda index, own: index != 1 and own.append(Device("b")), day=30)
    (tmp_path / "new/n0.csv").unlink()
    codes = {host["host"]: host["findings"] for host in Report("fleet", tmp_path)["hosts"]}
    assert "run-stale" in codes["n0"] and codes["n2"] == []
    (tmp_path / "n0.csv").unlink()
    assert Report("fleet", tmp_path).outcome() == [3, "fewer-devices"]


def test_a_damaged_file_in_a_folder_does_not_hide_the_others(tmp_path):
    fleet(tmp_path, 4, of_card({3}, speed=0.5))
    cut = tmp_path / "n0.csv"
    cut.write_bytes(cut.read_bytes()[:5000])
    report = Report("fleet", tmp_path)
    assert report.outcome() == [1, "slower-than-like", "file-unreadable"]
    assert "n0.csv" in report.words("file-unreadable") and len(report["hosts"]) == 3
    assert flopcheck("fleet", *tmp_path.glob("*.csv")).returncode == 2


def test_one_file_in_any_order_gives_what_the_folder_does(tmp_path):
    folder = fleet(tmp_path / "hosts", 330, of_card({7}, speed=0.7))
    rows = [row for file in folder.iterdir() for row in file.read_text().splitlines(True)[1:]]
    assert len(rows) > 4000, "more than one batch"
    write(tmp_path / "all.csv", sorted(rows, key=lambda row: row[::-1]) + rows[:30])
    assert Report("fleet", tmp_path / "all.csv")["hosts"] == Report("fleet", folder)["hosts"]


def test_two_copies_of_a_run_that_differ_in_one_row_are_refused(tmp_path):
    def copy(name, speed):
        card = Device()
        card.case_speeds[FEW[3]] = speed
        return write(tmp_path / name, [Generator(cases=FEW).run("n0", 0, [cpu(), card])])

    assert Report("fleet", copy("a.csv", 1), copy("b.csv", 1)).outcome() == [3, "no-like-hardware"]
    refused = flopcheck("fleet", copy("a.csv", 1), copy("b.csv", 0.99))
    assert refused.returncode == 2
    assert f"another result elsewhere for cuda:nvidia:GPU-0 {FEW[3]}" in refused.stderr


def test_a_slow_majority_and_a_baseline_of_other_hosts_are_not_healthy(tmp_path):
    split = fleet(tmp_path / "split", 5, of_card({0, 1, 2}, speed=0.5))
    assert Report("fleet", split).outcome() == [3, "group-split"]
    later = fleet(tmp_path / "later", 3, day=1)
    earlier = fleet(tmp_path / "earlier", 3)
    assert Report("fleet", earlier, "--baseline", later).outcome() == [3, "no-baseline"]


def test_a_card_whose_large_cases_became_too_slow_is_slow(tmp_path):
    report = Report("fleet", fleet(tmp_path, 4, of_card({1}, too_slow=FEW[1:])))
    assert report.outcome() == [1, "slower-than-like"] and named(report) == {"n1": "slow"}


@pytest.mark.parametrize("expected", ["580", "nvidia=580"])
def test_an_upgrade_that_broke_every_card_is_a_fault(tmp_path, expected):
    fleet(tmp_path, 2, of_card({0, 1}, status="error"))
    report = Report("fleet", tmp_path, "--expect-driver", expected)
    assert report.outcome() == [1, "host-faulty", "host-faulty"]


@pytest.mark.parametrize(
    "days, outcome", [(6, [0]), (8, [3, "run-stale"]), (400, [3, "run-stale"])]
)
def test_a_host_that_has_fallen_silent_is_not_healthy(tmp_path, days, outcome):
    fleet(tmp_path, 4, day=days)
    write(tmp_path / "n0.csv", [Generator(cases=FEW).run("n0", 0, [cpu(), Device()])])
    report = Report("fleet", tmp_path)
    assert report.outcome() == outcome
    assert list(named(report)) == (["n0"] if days > 7 else [])
