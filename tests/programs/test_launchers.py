"""`doctor --for` a shell script, a service, a Flatpak and a Snap."""

import json
import os
import random

import pytest
from environments import (
    MAIN,
    Environment,
    answers,
    check,
    command_of,
    gpu_code,
    is_clean,
    naming,
    read_programs,
    write,
)
from harness import compile_c, faulty, flopcheck
from made_up_machine import AMD, RELEASE


def script(path, text):
    write(path, "#!/bin/sh\n" + text).chmod(0o755)
    return path


@pytest.mark.parametrize(
    "text",
    [
        'exec "$(dirname "$(readlink -f "$0")")/../my lib/sim" "$@"',
        'HERE=`dirname "$0"`\ncd "$HERE/../my lib" >/dev/null 2>&1 || exit 1\n'
        './sim --fast\necho done',
        'D="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"; '
        'nice -n 5 "${TOP:-$D/..}/my lib/sim" $*',
        'cat <<EOF\nit\'s not "/bin/ls" "$@"\nEOF\n# it\'s next\nexec \\\n "${0%/*}/../my lib/sim"',
        'pick() { echo x; }\nexec "$( pick )/sim" "${@}"',
        'if [ "$1" = -v ]; then echo "$@"; fi\n'
        'PATH="${0%/*}/../my lib:$PATH" env A=1 sim ${1+"$@"}',
        'mpirun -np 2 --bind-to core "${0%/*}/second" "$@"',
        'exec "${0%/*}/second" "$@"\nexec /bin/sort "$@"',
        '"${0%/*}/second" >log\ngzip log',
        '[ -n "$DEBUG" ] && exec gdb --args "${0%/*}/second" "$@"\nexec "${0%/*}/second" "$@"',
    ],
    ids=range(10),
)
def test_a_launcher_is_followed_and_never_run(tmp_path, text):
    program = compile_c(tmp_path / "my lib/sim", gpu_code([90]) + MAIN)
    script(tmp_path / "bin/second", f"exec '{program}'")
    launcher = script(
        tmp_path / "bin/sim", f"X=$(touch {tmp_path}/ran)\ntouch {tmp_path}/ran\n{text}"
    )
    (read,) = read_programs(launcher)
    assert (read["path"], read["starts"]) == (str(launcher), str(program))
    assert not (tmp_path / "ran").exists()


def test_a_launchers_variables_count(tmp_path):
    library = compile_c(tmp_path / "lib/libkernels.so", gpu_code([90]))
    program = compile_c(tmp_path / "sim", MAIN, library)
    assert check(program).outcome() == [1, "program-library-missing"]
    start = f"export LD_LIBRARY_PATH={tmp_path}/lib${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}\n"
    start += f"%s\n{program}"
    sometimes = 'if [ -n "$CPU" ]; then\n export CUDA_VISIBLE_DEVICES=\nfi'
    assert is_clean(check(script(tmp_path / "run", start % sometimes)))
    report = check(script(tmp_path / "run", start % "export CUDA_VISIBLE_DEVICES=-1"))
    assert answers(report) == {"run": "no"} and "its launcher sets" in repr(report)


@pytest.mark.parametrize(
    "text, answer",
    [
        ("nice env -i HIDE=-1 SIM", "no"),
        ("sudo -E HIDE= SIM", "no"),
        ("HIDE=1 SIM", "no"),
        ("HIDE=0,1 SIM", "yes"),
        ("cd / && export HIDE=-1 && SIM", "no"),
        ('main() {\n export HIDE=-1\n exec SIM "$@"\n}\nmain "$@"', "no"),
        ("export HIDE=-1\nunset HIDE\nSIM", "yes"),
        ("export HIDE=-1\nenv -u HIDE SIM", "yes"),
        ("HIDE=$1 SIM", "yes"),
        ("GPU=$SLURM_LOCALID\nexport HIDE=$GPU\nSIM", "yes"),
        ("for gpu in 0 1; do HIDE=$gpu SIM & done; wait", "yes"),
        ('[ -n "$CPU" ] && export HIDE=-1\nSIM', "yes"),
        ("nvidia-smi || {\n echo none\n export HIDE=\n}\nSIM", "yes"),
        ("function on_cpu {\n export HIDE=-1\n}\nSIM", "yes"),
        ("case $1 in\n cpu) export HIDE=-1;;\n *) SIM;;\nesac", "yes"),
        ('if [ -z "$CPU" ]; then exec SIM; else HIDE= exec SIM; fi', "yes"),
    ],
)
def test_a_launcher_hides_the_gpu_only_if_it_always_does(tmp_path, text, answer):
    program = compile_c(tmp_path / "sim", gpu_code([90]) + MAIN)
    text = text.replace("HIDE", "CUDA_VISIBLE_DEVICES").replace("SIM", str(program))
    assert answers(check(script(tmp_path / "run", text))) == {"run": answer}


