"""A small project to gate, and ways to read a gate's result."""

from tests.support.web import page

STYLE = "<style>body { font: 18px/30px sans-serif } button { padding: 10px }</style>"
PLANS = """<h1>Plans</h1><section id="team"><h2>Team</h2><p id="price">$29</p>
<p><button id="buy">Buy</button></p></section><p id="note">Billed monthly.</p>
<p>Cancel at any time.</p><p><a href="/terms">Terms of sale</a></p>"""
FAINT = '<p id="faint" style="color: #999">Small print</p>'


class Project:
    """A folder with one page, and a folder for its baselines."""

    def __init__(self, evident, folder):
        self._evident = evident
        self.site, self.shelf = folder / "site", folder / "baselines"
        self.site.mkdir()
        (self.site / "terms.html").write_text(page("<h1>Terms of sale</h1>"))

    def write(self, body):
        (self.site / "index.html").write_text(page(body, head=STYLE))

    def run(self, *words, **options):
        return self._evident.json(*words, "--baselines", str(self.shelf), **options)

    def gate(self, body, *flags, **options):
        self.write(body)
        return self.run("gate", str(self.site), "--baseline", "plans", *flags, **options)

    def look(self, body, *flags, **options):
        return self.gate(body, "--checks", "visual", *flags, **options)

    def audit(self, body, *flags, **options):
        return self.gate(body, "--checks", "a11y", *flags, **options)


def standing(result):
    assert "verdict" in result, result
    return result["verdict"], result["baseline_state"]


def changes(result):
    assert "verdict" in result, result
    return [region["description"] for region in result.get("regions", [])]


def flaws(result):
    assert "verdict" in result, result
    return {(each["rule"], each["selector"]) for each in result.get("violations", [])}
