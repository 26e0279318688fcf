"""What keeps AMD's runtime from a GPU, and healthy machines with AMD's GPUs."""

import pytest
from made_up_machine import ADDRESS, AMD, with_runtime
from saved_facts import Facts, row

ROWS = [row("gemm", [2048] * 3, 1000)]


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
    assert ("amd-override-stale" in report.outcome()) == stale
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