def test_a_launcher_that_activates_an_environment(tmp_path):
    env = Environment(tmp_path)
    env.torch()
    write(tmp_path / "train.py", "import torch\n")
    write(env.prefix / "bin/activate")
    launcher = script(tmp_path / "run", f'cd {tmp_path}\n. env/bin/activate\npython3 train.py "$@"')
    env.python.write_text("x")
    assert answers(check(launcher)) == {"PyTorch 2.5.1": "yes"}


def refusal(path):
    done = flopcheck("doctor", "--backend=faulty", "--for", path, env=faulty("unsupported"))
    assert done.returncode == 2
    return done.stderr


@pytest.mark.parametrize(
    "text, words",
    [
        ("conda activate train\npython3 train.py", "conda activate train"),
        ('exec docker run --rm image "$@"', "starts a container"),
        ("sudo podman run image /bin/sort", "starts a container"),
        ("ssh node /bin/sort", "another machine"),
        ('if a; then exec /bin/sort "$@"; fi\nexec /bin/tr "$@"', "name one of these: /"),
        pytest.param("echo x\n" * 40000, "too long to follow", id="long"),
        pytest.param(f"A={'a' * 8000}\n" + "export B=$A\n" * 9000, "too long", id="large"),
        ('exec "$0" "$@"', "cannot tell which program"),
        ("echo hello", "cannot tell which program"),
        ('/bin/date -u\nexec "$(find_it)" "$@"', "cannot tell which program"),
        ('exec flatpak run org.example.Gone "$@"', "org.example.Gone, which is not installed"),
        ('exec snap run gone "$@"', "gone, which is not installed"),
    ],
)
def test_a_launcher_that_cannot_be_followed_is_refused(tmp_path, text, words):
    assert words in refusal(script(tmp_path / "run", text))


def test_so_is_one_whose_sourced_file_loads_a_module(tmp_path):
    write(tmp_path / "site.sh", "unused() { conda activate x; }\nmodule load cuda\n")
    launcher = script(tmp_path / "run", f". {tmp_path}/site.sh\n/bin/sort")
    assert "module load cuda" in refusal(launcher)


def test_a_service_is_read_with_its_user_and_its_variables(machine, tmp_path):
    program = compile_c(tmp_path / "server", gpu_code([90]) + MAIN)
    unit = f"[Service]\nUser=nobody\nSupplementaryGroups=render\nExecStart={program} serve\n"
    machine.file("/etc/systemd/system/a.service", unit)
    hides = '[Service]\nEnvironment="A=b" "CUDA_VISIBLE_DEVICES=-1"\n'
    machine.file("/etc/systemd/system/a.service.d/override.conf", hides)
    assert is_clean(check(program, machine=machine))
    machine.path("/etc/systemd/system/default.target.wants/a.service").symlink_to("../a.service")
    report = check(program, "--save", tmp_path / "facts.json", machine=machine)
    assert "its service sets" in report.words("program-no-device")
    service = json.loads((tmp_path / "facts.json").read_text())["programs"][0]["service"]
    assert (service["user"], service["groups"][-1]) == ("nobody", "render")


@pytest.mark.parametrize(
    "line, hides",
    [
        ('CUDA_VISIBLE_DEVICES=""', True),
        ("CUDA_VISIBLE_DEVICES = -1", True),
        ("#CUDA_VISIBLE_DEVICES=-1", False),
        ("CUDA_VISIBLE_DEVICES=0", False),
    ],
)
def test_a_services_environment_file_counts(machine, tmp_path, line, hides):
    program = compile_c(tmp_path / "server", gpu_code([90]) + MAIN)
    (tmp_path / "a.env").write_text(f"API_TOKEN=opensesame\n{line}\n")
    unit = f"[Service]\nEnvironmentFile=-{tmp_path}/*.env\nEnvironmentFile=-/none\n"
    unit += f"Environment=CUDA_VISIBLE_DEVICES=0\nExecStart={program}\n"
    machine.file("/etc/systemd/system/default.target.wants/a.service", unit)
    report = check(program, "--save", tmp_path / "facts.json", machine=machine)
    assert "its service sets" in report.words("program-no-device") if hides else is_clean(report)
    assert "opensesame" not in (tmp_path / "facts.json").read_text()


@pytest.mark.parametrize("seed", range(4))
def test_no_script_crashes_the_reader(tmp_path, seed):
    pieces = [*"$(){}`'\"\\\n;<> #=", "${", "$(", "<<", "A=$A$A", ". $0\n", "if ", "export ", ":-"]
    text = "".join(random.Random(seed).choices(pieces, k=20000))
    assert "--for" in refusal(script(tmp_path / "run", text))


BLENDER = naming("libcuda.so.1", "libamdhip64.so.6") + MAIN
APP = "app/org.blender.Blender"


