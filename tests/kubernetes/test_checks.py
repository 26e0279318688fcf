"""When a node is checked, and what the check says."""

import base64
import csv
import gzip
import io
import os
import re
import time

from cluster import GPU, is_ready

# A card whose memory the test driver can test in a second.
SMALL = {"memory_mib": 56, "free_mib": 54}


def cards(text):
    return {row["hardware_id"] for row in csv.DictReader(io.StringIO(text)) if row["hardware_id"]}


def test_a_node_that_joins_is_checked_under_its_own_name(cluster, n1):
    assert n1.condition["status"] == "True"
    assert "HEALTHY: 2 devices verified." in cluster.run("kubectl", "describe", "node", "n1")
    assert any("new baseline" in one["message"] and one["type"] == "Normal" for one in n1.events())
    assert {row["host"] for row in csv.DictReader(io.StringIO(n1.stored()))} == {"n1"}


def test_a_new_driver_is_checked_unasked_and_by_default_a_fault_is_only_reported(n1):
    baseline = n1.stored()
    n1.set_driver("590.1", fail="cuInit=803")
    # The agent looks every minute, and whenever the node changes.
    n1.label({"seen": "1"})
    assert n1.await_reason("Changed")["status"] == "Unknown"
    status, reason, message = n1.answer()
    assert (status, reason) == ("False", "Fault") and "Seen: " in message and "Fix: " in message
    assert not n1.object["spec"].keys() & {"taints", "unschedulable"}
    n1.set_driver()
    n1.label({"seen": None})
    n1.await_reason("Healthy")
    assert n1.stored() == baseline


def test_a_check_gives_way_to_a_job_and_a_busy_node_shows_its_age(cluster, n1):
    baseline = n1.stored()
    n1.start_endless_check()
    time.sleep(1)
    start = time.monotonic()
    cluster.start_job("training", n1, gpus=1)
    cluster.wait(lambda: is_ready(cluster.job("training")), seconds=30)
    print(f"The job started after {time.monotonic() - start:.1f} s.")
    (waiting,) = cluster.wait(
        lambda: cluster.api("namespaces/flopcheck/pods?fieldSelector=spec.nodeName=")["items"]
    )
    assert waiting["spec"]["containers"][0]["resources"]["limits"] == {GPU: "2"}
    assert waiting["spec"]["terminationGracePeriodSeconds"] <= 2
    assert n1.condition["status"] == "True"
    n1.backdate(73)
    stale = n1.await_reason("Stale")
    assert stale["status"] == "Unknown" and stale["lastHeartbeatTime"] in stale["message"]
    assert is_ready(cluster.job("training"))
    cluster.end_jobs()
    assert n1.answer()[0] == "True" and n1.stored() == baseline


def test_the_timer_brings_a_check_and_an_inconclusive_one_is_repeated(n1):
    # Twice the rating, so that the cards reach half of it.
    n1.set_driver(clock_mhz=3.906)
    n1.backdate(25)
    doubt = n1.await_reason("InDoubt")
    assert doubt["status"] == "Unknown" and "below-rating" in doubt["message"]
    n1.set_driver()
    n1.backdate(0.2)
    n1.await_reason("Healthy")


def test_a_container_that_cannot_start_ends_the_pass(n2):
    (n2.driver / "refusal").write_text("nvidia-container-cli: driver/library version mismatch")
    n2.ask()

    def has_told():
        n2.label({"seen": str(time.time())})
        time.sleep(2)
        return n2.condition["status"] == "Unknown"

    n2.cluster.wait(has_told)
    assert "driver/library version mismatch" in n2.condition["message"]
    (n2.driver / "refusal").unlink()
    n2.cluster.run("kubectl", "-n", "flopcheck", "delete", "pod", "-l", "flopcheck/gpus=2")


def test_a_lost_card_is_a_fault_until_it_is_accepted_and_new_cards_get_a_new_baseline(n1, n2):
    own = cards(n1.stored())
    # n1 loses a card. n2 gets two others, which are slower than its old ones and sound.
    n1.set_driver(devices=90)
    n1.offer(1)
    n2.set_driver(batch=9, gflops=1)
    n2.ask()
    assert "device-vanished" in n1.await_reason("Fault")["message"]
    assert "kubectl label node n1 flopcheck/due=baseline" in n1.condition["message"]
    assert cards(n1.stored()) == own
    n1.ask("baseline")
    assert n2.answer()[0] == "True" and all("09" == card[-4:-2] for card in cards(n2.stored()))
    n2.set_driver()
    n2.ask()
    assert n1.answer()[0] == "True" and len(cards(n1.stored())) == 1
    # A new card does not hide a loss on the one that stayed.
    n1.set_driver(gflops=1)
    n1.offer(2)
    assert "regression" in n1.await_reason("Fault")["message"]
    assert n1.check()[0] == "True" and cards(n1.stored()) == own


