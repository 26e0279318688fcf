"""The claims in each kind of output, and the evidence for `right`."""

import pytest
from harness import BRIEF, BRIEF_CPU, Report, fake_gpu, flopcheck, read_csv

DOCTOR = ["doctor", "--backend", "cuda"]
QUICK = ["--suite", "quick", "--backend", "cuda"]
MEASURED = ["present", "right", "on_device", "full_speed"]


def test_a_healthy_card_has_one_line_and_the_last_line_names_what_is_untested():
    lines = flopcheck(*DOCTOR, env=fake_gpu("nvml")).stdout.splitlines()
    (claims,) = [line.split(None, 1)[1] for line in lines if "proven" in line]
    assert claims == "proven: present right on_device full_speed; untested: as_before"
    assert lines[-1].startswith("HEALTHY") and lines[-1].endswith("Untested claims: as_before.")


def test_a_cpu_has_only_two_claims():
    report = Report(*BRIEF_CPU)
    assert report.claims("proven") == ["right"] and len(report.claims("untested")) == 4
    assert flopcheck(*BRIEF_CPU).stdout.endswith(" Untested claims: as_before.\n")


@pytest.mark.slow
def test_a_doubt_reaches_every_command_that_reads_the_run_and_can_be_accepted(tmp_path):
    path = tmp_path / "run.csv"
    report = Report(*QUICK, "--csv", path, env=fake_gpu("nvml", clock_mhz=3.906))
    assert report.outcome() == [3, "below-rating"] and report.claims("doubted") == ["full_speed"]
    assert report.finding("below-rating")["claim"] == "full_speed"
    assert "`--ignore below-rating`" in report.finding("below-rating")["fix"]
    assert len(report.rows(workload="fma")[0]["rounds"]) == 3  # It was measured again first.
    row = read_csv(path)[0]
    assert [row[f"claim_{claim}"] for claim in MEASURED] == ["proven"] * 3 + ["doubted"]

    compared = Report("compare", path, path)
    assert compared.outcome() == [3, "below-rating"]
    assert compared["devices"][0]["claims"] == {
        **report["devices"][0]["claims"],
        "as_before": "proven",
    }
    assert "below-rating" in Report("fleet", path)["hosts"][0]["findings"]
    assert "below-rating" in Report("history", path).outcome()
    assert "is in doubt: below-rating" in Report("pick", "--from", path)["reason"]
    assert "<h1>INCONCLUSIVE: below-rating" in flopcheck("report", path, "-o", "-").stdout
    metrics = flopcheck("export", path, "--to", "prometheus").stdout
    assert 'claim="full_speed",standing="doubted"} 1' in metrics

    accepted = Report("compare", path, path, "--ignore", "below-rating")
    assert accepted.outcome() == [0] and "full_speed" in accepted.claims("untested")


@pytest.mark.parametrize("command", [DOCTOR, QUICK, [*BRIEF, "--backend", "cuda"]], ids=str)
@pytest.mark.slow
def test_every_suite_checks_launches_in_a_row(command):
    healthy = Report(*command, env=fake_gpu())
    assert "right" in healthy.claims("proven") and healthy["devices"][0]["checked_launches"] > 50
    report = Report(*command, env=fake_gpu(wrong_every=50))
    assert report.outcome() == [1, "wrong-result"] and report.claims("refuted") == ["right"]
