"""Crawls the addresses on standard input with Scrapy, and prints how many pages had text.

It runs in an environment of its own, which `peers.py` makes.
"""

import sys
from collections.abc import Iterator
from typing import Any

from scrapy import Spider
from scrapy.crawler import CrawlerProcess

URLS = sys.stdin.read().split()
ALLOWED = set(URLS)
TEXTS: list[str] = []


class TextSpider(Spider):  # type: ignore[misc]
    name = "text"
    start_urls = URLS[:1]

    def parse(self, response: Any) -> Iterator[Any]:
        shown = response.xpath("//body//text()[not(ancestor::script or ancestor::style)]")
        TEXTS.append(" ".join(shown.getall()))
        for href in response.css("a::attr(href)").getall():
            if (url := response.urljoin(href).partition("#")[0]) in ALLOWED:
                yield response.follow(url)


process = CrawlerProcess(
    {"LOG_LEVEL": "ERROR", "TELNETCONSOLE_ENABLED": False, "COOKIES_ENABLED": False}
)
process.crawl(TextSpider)
process.start()
print(len(TEXTS))
