"""What these tests share."""

import shutil

from harness import BUILD, FLOPCHECK, SOURCE, execute, fake_gpu, need

INTEGRATIONS = SOURCE / "integrations"
NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
ONE_CASE = ["--backend", "cuda", "--case", "gemm:128x128x128"]
SLOWER = "regression: cuda:0 (nvidia) is slower"
GPU_CASE = ["--backend", "cuda", "--suite", "quick", "--case", "fma:16"]
# For flopcheck_with_gpus. The first doubles the rating, so both cards reach half of it.
DOUBTS = {"below-rating": "FAKE_CUDA_CLOCK_MHZ=3.906", "card-missing": "FAKE_CUDA_DEVICES=90"}
# Also for flopcheck_with_gpus: a program is using the first card.
FIRST_IN_USE = f"LD_LIBRARY_PATH+=:{BUILD}/fakes/nvml FAKE_CUDA_OTHERS=1,0"


def run(*command, **options):
    need(shutil.which(command[0]), command[0])
    done = execute(command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def script(path, text):
    path.write_text("#!/bin/bash\n" + text)
    path.chmod(0o755)
    return path


def slowable_flopcheck(folder):
    """A flopcheck whose test GPU has half its speed on each --host with a file slow-HOST here."""
    return script(
        folder / "flopcheck",
        f"""export LD_LIBRARY_PATH={fake_gpu()["LD_LIBRARY_PATH"]} FLOPCHECK_KEEP_RUNS=0
        unset CUDA_VISIBLE_DEVICES
        [[ ! -e {folder}/slow-$3 ]] || export FAKE_CUDA_GFLOPS=1
        exec {FLOPCHECK} "$@"
        """,
    )


def flopcheck_with_gpus(folder):
    """A flopcheck with two test GPUs, and with the variables that the file `cards` sets."""
    (folder / "cards").touch()
    return script(
        folder / "flopcheck-with-gpus",
        f"""export LD_LIBRARY_PATH={fake_gpu()["LD_LIBRARY_PATH"]} FAKE_CUDA_DEVICES=90,90
        unset CUDA_VISIBLE_DEVICES
        set -a && source {folder}/cards
        exec {FLOPCHECK} "$@"
        """,
    )
