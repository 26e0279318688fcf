"""A node of eight cards in the terminal: what they share is printed once."""

import re

import pytest
from generated_runs import CASES, Generator, cpu, node, planted_fleet, write
from harness import Report, fake_gpu, flopcheck

ONE_CASE = ["--suite", "quick", "--backend", "cuda", "--case", "gemm:40x40x40"]
MANY_CASES = [*CASES, *(f"gemm:{size}x4096x4096" for size in range(100, 125))]


def cards(count, **settings):
    return fake_gpu("nvml", devices=",".join(["90"] * count), **{"gflops": 0.2, **settings})


def blocks(text):
    return re.findall(r"(?m)^(cuda:\S.*?)  ", text)


def heads(text):
    return re.findall(r"(?m)^(?:FAIL|WARN)  (.*?)(?:   \[.*)?$", text)


@pytest.mark.slow
def test_eight_equal_cards_take_about_as_many_lines_as_one():
    words = ["--suite", "quick", "--backend", "cuda"]
    one, eight = (flopcheck(*words, env=cards(count)).stdout for count in (1, 8))
    assert blocks(eight) == ["cuda:0 to cuda:7"] and " range " in eight
    assert eight.count("\n") <= one.count("\n") + 15


@pytest.mark.slow
def test_only_a_card_that_differs_gets_its_own_block():
    env = cards(4, gflops="0.2,0.2,0.1,0.2")
    assert blocks(flopcheck(*ONE_CASE, env=env).stdout) == ["cuda:0, cuda:1, cuda:3", "cuda:2"]
    verbose = flopcheck(*ONE_CASE, "--verbose", env=env).stdout
    assert blocks(verbose) == [f"cuda:{n}" for n in range(4)] and verbose.count("  id: ") == 4


@pytest.mark.slow
@pytest.mark.parametrize("command", [ONE_CASE, ["doctor", "--backend", "cuda"]])
def test_a_finding_of_several_cards_is_printed_once(command):
    env = cards(3, ecc_errors=2, remap="failed")
    short, verbose = (flopcheck(*command, *more, env=env).stdout for more in ([], ["--verbose"]))
    assert 0 < 3 * len(heads(short)) == len(heads(verbose))
    assert "also: cuda:1, cuda:2;" in short and "also:" not in verbose


def test_the_list_of_devices_has_one_block_and_every_id():
    text = flopcheck("devices", env=cards(8)).stdout
    assert text.count("Test GPU") == 1 and len(set(re.findall(r"cuda:nvidia:\S+", text))) == 8


@pytest.fixture
def upgrade(tmp_path):
    def files(speeds, cases=MANY_CASES, change=lambda cards: None):
        made, later = Generator(cases=cases), node(speeds, version="580.65")
        change(later)
        runs = made.run("a", 0, [cpu(), *node([1] * 8)]), made.run("a", 1, [cpu(), *later])
        return [write(tmp_path / f"{day}.csv", [run]) for day, run in enumerate(runs)]

    return files


def test_eight_slower_cards_fit_60_lines_and_the_json_has_them_all(upgrade):
    files = upgrade([0.8] * 8)
    text = flopcheck("compare", *files).stdout
    assert text.count("\n") <= 60 and blocks(text) == ["cuda:0 to cuda:7"]
    assert "\n  cuda:0 to cuda:7 driver version: 570.10 -> 580.65\n" in text
    assert heads(text) == ["cuda:0 (nvidia) is slower than its baseline"]
    assert "also: cuda:1 to cuda:7" in text and text.endswith("(and 7 more).\n")
    report = Report("compare", *files)
    assert report.outcome() == [1, *["regression"] * 8]
    assert len(report["comparison"]["series"]) == 9 * len(MANY_CASES)
    verbose = flopcheck("compare", *files, "--verbose").stdout
    assert len(re.findall(r"(?m)^  \w+:\d", verbose)) - 8 == 9 * len(MANY_CASES)


