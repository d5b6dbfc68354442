"""Finds the edits that make earlier evidence stale, and when and where they were made."""

import re
from collections.abc import Sequence

from evident.evidence.proof.records import Operation, RecordedToolCall
from evident.evidence.proof.shell_commands import UNKNOWN_PATH

_PROSE = re.compile(
    r"(?<!requirements)(?<!CMakeLists)(?<!robots)\.(?:md|txt|rst|log|csv)$"
    r"|(?:^|/)(?i:readme|changelog|notes|license|todo)$"
)
_SOURCE = re.compile(r"(?:^|/)(?:content|pages|_?posts|src|site)/")
# Prose in these places is published on the site, but no test suite reads it.
_PUBLISHED = re.compile(r"(?:^|/)(?:docs?|blog|public|static|www)/|(?:^|/)_?index\.\w+$")
_SITE_FILE = re.compile(
    r"\.(?:x?html?|s?css|sass|less|[cm]?[jt]sx?|vue|svelte|astro|php|erb|liquid|njk|twig|hbs|ejs"
    r"|pug|j2|jinja2?|cshtml|mdx?|svg|png|jpe?g|webp|htaccess)\b|robots\.txt|sitemap"
    r"|(?:^|/)(?:content|pages|_?posts|_data|site|public|static|www|templates|themes?|layouts)/",
    re.IGNORECASE,
)
_BUILD_FOLDERS = ("dist", "build", "public", "out", "site", "_site", "www", "html", "docs")


def find_last_edit_time(calls: Sequence[RecordedToolCall]) -> str:
    """Returns when the site was last edited, or an empty string if it was not.

    `sed -i … && evident verify` edits before it verifies, so its edit is dated at its start.
    """
    edits = (call for call in calls if _list_changed_paths(call, for_site=True))
    return max((c.began if is_followed_by(c, "run") else c.ended for c in edits), default="")


def list_edited_site_files(calls: Sequence[RecordedToolCall], *, has_a_site: bool) -> list[str]:
    """Returns the edited files that belong to a site.

    If Evident has run on a site, any file may belong to it. Otherwise the path has to show that.
    """
    paths = (
        path
        for call in calls
        for path in _list_changed_paths(call, for_site=True)
        if has_a_site
        or is_site_file(call.target if path == UNKNOWN_PATH else path or call.arguments)
    )
    return list(dict.fromkeys(paths))


def is_site_file(path: str) -> bool:
    return bool(_SITE_FILE.search(path))


def is_stale(tests: RecordedToolCall, calls: Sequence[RecordedToolCall]) -> bool:
    """Tells whether code was edited after the tests ran."""
    return any(
        not is_followed_by(call, "tests") if call is tests else call.ended > tests.ended
        for call in calls
        if _list_changed_paths(call, for_site=False)
    )


def is_followed_by(edit: RecordedToolCall, operation: Operation) -> bool:
    """Tells whether the call edited a file and then did the operation."""
    return (
        "edit" in edit.operations and operation in edit.operations[edit.operations.index("edit") :]
    )


def are_edits_outside(folder: str, calls: Sequence[RecordedToolCall]) -> bool:
    """Tells whether there are edits and all of them are surely outside the folder.

    A relative path may be anywhere. A build folder such as `dist` is made from its parent, so edits
    in the parent count as inside.
    """
    parent, _, name = folder.rpartition("/")
    root = f"{parent if name in _BUILD_FOLDERS else folder}/"
    paths = [path for call in calls for path in _list_changed_paths(call, for_site=True)]
    return bool(paths) and all(p.startswith("/") and not f"{p}/".startswith(root) for p in paths)


def _list_changed_paths(call: RecordedToolCall, *, for_site: bool) -> list[str]:
    """Returns the paths that the call changed, apart from notes and logs.

    A file tool that failed wrote nothing, but a command that failed may have written something.
    """
    if "edit" not in call.operations or (
        call.succeeded is False and "command" not in call.operations
    ):
        return []
    return [
        path
        for path in call.written or (call.target,)
        if not _PROSE.search(path) or _SOURCE.search(path) or (for_site and _PUBLISHED.search(path))
    ]
