"""`doctor --for`: programs, libraries and Python environments."""

import os
import re
import shutil

import pytest
from environments import MAIN, SITE, check, fake_path, gpu_code, read_programs, write
from harness import (
    PACKAGES,
    Report,
    compile_c,
    execute,
    fake_gpu,
    flopcheck,
    need,
    need_path,
    toolkit_file,
)
from made_up_machine import INTEL


def tensorflow(folder, cuda="10.1", cudnn="7", code=gpu_code([35, 70], [70]), installed=()):
    package = folder / SITE / "tensorflow"
    info = f"{{'cuda_version': '{cuda}', 'cudnn_version': '{cudnn}', 'is_cuda_build': True}}"
    write(package / "python/platform/build_info.py", f"build_info = {info}\n")
    (package.parent / "tensorflow-2.3.0.dist-info").mkdir()
    write(folder / "env/pyvenv.cfg")
    compile_c(package / "libtensorflow_framework.so.2", code, f"-Wl,-rpath,{folder}/cuda")
    for name in installed:
        compile_c(folder / "cuda" / name, "")
    return folder / "env"


CUDA_10 = ["libcudart.so.10.1", "libcublas.so.10", "libcudnn.so.7"]


@pytest.mark.parametrize("cuda, needed", [("10.1", True), ("12.5.1", False), ("", False)])
def test_only_an_old_tensorflow_needs_the_curand_that_it_lists(tmp_path, cuda, needed):
    env = tensorflow(tmp_path, cuda)
    header = env.parent / SITE / "tensorflow/include/third_party/gpus/cuda/cuda_config.h"
    write(header, '#define TF_CURAND_VERSION "77"\n#define TF_CUFFT_VERSION "77"\n')
    words = repr(check(env))
    assert "libcufft.so.77" in words and ("libcurand.so.77" in words) == needed


def test_a_framework_for_cuda_10_where_only_11_is_installed_on_a_hybrid_laptop(machine, tmp_path):
    env = tensorflow(tmp_path)
    for name in ("libcudart.so.11.0", "libcublas.so.11", "libcudnn.so.8"):
        compile_c(tmp_path / "cuda-11" / name, "")
    machine.card().card(INTEL, driver="i915", at="0000:00:02.0").module().cuda(devices=75)
    machine.register("pocl").env["LD_LIBRARY_PATH"] += f":{tmp_path}/cuda-11"
    report = machine.doctor("--for", env)
    assert report.outcome() == [1, "program-library-missing"]
    words = report.words("program-library-missing")
    assert all(name in words for name in [*CUDA_10, "libcudart.so.11.0", "will not use the GPU"])
    assert report.finding("gpu-unreached")["severity"] == "note"
    assert report["programs"][0]["uses_gpu"] == "no"


def test_a_card_of_capability_3_0_and_a_build_from_3_5(tmp_path):
    report = check(tensorflow(tmp_path, installed=CUDA_10), devices=30)
    assert report.outcome() == [1, "program-no-gpu-code", "device-unsupported"]
    assert re.search("sm_30.*sm_35, 70.*CUDA 10 or older", report.words("program-no-gpu-code"))


def test_an_rtx_3070_and_a_build_for_cuda_10_1(tmp_path):
    report = check(tensorflow(tmp_path, installed=CUDA_10), devices=86)
    assert report.outcome() == [1, "program-ptx-only"]
    assert re.search("long first start.*wrong results.*CUDA 11 or later", repr(report), re.S)


def test_a_framework_that_fits_gets_a_yes(tmp_path):
    report = check(tensorflow(tmp_path, installed=CUDA_10), devices=75)
    (program,) = report["programs"]
    assert (report.outcome(), program["uses_gpu"]) == ([0], "yes")
    assert program["name"] == "TensorFlow 2.3.0"
    assert {library["file"] for library in program["libraries"]} >= {
        str(tmp_path / "cuda" / name) for name in CUDA_10
    }


@pytest.mark.parametrize(
    "code, gpu, outcome, answer",
    [
        (gpu_code([80]), {"devices": 86}, [0], "yes"),
        (gpu_code([86]), {"devices": 80}, [1, "program-no-gpu-code"], "no"),
        (gpu_code([80], [80], (7, 0)), {}, [0, "program-ptx-only"], "yes"),
        (gpu_code([80], [80], (9, 9)), {}, [1, "program-ptx-only"], "no"),
        (gpu_code([90], [90], (10, 0)), {}, [1, "program-driver-too-old"], "no"),
        ("", {}, [1, "program-cpu-only"], "no"),
    ],
    ids=range(6),
)
def test_a_programs_code_against_the_gpu_and_the_driver(tmp_path, code, gpu, outcome, answer):
    report = check(compile_c(tmp_path / "train", code + MAIN), **gpu)
    assert (report.outcome(), report["programs"][0]["uses_gpu"]) == (outcome, answer)


