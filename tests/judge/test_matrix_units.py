"""A GPU's 16-bit work is measured and judged, and healthy cards of every kind pass."""

import pytest
from harness import Report, fake_gpu, flopcheck, only
from made_up_machine import ADDRESS, AMD
from saved_facts import H100_GFLOPS, Facts, row

DOCTOR = ["doctor", "--backend", "cuda"]
QUICK = ["--suite", "quick", "--backend", "cuda"]
SECOND = "0000:3c:00.0"


def narrow(workload, shape, rate, precision="bf16", **more):
    plain = row(workload, shape, rate)
    return {**plain, "what": {**plain["what"], "precision": precision}, **more}


def with_units(facts, probe=9.9, gemm=5.0, cublas=10.0, **claims):
    """Gives the last card these speeds in bf16, as multiples of an H100's rating in f32."""
    entry = facts.document["devices"][-1]
    entry["device"].update({"has_f16": True, "has_bf16": True, **claims})
    entry["results"] += [
        narrow("mma", [262144], probe * H100_GFLOPS),
        narrow("gemm", [2048] * 3, gemm * H100_GFLOPS),
        narrow("gemm", [2048] * 3, cublas * H100_GFLOPS, implementation="cublas"),
    ]
    return facts


def narrow_rows(report):
    rows = [one for one in report.rows(status="ok") if one["precision"] in ("f16", "bf16")]
    return {(one["workload"], one["precision"], one["implementation"]) for one in rows}


@pytest.mark.parametrize("command", [DOCTOR, QUICK])
@pytest.mark.parametrize("architecture, precisions", [(90, ["f16", "bf16"]), (75, ["f16"])])
@pytest.mark.slow
def test_the_units_are_exercised_with_our_kernels_and_cublas(command, architecture, precisions):
    report = Report(*command, env=fake_gpu("cublas", devices=architecture))
    assert report.outcome() == [0], report
    kinds = [("mma", "portable"), ("gemm", "portable"), ("gemm", "cublas")]
    assert narrow_rows(report) == {(w, one, by) for w, by in kinds for one in precisions}


@pytest.mark.parametrize(
    "settings, code, words",
    [
        ({"matrix_gain": 1}, "matrix-units-slow", "matrix units in f16 and bf16"),
        ({"bf16_gain": 1}, "matrix-units-slow", "matrix units in bf16 |"),
        ({"cublas_gain": 1}, "matrix-units-slow", "reinstall or upgrade cublas"),
        ({"f16_wrong": 1}, "wrong-result", ":f16"),
        ({"bf16_wrong": 1}, "wrong-result", ":bf16"),
        ({"fail": "cublas16=13"}, "driver-error", "reinstall cublas"),
        ({"devices": "90,90", "matrix_gain": "10,6"}, "twin-slower", "MMA probe"),
    ],
    ids=str,
)
@pytest.mark.slow
def test_the_doctor_fails_a_card_whose_f32_is_right_and_fast(settings, code, words):
    report = Report(*DOCTOR, env=fake_gpu("nvml", "cublas", **settings))
    only(report, code, words)
    assert report.statuses(precision="f32") - {"too_slow"} == {"ok"}


@pytest.mark.slow
def test_a_loss_of_a_tenth_in_bf16_alone_fails_against_a_baseline(tmp_path):
    options = ["--backend", "cuda"]
    before = flopcheck(*options, "--csv", tmp_path / "before.csv", env=fake_gpu(gflops=0.5))
    assert before.returncode == 0, before.stdout
    weaker = fake_gpu(gflops=0.5, bf16_gain=9)
    report = Report(*options, "--baseline", tmp_path / "before.csv", env=weaker)
    assert report.exit_code == 1 and "bf16" in report.words("regression"), report
    cited = [one for one in report["results"] if "regression" in one["findings"]]
    assert {one["precision"] for one in cited} == {"bf16"}


@pytest.mark.slow
def test_a_baseline_without_16_bit_rows_compares_in_what_it_has(tmp_path):
    path = tmp_path / "before.csv"
    flopcheck(*QUICK, "--csv", path, env=fake_gpu())
    lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join(line for line in lines if "f16," not in line))
    report = Report(*QUICK, "--baseline", path, env=fake_gpu())
    series = {one["case"]: one for one in report["comparison"]["series"]}
    assert report.exit_code == 0, report
    assert series["gemm:512x512x512"]["ratio"] == pytest.approx(1, abs=0.02)
    assert series["mma:8:bf16"]["change"] == "new"


