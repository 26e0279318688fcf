"""`doctor --for` the native programs of the table, and the traps of known packages."""

import pytest
from environments import (
    MAIN,
    Environment,
    amd_code,
    answers,
    check,
    command_of,
    fake_path,
    gpu_code,
    is_clean,
    naming,
    without_toolkit,
    write,
)
from harness import compile_c
from made_up_machine import ADDRESS, AMD, INTEL
from saved_facts import Facts, row


def gromacs(folder, code="", *libraries):
    library = compile_c(folder / "lib/libgromacs.so.11", code, *libraries)
    compile_c(folder / "bin.AVX2_256/gmx", MAIN, library, f"-Wl,-rpath,{folder}/lib")
    return write(folder / "bin/gmx", '#! /bin/bash\nexec "$( _gromacs_bin_dir )/gmx" "${@}"\n')


def test_gromacs_built_for_opencl_on_a_recent_nvidia_card(tmp_path):
    gmx = gromacs(tmp_path, "", "-lOpenCL")
    report = check(gmx, devices=89)
    assert report.outcome() == [1, "program-known-trap"] and answers(report) == {"gmx": "no"}
    assert "is the OpenCL build" in repr(report) and "-DGMX_GPU=CUDA" in repr(report)
    (tmp_path / "conda-meta").mkdir()
    assert "'gromacs=*=*cuda*' 'cuda-version<14'" in repr(check(gmx, devices=89))
    assert is_clean(check(gromacs(tmp_path, gpu_code([89])), devices=89))


def test_what_a_programs_other_libraries_link_does_not_count(tmp_path):
    hwloc = compile_c(tmp_path / "lib/libhwloc.so.15", "", "-lOpenCL")
    gmx = gromacs(tmp_path, "", hwloc, f"-Wl,-rpath,{tmp_path}/lib")
    assert check(gmx).outcome() == [1, "program-cpu-only"]


def on_radeon(architecture, program, driver="amd", **card):
    facts = Facts().on_bus(AMD, ADDRESS, 0x744C, **card).node("/dev/kfd")
    rows = [row("gemm", [2048] * 3, 3e4)]
    claims = {"vendor_id": AMD, "pci_address": ADDRESS, "architecture": architecture}
    facts.device("opencl", driver, rows, **claims, compute_units=1, clock_khz=0)
    icd = {"key": f"opencl-{driver}", "library": "libit.so", "real_path": "/libit.so"}
    facts.machine["icds"] = [icd]
    loader = {"loads": [icd]}
    about = {"name": "it", "path": "/it", "asked": True, "loader": loader, **program}
    facts.document["programs"] = [about]
    return facts


@pytest.mark.parametrize("chip, answer", [("gfx906", "yes"), ("gfx90a", "yes"), ("gfx1100", "no")])
def test_that_build_works_on_a_radeon_unless_it_refuses_rdna(chip, answer):
    program = {"kind": "GROMACS", "built_for": ["OpenCL"], "marks": {"refuses_rdna": "x"}}
    assert answers(on_radeon(chip, program).judge()) == {"it": answer}


@pytest.mark.parametrize("driver, answer", [("clover", "no"), ("rusticl", "yes")])
def test_darktable_cannot_use_clover(driver, answer):
    program = {"kind": "darktable", "built_for": ["OpenCL"]}
    assert answers(on_radeon("gfx900", program, driver).judge()) == {"it": answer}


@pytest.mark.parametrize(
    "service, mode, words",
    [
        ({"groups": ["video"]}, "0660", "usermod -aG render media && sudo systemctl restart a.s"),
        ({"groups": ["render"], "sees_devices": False}, "0660", "PrivateDevices=no"),
        ({"groups": ["render"]}, "0660", None),
        ({"groups": ["video"]}, "0664", "usermod -aG render media"),
        ({"groups": ["render"]}, "0600", "only its owner may open it"),
        ({"groups": []}, "0666", None),
        ({"user": "root"}, "0660", None),
    ],
)
def test_the_user_of_a_service_must_be_allowed_the_card(service, mode, words):
    service = {"unit": "a.service", "user": "media", **service}
    program = {"kind": "darktable", "built_for": ["OpenCL"], "service": service}
    facts = on_radeon("gfx1100", program, render_node="/dev/dri/renderD128")
    facts.machine["nodes"].append({"path": "/dev/dri/renderD128", "mode": mode, "group": "render"})
    report = facts.judge()
    assert answers(report) == {"it": "no" if words else "yes"}
    assert not words or words in report.words("program-no-device")


