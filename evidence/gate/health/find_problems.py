"""Finds the problems that a page has by itself, and what it has lost since its base."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import get_args
from urllib.parse import quote, unquote

from msgspec.structs import replace

from evident.evidence.gate.accepted_violations import has_only_generated_difference
from evident.evidence.gate.health.records import (
    HealthBaseline,
    HealthProblem,
    InspectedElement,
    Inspection,
    KnownProblem,
    PageWeight,
    ProblemKind,
)
from evident.evidence.text.normalize import clip, count

# A minifier gives out names of one or two letters afresh in each build. It keeps the name of a
# property, as in "reading 'id'".
_MINIFIED_NAME = re.compile(r"(?<![\w$])(?<!ing ')[\w$]{1,2}(?![\w$])")
# These are a hash before a file's extension, and a version after it.
_BUILD_HASH = re.compile(
    r"[.-](?:(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{8,}|(?=\w*\d)(?=\w*[A-Z])(?=\w*[a-z])\w{8})"
    r"(?=\.\w{2,5}(?:[?#]|$))"
)
_FILE_VERSION = re.compile(r"(\.(?!php|aspx?|html?)\w{2,5})\?(?:v|ver|version|h|hash)=[\w.-]+$")
_TOLERATED_GROWTH = 16  # pixels, of an overflow that is known


def strip_roots(text: str, roots: Sequence[str]) -> str:
    """Writes the site's own addresses as paths, so that they are the same on any server."""
    for root in sorted(roots, key=len, reverse=True):
        text = "/" if f"{text}/" == root else text.replace(root, "/")
        text = text.replace(quote(root, safe=""), "%2F")
    return text


def list_problems(
    found: Inspection, dead_ends: Mapping[str, str], roots: Sequence[str]
) -> list[HealthProblem]:
    """`dead_ends` says what is wrong at each address that leads nowhere."""
    pictured = {image.address for image in found.images}
    problems = [
        HealthProblem(
            kind=error.kind,
            message=strip_roots(error.describe(), roots),
            key=_make_key(
                error.kind, error.place if error.kind == "request" else error.message, roots
            ),
            may_be_ours=error.may_be_ours and error.kind == "exception",
        )
        for error in found.errors
        if error.kind != "console" and error.place not in pictured
    ]
    for image in _keep_first_of_each_address(found.images):
        address = _show(image.address, roots)
        message = (
            f"The image {f'“{clip(image.label, 60)}” at ' * bool(image.label)}{address} is broken"
        )
        problems.append(_build_problem("image", image, message, _make_key("image", address, ())))
    for link in _keep_first_of_each_address(found.links):
        fault = "is not a place on the page" if link.has_no_target else dead_ends.get(link.address)
        if fault:
            address = _show(link.address, roots)
            address = address[address.find("#") :] if link.has_no_target else address
            message = f"{_name_link(link)} leads to {address}, which {fault}"
            problems.append(_build_problem("link", link, message, f"link {address}"))
    if wide := found.overflow:
        message = f"The page scrolls {wide.excess} px sideways, at {wide.label or wide.selector}"
        problems.append(
            replace(_build_problem("overflow", wide, message, "overflow"), size=wide.excess)
        )
    return problems


def build_health_baseline(
    found: Inspection, problems: Sequence[HealthProblem], weight: PageWeight, roots: Sequence[str]
) -> HealthBaseline:
    """Returns a baseline that accepts these problems. A dev server's overlay is never accepted."""
    links = {
        label: tuple(strip_roots(link.address, roots) for link in each)
        for label, each in _group_by_label(found.links).items()
    }
    controls = {
        label: (sum(not c.obstacle for c in each), sum(bool(c.obstacle) for c in each))
        for label, each in _group_by_label(found.controls).items()
    }
    known = sorted((p.key, p.size) for p in problems if p.kind != "overlay")
    return HealthBaseline(tuple(KnownProblem(*each) for each in known), links, controls, weight)


def mark_known(
    problems: Sequence[HealthProblem], known: Sequence[KnownProblem]
) -> list[HealthProblem]:
    """Each known problem excuses one, so the same error in a second place is new."""
    unused, sizes = Counter(each.key for each in known), {each.key: each.size for each in known}
    marked = []
    for problem in problems:
        is_known = (
            unused[problem.key] > 0 and problem.size <= sizes[problem.key] + _TOLERATED_GROWTH
        )
        unused[problem.key] -= is_known
        marked.append(replace(problem, accepted=is_known))
    return marked


