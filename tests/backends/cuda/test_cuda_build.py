"""What nvcc makes of the kernels, and the names that the plugin asks NVIDIA's libraries for."""

import re
import shutil
import sys

import pytest
from harness import (
    BUILD,
    PACKAGES,
    SOURCE,
    Report,
    execute,
    fake_gpu,
    flopcheck,
    need,
    need_path,
    read_csv,
    schedules,
    toolkit_file,
)

pytestmark = pytest.mark.slow


def run(*command):
    need(shutil.which(command[0]), command[0])
    done = execute(command)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def ptx_of(schedule):
    image = need_path(
        BUILD / f"generated/flopcheck-cuda/{schedule.replace('-', '_')}.fatbin"
    ).read_bytes()
    start = image.index(b".version ")
    return image[start:].split(b"\0")[0].decode()


def test_the_version_lists_every_architecture_that_nvcc_offers():
    offered = set(run("nvcc", "--list-gpu-code").split())
    assert set(re.findall(r"sm_\d+", flopcheck("--version").stdout)) == offered


@pytest.mark.parametrize("schedule", schedules("tiled"))
@pytest.mark.parametrize("architecture", ["sm_80", "sm_90"])
def test_no_kernel_spills(tmp_path, schedule, architecture):
    (tmp_path / "k.ptx").write_text(ptx_of(schedule))
    report = run(
        "ptxas", "-v", f"-arch={architecture}", tmp_path / "k.ptx", "-o", tmp_path / "k.cubin"
    )
    assert re.findall(r"(\d+) bytes (?:stack frame|spill)", report) == ["0"] * 30, report


def test_the_main_loop_has_wide_loads_and_fma():
    kernel = ptx_of("tiled-128x128").split(".entry gemm_tiled")[1].split(".entry")[0]
    loops = re.findall(r"^(\$L\w+):\n((?:[^$]|\$(?!L\w+:))*?)bra\s+\1;", kernel, re.MULTILINE)
    (loop,) = [body for _, body in loops if "fma" in body]
    assert loop.count("fma.rn.f32") == 2 * 8 * 8 * 8
    assert re.findall(r"ld\.shared(\S*)", loop) == [".v4.f32"] * (2 * 8 * 4)
    assert re.findall(r"ld\.global(\S*)", loop) == [".nc.v4.f32"] * (2 * 2)


def test_the_fma_probe_is_a_loop_of_nothing_but_fma():
    kernel = ptx_of("tiled-128x128").split(".entry fma_tiled")[1].split(".entry")[0]
    loops = re.findall(r"^(\$L\w+):\n((?:[^$]|\$(?!L\w+:))*?)bra\s+\1;", kernel, re.MULTILINE)
    assert loops
    for _, body in loops:
        assert body.count("fma.rn.f32") in (16, 32, 64, 128, 256)
        assert not re.search(r"\b(ld|st)\.", body)


def test_the_ptx_check_assembles_with_its_added_name(tmp_path):
    ptx = need_path(BUILD / "backends/cuda/plugin/ptx_check.ptx").read_text()
    (tmp_path / "k.ptx").write_text(ptx + "\n.visible .global .u32 unseen_1_2;\n")
    assert "write_squares" in run(
        "ptxas", "-v", "-arch=sm_90", tmp_path / "k.ptx", "-o", tmp_path / "k"
    )


@pytest.mark.parametrize(
    "prefix, library",
    [
        ("cu[A-Z]", "nvidia/cuda-compat/libcuda.so.1"),
        ("nvml", "nvidia/lib/stubs/libnvidia-ml.so"),
        ("cublas[A-Z]", "libcublas.so"),
        ("cudnn[A-Z]", "libcudnn.so"),
    ],
)
def test_nvidias_libraries_export_every_name_that_the_plugin_uses(prefix, library):
    path = need_path(PACKAGES / library) if "/" in library else toolkit_file(library)
    exported = set(re.findall(r"(\w+)(?:@.*)?\n", run("nm", "-D", "--defined-only", path)))
    source = "".join(file.read_text() for file in (SOURCE / "backends/cuda/plugin").rglob("*pp"))
    used = set(re.findall(f'"({prefix}\\w+)"', source))
    assert len(used) > 5 and used <= exported


def test_steps_that_get_no_time_are_not_failed_and_can_be_run_later(bundle, tmp_path):
    command = [bundle / "gpu-check", tmp_path / "out"]
    first = execute([*command, "speed", "apis", "jobs"], {**fake_gpu(), "TIME_LIMIT": 0})
    assert first.returncode == 3 and "FAILED" not in first.stdout
    assert first.stdout.endswith(" speed jobs\n")
    second = execute([*command, "apis"], fake_gpu())
    assert second.returncode == 0
    assert (tmp_path / "out/gpu-check.log").read_text() == first.stdout + second.stdout
    assert execute([*command, "nonesuch"]).returncode == 2


