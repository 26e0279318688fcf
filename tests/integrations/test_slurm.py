"""A real controller and two nodes. They bind every address, so they get a network of their own."""

import os
import shutil
import socket
import time

import pytest
from harness import execute, need, read_csv
from tools import (
    DOUBTS,
    FIRST_IN_USE,
    GPU_CASE,
    INTEGRATIONS,
    ONE_CASE,
    SLOWER,
    flopcheck_with_gpus,
    run,
    script,
    slowable_flopcheck,
)

CONFIG = """ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
ProctrackType=proctrack/linuxproc
TaskPlugin=task/affinity
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SlurmdParameters=config_overrides
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd-%n.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd-%n.log
HealthCheckProgram={folder}/when-asked
HealthCheckInterval=3
NodeName=n1 NodeHostname={host} NodeAddr=127.0.0.1 Port=7001 CPUs=2
NodeName=n2 NodeHostname={host} NodeAddr=127.0.0.2 Port=7002 CPUs=2
PartitionName=all Nodes=n1,n2 Default=yes
"""

STORY = """set -eu
ip link set lo up
ip address add 127.0.0.2/8 dev lo
mungekey --create --keyfile=munge.key
munged --force --key-file=$PWD/munge.key --socket=$PWD/munge.socket --pid-file=$PWD/munge.pid \\
  --log-file=$PWD/munge.log --seed-file=$PWD/munge.seed
slurmctld
slurmd -N n1
slurmd -N n2
state() { sinfo --noheader --Node --nodes=$1 --format='%T %E'; }
await() {
  for _ in {1..400}; do [[ $(state $1) != $2* ]] || return 0; sleep 0.5; done
  echo "$1 is $(state $1), and not $2"
  exit 9
}
trap '(($? == 0)) || tail -n 40 slurmctld.log kept/*.log' EXIT
await n1 idle
await n2 idle

"$SLURM/health-check" n1
"$SLURM/health-check" n2
touch slow-n2
FLOPCHECK_AT_ONCE=1 "$SLURM/run-partition" all gathered "$@" >fleet.txt || echo $? >>fleet.txt

await n2 idle
# A job with one of its two CPUs would leave it "mixed".
srun --nodelist=n2 --exclusive sleep 1000 &
await n2 allocated
"$SLURM/health-check" n2 >busy.txt
scancel --partition=all
await n2 idle

"$SLURM/health-check" n1 || (($? == 3))
touch asked-n2
await n2 drained
await n1 idle
state n2 >n2.txt
"""


def best_rate(path):
    return max(float(row["value"]) for row in read_csv(path) if row["unit"] == "GFLOP/s")


@pytest.mark.all_cpus
@pytest.mark.long
def test_one_slowed_node_of_two_is_named_and_drained(tmp_path):
    need(os.geteuid() == 0, "root")
    need(len(os.sched_getaffinity(0)) > 1, "a second CPU")
    host = socket.gethostname().split(".")[0]
    (tmp_path / "slurm.conf").write_text(CONFIG.format(host=host, folder=tmp_path))
    (tmp_path / "settings").write_text(f"folder={tmp_path}/kept options=({' '.join(ONE_CASE)})")
    env = {
        "PATH": os.environ["PATH"] + ":/usr/sbin",
        "SLURM_JOB_ID": None,
        "SLURM_CONF": tmp_path / "slurm.conf",
        "SLURM": INTEGRATIONS / "slurm",
        "FLOPCHECK": slowable_flopcheck(tmp_path),
        "FLOPCHECK_SETTINGS": tmp_path / "settings",
    }
    # slurmd gives its health check nothing of this environment.
    script(
        tmp_path / "when-asked",
        "".join(f"export {name}='{value}'\n" for name, value in env.items() if value)
        + f'rm {tmp_path}/asked-$SLURMD_NODENAME && exec "$SLURM/health-check"',
    )
    apart = ["unshare", "--net", "--pid", "--kill-child", "--mount-proc"]
    run(*apart, script(tmp_path / "story", STORY), *ONE_CASE, env=env, cwd=tmp_path)

    for path in ("gathered/n1.csv", "kept/n1-baseline.csv"):
        assert '"usable_cpus":"2"' in read_csv(tmp_path / path)[0]["extra"]
    fleet = (tmp_path / "fleet.txt").read_text()
    assert "n2: cuda:0 is slower than identical devices" in fleet, fleet
    assert fleet.endswith("\n1\n")
    assert best_rate(tmp_path / "gathered/n2.csv") < best_rate(tmp_path / "gathered/n1.csv")
    assert "left alone, because it is allocated" in (tmp_path / "busy.txt").read_text()
    assert (tmp_path / "n2.txt").read_text() == f"drained flopcheck: {SLOWER} than its baseline\n"


