"""No "Go ahead" against a loss that was measured, or where nothing was tried."""

import pytest
from harness import BRIEF, Report, fake_gpu
from results_files import Results

pytestmark = pytest.mark.slow
CUDA = ["--backend", "cuda"]
QUICK = ["--suite", "quick", *CUDA]


def slower(report):
    return {it["case"] for it in report["comparison"]["series"] if it["change"] == "slower"}


def saved(path, *options, env):
    assert Report(*options, "--csv", path, env=env).exit_code == 0
    return path


def test_a_loss_of_memory_bandwidth_alone_is_a_regression(tmp_path):
    cases = [*CUDA, "--case", "gemm:128x128x128", "--case", "memory:4"]
    against = ["--baseline", saved(tmp_path / "before.csv", *cases, env=fake_gpu())]
    same = Report(*cases, *against, env=fake_gpu())
    assert same.outcome() == [0] and "as_before" in same.claims("proven")
    report = Report(*cases, *against, env=fake_gpu(memory_speed=0.6))
    assert report.outcome() == [1, "regression"] and slower(report) == {"memory:4"}
    assert report.claims("refuted") == ["as_before"]


def test_peer_copies_get_rounds_and_are_judged(tmp_path):
    pair = {"devices": "90,90"}
    against = ["--baseline", saved(tmp_path / "before.csv", *QUICK, env=fake_gpu(**pair))]
    assert Report(*QUICK, *against, env=fake_gpu(**pair)).outcome() == [0]
    report = Report(*QUICK, *against, env=fake_gpu(**pair, slow_peer="0>1,1>0"))
    assert report.outcome()[:2] == [1, "regression"] and slower(report) == {"peer-copy"}
    assert len(report.rows(workload="peer-copy")[0]["rounds"]) >= 5


def at_speed(share):
    """Its rating stays."""
    return fake_gpu(gflops=2 * share, clock_mhz=1.953)


def slowed(path, share):
    """A later run like the one in this file, at this share of its speed."""
    later = Results.read(path)
    later.set(run_id="later")
    for row in later.where(record="result", status="ok"):
        factor = 1 / share if row["unit"] == "us" else share
        row["value"] = factor * float(row["value"])
        for one in row["extra"]["rounds"]:
            one["rates"] = [factor * rate for rate in one["rates"]]
    return later.write(path.with_name(f"{share}.csv"))


def test_one_round_of_a_gpu_shows_a_steady_loss(tmp_path):
    first = saved(tmp_path / "first.csv", *QUICK, env=fake_gpu())
    assert Report("compare", first, slowed(first, 0.98)).outcome() == [0]
    assert Report("compare", first, slowed(first, 0.92)).outcome() == [3, "comparison-uncertain"]
    assert Report("compare", first, slowed(first, 0.81)).outcome() == [1, "regression"]


def test_small_losses_add_up_against_the_kept_runs_until_they_are_accepted(tmp_path):
    def run(share, *more):
        env = {**at_speed(share), "XDG_STATE_HOME": tmp_path}
        return Report(*CUDA, "--case", "gemm:256x256x256", *more, env=env)

    last = ["--baseline", "last"]
    assert [run(1).outcome(), run(0.96, *last).outcome()] == [[0], [0]]
    report = run(0.96**2, *last)
    assert report.outcome() == [1, "regression"] and "kept run" in report.words("regression")
    assert run(0.96**2, *last, "--ignore", "regression").outcome() == [0]
    assert run(0.96**2, *last).outcome() == [0]


@pytest.mark.parametrize(
    "assignment, tried",
    [("FLOPCHECK_CUBLAS=/no/such/file", False), ("OCL_ICD_VENDORS=typo", False), ("FAST=1", True)],
)
def test_a_path_that_changed_no_library_was_no_trial(assignment, tried):
    report = Report("try", assignment, *BRIEF, *CUDA, env=fake_gpu())
    assert report.outcome() == ([0] if tried else [3, "same-libraries"])
    assert report["advice"].startswith("Go ahead") == tried
    assert ("as_before" in report.claims("doubted")) != tried
