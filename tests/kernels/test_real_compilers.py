"""What the GPU vendors' real compilers make of our kernels. These are counts, and no speeds."""

import shutil

import pytest
from compilers.code import Instruction, Kernel, Kind, kinds_in
from compilers.targets import TARGETS, Driver
from gpu_drivers import assert_every_kernel_compiles, assert_tight_kernels, need_drivers
from harness import BUILD, PACKAGES, SOURCE, execute, need, need_path

pytestmark = [pytest.mark.slow, pytest.mark.kernels, pytest.mark.all_cpus]

# The aim is 0.85. docs/performance.md says why some compilers stay under it.
LEAST_GEMM_SHARE = {"nvcc": 0.92, "clang": 0.81, "intel-gpu": 0.83}
# For AMD's GPUs, Mesa splits every load from local memory into halves.
WIDEST_LOCAL_BITS = {"rusticl": 64}


def target_named(name):
    if name.startswith("nvcc"):
        need(shutil.which("nvcc"), "nvcc")
        need_path(PACKAGES / "nvidia/bin/nvdisasm")
    else:
        need_drivers()
    return TARGETS[name]


@pytest.mark.parametrize("name", TARGETS)
def test_the_chosen_kernels_spill_nothing_and_their_loops_are_tight(name):
    compiler = name.split("/")[0]
    share, bits = LEAST_GEMM_SHARE.get(compiler, 0.85), WIDEST_LOCAL_BITS.get(compiler, 128)
    assert_tight_kernels(target_named(name), share, bits)


@pytest.mark.parametrize("precision", ["f16", "bf16"])
@pytest.mark.parametrize("name", [name for name in TARGETS if name.startswith("nvcc")])
def test_nvccs_matrix_loops_load_whole_fragments_and_spill_nothing(name, precision):
    gemm, probe = (f"matrix-128x128-{precision}/{one}_matrix" for one in ("gemm", "mma"))
    others = [f"matrix-{size}-{precision}/gemm_matrix" for size in ("64x64", "16x64")]
    kernels = target_named(name).compile([gemm, probe, *others])
    assert {(kernel.spills, kernel.scratch_bytes) for kernel in kernels.values()} == {(0, 0)}
    loop = kernels[gemm].matrix_loop()
    counts = kinds_in(loop)
    wanted = {Kind.MATRIX: 64, Kind.MATRIX_LOAD: 16, Kind.GLOBAL_LOAD: 8, Kind.LOCAL_LOAD: 0}
    assert {kind: counts[kind] for kind in wanted} == wanted
    # For sm_120, nvcc pads each matrix instruction with one that does nothing.
    assert len(loop) <= (210 if name.endswith("120") else 145)
    assert set(kinds_in(kernels[probe].matrix_loop())) == {Kind.MATRIX, Kind.VECTOR}


@pytest.mark.parametrize("name", [name for name in TARGETS if isinstance(TARGETS[name], Driver)])
def test_every_kernel_compiles(name):
    assert_every_kernel_compiles(target_named(name), has_f64=False)


def test_the_table_has_a_row_for_each_kernel_and_takes_candidates():
    target_named("nvcc/sm_90")
    kernels = [f"--kernel=tiled-128x128{end}/gemm_tiled" for end in ("", "-one-loop")]
    variables = {"FLOPCHECK_PACKAGES": PACKAGES, "FLOPCHECK_BUILD": BUILD}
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
