"""What flopcheck prints for PowerShell, run by PowerShell itself."""

import json
import re

from harness import PACKAGES, execute, faulty, flopcheck, need_path
from saved_facts import Facts

PICK = ["pick", "--case", "gemm:40x40x40", "--env", "--shell", "powershell"]
TRICKY = "it's $HOME `n \u2019; throw 1; \u2018 \"x\" (y)"


def powershell(script, tmp_path):
    env = {
        "HOME": tmp_path,
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": 1,
        "POWERSHELL_TELEMETRY_OPTOUT": 1,
        "POWERSHELL_UPDATECHECK": "Off",
    }
    (tmp_path / "script.ps1").write_text(script)
    return execute(
        [need_path(PACKAGES / "powershell/bin/pwsh"), "-NoProfile", tmp_path / "script.ps1"], env
    )


def test_the_winner_is_set_and_a_failure_stops_the_script(tmp_path):
    lines = flopcheck(*PICK, "--backend", "cpu").stdout
    assert powershell(lines + "$env:FLOPCHECK_DEVICE", tmp_path).stdout == "cpu:native:cpu\n"
    for more, env in ((["--backend", "faulty"], faulty("wrong")), (["--count", "none"], None)):
        done = powershell(flopcheck(*PICK, *more, env=env).stdout + "'went on'", tmp_path)
        assert (done.returncode, done.stdout) == (1, "")


def test_a_fix_passes_any_path_unchanged(tmp_path):
    python = tmp_path / TRICKY / "python"
    python.parent.mkdir()
    python.write_text("#!/usr/bin/python3\nimport json, sys\nprint(json.dumps(sys.argv[1:]))\n")
    python.chmod(0o755)
    facts = Facts().on_windows().adapter(0x10DE, "0000:01:00.0").nvidia_card("0000:01:00.0")
    package = {"python": str(python), "installer": "pip", "system": "windows"}
    program = {
        "kind": "ONNX Runtime",
        "path": "x",
        "framework": True,
        "cpu_only": True,
        "asked": True,
    }
    facts.document["programs"] = [{**program, "package": package}]
    command = re.search("`(.*)`", facts.judge().finding("program-cpu-only")["fix"])[1]
    assert json.loads(powershell(command, tmp_path).stdout) == [
        "-m",
        "pip",
        "install",
        "onnxruntime-gpu[cuda,cudnn]>=1.27",
    ]
