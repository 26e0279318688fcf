"""The compilers and GPUs of the table, and how each is asked for a kernel's machine code."""

import os
import re
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Protocol

from . import listings
from .code import Kernel, Step
from .drivers import BUILD, PACKAGES, SOURCE, Card

TOOL = BUILD / "bin/flopcheck-compile"
ANNOUNCEMENT = re.compile(r"^flopcheck-compile: (\S+)$", re.MULTILINE)


def output_of(*words: str | Path) -> str:
    variables = {**os.environ, "PATH": f"{os.environ['PATH']}:{PACKAGES}/nvidia/bin"}
    done = subprocess.run(
        words, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    if done.returncode != 0:
        raise ChildProcessError(f"{' '.join(map(str, words))} failed:\n{done.stdout[-2000:]}")
    return done.stdout


def schedules(*tables: str) -> dict[str, list[str]]:
    """The tiled ones, each with its parameters."""
    texts = [(SOURCE / f"kernels/{table}.txt").read_text() for table in tables]
    rows = [line.split() for text in texts for line in text.splitlines()]
    return {row[0]: row[2:] for row in rows if row[1:2] == ["tiled"]}


def main_step(word: str, kernel: Kernel) -> Step | None:
    """The word is SCHEDULE/KERNEL."""
    defines = schedules("schedules", "candidates")[word.split("/")[0]]
    sizes = {name: int(value) for name, value in (define.split("=") for define in defines)}
    return kernel.main_step(sizes["TILE_DEPTH"] * sizes["THREAD_ROWS"] * sizes["THREAD_COLS"])


def source_of(schedule: str) -> str:
    defines = schedules("schedules", "candidates")[schedule]
    files = ["dialect.h", "tiled/core.h", "tiled/gemm.cl", "tiled/lstm.cl", "tiled/probes.cl"]
    lines = [f"#define {define.replace('=', ' ')}" for define in defines]
    return "\n".join([*lines, *(f'#include "{SOURCE}/kernels/{file}"' for file in files), ""])


class Target(Protocol):
    def choose(self, cases: list[str]) -> list[str]:
        """SCHEDULE/KERNEL for each case."""

    def compile(self, schedule: str, kernels: list[str], folder: Path) -> list[Kernel]:
        """The folder is empty, and for temporary files."""


@dataclass
class Compiler:
    """One that has no driver here."""

    chip: str

    def choose(self, cases: list[str]) -> list[str]:
        return ANNOUNCEMENT.findall(output_of(TOOL, "none", *cases))


@cache
def oldest_architecture() -> int:
    return min(map(int, re.findall(r"compute_(\d+)", output_of("nvcc", "--list-gpu-arch"))))


class Nvcc(Compiler):
    def compile(self, schedule: str, kernels: list[str], folder: Path) -> list[Kernel]:
        source, binary = folder / "all.cu", folder / "all.cubin"
        source.write_text(source_of(schedule))
        # As in the build, all machine code comes from the PTX of the oldest architecture.
        options = [f"-arch=compute_{oldest_architecture()}", f"-code={self.chip}", "-Xptxas=-v"]
        log = output_of("nvcc", "-cubin", *options, source, "-o", binary)
        return [
            listings.read_sass(
                log.split(f"entry function '{name}'")[1]
                + output_of("cuobjdump", "-sass", "-fun", name, binary)
            )
            for name in kernels
        ]


class Clang(Compiler):
    def compile(self, schedule: str, kernels: list[str], folder: Path) -> list[Kernel]:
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
        return output_of("env", *variables, *self.card.prefix(), TOOL, self.card.backend, *wanted)

    def choose(self, cases: list[str]) -> list[str]:
        return ANNOUNCEMENT.findall(self.run(cases))


@dataclass
class Vulkan(Driver):
    asks_for_listings: str
    read: Callable[[str], Kernel]

    def compile(self, schedule: str, kernels: list[str], folder: Path) -> list[Kernel]:
        text = self.run([f"{schedule}/{name}" for name in kernels], self.asks_for_listings)
        return [self.read(listing) for listing in ANNOUNCEMENT.split(text)[:-1:2]]


class Rusticl(Driver):
    def compile(self, schedule: str, kernels: list[str], folder: Path) -> list[Kernel]:
        text = self.run([f"{schedule}/{kernels[0]}"], "AMD_DEBUG=cs,initnir,asm,stats")
        parts = {part.split()[0]: part for part in text.split("\nimpl __wrapped_")[1:]}
        return [listings.read_aco(parts[name]) for name in kernels]


class IntelOpenCl(Driver):
    def compile(self, schedule: str, kernels: list[str], folder: Path) -> list[Kernel]:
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


def radv(chip: str) -> Vulkan:
    return Vulkan(Card("radv", chip), "RADV_DEBUG=cs,asm,shaderstats", listings.read_aco)


def anv(chip: str) -> Vulkan:
    return Vulkan(Card("anv", chip), "INTEL_DEBUG=cs", listings.read_brw)


TARGETS: dict[str, Target] = {
    **{f"nvcc/{chip}": Nvcc(chip) for chip in ("sm_80", "sm_89", "sm_90", "sm_120")},
    "nvk/ampere": Vulkan(Card("nvk", "172"), "NAK_DEBUG=print", listings.read_nak),
    "radv/gcn": radv("vega20"),
    "radv/rdna2": radv("navi21"),
    "radv/rdna3": radv("navi31"),
    "radv/rdna4": radv("gfx1201"),
    "rusticl/rdna3": Rusticl(Card("rusticl", "navi31")),
    **{f"clang/{chip}": Clang(chip) for chip in ("gfx90a", "gfx942")},
    "anv/arc-a": anv("dg2"),
    "anv/arc-b": anv("bmg"),
    "intel-gpu/tiger-lake": IntelOpenCl(Card("intel-gpu", "tgl")),
}


def compile_all(target: Target, wanted: list[str]) -> dict[str, Kernel]:
    """Each is SCHEDULE/KERNEL. Most compilers do a whole schedule at once."""
    by_schedule: dict[str, list[str]] = {}
    for schedule, name in (word.split("/") for word in dict.fromkeys(wanted)):
        by_schedule.setdefault(schedule, []).append(name)
    compiled: dict[str, Kernel] = {}
    for schedule, names in by_schedule.items():
        with tempfile.TemporaryDirectory() as folder:
            kernels = target.compile(schedule, names, Path(folder))
        compiled |= {f"{schedule}/{name}": one for name, one in zip(names, kernels, strict=True)}
    return compiled
