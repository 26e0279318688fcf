"""The playbook on local hosts, the script that confirms a fault, and the systemd units."""

import json
import re
import shlex
import sys

import pytest
from harness import BRIEF_CPU, FLOPCHECK, Report, execute, faulty, read_csv
from results_files import MEASURED
from tools import DOUBTS, GPU_CASE, INTEGRATIONS, ONE_CASE, flopcheck_with_gpus, run, script
from tools import FIRST_IN_USE, SLOWER, slowable_flopcheck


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


@pytest.mark.long
def test_a_slowed_host_stops_the_roll_out_and_keeps_its_baseline(tmp_path):
    for limit in ([], ["--limit=n2,n3"]):
        done = roll_out(tmp_path, ["n1", "n2", "n3"], *limit)
        assert done.returncode == 2, done.stdout + done.stderr
        assert f'"msg": "{SLOWER}' in done.stdout
        assert [path.name for path in tmp_path.glob("upgraded-*")] == ["upgraded-n1"]
    report = Report("fleet", tmp_path / "results/after", "--baseline", tmp_path / "results/before")
    assert [host["host"] for host in report["hosts"] if host["standing"] == "faulty"] == ["n2"]


@pytest.mark.parametrize("code", [*DOUBTS, None])
def test_a_doubt_about_a_card_stops_the_roll_out(tmp_path, code):
    program = flopcheck_with_gpus(tmp_path)
    run(program, *GPU_CASE, "--host", "n1", env={"HOME": tmp_path})
    (tmp_path / "cards").write_text(f"HOME={tmp_path} {DOUBTS.get(code, '')}")
    done = roll_out(tmp_path, ["n1"], flopcheck_program=str(program), flopcheck_options=GPU_CASE)
    assert done.returncode == (2 if code else 0), done.stdout + done.stderr
    assert (tmp_path / "upgraded-n1").exists() == (code is None)
    assert code is None or f"a card is in doubt: {code}: " in done.stdout


def test_noise_is_no_doubt_about_a_card(tmp_path):
    command = [INTEGRATIONS / "flopcheck-confirm", *BRIEF_CPU, "--baseline", MEASURED]
    done = execute([*command, "--host", "another"], {"FLOPCHECK": FLOPCHECK})
    assert (done.returncode, done.stdout) == (3, "INCONCLUSIVE: nothing-in-common.\n")


@pytest.mark.parametrize(
    "turns, status, line",
    [
        ("well", 0, "HEALTHY"),
        ("unsure well", 0, "HEALTHY"),
        ("unsure unsure unsure", 3, "INCONCLUSIVE: a card is in doubt: device-unsupported: "),
        ("wrong well well", 3, "INCONCLUSIVE: wrong-result did not come again"),
        ("wrong no-work well", 3, "INCONCLUSIVE: "),
        ("wrong unsure wrong", 1, "wrong-result: faulty:0 (test) "),
        pytest.param("wrong no-work claims-gpu", 1, "cpu-fallback: ", marks=pytest.mark.alone),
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


@pytest.mark.parametrize("code", DOUBTS)
def test_a_doubt_about_a_card_fails_the_unit_and_reaches_the_metrics(tmp_path, code):
    unit = (INTEGRATIONS / "systemd/flopcheck.service").read_text()
    assert "SuccessExitStatus" not in unit
    lines = [it.split("=", 1) for it in re.sub("%[SC]", str(tmp_path), unit).splitlines()]
    settings = " ".join(line[1] for line in lines if line[0] == "Environment")
    env = dict(it.split("=") for it in settings.split())
    env.update(FLOPCHECK_OPTIONS=shlex.join(GPU_CASE), FLOPCHECK_METRICS=tmp_path / "a.prom")
    (tmp_path / "flopcheck").mkdir()
    program = flopcheck_with_gpus(tmp_path)

    def start_unit():
        commands = [line[1].split(" ", 1)[1] for line in lines if line[0].startswith("Exec")]
        return [execute(["sh", "-c", f"{program} {it}"], env).returncode for it in commands][0]

    assert start_unit() == 0
    (tmp_path / "cards").write_text(FIRST_IN_USE)
    assert start_unit() == 0 and 'code="gpu-in-use"' in (tmp_path / "a.prom").read_text()
    (tmp_path / "cards").write_text(DOUBTS[code])
    assert start_unit() == 3 and f'code="{code}"' in (tmp_path / "a.prom").read_text()
