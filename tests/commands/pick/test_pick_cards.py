"""`pick` among several GPUs, of which other jobs and programs have some."""

import itertools
import os
import random
import shlex

import pytest
from harness import fake_gpu, flopcheck, start
from results_files import CPU, Results

SMALL = ["--case", "gemm:32x32x32"]
SHOW = 'echo "$FLOPCHECK_DEVICE ${CUDA_VISIBLE_DEVICES-unset} ${CUDA_DEVICE_ORDER-unset}"'
# Holds count across the whole machine, so tests that run at the same time have other cards.
BATCH = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:])


def card(index):
    return f"cuda:nvidia:GPU-00112233-4455-6677-8899-aabbccdd{BATCH:02x}{index:02x}"


class Cards:
    """Test GPUs, and a results file in which they have these speeds, where the CPU's is 1."""

    def __init__(self, folder, speeds, **settings):
        results = Results().drop(backend="opencl")
        for index, speed in enumerate(speeds):
            own = Results().as_gpu(card(index).split(":")[2]).speed(speed)
            own.set({"backend": "cuda"}, {"memory_bytes": 1 << 30})
            results.add(own.drop(backend="cpu").drop(record="run").drop(record="finding"))
        self.source = ["--from", results.write(folder / "r.csv")]
        settings = {"devices": ",".join(["90"] * len(speeds)), "batch": BATCH, **settings}
        self.env = fake_gpu("nvml", **settings)

    def pick(self, *options, **variables):
        words = ["pick", *self.source, *options, "--", "sh", "-c", SHOW]
        return flopcheck(*words, env={**self.env, **variables})


@pytest.fixture
def jobs():
    started = []

    def start_job(cards):
        words = ["pick", *cards.source, "--", "sh", "-c", SHOW + "; exec sleep 300"]
        started.append(start(*words, env={**cards.env, "HOME": f"/home/{len(started)}"}))
        return started[-1]

    yield start_job
    for job in started:
        job.kill(), job.communicate()


@pytest.mark.parametrize(
    "settings, inherited, options, chosen, lists",
    [
        ({}, None, [], [1], "1 PCI_BUS_ID"),
        ({"devices": "80,90"}, None, [], [1], "1 PCI_BUS_ID"),
        ({"devices": "80,90"}, "1,0", [], [1], "0 unset"),
        ({}, None, ["--count", "2"], [1, 0], "unset unset"),
        ({}, "0", [], [0], "0 unset"),
        ({"others": "0,1"}, None, [], [0], "0 PCI_BUS_ID"),
        ({"others": "0,3", "drawing": 3}, None, [], [1], "1 PCI_BUS_ID"),
        ({"others": 1}, None, [], [1], "1 PCI_BUS_ID"),
        ({"broken": 1}, None, [], [0], "0 PCI_BUS_ID"),
        ({"free_mib": "900,100"}, None, ["--min-free-memory", "0.5G"], [0], "0 PCI_BUS_ID"),
    ],
    ids=range(10),
)
def test_the_winner_is_selected_by_number_within_what_was_inherited(
    tmp_path, settings, inherited, options, chosen, lists
):
    done = Cards(tmp_path, [2, 3], **settings).pick(*options, CUDA_VISIBLE_DEVICES=inherited)
    assert done.stdout == f"{','.join(map(card, chosen))} {lists}\n"


@pytest.mark.parametrize("seed", range(4))
def test_the_lists_show_cuda_the_winner_whatever_the_order_and_the_mask(tmp_path, seed):
    chance = random.Random(seed)
    devices = ",".join(chance.choices(["80", "86", "90"], k=4))
    cards = Cards(tmp_path, chance.sample([2, 3, 4, 5], 4), devices=devices)
    env = {
        **cards.env,
        "CUDA_VISIBLE_DEVICES": ",".join(chance.sample("0123", 3)) if seed % 2 else None,
        "CUDA_DEVICE_ORDER": "PCI_BUS_ID" if seed > 1 else None,
    }
    lines = flopcheck("pick", *cards.source, "--env", env=env).stdout.splitlines()
    variables = dict(shlex.split(line)[1].rstrip(";").split("=") for line in lines)
    assert variables["CUDA_VISIBLE_DEVICES"].isdigit()  # vLLM takes nothing else.
    listed = flopcheck("devices", env={**env, **variables}).stdout
    assert [index for index in range(4) if card(index) in listed] == [
        int(variables["FLOPCHECK_DEVICE"][-1])
    ]


def test_a_desktops_windows_do_not_take_the_only_gpu(tmp_path):
    done = Cards(tmp_path, [2], others=3, drawing=3).pick()
    assert (done.stdout, done.stderr) == (f"{card(0)} unset unset\n", "")