@pytest.mark.parametrize(
    "card, case, why",
    [
        ({"devices": 75}, "gemm:8x8x8:bf16", "sm_80"),
        ({"devices": 75, "name": "NVIDIA GeForce GTX 1660"}, "mma:1", "no matrix units"),
    ],
)
def test_a_card_without_such_units_says_so(card, case, why):
    report = Report(*QUICK, "--case", "gemm:8x8x8", "--case", case, env=fake_gpu(**card))
    (lacking,) = report.rows(status="unsupported")
    assert report.outcome() == [0] and why in lacking["detail"]


@pytest.mark.parametrize(
    "case, listed",
    [
        ("gemm:8x8x8:int8", "f32, f64, tf32, f16, bf16"),
        ("lstm:2x8x8:tf32", "f32, f64, f16, bf16"),
        ("fma:1:f16", "f32, f64"),
        ("mma:1:f32", "f16, bf16"),
    ],
)
@pytest.mark.parametrize("command", ["run", "pick"])
def test_a_precision_that_a_workload_lacks_is_a_usage_error(command, case, listed):
    done = flopcheck(command, "--case", case)
    assert (done.returncode, done.stdout) == (2, "") and listed in done.stderr


@pytest.mark.parametrize(
    "speeds, outcome",
    [
        ({}, [0]),
        ({"probe": 1.2, "gemm": 0.7, "cublas": 0.7}, [1, "matrix-units-slow"]),
        ({"probe": 2.5, "gemm": 2}, [3, "matrix-units-slow"]),
        ({"cublas": 2}, [3, "matrix-units-slow"]),
        # A third of the full peak would be too little, but our kernels cannot reach that.
        ({"probe": 5.3}, [0]),
        ({"probe": 2.5, "gemm": 2, "architecture": "sm_100", "cublas": 20}, [0]),
    ],
    ids=str,
)
def test_the_gain_and_the_rating_are_judged(speeds, outcome):
    assert with_units(Facts().h100(), **speeds).judge().outcome() == outcome


@pytest.mark.parametrize("probe, outcome", [(9.5, [0]), (7, [1, "twin-slower"])])
def test_twins_are_compared_in_16_bits(probe, outcome):
    facts = with_units(with_units(Facts().h100()).h100(SECOND), probe=probe)
    assert facts.judge().outcome() == outcome


@pytest.mark.parametrize(
    "name, architecture, units, mhz, tflops",
    [
        ("NVIDIA A100-SXM4-80GB", "sm_80", 108, 1410, 312),
        ("NVIDIA GeForce RTX 3090", "sm_86", 82, 1695, 71),
        ("NVIDIA GeForce RTX 4090", "sm_89", 128, 2520, 165),
        ("Tesla T4", "sm_75", 40, 1590, 65),
        ("NVIDIA H100 80GB HBM3", "sm_90", 132, 1830, 989),
    ],
)
def test_ratings_are_those_of_the_data_sheets(name, architecture, units, mhz, tflops):
    facts = Facts().h100()
    claims = {"architecture": architecture, "compute_units": units, "clock_khz": 1000 * mhz}
    facts.document["devices"][-1]["device"].update(name=name, **claims)
    rating = facts.judge()["devices"][-1]["rated_16_bit_gflops"]
    assert rating == pytest.approx(1000 * tflops, rel=0.005)


def radeon(rows, **claims):
    facts = Facts().on_bus(AMD, ADDRESS).node("/dev/kfd")
    named = {"name": "Radeon", "architecture": "gfx1100", "pci_address": ADDRESS, **claims}
    named.update(vendor_id=AMD, compute_units=48, clock_khz=2371000)
    in_f32 = [row("gemm", [2048] * 3, 20000), row("fma", [65536], 29000)]
    facts.device("opencl", "rocm", [*in_f32, *rows], **named)
    return facts


@pytest.mark.parametrize("error, codes", [(1e-7, []), (4e-4, ["sums-imprecise"])])
def test_rough_sums_of_another_maker_are_a_warning(error, codes):
    rough = narrow("gemm", [2048] * 3, 60000, "f16", error=error)
    assert radeon([rough], has_f16=True).judge().outcome() == [0, *codes]


@pytest.mark.parametrize("architecture, noted", [("gfx1100", True), ("gfx1030", False)])
def test_units_that_no_backend_can_use_are_noted(architecture, noted):
    report = radeon([], architecture=architecture, why_no_16_bit="OpenCL has no way").judge()
    assert report.exit_code == 0 and ("matrix-units-untested" in report.notes()) == noted
