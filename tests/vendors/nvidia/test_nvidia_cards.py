"""NVLinks, Xids, and a card whose driver asks for a reset."""

import pytest
from made_up_machine import ADDRESS
from saved_facts import Facts

ADDRESSES = [ADDRESS, "0000:3c:00.0"]


def severities(report, code):
    return [finding["severity"] for finding in report["findings"] if finding["code"] == code]


def with_links(ups, device_id=0xFFFF, name=""):
    """Each card has 12 NVLinks, of which so many are up. With None, NVML shows no link."""
    facts = Facts()
    for address, up in zip(ADDRESSES, ups):
        facts.h100(address, name=name, nvlinks=0 if up is None else 12, nvlinks_up=up or 0)
        facts.machine["pci"][-1]["device_id"] = device_id
    return facts


@pytest.mark.parametrize(
    "ups, expected", [([12, 12], []), ([0, 0], []), ([12, 10], ["warn"]), ([10, 8], ["note"])]
)
def test_nvlinks_are_held_against_an_identical_cards(ups, expected):
    assert severities(with_links(ups).judge(), "nvlink-down") == expected


@pytest.mark.parametrize(
    "device, name, ups, expected",
    [
        (0x2330, "", [0], ["note"]),
        (0x2330, "", [None, None], ["note"]),
        (0x2330, "", [12, None], ["warn"]),
        (0x2330, "", [12, 0], ["warn"]),
        (0x2901, "", [0, 0], ["warn", "warn"]),
        (0xFFFF, "NVIDIA H100 80GB HBM3", [12, 0], ["warn"]),
        (0x2331, "NVIDIA H100 PCIe", [12, 0], []),
        (0x233B, "NVIDIA H200 NVL", [0, 0], []),
    ],
)
def test_a_modules_nvlinks_are_judged_in_a_pod(device, name, ups, expected):
    assert severities(with_links(ups, device, name).container().judge(), "nvlink-down") == expected


@pytest.mark.parametrize("ups", ["12,10", "12,-1"])
def test_the_links_and_the_name_are_read_from_nvml(machine, ups):
    for address in ADDRESSES:
        machine.card(device=0xFFFF, at=address)
    machine.container().cuda("nvml", devices="90,90", name="NVIDIA H100 80GB HBM3", nvlinks_up=ups)
    assert severities(machine.report("devices"), "nvlink-down") == ["warn"]


def test_no_nvlink_is_up_on_a_board_with_switches(machine):
    machine.card().module().cuda("nvml", nvlinks_up=0).file("/dev/nvidia-nvswitch0")
    assert "0 of 12 up" in machine.report("devices").words("nvlink-down")


@pytest.mark.parametrize(
    "number, severity, code",
    [
        (13, "note", "gpu-program-errors"),
        (31, "note", "gpu-program-errors"),
        (63, "note", "gpu-hardware-errors"),
        *(
            (number, "warn", "gpu-hardware-errors")
            for number in (48, 119, 157, 161, 167, 169, 171, 172, 173)
        ),
        (109, "warn", "gpu-resets"),
        (999, "note", "gpu-resets"),
    ],
)
def test_an_xid_is_sorted(number, severity, code):
    facts = Facts().h100().h100(ADDRESSES[1])
    facts.machine["kernel_log"] = [{"address": ADDRESSES[1], "kind": "xid", "xid": number}]
    (finding,) = [one for one in facts.judge()["findings"] if one["subject"] == ADDRESSES[1]]
    assert (finding["severity"], finding["code"]) == (severity, code)
    assert f"Xid {number}" in finding["evidence"]


@pytest.mark.parametrize("action, code", [(0, 0), (1, 1), (2, 1), (3, 3), (4, 1), (9, 1)])
def test_a_card_whose_driver_asks_for_a_reset_is_not_healthy(action, code):
    report = Facts().h100(recovery_action=action).judge()
    assert report.outcome() == [code, *["gpu-needs-reset"] * bool(action)]


@pytest.mark.parametrize("visible, outcome", [(0, [0]), (1, [0, "gpu-needs-reset"])])
def test_the_need_for_a_reset_is_read_and_counts_only_for_this_jobs_card(machine, visible, outcome):
    machine.card().card(at=ADDRESSES[1]).module().cuda("nvml", devices="90,90", recovery="0,1")
    assert machine.report("devices", CUDA_VISIBLE_DEVICES=visible).outcome() == outcome
