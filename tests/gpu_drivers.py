"""What every backend asks of the real GPU drivers and compilers that run without a GPU."""

import contextlib

from compilers.drivers import MESA
from compilers.targets import main_step
from harness import FLOPCHECK, SOURCE, Report, busy_cpu, execute, need_path, schedules

GEMM, LSTM, FMA = "gemm:4096x4096x4096", "lstm:512x1024x1024", "fma:65536"
# Between them, these get most schedules.
OTHERS = ["gemm:32x32x32", "gemm:16x1760x1760", "lstm:18x256x256", "lstm:64x512x512", "memory:512"]
# The chip, its units and their lanes as AMD gives them, and the clock in MHz that the shim gives.
RADEONS = [
    ("polaris10", 36, 64, 1360),
    ("vega20", 60, 64, 1700),
    ("navi21", 60, 64, 2475),
    ("navi31", 96, 128, 2371),
    ("phoenix", 12, 128, 2700),
    ("strix1", 16, 128, 2900),
    ("gfx1201", 64, 128, 2460),
]
RADEON_ADDRESS = "0000:04:00.0"


def need_drivers():
    need_path(MESA.parent / ".recipe")


def done_on(card, *arguments, under=()):
    need_drivers()
    unhidden = {"SLURM_JOB_ID": None, "GPU_DEVICE_ORDINAL": None, "ZE_AFFINITY_MASK": None}
    # The shims tell of each request that they do not know.
    quiet = ["sh", "-c", '"$@" 2>/dev/null', "sh"]
    return execute([*under, *quiet, *card.prefix, FLOPCHECK, *arguments], unhidden)


def report_on(card, *arguments, under=()):
    """Outside a job, the one CPU that a test is given would be worth a warning."""
    return Report.of(done_on(card, *arguments, "--ignore=cpu-affinity", "--json", under=under))


def listed_device(card):
    (device,) = Report.of(done_on(card, "devices", "--json")).devices_of(card.backend)
    return device


def assert_not_rated(card, driver, name):
    device = listed_device(card)
    assert (device["driver"], device["device_type"]) == (driver, "gpu")
    assert name in device["device_name"]
    assert (device["architecture"], device["rated_gflops"]) == ("", None)


def assert_no_work(card, host, *options):
    """The shim runs nothing. That is the card's fault, and is not taken for work on the CPU."""
    with busy_cpu() if host == "busy" else contextlib.nullcontext(()) as under:
        words = ["--suite=quick", f"--backend={card.backend}", *options]
        report = report_on(card, *words, under=under)
    assert report.outcome() == [1, "no-work"] and "ok" not in report.statuses()


def assert_tight_kernels(target, least_gemm_share, local_bits):
    """The kernels that a run would choose spill nothing, and their loops are mostly FMAs."""
    chosen = target.choose([GEMM, LSTM, FMA, *OTHERS])
    kernels = target.compile(chosen)
    memory = {word: (kernel.spills, kernel.scratch_bytes) for word, kernel in kernels.items()}
    assert memory == dict.fromkeys(chosen, (0, 0))

    gemm, lstm, fma = (main_step(word, kernels[word]) for word in chosen[:3])
    assert gemm.share >= least_gemm_share
    assert fma.share >= 0.95
    assert gemm.local_bits == lstm.local_bits == local_bits


def assert_every_kernel_compiles(target, has_f64):
    files = [*SOURCE.glob("kernels/tiled/*.cl"), SOURCE / "kernels/common/checks.cl"]
    lines = [line for file in files for line in file.read_text().splitlines()]
    entries = [line[5:].split("(")[0] for line in lines if line.startswith("void ")]
    usable = [one for one in schedules("tiled") if has_f64 or "f64" not in one]
    wanted = [f"{schedule}/{entry}" for schedule in usable for entry in entries]
    assert len(wanted) >= 50 and target.choose(wanted) == wanted
