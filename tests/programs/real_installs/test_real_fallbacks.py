"""llama.cpp, ollama and a PyTorch DataLoader, as their makers build them."""

import json
import subprocess

from environments import check
from harness import PACKAGES, Report, environment, need_path, start, toolkit_file, wait_until
from installs import Install

TINY_MODEL = """
import gguf, numpy
writer = gguf.GGUFWriter(PATH, "llama")
writer.add_context_length(1024), writer.add_embedding_length(256), writer.add_block_count(1)
writer.add_feed_forward_length(256), writer.add_head_count(4), writer.add_vocab_size(256)
writer.add_layer_norm_rms_eps(1e-5), writer.add_tokenizer_model("none")
matrices = "attn_q attn_k attn_v attn_output ffn_gate ffn_up ffn_down".split()
for name in ["token_embd", "output", *("blk.0." + one for one in matrices)]:
    writer.add_tensor(name + ".weight", numpy.full((256, 256), 0.01, "float32"))
for name in ["output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"]:
    writer.add_tensor(name + ".weight", numpy.ones(256, "float32"))
writer.write_header_to_file(), writer.write_kv_data_to_file(), writer.write_tensors_to_file()
"""
TRAINING = """
import sys, time, torch

def work(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass
    return 0

load_s, step_s = map(float, sys.argv[1:])
data = torch.utils.data.DataLoader(range(10**6), num_workers=1, collate_fn=lambda _: work(load_s))
for number, _ in enumerate(data):
    work(step_s)
    if number == 0:
        print("ready", flush=True)
"""


def test_llama_cpp_falls_back_on_the_stub_driver(tmp_path):
    model, saved = tmp_path / "tiny.gguf", tmp_path / "report"
    assert Install(tmp_path / "env", "gguf").loads(TINY_MODEL.replace("PATH", repr(str(model))))
    (tmp_path / "libcuda.so.1").symlink_to(toolkit_file("stubs/libcuda.so"))
    program = need_path(PACKAGES / "llama-cuda/bin/llama-bench")
    assert check(program)["programs"][0]["uses_gpu"] == "yes"
    command = [program, "-m", model, "-ngl", 99, "-p", 0, "-n", 512, "-r", 100000]
    stub = {"LD_LIBRARY_PATH": tmp_path, "CUDA_VISIBLE_DEVICES": None}
    watcher = start("watch", "--json", "-o", saved, "--", *command, env=stub)
    try:
        wait_until(lambda: saved.exists() and saved.stat().st_size)
        early = json.loads(saved.read_text())
    finally:
        watcher.terminate(), watcher.communicate()
    assert (early["answer"], early["final"]) == ("cpu", False)
    assert early["findings"][0]["code"] == "cuda-stub-library"


def test_conda_forges_build_without_cuda():
    report = check(need_path(PACKAGES / "ollama-cpu/bin/ollama"))
    assert report.outcome() == [1, "program-cpu-only"]


def test_a_data_loader_starves_its_consumer_or_keeps_up(tmp_path):
    python = Install(tmp_path / "env", "torch", "numpy").python
    for load_s, step_s, starves in [("0.1", "0.002", True), ("0.002", "0.1", False)]:
        command = [python, "-c", TRAINING, load_s, step_s]
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment()) as job:
            job.stdout.readline()
            report = Report("watch", "--pid", job.pid)
            job.terminate()
        assert report["answer"] == "cpu"
        assert ("job-starved" in report.outcome()) == starves
