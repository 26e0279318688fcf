"""flopcheck-bench, as a user of Google Benchmark runs it."""

import csv
import json
import signal
import subprocess
from pathlib import Path

import pytest
from harness import (BUILD, FLOPCHECK, SOURCE, environment, execute, fake_gpu, faulty, need_path,
                     schedules, wait_until)

BENCH = BUILD / "bin/flopcheck-bench"
SHORT = "--benchmark_min_time=0.001"
GEMM, LSTM = "gemm:40x40x40", "lstm:4x16x16"
CPU = "cpu:native:cpu"
FAULTY = "faulty:test:0000:3b:00.0"
OWN_CPU = ["--backend", "cpu", "--implementation", "portable"]


@pytest.fixture(autouse=True)
def built():
    need_path(BENCH)


def bench(*arguments, env=None):
    return execute([BENCH, SHORT, *arguments], env)


def cases(*names):
    return [f"--case={name}" for name in names]


def rows_in(text):
    return json.loads(text, parse_constant=pytest.fail)["benchmarks"]


def measure(*arguments, env=None, exit_code=0):
    """The rows of the JSON report, and standard error."""
    done = bench(*arguments, "--benchmark_format=json", env=env)
    assert done.returncode == exit_code, done.stdout + done.stderr
    return rows_in(done.stdout), done.stderr


def listed(*arguments, env=None):
    done = bench("--benchmark_list_tests", *arguments, env=env)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def errors(rows):
    """The status of each failed benchmark, by its name."""
    failed = [row for row in rows if row.get("error_occurred")]
    assert all("GFLOP/s" not in row and row["real_time"] == 3.6e12 for row in failed)
    return {row["name"]: row["error_message"].split(":")[0] for row in failed}


def test_only_this_program_links_google_benchmark():
    assert "libbenchmark" not in execute(["readelf", "-d", FLOPCHECK]).stdout


def test_without_a_case_it_lists_the_standard_suite_for_every_implementation():
    names = listed("--backend", "cpu")
    for name in "gemm:32x32x32/portable", "lstm:18x256x256/eigen", "memory:8/portable":
        assert f"{CPU}/{name}" in names
    assert len(set(names)) == len(names) and all(name.count("/") == 2 for name in names)
    assert not any("4096" in name or name.endswith("memory:8/eigen") for name in names)


def test_filters_match_the_whole_name_and_nothing_more():
    chosen = [*OWN_CPU, *cases(GEMM, LSTM)]
    gemm, lstm = f"{CPU}/{GEMM}/portable", f"{CPU}/{LSTM}/portable"
    assert listed(*chosen, f"--benchmark_filter=^{gemm}$") == [gemm]
    assert listed(*chosen, "--benchmark_filter=-gemm") == [lstm]
    assert listed(*chosen, env={"BENCHMARK_FILTER": "lstm"}) == [lstm]
    done = bench(*chosen, "--benchmark_filter=time")
    assert (done.returncode, done.stdout) == (3, "") and "no benchmark matches" in done.stderr


def test_the_counters_agree_with_the_time_of_one_launch():
    (gemm, memory, launch), _ = measure(*OWN_CPU, *cases(GEMM, "memory:1", "launch:1"))
    assert gemm["name"] == gemm["run_name"] == f"{CPU}/{GEMM}/portable"
    assert gemm["GFLOP/s"] == pytest.approx(2 * 40**3 / gemm["real_time"])
    assert gemm["cpu_time"] == gemm["real_time"] and gemm["label"].startswith("packed-")
    assert gemm["iterations"] * gemm["real_time"] >= 0.999e6 and 0 < gemm["error"] < 1e-5
    assert memory["GB/s"] > 0 and launch["us"] == pytest.approx(launch["real_time"] / 1000)


def test_interleaved_repetitions_each_get_a_worker_and_have_statistics(tmp_path):
    env = faulty("", FAULT_AFTER=0, FAULT_COUNT_FILE=tmp_path / "opened")
    flags = ["--benchmark_repetitions=3", "--benchmark_enable_random_interleaving"]
    flags += ["--benchmark_display_aggregates_only", f"--benchmark_out={tmp_path}/out.json"]
    shown, _ = measure("--backend=faulty", *cases(GEMM, "memory:1"), *flags, env=env)
    written = rows_in((tmp_path / "out.json").read_text())
    name = f"{FAULTY}/{GEMM}/portable"
    statistics = [f"{name}_{one}" for one in ("mean", "median", "stddev", "cv")]
    assert [row["name"] for row in shown if row["run_name"] == name] == statistics
    assert [row["name"] for row in written if row["run_name"] == name] == [name] * 3 + statistics
    # One more for the fallback test.
    assert (tmp_path / "opened").read_text() == "x" * 7


