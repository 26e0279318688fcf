"""`flopcheck burn`, on real drivers and on the test CUDA driver, healthy and with faults."""

import json
import os
import pty
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest
from harness import (
    BRIEF_CPU,
    BUILD,
    FLOPCHECK,
    Report,
    environment,
    fake_gpu,
    flopcheck,
    read_csv,
    start,
    vendors,
    wait_until,
)
from made_up_machine import ADDRESS

# A small card, whose memory the test driver goes through quickly. cuBLAS takes 32 MiB, and each of
# the three loads up to a fifth of what is free.
# The times of its faults count from the burn's start, since a busy host stretches the preparation.
SMALL = {"memory_mib": 56, "free_mib": 54, "gflops": 1, "count_from": "write_pattern"}


def small_gpu(**settings):
    return fake_gpu("nvml", "cublas", **{**SMALL, **settings})


def burn_gpus(*more, duration=1.5, **settings):
    env = small_gpu(**settings)
    return Report("burn", "--backend", "cuda", "--duration", duration, *more, env=env)


def burn_pocl(tmp_path, fake, duration=2, **variables):
    env = {**vendors(tmp_path, "pocl"), "LD_PRELOAD": BUILD / f"fakes/lib{fake}.so", **variables}
    return Report("burn", "--device", "pocl", "--duration", duration, env=env)


def burns(report):
    return [device.get("burn") for device in report["devices"]]


def test_a_healthy_card_gets_all_loads_every_pattern_and_its_readings():
    report = burn_gpus(duration=3, free_mib=60, memory_mib=128, gflops=0.2)
    (burn,) = burns(report)
    assert report.outcome() == [0]
    for implementation in ("portable", "cublas"):
        assert report.statuses(implementation=implementation, precision="bf16") == {"ok"}
    assert burn["launches"] > 0 and (burn["wrong_launches"], burn["first_wrong_s"]) == (0, None)
    assert burn["memory"]["patterns"] >= 2 and burn["memory"]["bad_words"] == []
    # cuBLAS has taken 32 MiB of the 60, and 3 are spared. A load takes up to twice its matrices,
    # whose depth follows from its timings.
    cases = [row["case"] for row in report.rows(workload="gemm")]
    shapes = [map(int, case.split(":")[1].split("x")) for case in cases]
    loads_mib = sum(8 * (m * k + k * n + m * n) for m, n, k in shapes) / 2**20
    assert 25 - loads_mib - 0.25 < burn["memory"]["bytes"] / 2**20 < 25
    loaded = [point for point in burn["points"] if point["clock_mhz"]]
    assert {point["temperature_c"] for point in loaded} == {60}
    assert all(point["throttle_reasons"] in ([], ["power-cap"]) for point in loaded)


def test_nine_tenths_of_the_free_memory_are_tested_and_a_lack_of_sensors_is_noted():
    # On so slow a card, the load's own buffers are too small to count.
    env = fake_gpu(memory_mib=32, free_mib=20, gflops=0.1)
    report = Report("burn", "--backend", "cuda", "--duration", 0.1, env=env)
    assert burns(report)[0]["memory"]["bytes"] / 2**20 == pytest.approx(18, abs=0.2)
    assert report.outcome() == [0] and "heat-not-watched" in report.notes()


def test_a_card_without_bf16_gets_f16():
    report = burn_gpus(devices=75)
    assert [row["precision"] for row in report.rows(implementation="cublas")] == ["f16"]


def test_wrong_matrix_units_fail_a_burn_that_has_no_library():
    env = fake_gpu("nvml", **SMALL, bf16_wrong=1)
    report = Report("burn", "--backend", "cuda", "--duration", 1, env=env)
    assert report.outcome() == [1, "wrong-result"] and ":bf16" in report.words("wrong-result")


def test_each_wrong_launch_is_counted():
    report = burn_gpus(wrong_every=50, duration=3)
    (burn,) = burns(report)
    assert report.outcome() == [1, "wrong-result"]
    assert burn["wrong_launches"] == burn["wrong_elements"] > 0
    assert abs(burn["wrong_launches"] - burn["launches"] / 50) <= 1
    assert 0 < burn["first_wrong_s"] <= burn["points"][-1]["time_s"]


@pytest.mark.parametrize("bit, value", [(0, 0), (0, 1), (31, 0), (22, 1)])
def test_a_stuck_bit_is_found_with_its_offset_however_short_the_burn(bit, value):
    report = burn_gpus(stuck_bit=bit, stuck_at=value, duration=0.01)
    assert report.outcome() == [1, "bad-memory"]
    assert burns(report)[0]["memory"]["bad_words"] == [{"offset": 0x123450, "bits": 1 << bit}]
    assert f"0x123450 (bit {bit})" in report.words("bad-memory")


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings, outcome",
    [
        ({}, [1, "speed-fell"]),
        ({"clock_falls_by": 2}, [1, "speed-fell"]),
        ({"clock_falls_by": 2, "limit_w": 400}, [0]),
        ({"clock_falls_by": 2, "limit_w": 400, "default_limit_w": 700}, [3, "speed-fell"]),
        ({"others": 1}, [0, "speed-fell"]),
    ],
)
def test_a_fall_is_a_fault_unless_the_power_limit_explains_it(settings, outcome):
    report = burn_gpus(duration=8, fall_after_s=3.2, **settings)
    assert report.outcome() == outcome and "speed-fell" not in report.notes()


