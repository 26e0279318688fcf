"""Why CUDA does not start: its libraries, its kernel module, its device files."""

import json

import pytest
from harness import BRIEF, BUILD, PACKAGES, Report, fake_gpu, need_path, read_csv, toolkit_file
from made_up_machine import KERNEL, RELEASE, symptoms

NO_DEVICE = {"fail": "cuInit=100"}
PROPRIETARY = "x86_64 Kernel Module"


def only(report, code, *words):
    assert report.outcome() == [1, code], report
    assert [word for word in words if word not in report.words(code)] == [], report
    return report.finding(code)


def test_a_link_to_the_stub_fails_one_program_and_not_the_others(tmp_path):
    (tmp_path / "libcuda.so").symlink_to(toolkit_file("stubs/libcuda.so"))
    env = fake_gpu()
    env["LD_LIBRARY_PATH"] = f"{tmp_path}:{env['LD_LIBRARY_PATH']}"
    message = "CUDA driver version is insufficient for CUDA runtime version"
    report = Report("doctor", "--explain", message, env=env)
    only(report, "cuda-stub-library", "cuInit returned 34", f"remove {tmp_path}/libcuda.so")
    assert report.statuses(backend="cuda", case="gemm:32x32x32") == {"ok"}
    first = report["explanation"]["causes"][0]
    assert (first["code"], first["standing"]) == ("cuda-stub-library", "found")


def test_a_copy_of_the_stub_is_known_by_its_answer(tmp_path):
    (tmp_path / "libcuda.so.1").write_bytes(toolkit_file("stubs/libcuda.so").read_bytes())
    report = Report("doctor", env={"LD_LIBRARY_PATH": tmp_path})
    only(report, "cuda-stub-library", f"the LD_LIBRARY_PATH entry {tmp_path}")
    assert symptoms(report) == ["driver-error"]


def test_the_stubs_folder_on_a_machine_without_a_driver_is_a_note(machine):
    report = machine.doctor(LD_LIBRARY_PATH=toolkit_file("stubs"))
    assert report.outcome() == [0] and "out of LD_LIBRARY_PATH" in report.words("cuda-stub-library")


def test_a_gpu_without_a_driver(machine):
    need_path(BUILD / "lib/flopcheck/flopcheck-cuda.so")
    report = machine.card(driver="nouveau").doctor()
    only(report, "cuda-driver-missing", "is not installed")
    assert symptoms(report) == ["gpu-unreached"]


def test_a_driver_library_off_the_search_path(machine):
    machine.card().module().libcuda("/usr/local/nvidia/lib64", RELEASE)
    only(machine.doctor(LD_LIBRARY_PATH=None), "cuda-driver-missing", "add /usr/local/nvidia/lib64")


def test_a_damaged_driver_library(tmp_path):
    (tmp_path / "libcuda.so.1").write_text("cut off")
    report = Report("doctor", env={"LD_LIBRARY_PATH": tmp_path})
    only(report, "cuda-driver-missing", "file too short")


@pytest.mark.parametrize(
    "variables, outcome",
    [
        ({"NVIDIA_VISIBLE_DEVICES": "all"}, [1, "container-without-gpu"]),
        ({}, [0, "container-without-gpu"]),
        ({"NVIDIA_VISIBLE_DEVICES": "void"}, [0]),
        ({"NVIDIA_VISIBLE_DEVICES": "all", "KUBERNETES_SERVICE_HOST": "x"}, [0]),
    ],
)
def test_a_container_without_gpus_is_as_bad_as_it_wanted_one(machine, variables, outcome):
    report = machine.card().container().doctor(**variables)
    assert report.outcome() == outcome and "--gpus all" in report.words("container-without-gpu")


def test_a_container_with_only_the_utility_capability(machine):
    machine.card().module().container().env["LD_LIBRARY_PATH"] = need_path(BUILD / "fakes/nvml")
    report = machine.doctor(NVIDIA_DRIVER_CAPABILITIES="utility")
    only(report, "container-without-compute", '="utility"', "compute,utility")


@pytest.mark.parametrize("error", [1, 100, 803, 804])
def test_an_upgrade_without_a_reboot_whatever_its_error(machine, error):
    report = machine.card().module("580.65.04").cuda(fail=f"cuInit={error}").doctor()
    only(report, "cuda-version-mismatch", "580.65.04", RELEASE, "reboot")


def test_a_failed_row_carries_its_cause(machine, tmp_path):
    machine.card().module("575.51.03").cuda(fail="cuInit=803")
    machine.report(*BRIEF, "--csv", tmp_path / "out.csv")
    (row,) = [row for row in read_csv(tmp_path / "out.csv") if row["status"] == "error"]
    assert (row["findings"], row["severity"]) == ("cuda-version-mismatch", "fail")
    assert "575.51.03" in row["detail"] and "Fix: reboot" in row["detail"]


