"""What the releases offered keeps working. tests/data/released has their names, the first one's
headers and files that they wrote. Two call themselves 0.1.0; the later is commit ef4e0ea.

`python3 -m cli.test_released`, in tests/ and with FLOPCHECK_BUILD set to a release's build, prints
that release's names.
"""

import json
import re
import shutil
import tempfile
from pathlib import Path

import pytest
from generated_runs import CASES, Device, Generator, cpu, write
from harness import (
    BRIEF_CPU,
    BUILD,
    SOURCE,
    Report,
    execute,
    faulty,
    finding_codes,
    flopcheck,
    options_by_command,
    read_csv,
)
from results_files import CPU, Results, before
from saved_facts import STORED

RELEASED = SOURCE / "tests/data/released"
# Their members are named by the machine.
OPEN_OBJECTS = ("environment", "telemetry")
# These were released and are gone on purpose. CHANGELOG.md says what to do without them.
WITHDRAWN = {
    ".results.rounds.control_balances",
    *(f"share/doc/flopcheck/docs/{page}.md" for page in ("architecture", "design", "testing")),
}


def fields_of(value, path=""):
    if isinstance(value, list):
        return {field for item in value for field in fields_of(item, path)}
    if not isinstance(value, dict) or path.endswith(OPEN_OBJECTS):
        return {path}
    return {path}.union(*(fields_of(item, f"{path}.{key}") for key, item in value.items()))


def documents(folder):
    old = before().write(folder / "before.csv")
    new = Results().speed(0.5).set(driver_version="9").write(folder / "after.csv")
    made = Generator(cases=CASES[1:3] + CASES[-3:])
    devices = [Device()] * 6 + [Device(version="580", speed=0.5)] * 6
    log = write(folder / "log.csv", [made.run("a", n, [it, cpu()]) for n, it in enumerate(devices)])
    probed = [*BRIEF_CPU, "--case", "fma:2", "--backend", "faulty", "--csv", folder / "run.csv"]
    probed += ["--implementation", "portable", "--implementation", "eigen"]
    yield "run", Report(*probed, env=faulty("wrong")).document
    yield "devices", Report("devices", env=faulty("abi")).document
    yield "doctor", Report("doctor", "--from", STORED, "--explain", "error 100").document
    yield "compare", Report("compare", old, new).document
    failed = Results().fail("crashed", device_id=CPU).write(folder / "failed.csv")
    yield "pick", Report("pick", "--from", failed).document
    yield "history", Report("history", log).document
    yield "fleet", Report("fleet", old, log).document
    for name in ("google-benchmark", "github-action"):
        yield name, json.loads(flopcheck("export", log, "--to", name).stdout)


def names_of_this_build(folder):
    names = {f"{name} fields": fields_of(document) - {""} for name, document in documents(folder)}
    for command in options_by_command():
        help_text = flopcheck(command, "--help").stdout
        names[f"{command} flags"] = set(re.findall(r"(?m)(?:^  |(?<=\w),)(--?[a-z-]+)", help_text))
    names["codes"] = finding_codes()
    names["columns"] = set((folder / "run.csv").read_text().splitlines()[0].split(","))
    metrics = flopcheck("export", folder / "log.csv", folder / "run.csv", "--to", "prometheus")
    names["metrics"] = set(re.findall(r"# TYPE (\S+)", metrics.stdout))
    execute(["cmake", "--install", BUILD, "--prefix", folder / "prefix"])
    files = {str(path.relative_to(folder / "prefix")) for path in folder.glob("prefix/**/*")}
    # Which plugins and libraries are built depends on the machine.
    names["files"] = {name for name in files if not name.endswith(".so")}
    return names


def test_every_released_name_is_still_there(tmp_path):
    now = names_of_this_build(tmp_path)
    released = json.loads((RELEASED / "names.json").read_text())
    promised = {kind: set(names.split()) - WITHDRAWN for kind, names in released.items()}
    lost = {kind: names - now.get(kind, set()) for kind, names in promised.items()}
    assert {kind: names for kind, names in lost.items() if names} == {}


@pytest.mark.parametrize(
    "host, outcome, proven",
    [
        ("lab-1", [0], ["present", "on_device", "full_speed"]),
        ("lab-2", [3, "below-rating"], ["present", "on_device"]),
        ("lab-3", [0, "below-rating"], ["present", "on_device"]),
        ("lab-4", [3, "placement-unknown"], ["present", "full_speed"]),
    ],
)
def test_results_from_before_the_claims_are_judged_by_them(host, outcome, proven):
    """The test GPU was healthy, at half its speed, shared, and under a spinning driver."""
    results = RELEASED / "ef4e0ea/results.csv"
    busy_cpus = ["--ignore", "comparison-uncertain"]  # Another program had those of lab-1.
    report = Report("compare", results, results, "--host", host, *busy_cpus)
    (gpu,) = [n for n, it in enumerate(report["devices"]) if it["device_id"].startswith("cuda")]
    found = [it for it in report.outcome() if it != "vulkan-no-graphics-capability"]
    assert (found, report.claims("proven", gpu)) == (outcome, proven)


def test_the_last_releases_files_open_whole(tmp_path):
    results = shutil.copy(RELEASED / "ef4e0ea/results.csv", tmp_path)
    old = read_csv(results)
    assert Report(*BRIEF_CPU, "--host", "lab-6", "--csv", results, "--append").exit_code == 0
    assert all(row.items() <= now.items() for row, now in zip(old, read_csv(results)))
    hosts = {it["host"]: it["findings"] for it in Report("fleet", results)["hosts"]}
    assert len(hosts) == 6 and "bad-memory" in hosts["lab-5"]
    report = Report("doctor", "--from", RELEASED / "ef4e0ea/facts.json")
    assert report.exit_code == 0 and "full_speed" in report.claims("proven", 1)


@pytest.mark.slow
def test_a_released_results_file_gives_ratios_where_the_kernel_is_the_same():
    cases = ["--case", "gemm:256x256x256", "--case", "fma:1024", "--backend", "cpu"]
    report = Report(*cases, "--host", "lab-1", "--baseline", RELEASED / "results.csv")
    series = {one["case"]: one for one in report["comparison"]["series"] if one["after"]}
    assert series["fma:1024"]["ratio"] > 0
    assert series["gemm:256x256x256"]["ratio"] is None
    # The findings depend on how this CPU compares with the one that wrote the file.
    assert "kernels changed" in series["gemm:256x256x256"]["reason"]


@pytest.mark.slow
def test_a_plugin_that_was_built_with_the_released_header_works(tmp_path):
    (tmp_path / "flopcheck").mkdir()
    for header in ("plugin.h", "plugin_kit.hpp"):
        shutil.copy(RELEASED / header, tmp_path / "flopcheck")
    options = ["-std=c++20", "-shared", "-fPIC", f"-I{tmp_path}", "-o", "flopcheck-example.so"]
    built = execute(["c++", SOURCE / "examples/plugin/plugin.cpp", *options], cwd=tmp_path)
    assert built.returncode == 0, built.stderr
    case = ["--suite", "quick", "--case", "gemm:40x40x40", "--backend", "example"]
    report = Report(*case, env={"FLOPCHECK_PLUGIN_PATH": tmp_path})
    assert report.outcome() == [0] and report.statuses() == {"ok"}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        found = names_of_this_build(Path(scratch))
    print(json.dumps({kind: " ".join(sorted(names)) for kind, names in found.items()}, indent=1))
