"""Facts saved on Windows, judged here: the faults that Wine cannot show, and `--explain`."""

import pytest
from harness import only
from made_up_machine import AMD, INTEL, NVIDIA
from saved_facts import Facts, cuda_error, row

SLOT = "0000:01:00.0"
INTEGRATED = "0000:00:02.0"
ROWS = [row("gemm", [2048, 2048, 2048], 1.9)]


def nvidia_machine(works=False, **adapter):
    facts = Facts().on_windows().adapter(NVIDIA, SLOT, **adapter)
    facts.machine["libraries"] = [{"name": "nvcuda.dll", "path": "C:/Windows/System32/nvcuda.dll"}]
    if works:
        facts.nvidia_card(SLOT).device("cuda", "nvidia", ROWS, pci_address=SLOT, clock_khz=0)
    else:
        facts.machine["cuda"].update(tried=True, status=100)
        facts.driver("cuda", "nvidia", outcome="absent")
    return facts


def test_a_healthy_laptop_gets_no_finding():
    facts = nvidia_machine(works=True).adapter(INTEL, INTEGRATED)
    facts.device("opencl", "intel-gpu", ROWS, pci_address=INTEGRATED, vendor_id=INTEL, clock_khz=0)
    report = facts.judge()
    assert (report.outcome(), set(report.notes()) - {"speed-not-judged"}) == ([0], set()), report


@pytest.mark.parametrize(
    "adapter, code, words",
    [
        ({"problem": 43}, "windows-device-problem", "disable and enable it"),
        ({"problem": 22}, "windows-device-problem", "eco mode"),
        ({"problem": 14}, "windows-device-problem", "waits for a restart"),
        ({"problem": 99}, "windows-device-problem", "code 99"),
        ({"problem": 28, "setup_file": ""}, "windows-basic-driver", "with no driver"),
        ({"setup_file": "Display.inf"}, "windows-basic-driver", "the GPU's maker"),
    ],
)
def test_one_cause_is_named_for_a_gpu_that_windows_has_not_started(adapter, code, words):
    report = nvidia_machine(**adapter).judge()
    assert report.outcome() == [1, code], report
    assert words in report.words(code)


def test_an_integrated_gpu_that_was_disabled_beside_a_working_one_is_a_note():
    report = nvidia_machine(works=True).adapter(INTEL, INTEGRATED, problem=22).judge()
    assert report.outcome() == [0] and "windows-device-problem" in report.notes(), report


@pytest.mark.parametrize(
    "version, more", [("27.21.14.6521", ["windows-driver-known-bad"]), ("27.21.14.6109", [])]
)
def test_the_one_driver_that_is_known_to_reject_calls(version, more):
    assert nvidia_machine(works=True, driver_version=version).judge().outcome() == [0, *more]


def test_eco_mode_has_taken_the_gpu_off_the_bus():
    facts = nvidia_machine()
    facts.machine["pci"] = facts.machine["windows"]["adapters"] = []
    report = facts.judge()
    assert report.outcome() == [0, "windows-device-problem"], report
    assert "eco mode" in report.words("windows-device-problem")


@pytest.mark.parametrize("with_own, outcome", [(False, [0, "opencl-on-direct3d"]), (True, [0])])
def test_openclon12_matters_only_without_the_makers_driver(with_own, outcome):
    facts = Facts().on_windows().adapter(AMD, SLOT)
    for driver in ["openclon12", "amd"][: 1 + with_own]:
        facts.device("opencl", driver, ROWS, vendor_id=AMD, pci_address="", clock_khz=0)
    report = facts.judge()
    assert report.outcome() == outcome, report
    assert "Direct3D" in report.words("opencl-on-direct3d")


def test_little_free_memory_on_the_gpu_and_on_the_host():
    facts = nvidia_machine(works=True)
    facts.machine["windows"].update(commit_limit_bytes=16 << 30, commit_free_bytes=1 << 30)
    facts.document["devices"][-1]["free_bytes_at_start"] = 50 << 20
    report = facts.judge()
    assert report.outcome() == [0, "windows-page-file"], report
    assert "Sysmem Fallback" in report.words("windows-memory-spill")


@pytest.mark.parametrize(
    "api, outcome", [("DirectML", [3, "program-integrated-gpu"]), ("CUDA", [0])]
)
def test_power_saving_moves_directml_and_not_cuda(api, outcome):
    facts = nvidia_machine(works=True).adapter(INTEL, INTEGRATED)
    facts.machine["windows"]["power_saving_programs"] = ["C:/Apps/Upscale.exe"]
    facts.document["programs"] = [
        {"name": "upscale", "path": "C:/apps/upscale.exe", "asked": True, "built_for": [api]}
    ]
    assert facts.judge().outcome() == outcome


def test_a_build_for_cuda_10_on_an_rtx_30():
    facts = nvidia_machine(works=True)
    facts.machine["cuda"]["gpus"][0]["architecture"] = 86
    library = {"name": "cudnn64_7.dll", "path": "C:/cuda/cudnn64_7.dll", "required": True}
    code = {"file": "tf.pyd", "machine_code": ["35", "70"], "ptx": ["70"], "ptx_version": 64}
    program = {"name": "TensorFlow 2.3", "path": "C:/tf", "asked": True, "cuda_version": 10010}
    facts.document["programs"] = [{**program, "libraries": [library], "code": [code]}]
    report = facts.judge()
    assert report.outcome() == [1, "program-ptx-only"] and "wrong results" in report.words(
        "program-ptx-only"
    )


