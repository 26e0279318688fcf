"""GPUs that are hidden, busy, slow or out of reach, and healthy ones that only look so."""

from pathlib import Path

import pytest
from environments import read_programs
from harness import BRIEF, BUILD, Report, fake_gpu, flopcheck, need_path, only
from made_up_machine import ADDRESS, AMD, INTEL, NVIDIA, RELEASE, symptoms
from saved_facts import Facts

CUDA = ["doctor", "--backend", "cuda"]
SECOND = "0000:3c:00.0"
BRAKED = {"clock_mhz": 382, "throttle_reasons": "power-cap power-brake"}


def test_cuda_is_started_again_without_a_variable_that_hides_the_gpu(machine):
    report = machine.card().module().cuda().doctor(CUDA_VISIBLE_DEVICES=1, SLURM_JOB_ID=7)
    only(report, "cuda-index-invalid", "without the variable CUDA lists 1 GPU")
    done = flopcheck("doctor", "--device", "cuda:1", env=fake_gpu())
    assert done.returncode == 2 and "1 cuda device" in done.stderr and "from 0" in done.stderr


def test_a_range_selects_only_its_first_gpu(machine):
    machine.card().card(at=SECOND).module().cuda(devices="90,90")
    report = machine.report("devices", CUDA_VISIBLE_DEVICES="0-1")
    assert "first number of '0-1'" in report.words("cuda-devices-hidden")
    assert symptoms(report) == ["gpu-unreached"]


def test_an_index_that_means_another_card_than_in_nvidia_smi():
    env = {**fake_gpu("nvml", devices="75,90"), "CUDA_VISIBLE_DEVICES": "0"}
    report = Report("devices", env=env)
    assert report.outcome() == [0, "cuda-order-differs"]
    assert f"0 is Test GPU sm_90 at {SECOND}" in report.words("cuda-order-differs")
    assert Report("devices", env={**env, "CUDA_DEVICE_ORDER": "PCI_BUS_ID"}).outcome() == [0]


def test_mig_mode_without_an_instance():
    report = Report("doctor", env=fake_gpu("nvml", mig=1, mig_instances=0, fail="cuInit=100"))
    assert report.outcome() == [1, "cuda-mig-mode"]
    report = Report("devices", env=fake_gpu("nvml", mig=1, mig_instances=3))
    assert report.outcome() == [0] and "3 instances" in report.words("cuda-mig-mode")


@pytest.mark.parametrize(
    "card, outcome",
    [
        ({}, [0]),
        ({"remap_failed": True}, [1, "gpu-memory-errors"]),
        ({"remap_pending": True}, [3, "gpu-memory-errors"]),
        ({"ecc_errors": 2}, [0]),
        ({"readings": {"clock_mhz": 800}}, [0]),
        ({"readings": {"pcie_width": 2}}, [3, "pcie-link-slow"]),
        ({"readings": BRAKED, "speed": 0.02}, [1, "gpu-throttled"]),
        ({"speed": 0.02}, [1, "below-rating"]),
        ({"speed": 0.02, "readings": {"other_processes": 1}}, [0, "below-rating"]),
        ({"speed": 20}, [3, "above-rating"]),
    ],
    ids=str,
)
def test_a_gpu_that_cuda_lists(card, outcome):
    assert Facts().h100(**card).judge().outcome() == outcome


@pytest.mark.parametrize(
    "settings, severity",
    [
        ({"remap": "failed"}, "fail"),
        ({"remap": "pending"}, "warn"),
        ({"remap": "retiring"}, "warn"),
        ({"ecc_errors": 2}, "note"),
    ],
    ids=str,
)
def test_the_memorys_errors_are_read_from_nvml(settings, severity):
    report = Report("devices", env=fake_gpu("nvml", **settings))
    assert report.finding("gpu-memory-errors")["severity"] == severity