@pytest.mark.parametrize("has_mesa, answer", [(True, "yes"), (False, "doubtful")])
def test_a_sandbox_needs_its_own_vulkan_driver(has_mesa, answer):
    sandbox = {"kind": "Flatpak", "name": "it", "gets_gpu": True, "has_mesa": has_mesa}
    program = {"kind": "Real-ESRGAN", "built_for": ["Vulkan"], "sandbox": sandbox}
    assert answers(on_radeon("gfx1100", program).judge()) == {"it": answer}


@pytest.mark.parametrize("device_id, answer", [(0x743F, "doubtful"), (0x744C, "yes")])
def test_some_radeons_have_no_video_encoder(device_id, answer):
    facts = on_radeon("gfx1034", {"kind": "FFmpeg", "built_for": ["VA-API"]})
    facts.machine["pci"][0]["device_id"] = device_id
    assert answers(facts.judge()) == {"it": answer}


def test_a_known_name_alone_gives_no_yes(tmp_path):
    assert answers(check(compile_c(tmp_path / "resolve", MAIN))) == {"resolve": "no"}


def test_hashcat_without_nvrtc(machine, tmp_path):
    names = naming(
        "libcuda.so.1", "libnvrtc.so", "libnvrtc.so.1", "libOpenCL.so.1", "libamdhip64.so"
    )
    hashcat = compile_c(tmp_path / "hashcat", names + MAIN)
    without_toolkit(machine).container()
    report = check(hashcat, machine=machine)
    assert report.outcome() == [3, "program-library-missing"]
    for words in ("NVRTC", "toolkit and not with the driver", "slower way through OpenCL", "devel"):
        assert words in report.words("program-library-missing")
    versioned = compile_c(tmp_path / "cuda/libnvrtc.so.12", "")
    env = {"LD_LIBRARY_PATH": fake_path(versioned.parent)}
    link = f"ln -s {versioned} {versioned.parent}/libnvrtc.so "
    assert link in command_of(check(hashcat, machine=machine, env=env), "program-library-missing")
    versioned.with_name("libnvrtc.so").symlink_to(versioned)
    assert is_clean(check(hashcat, machine=machine, env=env))


def ffmpeg(folder, driver="550.54.14"):
    names = naming("libcuda.so.1", "libnvidia-encode.so.1", "libva.so.2", "h264_qsv", driver)
    codecs = compile_c(folder / "libavcodec.so.61", names, "-lOpenCL")
    return compile_c(folder / "ffmpeg", MAIN, codecs, f"-Wl,-rpath,{folder}")


def test_ffmpeg_needs_the_encoder_a_gpu_with_one_and_the_driver_of_its_headers(machine, tmp_path):
    report = check(ffmpeg(tmp_path), machine=machine.container(), devices=89)
    assert answers(report) == {"ffmpeg": "no"} and "add video to" in repr(report)
    compile_c(tmp_path / "libnvidia-encode.so.1", "")
    assert is_clean(check(ffmpeg(tmp_path), devices=89))
    assert "has no NVENC" in check(ffmpeg(tmp_path), devices=80).words("program-known-trap")
    newer = ffmpeg(tmp_path, "610.00")
    assert "upgrade NVIDIA's driver to 610.00" in check(newer, devices=89).words(
        "program-known-trap"
    )
    assert "older NVENC headers" in check(newer, devices=61).words("program-known-trap")


