"""`compare`, on a measured file with one thing changed."""

import pytest
from harness import BRIEF_CPU, Report, flopcheck
from results_files import CPU, MEASURED, POCL, Results, before, changes

LSTM = {"device_id": POCL, "workload": "lstm"}
CONTROL = {"revision": "c1", "instruction_set": "avx2", "threads": 2, "gflops": 200}
ONE_ROUND = {"wobble": [1]}


@pytest.fixture
def compare(tmp_path):
    def run(old, new, *options):
        return Report(
            "compare", old.write(tmp_path / "a.csv"), new.write(tmp_path / "b.csv"), *options
        )

    return run


CASES = {
    "nothing changed": (lambda it: it, [0], {"same"}),
    "3% slower": (lambda it: it.speed(0.97), [0], {"same"}),
    "one case 15% slower": (
        lambda it: it.speed(0.85, **LSTM),
        [1, "regression"],
        {"same", "slower"},
    ),
    "faster": (lambda it: it.speed(1.3), [0], {"faster"}),
    "the whole host was a little slower": (lambda it: it.speed(0.9, control=0.9), [0], {"same"}),
    "the whole host was slower": (lambda it: it.speed(0.75, control=0.75), [0], {"same"}),
    "the host was very much slower": (
        lambda it: it.speed(0.4, control=0.4),
        [3, "host-slower"],
        {"same"},
    ),
    "a busy neighbour": (
        lambda it: it.speed(0.4, control=0.7, cpu_share=0.6),
        [3, *["comparison-uncertain"] * 2],
        {"inconclusive"},
    ),
    "one stalled round": (lambda it: it.speed(1, wobble=[1, 0.3, 1.01, 0.99, 1]), [0], {"same"}),
    "wild rounds": (
        lambda it: it.speed(0.9, wobble=[0.5, 0.7, 1, 1.4, 2], device_id=POCL),
        [3, "comparison-uncertain"],
        {"same", "inconclusive"},
    ),
    "a quick run": (lambda it: it.speed(0.9, **ONE_ROUND), [0], {"inconclusive"}),
    "a quick run at a third": (
        lambda it: it.speed(0.33, **ONE_ROUND, **LSTM),
        [1, "regression"],
        {"same", "slower"},
    ),
    "a wrong result": (
        lambda it: it.fail("wrong_result", **LSTM),
        [1, "now-failing"],
        {"same", "broken"},
    ),
    "too slow, at a tenth": (
        lambda it: it.fail("too_slow", {"predicted_value": 10}, **LSTM),
        [1, "now-failing"],
        {"same", "broken"},
    ),
    "too slow, at about the same rate": (
        lambda it: it.fail("too_slow", {"predicted_value": 80}, **LSTM),
        [0],
        {"same", "inconclusive"},
    ),
    "a case that no longer fits": (
        lambda it: it.fail("unsupported", **LSTM),
        [3, "comparison-uncertain"],
        {"same", "inconclusive"},
    ),
    "one noisy case at half": (
        lambda it: it.speed(0.5, wobble=[0.3, 0.5, 1, 2, 3], **LSTM),
        [3, "comparison-uncertain"],
        {"same", "inconclusive"},
    ),
    "another reference": (
        lambda it: it.speed(0.8).set(extra={"control": {**CONTROL, "revision": "c9"}}),
        [3, "reference-changed"],
        {"inconclusive"},
    ),
    "a device vanished": (
        lambda it: it.drop(device_id=POCL),
        [1, "device-vanished"],
        {"same", "missing"},
    ),
    "a device was left out": (
        lambda it: it.drop(device_id=POCL).set({"record": "run"}, {"skipped_backends": ["opencl"]}),
        [0],
        {"same", "missing"},
    ),
    "this build lacks its plugin": (
        lambda it: it.drop(device_id=POCL).set(
            {"record": "run"}, {"undriven_backends": ["opencl"]}
        ),
        [3, "comparison-uncertain"],
        {"same", "missing"},
    ),
    "the run was cut off": (
        lambda it: it.drop(device_id=POCL).drop(record="run"),
        [3, "run-cut-off"],
        {"same", "missing"},
    ),
    "other cases": (
        lambda it: it.set({"record": "result"}, implementation="eigen"),
        [3, "nothing-in-common"],
        {"new", "missing"},
    ),
    "another host": (lambda it: it.set(host="lab-2"), [3, "nothing-in-common"], {"new"}),
    "other kernels": (
        lambda it: it.speed(0.5).set(kernel_rev="k2"),
        [3, *["kernels-changed"] * 2],
        {"inconclusive"},
    ),
    "another kernel for one case": (
        lambda it: it.speed(0.5, **LSTM).set(LSTM, kernel_rev="k2"),
        [3, "kernels-changed"],
        {"same", "inconclusive"},
    ),
    "a fault of another kernel": (
        lambda it: it.fail("wrong_result", **LSTM).set(LSTM, kernel_rev="k2"),
        [1, "now-failing"],
        {"same", "broken"},
    ),
    "a core was lost": (
        lambda it: it.set(extra={"control": {**CONTROL, "threads": 1}}),
        [1, "host-lost-capacity"],
        {"same", "inconclusive"},
    ),
    "AVX2 was lost": (
        lambda it: it.set(extra={"control": {**CONTROL, "instruction_set": "baseline"}}),
        [1, "host-lost-capacity"],
        {"same", "inconclusive"},
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_one_change(compare, name):
    change, outcome, expected = CASES[name]
    report = compare(before(), change(Results()))
    assert (report.outcome(), changes(report)) == (outcome, expected), report


def test_the_measured_file_of_version_1_opens_whole():
    report = Report("compare", MEASURED, MEASURED)
    series = report["comparison"]["series"]
    assert [(one["device_id"], one["ratio"]) for one in series] == [(CPU, 1)] * 3 + [(POCL, 1)] * 3
    assert report["comparison"]["after"]["label"] == "pocl 3.1" and report.exit_code == 0


def test_a_gpu_is_not_divided_by_the_control_and_must_stay_off_the_host(compare):
    slower_host = Results().as_gpu().speed(0.7, control=0.7).speed(1, control=0.7, backend="cuda")
    assert changes(compare(before().as_gpu(), slower_host)) <= {"same", "inconclusive"}
    report = compare(before().as_gpu(), Results().as_gpu().set({"backend": "cuda"}, runs_on="host"))
    assert report.outcome() == [1, "now-on-host"]


def test_a_device_that_says_it_is_a_cpu_cannot_move_to_the_host(compare):
    report = compare(before().set({"backend": "opencl"}, runs_on="device"), Results())
    assert report.outcome() == [0]


def test_a_halved_cpu_decides_only_where_something_on_it_was_measured(compare):
    def halved():
        return Results().as_gpu().speed(1, control=0.4)

    def only_gpu(results):
        return results.drop(device_id=CPU)

    assert compare(before().as_gpu(), halved()).outcome() == [3, "host-slower"]
    report = compare(only_gpu(before().as_gpu()), only_gpu(halved()))
    assert report.outcome() == [0] and "host-slower" in report.notes()
    report = compare(only_gpu(before().as_gpu()), only_gpu(halved().speed(0.8, control=0.4)))
    assert report.outcome() == [1, "regression"]


def test_a_host_whose_control_failed_on_both_sides_is_not_accused(compare):
    def without_control(results):
        for row in results.where(record="result"):
            row["extra"]["rounds"] = [{"rates": one["rates"]} for one in row["extra"]["rounds"]]
        return results.set({"record": "finding"}, findings="control-failed", severity="warn")

    report = compare(without_control(before()), without_control(Results().speed(0.7)))
    assert (report.exit_code, changes(report)) == (3, {"inconclusive"})


def test_the_threshold_is_the_smallest_change_that_matters(compare):
    assert compare(before(), Results().speed(0.85), "--threshold", "20%").outcome() == [0]
    coarse = compare(before(), Results().speed(1, **ONE_ROUND), "--threshold", "5")
    assert coarse.outcome() == [3, *["comparison-uncertain"] * 2]
    assert compare(before(), Results().speed(0.85), "--ignore", "regression").outcome() == [0]


def test_a_library_that_changed_is_judged_and_one_that_went_is_a_fault(compare):
    def with_cublas(results, version):
        return results.set(LSTM, implementation="cublas", kernel_rev=f"cublas-{version}")

    report = compare(with_cublas(before(), 12), with_cublas(Results(), 13))
    assert (report.outcome(), changes(report)) == ([0], {"same", "inconclusive"})
    assert (
        compare(with_cublas(before(), 12), with_cublas(Results().speed(0.8, **LSTM), 13)).exit_code
        == 1
    )
    gone = Results().drop(**LSTM).set({"record": "run"}, {"absent_libraries": ["cublas"]})
    assert compare(with_cublas(before(), 12), gone).outcome() == [1, "now-failing"]


def test_it_opens_with_what_changed(tmp_path):
    old = before().set({"device_id": POCL}, {"telemetry": {"clock_mhz": "1980"}})
    new = Results().set(
        {"device_id": POCL}, {"telemetry": {"clock_mhz": "1400"}}, driver_version="7.1"
    )
    new.set(extra={"environment": {"nvidia_module": "580.65.06"}})
    text = flopcheck("compare", old.write(tmp_path / "a.csv"), new.write(tmp_path / "b.csv")).stdout
    opening = text.split("implementation")[0]
    assert all(
        words in opening for words in ("-> 7.1", "1980 -> 1400", "nvidia_module: none -> 580.65.06")
    )


def test_another_machines_cards_are_matched_by_model(compare):
    other = Results().as_gpu("GPU-b").set(host="f3a9c1")
    assert changes(compare(before().as_gpu(), other, "--match", "model")) == {"same"}
    other.drop(backend="cuda")
    assert compare(before().as_gpu(), other, "--match", "model").outcome() == [1, "device-vanished"]
    assert compare(before().as_gpu(), Results().as_gpu("GPU-b")).outcome() == [
        3,
        "comparison-uncertain",
    ]


def test_a_device_whose_id_is_its_name_is_followed_across_a_rename(compare):
    def named(results, name):
        return results.set({"device_id": POCL}, device_id=f"opencl:pocl:{name}#0", device_name=name)

    assert changes(compare(named(before(), "old"), named(Results(), "new"))) == {"same"}


def test_a_file_of_several_runs_stands_for_its_newest(tmp_path):
    slow = Results("20260601T000000Z-slow").speed(0.7).set(label="driver 575")
    log = Results().add(slow).add(before()).write(tmp_path / "log.csv")
    assert changes(Report("compare", log, log)) == {"faster"}
    assert changes(Report("compare", log, log, "--before", "2026-01")) == {"same"}
    assert changes(Report("compare", log, log, "--after", "driver 575", "--before", "2026-01")) == {
        "slower"
    }
    done = flopcheck("compare", log, log, "--after", "driver 1")
    assert done.returncode == 2 and "none of its 3 runs" in done.stderr


def test_a_run_in_a_log_is_compared_with_the_one_before_it(tmp_path):
    later = Results().speed(0.7).add(Results("20260601T000000Z-slow").speed(0.7))
    log = later.add(before()).write(tmp_path / "log.csv")
    assert changes(Report("compare", log, log, "--after", "2026-06")) == {"slower"}


def test_a_cut_off_baseline_cannot_vouch_for_what_it_lacks(compare):
    old = before().drop(device_id=POCL).drop(record="run")
    assert compare(old, Results()).outcome() == [3, "run-cut-off"]


def test_a_file_of_several_hosts_needs_one_chosen(tmp_path):
    old = before().add(before().speed(2).set(host="lab-2")).write(tmp_path / "a.csv")
    new = Results().add(Results().set(host="lab-2")).write(tmp_path / "b.csv")
    done = flopcheck("compare", old, new)
    assert done.returncode == 2 and "--host: lab-1, lab-2" in done.stderr
    assert [
        Report("compare", old, new, "--host", host).exit_code for host in ("lab-1", "lab-2")
    ] == [0, 1]


def test_several_files_form_one_baseline(tmp_path):
    files = [
        Results(f"run-{factor}").speed(factor).write(tmp_path / f"{factor}.csv")
        for factor in (1, 1.01, 1.5)
    ]
    report = Report("compare", *files, Results().write(tmp_path / "b.csv"))
    assert len(report["comparison"]["before"]) == 3
    assert report["comparison"]["series"][0]["ratio"] == pytest.approx(1 / 1.01, rel=1e-3)


def test_names_stay_text_in_markdown_and_in_a_terminal(tmp_path):
    name = "<b>x</b> | [a](http://b) @all \x1b[2J" + "long" * 40
    files = [
        before().write(tmp_path / "a.csv"),
        Results().set(device_name=name).write(tmp_path / "b.csv"),
    ]
    page = flopcheck("compare", *files, "--markdown").stdout
    assert r"\<b\>x\</b\> \| \[a\](http\://b) \@all" in page and "| gemm:32x32x32 |" in page
    text = flopcheck("compare", *files).stdout
    assert "\x1b" not in text + page and max(map(len, text.splitlines())) <= 100


def test_a_schedule_that_the_machine_forced_on_one_build_is_compared(compare):
    build = {"environment": {"kernels": "k7"}}
    after = Results().speed(0.5, device_id=POCL).set({"device_id": POCL}, kernel_rev="k2")
    assert compare(before().set(extra=build), after.set(extra=build)).outcome() == [1, "regression"]


def test_only_unchanged_kernels_keep_the_revision_that_release_0_1_0_stored():
    cases = ["--case=lstm:4x8x8", "--case=fma:1", "--case=memory:1", "--case=upload:1"]
    rows = Report(*BRIEF_CPU, *cases).rows()
    kept = {row["workload"]: row["kernel_rev"] == "k659726df" for row in rows}
    assert kept == {"gemm": False, "lstm": False, "fma": True, "memory": True, "upload": True}


def test_one_round_can_show_only_a_large_slowdown_and_says_so(compare):
    report = compare(before(), Results().speed(1, **ONE_ROUND).set(suite="quick"))
    assert report.outcome() == [0] and "comparison-coarse" in report.notes()