@pytest.mark.parametrize(
    "settings, outcome",
    [
        ({"mode": 2}, [1, "cuda-compute-mode"]),
        ({"mode": 3, "fail": "cuDevicePrimaryCtxRetain=46"}, [3, "cuda-compute-mode"]),
        ({"fail": "jit=218"}, [1, "cuda-ptx-rejected"]),
        ({"brake": 1, "loaded_mhz": 382, "clock_mhz": 100}, [1, "gpu-throttled"]),
        ({"lanes": 2}, [3, "pcie-link-slow"]),
    ],
    ids=str,
)
@pytest.mark.slow
def test_what_cuda_and_nvml_tell_of_a_gpu_reaches_the_rules(settings, outcome):
    assert Report(*CUDA, env=fake_gpu("nvml", **settings)).outcome() == outcome


@pytest.mark.slow
def test_ordinal_0_is_the_slow_card():
    env = {**fake_gpu(devices="75,90", gflops="0.2,2"), "CUDA_DEVICE_ORDER": "PCI_BUS_ID"}
    assert Report(*CUDA, env=env).outcome() == [0, "default-device-slow"]


@pytest.mark.parametrize(
    "variable, value, outcome",
    [
        ("CUDA_FORCE_PTX_JIT", 1, [0, "cuda-jit-settings"]),
        ("CUDA_CACHE_DISABLE", 1, [0]),
        ("CUDA_CACHE_MAXSIZE", 1000, [0]),
        ("CUDA_CACHE_PATH", "/dev/null/cache", [0]),
    ],
)
def test_settings_that_repeat_a_long_start(variable, value, outcome):
    report = Report("devices", env={**fake_gpu(), variable: value})
    assert report.outcome() == outcome and str(value) in report.words("cuda-jit-settings")


def link(speed, width, prefix):
    return {f"{prefix}_link_speed": f"{speed} GT/s PCIe", f"{prefix}_link_width": width}


def test_a_narrow_bridge_above_a_gpu_that_shows_x16(machine):
    machine.card(**link(16, 16, "max"), **link(16, 16, "current")).module().cuda()
    for name, text in {**link(16, 16, "max"), **link(8, 4, "current")}.items():
        machine.file(f"/sys/devices/pci0000:00/0000:00:01.0/{name}", str(text))
    report = machine.report(*BRIEF, "--backend", "cuda")
    assert report.outcome() == [3, "pcie-link-slow"] and report.statuses() == {"ok"}
    assert "8 GT/s x4 at 0000:00:01.0" in report.words("pcie-link-slow")


@pytest.mark.parametrize(
    "vendor, address, device, driver, outcome",
    [
        (AMD, ADDRESS, 0x2330, "amdgpu", [1, "gpu-unreached"]),
        (INTEL, ADDRESS, 0x2330, "xe", [1, "gpu-unreached"]),
        (INTEL, "0000:00:02.0", 0x2330, "i915", [0, "gpu-unreached"]),
        (0x1A03, ADDRESS, 0x2330, "ast", [0]),
        (0x102B, ADDRESS, 0x2330, "mgag200", [0]),
        (AMD, ADDRESS, 0x515E, "radeon", [0]),
        (0x1234, ADDRESS, 0x2330, "bochs", [0]),
        (NVIDIA, ADDRESS, 0x2330, "vfio-pci", [0]),
    ],
)
def test_what_counts_as_a_gpu_on_the_bus(vendor, address, device, driver, outcome):
    facts = Facts().on_bus(vendor, address, device, driver).without_libcuda()
    assert facts.judge().outcome() == outcome


@pytest.mark.parametrize(
    "card, outcome",
    [
        ({"vendor": AMD, "driver": "amdgpu"}, [1, "gpu-unreached"]),
        ({"vendor": 0x1A03, "driver": "ast"}, [0]),
        ({"class": "0x040300"}, [0]),
    ],
    ids=["a GPU", "a server's display chip", "a sound device"],
)
def test_the_bus_is_read(machine, card, outcome):
    assert machine.register("pocl").card(**card).doctor().outcome() == outcome


