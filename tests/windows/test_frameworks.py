"""`doctor --for` on real wheels, held against what each framework itself says under Wine."""

import re
import shutil
import subprocess

import pytest
from harness import PACKAGES
from wine import BUILT, DOCTOR_FOR, DOWNLOADS, compile_pe, fake_gpu, link_tree


# Importing all of it takes 40 s under Wine, and its compiled core has the answers.
TENSORFLOW_CORE = """
import importlib.util, sys
for name in ("tensorflow", "tensorflow.python"):
    sys.modules[name] = importlib.util.module_from_spec(importlib.util.find_spec(name))
from tensorflow.python import pywrap_tfe
from tensorflow.python.util import _pywrap_util_port
print(pywrap_tfe.TF_ListPhysicalDevices(), "CUDA:", _pywrap_util_port.IsGoogleCudaEnabled())
"""


@pytest.fixture(scope="session")
def python(one_windows):
    return link_tree(DOWNLOADS / "python", one_windows.drive / "Python 3.10") / "python.exe"


@pytest.fixture(autouse=True)
def installed_driver(windows):
    """Python finds it only where NVIDIA's installer puts it."""
    link = windows.drive / "windows/system32/nvcuda.dll"
    shutil.copy(BUILT / "fakes/cuda/nvcuda.dll", link)
    yield
    link.unlink()


@pytest.fixture
def environment(windows, python, folder):
    def make(name=None):
        assert (
            windows.execute(python, "-m", "venv", "--without-pip", folder / "env").returncode == 0
        )
        if name:
            link_tree(DOWNLOADS / name, folder / "env/Lib/site-packages")
        return folder / "env/Scripts/python.exe"

    return make


def said(windows, python, code, env):
    # Wine's C library lacks functions that TensorFlow calls, and Python has Microsoft's beside it.
    overrides = windows.variables["WINEDLLOVERRIDES"] + ";ucrtbase=n,b"
    env = {**env, "WINEDLLOVERRIDES": overrides}
    return "".join(windows.start(python, "-c", code, env=env, errors="replace").communicate())


def test_tensorflow_2_10_names_the_dlls_that_it_misses(windows, environment):
    python = environment("tensorflow-2.10")
    # TensorFlow finds this one, because it looks on PATH.
    env = fake_gpu(DOWNLOADS / "cuda-11/nvidia/cuda_runtime/bin", devices=86)
    report = windows.report(*DOCTOR_FOR, python, env=env)
    assert report.outcome() == [1, "program-library-missing"], report
    finding = report.finding("program-library-missing")
    ours = set(re.findall(r"\w+\.dll", finding["summary"]))
    own_words = said(windows, python, TENSORFLOW_CORE, env)
    theirs = set(re.findall(r"Could not load dynamic library '(.*?)'", own_words))
    assert "cudnn64_8.dll" in ours and "cudart64_110.dll" not in ours
    assert ours == {name.lower() for name in theirs}, own_words
    assert re.search(
        r"pip install .*nvidia-cublas-cu11.*; \$env:PATH = .*nvidia\\cublas\\bin;", finding["fix"]
    )


def test_tensorflow_2_11_has_no_gpu_on_windows(windows, environment):
    python = environment("tensorflow-2.11")
    report = windows.report(*DOCTOR_FOR, python.parent.parent, env=fake_gpu())
    assert report.outcome() == [1, "program-cpu-only"], report
    assert re.search("TensorFlow 2.11.*WSL 2.*tensorflow==2.10.1", report.words("program-cpu-only"))
    assert "CUDA: False" in said(windows, python, TENSORFLOW_CORE, fake_gpu())


@pytest.mark.long
def test_pytorch_from_pypi_is_a_cpu_build(windows, environment):
    python = environment("torch")
    report = windows.report(*DOCTOR_FOR, python, env=fake_gpu(api=12080))
    assert report.outcome() == [1, "program-cpu-only"], report
    program = f"& '{windows.path(python)}' -m pip"
    assert report.finding("program-cpu-only")["fix"].endswith(
        f"`{program} uninstall -y torch; {program} install torch "
        "--index-url https://download.pytorch.org/whl/cu126`"
    )
    assert "not compiled with CUDA" in said(
        windows, python, "import torch; torch.ones(1).cuda()", fake_gpu()
    )


def test_onnx_runtime_lacks_the_dlls_that_its_provider_imports(windows, environment):
    python = environment("onnxruntime")
    report = windows.report(*DOCTOR_FOR, python, env=fake_gpu(devices=86))
    assert report.outcome() == [1, "program-library-missing"], report
    finding = report.finding("program-library-missing")
    provider = DOWNLOADS / "onnxruntime/onnxruntime/capi/onnxruntime_providers_cuda.dll"
    listing = subprocess.check_output(
        [PACKAGES / "mingw/bin/x86_64-w64-mingw32-objdump", "-p", provider], text=True
    )
    imported = re.findall(r"dll name: (cu\w+\.dll)", listing.lower())
    assert "cudnn64_9.dll" in imported and re.findall(r"\w+\.dll", finding["summary"]) == imported
    assert "'nvidia-cudnn-cu12>=9,<10'" in finding["fix"]
    code = """import onnxruntime as ort, onnxruntime.datasets as data
model = data.get_example('sigmoid.onnx')
print(ort.InferenceSession(model, providers=['CUDAExecutionProvider']).get_providers())"""
    own_words = said(windows, python, code, fake_gpu())
    assert "['CPUExecutionProvider']" in own_words and "error 126" in own_words.replace("\0", "")


def test_python_does_not_look_on_path_for_a_modules_dlls(windows, environment, folder):
    python = environment()
    runtime = compile_pe(folder / "cuda/cudart64_12.dll", "void call(void) {}")
    source = "void call(void); void *PyInit_fast(void) { call(); return 0; }"
    module = compile_pe(folder / "env/Lib/site-packages/fast.pyd", source, runtime)
    env = fake_gpu(runtime.parent)
    report = windows.report(*DOCTOR_FOR, module, env=env)
    assert report.outcome() == [3, "program-library-missing"], report
    assert "DLL load failed" in said(windows, python, "import fast", env)
    lines = re.search("`(.*)`", report.finding("program-library-missing")["fix"])[1]
    # It now gets as far as the module's own start.
    assert "initialization of fast failed" in said(windows, python, lines + "; import fast", env)


def test_a_conda_environment_has_its_library_folder(windows, folder):
    prefix = link_tree(DOWNLOADS / "python", folder / "conda")
    runtime = compile_pe(prefix / "Library/bin/cudart64_12.dll", "void call(void) {}")
    source = "void call(void); void *PyInit_fast(void) { call(); return 0; }"
    module = compile_pe(prefix / "Lib/site-packages/fast.pyd", source, runtime)
    report = windows.report(*DOCTOR_FOR, module, env=fake_gpu())
    assert report.outcome() == [0], report
    assert "initialization of fast failed" in said(
        windows, prefix / "python.exe", "import fast", fake_gpu()
    )
