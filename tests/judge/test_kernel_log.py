"""What the kernel has logged about a card, and cards that no longer answer."""

import pytest
from made_up_machine import ADDRESS, AMD, INTEL, symptoms

SECOND = "0000:3c:00.0"


def logged(machine, *lines):
    records = [f"4,{index},{index + 1}000000,-;{line}\n" for index, line in enumerate(lines)]
    return machine.file("/dev/kmsg", "".join(records))


def silence(machine, at):
    machine.path(f"/sys/devices/pci0000:00/0000:00:01.0/{at}/config").write_bytes(b"\xff" * 64)


def xid(number, at=ADDRESS):
    return f"NVRM: Xid (PCI:{at[:-2]}): {number}, pid=2048, name=train, Ch 00000010"


def about_the_log(report):
    codes = ("gpu-off-bus", "gpu-hardware-errors", "gpu-resets", "gpu-program-errors")
    return [
        (finding["severity"], finding["code"], finding["subject"])
        for finding in report["findings"]
        if finding["code"] in codes
    ]


def test_the_log_is_read_in_a_sandbox_that_hides_the_bus(machine):
    report = logged(machine.module().cuda(fail="cuInit=100"), xid(79)).report("devices")
    assert about_the_log(report) == [("fail", "gpu-off-bus", ADDRESS)]


def test_an_xid_is_tied_to_its_card_and_counted(machine):
    machine.card().card(at=SECOND).module().cuda(devices="90,90")
    report = logged(machine, "usb 1-1: reset", *[xid(109, SECOND)] * 2).report("devices")
    assert about_the_log(report) == [("warn", "gpu-resets", SECOND)]
    assert "Xid 109" in report.words("gpu-resets") and "2 lines" in report.words("gpu-resets")


@pytest.mark.parametrize(
    "driver, line, code",
    [
        ("amdgpu", "amdgpu: GPU reset begin!", "gpu-resets"),
        ("amdgpu", "amdgpu: GPU reset(2) failed", "gpu-hardware-errors"),
        ("amdgpu", "amdgpu: [gfxhub] page fault (src_id:0 ring:24)", "gpu-program-errors"),
        ("amdgpu", "amdgpu: 0 uncorrectable hardware errors detected in umc block", None),
        ("amdgpu", "amdgpu: ring gfx_0.0.0 uses VM inv eng 0 on hub 0", None),
        ("i915", "[drm] GPU HANG: ecode 12:1:85dffffb, in game [7]", "gpu-program-errors"),
        ("i915", "[drm] Resetting chip for stopped heartbeat on rcs0", "gpu-resets"),
        ("xe", "[drm] GT0: Engine reset: engine_class=ccs", "gpu-program-errors"),
        ("xe", f"CRITICAL: Xe has declared device {ADDRESS} as wedged", "gpu-hardware-errors"),
    ],
)
def test_amds_and_intels_lines_are_sorted(machine, driver, line, code):
    machine.card(AMD if driver == "amdgpu" else INTEL, driver=driver).cuda()
    report = logged(machine, f"{driver} {ADDRESS}: {line}").report("devices")
    assert [found[1:] for found in about_the_log(report)] == [(code, ADDRESS)] * bool(code)


@pytest.mark.parametrize("cards, subject", [(1, ADDRESS), (2, "host")])
@pytest.mark.parametrize("module", [" [amdgpu]", ""])
def test_an_older_kernels_hang_goes_to_the_only_amd_card(machine, module, cards, subject):
    for at in [ADDRESS, SECOND][:cards]:
        machine.card(AMD, driver="amdgpu", at=at)
    start = f"[drm:amdgpu_job_timedout{module}] *ERROR* "
    lines = [start + "ring gfx_0.0.0 timeout, but soft recovered", start + "Process information:"]
    report = logged(machine, *lines).report("devices")
    assert about_the_log(report) == [("note", "gpu-program-errors", subject)]
    assert "1 line" in report.words("gpu-program-errors")


@pytest.mark.parametrize("seen_in", ["log", "sysfs"])
def test_a_card_that_has_fallen_off_the_bus_is_the_one_cause(machine, seen_in):
    machine.card().card(at=SECOND).module().cuda()
    if seen_in == "log":
        logged(machine, xid(79, SECOND))
    else:
        silence(machine, SECOND)
    report = machine.doctor()
    assert report.outcome() == [1, "gpu-off-bus"] and symptoms(report) == ["gpu-unreached"]
    assert SECOND in report.words("gpu-off-bus") and "reinstall" not in repr(report)


@pytest.mark.parametrize("minor, settings", [(3, {}), (0, {"fail": "cuInit=2"})], ids=str)
def test_neither_a_guessed_container_nor_an_obstacle_excuses_a_lost_card(machine, minor, settings):
    silence(machine.card().card(at=SECOND).module(minor=minor).cuda(**settings), SECOND)
    assert machine.doctor().outcome()[:2] == [1, "gpu-off-bus"]


def test_a_sleeping_card_has_not_fallen_off_the_bus(machine):
    machine.card(AMD, driver="amdgpu", **{"power/runtime_status": "suspended"})
    silence(machine, ADDRESS)
    assert about_the_log(machine.report("devices")) == []


def test_the_errors_of_another_containers_card_are_passed_over(machine):
    machine.card().card(at=SECOND).module().container().cuda()
    assert about_the_log(logged(machine, xid(48, SECOND)).report("devices")) == []


def test_the_journal_is_asked_where_the_buffer_is_closed(machine):
    machine.card().module().cuda()
    machine.file("/opt/bin/journalctl", f"#!/bin/sh\necho '[ 77.5] vm kernel: {xid(48)}'\n", 0o755)
    report = machine.report("devices", PATH="/opt/bin:/usr/bin:/bin:/usr/sbin")
    assert "the last at 78 s" in report.words("gpu-hardware-errors")


def test_only_a_log_that_could_not_be_read_is_noted(machine):
    assert "kernel-log-unread" not in machine.report("devices").notes()
    machine.card().module().cuda()
    assert "kernel-log-unread" in machine.report("devices").notes()
    machine.file("/dev/kmsg", "6,1,1,-;Linux version 7.0\n")
    assert "kernel-log-unread" not in machine.report("devices").notes()
