import fcntl
import signal
import subprocess
from pathlib import Path

import pytest
from harness import BRIEF, Report, faulty, read_csv, start, wait_until, without_machines_notes


def start_and_let_hang(tmp_path, at, *arguments, under=()):
    """Returns the run and its hung worker's /proc folder. The CPU's rows come first."""
    pid_file = tmp_path / "pid"
    run = start(*BRIEF, *arguments, env=faulty("hang", at, FAULT_PID_FILE=pid_file), under=under)
    wait_until(lambda: pid_file.exists() and pid_file.read_text().endswith("\n"))
    return run, Path("/proc") / pid_file.read_text().strip()


def status_of(process_folder):
    try:
        return (process_folder / "status").read_text()
    except OSError:
        return "State:\tZ"


def has_ended(process_folder):
    return "State:\tZ" in status_of(process_folder)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_keeps_the_finished_rows(tmp_path, number):
    options = ["--csv", tmp_path / "out.csv", "--json", "--ignore", "baseline-disturbed"]
    run, worker = start_and_let_hang(tmp_path, "submit", *options)
    run.send_signal(number)
    report = Report.at_end_of(run)
    assert report.outcome() == [128 + number] and "interrupted" in report.notes()
    assert report["verdict"] == "interrupted"
    assert [
        (row["record"], row["backend"], row["status"], row["exit_code"])
        for row in without_machines_notes(read_csv(tmp_path / "out.csv"))
    ] == [("result", "cpu", "ok", ""), ("finding", "", "", ""), ("run", "", "", str(128 + number))]
    assert has_ended(worker)


def test_a_hang_up_is_ignored_under_nohup(tmp_path):
    run, _ = start_and_let_hang(tmp_path, "submit", under=["nohup"])
    run.send_signal(signal.SIGHUP)
    with pytest.raises(subprocess.TimeoutExpired):
        run.wait(timeout=1)
    run.send_signal(signal.SIGTERM)
    run.communicate(timeout=30)
    assert run.returncode == 128 + signal.SIGTERM


@pytest.mark.parametrize("at, number", [("list", signal.SIGINT), ("submit", signal.SIGKILL)])
def test_no_child_survives_and_an_earlier_file_does(tmp_path, at, number):
    (tmp_path / "out.csv").write_text("earlier results")
    run, worker = start_and_let_hang(tmp_path, at, "--csv", tmp_path / "out.csv")
    children = [
        folder
        for folder in Path("/proc").glob("[0-9]*")
        if f"PPid:\t{run.pid}\n" in status_of(folder)
    ]
    assert worker in children
    run.send_signal(number)
    run.communicate(timeout=30)
    assert run.returncode == (-number if number == signal.SIGKILL else 128 + number)
    wait_until(lambda: all(map(has_ended, children)))
    assert (tmp_path / "out.csv").read_text() == "earlier results"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.csv", "pid"]


def test_a_signal_ends_the_wait_for_a_locked_file(tmp_path):
    with open(tmp_path / "out.csv", "w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        run = start(*BRIEF, "--csv", held.name)

        def has_stopped():
            run.send_signal(signal.SIGTERM)
            return run.poll() is not None

        wait_until(lambda: "State:\tS" in status_of(Path(f"/proc/{run.pid}")))
        wait_until(has_stopped)
    assert run.returncode == 128 + signal.SIGTERM and "locked" in run.communicate()[1]
