"""The image, the chart's values, what its pods may do, and the documented init container."""

import json
import os
import re
import subprocess

import pytest
from cluster import CHART, SAFE, TOOLS, Refused, is_ready
from harness import SOURCE, flopcheck


def template(*settings):
    options = [f"--set={one}" for one in settings]
    command = [TOOLS / "helm", "template", CHART, "--kube-version=1.34", *options]
    return subprocess.run(command, capture_output=True, text=True)


def test_another_tool_reads_the_image(image):
    assert os.path.getsize(image) < 100e6
    config = json.loads(
        subprocess.check_output(["skopeo", "inspect", "--config", f"oci-archive:{image}"])
    )["config"]
    assert config["User"] == "65532:65532" and config["Entrypoint"] == ["flopcheck"]
    names = {line.split("=")[0] for line in config["Env"]}
    assert "NVIDIA_DRIVER_CAPABILITIES" in names and "NVIDIA_VISIBLE_DEVICES" not in names


def test_the_chart_has_the_programs_version():
    version = flopcheck("--version").stdout.split()[1]
    assert f"\nversion: {version}\nappVersion: {version}\n" in (CHART / "Chart.yaml").read_text()


@pytest.mark.parametrize(
    "setting, named",
    [
        ("takeOut.mode=drain", "mode"),
        ("takeOut.maxNodes=-1", "maxNodes"),
        ("takeout.mode=taint", "takeout"),
        ("check.everyHours=0", "everyHours"),
        ("check.everyHours=100", "staleAfterHours"),
        ("gate=no", "gate"),
        ("pools.amd.resource=amd.com/gpu", "backend"),
    ],
)
def test_a_wrong_value_is_named(setting, named):
    done = template(setting)
    assert done.returncode != 0 and named in done.stderr


def test_a_pool_can_be_added_and_the_gate_turned_off():
    pool = ["resource=amd.com/gpu", "backend=opencl", "counts={8}", "image=rocm:1", "groups={44}"]
    text = template(*(f"pools.amd.{one}" for one in pool), "pools.nvidia=null", "gate=false").stdout
    assert re.findall(r"name: (flopcheck-check\S+)", text) == ["flopcheck-check-amd-8"]
    assert '{"amd.com/gpu":8}' in text and 'image: "rocm:1"' in text
    assert "supplementalGroups: [44]" in text
    assert "app: nvidia-operator-validator" not in text


def test_a_pod_may_change_only_what_is_its_own(cluster, n1, n2):
    (pod,) = cluster.pods("agent", "n1")
    bound = {"kind": "Pod", "apiVersion": "v1", "name": pod["metadata"]["name"]}
    path = "namespaces/flopcheck/serviceaccounts/flopcheck/token"
    token = cluster.api(path, "POST", {"spec": {"boundObjectRef": bound}})["status"]["token"]
    label = {"metadata": {"labels": {"flopcheck/tried": "1"}}}
    maps = "namespaces/flopcheck/configmaps"
    for path in ("nodes/n1", "nodes/n1/status", f"{maps}/flopcheck-n1"):
        cluster.api(path + "?dryRun=All", "PATCH", label, token)
    event = {"metadata": {"name": "x"}, "involvedObject": {"kind": "Node", "name": "n2"}}
    for method, path, body in [
        ("PATCH", "nodes/n2", label),
        ("PATCH", "nodes/n2/status", label),
        ("PATCH", f"{maps}/flopcheck-n2", label),
        ("POST", maps, {"metadata": {"name": "flopcheck-n3"}}),
        ("POST", "namespaces/default/events", event),
        ("PATCH", "nodes/n1", {"metadata": {"labels": {"role": "secrets"}}}),
        ("PATCH", "nodes/n1", {"metadata": {"labels": {"kubernetes.io/os": None}}}),
        ("PATCH", "nodes/n1", {"spec": {"taints": [{"key": "x", "effect": "NoExecute"}]}}),
        ("PATCH", "nodes/n1/status", {"status": {"capacity": {"cpu": "99"}}}),
        (
            "PATCH",
            "nodes/n1/status",
            {"status": {"conditions": [{"type": "Ready", "status": "False"}]}},
        ),
    ]:
        with pytest.raises(Refused, match="flopcheck may change only"):
            cluster.api(path + "?dryRun=All", method, body, token)
    with pytest.raises(Refused, match="forbidden"):
        cluster.api("namespaces/flopcheck/secrets", token=token)


def test_the_documented_init_container_keeps_a_job_from_a_broken_node(cluster, n1, n2):
    (text,) = re.findall(
        r"```yaml\n(initContainers:.*?)```", (SOURCE / "docs/kubernetes.md").read_text(), re.S
    )
    text = text.replace("REGISTRY", "localhost").replace(": 8", ": 2").replace("gpu:8", "gpu:2")
    text = text.replace("--suite=quick", "--suite=quick, --case=fma:16")
    n1.start_endless_check()
    n2.set_driver(fail="cuInit=803")
    for node in (n1, n2):
        spec = {**SAFE, "restartPolicy": "Never"}
        spec["nodeSelector"] = {"kubernetes.io/hostname": node.name}
        spec["containers"] = [{"name": "job", "image": "localhost/pause:1"}]
        lines = [f"{key}: {json.dumps(value)}" for key, value in spec.items()] + text.splitlines()
        pod = (
            f"apiVersion: v1\nkind: Pod\nmetadata: {{name: {node.name}}}\nspec:\n  "
            + "\n  ".join(lines)
        )
        cluster.run("kubectl", "create", "-f", "-", input=pod)
    cluster.wait(lambda: is_ready(cluster.job("n1")))
    cluster.wait(lambda: cluster.job("n2")["status"]["phase"] == "Failed")
    ending = cluster.job("n2")["status"]["initContainerStatuses"][0]["state"]["terminated"]
    assert ending["exitCode"] == 1 and "803" in ending["message"]
    n2.set_driver()
