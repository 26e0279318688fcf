"""A slow card is named, and a card that only looks slow is not failed."""

import re

import pytest
from harness import BRIEF, Report, fake_gpu, flopcheck, read_csv
from made_up_machine import ADDRESS, AMD, INTEL, NVIDIA
from saved_facts import H100, H100_GFLOPS, Facts, row

CUDA = ["doctor", "--backend", "cuda"]
QUICK = ["--suite", "quick", "--backend", "cuda"]
SECOND = "0000:3c:00.0"


@pytest.mark.parametrize(
    "libraries, gflops, outcome", [([], "2,1.4", [1, "twin-slower"]), (["nvml"], "2,1.9", [0])]
)
@pytest.mark.slow
@pytest.mark.threads
def test_twins_in_the_quick_suite(libraries, gflops, outcome):
    report = Report(*QUICK, env=fake_gpu(*libraries, devices="90,90", gflops=gflops))
    assert report.outcome() == outcome


@pytest.mark.parametrize("with_nvml", [True, False])
@pytest.mark.parametrize("speed, outcome", [(0.7, [1, "twin-slower"]), (0.95, [0])])
def test_a_twin_is_judged_with_or_without_nvml(with_nvml, speed, outcome):
    facts = Facts().h100().h100(SECOND, speed=speed)
    if not with_nvml:
        facts.machine["nvml"] = {"tried": True, "load_error": "libnvidia-ml.so.1: cannot open"}
        for entry in facts.document["devices"][1:]:
            entry["free_bytes_at_start"] = entry["device"]["memory_bytes"] - (124 << 20)
            entry["results"][1]["telemetry"] = {}
    assert facts.judge().outcome() == outcome


@pytest.mark.parametrize(
    "second, outcome",
    [
        ({"speed": 0.1}, [1, "twin-slower"]),
        ({"memory_speed": 0.6}, [1, "twin-slower"]),
        ({"speed": 0.6, "readings": {"power_limit_w": 300}}, [3, "twin-slower"]),
    ],
    ids=str,
)
def test_a_card_against_its_twin(second, outcome):
    assert Facts().h100().h100(SECOND, **second).judge().outcome() == outcome


@pytest.mark.parametrize(
    "card, outcome",
    [
        ({"memory_speed": 0.25}, [1, "gpu-memory-slow"]),
        ({"memory_speed": 0.56}, [0]),
        ({"speed": 0.25}, [1, "below-rating"]),
        ({"speed": 0.25, "busy_percent": 90, "used_bytes": 700 << 20}, [0, "below-rating"]),
        ({"speed": 0.25, "virtual_gpu": True}, [0, "below-rating"]),
        ({"readings": {"clock_mhz": 800, "throttle_reasons": "none"}}, [3, "gpu-throttled"]),
        ({"readings": {"clock_mhz": 1100, "throttle_reasons": "none"}}, [0]),
        ({"readings": {"pcie_width": 1, "coherent_link": "yes"}}, [0]),
    ],
    ids=str,
)
def test_the_probes_and_the_clock_are_judged(card, outcome):
    assert Facts().h100(**card).judge().outcome() == outcome


@pytest.mark.parametrize(
    "settings, outcome",
    [
        ({"memory_speed": 0.25, "lanes": 1, "coherent": 1}, [1, "gpu-memory-slow"]),
        ({"clock_mhz": 7.8, "busy_percent": 90, "free_mib": 300}, [0, "below-rating"]),
        ({"clock_mhz": 7.8, "vgpu": 1}, [0, "below-rating"]),
        ({"devices": "90,90", "gflops": "2,1.2", "limit_w": "700,300"}, [3, "twin-slower"]),
        ({"loaded_mhz": 800, "capped": 0}, [3, "gpu-throttled"]),
    ],
    ids=str,
)
@pytest.mark.slow
def test_the_doctor_measures_the_probes_and_reads_nvml(settings, outcome):
    assert Report(*CUDA, env=fake_gpu("nvml", **settings)).outcome() == outcome


@pytest.mark.slow
def test_the_table_and_the_csv_show_the_shares(tmp_path):
    env = fake_gpu(clock_mhz=3.906, memory_speed=0.7)
    done = flopcheck(*QUICK, "--csv", tmp_path / "r.csv", env=env)
    rows = {row["workload"]: row for row in read_csv(tmp_path / "r.csv")}
    for workload, rated, share in ("fma", 4, 0.5), ("memory", 0.5, 0.7):
        assert float(rows[workload]["rated_value"]) == pytest.approx(rated, rel=0.01)
        measured = float(rows[workload]["rated_share"])
        assert measured == pytest.approx(share, rel=0.15)
    shown = re.search(r"(\d+)% of its rated 4.00 GFLOP/s, (\d+)% of its memory", done.stdout)
    assert [int(share) for share in shown.groups()] == pytest.approx([50, 70], rel=0.15)


