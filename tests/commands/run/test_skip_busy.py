"""`run --skip-busy`."""

import pytest
from harness import BRIEF, Report, fake_gpu, flopcheck

RUN = [*BRIEF, "--backend", "cuda", "--skip-busy"]


def two_cards(**settings):
    return fake_gpu("nvml", devices="90,90", **settings)


def measured(report):
    return [device["handle"] for device in report["devices"]]


@pytest.mark.parametrize(
    "use",
    [{"others": "1,0"}, {"others": "1,0", "mode": 3}, {"busy_percent": "90,0", "free_mib": 500}],
)
def test_a_card_that_a_job_uses_is_left_out_and_still_counts(use):
    report = Report(*RUN, "--expect", "gpu:2", env=two_cards(**use))
    assert measured(report) == ["cuda:1"] and "cuda:0 (in use)" in report["not_tested"]
    assert "cuda:0" in report.words("gpu-in-use") and report.exit_code == 0
    assert report["cards"][0]["claims"]["right"] == "untested"


@pytest.mark.parametrize("use", [{"others": "1", "drawing": 1}, {"busy_percent": 100}])
def test_a_desktop_or_a_card_that_is_busy_with_nothing_is_measured(use):
    assert measured(Report(*RUN, env=fake_gpu("nvml", **use))) == ["cuda:0"]


def test_a_missing_card_is_not_made_up_for():
    report = Report(*RUN, "--expect", "gpu:3", env=two_cards(others="1,0"))
    assert report.outcome() == [1, "expect-unmet"]


def test_nothing_is_healthy_if_all_cards_are_in_use():
    report = Report(*RUN, env=two_cards(others=1))
    assert report.outcome() == [3, "nothing-measured"]
    assert "other programs are using" in report.words("nothing-measured")


def test_a_skipped_card_has_not_vanished_and_its_fault_still_stands(tmp_path):
    log = ["--csv", tmp_path / "log.csv", "--append"]
    assert flopcheck(*RUN, *log, env=two_cards()).returncode == 0
    busy = two_cards(others="1,0")
    assert Report(*RUN, *log, "--baseline", log[1], env=busy).exit_code == 0
    assert Report("fleet", log[1])["hosts"][0]["standing"] != "faulty"
    assert flopcheck(*RUN, *log, env=two_cards(wrong_every="1,0")).returncode == 1
    assert flopcheck(*RUN, *log, env=busy).returncode == 0
    assert Report("fleet", log[1])["hosts"][0]["standing"] == "faulty"
