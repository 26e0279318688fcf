"""`watch` on a made-up /proc, whose counters a thread keeps moving. It has met no driver."""

import os
import threading
import time

import pytest
from harness import FLOPCHECK
from made_up_machine import ADDRESS, AMD

PID = 4242
RENDER = "/dev/dri/renderD128"
NVIDIA_FILES = ["/dev/nvidiactl", "/dev/nvidia0"]
NO_FIGURES = "nvmlDeviceGetProcessUtilization=3,nvmlDeviceGetUtilizationRates=3"


class Job:
    def __init__(self, machine, host_pids=True):
        self.machine, self.moving = machine, {}
        machine.path("/proc/self/ns/pid").symlink_to(f"pid:[{4026531836 if host_pids else 7}]")
        machine.path("/proc/self/exe").symlink_to(FLOPCHECK)

    def process(self, pid=PID, files=(), counters=None, cores=0, name="a) b", wchan="do_sys_poll"):
        folder, parent = f"/proc/{pid}", 1 if pid <= PID else PID
        self.machine.file(f"{folder}/wchan", wchan).path(f"{folder}/exe").symlink_to("/bin/true")
        for number, target in enumerate(["/dev/null", *files]):
            self.machine.path(f"{folder}/fd/{number}").symlink_to(target)
        head = f"{pid} ({name}) {'R' if cores else 'S'} {parent}{' 0' * 9}"
        stat = self.machine.path(f"{folder}/stat")
        self.moving[stat] = lambda s: f"{head} {int(100 * cores * s)}{' 0' * 5} 1 0 {pid}\n"
        if counters:
            self.moving[self.machine.path(f"{folder}/fdinfo/1")] = counters
        return self

    def move(self, seconds):
        for path, text in self.moving.items():
            (self.machine.root / "next").write_text(text(seconds))
            os.replace(self.machine.root / "next", path)

    def watch(self, *more, duration=1.2):
        start_s, ended = time.monotonic(), threading.Event()
        self.move(0)

        def keep_moving():
            while not ended.wait(0.01):
                self.move(time.monotonic() - start_s)

        thread = threading.Thread(target=keep_moving)
        thread.start()
        try:
            return self.machine.report("watch", "--pid", PID, "--duration", duration, *more)
        finally:
            ended.set()
            thread.join()


def drm(driver, share):
    def text(seconds):
        head = f"drm-driver:\t{driver}\ndrm-pdev:\t{ADDRESS}\ndrm-client-id:\t5\n"
        if driver == "xe":
            busy = f"drm-cycles-ccs:\t{int(4e6 * share * seconds)}\ndrm-engine-capacity-ccs:\t4\n"
            return head + busy + f"drm-total-cycles-ccs:\t{int(1e6 * seconds) + 999}\n"
        video = f"drm-engine-dec:\t{int(1e9 * seconds)} ns\n"
        return head + video + f"drm-engine-compute:\t{int(1e9 * share * seconds) + 999} ns\n"

    return text


@pytest.mark.parametrize("driver", ["amdgpu", "i915", "xe"])
@pytest.mark.parametrize("share, answer", [(0.4, "gpu"), (0, "gpu-idle")])
def test_a_clients_counters_decide_and_count_once(machine, driver, share, answer):
    job = Job(machine).process(files=[RENDER], counters=drm(driver, share), cores=1)
    report = job.process(PID + 1, files=[RENDER], counters=drm(driver, share)).watch()
    assert (report["answer"], report.exit_code) == (answer, 0)
    assert report["gpu_busy_share"] == pytest.approx(share, abs=0.15)


def holding(mib, kind="vram"):
    vram, gtt = (mib * 1024 * (kind == one) for one in ("vram", "gtt"))
    memory = f"drm-memory-vram:\t{vram} KiB\ndrm-memory-gtt: \t{gtt} KiB\n"
    return lambda seconds: drm("amdgpu", 0)(seconds) + memory


