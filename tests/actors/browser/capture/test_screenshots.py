"""On each hard layout, the recorded box lands on its text in the stored picture."""

import pytest

from tests.support.pixels import MARKED, TARGET, assert_lands, painted
from tests.support.product import sees, texts
from tests.support.web import Reply, page

P = f"<p>{MARKED}</p>"


def filler(height):
    return f'<div style="height:{height}px"><p>Other words, {height} px of them.</p></div>'


def shadow(markup, light=""):
    return f'<div><template shadowrootmode="open">{markup}</template>{light}</div>'


CONSENT = """<div style="position:fixed;inset:0;background:#000c;z-index:9">
<div style="background:#fff;margin:20vh auto;width:300px">We use cookies.
<button onclick="fetch('/consented')">Accept all</button></div></div>"""
FADES = """<script>new IntersectionObserver(([e]) => late.style.opacity = +e.isIntersecting)
.observe(late)</script>"""

LAYOUTS = {
    "plain": P,
    "below the fold": filler(2500) + P + filler(900),
    "consent overlay that locks scrolling": f"<style>html,body{{overflow:hidden;height:100%}}</style>{filler(1500)}{P}{CONSENT}",
    "consent bar over the text": f'{filler(700)}{P}<div style="position:fixed;bottom:0;left:0;right:0;height:200px;background:#eee">This site uses cookies <button>OK</button></div>',
    "consent overlay that fixes the body": f"<style>body{{position:fixed;overflow:hidden;width:100%}}</style><main>{filler(1500)}{P}</main>{CONSENT}",
    "consent bar that fixes the body": f'<style>body{{position:fixed;width:100%}}</style>{filler(1500)}{P}<div class=cookie-banner style="position:fixed;bottom:0;width:100%;height:90px">Cookies? <nav><a href=/p>Policy</a></nav></div>',
    "consent overlay that locks and blurs a wrapper": f'<div style="height:100vh;overflow:hidden;filter:blur(6px)">{filler(1500)}{P}</div>{CONSENT}',
    "absolute modal": f'{P}<div role=dialog aria-modal=true style="position:absolute;inset:0;background:#000c">Join us</div>',
    "scroll snapping": f"<style>html{{scroll-snap-type:y mandatory}}section{{height:100vh;scroll-snap-align:start}}</style><section>One</section><section>Two</section><section>{P}</section>",
    "right to left by its body": f'<script>document.body.dir="rtl"</script><div style="width:1400px">Wide</div>{P}{filler(1200)}',
    "a field that shadows its form's methods": f"<form><input type=hidden name=matches><input type=hidden name=id>{P}</form>",
    "modal dialog": f"{P}<dialog id=d><p>Join our list</p></dialog><script>d.showModal()</script>",
    "loads on scroll": f"""{filler(3000)}<p id=late style="min-height:20px"></p>{filler(400)}<script>
        new IntersectionObserver(([e]) => e.isIntersecting && !late.firstChild &&
        fetch('/late').then(r => r.text()).then(t => late.innerHTML = t)).observe(late)</script>""",
    "fades in on scroll, and out again": f'{filler(3000)}<p id=late style="opacity:0;transition:opacity 2s">{MARKED}</p>{filler(2000)}{FADES}',
    "sticky header and a 100vh hero": f'<header style="position:sticky;top:0;height:80px;background:#0c0">Shop</header><div style="height:100vh">Hero</div>{P}{filler(1200)}',
    "under a fixed bar": f'{filler(730)}{P}{filler(1500)}<div style="position:fixed;bottom:0;left:0;right:0;height:120px;background:#333;color:#fff">Talk to sales</div>',
    "inner scroller": f'<style>body{{position:fixed;inset:0;margin:0}}</style><nav style="height:60px">Top</nav><main style="height:calc(100% - 60px);overflow:auto">{filler(2600)}{P}{filler(900)}</main>',
    "small scroller": f'<div style="height:120px;overflow:auto">{filler(900)}{P}{filler(300)}</div>',
    "wide table": f'<div style="overflow-x:auto"><table><tr><td><div style="width:2400px">Plan</div><td style="white-space:nowrap">{MARKED}</table></div>',
    "80,000 px tall": filler(79_000) + P + filler(900),
    "content-visibility": "".join(
        f'<section style="content-visibility:auto;contain-intrinsic-size:auto 300px">'
        f"{inner}</section>"
        for inner in (*[filler(900)] * 5, P, filler(500))
    ),
    "moves after load": f"<div id=ad></div>{P}<script>setTimeout(() => ad.style.height = '300px', 900)</script>",
    "css animation": f'<style>@keyframes m{{to{{translate:200px 300px}}}}</style><p style="width:260px;animation:m 3s linear infinite">{MARKED}</p>',
    "entrance animation": f'<style>@keyframes m{{from{{opacity:0;translate:0 300px}}}}</style><p style="animation:m 30s 5s both">{MARKED}</p>',
    "script animation": f"<p id=m>{MARKED}</p><script>let n=0;(function f(){{m.style.marginTop=(n+=7)%400+'px';requestAnimationFrame(f)}})()</script>",
    "smooth scrolling": f"<style>html{{scroll-behavior:smooth}}</style>{filler(30_000)}{P}{filler(900)}",
    "moves on resize": f"<p id=m>{MARKED}</p>{filler(3000)}<script>onresize = () => m.style.marginTop = '500px'</script>",
    "font and image that never finish": f'<style>@font-face{{font-family:f;src:url(/hangs);font-display:block}}p{{font-family:f,serif}}</style>{P}<img src="/hangs?image" alt="">',
    "shadow root": filler(1000) + shadow(P),
    "slot": shadow('<div style="margin:200px 40px"><slot></slot></div>', MARKED),
    "display: contents": f'<div style="display:contents"><p style="display:contents">{MARKED}</p></div>',
    "bare div": f"<div>Before<div>{MARKED}</div>After</div>",
    "transformed": f'<div style="transform:translate(30px,90px) scale(1.2);transform-origin:0 0;width:280px">{P}</div>',
    "right to left, wider than the screen": f'<script>document.dir="rtl"</script><div style="width:1800px">Wide</div>{filler(1200)}{P}',
    "replaced built-ins": f"""{P}<script>Element.prototype.getBoundingClientRect = Range.prototype.getClientRects =
        window.getComputedStyle = JSON.stringify = Array.prototype.map = document.querySelectorAll = () => {{ throw 1 }};
        window.Promise = window.Map = window.requestAnimationFrame = null</script>""",
}
ON_A_PHONE = [
    "below the fold",
    "inner scroller",
    "sticky header and a 100vh hero",
    "80,000 px tall",
]


