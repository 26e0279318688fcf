"""Real environments from PyPI, on a machine with the test driver and no CUDA toolkit."""

import json
import os
import re
import shlex

from harness import FLOPCHECK, PACKAGES, execute, fake_gpu, need_path

# The machine's own toolkit would mend some of the faults.
HIDE = """mount --bind /dev/null /etc/ld.so.cache
for folder in /usr/local/lib /usr/local/cuda*/; do mount -t tmpfs none "$folder"; done
exec "$@"
"""


class Install:
    def __init__(self, prefix, *packages, with_pip=False):
        self.prefix, self.python = prefix, prefix / "bin/python"
        self.exports = ""
        self.shell(f"uv venv -q {'--seed' * with_pip} -p /usr/bin/python3 {prefix}")
        self.uv("install", *packages)

    def shell(self, line, check=True):
        kept = {name: os.environ.get(name) for name in ("HOME", "PIP_CERT", "SSL_CERT_FILE")}
        tools = {"PATH": f"{need_path(PACKAGES / 'uv/bin')}:/usr/bin", "UV_NATIVE_TLS": 1}
        env = {**kept, **tools, "UV_CACHE_DIR": PACKAGES / "uv-cache", **fake_gpu("nvml")}
        under = ["unshare", "-rm", "sh", "-c", HIDE, "sh"]
        done = execute([*under, "bash", "-c", self.exports + line], env)
        assert done.returncode == 0 or not check, done.stderr
        return done

    def uv(self, action, *packages):
        self.shell(f"uv pip {action} -q -p {self.python} {shlex.join(packages)}")

    def loads(self, code):
        # The test driver has only the functions that flopcheck calls.
        driver = f"LD_LIBRARY_PATH={need_path(PACKAGES / 'nvidia/cuda-compat')}:$LD_LIBRARY_PATH"
        done = self.shell(f"{driver} {self.python} -c {shlex.quote(code)}", check=False)
        return done.returncode == 0

    def doctor(self):
        line = f"{FLOPCHECK} doctor --backend cuda --json --for {self.prefix}"
        return json.loads(self.shell(line, check=False).stdout)

    def answers(self):
        programs = self.doctor()["programs"]
        return {one["name"].rsplit(" ", 1)[0]: one["uses_gpu"] for one in programs}

    def mend(self, code):
        """Runs the printed fix. What it exports holds for all later commands."""
        report = self.doctor()
        (fix,) = [one["fix"] for one in report["findings"] if one["code"] == code]
        assert report["exit_code"] != 0
        variable = self.shell(re.search("`(.*?)`", fix)[1] + ' && echo "$LD_LIBRARY_PATH"').stdout
        self.exports = f"export LD_LIBRARY_PATH={shlex.quote(variable.splitlines()[-1])}; "