def test_ffmpeg_on_an_arc_needs_the_va_driver_and_quick_syncs_runtime(machine, tmp_path):
    machine.card(INTEL, 0x56A0, "i915", render=0o666).register().file("/etc/ld.so.cache")
    machine.path("/usr/lib/x86_64-linux-gnu/dri").mkdir()
    machine.path("/usr/lib/x86_64-linux-gnu/libmfx-gen.so.1.2")
    program = ffmpeg(tmp_path)
    report = machine.doctor("--for", program)
    assert answers(report) == {"ffmpeg": "no"} and "intel-media-va-driver" in repr(report)
    compile_c(machine.path("/usr/lib/x86_64-linux-gnu/dri/iHD_drv_video.so"), "")
    report = machine.doctor("--for", program)
    assert answers(report) == {"ffmpeg": "doubtful"} and "libmfx-gen1.2" in repr(report)
    compile_c(tmp_path / "lib/libmfx-gen.so.1.2", "")
    assert is_clean(machine.doctor("--for", program))
    assert answers(machine.doctor("--for", program, LIBVA_DRIVER_NAME="nvidia")) == {"ffmpeg": "no"}


@pytest.mark.parametrize("libva, answer", [(1600, "no"), (1700, "yes"), (2000, "yes")])
def test_libva_must_be_as_new_as_its_driver_and_an_arc_needs_its_firmware(
    machine, tmp_path, libva, answer
):
    machine.card(INTEL, 0x56A0, "i915", render=0o666).register()
    own = compile_c(tmp_path / f"lib/libva.so.2.{libva}.0", "", "-Wl,-soname,libva.so.2")
    own.with_name("libva.so.2").symlink_to(own.name)
    compile_c(tmp_path / "lib/dri/iHD_drv_video.so", "void __vaDriverInit_1_17(void) {}")
    program = compile_c(tmp_path / "ffmpeg", MAIN, own, f"-Wl,-rpath,{own.parent}")
    assert answers(machine.doctor("--for", program)) == {"ffmpeg": answer}
    machine.file("/dev/kmsg", f"4,1,1,-;i915 {ADDRESS}: HuC firmware a.bin: fetch failed\n")
    words = machine.doctor("--for", program).words("program-known-trap")
    assert ("HuC" if answer == "yes" else "libva that is older") in words


@pytest.mark.parametrize(
    "name, code, file, off, on",
    [
        ("darktable", "libOpenCL.so.1", "/opt/darktable/darktablerc", "opencl=FALSE", "a=FALSE"),
        (
            "jellyfin",
            "libnvidia-encode.so.1",
            "/etc/jellyfin/encoding.xml",
            "<HardwareAccelerationType>none</HardwareAccelerationType>",
            "<HardwareAccelerationType>nvenc</HardwareAccelerationType>",
        ),
    ],
)
def test_a_programs_own_setting_turns_the_gpu_off(machine, tmp_path, name, code, file, off, on):
    program = compile_c(tmp_path / name, naming(code) + MAIN)
    machine.path("/usr/bin/ffmpeg")
    machine.env.update(XDG_CONFIG_HOME="/opt", PATH="/usr/bin:/usr/sbin")
    for line in (off, on):
        report = check(program, machine=machine.file(file, f"a\n{line}\nb\n"), devices=89)
        assert ("turned off in its settings" in repr(report)) == (line == off)


@pytest.mark.parametrize(
    "lists, code",
    [
        ({"ROCR_VISIBLE_DEVICES": "4,5"}, "amd-devices-hidden"),
        ({"ROCR_VISIBLE_DEVICES": "1", "HIP_VISIBLE_DEVICES": "1"}, "program-no-device"),
        ({"ROCR_VISIBLE_DEVICES": "1", "HIP_VISIBLE_DEVICES": "0"}, None),
    ],
)
def test_rocms_lists_count_the_jobs_own_gpus(lists, code):
    facts = on_radeon("gfx1100", {"kind": "NAMD", "built_for": ["ROCm"]}).variables(**lists)
    facts.machine["kfd_nodes"] = [{"address": ADDRESS}, {"address": "0000:3b:00.1"}]
    report = facts.judge()
    assert answers(report) == {"it": "no" if code else "yes"}
    assert report.outcome() == ([1, code] if code else [0])


def test_no_program_gets_a_yes_while_every_card_is_out_of_reach():
    facts = Facts().on_bus(AMD, ADDRESS, 0x744C).node("/dev/kfd")
    facts.driver("opencl", "amd", outcome="absent")
    facts.machine["kfd_nodes"] = [{"address": ADDRESS}]
    about = {"name": "it", "path": "/it", "asked": True, "kind": "NAMD", "built_for": ["ROCm"]}
    facts.document["programs"] = [about]
    assert facts.judge().outcome() == [1, "gpu-unreached"]
    assert answers(facts.judge()) == {"it": "doubtful"}


