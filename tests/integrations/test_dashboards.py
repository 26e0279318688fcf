"""The exports, read by the real programs."""

import json
import socket
import subprocess
import sys
import urllib.parse
import urllib.request
from contextlib import ExitStack

import pytest
from generated_runs import Device, Generator, cpu, write
from harness import BRIEF, BRIEF_CPU, SOURCE, fake_gpu, flopcheck, read_csv, wait_until
from tools import INTEGRATIONS, run

RULES = INTEGRATIONS / "prometheus/alerts.yml"
NASTY = 'H100 "x"\n\\ {a="b"} <i>&'


@pytest.fixture
def results(tmp_path):
    """A card crashes on one host and vanishes from another. Two more hosts are this machine's
    CPU, and the test driver's card with its power brake on."""
    made = Generator()
    runs = [made.run(host, 0, [cpu(), Device(name=NASTY)]) for host in ("crashed", "gone")]
    runs += [made.run("crashed", 1, [cpu(), Device(name=NASTY, status="crashed")])]
    file = write(tmp_path / "results.csv", [*runs, made.run("gone", 1, [cpu()])])
    assert flopcheck(*BRIEF_CPU, "--host=real", "--csv", file, "--append").returncode == 0
    braked = fake_gpu("nvml", brake=1, loaded_mhz=1500)
    options = ["--backend=cuda", "--host=braked", "--csv", file, "--append"]
    assert flopcheck(*BRIEF, *options, env=braked).returncode == 3
    return file


def export(file, form, name):
    assert flopcheck("export", file, "--to", form, "-o", file.parent / name).returncode == 0
    return file.parent / name


def free_address():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return "127.0.0.1:%d" % listener.getsockname()[1]


@pytest.fixture
def query(tmp_path, results):
    export(results, "prometheus", "flopcheck.prom")
    exporter, server = free_address(), free_address()
    config = {
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "rule_files": [str(RULES)],
        "scrape_configs": [{"job_name": "node", "static_configs": [{"targets": [exporter]}]}],
    }
    (tmp_path / "prometheus.yml").write_text(json.dumps(config))
    commands = [
        ["prometheus-node-exporter", f"--web.listen-address={exporter}"]
        + ["--collector.disable-defaults", "--collector.textfile"]
        + [f"--collector.textfile.directory={tmp_path}"],
        ["prometheus", f"--web.listen-address={server}", f"--storage.tsdb.path={tmp_path}/data"]
        + [f"--config.file={tmp_path}/prometheus.yml"],
    ]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def ask(expression):
        address = f"http://{server}/api/v1/query?" + urllib.parse.urlencode({"query": expression})
        return json.load(direct.open(address, timeout=10))["data"]["result"]

    def has_evaluated():
        try:
            return ask('ALERTS{alertname="FlopcheckSilent"}')
        except OSError:
            return False

    with ExitStack() as stack:
        for command in commands:
            stack.callback(stack.enter_context(subprocess.Popen(command)).kill)
        wait_until(has_evaluated)
        yield ask


def test_prometheus_scrapes_alerts_and_answers_every_dashboard_query(query, results):
    assert query("node_textfile_scrape_error")[0]["value"][1] == "0"
    measured = next(row for row in read_csv(results) if row["host"] == "real")
    scraped = query('flopcheck_flops{host="real"}')[0]["value"][1]
    assert float(scraped) == pytest.approx(1e9 * float(measured["value"]), rel=1e-4)
    assert NASTY in {one["metric"]["name"] for one in query("flopcheck_device_info")}
    faults = [one["metric"] for one in query('ALERTS{alertname="FlopcheckFault"}')]
    assert {(one["host"], one["code"]) for one in faults} == {
        ("crashed", "now-failing"),
        ("gone", "device-vanished"),
    }

    dashboard = json.loads((INTEGRATIONS / "prometheus/grafana-dashboard.json").read_text())
    answers = {}
    for panel in [*dashboard["panels"], *dashboard["annotations"]["list"]]:
        for target in panel.get("targets", [panel]):
            found = query(target["expr"].replace("$host", ".*").replace("$case", ".*"))
            assert found, target["expr"]
            answers[panel.get("title")] = found[0]["value"][1]
    assert answers["Hosts with a fault"] == answers["Faulty or vanished devices"] == "2"
    for variable in dashboard["templating"]["list"][1:]:
        metric, label = variable["query"].removeprefix("label_values(")[:-1].split(", ")
        assert label in query(metric)[0]["metric"]


def test_promtool_accepts_the_metrics_and_the_rules(results):
    run("promtool", "check", "metrics", input=export(results, "prometheus", "a.prom").read_text())
    run("promtool", "check", "rules", RULES)
    run("promtool", "test", "rules", SOURCE / "tests/integrations/alerts_test.yml")


def test_compare_py_sees_a_slowdown_and_a_crash(tmp_path):
    made, files = Generator(noise=0.002), []
    for name, second in ("before", Device("b")), ("after", Device("b", status="crashed")):
        first = Device("a", version=name, speed=1 if name == "before" else 0.8)
        file = write(tmp_path / f"{name}.csv", [made.run("node", 0, [first, second])])
        files.append(export(file, "google-benchmark", f"{name}.json"))
    compare = [sys.executable, "-B", "/usr/share/benchmark/compare.py", "--no-color"]
    run(*compare, "-d", tmp_path / "diff.json", "benchmarks", *files)
    diff = {one["name"]: one for one in json.loads((tmp_path / "diff.json").read_text())}
    slower, crashed = (diff[f"node/cuda:nvidia:{id}/gemm:256x256x256/portable"] for id in "ab")
    assert slower["measurements"][0]["time"] == pytest.approx(0.25, abs=0.02)
    assert slower["utest"]["time_pvalue"] < 0.05 and crashed["measurements"][0]["time"] > 1000


def test_junitparser_counts_what_the_suites_claim(results):
    import junitparser

    failed = {}
    for suite in junitparser.JUnitXml.fromfile(str(export(results, "junit", "junit.xml"))):
        claimed = (suite.tests, suite.failures, suite.skipped)
        suite.update_statistics()
        assert claimed == (suite.tests, suite.failures, suite.skipped)
        failed[suite.name] = suite.failures
    counts = {"braked": 0, "crashed": 16, "gone": 16, "real": 0}
    assert failed == {f"{host}/flopcheck": count for host, count in counts.items()}


def test_sqlite_loads_the_csv_unchanged(results):
    select = "select *, json_valid(extra) as valid from results"
    load = f".import --csv {results} results"
    rows = json.loads(run("sqlite3", "-json", ":memory:", load, select))
    assert rows == [{**row, "valid": 1} for row in read_csv(results)]
