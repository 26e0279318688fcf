"""What the page says. tests/integrations has it in a browser."""

import re

from generated_runs import CASES, Device, Generator, write
from harness import flopcheck
from results_files import MEASURED


def page(*arguments):
    done = flopcheck("report", *arguments, "-o", "-")
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def headings(html):
    return re.findall(r"<h[12]>(.*?)</h", html)


def test_a_stored_run():
    verdict, *sections = headings(page(MEASURED))
    assert (verdict, sections) == ("HEALTHY: 2 devices verified.", ["Side by side", "Throughput"])


def test_a_regression_comes_first_and_its_driver_is_marked(tmp_path):
    made = Generator(cases=CASES[1:4])
    devices = [Device()] * 8 + [Device(version="580.65", speed=0.8)]
    runs = [made.run("node", day, [device]) for day, device in enumerate(devices)]
    html = page(write(tmp_path / "log.csv", runs))
    verdict, *sections = headings(html)
    assert verdict == "FAULT: regression. Why: cuda:nvidia:GPU-0 is slower than its baseline."
    assert sections == ["Throughput", "Before and after", "History"]
    assert html.index("[regression]") < html.index("<figure")
    assert html.count('class="marker"') == 1 and "driver 570.10 -&gt; 580.65" in html


def test_a_fleet_shows_its_worst_host_first(tmp_path):
    made = Generator(cases=CASES[1:4])
    runs = [made.run(f"n{n}", 0, [Device(speed=0.5 if n == 7 else 1)]) for n in range(9)]
    file = write(tmp_path / "all.csv", runs)
    verdict, *sections = headings(page(file))
    assert verdict.startswith("FAULT: slower-than-like. Why: n7: ")
    assert sections[:2] == ["Hardware groups", "n7: Throughput"]
    assert headings(page(file, "--host", "n2")) == ["HEALTHY: 1 device verified.", "Throughput"]


def across_an_upgrade(tmp_path, days_since, speed):
    made = Generator(cases=CASES[1:4])
    devices = [Device()] * 2 + [Device(version="580.65", speed=speed)] * days_since
    runs = [made.run("node", day, [device]) for day, device in enumerate(devices)]
    return write(tmp_path / "log.csv", runs)


def test_it_compares_across_the_last_driver_change_unless_told_otherwise(tmp_path):
    log = across_an_upgrade(tmp_path, 2, 0.7)
    html = page(log)
    assert headings(html)[0].startswith("FAULT: regression.")
    assert "history too short" in html and "no change of speed" not in html
    assert headings(page(log, "--before", "2021-01-03"))[0].startswith("HEALTHY")
    done = flopcheck("report", log, "--before", "1999", "-o", "-")
    assert done.returncode == 2 and "matches --before '1999'" in done.stderr


def test_before_needs_one_host(tmp_path):
    made = Generator(cases=CASES[1:4])
    runs = [made.run(host, day, [Device()]) for host in ("a", "b") for day in (0, 1)]
    done = flopcheck("report", write(tmp_path / "log.csv", runs), "--before", "2021", "-o", "-")
    assert done.returncode == 2 and "--before needs --host" in done.stderr


def test_a_loss_from_weeks_ago_is_a_doubt(tmp_path):
    html = page(across_an_upgrade(tmp_path, 20, 0.7))
    assert headings(html)[0].startswith("INCONCLUSIVE") and "[regression]" in html


def test_a_long_history_may_say_that_a_driver_changed_nothing(tmp_path):
    made = Generator(cases=CASES[1:4])
    devices = [Device()] * 8 + [Device(version="580.65")] * 8
    runs = [made.run("node", day, [device]) for day, device in enumerate(devices)]
    html = page(write(tmp_path / "log.csv", runs))
    assert "no change of speed" in html and "history too short" not in html