@pytest.mark.parametrize("cuda, answer", [(9000, "doubtful"), (10000, "yes")])
def test_pytorch_for_cuda_9_on_turing(cuda, answer):
    facts = Facts().h100(architecture=75)
    facts.backends["cuda"]["drivers"][0]["devices"][0]["architecture"] = "sm_75"
    about = {"kind": "PyTorch", "built_for": ["CUDA"], "cuda_version": cuda}
    facts.document["programs"] = [{"name": "it", "path": "/it", "asked": True, **about}]
    assert answers(facts.judge()) == {"it": answer}


@pytest.mark.parametrize("release, answer", [("8.5.0", "doubtful"), ("9.1.0", "yes")])
def test_an_old_cudnn_needs_the_link_libcuda_so(release, answer):
    facts = Facts().h100().libcuda("/usr/lib", "580.65.06")
    cudnn = {"name": "libcudnn.so." + release[0], "path": "/libcudnn.so", "release": release}
    about = {"kind": "PyTorch", "built_for": ["CUDA"], "libraries": [cudnn]}
    facts.document["programs"] = [{"name": "it", "path": "/it", "asked": True, **about}]
    assert answers(facts.judge()) == {"it": answer}
    facts.machine["libraries"].append({**facts.machine["libraries"][0], "name": "libcuda.so"})
    assert answers(facts.judge()) == {"it": "yes"}


def test_a_sandbox_without_level_zero_is_not_mended_on_the_host():
    facts = Facts().on_bus(INTEL, ADDRESS, 0x56A0)
    sandbox = {"kind": "Flatpak", "name": "it", "gets_gpu": True}
    about = {"kind": "Blender", "built_for": ["Level Zero"], "sandbox": sandbox}
    facts.document["programs"] = [{"name": "it", "path": "/it", "asked": True, **about}]
    assert "its makers" in facts.judge().words("program-no-device")


@pytest.mark.parametrize("status, answer", [(100, "no"), (0, "yes")])
def test_numba_opens_the_driver_by_its_name_without_a_version(status, answer):
    facts = Facts().h100()
    facts.machine["cuda_unversioned"] = {"tried": True, "status": status}
    package = {"python": "python3", "owners": [{"name": "numba", "version": "0.58"}]}
    about = {"kind": "Numba", "built_for": ["CUDA"], "package": package}
    facts.document["programs"] = [{"name": "it", "path": "/it", "asked": True, **about}]
    assert answers(facts.judge()) == {"it": answer}


def test_a_media_server_is_judged_by_its_own_ffmpeg(machine, tmp_path):
    server = compile_c(tmp_path / "jellyfin", MAIN)
    worker = machine.path("/usr/lib/jellyfin-ffmpeg/ffmpeg")
    compile_c(worker, naming("libnvidia-encode.so.1") + MAIN)
    report = check(server, machine=machine, devices=89)
    assert report["programs"][0]["starts"].endswith("/jellyfin-ffmpeg/ffmpeg")
    assert "libnvidia-encode.so.1" in report.words("program-library-missing")


def test_blender_is_judged_by_its_kernel_files(machine, tmp_path):
    blender = compile_c(tmp_path / "blender", naming("libcuda.so.1") + MAIN)
    kernels = write(tmp_path / "4.5/scripts/addons_core/cycles/lib/README").parent
    assert "no nvcc" in check(blender, machine=without_toolkit(machine)).words("program-known-trap")
    write(kernels / "kernel_sm_86.cubin.zst")
    assert check(blender, devices=120).outcome() == [1, "program-no-gpu-code"]
    assert is_clean(check(blender, devices=89))
    write(kernels / "kernel_optix.ptx.zst")
    report = check(blender, machine=machine.container(), devices=89)
    assert answers(report) == {"blender": "doubtful"} and "add graphics" in repr(report)


def test_a_program_of_which_only_library_names_are_known_gets_no_plain_yes(tmp_path):
    report = check(compile_c(tmp_path / "viewer", naming("libcuda.so.1") + MAIN))
    assert report.outcome() == [3, "program-not-known"] and answers(report) == {
        "viewer": "doubtful"
    }
    assert is_clean(check(compile_c(tmp_path / "viewer", gpu_code([90]) + MAIN)))