def test_only_a_burn_clears_the_fault_of_a_burn(n2):
    status, reason, message = n2.check("burn", **SMALL, stuck_bit=5)
    assert (status, reason) == ("False", "BurnFault") and "memory" in message
    assert n2.check() == (status, reason, message)
    status, _, message = n2.check("burn", **SMALL)
    assert status == "True" and message.startswith("In a burn: HEALTHY")
    n2.set_driver()


# Before the check's request of the number in the file `stop`, it waits to be killed, or it fails.
CURL = """#!/bin/bash
cd /usr/local/nvidia
echo >>/tmp/requests
read -r number how <stop
if (($(wc -l </tmp/requests) == number)); then touch stopped; $how || exit 7; fi
exec /usr/bin/curl "$@"
"""


def test_killing_the_pod_at_any_step_loses_no_baseline(cluster, n1):
    (n1.driver / "curl").write_text(CURL)
    (n1.driver / "curl").chmod(0o755)
    path = "PATH=/usr/local/nvidia:/usr/local/bin:/usr/local/share/flopcheck:/usr/bin"
    baseline, stopped = n1.stored(), n1.driver / "stopped"
    kill = ["kubectl", "-n", "flopcheck", "delete", "pod", "--grace-period=0", "--force", "-l"]
    # It reads the node and the ConfigMap, writes that, reads the node, and writes an event and its
    # condition. At half its speed, the node would pass if it took a new baseline.
    steps = ["2 false", *(f"{number} sleep 100" for number in range(2, 7)), "0 true"]
    (n1.driver / "stop").write_text(steps[0] + "\n")
    n1.set_driver(variables=[path], gflops=1)
    n1.ask()
    for step in steps[1:]:
        cluster.wait(stopped.exists)
        (n1.driver / "stop").write_text(step + "\n")
        os.remove(stopped)
        cluster.run(*kill, "flopcheck/gpus=2")
        assert n1.stored() == baseline and "flopcheck/due" in n1.labels
    assert "regression" in n1.answer()[2]
    cluster.run(*kill, "app.kubernetes.io/component=agent")
    assert n1.check()[0] == "True" and n1.stored() == baseline


def test_one_card_of_two_is_replaced(n2):
    own = cards(n2.stored())
    assert "new baseline" in n2.check(devices="90,90,90", variables=["CUDA_VISIBLE_DEVICES=0,2"])[2]
    assert len(cards(n2.stored()) & own) == len(cards(n2.stored()) - own) == 1
    assert n2.check()[0] == "True" and cards(n2.stored()) == own


def test_a_poor_baseline_is_renewed_unless_a_loss_shows(cluster, n1):
    store = "namespaces/flopcheck/configmaps/flopcheck-n1"
    data, baseline = cluster.api(store)["data"], n1.stored()
    cluster.api(store, "PATCH", {"data": {"poor": "true"}})
    assert n1.check(gflops=1)[0] == "False" and n1.stored() == baseline
    assert "new baseline" in n1.check()[2] and cluster.api(store)["data"] == data


def test_new_kernels_bring_a_new_baseline_unless_the_driver_is_new_too(cluster, n1, n2):
    for node, more in (n1, {}), (n2, {"driver": '["570.1"]'}):
        older = re.sub(r"\bk[0-9a-f]{8}\b", "k00000000", node.stored()).encode()
        change = {"data": {"method": "kernels: k00000000", **more}}
        change["binaryData"] = {"baseline.csv.gz": base64.b64encode(gzip.compress(older)).decode()}
        cluster.api(f"namespaces/flopcheck/configmaps/flopcheck-{node.name}", "PATCH", change)
        node.ask()
    assert "new baseline" in n1.answer()[2]
    status, _, message = n2.answer()
    assert status == "Unknown" and "flopcheck/due=baseline" in message and "k0000" in n2.stored()
    # The request outlasts a check that could not take one.
    assert n2.check("baseline", others=1)[1] == "InUse"
    assert "new baseline" in n2.check()[2]


def test_a_gpu_that_is_used_behind_the_schedulers_back_is_left_alone_and_does_not_pass(n2):
    assert n2.check(others="1,0", gflops="1,2")[:2] == ("Unknown", "InUse")
    assert len(cards(n2.stored("last"))) == 1
    assert n2.check()[0] == "True"
