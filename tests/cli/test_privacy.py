"""Names and secrets, planted in all that flopcheck records, reach no file that is for sharing."""

import json
import random
import re
import string

import pytest
from harness import (
    BRIEF,
    FLOPCHECK,
    SOURCE,
    compile_c,
    execute,
    fake_gpu,
    faulty,
    flopcheck,
    read_csv,
)
from results_files import Results

FORMATS = ["prometheus", "google-benchmark", "bencher", "github-action", "junit"]
# A wrong value of these stops the run, or changes which drivers give messages.
STEERING = {
    "FLOPCHECK_CPU_ISA",
    "LD_PRELOAD",
    "LD_LIBRARY_PATH",
    "OCL_ICD_VENDORS",
    "CUDA_VISIBLE_DEVICES",
}


def recorded_variables():
    """The names, and the patterns such as POCL_*, in the lists of all components."""
    sources = [*SOURCE.glob("bench/**/component.cpp"), *SOURCE.glob("backends/**/component.cpp")]
    texts = [text for file in sources for text in re.findall(r'"([\w* ]+)"', file.read_text())]
    names = re.findall(r"\b_*[A-Z]+_[A-Z_]*\*?", " ".join(texts))
    assert {"OMP_PLACES", "POCL_*", "ZE_AFFINITY_MASK"} <= set(names)
    return [*names, "CONDA_PREFIX", "VIRTUAL_ENV", "OverrideDefaultFP64Settings"]


class Planted:
    def __init__(self, seed, folder):
        self.chance = random.Random(seed)
        self.user, self.other, self.host, self.domain, self.token, self.password, self.value = (
            "".join(self.chance.choices(string.ascii_lowercase, k=self.chance.randrange(5, 12)))
            for _ in range(7)
        )
        self.token, self.password = self.token + "_42", self.password + "!"
        home = folder / "home" / self.user
        (home / "vendors").mkdir(parents=True)
        (home / f"vendors/{self.user}.icd").write_text(f"{home}/lib/lib{self.user}.so\n")
        self.program = compile_c(home / "bin/train", "int main(void) { return 0; }")
        names = [name for name in recorded_variables() if name not in STEERING]
        self.env = {
            **{name: self.text(name) for name in names if name[-1] != "*"},
            **{name[:-1] + self.user: self.value for name in names if name[-1] == "*"},
            **fake_gpu(),
            **faulty("error", "submit", FAULT_TEXT=" ".join(self.forms()), FAULT_NAME=self.text()),
            "OCL_ICD_VENDORS": home / "vendors",
            "VIRTUAL_ENV_PROMPT": self.value,
            "VK_api_token": self.token,
            "HOME": home,
            "USER": self.user,
        }
        self.env["LD_LIBRARY_PATH"] += f":/home/{self.other}/lib:/scratch/{self.user}_runs"
        self.env["FLOPCHECK_PLUGIN_PATH"] += f":/mnt/c/Users/{self.other}/plugins"

    def forms(self):
        return [
            f"/home/{self.user}/lib",
            f"/home/{self.other}/x.so",
            f"/mnt/c/Users/{self.other.title()} {self.user.title()}/bin",
            f"C:\\Users\\{self.other}\\AppData",
            f"/usr/lib/{self.user.upper()}-build",
            f"{self.user}@{self.host}.{self.domain}.org",
            f"no licence for {self.user} on {self.host}",
            f"tcp://me:{self.password}@{self.host}:9000",
            f"password={self.password}",
            f"got {self.token}",
        ]

    def text(self, variable=""):
        # A list of files is split at each colon.
        forms = [one for one in self.forms() if one.startswith("/") or "FILE" not in variable]
        return " ".join(self.chance.sample(forms, 2))

    def run(self, *arguments):
        name = f"{self.host}.{self.domain}.org"
        under = ["unshare", "-ru", "sh", "-c", 'hostname "$0" && exec "$@"', name]
        done = execute([*under, FLOPCHECK, *arguments], self.env)
        assert done.returncode != 2, done.stderr
        return done.stdout

    def found_in(self, text, *more):
        private = [self.user, self.other, self.token, self.password, self.value, *more]
        return [
            found for word in private for found in re.findall(f".{{,30}}{word}.{{,30}}", text, re.I)
        ]


@pytest.mark.parametrize("seed", range(3))
def test_no_shared_file_holds_a_name_or_a_secret(seed, tmp_path):
    planted = Planted(seed, tmp_path)
    results, facts = tmp_path / "results.csv", tmp_path / "facts.json"
    shown = planted.run(*BRIEF, "--csv", results, "--json")
    assert planted.user in shown and "driver-error" in shown  # The user's own screen has them.
    planted.run("doctor", "--for", planted.program, "--save", facts)
    assert planted.found_in(facts.read_text(), planted.host, planted.domain) == []
    assert "driver-error" in flopcheck("doctor", "--from", facts).stdout
    trial = ["try", f"A=/home/{planted.other}", f"MY_KEY={planted.password}_", *BRIEF]
    texts = [
        results.read_text(),
        planted.run(*trial, "--backend", "faulty", "--markdown"),
        planted.run(*trial, "--backend", "faulty", "--csv", "-"),
        planted.run(*BRIEF, "--backend", "faulty", "--baseline", results, "--csv", "-"),
        planted.run("report", results, "-o", "-"),
        *(planted.run("export", results, "--to", one) for one in FORMATS),
    ]
    assert [planted.found_in(text) for text in texts] == [[]] * len(texts)
    assert {row["host"] for row in read_csv(results)} == {f"{planted.host}.{planted.domain}.org"}


def test_the_names_in_an_old_file_reach_no_page_and_no_export(tmp_path):
    planted = Planted(7, tmp_path)
    words = " ".join(planted.forms())
    old = Results().set({}, {"environment": {"POCL_CACHE_DIR": words}}, driver_version=words)
    old.fail("error", backend="opencl").set({"backend": "opencl"}, detail=words)
    folder = planted.env["HOME"] / "results"
    folder.mkdir()
    path = old.write(folder / "old.csv")
    earlier = Results("20260101T000000Z-before").write(folder / "before.csv")
    texts = [planted.run("export", path, "--to", one) for one in FORMATS]
    texts.append(planted.run("compare", earlier, path, "--markdown"))
    (folder / "broken.csv").write_text("not results\n")
    texts.append(planted.run("report", folder, "-o", "-"))
    assert "/home/USER/x.so" in texts[-1] and "broken.csv" in texts[-1]
    assert [planted.found_in(text) for text in texts] == [[]] * len(texts)


def test_an_unlisted_variable_is_recorded_without_its_value():
    env = {"POCL_NEW_SETTING": "mine", "OMP_NUM_THREADS": "2", "POCL_Auth": "mine"}
    done = flopcheck(*BRIEF, "--backend", "cpu", "--json", env=env)
    recorded = json.loads(done.stdout)["environment"]
    assert [recorded.get(name) for name in env] == ["(set)", "2", None]
