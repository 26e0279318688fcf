"""The host's CPU quota, affinity and governor, and files in /proc that cannot be read."""

import os

import pytest
from harness import ALL_CPUS, BRIEF_CPU, Report, compile_c, need


@pytest.fixture
def under_quota(machine):
    need(len(ALL_CPUS) > 1, "a second CPU")
    machine.container().file("/sys/fs/cgroup/cpu.max", "150000 100000\n")
    machine.file("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "150000\n")
    return machine.file("/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n")


def test_a_container_with_a_cpu_quota_is_healthy(under_quota):
    report = under_quota.register("pocl").doctor()
    assert report.outcome() == [0] and "threads to 1," in report.words("cpu-quota")


# It notes the first word of each mask that the control's threads ask for.
WATCH_PINNING = r"""
#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
int sched_setaffinity(int thread, size_t size, const long* mask) {
  if (strstr(program_invocation_name, "control")) {
    FILE* notes = fopen(getenv("NOTES"), "a");
    fprintf(notes, "%ld\n", *mask);
    fclose(notes);
  }
  return syscall(SYS_sched_setaffinity, thread, size, mask);
}
"""


@pytest.mark.alone
def test_the_fallback_test_loads_no_more_cpus_than_the_quota_allows(under_quota, tmp_path):
    watch = compile_c(tmp_path / "libwatch.so", WATCH_PINNING)
    report = under_quota.report(*BRIEF_CPU, LD_PRELOAD=watch, NOTES=tmp_path / "notes")
    assert report["devices"][0]["placement"]["slowdown_under_load"] > 0
    assert len(set((tmp_path / "notes").read_text().split())) == 1


@pytest.mark.all_cpus
def test_a_process_that_is_confined_to_one_cpu():
    need(len(ALL_CPUS) > 1, "a second CPU")
    report = Report("doctor", env={"SLURM_JOB_ID": None}, under=["taskset", "-c", ALL_CPUS[0]])
    assert report.finding("cpu-affinity")["severity"] == "warn"
    report = Report("doctor", env={"OMP_PROC_BIND": "true"})
    assert report.outcome() == [0] and "loading OpenMP" in report.words("cpu-affinity")


def test_the_governor_is_only_a_note(machine):
    machine.file("/sys/devices/system/cpu/cpufreq/policy0/scaling_governor", "powersave\n")
    report = machine.doctor()
    assert report.outcome() == [0] and "powersave" in report.words("cpu-governor")


def test_unreadable_and_endless_files_in_proc_stop_nothing(machine):
    machine.file("/proc/driver/nvidia/version", mode=0).file("/proc/meminfo", mode=0)
    os.mkfifo(machine.path("/proc/modules"))
    machine.path("/proc/cmdline").symlink_to("cmdline")
    report = machine.doctor()
    assert report.outcome() == [0]
    assert "/proc/meminfo, /proc/driver/nvidia/version" in report.words("facts-unreadable")
