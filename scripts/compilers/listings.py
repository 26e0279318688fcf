"""Reads one kernel's listing, as each compiler prints it."""

import re

from .code import END, Code, Instruction, Kernel, Kind


def number(pattern: str, listing: str) -> int:
    """The sum of the pattern's groups. A listing without it has a format that we do not know."""
    found = re.search(pattern, listing, re.MULTILINE)
    if not found:
        raise ValueError(f"the listing has no /{pattern}/:\n{listing[-2000:]}")
    return sum(map(int, found.groups()))


def kind_of(text: str, patterns: dict[Kind, str]) -> Kind:
    return next((kind for kind in patterns if re.search(patterns[kind], text)), Kind.VECTOR)


# NVIDIA's multiprocessors start one instruction of any kind in a cycle, so none counts as scalar.
SASS = {
    Kind.FMA: "^FFMA",
    Kind.MATRIX: "^HMMA",
    Kind.MATRIX_LOAD: "^LDSM",
    Kind.LOCAL_LOAD: "^LDS",
    Kind.LOCAL_STORE: "^STS",
    Kind.GLOBAL_LOAD: "^LDG(?!DEPBAR)",
}


def read_sass(listing: str) -> Kernel:
    """ptxas's report, and then cuobjdump's listing."""
    code: Code = []
    for address, guard, name, rest in re.findall(
        r"/\*([0-9a-f]{4,})\*/\s+(@\S+ )?(\S+)([^;]*);", listing
    ):
        branch = re.search(r"0x[0-9a-f]+", rest) if name.startswith("BRA") else None
        target = branch[0] if branch else END if name == "EXIT" else ""
        bits = 128 if ".128" in name else 64 if ".64" in name else 32
        guarded = bool(guard) or "P" in rest
        code.append(hex(int(address, 16)))
        kind = Kind.VECTOR if guard == "@!PT " else kind_of(name, SASS)  # That one never runs.
        code.append(Instruction(kind, bits, target, guarded))
    return Kernel(
        number(r"(\d+) registers", listing),
        number(r"(\d+) bytes spill stores", listing) // 4,
        number(r"(\d+) bytes stack frame", listing),
        code,
    )


AMD = {
    Kind.FMA: r"^v_(pk_|dual_)?(fma|mac|mad)(c|ak|mk)?_f32",
    Kind.MATRIX: r"^v_wmma",
    Kind.LOCAL_LOAD: r"^ds_(read|load)",
    Kind.LOCAL_STORE: r"^ds_(write|store)",
    Kind.GLOBAL_LOAD: r"^(global|flat|buffer)_load",
    Kind.SCALAR: r"^s_",
}


def amd_code(listing: str) -> Code:
    code: Code = []
    for line in listing.splitlines():
        if label := re.match(r" ?(\.?L?BB[\d_]+):", line):
            code.append(label[1])
        elif re.match(r"\t[a-z]", line):
            # RDNA3 may issue two operations as one.
            for operation in line.partition(";")[0].split("::"):
                name, *operands = operation.split()
                target = operands[0] if re.match("s_c?branch", name) else ""
                target = END if name == "s_endpgm" else target
                size = re.search(r"_b(\d+)|dwordx(\d)", name)
                bits = int(size[1] or 32 * int(size[2])) if size else 32
                code.append(Instruction(kind_of(name, AMD), bits, target, "cbranch" in name))
    return code


def read_aco(listing: str) -> Kernel:
    """RADV's or radeonsi's. They count scratch memory for a whole wave."""
    return Kernel(
        number(r"^VGPR[Ss]: (\d+)", listing),
        number(r"^Spilled SGPRs: (\d+)\nSpilled VGPRs: (\d+)", listing),
        number(r"^Scratch(?: size)?: (\d+)", listing),
        amd_code(listing),
    )


def read_llvm(listing: str) -> Kernel:
    """A function's assembly, and its entry in the metadata."""
    return Kernel(
        number(r"\.vgpr_count: +(\d+)", listing),
        number(r"sgpr_spill_count: (\d+)", listing) + number(r"vgpr_spill_count: (\d+)", listing),
        number(r"\.private_segment_fixed_size: (\d+)", listing),
        amd_code(listing),
    )


def intel_code(lines: list[str], patterns: dict[Kind, str], bits: dict[str, int]) -> Code:
    code: Code = []
    for line in lines:
        if label := re.match(r"(\w+):$", line):
            code.append(label[1])
        elif parts := re.match(
            r"(\(\S+\) *)?\s*([a-z][\w. ]*?) ?\(\d[^)]*\)\s*(?:JIP:\s+)?(\S*)", line
        ):
            guard, name, first = parts.groups()
            target = first if name in ("if", "else", "while", "goto", "break", "jmpi") else ""
            width = next((bits[word] for word in bits if word in line), 32)
            # A loop ends once every thread has left it by `break`.
            guarded = "f" in (guard or "") or name == "while"
            code.append(Instruction(kind_of(line, patterns), width, target, guarded))
    return code


# The last byte of a message's descriptor is FE for local memory.
IGC = {
    Kind.SCALAR: r"\(1\|M\d+\)",
    Kind.FMA: r" mad \(\d+\|M\d+\) +\S+:f ",
    Kind.LOCAL_LOAD: r"FE .* read",
    Kind.LOCAL_STORE: r"FE .* write",
    Kind.GLOBAL_LOAD: r"untyped surface read",
}


def read_igc(listing: str) -> Kernel:
    """Intel's OpenCL compiler names spills and private memory only where there are any."""
    spilled, private = (
        sum(map(int, re.findall(rf"^//\.{what} size (\d+)", listing, re.MULTILINE)))
        for what in ("spill", "private memory")
    )
    code = intel_code(listing.splitlines(), IGC, {"with xyzw": 128, "with xy ": 64})
    return Kernel(number(r"numGRF=(\d+)", listing), spilled // 32, spilled + private, code)
