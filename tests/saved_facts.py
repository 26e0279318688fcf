"""Writes the facts that `doctor --save` would store on a machine with given cards."""

import copy
import json

from harness import SOURCE, Report
from made_up_machine import AMD, INTEL, NVIDIA

STORED = SOURCE / "tests/data/facts-v1.json"
MAKERS = {"NVIDIA": NVIDIA, "AMD": AMD, "Intel": INTEL, "Moore Threads": 0x1ED5}
KERNEL_DRIVERS = {NVIDIA: "nvidia", AMD: "amdgpu", INTEL: "i915"}


def row(workload, shape, rate, telemetry=None):
    return {
        "what": {"workload": workload, "shape": shape, "precision": "f32"},
        "implementation": "portable",
        "unit": "GB/s" if workload == "memory" else "GFLOP/s",
        "outcome": "ok",
        "rounds": [{"rates": [rate]}],
        "telemetry": {name: str(value) for name, value in (telemetry or {}).items()},
    }


class Facts:
    """It starts as the machine that release 0.1.0 stored, with its CPU and nothing else."""

    def __init__(self):
        self.document = json.loads(STORED.read_text())
        self.document["programs"] = []
        self.machine = self.document["machine"]
        self.machine.update(pci=[], nodes=[], variables={}, icds=[], system_icds=[], listings=[])
        self.machine["loader"]["loads"] = []
        self.machine["nvidia"] = {}
        for start in ("cuda", "nvml"):
            self.machine[start] = {"tried": False, "gpus": []}
        self.document["inventory"].append({"name": "vulkan", "state": "loaded", "drivers": []})
        self.backends = {backend["name"]: backend for backend in self.document["inventory"]}
        self.backends["cuda"].update(state="no_runtime", drivers=[])
        self.backends["opencl"].update(drivers=[])
        cpu, self.template, _ = self.document["devices"]
        self.document["devices"] = [cpu]

    def on_bus(self, vendor, address, device_id=0xFFFF, driver=None, **more):
        driver = KERNEL_DRIVERS.get(vendor, "") if driver is None else driver
        card = {"address": address, "vendor_id": vendor, "device_id": device_id, "driver": driver}
        self.machine["pci"].append({**card, **more})
        return self

    def nvidia_card(self, address, name="", **told):
        """What NVIDIA's kernel module, CUDA and NVML know of it."""
        kernel = self.machine["nvidia"]
        kernel.update(version="580.65.06", flavour="open")
        node = f"/dev/nvidia{len(kernel.setdefault('gpus', []))}"
        kernel["gpus"].append({"address": address, "model": name, "node": node})
        for path in (node, "/dev/nvidiactl", "/dev/nvidia-uvm"):
            self.node(path)
        for start in ("cuda", "nvml"):
            self.machine[start].update(tried=True, api_version=13000)
            card = {"address": address, "name": name, "architecture": 90, **told}
            self.machine[start]["gpus"].append(card)
        return self

    def on_windows(self, **facts):
        self.machine["windows"] = {"adapters": [], "watchdog_s": 2, **facts}
        self.machine.update(libraries=[], affinity={}, host={"kernel": "Windows 10.0.26100"})
        return self

    def adapter(self, vendor, address, **more):
        """With its maker's driver, unless told otherwise."""
        adapter = {"address": address, "name": "A GPU", "setup_file": "oem7.inf", **more}
        self.machine["windows"]["adapters"].append(adapter)
        return self.on_bus(vendor, address, driver="its service")

    def node(self, path):
        if {"path": path} not in self.machine["nodes"]:
            self.machine["nodes"].append({"path": path})
        return self

    def driver(self, backend, name, **more):
        drivers = self.backends[backend]["drivers"]
        self.backends[backend]["state"] = "loaded"
        key = f"{backend}-{name}"
        if not any(driver["key"] == key for driver in drivers):
            drivers.append({"key": key, "name": name, "outcome": "ok", "devices": [], **more})
        return next(driver for driver in drivers if driver["key"] == key)

    def device(self, backend, driver, rows, **claims):
        """A GPU that ran these rows. Returns its entry."""
        listed = self.driver(backend, driver)
        index = sum(len(other["devices"]) for other in self.backends[backend]["drivers"])
        entry = copy.deepcopy(self.template)
        entry["device"].update(
            backend=backend,
            driver=driver,
            driver_key=listed["key"],
            handle=f"{backend}:{index}",
            hardware_id=claims.get("pci_address") or f"card{index}",
            id=f"{backend}:{driver}:card{index}",
            **claims,
        )
        entry["results"] = rows
        entry["signals"]["gflops"] = rows[0]["rounds"][0]["rates"][0] if rows else 0
        listed["devices"].append(entry["device"])
        self.document["devices"].append(entry)
        return entry

    def judge(self, *more):
        return Report("doctor", "--from", "-", *more, input=json.dumps(self.document))
