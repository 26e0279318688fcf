"""A job that reports all that it has and gets, by itself and under `watch` and `pick`."""

import fcntl
import os
import pty
import random
import resource
import select
import signal
import subprocess
import termios
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import FLOPCHECK, SOURCE, compile_c, environment, execute, wait_until
from results_files import Results

CATCHABLE = sorted(signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP, signal.SIGRTMAX})
WITNESS = "signal-witness\n"

# As a shell with job control does, it gives the terminal to a new group, and says what that does.
SHELL = r"""
import os, signal, sys
signal.signal(signal.SIGTTOU, signal.SIG_IGN)
job = os.fork()
if job == 0:
    os.setpgid(0, 0), os.tcsetpgrp(0, os.getpid()), signal.signal(signal.SIGTTOU, signal.SIG_DFL)
    os.execv(sys.argv[1], sys.argv[1:])
print("pid", job, file=sys.stderr, flush=True)
while os.WIFSTOPPED(status := os.waitpid(job, os.WUNTRACED)[1]):
    print("stopped by", os.WSTOPSIG(status), flush=True)
    os.tcsetpgrp(0, os.getpgrp()), input(), os.tcsetpgrp(0, job), os.killpg(job, signal.SIGCONT)
print("ended with", os.waitstatus_to_exitcode(status), flush=True)
"""


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    source = (SOURCE / "tests/commands/watch/reporting_job.c").read_text()
    return compile_c(tmp_path_factory.mktemp("job") / "train", source)


@pytest.fixture
def watch(tmp_path):
    return [FLOPCHECK, "watch", "-o", tmp_path / "report", "--"]


@pytest.fixture(params=["watch", "pick", "measuring pick"])
def wrapper(request, tmp_path, watch):
    if request.param == "watch":
        return watch
    file = Results().write(tmp_path / "r.csv")
    source = ["--from", file] if request.param == "pick" else ["--case", "gemm:8x8x8"]
    return [FLOPCHECK, "pick", *source, "--backend", "cpu", "--"]


def without_picks_variable(lines):
    return [line for line in lines if not line.startswith("variable FLOPCHECK_DEVICE=")]


class Running:
    """The command in a session of its own, from when the job is ready."""

    def __init__(self, command, terminal=False):
        self.output, inside = pty.openpty() if terminal else os.pipe()
        self.unread = b""
        options = {}
        if terminal:
            command = ["/usr/bin/python3", "-c", SHELL, *command]
            modes = termios.tcgetattr(inside)
            modes[3] = modes[3] & ~termios.ECHO | termios.NOFLSH
            termios.tcsetattr(inside, termios.TCSANOW, modes)
            options = {"stdin": inside, "preexec_fn": lambda: fcntl.ioctl(0, termios.TIOCSCTTY)}
        self.process = subprocess.Popen(
            ["env", "--default-signal", *command],
            env=environment(),
            stdout=inside,
            stderr=subprocess.PIPE,
            start_new_session=True,
            **options,
        )
        os.close(inside)
        self.pid = int(self.process.stderr.readline().split()[1]) if terminal else self.process.pid
        self.lines = without_picks_variable(iter(self.line, "ready"))

    def line(self):
        while b"\n" not in self.unread:
            assert select.select([self.output], [], [], 30)[0], "it says nothing more"
            more = os.read(self.output, 4096)
            if not more:
                return None
            self.unread += more
        line, self.unread = self.unread.split(b"\n", 1)
        return line.decode().strip()

    def stays_silent(self):
        return not self.unread and not select.select([self.output], [], [], 1)[0]

    def family(self):
        tasks = Path(f"/proc/{self.pid}/task").glob("*/children")
        return [self.pid, *(int(pid) for task in tasks for pid in task.read_text().split())]

    def end(self):
        """All that it still says, and how it ends. Signals that are on their way come first."""
        os.kill(self.pid, signal.SIGRTMAX)
        return [*iter(self.line, None), self.process.wait()]

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        execute(["pkill", "-KILL", "-s", self.process.pid])
        self.process.communicate(), os.close(self.output)


def state_of(pid):
    return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0]


