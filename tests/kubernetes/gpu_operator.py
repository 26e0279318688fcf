"""Stands in for the GPU Operator's upgrade: its states, one node at a time, and its validation."""

import time

from cluster import is_ready

STATE = "nvidia.com/gpu-driver-upgrade-state"
STARTED = "nvidia.com/gpu-driver-upgrade-validation-start-time"
DEPLOY = ["nvidia.com/gpu.deploy.operator-validator", "nvidia.com/gpu.deploy.device-plugin"]
PATIENCE_S = 600


class Operator:
    def __init__(self, cluster, **driver):
        self.cluster, self.driver, self.clock_ahead_s = cluster, driver, 0
        for node in cluster.nodes:
            node.label({STATE: "upgrade-required"})

    def states(self):
        return [node.labels[STATE] for node in self.cluster.nodes]

    def validators(self, node):
        ours = (
            f"labelSelector=app=nvidia-operator-validator&fieldSelector=spec.nodeName={node.name}"
        )
        return self.cluster.api(f"pods?{ours}")["items"]

    def replace_driver(self, node):
        node.patch(
            {"metadata": {"labels": {STATE: "cordon-required"}}, "spec": {"unschedulable": True}}
        )
        for state in ("wait-for-jobs", "pod-deletion", "pod-restart"):
            node.label({STATE: f"{state}-required"})
        node.label(dict.fromkeys(DEPLOY, "paused-for-driver-upgrade"))
        self.cluster.wait(lambda: not self.validators(node) + self.cluster.pods("check", node.name))
        node.set_driver(**self.driver)
        node.label({**dict.fromkeys(DEPLOY, "true"), STATE: "validation-required"})

    def may_go_on(self, node):
        """It also goes on after a validation that took too long."""
        pods, now = self.validators(node), time.time() + self.clock_ahead_s
        if not pods or all(map(is_ready, pods)):
            return bool(pods)
        started = node.object["metadata"]["annotations"].get(STARTED)
        if started is None:
            node.patch({"metadata": {"annotations": {STARTED: str(int(now))}}})
        return started is not None and now > int(started) + PATIENCE_S

    def step(self):
        """True when all nodes are done."""
        waiting = [node for node in self.cluster.nodes if node.labels[STATE] != "upgrade-done"]
        for node in waiting[:1]:
            if node.labels[STATE] == "upgrade-required":
                self.replace_driver(node)
            elif self.may_go_on(node):
                done = {"labels": {STATE: "upgrade-done"}, "annotations": {STARTED: None}}
                node.patch({"metadata": done, "spec": {"unschedulable": False}})
        return not waiting
