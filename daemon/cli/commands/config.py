"""Commands that read and change the settings."""

import os
import re
from pathlib import Path
from typing import Any

import click
import msgspec

from evident.daemon.cli import chat_permissions
from evident.daemon.cli.inputs.paths import resolve_path
from evident.daemon.cli.inputs.target import parse_path
from evident.daemon.cli.output import terminal
from evident.daemon.cli.output.terminal import print_line, print_notice, print_table, report_result
from evident.daemon.cli.reply import make_reply
from evident.daemon.results.cli_only import SettingChanged, SettingsShown
from evident.daemon.settings import chat_folders, paths
from evident.daemon.settings.load import edit_setting, get_settings_file, load_layers, load_settings
from evident.daemon.settings.parse import parse_setting_name, parse_value
from evident.daemon.settings.schema import FIELDS, SECRET_SETTINGS, Settings
from evident.evidence.errors import Unavailable
from evident.sandbox.addresses import is_loopback, parse_ip, why_not_public
from evident.sandbox.urls import requested_url


@chat_permissions.allows()
@click.group(invoke_without_command=True)
@terminal.common_options
@click.pass_context
def config(context: click.Context) -> int | None:
    """Show each setting and where its value comes from, or change one."""
    if context.invoked_subcommand:
        return None
    layers = load_layers(paths.data_folder(), os.environ)
    values = msgspec.to_builtins(Settings(**load_settings(paths.data_folder(), os.environ)))
    shown = SettingsShown(
        path=str(get_settings_file(paths.data_folder())),
        settings={name: _mask_secret(name, value) for name, value in values.items()},
        sources={name: source for source, layer in layers.items() for name in layer},
    )
    return report_result(make_reply(shown), _show_settings)


def _show_settings(result: SettingsShown) -> None:
    rows = [
        [name, result.sources.get(name, "default"), _format_value(value)]
        for name, value in result.settings.items()
    ]
    print_table([["SETTING", "FROM", "VALUE"], *rows])
    print_line(f"\nFile: {result.path}")


@config.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("name")
@click.argument("value")
@terminal.common_options
def set_value(name: str, value: str) -> int:
    """Change a setting. Separate the items of a list with commas."""
    name = parse_setting_name(name)
    parsed = parse_value(name, value)
    if name == "brand_logo" and parsed:  # Later commands may run in other folders.
        parsed = os.path.abspath(resolve_path(parsed))
    return _report_change(name, edit_setting(paths.data_folder(), name, lambda _: parsed))


@config.command()
@click.argument("name")
@terminal.common_options
def unset(name: str) -> int:
    """Remove a setting, even a misspelt one."""
    key = name.lower().replace("-", "_")

    def remove(stored: Any) -> None:
        if stored is None:
            parse_setting_name(name)  # This refuses a name that is not a setting either.

    edit_setting(paths.data_folder(), key, remove)
    return _report_change(key, getattr(Settings(), key) if key in FIELDS else None)


@chat_permissions.allows("target", "revoke")
@click.command()
@click.argument("target", metavar="ORIGIN|FOLDER")
@click.option("--revoke", is_flag=True, help="Withdraw the authorization.")
@terminal.common_options
def authorize(target: str, revoke: bool) -> int:
    """Let tools read an origin, or let a Hermes chat read and write in a folder.

    An origin is a public HTTPS site, or a local one with its port.
    """
    # A name such as example.com is an origin, even if a folder has the same name.
    if (folder := parse_path(target, bare_names=not re.search("[.:]", target))) is None:
        name = _choose_origin_setting(target)
    else:
        name, target = "authorized_folders", _resolve_folder_to_authorize(folder, revoke=revoke)
    [granted] = parse_value(name, [target])

    def change(stored: Any) -> list[str]:
        grants = parse_value(name, stored or ())
        if revoke and granted not in grants:
            raise Unavailable(
                "not_granted",
                f"{granted} is not granted, so nothing was revoked; {name} has "
                f"{_format_value(grants)}.",
            )
        others = [kept for kept in grants if kept != granted]
        return others if revoke else [*others, granted]

    return _report_change(name, edit_setting(paths.data_folder(), name, change))


def _choose_origin_setting(origin: str) -> str:
    url = requested_url(origin)
    if is_loopback(url.host):
        return "local_origins"
    if parse_ip(url.host) and (reason := why_not_public(url.host)):
        raise Unavailable(
            "address_not_public",
            f"{url.host} is {reason}, which cannot be granted; serve it on localhost.",
        )
    return "authorized_origins"


def _resolve_folder_to_authorize(path: Path, *, revoke: bool) -> str:
    if chat_permissions.is_chat():
        raise chat_permissions.terminal_only_error("`evident authorize FOLDER`")
    folder = os.path.realpath(resolve_path(path))
    if not (revoke or os.path.isdir(folder)):
        raise Unavailable("bad_target", f"{folder} is not a folder; check the path.")
    if not revoke and chat_folders.exposes_settings(folder):
        raise Unavailable(
            "bad_target",
            f"{folder} holds Evident's own settings, data or code, which a chat must not change; "
            "authorize a folder that holds only sites and reports.",
        )
    return folder


def _report_change(name: str, value: Any) -> int:
    shown = _mask_secret(name, value)
    if (variable := f"EVIDENT_{name.upper()}") in os.environ:
        print_notice(f"{variable} is set, and overrides the file.")
    reply = make_reply(SettingChanged(name=name, value=shown))
    return report_result(reply, lambda _: print_line(f"{name} = {_format_value(shown)}"))


def _mask_secret(name: str, value: Any) -> Any:
    """Hides the user name, path and query of a browser's endpoint, which may hold a key."""
    if name not in SECRET_SETTINGS or not value:
        return value
    scheme, _, rest = value.partition("://")
    return f"{scheme}://{rest.partition('?')[0].partition('/')[0].rpartition('@')[2]}/…"


def _format_value(value: Any) -> str:
    if isinstance(value, dict):
        value = [
            f"{origin} {h}={v}" for origin, headers in value.items() for h, v in headers.items()
        ]
    if isinstance(value, list | tuple):
        value = ", ".join(value)
    if isinstance(value, bool):
        return str(value).lower()
    return "(none)" if value in ("", None) else str(value)
