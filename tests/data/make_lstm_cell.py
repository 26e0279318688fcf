#!/usr/bin/python3
"""Prints lstm_cell.txt: what PyTorch's LSTMCell gives, in double precision, for flopcheck's inputs.

It needs Debian's python3-torch. Each line is B, I, H, then the next h, then the next c.
"""

import math

import numpy
import torch

SHAPES = [(1, 1, 1), (2, 3, 5), (3, 7, 37), (2, 300, 4)]
MASK = (1 << 64) - 1


def random_array(seed: int, shape: tuple[int, ...], scale: float = 1.0) -> torch.Tensor:
    """RandomArray of bench/workloads/inputs.hpp."""
    values = []
    for index in range(math.prod(shape)):
        bits = ((seed << 48) + index + 1) * 0x9E3779B97F4A7C15 & MASK
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & MASK
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & MASK
        signed = (bits >> 32) - (1 << 32 if bits >> 63 else 0)
        values.append(numpy.float32(signed) * numpy.float32(2.0**-31) * numpy.float32(scale))
    return torch.tensor(values, dtype=torch.float64).reshape(shape)


def main() -> None:
    print(f"# From PyTorch {torch.__version__}, by make_lstm_cell.py.")
    for batch, inputs, hidden in SHAPES:
        scale = 3 / math.sqrt(inputs + hidden)
        cell = torch.nn.LSTMCell(inputs, hidden, dtype=torch.float64)
        cell.load_state_dict(
            {
                "weight_ih": random_array(6, (4 * hidden, inputs), scale),
                "weight_hh": random_array(7, (4 * hidden, hidden), scale),
                "bias_ih": random_array(8, (4 * hidden,), 0.5),
                "bias_hh": torch.zeros(4 * hidden),
            }
        )
        state = (random_array(4, (batch, hidden)), random_array(5, (batch, hidden)))
        outputs = torch.cat(cell(random_array(3, (batch, inputs)), state)).flatten().tolist()
        print(batch, inputs, hidden, *(f"{value:.12g}" for value in outputs))


if __name__ == "__main__":
    main()
