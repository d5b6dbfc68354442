"""Writes checks as the text of a checks file."""

from collections.abc import Iterable, Sequence

import msgspec

from evident.daemon.checks_file.keys import TABLE_EXAMPLES
from evident.evidence.capture.actions import DEFAULT_LOCALE
from evident.evidence.verify.records import FileCheck


def to_toml(
    site: str, checks: Sequence[FileCheck], *, mobile: bool, locale: str = DEFAULT_LOCALE
) -> str:
    import tomlkit  # It is slow to import, and only this function needs it.

    def inline(pairs: Iterable[tuple[str, str]]) -> object:
        table = tomlkit.inline_table()
        table.update(pairs)
        return table

    entries = [
        {key: inline(value) if key in TABLE_EXAMPLES else value for key, value in check.items()}
        for check in msgspec.to_builtins(checks)
    ]
    setup = {"mobile": mobile, "locale": locale != DEFAULT_LOCALE and locale}
    given = {key: value for key, value in setup.items() if value}
    return tomlkit.dumps({"site": site, **given, "check": entries})
