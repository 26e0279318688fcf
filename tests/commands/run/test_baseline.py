"""`run --baseline`, with real runs."""

import json
import re
import statistics

import pytest
from harness import (
    BRIEF,
    BRIEF_CPU,
    BUILD,
    PACKAGES,
    Report,
    busy_host,
    fake_gpu,
    faulty,
    flopcheck,
    need_path,
    read_csv,
    vendors,
)
from results_files import changes

pytestmark = pytest.mark.slow
FAULTY = ["--backend", "faulty"]
# Other tests may have the CPUs during one of two runs, which is no part of what these tests show.
ON_ANY_HOST = ["--ignore", "host-slower"]


def baseline(tmp_path, *options, env=None):
    assert flopcheck(*options, "--csv", tmp_path / "before.csv", env=env).returncode == 0
    return ["--baseline", tmp_path / "before.csv"]


def test_a_slowdown_is_measured_again_before_it_is_reported(tmp_path):
    against = baseline(tmp_path, *BRIEF, *FAULTY, env=faulty(""))
    after = tmp_path / "after.csv"
    report = Report(*FAULTY, *BRIEF, *against, *ON_ANY_HOST, "--csv", after, env=faulty("slow"))
    assert report.outcome() == [1, "regression"] and len(report["results"][0]["rounds"]) >= 5
    row = read_csv(after)[0]
    assert json.loads(row["extra"])["confirmed"] and "regression" in row["findings"]
    assert Report("compare", against[1], after, *ON_ANY_HOST).outcome() == [1, "regression"]


def test_a_slowdown_that_passes_is_not_reported(tmp_path):
    against = baseline(tmp_path, *BRIEF, *FAULTY, env=faulty(""))
    env = faulty("slow-at-first", FAULT_AFTER=1, FAULT_COUNT_FILE=tmp_path / "count")
    report = Report(*FAULTY, *BRIEF, *against, env=env)
    assert "slower" not in changes(report) and len(report["results"][0]["rounds"]) >= 5


@pytest.mark.alone
def test_a_gpus_copies_show_that_the_host_was_busy(tmp_path):
    options = ["--backend", "cuda", "--case", "upload:4", "--csv", tmp_path / "before.csv"]
    with busy_host(), busy_host():
        report = Report(*options, env=fake_gpu(gflops=20))
    assert "cuda:0" in report.words("baseline-disturbed")
    rounds = json.loads(read_csv(options[-1])[0]["extra"])["rounds"]
    assert statistics.median(one["cpu_share"] for one in rounds) < 0.85


def test_every_case_that_was_ok_is_attempted_however_slow_it_seems(tmp_path):
    quick = ["--suite", "quick", *FAULTY]
    against = baseline(tmp_path, *quick, env=faulty(""))
    report = Report(*quick, *against, env=faulty("slow"))
    assert report.statuses(case="gemm:512x512x512") == {"ok"} and report.exit_code == 1


def test_without_cases_of_its_own_it_takes_the_baselines(tmp_path):
    against = baseline(tmp_path, *BRIEF_CPU, "--implementation", "eigen")
    report = Report("--backend", "cpu", *against)
    assert report.rows(case="gemm:40x40x40", implementation="eigen", status="ok")


def test_a_vanished_device_and_a_new_fault(tmp_path):
    against = baseline(tmp_path, *BRIEF, env=faulty(""))
    assert "device-vanished" in Report(*BRIEF, *against).outcome()
    assert "device-vanished" not in Report(*BRIEF_CPU, *against, env=faulty("")).outcome()
    report = Report(*BRIEF, *FAULTY, *against, *ON_ANY_HOST, env=faulty("wrong"))
    assert report.outcome() == [1, "wrong-result"] and "broken" in changes(report)


def test_pocl_is_followed_through_a_real_upgrade_and_back(tmp_path):
    newer = {"OCL_ICD_VENDORS": need_path(PACKAGES / "pocl/etc/OpenCL/vendors/pocl.icd")}
    files = [tmp_path / "old.csv", tmp_path / "new.csv"]
    for path, env in zip(files, (vendors(tmp_path, "pocl"), newer)):
        flopcheck(*BRIEF, "--backend", "opencl", "--csv", path, env=env)
    assert len({read_csv(path)[0]["device_name"] for path in files}) == 2
    for pair, match in (
        (files, "device"),
        (files[::-1], "device"),
        (files, "model"),
        (files[::-1], "model"),
    ):
        comparison = Report("compare", *pair, "--match", match)["comparison"]
        (series,) = comparison["series"]
        assert series["ratio"] > 0
        assert "opencl:pocl:cpu driver version" in [
            one["what"] for one in comparison["differences"]
        ]


