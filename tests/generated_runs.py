"""Made-up fleets and histories, whose rows have the form and the size of measured ones."""

import csv
import io
import json
import math
import random
import time
from pathlib import Path

START = 1609470000  # 2021-01-01T03:00:00Z
DAY = 86400
CASES = """gemm:32x32x32 gemm:256x256x256 gemm:1024x1024x1024 gemm:1023x1025x511 gemm:16x1760x1760
    gemm:1760x16x1760 lstm:1x512x512 lstm:18x256x256 lstm:64x512x512 lstm:128x1024x1024 fma:1024
    memory:8 memory:128 launch:1""".split()
UNITS = {"memory": "GB/s", "upload": "GB/s", "launch": "us"}
MEASURED = list(csv.DictReader((Path(__file__).parent / "data/results-v1.csv").open(newline="")))
COLUMNS = list(MEASURED[0])
EXTRA = json.loads(MEASURED[0]["extra"])


class Device:
    """Its members may be changed from one run to the next."""

    def __init__(self, hardware="GPU-0", name="H100", version="570.10", speed=1.0, status="ok"):
        self.hardware, self.name, self.version, self.speed = hardware, name, version, speed
        self.revision, self.status, self.case_speeds = "k1", status, {}
        self.too_slow = []
        self.cpu_share = 1.0  # That of a GPU's copies.
        self.handle = None  # Files of release 0.1.0 have none.

    @property
    def id(self):
        return "opencl:pocl:cpu" if self.hardware == "cpu" else f"cuda:nvidia:{self.hardware}"


def cpu(**settings):
    return Device("cpu", "pthread-znver4-AMD EPYC", **{"version": "3.1", **settings})


def node(speeds, **settings):
    """Identical cards with these speeds, and their short names."""
    cards = [Device(f"GPU-{n:08x}-{n:04x}", speed=it, **settings) for n, it in enumerate(speeds)]
    for index, card in enumerate(cards):
        card.handle = f"cuda:{index}"
    return cards


class Generator:
    """`noise` is that of a round. A run's own is half as much, and now and then a run stalls."""

    def __init__(self, seed=1, noise=0.02, cases=CASES, stalls=0.0, kernels=None):
        self.shared = {**EXTRA, "environment": {"kernels": kernels}} if kernels else EXTRA
        self.random = random.Random(seed)
        self.noise, self.cases, self.stalls = noise, cases, stalls

    def wobble(self, share=1.0):
        return math.exp(self.random.gauss(0, share * self.noise))

    def result(self, device, case, speed, control, cpu_share):
        workload, shape = case.split(":")
        on_host, unit = device.hardware == "cpu", UNITS.get(workload, "GFLOP/s")
        backend, driver, _ = device.id.split(":")
        speed *= device.case_speeds.get(case, 1) * self.wobble(0.5)
        rate = 5 / speed if unit == "us" else speed * (control * 0.8 if on_host else 40000)
        rounds = [{"rates": [round(rate * self.wobble(), 4)] * 3} for _ in range(5)]
        for one in rounds if on_host and workload in ("gemm", "lstm") else []:
            one.update(control_rates=[control] * 3, control_balances=[0.987654] * 3)
            one.update(cpu_share=cpu_share)
        for one in rounds if workload == "upload" else []:
            one.update(cpu_share=device.cpu_share)
        rates = sorted(one["rates"][0] for one in rounds)
        row = dict(record="result", backend=backend, driver=driver, driver_version=device.version)
        row.update(hardware_id=device.hardware, device_id=device.id, device_name=device.name)
        row.update(device_type="cpu" if on_host else "gpu", runs_on="host" if on_host else "device")
        row.update(workload=workload, shape=shape, precision="f32", implementation="portable")
        row.update(kernel_rev=device.revision, status=device.status, extra={"rounds": []})
        if case in device.too_slow:
            row.update(status="too_slow", kernel_rev="", extra={"rounds": [], "predicted_value": 5})
        elif device.status == "ok":
            row.update(value=rates[2], unit=unit, low=rates[0], high=rates[4], error=1e-7)
            size = math.prod(map(int, shape.split("x")))
            row.update(extra={"rounds": rounds, "operations": 2 * size, "bytes": 12 * size**0.67})
        row["extra"].update({"handle": device.handle} if device.handle else {})
        return row

    def run(self, host, day, devices, host_speed=1.0, cpu_share=1.0, **ending):
        """The rows of one run, as CSV without a header."""
        control = round(200 * host_speed * self.wobble(2), 3)
        rows = []
        for device in devices:
            stall = 0.6 if self.random.random() < self.stalls else 1
            speed = device.speed * self.wobble(0.5) * stall
            rows += [self.result(device, case, speed, control, cpu_share) for case in self.cases]
        faulty = any(device.status != "ok" for device in devices)
        rows.append({"record": "run", "exit_code": int(faulty), "extra": ending})
        when = time.gmtime(START + day * DAY)
        text = io.StringIO()
        writer = csv.DictWriter(text, COLUMNS)
        for row in rows:
            extra = {**self.shared, "control": {**EXTRA["control"], "gflops": control}}
            extra.update(row["extra"])
            row.update(format_version=1, host=host, suite="standard")
            row.update(timestamp=time.strftime("%Y-%m-%dT%H:%M:%SZ", when))
            row.update(run_id=time.strftime("%Y%m%dT%H%M%SZ-0", when))
            writer.writerow({**row, "extra": json.dumps(extra, separators=(",", ":"))})
        return text.getvalue()


def planted_fleet(hosts, cases=CASES, seed=1, driver_speed=0.88):
    """Hosts of eight cards. One has a slow card, one has lost a card, and a fifth have a slower
    driver."""
    made = Generator(seed, cases=cases)
    for index in range(hosts):
        version, speed = ("580.65.06", driver_speed) if index % 5 == 4 else ("570.124.06", 1)
        speeds = [speed * made.wobble(0.75) for _ in range(7 if index == 123 else 8)]
        speeds[3] *= 0.6 if index == 157 else 1
        cards = node(speeds, name="NVIDIA H100 80GB HBM3", version=version)
        yield made.run(f"node{index:04}", 0, cards)


def write(path, runs):
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "w", encoding="utf-8", newline="") as file:
        file.write(",".join(COLUMNS) + "\r\n")
        file.writelines(runs)
    return path
