"""Finds the files, sites, folders and pages that a text names."""

import re
from collections.abc import Collection

from evident.evidence.proof.reply.word_patterns import either

_EXTENSION = either(
    "[cm]?[jt]sx? pyi? rb go rs java kt swift c h cc cpp hpp cs php pl sh bash zsh ps1 lua exs? "
    "dart scala r sql html? s?css sass less vue svelte astro erb njk hbs liquid twig j2 mdx? txt "
    "rst tex json[lc]? ya?ml toml ini cfg conf config env lock xml [ct]sv log png jpe?g gif svg "
    "webp avif ico woff2? pdf docx? xlsx? pptx? zip gz tar bak db sqlite tf proto graphql prisma "
    "ipynb gradle properties service mod sum map mp[34] ics pem"
)
# A host can have any ending, but a name with one of these is surely not a file or an attribute.
_COMMON_DOMAIN = either(
    "com org net edu gov io dev app co ai shop store blog info biz xyz tech online cloud studio "
    "agency example test uk de fr es it nl eu us ca au nz ch at se no dk fi ie be br jp"
)
PATH = (
    rf"(?<![\w@/:.-])(?:[\w./~-]{{0,200}}\w\.(?!(?:{_COMMON_DOMAIN}|g|e)\b)[a-z][a-z0-9]{{0,6}}"
    r"|\.[a-z]{3,}(?:\.[a-z]+)?|(?-i:Dockerfile|Makefile|LICENSE)"
    r"|/(?:etc|usr|var|opt|srv|home|tmp)(?:/[\w-]{1,60}){1,9})\b(?![/@(]|\.\w)"
)
_IP_AND_PORT = r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}:\d+"
SITE = (
    r"\b(?:(?:web)?site|(?:home)?pages?|evident|finding|pricing|checkout|headline|hero|footer|cta"
    r"|banner|faq|contact form|saved test|shop|storefront)\b|https?://|localhost:"
    rf"|{_IP_AND_PORT}"
    r"|\./(?:dist|build|public|out|www|htdocs|_site)\b(?![./-]\w)"
    rf"|(?<![\w@.-])[\w.-]+\.{_COMMON_DOMAIN}\b(?!\.\w)"
)
_PATH, _SITE = re.compile(PATH, re.IGNORECASE), re.compile(SITE, re.IGNORECASE)
_A_FILE = re.compile(rf"\.{_EXTENSION}$|^[^.]*$|^\.|/", re.IGNORECASE)
_ADDRESS = re.compile(
    r"(?<![\w@./-])(?P<code>`)?(?P<scheme>https?://)?(?:www\.)?"
    r"(?P<host>(?:localhost|\d{1,3}(?:\.\d{1,3}){3}|\[::1\]):\d+"
    r"|(?:[a-z0-9-]{1,63}\.){1,5}[a-z]{2,24}(?::\d+)?)(?![\w(@-])(?P<path>/[\w./-]*)?",
    re.IGNORECASE,
)
_SURELY_A_HOST = re.compile(rf"(?:\.{_COMMON_DOMAIN}|:\d+)$")
# A link's destination is not the page on which the link was fixed.
_A_DESTINATION = re.compile(
    r"\b(?:links?|linking|points?|pointing|redirects?|leads?|goes) (?:to|at) (?:the )?\S+"
    r"|\b(?:instead of|rather than|unlike) \S+",
    re.IGNORECASE,
)
_ROUTE = re.compile(r"(?<![\w./:<~-])/[a-z][\w./-]*")
_FOLDER = re.compile(
    r"(?<![\w./:<~-])(?:(?:\.{1,2}|~|/(?:srv|var|home|Users|tmp|opt|mnt|work))/[\w./-]+"
    r"|[\w-]+/(?![\w.])|[\w./-]+(?=`? (?:folder|directory)\b))"
)
_PAGE = re.compile(r"\b(?:([a-z-]{3,100}) page|(home)page)\b", re.IGNORECASE)
_A_PAGES_NAME = re.compile(r"\b(?:[A-Z]\w+ (?=[A-Z]))?[\w-]{1,100} page\b(?! (?:title|descr|head))")
_AN_ADDRESS_OR_ID = re.compile(
    rf"https?://\S+|\blocalhost\S*|(?<![\w@.-])[\w.-]+\.{_COMMON_DOMAIN}\b\S*"
    rf"|{_IP_AND_PORT}\S*"
    r"|\b(?:run_)?[0-9a-f]{8}\b[0-9a-f-]*"
)
_GENERIC_PAGE_WORD = re.compile(
    either(
        r"the this that your our their its each every one any per and same whole entire full new "
        r"live landing main web single first second other last next local mobile desktop current "
        r"staging production preview blank broken missing \w+ed"
    )
)


def find_paths(text: str) -> list[str]:
    return _PATH.findall(text)


def find_files(text: str) -> list[str]:
    """Returns the paths that cannot be host names."""
    return [path for path in find_paths(text) if _A_FILE.search(path)]


def is_about_a_site(text: str) -> bool:
    """Tells whether the text mentions a website.

    A file name such as pricing.html does not count.
    """
    return bool(_SITE.search(_PATH.sub("", text)))


def find_sites(text: str, known: Collection[str] = ()) -> set[str]:
    """Returns the hosts in the text. A name that could also be a file counts if it is `known`."""
    return {found["host"].lower() for found in _find_addresses(text, known)}


def find_folders(text: str) -> list[str]:
    named = (re.sub(r"^[.~]+/|[/.]+$", "", found) for found in _FOLDER.findall(text))
    return [n for n in named if n and "." not in n[-5:] and not _GENERIC_PAGE_WORD.fullmatch(n)]


def find_routes(text: str) -> list[str]:
    text = _FOLDER.sub("", _A_DESTINATION.sub("", text))
    routes = (*_ROUTE.findall(text), *(found["path"] for found in _find_addresses(text, ())))
    return [route.rstrip(".") for route in routes if route and route.strip("/.")]


def find_page_names(text: str) -> list[str]:
    """Returns the word before each "page", such as "pricing"."""
    names = ("".join(groups).lower() for groups in _PAGE.findall(_A_DESTINATION.sub("", text)))
    return [name for name in names if not _GENERIC_PAGE_WORD.fullmatch(name)]


def names_a_location(text: str) -> bool:
    return bool(find_sites(text) or find_routes(text) or re.search(r"(?:site|page)\b", text))


def remove_locations(text: str) -> str:
    """Removes addresses, files and pages' names, but keeps the name of where a link leads."""
    text = _A_DESTINATION.sub(lambda found: re.sub(r"[/.]|$", " _", found[0]), text)
    for place in (_AN_ADDRESS_OR_ID, _PATH, _FOLDER, _ROUTE, _A_PAGES_NAME):
        text = place.sub(" ", text)
    return text


def _find_addresses(text: str, known: Collection[str]) -> list[re.Match[str]]:
    return [
        found
        for found in _ADDRESS.finditer(_A_DESTINATION.sub("", text))
        if found["scheme"]
        or (host := found["host"].lower()) in known
        or _SURELY_A_HOST.search(host)
        or not (found["code"] or _A_FILE.search(host) or not found["host"][1:].islower())
    ]
