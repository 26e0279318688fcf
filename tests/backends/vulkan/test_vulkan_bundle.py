"""The steps of scripts/gpu-check that use Vulkan."""

import gzip
import re

import pytest
from harness import execute, fake_gpu, read_csv

pytestmark = pytest.mark.slow


def test_the_bundle_sets_vulkan_beside_cuda_on_one_card(bundle, vulkan, tmp_path):
    """Its Vulkan is lavapipe in disguise."""
    env = {**fake_gpu(), **vulkan.lavapipe().layer("nvidia").env, "ONLY": "Vulkan"}
    env.update(CONFORMANCE="tiled-16x32", VULKAN_CASES="gemm:64x64x64")
    done = execute([bundle / "gpu-check", tmp_path / "out"], env)
    assert "passed   conformance through Vulkan" in done.stdout
    rows = [row for row in read_csv(tmp_path / "out/results.csv") if row["status"] == "ok"]
    rates = {row["backend"]: float(row["value"]) for row in rows}
    (ratio,) = re.findall(r"Vulkan at (\S+)x CUDA on gemm:64x64x64", done.stdout)
    assert float(ratio) == pytest.approx(rates["vulkan"] / rates["cuda"], abs=0.01)
    carried = {path.stem for path in (bundle / "lib/vulkan").iterdir()}
    assert carried > {"libvulkan.so.1", "libXext.so.6", "libEGL.so.1"}
    for name in carried:
        packed = (bundle / f"lib/vulkan/{name}.gz").read_bytes()
        (tmp_path / name).write_bytes(gzip.decompress(packed))
        listing = execute(["readelf", "-d", tmp_path / name]).stdout
        needed = re.findall(r"NEEDED.*\[(.*)\]", listing)
        assert needed, name
        assert all(one in carried or re.match("lib[cm].so|libdl|ld-", one) for one in needed), name


def test_the_log_says_why_vulkan_does_not_offer_the_card(bundle, vulkan, tmp_path):
    vulkan.driver("nvidia_icd", "libGLX_gone.so.0")
    env = {**fake_gpu(), "VK_DRIVER_FILES": vulkan.path("icd.d/nvidia_icd.json")}
    done = execute([bundle / "gpu-check", tmp_path / "out", "apis"], env)
    assert done.returncode == 0 and "libGLX_gone.so.0" in done.stdout.split("== why Vulkan")[1]
