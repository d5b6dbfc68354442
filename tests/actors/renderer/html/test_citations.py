"""How the report names the pages that it cites."""

from evident.actors.renderer.html.citations import name_pages_briefly


def test_thumbnails_have_names_that_tell_their_pages_apart():
    paths = ("/", "/mod/index.html", "/a/faq", "/b/faq", "/b/terms/")
    names = name_pages_briefly(f"https://shop.example{path}" for path in paths)
    assert list(names.values()) == ["Home page", "mod/index.html", "a/faq", "b/faq", "terms"]
