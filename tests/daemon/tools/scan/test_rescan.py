"""What a second scan does not store again."""

from pathlib import Path

from tests.support.web import page


def test_an_unchanged_picture_is_stored_once_and_outlives_the_run_that_took_it(evident, serve):
    site = serve(page("<h1>Acme</h1><p>We make anvils.</p>"))
    first, second = (evident.scan(site.url(), context=False) for _ in range(2))
    old, new = (Path(run["steps"][0]["images"][0]["path"]) for run in (first, second))
    assert old != new and old.samefile(new)
    evident.json("delete", first["run_id"])
    assert (old.exists(), evident.record(second)["state"]) == (False, "complete")
    assert new.read_bytes().startswith(b"\x89PNG")