def test_csv_has_every_unit_even_if_its_first_row_is_an_error(tmp_path):
    flags = ["--benchmark_format=csv", "--benchmark_out_format=csv"]
    flags += [f"--benchmark_out={tmp_path}/out.csv", *cases("gemm:64x64x64", "launch:1", GEMM)]
    done = bench("--backend=faulty", *flags, env=faulty("wrong-at-64"))
    wrong, launch, gemm = csv.DictReader(done.stdout.splitlines())
    assert done.returncode == 1 and (wrong["error_occurred"], wrong["real_time"]) == ("true", "")
    assert float(launch["us"]) > 0 and float(gemm["GFLOP/s"]) > 0 and gemm["us"] == ""
    assert (tmp_path / "out.csv").read_text().endswith(done.stdout)


@pytest.mark.parametrize(
    "fault, status",
    [("crash", "crashed"), ("error", "error"), ("stdout", "error"), ("hang", "timeout")],
)
def test_a_failing_kernel_fails_only_its_own_benchmark(fault, status):
    options = ["--backend=faulty", "--timeout", "5" if fault == "hang" else "60"]
    env = faulty(fault, "lstm_packed")
    rows, _ = measure(*options, *cases(LSTM, GEMM), env=env, exit_code=1)
    assert errors(rows) == {f"{FAULTY}/{LSTM}/portable": status} and rows[1]["GFLOP/s"] > 0


@pytest.mark.parametrize(
    "fault, at, status",
    [("wrong", "", "wrong_result"), ("no-work", "", "wrong_result"), ("crash", "open", "crashed")],
)
def test_a_faulty_device_gives_no_speed_and_the_others_go_on(fault, at, status):
    options = ["--backend=faulty", *OWN_CPU, *cases(GEMM)]
    rows, _ = measure(*options, env=faulty(fault, at), exit_code=1)
    assert errors(rows) == {f"{FAULTY}/{GEMM}/portable": status} and len(rows) == 2


@pytest.mark.parametrize("healthy_workers", [1, 2, 4])
@pytest.mark.parametrize("only_statistics", ["false", "true"])
def test_one_wrong_repetition_withdraws_the_others(tmp_path, healthy_workers, only_statistics):
    count = tmp_path / "count"
    env = faulty("wrong", FAULT_AFTER=healthy_workers, FAULT_ONCE=1, FAULT_COUNT_FILE=count)
    flags = ["--benchmark_repetitions=4", f"--benchmark_report_aggregates_only={only_statistics}"]
    rows, _ = measure("--backend=faulty", *cases(GEMM), *flags, env=env, exit_code=1)
    assert errors(rows) == {f"{FAULTY}/{GEMM}/portable": "wrong_result"} and len(rows) == 1


def test_a_driver_that_crashes_before_it_lists_a_device_fails_unless_it_is_filtered_out():
    options = ["--backend=faulty", *OWN_CPU, *cases(GEMM)]
    rows, _ = measure(*options, env=faulty("crash", "list"), exit_code=1)
    assert list(errors(rows).values()) == ["crashed"] and len(rows) == 2
    measure(*options, "--benchmark_filter=^cpu", env=faulty("crash", "list"))


@pytest.mark.alone
def test_a_gpu_that_computes_on_the_cpu_fails():
    rows, said = measure("--backend=faulty", *cases(GEMM), env=faulty("claims-gpu"), exit_code=1)
    assert len(errors(rows)) == 1 and "runs on the CPU" in rows[0]["error_message"]
    assert "[cpu-fallback]" in said


def test_an_unsupported_case_or_an_absent_library_is_skipped():
    rows, said = measure("--backend=cpu", *cases(GEMM))
    names = [row["name"] for row in rows]
    skipped = [line.split()[1][:-1] for line in said.splitlines() if line.startswith("skipped")]
    assert errors(rows) == {} and {f"{CPU}/{GEMM}/portable", f"{CPU}/{GEMM}/eigen"} <= set(names)
    assert sorted(names + skipped) == sorted(listed("--backend=cpu", *cases(GEMM)))
    rows, said = measure(*OWN_CPU, *cases(f"{GEMM}:tf32"), exit_code=3)
    assert rows == [] and f"skipped {CPU}/{GEMM}:tf32/portable: " in said


