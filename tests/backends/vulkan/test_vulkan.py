"""The Vulkan plugin, on the real lavapipe."""

import re
import shutil

import pytest
from harness import BRIEF, BUILD, SOURCE, Report, compile_c, conformance, execute, fake_gpu
from harness import flopcheck, need_path, read_csv, schedules
from vulkan_setups import LAVAPIPES, lavapipe_manifest

VULKAN = ["--backend", "vulkan"]
LAVAPIPE = "vulkan:lavapipe:cpu"


@pytest.mark.long
@pytest.mark.slow
@pytest.mark.parametrize("release", LAVAPIPES)
def test_the_conformance_list(vulkan, release):
    # That one needs more local memory than lavapipe offers.
    usable = [name for name in schedules("tiled") if name != "tiled-64x64-f64"]
    lines = conformance("vulkan", "lavapipe", *usable, env=vulkan.lavapipe(release).env)
    assert len(lines) == len(usable)
    assert all(line.endswith(" 0 wrong, 0 refused") for line in lines)


@pytest.mark.slow
def test_the_validation_layer_reports_nothing(vulkan, tmp_path):
    """It appends what it finds to standard output, where any word fails a worker."""
    vulkan.lavapipe().system_layer("explicit_layer.d/VkLayer_khronos_validation.json")
    env = {
        **vulkan.env,
        "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
        "VK_LAYER_ENABLES": "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT:"
        "VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT",
    }
    conformance("vulkan", "lavapipe", "tiled-16x32", "tiled-16x32-f64", "--small", env=env)
    probes = [f"--case={one}" for one in "fma:1 memory:1 upload:5 download:5 launch:1".split()]
    # A busy host can stall a burn on the CPU. A load that was left out shows in the statuses.
    burn = ["burn", "--duration", "1", "--ignore", "burn-incomplete"]
    for command in (["run", *BRIEF, *probes], burn):
        report = Report(*command, *VULKAN, env=env)
        assert report.outcome() == [0] and report.statuses() == {"ok"}, report
    # Told to be talkative, it shows that it was there, that it was heard, and what it checked.
    settings = tmp_path / "vk_layer_settings.txt"
    settings.write_text("khronos_validation.report_flags = error,warn,perf,info\n")
    noisy = Report(*BRIEF, *VULKAN, env={**env, "VK_LAYER_SETTINGS_PATH": settings})
    assert "SYNCHRONIZATION_VALIDATION" in noisy.words("driver-stdout")


@pytest.mark.alone
def test_lavapipe_runs_on_the_host_and_is_no_gpu(vulkan):
    report = Report(*BRIEF, *VULKAN, "--expect", "gpu", env=vulkan.lavapipe().env)
    assert report.outcome() == [1, "expect-unmet"] and report.statuses() == {"ok"}
    assert [(one["device_id"], one["runs_on"]) for one in report["devices"]] == [(LAVAPIPE, "host")]


@pytest.mark.slow
def test_lavapipe_that_is_merely_installed_is_not_measured_and_no_finding(vulkan):
    env = vulkan.all_of_mesa().env
    for command in (BRIEF, ["doctor"], ["burn", "--duration", "0.5"]):
        report = Report(*command, env=env)
        assert report.outcome() == [0] and "vulkan" not in repr(report).lower()
        assert not report.rows(backend="vulkan")
    for asking in (["--device", "lavapipe"], ["--expect", "vulkan"]):
        assert Report(*BRIEF, *asking, env=env).statuses(backend="vulkan") == {"ok"}


@pytest.mark.slow
def test_a_baseline_that_has_lavapipe_asks_for_it(vulkan, tmp_path):
    env = vulkan.lavapipe().env
    flopcheck(*BRIEF, *VULKAN, "--csv", tmp_path / "before.csv", env=env)
    assert LAVAPIPE in {row["device_id"] for row in read_csv(tmp_path / "before.csv")}
    report = Report(*BRIEF, "--baseline", tmp_path / "before.csv", env=env)
    assert report.statuses(backend="vulkan") == {"ok"}


@pytest.mark.alone
@pytest.mark.slow
def test_lavapipe_that_claims_to_be_a_gpu_is_exposed(vulkan):
    report = Report(*BRIEF, "--expect", "gpu", env=vulkan.lavapipe().layer("discrete").env)
    assert report.outcome() == [1, "cpu-fallback", "expect-unmet"], report


def test_a_card_has_one_id_under_cuda_and_vulkan_and_quick_measures_it_once(vulkan):
    env = {**vulkan.lavapipe().layer("nvidia").env, **fake_gpu()}
    listed = {one["backend"]: one for one in Report("devices", env=env)["devices"]}
    for field in ("hardware_id", "pci_address"):
        assert listed["vulkan"][field] == listed["cuda"][field] != ""
    report = Report(*BRIEF, env=env)
    assert report.outcome() == [0] and not report.rows(backend="vulkan")


