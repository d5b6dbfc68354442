"""The configurations that `evident install mcp` prints."""

import json
import shlex
import tomllib

from tests.support.product import Evident

SECRETS = {"ACME_KEY": "sk-model-secret", "STAGING_TOKEN": "header-secret"}
CONFIG = """model_key_env = "ACME_KEY"
[origin_headers."https://staging.example"]
Authorization = "STAGING_TOKEN"
"""


def test_every_client_gets_the_data_folder_and_the_names_of_secrets_but_no_value(tmp_path):
    (tmp_path / "config.toml").write_text(CONFIG)
    installed = Evident(tmp_path).json("install", "mcp", environment=SECRETS)
    assert not any(secret in json.dumps(installed) for secret in SECRETS.values())
    assert installed["secret_variables"] == list(SECRETS)
    plain = installed["server"]["env"]
    assert plain["EVIDENT_HOME"] == str(tmp_path)
    clients = {name.split(" (")[0]: text for name, text in installed["clients"].items()}

    assert f"EVIDENT_HOME={tmp_path}" in shlex.split(clients["Claude Code"])
    assert tomllib.loads(clients["Codex"])["mcp_servers"]["evident"] == installed["server"] | {
        "env_vars": [*SECRETS, "EVIDENT_OFFLINE"],
        "startup_timeout_sec": 60,
    }
    for client, table, references in (
        ("Claude Desktop", "mcpServers", []),
        ("Cursor", "mcpServers", ["${env:ACME_KEY}", "${env:STAGING_TOKEN}"]),
        ("Gemini CLI", "mcpServers", ["${ACME_KEY}", "${STAGING_TOKEN}"]),
        ("VS Code", "servers", ["${env:ACME_KEY}", "${env:STAGING_TOKEN}"]),
    ):
        environment = json.loads(clients[client])[table]["evident"]["env"]
        assert environment == plain | dict(zip(SECRETS, references, strict=False))


def test_the_default_data_folder_is_written_out_because_a_client_may_have_another(tmp_path):
    environment = {"EVIDENT_HOME": "", "HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path / "x")}
    installed = Evident(tmp_path).json("install", "mcp", environment=environment)
    assert installed["server"]["env"]["EVIDENT_HOME"].startswith(str(tmp_path))
