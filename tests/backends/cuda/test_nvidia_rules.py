"""Why CUDA does not start, or does not work: the rules, on saved facts."""

import pytest
from harness import only
from made_up_machine import ADDRESS, RELEASE, symptoms
from saved_facts import Facts, cuda_error


def test_a_gpu_without_a_driver():
    report = Facts().card(driver="nouveau").without_libcuda().judge()
    only(report, "cuda-driver-missing", "is not installed")
    assert symptoms(report) == ["gpu-unreached"]


@pytest.mark.parametrize("host", [{}, {"container": "/.dockerenv exists"}], ids=["host", "pod"])
def test_a_driver_library_off_the_search_path(host):
    facts = Facts().host(**host).card().module()
    facts.without_libcuda(f"/usr/local/nvidia/lib64/libcuda.so.{RELEASE}")
    only(facts.judge(), "cuda-driver-missing", "add /usr/local/nvidia/lib64")


@pytest.mark.parametrize(
    "variables, job, outcome",
    [
        ({"NVIDIA_VISIBLE_DEVICES": "all"}, "", [1, "container-without-gpu"]),
        ({}, "", [0, "container-without-gpu"]),
        ({"NVIDIA_VISIBLE_DEVICES": "void"}, "", [0]),
        ({"NVIDIA_VISIBLE_DEVICES": "all"}, "Kubernetes", [0]),
        ({"NVIDIA_VISIBLE_DEVICES": "GPU-0011"}, "Kubernetes", [1, "container-without-gpu"]),
    ],
)
def test_a_container_without_gpus_is_as_bad_as_it_wanted_one(variables, job, outcome):
    facts = Facts().card().container().host(job=job).variables(**variables).without_libcuda()
    report = facts.judge()
    assert report.outcome() == outcome and "--gpus all" in report.words("container-without-gpu")


def test_a_container_with_only_the_utility_capability():
    facts = Facts().card().module().container().without_libcuda()
    facts.machine["nvml"].update(load_error="", gpus=[{"address": ADDRESS}])
    only(facts.judge(), "container-without-compute", "compute,utility")


@pytest.mark.parametrize("error", [1, 100, 803, 804])
def test_an_upgrade_without_a_reboot_whatever_its_error(error):
    report = Facts().card().module("580.65.04").cuda_fails(error).judge()
    only(report, "cuda-version-mismatch", "580.65.04", RELEASE, "reboot")


def test_ignoring_a_cause_ignores_its_symptoms():
    facts = Facts().card().module("575.51.03").cuda_fails(803)
    assert facts.judge("--ignore", "cuda-version-mismatch").outcome() == [0]
    assert facts.judge("--ignore", "gpu-unreached").outcome() == [1, "cuda-version-mismatch"]


@pytest.mark.parametrize(
    "module, code, likely",
    [("575.51.03", "cuda-version-mismatch", False), (RELEASE, "cuda-calls-rejected", True)],
)
def test_devices_list_and_the_first_real_call_is_an_invalid_argument(module, code, likely):
    facts = Facts().h100().module(module)
    report = facts.last_device_fails(cuda_error("cuDevicePrimaryCtxRetain", 1)).judge()
    assert only(report, code, "INVALID_VALUE", "reboot")["likely"] == likely


@pytest.mark.parametrize(
    "release, error, code, words",
    [
        ("590.44.01", 804, "cuda-compat-unsupported", "GeForce RTX 3070"),
        ("570.124.06", 803, "cuda-compat-outdated", "a reboot will not help"),
    ],
)
def test_a_compat_library_that_does_not_fit(release, error, code, words):
    facts = Facts().card().module().libcuda("/opt/cuda/compat", release).cuda_fails(error)
    only(facts.judge(), code, words, f"/opt/cuda/compat/libcuda.so.{release}")


def test_uvm_is_not_loaded():
    report = Facts().card().module().host(modules=["nvidia"]).cuda_fails(999).judge()
    only(report, "nvidia-node-missing", "nvidia_uvm", "nvidia-modprobe")


@pytest.mark.parametrize(
    "slept_s, outcome", [(0, [1, "gpu-unreached", "driver-error"]), (3600, [1, "nvidia-uvm-stale"])]
)
def test_error_999_is_blamed_on_a_suspend_only_after_one(slept_s, outcome):
    report = Facts().card().module().host(suspended_s=slept_s).cuda_fails(999).judge()
    assert report.outcome() == outcome and report["findings"][0]["likely"] == (slept_s > 0)


def test_a_running_container_lost_its_gpu():
    facts = Facts().card().module().container().cuda_fails()
    for node in facts.machine["nodes"]:
        node["error"] = "EPERM"
    only(facts.judge(), "container-lost-gpu", "EPERM", "create the container again")


def test_a_job_whose_control_group_bars_the_gpu_is_healthy():
    facts = Facts().card().module().host(job="Slurm").cuda_fails()
    facts.machine["nodes"][0]["error"] = "EPERM"
    report = facts.judge()
    assert report.outcome() == [0] and "gpu-not-allocated" in report.notes()


