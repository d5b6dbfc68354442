"""Holds the rules of the source's layout that import-linter cannot."""

import ast
from collections import Counter, defaultdict
from pathlib import Path

ROOT = Path(__file__).parent.parent
PACKAGES = sorted(link.name for link in (ROOT / "src/evident").iterdir() if link.is_symlink())
MODULES = [path for package in PACKAGES for path in (ROOT / package).rglob("*.py")]
MOST_MODULES = 20


def list_public_types(path):
    """Yields the module's classes and type aliases. A type variable is not a type."""
    for node in ast.parse(path.read_text(encoding="utf-8")).body:
        match node:
            case ast.Assign(value=ast.Call(func=ast.Name(id="TypeVar" | "ParamSpec"))):
                continue
            case ast.ClassDef(name=name) | ast.Assign(targets=[ast.Name(id=name)]):
                if name[0].isupper() and not name.isupper():
                    yield name


def test_no_public_type_name_is_defined_twice():
    definitions = defaultdict(list)
    for path in MODULES:
        for name in list_public_types(path):
            definitions[name].append(str(path.relative_to(ROOT)))
    assert definitions["Run"] == ["evidence/run.py"]
    assert {name: paths for name, paths in definitions.items() if len(paths) > 1} == {}


def test_no_folder_has_too_many_modules():
    counts = Counter(path.parent for path in MODULES if path.name != "__init__.py")
    assert [folder for folder, count in counts.items() if count > MOST_MODULES] == []


def test_the_package_map_names_every_package_of_the_first_two_levels():
    text = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    folders = {path.parent.relative_to(ROOT) for path in MODULES}
    names = [f"`{folder}/`" for folder in folders if len(folder.parts) <= 2]
    assert [name for name in names if name not in text] == []
