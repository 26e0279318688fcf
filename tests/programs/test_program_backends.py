"""`doctor --for` a program with backends of its own, and a build for ROCm or Intel."""

import pytest
from environments import (
    MAIN,
    Environment,
    amd_code,
    answers,
    check,
    command_of,
    gpu_code,
    is_clean,
    without_toolkit,
)
from harness import compile_c
from made_up_machine import AMD, INTEL


def test_ollama_is_judged_by_its_best_backend(machine, tmp_path):
    ollama = compile_c(tmp_path / "bin/ollama", 'const char *name = "libcuda.so.1";' + MAIN)
    base = compile_c(tmp_path / "lib/ollama/libggml-base.so", "")
    compile_c(tmp_path / "lib/ollama/libggml-cpu-haswell.so", "", base)
    assert "unpack the whole release" in check(ollama).words("program-cpu-only")
    for major in (12, 13):
        runtime = compile_c(tmp_path / f"lib/ollama/cuda_v{major}/libcudart.so.{major}", "")
        compile_c(runtime.parent / "libggml-cuda.so", gpu_code([90]), base, runtime)
    assert is_clean(check(ollama))
    (tmp_path / "lib/ollama/cuda_v12/libcudart.so.12").unlink()
    assert is_clean(check(ollama))
    runtime.unlink()
    report = check(ollama, machine=without_toolkit(machine))
    assert report.outcome() == [1, "program-library-missing"]


def test_any_program_is_followed_into_a_plugin_that_it_names(tmp_path):
    program = compile_c(tmp_path / "render", 'const char *name = "libgpu_part.so";' + MAIN)
    assert check(program).outcome() == [1, "program-cpu-only"]
    compile_c(tmp_path / "plugins/libgpu_part.so", gpu_code([60]))
    assert check(program).outcome() == [1, "program-no-gpu-code"]
    compile_c(tmp_path / "plugins/libgpu_part.so", gpu_code([90]))
    assert is_clean(check(program))


def test_a_program_imports_a_symbol_that_its_library_has_lost(tmp_path):
    library = compile_c(tmp_path / "libmodel.so", gpu_code([90]) + "void run() {}")
    source = "void run(); int main() { run(); }"
    program = compile_c(tmp_path / "train", source, library, f"-Wl,-rpath,{tmp_path}")
    assert is_clean(check(program))
    compile_c(library, gpu_code([90]) + "void start() {}")
    assert check(program).outcome() == [1, "program-symbol-missing"]


@pytest.fixture
def strix_halo(machine):
    machine.card(AMD, 0x1586, "amdgpu", render=0o666).file("/dev/kfd").register()
    facts = "simd_count 80\ngfx_target_version 110501\nlocation_id 15104\ndomain 0\n"
    return machine.file("/sys/class/kfd/kfd/topology/nodes/1/properties", facts)


def test_a_rocm_build_without_code_for_the_card(strix_halo, tmp_path):
    env = Environment(tmp_path)
    env.torch(amd_code("gfx90a:xnack-", "gfx1100"), cuda=None, hip="7.0.1")
    report = strix_halo.doctor("--for", env.prefix)
    assert report.outcome() == [1, "program-no-gpu-code"]
    assert "is gfx1151; libtorch_hip.so has code for gfx90a, gfx1100" in repr(report)
    assert command_of(report, "program-no-gpu-code") == "export HSA_OVERRIDE_GFX_VERSION=11.0.0"
    assert is_clean(strix_halo.doctor("--for", env.prefix, HSA_OVERRIDE_GFX_VERSION="11.0.0"))
    for target in ("gfx1151", "gfx11-generic"):
        env.torch(amd_code("gfx1100", target), cuda=None, hip="7.0.1")
        assert is_clean(strix_halo.doctor("--for", env.prefix))
    hidden = strix_halo.doctor("--for", env.prefix, HIP_VISIBLE_DEVICES="-1")
    assert command_of(hidden, "program-no-device") == "unset HIP_VISIBLE_DEVICES"


@pytest.mark.parametrize(
    "variables, fix",
    [({}, "--device /dev/kfd"), ({"KUBERNETES_SERVICE_HOST": "x"}, "amd.com/gpu: 1")],
)
def test_a_rocm_build_in_a_container_without_kfd(strix_halo, tmp_path, variables, fix):
    env = Environment(tmp_path)
    env.torch(amd_code("gfx1151"), cuda=None, hip="7.0.1")
    (strix_halo.root / "dev/kfd").unlink()
    report = strix_halo.container().doctor("--for", env.prefix, **variables)
    assert answers(report) == {"PyTorch 2.5.1": "no"}
    assert fix in report.words("program-no-device")


def test_a_cuda_build_on_an_amd_card(strix_halo, tmp_path):
    env = Environment(tmp_path)
    env.torch(cuda="13.0")
    report = strix_halo.doctor("--for", env.prefix, "--explain", "Found no NVIDIA driver on your")
    assert report.outcome() == [1, "program-wrong-vendor"]
    assert "rocm" in command_of(report, "program-wrong-vendor")
    first = report["explanation"]["causes"][0]
    assert (first["code"], first["standing"]) == ("program-wrong-vendor", "found")


def test_an_intel_build_needs_its_card_and_level_zeros_driver(machine, tmp_path):
    env = Environment(tmp_path)
    env.torch("", cuda=None), env.library("torch/lib/libtorch_xpu.so")
    assert check(env.prefix).outcome() == [1, "program-wrong-vendor"]
    machine.card(INTEL, 0xE20B, "xe", render=0o666).register()
    report = machine.doctor("--for", env.prefix)
    assert answers(report) == {"PyTorch 2.5.1": "no"} and "libze-intel-gpu1" in repr(report)
    driver = compile_c(tmp_path / "drivers/libze_intel_gpu.so.1", "")
    assert is_clean(machine.doctor("--for", env.prefix, LD_LIBRARY_PATH=driver.parent))
