"""What the GPU vendors' real compilers make of our kernels. These are counts, and no speeds."""

import shutil

import pytest
from compilers import drivers
from compilers.code import Instruction, Kernel, Kind
from compilers.targets import TARGETS, Driver, compile_all, main_step
from harness import PACKAGES, SOURCE, execute, need, need_path, schedules

pytestmark = pytest.mark.slow

GEMM, LSTM, FMA = "gemm:4096x4096x4096", "lstm:512x1024x1024", "fma:65536"
# Between them, these get most schedules.
OTHERS = ["gemm:32x32x32", "gemm:16x1760x1760", "lstm:18x256x256", "lstm:64x512x512", "memory:512"]
# The aim is 0.85. docs/performance.md says why three compilers stay under it.
LEAST_GEMM_SHARE = {"nvcc": 0.92, "clang": 0.81, "intel-gpu": 0.83, "anv": 0.71}
# For AMD's GPUs, Mesa splits every load from local memory into halves.
WIDEST_LOCAL_BITS = {"radv": 64, "rusticl": 64}


def target_named(name):
    if name.startswith("nvcc"):
        need(shutil.which("nvcc"), "nvcc")
        need_path(PACKAGES / "nvidia/bin/nvdisasm")
    else:
        need_path(drivers.MESA.parent / ".recipe")
    return TARGETS[name]


@pytest.mark.parametrize("name", TARGETS)
def test_the_chosen_kernels_spill_nothing_and_their_loops_are_tight(name):
    target, compiler = target_named(name), name.split("/")[0]
    chosen = target.choose([GEMM, LSTM, FMA, *OTHERS])
    kernels = compile_all(target, chosen)
    memory = {word: (kernel.spills, kernel.scratch_bytes) for word, kernel in kernels.items()}
    assert memory == dict.fromkeys(chosen, (0, 0))

    gemm, lstm, fma = (main_step(word, kernels[word]) for word in chosen[:3])
    assert gemm.share >= LEAST_GEMM_SHARE.get(compiler, 0.85)
    assert fma.share >= 0.95
    assert gemm.local_bits == lstm.local_bits == WIDEST_LOCAL_BITS.get(compiler, 128)


@pytest.mark.parametrize("name", ["anv/arc-a", "anv/arc-b"])
def test_a_schedule_that_spills_gives_way_to_a_smaller_one(name):
    large = "tiled-128x128/gemm_tiled"
    assert compile_all(target_named(name), [large])[large].spills > 100
    assert TARGETS[name].choose([GEMM]) == ["tiled-64x64/gemm_tiled"]
    assert TARGETS["radv/rdna3"].choose([GEMM]) == [large]


@pytest.mark.parametrize("name", [name for name in TARGETS if isinstance(TARGETS[name], Driver)])
def test_every_kernel_compiles(name):
    files = [*SOURCE.glob("kernels/tiled/*.cl"), SOURCE / "kernels/common/checks.cl"]
    lines = [line for file in files for line in file.read_text().splitlines()]
    entries = [line[5:].split("(")[0] for line in lines if line.startswith("void ")]
    has_f64 = name.startswith(("radv", "nvk", "anv/arc-b"))
    usable = [one for one in schedules("tiled") if has_f64 or "f64" not in one]
    wanted = [f"{schedule}/{entry}" for schedule in usable for entry in entries]
    assert len(wanted) >= 50 and target_named(name).choose(wanted) == wanted


def test_the_table_has_a_row_for_each_kernel_and_takes_candidates():
    target_named("nvcc/sm_90")
    kernels = [f"--kernel=tiled-128x128{end}/gemm_tiled" for end in ("", "-one-loop")]
    variables = {"FLOPCHECK_PACKAGES": PACKAGES, "FLOPCHECK_BUILD": drivers.BUILD}
    done = execute([SOURCE / "scripts/sass", "--target=nvcc", *kernels], variables)
    rows = [line.split() for line in done.stdout.splitlines()[1:]]
    # The loops take two slabs and one, each with 8 by 8 by 8 FMAs.
    assert [round(float(row[5][:-1]) * int(row[6]) / 51200) for row in rows] == [2, 1] * 4
    shares = [float(row[5][:-1]) for row in rows]
    assert min(shares[::2]) > max(shares[1::2]) and {row[3] for row in rows} == {"0"}


def test_a_loop_inside_the_main_loop_counts_once_for_each_of_its_steps():
    fma, other = Instruction(Kind.FMA), Instruction(Kind.VECTOR)
    inner = ["inner", fma, fma, other, Instruction(Kind.SCALAR, 0, "inner", True)]
    slow_way = [Instruction(Kind.SCALAR, 0, "whole", True), other, other, "whole"]
    outer = ["outer", Instruction(Kind.GLOBAL_LOAD, 128), *slow_way, *inner]
    step = Kernel(0, 0, 0, [*outer, Instruction(Kind.SCALAR, 0, "outer", True)]).main_step(8)
    assert (step.multiply_adds, -step.saved) == (8, 1 + 4 * 3)
