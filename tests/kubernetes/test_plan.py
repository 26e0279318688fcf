"""What the agent decides about a node, in the cases that would take a cluster long to reach."""

import json
import re
import subprocess
import time

import pytest
from cluster import CHART, GPU, TOOLS
from gpu_operator import STARTED, STATE

SETUP = "boot 1, driver 580, GPUs 8 of 8"
ON_TIME, DUE = None, "true"


@pytest.fixture(scope="module")
def settings():
    text = subprocess.check_output(
        [TOOLS / "helm", "template", CHART, "--kube-version=1.34"], text=True
    )
    return json.loads(re.search(r"name: SETTINGS, value: (.*)}", text)[1]).replace("$$", "$")


def ago(minutes):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - 60 * minutes))


def node(reason="Healthy", minutes=1, since=1, gpus=8, boot="1", labels=None):
    status = {"Healthy": "True", "Fault": "False", "NotCleared": "False"}.get(reason, "Unknown")
    condition = {"type": "FlopcheckHealthy", "status": status, "reason": reason}
    condition.update(lastHeartbeatTime=minutes, lastTransitionTime=since)
    own = {"flopcheck/pool": "nvidia", "flopcheck/gpus": "8"}
    return {
        "metadata": {
            "labels": {**own, **(labels or {})},
            "annotations": {"flopcheck/setup": SETUP},
        },
        "status": {
            "capacity": {GPU: str(gpus)},
            "allocatable": {GPU: str(gpus)},
            "conditions": [condition],
            "nodeInfo": {"bootID": boot},
        },
    }


@pytest.fixture
def plan(settings):
    def decide(node, new_driver=False, without_gpus=0):
        # The tables are made long before a test runs.
        for condition in node["status"].get("conditions", []):
            for name in ("lastHeartbeatTime", "lastTransitionTime"):
                condition[name] = ago(condition[name])
        scripts = CHART.parent / "scripts"
        command = ["jq", "-L", scripts, "-f", scripts / "plan.jq", "--arg", "modules", "580"]
        command += ["--arg", "start_error", "", "--argjson", "new_driver", json.dumps(new_driver)]
        command += ["--argjson", "without_gpus", str(without_gpus)]
        text = subprocess.check_output(
            command, input=json.dumps(node).encode(), env={"SETTINGS": settings}
        )
        plan = json.loads(text)
        patch = plan["patch"] or {"metadata": {}, "status": {}}
        return {
            "ready": plan["ready"],
            "reason": patch["status"].get("conditions", [{}])[0].get("reason"),
            **patch["metadata"].get("labels", {}),
            **patch["metadata"].get("annotations", {}),
        }

    return decide


@pytest.mark.parametrize(
    "state, due, reason",
    [
        (node(minutes=23 * 60), ON_TIME, None),
        (node(minutes=25 * 60), DUE, None),
        (node(minutes=73 * 60), DUE, "Stale"),
        (node(boot="2"), DUE, "Changed"),
        (node(gpus=7), DUE, "Changed"),
        (node(gpus=32), DUE, "NoPool"),
        (node(labels={"nvidia.com/gpu.product": "H100-SHARED"}), DUE, "Changed"),
        (node("Inconclusive", minutes=9), ON_TIME, None),
        (node("Inconclusive", minutes=11, since=9999), DUE, None),
        (node("NotCleared", minutes=11, since=9999), DUE, None),
        # A fault waits as long as it had lasted, and neither age nor a reboot ends it.
        (node("Fault", minutes=11, since=11), DUE, None),
        (node("Fault", minutes=50, since=110), ON_TIME, None),
        (node("Fault", minutes=25 * 60, since=99999), DUE, None),
        (node("Fault", minutes=9999, since=9999, boot="2"), DUE, None),
    ],
)
def test_when_a_check_is_due_and_a_pass_ends(plan, state, due, reason):
    decided = plan(state)
    assert (decided.get("flopcheck/due"), decided["reason"], decided["ready"]) == (
        due,
        reason,
        True,
    )


def test_a_burn_that_was_asked_for_stays(plan):
    assert "flopcheck/due" not in plan(node(boot="2", labels={"flopcheck/due": "burn"}))


def test_a_wish_for_a_baseline_does_not_outlast_the_driver(plan):
    labels = {"flopcheck/due": "baseline", STATE: "pod-restart-required"}
    assert plan(node(labels=labels))["flopcheck/due"] == "true"
    assert "flopcheck/due" not in plan(node(labels={**labels, STATE: "validation-required"}))


@pytest.mark.parametrize(
    "state, labels, ready",
    [
        ({"gpus": 32}, {}, False),
        ({"gpus": 32}, {"nvidia.com/gpu.product": "H100-SHARED"}, True),
        ({"reason": "PodFails"}, {}, False),
        ({"reason": "PodFails"}, {"nvidia.com/gpu.product": "H100-SHARED"}, True),
        ({"reason": "Fault"}, {"nvidia.com/gpu.product": "H100-SHARED"}, False),
        ({"reason": "Fault"}, {"flopcheck/skip": "true"}, True),
    ],
)
def test_a_node_that_no_driver_could_make_pass_is_not_held(plan, state, labels, ready):
    assert plan(node(**state, labels={**labels, STATE: "validation-required"}))["ready"] == ready


def test_a_device_plugin_may_restart_but_not_stay_away(plan):
    assert plan(node(gpus=0), without_gpus=30) == {"ready": True, "reason": None}
    assert plan(node(gpus=0), without_gpus=601) == {
        "ready": True,
        "reason": "NoGpus",
        "flopcheck/pool": None,
    }


def test_a_node_that_never_offered_its_gpus_says_so_and_one_without_any_is_left_alone(plan):
    bare = {"metadata": {"labels": {}}, "status": {"capacity": {"cpu": "4"}}}
    assert plan(bare, without_gpus=601) == {"ready": True, "reason": None}
    bare["metadata"]["labels"] = {"nvidia.com/gpu.present": "true"}
    assert plan(bare, without_gpus=601) == {"ready": True, "reason": "NoGpus"}


@pytest.mark.parametrize(
    "state, options, holds",
    [
        ({}, {}, False),
        ({}, {"new_driver": True}, True),
        ({"reason": "Inconclusive"}, {}, True),
        ({"reason": "InDoubt"}, {}, True),
        ({"reason": "Fault"}, {}, True),
        ({"reason": "Changed", "gpus": 0}, {"without_gpus": 9999}, True),
    ],
)
def test_only_a_pass_on_the_new_driver_ends_the_validation(plan, state, options, holds):
    decided = plan(node(**state, labels={STATE: "validation-required"}), **options)
    assert decided["ready"] != holds and (STARTED in decided) == holds
