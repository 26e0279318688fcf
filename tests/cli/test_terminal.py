import os
import pty
import re
import subprocess

from harness import BRIEF, BRIEF_CPU, FLOPCHECK, environment, faulty, flopcheck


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
    env = faulty("claims-gpu", FAULT_NAME="\x1b[2J" + "Long name " * 40)
    run = flopcheck(
        *BRIEF, "--case", "gemm:16777216x16777216x1000:f64", "--host", "h" * 200, env=env
    )
    for done in (run, flopcheck("devices", env=env)):
        assert done.stderr == "" and "\x1b" not in done.stdout
        assert max(map(len, done.stdout.splitlines())) <= 100
    assert re.search(r"gemm:40x40x40 +portable +[\d.]+ +- +1\.00x +ok\n", run.stdout)
    assert re.search(r"\nFAIL .*\[cpu-fallback\]\n +seen: (.*\n)+ +fix: ", run.stdout)
    assert re.match(
        r"FAULT: cpu-fallback\. Not tested: .*cuda.*2 cases\.$", run.stdout.splitlines()[-1]
    )


def test_a_terminal_gets_colour_and_the_time_left():
    screen = on_a_terminal(*BRIEF_CPU, env={})
    assert re.search(r"\r *\d+% +about \d+ s left", screen)
    assert "\x1b[32mHEALTHY" in screen


def test_no_color_removes_every_escape():
    screen = on_a_terminal(*BRIEF_CPU, env={"NO_COLOR": "1"})
    assert "HEALTHY" in screen and "\x1b" not in screen
