"""A faulty driver: its rows say so, with no throughput, and the other devices are measured."""

import pytest
from harness import BRIEF, Report, faulty

ONLY_FAULTY = ["--backend", "faulty"]


@pytest.mark.parametrize(
    "fault, at, status, code, evidence",
    [
        ("crash", "list", "crashed", "driver-crash", "signal 11"),
        ("crash", "open", "crashed", "driver-crash", "opening the device"),
        ("crash", "submit", "crashed", "driver-crash", "assertion failed in the driver"),
        ("exit", "submit", "crashed", "driver-crash", "exited with status 0"),
        ("hang", "list", "timeout", "driver-hang", "no answer in 2 s"),
        ("hang", "submit", "timeout", "driver-hang", "running a kernel"),
        ("hang", "poll", "timeout", "driver-hang", "running a kernel"),
        ("flood", "open", "timeout", "driver-hang", "xxxx"),
        ("error", "list", "error", "driver-error", "fell off the bus"),
        ("error", "submit", "error", "driver-error", "fell off the bus"),
        ("stdout", "list", "error", "driver-stdout", "debug build"),
        ("stdout", "submit", "error", "driver-stdout", "debug build"),
        ("wrong", "", "wrong_result", "wrong-result", "C[0][0]"),
        ("overrun", "", "wrong_result", "wrong-result", "beside the output"),
        ("no-work", "", "wrong_result", "no-work", "wrote no output"),
        ("works-once", "", "wrong_result", "no-work", "wrote no output"),
    ],
)
def test_is_reported(fault, at, status, code, evidence):
    timeout = "2" if status == "timeout" else "60"
    report = Report(*BRIEF, "--case", "lstm:2x8x8", "--timeout", timeout, env=faulty(fault, at))
    assert report.outcome() == [1, code], report
    assert evidence in report.finding(code)["evidence"]
    assert report.statuses(backend="faulty") == {status}
    assert all(
        row["value"] is None and not row["rounds"] and row["findings"] == [code]
        for row in report.rows(backend="faulty")
    )
    assert report.statuses(backend="cpu") == {"ok"}


def test_the_fallback_tests_own_load_is_not_taken_for_a_hang():
    # Only the fallback test's windows poll, and one of them outlasts the timeout.
    report = Report(*BRIEF, *ONLY_FAULTY, "--timeout", 2, env=faulty("stall", "poll"))
    assert (report.outcome(), report.statuses()) == ([0], {"ok"})


def test_a_crash_in_one_kernel_spares_the_cases_after_it():
    report = Report(
        "--case", "lstm:2x8x8", *BRIEF, *ONLY_FAULTY, env=faulty("crash", "lstm_packed")
    )
    assert [row["status"] for row in report["results"]] == ["crashed", "ok"]


def test_a_wrong_answer_in_a_later_round_withdraws_the_earlier_rates(tmp_path):
    env = faulty("wrong", FAULT_AFTER=2, FAULT_COUNT_FILE=tmp_path / "count")
    report = Report("--case", "gemm:40x40x40", *ONLY_FAULTY, env=env)
    assert report.outcome() == [1, "wrong-result"]
    assert [(row["value"], row["rounds"]) for row in report["results"]] == [(None, [])]


def test_a_fault_that_only_the_probe_meets_gets_a_row():
    report = Report(*BRIEF, *ONLY_FAULTY, env=faulty("wrong-at-64"))
    assert report.outcome() == [1, "wrong-result"]
    assert [(row["shape"], row["status"]) for row in report["results"]] == [
        ("64x64x64", "wrong_result"),
        ("40x40x40", "ok"),
    ]


def test_standard_error_is_recorded_and_is_no_fault():
    report = Report(*BRIEF, *ONLY_FAULTY, env=faulty("stderr", "open"))
    assert report.outcome() == [0]
    assert report["devices"][0]["driver_output"] == "a harmless warning"


def test_a_printing_driver_can_be_measured_on_request():
    report = Report(
        *BRIEF, *ONLY_FAULTY, "--ignore", "driver-stdout", env=faulty("stdout", "submit")
    )
    assert (report.outcome(), report.statuses()) == ([0], {"ok"})


@pytest.mark.parametrize("fault, outcome", [("timer", [0, "timer-wrong"]), ("early-finish", [0])])
def test_false_times_do_not_inflate_the_rate(fault, outcome):
    report = Report(
        "--suite", "quick", "--case", "gemm:256x256x256", *ONLY_FAULTY, env=faulty(fault)
    )
    assert report.outcome() == outcome
    # Believing the driver would give thousands of times the control's rate.
    assert report["results"][0]["ratio_to_control"] < 20


@pytest.mark.alone
@pytest.mark.slow
def test_a_cpu_that_claims_to_be_a_gpu_is_caught_whatever_its_name():
    env = faulty("claims-gpu", FAULT_NAME="NVIDIA H100 80GB HBM3")
    report = Report(*BRIEF, *ONLY_FAULTY, "--expect", "h100", env=env)
    assert report.outcome() == [1, "cpu-fallback", "expect-unmet"]


def test_too_slow_and_too_large_are_no_faults():
    report = Report(
        *BRIEF,
        "--case",
        "gemm:6000x6000x6000",
        "--case",
        "gemm:900000x900000x9",
        *ONLY_FAULTY,
        env=faulty("slow"),
    )
    assert [row["status"] for row in report["results"]] == ["ok", "too_slow", "unsupported"]
    assert report.outcome() == [0]
    assert "2 cases" in report["not_tested"]


def test_a_run_that_measures_nothing_is_inconclusive():
    report = Report("--case", "gemm:600x600x600", *ONLY_FAULTY, env=faulty("small-memory"))
    assert (report.outcome(), report.statuses()) == ([3, "nothing-measured"], {"unsupported"})
    assert "memory" in report["results"][0]["detail"]


def test_a_device_that_the_build_cannot_drive_is_inconclusive():
    assert Report(*BRIEF, env=faulty("unsupported")).outcome() == [3, "device-unsupported"]


@pytest.mark.slow
def test_a_budget_drops_work_and_says_so():
    report = Report("--backend", "cpu", "--budget", "3")
    assert report.outcome() == [0]
    assert report.finding("budget-exhausted")["evidence"].endswith("of 5 rounds finished")
    assert report["results"][0]["status"] == "ok"
    assert Report("--backend", "cpu", "--budget", "0.0001").outcome() == [3, "device-not-measured"]


def test_a_device_that_fills_up_later_keeps_its_rounds(tmp_path):
    env = faulty("full", FAULT_AFTER=2, FAULT_COUNT_FILE=tmp_path / "count")
    report = Report("--case", "gemm:40x40x40", *ONLY_FAULTY, env=env)
    assert report.outcome() == [0]
    assert [(row["status"], len(row["rounds"])) for row in report["results"]] == [("ok", 2)]


def test_a_check_is_warmed_up_before_its_time_counts():
    report = Report("--suite", "quick", "--backend", "faulty", env=faulty("cold-check"))
    (row,) = report.rows(workload="own-check")
    assert row["value"] == 40 and {rate for one in row["rounds"] for rate in one["rates"]} == {40}


def test_a_check_that_gives_no_number_costs_one_row():
    report = Report("--suite", "quick", "--backend", "faulty", env=faulty("nan-check"))
    assert report.statuses(workload="own-check") == {"error"}
    assert report.rows(status="error") == report.rows(workload="own-check")
    # Whether the larger cases are too slow for the suite depends on the machine's load.
    assert report.statuses(shape="32x32x32") == {"ok"} and report.exit_code == 1