def test_one_of_two_cards_has_dropped_out(machine):
    report = machine.card().card(at=SECOND).module().cuda().doctor()
    assert report.outcome() == [1, "gpu-unreached"]
    assert report["findings"][0]["subject"] == SECOND


def test_a_render_node_that_this_user_may_not_open(machine):
    report = machine.register().card(AMD, driver="amdgpu", render=0o060).doctor()
    assert report.outcome() == [1, "gpu-node-denied"] and "renderD128" in repr(report)


def test_rusticl_takes_driver_names_and_not_1(machine):
    machine.register("rusticl").card(AMD, driver="amdgpu", render=0o666)
    report = machine.report("devices", RUSTICL_ENABLE=1)
    assert report.outcome() == [0, "rusticl-not-enabled"]
    assert "set RUSTICL_ENABLE=radeonsi" in report.words("rusticl-not-enabled")


HEALTHY = {
    "only CPUs, and Mesa with no GPU": lambda it: it.register("pocl", "rusticl", "clover"),
    "a working compat library": lambda it: (
        it.card().module("535.54.03").cuda().libcuda("/opt/cuda/compat", RELEASE)
    ),
    "WSL2": lambda it: (
        it.file("/dev/dxg").card(0x1414, driver="dxgkrnl").cuda().libcuda("/usr/lib/wsl/lib", "1.1")
    ),
    "a link that idles at generation 1, and the exclusive mode": lambda it: (
        it.card().module().cuda("nvml", mode=3)
    ),
    "one GPU of two in a container": lambda it: (
        it.card().card(at=SECOND).module().container().cuda()
    ),
    "the same, where only a masked /proc/driver/nvidia shows the container": lambda it: (
        it.card().card(at=SECOND).module(minor=3).cuda()
    ),
    "one GPU of two by the variable": lambda it: (
        it.card().card(at=SECOND).module().cuda(devices="90,90").env.update(CUDA_VISIBLE_DEVICES=1)
    ),
    "a job with no GPU": lambda it: (
        it.card().module().cuda().env.update(CUDA_VISIBLE_DEVICES="", SLURM_JOB_ID=7)
    ),
    "a slow GPU of an unknown kind": lambda it: it.cuda(devices=250, api=19000, gflops=0.1),
}


@pytest.mark.parametrize("name", HEALTHY)
@pytest.mark.slow
def test_a_healthy_machine_gets_no_fail_and_no_warn(machine, name):
    HEALTHY[name](machine)
    report = machine.doctor()
    assert report.outcome() == [0], report
    assert ("speed-not-judged" in report.notes()) == ("unknown kind" in name)


def test_a_machine_with_no_opencl_at_all_is_healthy(machine):
    plugin = need_path(BUILD / "lib/flopcheck/flopcheck-opencl.so")
    loader = read_programs(plugin)[0]["libraries"][0]["file"]
    for folder in (Path(loader).parent, Path(loader.removeprefix("/usr")).parent):
        machine.path(f"{folder}/libOpenCL.so.1")
    report = machine.doctor()
    assert report.outcome() == [0] and report.backend("opencl")["state"] == "no_runtime"


def test_a_node_with_mig_on_two_cards_is_healthy(machine, tmp_path):
    machine.card().card(at=SECOND).module().cuda("nvml", devices="90,90", mig=1)
    saved = tmp_path / "facts.json"
    machine.doctor("--save", saved, CUDA_VISIBLE_DEVICES=0)
    # The driver itself shows only the first instance.
    saved.write_text(saved.read_text().replace("CUDA_VISIBLE_DEVICES", "UNRELATED"))
    assert Report("doctor", "--from", saved).outcome() == [0]


def test_a_list_of_visible_devices_does_not_excuse_a_missing_runtime(machine):
    machine.register("pocl").card(AMD, driver="amdgpu")
    report = machine.report("devices", ROCR_VISIBLE_DEVICES=0, SLURM_JOB_ID=7)
    assert report.finding("gpu-unreached")["severity"] == "fail"
