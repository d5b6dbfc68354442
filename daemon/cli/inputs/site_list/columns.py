"""Works out which columns of a site list hold the site, the client and the questions."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from evident.daemon.cli.inputs.site_list.cells import Cell, TableLine
from evident.evidence.text.normalize import split_words

# Tells whether a text is the name of a folder or file beside the list.
IsOnDisk = Callable[[str], bool]

_ADDRESS = re.compile(
    r"[a-z]+://\S+|(?:~|\.{0,2})/[^/\s].*|\S+\.x?html?"
    r"|(?:localhost|\[[\da-f:]+\]|\d{1,3}(?:\.\d{1,3}){3}|(?:[\w-]+\.)+(?:[^\W\d_]{2,}|xn--[\w-]+))"
    r"\.?(?::\d+)?(?:[/?#]\S*)?",
    re.IGNORECASE,
)
_WRAPPING = " \u00a0\u200b\ufeff\"'`<>“”‘’«»"
# Headings are matched as their words, in lower case and without accents.
_SITE = (
    r"(?:urls?|(?:web|home)?(?:sites?|pages?)|domains?|targets?|links?|web|www|webseite|webadresse"
    r"|internet(?:seite|adresse)?|domaine|dominio|sitio|sito|pagina|lien|enlace)"
)
_CLIENT = (
    r"(?:clients?|customers?|company|business|account|organi[sz]ation|brand|prospect|lead"
    r"|kunde|firma|unternehmen|cliente|empresa|societe|entreprise|azienda|klant|bedrijf)"
)
_QUALIFIER = r"(?:web|home|main|primary|full|live|start|landing|pricing|production|s)"
_SITE_HEADING = re.compile(
    rf"(?:(?:{_SITE}|{_CLIENT}|{_QUALIFIER}) ?){{0,3}}(?:{_SITE}|address)(?: s)?"
)
_MENTIONS_SITE = re.compile(rf"\b(?:{_SITE}|address)\b")
_OTHER_ADDRESS_HEADING = re.compile(
    r"\b(?:linked ?in|facebook|twitter|instagram|youtube|social|maps?|logo|image|photo|e ?mail"
    r"|competitors?|crm|ip)\b"
)
_QUESTION_HEADING = re.compile(
    r"\b(?:objectives?|questions?|goals?|query|queries|prompts?|ask|fragen?|ziel|objectif"
    r"|preguntas?|objetivo|domanda|pergunta|vraag|to know|find out)(?:\b|\d)"
)
# "Question no." numbers the questions, but "Question no. 2" and "Question to answer" hold one.
_NOT_A_QUESTION_HEADING = re.compile(
    r"\b(?:id|(?:no|number)(?! \d)|count|type|category|status|date|(?<!to )(?<!be )answer\w*)\b"
)
# The first that matches a heading wins.
_CLIENT_HEADINGS = (
    re.compile(rf"(?:name of |nom du )?{_CLIENT}(?: s|n)?(?: ?names?)?"),
    re.compile(r"(?:(?:web ?)?site )?(?:name|nom|nombre|nome|naam|title)"),
)
_NOT_A_CLIENT_HEADING = re.compile(
    r"\b(?:notes?|comments?|status|date|id|e ?mail|phone|address|contact)\b"
)


class Columns(NamedTuple):
    sites: tuple[int, ...]  # The most reliable column comes first.
    client: int | None
    questions: tuple[int, ...]


def is_address(text: str) -> bool:
    """Tells whether the whole text is written as a web address or a path."""
    return bool(_ADDRESS.fullmatch(text.strip(_WRAPPING)))


def find_sites(cell: Cell, is_on_disk: IsOnDisk) -> list[str]:
    """Returns the sites that a cell names: in its text, or else as its link."""
    text = re.sub(r"(?:^|\s)#.*|^[-*+•]\s", "", cell.text).strip(_WRAPPING)
    if is_on_disk(text) or (is_address(text) and not re.search(r"[,;|]\S+\.\w", text)):
        sites = [text]
    else:
        pieces = re.split(r"[\s()|]+|[,;](?=\s|$|https?:|[\w-]+[.:]\w)", text)
        sites = [piece for piece in pieces if is_address(piece)]
    link = cell.link if is_address(cell.link) else ""
    # If the link leads to another host than the text names, it is stale and the text is used.
    if link and (not sites or (len(sites) == 1 and _get_host(sites[0]) == _get_host(link))):
        return [max([*sites, link], key=len)]
    return sites


def is_heading(record: TableLine) -> bool:
    if any(is_address(cell.text) for cell in record.cells):
        return False
    if record.cells[0].text.startswith("# ") and not _has_two_known_names(record):
        return False
    return any(
        _may_be_site_heading(n) or _CLIENT_HEADINGS[0].fullmatch(n)
        for n in _normalize_headings(record)
    )


def is_later_heading(record: TableLine) -> bool:
    """Tells whether a row starts a new table. A client may be "Target", so two names are needed."""
    return _has_two_known_names(record) and is_heading(record)


def rank_heading(record: TableLine) -> tuple[bool, bool, int]:
    """Returns a key that ranks a real heading above a title that only mentions a site."""
    names = list(filter(None, _normalize_headings(record)))
    has_site_column = len(names) > 1 and any(map(_SITE_HEADING.fullmatch, names))
    return has_site_column, is_later_heading(record), len(names)


def identify_columns(
    heading: TableLine | None, body: Sequence[TableLine], is_on_disk: IsOnDisk
) -> Columns:
    """Identifies the columns by their headings, or else by what they hold."""
    width = max((len(record.cells) for record in body), default=0)
    names = _normalize_headings(heading) if heading else [""] * width
    filled = [[cell for r in body if (cell := r.cell(n)).text] for n in range(len(names))]

    def is_mostly(column: int, test: Callable[[str], object]) -> bool:
        return 2 * sum(bool(test(c.text)) for c in filled[column]) >= max(len(filled[column]), 1)

    def find_site_columns(test: Callable[[int], object]) -> list[int]:
        columns = filter(test, range(len(names)))
        return [n for n in columns if any(find_sites(cell, is_on_disk) for cell in filled[n])]

    may_be_own_site = [not _OTHER_ADDRESS_HEADING.search(name) for name in names]
    sites = (
        find_site_columns(lambda n: _SITE_HEADING.fullmatch(names[n]) and names[n] != "address")
        or find_site_columns(lambda n: _may_be_site_heading(names[n]))
        or find_site_columns(
            lambda n: may_be_own_site[n] and (is_mostly(n, is_address) or is_mostly(n, is_on_disk))
        )
        or find_site_columns(lambda n: may_be_own_site[n] and any(cell.link for cell in filled[n]))
    )
    sites.sort(key=lambda n: ("url" not in names[n], "domain" in names[n], names[n] == "site"))
    others = [n for n in range(len(names)) if n not in sites or not is_mostly(n, is_address)]
    questions = [n for n in others if _is_question_heading(names[n])] or [
        n
        for n in others
        if not _NOT_A_CLIENT_HEADING.search(names[n]) and is_mostly(n, _is_question)
    ]
    texts = [n for n in others if n not in questions and is_mostly(n, _has_letters)]
    clients = [
        *(
            n
            for pattern in _CLIENT_HEADINGS
            for n, name in enumerate(names)
            if pattern.fullmatch(name)
        ),
        *(n for n in texts if names[n] in ("site", "sites") and sites[:1] != [n]),
        *(n for n in texts[:1] if n not in sites and not _NOT_A_CLIENT_HEADING.search(names[n])),
    ]
    return Columns(tuple(sites), next(iter(clients), None), tuple(questions))


def _normalize_headings(record: TableLine) -> list[str]:
    return [" ".join(split_words(cell.text)) for cell in record.cells]


def _has_two_known_names(record: TableLine) -> bool:
    known = (_SITE_HEADING, _QUESTION_HEADING, *_CLIENT_HEADINGS)
    return (
        sum(
            any(pattern.fullmatch(name) for pattern in known)
            for name in _normalize_headings(record)
        )
        > 1
    )


def _may_be_site_heading(name: str) -> bool:
    is_loose = len(name.split()) <= 4 and _MENTIONS_SITE.search(name)
    return bool(_SITE_HEADING.fullmatch(name) or is_loose) and not _OTHER_ADDRESS_HEADING.search(
        name
    )


def _is_question_heading(name: str) -> bool:
    return bool(_QUESTION_HEADING.search(name) and not _NOT_A_QUESTION_HEADING.search(name))


def _is_question(text: str) -> bool:
    return text.endswith(("?", "？"))


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def _get_host(address: str) -> str:
    return address.lower().rpartition("://")[2].partition("/")[0].removeprefix("www.")
