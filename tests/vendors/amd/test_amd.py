"""What keeps AMD's and Intel's runtimes from a GPU, and healthy machines with such GPUs."""

import pytest
from harness import EMPTY_DRIVER, compile_c
from made_up_machine import ADDRESS, AMD, INTEL, NVIDIA
from saved_facts import Facts, row

INTEGRATED = "0000:00:02.0"
ROWS = [row("gemm", [2048] * 3, 1000)]


def with_runtime(machine, library, text=""):
    """A driver that loads and offers nothing, under a name that does not give it away."""
    source = EMPTY_DRIVER + f'const char release[] = "\\0" "{text}";'
    compile_c(machine.path(f"/opt/lib/{library}"), source, "-DALWAYS=0")
    return machine.register().file("/etc/OpenCL/vendors/z.icd", f"/opt/lib/{library}\n")


def kfd_node(machine, index, address="", gfx=0, memory=0):
    bus, slot = (int(part, 16) for part in (address or ADDRESS)[5:10].split(":"))
    folder = f"/sys/class/kfd/kfd/topology/nodes/{index}"
    own = f"simd_count {8 * bool(gfx)}\ngfx_target_version {gfx}\n"
    machine.file(f"{folder}/properties", own + f"location_id {bus << 8 | slot << 3}\ndomain 0\n")
    return machine.file(f"{folder}/mem_banks/0/properties", f"size_in_bytes {memory}\n")


@pytest.fixture
def radeon(machine):
    machine.card(AMD, 0x744C, "amdgpu", render=0o666)
    return kfd_node(with_runtime(machine, "libamdocl64.so"), 0)


def test_a_container_without_kfd(radeon):
    report = kfd_node(radeon, 1, gfx=110000).container().doctor()
    assert report.outcome() == [1, "amd-kfd-missing"] and "--device /dev/kfd" in repr(report)


@pytest.mark.parametrize("log", ["", "kfd kfd: skipped device 1002:744c, PCI rejects atomics"])
def test_a_slot_without_atomics(radeon, log):
    report = radeon.file("/dev/kfd").file("/dev/kmsg", f"6,1,1,-;{log}\n").doctor()
    assert report.outcome() == [1, "amd-no-atomics"]
    assert report.finding("amd-no-atomics")["likely"] == (not log)


@pytest.mark.parametrize("value, stale", [("10.3.0", True), ("11.0.0", False)])
def test_an_override_for_another_family(radeon, value, stale):
    kfd_node(radeon, 1, gfx=110002).file("/dev/kfd")
    report = radeon.report("devices", HSA_OVERRIDE_GFX_VERSION=value)
    assert ("this machine has gfx1102" in repr(report)) == stale


def working_radeons(*addresses, device_id=0x744C, units=48):
    facts = Facts().node("/dev/kfd")
    for address in addresses:
        if address.endswith(".0") and address not in repr(facts.machine["pci"]):
            facts.on_bus(AMD, address, device_id)
        claims = {"vendor_id": AMD, "architecture": "", "clock_khz": 0, "compute_units": units}
        facts.device("opencl", "amd", ROWS, pci_address=address, name=f"gfx{units}", **claims)
    return facts


def test_rocms_first_device_is_the_integrated_one():
    facts = working_radeons("0000:12:00.0", ADDRESS)
    facts.machine["pci"][0]["parent"] = "0000:00:08.1"
    facts.machine["kfd_nodes"] = [
        {"address": "0000:12:00.0", "gfx_version": 100306},
        {"address": ADDRESS, "gfx_version": 110000},
    ]
    assert "ROCR_VISIBLE_DEVICES=1" in facts.judge().words("amd-integrated-first")
    facts.machine["kfd_nodes"].reverse()
    assert facts.judge().outcome() == [0]


@pytest.mark.parametrize("offered_gib, outcome", [(15.5, [0, "amd-memory-hidden"]), (96, [0])])
def test_an_old_kernel_hides_strix_halos_memory(offered_gib, outcome):
    facts = working_radeons(ADDRESS)
    facts.machine["pci"][0]["memory_bytes"] = 96 << 30
    node = {"address": ADDRESS, "gfx_version": 110501, "memory_bytes": int(offered_gib * 2**30)}
    facts.machine["kfd_nodes"] = [node]
    assert facts.judge().outcome() == outcome


@pytest.mark.parametrize("numbered", [True, False])
def test_partitions_do_not_hide_a_dead_mi300(numbered):
    partitions = [f"0000:{bus}:00.{part * numbered}" for bus in ("05", "26") for part in range(8)]
    facts = working_radeons(*partitions, device_id=0x74A1, units=38)
    assert facts.judge().outcome() == [0]
    report = facts.on_bus(AMD, "0000:46:00.0", 0x74A1).judge()
    assert report.outcome() == [1, "gpu-unreached"]
    assert report.finding("gpu-unreached")["subject"] == "0000:46:00.0"


@pytest.mark.parametrize("listed, outcome", [(24, [0]), (18, [1, "gpu-unreached"])])
def test_partitions_of_cards_that_differ_only_in_their_domain(listed, outcome):
    facts = working_radeons(*["0000:01:00.0"] * listed, device_id=0x74A0, units=38)
    for domain in range(1, 4):
        facts.on_bus(AMD, f"000{domain}:01:00.0", 0x74A0)
    assert facts.judge().outcome() == outcome


def test_clover_beside_a_driver_that_works_is_a_note():
    def add_clover(facts):
        claims = {"vendor_id": AMD, "pci_address": "", "unsupported": "it has OpenCL C 1.1"}
        facts.device("opencl", "clover", [], **claims).update(verified=False, runs_on="unknown")
        return facts.judge()

    report = add_clover(working_radeons(ADDRESS))
    assert report.outcome() == [0] and "device-unsupported" in report.notes()
    alone = add_clover(Facts().on_bus(AMD, ADDRESS, 0x744C))
    assert alone.outcome() == [3, "device-unsupported"] and "RUSTICL_ENABLE" in repr(alone)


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
