"""Real machines that others recorded, replayed through `doctor --from`. See data/recorded."""

from itertools import groupby

import pytest
from harness import SOURCE, read_csv
from made_up_machine import AMD, INTEL, NVIDIA
from saved_facts import MAKERS, Facts, row

TELEMETRY = """clock_mhz max_clock_mhz power_w power_limit_w temperature_c throttle_reasons
    pcie_generation pcie_width max_pcie_generation max_pcie_width""".split()
LINK = "link_gt_s link_width max_link_gt_s max_link_width".split()
# Release 0.1.0 ran no probes and saved no bandwidth.
RELEASES = pytest.mark.parametrize("probes", [True, False], ids=["today", "0.1.0"])


def machines(table, *labels):
    cards = [
        card
        for card in read_csv(SOURCE / f"tests/data/recorded/{table}.csv")
        if card["label"] in labels
    ]
    return {name: list(own) for name, own in groupby(cards, lambda card: card["machine"])}


def number(text):
    return float(text or 0)


def claims_of(card, address):
    return {
        "name": card["name"],
        "architecture": card["architecture"],
        "compute_units": int(number(card["units"])),
        "clock_khz": int(1000 * number(card["mhz"])),
        "pci_address": address,
    }


def with_speeds(cards, probes, slowed=None, share=0.25):
    """The card with the index `slowed` runs at `share`. Returns the facts and the cards' ids."""
    facts, ids, addresses = Facts(), [], {}
    for index, card in enumerate(cards):
        vendor, integrated = MAKERS[card["maker"]], card["integrated"] == "yes"
        # Each driver lists the same cards again.
        earlier = addresses.setdefault((card["backend"], card["driver"]), [])
        slot = "00:02" if integrated and vendor == INTEL else f"{len(earlier) + 1:02x}:00"
        address = f"0000:{slot}.0"
        earlier.append(address)
        if all(known["address"] != address for known in facts.machine["pci"]):
            facts.on_bus(vendor, address)
            if vendor == NVIDIA:
                facts.nvidia_card(address, card["name"])
                facts.driver("cuda", "nvidia")
        fma, gemm, memory = (
            number(card[rate]) * (share if index == slowed else 1)
            for rate in ("fma_gflops", "gemm_gflops", "memory_gb_s")
        )
        rows = [row("gemm", [2048] * 3, gemm or fma)]
        claims = {"vendor_id": vendor, "uses_host_memory": integrated}
        if probes:
            rows += [row("fma", [4096], fma)] * (fma > 0)
            rows += [row("memory", [512], memory)] * (memory > 0)
            claims["memory_bytes_per_s"] = int(1e9 * number(card["nominal_gb_s"]))
        driver = card["driver"].replace("intel", "intel-gpu")
        entry = facts.device(card["backend"], driver, rows, **claims, **claims_of(card, address))
        ids.append(entry["device"]["id"])
    return facts, ids


def with_readings(card, probes):
    """Its speed was not recorded, so it is all that its clock allows."""
    address = "0000:01:00.0"
    facts = Facts().on_bus(NVIDIA, address).nvidia_card(address, card["name"])
    rate = number(card["rated_gflops"]) * number(card["clock_mhz"] or card["mhz"])
    rate /= number(card["mhz"])
    readings = {name: card[name] for name in TELEMETRY if card[name]}
    rows = [row("gemm", [2048] * 3, rate, readings)] + [row("fma", [4096], rate, readings)] * probes
    return facts, facts.device("cuda", "nvidia", rows, **claims_of(card, address))["device"]["id"]


def with_bus(cards):
    facts = Facts()
    for card in cards:
        vendor, address = int(card["vendor"], 16), card["address"]
        driver = card["kernel_driver"].replace("none", "") if card["kernel_driver"] else None
        facts.on_bus(vendor, address, int(card["device"], 16), driver, parent=card["parent"])
        if card["role"] != "compute":
            continue
        link = {name: card[name] for name in LINK if card[name]}
        rows = [row("gemm", [2048] * 3, 1000, link and {"link_at": address, **link})]
        claims = {"vendor_id": vendor, "name": "GPU", "architecture": "", "compute_units": 0}
        if vendor == NVIDIA:
            facts.nvidia_card(address)
            facts.device("cuda", "nvidia", rows, pci_address=address, **claims)
        else:
            # AMD's driver does not tell the domain.
            told = "0000" + address[4:] if vendor == AMD else address
            driver = "amd" if vendor == AMD else "intel-gpu"
            facts.device("opencl", driver, rows, pci_address=told, **claims)
    return facts


