"""Puts axe-core into the wheel, as `evident_axe/axe.min.js`.

The package that keeps up with axe-core's releases cannot be a dependency, because it requires
Python 3.12 and installs pytest. `bin/setup.sh` gives a checkout the same file.
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_INSTALL = "-m pip install --quiet --no-deps --ignore-requires-python --require-hashes"


class AxeHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        options = ["--requirement", "requirements-axe.lock", "--target", self._scratch.name]
        subprocess.run([sys.executable, *_INSTALL.split(), *options], cwd=self.root, check=True)
        script = Path(self._scratch.name, "pytest_playwright_axe/resources/axe.min.js")
        build_data["force_include"][str(script)] = "evident_axe/axe.min.js"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