def test_a_scheduled_check_outlives_the_killing_of_its_process_group(tmp_path):
    """slurmd kills the group as soon as the program returns."""
    (tmp_path / "bin").mkdir()
    script(tmp_path / "bin/sinfo", "echo mixed all")
    (tmp_path / "settings").write_text(f"folder={tmp_path}/kept")
    env = {
        "PATH": f"{tmp_path}/bin:{os.environ['PATH']}",
        "FLOPCHECK_SETTINGS": tmp_path / "settings",
        "SLURMD_NODENAME": "n1",
    }
    # On one CPU, these priorities put the copy in the background behind all that leads to the kill.
    first = ["taskset", "-c", str(min(os.sched_getaffinity(0))), "chrt", "--fifo", "1"]
    need(execute([*first, "true"]).returncode == 0, "real-time priorities")
    setsid = shutil.which("setsid")
    script(tmp_path / "bin/setsid", f'exec chrt --reset-on-fork --fifo 1 {setsid} "$@"')
    slurmd = 'set -em; "$1" & wait $!; kill -KILL -- -$! || true'
    run(*first, "bash", "-c", slurmd, "-", INTEGRATIONS / "slurm/health-check", env=env)

    log = tmp_path / "kept/n1-checks.log"
    deadline = time.monotonic() + 30
    while "n1:" not in log.read_text() and time.monotonic() < deadline:
        time.sleep(0.1)
    assert log.read_text().endswith("n1: left alone, because it is mixed\n")


@pytest.fixture
def check_node(tmp_path):
    """The part that runs inside the job. Gives its exit code and what it asked of Slurm."""
    (tmp_path / "bin").mkdir()
    script(tmp_path / "bin/scontrol", f'echo "$*" >{tmp_path}/asked')
    (tmp_path / "settings").write_text(f"folder={tmp_path}/kept options=({' '.join(GPU_CASE)})")
    env = {
        "PATH": f"{tmp_path}/bin:{os.environ['PATH']}",
        "FLOPCHECK": flopcheck_with_gpus(tmp_path),
        "FLOPCHECK_SETTINGS": tmp_path / "settings",
    }

    def check(cards=""):
        (tmp_path / "cards").write_text(cards)
        (tmp_path / "asked").write_text("")
        done = execute([INTEGRATIONS / "slurm/health-check", "n1", "--inside-job"], env)
        return done.returncode, (tmp_path / "asked").read_text()

    return check


def test_a_node_at_half_speed_is_drained_and_its_baseline_is_provisional(check_node, tmp_path):
    status, asked = check_node(DOUBTS["below-rating"])
    assert status == 3 and "DRAIN Reason=flopcheck: a card is in doubt: below-rating" in asked
    baseline = tmp_path / "kept/n1-baseline.csv"
    assert read_csv(baseline)[-1]["exit_code"] == "3"
    assert check_node() == (0, "") and read_csv(baseline)[-1]["exit_code"] == "0"
    assert not (tmp_path / "kept/n1-baseline.provisional").exists()


def test_a_node_that_lost_a_card_is_drained_even_without_its_baseline(check_node, tmp_path):
    assert check_node() == (0, "")
    assert "device-vanished" in check_node(DOUBTS["card-missing"])[1]
    (tmp_path / "kept/n1-baseline.csv").unlink()
    assert "card-missing" in check_node(DOUBTS["card-missing"])[1]


def test_a_card_in_use_is_skipped_and_that_run_is_no_baseline(check_node, tmp_path):
    assert check_node(FIRST_IN_USE + " FAKE_CUDA_GFLOPS=0.1,2") == (0, "")
    cards = {row["hardware_id"][-2:] for row in read_csv(tmp_path / "kept/n1.csv")}
    assert cards == {"01", ""} and not (tmp_path / "kept/n1-baseline.csv").exists()