@pytest.mark.parametrize(
    "speed, busy",
    itertools.product([0.5, 2], [{"others": 1}, {"free_mib": 100}, {"mode": 3, "others": 1}]),
)
def test_a_busy_gpu_never_sends_the_job_to_the_cpu_and_is_never_hidden(tmp_path, speed, busy):
    done = Cards(tmp_path, [speed], **busy).pick("--min-free-memory", "0.5G")
    if speed < 1:
        assert done.stdout == f"{CPU} unset unset\n" and "is busy" in done.stderr
    elif busy == {"others": 1}:
        assert done.stdout == f"{card(0)} unset unset\n" and "are taken" in done.stderr
    else:
        assert (done.returncode, done.stdout) == (1, "") and "--backend" in done.stderr


@pytest.mark.parametrize(
    "busy, output",
    [({"others": 1}, f"{card(0)} unset unset\n"), ({"free_mib": 0}, "")],
    ids=range(2),
)
def test_a_gpu_that_was_measured_while_busy_does_not_lose_to_the_cpu(tmp_path, busy, output):
    cards = Cards(tmp_path, [1], gflops=0.2, **busy)
    cards.source = SMALL
    assert cards.pick().stdout == output


def test_eight_picks_get_eight_cards_and_a_killed_job_frees_its_own(tmp_path, jobs):
    cards = Cards(tmp_path, [2] * 8)
    running = {job.stdout.readline().split()[0]: job for job in [jobs(cards) for _ in range(8)]}
    assert sorted(running) == [card(index) for index in range(8)]
    ninth = cards.pick()
    assert ninth.stdout.split()[0] in running and "all suitable GPUs are taken" in " ".join(
        ninth.stderr.split()
    )
    running[card(5)].kill()
    os.waitid(os.P_PID, running[card(5)].pid, os.WEXITED | os.WNOWAIT)  # Nobody has reaped it.
    assert cards.pick().stdout == f"{card(5)} 5 PCI_BUS_ID\n"


@pytest.mark.slow
def test_picks_that_measure_at_once_get_different_cards(tmp_path, jobs):
    cards = Cards(tmp_path, [1] * 3, others=2)
    cards.source = [*SMALL, "--backend", "cuda"]
    started = [jobs(cards) for _ in range(3)]
    assert sorted(job.stdout.readline().split()[1] for job in started) == ["0", "1", "2"]


@pytest.mark.parametrize("measures", [False, True])
def test_an_exclusive_card_that_a_job_holds_is_not_shared(tmp_path, jobs, measures):
    cards = Cards(tmp_path, [2, 2], mode=3)
    cards.source = [*SMALL, "--backend", "cuda"] if measures else cards.source
    started = [jobs(cards) for _ in range(2)]
    assert sorted(job.stdout.readline().split()[1] for job in started) == ["0", "1"]
    third = cards.pick()
    assert (third.returncode, third.stdout) == (1, "") and "exclusive" in third.stderr


@pytest.mark.slow
def test_a_gpu_that_others_leave_too_slow_to_measure_is_not_given_up_for_the_cpu(tmp_path):
    cards = Cards(tmp_path, [1], gflops=0.05, others=1, busy_percent=100)
    cards.source = []
    done = cards.pick()
    assert (done.returncode, done.stdout) == (1, "") and "too_slow" in done.stderr


def test_an_integrated_gpu_may_have_the_memory_of_the_file_cache(tmp_path):
    cards = Cards(tmp_path, [2], integrated=1, free_mib=100)
    assert cards.pick("--min-free-memory", "0.5G").stdout.split()[0] == card(0)


@pytest.mark.parametrize(
    "devices, options, seen, words",
    [
        ("35", [], "unset", "was not judged, so the program still sees it"),
        ("90", ["--backend", "cpu"], "unset", "were not judged"),
        ("90", [], "", "CUDA_VISIBLE_DEVICES hides it"),
        ("90,35", ["--backend", "cuda"], "unset", "was not judged"),
    ],
    ids=["too old", "not asked", "slower than the CPU", "beside the winner"],
)
@pytest.mark.slow
def test_only_a_judged_gpu_is_hidden_and_never_in_silence(devices, options, seen, words):
    env = fake_gpu(devices=devices, gflops=0.2, batch=BATCH)
    done = flopcheck("pick", *SMALL, *options, "--", "sh", "-c", SHOW, env=env)
    assert (done.returncode, done.stdout.split(" ")[1]) == (0, seen) and words in done.stderr
