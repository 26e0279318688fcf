"""The page in headless Chromium, inside a frame that is as large as a phone or a laptop."""

import html
import json
import re

import pytest
from generated_runs import Device, Generator, cpu, node, planted_fleet, write
from harness import flopcheck
from tools import run

NASTY = '</title></text>"><img src=x onerror="alert(1)"><script>alert(1)</script>' + "W" * 90
PHONE, LAPTOP = (360, 640), (1366, 650)

# The page allows no script of its own, so the frame's parent inspects it.
INSPECT = """<iframe src="report.html" style="width: %dpx; height: %dpx; border: 0" onload="
  const page = this.contentDocument, all = (query) => [...page.querySelectorAll(query)];
  const box = (element) => element.getBoundingClientRect();
  const meet = (a, b) => a.left < b.right && b.left < a.right && a.top + 2 < b.bottom
    && b.top + 2 < a.bottom;
  const inSight = all('header p, .outliers tr, .overview svg text, .hosts .odd')
    .filter(one => box(one).height > 0 && box(one).bottom <= this.clientHeight)
    .map(one => one.title || one.textContent);
  all('details').forEach(one => one.open = true);
  const texts = all('svg text'), style = this.contentWindow.getComputedStyle(page.body);
  document.body.textContent = JSON.stringify({
    inSight, overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
    outside: texts.filter(one => box(one).left < 0).map(one => one.textContent),
    overlaps: texts.filter(a => texts.some(b => a != b && meet(box(a), box(b))))
      .map(one => one.textContent),
    foreign: all('script, img, link, iframe, [src], [href], [onerror]').length,
    unlabelled: all('figure').filter(one => !one.querySelector('.axis')).length,
    headings: all('h2').map(one => one.textContent),
    text: page.body.textContent, background: style.backgroundColor})"></iframe>"""


def inspected(folder, runs, size, dark):
    """What the browser shows of these runs' page, which must fit and have nothing foreign."""
    file = write(folder / "log.csv", runs)
    assert flopcheck("report", file, "-o", folder / "report.html").returncode == 0
    (folder / "frame.html").write_text(INSPECT % size)
    options = ["--headless", "--no-sandbox", "--allow-file-access-from-files", "--dump-dom"]
    options += [f"--user-data-dir={folder}/profile", "--window-size=1400,900", "--hide-scrollbars"]
    options += [f"--blink-settings=preferredColorScheme={int(not dark)}"]
    # With no network at all.
    browser = ["unshare", "--net", "chromium", *options]
    dom = run(*browser, folder / "frame.html", env={"HOME": folder})
    seen = json.loads(html.unescape(re.search("<body>(.*)</body>", dom, re.DOTALL)[1]))
    assert not seen["overflows"] and seen["outside"] == seen["overlaps"] == []
    assert seen["foreign"] == seen["unlabelled"] == 0
    assert seen["background"] == ("rgb(20, 23, 26)" if dark else "rgb(255, 255, 255)")
    return seen


@pytest.mark.parametrize("size, dark", [(PHONE, True), (LAPTOP, False)])
def test_the_page_fits_and_names_stay_text(tmp_path, size, dark):
    made = Generator()
    card = [Device(name=NASTY, version=f"5{day // 9}0.65.06") for day in range(30)]
    card[-1].speed, card[-1].handle = 0.7, NASTY
    runs = [made.run(NASTY, day, [cpu(), card[day]]) for day in range(30)]
    runs += [made.run("other", 29, [cpu(), card[0]])]
    runs += [made.run("third", 29, node([1, 1], name=NASTY, version=NASTY))]
    seen = inspected(tmp_path, runs, size, dark)
    of_hosts = {"Throughput", "Roofline", "Before and after", "History"}
    of_fleet = {"Hosts by cards", "Speed by driver version", "All hosts, the worst first"}
    assert set(seen["headings"]) == {"Side by side", "Speed against size", *of_hosts, *of_fleet}
    assert NASTY in seen["text"]


@pytest.mark.parametrize("dark", [False, True])
@pytest.mark.parametrize("size", [PHONE, LAPTOP])
def test_the_first_screen_of_200_hosts_shows_what_was_planted(tmp_path, size, dark):
    shown = inspected(tmp_path, planted_fleet(200), size, dark)["inSight"]
    assert {"node0123lost 1 of 8 cards", "node0123", "node0157"} <= set(shown)
    assert any(re.fullmatch(r"node0157cuda:3 at 0\.[56]\dx", words) for words in shown)
    assert any(words.startswith("Driver 580.65.06 runs at 0.88x") for words in shown)
    assert {"580.65.06, 40 hosts", "570.124.06, 160 hosts"} <= set(shown)