@pytest.mark.parametrize("seed", range(3))
def test_all_that_a_job_inherits_is_its_own(job, wrapper, seed):
    chance = random.Random(seed)
    names = ["A", "Z", *(f"SETTING_{number}" for number in range(300))]
    variables = {name: chance.choice(["", "1", "a b"]) for name in chance.sample(names, len(names))}
    changed = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGPIPE, signal.SIGCHLD]
    ignored, blocked = chance.sample(changed, 3), chance.sample([*changed, signal.SIGUSR1], 2)
    closed, extra = [[], [0], [0, 2]][seed], chance.randrange(3, 12)

    def set_up():
        for number in ignored:
            signal.signal(number, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, blocked)
        resource.setrlimit(resource.RLIMIT_NOFILE, (200 + seed, 300))
        os.umask(0o27), os.nice(seed), os.dup2(1, extra), [os.close(fd) for fd in closed]

    alone, under = (
        execute([*start, job], variables, preexec_fn=set_up, close_fds=False)
        for start in ([], wrapper)
    )
    assert f"file {extra} " in alone.stdout and alone.returncode == under.returncode == 7
    assert without_picks_variable(under.stdout.splitlines()) == alone.stdout.splitlines()


def signalled(command, send):
    with Running(command) as running:
        for number in CATCHABLE:
            send(running, number)
            running.lines.append(running.line())
        return running.lines + running.end()


def one_by_one(running, number):
    """As systemd and Slurm do."""
    for pid in running.family():
        os.kill(pid, number), time.sleep(0.002)


@pytest.mark.parametrize(
    "send",
    [
        pytest.param(lambda it, number: os.kill(it.pid, number), marks=pytest.mark.slow),
        lambda it, number: os.killpg(it.pid, number),
        one_by_one,
    ],
    ids=["process", "group", "each process"],
)
def test_each_signal_arrives_once(job, watch, send):
    alone = signalled([job, "count"], send)
    assert [line for line in alone[:-1] if line.startswith("signal")] == [
        f"signal {int(one)}" for one in CATCHABLE
    ]
    assert signalled([*watch, job, "count"], send) == alone


# It starts a group and a worker of its own.
LEADER = [
    "/usr/bin/python3",
    "-c",
    """import os, signal, time
os.setpgrp()
name = "job" if os.fork() else "worker"
signal.signal(signal.SIGUSR1, lambda *any: os.write(1, f"{name}\\n".encode()))
if name == "worker":
    print("ready", flush=True)
time.sleep(60)""",
]


def test_a_job_that_starts_its_own_group_still_gets_the_signals_to_ours(watch):
    with Running([*watch, *LEADER]) as running:
        os.killpg(running.pid, signal.SIGUSR1)
        assert {running.line(), running.line()} == {"job", "worker"}
        for send in (one_by_one, lambda it, number: os.kill(it.pid, number)):
            send(running, signal.SIGUSR1)
            assert running.line() == "job" and running.stays_silent()


def test_a_late_helper_does_not_turn_two_signals_into_one_to_the_group(watch):
    with Running([*watch, *LEADER]) as running:
        (late,) = [
            pid
            for pid in running.family()
            if os.getpgid(pid) == pid and Path(f"/proc/{pid}/comm").read_text() == WITNESS
        ]
        os.kill(late, signal.SIGSTOP)
        one_by_one(running, signal.SIGUSR1)
        assert running.line() == "job"
        time.sleep(0.1)
        os.kill(running.pid, signal.SIGUSR1)
        assert running.line() == "job" and running.stays_silent()


def test_a_job_that_has_detached_itself_outlives_its_scripts_group(job, watch):
    with Running(["sh", "-c", '"$@" & wait', "-", *watch, job, "own-group"]) as running:
        watcher = running.family()[1]
        os.killpg(running.pid, signal.SIGHUP), os.kill(watcher, signal.SIGRTMAX)
        assert running.line() is None


@pytest.mark.parametrize("mode", ["count", "own-group"])
def test_timeouts_two_signals_are_one(job, watch, mode):
    with Running(["timeout", "60", *watch, job, mode]) as running:
        watcher = running.family()[1]
        os.kill(running.pid, signal.SIGALRM)
        assert running.line() == "signal 15"
        os.kill(watcher, signal.SIGRTMAX)
        assert "signal 15" not in list(iter(running.line, None))