def flatpak(machine, devices="dri"):
    """As flatpak lays it out. Gives the exported launcher."""
    top = machine.root.parent / "flatpak"
    machine.env["FLATPAK_SYSTEM_DIR"] = top
    active = top / APP / "x86_64/stable/active"
    about = "name=org.blender.Blender\nruntime=org.test.Platform/x86_64/1\ncommand=blender"
    write(active / "metadata", f"[Application]\n{about}\n\n[Context]\ndevices={devices};\n")
    compile_c(active / "files/blender/blender", BLENDER)
    script(active / "files/bin/blender", 'exec /app/blender/blender "$@"')
    (top / APP / "current").symlink_to("x86_64/stable")
    run = 'exec /usr/bin/flatpak run --branch=stable --arch=x86_64 org.blender.Blender "$@"'
    return script(top / "exports/bin/org.blender.Blender", run)


@pytest.fixture
def radeon(machine, tmp_path):
    machine.card(AMD, 0x73DF, "amdgpu", render=0o666).file("/dev/kfd").register()
    facts = "simd_count 80\ngfx_target_version 100301\nlocation_id 15104\ndomain 0\n"
    machine.env["LD_LIBRARY_PATH"] = compile_c(tmp_path / "rocm/libamdhip64.so.6", "").parent
    return machine.file("/sys/class/kfd/kfd/topology/nodes/1/properties", facts)


def test_blender_as_a_flatpak_cannot_see_the_hosts_hip(radeon, tmp_path):
    launcher = flatpak(radeon)
    files = launcher.parents[2] / APP / "current/active/files"
    for path in (launcher, "org.blender.Blender", files / "blender/blender"):
        report = radeon.doctor("--for", path)
        assert report.outcome() == [1, "program-library-missing"]
        for words in ("Flatpak sandbox has no libamdhip64.so.6", "own archive", "1.18"):
            assert words in report.words("program-library-missing")
    assert is_clean(radeon.doctor("--for", compile_c(tmp_path / "archive/blender", BLENDER)))
    compile_c(files / "lib/libamdhip64.so.6", "")
    assert is_clean(radeon.doctor("--for", launcher))


def test_inside_that_sandbox_no_fix_is_dockers(radeon, tmp_path):
    (radeon.root / "dev/kfd").unlink()
    program = compile_c(tmp_path / "app/blender", BLENDER)
    report = radeon.file("/.flatpak-info").doctor("--for", program, LD_LIBRARY_PATH=None)
    assert answers(report) == {"blender": "no"} and "--device /dev" not in repr(report)
    assert "Flatpak sandbox has no libamdhip64" in report.words("program-library-missing")


def test_a_flatpak_needs_its_permission_and_the_runtime_of_the_hosts_driver(machine):
    launcher = flatpak(machine.card().module())
    top = launcher.parents[2]
    runtime = "org.freedesktop.Platform.GL.nvidia-"
    compile_c(top / f"runtime/{runtime}570-1/x86_64/1.4/active/files/extra/libcuda.so.1", "")
    report = check(launcher, machine=machine)
    wanted = runtime + RELEASE.replace(".", "-")
    assert command_of(report, "program-no-device") == f"flatpak install flathub {wanted}"
    os.rename(top / f"runtime/{runtime}570-1", top / "runtime" / wanted)
    assert is_clean(check(launcher, machine=machine))
    run = "exec flatpak run --env=CUDA_VISIBLE_DEVICES=-1 org.blender.Blender"
    assert answers(check(script(top / "run", run), machine=machine)) == {"run": "no"}
    write(top / "overrides/global", "[Context]\ndevices=!dri;\n")
    assert "--device=dri org.blender" in command_of(
        check(launcher, machine=machine), "program-no-device"
    )


def snap(machine, confinement, plugs):
    about = f"name: blender\nbase: core24\nconfinement: {confinement}\napps:\n  blender:\n"
    about += f"    command: opt/blender --x\n    plugs:\n    - home\n    - {plugs}\n"
    machine.file("/snap/blender/7/meta/snap.yaml", about).file("/usr/bin/snap", mode=0o755)
    compile_c(machine.path("/snap/blender/7/opt/blender"), BLENDER)
    machine.path("/snap/blender/current").symlink_to("7")
    machine.path("/snap/bin/blender").symlink_to("/usr/bin/snap")
    return "/snap/bin/blender"


def test_a_strict_snap_gets_nvidias_libraries_through_its_plug(machine):
    machine.card().module()
    assert is_clean(check(snap(machine, "strict", "opengl"), machine=machine))
    report = check(snap(machine, "strict", "x11"), machine=machine)
    assert command_of(report, "program-no-device") == "sudo snap connect blender:opengl"


def test_a_script_may_give_a_snap_arguments(machine, tmp_path):
    snap(machine.card().module(), "strict", "x11")
    report = check(script(tmp_path / "run", "snap run blender -b a.blend\n"), machine=machine)
    assert command_of(report, "program-no-device") == "sudo snap connect blender:opengl"


def test_only_a_classic_snap_sees_the_hosts_rocm(radeon):
    assert is_clean(radeon.doctor("--for", snap(radeon, "classic", "x11")))
    report = radeon.doctor("--for", snap(radeon, "strict", "opengl"))
    assert "its Snap sandbox has no libamdhip64.so.6" in report.words("program-library-missing")
