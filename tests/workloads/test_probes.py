"""The probes, the roofline that they give, and the libraries as a user meets them."""

import platform
import re

import pytest
from harness import BUILD, CPU_FLAGS, Report, conformance, execute, fake_gpu, need, read_csv
from harness import vendors

ONE_ROUND = ["--suite", "quick"]
on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="it reads x86 code")


def cases(*texts):
    return [f"--case={text}" for text in texts]


def fma_loops(library, name):
    """The instructions of each innermost loop with FMAs, in the functions whose names hold this."""
    listing = execute(["objdump", "-d", "-C", "--no-show-raw-insn", library]).stdout
    for function in listing.split("\n\n"):
        if name not in function.split("\n")[0]:
            continue
        code = [(int(at, 16), text) for at, text in re.findall(r"\n +(\w+):\t(.*)", function)]
        for end, text in code:
            jump = re.match(r"j\w+ +(\w+) ", text)
            body = [text for at, text in code if jump and int(jump[1], 16) <= at < end]
            if any("vfmadd" in text for text in body) and not any(text[0] == "j" for text in body):
                yield body


def assert_only_fma(loop):
    assert sum("vfmadd" in text for text in loop) in (12, 24), loop
    assert not any("(" in text or "vmov" in text for text in loop), loop


@on_x86
@pytest.mark.slow
def test_the_cpu_plugins_fma_loop_is_neither_folded_nor_spilled():
    objects = sorted(BUILD.glob("backends/cpu/plugin/CMakeFiles/flopcheck-cpu.dir/**/packed_f*.o"))
    loops = [loop for file in objects for loop in fma_loops(file, "fma_packed")]
    # AVX2 and AVX-512, in both precisions.
    assert len(loops) == 4
    for loop in loops:
        assert_only_fma(loop)


@on_x86
@pytest.mark.slow
def test_pocls_fma_loop_is_neither_folded_nor_spilled(tmp_path):
    env = {**vendors(tmp_path, "pocl"), "POCL_CACHE_DIR": tmp_path / "cache"}
    assert Report(*ONE_ROUND, "--backend=opencl", "--case=fma:8", env=env).statuses() == {"ok"}
    (library,) = tmp_path.glob("cache/**/fma_packed.so")
    for loop in need(list(fma_loops(library, "fma_packed")), "a CPU with FMA"):
        assert_only_fma(loop)


@on_x86
@pytest.mark.slow
@pytest.mark.skipif("avx2" not in CPU_FLAGS, reason="this CPU has no avx2")
def test_pocls_tile_loop_is_as_lean_as_the_cpu_references(tmp_path):
    """Beside a busy hyperthread, a longer one falls behind the reference: a false regression."""
    env = {**vendors(tmp_path, "pocl"), "POCL_CACHE_DIR": tmp_path / "cache"}
    # So that a CPU with AVX-512 checks it too.
    env["POCL_KERNELLIB_NAME"] = "avx2"
    conformance("opencl", "pocl", "packed-f32x8", "--small", env=env)
    for kernel in ("gemm_part_packed", "lstm_packed"):
        (library,) = tmp_path.glob(f"cache/**/{kernel}.so")
        for tile in ("take_whole", "take_fetching"):
            # Eight steps of six rows by two vectors. GCC's loops have 171 and 187 instructions.
            loops = fma_loops(library, f"<{tile}>")
            sizes = [len(loop) for loop in loops if sum("vfmadd" in text for text in loop) == 96]
            assert sizes and max(sizes) < 200, (kernel, tile, sizes)


@pytest.mark.all_cpus
def test_a_case_gets_its_share_of_the_lowest_roof(tmp_path):
    wanted = cases("gemm:96x96x96", "gemm:1x1024x1024", "gemm:40x40x40:f64", "fma:8", "memory:2")
    report = Report(*ONE_ROUND, "--backend=cpu", *wanted, "--csv", tmp_path / "out.csv")
    square, row, doubles, fma, memory = report["results"]
    assert (fma["unit"], memory["unit"]) == ("GFLOP/s", "GB/s")
    assert square["roofline"]["bound"] == "fma"
    assert square["roofline"]["share"] == pytest.approx(square["value"] / fma["value"], rel=1e-3)
    # Two operations for each float of B.
    roof = min(fma["value"], memory["value"] / 2)
    assert row["roofline"]["gflops"] == pytest.approx(roof, rel=0.01)
    assert doubles["status"] == "ok" and doubles["error"] < 1e-14
    assert doubles["roofline"] is None and fma["roofline"] is None
    assert read_csv(tmp_path / "out.csv")[0]["roofline_bound"] == "fma"


def test_every_probe_runs_on_a_gpu():
    wanted = cases("fma:1", "memory:1", "upload:1", "download:1", "launch")
    report = Report(*ONE_ROUND, "--backend=cuda", *wanted, env=fake_gpu())
    assert [(row["status"], row["unit"]) for row in report.rows(implementation="portable")] == [
        ("ok", unit) for unit in ("GFLOP/s", "GB/s", "GB/s", "GB/s", "us")
    ]


@on_x86
def test_the_assembly_loop_is_verified_like_the_probe():
    wanted = ["--implementation=assembly", *cases("fma:4", "gemm:8x8x8")]
    report = Report(*ONE_ROUND, "--backend=cpu", *wanted)
    assert [row["status"] for row in report["results"]] == ["ok", "unsupported"]


@pytest.mark.slow
def test_clblast_is_verified(tmp_path):
    wanted = ["--implementation=clblast", *cases("gemm:33x20x17", "lstm:2x3x4")]
    report = Report(*ONE_ROUND, "--backend=opencl", *wanted, env=vendors(tmp_path, "pocl"))
    assert [row["status"] for row in report["results"]] == ["ok", "unsupported"]


@pytest.mark.parametrize("name", ["openblas", "mkl", "onednn"])
def test_a_named_library_that_does_not_load_is_a_fault(tmp_path, name):
    (tmp_path / "lib.so").write_text("not a library")
    wanted = ["--backend=cpu", f"--implementation={name}", "--case=gemm:8x8x8"]
    report = Report(*ONE_ROUND, *wanted, env={f"FLOPCHECK_{name.upper()}": tmp_path / "lib.so"})
    assert (report.exit_code, report.statuses()) == (1, {"error"})
    assert "lib.so" in report["results"][0]["detail"]
