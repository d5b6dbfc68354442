"""A profile of real Hermes, in its own environment."""

import json
import subprocess
import time

from tests.support.product import HERMES, Evident

CONFIG = """# My notes
model: {provider: custom, base_url: "MODEL", api_key: x, default: scripted, context_length: 128000, supports_vision: true}
security:
  tirith_enabled: false
  allow_lazy_installs: false
  website_blocklist: {enabled: true, domains: ["https://www.Barred.localhost/"]}
model_catalog: {enabled: false}
agent: {environment_probe: false}
auxiliary: {title_generation: {enabled: false}}
"""
# Loads the plugin as Hermes does, then evaluates an expression against what it registered.
PROBE = """
import json, sys, threading, time
from hermes_cli import plugins
from tools.interrupt import set_interrupt
from tools.registry import registry
sections = {}  # later releases of Hermes offer these, and this one does not
plugins.PluginContext.register_system_prompt_section = lambda _, name, text: sections.update({name: text})
plugins.discover_plugins()
manager = plugins.get_plugin_manager()
slash = plugins.get_plugin_command_handler("evident")
def interrupt_when(path):
    def watch():
        while not __import__("os").path.exists(path): time.sleep(0.05)
        set_interrupt(True, threading.main_thread().ident)
    threading.Thread(target=watch, daemon=True).start()
print(json.dumps(eval(sys.argv[1])))
"""


class Profile:
    def __init__(self, root, name, model_url):
        self.name, self.home = name, root / "profiles" / name
        self.home.mkdir(parents=True)
        (self.home / "config.yaml").write_text(CONFIG.replace("MODEL", model_url))
        # Fresh copies of these keep Hermes from asking the network for them.
        (self.home / ".update_check").write_text(
            json.dumps({"ts": time.time(), "behind": 0, "rev": None, "ver": "0.19.0"})
        )
        (self.home / "models_dev_cache.json").write_text('{"none": {"models": {}}}')
        (self.home / ".no-bundled-skills").touch()
        self.plugin = self.home / "plugins" / "evident-evidence"
        self.daemon = Evident(self.home / "plugin-data" / "evident-evidence")
        self.environment = {
            "PATH": "/usr/bin:/bin",
            "HOME": str(root),
            "HERMES_HOME": str(self.home),
            "EVIDENT_OFFLINE": "1",
            "EVIDENT_LOCAL_MODELS": "false",  # Each profile would load them, and none tests them.
        }

    def evident(self, *words):
        return self.daemon.json(
            "--profile",
            self.name,
            *words,
            environment={"HERMES_HOME": str(self.home.parent.parent), "EVIDENT_HOME": "/nowhere"},
        )

    def run(self, program, *words, cwd=None):
        return subprocess.run(
            [HERMES / program, *words],
            env=self.environment,
            cwd=cwd or self.home,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=240,
        )

    def probe(self, expression):
        done = self.run("python", "-P", "-c", PROBE, expression)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout.splitlines()[-1])
