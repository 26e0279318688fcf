"""What a fleet's page puts first, and that it never leaves out the outlier."""

import re

import pytest
from generated_runs import CASES, Generator, node, planted_fleet, write
from harness import flopcheck
from results_files import Results

FEW = CASES[1:4]


def page(tmp_path, runs, *options):
    done = flopcheck("report", write(tmp_path / "all.csv", runs), *options, "-o", "-")
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def rows(html, table):
    """Each host's name, the styles of its cells, and its last words."""
    part = "".join(re.findall(f'(?s)<table class="{table}">.*?</table>', html))
    found = re.findall(r"<tr><th>([^<]*)</th><td class=cells>(.*?)</td>.*<td>(.*)</td></tr>", part)
    return {host: ("".join(re.findall(r"=(\w)>", cells)), words) for host, cells, words in found}


def fleet(count, odd, day=0):
    made = Generator(cases=FEW, seed=day + 1)
    return [made.run(f"n{n:02}", day, odd.get(n) or node([1] * 4)) for n in range(count)]


@pytest.mark.parametrize("driver_speed", [0.93, 0.88, 0.7])
def test_the_slow_card_the_lost_card_and_the_driver_come_first(tmp_path, driver_speed):
    html = page(tmp_path, planted_fleet(160, FEW, driver_speed=driver_speed))
    assert f"Driver 580.65.06 runs at {driver_speed:.2f}x" in html.split("</header>")[0]
    outliers = rows(html, "outliers")
    assert list(outliers) == ["node0123", "node0157"]
    assert outliers["node0123"][1] == "lost 1 of 8 cards"
    assert re.fullmatch(r"cuda:3 at 0\.[56]\dx", outliers["node0157"][1])
    hosts = list(rows(html, "all"))
    assert len(hosts) == html.count("<span title=") == 160 and hosts[:2] == list(outliers)
    assert {int(host[4:]) % 5 for host in hosts[2:22]} == {4}
    assert html.split("<details>")[0].count("<figure>") == 1 and "<details open" not in html


@pytest.mark.parametrize("seed", range(5))
def test_two_equal_drivers_are_not_called_slower(tmp_path, seed):
    html = page(tmp_path, planted_fleet(20, FEW, seed, driver_speed=1))
    assert "<h1>HEALTHY" in html and "runs at" not in html and rows(html, "outliers") == {}


def test_each_kind_of_trouble_is_shown_however_common_another_is(tmp_path):
    odd = {n: node([1] * 4, status="crashed") for n in range(20)}
    odd.update({38: node([1, 1, 1]), 39: node([1, 0.5, 1, 1])})
    outliers = rows(page(tmp_path, fleet(40, odd)), "outliers")
    assert [cells for cells, _ in outliers.values()] == ["ffff"] * 3 + ["aaal", "asaa"]


def test_a_card_that_is_slow_on_a_slower_driver_still_stands_out(tmp_path):
    odd = {n: node([0.8] * 4, version="580") for n in range(8)}
    odd[3][2].speed = 0.5
    odd[5][1].case_speeds[FEW[0]] = 0.4
    outliers = rows(page(tmp_path, fleet(30, odd)), "outliers")
    assert {host: cells for host, (cells, _) in outliers.items()} == {"n03": "ccsc", "n05": "cscc"}


def test_a_card_that_a_host_had_before_is_lost_once(tmp_path):
    html = page(tmp_path, fleet(10, {}) + fleet(10, {4: node([1] * 3)}, day=1))
    assert rows(html, "outliers") == {"n04": ("aaal", "lost 1 of 4 cards")}


def test_against_a_baseline_a_whole_fleet_can_be_slower_and_a_host_missing(tmp_path):
    before = write(tmp_path / "before.csv", fleet(10, {}))
    later = fleet(9, {n: node([0.8] * 4, version="580") for n in range(9)}, day=1)
    html = page(tmp_path, later, "--baseline", before)
    ratio = re.search(r"Driver 580 runs at ([\d.]+)x the earlier speed", html)[1]
    assert float(ratio) == pytest.approx(0.8, abs=0.015) and "own past</text>" in html
    assert rows(html, "outliers") == {"n09": ("l", "it has no run")}


def test_different_machines_open_side_by_side(tmp_path):
    html = page(tmp_path, fleet(2, {1: node([2], name="B200")}))
    titles = re.findall(r"<h2>(.*?)</h2>", html.split("<details>")[0])
    assert titles == ["Side by side", "Speed against size", "All hosts, the worst first"]
    assert html.count('<td class="best">') == len(FEW)


@pytest.mark.slow
def test_2000_hosts_give_a_page_under_3_mb(tmp_path):
    html = page(tmp_path, planted_fleet(2000, FEW[:2]))
    assert len(html.encode()) < 3e6 and len(rows(html, "all")) == 2000
    assert list(rows(html, "outliers")) == ["node0123", "node0157"]


def test_a_driver_is_not_blamed_while_one_of_its_few_hosts_is_fast(tmp_path):
    odd = {n: node([speed] * 4, version="580") for n, speed in enumerate([1, 0.4, 0.4])}
    html = page(tmp_path, fleet(15, odd))
    assert "runs at" not in html and set(rows(html, "outliers")) == {"n01", "n02"}


def test_hosts_on_a_slower_driver_come_before_stale_ones(tmp_path):
    odd = {n: node([0.4] * 4, version="580") for n in (17, 18, 19)}
    html = page(tmp_path, fleet(6, {}) + fleet(20, odd, day=30)[6:])
    assert set(list(rows(html, "all"))[:3]) == {"n17", "n18", "n19"}
    assert re.search(r"<summary>n1[789] in detail", html)


def test_a_collapse_of_one_case_ranks_by_that_case(tmp_path):
    odd = {2: node([1, 0.75, 1, 1]), 7: node([1] * 4)}
    odd[7][3].case_speeds[FEW[0]] = 0.05
    outliers = rows(page(tmp_path, fleet(12, odd)), "outliers")
    assert list(outliers) == ["n07", "n02"] and outliers["n07"][1] == "cuda:3 at 0.05x on a case"


def test_cards_that_a_host_itself_has_missed_are_not_counted_as_one(tmp_path):
    def host(name):
        return Results().as_gpu().set(host=name)

    missed = host("b").drop(record="result").set(record="finding", findings="card-missing")
    words = {"subject": "H100", "summary": "it has lost 7 GPUs", "claim": "present"}
    missed.set(None, {**words, "inconclusive": True}, severity="warn")
    file = host("a").add(host("b")).add(missed).write(tmp_path / "all.csv")
    html = flopcheck("report", file, "-o", "-").stdout
    assert rows(html, "outliers") == {"b": ("al", "it has lost 7 GPUs")}
