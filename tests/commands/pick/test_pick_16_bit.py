"""`pick` between a card that is faster in f32, and one whose matrix units or library are."""

import pytest
from harness import Report, fake_gpu, flopcheck
from test_pick_cards import BATCH, card

pytestmark = pytest.mark.slow

PICK = ["pick", "--backend", "cuda"]
NARROW = ["--case", "gemm:128x128x128:bf16"]


def two_cards(*libraries, **settings):
    """Like an RTX 3090 and an A100."""
    return fake_gpu(*libraries, devices="86,80", gflops="3.6,2", batch=BATCH, **settings)


def test_each_precision_has_its_winner():
    assert Report(*PICK, *NARROW, env=two_cards())["winners"] == [card(1)]
    in_f32 = flopcheck(*PICK, "--case", "gemm:128x128x128", env=two_cards()).stdout
    assert in_f32.endswith(f"WINNER: {card(0)}\n") and "16-bit" not in in_f32


@pytest.mark.long
def test_without_a_case_it_says_that_16_bit_work_has_another_winner():
    done = flopcheck(*PICK, "--id", env=two_cards())
    assert (done.returncode, done.stdout) == (0, card(0) + "\n")
    assert "cuda:1 is " in done.stderr.split("16-bit")[1]


def test_a_device_counts_with_its_fastest_implementation_unless_one_is_named():
    env = two_cards("cublas", cublas_gain="30,14")
    assert Report(*PICK, *NARROW, env=env)["winners"] == [card(0)]
    assert Report(*PICK, *NARROW, "--implementation", "portable", env=env)["winners"] == [card(1)]


def test_a_wrong_implementation_never_wins():
    assert Report(*PICK, *NARROW, env=two_cards(bf16_wrong="0,1"))["winners"] == [card(0)]
