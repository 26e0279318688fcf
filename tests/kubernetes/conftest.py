"""One cluster for all of these tests. Each starts with two healthy, idle nodes."""

import os
from pathlib import Path

import pytest
from cluster import started
from harness import need

# Those that a kubelet or a network plugin sets, unless it is kept from them.
SYSCTLS = """vm/overcommit_memory vm/panic_on_oom kernel/panic kernel/panic_on_oops kernel/hostname
    kernel/keys/root_maxkeys kernel/keys/root_maxbytes net/ipv4/ip_forward""".split()


def machine_as_it_is():
    files = [
        "/proc/self/mountinfo",
        "/proc/self/net/route",
        *(f"/proc/sys/{one}" for one in SYSCTLS),
    ]
    folders = "/ /dev /etc /opt /run /sys/class/net /sys/fs/cgroup /var/lib /var/log".split()
    return [Path(file).read_text() for file in files] + [sorted(os.listdir(one)) for one in folders]


@pytest.fixture(autouse=True)
def one_cpu():
    """The cluster's processes take the CPUs of the test that starts them, so none is pinned."""


@pytest.fixture(scope="session")
def image():
    return need(os.environ.get("FLOPCHECK_IMAGE"), "the image")


@pytest.fixture(scope="session")
def installed(image):
    before = machine_as_it_is()
    with started(image) as cluster:
        labels = {"pod-security.kubernetes.io/enforce": "restricted"}
        cluster.api("namespaces", "POST", {"metadata": {"name": "flopcheck", "labels": labels}})
        cluster.install()
        assert not any("flopcheck/pool" in node.labels or node.condition for node in cluster.nodes)
        for node in cluster.nodes:
            node.offer(2)
        for node in cluster.nodes:
            node.await_reason("Healthy")
        yield cluster
    assert machine_as_it_is() == before


@pytest.fixture
def cluster(installed):
    installed.install()
    for node in installed.nodes:
        node.await_last_checks_end()
    yield installed
    installed.end_jobs()
    assert [node.answer()[0] for node in installed.nodes] == [
        "True"
    ] * 2, installed.state_in_words()


@pytest.fixture
def n1(cluster):
    return cluster.nodes[0]


@pytest.fixture
def n2(cluster):
    return cluster.nodes[1]
