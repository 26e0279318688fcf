"""Results and saved facts: locks, replacement, and their way to Linux and back."""

import json
import os
import zipfile

import pytest
from harness import BRIEF_CPU, SOURCE, Report, flopcheck, read_csv
from wine import BUILT, DOWNLOADS, fake_gpu, link_tree

STORED = SOURCE / "tests/data"


def test_runs_that_append_at_once_are_all_kept(windows, folder):
    path = folder / "résultats 测试.csv"
    append = [*BRIEF_CPU, "--csv", path, "--append", "--label"]
    processes = [windows.start(windows.flopcheck, *append, f"größe {n}") for n in range(4)]
    assert [process.communicate()[1] for process in processes] == [""] * 4
    labels = [row["label"] for row in read_csv(path) if row["record"] == "result"]
    assert sorted(labels) == [f"größe {n}" for n in range(4)]
    assert os.listdir(folder) == [path.name]


def test_a_file_that_a_spreadsheet_has_open_is_refused_before_measuring(windows, folder):
    path = folder / "open.csv"
    path.write_bytes((STORED / "results-v1.csv").read_bytes())
    holder = windows.start(BUILT / "fakes/helper.exe", "hold", path)
    holder.stdout.readline()
    done = windows.run(*BRIEF_CPU, "--csv", path, "--append")
    holder.communicate()
    assert (done.returncode, done.stdout) == (2, "")
    assert "another program has it open" in done.stderr
    assert path.read_bytes() == (STORED / "results-v1.csv").read_bytes()
    assert os.listdir(folder) == [path.name]


@pytest.mark.parametrize("name, code", [("NUL", 0), ("no\\such\\folder.csv", 2), ("what?.csv", 2)])
def test_other_places_for_the_results(windows, name, code):
    done = windows.run(*BRIEF_CPU, "--csv", name)
    assert done.returncode == code and (code == 0 or f"cannot write {name}" in done.stderr)


def test_results_move_between_the_systems(windows, folder):
    path = folder / "both.csv"
    assert flopcheck(*BRIEF_CPU, "--csv", path, "--label", "linux").returncode == 0
    assert windows.run(*BRIEF_CPU, "--csv", path, "--append", "--label", "windows").returncode == 0
    assert flopcheck(*BRIEF_CPU, "--csv", path, "--append", "--label", "again").returncode == 0
    rows = [row for row in read_csv(path) if row["record"] == "result"]
    assert [row["label"] for row in rows] == ["linux", "windows", "again"]
    assert len({(row["device_id"], row["kernel_rev"]) for row in rows}) == 1
    for command in (["history", path], ["fleet", folder], ["compare", path, path]):
        here, there = Report(*command), windows.report(*command)
        assert there.outcome() == here.outcome()
    for command in (["export", "--to", "prometheus", path], ["report", path, "-o", "-"]):
        assert windows.run(*command).stdout == flopcheck(*command).stdout != ""


def test_released_files_open(windows):
    assert (
        windows.report("doctor", "--from", STORED / "facts-v1.json")["findings"]
        == Report("doctor", "--from", STORED / "facts-v1.json")["findings"]
    )
    export = ["export", "--to", "prometheus"]
    piped = windows.run(*export, "-", text=(STORED / "results-v1.csv").read_text())
    assert piped.stdout == flopcheck(*export, STORED / "results-v1.csv").stdout != ""


def test_facts_from_windows_are_diagnosed_on_linux_and_name_nobody(windows, folder):
    windows.add_adapter(
        0x10DE, "Microsoft Basic Display Adapter", "BasicDisplay", InfPath="display.inf"
    )
    home = windows.drive / "users/Zoë Smith"
    env = {"WINEPATH": home / "bin", "USERPROFILE": home}
    there = windows.report("doctor", "--save", folder / "facts.json", env=env)
    assert there.outcome() == [1, "windows-basic-driver"]
    assert Report("doctor", "--from", folder / "facts.json")["findings"] == there["findings"]
    saved = (folder / "facts.json").read_text()
    assert "Smith" not in saved and json.loads(saved)["machine"]["windows"]["watchdog_s"] == 2


@pytest.mark.long
def test_the_wheel_installs_and_finds_its_plugins(windows, folder):
    (wheel,) = windows.archive.parent.glob("flopcheck-*-win_amd64.whl")
    assert any(name.endswith("scripts/flopcheck.exe") for name in zipfile.ZipFile(wheel).namelist())
    python = link_tree(DOWNLOADS / "python", folder / "python") / "python.exe"
    assert windows.execute(python, "-m", "venv", folder / "env").returncode == 0
    done = windows.execute(
        folder / "env/Scripts/python.exe", "-m", "pip", "install", "--no-index", wheel
    )
    assert done.returncode == 0, done.stderr
    done = windows.execute(folder / "env/Scripts/flopcheck.exe", "devices", env=fake_gpu())
    assert done.returncode == 0 and "Test GPU sm_90" in done.stdout