@pytest.mark.parametrize("kind", ["llama.cpp", "ollama"])
def test_a_vulkan_build_of_ggml_on_a_radeon_without_resizable_bar(kind):
    def findings(window, **variables):
        program = {"kind": kind, "built_for": ["Vulkan"]}
        facts = on_radeon("gfx1100", program, bar_bytes=[window, 0, 1 << 21]).variables(**variables)
        return [one for one in facts.judge()["findings"] if one["code"] == "program-known-trap"]

    (finding,) = findings(1 << 28)
    assert finding["severity"] == "warn" and not finding["inconclusive"]
    assert (
        "Resizable BAR" in finding["fix"]
        and "GGML_VK_DISABLE_HOST_VISIBLE_VIDMEM=1" in finding["fix"]
    )
    assert findings(1 << 35) == findings(1 << 28, GGML_VK_DISABLE_HOST_VISIBLE_VIDMEM=1) == []


def test_pytorch_for_rocm_under_wsl(machine, tmp_path):
    env = Environment(tmp_path)
    env.torch(amd_code("gfx1100"), cuda=None, hip="6.4.2", version="2.6.0+rocm6.4.2")
    own = env.library("torch/lib/libhsa-runtime64.so", naming("/dev/kfd"))
    machine.file("/dev/dxg").register()
    compile_c(machine.path("/opt/rocm/lib/libhsa-runtime64.so.1"), naming("libdxcore.so"))
    report = machine.doctor("--for", env.prefix)
    assert report.outcome() == [1, "program-known-trap"]
    assert command_of(report, "program-known-trap").replace("/.host", "") == f"rm {own}"
    own.unlink()
    assert is_clean(machine.doctor("--for", env.prefix))
    machine.path("/opt/rocm/lib/libhsa-runtime64.so.1")
    assert "ROCm for WSL" in machine.doctor("--for", env.prefix).words("program-no-device")


@pytest.mark.parametrize(
    "kind, version, host, variables, marks, answer",
    [
        ("vLLM", "0.10.0", {}, {"CUDA_VISIBLE_DEVICES": "GPU-1"}, {}, "no"),
        ("vLLM", "0.30.0", {}, {"CUDA_VISIBLE_DEVICES": "GPU-1"}, {}, "yes"),
        ("vLLM", "0.25.0", {"wsl": True}, {}, {}, "doubtful"),
        ("vLLM", "0.25.0", {"wsl": True}, {"VLLM_WSL2_ENABLE_PIN_MEMORY": 1}, {}, "yes"),
        ("ollama", "", {"job": "Slurm"}, {"ROCR_VISIBLE_DEVICES": "0"}, {}, "doubtful"),
        ("ollama", "", {"job": "Slurm"}, {}, {}, "yes"),
        ("CuPy", "14.0.1", {}, {}, {}, "doubtful"),
        ("CuPy", "14.0.1", {}, {"CONDA_PREFIX": "/env"}, {}, "yes"),
        ("JAX", "0.4", {"glibc": "2.41"}, {}, {"executable_stack": "/a b.so"}, "no"),
        ("JAX", "0.4", {"glibc": "2.39"}, {}, {"executable_stack": "/a b.so"}, "yes"),
    ],
)
def test_a_trap_holds_only_in_its_versions_and_surroundings(
    kind, version, host, variables, marks, answer
):
    facts = Facts().h100().host(**host).variables(**variables)
    package = {"python": "python3", "owners": [{"name": "it", "version": version}]}
    package["installer"] = "conda"
    about = {"kind": kind, "built_for": ["CUDA"], "marks": marks, "package": package}
    facts.document["programs"] = [{"name": "it", "path": "/it", "asked": True, **about}]
    assert answers(facts.judge()) == {"it": answer}


def test_an_executable_stack_is_read_from_the_file(tmp_path):
    env = Environment(tmp_path)
    env.torch()
    library = env.library("torch/lib/libtorch.so", gpu_code([90]), "-Wl,-z,execstack")
    check(env.prefix, "--save", tmp_path / "facts.json")
    assert f'"executable_stack": "{library}"' in (tmp_path / "facts.json").read_text()
