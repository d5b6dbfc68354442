"""The view of what the agent may do, what its tools touched, and what runs by itself."""

from ..tool_calls import read_tool_history
from ..view import PERIOD, ProfileView, build_sections, read_once
from .hosts import build_hosts
from .jobs import build_jobs
from .plugins import build_plugins
from .posture import build_posture
from .sensitive_files import build_sensitive_files


def build_exposure_view() -> ProfileView:
    get_history = read_once(read_tool_history)
    sections = build_sections(
        {
            "Posture": build_posture,
            "Sensitive files": lambda title: build_sensitive_files(title, get_history()),
            "Hosts": lambda title: build_hosts(title, get_history()),
            "Scheduled jobs": build_jobs,
            "Plugins and MCP servers": build_plugins,
        }
    )
    note = (
        f"Files and hosts are those that tool calls named in {PERIOD}, even if a call was refused. "
        "What a program then did by itself is not recorded."
    )
    return ProfileView(note, sections)
