"""The renderer's reading of pictures from run folders."""

import pytest

from evident.actors.renderer.stored_pictures import (
    read_earlier_pictures,
    read_pictures,
    read_report_pictures,
)
from evident.actors.store.paths import run_dir
from evident.actors.store.run_folder import run_folder
from evident.evidence.capture.step import Image
from evident.evidence.errors import Problem
from evident.evidence.run import Run
from tests.support.runs import plan
from tests.support.steps import step

NAME = "step-000-0.png"
RUN = Run(plan=plan(), steps=(step("/", "Hello", images=(Image(NAME, 1, 1, "page", 0),)),))


@pytest.fixture
def picture(tmp_path):
    path = run_dir(tmp_path, RUN.plan.run_id)
    path.mkdir(parents=True)
    with run_folder(path) as folder:
        folder.write({NAME: b"pixels"})
    return path / NAME


def replace_with_symlink(path):
    path.symlink_to(path.rename(path.with_name("copy.png")))


def replace_with_folder(path):
    path.unlink()
    path.mkdir()


def test_intact_pictures_are_read(tmp_path, picture):
    assert read_report_pictures(tmp_path, RUN) == {NAME: b"pixels"}
    assert read_earlier_pictures(tmp_path, RUN, [0]) == {NAME: b"pixels"}


@pytest.mark.parametrize(
    ("damage", "code"),
    [
        (lambda path: path.unlink(), "run_damaged"),
        (lambda path: path.write_bytes(b"other pixels"), "run_damaged"),
        (replace_with_symlink, "run_damaged"),
        (replace_with_folder, "storage_failed"),
        (lambda path: path.parent.rename(path.parent.with_name("moved")), "run_missing"),
    ],
)
def test_a_damaged_picture_fails_its_own_report_but_not_a_later_one(
    tmp_path, picture, damage, code
):
    damage(picture)
    with pytest.raises(Problem) as raised:
        read_report_pictures(tmp_path, RUN)
    assert raised.value.code == code
    assert read_earlier_pictures(tmp_path, RUN, [0]) is None


def test_a_file_that_the_store_did_not_write_is_not_read(tmp_path, picture):
    picture.with_name("step-001-0.png").write_bytes(b"planted")
    with pytest.raises(Problem) as raised:
        read_pictures(tmp_path, RUN.plan.run_id, ["step-001-0.png"])
    assert raised.value.code == "run_damaged"