def test_a_runtime_of_a_later_major_version_than_the_driver(tmp_path):
    program = compile_c(tmp_path / "train", MAIN, toolkit_file("libcudart.so"))
    report = check(program, api=11040, env={"LD_LIBRARY_PATH": fake_path(toolkit_file(""))})
    assert "the driver offers CUDA 11.4" in report.words("program-driver-too-old")


def test_a_gpu_library_that_needs_a_newer_glibc(tmp_path):
    (tmp_path / "versions").write_text("GLIBC_2.99 { global: *; };")
    script = f"-Wl,--version-script={tmp_path}/versions"
    libm = compile_c(tmp_path / "future/libm.so.6", "void future(void) {}", script)
    source = gpu_code([90]) + "void future(void); void f(void) { future(); }"
    report = check(compile_c(tmp_path / "libkernels.so", source, libm))
    assert report.outcome() == [1, "program-system-too-old"]
    assert re.search(
        r"needs GLIBC_2.99, and \S+ ends at GLIBC_2\.\d+.*container", repr(report), re.S
    )


@pytest.mark.parametrize("tags", ["--disable-new-dtags", "--enable-new-dtags"])
def test_the_search_finds_what_the_dynamic_linker_finds(tmp_path, tags):
    for folder in ("own", "variable"):
        compile_c(tmp_path / folder / "libcublasLt.so.77", "")
        compile_c(
            tmp_path / folder / "libcublas.so.77", "", tmp_path / folder / "libcublasLt.so.77"
        )
    # A library for another processor is passed over.
    foreign = bytearray((tmp_path / "own/libcublas.so.77").read_bytes())
    foreign[18] = 2
    (tmp_path / "libcublas.so.77").write_bytes(foreign)
    needs = [tmp_path / "own/libcublas.so.77", f"-Wl,{tags},-rpath,$ORIGIN/../own"]
    program = compile_c(tmp_path / "bin/train", MAIN, *needs, f"-Wl,-rpath-link,{tmp_path}/own")
    env = {
        "LD_LIBRARY_PATH": f"{tmp_path}:{tmp_path}/variable",
        "PATH": f"{tmp_path}/bin:{os.defpath}",
    }
    traced = execute(["ldd", program], env).stdout
    (found,) = read_programs("train", env)
    assert {library["name"]: library["file"] for library in found["libraries"]} == {
        name: os.path.realpath(path) for name, path in re.findall(r"(libcu\S+) => (\S+)", traced)
    }
    assert len(found["libraries"]) == 2


def test_a_library_that_is_opened_by_name_and_nothing_is_executed(tmp_path):
    source = f"""#include <dlfcn.h>
        #include <stdio.h>
        __attribute__((constructor)) void start(void) {{
          fopen("{tmp_path}/ran", "w"); dlopen("libcudnn.so.5", RTLD_NOW);
        }}"""
    report = check(compile_c(tmp_path / "libmodel.so", source))
    assert report.outcome() == [3, "program-library-missing"] and report["findings"][0]["likely"]
    assert not (tmp_path / "ran").exists()


def test_a_stub_in_a_programs_own_path(tmp_path):
    stubs = toolkit_file("stubs")
    source = 'const char *name = "libcuda.so";' + MAIN
    program = compile_c(tmp_path / "train", source, f"-Wl,--disable-new-dtags,-rpath,{stubs}")
    assert check(program).outcome() == [1, "program-stub-library"]


def test_one_part_of_the_real_cudnn_comes_from_another_folder(tmp_path):
    part = next(toolkit_file("").glob("libcudnn_graph.so.?"))
    (tmp_path / part.name).write_bytes(part.read_bytes())
    report = Report(
        "devices", env={**fake_gpu(), "LD_LIBRARY_PATH": fake_path(tmp_path, part.parent)}
    )
    assert report.outcome() == [0, "cuda-libraries-mixed"] and str(tmp_path) in repr(report)


def pytorch(folder, cuda):
    site = folder / SITE
    write(folder / "env/pyvenv.cfg")
    write(site / "torch/version.py", f"__version__ = '2.5.1'\ncuda: Optional[str] = {cuda!r}\n")
    write(
        site / "torch-2.5.1.dist-info/METADATA", "Requires-Dist: nvidia-cudnn-cu12 (==9.5.0.70)\n"
    )
    cudnn = compile_c(site / "nvidia/cudnn/lib/libcudnn.so.9", "")
    header = "#define CUDNN_MAJOR 9\n#define CUDNN_MINOR 1\n"
    write(site / "nvidia/cudnn/include/cudnn_version.h", header)
    compile_c(site / "torch/lib/libtorch.so", gpu_code([90]), *([cudnn] if cuda else []))
    return folder / "env"


