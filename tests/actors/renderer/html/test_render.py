"""Reports of every kind, opened in a real browser. The model is scripted."""

import html
import io
import random
import re
from functools import reduce
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import fields, replace
from PIL import Image

from evident.actors.browser.probe import axe_source
from evident.actors.renderer.html.direction import find_direction
from evident.actors.renderer.html.render import BaselineRun, render_report
from evident.actors.store import run_files
from evident.actors.store.run_folder import run_folder
from evident.evidence.capture.step import Box, Element
from evident.evidence.findings.highlights import find_highlight_boxes
from tests.support.competitor_sites import CompetitorSites
from tests.support.gate import FAINT, PLANS, Project, flaws
from tests.support.pixels import MARKED, TARGET, painted
from tests.support.web import Reply, Site, page

HOSTILE = (
    '"\'></svg></title><img src=x onerror=alert(1)><script>document.title="owned"</script>{{ 7*7 }}'
)
KINDS = ["review", "repeat review", "before and after", "checks", "gate", "browse", "http"]
QUESTION = "What does phone support cost?"
FAR_DOWN = f"""<h1>Acme</h1><div style="height:1700px">Lorem ipsum dolor</div>
<p style="margin-left:500px">{MARKED}</p><a href="/terms">Terms</a>"""
# These are names in Evident's own tables or folders, and no page, model or user writes them.
OUR_OWN = {"path", "action", "created_at", "earlier_at", "logo", "link"}


@pytest.fixture(scope="module")
def reports(evident, demo, tmp_path_factory):
    sites, folder = [], tmp_path_factory.mktemp("reports")

    def serve(routes):
        sites.append(Site(routes))
        return sites[-1]

    site = serve({"/": page(FAR_DOWN), "/terms": page("<h1>Terms</h1><p>Pay monthly.</p>")})
    checks = f'site = "{site.origin}"\n[[check]]\npage = "/"\nsays = ["{TARGET}"]\n[[check]]\npage = "/terms"\nsays = ["Pay yearly."]'
    (folder / "checks.toml").write_text(checks)
    (project := Project(evident, folder)).gate(PLANS)
    evident.scan(site.url(), QUESTION)
    results = {
        "review": CompetitorSites(evident, serve).scan(),
        "repeat review": evident.scan(site.url(), QUESTION),
        "before and after": demo,
        "checks": evident.json("check", str(folder / "checks.toml")),
        "gate": project.gate(PLANS.replace("$29", "$39") + FAINT),
        "browse": evident.browse(site.url(), expect=[TARGET, "Free for ever"]),
        "http": evident.json("observe", site.url(), "--contains", "Acme"),
    }
    for each in sites:
        each.close()
    return {kind: Path(result["report_path"]) for kind, result in results.items()}


def opened(viewer, path, width=1440):
    events = []
    viewer.on("request", lambda request: events.append(request.url))
    viewer.on("console", lambda message: events.append(message.text))
    viewer.on("pageerror", lambda error: events.append(str(error)))
    viewer.set_viewport_size({"width": width, "height": 900})
    viewer.goto(address := Path(path).as_uri())
    viewer.evaluate("document.querySelectorAll('details').forEach((each) => { each.open = true })")
    assert viewer.evaluate("document.documentElement.scrollWidth") == width
    assert [event for event in events if not event.startswith("data:")] == [address]
    return viewer


def stored(folder):
    with run_folder(folder) as files:
        pictures = {
            name: files.read(name) for name in files.hashes if name.endswith(("png", "jpg"))
        }
        return run_files.load(files), pictures


def poisoned(value, kind=str):
    """Returns the value with markup appended to every free-text field."""
    if isinstance(value, msgspec.Struct):
        free = (field for field in fields(value) if field.name not in OUR_OWN)
        return replace(value, **{f.name: poisoned(getattr(value, f.name), f.type) for f in free})
    if isinstance(value, tuple):
        return tuple(poisoned(item, kind) for item in value)
    is_free = isinstance(value, str) and "Literal" not in str(kind)
    return f"{value}/{HOSTILE}" if is_free else value


