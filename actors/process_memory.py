"""Measures the memory that a process and its descendants use."""

from contextlib import suppress

import psutil


def measure_tree_memory(pid: int) -> int:
    """Returns bytes. Where the system can tell, a shared page is divided among its users (PSS)."""
    total = 0
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                total += _memory_of(process)
    return total


def _memory_of(process: psutil.Process) -> int:
    try:
        memory = process.memory_full_info()
    except psutil.AccessDenied:
        return process.memory_info().rss
    return int(getattr(memory, "pss", memory.uss))
