"""An endpoint that saves each request and waits for a reply file, so that anyone can be the model.

For request N it writes `N-request.md`, with any pictures beside it, and answers with `N-reply.txt`.
"""

import argparse
import base64
import io
import itertools
import json
import re
import string
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image

from benchmarks.bench import (
    Evident,
    Json,
    fresh_evident,
    model_endpoint,
    serving,
)

_WAIT_SECONDS = 1800
_RULE_FINDINGS = re.compile(r'(?<="rule_findings":\[).*(?=\],"controls_not_opened")')


class Relay:
    def __init__(self, folder: Path, *, hide_rules: bool) -> None:
        self._hide_rules = hide_rules
        folder.mkdir(parents=True)
        self._folder = folder
        self._numbers = itertools.count()

    def __call__(self, request: Json) -> str:
        stem = self._folder / f"{next(self._numbers):02}"
        parts = [self._part(stem, n, part) for n, part in enumerate(_parts(request))]
        Path(f"{stem}-request.md").write_text("\n\n".join(parts), encoding="utf-8")
        print(f"Waiting for {stem}-reply.txt", flush=True)
        reply, last = Path(f"{stem}-reply.txt"), ""
        # It is whole once it has stopped growing.
        while not last or last != reply.read_text(encoding="utf-8"):
            last = reply.read_text(encoding="utf-8") if reply.exists() else ""
            time.sleep(0.3)
        return last

    def _part(self, stem: Path, number: int, part: Json) -> str:
        if part["type"] == "text":
            text = _RULE_FINDINGS.sub("", part["text"]) if self._hide_rules else str(part["text"])
            # Line breaks between JSON values mean nothing, and let a pager show it.
            return text.replace("],[", "],\n[").replace("},{", "},\n{")
        picture = Path(f"{stem}-picture-{string.ascii_lowercase[number]}.png")
        sent = base64.b64decode(part["image_url"]["url"].partition(",")[2])
        Image.open(io.BytesIO(sent)).save(picture)
        return f"Attached: {picture.name}"


@contextmanager
def relayed_evident(folder: Path, *, hide_rules: bool = False) -> Iterator[Evident]:
    with (
        model_endpoint(Relay(folder, hide_rules=hide_rules)) as url,
        fresh_evident(model_url=url, model="relay", model_seconds=_WAIT_SECONDS) as evident,
    ):
        yield evident


def _parts(request: Json) -> list[Json]:
    parts: list[Json] = []
    for message in request["messages"]:
        content = message["content"]
        parts.append({"type": "text", "text": f"# {message['role']}"})
        parts += [{"type": "text", "text": content}] if isinstance(content, str) else content
    return parts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path, help="the folder of a site")
    parser.add_argument("folder", type=Path, help="a new folder, for requests, replies and results")
    parser.add_argument(
        "--hide-rules", action="store_true", help="see what the model finds unaided"
    )
    options, for_scan = parser.parse_known_args()
    with (
        serving(options.site) as origin,
        relayed_evident(options.folder, hide_rules=options.hide_rules) as evident,
    ):
        record = evident.scan(origin, "--seconds", "900", *for_scan)
        (options.folder / "report.html").write_bytes(Path(record["report_path"]).read_bytes())
    (options.folder / "record.json").write_text(json.dumps(record))
    print(record["state"], record.get("detail", ""), record.get("headline", ""), sep="\n")
    for finding in record["findings"]:
        print(f"{finding['author']:6}{finding['kind']:11}{finding['title']}")


if __name__ == "__main__":
    main()
