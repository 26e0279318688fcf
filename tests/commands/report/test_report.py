"""What the page says. tests/integrations has it in a browser."""

import re

from generated_runs import CASES, Device, Generator, write
from harness import flopcheck
from results_files import CPU, MEASURED, Results


def page(*arguments):
    done = flopcheck("report", *arguments, "-o", "-")
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def headings(html):
    return re.findall(r"<h[12]>(.*?)</h", html)


def test_a_stored_run():
    verdict, *sections = headings(page(MEASURED))
    assert verdict == "HEALTHY: 2 devices verified."
    assert sections == ["Side by side", "One device under each backend", "Throughput"]


def test_a_regression_comes_first_and_its_driver_is_marked(tmp_path):
    made = Generator(cases=CASES[1:4])
    devices = [Device()] * 8 + [Device(version="580.65", speed=0.8)]
    runs = [made.run("node", day, [device]) for day, device in enumerate(devices)]
    html = page(write(tmp_path / "log.csv", runs))
    verdict, *sections = headings(html)
    assert verdict == "FAULT: regression. Why: cuda:nvidia:GPU-0 is slower than its baseline."
    assert sections[:3] == ["Before and after", "History", "Side by side"]
    assert html.index("[regression]") < html.index("<figure")
    assert html.count('class="marker"') == 1 and "driver 570.10 -&gt; 580.65" in html


def test_a_fleet_shows_its_worst_host_first(tmp_path):
    made = Generator(cases=CASES[1:4])
    runs = [made.run(f"n{n}", 0, [Device(speed=0.5 if n == 7 else 1)]) for n in range(9)]
    file = write(tmp_path / "all.csv", runs)
    verdict, *sections = headings(page(file))
    assert verdict.startswith("FAULT: slower-than-like. Why: n7: ")
    assert sections[:2] == ["Hosts by cards", "Speed by driver version"]
    assert re.findall(r"<summary>(\w+) in detail", page(file))[0] == "n7"
    own = headings(page(file, "--host", "n2"))
    assert own[:2] == ["HEALTHY: 1 device verified.", "Side by side"]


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


def test_a_sweep_is_plotted_up_to_its_largest_size(tmp_path):
    made = Generator(cases=[f"gemm:{size}x{size}x{size}" for size in range(8, 308)])
    html = page(write(tmp_path / "log.csv", [made.run("node", 0, [Device()])]))
    assert "<title>gemm:307x307x307: " in html and "60 of 300 cases" in html


def test_a_card_is_drawn_under_each_of_its_backends(tmp_path):
    cards = Results().as_gpu().set({"backend": "cuda"}, pci_address="0000:3b:00.0")
    under_opencl = Results().drop(device_id=CPU).drop(record="run").speed(0.5)
    under_opencl.set(
        device_id="opencl:nvidia:3b", driver="nvidia", device_name="H100", device_type="gpu"
    ).set(runs_on="device", pci_address="0000:3b:00.0")
    html = page(cards.add(under_opencl).write(tmp_path / "log.csv"))
    (figure,) = re.findall("<figure>.*", html.split("One device under")[1].split("</section>")[0])
    assert "<figcaption>H100" in figure and figure.count("<li>") == 2
    assert set(re.findall(r'class="mark" x="([\d.]+)%', figure)) == {"50.0", "100.0"}


def test_a_burn_has_all_its_cards_in_each_chart(tmp_path):
    log = Results().drop(record="result")
    for index in range(8):
        points = [{"time_s": n, "gflops": 100, "temperature_c": 60 + index} for n in range(1, 9)]
        points[4]["wrong_launches"] = int(index == 5)
        card = Results().as_gpu(f"GPU-{index}").drop(device_id=CPU).drop(record="run")
        log.add(card.set(None, {"handle": f"cuda:{index}", "burn": {"points": points}}))
    html = page(log.set(suite="burn").write(tmp_path / "burn.csv"))
    figures = re.findall("<figure>.*", html.split("<h2>Burn")[1].split("</section>")[0])
    assert [figure.count("<polyline") for figure in figures] == [8, 8]
    legend = re.findall(r'<li><svg.*? d="(.*?)".*?</svg>(.*?)</li>', figures[0])
    assert len({shape for shape, _ in legend}) == 8 and legend[5][1] == "cuda:5 (wrong answers)"
