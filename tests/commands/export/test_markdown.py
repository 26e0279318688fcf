"""`export --to markdown`: any results as one table."""

import re

import pytest
from generated_runs import CASES, Device, Generator, cpu, node, write
from harness import BRIEF_CPU, SOURCE, flopcheck
from results_files import MEASURED, Results

LARGE, LAUNCH = "gemm:1024x1024x1024", "launch:1"
HOSTILE = "a | b <img src=x> [c](http://d) `e` *f* @g\n# h\\"


def markdown(*arguments):
    done = flopcheck("export", *arguments, "--to", "markdown")
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def table(*arguments):
    """The headings of the columns, and each case's cells."""
    lines = [line for line in markdown(*arguments).splitlines() if line.startswith("|")]
    heading, _, *rows = (line[2:-2].split(" | ") for line in lines)
    assert {len(row) for row in rows} == {len(heading)}
    return heading[1:], {row[0]: row[1:] for row in rows}


@pytest.fixture
def log(tmp_path):
    def written(*runs, cases=(LARGE, LAUNCH)):
        made = Generator(noise=0, cases=cases)
        return write(tmp_path / "log.csv", [made.run(*run) for run in runs])

    return written


def test_two_machines_with_the_best_of_each_row_and_ratios_to_it(log):
    heading, rows = table(log(("a", 0, node([1] * 8)), ("b", 0, node([0.5], name="L4"))))
    assert heading == [
        "a, 8 x H100, cuda:0 to cuda:7, nvidia 570.10",
        "b, L4, cuda:0, nvidia 570.10",
    ]
    assert rows == {
        LARGE: ["**40.0 TFLOP/s** (best)", "20.0 TFLOP/s (0.50x)"],
        LAUNCH: ["**5.00 us** (best)", "10.0 us (0.50x)"],
    }


def test_a_slow_or_failed_card_is_named_among_its_twins(log):
    cards = node([1, 1, 0.5, 1, 1])
    cards[4].status = "wrong_result"
    (heading,), rows = table(log(("a", 0, cards)))
    assert heading.endswith("FAULT: now-failing")
    assert rows[LARGE] == [r"40.0 TFLOP/s; cuda:2 has 20.0 TFLOP/s; wrong\_result on cuda:4"]
    assert rows[LAUNCH][0].startswith("5.00 us; cuda:2 has 10.0 us")


def test_the_newest_result_of_each_series_counts(tmp_path):
    runs = [
        Generator(noise=0, cases=cases).run("a", day, [Device(speed=speed)])
        for day, cases, speed in [(2, CASES[1:2], 0.5), (0, CASES[:2], 1), (1, CASES[2:3], 2)]
    ]
    _, rows = table(write(tmp_path / "log.csv", runs))
    assert list(rows.values()) == [["40.0 TFLOP/s"], ["20.0 TFLOP/s"], ["80.0 TFLOP/s"]]


def test_a_newer_failure_replaces_a_value(log):
    _, rows = table(log(("a", 0, [Device()]), ("a", 1, [Device(status="crashed")])))
    assert rows[LARGE] == ["crashed"]


def test_a_replaced_card_goes_and_a_lost_one_is_a_fault(log):
    old = ("a", 0, [Device("GPU-a"), Device("GPU-b", speed=0.5)])
    (heading,), rows = table(log(old, ("a", 1, [Device("GPU-a"), Device("GPU-c")])))
    assert "2 x H100" in heading and "FAULT" not in heading and rows[LARGE] == ["40.0 TFLOP/s"]
    (heading,), _ = table(log(old, ("a", 1, [Device("GPU-a")])))
    assert heading.endswith("FAULT: device-vanished")


def test_each_card_that_a_test_bench_has_had_gets_a_column(log):
    heading, _ = table(log(("a", 0, [Device("GPU-a")]), ("a", 1, [Device("GPU-b", "L4")])))
    assert [one.split(", ")[1] for one in heading] == ["L4", "H100"]


def test_cards_that_were_measured_in_turn_all_count(tmp_path):
    made, cards = Generator(noise=0, cases=[LARGE]), node([0.5, 1])
    runs = [made.run("a", n, [cards[n]], unmeasured_devices=[cards[1 - n].id]) for n in (0, 1)]
    assert "cuda:0 has 20.0 TFLOP/s" in markdown(write(tmp_path / "log.csv", runs))


@pytest.mark.parametrize(
    "kernels, revision, schedule, differ",
    [
        ("k-old", "k1", "tiled-8x8", False),
        ("k-old", "k2", "tiled-8x8", True),
        ("k-old", "k2", "packed", True),
        ("k-new", "k2", "tiled-8x8", True),
        ("k-new", "k2", "packed", False),
    ],
)
def test_cases_whose_kernels_differ_are_marked(tmp_path, kernels, revision, schedule, differ):
    def run(host, kernels):
        extra = {"environment": {"kernels": kernels}}
        return Results().set(None, extra, host=host, kernel_rev="k1", schedule="tiled-8x8 parts=1")

    other = run("b", kernels).set({"shape": "32x32x32"}, kernel_rev=revision, schedule=schedule)
    _, rows = table(run("a", "k-new").add(other).write(tmp_path / "both.csv"))
    marked = [case for case in rows if "kernels differ" in case]
    assert marked == ["gemm:32x32x32 (kernels differ)"] * differ


def test_a_library_gets_a_column(tmp_path):
    both = ["--implementation", "portable", "--implementation", "eigen"]
    flopcheck(*BRIEF_CPU, *both, "--csv", tmp_path / "run.csv")
    heading, rows = table(tmp_path / "run.csv")
    assert ["with eigen 3." in one for one in heading] == [False, True]
    assert sum("(best)" in cell for cell in rows["gemm:40x40x40"]) == 1


def test_a_host_can_be_chosen_or_left_unnamed(log):
    file = log(("a", 0, [cpu(), Device()]), ("b", 1, [Device("GPU-b", speed=2)]))
    assert [one[:3] for one in table(file, "--host", "a")[0]] == ["a, ", "a, "]
    heading, rows = table(file, "--match", "model")
    assert heading[0].startswith("H100, ") and rows[LARGE][0] == "**80.0 TFLOP/s** (best)"


def test_hostile_names_stay_text(log):
    cards = node([1, 1, 0.5], name=HOSTILE, version=HOSTILE)
    cards[2].handle = HOSTILE
    file = log((HOSTILE, 0, cards), ("b", 0, [cpu()]))
    assert len(table(file)[0]) == 2
    unescaped = re.sub(r"\\.", "", markdown(file))
    assert not re.search(r"[<>\[\]`@#]|://|\*f", unescaped.replace("(<0.01x)", ""))


@pytest.mark.parametrize("file", [MEASURED, SOURCE / "tests/data/released/results.csv"])
def test_files_of_earlier_releases(file):
    heading, rows = table(file)
    assert len(heading) > 1 and all("(best)" in "".join(cells) for cells in rows.values())


@pytest.mark.parametrize(
    "speeds, cell",
    [
        ([1, 0.76], "35.2 TFLOP/s; cuda:1 has 30.4 TFLOP/s"),
        (
            [1] * 3 + [0.3] * 5,
            "12.0 TFLOP/s; 5 cards lag: cuda:3 has 12.0 TFLOP/s, and the others 40.0",
        ),
    ],
)
def test_slow_cards_are_named_even_if_they_are_not_few(log, speeds, cell):
    assert table(log(("a", 0, node(speeds))))[1][LARGE] == [cell]
