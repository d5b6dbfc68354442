"""What an earlier release stored opens whole. These archives are never made again."""

import json
import tarfile

import pytest

from evident.evidence import __version__
from tests.released.keep import FOLDER, SHOWN, shown

ARCHIVES = sorted(FOLDER.glob("*.tar.xz"))


def losses(then, now, at=""):
    """Where `now` lacks something of `then`. It may have more."""
    if isinstance(then, dict) and isinstance(now, dict):
        stored = then.keys() - {"how_to_review"}  # That is advice to an agent, and is not stored.
        return [lost for key in stored for lost in losses(then[key], now.get(key), f"{at}.{key}")]
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [lost for n, each in enumerate(then) for lost in losses(each, now[n], f"{at}[{n}]")]
    return [] if then == now else [at]


def test_this_release_has_an_archive():
    assert FOLDER / f"{__version__}.tar.xz" in ARCHIVES


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.name)
def test_a_released_data_folder_shows_all_that_it_did_and_every_run_renders(fresh, archive):
    with tarfile.open(archive) as packed:
        packed.extraction_filter = getattr(tarfile, "data_filter", None)  # It is new in 3.11.4.
        packed.extractall(fresh.home)
    then = json.loads((fresh.home / SHOWN).read_text())
    assert losses(then, shown(fresh)) == []
    assert {run["kind"] for run in then["runs"]["runs"]} >= {
        "scan",
        "verify",
        "gate",
        "check",
        "browse",
        "observe",
    }
    for run in then["runs"]["runs"]:
        for format in ("html", "md", "csv"):
            assert fresh.call("export", {"run_id": run["run_id"], "format": format})["content"]
    assert fresh.json("doctor")["state"] == "complete"
    approval = {"action": "approve", "name": "blog", "confirm": True}
    assert fresh.call("evident_baselines", approval)["newly_accepted"] == []
    assert len(fresh.call("evident_baselines", {"action": "list"})["baselines"]) == 1