def assert_on_the_words(frame, box):
    outer, inner = frame.bounding_box(), box.bounding_box()
    box.evaluate("box => box.remove()")
    words = painted(io.BytesIO(frame.screenshot())).getbbox()
    x, y = inner["x"] - outer["x"], inner["y"] - outer["y"]
    assert (x, y, x + inner["width"], y + inner["height"]) == pytest.approx(words, abs=7)
    assert words[2] - words[0] > 130, "the words are too small to read"


@pytest.mark.parametrize("kind", KINDS)
def test_a_report_makes_no_requests_and_embeds_each_picture_once(reports, viewer, kind):
    for width in (360, 1440):
        opened(viewer, reports[kind], width)
    pictures = re.findall(r"data:image/[^\"]+", reports[kind].read_text())
    assert len(pictures) == len(set(pictures)) and bool(pictures) == (kind != "http")
    targets = viewer.eval_on_selector_all("a, use", "all => all.map(a => a.getAttribute('href'))")
    ids = viewer.eval_on_selector_all("[id]", "all => all.map(each => '#' + each.id)")
    assert set(targets) <= set(ids) and len(ids) == len(set(ids))


@pytest.mark.parametrize("kind", KINDS)
def test_a_report_passes_the_gates_audit_and_has_contrast_in_the_dark(
    evident, reports, viewer, kind
):
    result = evident.json("gate", str(reports[kind]), "--checks", "a11y")
    # That advisory rule takes any paragraph in larger type, such as a quote, for a heading.
    others = {flaw for flaw in flaws(result) if flaw[0] != "p-as-heading"}
    assert (result["verdict"], others) == ("PASS", set()), result["reasons"]
    viewer.emulate_media(color_scheme="dark")  # The gate saw it wide and light.
    opened(viewer, reports[kind], 360).evaluate(axe_source())
    found = viewer.evaluate("""axe.run({
        runOnly: ['wcag2a', 'wcag2aa', 'wcag22aa'], resultTypes: ['violations'],
    }).then(({violations}) => violations.map((each) => [each.id, each.nodes[0].html]))""")
    assert found == []


@pytest.mark.parametrize("kind", KINDS)
def test_markup_in_every_field_stays_text(reports, viewer, tmp_path, kind):
    run, pictures = stored(reports[kind].parent)
    earlier = run.plan.baseline and stored(reports[kind].parents[1] / run.plan.baseline)
    baseline = earlier and BaselineRun(poisoned(earlier[0]), earlier[1])
    (file := tmp_path / "report.html").write_text(render_report(poisoned(run), pictures, baseline))
    report = opened(viewer, file, 360)
    assert HOSTILE in report.inner_text("main") and report.title() != "owned"
    assert report.locator("img, [onerror], a:not([href^='#'])").count() == 0
    assert report.locator("script").count() == 1


def test_text_from_a_real_page_and_its_user_stays_text(evident, serve, viewer):
    text = html.escape(HOSTILE)
    body = f"<h1>{text}</h1><p>Lorem ipsum dolor {text}</p><details><summary>{text}</summary>{text} more</details><a href='https://a.example/{text}'>{text}</a>"
    report = opened(viewer, evident.scan(serve(page(body, text)).url(), HOSTILE)["report_path"])
    assert report.locator(".objective").inner_text() == HOSTILE
    assert HOSTILE in report.locator("#findings blockquote").first.inner_text()
    assert report.locator("img, a:not([href^='#'])").count() == 0


def test_the_policy_lets_no_other_script_run(reports, viewer, tmp_path):
    tampered = (
        reports["review"]
        .read_text()
        .replace("<main>", "<main><script>document.title='owned'</script>")
    )
    (file := tmp_path / "report.html").write_text(tampered)
    viewer.goto(file.as_uri())
    assert viewer.title() != "owned" and viewer.locator(".controls").is_visible()