@pytest.mark.alone
def test_a_real_driver_that_is_made_half_as_fast(tmp_path):
    env = {**vendors(tmp_path, "pocl"), "LD_PRELOAD": BUILD / "fakes/libopencl_slowdown.so"}
    options = ["--case", "gemm:1024x1024x1024", "--backend", "opencl"]
    against = baseline(tmp_path, *options, env=env)
    report = Report(*options, *against, env={**env, "SLOWDOWN": 50})
    assert report.outcome()[:2] == [1, "regression"], report


@pytest.mark.alone
def test_a_saved_run_says_what_it_can_show_and_warns_of_a_busy_neighbour(tmp_path):
    options = [*FAULTY, "--case", "gemm:512x512x512", "--csv", tmp_path / "before.csv"]
    text = flopcheck(*options, env=faulty("")).stdout
    assert re.search(r"As a baseline, this run can show a loss of \d+% on faulty", text)
    assert "baseline-disturbed" not in text

    with busy_host():
        report = Report(*options, env=faulty(""))
    assert report.finding("baseline-disturbed")["severity"] == "warn" and report.exit_code == 0
    assert report["devices"][0]["smallest_loss_percent"] > 50


@pytest.mark.alone
def test_a_device_that_falls_to_a_third_in_the_last_round_is_a_fault(tmp_path):
    env = faulty("a-third", FAULT_AFTER=4, FAULT_COUNT_FILE=tmp_path / "count")
    saving = ["--csv", tmp_path / "a.csv", "--ignore", "baseline-disturbed"]
    report = Report(*FAULTY, "--case", "gemm:512x512x512", *saving, env=env)
    assert report.outcome() == [1, "speed-fell"], report
    assert len(report["results"][0]["rounds"]) >= 7
    assert Report("compare", tmp_path / "a.csv", tmp_path / "a.csv").exit_code == 1


def test_the_last_healthy_run_is_kept_whatever_follows(tmp_path):
    state = {"XDG_STATE_HOME": tmp_path, "FLOPCHECK_KEEP_RUNS": 2}
    done = flopcheck(*BRIEF, "--baseline", "last", env=state)
    assert done.returncode == 2 and "has no healthy run" in done.stderr
    healthy = Report(*BRIEF, *FAULTY, env={**state, **faulty("")})["run_id"]
    for _ in range(3):
        report = Report(
            *BRIEF, *FAULTY, "--baseline", "last", env={**state, **faulty("error", "list")}
        )
        assert report["comparison"]["before"][0]["run_id"] == healthy
    assert len(list((tmp_path / "flopcheck/runs").iterdir())) == 3


def test_the_last_run_of_each_device_is_taken(tmp_path):
    state = {"XDG_STATE_HOME": tmp_path}
    both = {**state, **faulty("")}
    whole, filtered = (Report(*options, env=both)["run_id"] for options in (BRIEF, BRIEF_CPU))
    report = Report(*BRIEF, "--baseline", "last", env={**state, **faulty("slow")})
    assert [(run["run_id"], run["device_ids"]) for run in report["comparison"]["before"]] == [
        (filtered, ["cpu:native:cpu"]),
        (whole, ["faulty:test:0000:3b:00.0"]),
    ]
    assert "regression" in report.outcome()

    # A device that a healthy run looked for and did not have is not missed again.
    Report(*BRIEF, env=state)
    Report(*BRIEF_CPU, env=state)
    assert "device-vanished" not in Report(*BRIEF, "--baseline", "last", env=state).outcome()


@pytest.mark.parametrize("state", [{"XDG_STATE_HOME": "/dev/null"}, {"FLOPCHECK_KEEP_RUNS": 0}])
def test_keeping_runs_is_optional_and_never_fails_one(tmp_path, state):
    assert Report(*BRIEF_CPU, env={"HOME": tmp_path, **state}).outcome() == [0]
    assert not (tmp_path / ".local").exists()


def test_a_gpu_that_another_program_uses_gives_a_poor_baseline(tmp_path):
    options = [*BRIEF, "--backend", "cuda", "--csv", tmp_path / "before.csv"]
    assert Report(*options, env=fake_gpu("nvml", others=1)).outcome() == [0, "baseline-disturbed"]