@pytest.mark.parametrize(
    "text, words, cause",
    [
        ("TensorFlow GPU support is not available on native Windows", "WSL 2", "program-cpu-only"),
        ("AssertionError: Torch not compiled with CUDA enabled", "CUDA build", "program-cpu-only"),
        (
            "Could not load dynamic library 'cudart64_101.dll'; "
            "dlerror: cudart64_101.dll not found",
            "PATH",
            "program-library-missing",
        ),
        ("cudaGetDevice() failed. Status: invalid argument", "driver", "cuda-calls-rejected"),
        (
            "kernels will be jit-compiled from PTX, which could take 30 minutes or longer",
            "build for this GPU",
            "program-ptx-only",
        ),
        (
            'LoadLibrary failed with error 126 "" when trying to load x.dll',
            "bin folders",
            "program-library-missing",
        ),
        (
            "ImportError: DLL load failed while importing _driver",
            "names the DLL",
            "program-library-missing",
        ),
        (
            "Could not locate zlibwapi.dll. Please make sure it is in your library path!",
            "x64",
            "program-library-missing",
        ),
        (
            "OSError: [WinError 193] %1 is not a valid Win32 application",
            "x64",
            "program-library-missing",
        ),
        (
            "A dynamic link library (DLL) initialization routine failed",
            "Redistributable",
            "program-system-too-old",
        ),
        ("Microsoft Basic Display Adapter", "maker", "windows-basic-driver"),
        (
            "Windows has stopped this device because it has reported problems. (Code 43)",
            "Device Manager",
            "windows-device-problem",
        ),
        (
            "Platform OpenCLOn12: Microsoft Basic Render Driver",
            "compatibility pack",
            "opencl-on-direct3d",
        ),
        ("CUDA error: the launch timed out and was terminated", "TdrDelay", "windows-watchdog"),
        ("very slow, and it fills shared GPU memory", "Sysmem Fallback", "windows-memory-spill"),
        ("it uses the integrated GPU", "High performance", "program-integrated-gpu"),
        ("my GPU is listed twice", "Khronos", "opencl-registration-stale"),
        ("Cannot load TBB from neither Windows registry key", "tbb12.dll", "opencl-dll-missing"),
        (
            "OSError: [WinError 1455] The paging file is too small",
            "paging file",
            "windows-page-file",
        ),
        ("Task Manager shows 2% for my GPU", "Cuda", "task-manager-graph"),
        (
            "You already have a newer version of the NVIDIA Frameview SDK installed",
            "untick",
            "frameview-blocks-installer",
        ),
    ],
)
def test_each_fault_is_explained_in_windows_own_terms(text, words, cause):
    explanation = nvidia_machine(works=True).judge("--explain", text)["explanation"]
    assert any(words in message["fix"] for message in explanation["messages"]), explanation[
        "messages"
    ]
    assert cause in [one["code"] for one in explanation["causes"]]


@pytest.mark.parametrize("installed, standing", [(True, "possible"), (False, "ruled_out")])
def test_frameview_is_a_possible_cause_only_where_it_is_installed(installed, standing):
    report = Facts().on_windows(has_frameview=installed).judge("--explain", "NVIDIA Frameview SDK")
    assert [one["standing"] for one in report["explanation"]["causes"]] == [standing]
    assert report.only_explained("frameview-blocks-installer")["standing"] == standing


def test_task_managers_graph_is_a_possible_cause_on_a_healthy_machine():
    report = nvidia_machine(works=True).judge("--explain", "Task Manager shows 2% for my GPU")
    assert report.outcome() == [0]
    assert report.only_explained("task-manager-graph")["standing"] == "possible"


def test_a_driver_without_nvcuda():
    facts = nvidia_machine()
    facts.machine["libraries"] = []
    facts.machine["cuda"].update(status=0, load_error="nvcuda.dll: Module not found (error 126)")
    only(facts.judge(), "windows-cuda-missing", "lacks nvcuda.dll")


def test_a_launch_that_the_watchdog_ended():
    facts = nvidia_machine(works=True).last_device_fails(cuda_error("cuEventSynchronize", 702))
    only(facts.judge(), "windows-watchdog", "the watchdog allows 2 s")


def test_an_opencl_driver_that_lacks_a_dll():
    facts = Facts().on_windows()
    facts.driver("opencl", "intel-cpu", outcome="error", detail="Cannot load TBB")
    only(facts.judge(), "opencl-dll-missing", "tbb12.dll")


def test_an_opencl_registration_whose_driver_is_gone():
    facts = Facts().on_windows()
    source = r"SOFTWARE\Khronos\OpenCL\Vendors"
    facts.machine["icds"] = [{"key": "C:/Old/amdocl64.dll", "source": source}]
    facts.machine["listings"] = [{"tried": True}]
    report = facts.judge()
    assert report.outcome() == [0] and "reg delete" in report.words("opencl-registration-stale")
