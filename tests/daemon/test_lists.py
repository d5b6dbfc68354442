"""Several targets at once, and the files that list them."""

from pathlib import Path

import pytest

from daemon.cli.lists import entries_in, is_list
from evidence.problem import Unavailable
from tests.support.web import page, unused_port

BOTH = ["https://a.example/", "https://b.example/plans"]


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("sites.txt", b"a.example\nhttps://b.example/plans\n"),
        (
            "Sites.TXT",
            "# Ours\r\n\r\n a.example  # the shop\r\n<b.example/plans?utm_source=x>".encode(
                "utf-16"
            ),
        ),
        ("sites", b"a.example, b.example/plans,\n"),
        ("notes.md", b"## Clients\n- [ ] [Shop](https://a.example)\n2. `b.example/plans`\n"),
        (
            "excel.csv",
            'Name;Website\r\n"Bäcker; Sohn";a.example\r\nB;b.example/plans\r\n;\r\n'.encode(
                "cp1252"
            ),
        ),
        ("sheet.tsv", "URL\tNotes\na.example\t\nb.example/plans\tnew".encode("utf-8-sig")),
        (
            "export.csv",
            b'sep=;\nOur clients, 2026;\n\nNotes;Website URL\n"Two\n# lines";a.example\n;b.example/plans',
        ),
        ("ranked.csv", b"#,Site name,URL\n1,A,a.example\n# c.example\n2,B,b.example/plans"),
        (
            "table.md",
            b'# Ours\n| Name | Site |\n|:--|---|\n| "A | [A](https://a.example) |\n| B | b.example/plans |',
        ),
        ("titled.txt", b"Sites:\n- a.example\n- b.example/plans"),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, name, saved):
    (file := tmp_path / name).write_bytes(saved)
    assert is_list(str(file))
    assert [entry.target.url for entry in entries_in(str(file))] == BOTH


@pytest.mark.parametrize(
    ("name", "saved", "said"),
    [
        ("sites.txt", "a.example\n\nour shop\ntheirs", "Line 3 .* See also line 4"),
        ("sites.txt", "# none", "names no site"),
        ("sites.txt", "a.example\nName, Site\nB, b.example", "Line 2"),
        ("sites.csv", 'url,note\na.example,"open\nb.example,', "Line 2 .* quotation mark"),
        ("sites.csv", 'note,url\n"two\nlines",a.example\n,our shop', "Line 4"),
        ("sites.xlsx", "PK", "save its sheet as CSV"),
    ],
)
def test_a_mistake_in_a_list_is_named(tmp_path, name, saved, said):
    (file := tmp_path / name).write_text(saved)
    with pytest.raises(Unavailable, match=said):
        entries_in(str(file))


def test_each_site_gets_a_report_and_one_that_fails_stops_no_other(
    evident, serve, viewer, tmp_path
):
    shop, dead = serve(page("<h1>Shop</h1><p>Support costs $9.</p>")), f"127.0.0.1:{unused_port()}"
    (tmp_path / "lists" / "dist").mkdir(parents=True)
    (tmp_path / "lists" / "dist" / "index.html").write_text(
        page("<p>Lorem ipsum dolor sit amet</p>")
    )
    listed = f"url,question\n{dead},\ndist,\n{shop.origin},What does support cost?\n"
    (tmp_path / "lists" / "sites.csv").write_text(listed)
    result = evident.json("scan", "lists/sites.csv", dead, cwd=tmp_path)
    assert [run["state"] for run in result["runs"]] == ["error", "complete", "complete"]
    assert (result["state"], result["runs"][2]["matches"][0]["quote"]) == (
        "incomplete",
        "Support costs $9.",
    )

    moved = Path(result["index_path"]).parent.rename(tmp_path / "sent on")
    viewer.goto((moved / "index.html").as_uri())
    assert "was refused" in viewer.locator("tbody tr").first.inner_text()
    assert "“Support costs $9.”" in viewer.locator("tr", has_text="What does support").inner_text()
    viewer.get_by_role("link", name="dist").click()
    assert "placeholder" in viewer.inner_text("#findings")
