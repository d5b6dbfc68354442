"""Gives the dashboard Evident's routes.

Hermes loads this file outside any package, where relative imports fail. It therefore makes the
plugin's folder importable under a name of its own, without running the code that chats use.
"""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path

_PACKAGE = "evident_dashboard_plugin"

_spec = ModuleSpec(_PACKAGE, loader=None, is_package=True)
_spec.submodule_search_locations = [str(Path(__file__).parents[1])]
sys.modules[_PACKAGE] = module_from_spec(_spec)

router = import_module(f"{_PACKAGE}.dashboard.routes").router
