"""Results files as they come back from spreadsheets and other people."""

import csv
import io
import re

import pytest
from harness import flopcheck, read_csv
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
    "American dates": rewritten(lambda row: {**row, "timestamp": "1/2/2026 11:13 AM"}),
}


@pytest.mark.parametrize("name", SAME)
def test_gives_the_same_as_the_clean_file(tmp_path, name):
    done = compare(tmp_path, SAME[name])
    assert (done.stdout, done.stderr) == (compare(tmp_path, CLEAN).stdout, "")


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
