"""Several targets at once, and the files that list them."""

from pathlib import Path

import openpyxl
import pytest

from evident.daemon.cli.inputs.site_list.targets import is_list, read_list
from evident.evidence.errors import Unavailable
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
        ("one-line.txt", b"Sites:\na.example, b.example/plans"),
        ("links.md", b"Sites:\n[A](https://a.example), [B](https://b.example/plans)"),
        ("titled.txt", b"Sites:\n- a.example\n- b.example/plans"),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, name, saved):
    (file := tmp_path / name).write_bytes(saved)
    assert is_list(str(file))
    assert [entry.target.url for entry in read_list(str(file)).entries] == BOTH


@pytest.mark.parametrize(
    ("name", "saved", "said"),
    [
        ("sites.txt", "a.example\n\nour shop\ntheirs", "Line 3 .* See also line 4"),
        ("sites.txt", "# none", "names no site"),
        ("sites.txt", "a.example\nName, Site\nB, b.example", "Line 2"),
        ("sites.csv", 'url,note\na.example,"open\nb.example,', "Line 2 .* quotation mark"),
        ("sites.csv", 'note,url\n"two\nlines",a.example\n,ftp://b.example', "Line 4"),
        (
            "sites.csv",
            "Client,Website\nA,a.example\nSmith, Jones,b.example",
            "Line 3 .* beyond its last heading",
        ),
        ("sites.xlsx", "PK", "not an Excel workbook"),
        ("sites.ods", "PK", "save it as .xlsx or CSV"),
    ],
)
def test_a_mistake_in_a_list_is_named(tmp_path, name, saved, said):
    (file := tmp_path / name).write_text(saved)
    with pytest.raises(Unavailable, match=said):
        read_list(str(file))


def summary_of(file):
    listed = read_list(str(file))
    scans = [" | ".join(filter(None, [e.client, e.typed, e.objective])) for e in listed.entries]
    return [*scans, *(f"skipped {row.line}: {row.client}" for row in listed.skipped)]


ACME, BOLT = "Acme | a.example", "Bolt | b.example"


@pytest.mark.parametrize(
    ("saved", "expected"),
    [
        ("Client,Website\nAcme,a.example\nNo site yet,\nBolt,b.example", [ACME, BOLT, "skipped 3: No site yet"]),
        ("Client,Website\nTarget,n/a\nJo,jo@a.example\nAcme,a.example", [ACME, "skipped 2: Target", "skipped 3: Jo"]),
        ("Client,Domain,URL\nAcme,c.example,localhost:1/p\nBolt,b.example,", ["Acme | localhost:1/p", BOLT]),
        ("URL,Website,Client\na.example,https://a.example/p,Acme", ["Acme | https://a.example/p"]),
        ("Client,Website URL,Buyer question\nAcme,a.example,Cost", [f"{ACME} | Cost"]),
        ("Client,Website,Questions\nAcme,a.example,How much, per seat?", [f"{ACME} | How much, per seat?"]),
        ('Client,Site,Question 1,Question 2\nAcme,a.example,"A?\nB?",C', [f"{ACME} | {q}" for q in ("A?", "B?", "C")]),
        ("Client,Website\n#1 Dental,a.example\n#C-104,b.example\n# Old,c.example", ["#1 Dental | a.example", "#C-104 | b.example", "skipped 4: # Old"]),
        ('Client,Address,Website\nAcme,"1 High St, Leeds",a.example\nBolt,St.Ives,', [ACME, "skipped 3: Bolt"]),
        ("Site,URL\nAcme,a.example\nBolt,b.example\nNewco,", [ACME, BOLT, "skipped 4: Newco"]),
        ("Client list from acme.com CRM\n\nClient,Website\nBolt,b.example", [BOLT]),
        ("Website review,,\nFrom,crm.example,\nClient,Website,\nBolt,b.example,", [BOLT, "skipped 2: From"]),
        ("Our clients\n\nWebsite\na.example", ["a.example"]),
        ("Name,Company,LinkedIn URL,Website (live)\nJo,Acme,https://in.example/jo,a.example", [ACME]),
        ("Kunde;Webseite;Frage\nAcme;a.example;Preis", [f"{ACME} | Preis"]),
        ("Practice,Online at,To find out\nAcme,a.example,Cost?", [f"{ACME} | Cost?", "skipped 1: Practice"]),
        ("Practice,Website\nAce Web Design,TBD\nAcme,a.example", [ACME, "skipped 2: Ace Web Design"]),
        ("Our sites\nAcme,a.example,Cost?", [f"{ACME} | Cost?"]),
        ("Acme,a.example,Cost?\nBolt,b.example,", [f"{ACME} | Cost?", BOLT]),
        ('Client,Website\nAcme,"a.example, c.example (shop)"', [ACME, "Acme | c.example"]),
        ("Acme,a.example,Cost?\nNo site,,\nBolt,b.example,", [f"{ACME} | Cost?", BOLT, "skipped 2: No site"]),
        ("Client,Website,Question to answer\nAcme,a.example,Cost", [f"{ACME} | Cost"]),
        ("Client,Website,What buyers want to know\nAcme,a.example,Cost", [f"{ACME} | Cost"]),
        ("Client,Site,Question no.,Question no. 1,Question answered\nAcme,a.example,7,Cost,Yes", [f"{ACME} | Cost"]),
        ("# Client,Website,Question\nAcme,a.example,Cost", [f"{ACME} | Cost"]),
        ("agency.example\n\nClient,Website,Question\nAcme,a.example,Cost", ["agency.example", f"{ACME} | Cost"]),
        ("Client,Website\nAcme,a.example\n\nURL,Company\nb.example,Bolt", [ACME, BOLT]),
    ],
)  # fmt: skip
def test_every_row_is_scanned_with_its_client_and_questions_or_is_named(tmp_path, saved, expected):
    (file := tmp_path / "clients.csv").write_text(saved)
    assert summary_of(file) == expected


