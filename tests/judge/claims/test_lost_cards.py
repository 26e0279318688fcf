"""`present`, against the cards that the kept runs remember."""

import pytest
from harness import BRIEF, BRIEF_CPU, SOURCE, Report, fake_gpu
from made_up_machine import NVIDIA
from saved_facts import Facts, row

RUN = [*BRIEF, "--backend", "cuda"]
DOCTOR = ["doctor", "--backend", "cuda"]


@pytest.fixture
def with_gpus(tmp_path):
    def report(devices, *arguments, **variables):
        env = {**fake_gpu(devices=devices), "XDG_STATE_HOME": tmp_path, **variables}
        return Report(*arguments, env=env)

    return report


@pytest.mark.slow
def test_a_lost_card_is_a_doubt_until_it_is_accepted(with_gpus):
    assert with_gpus("90,90", *RUN).outcome() == [0]
    for command in (RUN, DOCTOR, RUN):
        report = with_gpus("90", *command)
        assert report.outcome() == [3, "card-missing"]
    assert [card["claims"]["present"] for card in report["cards"]] == ["proven", "doubted"]
    assert with_gpus("90", *BRIEF_CPU).outcome() == [0]
    assert with_gpus("90", *RUN, "--baseline", "last").outcome() == [1, "device-vanished"]
    assert with_gpus("90", *RUN, "--ignore", "card-missing").outcome() == [0]
    assert with_gpus("90", *RUN).outcome() == [0]


@pytest.mark.slow
def test_the_doctor_remembers_too_and_a_mask_loses_and_forgets_nothing(with_gpus, tmp_path):
    assert with_gpus("90,90", *DOCTOR).outcome() == [0]
    assert with_gpus("90,90", *DOCTOR, CUDA_VISIBLE_DEVICES="0").outcome() == [0]
    saved = tmp_path / "facts.json"
    assert with_gpus("90", *DOCTOR, "--save", saved).outcome() == [3, "card-missing"]
    assert Report("doctor", "--from", saved).outcome() == [3, "card-missing"]
    assert not list(tmp_path.glob("flopcheck/runs/*.healthy.csv"))


def judged(earlier, on_bus, reached, **host):
    facts = Facts()
    facts.machine["host"].update(host)
    facts.document["earlier_cards"] = [
        {"vendor_id": NVIDIA, "device_id": model, "backend": "cuda"} for model in earlier
    ]
    for index, model in enumerate(on_bus):
        address = f"0000:{index + 0x50:02x}:00.0"
        facts.on_bus(NVIDIA, address, model)
        if index < reached:
            facts.nvidia_card(address)
            rows = [row("gemm", [2048] * 3, 1000)]
            facts.device("cuda", "nvidia", rows, pci_address=address, architecture="", name=address)
    return facts.judge().outcome()


def test_cards_are_counted_by_model_and_the_bus_shows_those_that_are_withheld():
    container = {"container": "/.dockerenv exists"}
    assert judged([1, 1], [1, 1], 2) == [0]
    assert judged([1], [1, 2], 2) == [0]
    assert judged([1, 1], [1, 1], 1, **container) == [0]
    assert judged([1, 1], [], 0, unreadable=["/sys/bus/pci/devices"]) == [0]
    assert judged([1, 1], [1], 1, **container) == [3, "card-missing"]
    assert judged([1, 1], [1, 2], 2) == [3, "card-missing"]
    assert judged([1], [], 0) == [3, "card-missing"]


def kept_file(like, microseconds):
    return like.with_name(f"run-{microseconds:016}-{like.name.split('-')[2]}")


def test_a_run_that_the_last_release_kept_is_remembered(tmp_path):
    state = {"XDG_STATE_HOME": tmp_path}
    Report(*BRIEF_CPU, "--host", "lab-2", env=state)
    (kept,) = tmp_path.glob("flopcheck/runs/*")
    released = SOURCE / "tests/data/released/ef4e0ea/results.csv"
    header, *rows = released.read_text().splitlines(True)
    kept.write_text(header + "".join(line for line in rows if ",lab-2," in line))
    without_driver = {**state, "CUDA_VISIBLE_DEVICES": None}
    assert Report(*BRIEF, "--host", "lab-2", env=without_driver).outcome() == [3, "card-missing"]


def test_a_damaged_or_future_kept_run_hides_nothing(tmp_path):
    state = {"XDG_STATE_HOME": tmp_path}
    Report(*BRIEF_CPU, env=state)
    (first,) = tmp_path.glob("flopcheck/runs/*")
    first.rename(kept_file(first, 4 * 10**15))
    second = Report(*BRIEF_CPU, env=state)["run_id"]
    kept_file(first, 10**15).write_text("damaged")
    report = Report(*BRIEF_CPU, "--budget", 1, "--baseline", "last", env=state)
    assert report["comparison"]["before"][0]["run_id"] == second


def test_busy_hosts_in_a_shared_home_leave_a_quiet_hosts_healthy_run(tmp_path):
    state = {"XDG_STATE_HOME": tmp_path}
    Report(*BRIEF_CPU, "--host", "quiet", env=state)
    (quiet,) = tmp_path.glob("flopcheck/runs/*")
    start = int(quiet.name.split("-")[1])
    for n in range(1, 2200):
        quiet.with_name(f"run-{start + n:016}-{n % 110:016x}.healthy.csv").write_text("a run")
    Report(*BRIEF_CPU, "--host", "busy", env=state)
    assert quiet.exists() and len(list(quiet.parent.iterdir())) == 2001
