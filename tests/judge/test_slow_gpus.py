"""A slow card is named, and a card that only looks slow is not failed."""

import re

import pytest
from harness import BRIEF, Report, fake_gpu, flopcheck, read_csv
from made_up_machine import ADDRESS, AMD, INTEL, NVIDIA
from saved_facts import Facts, row

CUDA = ["doctor", "--backend", "cuda"]
QUICK = ["--suite", "quick", "--backend", "cuda"]
H100 = {"name": "H100", "architecture": "sm_90", "compute_units": 132, "clock_khz": 1980000}
RATED = 66908


@pytest.mark.parametrize("libraries", [[], ["nvml"]], ids=str)
@pytest.mark.parametrize("gflops, outcome", [("2,1.4", [1, "twin-slower"]), ("2,1.9", [0])])
@pytest.mark.slow
def test_twins_in_the_quick_suite(libraries, gflops, outcome):
    report = Report(*QUICK, env=fake_gpu(*libraries, devices="90,90", gflops=gflops))
    assert report.outcome() == outcome


@pytest.mark.parametrize(
    "settings, outcome",
    [
        ({"memory_speed": 0.25}, [1, "gpu-memory-slow"]),
        ({"memory_speed": 0.5}, [0]),
        ({"devices": "90,90", "memory_speed": "1,0.6"}, [1, "twin-slower"]),
        ({"clock_mhz": 7.8}, [1, "below-rating"]),
        ({"clock_mhz": 7.8, "busy_percent": 90, "free_mib": 300}, [0, "below-rating"]),
        ({"clock_mhz": 7.8, "vgpu": 1}, [0, "below-rating"]),
        ({"devices": "90,90", "gflops": "2,1.2", "limit_w": "700,300"}, [3, "twin-slower"]),
        ({"loaded_mhz": 800, "capped": 0}, [3, "gpu-throttled"]),
        ({"loaded_mhz": 1100, "capped": 0}, [0]),
        ({"lanes": 1, "coherent": 1}, [0]),
    ],
    ids=str,
)
@pytest.mark.slow
def test_the_doctor_judges_the_probes_and_the_clock(settings, outcome):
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
    shown = re.search(r"(\d+)% of its rated 4.00 GFLOP/s and (\d+)% of its memory", done.stdout)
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
    rows = [row("fma", [65536], RATED / 4, {"other_processes": processes})]
    facts.device("cuda", "nvidia", rows, **H100)
    assert facts.judge().finding("below-rating")["severity"] == severity


@pytest.mark.parametrize("size, outcome", [(2, [0]), (65536, [1, "below-rating"])])
def test_a_probe_of_the_users_that_is_too_short_shows_nothing(size, outcome):
    facts = Facts().on_bus(NVIDIA, ADDRESS).nvidia_card(ADDRESS)
    facts.document["suite"] = "custom"
    rows = [row("gemm", [2048] * 3, RATED / 2), row("fma", [size], 2000, {"other_processes": 0})]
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
    rows = [row("fma", [65536], RATED * mhz / 1980, {**read, "other_processes": 0})]
    facts.device("cuda", "nvidia", rows, **H100)
    assert facts.judge().outcome() == outcome


def test_doubles_at_a_64th_are_not_held_against_a_card():
    facts = Facts().on_bus(NVIDIA, ADDRESS).nvidia_card(ADDRESS)
    doubles = row("fma", [65536], RATED / 64, {"other_processes": 0})
    doubles["what"]["precision"] = "f64"
    facts.device("cuda", "nvidia", [row("fma", [8192], RATED), doubles], **H100)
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


@pytest.mark.parametrize(
    "up, severity", [("12,12", None), ("0,0", None), ("12,10", "warn"), ("10,8", "note")]
)
def test_nvlinks_are_held_against_an_identical_cards(up, severity):
    report = Report("devices", env=fake_gpu("nvml", devices="90,90", nvlinks_up=up))
    found = [it["severity"] for it in report["findings"] if it["code"] == "nvlink-down"]
    assert found == [severity] * bool(severity)


@pytest.mark.parametrize(
    "device, name, up, severities",
    [
        (0x2330, "", "0", ["note"]),
        (0x2330, "", "-1,-1", ["note"]),
        (0x2330, "", "12,-1", ["warn"]),
        (0x2330, "", "12,0", ["warn"]),
        (0x2901, "", "0,0", ["warn", "warn"]),
        (0xFFFF, "NVIDIA H100 80GB HBM3", "12,0", ["warn"]),
        (0x2331, "NVIDIA H100 PCIe", "12,0", []),
        (0x233B, "NVIDIA H200 NVL", "0,0", []),
    ],
)
def test_a_modules_nvlinks_are_judged_in_a_pod(machine, device, name, up, severities):
    count = len(up.split(","))
    for index in range(count):
        machine.card(device=device, at=f"0000:3{'bc'[index]}:00.0")
    machine.container().cuda("nvml", devices=",".join(["90"] * count), name=name, nvlinks_up=up)
    findings = machine.report("devices")["findings"]
    assert [one["severity"] for one in findings if one["code"] == "nvlink-down"] == severities


def test_no_nvlink_is_up_on_a_board_with_switches(machine):
    machine.card().module().cuda("nvml", nvlinks_up=0).file("/dev/nvidia-nvswitch0")
    assert "0 of 12 up" in machine.report("devices").words("nvlink-down")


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
