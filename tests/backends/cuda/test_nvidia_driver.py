"""Reading why CUDA does not start: its libraries, its kernel module and its device files.

Each test changes one thing that the program reads. test_nvidia_rules.py has the rules' other cases.
"""

import json
import time

import pytest
from harness import (
    BRIEF,
    BUILD,
    PACKAGES,
    Report,
    compile_c,
    fake_gpu,
    need_path,
    only,
    read_csv,
    toolkit_file,
)
from made_up_machine import KERNEL, RELEASE, symptoms

NO_DEVICE = {"fail": "cuInit=100"}
PROPRIETARY = "x86_64 Kernel Module"
# CUDA offers no device in these tests, so nothing is measured.
CUDA = ["--backend", "cuda"]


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
    report = machine.doctor(*CUDA, LD_LIBRARY_PATH=None)
    only(report, "cuda-driver-missing", "add /usr/local/nvidia/lib64")


def test_a_damaged_driver_library(tmp_path):
    (tmp_path / "libcuda.so.1").write_text("cut off")
    report = Report("doctor", env={"LD_LIBRARY_PATH": tmp_path})
    only(report, "cuda-driver-missing", "file too short")


def test_a_container_with_only_the_utility_capability(machine):
    machine.card().module().container().env["LD_LIBRARY_PATH"] = need_path(BUILD / "fakes/nvml")
    report = machine.doctor(*CUDA, NVIDIA_DRIVER_CAPABILITIES="utility")
    only(report, "container-without-compute", '="utility"', "compute,utility")


def test_a_failed_row_carries_its_cause(machine, tmp_path):
    machine.card().module("575.51.03").cuda(fail="cuInit=803")
    machine.report(*BRIEF, "--csv", tmp_path / "out.csv")
    (row,) = [row for row in read_csv(tmp_path / "out.csv") if row["status"] == "error"]
    assert (row["findings"], row["severity"]) == ("cuda-version-mismatch", "fail")
    assert "575.51.03" in row["detail"] and "Fix: reboot" in row["detail"]


def test_nvidias_real_compat_library_behind_a_newer_module(machine):
    compat = need_path(PACKAGES / "nvidia/cuda-compat")
    report = machine.card().module("999.10.01").doctor(*CUDA, LD_LIBRARY_PATH=compat)
    only(report, "cuda-compat-outdated", "999.10.01")


def test_uvm_is_not_loaded(machine):
    report = machine.card().module(uvm=False).cuda(fail="cuInit=999").doctor(*CUDA)
    only(report, "nvidia-node-missing", "nvidia_uvm", "nvidia-modprobe")


def test_uvms_node_was_not_passed_into_the_container(machine):
    machine.card().module().container().cuda(fail="cuInit=999").path("/dev/nvidia-uvm")
    only(machine.doctor(*CUDA), "nvidia-node-missing", "/dev/nvidia-uvm is missing")


def test_device_files_that_this_user_may_not_open(machine):
    machine.card().module().cuda(**NO_DEVICE).file("/dev/nvidiactl", mode=0o060)
    only(machine.doctor(*CUDA), "gpu-node-denied", "/dev/nvidiactl (mode 0060")


def test_a_container_under_wsl_that_lacks_a_library_of_the_driver(machine):
    machine.file("/dev/dxg").container().cuda(fail="cuInit=500").libcuda("/usr/lib/wsl/lib", "1.1")
    machine.file("/usr/lib/wsl/drivers/nv_dispi/libcuda.so.1.1")
    only(machine.doctor(*CUDA), "wsl-library-missing", "libnvdxgdmal", "1.14.4")


def test_a_linux_driver_under_wsl(machine):
    machine.file("/dev/dxg").cuda(**NO_DEVICE).libcuda("/usr/lib/wsl/lib", "1.1", first=False)
    only(machine.doctor(*CUDA), "wsl-linux-driver", "/usr/lib/wsl/lib first")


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
    assert only(machine.file(path, text).doctor(*CUDA), code, "likely")["likely"]


def test_no_module_was_built_for_the_new_kernel(machine):
    machine.card(driver="nouveau").module_file("6.1.0-9").module_file(name="nvidiafb.ko")
    report = machine.cuda(**NO_DEVICE).doctor(*CUDA)
    only(report, "nvidia-module-missing", KERNEL, "6.1.0-9", "headers are missing", "dkms")


def test_a_laptops_gpu_is_switched_off(machine):
    machine.card(driver=None).module_file().file("/proc/acpi/bbswitch", "0000:3b:00.0 OFF\n")
    only(machine.cuda(fail="cuInit=999").doctor(*CUDA), "gpu-switched-off", "optirun")


def test_the_fabric_manager_does_not_run():
    report = Report("doctor", *CUDA, env=fake_gpu(fail="cuInit=802"))
    only(report, "cuda-fabric-manager", "no nv-fabric")