def sort_problems(problems: Sequence[HealthProblem]) -> tuple[HealthProblem, ...]:
    """Puts those that fail the gate first, and the errors first among them."""
    return tuple(
        sorted(problems, key=lambda p: (not p.is_blocking, get_args(ProblemKind).index(p.kind)))
    )


def list_regressions(
    found: Inspection, before: HealthBaseline, roots: Sequence[str]
) -> list[HealthProblem]:
    """Lists the controls that can no longer be clicked, and the links that lead elsewhere."""
    return [*_list_dead_controls(found, before), *_list_changed_links(found, before, roots)]


def _list_dead_controls(found: Inspection, before: HealthBaseline) -> Iterator[HealthProblem]:
    by_obstacle = defaultdict(list)
    now = _group_by_label(found.controls)
    gone = [label for label in before.controls if label and label not in now]
    for label, controls in now.items():
        # A control may have been reworded too, as from "Buy" to "Buy now".
        earlier = (before.controls[old] for old in gone if label and (old in label or label in old))
        could_be_clicked, could_not = before.controls.get(label) or next(earlier, (0, 0))
        dead = [control for control in controls if control.obstacle]
        lost = min(could_be_clicked - (len(controls) - len(dead)), len(dead) - could_not)
        for control in dead[: max(0, lost)]:
            by_obstacle[control.obstacle].append(control)
    for obstacle, (first, *others) in by_obstacle.items():
        name = f"“{clip(first.label, 60)}”" if first.label else first.selector
        more = f" The same is true of {count(len(others), 'other control')}" * bool(others)
        message = f"The control {name} can no longer be clicked: {obstacle}.{more}"
        yield _build_problem("control", first, message.removesuffix("."), f"control {name}")


def _list_changed_links(
    found: Inspection, before: HealthBaseline, roots: Sequence[str]
) -> Iterator[HealthProblem]:
    for label, links in _group_by_label(found.links).items():
        now = [(link, strip_roots(link.address, roots)) for link in links]
        earlier = list(before.links.get(label, ()))
        for is_match in (str.__eq__, _has_only_a_new_id, _has_only_a_new_hash):
            for link, new in list(now):
                if (old := next((old for old in earlier if is_match(old, new)), None)) is not None:
                    earlier.remove(old)
                    now.remove((link, new))
        for (link, new), old in zip(now, filter(None, earlier), strict=False):
            target = f"to {_show(new, ())}" if new else "nowhere"
            message = f"{_name_link(link)} led to {_show(old, ())}, and now leads {target}"
            yield _build_problem("changed_link", link, message, f"changed_link {label} {new}")


def _has_only_a_new_id(old: str, new: str) -> bool:
    (old_page, _, old_id), (new_page, _, new_id) = old.partition("#"), new.partition("#")
    is_same_page = old_page == new_page and old_id and new_id and "/" not in old_id + new_id
    return bool(is_same_page) and has_only_generated_difference(old_id, new_id)


def _has_only_a_new_hash(old: str, new: str) -> bool:
    return old.startswith("/") and _remove_hash(old) == _remove_hash(new)


def _remove_hash(address: str) -> str:
    return _FILE_VERSION.sub(r"\1", _BUILD_HASH.sub("", address))


def _group_by_label(elements: Sequence[InspectedElement]) -> dict[str, list[InspectedElement]]:
    groups = defaultdict(list)
    for element in elements:
        if element.is_compared:
            groups[element.label].append(element)
    return groups


def _keep_first_of_each_address(elements: Sequence[InspectedElement]) -> list[InspectedElement]:
    """Prefers one that can be seen."""
    first: dict[str, InspectedElement] = {}
    for element in sorted(elements, key=lambda each: each.box is None):
        first.setdefault(element.address, element)
    return list(first.values())


def _build_problem(
    kind: ProblemKind, element: InspectedElement, message: str, key: str
) -> HealthProblem:
    return HealthProblem(
        kind=kind, message=message, selector=element.selector, box=element.box, key=key
    )


def _make_key(kind: str, subject: str, roots: Sequence[str]) -> str:
    """An address loses its query, which often holds only a version or the time."""
    subject = strip_roots(subject, roots)
    if kind in ("request", "image"):
        return f"{kind} {_remove_hash(subject.partition('?')[0])}"
    return f"{kind} {_MINIFIED_NAME.sub('_', subject)}"


def _name_link(link: InspectedElement) -> str:
    return f"The link “{clip(link.label, 60)}”" if link.label else f"The link at {link.selector}"


def _show(address: str, roots: Sequence[str]) -> str:
    return clip(unquote(strip_roots(address, roots)), 200)
