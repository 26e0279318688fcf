import json
import re
import resource

import pytest
from harness import (
    BRIEF,
    BRIEF_CPU,
    SOURCE,
    compile_c,
    faulty,
    flopcheck,
    read_csv,
    start,
    without_machines_notes,
)

# A run that gives a row without measuring.
INSTANT = [*BRIEF, "--backend", "faulty"]
INSTANT_ENV = faulty("unsupported")


def test_holds_results_then_findings_then_the_run(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("replaced")
    options = ["--csv", path, "--host", "node7", "--ignore", "baseline-disturbed"]
    assert flopcheck(*BRIEF, *options, env=faulty("wrong")).returncode == 1
    good, bad, finding, run = rows = without_machines_notes(read_csv(path))
    assert [row["record"] for row in rows] == ["result", "result", "finding", "run"]
    assert {(row["format_version"], row["host"], row["run_id"]) for row in rows} == {
        ("1", "node7", run["run_id"])
    }
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", good["timestamp"])
    assert (good["device_id"], good["shape"], good["status"], good["unit"], good["low"]) == (
        "cpu:native:cpu",
        "40x40x40",
        "ok",
        "GFLOP/s",
        "",
    )
    rates = json.loads(good["extra"])["rounds"][0]["rates"]
    assert min(rates) <= float(good["value"]) <= max(rates)
    assert 0 < float(good["error"]) < 1e-6
    assert (bad["status"], bad["value"], bad["findings"], bad["severity"]) == (
        "wrong_result",
        "",
        "wrong-result",
        "fail",
    )
    assert finding["device_id"] == bad["device_id"] and "Fix: " in finding["detail"]
    assert run["exit_code"] == "1"


def test_the_manual_lists_exactly_the_columns():
    header = flopcheck(*INSTANT, "--csv", "-", env=INSTANT_ENV).stdout.splitlines()[0]
    table = (SOURCE / "docs/csv.md").read_text().split("## Columns")[1].split("\n## ")[0]
    cells = " ".join(line.split("|")[1] for line in table.splitlines() if line.startswith("|"))
    assert re.findall(r"`(\w+)`", cells) == header.split(",")


def test_text_stays_text(tmp_path):
    env = {**INSTANT_ENV, "FAULT_NAME": b'=HYPERLINK("x"),\n\xff'}
    flopcheck(*INSTANT, "--csv", tmp_path / "out.csv", "--label=-2+3", "--host", "@h", env=env)
    row = read_csv(tmp_path / "out.csv")[0]
    assert (row["device_name"], row["label"], row["host"]) == (
        '\'=HYPERLINK("x"),\n\ufffd',
        "'-2+3",
        "'@h",
    )


def test_concurrent_appends_lose_no_row(tmp_path):
    path = tmp_path / "out.csv"
    runs = [
        start(*INSTANT, "--csv", path, "--append", "--label", index, env=INSTANT_ENV)
        for index in range(24)
    ]
    assert all(run.communicate()[1] == "" and run.returncode == 3 for run in runs)
    rows = without_machines_notes(read_csv(path))
    assert sorted(int(row["label"]) for row in rows) == sorted([*range(24)] * 3)
    assert list(tmp_path.iterdir()) == [path]


def test_append_keeps_other_columns_the_link_and_the_permissions(tmp_path):
    real, link = tmp_path / "real.csv", tmp_path / "link.csv"
    real.write_text("record,ticket,format_version\nresult,OPS-1,1\n")
    real.chmod(0o640)
    link.symlink_to("real.csv")
    flopcheck(*INSTANT, "--csv", link, "--append", env=INSTANT_ENV)
    assert [(row["ticket"], row["backend"]) for row in read_csv(real)][:2] == [
        ("OPS-1", ""),
        ("", "faulty"),
    ]
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o640


def test_append_leaves_a_foreign_file_alone(tmp_path):
    path = tmp_path / "notes.csv"
    path.write_text("name,age\n")
    done = flopcheck(*BRIEF_CPU, "--csv", path, "--append")
    assert (done.returncode, done.stdout, path.read_text()) == (2, "", "name,age\n")
    assert "line 1" in done.stderr


@pytest.mark.parametrize("room, measured", [(100, False), (1200, True)])
def test_a_full_disk_leaves_the_file_as_it_was(tmp_path, room, measured):
    path = tmp_path / "out.csv"
    flopcheck(*INSTANT, "--csv", path, env=INSTANT_ENV)
    before = path.read_bytes()
    limit = len(before) + room
    done = flopcheck(
        *BRIEF_CPU,
        "--case",
        "lstm:2x8x8",
        "--csv",
        path,
        "--append",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert done.returncode == 2 and "cannot write" in done.stderr
    assert ("GFLOP/s" in done.stdout) == measured
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_the_copy_that_a_kill_left_goes_with_the_next_write(tmp_path):
    path = tmp_path / "out.csv"
    flopcheck(*INSTANT, "--csv", path, env=INSTANT_ENV)
    dying = compile_c(tmp_path / "lib/libdie.so", "void _exit(int); int fsync() { _exit(9); }")
    flopcheck(*INSTANT, "--csv", path, "--append", env={**INSTANT_ENV, "LD_PRELOAD": dying})
    assert len(list(tmp_path.glob(".*"))) == 1
    flopcheck(*INSTANT, "--csv", tmp_path / "other.csv", env=INSTANT_ENV)
    assert len(list(tmp_path.glob(".*"))) == 1
    flopcheck(*INSTANT, "--csv", path, "--append", env=INSTANT_ENV)
    assert list(tmp_path.glob(".*")) == []
