"""The Vulkan plugin of the .deb, the tarball and the wheel."""

import os
import tempfile
from pathlib import Path

import pytest
from harness import BRIEF, Report, need
from tools import NOBODY, run
from vulkan_setups import lavapipe_manifest


def install(kind, folder):
    """Returns the prefix."""
    package = need(os.environ.get(f"FLOPCHECK_{kind.upper()}"), f"the {kind}")
    if kind == "deb":
        run("dpkg-deb", "--extract", package, folder)
    elif kind == "tarball":
        run("tar", "-xf", package, "-C", folder)
    else:
        run("/usr/bin/python3", "-m", "venv", folder / "env")
        run(folder / "env/bin/python", "-m", "pip", "install", "--no-index", package)
    (prefix,) = folder.iterdir()
    return prefix


@pytest.mark.parametrize("kind", ["deb", "tarball", "wheel"])
def test_an_ordinary_user_with_a_read_only_home_can_measure_lavapipe(kind):
    with tempfile.TemporaryDirectory(prefix="a folder ") as folder:
        os.chmod(folder, 0o755)
        prefix = install(kind, Path(folder))
        env = {"HOME": prefix, "XDG_CACHE_HOME": None, "VK_DRIVER_FILES": lavapipe_manifest()}
        options = {"program": prefix / "bin/flopcheck", "under": NOBODY}
        assert Report(*BRIEF, "--backend", "vulkan", env=env, **options).statuses() == {"ok"}
        assert "matrix units in f16 and bf16" in run(options["program"], "--version")
