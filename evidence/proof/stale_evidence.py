"""Which of a session's edits make earlier evidence stale, and when and where they were made."""

import re
from collections.abc import Sequence

from evident.evidence.proof.records import Deed, RecordedToolCall
from evident.evidence.proof.shell_commands import SOMEWHERE

_PROSE = re.compile(
    r"(?<!requirements)(?<!CMakeLists)(?<!robots)\.(?:md|txt|rst|log|csv)$"
    r"|(?:^|/)(?i:readme|changelog|notes|license|todo)$"
)
_SOURCE = re.compile(r"(?:^|/)(?:content|pages|_?posts|src|site)/")
# These are served, and no test suite reads them.
_PUBLISHED = re.compile(r"(?:^|/)(?:docs?|blog|public|static|www)/|(?:^|/)_?index\.\w+$")
_OF_A_SITE = re.compile(
    r"\.(?:x?html?|s?css|sass|less|[cm]?[jt]sx?|vue|svelte|astro|php|erb|liquid|njk|twig|hbs|ejs"
    r"|pug|j2|jinja2?|cshtml|mdx?|svg|png|jpe?g|webp|htaccess)\b|robots\.txt|sitemap"
    r"|(?:^|/)(?:content|pages|_?posts|_data|site|public|static|www|templates|themes?|layouts)/",
    re.IGNORECASE,
)
_BUILT = ("dist", "build", "public", "out", "site", "_site", "www", "html", "docs")


def last_edit(calls: Sequence[RecordedToolCall]) -> str:
    """When the site was last changed, or nothing. `sed -i … && evident verify` edits first."""
    edits = (call for call in calls if _changed(call, of_a_site=True))
    return max((c.began if is_followed_by(c, "run") else c.ended for c in edits), default="")


def site_files_edited(calls: Sequence[RecordedToolCall], *, has_a_site: bool) -> list[str]:
    """Any file may be part of a site that Evident has run on. Otherwise its name must say so."""
    paths = (
        path
        for call in calls
        for path in _changed(call, of_a_site=True)
        if has_a_site or is_of_a_site(call.target if path == SOMEWHERE else path or call.arguments)
    )
    return list(dict.fromkeys(paths))


def is_of_a_site(path: str) -> bool:
    return bool(_OF_A_SITE.search(path))


def is_stale(tests: RecordedToolCall, calls: Sequence[RecordedToolCall]) -> bool:
    return any(
        not is_followed_by(call, "tests") if call is tests else call.ended > tests.ended
        for call in calls
        if _changed(call, of_a_site=False)
    )


def is_followed_by(edit: RecordedToolCall, deed: Deed) -> bool:
    return "edit" in edit.deeds and deed in edit.deeds[edit.deeds.index("edit") :]


def were_all_outside(folder: str, calls: Sequence[RecordedToolCall]) -> bool:
    """A relative path may be anywhere, and a built site comes from the folder above it."""
    parent, _, name = folder.rpartition("/")
    root = f"{parent if name in _BUILT else folder}/"
    paths = [path for call in calls for path in _changed(call, of_a_site=True)]
    return bool(paths) and all(p.startswith("/") and not f"{p}/".startswith(root) for p in paths)


def _changed(call: RecordedToolCall, *, of_a_site: bool) -> list[str]:
    """A file tool that fails writes nothing. A command may have got halfway."""
    if "edit" not in call.deeds or (call.succeeded is False and "command" not in call.deeds):
        return []
    return [
        path
        for path in call.written or (call.target,)
        if not _PROSE.search(path)
        or _SOURCE.search(path)
        or (of_a_site and _PUBLISHED.search(path))
    ]
