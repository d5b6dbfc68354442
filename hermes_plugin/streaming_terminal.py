"""Shows what proof changed in a reply, in a terminal that has already printed the reply.

Hermes's terminal streams the model's own words, and never prints the text that replaces them.
"""

import sys
import threading

from hermes_cli.config import read_raw_config

_QUIET_FLAGS = {"-Q", "--quiet", "-z", "--oneshot"}  # With these it prints only the final text.
_DELAY_SECONDS = 0.3  # The terminal prints a reply's last line after the turn's last hook.


def is_streaming_terminal(platform: str) -> bool:
    is_on = (read_raw_config().get("display") or {}).get("streaming", True)
    return platform == "cli" and bool(is_on) and _QUIET_FLAGS.isdisjoint(sys.argv)


def describe_change(streamed: str, final: str) -> str:
    """Returns what the user has not yet seen, without any character that controls a terminal."""
    if final.startswith(streamed.rstrip()):
        unseen = final.removeprefix(streamed.rstrip()).strip()
    else:
        unseen = f"Evident replaced the reply above with this:\n\n{final}"
    return "".join(letter for letter in unseen if letter == "\n" or letter.isprintable())


def print_after_reply(text: str) -> None:
    timer = threading.Timer(_DELAY_SECONDS, lambda: print(f"\n{text}", flush=True))
    timer.daemon = False  # A single query exits as soon as its reply is printed.
    timer.start()