def test_a_card_that_lost_more_than_the_others_stands_out(upgrade):
    text = flopcheck("compare", *upgrade([0.8] * 5 + [0.4] + [0.8] * 2)).stdout
    assert blocks(text) == ["cuda:0 to cuda:4, cuda:6, cuda:7", "cuda:5"]
    assert [head.split()[0] for head in heads(text)] == ["cuda:0", "cuda:5"]
    assert re.search(r"cuda:0 to cuda:4.*\n.*\n  \w+:\d.* slower", text)


def test_the_worst_case_is_never_among_those_left_out(upgrade):
    def change(cards):
        cards[6].case_speeds[MANY_CASES[-1]] = 0.3

    text = flopcheck("compare", *upgrade([0.8] * 8, change=change)).stdout
    assert "The other cases: " in text
    assert re.search(MANY_CASES[-1] + r" .* 0\.2\dx to 0\.8\dx +slower\n +cuda:6 has lost", text)
    assert f"cuda:6: {MANY_CASES[-1]} at 0.2" in text
    page = flopcheck("report", *upgrade([0.8] * 8, change=change), "-o", "-").stdout
    assert f"far behind: cuda:6 on {MANY_CASES[-1]}" in page and "cuda:6:</span>" in page


def test_a_shared_finding_keeps_what_was_seen_on_a_card_that_differs(upgrade):
    def change(cards):
        cards[1].too_slow = cards[2].too_slow = CASES[2:3]
        cards[4].too_slow = CASES[2:5]

    text = flopcheck("compare", *upgrade([1] * 8, change=change)).stdout
    assert len(heads(text)) == 1 and "also: cuda:2, cuda:4;" in text and " cuda:2: " not in text
    assert CASES[4] in text.split(" cuda:4: ")[1]


def test_compare_sends_two_machines_to_the_table(tmp_path):
    made = Generator(cases=CASES[1:4])
    write(tmp_path / "a.csv", [made.run("a", 0, node([1]))])
    write(tmp_path / "b b.csv", [made.run("b", 0, node([2], name="B200"))])
    command = "`flopcheck export a.csv 'b b.csv' --to markdown`"
    done = flopcheck("compare", "a.csv", "b b.csv", cwd=tmp_path)
    assert done.returncode == 3 and command in done.stdout and "go ahead" not in done.stdout
    assert "--to markdown" in done.stdout.splitlines()[-1]
    markdown = flopcheck("compare", "a.csv", "b b.csv", "--markdown", cwd=tmp_path).stdout
    assert "side by side" in markdown and "What changed" not in markdown
    report = Report("compare", "a.csv", "b b.csv", "--match", "model", cwd=tmp_path)
    assert command in report.words("other-hardware")


def test_pick_tells_twins_apart(upgrade):
    text = flopcheck("pick", "--from", upgrade([1] * 6 + [1.2, 0.5])[1]).stdout
    rows = [re.split(r"  +", line) for line in text.splitlines() if " H100 " in line]
    assert [row[2] for row in rows] == ["cuda:6", "cuda:0 to cuda:5", "cuda:7"]
    assert rows[0][-1] == "winner" and "TFLOP/s" in text


def test_a_step_of_all_cards_is_told_once(tmp_path):
    made = Generator(cases=CASES[1:4])
    runs = [made.run("a", day, node([1 if day < 6 else 0.7] * 8)) for day in range(12)]
    text = flopcheck("history", write(tmp_path / "log.csv", runs)).stdout
    assert text.startswith("a  cuda:0 to cuda:7  8 x H100, 12 runs\n")
    assert len(heads(text)) == 1 and "also: cuda:1 to cuda:7" in text


def test_a_fleets_slower_driver_is_told_once_and_after_the_slow_card(tmp_path):
    file = write(tmp_path / "all.csv", planted_fleet(160, CASES[1:4], driver_speed=0.8))
    text = flopcheck("fleet", file).stdout
    assert "\nDriver 580.65.06 runs at 0.80x the speed of 570.124.06 " in text
    slow_card, driver, lost_card, _ = heads(text)
    assert slow_card.startswith("node0157: cuda:3 ") and lost_card.startswith("node0123 ")
    assert int(driver[4:8]) % 5 == 4 and text.count("\n") < 40
    assert Report("fleet", file).outcome().count("slower-than-like") == 1 + 32 * 8
