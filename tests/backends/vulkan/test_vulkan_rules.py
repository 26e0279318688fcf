"""Vulkan's manifests, variables and layers, and cards that Vulkan reaches beside other backends."""


import pytest
from environments import MAIN
from harness import BUILD, EMPTY_DRIVER, FLOPCHECK, compile_c, flopcheck
from made_up_machine import ADDRESS, AMD, INTEL, NVIDIA, symptoms
from saved_facts import Facts, row
from vulkan_setups import TEST_LAYER, lavapipe_manifest

ROWS = [row("gemm", [2048] * 3, 9000), row("fma", [1024], 20000)]
UNRATED = {"architecture": "", "clock_khz": 0, "compute_units": 0, "memory_bytes_per_s": 0}


def listed(machine, vulkan, **variables):
    """The findings that need no measuring."""
    return machine.report("devices", **vulkan.env, **variables)


def codes(report):
    return [one["code"] for one in report["findings"] if one["severity"] != "note"]


@pytest.fixture
def geforce(machine):
    return machine.register().card().module().cuda()


@pytest.fixture
def radeon(machine):
    return machine.register().card(AMD, 0x744C, "amdgpu", render=0o666)


def test_a_machine_for_cuda_needs_no_vulkan_driver(geforce, vulkan):
    assert "vulkan" not in repr(listed(geforce, vulkan)).lower()
    report = geforce.doctor("--backend", "vulkan", **vulkan.env)
    assert report.outcome() == [1, "vulkan-driver-missing"] and "nvidia_icd.json" in repr(report)
    assert symptoms(report) == ["backend-no-device"]


def test_lavapipe_is_a_finding_when_it_is_all_that_a_program_gets(geforce, vulkan):
    env = vulkan.all_of_mesa().env
    report = geforce.doctor("--expect", "vulkan", **env)
    assert "vulkan-software-only" in report.outcome()
    assert "llvmpipe" in report.words("vulkan-software-only")
    assert "vulkan" not in repr(listed(geforce, vulkan.layer("nvidia"))).lower()


def test_it_does_not_interrupt_a_user_who_has_only_cuda(geforce, vulkan):
    env = vulkan.all_of_mesa().env
    report = geforce.doctor(**env)
    assert report.outcome() == [0] and "vulkan-software-only" in report.notes()
    assert "llvmpipe" not in geforce.execute(FLOPCHECK, "doctor", **env).stdout
    assert "llvmpipe" in geforce.execute(FLOPCHECK, "doctor", "--verbose", **env).stdout


def test_it_is_a_warning_beside_another_makers_card(radeon, vulkan):
    assert "vulkan-software-only" in codes(listed(radeon, vulkan.all_of_mesa()))


def test_a_broken_vulkan_is_a_note_for_a_user_who_asks_about_cuda(geforce, vulkan):
    env = vulkan.lavapipe().driver("nvidia_icd", "/gone/libGLX_nvidia.so.0").env
    assert geforce.doctor(**env).outcome() == [0, "vulkan-manifest-broken"]
    report = geforce.doctor("--expect", "cuda", **env)
    assert report.outcome() == [0] and "vulkan-manifest-broken" in report.notes()


def test_a_container_without_the_graphics_capability(geforce, vulkan):
    code = "vulkan-no-graphics-capability"
    report = listed(geforce.container(), vulkan.lavapipe(), NVIDIA_DRIVER_CAPABILITIES="compute")
    assert codes(report) == []
    assert "`-e NVIDIA_DRIVER_CAPABILITIES=compute,graphics`" in report.words(code)
    assert [one["code"] for one in report.finding(code)["symptoms"]] == ["vulkan-software-only"]
    assert code in geforce.doctor("--expect", "vulkan", **vulkan.env).outcome()
    report = listed(geforce, vulkan, KUBERNETES_SERVICE_HOST="x")
    assert "compute,utility,graphics in the container's env" in repr(report)
    report = listed(geforce, vulkan, NVIDIA_DRIVER_CAPABILITIES="all")
    assert "container toolkit" in report.words("vulkan-software-only")


