"""Mesa's real Vulkan drivers, as cards for the tests and as targets for scripts/sass."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from compilers.code import END, Code, Instruction, Kernel, Kind
from compilers.drivers import Card, mesa_card
from compilers.listings import intel_code, kind_of, number, read_aco
from compilers.targets import Driver, Target

# Each driver's vendor, and the name of its manifest.
MANIFESTS = {"radv": ("amd", "radeon"), "nvk": ("nvidia", "nouveau"), "anv": ("intel", "intel")}


def card(driver: str, chip: str) -> Card:
    vendor, manifest = MANIFESTS[driver]
    registration = {"VK_DRIVER_FILES": f"/usr/share/vulkan/icd.d/{manifest}_icd.json"}
    return mesa_card("vulkan", vendor, chip, registration)


NAK = {
    Kind.FMA: r"= ffma",
    Kind.MATRIX: r"= hmma",
    Kind.LOCAL_LOAD: r"= ld\.shared",
    Kind.LOCAL_STORE: r" st\.shared",
    Kind.GLOBAL_LOAD: r"= ld\.global",
}


def read_nak(listing: str) -> Kernel:
    """NVK's compiler prints its code after each pass. The last is the machine's."""
    code: Code = []
    for line in listing.rpartition("NAK IR after")[2].partition("\nStage:")[0].splitlines():
        if label := re.match(r"block\S* \d+ (L\d+)", line):
            code.append(label[1])
        elif line.startswith(" "):
            branch = re.search(r" bra (\S+) (L\d+)", line)
            bits = re.search(r"\.b(\d+) ", line)
            target, guarded = (branch[2], branch[1] != "pT") if branch else ("", False)
            target = END if line.split()[0] == "exit" else target
            code.append(
                Instruction(kind_of(line, NAK), int(bits[1]) if bits else 0, target, guarded)
            )
    return Kernel(
        number(r"^Num GPRs: (\d+)", listing),
        number(r"^Spills to mem: (\d+)", listing),
        number(r"^SLM size: (\d+)", listing),
        code,
    )


BRW = {
    Kind.MATRIX: r"^dpas",
    Kind.SCALAR: r"^\S*\(1\) |^\(\S+\) \S*\(1\) |^sync",
    Kind.FMA: r"^mad\(\d+\) +\S+>F ",
    Kind.LOCAL_LOAD: r"slm MsgDesc: \( load",
    Kind.LOCAL_STORE: r"slm MsgDesc: \( store",
    Kind.GLOBAL_LOAD: r"ugm MsgDesc: \( load, a64",
}


def read_brw(listing: str) -> Kernel:
    """ANV's. It has 128 registers to give, whatever the kernel needs."""
    native = listing.rpartition("Native code for")[2]
    # A message to memory is described on the line after it.
    lines = re.sub(r"\n +(?=\w+ MsgDesc)", " ", native).splitlines()
    return Kernel(
        number(r"GRF registers: (\d+)", native),
        number(r"(\d+):\d+ spills:fills", native),
        32 * len(re.findall(r"MsgDesc: \( store, a32.* ss \)", native)),
        intel_code(lines, BRW, {"V4,": 128, "V2,": 64}),
    )


@dataclass
class VulkanDriver(Driver):
    asks_for_listings: str
    read: Callable[[str], Kernel]

    def compile(self, wanted: list[str]) -> dict[str, Kernel]:
        words = list(dict.fromkeys(wanted))
        texts = self.printed_for_each(words, self.asks_for_listings)
        return dict(zip(words, map(self.read, texts), strict=True))


def radv(chip: str) -> VulkanDriver:
    return VulkanDriver(card("radv", chip), "RADV_DEBUG=cs,asm,shaderstats", read_aco)


def anv(chip: str) -> VulkanDriver:
    return VulkanDriver(card("anv", chip), "INTEL_DEBUG=cs", read_brw)


TARGETS: dict[str, Target] = {
    "nvk/ampere": VulkanDriver(card("nvk", "172"), "NAK_DEBUG=print", read_nak),
    "radv/gcn": radv("vega20"),
    "radv/rdna2": radv("navi21"),
    "radv/rdna3": radv("navi31"),
    "radv/rdna4": radv("gfx1201"),
    "anv/arc-a": anv("dg2"),
    "anv/arc-b": anv("bmg"),
}