@pytest.mark.all_cpus
@pytest.mark.long
def test_the_bundle_runs_from_another_folder(bundle, tmp_path):
    # The host's CPU runs the burn's memory test, and with more free memory would stall the card.
    card = {"gflops": 0.2, "api": 13990, "memory_mib": 256, "free_mib": 54}
    env = {
        **fake_gpu("nvml", "cublas", "cudnn", **card),
        "SWEEP_CASES": "gemm:70x70x70 gemm:70x70x70:f16",
        # The step's limit is for a real GPU. The whole list has a test of its own, with none.
        "CONFORMANCE": "tiled-16x32 --small",
        "BUDGET": "15",
        "MATRIX_CASES": "mma:1 gemm:64x64x64:bf16",
    }
    assert sum(path.stat().st_size for path in bundle.rglob("*")) < 40e6
    for program in ("flopcheck", "flopcheck-bench"):
        assert f"{bundle}/bin/../lib/bundled/libstdc++" in run("ldd", bundle / "bin" / program)

    done = execute([bundle / "gpu-check", tmp_path / "out"], env, cwd="/")
    assert done.returncode == 0, done.stdout
    assert done.stdout == (tmp_path / "out/gpu-check.log").read_text()
    rows = [row for row in read_csv(tmp_path / "out/results.csv") if row["status"] == "ok"]
    assert {row["implementation"] for row in rows} == {"portable", "driver", "cublas", "cudnn"}
    assert {row["runs_on"] for row in rows if row["backend"] == "cuda"} == {"device"}
    assert {row["backend"] for row in rows if row["label"] == "against a baseline"} > {"cuda"}
    assert "\ncuda:nvidia:GPU-00112233" in done.stdout.split("== pick")[1]
    replayed = Report("doctor", "--from", tmp_path / "out/facts.json")
    assert replayed.statuses(backend="cuda", workload="fma") == {"ok"}
    assert "== lscpu\nArchitecture" in (tmp_path / "out/machine.txt").read_text()
    assert "passed   conformance of cudnn" in done.stdout and "passed   burn" in done.stdout
    assert "cuda signals, host loaded" in {row["label"] for row in rows}
    sweep = read_csv(tmp_path / "out/sweep.csv")
    swept = {row["name"].split("/")[-1] for row in sweep if not row["error_occurred"]}
    candidates = {"tiled-128x64x8", "tiled-128x128-one-loop", "tiled-128x256-8x16"}
    assert swept > {name for name in schedules("tiled") if "f64" not in name} | candidates
    assert swept > {name for name in schedules("matrix") if "bf16" not in name}
    # The test GPU's units give 10x its f32, where an H100's are rated for 16x.
    (probe,) = re.findall(r"MMA at (\S+)x its rating on mma:1:f16", done.stdout)
    (gemm,) = re.findall(r"GEMM at (\S+)x cuBLAS on gemm:64x64x64:bf16", done.stdout)
    own = {
        (row["workload"], row["implementation"]): float(row["value"])
        for row in rows
        if row["label"] == "matrix units"
    }
    assert float(probe) == pytest.approx(own["mma", "portable"] / (16 * 0.2), abs=0.01)
    assert float(gemm) == pytest.approx(own["gemm", "portable"] / own["gemm", "cublas"], abs=0.01)


# The entry point is private to NVIDIA's driver, but it needs no GPU.
COMPILE_OPENCL = """
import sys
from ctypes import *
source, log, ptx = sys.stdin.buffer.read(), c_char_p(), c_char_p()
failed = CDLL(sys.argv[1]).NvCliCompileProgram(
    (c_char_p * 1)(source), 1, (c_size_t * 1)(len(source)), sys.argv[2].encode(),
    byref(log), byref(ptx))
print((log if failed else ptx).value.decode())
"""


def with_includes(file):
    return re.sub(
        '#include "(.*)"', lambda match: (file.parent / match[1]).read_text(), file.read_text()
    )


@pytest.mark.parametrize("schedule", schedules("tiled"))
def test_nvidias_opencl_compiler_keeps_the_tile_in_registers(schedule):
    compiler = need(sorted(PACKAGES.glob("nvidia/cuda-compat/libnvidia-nvvm.so.*")), "NVVM")[0]
    kernels = SOURCE / "kernels"
    files = [kernels / "dialect.h", kernels / "tiled/core.h", *sorted(kernels.glob("tiled/*.cl"))]
    line = re.search(f"^{schedule} .*", (kernels / "schedules.txt").read_text(), re.MULTILINE)[0]
    options = " -D".join(["-cl-nv-cstd=CL1.2 -cl-nv-arch sm_90", *line.split()[2:]])
    source = "".join(map(with_includes, files))
    ptx = execute([sys.executable, "-c", COMPILE_OPENCL, compiler, options], input=source).stdout
    assert ".entry lstm_tiled" in ptx, ptx
    wanted = ["ld.shared.v2.f64", "fma.rn.f64"] if "f64" in schedule else ["ld.shared.v4", "fma.rn"]
    assert all(part in ptx for part in wanted) and ".local" not in ptx
