"""Which sites count as one project, and which gates as one series."""

from evident.evidence.gate.project_identity import identify_project, make_series_id
from evident.evidence.gate.records import BaselineLocation


def test_a_public_site_has_the_same_stored_id_from_any_directory():
    assert {identify_project("shop.test", path).id for path in ("/shop", "/ci")} == {"3c26c20350"}


def test_a_local_server_is_another_project_in_another_directory():
    shop, blog = (identify_project("localhost", path, is_local_server=True) for path in "ab")
    assert shop.id != blog.id


def test_a_series_is_of_one_name_folder_and_project():
    series = [
        make_series_id(BaselineLocation("/shop"), "home"),
        make_series_id(BaselineLocation("/shop"), "plans"),
        make_series_id(BaselineLocation("/blog"), "home"),
        make_series_id(BaselineLocation("/shop", identify_project("shop.test", "/shop")), "home"),
    ]
    assert len(set(series)) == 4