@pytest.mark.parametrize(
    "counters, card, answer",
    [
        (holding(900), {}, "gpu"),
        (holding(900, "gtt"), {}, "gpu"),
        (holding(900), {"gpu_busy_percent": 0}, "gpu-idle"),
        (holding(2), {}, "gpu-idle"),
        (drm("amdgpu", 0), {}, "unknown"),
        (holding(900), {"gpu_busy_percent": 100}, "unknown"),
        (holding(900), {"gpu_busy_percent": 100, "mem_busy_percent": 30}, "gpu"),
        (holding(900), {"drm/card1/card1-DP-1/enabled": "enabled"}, "unknown"),
        (holding(900), {"drm/card1/card1-DP-1/enabled": "disabled"}, "gpu"),
        (holding(900), {"mem_info_vram_used": 4 << 30}, "unknown"),
    ],
    ids=range(10),
)
def test_rocms_work_shows_only_on_a_card_that_the_job_has_to_itself(
    machine, counters, card, answer
):
    machine.card(AMD, 0x744C, "amdgpu", **{"gpu_busy_percent": 90, **card})
    machine.file(f"/sys/class/kfd/kfd/proc/{PID}/pasid")
    job = Job(machine).process(files=[RENDER, "/dev/kfd"], counters=counters, cores=1)
    assert job.watch()["answer"] == answer


@pytest.mark.parametrize("percent, answer", [(90, "unknown"), (0, "gpu-idle")])
@pytest.mark.parametrize("other", ["rocm", "compositor"])
def test_another_client_of_a_radeon_may_be_what_keeps_it_busy(machine, other, percent, answer):
    machine.card(AMD, 0x744C, "amdgpu", gpu_busy_percent=percent)
    job = Job(machine).process(files=[RENDER, "/dev/kfd"], counters=holding(900), cores=1)
    job.process(PID + 1, files=[RENDER, "/dev/kfd"], counters=holding(900), name="forked")
    for holder in [PID, 9] if other == "rocm" else [PID]:
        machine.file(f"/sys/class/kfd/kfd/proc/{holder}/pasid")
    if other == "compositor":
        job.process(9, files=[RENDER], counters=holding(40))
    assert job.watch()["answer"] == answer


THREAD = PID + 5
BUSY = {"job_percent": 80, "busy_percent": 80}
ON_THE_HOST = {
    "its own use": ({"job": PID, "job_percent": 80, "others": 1}, "gpu"),
    "another's use": ({"job": PID, "busy_percent": 80, "others": 1}, "gpu-idle"),
    "no context": ({"job": 9, **BUSY}, "cpu"),
    "no NVML": ({"job": PID, "fail": "nvmlInit_v2=9"}, "unknown"),
    "no figures": ({"fail": NO_FIGURES}, "unknown"),
    "its thread's id": ({"job": THREAD, "job_percent": 80, "others": 1}, "gpu"),
    "perhaps an ended thread's id": ({"job": THREAD + 1, **BUSY}, "unknown"),
    "the only client of MPS": ({"job": PID, "mps": 1, **BUSY}, "whole gpu"),
    "an idle client of MPS": ({"job": PID, "mps": 1, "others": 1}, "whole gpu-idle"),
    "one of MPS's clients": ({"job": PID, "mps": 1, "others": 1, **BUSY}, "unknown"),
}
IN_A_CONTAINER = {
    "its own use": ({"job": PID, **BUSY}, "gpu"),
    "a neighbour's use": ({"job": PID, "busy_percent": 80}, "gpu-idle"),
    "use under a host's id": ({"job": PID, "sampled": 645400, **BUSY}, "unknown"),
    "no samples": ({"job": PID, "fail": "nvmlDeviceGetProcessUtilization=3", **BUSY}, "unknown"),
    "an empty list": ({"job": 0, "sampled": 645400, **BUSY}, "cpu"),
    "MPS": ({"job": PID, "mps": 1, **BUSY}, "unknown"),
    "the host's ids, alone": ({"job": 9, "busy_percent": 80}, "whole gpu"),
    "the host's ids, shared": ({"job": 9, "busy_percent": 80, "others": 1}, "unknown"),
    "the host's ids, idle": ({"job": 9, "others": 1}, "whole gpu-idle"),
}


