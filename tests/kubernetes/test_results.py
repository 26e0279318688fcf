"""What reaches the fleet's job, a report and Prometheus."""

import json
import subprocess
import urllib.parse

from cluster import CHART
from harness import SOURCE, flopcheck, read_csv

PROMETHEUS = SOURCE / "integrations/prometheus"


def test_the_fleets_job_names_the_slow_node_and_gather_feeds_a_report(cluster, n2, tmp_path):
    # It has been slow from the start, so that its own baseline shows nothing.
    assert n2.check("baseline", gflops=1)[0] == "True"
    kubectl = ["kubectl", "-n", "flopcheck"]
    cluster.run(*kubectl, "create", "job", "now", "--from=cronjob/flopcheck-fleet")
    cluster.run(*kubectl, "wait", "--for=condition=Failed", "job/now", "--timeout=100s")
    assert "n2: cuda:0 " in cluster.run(*kubectl, "logs", "job/now")
    events = cluster.api("namespaces/flopcheck/events?fieldSelector=reason=FlopcheckFleet")
    assert events["items"][0]["message"].endswith(". slow: n2")

    cluster.run(CHART.parent / "gather", "all nodes", cwd=tmp_path)
    folder = tmp_path / "all nodes"
    assert (folder / "hosts.txt").read_text() == "n1\nn2\n"
    assert read_csv(folder / "latest/n2.csv")[0]["host"] == "n2"
    page = flopcheck("report", folder / "latest", "--baseline", folder / "baseline", "-o", "-")
    assert page.returncode == 0 and "n2" in page.stdout and "slower-than-like" in page.stdout
    again = subprocess.run([CHART.parent / "gather", folder], capture_output=True, text=True)
    assert again.returncode == 2 and "is not empty" in again.stderr
    assert n2.check("baseline")[0] == "True"


def test_prometheus_finds_every_node_and_a_new_pod_raises_no_alert(cluster, n1, tmp_path):
    pod = "__meta_kubernetes_pod_"
    discovery = {"role": "pod", "api_server": "https://10.96.0.1", "bearer_token": cluster.token}
    discovery["tls_config"] = {"ca_file": str(cluster.state / "api.crt")}
    # As the usual configuration does, it gives each series the pod's name and labels.
    relabel = [
        {
            "source_labels": [pod + "annotation_prometheus_io_scrape"],
            "regex": "true",
            "action": "keep",
        },
        {"source_labels": [pod + "name"], "target_label": "pod"},
        {"regex": pod + "label_(.+)", "action": "labelmap"},
    ]
    job = {"job_name": "pods", "kubernetes_sd_configs": [discovery], "relabel_configs": relabel}
    config = {
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "scrape_configs": [job],
    }
    config["rule_files"] = [str(PROMETHEUS / "alerts.yml")]
    (tmp_path / "prometheus.yml").write_text(json.dumps(config))

    def query(expression):
        address = "http://127.0.0.1:9090/api/v1/query?" + urllib.parse.urlencode(
            {"query": expression}
        )
        try:
            return [
                one["metric"] for one in json.load(cluster.opener.open(address))["data"]["result"]
            ]
        except OSError:
            return []

    def pods():
        return {one["host"]: one["pod"] for one in query("flopcheck_exit_code")}

    command = ["prometheus", "--web.listen-address=127.0.0.1:9090", "--config.file=prometheus.yml"]
    with subprocess.Popen(command, cwd=tmp_path, env=cluster.env) as server:
        try:
            cluster.wait(lambda: len(query("flopcheck_device_healthy == 1")) == 4)
            old = pods()
            assert sorted(old) == ["n1", "n2"]
            cluster.run("kubectl", "-n", "flopcheck", "delete", "pod", old["n2"])
            assert n1.check(gflops=1)[0] == "False"
            cluster.wait(lambda: pods().get("n2", old["n2"]) != old["n2"])
            cluster.wait(lambda: len(query("flopcheck_exit_code")) == 2 and query("ALERTS"))
            alerts = {
                (one["alertname"], one["host"]) for one in query('ALERTS{alertstate="firing"}')
            }
            assert alerts == {("FlopcheckFault", "n1")}
            dashboard = json.loads((PROMETHEUS / "grafana-dashboard.json").read_text())
            # One probe has no bandwidth, latency or speed index.
            for panel in dashboard["panels"]:
                expression = (
                    panel["targets"][0]["expr"].replace("$host", ".*").replace("$case", ".*")
                )
                assert query(expression) or any(
                    map(expression.count, ("bandwidth", "latency", "usual"))
                )
        finally:
            server.kill()
    assert n1.check()[0] == "True"


def test_gather_reads_a_long_list_and_names_a_damaged_file(cluster, n1, tmp_path):
    maps = "namespaces/flopcheck/configmaps"
    whole = cluster.api(f"{maps}/flopcheck-n1")["binaryData"]
    for number in range(60):
        metadata = {"name": f"flopcheck-m{number}", "labels": {"flopcheck/results": "made-up"}}
        data = {**whole, "last.csv.gz": "AAAA"} if number == 7 else whole
        cluster.api(maps, "POST", {"metadata": metadata, "binaryData": data})
    command = [CHART.parent / "gather", tmp_path]
    done = subprocess.run(command, env=cluster.env, capture_output=True, text=True)
    cluster.api(f"{maps}?labelSelector=flopcheck/results=made-up", "DELETE")
    assert done.returncode == 0 and "latest/m7.csv is damaged" in done.stderr
    assert len(list(tmp_path.glob("baseline/*.csv"))) == 62
    assert (tmp_path / "latest/m59.csv").read_bytes().decode() == n1.stored("last")
    assert "file-unreadable" in flopcheck("fleet", tmp_path / "latest").stdout
    elsewhere = subprocess.run(
        [command[0], tmp_path / "b", "default"], env=cluster.env, capture_output=True
    )
    assert elsewhere.returncode == 2 and b"no node has results" in elsewhere.stderr