@pytest.mark.parametrize("flaw", ["library", "dependency"])
def test_a_broken_manifest_of_the_cards_driver(geforce, vulkan, tmp_path, flaw):
    helper = compile_c(tmp_path / "libXext.so.99", "")
    library = compile_c(tmp_path / "libGLX_nvidia.so.0", "", helper)
    vulkan.lavapipe().driver("nvidia_icd", library)
    if flaw == "library":
        library.unlink()
    report = listed(geforce, vulkan)
    assert codes(report) == ["vulkan-manifest-broken"]
    assert symptoms(report) == ["vulkan-software-only"]
    words = {"library": "libGLX_nvidia.so.0, which", "dependency": "libXext"}
    assert words[flaw] in report.finding("vulkan-manifest-broken")["summary"]


@pytest.mark.parametrize("name", ["icd.d/cut.json", "implicit_layer.d/cut.json"])
def test_a_manifest_that_is_cut_off_stops_debians_loader(machine, vulkan, name):
    vulkan.lavapipe().path(name).write_text('{"file_format_version": ')
    report = listed(machine.register(), vulkan)
    assert codes(report) == ["vulkan-manifest-broken"]
    assert name in report.words("vulkan-manifest-broken")


def test_leftovers_and_drivers_for_32_bits_are_no_fault(machine, vulkan, tmp_path):
    (tmp_path / "libvulkan_lvp.so").write_bytes(b"\x7fELF\x01" + bytes(60))
    vulkan.lavapipe().driver("nvidia_icd", "/gone/libGLX_nvidia.so.0")
    vulkan.driver("lvp_for_games", tmp_path / "libvulkan_lvp.so")
    vulkan.driver("radeon.i686", "/gone/a.so")
    report = machine.register().doctor(**vulkan.env)
    assert report.outcome() == [0] and report.notes().count("vulkan-manifest-broken") == 1


@pytest.mark.parametrize(
    "name", ["VK_DRIVER_FILES", "VK_ICD_FILENAMES", "VK_LOADER_DRIVERS_SELECT"]
)
def test_a_variable_hides_the_only_way_to_a_card(radeon, vulkan, name):
    vulkan.lavapipe().layer("discrete")
    assert codes(listed(radeon, vulkan)) == []
    report = listed(radeon, vulkan, **{name: "/old/amd_icd64.json"})
    assert codes(report) == ["vulkan-devices-hidden"] and f"`unset {name}`" in repr(report)
    assert symptoms(report) == ["gpu-unreached"] and report["findings"][0]["severity"] == "fail"


@pytest.mark.parametrize("does", ["crash", "hang", "empty"])
def test_an_implicit_layer_that_stops_programs_does_not_stop_us(machine, vulkan, does):
    vulkan.lavapipe().layer(does, implicit=True)
    vulkan.system_layer("implicit_layer.d/VkLayer_MESA_device_select.json")
    report = machine.register().report("devices", "--timeout", 3, **vulkan.env)
    assert codes(report) == ["vulkan-layer-fails"]
    words = report.words("vulkan-layer-fails")
    assert TEST_LAYER in words and "set NO_TEST_LAYER=1" in words and "MESA" not in words
    assert "vulkan:lavapipe:cpu" in [device["device_id"] for device in report["devices"]]
    assert codes(listed(machine, vulkan, NO_TEST_LAYER=1)) == []


def test_a_layer_that_a_variable_names_is_blamed_and_not_the_driver(machine, vulkan):
    report = machine.register().doctor(**vulkan.lavapipe().layer("crash").env)
    assert report.outcome() == [1, "vulkan-layer-fails"] and symptoms(report) == ["driver-crash"]
    assert "remove it from VK_INSTANCE_LAYERS" in repr(report)