@pytest.mark.parametrize(
    "host_pids, case",
    [*((True, one) for one in ON_THE_HOST), *((False, one) for one in IN_A_CONTAINER)],
)
def test_nvml_speaks_for_a_process_or_for_a_card_that_it_has_to_itself(machine, host_pids, case):
    nvml, words = (ON_THE_HOST if host_pids else IN_A_CONTAINER)[case]
    answer = words.split()[-1]
    # /proc has a folder for each thread, and does not list it.
    machine.file(f"/proc/{THREAD}/status", f"Name:\tpython\nTgid:\t{PID}\n")
    # NVIDIA's driver keeps a core busy while it waits.
    job = Job(machine.cuda("nvml", **nvml), host_pids).process(files=NVIDIA_FILES, cores=1)
    report = job.watch()
    assert (report["answer"], report.exit_code) == (answer, {"cpu": 1, "unknown": 3}.get(answer, 0))
    assert report["whole_gpu"] == words.startswith("whole")


@pytest.mark.parametrize("mapped, answer", [("nvidia0", "unknown"), ("nvidia-uvm", "gpu")])
def test_a_lone_neighbour_does_not_pass_for_a_job_that_only_started_cuda(machine, mapped, answer):
    maps = f"1-2 r-xp 0 0:1 7 /usr/lib/libcuda.so.580.65.06\n2-3 rw-s 0 0:5 9 /dev/{mapped}\n"
    machine.cuda("nvml", job=9, busy_percent=80).file(f"/proc/{PID}/maps", maps)
    assert Job(machine, False).process(files=NVIDIA_FILES, cores=1).watch()["answer"] == answer


@pytest.mark.parametrize(
    "percent, main_cores, loader, answer",
    [
        (10, 0, {"cores": 1}, "starved"),
        (10, 0, {"wchan": "hrtimer_nanosleep"}, "starved"),
        (10, 1, {"cores": 1}, "gpu"),
        (10, 0, {}, "gpu"),
        (95, 0, {"cores": 1}, "gpu"),
    ],
)
def test_a_gpu_that_waits_for_the_loaders_is_starved(machine, percent, main_cores, loader, answer):
    job = Job(machine.cuda("nvml", job=PID, job_percent=percent))
    job.process(files=NVIDIA_FILES, cores=main_cores)
    report = job.process(PID + 1, NVIDIA_FILES, name="pt_data_worker", **loader).watch()
    assert (report["answer"], report.exit_code) == (answer, 0)
    assert ("job-starved" in report.outcome()) == (answer == "starved")


# A thread's flags and pending signals.
EXITING, KILLED, AT_WORK = (4, 0), (0, 256), (0, 0)


@pytest.mark.parametrize("other, answer", [(EXITING, "cpu"), (KILLED, "cpu"), (AT_WORK, "unknown")])
def test_a_process_that_is_slow_to_exit_does_not_hide_the_job(machine, other, answer):
    job = Job(machine).process(cores=1).process(PID + 1, cores=1)
    (machine.root / f"proc/{PID + 1}/exe").unlink()
    for number, (flags, signals) in enumerate([EXITING, other], PID + 1):
        stat = f"{number} (a) R{' 0' * 5} {flags}{' 0' * 21} {signals}\n"
        machine.file(f"/proc/{PID + 1}/task/{number}/stat", stat)
    assert job.watch()["answer"] == answer


def test_a_gpu_without_a_counter_is_unknown(machine):
    report = Job(machine).process(files=[RENDER], cores=1).watch()
    assert report.outcome() == [3, "job-unknown"] and "how busy" in report.words("job-unknown")


@pytest.mark.parametrize("share, outcome", [(0, [3, "job-gpu-idle"]), (0.4, [0])])
def test_holding_a_gpu_does_not_meet_the_expectation(machine, share, outcome):
    job = Job(machine).process(files=[RENDER], counters=drm("amdgpu", share), cores=1)
    assert job.watch("--expect", "gpu").outcome() == outcome


@pytest.mark.slow
def test_a_job_that_has_left_its_gpu_is_no_gpu_job(machine):
    counters = drm("amdgpu", 0.9)
    job = Job(machine).process(files=[RENDER], counters=lambda s: counters(min(s, 1.5)), cores=1)
    report = job.watch(duration=7)
    assert (report["answer"], report.outcome()) == ("gpu-idle", [3, "job-gpu-idle"])


@pytest.mark.slow
def test_a_job_that_computes_on_the_cpu_before_it_uses_its_gpu(machine):
    counters = drm("amdgpu", 0.9)
    job = Job(machine).process(files=[RENDER], counters=lambda s: counters(max(s - 6, 0)), cores=1)
    report = job.watch(duration=9)
    assert (report["answer"], report.outcome()) == ("gpu", [0, "job-partly-on-cpu"])
