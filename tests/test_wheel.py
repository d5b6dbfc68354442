"""The wheel, installed outside the checkout. It borrows this environment's locked dependencies."""

import sysconfig
import venv
import zipfile

from evident.daemon.settings.paths import CODE
from tests.support.installation import User, build_wheel, try_installation


def test_the_wheel_holds_every_source_file_and_works_on_its_own(tmp_path):
    wheel, user = build_wheel(tmp_path), User(tmp_path / "home")
    packages = ("hermes_plugin", "mcp_server", "daemon", "actors", "sandbox", "evidence")
    files = (path for package in packages for path in (CODE / package).rglob("*") if path.is_file())
    source = {
        f"evident/{path.relative_to(CODE)}" for path in files if "__pycache__" not in path.parts
    }
    assert {
        name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name
    } == source | {"evident/__init__.py", "evident_axe/axe.min.js"}

    venv.create(own := user.home / "venv", symlinks=True)
    [installed] = own.glob("lib/*/site-packages")
    (installed / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    user.run(own / "bin" / "python", "-m", "installer", "--no-compile-bytecode", wheel)
    where = user.run(own / "bin" / "python", "-c", "import evident; print(evident.__file__)")
    assert where.startswith(str(installed))
    assert try_installation(user, own / "bin" / "evident") == {
        "answer": "Phone support costs $42 a month.",
        "status": "possible",
        "says_by_keyword": True,  # This user has no search models.
        "tools": 19,
        "over_mcp": "complete",
        "plugin_tools": 19,
        "plugin_runs": str(own / "bin" / "evident"),
    }
