"""Builds the facts that `doctor --save` would store on a given machine, and judges them.

A test of a rule belongs here. A test of reading the machine runs the program: see made_up_machine.
"""

import copy
import json
import subprocess
import tempfile

from harness import BUILD, SOURCE, Report, environment, need_path
from made_up_machine import ADDRESS, AMD, INTEL, NVIDIA, RELEASE

STORED = SOURCE / "tests/data/facts-v1.json"
MAKERS = {"NVIDIA": NVIDIA, "AMD": AMD, "Intel": INTEL, "Moore Threads": 0x1ED5}
KERNEL_DRIVERS = {NVIDIA: "nvidia", AMD: "amdgpu", INTEL: "i915"}

H100 = {"name": "H100", "architecture": "sm_90", "compute_units": 132, "clock_khz": 1980000}
H100_GFLOPS, H100_GB_S = 66908, 3350
# What NVML reads of a healthy H100 under load.
H100_READINGS = {
    "clock_mhz": 1900,
    "max_clock_mhz": 1980,
    "throttle_reasons": "power-cap",
    "power_limit_w": 700,
    "default_power_limit_w": 700,
    "pcie_generation": 5,
    "max_pcie_generation": 5,
    "pcie_width": 16,
    "max_pcie_width": 16,
    "other_processes": 0,
}
CUDA_ERRORS = {
    1: "INVALID_VALUE",
    46: "DEVICE_UNAVAILABLE",
    100: "NO_DEVICE",
    500: "NOT_FOUND",
    702: "LAUNCH_TIMEOUT",
    802: "SYSTEM_NOT_READY",
    803: "SYSTEM_DRIVER_MISMATCH",
    804: "COMPAT_NOT_SUPPORTED_ON_DEVICE",
    999: "UNKNOWN",
}


def cuda_error(call, code):
    return f"{call} returned {code} (CUDA_ERROR_{CUDA_ERRORS[code]})"


class JudgeProcess:
    """One flopcheck-judge for all the tests of a worker. judge/main.cpp has the protocol."""

    def __init__(self):
        self.process = None

    def report(self, document, *options):
        if self.process is None or self.process.poll() is not None:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            program = need_path(BUILD / "bin/flopcheck-judge")
            self.process = subprocess.Popen([program], env=environment(), **pipes)
        with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
            file.write(json.dumps(document))
            file.flush()
            words = ["doctor", "--from", file.name, "--json", *options]
            self.process.stdin.write("".join(f"{word}\0" for word in [*words, ""]).encode())
            self.process.stdin.flush()
            reply = b""
            while reply.count(b"\0") < 2:
                more = self.process.stdout.read1()
                assert more, f"flopcheck-judge ended with status {self.process.wait()}"
                reply += more
        output, exit_code, _ = reply.decode().split("\0")
        assert exit_code != "2", output
        return Report.of(subprocess.CompletedProcess(words, int(exit_code), output, ""))

    def stop(self):
        """A sanitizer reports leaks only now."""
        if self.process is not None:
            self.process.communicate()
            assert self.process.returncode == 0


judge_process = JudgeProcess()


def row(workload, shape, rate, telemetry=None):
    return {
        "what": {"workload": workload, "shape": shape, "precision": "f32"},
        "implementation": "portable",
        "unit": "GB/s" if workload == "memory" else "GFLOP/s",
        "outcome": "ok",
        "rounds": [{"rates": [rate]}],
        "telemetry": {name: str(value) for name, value in (telemetry or {}).items()},
    }


