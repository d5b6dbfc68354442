"""Makes sure that a chat reply attaches Evident's report and no other file.

Hermes's gateway uploads the file that a MEDIA tag names, and any file whose path is outside
backticks. A reply quotes web pages and the user, so it could contain either by accident.
"""

import os
import re
from pathlib import Path

from .settings import get_data_folder

# This matches the start of a MEDIA tag, a Markdown image, a [[directive]] or an HTML image. The
# gateway removes the last three, which could join the text around them into a path.
_DIRECTIVE = re.compile(r"media(?=:)|!(?=\[)|\[(?=\[)|<(?=img)", re.IGNORECASE)
_PATH = re.compile(r"(?<![/:\w.])(?:~?/|[A-Za-z]:[/\\])[\w./\\-]*[\w-]")
_REPORT_PATH = re.compile(r"/.+/report[\w-]*\.html")


def make_media_tag(path: str) -> str:
    """Returns the line that makes the gateway attach this file."""
    return f'MEDIA:"{path}"' if " " in path else f"MEDIA:{path}"


def escape_attachments(text: str) -> str:
    """Returns the text in a form from which the gateway attaches nothing."""
    return "\n".join(map(_quote_paths, _DIRECTIVE.sub(r"\g<0> ", text).split("\n")))


def is_stored_report(line: str) -> bool:
    """Tells whether the whole line is the path of a report in this profile's data folder."""
    if not _REPORT_PATH.fullmatch(line):
        return False
    return Path(os.path.realpath(line)).is_relative_to(get_data_folder().resolve())


def _quote_paths(line: str) -> str:
    if not any("." in path for path in _PATH.findall(line)):
        return line
    # The line's own backticks would pair up with ours.
    return _PATH.sub(r"`\g<0>`", line.replace("`", "'"))