def test_a_workbook_is_read_with_its_links_titles_and_every_sheet(tmp_path):
    book = openpyxl.Workbook()
    sheets = {
        "North": [
            ["Client list from acme.com CRM"],
            [],
            [None, "Client", "Website", "Question"],
            [None, "Acme", "Visit", "Cost?"],
            [None, None, None, "Trial?"],
            [None, "Bolt", '=HYPERLINK("https://b.example/","Open")'],
            [None, 1066, "c.example"],
            [None, "Newco"],
        ],
        "South": [["Company"], ["Dart"]],
        "Former": [["Client", "URL"], ["Gone", "e.example"]],
    }
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    north = book["North"]
    north["C4"].hyperlink = "https://a.example/plans"
    north["C7"].hyperlink = "https://stale.example/"
    north["XFD1048576"].number_format = "0.00"
    for cells in ("A1:D1", "B4:B5", "C4:C5"):
        north.merge_cells(cells)
    book["South"]["A2"].hyperlink = "https://d.example/"
    book["Former"].sheet_state = "hidden"
    book.save(file := tmp_path / "clients.xlsx")
    assert summary_of(file) == [
        "Acme | https://a.example/plans | Cost?",
        "Acme | https://a.example/plans | Trial?",
        "Bolt | https://b.example/",
        "1066 | c.example",
        "Dart | https://d.example/",
        "skipped 8: Newco",
        "skipped 2: Gone",
    ]


def test_each_site_gets_a_report_and_one_that_fails_stops_no_other(
    evident, serve, viewer, tmp_path
):
    shop, dead = serve(page("<h1>Shop</h1><p>Support costs $9.</p>")), f"127.0.0.1:{unused_port()}"
    (tmp_path / "lists" / "dist").mkdir(parents=True)
    (tmp_path / "lists" / "dist" / "index.html").write_text(
        page("<p>Lorem ipsum dolor sit amet</p>")
    )
    listed = f"url,question,client\n{dead},\ndist,\n{shop.origin},What does support cost?,<b>Shop\n,,Newco"
    (tmp_path / "lists" / "sites.csv").write_text(listed)
    result = evident.json("scan", "lists/sites.csv", dead, cwd=tmp_path)
    assert [run["state"] for run in result["runs"]] == ["error", "complete", "complete"]
    assert (result["state"], result["runs"][2]["matches"][0]["quote"]) == (
        "incomplete",
        "Support costs $9.",
    )

    assert [run["client"] for run in result["runs"]] == [None, None, "<b>Shop"]
    assert [(row["line"], row["client"]) for row in result["skipped"]] == [(5, "Newco")]

    moved = Path(result["index_path"]).parent.rename(tmp_path / "sent on")
    viewer.goto((moved / "index.html").as_uri())
    assert "was refused" in viewer.locator("tbody tr").first.inner_text()
    assert "“Support costs $9.”" in viewer.locator("tr", has_text="What does support").inner_text()
    assert viewer.get_by_role("link", name="<b>Shop").count() == 1
    assert "Line 5 of lists/sites.csv" in viewer.locator("tr", has_text="Newco").inner_text()
    viewer.get_by_role("link", name="dist").click()
    assert "placeholder" in viewer.inner_text("#findings")
