"""Vulkan drivers and layers for a test, registered in a folder that stands for /usr/share."""

import json
import shutil
from pathlib import Path

import pytest
from harness import BUILD, PACKAGES, need, need_path

SYSTEM = Path("/usr/share/vulkan")
LAVAPIPES = {"debian": SYSTEM, "conda-forge": PACKAGES / "lavapipe/share/vulkan"}
TEST_LAYER = "VK_LAYER_FLOPCHECK_test"


def lavapipe_manifest(release="debian"):
    return need(sorted(LAVAPIPES[release].glob("icd.d/lvp_icd*.json")), "lavapipe")[-1]


class Vulkan:
    """`env` is the environment in which exactly what has been added is registered."""

    def __init__(self, folder):
        need_path(BUILD / "lib/flopcheck/flopcheck-vulkan.so")
        self.folder = folder / "share/vulkan"
        self.env = {"XDG_DATA_DIRS": str(folder / "share")}

    def path(self, name):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        return self.folder / name

    def lavapipe(self, release="debian"):
        shutil.copy(lavapipe_manifest(release), self.path("icd.d/lvp_icd.json"))
        return self

    def all_of_mesa(self):
        shutil.copytree(need_path(SYSTEM), self.folder, ignore=shutil.ignore_patterns("registry"))
        return self

    def driver(self, name, library):
        about = {"library_path": str(library), "api_version": "1.3.0"}
        manifest = {"file_format_version": "1.0.0", "ICD": about}
        self.path(f"icd.d/{name}.json").write_text(json.dumps(manifest))
        return self

    def layer(self, does, implicit=False):
        """See vulkan_layer.cpp."""
        about = {
            "name": TEST_LAYER,
            "type": "GLOBAL",
            "library_path": str(need_path(BUILD / "fakes/libvulkan_layer.so")),
            "api_version": "1.4.0",
            "implementation_version": "1",
            "description": "For flopcheck's tests",
        }
        if implicit:
            about["disable_environment"] = {"NO_TEST_LAYER": "1"}
        else:
            self.env["VK_INSTANCE_LAYERS"] = TEST_LAYER
        manifest = self.path(f"{'implicit' if implicit else 'explicit'}_layer.d/test.json")
        manifest.write_text(json.dumps({"file_format_version": "1.1.2", "layer": about}))
        self.env["LAYER_DOES"] = does
        return self

    def system_layer(self, name):
        shutil.copy(need_path(SYSTEM / name), self.path(name))
        return self


@pytest.fixture
def vulkan(tmp_path):
    return Vulkan(tmp_path)