@pytest.mark.parametrize("leftover", ["/etc/OpenCL/vendors/nvidia.icd", "/opt/lib/libcuda.so.1"])
def test_an_images_placeholders_for_the_driver_are_no_fault_without_gpus(machine, leftover):
    machine.container().register().file(leftover, "libnvidia-opencl.so.1\n" * ("icd" in leftover))
    assert machine.doctor(LD_LIBRARY_PATH="/opt/lib").outcome() == [0]
    assert "driver-error" not in machine.doctor(*CUDA, LD_LIBRARY_PATH="/opt/lib").outcome()


def test_gpus_that_are_on_no_bus(machine):
    machine.file("/dev/dxg").libcuda("/usr/lib/wsl/lib", "1.1")
    report = machine.doctor(*CUDA, LD_LIBRARY_PATH=None)
    only(report, "cuda-driver-missing", "add /usr/lib/wsl/lib")
    machine.path("/dev/dxg")
    machine.file("/dev/nvmap", mode=0o060).cuda(**NO_DEVICE)
    only(machine.doctor(*CUDA), "gpu-node-denied", "/dev/nvmap")


def test_the_versions_of_the_module_and_of_libcuda_are_read(machine):
    report = machine.card().module("580.65.04").cuda(fail="cuInit=803").doctor(*CUDA)
    only(report, "cuda-version-mismatch", "580.65.04", RELEASE)


def test_the_card_that_a_compat_library_refuses_is_read_from_the_module(machine):
    machine.card().module().cuda(fail="cuInit=804").libcuda("/opt/cuda/compat", "590.44.01")
    only(machine.doctor(*CUDA), "cuda-compat-unsupported", "GeForce RTX 3070", "so.590.44.01")


@pytest.mark.parametrize("device, module", [(0x1DB4, {}), (0x2B85, {"flavour": PROPRIETARY})])
def test_the_modules_flavour_and_the_cards_model_are_read(machine, device, module):
    machine.card(device=device, driver=None).module(**module).cuda(**NO_DEVICE)
    only(machine.doctor(*CUDA), "nvidia-wrong-module", f"10de:{device:04x}")


def test_the_cards_kernel_driver_is_read(machine):
    report = machine.card(driver="nouveau").module_file().cuda(**NO_DEVICE).doctor(*CUDA)
    only(report, "nvidia-other-driver", "blacklist nouveau")


@pytest.mark.parametrize(
    "job, outcome, fix",
    [
        ({}, [1, "container-without-gpu"], "--gpus all"),
        ({"KUBERNETES_SERVICE_HOST": "x"}, [0], "nvidia.com/gpu: 1"),
        ({"KUBERNETES_SERVICE_HOST": "x", "RAY_JOB_ID": "1"}, [0], "nvidia.com/gpu: 1"),
    ],
)
def test_a_containers_variables_are_read(machine, job, outcome, fix):
    report = machine.card().container().doctor(NVIDIA_VISIBLE_DEVICES="all", **job)
    assert report.outcome() == outcome and fix in report.words("container-without-gpu")


def test_kubernetes_variable_alone_shows_a_container(machine):
    machine.card().env["KUBERNETES_SERVICE_HOST"] = "x"
    only(machine.doctor(*CUDA, NVIDIA_VISIBLE_DEVICES="GPU-0011"), "container-without-gpu")


def test_the_device_files_and_the_time_asleep_are_saved(machine, tmp_path):
    """A made-up file can play neither a suspend nor a control group's refusal."""
    machine.card().module().cuda(**NO_DEVICE).doctor(*CUDA, "--save", tmp_path / "facts.json")
    saved = json.loads((tmp_path / "facts.json").read_text())["machine"]
    paths = ["/dev/nvidia-uvm", "/dev/nvidia0", "/dev/nvidiactl"]
    assert {node["path"]: node["error"] for node in saved["nodes"]} == dict.fromkeys(paths, "")
    asleep_s = time.clock_gettime(time.CLOCK_BOOTTIME) - time.monotonic()
    assert saved["host"]["suspended_s"] == pytest.approx(asleep_s, abs=1)


@pytest.mark.parametrize("choice", [["--backend", "cpu"], ["--device", "native"]])
def test_a_broken_cuda_does_not_count_if_only_the_cpu_is_asked_for(machine, choice):
    machine.card().module("575.51.03").cuda(fail="cuInit=803")
    assert machine.doctor(*choice).outcome() == [0]


# Preloaded, it ends the process that starts CUDA as an ordinary program would, and no worker.
CRASH_IN_DRIVER_CHECK = r"""
#define _GNU_SOURCE
#include <errno.h>
#include <stdlib.h>
#include <string.h>
__attribute__((constructor)) static void start(void) {
  if (strstr(program_invocation_name, "scout")) setenv("FAKE_CUDA_FAIL", "cuInit=abort", 1);
}
"""


def test_a_crash_in_only_one_of_the_processes_that_start_cuda_is_seen(tmp_path):
    env = {**fake_gpu(), "LD_PRELOAD": compile_c(tmp_path / "libcrash.so", CRASH_IN_DRIVER_CHECK)}
    assert Report("devices", env=env).outcome() == [0, "cuda-start-unsteady"]
