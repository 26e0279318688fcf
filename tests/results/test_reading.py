"""Results files as they come back from spreadsheets and other people."""

import csv
import io
import os
import re
import signal

import pytest
from harness import BRIEF, FLOPCHECK, Report, execute, faulty, flopcheck, read_csv, start
from results_files import MEASURED

CLEAN = MEASURED.read_bytes().decode()
HEADER, BODY = CLEAN.split("\r\n", 1)
LINES = CLEAN.count("\n")
NUMBERS = ("value", "low", "high", "error")


def rewritten(change=lambda row: row, **dialect):
    rows = [change(row) for row in read_csv(MEASURED)]
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0], **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def with_commas(row):
    return {**row, **{name: row[name].replace(".", ",") for name in NUMBERS}}


def second_id_column(row):
    old = row["workload"] == "lstm"
    cells = {name: value for name, value in row.items() if name != "device_id"}
    return {"Device ID": row["device_id"] * old, **cells, "device_id": row["device_id"] * (not old)}


def with_points_lost(row):
    return {**row, "value": re.sub(r"^(\d+)\.(\d{3})$", r"\1\2", row["value"])}


def compare(tmp_path, content):
    path = tmp_path / "back.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return flopcheck("compare", MEASURED, path, "--json", env={"LC_ALL": "de_DE.UTF-8"})


