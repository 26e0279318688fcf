"""`doctor --for` on real packages: healthy ones, and broken ones that its commands must mend."""

import pytest
from installs import Install

ONNX_SESSION = """
import onnxruntime, onnxruntime.datasets
assert "CUDAExecutionProvider" in onnxruntime.get_available_providers()
model = onnxruntime.datasets.get_example("sigmoid.onnx")
try:
    onnxruntime.InferenceSession(model, providers=["CUDAExecutionProvider"])
finally:
    assert "libonnxruntime_providers_cuda.so" in open("/proc/self/maps").read()
"""
JAX_PLUGIN = """
import jax._src.lib, jaxlib.plugin_support
assert jaxlib.plugin_support.import_from_plugin("cuda", "_solver")
assert jax._src.lib.cuda_versions.cusparse_get_version() > 0
"""


@pytest.fixture
def install(tmp_path):
    return lambda *packages, **how: Install(tmp_path / "env", *packages, **how)


@pytest.mark.parametrize(
    "packages, names",
    [
        ("torch torchvision bitsandbytes", ["PyTorch", "Triton", "bitsandbytes", "torchvision"]),
        ("jax[cuda13]", ["JAX"]),
        ("tensorflow[and-cuda]", ["TensorFlow"]),
        ("cupy-cuda13x[ctk] numba-cuda[cu13]", ["CuPy", "Numba", "nvmath-python"]),
        ("xgboost", ["XGBoost"]),
    ],
)
def test_a_healthy_install_gets_a_yes(install, packages, names):
    assert install(*packages.split()).answers() == dict.fromkeys(names, "yes")


def prove(env, code, name, program):
    assert not env.loads(program)
    env.mend(code)
    assert env.loads(program)
    assert env.answers()[name] == "yes"


def test_onnx_runtime_without_libraries_then_overwritten_then_half_removed(install):
    env = install("onnxruntime-gpu")
    prove(env, "program-library-missing", "ONNX Runtime", ONNX_SESSION)
    env.uv("install", "onnxruntime")
    prove(env, "program-packages-clash", "ONNX Runtime", ONNX_SESSION)
    env.uv("install", "onnxruntime")
    env.uv("uninstall", "onnxruntime")
    prove(env, "program-files-gone", "ONNX Runtime", ONNX_SESSION)


def test_jax_for_the_cpu_then_with_another_jaxlib(install):
    env = install("jax")
    prove(env, "program-cpu-only", "JAX", JAX_PLUGIN)
    env.uv("install", "jax==0.7.2", "jaxlib==0.7.2")
    prove(env, "program-versions-differ", "JAX", JAX_PLUGIN)


def test_jax_with_an_older_nvjitlink_on_the_path(install, tmp_path):
    env = install("jax[cuda12]")
    env.uv("install", "--target", str(tmp_path / "old"), "nvidia-nvjitlink-cu12==12.0.140")
    env.exports = f"export LD_LIBRARY_PATH={tmp_path}/old/nvidia/nvjitlink/lib:$LD_LIBRARY_PATH; "
    prove(env, "program-symbol-missing", "JAX", JAX_PLUGIN)


@pytest.mark.parametrize("wheel", ["cupy-cuda12x==13.6.0", "cupy-cuda13x"])
def test_cupy_without_nvrtc(install, wheel):
    program = "from cupy.cuda import nvrtc, cublas, curand; nvrtc.getVersion()"
    prove(install(wheel), "program-library-missing", "CuPy", program)


def test_pytorch_without_one_of_nvidias_wheels(install):
    env = install("torch")
    env.uv("uninstall", "nvidia-cudnn-cu13")
    prove(env, "program-library-missing", "PyTorch", "import torch")


def test_ctranslate2_without_cublas(install):
    program = "import ctranslate2, ctypes; ctypes.CDLL('libcublas.so.12')"
    prove(install("ctranslate2"), "program-library-missing", "CTranslate2", program)


def test_xgboost_for_the_cpu_where_pip_installs(install):
    program = "import xgboost; assert xgboost.build_info()['USE_CUDA']"
    prove(install("xgboost-cpu", with_pip=True), "program-cpu-only", "XGBoost", program)
