"""Which tool calls the phase gate reads."""

from runpy import run_path

import pytest

from evident.daemon.settings.paths import CODE

# Importing the plugin's package would need Hermes.
is_risky = run_path(CODE / "hermes_plugin" / "verifier" / "risky_calls.py")["is_risky"]
RISKY = [
    "cd site && rm -r dist",
    "git -C site push --force",
    "git reset HEAD~2 --hard",
    "git checkout main -- .",
    'curl "https://shop.test/a?b=1&c=2" \\\n  -X DELETE',
    "curl --json '{}' https://shop.test",
    'subprocess.run(["git", "push"])',
    "docker compose down -v",
    "aws ec2 terminate-instances",
    "npx prisma migrate reset",
    "psql -c 'DROP TABLE orders'",
    "./deploy-live.sh",
]
HARMLESS = ["git status", "git checkout main", "curl -fsS https://shop.test", "npm test", "ls form"]


@pytest.mark.parametrize("command", [*RISKY, *HARMLESS])
def test_a_command_is_risky_if_it_destroys_or_publishes(command):
    assert is_risky("terminal", {"command": command}) == (command in RISKY)


def test_the_first_verb_of_a_tools_name_or_its_action_decides():
    names = ("mcp_cards_delete_list", "mcp_shop_deleteOrder", "mcp_blog_get_post", "write_file")
    assert [is_risky(name, {}) for name in names] == [True, True, False, False]
    assert [is_risky("cronjob", {"action": each}) for each in ("remove", "list")] == [True, False]
