"""No command replaces one of its inputs, or a file that holds a history."""

import itertools
import os

import pytest
from harness import BRIEF, FLOPCHECK, execute, faulty, flopcheck, read_csv
from results_files import Results, before

# A run that gives a row without measuring.
INSTANT = [*BRIEF, "--backend", "faulty"]
# IN is an input, and OUT the output.
READ_AND_WRITE = [
    "run --baseline IN --csv OUT",
    "run --baseline other.csv --baseline IN --csv OUT",
    "try A=IN --csv OUT",
    "doctor --explain IN --save OUT",
    "doctor --explain - --save OUT",
    "doctor --for IN --save OUT",
    "export IN --to junit -o OUT",
    "export . --to junit -o OUT",
    "report IN -o OUT",
    "report other.csv --baseline IN -o OUT",
    "watch -o OUT -- cat IN",
    "watch -o OUT -- cat --file=IN",
]
WRITE = [
    "run --csv OUT",
    "burn --csv OUT",
    "try A=1 --csv OUT",
    "doctor --save OUT",
    "export other.csv --to prometheus -o OUT",
    "report other.csv -o OUT",
    "watch -o OUT -- true",
    "watch --pid 1 -o OUT",
]


def refusal(folder, line, kept, output, stdin=None):
    """It must leave the file as it is, and come before any driver is started."""
    Results().write(folder / "other.csv")
    contents = kept.read_bytes()
    words = line.replace("IN", kept.name).replace("OUT", output).split()
    env = faulty("hang", "list", FAULT_PID_FILE=folder / "started")
    with open(stdin or kept) as file:
        done = flopcheck(*words, env=env, cwd=folder, stdin=file)
    assert (done.returncode, done.stdout, kept.read_bytes()) == (2, "", contents)
    assert not (folder / "started").exists() and "name another file" in done.stderr
    return done.stderr


@pytest.mark.parametrize("line", READ_AND_WRITE)
def test_an_input_is_not_replaced_under_any_name(tmp_path, line):
    kept = Results().write(tmp_path / "kept.csv")
    (tmp_path / "soft.csv").symlink_to("kept.csv"), os.link(kept, tmp_path / "hard.csv")
    for name in ("kept.csv", f"../{tmp_path.name}/./kept.csv", "soft.csv", "hard.csv"):
        assert "inputs" in refusal(tmp_path, line, kept, name)


SAVED_AS = {
    "written": lambda text: text.encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "another code page": lambda text: ("Messwerte für März\n" + text).encode("cp1252"),
    "cut off": lambda text: text.encode()[:-40],
    "damaged early": lambda text: text.replace("\n", "\nx,y\n", 2).encode(),
}


@pytest.mark.parametrize("line, delimiter", itertools.product(WRITE, ",;"))
def test_a_history_is_not_replaced_however_it_was_saved(tmp_path, line, delimiter):
    log = before().add(Results()).write(tmp_path / "log.csv", delimiter=delimiter)
    text = log.read_text()
    for save in SAVED_AS.values():
        log.write_bytes(save(text))
        words = refusal(tmp_path, line, log, "log.csv", stdin=os.devnull)
        assert ("--append" in words) == line.startswith(("run", "burn"))


@pytest.mark.parametrize("line", [one for one in WRITE if "--csv" not in one])
def test_no_other_kind_of_output_replaces_even_one_run(tmp_path, line):
    refusal(tmp_path, line, Results().write(tmp_path / "a.csv"), "a.csv", stdin=os.devnull)


@pytest.mark.parametrize("command, runs", [(["run"], 1), (["try", "A=1"], 2)])
def test_one_commands_results_are_replaced_by_the_next(tmp_path, command, runs):
    path, ids = tmp_path / "out.csv", []
    for _ in range(2):
        flopcheck(*command, *INSTANT, "--csv", path, env=faulty("unsupported"))
        ids.append({row["run_id"] for row in read_csv(path)})
    assert len(ids[1]) == runs and not ids[0] & ids[1]


def test_a_baseline_may_be_added_to(tmp_path):
    path = tmp_path / "log.csv"
    for more in ([], ["--baseline", path], ["--baseline", path]):
        flopcheck(*INSTANT, "--csv", path, "--append", *more, env=faulty("unsupported"))
    assert len({row["run_id"] for row in read_csv(path)}) == 3


def test_a_file_that_became_a_history_meanwhile_is_added_to(tmp_path):
    path = tmp_path / "out.csv"
    before().add(Results()).write(tmp_path / "log.csv")
    script = '"$0" "$@" & until [ -s pid ]; do sleep 0.05; done; cp log.csv out.csv; wait'
    env = faulty("hang", "open", FAULT_PID_FILE=tmp_path / "pid")
    execute(
        ["sh", "-c", script, FLOPCHECK, *INSTANT, "--timeout", 3, "--csv", path], env, cwd=tmp_path
    )
    assert len({row["run_id"] for row in read_csv(path)}) == 3