def test_device_files_that_this_user_may_not_open():
    facts = Facts().card().module().cuda_fails()
    facts.machine["nodes"][1].update(error="EACCES", mode="0060", group="video")
    only(facts.judge(), "gpu-node-denied", "/dev/nvidiactl (mode 0060")
    only(facts.container().host(in_pod=True).judge(), "gpu-node-denied", "supplementalGroups")


def test_wsl_with_a_linux_driver_or_in_a_container_that_lacks_a_library():
    hidden = Facts().host(wsl=True).node("/dev/dxg").libcuda("/usr/lib", RELEASE).cuda_fails()
    hidden.machine["libraries"][0]["alternatives"] = ["/usr/lib/wsl/lib/libcuda.so.1.1"]
    only(hidden.judge(), "wsl-linux-driver", "/usr/lib/wsl/lib first")
    lacking = Facts().host(wsl=True).container().node("/dev/dxg").cuda_fails(500)
    only(lacking.libcuda("/usr/lib/wsl/lib", "1.1").judge(), "wsl-library-missing", "1.14.4")


@pytest.mark.parametrize("driver, module", [("nouveau", "nouveau"), ("NovaCore", "nova_core")])
def test_the_kernels_own_driver_holds_the_gpu(driver, module):
    report = Facts().card(driver=driver).module_file().cuda_fails().judge()
    only(report, "nvidia-other-driver", f"blacklist {module}")


@pytest.mark.parametrize(
    "signing, module, code",
    [
        ("Secure Boot is on", {}, "nvidia-module-rejected"),
        ("", {"blocked_by": ["/run/modprobe.d/prime.conf"]}, "nvidia-module-blocked"),
        ("", {}, "nvidia-module-not-loaded"),
        ("", {"kernels_with_module": ["6.1.0-9"]}, "nvidia-module-missing"),
        ("", {"switched_off": True}, "gpu-switched-off"),
    ],
)
def test_a_module_that_is_not_loaded_gets_one_cause(signing, module, code):
    facts = Facts().card(driver="").host(signing=signing).module_file(**module)
    only(facts.cuda_fails().judge(), code)


@pytest.mark.parametrize(
    "device, flavour, words",
    [
        (0x1DB4, "open", "needs the proprietary modules"),
        (0x2B85, "proprietary", "needs the open modules"),
        (0x102D, "proprietary", "install driver 470"),
    ],
)
def test_a_module_that_does_not_support_the_gpu(device, flavour, words):
    facts = Facts().card(device_id=device, driver="").module(flavour=flavour)
    only(facts.cuda_fails().judge(), "nvidia-wrong-module", words)


def test_the_fabric_manager_does_not_run():
    only(Facts().card().module().cuda_fails(802).judge(), "cuda-fabric-manager", "no nv-fabric")


@pytest.mark.parametrize("outcome, exit_code", [("crashed", 1), ("timeout", 3)])
def test_cuda_started_in_one_process_and_not_in_another(outcome, exit_code):
    facts = Facts().h100()
    facts.machine["cuda"].update(outcome=outcome, detail="while starting CUDA", gpus=[])
    report = facts.judge()
    assert report.outcome() == [exit_code, "cuda-start-unsteady"]
    assert "while starting CUDA" in report.words("cuda-start-unsteady")


@pytest.mark.parametrize(
    "value, code, words",
    [
        ("", "cuda-devices-hidden", "selects none"),
        ("-1", "cuda-devices-hidden", "selects none"),
        ("all", "cuda-devices-hidden", "'all' is not valid there"),
        ('"0"', "cuda-devices-hidden", "is not valid there"),
        ("0,0", "cuda-devices-hidden", "twice"),
        ("1", "cuda-index-invalid", "1 GPU, numbered from 0"),
        ("GPU-feed", "cuda-index-invalid", "no single GPU has that UUID"),
    ],
)
def test_a_variable_that_hides_the_gpu_is_proved_to(value, code, words):
    facts = Facts().card().module().variables(CUDA_VISIBLE_DEVICES=value).cuda_fails()
    card = {"address": ADDRESS, "uuid": "GPU-0011", "architecture": 90}
    facts.machine["cuda_unmasked"] = {"tried": True, "api_version": 13000, "gpus": [card]}
    assert not only(facts.judge(), code, words, "without the variable CUDA lists 1 GPU")["likely"]


@pytest.mark.parametrize(
    "mode, works, outcome",
    [(2, False, [1, "cuda-compute-mode"]), (3, False, [3, "cuda-compute-mode"]), (3, True, [0])],
    ids=["prohibited", "exclusive and taken", "exclusive and free"],
)
def test_the_compute_mode(mode, works, outcome):
    facts = Facts().h100(compute_mode=mode)
    if not works:
        facts.last_device_fails(cuda_error("cuDevicePrimaryCtxRetain", 46), "unsupported")
    assert facts.judge().outcome() == outcome


def test_only_explain_names_a_fork():
    report = Facts().h100().judge("--explain", "Cannot re-initialize CUDA in forked subprocess")
    assert report.outcome() == [0]
    assert report.only_explained("cuda-after-fork")["standing"] == "possible"