def test_an_older_cudnn_than_the_framework_was_built_with(tmp_path):
    report = check(pytorch(tmp_path, "12.4"))
    assert report.outcome() == [1, "program-cudnn-too-old"]
    assert "needs cuDNN 9.5 and gets 9.1" in report.words("program-cudnn-too-old")


def test_a_cpu_only_build_is_a_fault_when_asked_and_a_warning_when_active(tmp_path):
    env = pytorch(tmp_path, None)
    write(env / "bin/python")
    assert check(env / "bin/python").outcome() == [1, "program-cpu-only"]
    active = {"VIRTUAL_ENV": env}
    assert Report("doctor", env={**fake_gpu(), **active}).outcome() == [0, "program-cpu-only"]
    assert Report("doctor", env=active).outcome() == [0]


@pytest.mark.parametrize(
    "files, name, reason",
    [
        (["jaxlib/version.py"], "JAX", "program-cpu-only"),
        (
            ["jaxlib/version.py", "jax_plugins/xla_cuda99/xla_cuda_plugin.so"],
            "JAX",
            "program-library-missing",
        ),
        (["onnxruntime/capi/__init__.py"], "ONNX Runtime", "program-cpu-only"),
        (
            ["onnxruntime/capi/libonnxruntime_providers_cuda.so"],
            "ONNX Runtime",
            "program-no-device",
        ),
        (["tensorrt/tensorrt.so"], "TensorRT", "program-no-device"),
    ],
)
def test_the_other_frameworks_are_recognised(tmp_path, files, name, reason):
    for file in files:
        (compile_c if file.endswith(".so") else write)(tmp_path / SITE / file, "")
    (program,) = Report("doctor", "--for", tmp_path / "env")["programs"]
    assert (program["name"], program["uses_gpu"], program["reasons"][0]) == (name, "no", reason)


def listed_by_cuobjdump(path):
    tool = need_path(PACKAGES / "nvidia/bin/cuobjdump")
    return [
        set(re.findall(rf"sm_(\w+)\.{kind}$", execute([tool, option, path]).stdout, re.M))
        for option, kind in (("--list-elf", "cubin"), ("--list-ptx", "ptx"))
    ]


def listed_by_flopcheck(path):
    (program,) = read_programs(path)
    code = program["gpu_code"][0]
    assert code["file"] == str(path)
    return [set(code["machine_code"]), set(code["ptx"])]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["libcublas.so", "libcurand.so"])
def test_the_architectures_of_the_toolkits_libraries_are_cuobjdumps(name):
    path = toolkit_file(name)
    assert listed_by_flopcheck(path) == listed_by_cuobjdump(path) != [set(), set()]


@pytest.mark.slow
def test_code_for_one_architecture_alone_is_told_apart(tmp_path):
    (tmp_path / "k.cu").write_text("__global__ void k(int *p) { *p = 1; }\n" + MAIN)
    targets = ["-gencode=arch=compute_90a,code=sm_90a", "-gencode=arch=compute_80,code=compute_80"]
    nvcc = need(shutil.which("nvcc"), "nvcc")
    assert execute([nvcc, *targets, tmp_path / "k.cu", "-o", tmp_path / "k"]).returncode == 0
    assert listed_by_flopcheck(tmp_path / "k") == listed_by_cuobjdump(tmp_path / "k")
    assert listed_by_flopcheck(tmp_path / "k") == [{"90a"}, {"80"}]


@pytest.mark.parametrize(
    "make, words",
    [
        (lambda path: None, "No such file"),
        (lambda path: path.write_text(""), "is empty"),
        (lambda path: path.write_text("hello"), "is not an ELF"),
        (lambda path: path.write_text("#!/usr/bin/env perl\n"), "a script for /usr/bin/env perl"),
        (lambda path: path.write_bytes(open("/bin/sh", "rb").read(5000)), "truncated"),
        (lambda path: path.write_bytes(b"\x7fELF\1" + bytes(200)), "another kind of processor"),
        (lambda path: path.symlink_to(path.name), "Too many levels of symbolic links"),
        (os.mkfifo, "not a regular file"),
        (os.mkdir, "no conda or virtual environment"),
        (lambda path: write(path / "pyvenv.cfg"), "has no package with GPU code"),
    ],
    ids=range(10),
)
def test_a_bad_path_is_refused_with_its_reason(tmp_path, make, words):
    make(tmp_path / "bad")
    done = flopcheck("doctor", "--for", tmp_path / "bad")
    assert (done.returncode, done.stdout) == (2, "") and words in done.stderr
