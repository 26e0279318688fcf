"""Starts programs on the real GPU drivers that scripts/gpu-drivers unpacks."""

import os
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("FLOPCHECK_BUILD", SOURCE / "build")).resolve()
PACKAGES = Path(os.environ.get("FLOPCHECK_PACKAGES", SOURCE / "build/packages")).resolve()
MESA = PACKAGES / "drivers/mesa"
INTEL = PACKAGES / "drivers/intel"
LIBRARIES = "usr/lib/x86_64-linux-gnu"

# Each vendor's shim, and the variable that names its chip.
SHIMS = {
    "amd": (MESA / LIBRARIES / "libamdgpu_noop_drm_shim.so", "AMDGPU_GPU_ID"),
    "nvidia": (MESA / LIBRARIES / "libnouveau_noop_drm_shim.so", "NOUVEAU_CHIPSET"),
    "intel": (INTEL / "libintel_noop_drm_shim.so", "INTEL_STUB_GPU_PLATFORM"),
}


@dataclass(frozen=True)
class Card:
    backend: str
    # The start of a command whose program has this card under its backend, and no other card.
    prefix: list[str]


def mesa_card(backend: str, vendor: str, chip: str, registration: dict[str, str]) -> Card:
    """`chip` is in the shim's words. `registration` has the variables that select the driver."""
    shim, chip_variable = SHIMS[vendor]
    # Mesa's /usr replaces the system's, whose libraries stay in reach behind it.
    system = MESA / "system-libraries"
    variables = {
        chip_variable: chip,
        "LD_PRELOAD": str(shim),
        "LD_LIBRARY_PATH": f"/{LIBRARIES}:{system}",
        **registration,
    }
    words = ["bwrap", "--die-with-parent", "--dev-bind", "/", "/"]
    words += ["--ro-bind", f"/{LIBRARIES}", str(system), "--ro-bind", f"{MESA}/usr", "/usr"]
    for name, value in variables.items():
        words += ["--setenv", name, value]
    return Card(backend, words)


def rusticl(chip: str) -> Card:
    registration = {"OCL_ICD_VENDORS": f"{MESA}/etc/OpenCL/vendors", "RUSTICL_ENABLE": "radeonsi"}
    return mesa_card("opencl", "amd", chip, registration)


def intel_opencl(chip: str) -> Card:
    shim, chip_variable = SHIMS["intel"]
    variables = [
        f"{chip_variable}={chip}",
        f"LD_PRELOAD={BUILD}/fakes/libintel_sysfs.so:{shim}",
        f"LD_LIBRARY_PATH={INTEL / LIBRARIES}",
        f"OCL_ICD_VENDORS={INTEL / LIBRARIES}/intel-opencl/libigdrcl.so",
        "NEOReadDebugKeys=1",
        "EnableBOMmapCreate=0",  # Or it crashes on the shim.
    ]
    return Card("opencl", ["env", *variables])