@pytest.mark.parametrize(
    "host, before, processes, severity",
    [
        ({}, {}, 0, "fail"),
        ({}, {}, 1, "warn"),
        ({}, {"busy_percent": 0, "used_bytes": 3 << 30}, 0, "fail"),
        ({"container": "/.dockerenv exists"}, {}, 0, "warn"),
        ({"container": "/.dockerenv exists"}, {"busy_percent": 4, "used_bytes": 10**9}, 0, "warn"),
        ({"own_process_ids": True}, {}, 0, "warn"),
        ({"wsl": True}, {}, 0, "warn"),
        ({"container": "/.dockerenv exists"}, {"busy_percent": 0, "used_bytes": 0}, 0, "fail"),
        ({"container": "/.dockerenv exists"}, {"busy_percent": 80, "used_bytes": 10**9}, 0, "warn"),
    ],
    ids=str,
)
def test_a_card_that_unseen_processes_may_share_is_not_failed(host, before, processes, severity):
    facts = Facts().on_bus(NVIDIA, ADDRESS).nvidia_card(ADDRESS, **before)
    facts.machine["host"].update(host)
    rows = [row("fma", [65536], H100_GFLOPS / 4, {"other_processes": processes})]
    facts.device("cuda", "nvidia", rows, **H100)
    assert facts.judge().finding("below-rating")["severity"] == severity


@pytest.mark.parametrize("size, outcome", [(2, [0]), (65536, [1, "below-rating"])])
def test_a_probe_of_the_users_that_is_too_short_shows_nothing(size, outcome):
    facts = Facts().on_bus(NVIDIA, ADDRESS).nvidia_card(ADDRESS)
    facts.document["suite"] = "custom"
    probe = row("fma", [size], 2000, {"other_processes": 0})
    rows = [row("gemm", [2048] * 3, H100_GFLOPS / 2), probe]
    facts.device("cuda", "nvidia", rows, **H100)
    assert facts.judge().outcome() == outcome


def twins(suite, *rows_of_each, driver="nvidia", clocks=(1980000, 1980000)):
    facts = Facts()
    facts.document["suite"] = suite
    for index, rows in enumerate(rows_of_each):
        claims = {**H100, "clock_khz": clocks[index], "pci_address": f"0000:0{index + 1}:00.0"}
        facts.device("opencl", driver, [row("gemm", [2048] * 3, 40000), *rows], **claims)
    return [code for code in facts.judge().outcome() if code == "twin-slower"]


def test_twins_are_compared_on_a_probe_that_both_ran_and_that_is_long_enough():
    small, large = row("fma", [1024], 50000), row("fma", [65536], 64000)
    assert not twins("standard", [small, large], [small])
    assert twins("standard", [small, large], [row("fma", [1024], 35000)])
    assert not twins("custom", [row("memory", [8], 2400)], [row("memory", [8], 1850)])
    assert twins("custom", [row("memory", [512], 2400)], [row("memory", [512], 1850)])


def test_two_models_of_one_amd_chip_are_no_twins():
    rows = [row("fma", [65536], 64000)], [row("fma", [65536], 49000)]
    assert twins("doctor", *rows, driver="amd")
    assert not twins("doctor", *rows, driver="amd", clocks=(1980000, 1520000))


@pytest.mark.parametrize(
    "reasons, mhz, outcome",
    [
        ("power-cap software-thermal", 600, [3, "below-rating"]),
        ("software-thermal", 870, [3, "gpu-throttled"]),
        ("software-thermal", 1500, [0]),
    ],
)
def test_a_card_that_does_what_its_low_clock_allows(reasons, mhz, outcome):
    facts = Facts().on_bus(NVIDIA, ADDRESS).nvidia_card(ADDRESS)
    read = {"clock_mhz": mhz, "max_clock_mhz": 1980, "throttle_reasons": reasons}
    rows = [row("fma", [65536], H100_GFLOPS * mhz / 1980, {**read, "other_processes": 0})]
    facts.device("cuda", "nvidia", rows, **H100)
    assert facts.judge().outcome() == outcome