@pytest.mark.parametrize("start, code", [("abort()", "driver-crash"), ("pause()", "driver-hang")])
@pytest.mark.slow
def test_a_driver_that_crashes_or_hangs_costs_only_its_own_rows(vulkan, tmp_path, start, code):
    source = f"""#include <stdlib.h>
        #include <unistd.h>
        void *vk_icdGetInstanceProcAddr() {{ {start}; }}"""
    vulkan.lavapipe().driver("bad", compile_c(tmp_path / "libbad.so", source))
    # A first run fills the driver's cache, so that only the hang needs the short timeout.
    flopcheck(*BRIEF, *VULKAN, env={"VK_DRIVER_FILES": lavapipe_manifest()})
    report = Report(*BRIEF, *VULKAN, "--backend", "cpu", "--timeout", 4, env=vulkan.env)
    assert report.outcome() == [1, code] and report.finding(code)["subject"] == "vulkan:bad:"
    assert report.statuses(backend="cpu") == report.statuses(device_id=LAVAPIPE) == {"ok"}


def test_a_lost_device_is_an_error_with_its_name(vulkan):
    report = Report(*BRIEF, *VULKAN, env=vulkan.lavapipe().layer("lose").env)
    assert report.outcome() == [1, "driver-error"]
    assert "VK_ERROR_DEVICE_LOST" in report.words("driver-error")


@pytest.mark.slow
def test_a_launch_is_split_at_the_limit_of_groups(vulkan):
    env = vulkan.lavapipe().layer("few-groups").env
    (line,) = conformance("vulkan", "lavapipe", "tiled-16x32", "--small", env=env)
    assert line.endswith(" 0 wrong, 0 refused")


@pytest.mark.slow
def test_no_loop_is_longer_than_lavapipe_allows(vulkan):
    """With one unit, each of four groups would otherwise take 131072 steps."""
    arguments = ["--suite", "quick", "--case", "fma:256", "--timeout", 300, *VULKAN]
    report = Report(*arguments, env=vulkan.lavapipe().env, under=["taskset", "-c", "0"])
    assert [row["status"] for row in report["results"]] == ["ok"], report


def test_submissions_are_short_and_a_barrier_follows_each_launch(vulkan, tmp_path):
    env = {**vulkan.lavapipe().layer("audit").env, "LAYER_LOG": tmp_path / "log"}
    report = Report("--suite", "quick", "--case", "gemm:8x8x2000", *VULKAN, env=env)
    assert "parts" in report["results"][0]["schedule"]
    submissions = (tmp_path / "log").read_text().split()
    assert all(re.fullmatch("(DB)+", one) for one in submissions)
    # A launch whose time is not known yet goes alone.
    assert submissions[0] == "DB" and 2 < max(map(len, submissions)) <= 2 * 1024


@pytest.mark.slow
def test_timestamps_are_checked_against_the_wall_clock(vulkan):
    arguments = ["--case", "gemm:128x128x128", "--suite", "quick", *VULKAN]
    assert Report(*arguments, env=vulkan.lavapipe().env).outcome() == [0]
    assert Report(*arguments, env=vulkan.layer("fast-clock").env).outcome() == [0, "timer-wrong"]


def test_an_old_device_is_inconclusive_only_if_vulkan_was_asked_for(vulkan):
    env = vulkan.lavapipe().layer("discrete old").env
    report = Report(*BRIEF, env=env)
    assert report.outcome() == [0] and "Vulkan 1.1" in report.words("device-unsupported")
    assert Report(*BRIEF, *VULKAN, env=env).outcome() == [3, "device-unsupported"]


@pytest.mark.slow
def test_try_sets_one_lavapipe_beside_another(vulkan):
    newer = f"VK_DRIVER_FILES={lavapipe_manifest('conda-forge')}"
    options = [*BRIEF, "--threshold", 60, "--device", "lavapipe"]
    report = Report("try", newer, *options, env=vulkan.lavapipe().env)
    (loaded,) = report["comparison"]["loaded"]
    assert "libvulkan_lvp.so" in str(loaded["only_before"]) and "Mesa 2" in str(loaded["versions"])
    gone = Report("try", "VK_DRIVER_FILES=/none.json", *BRIEF, *VULKAN, env=vulkan.env)
    assert gone.exit_code == 1


def test_without_a_loader_the_rest_works_and_vulkan_says_why(vulkan, tmp_path):
    (tmp_path / "libvulkan.so.1").write_text("")
    env = {**vulkan.lavapipe().env, "LD_LIBRARY_PATH": tmp_path}
    assert Report(*BRIEF, env=env).outcome() == [0]
    assert "libvulkan.so.1" in Report(*BRIEF, *VULKAN, env=env).words("backend-no-device")


@pytest.mark.slow
def test_a_build_without_glslang_says_so(tmp_path):
    hidden = ["-DFLOPCHECK_GLSLANG=", "-DFLOPCHECK_CUDA=OFF", "-DBUILD_TESTING=OFF"]
    done = execute([shutil.which("cmake"), "-S", SOURCE, "-B", tmp_path, *hidden])
    assert done.returncode == 0 and "without the vulkan backend: glslang" in done.stdout


def forbids_fma(shader):
    """Whether the SPIR-V decorates any instruction with NoContraction."""
    words = [int(word, 16) for word in re.findall(r"0x[0-9a-f]{8}", shader.read_text())]
    at, found = 5, False
    while at < len(words):
        found = found or (words[at] == 3 << 16 | 71 and words[at + 2] == 42)
        at += words[at] >> 16
    return found


def test_only_the_memory_probe_forbids_the_driver_to_use_fma():
    shaders = list(need_path(BUILD / "generated/flopcheck-vulkan").glob("*.inc"))
    exact = {shader.name for shader in shaders if forbids_fma(shader)}
    assert exact == {it.name for it in shaders if it.name.startswith("memory_")} != set()
