"""The health check, on real pages in Chromium."""

import pytest

from tests.support.gate import PLANS, STYLE, Project, standing
from tests.support.web import Reply, page

CRASH = "<script>document.querySelector('#buy-now').onclick = null</script>"


@pytest.fixture
def project(evident, tmp_path):
    return Project(evident, tmp_path)


def problems(result):
    assert "verdict" in result, result
    return [each["message"] for each in result["problems"] if not each.get("accepted")]


def test_each_problem_of_a_page_is_named_until_it_is_accepted(project):
    (project.site / "app.js").write_text("\nsetTimeout(() => null.price, 10);")
    broken = f"""{PLANS}<script src=/app.js></script><img src=/gone.png alt=Logo>
    <div style="width: 1500px">Wide table</div><p><a href=/old>Old offer</a> <a href=#faq>FAQ</a>
    <script>fetch('/plans.json'); console.error('No %s', 'plans')</script>"""
    failed = project.gate(broken, "--checks", "health")
    assert problems(failed) == [
        "Uncaught “TypeError: Cannot read properties of null (reading 'price')” at /app.js:2:23",
        "The data request answered HTTP 404: /plans.json",
        "The image “Logo” at /gone.png is broken",
        "The link “Old offer” leads to /old, which answers HTTP 404",
        "The link “FAQ” leads to #faq, which is not a place on the page",
        "The page scrolls 228 px sideways, at the box around “Wide table”",
    ]
    assert (failed["verdict"], failed["console_errors"]) == ("FAIL", ["No plans"])
    assert len(project.run("baselines", "approve", failed["run_id"])["accepted_problems"]) == 6
    [new] = problems(project.gate(CRASH + broken, "--checks", "health"))
    assert "setting 'onclick'" in new


def test_what_evident_refused_and_what_a_frame_threw_are_not_the_pages_fault(project):
    found = project.gate(
        f"""{PLANS}<script src="https://www.googletagmanager.com/gtag/js"></script>
        <script>gtag('event')</script><img src="https://cdn.example/a.png" alt=Team>
        <script>fetch('/api/track', {{method: 'POST'}})</script><p><a href=/logout>Leave</a>
        <a href=https://other.example/>Partner</a> <a href=#menu data-toggle=menu>Menu</a></p>
        <iframe title=Ad srcdoc="<script>null.x</script>Ad"></iframe>""",
        "--checks",
        "health",
    )
    assert (found["verdict"], found["problems"]) == ("PASS", [])


def test_a_link_that_changed_and_a_control_that_died_fail_but_a_random_address_does_not(project):
    share = "<a id=s>Share</a><div style='height: 2000px'></div><button>Far</button><script>s.href = 'https://x.example/' + crypto.getRandomValues(new Uint32Array(1))</script>"
    assert project.gate(PLANS + share, "--checks", "health")["verdict"] == "PASS"
    veil = "<div id=veil style='position: absolute; top: 2000px; width: 90%; height: 900px'></div><style>#buy { pointer-events: none }</style>"
    assert problems(
        project.gate(PLANS.replace("/terms", "/") + share + veil, "--checks", "health")
    ) == [
        "The control “Buy” can no longer be clicked: it has `pointer-events: none`",
        "The control “Far” can no longer be clicked: #veil covers it",
        "The link “Terms of sale” led to /terms, and now leads to /",
    ]


@pytest.mark.usefixtures("plans_baseline")
def test_only_a_baseline_from_before_the_health_check_records_its_problems(project):
    assert project.gate(PLANS + CRASH, "--checks", "health")["verdict"] == "FAIL"
    (project.shelf / "plans" / "health.json").unlink()
    recorded = project.gate(PLANS + CRASH, "--checks", "health")
    assert (recorded["verdict"], "records 1 problem" in recorded["reasons"][0]) == ("PASS", True)
    [new] = problems(project.gate(f"{PLANS}{CRASH}<script>start()</script>", "--checks", "health"))
    assert "start is not defined" in new


def test_a_dev_servers_overlay_fails_and_is_never_a_baseline(project, serve):
    overlay = "<vite-error-overlay id=o></vite-error-overlay><script>o.attachShadow({mode: 'open'}).innerHTML = '<pre>main.jsx: Unexpected token (3:1)</pre>'</script>"
    failed = project.run("gate", serve(Reply(page(overlay, head=STYLE), 500)).url())
    assert standing(failed) == ("FAIL", "missing")
    assert problems(failed) == ["The dev server shows an error: “main.jsx: Unexpected token (3:1)”"]
    assert not project.shelf.exists()
