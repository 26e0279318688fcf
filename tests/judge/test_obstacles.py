"""What stops a check through no fault of a driver: it is named, and the exit code is 3."""

import os
import signal
from pathlib import Path

import pytest
from harness import (
    BRIEF,
    BUILD,
    DRIVERS,
    SANITIZED,
    Report,
    compile_c,
    execute,
    fake_gpu,
    faulty,
    need,
    need_path,
    start,
    vendors,
    wait_until,
)
from saved_facts import Facts

CUDA = ["doctor", "--backend", "cuda"]


def cold_pocl(folder):
    return {**vendors(folder, "pocl"), "POCL_CACHE_DIR": folder / "cache"}


def assert_excused(report, code, words):
    assert report.outcome() == [3, code], report
    assert words in report.words(code) and "reinstall" not in repr(report)


@pytest.mark.parametrize("limit", ["-v 200000", "-d 30000", "-f 8", "-t 1"])
@pytest.mark.skipif(SANITIZED, reason="the sanitizer cannot start under these")
@pytest.mark.slow
def test_a_limit_of_the_shell_is_named(tmp_path, limit):
    under = ["bash", "-c", f'ulimit {limit} && exec "$@"', "-"]
    # Whatever the CPU, these cases take over a second of it.
    report = Report("--backend", "opencl", "--budget", 8, env=cold_pocl(tmp_path), under=under)
    assert_excused(report, "user-limit", f"ulimit {limit[:2]}")


@pytest.mark.all_cpus
@pytest.mark.parametrize("processes", [1, 4])
@pytest.mark.slow
def test_a_low_limit_on_processes_is_named(tmp_path, processes):
    need(os.geteuid() == 0, "root, to become a user who has no other process")
    under = ["setpriv", "--reuid=43210", "--inh-caps=+dac_override", "--ambient-caps=+dac_override"]
    # The checkout may be in a private folder. Without this, access() ignores that capability.
    under += ["--securebits=+no_setuid_fixup", "prlimit", f"--nproc={processes}"]
    report = Report("doctor", env=cold_pocl(tmp_path), under=under)
    assert_excused(report, "user-limit", "ulimit -u")


@pytest.mark.slow
def test_a_full_disk_under_pocls_cache_is_named(tmp_path):
    need(execute(["unshare", "-rm", "true"]).returncode == 0, "a user namespace")
    (tmp_path / "cache").mkdir()
    mount = 'mount -t tmpfs -o size=8k none "$POCL_CACHE_DIR" && exec "$@"'
    under = ["unshare", "-rm", "sh", "-c", mount, "-"]
    report = Report("doctor", "--backend", "opencl", env=cold_pocl(tmp_path), under=under)
    assert_excused(report, "disk-full", str(tmp_path / "cache"))


def test_a_worker_that_is_killed_from_outside_is_no_crash(tmp_path):
    pid_file = tmp_path / "pid"
    env = faulty("hang", "submit", FAULT_PID_FILE=pid_file)
    running = start(*BRIEF, "--backend", "faulty", "--json", env=env)
    while running.poll() is None:
        wait_until(lambda: running.poll() is not None or pid_file.exists() and pid_file.read_text())
        if pid_file.exists():
            worker = int(pid_file.read_text())
            pid_file.unlink()
            os.kill(worker, signal.SIGKILL)
    assert Report.at_end_of(running).outcome() == [3, "worker-killed"]


@pytest.mark.skipif(SANITIZED, reason="UBSan needs a free descriptor to check a virtual table")
def test_a_program_is_not_told_that_it_has_no_gpu_when_the_search_was_stopped(tmp_path):
    env = fake_gpu()
    driver = [BUILD / "fakes/cuda/libcuda.so.1", "-Wl,--allow-shlib-undefined"]
    program = compile_c(tmp_path / "train", "int main() {}", *driver)
    report = Report("doctor", "--for", program, env=env, under=["prlimit", "--nofile=12"])
    assert report.exit_code == 3 and report["programs"][0]["uses_gpu"] == "doubtful"


def test_a_generous_limit_does_not_excuse_a_crash():
    under = ["prlimit", f"--fsize={1 << 30}", "--cpu=600"]
    report = Report(*BRIEF, "--backend", "faulty", env=faulty("crash", "submit"), under=under)
    assert report.exit_code == 1 and report.statuses() == {"crashed"}