@pytest.mark.parametrize("width", [360, 1440])
def test_highlights_sit_on_the_words_and_one_click_leads_to_the_whole_page(reports, viewer, width):
    report = opened(viewer, reports["repeat review"], width)
    match = report.locator("#questions figure").first
    assert_on_the_words(match.locator(".shot"), match.locator(".highlight:visible").last)
    report.get_by_role("button", name="Next").click()
    match.locator("a").click()
    report.locator("#step-0 .screen:focus").wait_for()
    assert_on_the_words(report.locator("#step-0 .screen"), report.locator(":target .highlight"))


def test_the_replay_works_by_keyboard_and_every_step_shows_without_it(reports, viewer):
    def shown(report=viewer):
        return [step.get_attribute("id") for step in report.locator(".step:visible").all()]

    opened(viewer, reports["review"]).get_by_role("button", name="Next").focus()
    seen = shown()
    for key in ("Enter", "ArrowRight", "Tab", "ArrowLeft", "ArrowLeft", "ArrowLeft"):
        viewer.keyboard.press(key)
        seen += shown()
    assert seen == [f"step-{number}" for number in (0, 1, 2, 2, 1, 0, 0)]
    assert viewer.get_attribute("#steps .thumbnails [aria-current]", "href") == "#step-0"

    plain = viewer.context.browser.new_page(java_script_enabled=False)
    plain.goto(reports["review"].as_uri())
    assert len(shown(plain)) == viewer.locator(".step").count() > 5
    assert not plain.locator(".controls").is_visible()


def test_three_findings_are_expanded_and_a_link_or_printing_expands_the_others(
    reports, viewer, tmp_path
):
    run, pictures = stored(reports["review"].parent)
    [first] = run.model_review.findings
    kinds = ("strength", "observed", "hypothesis", "observed", "observed")
    findings = tuple(replace(first, kind=kind, title=f"Title {n}") for n, kind in enumerate(kinds))
    run = replace(run, model_review=replace(run.model_review, findings=findings))
    (file := tmp_path / "report.html").write_text(render_report(run, pictures))
    viewer.goto(file.as_uri())
    assert viewer.locator(".first bdi:not(.note)").all_inner_texts() == [
        "Title 1",
        "Title 2",
        "Title 3",
    ]
    assert viewer.locator("#finding-2 .pin:visible").all_text_contents() == ["2", "2"]
    assert viewer.locator("#findings .wording:visible").count() == 3
    looks = "all => all.map(each => getComputedStyle(each).borderLeftStyle)"
    assert len(set(viewer.eval_on_selector_all(".finding", looks))) == 3
    viewer.emulate_media(media="print")
    assert viewer.locator("#findings .wording:visible").count() == 5
    viewer.emulate_media(media="screen")
    viewer.goto(f"{file.as_uri()}#finding-5")
    viewer.locator("#finding-5 .wording").wait_for()


def test_a_right_to_left_quote_reads_from_the_right_and_a_long_cjk_one_wraps(
    evident, serve, viewer
):
    arabic, japanese = (
        "الدعم الهاتفي يكلف 42 دولارا في الشهر.",
        "電話サポートの料金は月額4200円です。" * 5,
    )
    site = serve(page(f"<p dir=rtl>{arabic}</p><p>{japanese}</p>"))
    report = opened(
        viewer, evident.browse(site.url(), expect=[arabic, japanese])["report_path"], 360
    )
    directions = "all => all.map(each => getComputedStyle(each).direction)"
    assert report.eval_on_selector_all("blockquote", directions) == ["rtl", "ltr"]


