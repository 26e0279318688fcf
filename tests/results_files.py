"""Results files for tests: the measured one of format version 1, and changed copies of it."""

import copy
import csv
import json

from harness import SOURCE, read_csv

MEASURED = SOURCE / "tests/data/results-v1.csv"
CPU, POCL = "cpu:native:cpu", "opencl:pocl:cpu"
WOBBLE = [0.995, 1.005, 1, 0.99, 1.01]


def rows_of(path):
    return [{**row, "extra": json.loads(row["extra"])} for row in read_csv(path)]


class Results:
    """The measured run, with steady rounds so that only a test's own change shows."""

    def __init__(self, run_id="20270101T000000Z-after"):
        self.rows = rows_of(MEASURED)
        self.set(run_id=run_id, timestamp="")
        self.speed(1)

    @classmethod
    def read(cls, path):
        """Another file, as it is."""
        results = cls()
        results.rows = rows_of(path)
        return results

    def where(self, **wanted):
        return [row for row in self.rows if wanted.items() <= row.items()]

    def set(self, where=None, extra=None, **cells):
        for row in self.where(**(where or {})):
            row.update(cells)
            row["extra"].update(copy.deepcopy(extra or {}))
        return self

    def speed(self, factor, control=1, wobble=WOBBLE, cpu_share=1, **where):
        for row in self.where(record="result", **where):
            rates = [100 * factor * one for one in wobble]
            row.update(value=100 * factor, low=min(rates), high=max(rates))
            row["extra"]["rounds"] = [
                {"rates": [rate], "control_rates": [200 * control], "cpu_share": cpu_share}
                for rate in rates
            ]
        for row in self.rows:
            row["extra"].get("control", {})["gflops"] = 200 * control
        return self

    def fail(self, status, extra=None, **where):
        where = {"record": "result", **where}
        return self.set(
            where, {"rounds": [], **(extra or {})}, status=status, value="", low="", high=""
        )

    def drop(self, **where):
        self.rows = [row for row in self.rows if row not in self.where(**where)]
        return self

    def as_gpu(self, card="GPU-a"):
        """Makes pocl's rows those of a GPU."""
        cells = {"backend": "cuda", "driver": "nvidia", "device_type": "gpu", "runs_on": "device"}
        return self.set(
            {"device_id": POCL}, device_id=f"cuda:nvidia:{card}", device_name="H100", **cells
        )

    def add(self, other):
        self.rows += other.rows
        return self

    def write(self, path, **dialect):
        with open(path, "w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, self.rows[0], **dialect)
            writer.writeheader()
            writer.writerows({**row, "extra": json.dumps(row["extra"])} for row in self.rows)
        return path


def before():
    return Results("20260101T000000Z-before")


def changes(report):
    return {series["change"] for series in report["comparison"]["series"]}
