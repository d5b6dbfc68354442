"""Whether tests, checks and gates tell right fixes from wrong ones, on edited real sites."""

import json
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks import edited_pages as edits
from benchmarks.bench import Evident, Json, fresh_evident, parse_folder, serving
from benchmarks.edited_pages import Edit, Page, Target
from evident.evidence.text.normalize import as_read

TARGETS = [
    Target(
        "modern-business",
        "pricing.html",
        ".card-body > .mb-3",
        "$9",
        "$12",
        3,
        ".col-xl-4:last-child .card-body > .mb-3",
    ),
    Target(
        "modern-business", "pricing.html", "li", "5 users", "8 users", 4, ".col-xl-4:last-child li"
    ),
    Target(
        "modern-business",
        "faq.html",
        "#collapseTwo .accordion-body",
        "second item's",
        "billing item's",
        2,
        "#collapseOne2 .accordion-body",
        "Accordion Item #2",
    ),
    Target(
        "gentelella",
        "production/pricing_tables.html",
        ".pricing-tier > div",
        "$29",
        "$24",
        1,
        ".pricing-tier:first-child > div:nth-child(2)",
        "Annual −20%",
    ),
    Target(
        "gentelella",
        "production/landing.html",
        "details > div",
        "pure frontend",
        "static",
        1,
        "details:first-of-type > div",
        "Do I need a backend?",
    ),
    Target("sqlite", "prosupport.html", "td", "$8K-85K/year", "$8K-35K/year", 1, "td[width='165']"),
    Target("sqlite", "prosupport.html", "p", "$35000", "$85000", 0, "body > p:last-of-type"),
    Target(
        "adminlte",
        "pages/examples/e-commerce.html",
        "#product-comments",
        "Vivamus rhoncus nisl",
        "Buyers like the fit",
        2,
        ".card-body .col-12 > p",
        "Comments",
    ),
    Target(
        "gentelella-rtl",
        "public/e_commerce.html",
        ".price-tax",
        "880,000",
        "870,000",
        1,
        ".prod_title + p",
    ),
    Target(
        "python-docs",
        "faq/general.html",
        "p",
        "every 12 months",
        "every 9 months",
        1,
        "#what-is-python > p",
    ),
]


def saved_test(evident: Evident, url: str, target: Target) -> str:
    """A baseline, an agent's finding on the statement, and its correction as a test."""

    def call(tool: str, **arguments: object) -> Json:
        result = evident("call", tool, json.dumps(arguments))
        assert result["state"] == "complete", result
        return result

    def browse(*more: Json) -> Json:
        steps = [{"action": "open", "url": url}, *more]
        plan = {"mode": "browser", "objective": target.old, "network": "data", "steps": steps}
        return evident("inspect", call("evident_browse", plan=plan)["run_id"], "--full")

    record = browse()
    if target.opens:
        control = next(c for c in record["steps"][0]["controls"] if target.opens in c["text"])
        record = browse({"action": "activate_control", "control": control})
    number, run_id = len(record["steps"]) - 1, record["run_id"]
    elements = enumerate(as_read(element["text"]) for element in record["steps"][-1]["elements"])
    index, text = next((index, text) for index, text in elements if target.old in text)
    citations = [{"step": number, "element": index, "quote": text[:200]}]
    finding = {
        "title": "Wrong",
        "kind": "observed",
        "check": "offer_clarity",
        "citations": citations,
    }
    review = {
        "summary": "One flaw.",
        "findings": [finding | {"change": "Fix", "acceptance": "It is"}],
    }
    call("evident_report", run_id=run_id, review=review)
    criteria = [
        {"step": number, "element": index, "expected_text": text.replace(target.old, target.new)}
    ]
    return str(
        call("evident_save_test", run_id=run_id, finding=0, criteria=criteria, confirm=True)[
            "test_id"
        ]
    )


def trials(target: Target) -> Iterator[tuple[str, list[Edit], tuple[str, ...]]]:
    """Each edit, with the tools that are tried on it. All four must pass the plain right fix."""
    unreadable = edits.UNREADABLE | (edits.ANOTHER_AMOUNT if target.new[0] == "$" else {})
    for group, tools in (
        (edits.RIGHT | edits.WRONG, ("test",)),
        ({"right fix": edits.RIGHT["right fix"]}, ("says", "never_says", "gate")),
        (unreadable, ("test", "says")),
        (edits.WRONG_PAGE, ("test", "never_says", "gate")),
        (edits.STILL_SAID, ("never_says",)),
    ):
        yield from ((name, moves, tools) for name, moves in group.items())


def outcomes(evident: Evident, folder: Path, target: Target) -> Iterator[tuple[str, str, Json]]:
    """For each edit and tool, the result."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(folder / target.site, Path(scratch, "site"))
        (copy / "login.html").write_text(edits.SIGN_IN_PAGE, encoding="utf-8")
        file = copy / target.page
        original = file.read_text(encoding="utf-8")
        with serving(copy) as origin:
            evident("authorize", origin)
            url = f"{origin}/{target.page}"
            test_id = saved_test(evident, url, target)
            [exported] = evident.call("export_checks", url=origin)["checks"]

            def run(tool: str, name: str) -> Json:
                if tool == "test":
                    return evident("verify", test_id, "--saved", "--change", name)
                if tool == "gate":
                    baseline = f"{name} {test_id}"
                    return evident.call(
                        "evident_gate", url=url, checks=["visual"], baseline=baseline
                    )
                check = {**exported, "page": url, "never_says": []}
                if tool == "never_says":
                    is_there = name not in edits.WRONG_PAGE  # a missing control would settle it
                    opens = exported.get("open", []) if is_there else []
                    check = {"name": name, "page": url, "open": opens, tool: [edits.WITHDRAWN]}
                return evident.call("check", url=origin, checks=[check])

            for name, moves, tools in trials(target):
                page = Page(original, target)
                for edit in moves:
                    edit(page)
                file.write_text(page.html, encoding="utf-8")
                if name == "page gone":
                    file.unlink()
                yield from ((name, tool, run(tool, name)) for tool in tools)


def main() -> None:
    folder = parse_folder(__doc__, "one unpacked site in each folder")
    tally: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    with fresh_evident(browser_enabled=True) as evident:
        for target in TARGETS:
            for name, tool, result in outcomes(evident, folder, target):
                tally[name, tool][outcome := result.get("outcome", "inconclusive")] += 1
                if (outcome == "passed") != (name in edits.RIGHT):
                    details = [check["detail"] for check in result.get("checks", [])]
                    detail = next(iter(details or result.get("reasons", [])), result.get("detail"))
                    trial = f"{target.site} “{target.old}”, {name}, {tool}"
                    print(f"{trial}: {outcome}. {detail:.160}", flush=True)
    print(f"\n{'Edit':28}{'Tool':12}passed  failed  inconclusive")
    for (name, tool), counted in tally.items():
        counts = f"{counted['passed']:6}{counted['failed']:8}{counted['inconclusive']:14}"
        print(f"{name:28}{tool:12}{counts}")


if __name__ == "__main__":
    main()