def test_the_operators_brand_is_shown_and_a_missing_logo_is_only_a_warning(
    evident, serve, viewer, tmp_path
):
    Image.new("RGB", (120, 40), "navy").save(logo := tmp_path / "our logo.PNG")
    brand = {"brand_name": "Hill & <Vale>", "brand_logo": str(logo), "cta_url": "hill.example/call"}
    variables = {f"EVIDENT_{name.upper()}": value for name, value in brand.items()}

    def observed(**more):
        url = serve(page("<p>Acme</p>")).url()
        result = evident.json("observe", url, "--contains", "Acme", environment=variables | more)
        return result, opened(viewer, result["report_path"])

    _, report = observed()
    assert report.inner_text(".brand") == "Hill & <Vale>"
    assert report.eval_on_selector(".brand img", "logo => logo.naturalWidth") == 120
    assert report.get_attribute("footer a", "href") == "https://hill.example/call"
    logo.unlink()
    result, report = observed(EVIDENT_SHOW_EVIDENT_CTA="no")
    assert report.locator("img, footer a").count() == 0
    assert "our logo.PNG" in result["suggestions"][0]
    refused = evident.json("status", environment={"EVIDENT_CTA_URL": "javascript:alert(1)"})
    assert refused["code"] == "bad_setting"


def test_heavy_pages_blur_to_fit_while_the_cited_words_stay_sharp(evident, serve, viewer, tmp_path):
    noise = io.BytesIO()
    Image.frombytes("RGB", (640, 700), random.Random(0).randbytes(640 * 700 * 3)).save(noise, "PNG")
    links = "".join(f'<a href="/{n}">Support {n}</a> ' for n in range(7))
    routes = {
        f"/{n}": page(f'<h1>Page {n}</h1><img src="/noise" alt="" width={1200 + n}>')
        for n in range(7)
    }
    routes |= {
        "/": page(f"{links}<p>{MARKED}</p>"),
        "/noise": Reply(noise.getvalue(), type="image/png"),
    }
    path = Path(evident.scan(serve(routes).url(), QUESTION)["report_path"])
    run, pictures = stored(path.parent)
    assert sum(map(len, pictures.values())) > 4_000_000 > path.stat().st_size
    assert len({step.url for step in run.steps}) == 8

    (small := tmp_path / "small.html").write_text(render_report(run, pictures, largest=250_000))
    assert small.stat().st_size <= 250_000
    report = opened(viewer, small)
    assert report.locator(".embedded-pictures g:has(image)").count() == len(set(pictures.values()))
    assert "were reduced to keep" in report.inner_text("footer")
    match = report.locator("#questions figure").first
    assert_on_the_words(match.locator(".shot"), match.locator(".highlight:visible").last)

    bare = render_report(run, pictures, largest=1)
    assert "data:image" not in bare and "left out" in bare and TARGET in bare


@pytest.mark.parametrize(
    "style",
    [
        "",
        "width:150px;word-break:break-all",
        "text-transform:uppercase",
        "direction:rtl;text-align:left",
    ],
)
def test_a_highlight_covers_the_quoted_words_and_not_their_paragraph(evident, serve, style):
    body = f'<p style="{style}">We are open <b>all</b> week. {MARKED} and that is all there is.</p>'
    step = evident.look(serve(page(body)).url())
    element = msgspec.convert(step["elements"][0], Element)
    boxes = find_highlight_boxes(element, element.text[22:53])
    mask = painted(step["images"][0]["path"])
    whole = reduce(Box.joined, boxes)
    assert (whole.x, whole.y, whole.right, whole.bottom) == pytest.approx(mask.getbbox(), abs=6)
    for box in boxes:
        assert (
            mask.crop((box.x, box.y, box.right, box.bottom)).histogram()[255]
            > 0.4 * box.width * box.height
        )


