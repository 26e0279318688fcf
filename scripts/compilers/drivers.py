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
# Each driver's vendor, and the name of its Vulkan manifest if it has one.
DRIVERS = {
    "radv": ("amd", "radeon"),
    "nvk": ("nvidia", "nouveau"),
    "anv": ("intel", "intel"),
    "rusticl": ("amd", ""),
    "intel-gpu": ("intel", ""),
}


@dataclass(frozen=True)
class Card:
    driver: str
    chip: str  # In the shim's words.

    @property
    def backend(self) -> str:
        return "vulkan" if DRIVERS[self.driver][1] else "opencl"

    def prefix(self) -> list[str]:
        """The start of a command whose program has this card under its backend, and no other."""
        vendor, manifest = DRIVERS[self.driver]
        shim, chip_variable = SHIMS[vendor]
        if self.driver == "intel-gpu":
            return [
                "env",
                f"{chip_variable}={self.chip}",
                f"LD_PRELOAD={BUILD}/fakes/libintel_sysfs.so:{shim}",
                f"LD_LIBRARY_PATH={INTEL / LIBRARIES}",
                f"OCL_ICD_VENDORS={INTEL / LIBRARIES}/intel-opencl/libigdrcl.so",
                "NEOReadDebugKeys=1",
                "EnableBOMmapCreate=0",  # Or it crashes on the shim.
            ]
        # Mesa's /usr replaces the system's, whose libraries stay in reach behind it.
        system = MESA / "system-libraries"
        variables = {
            chip_variable: self.chip,
            "LD_PRELOAD": shim,
            "LD_LIBRARY_PATH": f"/{LIBRARIES}:{system}",
            "MESA_SHADER_CACHE_DISABLE": "true",
            "VK_DRIVER_FILES": f"/usr/share/vulkan/icd.d/{manifest}_icd.json",
            "OCL_ICD_VENDORS": MESA / "etc/OpenCL/vendors",
            "RUSTICL_ENABLE": "radeonsi",
        }
        del variables["OCL_ICD_VENDORS" if manifest else "VK_DRIVER_FILES"]
        words = ["bwrap", "--die-with-parent", "--dev-bind", "/", "/"]
        words += ["--ro-bind", f"/{LIBRARIES}", str(system), "--ro-bind", f"{MESA}/usr", "/usr"]
        for name, value in variables.items():
            words += ["--setenv", name, str(value)]
        return words
