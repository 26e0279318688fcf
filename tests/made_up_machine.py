"""A made-up /proc, /sys and /dev, in which the unchanged program runs without privileges.

The rest of the new root is links into the real one, which is mounted at /.host.
"""

import os
import shutil
from pathlib import Path

from harness import (
    BUILD,
    DRIVERS,
    EMPTY_DRIVER,
    FLOPCHECK,
    Report,
    compile_c,
    execute,
    fake_gpu,
    need,
    need_path,
)

KERNEL = os.uname().release
RELEASE = "580.65.06"  # The test driver's.
ADDRESS = "0000:3b:00.0"  # Of its first GPU.
NVIDIA, AMD, INTEL = 0x10DE, 0x1002, 0x8086

MADE_UP = {"proc", "sys", "dev", "run", "opt", ".dockerenv", ".singularity.d"}
KEPT = ["proc/self", "proc/cpuinfo", "proc/meminfo", "sys/devices/system", "dev/null", "dev/shm"]
ENTER = 'mount --rbind / "$0/.host" && exec chroot "$0" "$@"'


class Machine:
    def __init__(self, folder):
        need(execute(["unshare", "-rm", "true"]).returncode == 0, "a user namespace")
        self.root = folder / "root"
        for made in (".host", "proc", "dev", "sys/devices", "sys/bus/pci/devices"):
            (self.root / made).mkdir(parents=True)
        for name in [*set(os.listdir("/")) - MADE_UP, *KEPT, "dev/urandom"]:
            (self.root / name).symlink_to(f"/.host/{name}")
        # Nothing says "job" or withholds a GPU unless a test does.
        self.env = dict.fromkeys(
            ["SLURM_JOB_ID", "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK"]
        )
        # The sanitizer's leak check reads /proc by process id.
        self.env["ASAN_OPTIONS"] = "detect_leaks=0"

    def path(self, name):
        """Where to create this file. Each real folder above it becomes a folder of links."""
        for above in reversed(Path(name).parents[:-1]):
            own = self.root / above.relative_to("/")
            real = os.listdir(above) if own.is_symlink() else []
            if own.is_symlink():
                own.unlink()
            own.mkdir(exist_ok=True)
            for entry in real:
                (own / entry).symlink_to(f"/.host{above}/{entry}")
        own = self.root / name.lstrip("/")
        own.unlink(missing_ok=True)
        return own

    def file(self, name, text="", mode=0o666):
        own = self.path(name)
        own.write_text(text)
        own.chmod(mode)
        return self

    def card(self, vendor=NVIDIA, device=0x2330, driver="nvidia", at=ADDRESS, render=None, **files):
        bridge = "/sys/devices/pci0000:00/0000:00:01.0"
        folder = f"{bridge}/{at}"
        self.file(f"{bridge}/class", "0x060400\n")
        about = {"class": "0x030000", "vendor": hex(vendor), "device": hex(device), **files}
        for name, text in about.items():
            self.file(f"{folder}/{name}", f"{text}\n")
        self.path(f"/sys/bus/pci/devices/{at}").symlink_to(folder)
        if driver:
            self.path(f"{folder}/driver").symlink_to(f"/sys/bus/pci/drivers/{driver}")
        if render is not None:
            self.file(f"{folder}/drm/renderD128").file("/dev/dri/renderD128", mode=render)
        return self

    def module(self, version=RELEASE, flavour="Open Kernel Module for x86_64", uvm=True, minor=0):
        banner = f"NVRM version: NVIDIA UNIX {flavour}  {version}  Release Build  (builder@farm)\n"
        self.file("/proc/driver/nvidia/version", banner + "GCC version:  gcc version 12.2.0\n")
        about = f"Model: \t\t NVIDIA GeForce RTX 3070\nDevice Minor: \t {minor}\n"
        self.file(f"/proc/driver/nvidia/gpus/{ADDRESS}/information", about)
        self.file("/proc/modules", "nvidia_uvm 1 0 - Live\n" * uvm + "nvidia 1 1 - Live\n")
        for node in ("nvidiactl", f"nvidia{minor}", "nvidia-uvm")[: 3 if uvm else 2]:
            self.file(f"/dev/{node}")
        return self

    def module_file(self, kernel=KERNEL, name="nvidia.ko.xz"):
        return self.file(f"/lib/modules/{kernel}/modules.dep", f"updates/dkms/{name}:\n")

    def cuda(self, *libraries, **settings):
        self.env.update(fake_gpu(*libraries, **settings))
        return self

    def libcuda(self, folder, release, first=True):
        """Another copy of the test driver, under this release's name."""
        driver = need_path(BUILD / "fakes/cuda/libcuda.so.1")
        shutil.copy(driver, self.path(f"{folder}/libcuda.so.{release}"))
        self.path(f"{folder}/libcuda.so.1").symlink_to(f"libcuda.so.{release}")
        others = self.env.get("LD_LIBRARY_PATH", "/none")
        self.env["LD_LIBRARY_PATH"] = f"{folder}:{others}" if first else f"{others}:{folder}"
        return self

    def register(self, *drivers):
        """Makes these the system's only OpenCL drivers."""
        self.path("/etc/OpenCL/vendors").mkdir()
        for name in drivers:
            self.file(f"/etc/OpenCL/vendors/{name}.icd", need_path(DRIVERS[name]).read_text())
        self.env["OCL_ICD_VENDORS"] = None
        return self

    def container(self):
        return self.file("/.dockerenv")

    def execute(self, *command, **variables):
        under = ["unshare", "-rm", "sh", "-c", ENTER, self.root, "setpriv", "--bounding-set=-all"]
        env = {"PATH": os.environ["PATH"] + ":/usr/sbin", **self.env, **variables}
        return execute([*under, *command], env)

    def report(self, *arguments, **variables):
        return Report.of(self.execute(FLOPCHECK, *arguments, "--json", **variables))

    def doctor(self, *arguments, **variables):
        return self.report("doctor", *arguments, **variables)


def symptoms(report):
    """Those of the first finding."""
    return [symptom["code"] for symptom in report["findings"][0]["symptoms"]]


def with_runtime(machine, library, text=""):
    """An OpenCL driver that loads and offers nothing, under a name that does not give it away."""
    source = EMPTY_DRIVER + f'const char release[] = "\\0" "{text}";'
    compile_c(machine.path(f"/opt/lib/{library}"), source, "-DALWAYS=0")
    return machine.register().file("/etc/OpenCL/vendors/z.icd", f"/opt/lib/{library}\n")