@pytest.mark.parametrize(
    "limits, detail",
    [
        ({"address_space_bytes": 1e12}, "clFinish returned -5 (CL_OUT_OF_RESOURCES)"),
        ({"processes": 2e6}, "Resource temporarily unavailable"),
        ({"processes": 4096}, "undefined symbol: pthread_create"),
    ],
)
def test_a_generous_limit_does_not_excuse_an_error(limits, detail):
    facts = Facts()
    facts.machine["host"]["limits"] = limits
    facts.document["devices"][0]["results"][0].update(outcome="error", detail=detail, rounds=[])
    assert facts.judge().outcome() == [1, "driver-error"]


@pytest.mark.parametrize("detail", ["it printed UR_OUT_OF_MEMORY", "CPU time limit reached"])
def test_a_limit_that_only_a_drivers_words_show_is_named(detail):
    facts = Facts().host(limits={"address_space_bytes": 6e9, "cpu_s": 600})
    facts.document["devices"][0]["results"][0].update(outcome="error", detail=detail, rounds=[])
    assert facts.judge().outcome() == [3, "user-limit"]


@pytest.mark.parametrize("in_pod, fix", [(False, "--pids-limit"), (True, "podPidsLimit")])
def test_a_containers_limit_on_processes_is_raised_where_it_was_set(in_pod, fix):
    facts = Facts().container().host(in_pod=in_pod, limits={"group_processes": 8})
    facts.last_device_fails("pthread_create: Resource temporarily unavailable")
    report = facts.judge()
    assert report.outcome() == [3, "user-limit"] and fix in report.words("user-limit")


@pytest.mark.parametrize("limit, outcome", [(1e9, [3, "user-limit"]), (6e9, [1, "driver-error"])])
def test_a_printed_lack_of_resources_points_only_at_a_low_limit(limit, outcome):
    facts = Facts().host(limits={"address_space_bytes": limit})
    facts.last_device_fails("it printed UR_OUT_OF_RESOURCES")
    assert facts.judge().outcome() == outcome


def test_a_start_of_cuda_that_a_limit_stopped_is_named_from_its_status_alone():
    facts = Facts().host(limits={"address_space_bytes": 2e8}).h100()
    facts.machine["cuda"].update(status=2, gpus=[])
    assert facts.judge().outcome() == [3, "user-limit"]


@pytest.mark.parametrize("call", ["cuInit", "cuDevicePrimaryCtxRetain"])
@pytest.mark.parametrize("error, exit_code", [(805, 1), (806, 1), (807, 3), (808, 3), (810, 3)])
def test_errors_of_mps_point_at_its_server(call, error, exit_code):
    report = Report(*CUDA, env=fake_gpu("nvml", fail=f"{call}={error}"))
    assert report.outcome() == [exit_code, "cuda-mps"] and "reinstall" not in repr(report)


@pytest.mark.parametrize(
    "failure",
    [
        "cuDevicePrimaryCtxRetain=2",
        "cuModuleLoadDataEx=2",
        "cuMemAlloc_v2=2",
        "cuLaunchKernel=2",
        "cublasCreate_v2=1",
        "cublasCreate_v2=3",
        "cudnnCreate=4000",
    ],
)
def test_a_nearly_full_card_is_inconclusive_whichever_call_fails(failure):
    cases = ["--case", "lstm:4x8x8", "--backend", "cuda"]
    libraries = [f"--implementation={name}" for name in ("portable", "cublas", "cudnn")]
    env = fake_gpu("nvml", "cublas", "cudnn", free_mib=40, fail=failure)
    report = Report(*BRIEF, *cases, *libraries, env=env)
    assert report.exit_code == 3 and "reinstall" not in repr(report), report
    assert "memory" in repr(report)


def test_a_library_that_does_not_start_on_an_empty_card_is_a_fault():
    env = fake_gpu("nvml", "cublas", fail="cublasCreate_v2=1")
    assert Report(*BRIEF, "--backend=cuda", "--implementation=cublas", env=env).exit_code == 1


def test_pocl_is_known_by_its_library(tmp_path):
    (tmp_path / "x.icd").write_text(need_path(DRIVERS["pocl"]).read_text())
    env = {"OCL_ICD_VENDORS": tmp_path, "POCL_CACHE_DIR": Path(os.devnull) / "cache"}
    assert "POCL_CACHE_DIR" in Report("doctor", env=env).words("pocl-no-device")
