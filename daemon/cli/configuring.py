"""Commands that read and change the settings."""

import os
from typing import Any

import click
import msgspec

from daemon import config as sources
from daemon import home
from daemon.cli import output
from daemon.setting_values import parse_value, setting_name
from daemon.settings import FIELDS, SECRET_SETTINGS, Settings
from evidence.problem import Unavailable
from sandbox.addresses import is_loopback, literal, why_not_public
from sandbox.urls import requested_url


@click.group(invoke_without_command=True)
@output.common_options
@click.pass_context
def config(context: click.Context) -> int | None:
    """Show each setting and where its value comes from, or change one."""
    if context.invoked_subcommand:
        return None
    layers = sources.layers(home.data_folder(), os.environ)
    values = msgspec.to_builtins(Settings(**sources.load(home.data_folder(), os.environ)))
    result = {
        "state": "complete",
        "path": str(sources.source(home.data_folder())),
        "settings": {name: _masked(name, value) for name, value in values.items()},
        "sources": {name: source for source, layer in layers.items() for name in layer},
    }

    def show(result: output.Json) -> None:
        rows = [
            [n, result["sources"].get(n, "default"), _written(v)]
            for n, v in result["settings"].items()
        ]
        output.table([["SETTING", "FROM", "VALUE"], *rows])
        output.line(f"\nFile: {result['path']}")

    return output.finish(result, show)


@config.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("name")
@click.argument("value")
@output.common_options
def set_value(name: str, value: str) -> int:
    """Write a setting down. Separate the items of a list with commas."""
    name = setting_name(name)
    parsed = parse_value(name, value)
    if name == "brand_logo" and parsed:  # later commands are run from other folders
        parsed = os.path.abspath(os.path.expanduser(parsed))
    return _changed(name, sources.edit(home.data_folder(), name, lambda _: parsed))


@config.command()
@click.argument("name")
@output.common_options
def unset(name: str) -> int:
    """Remove a setting, even a misspelt one."""
    key = name.lower().replace("-", "_")

    def remove(written: Any) -> None:
        if written is None:
            setting_name(name)

    sources.edit(home.data_folder(), key, remove)
    return _changed(key, getattr(Settings(), key) if key in FIELDS else None)


@click.command()
@click.argument("origin")
@click.option("--revoke", is_flag=True, help="Take the grant back.")
@output.common_options
def authorize(origin: str, revoke: bool) -> int:
    """Let tools read an origin: a public HTTPS site, or a local one with its port."""
    url = requested_url(origin)
    name = "local_origins" if is_loopback(url.host) else "authorized_origins"
    if name != "local_origins" and literal(url.host) and (reason := why_not_public(url.host)):
        raise Unavailable(
            "address_not_public",
            f"{url.host} is {reason}, which no grant opens; serve it on localhost.",
        )
    [granted] = parse_value(name, [origin])

    def change(written: Any) -> list[str]:
        origins = parse_value(name, written or ())
        if revoke and granted not in origins:
            raise Unavailable(
                "not_granted",
                f"{granted} is not granted, so nothing was revoked; {name} has "
                f"{_written(origins)}.",
            )
        others = [kept for kept in origins if kept != granted]
        return others if revoke else [*others, granted]

    return _changed(name, sources.edit(home.data_folder(), name, change))


def _changed(name: str, value: Any) -> int:
    shown = _masked(name, value)
    if (variable := f"EVIDENT_{name.upper()}") in os.environ:
        output.line(f"evident: {variable} is set, and overrides the file.", err=True)
    result = {"state": "complete", "name": name, "value": shown}
    return output.finish(result, lambda _: output.line(f"{name} = {_written(shown)}"))


def _masked(name: str, value: Any) -> Any:
    """A browser's endpoint may hold a key in its user name, path or query."""
    if name not in SECRET_SETTINGS or not value:
        return value
    scheme, _, rest = value.partition("://")
    return f"{scheme}://{rest.partition('?')[0].partition('/')[0].rpartition('@')[2]}/…"


def _written(value: Any) -> str:
    if isinstance(value, dict):
        value = [
            f"{origin} {h}={v}" for origin, headers in value.items() for h, v in headers.items()
        ]
    if isinstance(value, list | tuple):
        value = ", ".join(value)
    if isinstance(value, bool):
        return str(value).lower()
    return "(none)" if value in ("", None) else str(value)