def routes(body):
    return {"/": page(body), "/late": MARKED, "/hangs": Reply(hangs=True, type="font/woff2")}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_box_lands_on_the_text(evident, serve, layout):
    site = serve(routes(LAYOUTS[layout]))
    step = evident.look(site.url(), objective="What does phone support cost?", network="data")
    assert_lands(step)
    assert "/consented" not in site.paths


@pytest.mark.parametrize("layout", ON_A_PHONE)
def test_the_box_lands_on_a_phone(evident, serve, layout):
    step = evident.look(serve(routes(LAYOUTS[layout])).url(), expect=[TARGET], mobile=True)
    assert {image["width"] for image in step["images"]} == {390}
    assert_lands(step)


def test_the_box_lands_where_a_phone_scales_a_desktop_page_down(evident, serve):
    site = serve(f'<!doctype html><body style="font-size:40px">{filler(3000)}{P}{filler(900)}')
    assert_lands(evident.look(site.url(), expect=[TARGET], mobile=True))


def test_capture_works_under_a_strict_policy_and_the_policy_stays_on(evident, serve):
    markup = page(
        f"<p><span class=m>{TARGET}</span></p><input value=typed><script>"
        f"document.write('Ran')</script>",
        head="<link rel=stylesheet href=/s.css>",
    )
    policy = {
        "Content-Security-Policy": "default-src 'none'; style-src 'self'; require-trusted-types-for 'script'"
    }
    site = serve(
        {
            "/": Reply(markup, headers=policy),
            "/s.css": Reply(".m{background:#f0f}", type="text/css"),
        }
    )
    step = evident.look(site.url())
    assert_lands(step)
    assert (texts(step), step["masked_fields"]) == ([TARGET], 1)


@pytest.mark.parametrize(
    ("path", "text", "encoding", "declaration"),
    [
        ("/", "電話サポートは月額4200円です", "shift_jis", '<meta charset="Shift_JIS">'),
        (
            "/",
            "전화 지원은 월 4만원입니다",
            "euc-kr",
            '<meta http-equiv="Content-Type" content="text/html; charset=EUC-KR">',
        ),
        ("/", "Café – “support” costs €42", "windows-1252", '<meta charset="iso-8859-1">'),
        ("/", "پشتیبانی تلفنی ماهانه ۴۲ دلار است", "utf-8-sig", '<html dir="rtl">'),
        ("/", "Téléphone : 42 € par mois", "utf-16", ""),
    ],
)
def test_encodings_read_alike_in_the_browser_and_over_http(
    evident, serve, path, text, encoding, declaration
):
    markup = f'<!doctype html>{declaration}<p><span style="background:#f0f;font:20px sans-serif">{text}</span>'
    site = serve({path: Reply(markup.encode(encoding), type="text/html")})
    assert_lands(evident.look(site.url()), text)
    steps = [{"url": site.url(), "assertions": [{"kind": "text_contains", "expected": text}]}]
    observed = evident.call("evident_observe", {"plan": {"objective": "Read", "steps": steps}})
    assert observed["steps"][0]["assertions"][0]["outcome"] is True


