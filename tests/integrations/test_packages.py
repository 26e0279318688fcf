"""The .deb, the tarballs and the wheels, unpacked outside the checkout."""

import json
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from harness import BRIEF, PACKAGES, SOURCE, Report, conformance, execute, fake_gpu, faulty, need
from harness import vendors
from tools import NOBODY, run


def package(kind):
    return need(os.environ.get(f"FLOPCHECK_{kind.upper()}"), f"the {kind}")


def unpacked(kind):
    with tempfile.TemporaryDirectory(prefix="a folder ") as folder:
        os.chmod(folder, 0o755)
        if kind == "deb":
            run("dpkg-deb", "--extract", package(kind), folder)
        else:
            run("tar", "-xf", package(kind), "-C", folder)
        (prefix,) = Path(folder).iterdir()
        yield prefix


@pytest.fixture(scope="module")
def deb():
    yield from unpacked("deb")


@pytest.fixture(scope="module")
def tarball():
    yield from unpacked("tarball")


@pytest.fixture(scope="module")
def aarch64():
    yield from unpacked("aarch64")


@pytest.mark.parametrize("kind", ["deb", "tarball"])
def test_an_ordinary_user_with_a_read_only_home_can_run_it(request, kind):
    prefix = request.getfixturevalue(kind)
    env = {"HOME": prefix, "XDG_CACHE_HOME": None, **vendors(prefix.parent, "pocl")}
    options = {"program": prefix / "bin/flopcheck", "under": NOBODY}
    assert Report(*BRIEF, env=env, **options).outcome() == [0, "pocl-no-device"]
    # That finding's fix: pocl cannot work without a cache.
    (prefix.parent / "cache").mkdir()
    os.chown(prefix.parent / "cache", 65534, 65534)
    report = Report(*BRIEF, env={**env, "POCL_CACHE_DIR": prefix.parent / "cache"}, **options)
    assert report.statuses(backend="cpu") == report.statuses(driver="pocl") == {"ok"}


def test_pip_installs_the_wheel_into_a_fresh_environment_and_removes_it(tmp_path):
    prefix = tmp_path / "an environment"
    run("/usr/bin/python3", "-m", "venv", prefix)
    pip = [prefix / "bin/python", "-m", "pip"]
    run(*pip, "install", "--no-index", package("wheel"))
    env = {**fake_gpu(), **vendors(tmp_path, "pocl")}
    program = prefix / "bin/flopcheck"
    report = Report(*BRIEF, env=env, program=program, cwd=tmp_path)
    for backend in ("cpu", "opencl", "cuda"):
        assert report.statuses(backend=backend) == {"ok"}
    assert f"{prefix}/bin/../lib/bundled/libstdc++" in run("ldd", prefix / "bin/flopcheck")
    names = run(prefix / "bin/flopcheck-bench", "--benchmark_list_tests", env=env).splitlines()
    assert {name.split(":")[0] for name in names} == {"cpu", "opencl", "cuda"}
    run(*pip, "uninstall", "-y", "flopcheck")
    assert [path for path in prefix.rglob("*flopcheck*") if path.is_file()] == []


# The workers are Arm programs too, so the kernel must start the emulator. Since Linux 6.7, a user
# namespace can ask for that and leave the machine as it is.
EMULATED = r"""mount -t binfmt_misc none /proc/sys/fs/binfmt_misc &&
    printf %s ':arm:M:18:\xb7\x00::/usr/bin/qemu-aarch64:' >/proc/sys/fs/binfmt_misc/register &&
    exec "$@"
"""


