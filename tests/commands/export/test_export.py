"""Each format's names and values. tests/integrations has the programs that read them."""

import json
import os
import stat
from xml.etree import ElementTree

import pytest
from generated_runs import Device, Generator, cpu, write
from harness import BRIEF, fake_gpu, flopcheck, read_csv
from results_files import MEASURED

FORMATS = ["prometheus", "google-benchmark", "bencher", "github-action", "junit"]
CASES = ["gemm:100x100x100", "memory:8", "launch:1"]
GEMM = "node/cuda:nvidia:GPU-0/gemm:100x100x100/portable"
LAUNCH = "node/cuda:nvidia:GPU-0/launch:1/portable"


def runs(folder, *devices_of_runs, **ending):
    made = Generator(cases=CASES, noise=0)
    rows = [made.run("node", day, own, **ending) for day, own in enumerate(devices_of_runs)]
    return write(folder / "runs.csv", rows)


def export(file, form, *options):
    done = flopcheck("export", file, "--to", form, *options)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def values(file, form, *options):
    """By series, the number that the format's reader goes by."""
    text = export(file, form, *options)
    if form == "prometheus":
        return dict(line.rsplit(" ", 1) for line in text.splitlines() if line[0] != "#")
    if form == "junit":
        cases = ElementTree.fromstring(text).iter("testcase")
        return {f"{one.get('classname')}/{one.get('name')}": one[0].tag for one in cases}
    document = json.loads(text)
    if form == "bencher":
        return {name: next(iter(one.values()))["value"] for name, one in document.items()}
    if form == "github-action":
        return {one["name"]: one["value"] for one in document}
    return {one["name"]: one["real_time"] for one in document["benchmarks"]}


def labels(case):
    return f'{{host="node",device="cuda:nvidia:GPU-0",case="{case}",implementation="portable"}}'


# For each format and series, its value when healthy and when not.
EXPECTED = {
    "prometheus": {
        "flopcheck_flops" + labels(CASES[0]): ("4e+13", "0"),
        "flopcheck_latency_seconds" + labels(CASES[2]): ("5e-06", "+Inf"),
        'flopcheck_device_healthy{host="node",device="cuda:nvidia:GPU-0"}': ("1", "0"),
        'flopcheck_exit_code{host="node"}': ("0", "1"),
    },
    "google-benchmark": {GEMM: (50, 3.6e12), LAUNCH: (5000, 3.6e12), "node/healthy": (1, 3.6e12)},
    "bencher": {GEMM: (40000, 0), LAUNCH: (5000, 3.6e12), "node/healthy": (1, 0)},
    "github-action": {GEMM: (40000, 0), LAUNCH: (200000, 0), "node/healthy": (1, 0)},
    "junit": {GEMM: ("system-out", "failure"), "node/run/verdict": ("system-out", "failure")},
}


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize(
    "later, bad",
    [([[Device(version="580")]], False), ([[Device(status="crashed")]], True), ([[], []], True)],
    ids=["upgraded", "crashed", "vanished"],
)
def test_a_series_continues_and_a_lost_device_is_a_bad_value(tmp_path, form, later, bad):
    found = values(runs(tmp_path, [cpu(), Device()], *([cpu(), *own] for own in later)), form)
    assert {name: found[name] for name in EXPECTED[form]} == {
        name: pair[bad] for name, pair in EXPECTED[form].items()
    }


def test_a_device_that_a_filter_left_out_is_not_lost(tmp_path):
    file = runs(tmp_path, [cpu(), Device()], [cpu()], skipped_backends=["cuda"])
    assert values(file, "bencher")["node/healthy"] == 1 and GEMM not in values(file, "bencher")


def test_an_inconclusive_run_is_not_called_healthy(tmp_path):
    file = runs(tmp_path, [Device()])
    file.write_text("".join(file.read_text().splitlines(True)[:-1]))
    assert GEMM in values(file, "bencher") and "node/healthy" not in values(file, "bencher")
    assert values(runs(tmp_path, []), "bencher") == {"node/healthy": 0}


def test_a_measured_value_is_exported_as_it_stands():
    row = read_csv(MEASURED)[0]
    name = f"{row['host']}/{row['device_id']}/gemm:{row['shape']}/portable"
    exported = json.loads(export(MEASURED, "bencher"))[name]["gflops"]
    wanted = [float(row[column]) for column in ("value", "low", "high")]
    assert list(exported.values()) == pytest.approx(wanted, rel=1e-4)


def test_by_model_identical_cards_keep_separate_names(tmp_path):
    file = runs(tmp_path, [Device(id) for id in "123"], [Device("b"), Device("a", speed=2)])
    found = values(file, "bencher", "--match=model")
    assert found["cuda:nvidia:h100/memory:8/portable"] == 80000
    assert found["cuda:nvidia:h100#2/memory:8/portable"] == 40000


def test_a_drivers_text_stays_text(tmp_path):
    file = runs(tmp_path, [Device(name='a"} 1\n\\<b>&\x01\uffff')])
    assert 'name="a\\"} 1\\n\\\\<b>&' in export(file, "prometheus")
    assert "<b>&" in "".join(ElementTree.fromstring(export(file, "junit")).itertext())


def test_the_exporter_can_read_the_file_whatever_the_umask(tmp_path):
    target = tmp_path / "flopcheck.prom"
    done = flopcheck("export", MEASURED, "--to=prometheus", "-o", target, umask=0o077)
    assert done.returncode == 0 and os.listdir(tmp_path) == [target.name]
    assert stat.S_IMODE(target.stat().st_mode) == 0o644


@pytest.mark.parametrize("command", [["export", "--to=junit"], ["report"]])
def test_bad_input_loses_nothing(tmp_path, command):
    file, output = runs(tmp_path, [Device()]), tmp_path / "out"
    whole = file.read_bytes()
    for source in (file, tmp_path):
        assert "would replace" in flopcheck(*command, source, "-o", file).stderr
    assert file.read_bytes() == whole
    output.write_text("old")
    file.write_bytes(whole[:-300])
    assert flopcheck(*command, file, "-o", output).returncode == 2 and output.read_text() == "old"


def test_telemetry_and_the_share_of_the_rating_reach_prometheus(tmp_path):
    def metrics(**settings):
        file = tmp_path / "gpu.csv"
        flopcheck(*BRIEF, "--backend", "cuda", "--csv", file, env=fake_gpu("nvml", **settings))
        (row,) = [one for one in read_csv(file) if one["case"] == "gemm:40x40x40"]
        return row, {
            name.split("{")[0].removeprefix("flopcheck_"): float(value)
            for name, value in values(file, "prometheus").items()
            if "case=" not in name or row["case"] in name
        }

    row, found = metrics(loaded_mhz=1500)
    assert (found["clock_hertz"], found["throttled"]) == (1.5e9, 0)
    names = {"power_watts": "power_w", "temperature_celsius": "temperature_c"}
    for name, column in {**names, "rated_ratio": "rated_share"}.items():
        assert found[name] == pytest.approx(float(row[column]), rel=1e-3)
    assert metrics(brake=1)[1]["throttled"] == 1
    file = tmp_path / "gpu.csv"
    for loaded_mhz, throttled in ((1500, 0), (700, 1)):
        row, _ = metrics(brake=1, loaded_mhz=loaded_mhz)
        file.write_text(file.read_text().replace(row["throttle_reasons"], "software-thermal"))
        exported = values(file, "prometheus")
        assert [float(exported[name]) for name in exported if "_throttled" in name] == [throttled]