@pytest.mark.parametrize("pattern", [["flopcheck"], ["-f", "flopcheck watch"], ["-f", "n count"]])
def test_pkill_reaches_the_job_once_by_either_name(job, watch, pattern):
    with Running([*watch, job, "count"]) as running:
        execute(["pkill", "-USR1", "-s", running.pid, *pattern])
        assert running.end() == ["signal 10", 7]


def typed_at(command, keys):
    with Running(command, terminal=True) as running:
        for key in keys:
            os.write(running.output, key)
            running.lines.append(running.line())
        return running.lines


def test_ctrl_z_stops_a_job_and_ctrl_c_ends_it(job, wrapper):
    keys = [b"\x1a", b"\n", b"\x03"]
    alone = typed_at([job, "default"], keys)
    assert alone[-4].startswith("foreground 1")
    assert alone[-3:] == ["stopped by 20", "signal 18", "ended with -2"]
    assert typed_at([*wrapper, job, "default"], keys) == alone


@pytest.mark.parametrize("mode", ["count", "own-group"])
def test_a_job_that_handles_the_keys_gets_each_once_and_goes_on(job, watch, mode):
    with Running([*watch, job, mode], terminal=True) as running:
        if mode == "own-group":  # It gets the terminal, and a SIGCONT in case it has waited for it.
            assert running.line() == "signal 18"
        for key, number in ((b"\x03", 2), (b"\x1a", 20), (b"\x1c", 3)):
            os.write(running.output, key)
            assert running.line() == f"signal {number}"
        os.kill(running.pid, signal.SIGRTMAX)
        assert running.line() == "ended with 7"


@pytest.mark.parametrize("stopped, continued", [(0, 0), (0, 1), (1, 0), (1, 1)])
def test_flopcheck_and_the_job_stop_and_go_on_together(job, watch, stopped, continued):
    with Running([*watch, job, "count"]) as running:
        both = running.family()[:2]
        os.kill(both[stopped], signal.SIGSTOP)
        wait_until(lambda: {state_of(pid) for pid in both} == {"T"})
        os.kill(both[continued], signal.SIGCONT)
        wait_until(lambda: "T" not in {state_of(pid) for pid in both})
        assert running.end() == ["signal 18", 7]


@pytest.mark.parametrize("name", ["TERM", "KILL", "SEGV"])
def test_a_job_that_a_signal_ends_is_seen_to_end_so(wrapper, name, tmp_path):
    done = execute([*wrapper, "sh", "-c", f"ulimit -c 0; kill -{name} $$"], cwd=tmp_path)
    assert done.returncode == -getattr(signal, "SIG" + name)


def test_a_pipe_that_the_job_closes_is_closed(watch):
    with Running([*watch, "sh", "-c", "echo ready; exec sleep 60 >&-"]) as running:
        assert running.line() is None and running.process.poll() is None


def test_a_report_to_standard_error_keeps_the_jobs_log(tmp_path):
    script = 'echo before >log; "$0" watch -o /dev/stderr -- echo during >>log 2>&1; cat log'
    lines = execute(["sh", "-c", script, FLOPCHECK], cwd=tmp_path).stdout.splitlines()
    assert lines[:2] == ["before", "during"] and lines[-1].startswith("UNKNOWN")


# It saves on its first SIGTERM, for longer than flopcheck holds a signal, and quits on a second.
SAVING = r"""#include <signal.h>
#include <unistd.h>
static volatile sig_atomic_t told;
static void tell(int signal) { if (told++) _exit(1); }
int main(void) {
  signal(SIGTERM, tell);
  write(1, "ready\n", 6);
  while (!told) usleep(1000);
  for (int part = 0; part < 5; ++part) usleep(100000);
  return write(1, "saved\n", 6) != 6;
}"""


@pytest.mark.slow
def test_no_checkpoint_of_a_hundred_is_lost(tmp_path):
    program = compile_c(tmp_path / "saving", SAVING)

    def saves(trial):
        with Running([FLOPCHECK, "watch", "--", program]) as running:
            send = one_by_one if trial % 4 == 0 else lambda it, number: os.killpg(it.pid, number)
            send(running, signal.SIGTERM)
            return (running.line(), running.process.wait()) == ("saved", 0)

    with ThreadPoolExecutor(10) as pool:
        assert sum(pool.map(saves, range(100))) == 100
