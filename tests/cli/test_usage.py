"""Bad input: exit 2, the cause and the choices, and nothing measured."""

import re

import pytest
from harness import (
    BRIEF_CPU,
    SOURCE,
    Report,
    faulty,
    flopcheck,
    foreign_options,
    options_by_command,
)


@pytest.mark.parametrize(
    "arguments, words",
    [
        ("--case gemm", "no shape"),
        ("--case gemm:4x4", "needs 3 sizes"),
        ("--case gemm:4x4x4x4", "gemm:MxNxK, lstm:BxIxH, fma:N"),
        ("--case gemm:4xx4", "'' is not a whole number"),
        ("--case gemm:4x1e3x4", "'1e3' is not a whole number"),
        ("--case gemm:0x4x4", "zero"),
        ("--case lstm:4x-4x4", "negative"),
        ("--case gemm:99999999999999999999x4x4", "too large"),
        ("--case gemm:16777216x16777216x16777216", "overflows"),
        ("--case conv:4x4x4", "unknown workload 'conv'"),
        ("--case gemm:4x4x4:f8", "unknown precision 'f8'"),
        ("--case", "--case"),
        ("--suite slow", "quick, standard, full"),
        ("--suite quick --suite full", "only once"),
        ("--backend nonesuch", "unknown backend 'nonesuch'"),
        ("--device nothing-like-it", "cpu:0 (cpu:native:cpu"),
        ("--device cpu:7", "unknown device 'cpu:7'"),
        ("--implementation magic", "portable, eigen"),
        ("--expect gpu:0", "gpu:N"),
        ("--ignore everything", "cpu-fallback"),
        ("--timeout 0", "above 0"),
        ("--timeout nan", "above 0"),
        ("--budget -3", "above 0"),
        ("--append", "--append needs --csv"),
        ("--csv --json", "--csv needs a value"),
        ("--csv - --json", "standard output"),
        ("--csv /no/such/folder/out.csv", "No such file or directory"),
        ("--csv /", "Is a directory"),
        ("--csv /dev/full", "No space left"),
        ("--label " + "x" * 2000, "1024 bytes"),
        ("--frobnicate", "--suite, --case"),
        ("run stray", "unexpected argument 'stray'"),
        ("runn", "the commands are run, devices"),
        ("doctor --from /no/facts.json", "No such file or directory"),
        ("doctor --from /", "it is a folder"),
        ("doctor --from /dev/zero", "limit of 8 MiB"),
        ("doctor --from /dev/null", "it is not JSON"),
        ("doctor --from facts.json --for /bin/sh", "cannot go with --from"),
        ("doctor --save /no/such/folder/facts.json", "No such file or directory"),
        ("doctor --save - --json", "standard output"),
        ("--baseline /no/before.csv", "No such file or directory"),
        ("--baseline last", "runs are not kept"),
        ("--threshold 5", "needs --baseline"),
        ("compare a.csv", "and then AFTER.csv"),
        ("compare a.csv b.csv --threshold 0", "above 0 and below 100"),
        ("compare a.csv b.csv --match name", "device or model"),
        ("compare a.csv b.csv --json --markdown", "choose one"),
        ("pick --count 0", "from 1 to"),
        ("pick --min-free-memory 8", "with its unit"),
        ("pick --id --json", "choose one"),
        ("pick stray", "unexpected argument"),
        ("pick --", "nothing follows"),
        ("export a.csv", "needs --to"),
        ("export a.csv --to pdf", "prometheus, google-benchmark"),
        ("report a.csv", "needs -o"),
        ("history", "one or more results files"),
        ("history a.csv --since yesterday", "2026-01-31"),
        ("fleet /proc/self/fdinfo", "no .csv file"),
        ("fleet a.csv --hosts /dev/zero", "limit of 16 MiB"),
        ("devices --suite quick", "unknown option '--suite'"),
    ],
    ids=lambda value: value[:30],
)
def test_is_refused_before_any_device_is_opened(tmp_path, arguments, words):
    opened = tmp_path / "opened"
    done = flopcheck(*arguments.split(), env=faulty("", FAULT_AFTER=0, FAULT_COUNT_FILE=opened))
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr
    assert not opened.exists()


def test_an_instruction_set_can_be_forced_and_must_exist():
    report = Report(*BRIEF_CPU, env={"FLOPCHECK_CPU_ISA": "baseline"})
    assert report["results"][0]["schedule"].startswith("packed-f32x4 ")
    done = flopcheck(*BRIEF_CPU, env={"FLOPCHECK_CPU_ISA": "mmx"})
    assert done.returncode == 2
    assert "'mmx'" in done.stderr and "baseline" in done.stderr


def test_help_and_version_succeed():
    assert "devices" in flopcheck("--help").stdout
    assert "--expect" in flopcheck("help", "run").stdout
    version = flopcheck("--version")
    assert version.returncode == 0
    assert all(f"\n{backend}: " in version.stdout for backend in ("cpu", "opencl", "cuda"))


def test_a_case_of_the_users_gets_five_rounds_and_an_interval():
    (row,) = Report("--backend", "cpu", "--case", "gemm:40x40x40")["results"]
    assert [len(entry["rates"]) for entry in row["rounds"][:5]] == [9] * 5
    assert row["low"] <= row["value"] <= row["high"]


def test_the_manual_has_every_option():
    manual = (SOURCE / "docs/cli.md").read_text()
    options = set().union(*options_by_command().values()) - {"--help", "--version"}
    assert len(options) > 10 and [name for name in options if f"`{name}" not in manual] == []


def test_an_unknown_backend_is_answered_with_those_of_this_build():
    names = [backend["backend"] for backend in Report("devices")["backends"]]
    assert {"cpu", "cuda", "opencl"} <= set(names)
    assert ", ".join(names) in flopcheck("--backend", "nonesuch").stderr


def test_each_command_gives_its_own_exit_codes():
    def codes(command):
        table = flopcheck(command, "--help").stdout.split("\nExit codes:\n")[1]
        return dict(re.findall(r"(?m)^  (\d\S*) +(.*)", table))

    tables = {command: codes(command) for command in options_by_command()}
    assert len({table["0"] for table in tables.values()}) == len(tables)
    assert list(tables["run"]) == ["0", "1", "2", "3", "128+N"]
    assert list(tables["pick"]) == ["0", "1", "2", "128+N"] and "no winner" in tables["pick"]["1"]
    for command in ("devices", "export", "report"):
        assert list(tables[command]) == ["0", "2", "128+N"]


def test_advice_names_only_options_that_the_command_has():
    """A stored finding is shown again by other commands, so its fix names the one that it means."""
    assert foreign_options("raise --budget, or `flopcheck fleet --serial`", "doctor") == {
        "--budget",
        "--serial",
    }
    pages = [SOURCE / "docs/findings.md", *SOURCE.glob("backends/*/findings.md")]
    for section in "\n".join(page.read_text() for page in pages).split("\n## ")[1:]:
        title = section.split("\n")[0]
        commands = {
            "Comparisons": ["run", "compare", "try", "report", "fleet", "history"],
            "Fleets and histories": ["report"],
            "Jobs": ["watch"],
        }.get(title, ["devices", "watch", "report"])
        for row in re.findall(r"(?m)^\| `.*", section):
            fix = row.split(" | ")[4]
            assert not any(foreign_options(fix, command) for command in commands), (title, fix)
