"""The commands that start or follow other programs, and those that measure for longer."""

import json
import statistics

import pytest
from harness import BRIEF, busy_host, read_csv
from wine import BUILT, fake_gpu, faulty

HELPER = BUILT / "fakes/helper.exe"
PICK = ["pick", "--case", "gemm:40x40x40", "--backend", "cpu"]


def test_pick_hands_a_command_its_arguments_unchanged(windows):
    words = ["two words", 'say "hi"', "", "C:\\ends in\\", 'a\\"b', "größe", "*"]
    done = windows.run(*PICK, "--", HELPER, "echo", *words)
    assert (done.returncode, done.stdout.split("\n")) == (7, [*words, "cpu:native:cpu", ""])


def test_pick_refuses_what_cmd_would_run(windows, folder):
    (folder / "job.bat").write_text("@echo ran\r\n")
    done = windows.run(*PICK, "--", folder / "job.bat", "a&whoami")
    assert (done.returncode, done.stdout) == (2, "") and "cmd would take" in done.stderr


def test_pick_prints_for_powershell_unless_told_otherwise(windows, folder):
    assert windows.run(*PICK, "--env").stdout == "$env:FLOPCHECK_DEVICE = 'cpu:native:cpu'\n"
    lines = windows.run(*PICK, "--env", "--shell", "cmd").stdout
    (folder / "job.bat").write_text(f"@echo off\n{lines}echo [%FLOPCHECK_DEVICE%]\n")
    assert windows.execute("cmd", "/c", folder / "job.bat").stdout == "[cpu:native:cpu]\n"


def test_pick_does_not_take_the_desktop_for_a_job_on_the_gpu(windows, folder):
    arguments = ["--backend", "cuda", "--case", "gemm:40x40x40"]
    assert (
        windows.run(
            "--suite", "quick", *arguments, "--csv", folder / "run.csv", env=fake_gpu()
        ).returncode
        == 0
    )
    pick = ["pick", *arguments, "--from", folder / "run.csv"]
    for drawing in (5, 4):
        done = windows.run(*pick, "--env", env=fake_gpu(others=5, drawing=drawing))
        assert done.returncode == 0 and ("are taken" in done.stderr) == (drawing == 4)
    # CUDA's own figure leaves out other programs' memory here.
    done = windows.run(*pick, "--env", "--min-free-memory", "0.5G", env=fake_gpu(free_mib=100))
    assert done.returncode == 1 and "100 MiB free" in done.stderr
    # The inner pick sees the outer one's hold.
    done = windows.run(*pick, "--", windows.flopcheck, *pick, "--env", env=fake_gpu())
    assert done.returncode == 0 and "are taken" in done.stderr


def test_try_gives_only_one_side_its_variables(windows):
    arguments = [
        "try",
        "FAULT=wrong",
        "--case",
        "gemm:40x40x40",
        "--suite",
        "quick",
        "--backend",
        "faulty",
    ]
    report = windows.report(*arguments, env=faulty("none"))
    assert report.exit_code == 1 and "wrong-result" in report.outcome(), report


def test_a_run_is_kept_and_serves_as_a_baseline(windows):
    arguments = [*BRIEF, "--backend", "faulty"]
    assert windows.run(*arguments, env=faulty("none")).returncode == 0
    kept = max(windows.drive.glob("users/*/AppData/Local/flopcheck/runs/*.healthy.csv"))
    against = ["--baseline", kept, "--ignore", "host-slower"]
    report = windows.report(*arguments, *against, env=faulty("slow"))
    assert report.outcome() == [1, "regression"], report


def test_burn_finds_a_rare_wrong_answer(windows):
    env = fake_gpu(wrong_every=20, memory_mib=200)
    report = windows.report("burn", "--duration", "4", "--backend", "cuda", env=env)
    assert report.exit_code == 1 and "wrong-result" in report.outcome(), report


@pytest.mark.parametrize(
    "libraries, percent, answer, code",
    [
        ([], 0, "cpu", 1),
        (["nvcuda.dll"], 80, "gpu", 0),
        (["nvcuda.dll"], 0, "gpu-idle", 0),
        (["d3d11.dll"], 0, "unknown", 3),
    ],
)
def test_watch_says_as_much_as_nvml_and_the_jobs_dlls_allow(
    windows, libraries, percent, answer, code
):
    job = windows.start(HELPER, "spin", "60", *libraries, env=fake_gpu())
    pid = job.stdout.readline().strip()
    env = fake_gpu(job=pid, job_percent=percent, others=int("nvcuda.dll" in libraries))
    report = windows.report("watch", "--pid", pid, "--duration", "2", env=env)
    windows.execute("taskkill", "/f", "/pid", pid)
    job.communicate()
    assert (report["answer"], report.exit_code) == (answer, code), report


def test_watch_follows_a_commands_children_and_keeps_its_exit_code(windows, folder):
    done = windows.run(
        "watch", "--json", "-o", folder / "job.json", "--", "cmd", "/c", HELPER, "spin", "3"
    )
    assert done.returncode == 0 and json.loads((folder / "job.json").read_text())["answer"] == "cpu"
    assert windows.run("watch", "--", HELPER, "echo").returncode == 7
    assert windows.run("watch", "--pid", "999999").returncode == 2


@pytest.mark.alone
def test_a_gpus_copies_show_whether_the_host_was_busy(windows, folder):
    def cpu_share(file):
        options = ["--backend", "cuda", "--case", "upload:4", "--csv", file]
        windows.run(*options, env=fake_gpu(gflops=20))
        rounds = json.loads(read_csv(file)[0]["extra"])["rounds"]
        return statistics.median(one["cpu_share"] for one in rounds)

    assert cpu_share(folder / "quiet.csv") >= 0.85
    with busy_host(), busy_host():
        assert cpu_share(folder / "busy.csv") < 0.85
