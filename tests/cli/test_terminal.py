import os
import pty
import re
import subprocess

import pytest
from harness import BRIEF, BRIEF_CPU, FLOPCHECK, environment, fake_gpu, faulty, flopcheck
from results_files import MEASURED


def on_a_terminal(*arguments, env):
    ours, theirs = pty.openpty()
    run = subprocess.Popen(
        [FLOPCHECK, *arguments],
        env=environment({"TERM": "xterm", **env}),
        stdout=theirs,
        stderr=theirs,
    )
    os.close(theirs)
    screen = b""
    with open(ours, "rb", buffering=0) as terminal:
        try:
            while chunk := terminal.read(4096):
                screen += chunk
        except OSError:  # That is how Linux reports the other side closing.
            pass
    assert run.wait() == 0
    return screen.decode()


def test_a_pipe_gets_plain_lines_of_at_most_100_columns():
    env = faulty("wrong-at-64", FAULT_NAME="\x1b[2J" + "Long name " * 40)
    run = flopcheck(
        *BRIEF, "--case", "gemm:16777216x16777216x1000:f64", "--host", "h" * 200, env=env
    )
    for done in (run, flopcheck("devices", env=env)):
        assert done.stderr == "" and "\x1b" not in done.stdout
        assert max(map(len, done.stdout.splitlines())) <= 100
    assert re.search(r"gemm:40x40x40 +[\d.]+ GFLOP/s +[\d.]+ [nmu]s +ok\n", run.stdout)
    assert re.search(r"\nFAIL .*\[wrong-result\]\n +seen: (.*\n)+ +fix: ", run.stdout)
    assert re.match(
        r"FAULT: wrong-result\. .*Not tested: .*cuda.*2 cases\.$", run.stdout.splitlines()[-1]
    )


def test_a_terminal_gets_colour_and_the_time_left():
    screen = on_a_terminal(*BRIEF_CPU, env={})
    assert re.search(r"\r *\d+% +about \d+ s left", screen)
    assert "\x1b[32mHEALTHY" in screen


def test_no_color_removes_every_escape():
    screen = on_a_terminal(*BRIEF_CPU, env={"NO_COLOR": "1"})
    assert "HEALTHY" in screen and "\x1b" not in screen


def test_a_row_has_its_rate_and_its_time_and_no_column_is_empty():
    cases = [word for case in ("memory:1", "launch:1", "fma:2") for word in ("--case", case)]
    lines = [line.split() for line in flopcheck(*BRIEF_CPU, *cases).stdout.splitlines()]
    heading, gemm, fma, memory, launch = lines[3:8]
    assert heading == ["case", "speed", "time", "roofline", "status"]
    assert [gemm[0], fma[0], memory[2], len(launch)] == ["gemm:40x40x40", "fma:2", "GB/s", 4]
    nanoseconds = float(gemm[3]) * {"ns": 1, "us": 1e3, "ms": 1e6}[gemm[4]]
    assert float(gemm[1]) * nanoseconds == pytest.approx(2 * 40**3, rel=0.02)


def test_help_opens_with_the_commands_and_three_examples():
    _, commands, examples, *_ = flopcheck("--help").stdout.split("\n\n")
    assert commands.startswith("Commands:") and "\n  doctor " in commands
    assert examples.count("\n  flopcheck ") == 3


def test_the_doctor_shows_its_inventory_on_request_or_beside_a_finding():
    healthy = flopcheck("doctor").stdout
    assert "libcuda.so.1" not in healthy and "glibc" not in healthy
    assert "libcuda.so.1" in flopcheck("doctor", "--verbose").stdout
    broken = flopcheck("doctor", env=fake_gpu(fail="cuInit=803")).stdout
    assert "\n  libcuda.so.1 " in broken and "libOpenCL" not in broken


def test_every_command_ends_with_its_answer(tmp_path):
    def last_line(*arguments):
        return flopcheck(*arguments).stdout.splitlines()[-1]

    assert last_line("pick", "--from", MEASURED).startswith("WINNER: ")
    assert last_line("compare", MEASURED, MEASURED).startswith("HEALTHY: no ")
    assert last_line("report", MEASURED, "-o", tmp_path / "a.html").startswith("HEALTHY: ")
    assert last_line("history", MEASURED).endswith("Why: there are too few runs.")
