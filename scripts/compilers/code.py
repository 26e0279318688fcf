"""Machine code in terms that all GPUs share, and the search for a kernel's main loop."""

from collections import Counter
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple


class Kind(Enum):
    FMA = auto()
    MATRIX = auto()
    LOCAL_LOAD = auto()
    MATRIX_LOAD = auto()  # Of a whole fragment, from local memory.
    LOCAL_STORE = auto()
    GLOBAL_LOAD = auto()
    VECTOR = auto()  # Any other that every thread runs.
    SCALAR = auto()  # One for the whole subgroup, or a wait.


class Instruction(NamedTuple):
    kind: Kind
    bits: int = 0  # That a load brings to each thread.
    target: str = ""  # The label that it branches to.
    guarded: bool = False  # The branch may be not taken.


# The target of an instruction that ends the kernel.
END = "end"

# A label stands before the instruction that it names.
Code = list[Instruction | str]


class Step(NamedTuple):
    """One way through a loop. The greatest is that of a large, aligned product."""

    multiply_adds: int = 0
    wide_loads: int = 0
    stores: int = 0
    saved: int = 0  # The number of vector instructions, negated.
    local_bits: int = 0  # Of its narrowest load from local memory.

    @staticmethod
    def of(instruction: Instruction) -> "Step":
        kind, bits = instruction.kind, instruction.bits
        return Step(
            kind == Kind.FMA,
            kind == Kind.GLOBAL_LOAD and bits == 128,
            kind == Kind.LOCAL_STORE,
            -(kind != Kind.SCALAR),
            bits if kind == Kind.LOCAL_LOAD else 0,
        )

    def then(self, other: "Step") -> "Step":
        return Step(
            self.multiply_adds + other.multiply_adds,
            self.wide_loads + other.wide_loads,
            self.stores + other.stores,
            self.saved + other.saved,
            min(filter(None, [self.local_bits, other.local_bits]), default=0),
        )

    @property
    def share(self) -> float:
        return self.multiply_adds / -self.saved


class Loops:
    """The steps of a kernel's loops. A loop inside another takes as many as fill a slab."""

    def __init__(self, code: Code, slab_multiply_adds: int) -> None:
        self.code, self.slab_multiply_adds = code, slab_multiply_adds
        self.labels = {entry: place for place, entry in enumerate(code) if isinstance(entry, str)}
        # Compilers lay out blocks as they like. In this order, only a loop goes backwards.
        self.order = self.reverse_postorder()
        rank = {place: index for index, place in enumerate(self.order)}
        self.heads = {
            following
            for place in self.order
            for following in self.after(place)
            if rank[following] <= rank[place]
        }

    def after(self, place: int) -> list[int]:
        entry = self.code[place]
        onward = [place + 1] if place + 1 < len(self.code) else []
        if isinstance(entry, str) or not entry.target:
            return onward
        if entry.target == END:
            return onward if entry.guarded else []
        return [self.labels[entry.target], *(onward if entry.guarded else [])]

    def reverse_postorder(self) -> list[int]:
        finished, seen, path = [], {0}, [0]
        while path:
            fresh = next((place for place in self.after(path[-1]) if place not in seen), None)
            if fresh is None:
                finished.append(path.pop())
            else:
                seen.add(fresh)
                path.append(fresh)
        return finished[::-1]

    def best_step(self, head: int) -> Step:
        reached, best = {head: Step()}, Step()
        for place in self.order:
            if place not in reached:
                continue
            step, entry = reached[place], self.code[place]
            if place != head and place in self.heads:
                inner = self.best_step(place)
                if inner.multiply_adds:
                    for _ in range(self.slab_multiply_adds // inner.multiply_adds - 1):
                        step = step.then(inner)
            if isinstance(entry, Instruction):
                step = step.then(Step.of(entry))
            for following in self.after(place):
                reached[following] = max(reached.get(following, step), step)
                if following == head:
                    best = max(best, step)
        return best


@dataclass
class Kernel:
    registers: int
    spills: int
    scratch_bytes: int
    code: Code

    def main_step(self, slab_multiply_adds: int) -> Step | None:
        """Of the loops that multiply and load, the one with the fewest other instructions."""
        loops = Loops(self.code, slab_multiply_adds)
        working = [step for step in map(loops.best_step, loops.heads) if step.multiply_adds]
        working.sort(key=lambda step: (step.wide_loads > 0, step.share))
        return working[-1] if working else None

    def matrix_loop(self) -> list[Instruction]:
        """Of the stretches that a branch repeats, the shortest with the most MMAs."""
        labels = {entry: place for place, entry in enumerate(self.code) if isinstance(entry, str)}
        loops = [
            [one for one in self.code[:place][labels[entry.target]:] if not isinstance(one, str)]
            for place, entry in enumerate(self.code, 1)
            if isinstance(entry, Instruction) and labels.get(entry.target, place) < place
        ]
        return max(loops, key=lambda loop: (kinds_in(loop)[Kind.MATRIX], -len(loop)), default=[])


def kinds_in(instructions: list[Instruction]) -> Counter[Kind]:
    return Counter(one.kind for one in instructions)
