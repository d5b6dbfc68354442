"""What is served when one HTML file was named."""

import pytest

from evident.evidence.capture.urls import parse
from evident.evidence.errors import Refusal
from evident.sandbox.folder.file_target import FileTarget
from evident.sandbox.grant import FOLDER_ORIGIN

FILES = {
    "saved.html": """<a href="plans">Plans</a> <a href="docs">Docs</a> <a href="gone.html">Gone</a>
        <a href="keys.json">Keys</a> <a href="notes.txt">Notes</a> <a href="alias.html">Alias</a>
        <a href="https://other.example/private.html">Other</a> <!-- <a href="private.html"> -->
        <script>document.write('<a href="private.html">Private</a>')</script>""",
    "plans.html": '<meta http-equiv="Refresh" content="0; URL=\'caf%C3%A9.html\'">',
    "docs/index.html": '<a href="faq.html#top">FAQ</a>',
    "docs/faq.html": '<base href="/legal/"><area href="terms.htm">',
    "index.html": "<script></script>",
    **dict.fromkeys(["café.html", "legal/terms.htm", "private.html", "old/index.html"], ""),
    **dict.fromkeys(["keys.json", "notes.txt", "id_rsa", "robots.txt", "sitemap.xml"], ""),
    **dict.fromkeys(["a.css", "js/a.mjs", "a.PNG", "a.woff2", "a.svg", "a.js.map"], ""),
    **dict.fromkeys(["saved_files/a.js.download", "saved_files/logo", "saved_files/a.json"], ""),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("downloads")
    for name, content in FILES.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(content)
    for name in ("alias.html", "alias.png"):
        (root / name).symlink_to("keys.json")
    return root


@pytest.mark.parametrize(
    ("kinds", "paths", "answer"),
    [
        ("document scout source", "saved.html plans plans.html café.html legal/terms.htm", 200),
        ("document", "docs", 308),
        ("document scout", "gone.html", 404),
        ("document scout source fetch", "private.html private old old/ index.html ? x", "refused"),
        ("stylesheet script image font", "a.css js/a.mjs a.PNG a.woff2 a.svg?v=2", 200),
        ("script image", "saved_files/a.js.download saved_files/logo", 200),
        ("script image", "gone.js gone.png", 404),
        ("fetch xhr document source", "a.css js/a.mjs a.svg gone.js gone.json", "refused"),
        (
            "document scout source fetch xhr script stylesheet image font other",
            "keys.json keys.json?.css keys.json#.js notes.txt id_rsa alias.html alias.png a.js.map "
            "saved_files/a.json robots.txt private.html",
            "refused",
        ),
        ("robots sitemap", "robots.txt sitemap.xml", "refused"),
        ("sitemap", "sitemap-2.xml", 404),
    ],
)
def test_a_file_gets_its_display_assets_and_linked_pages_only(folder, kinds, paths, answer):
    def ask(path, kind):
        target = FileTarget(folder, parse(f"{FOLDER_ORIGIN}/saved.html"))
        url = parse(f"{FOLDER_ORIGIN}/{path}")
        try:
            return target.serve(url, kind=kind, max_bytes=1000).status
        except Refusal:
            return "refused"

    answers = {(path, kind): ask(path, kind) for path in paths.split() for kind in kinds.split()}
    assert answers == dict.fromkeys(answers, answer)
