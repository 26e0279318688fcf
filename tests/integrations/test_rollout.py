"""The playbook on local hosts, the script that confirms a fault, and the systemd units."""

import json
import shlex
import sys

import pytest
from harness import BRIEF_CPU, FLOPCHECK, Report, execute, faulty, read_csv
from tools import INTEGRATIONS, ONE_CASE, run, script, slowable_flopcheck


def roll_out(tmp_path, hosts, *options, **more):
    variables = {
        "ansible_connection": "local",
        "ansible_python_interpreter": sys.executable,
        "flopcheck_program": str(slowable_flopcheck(tmp_path)),
        "flopcheck_options": ONE_CASE,
        "flopcheck_folder": f"{tmp_path}/on-{{{{ inventory_hostname }}}}",
        "flopcheck_results": f"{tmp_path}/results",
        "flopcheck_upgrade": f"{tmp_path}/upgrade.yml",
        **more,
    }
    inventory = {"all": {"hosts": dict.fromkeys(hosts), "vars": variables}}
    (tmp_path / "hosts.yml").write_text(json.dumps(inventory))
    name = "{{ 'slow' if inventory_hostname == 'n2' else 'upgraded' }}-{{ inventory_hostname }}"
    (tmp_path / "upgrade.yml").write_text(json.dumps([{"command": f"touch {tmp_path}/{name}"}]))
    playbook = ["ansible-playbook", "-i", "hosts.yml", INTEGRATIONS / "ansible/rolling-upgrade.yml"]
    env = {"HOME": tmp_path, "LC_ALL": "C.UTF-8", "ANSIBLE_REMOTE_TMP": tmp_path}
    return execute([*playbook, *options], env, cwd=tmp_path, input="")


@pytest.mark.parametrize("expected, status", [("cpu", 0), ("gpu", 2)])
def test_a_burn_follows_the_upgrade_and_can_stop_the_roll_out(tmp_path, expected, status):
    burn = {"flopcheck_burn_options": ["--backend", "cpu", "--expect", expected]}
    done = roll_out(tmp_path, ["n1"], flopcheck_burn_seconds=1, flopcheck_options=BRIEF_CPU, **burn)
    assert done.returncode == status, done.stdout + done.stderr
    assert {row["suite"] for row in read_csv(tmp_path / "results/burn/n1.csv")} == {"burn"}
    assert (tmp_path / "on-n1/upgrading").exists() == (status != 0)


def test_a_slowed_host_stops_the_roll_out_and_keeps_its_baseline(tmp_path):
    for limit in ([], ["--limit=n2,n3"]):
        done = roll_out(tmp_path, ["n1", "n2", "n3"], *limit)
        assert done.returncode == 2, done.stdout + done.stderr
        assert '"msg": "regression: opencl:pocl:cpu is slower' in done.stdout
        assert [path.name for path in tmp_path.glob("upgraded-*")] == ["upgraded-n1"]
    report = Report("fleet", tmp_path / "results/after", "--baseline", tmp_path / "results/before")
    assert [host["host"] for host in report["hosts"] if host["standing"] == "faulty"] == ["n2"]


@pytest.mark.parametrize(
    "turns, status, line",
    [
        ("well", 0, "HEALTHY"),
        ("unsure well", 0, "HEALTHY"),
        ("unsure unsure unsure", 3, "INCONCLUSIVE"),
        ("wrong well well", 3, "INCONCLUSIVE: wrong-result did not come again"),
        ("wrong unsure wrong", 1, "wrong-result: faulty:0 (test) "),
        ("wrong no-work claims-gpu", 1, "cpu-fallback: "),
        ("misused", 2, "flopcheck could not"),
    ],
)
def test_only_a_fault_that_comes_twice_is_confirmed(tmp_path, turns, status, line):
    (tmp_path / "turns").write_text("".join(f"{turn}\n" for turn in turns.split()))
    program = script(
        tmp_path / "flopcheck",
        f"""turn=$(sed -i -e '1w /dev/stdout' -e 1d {tmp_path}/turns)
        case $turn in
          well) FAULT= ;; unsure) FAULT=unsupported ;; misused) set -- --bad ;;
          *) FAULT=$turn ;;
        esac
        exec {FLOPCHECK} "$@"
        """,
    )
    command = [INTEGRATIONS / "flopcheck-confirm", *BRIEF_CPU[:-1], "faulty"]
    done = execute(command, {**faulty(""), "FLOPCHECK": program})
    assert (done.returncode, done.stdout[: len(line)]) == (status, line)
    assert (tmp_path / "turns").read_text() == ""


def test_the_units_are_valid_and_their_commands_work(tmp_path):
    for unit in (INTEGRATIONS / "systemd").iterdir():
        (tmp_path / unit.name).write_text(unit.read_text())
    # systemd looks for a program in fixed folders.
    show = f'mount --bind {FLOPCHECK.parent} /usr/local/bin && systemd-analyze --man=no verify "$@"'
    done = execute(["unshare", "--mount", "sh", "-c", show, "-", *tmp_path.iterdir()])
    assert (done.returncode, done.stdout + done.stderr) == (0, "")

    (tmp_path / "flopcheck").mkdir()
    env = {"FLOPCHECK_OPTIONS": shlex.join(BRIEF_CPU), "FLOPCHECK_METRICS": tmp_path / "a.prom"}
    for line in (tmp_path / "flopcheck.service").read_text().splitlines():
        if line.startswith("Exec"):
            command = line.split("=", 1)[1].lstrip("-").replace("%S", str(tmp_path))
            run("sh", "-c", f"{FLOPCHECK.parent}/{command}", env=env)
    assert "flopcheck_flops{" in (tmp_path / "a.prom").read_text()
