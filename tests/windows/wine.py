"""A Windows under Wine, with the unpacked zip in a folder whose name has blanks and accents."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

from harness import BUILD, PACKAGES, Report, need, need_path

BUILT = BUILD / "windows"
DOWNLOADS = PACKAGES / "windows"
DISPLAY_CLASS = "{4d36e968-e325-11ce-bfc1-08002be10318}"
# It lists the GPUs and measures only the CPU, which is enough to judge a program and is quicker.
DOCTOR_FOR = ["doctor", "--backend", "cuda", "--backend", "cpu", "--device", "native", "--for"]
VENDORS = r"HKEY_LOCAL_MACHINE\SOFTWARE\Khronos\OpenCL\Vendors"
CONTROL_SET = r"HKEY_LOCAL_MACHINE\SYSTEM\CurrentControlSet"


def registry_value(value):
    if isinstance(value, int):
        return f"dword:{value:08x}"
    if isinstance(value, list):
        return "hex(7):" + "\0".join([*value, "", ""]).encode("utf-16-le").hex(",")
    return json.dumps(value, ensure_ascii=False)


class Wine:
    def __init__(self, **variables):
        need(shutil.which("wine"), "wine")
        # On the disk of the downloads, which it links.
        folder = Path(tempfile.mkdtemp(prefix="wine-", dir=DOWNLOADS))
        self.variables = {
            **variables,
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "WINEPREFIX": str(folder / "prefix"),
            "WINEDEBUG": "-all",
            "PYTHONUTF8": "1",
            # Wine's own OpenCL.dll would list the drivers of the Linux beneath it.
            "WINEDLLOVERRIDES": "mscoree,mshtml=;winedbg.exe=d;opencl=n",
        }
        self.drive = folder / "prefix/drive_c"
        self.keys = []
        (folder / "prefix").mkdir()
        # Wine's own processes would keep the pipes of whichever program started them open.
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "check": True}
        for command in ("wineserver -p", "wine wineboot -i", "wine winecfg -v win10"):
            subprocess.run(command.split(), env=self.variables, **quiet)
        (self.drive / "windows/system32/opencl.dll").unlink()

        self.archive = Path(need(os.environ.get("FLOPCHECK_ZIP"), "scripts/test-windows's zip"))
        zipfile.ZipFile(self.archive).extractall(self.drive / "Meine Prögramme 测试")
        (self.programs,) = self.drive.glob("Meine*/flopcheck-*/bin")
        self.flopcheck = self.programs / "flopcheck.exe"
        shutil.copy(BUILT / "bin/flopcheck-conformance.exe", self.programs)

    def stop(self):
        subprocess.run(["wineserver", "-k"], env=self.variables)
        subprocess.run(["wineserver", "-w"], env=self.variables)
        shutil.rmtree(self.drive.parent.parent)

    def path(self, path):
        """As Windows spells it."""
        inside = path.is_relative_to(self.drive)
        text = f"C:/{path.relative_to(self.drive)}" if inside else f"Z:{path}"
        return text.replace("/", "\\")

    def text(self, value):
        if isinstance(value, list):
            return ";".join(map(self.text, value))
        return self.path(value) if isinstance(value, Path) else str(value)

    def start(self, program, *arguments, env=None, **options):
        """A Path among the arguments or values is passed as Windows spells it. WINEPATH is PATH."""
        more = {name: self.text(value) for name, value in (env or {}).items()}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = ["wine", *map(self.text, [program, *arguments])]
        options = {"cwd": self.drive, "encoding": "utf-8", **pipes, **options}
        return subprocess.Popen(command, env={**self.variables, **more}, **options)

    def execute(self, program, *arguments, env=None, text=None):
        process = self.start(program, *arguments, env=env)
        out, err = process.communicate(text, timeout=400)
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def run(self, *arguments, **options):
        return self.execute(self.flopcheck, *arguments, **options)

    def report(self, *arguments, **options):
        return Report.of(self.run(*arguments, "--json", **options))

    def conformance(self, *arguments, env=None):
        """How many cases of the conformance list came out right. None may be wrong."""
        done = self.execute(self.programs / "flopcheck-conformance.exe", *arguments, env=env)
        assert done.returncode == 0, done.stdout + done.stderr
        return int(re.search(r"in all: (\d+) right, 0 wrong", done.stdout)[1])

    def import_registry(self, lines):
        script = self.drive / "changes.reg"
        script.write_text(
            "\r\n".join(["Windows Registry Editor Version 5.00", *lines, ""]), "utf-16"
        )
        assert self.execute("reg", "import", script).returncode == 0

    def register(self, key, **values):
        """The key is gone again after the test."""
        self.keys.append(key)
        lines = [f"{registry_value(name)}={registry_value(one)}" for name, one in values.items()]
        self.import_registry([f"[{key}]", *lines])

    def forget_keys(self):
        if self.keys:
            self.import_registry([f"[-{key}]" for key in self.keys])
        self.keys = []

    def add_adapter(self, vendor, name, service, **driver):
        number = len(self.keys) + 50
        ids = f"VEN_{vendor:04X}&DEV_2204"
        self.register(
            rf"{CONTROL_SET}\Enum\PCI\{ids}\{number}",
            HardwareID=[rf"PCI\{ids}", rf"PCI\{ids}&CC_030000"],
            ClassGUID=DISPLAY_CLASS,
            DeviceDesc=name,
            Service=service,
            Driver=rf"{DISPLAY_CLASS}\{number:04}",
        )
        self.register(rf"{CONTROL_SET}\Control\Class\{DISPLAY_CLASS}\{number:04}", **driver)

    def add_nvidia(self):
        driver = {"ProviderName": "NVIDIA", "DriverVersion": "32.0.15.8115", "InfPath": "oem7.inf"}
        self.add_adapter(0x10DE, "NVIDIA GeForce RTX 3090", "nvlddmkm", **driver)

    def processes(self):
        """The names of flopcheck's own that run now."""
        own = f"WINEPREFIX={self.variables['WINEPREFIX']}\0".encode()
        names = []
        for folder in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if own in (folder / "environ").read_bytes():
                    names.append((folder / "comm").read_text().strip())
        return [name for name in names if name.startswith("flopcheck")]