def test_an_overlay_is_pictured_first_then_hidden_and_noted(evident, serve):
    step = evident.look(serve(page(P + CONSENT)).url())
    first, clear = step["images"]
    assert first["label"] == "first view"
    assert painted(first["path"]).getbbox() is None
    assert painted(clear["path"]).getbbox()
    assert [(e["text"], e["landmark"], e["image"]) for e in step["elements"]] == [
        (TARGET, "main", 1),
        ("We use cookies.", "overlay", 0),
        ("Accept all", "overlay", 0),
    ]
    assert step["controls"] == []
    assert "hidden without clicking" in step["notes"][0]


@pytest.mark.parametrize(
    "body",
    [
        f'<div style="position:fixed;inset:0;overflow:auto;background:#fff">{P}<footer>This site uses no cookies.</footer></div>',
        f'<p>Loading</p><div style="position:fixed;inset:0;background:#fff">{P}</div>',
        f'<div style="position:fixed;top:0;width:100%;height:120px">Free cookies with every order{P}<button>×</button></div>',
    ],
)
def test_content_that_only_looks_like_an_overlay_stays(evident, serve, body):
    step = evident.look(serve(page(body)).url())
    assert (len(step["images"]), step["notes"]) == (1, [])
    assert_lands(step)


@pytest.mark.parametrize("mobile", [False, True])
@pytest.mark.parametrize("position", ["sticky", "fixed"])
def test_a_pinned_header_is_shown_once_and_a_hero_at_its_true_size(
    evident, serve, position, mobile
):
    body = (
        f"<style>body{{margin:0}}</style><header "
        f'style="position:{position};top:0;right:0;width:50%;height:60px;background:#0f0"></header>'
        f'<div style="height:100vh;width:40%;background:#00f"></div>{filler(3000)}'
    )
    step = evident.look(serve(page(body)).url(), mobile=mobile)
    headers = [painted(image["path"], (0, 255, 0)).getbbox() for image in step["images"]]
    assert headers[0][3] == pytest.approx(60, abs=2)
    assert not any(headers[1:])
    if not mobile:
        _, top, _, bottom = painted(step["images"][0]["path"], (0, 0, 255)).getbbox()
        assert bottom - top == pytest.approx(800, abs=2)


def test_scrolling_that_never_ends_is_bounded_and_declared(evident, serve):
    more = "onscroll = () => scrollY + 1200 > document.body.offsetHeight && document.body.insertAdjacentHTML('beforeend', '<p style=height:900px>More</p>')"
    step = evident.look(
        serve(page(f"{P}{filler(1000)}<script>{more}</script>")).url(), expect=["The end"]
    )
    assert_lands(step)
    assert step["text_truncated"]
    assert step["scroll_top"] == 0
    assert step["assertions"][0]["outcome"] is None


def test_six_megabytes_keep_what_matters_and_declare_the_rest(evident, serve):
    rows = [f"<p>Entry {n}: {'plain words about nothing much ' * 19}</p>" for n in range(10_000)]
    markup = page("".join(rows[:9500]) + P + "".join(rows[9500:]))
    assert len(markup) > 6_000_000
    step = evident.look(serve(markup).url(), objective="What does phone support cost?")
    assert step["text_truncated"]
    assert_lands(step)


def test_a_box_that_moves_during_the_picture_is_dropped(evident, serve):
    # Messages are not timers or frames, so nothing holds this still.
    restless = "const c = new MessageChannel(); c.port1.onmessage = () => { m.style.left = performance.now() / 4 % 900 + 'px'; c.port2.postMessage(0) }; c.port2.postMessage(0)"
    body = f'<p id=m style="position:relative;width:300px">{MARKED}</p><p>Still</p><script>{restless}</script>'
    moving, still = evident.look(serve(page(body)).url())["elements"]
    assert (moving["text"], moving["box"], moving["image"]) == (TARGET, None, None)
    assert still["box"]


@pytest.mark.parametrize(
    "move",
    [
        {"action": "scroll", "offset": 2900},
        {"action": "scroll", "position": "middle"},
        {"action": "focus_heading", "heading": "Support"},
        {"action": "follow_href", "href": "#support"},
    ],
)
def test_moving_within_a_page_pictures_that_screen(evident, serve, move):
    body = f'<a href="#support">Jump</a>{filler(3000)}<h2 id=support>Support</h2>{P}{filler(3000)}'
    record = evident.browse(serve(page(body)).url(), move)
    step = record["steps"][1]
    assert [image["height"] for image in step["images"]] == [800]
    assert step["scroll_top"] > 2000
    assert record["spent"]["pages"] == 1
    assert_lands(step)


def test_what_an_assertion_names_is_pictured_even_off_the_screen(evident, serve):
    scroll = {"action": "scroll", "position": "top", "assertions": [sees(TARGET)]}
    assert_lands(evident.browse(serve(page(filler(5000) + P)).url(), scroll)["steps"][1])
