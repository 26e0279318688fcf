"""`pick`: the ranking, and the variables that hand its winner to other programs."""

import os
import shutil
from pathlib import Path

import pytest
from harness import DRIVERS, FLOPCHECK, Report, execute, fake_gpu, faulty, flopcheck, need, vendors
from results_files import CPU, MEASURED, POCL, Results

SMALL = ["--case", "gemm:32x32x32"]
CARDS = [f"GPU-00112233-4455-6677-8899-aabbccddee0{index}" for index in range(2)]


@pytest.fixture
def pick(tmp_path):
    return lambda results, *options: Report(
        "pick", "--from", results.write(tmp_path / "r.csv"), *options
    )


def test_the_fastest_wins_and_says_by_how_much(pick):
    report = pick(Results().speed(2, device_id=POCL, workload="lstm"), "--case", "lstm:18x256x256")
    assert report["winners"] == [POCL] and report["reason"] == f"it is 2.00x as fast as {CPU}"


@pytest.mark.parametrize("factor", [0.98, 1.02])
def test_a_tie_is_shown_and_broken_the_same_way(pick, factor):
    report = pick(Results().speed(factor, device_id=POCL))
    assert [one["rank"] for one in report["ranking"]] == [1, 1]
    assert report["winners"] == [CPU] and "ties with" in report["reason"]


@pytest.mark.parametrize(
    "spoil, options, reason",
    [
        (lambda it: it.fail("wrong_result", backend="cuda", workload="lstm"), [], "wrong_result"),
        (lambda it: it.set({"backend": "cuda"}, runs_on="host"), [], "computes on the CPU"),
        (lambda it: it.fail("unsupported", backend="cuda"), [], "is unsupported"),
        (
            lambda it: it.set({"backend": "cuda"}, {"memory_bytes": 1 << 20}),
            ["--min-free-memory", "2M"],
            "1 MiB free",
        ),
    ],
    ids=range(4),
)
def test_a_faster_device_that_is_unfit_is_never_picked(pick, spoil, options, reason):
    report = pick(spoil(Results().as_gpu().speed(50, backend="cuda")), *options)
    assert report["winners"] == [CPU] and reason in report["excluded"][0]["reason"]


def test_the_default_job_is_one_that_some_device_could_run(pick):
    results = Results().speed(2, device_id=POCL).fail("too_slow", shape="512x512x512")
    assert pick(results)["winners"] == [POCL]


def test_transfers_can_change_the_winner(pick):
    results = (
        Results().as_gpu().speed(50, backend="cuda").set({"backend": "cuda"}, {"transfer_s": 0.1})
    )
    assert pick(results)["winners"] == ["cuda:nvidia:GPU-a"]
    assert pick(results, "--with-transfers")["winners"] == [CPU]


def test_the_count_is_of_separate_hardware(pick):
    assert pick(Results(), "--count", "2").exit_code == 1
    assert pick(Results().as_gpu(), "--count", "2")["winners"] == [CPU, "cuda:nvidia:GPU-a"]
    assert pick(Results(), "--backend", "opencl")["winners"] == [POCL]


@pytest.mark.parametrize("option", ["--backend", "--device", "--implementation"])
def test_a_name_that_the_file_does_not_know_is_a_usage_error(option):
    done = flopcheck("pick", "--from", MEASURED, option, "nonesuch")
    assert done.returncode == 2 and "nonesuch" in done.stderr


def test_it_measures_now_and_prints_only_the_id():
    done = flopcheck("pick", *SMALL, "--id", env=faulty("wrong"))
    assert (done.returncode, done.stdout) == (0, CPU + "\n") and "wrong_result" in done.stderr


def test_transfers_are_measured_for_a_gpu():
    report = Report("--suite", "quick", *SMALL, env=fake_gpu())
    assert [row["transfer_s"] > 0 for row in report["results"]] == [False, True]


@pytest.mark.parametrize("options, code", [([], 1), (["--count", "x"], 2), (["--what"], 2)])
def test_without_a_winner_eval_fails_and_no_command_runs(tmp_path, options, code):
    results = Results().as_gpu(CARDS[0]).write(tmp_path / "r.csv")
    gone = ["pick", "--from", results, "--backend", "cuda"]
    done = flopcheck(*gone, "--env", *options)
    assert (done.returncode, done.stdout) == (code, "false\n")
    done = flopcheck(*gone, *options, "--", "echo", "ran")
    assert (done.returncode, done.stdout) == (code, "")


def test_the_command_keeps_its_arguments_variables_signals_and_exit_code(tmp_path):
    script = 'echo "$1 $A $FLOPCHECK_DEVICE"; yes | head -1; exit 7'
    results = Results().write(tmp_path / "r.csv")
    command = ["--", "sh", "-c", script, "-", "--json"]
    done = flopcheck("pick", "--from", results, "--backend", "cpu", *command, env={"A": 1})
    assert (done.returncode, done.stdout, done.stderr) == (7, f"--json 1 {CPU}\ny\n", "")


def test_clinfo_sees_only_the_winners_driver_whatever_its_path_holds(tmp_path):
    need(shutil.which("clinfo"), "clinfo")
    env = vendors(tmp_path, "pocl", "rusticl")
    odd = tmp_path / "it's $(touch x) `here`"
    odd.mkdir()
    library = next(Path("/usr/lib").glob("*/" + DRIVERS["pocl"].read_text().strip()))
    (odd / "lib").symlink_to(library.parent)
    (tmp_path / "vendors/pocl.icd").write_text(f"{odd}/lib/{library.name}\n")
    script = 'eval "$("$0" pick --from "$1" --backend opencl --env)" && clinfo -l'
    done = execute(
        ["sh", "-c", script, FLOPCHECK, Results().write(tmp_path / "r.csv")], env, cwd=tmp_path
    )
    assert done.stdout.count("Platform") == 1 and "Portable Computing Language" in done.stdout
    assert "x" not in os.listdir(tmp_path)