def complaints(report, *subjects):
    """The warnings and failures, about one of these subjects if any are given."""
    return [
        (finding["severity"], finding["code"])
        for finding in report["findings"]
        if finding["severity"] != "note" and (not subjects or finding["subject"] in subjects)
    ]


@RELEASES
def test_healthy_speeds_raise_nothing(probes):
    healthy = machines("speeds", "healthy")
    found = {name: with_speeds(it, probes)[0].judge().outcome() for name, it in healthy.items()}
    assert len(found) > 90 and {name: it for name, it in found.items() if it != [0]} == {}


@RELEASES
@pytest.mark.slow
def test_a_card_at_a_quarter_of_its_speed_is_named(probes):
    cards, missed = 0, []
    for name, own in machines("speeds", "healthy").items():
        for index, card in enumerate(own):
            # A saved file has both, and without the memory probe nothing else can show a slow card.
            if not probes and not (card["units"] and card["mhz"]):
                continue
            facts, ids = with_speeds(own, probes, slowed=index)
            cards += 1
            missed += [] if complaints(facts.judge(), ids[index]) else [name]
    assert cards > 100 and len(missed) <= 0.05 * cards, missed


@pytest.mark.slow
@pytest.mark.parametrize("share, least_caught", [(0.25, 0.98), (0.5, 0.85)])
def test_a_slowed_card_that_has_a_rating_does_not_exit_0(share, least_caught):
    cards, missed = 0, []
    for name, own in machines("speeds", "healthy").items():
        for index, card in enumerate(own):
            facts, ids = with_speeds(own, True, index, share)
            report = facts.judge()
            if any(it["rated_gflops"] for it in report["devices"] if it["device_id"] == ids[index]):
                cards += 1
                missed += [name] * (report.exit_code == 0)
    print(f"{cards - len(missed)} of {cards}; missed: {missed}")
    assert cards > 100 and len(missed) <= (1 - least_caught) * cards, missed


def test_ratings_are_those_of_the_specifications():
    cards, wrong = 0, []
    for name, own in machines("speeds", "healthy", "limited").items():
        facts, ids = with_speeds(own, probes=False)
        rated = {it["device_id"]: it["rated_gflops"] for it in facts.judge()["devices"]}
        for card, id in zip(own, ids):
            if card["rated_gflops"]:
                cards += 1
                if rated[id] != pytest.approx(float(card["rated_gflops"]), rel=0.01):
                    wrong.append(name)
    assert cards > 100 and wrong == []


@RELEASES
def test_a_card_that_is_slow_by_design_gets_a_warning(probes):
    (cards,) = machines("speeds", "limited").values()
    report = with_speeds(cards, probes)[0].judge()
    assert report.outcome() == [0, "below-rating"] and "by design" in report.words("below-rating")


@RELEASES
def test_readings_tell_faulty_cards_from_healthy_ones(probes):
    recorded = machines("readings", "healthy", "faulty")
    accused = set()
    for name, (card,) in recorded.items():
        facts, id = with_readings(card, probes)
        report = facts.judge()
        assert complaints(report) == complaints(report, id)
        accused |= {name} if report.exit_code != 0 else set()
    assert len(recorded) >= 20 and accused == set(machines("readings", "faulty"))


def test_healthy_buses_exit_0():
    healthy = machines("buses", "healthy")
    reports = {name: with_bus(cards).judge() for name, cards in healthy.items()}
    assert {report.exit_code for report in reports.values()} == {0}
    found = {name: complaints(report) for name, report in reports.items()}
    # Their only GPU is integrated and has a runtime, which is not installed in this replay.
    assert len(found) > 30 and {name: it for name, it in found.items() if it} == {
        "lunar-lake": [("warn", "gpu-unreached")],
        "phoenix": [("warn", "gpu-unreached")],
    }


def test_each_card_without_a_driver_is_named():
    faulty = machines("buses", "faulty")
    assert len(faulty) == 4
    for cards in faulty.values():
        report = with_bus(cards).judge()
        failures = repr([it for it in report["findings"] if it["severity"] == "fail"])
        assert report.exit_code == 1
        assert all(card["address"] in failures for card in cards if card["role"] == "unreached")
