"""Cooperative matrices: run on a recent lavapipe, and compiled by Mesa's drivers for real cards."""

import re
import shutil

import pytest
from compilers.code import Kind, kinds_in
from gpu_drivers import need_drivers
from harness import BRIEF, PACKAGES, SOURCE, Report, conformance, execute, flopcheck, need_path
from harness import schedules
from vulkan_targets import TARGETS

pytestmark = pytest.mark.slow

# The largest needs more local memory than lavapipe offers.
F16 = [name for name in schedules("matrix") if name.endswith("-f16") and "128" not in name]
BOTH = [*BRIEF, "--case", "gemm:40x40x40:f16", "--backend", "vulkan"]


def validated(vulkan):
    """Debian's layer is older than the extension."""
    name = "explicit_layer.d/VkLayer_khronos_validation.json"
    shutil.copy(need_path(PACKAGES / "validation/share/vulkan" / name), vulkan.path(name))
    return {
        **vulkan.lavapipe("conda-forge").env,
        "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
        "LD_LIBRARY_PATH": PACKAGES / "validation/lib",
    }


@pytest.mark.long
@pytest.mark.kernels
@pytest.mark.parametrize("schedule", F16)
def test_the_conformance_list_with_a_silent_validation_layer(vulkan, schedule):
    (line,) = conformance("vulkan", "lavapipe", schedule, env=validated(vulkan))
    assert line.endswith(" 0 wrong, 0 refused")


def test_that_validation_layer_is_heard_when_it_speaks(vulkan, tmp_path):
    settings = tmp_path / "vk_layer_settings.txt"
    settings.write_text("khronos_validation.report_flags = error,warn,perf,info\n")
    report = Report(*BOTH, env={**validated(vulkan), "VK_LAYER_SETTINGS_PATH": settings})
    assert "Validation" in report.words("driver-stdout")


def test_a_driver_without_the_extension_says_so_and_emulates_nothing(vulkan):
    report = Report(*BOTH, env=vulkan.lavapipe().env)
    (row,) = report.rows(precision="f16")
    assert row["status"] == "unsupported" and "VK_KHR_cooperative_matrix" in row["detail"]
    assert report.outcome() == [0] and report.statuses(precision="f32") == {"ok"}


def test_a_driver_that_crashes_on_the_extension_costs_only_those_rows(vulkan):
    env = vulkan.lavapipe("conda-forge").layer("no-matrices").env
    report = Report(*BOTH, "--case", "lstm:3x8x8", env=env)
    assert report.outcome() == [1, "driver-crash"]
    assert report.statuses(precision="f16") == {"crashed"}
    assert [row["status"] for row in report.rows(precision="f32")] == ["ok", "ok"]


def test_a_device_with_bf16_numbers_and_no_matrices_of_them_is_known_to_lack_bf16(vulkan):
    env = vulkan.lavapipe("conda-forge").layer("bf16").env
    report = Report("--case", "gemm:8x8x8:bf16", *BOTH, env=env)
    assert report.outcome() == [0] and report.statuses(precision="f16") == {"ok"}
    (row,) = report.rows(precision="bf16")
    assert row["status"] == "unsupported" and "cooperative matrices of bf16" in row["detail"]
    assert [(one["has_f16"], one["has_bf16"]) for one in report["devices"]] == [(True, False)]


def test_the_version_says_which_shaders_the_build_has():
    assert re.search("vulkan: .*matrix units in f16 and bf16", flopcheck("--version").stdout)


@pytest.mark.kernels
def test_a_build_with_an_old_glslang_says_that_it_lacks_them(tmp_path):
    old = "/usr/bin/glslangValidator"
    if int(re.search(r"Glslang Version: \d+:(\d+)", execute([old, "-v"]).stdout)[1]) >= 13:
        pytest.skip("the system's glslang has cooperative matrices")
    options = [f"-DFLOPCHECK_GLSLANG={old}", "-DFLOPCHECK_CUDA=OFF", "-DBUILD_TESTING=OFF"]
    done = execute(["cmake", "-S", SOURCE, "-B", tmp_path, *options])
    assert done.returncode == 0, done.stderr
    generated = "".join(file.read_text() for file in tmp_path.glob("generated/**/*.*"))
    assert "without matrix units, which need glslang 13" in generated
    assert "gemm_tiled" in generated and '"matrix-64x64-f16", "gemm_matrix"' not in generated


@pytest.mark.kernels
@pytest.mark.all_cpus
@pytest.mark.parametrize(
    "name, precision, most_spills",
    [
        ("radv/rdna3", "f16", 0),
        ("radv/rdna4", "f16", 0),
        ("radv/rdna4", "bf16", 0),
        ("anv/arc-b", "f16", 0),
        # The aim is none, which docs/performance.md gives as missed.
        ("anv/arc-a", "f16", 14),
    ],
)
def test_the_chosen_kernels_use_the_units_in_their_loops(name, precision, most_spills):
    need_drivers()
    cases = ["gemm:4096x4096x4096", "gemm:16x4096x4096", "lstm:512x1024x1024", "mma:1024"]
    chosen = TARGETS[name].choose([f"{case}:{precision}" for case in cases])
    assert len(chosen) == len(cases)
    for word, kernel in TARGETS[name].compile(chosen).items():
        assert kernel.spills <= most_spills, word
        assert kinds_in(kernel.matrix_loop())[Kind.MATRIX] > 0, word
