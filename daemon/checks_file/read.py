"""Reads the checks of a checks file, and refuses one that could never fail."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec.structs import replace

from evident.daemon.checks_file import keys
from evident.daemon.checks_file.document import ChecksDocument, describe_mistake
from evident.evidence.capture.actions import DEFAULT_LOCALE, ColorScheme, Viewport
from evident.evidence.capture.preferences import parse_color_scheme, parse_locale, parse_viewport
from evident.evidence.gate.health.records import PageBudget
from evident.evidence.gate.records import ASPECTS, Aspect
from evident.evidence.text.normalize import clip
from evident.evidence.verify.json_ld_paths import is_field
from evident.evidence.verify.link_targets import is_real_address
from evident.evidence.verify.records import FileCheck

_Value = TypeVar("_Value")
_CHECK_TABLE_NAMES = ("check", "checks")
_AS_THE_RUN = (None,)
_AMOUNT = re.compile(r"(\d{1,12}(?:\.\d{1,6})?) ?([kmg]i?)?(?:b|bytes?)?")
_THOUSANDS = re.compile(r"[,_](?=\d{3}(?!\d))")


class ChecksFileEntry(NamedTuple):
    check: FileCheck
    page_line: int


class ChecksFile(NamedTuple):
    name: str
    site: str
    baselines: str
    entries: list[ChecksFileEntry]
    mobile: bool
    viewport: Viewport | None
    color_scheme: ColorScheme
    locale: str


class _Views(NamedTuple):
    viewports: list[Viewport]
    schemes: list[ColorScheme]


def read_checks_file(name: str, text: str) -> ChecksFile:
    """`name` is what a message calls the file."""
    return _Reader(name, text).read()


def _describe_expectations(check: FileCheck) -> Iterator[str]:
    """Yields what the check expects, in words. The first names a check that has no name."""
    yield from (f"says “{text}”" for text in check.says)
    yield from (f"never says “{text}”" for text in check.never_says)
    yield from [f"has the title “{check.title}”"] * bool(check.title)
    yield from [f"has the description “{check.description}”"] * bool(check.description)
    yield from (f"gives {field} as “{value}” in its JSON-LD" for field, value in check.json_ld)
    yield from (f"links “{label}” to {address}" for label, address in check.links)
    yield from (f"never links to {address}" for address in check.never_links_to)
    yield "passes the gate" if check.gate else "is within its budget"


class _Reader(ChecksDocument):
    def read(self) -> ChecksFile:
        top = self.normalize_keys(self.parse(), (*keys.TOP_LEVEL_KEYS, *_CHECK_TABLE_NAMES), 0)
        tables = top.get("check", top.get("checks", []))
        if not (tables and isinstance(tables, list) and all(isinstance(t, dict) for t in tables)):
            raise describe_mistake(
                self.name, 1, "it has no checks; begin each with a line [[check]]."
            )
        if not isinstance(mobile := top.get("mobile", False), bool):
            raise self.mistake_at("mobile", 0, "`mobile` is true or false.")
        starts = self.starts if len(self.starts) == len(tables) else [0] * len(tables)
        views = self._read_views(top, 0)
        entries = [
            entry
            for table, start in zip(tables, starts, strict=True)
            for entry in self._read_entries(table, start, views)
        ]
        site, baselines = (
            self.read_text(top.get(key, ""), key, 0) for key in ("site", "baselines")
        )
        locale = self.read_text(top.get("locale", DEFAULT_LOCALE), "locale", 0)
        return ChecksFile(
            self.name,
            site,
            baselines,
            entries,
            mobile,
            next(iter(views.viewports), None),
            next(iter(views.schemes), "light"),
            self._parse_value(parse_locale, locale, "locale", 0),
        )

    def _read_entries(
        self, table: Mapping[str, Any], start: int, of_file: _Views
    ) -> Iterator[ChecksFileEntry]:
        """Yields the table's check once for each of its views."""
        given = self.normalize_keys(table, keys.CHECK_KEYS, start)
        check, own = self._read_check(given, start), self._read_views(given, start)
        # A single value at the top is the run's own, which a check need not repeat.
        viewports = own.viewports or of_file.viewports * (len(of_file.viewports) > 1)
        schemes = own.schemes or of_file.schemes * (len(of_file.schemes) > 1)
        if check.is_site_wide:
            viewports, schemes = [], []
        for viewport, scheme in product(viewports or _AS_THE_RUN, schemes or _AS_THE_RUN):
            size = viewport.label if viewport and len(viewports) > 1 else ""
            view = " ".join(filter(None, [size, scheme if len(schemes) > 1 else ""]))
            in_view = replace(
                check,
                name=check.name + f" ({view})" * bool(view),
                baseline=check.baseline and f"{check.baseline} {view}".strip(),
                viewport=viewport,
                color_scheme=scheme,
            )
            yield ChecksFileEntry(in_view, self.find_line("page", start))

    def _read_check(self, given: Mapping[str, Any], start: int) -> FileCheck:
        texts = {key: self.read_text(given.get(key, ""), key, start) for key in keys.TEXT_KEYS}
        lists = {key: self.read_texts(given.get(key, []), key, start) for key in keys.LIST_KEYS}
        gate = self._read_aspects(given.get("gate", False), start)
        for key in () if gate else given.keys() & {"baseline", "selector", "ignore"}:
            raise self.mistake_at(key, start, f"`{key}` is for the gate; add gate = true.")
        for key in (key for key in ("title", "description") if key in given and not texts[key]):
            raise self.mistake_at(key, start, f"`{key}` is blank; give all that it should say.")
        pairs = {
            key: tuple(self._read_pairs(given.get(key, {}), key, start))
            for key in keys.TABLE_EXAMPLES
        }
        fields = {**texts, **lists, **pairs, "page": texts["page"] or "/", "gate": gate}
        check = replace(msgspec.convert(fields, FileCheck), budget=self._read_budget(given, start))
        if check.value and not check.fact:
            raise self.mistake_at("value", start, "`value` is that of a `fact`; name the fact too.")
        if check.is_site_wide:
            for key in sorted(given.keys() - keys.SITE_WIDE_KEYS):
                if key != "page" or check.page != "/":
                    cause = f"`{key}` is about one page, and this check is about the whole site."
                    raise self.mistake_at(key, start, cause)
        elif not (check.reads_text or check.reads_declarations or check.needs_gate):
            cause = (
                "this check has no `says`, `never_says`, `title`, `description`, `json_ld`, "
                "`links`, `never_links_to`, `gate`, budget, `fact`, `nowhere_says` or `question`, "
                "so it could never fail."
            )
            raise describe_mistake(self.name, max(start, 1), cause)
        on_page = f"{check.page} {next(_describe_expectations(check))}"
        name = check.name or next(iter(check.describe_site_wide()), on_page)
        return replace(check, name=name)

    def _read_views(self, given: Mapping[str, Any], start: int) -> _Views:
        def read_each(key: str, parse: Callable[[str], _Value]) -> list[_Value]:
            typed = self.read_texts(given.get(key, []), key, start)
            return list(dict.fromkeys(self._parse_value(parse, each, key, start) for each in typed))

        return _Views(
            read_each("viewport", parse_viewport), read_each("color_scheme", parse_color_scheme)
        )

    def _parse_value(
        self, parse: Callable[[str], _Value], typed: str, key: str, start: int
    ) -> _Value:
        try:
            return parse(typed)
        except ValueError as error:
            raise self.mistake_at(key, start, str(error)) from None

    def _read_budget(self, given: Mapping[str, Any], start: int) -> PageBudget | None:
        def read_limit(key: str, example: str) -> float | None:
            if key not in given:
                return None
            found = _AMOUNT.fullmatch(_THOUSANDS.sub("", str(given[key]).strip().lower()))
            if not found or (found[2] and key != "max_bytes"):
                raise self.mistake_at(key, start, f"`{key}` takes an amount such as {example}.")
            unit = found[2] or " "
            return float(found[1]) * math.pow(1024 if "i" in unit else 1000, " kmg".index(unit[0]))

        size, requests = read_limit("max_bytes", '"500 kB"'), read_limit("max_requests", "40")
        budget = PageBudget(
            bytes=None if size is None else round(size),
            requests=None if requests is None else int(requests),
            layout_shift=read_limit("max_layout_shift", "0.1"),
        )
        return budget if budget != PageBudget() else None

    def _read_pairs(
        self, table: object, key: str, start: int, path: str = ""
    ) -> Iterator[tuple[str, str]]:
        """Yields names with their values. TOML reads offers.price = "29" as nested tables."""
        if not isinstance(table, dict):
            raise self.mistake_at(
                key, start, f"`{key}` takes a table, as in {key} = {keys.TABLE_EXAMPLES[key]}."
            )
        for typed, value in table.items():
            name = path + " ".join(typed.split())
            if isinstance(value, dict) and key == "json_ld":
                yield from self._read_pairs(value, key, start, f"{name}.")
                continue
            if not (name and (text := self.read_text(value, key, start))):
                raise self.mistake_at(key, start, f"`{key}` holds a blank.")
            if key == "json_ld" and not is_field(name):
                raise self.mistake_at(
                    key, start, f"“{clip(name, 60)}” is not a field such as offers.price."
                )
            if key == "links" and not is_real_address(text, "https://example.com/"):
                raise self.mistake_at(
                    key, start, f"“{clip(text, 60)}” is not an address such as /guide."
                )
            yield name, text

    def _read_aspects(self, value: object, start: int) -> tuple[Aspect, ...]:
        if isinstance(value, bool):
            return ASPECTS if value else ()
        typed = set(re.findall(r"\w+", " ".join(self.read_texts(value, "gate", start)).lower()))
        if not typed <= set(ASPECTS):
            raise self.mistake_at(
                "gate", start, '`gate` is true, or some of "visual", "a11y" and "health".'
            )
        return tuple(aspect for aspect in ASPECTS if aspect in typed)
