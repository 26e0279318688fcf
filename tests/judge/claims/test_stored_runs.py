"""What other runs, and other hosts, hold against the newest run."""

import pytest
from generated_runs import CASES, Device, Generator, write
from harness import BRIEF, Report, fake_gpu, flopcheck

MADE = {"cases": CASES[1:4]}
FAR_FUTURE = 40000  # Days.


def headline(*arguments):
    return flopcheck("report", *arguments, "-o", "-").stdout.split("<h1>")[1].split(".")[0]


@pytest.mark.slow
def test_a_burns_fault_counts_until_a_later_burn_clears_it(tmp_path):
    log = tmp_path / "log.csv"
    cards = {"devices": "90,90", "memory_mib": 24, "free_mib": 22, "gflops": 1}

    def add(*command, **faults):
        options = ["--backend", "cuda", "--csv", log, "--append", "--ignore", "twin-slower"]
        return Report(*command, *options, env=fake_gpu(**cards, **faults)).exit_code

    def readers():
        winner = Report("pick", "--from", log)["winners"][0][-1]
        faulty = Report("fleet", log).exit_code == 1
        return winner, "bad-memory" in Report("compare", log, log).outcome(), faulty

    burn = ["burn", "--duration", 1]
    assert (add(*BRIEF), add(*burn, stuck_bit="3,-1")) == (0, 1)
    assert readers() == ("1", True, True)
    assert (add(*BRIEF), add(*burn, "--device", "cuda:1")) == (0, 0)
    assert readers() == ("1", True, True)
    assert add(*burn) == 0 and readers()[1:] == (False, False)
    assert Report("pick", "--from", log)["excluded"] == []


def fleet_of(folder, hosts, day=0, **device):
    made = Generator(**MADE)
    for host in hosts:
        write(folder / f"{host}.csv", [made.run(host, day, [Device(**device)])])
    return folder


def test_hosts_of_the_baseline_that_never_came_back_are_missing(tmp_path):
    against = ["--baseline", fleet_of(tmp_path / "before", "abcde")]
    after = fleet_of(tmp_path / "after", "abc", 1)
    report = Report("fleet", after, *against)
    assert report.outcome() == [1, "host-missing"] and "d, e" in report.words("host-missing")
    assert headline(after, *against) == "FAULT: host-missing"
    (tmp_path / "hosts").write_text("a b c")
    assert Report("fleet", after, *against, "--hosts", tmp_path / "hosts").outcome() == [0]
    assert Report("fleet", fleet_of(after, "de", 1), *against).outcome() == [0]


@pytest.mark.parametrize(
    "counts, doubted",
    [
        ([8, 8, 8, 8, 7], "4"),
        ([8, 7], "1"),
        ([8, 8, 8, 7, 6], "34"),
        ([2, 2, 1], "2"),
        ([8, 8, 8, 8, 8], ""),
        ([8, 8, 8, 4, 4], ""),
    ],
)
def test_a_host_with_fewer_cards_is_in_doubt(tmp_path, counts, doubted):
    made, left_out = Generator(**MADE), {"unmeasured_devices": ["opencl:pocl:cpu"]}
    runs = [
        made.run(str(host), 0, [Device(f"GPU-{host}{card}") for card in range(count)], **left_out)
        for host, count in enumerate(counts)
    ]
    report = Report("fleet", write(tmp_path / "all.csv", runs))
    assert report.outcome() == ([3] + ["fewer-devices"] * len(doubted) if doubted else [0])
    assert "".join(it["host"] for it in report["hosts"] if it["standing"] != "healthy") == doubted


def test_a_linked_folder_is_read_once_and_a_broken_link_is_reported(tmp_path):
    results = fleet_of(tmp_path / "results", "ab")
    (results / "again").symlink_to(results)
    assert Report("fleet", results).outcome() == [0]
    (results / "rack").symlink_to(tmp_path / "elsewhere")
    assert Report("fleet", results).outcome() == [3, "file-unreadable"]
    fleet_of(tmp_path / "elsewhere", "c", status="crashed")
    assert Report("fleet", results).outcome() == [1, "host-faulty"]


@pytest.mark.parametrize("status, exit_code", [("crashed", 1), ("ok", 3)])
def test_a_run_from_the_future_is_reported_and_is_not_the_newest(tmp_path, status, exit_code):
    made = Generator(**MADE)
    days = [(0, "ok"), (FAR_FUTURE, "ok"), (1, status)]
    runs = [made.run("a", day, [Device(status=it)]) for day, it in days]
    log = write(tmp_path / "log.csv", [*runs, made.run("b", 1, [Device()])])
    compare = ["compare", log, log, "--host", "a"]
    for command in (["fleet", log], compare, ["history", log]):
        report = Report(*command)
        assert report.exit_code == exit_code
        assert status != "ok" or "run-from-future" in repr(report)
    assert Report("pick", "--from", log, "--host", "a").exit_code == (status != "ok")
    assert Report(*compare, "--ignore", "run-from-future").exit_code == (status != "ok")


@pytest.mark.parametrize(
    "speed, verdict", [(0.92, "FAULT: fleet-regression"), (1, "HEALTHY: 30 healthy")]
)
def test_a_fleet_is_compared_across_its_roll_out_unasked(tmp_path, speed, verdict):
    made = Generator(**MADE)
    days = [Device(), Device(version="580", speed=speed), Device(version="580", speed=speed)]
    runs = [made.run(f"n{n}", day, [it]) for day, it in enumerate(days) for n in range(30)]
    log = write(tmp_path / "all.csv", runs)
    assert headline(log) == verdict and Report("fleet", log).exit_code == (speed < 1)
