"""Making sure that a reply attaches Evident's report and no other file.

Hermes's gateway uploads the file after a MEDIA tag, and any file whose path stands outside
backticks. A reply quotes pages and the chat's own words, so it must do neither by accident.
"""

import os
import re
from pathlib import Path

from hermes_constants import get_hermes_home

from . import bridge

# The gateway removes the last three, which could join the text around them into a path.
_DIRECTIVE = re.compile(r"media(?=:)|!(?=\[)|\[(?=\[)|<(?=img)", re.IGNORECASE)
_PATH = re.compile(r"(?<![/:\w.])(?:~?/|[A-Za-z]:[/\\])[\w./\\-]*[\w-]")
_REPORT_LINE = re.compile(r"(?:Report  )?(/.+/report[\w-]*\.html)")


def without_attachments(text: str) -> str:
    return "\n".join(map(_with_paths_quoted, _DIRECTIVE.sub(r"\g<0> ", text).split("\n")))


def report_in(line: str) -> str | None:
    """Returns the path that a line gives, if it is one of this profile's stored reports."""
    data = (Path(get_hermes_home()) / "plugin-data" / bridge.NAME).resolve()
    found = _REPORT_LINE.fullmatch(line)
    return found[1] if found and Path(os.path.realpath(found[1])).is_relative_to(data) else None


def _with_paths_quoted(line: str) -> str:
    if not any("." in path for path in _PATH.findall(line)):
        return line
    # The line's own backticks would pair up with ours.
    return _PATH.sub(r"`\g<0>`", line.replace("`", "'"))