@pytest.mark.parametrize(
    "module, code, likely",
    [("575.51.03", "cuda-version-mismatch", False), (RELEASE, "cuda-calls-rejected", True)],
)
def test_devices_list_and_the_first_real_call_is_an_invalid_argument(machine, module, code, likely):
    report = machine.card().module(module).cuda(fail="cuDevicePrimaryCtxRetain=1").doctor()
    assert only(report, code, "INVALID_VALUE", "reboot")["likely"] == likely


@pytest.mark.parametrize(
    "release, error, code, words",
    [
        ("590.44.01", 804, "cuda-compat-unsupported", "GeForce RTX 3070"),
        ("570.124.06", 803, "cuda-compat-outdated", "a reboot will not help"),
    ],
)
def test_a_compat_library_that_does_not_fit(machine, release, error, code, words):
    machine.card().module().cuda(fail=f"cuInit={error}").libcuda("/opt/cuda/compat", release)
    only(machine.doctor(), code, words, f"/opt/cuda/compat/libcuda.so.{release}")


def test_nvidias_real_compat_library_behind_a_newer_module(machine):
    compat = need_path(PACKAGES / "nvidia/cuda-compat")
    report = machine.card().module("999.10.01").doctor(LD_LIBRARY_PATH=compat)
    only(report, "cuda-compat-outdated", "999.10.01")


def test_uvm_is_not_loaded(machine):
    report = machine.card().module(uvm=False).cuda(fail="cuInit=999").doctor()
    only(report, "nvidia-node-missing", "nvidia_uvm", "nvidia-modprobe")


def test_uvms_node_was_not_passed_into_the_container(machine):
    machine.card().module().container().cuda(fail="cuInit=999").path("/dev/nvidia-uvm")
    only(machine.doctor(), "nvidia-node-missing", "/dev/nvidia-uvm is missing")


def changed_facts(machine, tmp_path, change):
    """For what a made-up file cannot play: the clocks, and an errno from a control group."""
    saved = tmp_path / "facts.json"
    machine.doctor("--save", saved)
    facts = json.loads(saved.read_text())
    change(facts["machine"])
    saved.write_text(json.dumps(facts))
    return Report("doctor", "--from", saved)


@pytest.mark.parametrize("slept_s, code", [(0, "gpu-unreached"), (3600, "nvidia-uvm-stale")])
def test_error_999_is_blamed_on_a_suspend_only_after_one(machine, tmp_path, slept_s, code):
    machine.card().module().cuda(fail="cuInit=999")
    report = changed_facts(machine, tmp_path, lambda it: it["host"].update(suspended_s=slept_s))
    assert report.outcome()[:2] == [1, code] and report.finding(code)["likely"] == (slept_s > 0)


def test_a_running_container_lost_its_gpu(machine, tmp_path):
    machine.card().module().container().cuda(**NO_DEVICE)
    report = changed_facts(
        machine, tmp_path, lambda it: [node.update(error="EPERM") for node in it["nodes"]]
    )
    only(report, "container-lost-gpu", "EPERM", "create the container again")


def test_a_job_whose_control_group_bars_the_gpu_is_healthy(machine, tmp_path):
    machine.card().module().cuda(**NO_DEVICE).env["SLURM_JOB_ID"] = 7
    report = changed_facts(
        machine,
        tmp_path,
        lambda it: [node.update(error="EPERM") for node in it["nodes"] if node["path"][-1] == "0"],
    )
    assert report.outcome() == [0] and "gpu-not-allocated" in report.notes()


def test_device_files_that_this_user_may_not_open(machine):
    machine.card().module().cuda(**NO_DEVICE).file("/dev/nvidiactl", mode=0o060)
    only(machine.doctor(), "gpu-node-denied", "/dev/nvidiactl (mode 0060")


def test_a_container_under_wsl_that_lacks_a_library_of_the_driver(machine):
    machine.file("/dev/dxg").container().cuda(fail="cuInit=500").libcuda("/usr/lib/wsl/lib", "1.1")
    machine.file("/usr/lib/wsl/drivers/nv_dispi/libcuda.so.1.1")
    only(machine.doctor(), "wsl-library-missing", "libnvdxgdmal", "1.14.4")


def test_a_linux_driver_under_wsl(machine):
    machine.file("/dev/dxg").cuda(**NO_DEVICE).libcuda("/usr/lib/wsl/lib", "1.1", first=False)
    only(machine.doctor(), "wsl-linux-driver", "/usr/lib/wsl/lib first")


@pytest.mark.parametrize("driver, module", [("nouveau", "nouveau"), ("NovaCore", "nova_core")])
def test_the_kernels_own_driver_holds_the_gpu(machine, driver, module):
    report = machine.card(driver=driver).module_file().cuda(**NO_DEVICE).doctor()
    only(report, "nvidia-other-driver", f"blacklist {module}")


