"""What keeps Intel's runtime from a GPU, and healthy machines with Intel's GPUs."""

import pytest
from made_up_machine import ADDRESS, INTEL, NVIDIA, with_runtime
from saved_facts import Facts, row

INTEGRATED = "0000:00:02.0"
ROWS = [row("gemm", [2048] * 3, 1000)]


def test_a_hybrid_laptop_needs_no_runtime_for_its_integrated_gpu(machine):
    machine.register().card(NVIDIA).module().cuda().card(INTEL, 0xA788, "i915", INTEGRATED)
    report = machine.doctor()
    assert report.outcome() == [0] and "gpu-unreached" in report.notes()


def regions(bar_2_bytes):
    return "0x0 0x0 0x0\n" * 2 + f"{1 << 34:#x} {(1 << 34) + bar_2_bytes - 1:#x} 0x14220c"


@pytest.mark.parametrize(
    "device, driver, at, bar_mib, release, outcome",
    [
        (0xE20B, "xe", ADDRESS, 256, "25.18.33578", [1, "intel-small-bar"]),
        (0xE20B, "xe", ADDRESS, 16384, "25.18.33578", [1, "gpu-unreached"]),
        (0x56A0, "xe", ADDRESS, 16384, "25.18.33578", [1, "intel-wrong-kernel-driver"]),
        (0x3E9B, "i915", INTEGRATED, 256, "25.18.33578", [0, "intel-legacy-gpu"]),
    ],
    ids=lambda value: str(value),
)
def test_why_intels_runtime_refuses_a_gpu(machine, device, driver, at, bar_mib, release, outcome):
    machine.card(INTEL, device, driver, at, render=0o666, resource=regions(bar_mib << 20))
    report = with_runtime(machine, "libigdrcl.so", release).doctor()
    assert report.outcome() == outcome and "reinstall" not in repr(report)


@pytest.mark.parametrize(
    "kernel, release, code",
    [
        ("6.8.0-31-generic", "23.43", "intel-runtime-too-old"),
        ("6.5.0", "23.43", "gpu-unreached"),
        ("6.8.0-31-generic", "24.22", "gpu-unreached"),
    ],
)
def test_a_runtime_from_before_the_kernel(kernel, release, code):
    facts = Facts().on_bus(INTEL, ADDRESS, 0x56A0)
    facts.driver("opencl", "intel-gpu", outcome="absent", detail="it offers no platform")
    facts.machine["host"]["kernel"] = kernel
    facts.machine["intel_runtime_version"] = release
    assert facts.judge().outcome() == [1, code]


@pytest.mark.parametrize("integrated, outcome", [(True, [0]), (False, [0, "intel-small-bar"])])
def test_a_small_bar_matters_only_to_a_card_with_its_own_memory(integrated, outcome):
    facts = Facts().on_bus(INTEL, ADDRESS, memory_window_bytes=256 << 20)
    claims = {"vendor_id": INTEL, "architecture": "", "clock_khz": 0}
    facts.device("opencl", "intel-gpu", ROWS, uses_host_memory=integrated, **claims)
    assert facts.judge().outcome() == outcome


def test_emulated_doubles_on_an_integrated_gpu():
    facts = Facts().on_bus(INTEL, INTEGRATED, 0xA788)
    claims = {"vendor_id": INTEL, "architecture": "", "clock_khz": 0, "pci_address": INTEGRATED}
    facts.device("opencl", "intel-gpu", ROWS, **claims)
    assert facts.judge().outcome() == [0]
    facts.machine["variables"]["OverrideDefaultFP64Settings"] = "1"
    assert facts.judge().outcome() == [0, "intel-emulated-doubles"]
