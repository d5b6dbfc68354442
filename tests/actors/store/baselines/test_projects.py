"""Which baseline a name refers to, in the folder that projects share."""

from evident.actors.store import messages as m
from evident.actors.store.baselines.files import serve
from evident.actors.store.baselines.projects import transfer_baselines
from evident.evidence.gate.project_identity import identify_project
from evident.evidence.gate.records import AcceptedViolations


def approve(root, project, key, **options):
    accepted = AcceptedViolations((key,))
    serve(m.SaveBaseline(str(root), "home", None, b"", accepted, True, project, **options))


def accepted(root, project):
    return serve(m.LoadBaseline(str(root), "home", project)).accepted.violations


def test_a_new_preview_follows_what_was_approved_from_its_directory(tmp_path):
    shop, blog = identify_project("shop.test", "/shop"), identify_project("pr-1.blog.test", "/blog")
    approve(tmp_path, shop, "the shop's")
    assert accepted(tmp_path, blog) == ("the shop's",)
    approve(tmp_path, blog, "the blog's")
    assert accepted(tmp_path, identify_project("pr-2.blog.test", "/blog")) == ("the blog's",)
    assert accepted(tmp_path, shop) == ("the shop's",)


def test_a_baseline_with_no_recorded_owner_is_replaced_only_if_it_is_adopted(tmp_path):
    shop, blog = identify_project("/shop/dist", "/shop"), identify_project("/blog/dist", "/blog")
    approve(tmp_path, None, "older")
    approve(tmp_path, blog, "the blog's", adopts=False)
    assert accepted(tmp_path, shop) == ("older",)
    approve(tmp_path, shop, "the shop's")
    assert accepted(tmp_path, None) == ("the shop's",)


def test_a_relinked_folder_keeps_its_baselines(tmp_path):
    for site in ("/shop", "/blog"):
        approve(tmp_path, identify_project(site, site), site)
    for site in ("/shop", "/blog"):
        transfer_baselines(tmp_path, site, f"/moved{site}")
        assert accepted(tmp_path, identify_project(f"/moved{site}", "/moved")) == (site,)
        approve(tmp_path, identify_project(f"/moved{site}", "/moved"), "newer")
    assert len(list(tmp_path.iterdir())) == 2


def test_a_listing_reads_nothing_through_a_symlink(tmp_path):
    private, shared = tmp_path / "private", tmp_path / "shared"
    approve(private, identify_project("/shop", "/shop"), "private")
    approve(shared, None, "shared")
    (shared / "linked").symlink_to(private / "home")
    (shared / "home" / "project.json").symlink_to(private / "home" / "project.json")
    listed = serve(m.ListBaselines(str(shared)))
    assert [(each.name, each.project) for each in listed] == [("home", None)]