def test_doubles_at_a_64th_are_not_held_against_a_card():
    facts = Facts().on_bus(NVIDIA, ADDRESS).nvidia_card(ADDRESS)
    doubles = row("fma", [65536], H100_GFLOPS / 64, {"other_processes": 0})
    doubles["what"]["precision"] = "f64"
    facts.device("cuda", "nvidia", [row("fma", [8192], H100_GFLOPS), doubles], **H100)
    report = facts.judge()
    assert report.outcome() == [0]
    shares = {it["precision"]: it["rated_share"] for it in report.rows(workload="fma")}
    assert shares == {"f32": pytest.approx(1, rel=0.01), "f64": None}


SENSORS = {
    "amdgpu": {
        "hwmon/hwmon3/freq1_input": 500_000_000,
        "pp_dpm_sclk": "0: 500Mhz *\n1: 2660Mhz",
        "hwmon/hwmon3/power1_average": 41_000_000,
        "hwmon/hwmon3/power1_cap": 255_000_000,
        "hwmon/hwmon3/temp1_input": 47000,
    },
    "i915": {
        "drm/card1/gt_act_freq_mhz": 500,
        "drm/card1/gt_RP0_freq_mhz": 2660,
        "hwmon/hwmon3/power1_max": 255_000_000,
        "hwmon/hwmon3/temp1_input": 47000,
    },
    "xe": {
        "tile0/gt0/freq0/act_freq": 500,
        "tile0/gt0/freq0/rp0_freq": 2660,
        "tile0/gt0/freq0/throttle/reason_pl1": 0,
        "hwmon/hwmon3/power2_max": 255_000_000,
        "hwmon/hwmon3/temp2_input": 47000,
    },
}


@pytest.mark.parametrize("driver", SENSORS)
def test_other_makers_sensors_are_read_from_sysfs(machine, driver):
    """They go by the address, so the test driver's card can stand for any."""
    machine.card(AMD if driver == "amdgpu" else INTEL, driver=driver, **SENSORS[driver]).cuda()
    report = machine.report(*BRIEF, "--backend", "cuda")
    read = report.rows(workload="gemm")[0]["telemetry"]
    expected = {"clock_mhz": 500, "temperature_c": 47, "power_limit_w": 255}
    expected.update({"power_w": 41} if driver == "amdgpu" else {})
    assert {name: float(read[name]) for name in expected} == expected
    assert "500 of 2660 MHz" in report.words("gpu-throttled")


@pytest.mark.slow
def test_the_driver_is_started_once_without_persistence_mode(tmp_path):
    env = fake_gpu("nvml", devices="90,90", starts=tmp_path / "starts")
    assert Report(*CUDA, env=env).outcome() == [0]
    assert (tmp_path / "starts").read_text().count("\n") == 1


def test_doubles_are_predicted_from_doubles():
    """A case that would take too long is never started."""
    env = fake_gpu(f64_share=1 / 64)
    cases = ["--case=gemm:400x400x400", "--case=gemm:400x400x400:f64"]
    report = Report(*QUICK, *cases, "--timeout=20", env=env)
    assert [it["status"] for it in report.rows(workload="gemm")] == ["ok", "too_slow"]


@pytest.mark.parametrize("gflops, outcome", [(90, [0]), (5, [0, "library-slow"])])
def test_a_cpu_library_is_held_against_our_own_kernel(gflops, outcome):
    facts = Facts()
    library = {**row("gemm", [1024] * 3, gflops), "implementation": "openblas"}
    facts.document["devices"][0]["results"] = [row("gemm", [1024] * 3, 100), library]
    assert facts.judge().outcome() == outcome


@pytest.mark.parametrize("rates, noisy", [([100, 102, 99, 101], False), ([20, 100, 20, 100], True)])
def test_rounds_that_differ_a_lot_are_noted(rates, noisy):
    facts = Facts()
    facts.document["devices"][0]["results"][0]["rounds"] = [{"rates": [rate]} for rate in rates]
    report = facts.judge()
    assert report.outcome() == [0] and ("noisy" in report.notes()) == noisy


@pytest.mark.parametrize("share, outcome", [(0.9, [0]), (0.2, [1, "driver-slower"])])
def test_one_card_is_compared_under_two_drivers(share, outcome):
    facts = Facts().h100()
    rows = [row("gemm", [2048] * 3, share * 0.6 * H100_GFLOPS)]
    facts.device("opencl", "nvidia", rows, pci_address=ADDRESS, architecture="", clock_khz=0)
    assert facts.judge().outcome() == outcome