@pytest.mark.parametrize("fault", ["full", "unsupported"])
def test_a_device_that_cannot_be_measured_is_inconclusive(fault):
    options = ["--backend=faulty", *OWN_CPU, *cases(GEMM)]
    rows, said = measure(*options, env=faulty(fault), exit_code=3)
    assert [row["name"] for row in rows] == [f"{CPU}/{GEMM}/portable"] and "skipped faulty" in said


def test_a_driver_without_the_memory_to_list_its_devices_is_inconclusive():
    options = ["--backend=cuda", *OWN_CPU, *cases(GEMM)]
    rows, said = measure(*options, env=fake_gpu(fail="cuInit=2"), exit_code=3)
    assert len(rows) == 1 and "cuda was stopped" in said


@pytest.mark.alone
@pytest.mark.parametrize("timer_share", [1, 0.01])
def test_a_gpu_is_never_faster_than_it_is_whatever_its_clock_says(timer_share):
    env = fake_gpu(gflops=0.2, timer_share=timer_share)
    (row,), said = measure("--backend=cuda", "--implementation=portable", *cases(GEMM), env=env)
    assert 0 < row["GFLOP/s"] < 0.23 and row["label"].startswith("tiled-")
    assert ("[timer-wrong]" in said) == (timer_share != 1)


def test_schedules_are_benchmarks_where_they_suit_the_device(tmp_path):
    table = ["--schedules", SOURCE / "kernels/schedules.txt", "--implementation=portable"]
    names = listed("--backend=cuda", *table, *cases(GEMM), env=fake_gpu())
    tiled = [name for name in schedules("tiled") if "f64" not in name]
    assert [name.split("/")[2] for name in names] == ["portable", *tiled]
    (chosen, named), _ = measure("--backend=cpu", *table, *cases(GEMM))
    assert named["name"] == f"{CPU}/{GEMM}/{chosen['label'].split()[0]}"
    # The schedules run in the plugin that is named, and `portable` in the installed one.
    table[1] = f"{table[1]}={BUILD}/fakes/faulty/flopcheck-faulty.so"
    rows, _ = measure("--backend=cpu", *table, *cases(GEMM), env={"FAULT": "wrong"}, exit_code=1)
    assert errors(rows) == {named["name"]: "wrong_result"}


@pytest.mark.parametrize(
    "option",
    [
        "--case", "--case=gemm:1", "--nonesuch", "--device=nonesuch", "--schedules=/nonesuch",
        "--benchmark_format=xml", "--benchmark_repetitions=many", "--benchmark_repetitions=-1",
        "--benchmark_filter=(", "--benchmark_out=/nonesuch/out.json", "--benchmark_out=/dev/full",
        "--schedules=/dev/null=/nonesuch.so",
    ],
)
def test_bad_usage_or_an_unwritable_file_exits_2(option):
    done = bench(*OWN_CPU, *cases(GEMM), option)
    assert done.returncode == 2 and "flopcheck-bench: " in done.stderr


def test_a_full_standard_output_exits_2():
    command = ["sh", "-c", '"$@" >/dev/full', "-", BENCH, SHORT, *OWN_CPU, *cases(GEMM)]
    assert execute(command).returncode == 2
    assert execute([*command, "--benchmark_list_tests"]).returncode == 2


def test_help_lists_our_options_and_the_librarys():
    done = bench("--help")
    assert done.returncode == 0 and "--case" in done.stdout and "--benchmark_filter" in done.stdout


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_hanging_worker_and_keeps_the_finished_benchmarks(tmp_path, number):
    pid, out = tmp_path / "pid", tmp_path / "out.json"
    command = [BENCH, SHORT, "--backend=faulty", *cases(GEMM, LSTM), f"--benchmark_out={out}"]
    env = environment(faulty("hang", "lstm_packed", FAULT_PID_FILE=pid))
    with subprocess.Popen([*command, "--benchmark_format=json"], env=env, stdout=-1) as program:
        wait_until(lambda: pid.exists() and pid.read_text().endswith("\n"))
        children = Path(f"/proc/{program.pid}/task/{program.pid}/children")
        if children.exists():
            assert children.read_text().split() == pid.read_text().split()
        program.send_signal(number)
        shown, _ = program.communicate(timeout=30)
    assert program.returncode == 128 + number
    assert not Path("/proc", pid.read_text().strip()).exists()
    for text in shown, out.read_text():
        assert [row["name"] for row in rows_in(text)] == [f"{FAULTY}/{GEMM}/portable"]
