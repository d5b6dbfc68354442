"""How much of real business sites a default scan sees: its degraded steps and its blank ones."""

import argparse
from collections import Counter
from pathlib import Path

from PIL import Image

from benchmarks.bench import Json, fresh_evident

_BLANK_SHARE = 0.995  # A picture is blank if this much of it is one shade.


def list_lasting_causes(step: Json) -> list[str]:
    """Returns why the step is degraded, leaving out what is refused only because of `offline`.

    A frame would need its origin granted online too. A reason that names no request is put down to
    `offline` if one of the page's scripts was refused for that.
    """
    gaps = step["gaps"]
    lasting = [
        f"{gap['kind']} ({gap['code']})"
        for gap in gaps
        if gap["code"] != "offline" or gap["kind"] == "frame"
    ]
    lacks_script = any((gap["kind"], gap["code"]) == ("script", "offline") for gap in gaps)
    others = step["degraded"][: max(0, len(step["degraded"]) - len(gaps))]
    return lasting + ([] if lacks_script else others)


def is_silently_blank(step: Json) -> bool:
    if step["fault"] or step["degraded"] or any("blank" in note for note in step["notes"]):
        return False
    shades = [Image.open(image["path"]).convert("L").histogram() for image in step["images"]]
    return all(max(counts) >= _BLANK_SHARE * sum(counts) for counts in shades)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder with one unpacked site in each folder")
    totals, causes = Counter[str](), Counter[str]()
    with fresh_evident() as evident:
        for site in sorted(parser.parse_args().folder.iterdir()):
            steps = evident.scan(str(site))["steps"]
            counts = Counter(
                steps=len(steps),
                degraded=sum(bool(step["degraded"]) for step in steps),
                also_online=sum(bool(list_lasting_causes(step)) for step in steps),
                silently_blank=sum(map(is_silently_blank, steps)),
            )
            causes.update(cause for step in steps for cause in list_lasting_causes(step))
            totals.update(counts)
            print(f"{site.name:14} {dict(counts)}", flush=True)
    print(f"{'All':14} {dict(totals)}\nCauses that would hold online: {dict(causes)}")


if __name__ == "__main__":
    main()
