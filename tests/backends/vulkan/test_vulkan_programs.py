"""`doctor --for` a program that is built for Vulkan."""

import pytest
from environments import MAIN, command_of, is_clean
from harness import compile_c
from made_up_machine import AMD


@pytest.fixture
def llama(machine, tmp_path):
    """A Vulkan build."""
    own = f"-Wl,-rpath,{tmp_path}/lib"
    library = compile_c(tmp_path / "lib/libvulkan.so.1", "")
    for name in ("libggml-vulkan.so.0", "libggml.so.0"):
        library = compile_c(tmp_path / "lib" / name, "", library, own)
    return compile_c(tmp_path / "bin/llama-cli", MAIN, library, own)


def test_a_vulkan_build_needs_a_driver_for_this_card(machine, llama, vulkan):
    machine.card(AMD, 0x744C, "amdgpu", render=0o666).register()
    report = machine.doctor("--for", llama, **vulkan.lavapipe().env)
    assert report.outcome() == [1, "program-no-device"]
    assert "llvmpipe" in report.words("program-no-device")
    # The layer's card is not measured, since the fallback test would see through it.
    env = vulkan.layer("discrete").env
    assert is_clean(machine.doctor("--for", llama, "--device", "native", **env))


def test_cuda_works_in_a_container_and_vulkan_does_not(machine, llama, vulkan, tmp_path):
    def report(capabilities):
        return machine.doctor("--for", llama, NVIDIA_DRIVER_CAPABILITIES=capabilities, **vulkan.env)

    machine.card().module().cuda().container()
    command = command_of(report("compute,utility"), "program-no-device")
    assert command == "-e NVIDIA_DRIVER_CAPABILITIES=compute,utility,graphics"
    vulkan.driver("nvidia_icd", tmp_path / "libGLX_nvidia.so.0")
    words = repr(report("all"))
    assert "libGLX_nvidia.so.0, which is not there" in words and "container toolkit" in words
    vulkan.path("icd.d/nvidia_icd.json").unlink()
    env = vulkan.lavapipe().layer("nvidia").env
    assert is_clean(machine.doctor("--for", llama, "--device", "cuda", **env))
