"""Checks that Evident works once installed: by pip and by uv, from a wheel and from a git URL.

Each installation scans once with no search models, downloads them, and scans again.
Run as root, it does all of that as `nobody`. It needs uv, and a Python that this user can reach.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

from benchmarks.bench import ROOT
from tests.support.installation import User, build_wheel, change_owner, try_installation


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default="/usr/bin/python3")
    python = parser.parse_args().python
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch)).chmod(0o755)
        name = "nobody" if os.geteuid() == 0 else ""
        uv = shutil.copy(shutil.which("uv") or sys.exit("Install uv first."), folder)
        subprocess.run(["git", "clone", "-q", "--no-local", ROOT, folder / "clone"], check=True)
        change_owner(folder / "clone", name)  # Git trusts no other user's repository.
        sources = {"wheel": str(build_wheel(folder)), "git": f"git+{(folder / 'clone').as_uri()}"}
        for installer, source in product(("pip", "uv"), sources):
            user = User(folder / f"{installer}-{source}", name)
            if installer == "pip":
                user.run(python, "-m", "venv", ".local")
                user.run(".local/bin/pip", "install", "-q", sources[source])
            else:
                user.run(uv, "tool", "install", "-q", "--python", python, sources[source])
            evident = user.home / ".local/bin/evident"
            print(installer, source, "with no models:", try_installation(user, evident), flush=True)
            user.run(evident, "doctor", "--install-models")
            print(installer, source, "with models:", try_installation(user, evident), flush=True)


if __name__ == "__main__":
    main()
