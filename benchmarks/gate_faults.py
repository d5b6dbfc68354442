"""Whether the gate is right on small pages with known faults, each in `before` and `after`."""

import time
from pathlib import Path

from benchmarks.bench import Evident, Json, fresh_evident, parse_folder

_FAILS_NAMING = {
    "counter-same-line": "$39",
    "gray100-bg": "#f5f5f5 to #ffffff",
    "input-value": "undefined",
    "js-crash": "Cannot set properties of null",
    "href-broken": "/undefined",
    "hover-lost": "“Buy” can no longer be clicked",
    "canvas-bg": "$39",
}
_PASSES = ("ok-iframe", "ok-chat", "ok-analytics-post", "ok-clock")


def check_pages(evident: Evident, folder: Path) -> dict[str, bool]:
    def gate(side: str, name: str, *flags: str) -> Json:
        return evident("gate", str(folder / side / f"{name}.html"), "--baseline", name, *flags)

    def fails_naming(result: Json, *words: str) -> bool:
        return result["verdict"] == "FAIL" and all(
            w in " ".join(result["reasons"][:3]) for w in words
        )

    for name in (*_PASSES, *_FAILS_NAMING):
        gate("before", name)
    a_minute_later = time.monotonic() + 61
    right = {
        name: fails_naming(gate("after", name), words) for name, words in _FAILS_NAMING.items()
    }
    right["canvas-bg, only the price"] = len(gate("after", "canvas-bg")["regions"]) == 1
    right["canvas-bg, against itself"] = gate("before", "canvas-bg")["verdict"] == "PASS"
    evident("baselines", "approve", gate("before", "genid", "--checks", "a11y")["run_id"])
    right["genid"] = gate("after", "genid", "--checks", "a11y")["verdict"] == "PASS"
    on_phone = gate("after", "broken-on-phone", "--viewport", "390x844")
    right["broken-on-phone"] = fails_naming(on_phone, "Uncaught", "is broken", "sideways")
    time.sleep(max(0, a_minute_later - time.monotonic()))
    return right | {name: gate("after", name)["verdict"] == "PASS" for name in _PASSES}


def main() -> None:
    folder = parse_folder(__doc__, "`before` and `after`")
    with fresh_evident() as evident:
        right = check_pages(evident, folder)
    print(
        f"{sum(right.values())} of {len(right)} right.",
        *(name for name in right if not right[name]),
    )


if __name__ == "__main__":
    main()
