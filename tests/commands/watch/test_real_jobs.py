"""`watch` on real processes, none of which has a GPU."""

import json
import os
import shutil
import signal
import subprocess

import pytest
from harness import (
    Report,
    busy_host,
    compile_c,
    environment,
    execute,
    fake_gpu,
    flopcheck,
    need,
    start,
    toolkit_file,
    vendors,
    wait_until,
)

# It computes until its standard input ends.
SPIN = """#include <dlfcn.h>
#include <poll.h>
int main(int count, char **words) {
  if (count > 1) dlopen(words[1], RTLD_NOW);
  struct pollfd input = {0, POLLIN};
  while (poll(&input, 1, 0) == 0) for (volatile int i = 0; i < 100000; ++i) {}
}"""


@pytest.fixture
def spinning(tmp_path):
    """A program, and the descriptor that keeps it at work until the test ends."""
    reading, writing = os.pipe()
    yield compile_c(tmp_path / "spin", SPIN), reading
    os.close(reading), os.close(writing)


@pytest.fixture
def job(spinning):
    started = []

    def run(*words, env=None):
        started.append(subprocess.Popen(words, stdin=spinning[1], env=environment(env)))
        return started[-1].pid

    yield run
    for process in started:
        process.kill(), process.wait()


def watch(pid, *more, env=None):
    return Report("watch", "--pid", pid, "--duration", 1.5, *more, env=env)


def test_a_cpu_job_is_a_fault_only_if_it_could_or_should_have_a_gpu(job, spinning):
    pid = job("sh", "-c", '"$0"; true', spinning[0])
    report = watch(pid)
    assert (report["answer"], report.outcome(), report["processes"]) == ("cpu", [0], 2)
    assert report["process"]["name"] == "spin"
    assert watch(pid, "--expect", "gpu").outcome() == [1, "job-on-cpu"]
    assert watch(job(spinning[0], env=fake_gpu())).exit_code == 1


def test_a_cpu_job_is_seen_although_other_programs_take_nearly_all_the_cpu(job, spinning):
    pid = job(spinning[0])
    os.setpriority(os.PRIO_PROCESS, pid, 19)
    with busy_host():
        assert watch(pid, "--expect", "gpu").outcome() == [1, "job-on-cpu"]


def stub_on_path(folder):
    (folder / "libcuda.so.1").symlink_to(toolkit_file("stubs/libcuda.so"))
    return {"LD_LIBRARY_PATH": folder, "CUDA_VISIBLE_DEVICES": None}


def test_the_cause_comes_from_the_jobs_own_environment(job, spinning, tmp_path):
    report = watch(job(spinning[0], "libcuda.so.1", env=stub_on_path(tmp_path)))
    assert report.outcome()[:2] == [1, "cuda-stub-library"]


def test_a_job_that_sets_its_title_has_its_parents_environment(job, tmp_path):
    wipe = "for (char **at = words + count + 1; *at; ++at) memset(*at, 0, strlen(*at));"
    source = "#include <string.h>\n" + SPIN.replace("  struct pollfd", wipe + "struct pollfd")
    program = compile_c(tmp_path / "titled", source)
    pid = job("sh", "-c", '"$0" libcuda.so.1; true', program, env=stub_on_path(tmp_path))
    assert watch(pid).outcome()[:2] == [1, "cuda-stub-library"]


def test_a_fallback_is_told_while_the_command_still_runs(tmp_path):
    source = SPIN.replace("words[1]", '"libcuda.so.1"').replace("poll(&input, 1, 0) == 0", "1")
    command = ["--", compile_c(tmp_path / "train", source), "gpu"]
    report = tmp_path / "report"
    watcher = start("watch", "--json", "-o", report, *command, env=stub_on_path(tmp_path))
    try:
        wait_until(lambda: report.exists() and report.stat().st_size)
        early = json.loads(report.read_text())
    finally:
        watcher.terminate()
    assert (early["answer"], early["final"]) == ("cpu", False)
    assert early["findings"][0]["code"] == "cuda-stub-library"
    assert watcher.communicate() == ("", "") and watcher.returncode == -signal.SIGTERM
    assert json.loads(report.read_text())["final"]


def test_a_sleeping_job_is_unknown(job):
    report = watch(job("sleep", "60"))
    assert (report["answer"], report.outcome()) == ("unknown", [3, "job-unknown"])
    assert "server" in report.words("job-unknown")


def test_a_job_whose_files_may_not_be_read_is_unknown(job, spinning):
    report = Report("watch", "--pid", job(spinning[0]), "--duration", 1, under=["unshare", "-U"])
    assert report["answer"] == "unknown" and "may not be read" in report.words("job-unknown")


def test_an_orphan_stays_in_view(spinning):
    script = 'exec 3<&0; ("$0" <&3 >&- 2>&- &); sleep 4'
    done = flopcheck("watch", "--json", "--", "sh", "-c", script, spinning[0], stdin=spinning[1])
    assert json.loads(done.stderr)["answer"] == "cpu"


def test_the_streams_and_the_exit_code_are_the_jobs(tmp_path):
    script = "cat; echo err >&2; ls /proc/$$/fd; grep -E '^Sig(Blk|Ign)' /proc/self/status; exit 7"
    alone = execute(["sh", "-c", script], input="in\n")
    options = ["--expect", "gpu", "-o", tmp_path / "report"]
    done = flopcheck("watch", *options, "--", "sh", "-c", script, input="in\n")
    assert (done.returncode, done.stdout, done.stderr) == (7, alone.stdout, "err\n")
    assert (tmp_path / "report").read_text().splitlines()[-1].startswith("UNKNOWN: ")
    assert flopcheck("watch", "--", "true").returncode == 0
    assert flopcheck("watch", "--expect", "gpu", "--", "true").returncode == 3


def test_the_job_outlives_the_watcher():
    watcher = start("watch", "--", "sh", "-c", "echo ready; sleep 1; echo done")
    watcher.stdout.readline()
    watcher.kill()
    assert watcher.communicate()[0] == "done\n"


@pytest.mark.parametrize(
    "arguments, words",
    [
        ([], "name one job"),
        (["--pid", "1", "--", "true"], "name one job"),
        (["--pid", "4194305"], "no process"),
        (["--pid", "1,2"], "one process id"),
        (["--expect", "cuda", "--", "echo", "ran"], "only gpu"),
        (["--duration", "0", "--", "echo", "ran"], "--duration"),
        (["-o", "/no/such/folder", "--", "echo", "ran"], "/no/such"),
        (["--", "no-such-program"], "cannot run no-such-program"),
    ],
)
def test_bad_usage_starts_nothing(arguments, words):
    done = flopcheck("watch", *arguments)
    assert (done.returncode, done.stdout) == (2, "") and words in done.stderr


@pytest.mark.slow
def test_an_opencl_program_on_pocl_runs_on_the_cpu(tmp_path):
    command = ["timeout", "5", need(shutil.which("clpeak"), "clpeak"), "--compute-sp"]
    saved = tmp_path / "report"
    flopcheck("watch", "--json", "-o", saved, "--", *command, env=vendors(tmp_path, "pocl"))
    report = json.loads(saved.read_text())
    assert report["answer"] == "cpu" and report["findings"][-1]["severity"] == "fail"
    assert "no driver that its loader reads has a working GPU" in saved.read_text()
