"""Drives the cluster of cluster.sh. The test's process joins that cluster's network."""

import base64
import contextlib
import ctypes
import gzip
import json
import os
import shutil
import ssl
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from pathlib import Path

from harness import BUILD, PACKAGES, SOURCE, need

CHART = SOURCE / "integrations/kubernetes/flopcheck"
TOOLS = PACKAGES / "kubernetes/bin"
SCRIPT = Path(__file__).with_name("cluster.sh")
GPU = "nvidia.com/gpu"
# One round of one case, which the test driver plays in two seconds.
VALUES = {"check": {"options": ["--suite=quick", "--case=fma:16"], "burnSeconds": 2}}
SAFE = {
    "securityContext": {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}},
    "terminationGracePeriodSeconds": 0,
}


def script(*arguments):
    env = {"PATH": os.environ["PATH"] + ":/usr/sbin", "FLOPCHECK_PACKAGES": PACKAGES}
    return subprocess.run([SCRIPT, *arguments], env=env, capture_output=True, text=True)


@contextlib.contextmanager
def network_of(process):
    setns = ctypes.CDLL(None).setns
    with open("/proc/self/ns/net") as outside, open(f"/proc/{process}/ns/net") as inside:
        assert setns(inside.fileno(), 0) == 0
        try:
            yield
        finally:
            assert setns(outside.fileno(), 0) == 0


@contextlib.contextmanager
def started(image):
    # A socket's path is short, so this is not below pytest's folder.
    with tempfile.TemporaryDirectory() as state:
        nodes = [Node(Path(state), number) for number in (1, 2)]
        try:
            up = script("up", state)
            need(up.returncode == 0, f"{up.stderr.strip()}. So a cluster")
            loaded = script("load", state, image)
            assert loaded.returncode == 0, loaded.stderr
            with network_of(up.stdout.strip()):
                yield Cluster(Path(state), nodes)
        finally:
            down = script("down", state)
            assert down.returncode == 0, down.stderr