@pytest.mark.long
def test_the_arm_wheel_has_the_tarballs_program_which_runs_under_emulation(aarch64, tmp_path):
    pip = ["/usr/bin/python3", "-m", "pip", "install", "--no-index", "--only-binary=:all:"]
    pip += ["--find-links", Path(package("aarch64")).parent, "--platform=manylinux_2_17_aarch64"]
    run(*pip, "--target", tmp_path, "flopcheck")
    assert (tmp_path / "bin/flopcheck").read_bytes() == (aarch64 / "bin/flopcheck").read_bytes()
    under = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c", EMULATED, "-"]
    need(execute([*under, "true"]).returncode == 0, "binfmt_misc in a user namespace")
    env = {"QEMU_LD_PREFIX": PACKAGES / "aarch64/aarch64-conda-linux-gnu/sysroot"}
    report = Report("--suite=quick", env=env, program=aarch64 / "bin/flopcheck", under=under)
    assert report.exit_code == 0, report
    assert "ok" in report.statuses(backend="cpu") <= {"ok", "too_slow"}
    assert report.backend("cuda")["state"] == report.backend("vulkan")["state"] == "loaded"


def test_the_deb_needs_no_driver_or_optional_library():
    needs = run("dpkg-deb", "--field", package("deb"), "Depends")
    assert "libbenchmark" in needs and not re.search("cuda|nvidia|opencl|vulkan|blas|dnn", needs)


@pytest.mark.parametrize("kind", ["tarball", "aarch64"])
def test_a_tarball_needs_only_glibc_2_17_and_for_opencl_its_loader(request, kind):
    tarball = request.getfixturevalue(kind)
    files = [one for one in tarball.rglob("*") if one.is_file()]
    files = [one for one in files if one.read_bytes().startswith(b"\x7fELF")]
    bundled = {file.name for file in tarball.glob("lib/bundled/*")}
    assert len(files) >= {"tarball": 14, "aarch64": 10}[kind]
    for file in files:
        text = run("readelf", "--wide", "--dynamic", "--version-info", file)
        for version in re.findall(r"Name: GLIBC_([\d.]+)", text.split("Version needs")[1]):
            assert tuple(map(int, version.split("."))) <= (2, 17), file
        for name in set(re.findall(r"\(NEEDED\).*\[(.*)\]", text)) - bundled:
            allowed = r"ld-linux|lib(c|m|dl|rt|pthread)\." + "|libOpenCL" * ("opencl" in file.name)
            assert re.match(allowed, name), file
        for path in re.findall(r"\(R\w*PATH\).*\[(.*)\]", text):
            assert all(part.startswith("$ORIGIN") for part in path.split(":")), file


def test_the_tarballs_programs_load_its_own_libraries(tarball):
    bundled = {file.name for file in tarball.glob("lib/bundled/*")}
    loaded = run("ldd", tarball / "bin/flopcheck-bench")
    assert all(f"lib/bundled/{name}" in loaded for name in bundled)
    loaded = run("ldd", tarball / "bin/flopcheck")
    assert all(f"lib/bundled/{name}" in loaded for name in bundled - {"libbenchmark.so.1"})
    assert "libbenchmark" not in loaded


@pytest.mark.parametrize("kind", ["deb", "tarball"])
def test_compare_py_sees_a_slowdown_and_a_crash_in_flopcheck_bench(request, tmp_path, kind):
    bench = request.getfixturevalue(kind) / "bin/flopcheck-bench"
    options = ["--backend=faulty", "--case=gemm:40x40x40", "--benchmark_min_time=0.01"]
    options += ["--benchmark_repetitions=5"]
    compare = [sys.executable, "-B", "/usr/share/benchmark/compare.py", "--no-color"]
    compare += ["-d", tmp_path / "diff.json", "benchmarks", tmp_path / "before.json"]

    def change():
        first = json.loads((tmp_path / "diff.json").read_text())[0]
        assert re.fullmatch("faulty:[^/]+/gemm:40x40x40/portable", first["name"])
        return first

    run(bench, *options, f"--benchmark_out={tmp_path}/before.json", env=faulty(""))
    # compare.py runs the program itself. Each launch is done 200 times.
    run(*compare, bench, *options, env=faulty("slow"))
    assert max(one["time"] for one in change()["measurements"]) > 3
    assert change()["utest"]["nr_of_repetitions_other"] == 5
    crashing = [bench, *options, f"--benchmark_out={tmp_path}/after.json"]
    assert execute(crashing, faulty("crash", "submit")).returncode == 1
    run(*compare, tmp_path / "after.json")
    assert change()["measurements"][0]["time"] > 1000