def test_drivers_that_crash_only_together(machine, vulkan, tmp_path):
    source = """#include <dlfcn.h>
        #include <stdlib.h>
        void *vk_icdGetInstanceProcAddr() {
          if (dlopen("libvulkan_lvp.so", RTLD_LAZY | RTLD_NOLOAD)) abort();
          return 0;
        }"""
    vulkan.lavapipe().driver("other", compile_c(tmp_path / "libother.so", source))
    both = f"{lavapipe_manifest()}:{vulkan.path('icd.d/other.json')}"
    report = listed(machine.register(), vulkan, VK_DRIVER_FILES=both)
    assert codes(report) == ["vulkan-drivers-clash"]


def test_a_card_without_a_runtime_is_a_note_and_one_with_a_broken_runtime_a_fault(radeon, vulkan):
    report = listed(radeon, vulkan.lavapipe().layer("discrete"))
    assert codes(report) == [] and "only Vulkan offers" in report.words("gpu-unreached")
    assert f"vulkan:lavapipe:{ADDRESS}" in [device["device_id"] for device in report["devices"]]
    compile_c(radeon.path("/opt/lib/libamdocl64.so"), EMPTY_DRIVER, "-DALWAYS=0")
    radeon.file("/etc/OpenCL/vendors/amd.icd", "/opt/lib/libamdocl64.so\n").file("/dev/kfd")
    assert codes(listed(radeon, vulkan)) == ["gpu-unreached"]


def test_amdgpu_gives_the_clock_that_vulkan_does_not(machine, vulkan):
    levels = "0: 500Mhz *\n1: 2500Mhz"
    machine.register().card(AMD, 0x744C, "amdgpu", render=0o666, pp_dpm_sclk=levels)
    report = listed(machine, vulkan.lavapipe().layer("discrete"))
    # 96 units of 64 lanes, since its name tells no chip.
    (device,) = [one for one in report["devices"] if one["backend"] == "vulkan"]
    assert device["rated_gflops"] == 96 * 64 * 2 * 2.5


def test_a_card_of_another_job_is_not_loaded_through_vulkan(geforce, vulkan):
    env = {**vulkan.lavapipe().layer("nvidia").env, "SLURM_JOB_ID": 1, "CUDA_VISIBLE_DEVICES": ""}
    report = geforce.doctor(**env)
    assert report.outcome() == [0] and not report.rows(backend="vulkan")
    assert "gpu-not-allocated" in report.notes()


def test_a_program_is_judged_by_what_vulkan_really_lists(radeon, vulkan, tmp_path):
    loader = compile_c(tmp_path / "lib/libvulkan.so.1", "")
    program = compile_c(tmp_path / "render", MAIN, loader, f"-Wl,-rpath,{tmp_path}/lib")
    report = radeon.doctor("--for", program, **vulkan.all_of_mesa().env)
    assert report.outcome() == [1, "program-no-device"]
    assert "the driver radv does not offer" in report.words("program-no-device")


@pytest.mark.slow
def test_watch_sees_a_job_on_lavapipe_compute_on_the_cpu(vulkan):
    env = vulkan.lavapipe().env
    # `watch` passes on a job's own exit code unless it is 0. The burn's verdict is not the point.
    job = ["sh", "-c", '"$0" burn --duration 3 --backend vulkan; true', FLOPCHECK]
    done = flopcheck("watch", "--expect", "gpu", "--", *job, env=env)
    assert done.returncode == 1 and "computes on the CPU" in done.stderr


def with_card(vendor, driver, facts=None, rows=ROWS, **claims):
    facts = facts or Facts().on_bus(vendor, ADDRESS)
    facts.device("vulkan", driver, rows, vendor_id=vendor, **{**UNRATED, **claims})
    return facts


