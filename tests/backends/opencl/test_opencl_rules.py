"""OpenCL's loaders and drivers, with real components where there are any."""

import pytest
from harness import (
    ALL_CPUS,
    DRIVERS,
    EMPTY_DRIVER,
    PACKAGES,
    Report,
    compile_c,
    execute,
    need,
    need_path,
    only,
    vendors,
)
from saved_facts import Facts

OPENCL = ["doctor", "--backend", "opencl"]


def beside_pocl(tmp_path, library):
    env = vendors(tmp_path, "pocl")
    (tmp_path / "vendors/other.icd").write_text(f"{library}\n")
    return env


def test_an_sdk_without_a_runtime(machine):
    report = machine.register().file("/opt/intel/opencl-sdk/include/CL/cl.h").doctor()
    assert report.outcome() == [0, "opencl-no-driver"]
    assert all(
        words in report.words("opencl-no-driver")
        for words in ("returned -1001", "/opt/intel/opencl-sdk is an SDK", "install a runtime")
    )


def test_a_loader_without_a_driver_matters_only_to_those_who_ask(machine):
    assert "opencl-no-driver" in machine.register().doctor().notes()
    assert machine.report(*OPENCL).outcome() == [1, "opencl-no-driver"]


def test_a_driver_that_no_file_registers(machine, tmp_path):
    library = compile_c(tmp_path / "lib/libamdocl64.so", "")
    report = machine.register().doctor(LD_LIBRARY_PATH=library.parent)
    assert report.outcome() == [0, "opencl-driver-unregistered"]
    assert f"write the line {library}" in report.words("opencl-driver-unregistered")


def test_a_driver_whose_own_dependency_is_gone(tmp_path):
    needed = compile_c(tmp_path / "libtbb.so.99", "")
    library = compile_c(tmp_path / "libdriver.so", EMPTY_DRIVER, "-DALWAYS=0", needed)
    needed.unlink()
    report = Report("devices", env=beside_pocl(tmp_path, library))
    assert report.outcome() == [0, "icd-dependency-missing"]
    assert "needs libtbb.so.99" in report.words("icd-dependency-missing")


def versioned(path, version, source):
    script = path.with_suffix(".map")
    path.parent.mkdir(exist_ok=True)
    script.write_text(f"{version} {{ global: *; }};")
    return compile_c(path, source, f"-Wl,--version-script={script}")


@pytest.mark.parametrize("name", ["libdriver.so", "flopcheck-other.so"])
def test_a_driver_or_plugin_that_needs_a_newer_library(tmp_path, name):
    runtime = versioned(tmp_path / "libruntime.so", "GLIBCXX_9.9", "void f(void) {}")
    source = "void f(void); void g(void) { f(); }"
    library = compile_c(tmp_path / name, source, runtime, f"-Wl,-rpath,{tmp_path}")
    versioned(runtime, "GLIBCXX_3.4", "void f(void) {}")
    env = beside_pocl(tmp_path, library) if "driver" in name else {}
    report = Report("devices", env={**env, "FLOPCHECK_PLUGIN_PATH": tmp_path})
    assert report.outcome() == [0, "system-library-too-old"]
    assert "GLIBCXX_9.9" in report.words("system-library-too-old")


def test_a_plugin_that_needs_another_major_version_of_cublas(tmp_path):
    needed = compile_c(tmp_path / "libcublas.so.7", "")
    compile_c(tmp_path / "flopcheck-other.so", "", needed)
    compile_c(tmp_path / "lib/libcublas.so.8", "")
    env = {"FLOPCHECK_PLUGIN_PATH": tmp_path, "LD_LIBRARY_PATH": tmp_path / "lib"}
    report = Report("doctor", env=env)
    assert report.outcome() == [0, "backend-library-missing"]
    assert "needs libcublas.so.7" in repr(report) and "installed: libcublas.so.8" in repr(report)


def test_a_second_line_works_under_ocl_icd(tmp_path):
    env = vendors(tmp_path)
    (tmp_path / "vendors/pocl.icd").write_text(need_path(DRIVERS["pocl"]).read_text() + "\n\n")
    report = Report("devices", env=env)
    assert report.outcome() == [0] and "icd-malformed" in report.notes()


@pytest.mark.parametrize(
    "variables, words",
    [
        ({"OCL_ICD_VENDORS": "/etc/OpenCL/vendors:/opt/vendors"}, "takes no list"),
        ({"OCL_ICD_VENDORS": "/no/such/folder"}, "finds nothing by that name"),
        ({"OCL_ICD_FILENAMES": "libpocl.so.2"}, "does not read it"),
    ],
)
def test_a_variable_that_this_loader_cannot_follow(machine, variables, words):
    report = machine.register().report("devices", **variables)
    assert report.outcome() == [0, "opencl-variable-invalid"]
    assert words in report.words("opencl-variable-invalid")


@pytest.fixture
def conda():
    """A real conda environment with conda-forge's loader and a CPU driver."""
    return need_path(PACKAGES / "intel/lib/libOpenCL.so.1").parent.parent