@pytest.mark.slow
def test_a_slow_spell_counts_although_the_card_recovers():
    report = burn_gpus(duration=12, fall_after_s=3.2, recover_after_s=8.7)
    assert report.exit_code == 3 and report.claims("doubted") == ["full_speed"]
    assert "then it recovered" in report.words("speed-fell")


def signalled_burn(tmp_path, duration, act, **settings):
    """`act` gets the main process and its workers, once the load has run for a while."""
    path = tmp_path / "burn.csv"
    options = ["--backend", "cuda", "--duration", duration, "--csv", path, "--json"]
    running = start("burn", *options, env=small_gpu(**settings))
    wait_until(lambda: path.exists() and '""time_s""' in path.read_text())
    lists = Path(f"/proc/{running.pid}/task").glob("*/children")
    children = [int(pid) for one in lists for pid in one.read_text().split()]
    workers = [it for it in children if b"worker" in Path(f"/proc/{it}/cmdline").read_bytes()]
    act(running.pid, workers)
    return Report.at_end_of(running)


@pytest.mark.slow
@pytest.mark.parametrize("every, exit_code", [(20, 1), (0, 3)])
def test_wrong_launches_outlive_a_killed_worker(tmp_path, every, exit_code):
    def kill(_, workers):
        os.kill(workers[0], signal.SIGKILL)

    report = signalled_burn(tmp_path, 30, kill, wrong_every=every)
    assert report.exit_code == exit_code and ("wrong-result" in report.outcome()) == (every > 0)


@pytest.mark.slow
@pytest.mark.parametrize("pause_s, outcome", [(6, [3, "burn-incomplete"]), (0.2, [0])])
def test_a_burn_that_was_stopped_is_incomplete(tmp_path, pause_s, outcome):
    def pause(main, workers):
        for number in (signal.SIGSTOP, signal.SIGCONT):
            time.sleep(pause_s * (number == signal.SIGCONT))
            for pid in (main, *workers):
                os.kill(pid, number)

    assert signalled_burn(tmp_path, 7, pause).outcome() == outcome


@pytest.mark.parametrize(
    "settings, outcome",
    [
        ({"brake": 1}, [1, "gpu-throttled"]),
        ({"ecc_after_s": 0.5}, [1, "new-ecc-errors"]),
        ({"ecc_errors": 3}, [0]),
        ({"devices": "90,90", "hot_after_s": "0,0.1", "hot_c": 85}, [0, "twin-hotter"]),
        ({"devices": "90,90", "gflops": "1,0.7"}, [1, "twin-slower"]),
    ],
)
@pytest.mark.slow
def test_what_the_sensors_and_the_twins_show(settings, outcome):
    assert burn_gpus(duration=3, **settings).outcome() == outcome


def test_a_card_at_its_temperature_limit_is_left_to_cool():
    report = burn_gpus(duration=300, hot_after_s=1.5)
    assert report.outcome() == [1, "gpu-overheated"]
    assert "limit of 92 C" in report.words("gpu-overheated")


@pytest.mark.slow
@pytest.mark.threads
@pytest.mark.parametrize(
    "count, fault, value, code",
    [
        (8, "wrong_every", 50, "wrong-result"),
        (3, "lost_after_s", 1, "driver-error"),
        (3, "hang_after_s", 1, "driver-hang"),
    ],
)
def test_of_several_cards_the_faulty_one_is_named_and_the_others_finish(count, fault, value, code):
    cards = {"devices": ",".join(["90"] * count), fault: f"0,{value},0"}
    report = burn_gpus("--timeout", 5, "--ignore", "twin-slower", duration=7, gflops=0.3, **cards)
    assert report.outcome() == [1, code] and report.finding(code)["subject"].endswith("01")
    ends = [burn["points"][-1]["time_s"] for burn in burns(report)]
    assert min(ends[:1] + ends[2:]) == pytest.approx(7, abs=1)


def test_a_card_whose_memory_is_taken_is_not_called_healthy():
    assert burn_gpus(free_mib=30).outcome() == [3, "gpu-memory-full", "burn-incomplete"]


def test_a_broken_library_costs_only_its_own_load():
    report = burn_gpus(fail="cublasGemmEx=13")
    assert report.outcome() == [1, "driver-error"] and burns(report)[0]["launches"] > 0


@pytest.mark.slow
def test_the_host_is_loaded_only_if_it_is_named_or_there_is_no_gpu():
    def loaded(*more, env):
        report = Report("burn", "--duration", 0.1, *more, env=env)
        return [device["backend"] for device in report["devices"] if "burn" in device]

    gpu = small_gpu()
    assert loaded(env=gpu) == ["cuda"]
    assert loaded("--backend", "cpu", "--backend", "cuda", env=gpu) == ["cpu", "cuda"]
    assert loaded(env=None) == ["cpu"]


