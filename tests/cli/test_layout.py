""".ci/layout, on small trees that each break one rule."""

import pytest
from harness import SOURCE, execute

RULE = "Diagnoses slow(const Run& run) {\n}\n"
SOUND = {
    "backends/metal/plugin/plugin.cpp": "",
    "bench/os/files.hpp": "",
    "bench/machine/bus.hpp": "",
    "bench/machine/bus.cpp": '#include "bench/os/files.hpp"\n',
    "bench/judge/speed.cpp": "// Such as Metal.\n" + RULE,
    "bench/programs/apis.cpp": 'auto api = "metal";\n',
}


def check(folder, files):
    for name, text in {**SOUND, **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return execute([SOURCE / ".ci/layout", folder])


def test_a_sound_tree_passes(tmp_path):
    done = check(tmp_path, {f"docs/{number}.md": "" for number in range(25)})
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.parametrize(
    "files, words",
    [
        ({"bench/report/table.cpp": 'auto api = "Metal";'}, "names the backend metal"),
        ({"bench/measure/rounds.cpp": "bool is_metal;"}, "names the backend metal"),
        ({"bench/judge/bus.cpp": '#include "bench/machine/bus.hpp"'}, "includes the reader"),
        ({"backends/metal/doctor/a.cpp": "#include <fstream>\n" + RULE}, "includes the reader"),
        ({"bench/os/clock.hpp": '#include "bench/machine/bus.hpp"'}, "machine/ comes after os/"),
        ({"bench/machine/cpu.cpp": "#include <unistd.h>"}, "a system header"),
        ({f"docs/{number}.md": "" for number in range(26)}, "docs/ has 26 files"),
    ],
)
def test_a_broken_rule_is_named(tmp_path, files, words):
    done = check(tmp_path, files)
    assert done.returncode == 1 and words in done.stdout and done.stdout.count("\n") == 1
