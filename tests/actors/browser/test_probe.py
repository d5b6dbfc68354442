"""The probe modules are joined into one script, in which they share one scope."""

import re
from collections import Counter
from pathlib import Path

from evident.actors.browser import probe

DECLARATION = re.compile(r"^(?:export )?(?:async )?(?:function\*?|const|let|class) (\w+)", re.M)


def test_no_two_modules_declare_the_same_top_level_name():
    names = Counter(DECLARATION.findall(probe.bundle_probes()))
    assert [name for name, times in names.items() if times > 1] == []


def test_every_module_is_in_the_script_unless_it_stands_alone():
    folder = Path(probe.__file__).with_name("probes")
    modules = [path for path in folder.rglob("*.js") if path.parent.name != "standalone"]
    declared = {name for path in modules for name in DECLARATION.findall(path.read_text())}
    assert "readText" in declared
    assert declared == set(DECLARATION.findall(probe.bundle_probes()))
