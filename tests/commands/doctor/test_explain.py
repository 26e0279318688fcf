"""`doctor --explain`."""

import pytest
from harness import Report, fake_gpu, flopcheck
from saved_facts import STORED


@pytest.mark.parametrize(
    "text, error, cause",
    [
        ("RuntimeError: CUDA error: invalid device ordinal", "101", "cuda-index-invalid"),
        ("cudaGetDeviceCount returned 35", "35", "cuda-stub-library"),
        ("cudaErrorNoKernelImageForDevice", "209", "program-no-gpu-code"),
        ("-1001", "-1001", "opencl-no-driver"),
        ("clGetPlatformIDs(-1001)", "-1001", "opencl-private-loader"),
        ("Cannot re-initialize CUDA in forked subprocess", "forked", "cuda-after-fork"),
        ("libm.so.6: version `GLIBC_2.27' not found", "glibc", "program-system-too-old"),
        (
            "Failed to initialize NVML: Driver/library version mismatch",
            "NVML",
            "cuda-version-mismatch",
        ),
    ],
)
def test_an_error_is_recognised_in_its_many_spellings(text, error, cause):
    explanation = Report("doctor", "--from", STORED, "--explain", text)["explanation"]
    assert len(explanation["errors"]) == 1 and error in explanation["errors"][0]
    assert cause in [candidate["code"] for candidate in explanation["causes"]]


def test_causes_are_narrowed_by_the_machines_facts():
    report = Report("doctor", "--explain", "CUDA initialization error", env=fake_gpu())
    assert {cause["code"]: cause["standing"] for cause in report["explanation"]["causes"]} == {
        "cuda-after-fork": "possible",
        "cuda-devices-hidden": "ruled_out",
        "cuda-mig-mode": "ruled_out",
    }
    done = flopcheck("doctor", "--from", STORED, "--explain", "-", input="the printer is on fire")
    assert "none that flopcheck knows" in done.stdout


def messages(text, **options):
    report = Report("doctor", "--from", STORED, "--explain", text, **options)
    return report["explanation"]["messages"]


@pytest.mark.parametrize(
    "text, words",
    [
        ("torch.OutOfMemoryError: HIP out of memory. Tried to allocate 2 GiB", "batch size"),
        ("could not create cudnn handle: CUDNN_STATUS_INTERNAL_ERROR", "another process"),
        ("RuntimeError: HIP error: invalid device function", "gfx target"),
        ("RuntimeError: CUDA error: invalid device function", "architecture"),
        ("Error 500: named symbol not found", "libnvdxgdmal"),
        ("NVRM: Xid (PCI:0000:17:00): 79, pid=0, GPU has fallen off the bus.", "power supply"),
        ("NVRM: Xid (PCI:0000:17:00): 48, pid=9", "uncorrectable memory error"),
        ("NVRM: Xid (PCI:0000:17:00): 13, pid=9", "bug in the program"),
        ("_C.abi3.so: undefined symbol: _ZN2at4_ops5zeros4callE", "another version of PyTorch"),
        ("libfoo.so: undefined symbol: bar", "older copy"),
        ('could not select device driver "" with capabilities: [[gpu]]', "nvidia-ctk"),
        ("nvcc fatal   : Unsupported gpu architecture 'compute_120'", "older than the GPU"),
        ("clEnqueueWriteBuffer failed with error -4", "free memory"),
        ("hipErrorNoBinaryForGpu: Unable to find code object", "gfx target"),
        ("Out of memory: Killed process 1234 (python)", "not the GPU's"),
        ("Unable to initialize backend 'tpu': libtpu.so: cannot open shared object", "Healthy"),
        ("CUDA out of memory. Compile with DSA to enable device-side assertions.", "batch size"),
        ("my training is slow", "flopcheck watch"),
    ],
)
def test_the_cause_and_the_fix_are_given_in_words(text, words):
    (message,) = messages(text)
    assert words in message["cause"] + message["fix"]
    printed = flopcheck("doctor", "--from", STORED, "--explain", text).stdout
    assert words in " ".join(printed.split())


ORDINARY_LOG = """Using a slow tokenizer by Chung et al., timestamp 12:00
GET /health status 500
make: *** [all] Error 2
step 100 on cuda:0, loss 0.31, result 35
open: Permission denied; Invalid argument
"""


def test_an_ordinary_log_has_no_error():
    assert messages("-", input=ORDINARY_LOG * 1000) == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_lines_that_matter_are_found_in_a_log_file(tmp_path, encoding):
    errors = "\x1b[31mError: CUDA error: device-side\nassert triggered\ncuInit returned 803\n"
    (tmp_path / "log").write_text(ORDINARY_LOG + errors * 2, encoding=encoding, newline="\r\n")
    found = [(one["line_number"], one["error"][:14]) for one in messages(tmp_path / "log")]
    assert found == [(6, "CUDA error 710"), (8, "CUDA error 803")]


ERROR = "RuntimeError: CUDA error: invalid device ordinal"


def explained(what, **options):
    return flopcheck("doctor", "--from", STORED, "--explain", what, **options)


def test_a_pipe_is_read_and_the_last_line_is_the_answer():
    done = explained("/dev/stdin", input=ERROR + "\n")
    assert "The error: " in done.stdout and done.stdout.splitlines()[-1].startswith("KNOWN ERROR")
    assert explained("the printer is on fire").stdout.splitlines()[-1].startswith("NOT EXPLAINED")
    masked = {**fake_gpu(), "CUDA_VISIBLE_DEVICES": "7"}
    done = flopcheck("doctor", "--backend", "cuda", "--explain", "cudaErrorNoDevice", env=masked)
    assert done.stdout.splitlines()[-1].startswith("EXPLAINED: ") and done.returncode == 1


@pytest.mark.parametrize(
    "path", ["train.log", "logs/today", "/no/out-of-memory", "my logs/run 1.txt", "./my log", "."]
)
def test_a_path_that_cannot_be_read_is_not_taken_for_the_error(tmp_path, path):
    done = explained(path, cwd=tmp_path)
    assert done.returncode == 2 and f"cannot read {path}: " in done.stderr


def test_a_message_may_start_with_a_path():
    assert "The error: " in explained("/lib/libm.so.6: version `GLIBC_2.27' not found").stdout


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_an_error_after_a_progress_bar_is_found(tmp_path, line_end):
    bar = "".join(f"\rEpoch 1: {n}%|{'#' * 60}| exit rate 3 it/s" for n in range(100))
    log = tmp_path / "train.log"
    log.write_bytes(line_end.join(["Loading", f"{bar}\rcuInit returned 803", ""]).encode())
    (message,) = Report("doctor", "--from", STORED, "--explain", log)["explanation"]["messages"]
    assert message["line"] == "cuInit returned 803"
    assert message["line_number"] == (103 if line_end == "\r" else 2)