SAME = {
    "a byte order mark": "\ufeff" + CLEAN,
    "line feeds": CLEAN.replace("\r\n", "\n"),
    "carriage returns": CLEAN.replace("\r\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16, big-endian and unmarked": CLEAN.encode("utf-16-be"),
    "semicolons and decimal commas": "sep=;\r\n" + rewritten(with_commas, delimiter=";"),
    "quoted decimal commas": rewritten(with_commas),
    "tabs": rewritten(delimiter="\t"),
    "every cell quoted": rewritten(quoting=csv.QUOTE_ALL),
    "columns reversed and added": rewritten(
        lambda row: {"mine": "x", **dict(reversed(row.items()))}
    ),
    "another header style": HEADER.replace("_", " ").title().replace(",", " , ") + "\r\n" + BODY,
    "blank rows and a title": "Results, March\r\n,,\r\n" + CLEAN.replace("\r\n", "\r\n\r\n,,,\r\n"),
    "joined with cat": CLEAN + "\ufeff" + rewritten(delimiter=";"),
    "notes": CLEAN.replace("\r\n", "\r\n# checked, by Ann\r\n", 2),
    "empty columns at the end": CLEAN.replace("\r\n", ",,\r\n"),
    "a column that release 0.1.0 appended again": rewritten(second_id_column),
    "decimal points that were taken for grouping": rewritten(with_points_lost, delimiter=";"),
    "American dates": rewritten(lambda row: {**row, "timestamp": "1/2/2026 11:13 AM"}),
}


@pytest.mark.parametrize("name", SAME)
def test_gives_the_same_as_the_clean_file(tmp_path, name):
    done = compare(tmp_path, SAME[name])
    assert (done.stdout, done.stderr) == (compare(tmp_path, CLEAN).stdout, "")


def append_to(path):
    options = ["--backend=faulty", "--csv", path, "--append"]
    return flopcheck(*BRIEF, *options, env=faulty("unsupported"))


@pytest.mark.parametrize("name", SAME)
def test_can_be_appended_to_and_loses_nothing(tmp_path, name):
    expected = compare(tmp_path, SAME[name]).stdout
    path = tmp_path / "back.csv"
    for _ in range(2):
        assert append_to(path).stderr == ""
    old_run = read_csv(MEASURED)[0]["run_id"]
    done = flopcheck("compare", MEASURED, path, "--json", "--after", old_run)
    assert (done.stdout, done.stderr) == (expected, "")
    newest = Report("compare", path, path, "--match=model")["comparison"]
    assert old_run != newest["before"][0]["run_id"] != newest["after"]["run_id"]
    assert newest["after"]["device_ids"] == ["faulty:test:0000:3b:00.0"]
    for words in ("Results, March", "# checked, by Ann"):
        assert path.read_text().count(words) == str(SAME[name]).count(words)


def test_windows_1252_is_read_with_a_warning_and_not_appended_to(tmp_path):
    content = rewritten(lambda row: {**row, "label": "gepr\xfcft"}).encode("cp1252")
    path = tmp_path / "back.csv"
    compared, fleet = compare(tmp_path, content), flopcheck("fleet", path)
    assert (compared.returncode, fleet.returncode) == (0, flopcheck("fleet", MEASURED).returncode)
    assert all("line 2: its text is not UTF-8" in done.stderr for done in (compared, fleet))
    done = append_to(path)
    assert done.returncode == 2 and "save the file as UTF-8" in done.stderr
    assert path.read_bytes() == content


@pytest.mark.parametrize("line", ["", "# note"])
@pytest.mark.slow
def test_endless_lines_without_a_result_end(line):
    script = 'cat "$1" <(yes "$2") | "$0" fleet -'
    done = execute(["bash", "-c", script, FLOPCHECK, MEASURED, line])
    assert done.returncode == 2 and "without a result" in done.stderr


@pytest.mark.parametrize("command", [["fleet"], ["compare", MEASURED], ["doctor", "--from"]])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_reading(tmp_path, command, number):
    os.mkfifo(tmp_path / "pipe")
    reading = start(*command, tmp_path / "pipe")
    with open(tmp_path / "pipe", "w"):
        reading.send_signal(number)
        assert reading.wait(timeout=30) == 128 + number


@pytest.mark.parametrize("command", ["history", "fleet"])
@pytest.mark.slow
def test_a_run_past_the_limit_is_refused(command):
    rows = "".join(f"result,r,h,a:b:c,gemm,1x1x{size},ok,5\n" for size in range(1, 100_002))
    header = "record,run_id,host,device_id,workload,shape,status,value\n"
    done = flopcheck(command, "-", input=header + rows)
    assert done.returncode == 2 and "limit of 100000" in done.stderr


def bare(value, **more):
    """Without the rounds, which would settle what a number means."""
    return lambda row: {
        **row,
        "extra": "",
        "low": "",
        "high": "",
        "value": row["value"] and value,
        **more,
    }


REFUSED = {
    "a newer format": (
        CLEAN.replace("\r\n1,", "\r\n2,"),
        "line 2: its format_version is '2'.*newer",
    ),
    "cut inside a cell": (
        CLEAN[: len(CLEAN) // 2].rsplit('""', 1)[0],
        r"line \d: the file ends inside",
    ),
    "cut between cells": (HEADER + "\r\n" + BODY[:80], "line 2: the row has .* cut off"),
    "an oversized field": (CLEAN + "x" * (2 << 20), f"line {LINES + 1}: .*limit of 1 MiB"),
    "a column is missing": (
        CLEAN.replace("status", "state", 1),
        "line 1: the header lacks the column status",
    ),
    "a column twice": (CLEAN.replace(",unit,", ",Value,", 1), "line 1: .*value twice"),
    "no number": (rewritten(bare("#VALUE!")), "line 2: its value '#VALUE!'"),
    "an unknown status": (CLEAN.replace(",ok,", ",fine,"), "line 2: its status 'fine'"),
    "another unit": (CLEAN.replace(",GFLOP/s,", ",TFLOP/s,"), "line 2: its unit"),
    "1,234": (rewritten(bare("1,234", error="")), "line 2: .*decimal mark or a thousands mark"),
    "a lost decimal mark": (
        rewritten(lambda row: {**row, "value": row["value"] and "655432"}),
        "line 2: .*mark was lost",
    ),
    "1/2/2026": (
        rewritten(lambda row: {**row, "run_id": "x", "timestamp": "1/2/2026"}),
        "line 2: .*day or the month first",
    ),
    "two results for a series": (CLEAN + rewritten(bare("7")), f"line {LINES + 2}: an earlier row"),
    "no rows": (HEADER, "a header and no rows"),
    "empty": ("", "it is empty"),
    "another table": ("name,age\nAnn,3\n", "no header of a flopcheck results file"),
    "a workbook": (b"PK\3\4\0\0", "line 1: it holds a NUL"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_is_refused_with_file_line_and_cause(tmp_path, name):
    content, cause = REFUSED[name]
    done = compare(tmp_path, content)
    assert (done.returncode, done.stdout) == (2, "")
    assert re.search(f"back.csv.*{cause}", done.stderr), done.stderr
