"""What these tests share."""

import shutil

from harness import BUILD, FLOPCHECK, SOURCE, execute, fake_gpu, need, need_path, vendors

INTEGRATIONS = SOURCE / "integrations"
SLOWDOWN = 50  # Percent.
ONE_CASE = ["--device", "pocl", "--case", "gemm:1024x1024x1024"]
GPU_CASE = ["--backend", "cuda", "--suite", "quick", "--case", "fma:16"]
# For flopcheck_with_gpus. The first doubles the rating, so both cards reach half of it.
DOUBTS = {"below-rating": "FAKE_CUDA_CLOCK_MHZ=3.906", "card-missing": "FAKE_CUDA_DEVICES=90"}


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
    """A flopcheck whose pocl is slower on each --host that has a file slow-HOST in the folder."""
    library = need_path(BUILD / "fakes/libopencl_slowdown.so")
    return script(
        folder / "flopcheck",
        f"""export OCL_ICD_VENDORS={vendors(folder, "pocl")["OCL_ICD_VENDORS"]}
        export XDG_CACHE_HOME={BUILD}/driver-caches FLOPCHECK_KEEP_RUNS=0
        export CUDA_VISIBLE_DEVICES=
        [[ ! -e {folder}/slow-$3 ]] || export LD_PRELOAD={library} SLOWDOWN={SLOWDOWN}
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