def link_tree(source, target):
    """With hard links, since Wine would follow symbolic ones back to the download."""
    shutil.copytree(need_path(source), target, copy_function=os.link, dirs_exist_ok=True)
    return target


def intel_driver(folder, with_tbb=True):
    """Intel's runtime for CPUs, as its two wheels have it."""
    folder.mkdir(parents=True)
    for file in need_path(DOWNLOADS / "intel").glob("Library/*/*"):
        if file.is_file() and (with_tbb or not file.name.startswith("tbb")):
            (folder / file.name).hardlink_to(file)
    return folder / "intelocl64.dll"


def fake_gpu(*more_path, **settings):
    path = [need_path(BUILT / "fakes/cuda"), *more_path]
    return {
        "WINEPATH": path,
        **{f"FAKE_CUDA_{name.upper()}": one for name, one in settings.items()},
    }


def faulty(fault, at="", **more):
    return {"FLOPCHECK_PLUGIN_PATH": BUILT / "fakes/faulty", "FAULT": fault, "FAULT_AT": at, **more}


def compile_pe(path, source, *options):
    """A DLL unless its name ends in .exe."""
    path.parent.mkdir(parents=True, exist_ok=True)
    tools = need_path(PACKAGES / "mingw/bin")
    shared = [] if path.suffix == ".exe" else ["-shared"]
    command = [
        tools / "x86_64-w64-mingw32-gcc",
        "-o",
        path,
        "-xc",
        "-",
        "-xnone",
        *shared,
        *options,
    ]
    subprocess.run(command, input=source, text=True, check=True)
    return path
