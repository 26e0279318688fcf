"""The compilers and GPUs of the table, and how each is asked for a kernel's machine code."""

import os
import re
import runpy
import subprocess
import tempfile
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Protocol

from . import listings
from .code import Kernel, Step
from .drivers import BUILD, PACKAGES, SOURCE, Card, intel_opencl, rusticl

TOOL = BUILD / "bin/flopcheck-compile"
ANNOUNCEMENT = re.compile(r"^flopcheck-compile: (\S+)$", re.MULTILINE)


def output_of(*words: str | Path) -> str:
    variables = {**os.environ, "PATH": f"{os.environ['PATH']}:{PACKAGES}/nvidia/bin"}
    # The tests that run beside a compiler measure times, so they get the CPUs first.
    done = subprocess.run(
        ["nice", *words], env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    if done.returncode != 0:
        raise ChildProcessError(f"{' '.join(map(str, words))} failed:\n{done.stdout[-2000:]}")
    return done.stdout


def schedules(*tables: str) -> dict[str, list[str]]:
    """Those for GPUs, each with its parameters."""
    texts = [(SOURCE / f"kernels/{table}.txt").read_text() for table in tables]
    rows = [line.split() for text in texts for line in text.splitlines()]
    return {row[0]: row[2:] for row in rows if row[1:2] in (["tiled"], ["matrix"])}


def main_step(word: str, kernel: Kernel) -> Step | None:
    """The word is SCHEDULE/KERNEL."""
    defines = schedules("schedules", "candidates")[word.split("/")[0]]
    sizes = {name: int(value) for name, value in (define.split("=") for define in defines)}
    return kernel.main_step(sizes["TILE_DEPTH"] * sizes["THREAD_ROWS"] * sizes["THREAD_COLS"])


def source_of(schedule: str) -> str:
    defines = schedules("schedules", "candidates")[schedule]
    family = schedule.split("-")[0]
    files = ["dialect.h", *(["matrix/fragments.h"] if family == "matrix" else [])]
    files += [f"{family}/{name}" for name in ("core.h", "gemm.cl", "lstm.cl", "probes.cl")]
    lines = [f"#define {define.replace('=', ' ')}" for define in defines]
    return "\n".join([*lines, *(f'#include "{SOURCE}/kernels/{file}"' for file in files), ""])


class Target(Protocol):
    def choose(self, cases: list[str]) -> list[str]:
        """SCHEDULE/KERNEL for each case."""

    def compile(self, wanted: list[str]) -> dict[str, Kernel]:
        """Each word is SCHEDULE/KERNEL."""


def by_schedule(wanted: list[str]) -> dict[str, list[str]]:
    kernels: dict[str, list[str]] = {}
    for schedule, name in (word.split("/") for word in dict.fromkeys(wanted)):
        kernels.setdefault(schedule, []).append(name)
    return kernels


class ScheduleBySchedule(ABC):
    """A compiler that is started once for each schedule."""

    @abstractmethod
    def compile_schedule(self, schedule: str, kernels: list[str], folder: Path) -> list[Kernel]:
        """The folder is empty, and for temporary files."""

    def compile(self, wanted: list[str]) -> dict[str, Kernel]:
        compiled: dict[str, Kernel] = {}
        for schedule, names in by_schedule(wanted).items():
            with tempfile.TemporaryDirectory() as folder:
                kernels = self.compile_schedule(schedule, names, Path(folder))
            compiled |= zip((f"{schedule}/{name}" for name in names), kernels, strict=True)
        return compiled


@dataclass
class Compiler(ScheduleBySchedule):
    """One that has no driver here."""

    chip: str

    def choose(self, cases: list[str]) -> list[str]:
        return ANNOUNCEMENT.findall(output_of(TOOL, "none", *cases))


@cache
def ptx_of(schedule: str) -> str:
    """As in the build, all machine code comes from the PTX of the oldest fit architecture."""
    oldest = min(map(int, re.findall(r"compute_(\d+)", output_of("nvcc", "--list-gpu-arch"))))
    oldest = 80 if schedule.startswith("matrix") else oldest
    with tempfile.TemporaryDirectory() as folder:
        source, ptx = Path(folder, "all.cu"), Path(folder, "all.ptx")
        source.write_text(source_of(schedule))
        output_of("nvcc", "-ptx", f"-arch=compute_{oldest}", source, "-o", ptx)
        return ptx.read_text()


class Nvcc(Compiler):
    def compile_schedule(self, schedule: str, kernels: list[str], folder: Path) -> list[Kernel]:
        ptx, binary = folder / "all.ptx", folder / "all.cubin"
        ptx.write_text(ptx_of(schedule))
        options = ["-v", f"-arch={self.chip}", f"--entry={','.join(kernels)}"]
        log = output_of("ptxas", *options, ptx, "-o", binary)
        return [
            listings.read_sass(
                log.split(f"entry function '{name}'")[1]
                + output_of("cuobjdump", "-sass", "-fun", name, binary)
            )
            for name in kernels
        ]


class Clang(Compiler):
    def compile_schedule(self, schedule: str, kernels: list[str], folder: Path) -> list[Kernel]:
        (folder / "all.cl").write_text(source_of(schedule))
        options = f"-cl-std=CL1.2 -target amdgcn-amd-amdhsa -mcpu={self.chip} -nogpulib -O3 -S -o -"
        library = "-Xclang -mlink-builtin-bitcode -Xclang /usr/lib/clc/amdgcn--amdhsa.bc"
        text = output_of("clang-19", *options.split(), *library.split(), folder / "all.cl")
        entries = text.partition("amdhsa.kernels:")[2].split("\n  - ")
        return [
            listings.read_llvm(
                text.split(f"\n{name}:")[1].partition(".Lfunc_end")[0]
                + next(entry for entry in entries if f" {name}.kd" in entry)
            )
            for name in kernels
        ]


@dataclass
class Driver:
    card: Card

    def run(self, wanted: list[str], *variables: str) -> str:
        # A kernel from the cache would not be compiled, and would give no listing.
        settings = ["MESA_SHADER_CACHE_DISABLE=true", *variables]
        return output_of("env", *settings, *self.card.prefix, TOOL, self.card.backend, *wanted)

    def printed_for_each(self, wanted: list[str], *variables: str) -> list[str]:
        return ANNOUNCEMENT.split(self.run(wanted, *variables))[:-1:2]

    def choose(self, cases: list[str]) -> list[str]:
        return ANNOUNCEMENT.findall(self.run(cases))


class Rusticl(Driver):
    def compile(self, wanted: list[str]) -> dict[str, Kernel]:
        """Asking for one kernel compiles its whole schedule."""
        groups = by_schedule(wanted)
        firsts = [f"{schedule}/{names[0]}" for schedule, names in groups.items()]
        texts = self.printed_for_each(firsts, "AMD_DEBUG=cs,initnir,asm,stats")
        compiled: dict[str, Kernel] = {}
        for (schedule, names), text in zip(groups.items(), texts, strict=True):
            parts = {part.split()[0]: part for part in text.split("\nimpl __wrapped_")[1:]}
            compiled |= {f"{schedule}/{name}": listings.read_aco(parts[name]) for name in names}
        return compiled


class IntelOpenCl(Driver, ScheduleBySchedule):
    def compile_schedule(self, schedule: str, kernels: list[str], folder: Path) -> list[Kernel]:
        dump = ["IGC_ShaderDumpEnable=1", f"IGC_DumpToCustomDir={folder}"]
        self.run([f"{schedule}/{kernels[0]}"], *dump)
        texts = [path.read_text() for path in folder.glob("*.asm")]
        # After a spill it compiles a second time, and keeps the better result.
        return [
            min(
                (listings.read_igc(text) for text in texts if f"//.kernel {name}\n" in text),
                key=lambda kernel: kernel.spills,
            )
            for name in kernels
        ]


TARGETS: dict[str, Target] = {
    **{f"nvcc/{chip}": Nvcc(chip) for chip in ("sm_80", "sm_89", "sm_90", "sm_120")},
    "rusticl/rdna3": Rusticl(rusticl("navi31")),
    **{f"clang/{chip}": Clang(chip) for chip in ("gfx90a", "gfx942")},
    "intel-gpu/tiger-lake": IntelOpenCl(intel_opencl("tgl")),
}


def all_targets() -> dict[str, Target]:
    """Those above, and the TARGETS of each tests/backends/NAME/NAME_targets.py."""
    targets = dict(TARGETS)
    for file in sorted(SOURCE.glob("tests/backends/*/*_targets.py")):
        targets |= runpy.run_path(str(file))["TARGETS"]
    return targets
