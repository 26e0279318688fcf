"""Taints, cordons and the gate."""

import time

from cluster import is_ready
from gpu_operator import PATIENCE_S, STATE, Operator

HOSTILE = 'Test $(touch /usr/local/nvidia/hit) `id` "x\\" {{.}}'


def reasons(node):
    return [one["reason"] for one in node.events()]


def test_faulty_nodes_are_tainted_up_to_the_cap_until_they_pass(cluster, n1, n2):
    cluster.install(takeOut={"mode": "taint"})
    # Another test may have left these.
    for reason in ("FlopcheckCapReached", "FlopcheckPutBack"):
        cluster.api(f"namespaces/default/events?fieldSelector=reason={reason}", "DELETE")
    other = {"key": "another", "effect": "PreferNoSchedule"}
    n1.patch({"spec": {"taints": [other]}})
    status, _, message = n1.check(on_host=1, name=HOSTILE)
    assert status == "False" and "CPU" in message and message.startswith("cpu-fallback: ")
    assert "$(touch /usr/local/nvidia/hit) `id`" in message and not (n1.driver / "hit").exists()
    cluster.wait(lambda: n1.is_tainted)
    for name in ("first", "second"):
        cluster.start_job(name)
    cluster.wait(lambda: is_ready(cluster.job("first")))
    assert cluster.job("first")["spec"]["nodeName"] == "n2"
    refusal = cluster.wait(lambda: cluster.job("second")["status"].get("conditions"))
    assert "untolerated taint" in refusal[0]["message"]
    cluster.end_jobs()

    status, _, message = n2.check(gflops=1, limit_w=350)
    assert status == "False" and "is slower than its baseline" in message
    assert "power_limit_w from 700 to 350" in message
    cluster.wait(lambda: "FlopcheckCapReached" in reasons(n2))
    assert n1.is_tainted and not n2.is_tainted
    # The place that n1 leaves is free for n2.
    assert n1.check()[0] == "True"
    cluster.wait(lambda: "FlopcheckPutBack" in reasons(n1))
    assert n1.object["spec"]["taints"] == [other]
    n1.patch({"spec": {"taints": []}})
    n2.label({"seen": str(time.time())})
    cluster.wait(lambda: n2.is_tainted)
    assert n2.check()[0] == "True"
    cluster.wait(lambda: not n2.is_tainted)


def test_of_two_nodes_that_fail_at_once_one_is_cordoned_and_another_cordon_stays(cluster, n1, n2):
    cluster.install(takeOut={"mode": "cordon"})

    def tell(node, status):
        node.backdate(0, status=status, reason="Healthy" if status == "True" else "Fault")

    def cordons():
        return [bool(node.object["spec"].get("unschedulable")) for node in (n1, n2)]

    def has_settled():
        return sorted(node.labels.get("flopcheck/out", "") for node in (n1, n2)) == ["", "cordon"]

    for _ in range(3):
        for node in (n1, n2):
            tell(node, "False")
        cluster.wait(has_settled)
        time.sleep(1)
        assert sum(cordons()) == 1
        for node in (n1, n2):
            tell(node, "True")
        cluster.wait(lambda: not any("flopcheck/out" in node.labels for node in (n1, n2)))
        assert sum(cordons()) == 0
    tell(n1, "False")
    cluster.wait(lambda: cordons()[0])
    n1.patch({"spec": {"unschedulable": False}})
    cluster.wait(lambda: cordons()[0])
    n1.label({"flopcheck/skip": "true"})
    cluster.wait(lambda: not cordons()[0] and n1.condition["reason"] == "Skipped")
    n1.label({"flopcheck/skip": None})
    n1.await_reason("Healthy")
    n1.patch({"spec": {"unschedulable": True}})
    for status in ("False", "True"):
        tell(n1, status)
        time.sleep(1)
        assert cordons() == [True, False]
    n1.patch({"spec": {"unschedulable": False}})


def test_a_bad_driver_holds_the_first_node_and_a_good_one_reaches_both(cluster, n1, n2):
    untouched = n2.condition, (n2.driver / "env").read_text()
    # It has the old one's version, so that only the operator's states tell of it.
    operator = Operator(cluster, gflops=1)
    cluster.wait(lambda: operator.step() or n1.condition["status"] == "False")
    assert "regression" in n1.condition["message"]
    operator.clock_ahead_s = 100 * PATIENCE_S
    for _ in range(20):
        assert not operator.step()
        time.sleep(0.2)
    assert operator.states() == ["validation-required", "upgrade-required"]
    assert (n2.condition, (n2.driver / "env").read_text()) == untouched
    assert "unschedulable" not in n2.object["spec"]

    # A node that the operator is told to skip is still checked.
    n2.label({"nvidia.com/gpu-driver-upgrade.skip": "true"})
    assert n2.check()[0] == "True"
    n2.label({"nvidia.com/gpu-driver-upgrade.skip": None})

    start = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    operator = Operator(cluster)
    cluster.wait(operator.step)
    for node in (n1, n2):
        assert node.condition["status"] == "True" and node.condition["lastHeartbeatTime"] > start
        assert not any("validation" in name for name in node.object["metadata"]["annotations"])
        node.label({STATE: None})