@pytest.mark.parametrize(
    "path, text, code",
    [
        ("/sys/firmware/efi/efivars/SecureBoot-8be4", "\6\0\0\0\1", "nvidia-module-rejected"),
        ("/sys/firmware/efi/efivars/SecureBoot-8be4", "\6\0\0\0\0", "nvidia-module-not-loaded"),
        ("/sys/kernel/security/lockdown", "none [integrity]\n", "nvidia-module-rejected"),
        ("/proc/cmdline", "ro module.sig_enforce=1\n", "nvidia-module-rejected"),
        ("/proc/cmdline", "ro modprobe.blacklist=foo,nvidia\n", "nvidia-module-blocked"),
        ("/run/modprobe.d/prime.conf", "alias nvidia off\n", "nvidia-module-blocked"),
        ("/run/modprobe.d/usual.conf", "blacklist nvidiafb\n", "nvidia-module-not-loaded"),
    ],
)
def test_an_installed_module_that_is_not_loaded_gets_one_likely_cause(machine, path, text, code):
    machine.card(driver=None).module_file(name="nvidia-current.ko").cuda(**NO_DEVICE)
    assert only(machine.file(path, text).doctor(), code, "likely")["likely"]


def test_no_module_was_built_for_the_new_kernel(machine):
    machine.card(driver="nouveau").module_file("6.1.0-9").module_file(name="nvidiafb.ko")
    report = machine.cuda(**NO_DEVICE).doctor()
    only(report, "nvidia-module-missing", KERNEL, "6.1.0-9", "headers are missing", "dkms")


@pytest.mark.parametrize(
    "device, module, words",
    [
        (0x1DB4, {}, "needs the proprietary modules"),
        (0x2B85, {"flavour": PROPRIETARY}, "needs the open modules"),
        (0x102D, {"flavour": PROPRIETARY}, "install driver 470"),
    ],
)
def test_a_module_that_does_not_support_the_gpu(machine, device, module, words):
    report = machine.card(device=device, driver=None).module(**module).cuda(**NO_DEVICE).doctor()
    only(report, "nvidia-wrong-module", words)


def test_a_laptops_gpu_is_switched_off(machine):
    machine.card(driver=None).module_file().file("/proc/acpi/bbswitch", "0000:3b:00.0 OFF\n")
    only(machine.cuda(fail="cuInit=999").doctor(), "gpu-switched-off", "optirun")


def test_the_fabric_manager_does_not_run():
    only(Report("doctor", env=fake_gpu(fail="cuInit=802")), "cuda-fabric-manager", "no nv-fabric")


def test_ignoring_a_cause_ignores_its_symptoms(machine):
    machine.card().module("575.51.03").cuda(fail="cuInit=803")
    assert machine.doctor("--ignore", "cuda-version-mismatch").outcome() == [0]
    assert machine.doctor("--ignore", "gpu-unreached").outcome() == [1, "cuda-version-mismatch"]
    assert machine.doctor("--backend", "cpu").outcome() == [0]
    assert machine.doctor("--device", "native").outcome() == [0]


@pytest.mark.parametrize("leftover", ["/etc/OpenCL/vendors/nvidia.icd", "/opt/lib/libcuda.so.1"])
def test_an_images_placeholders_for_the_driver_are_no_fault_without_gpus(machine, leftover):
    machine.container().register().file(leftover, "libnvidia-opencl.so.1\n" * ("icd" in leftover))
    assert machine.doctor(LD_LIBRARY_PATH="/opt/lib").outcome() == [0]


def test_a_pod_that_was_allocated_a_gpu_and_got_none(machine):
    machine.card().env["KUBERNETES_SERVICE_HOST"] = "x"
    only(machine.doctor(NVIDIA_VISIBLE_DEVICES="GPU-0011"), "container-without-gpu")


def test_a_pod_whose_driver_is_off_the_search_path(machine):
    machine.card().module().container().libcuda("/usr/local/nvidia/lib64", RELEASE)
    only(machine.doctor(LD_LIBRARY_PATH=None), "cuda-driver-missing", "add /usr/local/nvidia/lib64")


def test_gpus_that_are_on_no_bus(machine):
    machine.file("/dev/dxg").libcuda("/usr/lib/wsl/lib", "1.1")
    only(machine.doctor(LD_LIBRARY_PATH=None), "cuda-driver-missing", "add /usr/lib/wsl/lib")
    machine.path("/dev/dxg")
    machine.file("/dev/nvmap", mode=0o060).cuda(**NO_DEVICE)
    only(machine.doctor(), "gpu-node-denied", "/dev/nvmap")