def test_activating_a_conda_environment_hides_the_systems_drivers(machine, conda):
    machine.register("pocl").env["CONDA_PREFIX"] = conda
    report = machine.doctor("--backend", "cpu")
    assert report.outcome() == [0, "opencl-private-loader"]
    assert all(word in repr(report) for word in ("pocl.icd", "ocl-icd-system"))


@pytest.mark.slow
def test_conda_can_also_hide_them_by_a_variable_or_on_the_library_path(machine, conda):
    machine.register("pocl")
    report = machine.report(
        "devices", CONDA_PREFIX=conda, OCL_ICD_VENDORS=conda / "etc/OpenCL/vendors"
    )
    assert report.finding("opencl-drivers-hidden")["severity"] == "warn"
    report = machine.report("devices", LD_LIBRARY_PATH=conda / "lib")
    assert report.outcome() == [0, "opencl-private-loader"]
    assert {device["driver"] for device in report["devices"]} == {"native", "pocl", "intel-cpu"}


def test_drivers_that_abort_only_together(tmp_path):
    library = compile_c(tmp_path / "libdriver.so", EMPTY_DRIVER, "-DALWAYS=0")
    report = Report(*OPENCL, env=beside_pocl(tmp_path, library))
    assert report.outcome() == [1, "opencl-drivers-clash"] and report.statuses() == {"ok"}
    assert not report["findings"][0]["likely"]
    assert f"after {library} is loaded" in repr(report) and "more than once" in repr(report)


def test_a_driver_that_crashes_every_program(tmp_path):
    library = compile_c(tmp_path / "libdriver.so", EMPTY_DRIVER, "-DALWAYS=1")
    report = Report(*OPENCL, env=beside_pocl(tmp_path, library))
    assert report.outcome() == [1, "opencl-driver-blocks-all"]
    assert report.statuses(driver="pocl") == {"ok"} and "rename" in repr(report)


@pytest.mark.slow
def test_intels_runtime_vanishes_exactly_where_the_cpp_runtime_is_too_old(tmp_path):
    library = need_path(DRIVERS["intel-cpu"]).read_text().strip()
    loads = "import ctypes, sys; ctypes.CDLL('libstdc++.so.6'); ctypes.CDLL(sys.argv[1])"
    vanishes = execute(["/usr/bin/python3", "-c", loads, library]).returncode != 0
    report = Report("devices", env=vendors(tmp_path, "intel-cpu"))
    assert report.outcome() == [0, *["opencl-driver-vanishes"] * vanishes]
    assert ("after libstdc++.so.6 is loaded" in repr(report)) == vanishes


@pytest.mark.all_cpus
@pytest.mark.parametrize(
    "name, value, code",
    [
        ("POCL_DEVICES", "basic", "pocl-few-threads"),
        ("POCL_MAX_PTHREAD_COUNT", 1, "pocl-few-threads"),
        ("POCL_DEVICES", "no-such-driver", "pocl-no-device"),
        ("POCL_CACHE_DIR", "/dev/null/cache", "pocl-no-device"),
    ],
)
@pytest.mark.slow
def test_a_setting_that_cripples_pocl(tmp_path, name, value, code):
    need(len(ALL_CPUS) > 1, "a second CPU")
    report = Report("doctor", env={**vendors(tmp_path, "pocl"), name: value})
    assert report.outcome() == [0, code] and f'{name}="{value}"' in report.words(code)


# pocl, with the entry for clGetDeviceInfo in its table of calls replaced.
LONG_NAME = r"""
#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
typedef int Info(void *device, unsigned what, size_t room, char *to, size_t *size);
static Info *pocls;
static int info(void *device, unsigned what, size_t room, char *to, size_t *size) {
  if (what != 0x102B) return pocls(device, what, room, to, size);
  if (to && room < 3000) return -30;
  if (to) ((char *)memset(to, 'n', 3000))[2999] = 0;
  if (size) *size = 3000;
  return 0;
}
void *clGetExtensionFunctionAddress(const char *name) {
  void *(*find)() = dlsym(dlopen("libpocl.so.2", RTLD_NOW), __func__);
  Info ***platform;
  ((int (*)())find("clIcdGetPlatformIDsKHR"))(1, &platform, NULL);
  Info **entry = *platform + 3;
  mprotect((void *)((long)entry & -getpagesize()), 1, PROT_READ | PROT_WRITE);
  if (!pocls) pocls = *entry, *entry = info;
  return find(name);
}
"""


def test_a_very_long_name_is_the_same_to_every_process(tmp_path):
    need_path(DRIVERS["pocl"])
    (tmp_path / "long.icd").write_text(f"{compile_c(tmp_path / 'liblong.so', LONG_NAME)}\n")
    report = Report("devices", env={"OCL_ICD_VENDORS": tmp_path})
    assert report.outcome() == [0] and "n" * 200 in report["devices"][-1]["device_name"]


def test_a_pocl_whose_compiler_is_older_than_the_cpu():
    facts = Facts()
    facts.device("opencl", "pocl", [], type="cpu", vendor_id=0, pci_address="")
    report = facts.last_device_fails("clBuildProgram: unknown target CPU 'generic'").judge()
    only(report, "pocl-unknown-cpu", "older than this CPU")