class Cluster:
    def __init__(self, state, nodes):
        self.state, self.nodes = state, nodes
        self.env = {"PATH": f"{TOOLS}:{os.environ['PATH']}", "HOME": str(state)}
        self.env["KUBECONFIG"] = str(state / "admin.conf")
        self.token = json.loads((state / "admin.conf").read_text())["users"][0]["user"]["token"]
        https = urllib.request.HTTPSHandler(
            context=ssl.create_default_context(cafile=state / "api.crt")
        )
        self.opener = urllib.request.build_opener(https, urllib.request.ProxyHandler({}))
        self.values = None
        for node in nodes:
            node.cluster = self

    def api(self, path, method="GET", body=None, token=None, kind="strategic-merge-patch+json"):
        headers = {"Authorization": f"Bearer {token or self.token}"}
        headers["Content-Type"] = "application/" + (kind if method == "PATCH" else "json")
        data = None if body is None else json.dumps(body).encode()
        address = "https://10.96.0.1" + (path if path[0] == "/" else "/api/v1/" + path)
        request = urllib.request.Request(address, data, headers, method=method)
        try:
            return json.load(self.opener.open(request, timeout=30))
        except urllib.error.HTTPError as error:
            raise Refused(json.load(error)["message"]) from None

    def run(self, *command, **options):
        done = subprocess.run(command, env=self.env, capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def install(self, **values):
        """Returns when the agents have these values."""
        if values == self.values:
            return
        old = {pod["metadata"]["uid"] for pod in self.pods("agent")}
        command = ["helm", "upgrade", "--install", "flopcheck", CHART, "-n", "flopcheck", "-f", "-"]
        self.run(*command, input=json.dumps({**VALUES, **values}))
        self.values = values

        def are_new():
            pods = self.pods("agent")
            return [is_ready(pod) and pod["metadata"]["uid"] not in old for pod in pods] == [
                True
            ] * 2

        self.wait(are_new)

    def pods(self, component, node=""):
        path = f"namespaces/flopcheck/pods?labelSelector=app.kubernetes.io/component={component}"
        return self.api(path + (node and f"&fieldSelector=spec.nodeName={node}"))["items"]

    def start_job(self, name, node=None, gpus=2):
        container = {"name": "job", "image": "localhost/pause:1"}
        container["resources"] = {"limits": {GPU: gpus}}
        spec = {"containers": [container], **SAFE}
        spec["nodeSelector"] = {"kubernetes.io/hostname": node.name} if node else {}
        self.api("namespaces/default/pods", "POST", {"metadata": {"name": name}, "spec": spec})

    def job(self, name):
        return self.api(f"namespaces/default/pods/{name}")

    def end_jobs(self):
        self.api("namespaces/default/pods?gracePeriodSeconds=0", "DELETE")

    def wait(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, self.state_in_words()
            time.sleep(0.2)
        return result

    def state_in_words(self):
        nodes = [[node.labels, node.condition, node.object["spec"]] for node in self.nodes]
        logs = "kubectl get pods -A -o wide; kubectl -n flopcheck logs --prefix --tail 15"
        logs += " -l app.kubernetes.io/name=flopcheck --ignore-errors;"
        logs += f" grep -A 20 -E '^(panic|fatal)|command failed' {self.state}/*.log; true"
        return json.dumps(nodes, indent=1) + self.run("sh", "-c", logs)


class Refused(Exception):
    pass


def is_ready(pod):
    return any(one["ready"] for one in pod["status"].get("containerStatuses", []))


class Node:
    """With two test GPUs, unless its driver says otherwise."""

    def __init__(self, state, number):
        self.name, self.number = f"n{number}", number
        self.driver = state / self.name / "driver"
        shutil.copytree(BUILD / "fakes/cuda", self.driver / "lib64", symlinks=True)
        (self.driver / "lib64/libnvidia-ml.so.1").symlink_to("libcuda.so.1")
        (self.driver / "modules/nvidia").mkdir(parents=True)
        self.driver.chmod(0o777)
        self.write_driver()

    def await_last_checks_end(self):
        """Its pod outlives the answer for a moment, with the GPUs and with its old variables."""
        self.cluster.wait(
            lambda: "flopcheck/due" in self.labels or not self.cluster.pods("check", self.name)
        )

    def set_driver(self, *version, **settings):
        self.await_last_checks_end()
        self.write_driver(*version, **settings)

    def write_driver(self, version="580.65", variables=(), **settings):
        settings = {"devices": "90,90", "batch": self.number, **settings}
        lines = [f"FAKE_CUDA_{name.upper()}={value}" for name, value in settings.items()]
        (self.driver / "env").write_text("\n".join([*lines, *variables]))
        # The agent may read it at any moment.
        (self.driver / "version").write_text(version)
        (self.driver / "version").rename(self.driver / "modules/nvidia/version")

    def offer(self, gpus):
        """As a device plugin would."""
        self.patch({"status": {"capacity": {GPU: gpus}, "allocatable": {GPU: gpus}}}, "/status")

    def patch(self, body, part="", **options):
        return self.cluster.api(f"nodes/{self.name}{part}", "PATCH", body, **options)

    def label(self, labels):
        self.patch({"metadata": {"labels": labels}})

    @property
    def object(self):
        return self.cluster.api(f"nodes/{self.name}")

    @property
    def labels(self):
        return self.object["metadata"]["labels"]

    @property
    def condition(self):
        conditions = self.object["status"]["conditions"]
        return next((one for one in conditions if one["type"] == "FlopcheckHealthy"), {})

    @property
    def is_tainted(self):
        return any(one["key"] == "flopcheck/fault" for one in self.object["spec"].get("taints", []))

    def events(self):
        path = f"namespaces/default/events?fieldSelector=involvedObject.name={self.name}"
        events = self.cluster.api(path)["items"]
        return [one for one in events if one["reason"].startswith("Flopcheck")]

    def stored(self, name="baseline"):
        store = self.cluster.api(f"namespaces/flopcheck/configmaps/flopcheck-{self.name}")
        return gzip.decompress(base64.b64decode(store["binaryData"][f"{name}.csv.gz"])).decode()

    def ask(self, what="true"):
        self.label({"flopcheck/due": what})

    def start_endless_check(self):
        """Returns while it holds the GPUs. The next container gets a sound driver."""
        self.set_driver(fail="cuLaunchKernel=hang")
        self.ask()
        self.cluster.wait(lambda: any(map(is_ready, self.cluster.pods("check", self.name))))
        self.set_driver()

    def answer(self):
        """Waits for the check that is due. Returns the condition's status, reason and message."""
        self.cluster.wait(lambda: "flopcheck/due" not in self.labels)
        return tuple(map(self.condition.get, ("status", "reason", "message")))

    def check(self, what="true", **driver):
        self.set_driver(**driver)
        self.ask(what)
        return self.answer()

    def await_reason(self, reason):
        self.cluster.wait(lambda: self.condition.get("reason") == reason)
        return self.condition

    def backdate(self, hours, **condition):
        then = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - 3600 * hours))
        times = {"lastHeartbeatTime": then, "lastTransitionTime": then}
        self.patch(
            {"status": {"conditions": [{"type": "FlopcheckHealthy", **times, **condition}]}},
            "/status",
        )