@pytest.mark.all_cpus
@pytest.mark.slow
def test_real_pocl_healthy_and_with_wrong_launches_or_a_stuck_bit(tmp_path):
    report = burn_pocl(tmp_path, "opencl_damage")
    assert report.outcome() == [0] and burns(report)[0]["memory"]["bytes"] <= 256 << 20
    # A busy host leaves time for only a few launches.
    report = burn_pocl(tmp_path, "opencl_damage", duration=3, WRONG_EVERY=2)
    assert report.outcome() == [1, "wrong-result"] and burns(report)[0]["wrong_launches"] > 0
    assert burn_pocl(tmp_path, "opencl_damage", STUCK_BIT=0).outcome() == [1, "bad-memory"]


@pytest.mark.slow
@pytest.mark.alone
def test_real_pocl_that_falls_against_the_cpu_reference(tmp_path):
    report = burn_pocl(tmp_path, "opencl_slowdown", 12, SLOWDOWN=65, SLOWDOWN_AFTER_S=6)
    assert report.outcome() == [1, "speed-fell"]


def test_an_xid_counts_only_if_it_is_new(machine):
    line = f"4,1,1000000,-;NVRM: Xid (PCI:{ADDRESS[:-2]}): 109, pid=9\n"
    machine.card().module().cuda("cublas", **SMALL).file("/dev/kmsg", line)
    report = machine.report("burn", "--duration", 2, "--backend", "cuda")
    assert report.outcome() == [0, "gpu-resets"]
    saved = machine.root / "saved.csv"
    script = f"until [ -s {saved} ]; do sleep 0.05; done; printf %s \"$0\" >{machine.root}/dev/kmsg"
    with subprocess.Popen(["timeout", "60", "sh", "-c", script, line.replace("1000", "9000")]):
        report = machine.report("burn", "--duration", 2, "--backend", "cuda", "--csv", "/saved.csv")
    assert report.outcome() == [1, "new-kernel-errors", "gpu-resets"]


@pytest.mark.threads
@pytest.mark.slow
def test_it_saves_as_it_goes_and_keeps_that_when_it_is_stopped(tmp_path):
    path, env = tmp_path / "burns.csv", small_gpu()
    options = ["burn", "--backend", "cuda", "--csv", path, "--append"]
    assert flopcheck(*options, "--duration", 3, "--label", "first", env=env).returncode == 0
    first = read_csv(path)
    running = start(*options, env=env)
    try:
        wait_until(lambda: sum(row["workload"] == "memory-test" for row in read_csv(path)) == 2)
        # The host's CPU runs the memory test, so the last line may name a regression instead.
        early = flopcheck("report", path, "-o", "-")
    finally:
        running.send_signal(signal.SIGINT)
    assert running.wait() == 130 and "[run-cut-off]" in early.stdout
    rows = read_csv(path)
    assert rows[: len(first)] == first
    added = [(row["implementation"], row["case"]) for row in rows[len(first):] if row["case"]]
    assert len(set(added)) == len(added) == sum(row["record"] == "result" for row in first)
    assert rows[-1]["exit_code"] == "130"


def test_every_command_reads_its_file_and_the_page_has_plots(tmp_path):
    path = tmp_path / "burn.csv"
    assert burn_gpus("--csv", path, duration=4).outcome() == [0]
    for words in (["export", "--to", "prometheus"], ["compare", path], ["pick", "--from"]):
        done = flopcheck(*words, path)
        assert (done.returncode, done.stderr) == (0, ""), words
    assert {flopcheck(command, path).returncode for command in ("history", "fleet")} == {3}
    page = flopcheck("report", path, "-o", "-").stdout
    assert all(title in page for title in ("Seconds", "Clock, MHz", "Power, W", "Temperature, C"))


@pytest.mark.slow
def test_a_burn_is_not_taken_for_the_baseline_of_a_run(tmp_path):
    options = ["--csv", tmp_path / "both.csv", "--append"]
    before = Report(*BRIEF_CPU, *options)
    Report("burn", "--duration", 0.1, *options)
    report = Report(*BRIEF_CPU, "--budget", 2, "--baseline", options[1])
    assert before["run_id"] in json.dumps(report["comparison"]["before"])


@pytest.mark.threads
def test_a_terminal_gets_a_live_line_for_each_device():
    ours, theirs = pty.openpty()
    env = environment({**small_gpu(devices="90,90"), "TERM": "xterm"})
    command = [FLOPCHECK, "burn", "--backend", "cuda", "--duration", "2"]
    subprocess.run(command, env=env, stderr=theirs, stdout=subprocess.DEVNULL, check=True)
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours), os.close(theirs)
    assert re.search(r"cuda:0 +[12] s left.*\r\ncuda:1 +[12] s left", shown)


@pytest.mark.parametrize("duration", ["0", "-1", "5m", "nan", "", "604801"])
def test_a_bad_duration_is_refused(duration):
    done = flopcheck("burn", f"--duration={duration}" if duration else "--duration")
    assert done.returncode == 2 and "--duration" in done.stderr