def test_the_manual_has_each_backends_findings_and_no_page_for_contributors(deb):
    docs = deb / "share/doc/flopcheck/docs"
    pages = {page.stem for page in docs.glob("*.md")}
    assert "bench" in pages and not pages & {"architecture", "design", "testing"}
    parts = [SOURCE / "docs/findings.md", *sorted(SOURCE.glob("backends/*/findings.md"))]
    assert (docs / "findings.md").read_text() == "\n".join(part.read_text() for part in parts)


def test_the_tarball_drives_a_v100_on_a_cuda_12_driver(tarball):
    assert "cuda: CUDA 12." in run(tarball / "bin/flopcheck", "--version")
    env = {**fake_gpu(api=12000, devices=70), "FLOPCHECK_PLUGIN_PATH": tarball / "lib/flopcheck"}
    lines = conformance("cuda", "cuda", "--small", env=env)
    assert all(line.endswith(" 0 wrong, 0 refused") for line in lines)


def test_the_example_plugin_builds_outside_the_tree_and_conforms(deb, tmp_path):
    shutil.copytree(deb / "share/doc/flopcheck/examples/plugin", tmp_path / "source")
    options = [f"-DCMAKE_PREFIX_PATH={deb}", "-DCMAKE_BUILD_TYPE=Release"]
    run("cmake", "-S", tmp_path / "source", "-B", tmp_path / "built", *options)
    run("cmake", "--build", tmp_path / "built")
    assert "stdc++" not in run("readelf", "--dynamic", tmp_path / "built/flopcheck-example.so")
    env = {"FLOPCHECK_PLUGIN_PATH": tmp_path / "built"}
    (line,) = conformance("example", "example", "packed-f32x4", env=env)
    assert line.endswith(" 0 wrong, 0 refused")
    report = Report(*BRIEF, env=env, program=deb / "bin/flopcheck")
    assert report.outcome() == [0] and report.statuses(backend="example") == {"ok"}


def test_the_man_page_renders_without_a_warning(deb):
    (page,) = deb.glob("share/man/man1/flopcheck.1*")
    text = run("sh", "-c", 'man --warnings -l "$0" 2>&1', page)
    assert text.startswith("FLOPCHECK(1)") and "--expect-driver VERSION" in text


@pytest.mark.parametrize(
    "typed, offered",
    [
        ("fl", "fleet"),
        ("--suite q", "quick"),
        ("export --to pro", "prometheus"),
        ("fleet --exp", "--expect-driver"),
        ("history res", "results.csv"),
    ],
)
def test_completion(deb, tmp_path, typed, offered):
    (tmp_path / "results.csv").touch()
    bash = f"""source "$0"; COMP_WORDS=(flopcheck {typed}); COMP_CWORD={len(typed.split())}
        _flopcheck; echo "${{COMPREPLY[@]}}" """
    file = deb / "share/bash-completion/completions/flopcheck"
    assert run("bash", "-c", bash, file, cwd=tmp_path).split() == [offered]

    # zsh completes only at a terminal. There, the completed line is run, and prints itself.
    (tmp_path / ".zshrc").write_text(
        f"""fpath+=("{deb}/share/zsh/vendor-completions"); autoload compinit; compinit -uD
        flopcheck() {{ echo "got:$@[-1]:"; exit }}; PS1=ready"""
    )
    zsh = f"""zmodload zsh/zpty; zpty shell zsh -di; zpty -r shell out '*ready*'
        zpty -w shell $'flopcheck {typed}\\t'; zpty -r shell out '*got:*:*'; print -r $out"""
    env = {"HOME": tmp_path, "TERM": "xterm"}
    assert f"got:{offered}:" in run("timeout", "30", "zsh", "-fc", zsh, env=env, cwd=tmp_path)