@pytest.mark.parametrize("vendor, driver", [(AMD, "radv"), (INTEL, "anv")])
def test_a_card_that_only_vulkan_reaches_is_healthy_unless_opencl_is_wanted(vendor, driver):
    facts = with_card(vendor, driver)
    assert facts.judge("--expect", "gpu").outcome() == [0]
    assert facts.judge("--expect", "opencl").outcome() == [1, "gpu-unreached", "expect-unmet"]
    program = {"name": "hashcat", "path": "/bin/hashcat", "asked": True, "built_for": ["OpenCL"]}
    facts.document["programs"] = [program]
    assert facts.judge().exit_code == 1


def test_vulkan_does_not_cover_for_a_broken_runtime():
    absent = with_card(INTEL, "anv")
    absent.driver("opencl", "intel-gpu", outcome="absent", detail="it offers no platform")
    wrong = with_card(AMD, "radv").node("/dev/kfd")
    failed = [{**ROWS[0], "outcome": "wrong_result"}]
    wrong.device("opencl", "amd", failed, vendor_id=AMD, **UNRATED)
    for facts in (absent, wrong, with_card(NVIDIA, "nvidia")):
        outcome = facts.judge("--expect", "gpu").outcome()
        assert outcome[0] == 1 and "expect-unmet" in outcome and len(outcome) == 3


def test_a_card_under_two_backends_counts_once_and_a_slower_vulkan_is_a_warning():
    facts = Facts().on_bus(NVIDIA, ADDRESS).nvidia_card(ADDRESS, busy_percent=0, used_bytes=0)
    facts.device("cuda", "nvidia", ROWS, **UNRATED)
    with_card(NVIDIA, "nvidia", facts, [row("gemm", [2048] * 3, 900)])
    assert facts.judge("--expect", "gpu").outcome() == [0, "driver-slower"]
    assert "expect-unmet" in facts.judge("--expect", "gpu:2").outcome()


@pytest.mark.parametrize("gflops, outcome", [(20000, [0]), (3000, [3, "below-rating"])])
def test_a_radeon_is_judged_by_its_rating(gflops, outcome):
    rating = {"name": "AMD Radeon RX 7600 (RADV NAVI33)", "compute_units": 32, "clock_khz": 2655000}
    rows = [row("gemm", [2048] * 3, gflops / 2), row("fma", [1024], gflops)]
    report = with_card(AMD, "radv", rows=rows, **rating).judge()
    assert report.outcome() == outcome and "speed-not-judged" not in report.notes()


@pytest.mark.parametrize("by_variable", [True, False])
def test_a_software_driver_comes_first(by_variable):
    facts = with_card(AMD, "radv")
    devices = [{"name": "llvmpipe", "is_cpu": True}, {"name": "Radeon", "is_cpu": False}]
    facts.machine["vulkan"] = {"ordinary": {"tried": True, "devices": devices}}
    if by_variable:
        facts.machine["variables"]["MESA_VK_DEVICE_SELECT"] = "10005:0"
        facts.machine["vulkan"]["unmasked"] = {"tried": True, "devices": devices[::-1]}
    report = facts.judge()
    assert report.outcome() == [0, "vulkan-cpu-first"]
    assert ("`unset MESA_VK_DEVICE_SELECT`" in repr(report)) == by_variable


def test_a_card_of_another_job_has_no_benchmark(machine, vulkan):
    machine.register().card().module().cuda()
    env = vulkan.lavapipe().layer("nvidia").env
    command = [BUILD / "bin/flopcheck-bench", "--benchmark_list_tests"]
    assert "vulkan:" in machine.execute(*command, **env).stdout
    names = machine.execute(*command, **env, SLURM_JOB_ID=1, CUDA_VISIBLE_DEVICES="").stdout
    assert "cpu:" in names and "vulkan:" not in names and "cuda:" not in names


def test_a_listing_that_a_limit_stopped_leaves_no_card_in_doubt():
    facts = with_card(AMD, "radv").host(limits={"address_space_bytes": 2e8})
    stopped = {"tried": True, "outcome": "crashed", "detail": "cannot allocate memory"}
    facts.machine["vulkan"] = {"ordinary": stopped}
    assert facts.judge().outcome() == [0]