def failed_row(detail, outcome="error"):
    return {**row("gemm", [32] * 3, 1), "outcome": outcome, "detail": detail, "rounds": []}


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
        kernel.update(version=RELEASE, flavour="open")
        node = f"/dev/nvidia{len(kernel.setdefault('gpus', []))}"
        kernel["gpus"].append({"address": address, "model": name, "node": node})
        for path in (node, "/dev/nvidiactl", "/dev/nvidia-uvm"):
            self.node(path)
        for start in ("cuda", "nvml"):
            self.machine[start].update(tried=True, api_version=13000)
            card = {"address": address, "name": name, "architecture": 90, **told}
            self.machine[start]["gpus"].append(card)
        return self

    def host(self, **facts):
        self.machine["host"].update(facts)
        return self

    def container(self):
        return self.host(container="/.dockerenv exists")

    def variables(self, **values):
        self.machine["variables"].update({name: str(value) for name, value in values.items()})
        return self

    def card(self, address=ADDRESS, device_id=0x2330, driver="nvidia"):
        """An NVIDIA card on the bus, of which no other part of the machine knows yet."""
        return self.on_bus(NVIDIA, address, device_id, driver)

    def module(self, version=RELEASE, flavour="open"):
        """NVIDIA's kernel module is loaded, and has the card at ADDRESS."""
        card = {"address": ADDRESS, "model": "NVIDIA GeForce RTX 3070", "node": "/dev/nvidia0"}
        self.machine["nvidia"].update(version=version, flavour=flavour, gpus=[card])
        return self.node("/dev/nvidia0").node("/dev/nvidiactl").node("/dev/nvidia-uvm")

    def module_file(self, **more):
        """NVIDIA's kernel module is installed for the running kernel."""
        kernels = [self.machine["host"]["kernel"]]
        self.machine["nvidia"].update({"kernels_with_module": kernels, **more})
        return self

    def libcuda(self, folder, release):
        files = {"path": f"{folder}/libcuda.so.1", "real_path": f"{folder}/libcuda.so.{release}"}
        self.machine["libraries"] = [{"name": "libcuda.so.1", **files}]
        return self

    def without_libcuda(self, *off_the_path):
        error = "libcuda.so.1: cannot open shared object file: No such file or directory"
        self.machine["libraries"] = [{"name": "libcuda.so.1", "alternatives": list(off_the_path)}]
        for start in ("cuda", "nvml"):
            self.machine[start].update(tried=True, load_error=error)
        self.driver("cuda", "nvidia", outcome="absent", detail=error)
        return self

    def cuda_fails(self, code=100):
        """cuInit returns this. Only for 100, which means no device, does the driver get no row."""
        detail = cuda_error("cuInit", code)
        self.machine["cuda"].update(tried=True, status=code, api_version=13000)
        outcome = "absent" if code == 100 else "error"
        key = self.driver("cuda", "nvidia", outcome=outcome, detail=detail)["key"]
        if code != 100:
            names = {"backend": "cuda", "driver": "nvidia", "id": "cuda:nvidia:", "handle": "cuda"}
            failure = {"outcome": "error", "detail": detail}
            entry = {"device": {**names, "driver_key": key}, "placeholder": True}
            self.document["devices"].append({**entry, "results": [failure]})
        return self

    def h100(self, address=ADDRESS, speed=1.0, memory_speed=1.0, readings=None, **told):
        """A card that CUDA offers and the doctor has measured, at these shares of its rating.

        `readings` are NVML's under load, and `told` is what CUDA and NVML said before that.
        """
        self.card(address).nvidia_card(address, **{"busy_percent": 0, "used_bytes": 0, **told})
        rows = [
            row("gemm", [2048] * 3, 0.6 * speed * H100_GFLOPS),
            row("fma", [65536], 0.95 * speed * H100_GFLOPS, {**H100_READINGS, **(readings or {})}),
            row("memory", [256], 0.9 * memory_speed * H100_GB_S),
        ]
        claims = {**H100, "pci_address": address, "memory_bytes_per_s": H100_GB_S * 10**9}
        self.device("cuda", "nvidia", rows, **claims)
        return self

    def last_device_fails(self, detail, outcome="error"):
        failure = {"results": [failed_row(detail, outcome)], "signals": {}}
        self.document["devices"][-1].update(failure, verified=False, runs_on="unknown")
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
        if backend not in self.backends:
            self.backends[backend] = {"name": backend, "drivers": []}
            self.document["inventory"].append(self.backends[backend])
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
        return judge_process.report(self.document, *more)