def test_back_returns_to_where_the_reader_was(reports, viewer):
    link = opened(viewer, reports["review"]).locator("#findings .where a").first
    viewer.locator("#steps .thumbnails a").last.click()
    viewer.locator(".screen:focus").wait_for()
    link.scroll_into_view_if_needed()
    was = viewer.evaluate("scrollY")
    link.click()
    viewer.locator(".screen:focus").wait_for()
    viewer.evaluate(
        "new Promise((done) => { onhashchange = () => setTimeout(done, 50); history.back() })"
    )
    assert viewer.evaluate("scrollY") == was


def test_the_replay_keeps_its_step_across_back_and_a_reload(reports, viewer):
    opened(viewer, reports["review"]).locator("#steps .thumbnails a").first.click()
    viewer.locator(".screen:focus").wait_for()
    viewer.get_by_role("button", name="Next").click()
    viewer.locator("#steps .thumbnails a").last.click()
    viewer.locator("#step-1").wait_for(state="hidden")
    viewer.go_back()
    viewer.locator("#step-1").wait_for()
    viewer.reload()
    assert viewer.locator(".step:visible").get_attribute("id") == "step-1"


def test_a_prices_crop_keeps_its_plan_and_is_readable_on_a_phone(evident, serve, viewer):
    card = f"<div style='margin:300px 600px'><h2>Team</h2><p style='margin-top:150px;width:max-content'>{MARKED}</p></div>"
    record = evident.scan(serve(page(f"<h1>Acme</h1>{card}")).url(), QUESTION)
    name = next(e["box"] for e in record["steps"][0]["elements"] if e["text"] == "Team")
    frame = opened(viewer, record["report_path"], 360).locator("#questions .frame:visible").first
    _, top, width, _ = map(int, frame.get_attribute("viewBox").split())
    assert top <= name["y"] and frame.bounding_box()["width"] / width >= 0.7


def test_a_clients_copy_has_nothing_that_is_meant_for_the_operator(evident, tmp_path, viewer):
    (tmp_path / "index.html").write_text(page("<h1>Acme</h1><p>Lorem ipsum dolor</p><a href=/a>A</a>"))  # fmt: skip
    run = evident.json("scan", tmp_path, "--question", QUESTION)["run_id"]
    evident.json("view", run, "--for-client", "-o", file := tmp_path / "copy.html")
    words = opened(viewer, file).inner_text("body")
    assert "What was read" in words and "folder.localhost" not in file.read_text()
    assert not re.search(r"agent|Isolation|Step \d|By rule|`?evident [a-z]+|Requests:", words)


@pytest.mark.parametrize(
    ("text", "direction"),
    [
        ("Acme تقدم تجربة مجانية لمدة [number of days] يوما", "rtl"),
        ("“تجربة مجانية لمدة شهر” is missing", "ltr"),
        ("$49", "ltr"),
    ],
)
def test_wording_runs_in_the_direction_of_most_of_its_own_words(text, direction):
    assert find_direction(text) == direction


def test_unfollowed_links_are_all_counted_even_when_their_list_is_cut(evident, serve):
    links = (
        f'<a href="/p{n}">Page {n}</a><a href="https://s{n}.example/">Site</a>' for n in range(45)
    )
    result = evident.scan(serve(page("<h1>Acme</h1>" + "".join(links))).url(), max_pages=1)
    report = Path(result["report_path"]).read_text()
    assert "45 pages seen and not rendered" in report and "links to 45 other sites" in report


def test_a_comparison_of_two_files_names_them_and_no_site(evident, tmp_path):
    for colour in ("red", "blue"):
        Image.new("RGB", (60, 40), colour).save(tmp_path / f"{colour}.png")
    result = evident.json("baselines", "diff", "red.png", "blue.png", cwd=tmp_path)
    fixes = evident.cli("view", result["run_id"], "--format", "md", "-o", "-").stdout
    for said in (Path(result["report_path"]).read_text(), fixes):
        assert "red.png" in said and "blue.png" in said and "The two pictures differ" in said
        assert not re.search("localhost|about:blank|the gate|evident (gate|baselines)", said)
