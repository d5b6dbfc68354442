"""Whatever addresses a sitemap is written with, in any of its forms, are read back."""

import codecs
import gzip
from xml.sax.saxutils import escape, quoteattr

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evident.evidence.capture import sitemap
from evident.evidence.capture.sitemap import Sitemap, read_sitemap

PIECES = [*"az09/-_.~?=&;'[]()+,:@é日", "%20", "&amp;", "&copy=", "&reg", "&#38;", "sitemapindex"]
ADDRESSES = st.lists(
    st.lists(st.sampled_from(PIECES), max_size=8).map(lambda p: "https://a.example/" + "".join(p)),
    min_size=1,
    max_size=5,
)
SPACE = st.sampled_from(["", " ", "\n    ", "\r\n\t"])
# Each form's opening, entry and closing. The entries also have addresses that are not pages.
FORMS = {
    "urlset": (
        '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">',
        '<url><loc>{text}</loc><xhtml:link rel="alternate" href="https://a.example/de"/>'
        "<image:image><image:loc>https://a.example/a.png</image:loc></image:image></url>",
        "</urlset>",
    ),
    "prefixed": ("<sm:urlset>", "<sm:url><sm:loc>{text}</sm:loc></sm:url>", "</sm:urlset>"),
    "index": ("<sitemapindex>", "<sitemap><loc>{text}</loc></sitemap>", "</sitemapindex>"),
    "rss": ("<rss><channel>", "<item><link>{text}</link></item>", "</channel></rss>"),
    "atom": ("<feed>", '<entry><link rel="alternate" href={attribute}/></entry>', "</feed>"),
}
PROLOGUES = st.sampled_from(
    [
        "",
        '<?xml version="1.0" encoding="UTF-8"?>\n',
        '<?xml version="1.0"?><?xml-stylesheet type="text/xsl" href="/sitemapindex.xsl"?>',
        "<!-- <url><loc>https://a.example/withdrawn</loc></url> -->",
    ]
)
PACKINGS = st.sampled_from([bytes, gzip.compress, lambda body: codecs.BOM_UTF8 + body])


def write(form, addresses, space="", as_cdata=False):
    opening, entry, closing = FORMS[form]
    texts = (f"<![CDATA[{each}]]>" if as_cdata else escape(each) for each in addresses)
    entries = (
        entry.format(text=space + text + space, attribute=quoteattr(address))
        for text, address in zip(texts, addresses, strict=True)
    )
    return space.join([opening, *entries, closing])


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=50)
@given(ADDRESSES, SPACE, st.booleans(), PROLOGUES, PACKINGS)
def test_an_xml_sitemap_gives_back_its_addresses(form, addresses, space, as_cdata, prologue, pack):
    body = pack((prologue + write(form, addresses, space, as_cdata)).encode())
    assert read_sitemap(body) == Sitemap(form == "index", addresses)


@settings(max_examples=50)
@given(ADDRESSES, st.sampled_from(["\n", "\r\n", " \n\n\t", "\n# a remark\n"]), PACKINGS)
def test_a_text_sitemap_gives_back_its_addresses(addresses, between, pack):
    assert read_sitemap(pack(between.join(addresses).encode())) == Sitemap(False, addresses)


@given(ADDRESSES, st.booleans(), st.sampled_from([bytes, gzip.compress]), st.integers(0, 600))
def test_a_sitemap_that_breaks_off_gives_only_whole_addresses(addresses, as_cdata, pack, length):
    found = read_sitemap(pack(write("prefixed", addresses, "", as_cdata).encode())[:length])
    assert found.locations == addresses[: len(found.locations)]


@settings(max_examples=20)
@given(ADDRESSES, st.sampled_from([*FORMS, "text"]), st.integers(1, 4))
def test_only_the_first_addresses_of_a_long_sitemap_are_read(addresses, form, most):
    body = "\n".join(addresses) if form == "text" else write(form, addresses)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sitemap, "MAX_LOCATIONS", most)
        assert read_sitemap(body.encode()).locations == addresses[:most]


def test_an_address_that_is_too_long_is_left_out_and_not_shortened():
    addresses = ["https://a.example/" + "a" * 3000, "https://a.example/b"]
    assert read_sitemap(write("urlset", addresses).encode()).locations == addresses[1:]


def test_an_ampersand_that_is_not_escaped_stays_in_the_address():
    address = "https://a.example/?a=1&region=eu&copy=2"
    assert read_sitemap(f"<urlset><url><loc>{address}</loc>".encode()).locations == [address]


def test_a_page_that_is_served_in_place_of_a_sitemap_has_no_addresses():
    assert read_sitemap(b"<!doctype html><html><loc>https://a.example/</loc>").locations == []
