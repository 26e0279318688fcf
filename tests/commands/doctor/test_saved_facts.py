"""`--save` and `--from`."""

import json

import pytest
from harness import SOURCE, Report, flopcheck
from saved_facts import Facts

STORED = SOURCE / "tests/data/facts-v1.json"


def test_saved_facts_give_the_same_findings_and_hold_no_names(machine, tmp_path):
    machine.card().module().cuda(fail="cuInit=803").libcuda("/home/zaphod/lib", "575.51.03")
    machine.env["LD_LIBRARY_PATH"] += ":/scratch/zaphod_runs/lib:/home/trillian/lib"
    saved = tmp_path / "facts.json"
    secrets = {"AWS_SECRET": "hunter2", "POCL_REMOTE_TOKEN": "hunter2"}
    here = machine.doctor("--save", saved, HOME="/home/zaphod", USER="zaphod", **secrets)
    elsewhere = Report("doctor", "--from", saved)
    assert here.outcome() == elsewhere.outcome() == [1, "cuda-version-mismatch"]
    assert here.notes() == elsewhere.notes()
    assert "~/lib/libcuda.so.575.51.03" in elsewhere.words("cuda-version-mismatch")
    text = saved.read_text()
    assert [word for word in ("zaphod", "trillian", "hunter2", "builder@") if word in text] == []


def test_a_file_of_format_version_1_opens():
    report = Report("doctor", "--from", STORED)
    assert report.outcome() == [1, "gpu-throttled", "program-ptx-only"]
    assert "gpu-unreached" in report.notes()
    assert report["programs"][0]["name"] == "TensorFlow 2.3.0"
    assert len(report.rows(status="ok")) == 4


@pytest.mark.parametrize(
    "change, words",
    [
        (lambda text: text[:500], "cut off"),
        (lambda text: "[]", "not written by"),
        (lambda text: text.replace('"format_version": 1', '"format_version": 9'), "version is 9"),
        (lambda text: text.replace('"wsl": false', '"wsl": "no"'), '"wsl" is not valid'),
        (lambda text: text.replace('"outcome": "ok"', '"outcome": "?"'), '"outcome" is not valid'),
        (lambda text: "[" * 100000, "cut off"),
    ],
    ids=range(6),
)
def test_damaged_facts_are_refused_with_the_reason(change, words):
    done = flopcheck("doctor", "--from", "-", input=change(STORED.read_text()))
    assert (done.returncode, done.stdout) == (2, "") and words in done.stderr


def test_facts_from_an_editor_or_a_later_release_open_and_stay_text(tmp_path):
    facts = json.loads(STORED.read_text())
    facts["machine"].update(a_later_member=[1], variables={"X": "\x1b[2J"})
    facts["programs"][0]["name"] = "\x1b[2J" + "long" * 100
    text = "\ufeff" + json.dumps(facts, indent=1).replace("\n", "\r\n")
    done = flopcheck("doctor", "--from", "-", input=text)
    assert done.returncode == 1 and "\x1b" not in done.stdout
    assert max(len(line) for line in done.stdout.splitlines()) <= 100


def test_the_tool_that_judges_for_the_tests_agrees_with_the_program():
    for facts in (Facts().card().module("575.51.03").cuda_fails(803), Facts().h100(speed=0.5)):
        program = Report("doctor", "--from", "-", input=json.dumps(facts.document))
        assert program.exit_code != 0 and facts.judge().document == program.document
