"""`doctor --for` on a real program from conda-forge. scripts/test-programs installs it."""

from environments import check
from harness import PACKAGES, need_path


def test_conda_forges_llama_cpp_is_built_for_vulkan():
    report = check(need_path(PACKAGES / "llama-vulkan/bin/llama-cli"))
    assert "it uses Vulkan" in report.words("program-no-device")
