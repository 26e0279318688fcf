"""Crashes, hangs, kills and the console's keys."""

import os
import pty
import re
import select
import signal

import pytest
from harness import BRIEF, BRIEF_CPU, wait_until
from wine import faulty


@pytest.mark.parametrize(
    "fault, at, status, code, evidence",
    [
        ("crash", "list", "crashed", "driver-crash", "0xC0000005 (access violation)"),
        ("crash", "submit", "crashed", "driver-crash", "assertion failed in the driver"),
        ("abort", "open", "crashed", "driver-crash", "(aborted)"),
        ("overflow", "submit", "crashed", "driver-crash", "(stack overflow)"),
        ("exit", "submit", "crashed", "driver-crash", "exited with status 0"),
        ("hang", "list", "timeout", "driver-hang", "no answer in 3 s"),
        ("hang", "submit", "timeout", "driver-hang", "running a kernel"),
        ("flood", "open", "timeout", "driver-hang", "xxxx"),
        ("stdout", "submit", "error", "driver-stdout", "debug build"),
        ("wrong", "", "wrong_result", "wrong-result", "C[0][0]"),
    ],
)
def test_a_fault_is_a_finding_and_spares_the_other_devices(
    windows, fault, at, status, code, evidence
):
    timeout = "3" if status == "timeout" else "60"
    # On a busy machine, Wine's own Vulkan driver needs longer to start than the short timeout.
    options = [*BRIEF_CPU, "--backend", "faulty", "--timeout", timeout]
    report = windows.report(*options, env=faulty(fault, at))
    assert report.outcome() == [1, code], report
    assert evidence in report.finding(code)["evidence"]
    assert "dmesg" not in report.finding(code)["fix"]
    assert (report.statuses(backend="faulty"), report.statuses(backend="cpu")) == ({status}, {"ok"})
    wait_until(lambda: windows.processes() == [])


def start_hanging(windows, folder, *more):
    env = faulty("hang", "submit", FAULT_PID_FILE=folder / "pid")
    process = windows.start(windows.flopcheck, *BRIEF, *more, env=env, start_new_session=True)
    wait_until((folder / "pid").exists)
    return process


def test_no_worker_outlives_a_killed_program(windows, folder):
    process = start_hanging(windows, folder)
    assert "flopcheck-worke" in windows.processes()
    windows.execute("taskkill", "/f", "/im", "flopcheck.exe")
    process.communicate()
    wait_until(lambda: windows.processes() == [])


def test_ctrl_c_keeps_what_was_measured(windows, folder):
    process = start_hanging(windows, folder, "--csv", folder / "kept.csv")
    os.killpg(process.pid, signal.SIGINT)  # Wine passes it on as the console's Ctrl-C.
    out, _ = process.communicate(timeout=20)
    assert process.returncode == 130 and "[interrupted]" in out and "crash" not in out
    assert "interrupted" in (folder / "kept.csv").read_text()
    wait_until(lambda: windows.processes() == [])


def test_a_console_gets_colour_progress_and_its_own_letters(windows):
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    env = faulty("none", FAULT_NAME="Gerät")
    process = windows.start(windows.flopcheck, *BRIEF, env=env, start_new_session=True, **streams)
    shown = b""
    while process.poll() is None or select.select([ours], [], [], 0.5)[0]:
        shown += os.read(ours, 4096) if select.select([ours], [], [], 0.1)[0] else b""
    text = re.sub(r"\x1b\[[?0-9;]*[a-zA-Z]", "", shown.decode())
    assert process.returncode == 0 and b"[32m" in shown
    assert "Gerät" in text and "HEALTHY" in text and re.search(r"listing *devices", text)
