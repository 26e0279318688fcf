"""`run --for` and `try --for` measure the libraries that an environment would load."""

import shutil
from pathlib import Path

import pytest
from environments import MAIN, Environment, gpu_code
from harness import BRIEF, BUILD, Report, compile_c, fake_gpu, flopcheck, need, need_path, only
from harness import read_csv

CUDA = ["--suite", "quick", "--backend", "cuda"]

# A cuBLAS of its own. The other calls, and without FAILS this one too, go to the test driver's.
CUBLAS = """
#ifdef FAILS
int cublasCreate_v2(void **handle) { return 13; }
#endif
"""


def torch_with_cublas(folder, *options):
    environment = Environment(folder)
    driver = need_path(BUILD / "fakes/cuda/libcuda.so.1")
    cublas = environment.library("nvidia/cu13/lib/libcublas.so.13", CUBLAS, driver, *options)
    environment.torch(cuda="13.0")
    beside = "-Wl,-rpath,$ORIGIN/../../nvidia/cu13/lib,--disable-new-dtags"
    environment.library("torch/lib/libtorch.so", gpu_code([90]), cublas, beside)
    return environment.prefix, cublas


def system_openblas():
    return need(sorted(Path("/usr/lib").glob("*/libopenblas.so.0")), "OpenBLAS")[0]


@pytest.mark.slow
def test_the_environments_cublas_is_measured_and_recorded(tmp_path):
    prefix, _ = torch_with_cublas(tmp_path)
    report = Report(*CUDA, "--for", prefix, "--csv", tmp_path / "r.csv", env=fake_gpu())
    assert report.outcome() == [0]
    measured = report.rows(implementation="cublas", status="ok")
    assert {row["precision"] for row in measured} == {"f32", "f16", "bf16"}
    assert "libraries_for" in read_csv(tmp_path / "r.csv")[-1]["extra"]
    done = flopcheck(*CUDA, "--baseline", tmp_path / "r.csv", env=fake_gpu())
    assert done.returncode == 2 and "--for" in done.stderr


@pytest.mark.slow
def test_a_broken_cublas_of_the_environment_is_not_hidden_by_the_systems(tmp_path):
    prefix, _ = torch_with_cublas(tmp_path, "-DFAILS")
    options = [*BRIEF, "--backend", "cuda", "--implementation", "cublas"]
    env = fake_gpu("cublas")
    assert Report(*options, env=env).outcome() == [0]
    assert Report(*options, "--for", prefix, env=env).outcome() == [1, "driver-error"]
    tried = Report("try", "--for", prefix, *options, env=env)
    assert tried.outcome() == [1, "driver-error"], tried


@pytest.mark.slow
def test_an_environment_that_has_lost_a_library_of_its_baseline_does_not_pass(tmp_path):
    environment = Environment(tmp_path)
    driver = need_path(BUILD / "fakes/cuda/libcuda.so.1")
    cublas = environment.library("nvidia/cu13/lib/libcublas.so.13", CUBLAS, driver)
    compile_c(environment.prefix / "lib/libopenblas.so.0", "")
    options = [*BRIEF, "--backend", "cuda", "--for", environment.prefix]
    assert flopcheck(*options, "--csv", tmp_path / "r.csv", env=fake_gpu()).returncode == 0
    cublas.unlink()
    files = [tmp_path / "r.csv", tmp_path / "after.csv"]
    report = Report(*options, "--baseline", files[0], "--csv", files[1], env=fake_gpu())
    for one in (report, Report("compare", *files)):
        only(one, "now-failing", "cublas")


def test_the_doctor_leaves_the_systems_cublas_to_those_who_use_it(tmp_path):
    prefix, _ = torch_with_cublas(tmp_path)
    env = {**fake_gpu("cublas", fail="cublas16=13"), "VIRTUAL_ENV": prefix}
    assert Report("doctor", "--backend", "cuda", env=env).rows(implementation="cublas") == []


@pytest.mark.slow
def test_numpys_blas_is_measured(tmp_path):
    environment = Environment(tmp_path)
    own = environment.file("numpy.libs/libopenblas-r0-1a2b3c4d.so")
    shutil.copy(system_openblas(), own)
    link = compile_c(tmp_path / own.name, "")
    module = "numpy/_core/_multiarray_umath.cpython-39-x86_64-linux-gnu.so"
    environment.library(module, "", link, "-Wl,-rpath,$ORIGIN/../../numpy.libs")
    options = [*BRIEF, "--backend", "cpu", "--threshold", 60, "--implementation", "openblas"]
    report = Report("try", "--for", environment.prefix, *options)
    (loaded,) = report["comparison"]["loaded"]
    assert report.exit_code == 0 and str(own) in loaded["only_after"], loaded


def test_a_cublas_that_no_known_package_loads_is_taken_from_its_wheel(tmp_path):
    environment = Environment(tmp_path)
    driver = need_path(BUILD / "fakes/cuda/libcuda.so.1")
    environment.library("nvidia/cu13/lib/libcublas.so.13", CUBLAS, driver)
    report = Report(*BRIEF, "--backend", "cuda", "--for", environment.prefix, env=fake_gpu())
    assert report.statuses(implementation="cublas") == {"ok"}


@pytest.mark.parametrize("command", ["run", "try"])
def test_what_cannot_be_measured_is_a_usage_error(tmp_path, command):
    prefix, cublas = torch_with_cublas(tmp_path)

    def refusal(*words):
        done = flopcheck(command, "--for", *words, env=fake_gpu())
        assert (done.returncode, done.stdout) == (2, "")
        return done.stderr

    assert "nowhere" in refusal(tmp_path / "nowhere")
    assert "would load none of cuBLAS" in refusal(compile_c(tmp_path / "plain", MAIN))
    assert "would not load mkl" in refusal(prefix, "--implementation", "mkl")
    cublas.rename(cublas.with_name("gone"))
    environment = Environment(tmp_path)
    missing = compile_c(tmp_path / "libcublas.so.99", "")
    environment.library("torch/lib/libtorch.so", gpu_code([90]), missing)
    assert "needs libcublas.so.99, and would not find it" in refusal(prefix)
