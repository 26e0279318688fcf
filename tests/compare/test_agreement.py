"""Every command gets the same speed from the same rows."""

import random
import re

import pytest
from harness import Report, flopcheck
from results_files import POCL, Results

DAYS = range(10, 22)


def uneven_run(day, speed, host):
    """Its rounds differ. `host` is the speed of the CPU, and `speed` is pocl's."""
    run = Results(f"202601{day}T000000Z-run")
    noise = random.Random(4)
    for row in run.where(record="result"):
        factor = speed if row["device_id"] == POCL else host
        rounds = [[100 * factor * noise.uniform(0.98, 1.02) for _ in range(3)] for _ in range(5)]
        row["value"] = sorted(sorted(rates)[1] for rates in rounds)[2]
        row["extra"]["rounds"] = [
            {
                "rates": rates,
                "control_rates": [200 * host * noise.uniform(0.98, 1.02) for _ in rates],
                "cpu_share": 1,
            }
            for rates in rounds
        ]
    return run


def speed_indices(file):
    text = flopcheck("export", file, "--to", "prometheus").stdout
    pattern = rf'speed_index{{.*device="{POCL}",case="(.*?)".* (\S+)'
    return {case: float(value) for case, value in re.findall(pattern, text)}


# Without the reference, the first would pass for a regression.
@pytest.mark.parametrize("speed, host, exit_code", [(0.88, 0.88, 0), (0.6, 0.85, 1)])
def test_on_one_pair_of_runs(tmp_path, speed, host, exit_code):
    old, new = (1, 1), (speed, host)
    before = uneven_run(10, *old).write(tmp_path / "before.csv")
    after = uneven_run(21, *new).write(tmp_path / "after.csv")

    compared = Report("compare", before, after)
    assert compared.exit_code == exit_code
    series = [one for one in compared["comparison"]["series"] if one["device_id"] == POCL]
    ratios = {one["case"]: one["ratio"] for one in series}
    assert list(ratios.values()) == pytest.approx([speed / host] * len(series), 1e-4)

    fleet = Report("fleet", after, "--baseline", before)
    assert fleet.exit_code == compared.exit_code
    assert {
        device["device_id"]: device["ratio_to_baseline"]
        for group in fleet["groups"]
        for device in group["devices"]
    } == {one["device_id"]: one["ratio"] for one in compared["comparison"]["devices"]}

    page = flopcheck("report", before, after, "-o", "-").stdout
    assert f'<header class="{compared["verdict"]}">' in page
    assert sorted(re.findall(r">(\w+ \d\.\d\dx)</text>", page)) == sorted(
        f"{one['change']} {one['ratio']:.2f}x" for one in compared["comparison"]["series"]
    )

    was, now = speed_indices(before), speed_indices(after)
    assert {case: now[case] / was[case] for case in was} == pytest.approx(ratios, 1e-4)

    log = [uneven_run(day, *(old if day < 16 else new)).write(tmp_path / f"{day}") for day in DAYS]
    steps = Report("history", *log)["steps"]
    stepped = {one["case"]: one["ratio"] for step in steps for one in step["series"]}
    assert stepped == (pytest.approx(ratios, 1e-4) if exit_code else {})
