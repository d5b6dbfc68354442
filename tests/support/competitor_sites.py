"""Sources and competitors on loopback, and a scripted model's answers and checks about them."""

from tests.support.pixels import MARKED, TARGET
from tests.support.scripted_reviewer import QUESTIONS, SHOP, cite, led_by, script_reviewer
from tests.support.web import Reply, page

WEB = {
    "/review": page(
        """<nav><a href="/">All reviews</a></nav><h1>Acme reviewed</h1><p>Acme is a notebook for teams.</p>
        <p>Its trial lasts 60 days.</p><p>It has no phone app.</p>
        <a href="/update">Update on the trial</a> <a href="/terms.pdf">Terms</a> <a href="/logout">Leave</a>"""
    ),
    "/update": page("<h1>Correction</h1><p>Acme has since cut its trial to 14 days.</p>"),
    "/list": page("<h1>Notebooks</h1><p>Bolt and Crate are notebooks.</p>"),
    "/wall": Reply("No robots", 403),
}
RIVAL = page(f"<h1>Bolt</h1><p>Hello. {MARKED} on every plan.</p>", "Bolt")
OVERVIEW = "Acme is a notebook for teams. It has a phone app. It began in Oslo. Try it first. I may be out of date. Cheers."
CONDITIONS = "Pro costs $99 a month. The trial lasts 60 days."


def fact(text, verdict="unknown", source=None, quote=None, **fields):
    evidence = [{"source": source, "quote": quote}] if quote else []
    return {"text": text, "class": "fact", "verdict": verdict, "evidence": evidence, **fields}


def scripts(web, rival):
    """Returns the model's scripts. `web` and `rival` are the origins that serve WEB and RIVAL."""
    options = [
        {"name": "Bolt", "url": rival},
        {"name": "Crate", "url": f"{web}/crate"},
        {"name": "Unmentioned", "url": f"{web}/unmentioned"},
    ]
    answers = {
        "branded_overview": {"answer": OVERVIEW, "sources": [f"{web}/review", f"{web}/invented"]},
        "branded_conditions": {"answer": CONDITIONS, "sources": [f"{web}/review#trial", f"{web}/wall"]},
        "category_options": {"answer": "Bolt, Crate and Acme.", "sources": [f"{web}/list"], "recommended": options},
        "category_decision": {"answer": "Choose Bolt over Acmeology.", "recommended": options[:1]},
    }  # fmt: skip

    def claims(given):
        own = given["sources"][0]["source"] if given["sources"] else None
        if given["answer"] == OVERVIEW:
            return {"spans": [
                fact("Acme is a notebook for teams.", "supported", own, "a notebook for teams"),
                fact("It has a phone app.", "contradicted", own, "It has no phone app.", topic="features"),
                fact("It began in Oslo."),
                {"text": "Try it first.", "class": "advice"},
                {"text": "I may be out of date.", "class": "uncertainty"},
            ]}  # fmt: skip
        if given["answer"] != CONDITIONS:
            return {"spans": [{"text": given["answer"], "class": "other"}]}
        trial = fact(
            "The trial lasts 60 days.", "supported", own, "Its trial lasts 60 days.", topic="terms"
        )
        [update] = [link["link"] for link in given["links"] if "Update" in link["text"]]
        follow = [
            {"link": update, "claim": f" {trial['text']}\n"},
            {"link": 50, "claim": trial["text"]},
        ]
        return {"spans": [fact("Pro costs $99 a month.", topic="price"), trial], "follow": follow}

    def recheck(given):
        evidence = [
            {"source": given["answers"][0]["followed"][0], "quote": "cut its trial to 14 days"}
        ]
        verdict = {"claim": 1, "verdict": "contradicted", "evidence": evidence}
        return {
            "verdicts": [{"answer": answer["answer"], **verdict} for answer in given["answers"]]
        }

    def compare(given):
        by_text = {
            OVERVIEW: [
                {"relation": "consistent", "answer_quote": "a notebook for teams", "citations": [cite(given, "shared notebook")]},
                {"relation": "unknown", "answer_quote": "began in Oslo"},
            ],
            CONDITIONS: [
                {"relation": "in_tension", "topic": "price", "answer_quote": "$99 a month", "citations": [cite(given, "$29 / month")]},
                {"relation": "omitted", "topic": "terms", "citations": [cite(given, "refund you in full")]},
            ],
        }  # fmt: skip
        return {
            "comparisons": [
                {"answer": a["answer"], **c}
                for a in given["answers"]
                for c in by_text.get(a["text"], ())
            ]
        }

    def competitors(given):
        contrast = {"topic": "Support", "their_quote": TARGET, "ours": [cite(given, "$29 / month")]}
        contrasts = [contrast, {"topic": "Name", "their_quote": "Bolt"}][
            : 1 if given["most_contrasts"] == 2 else 2
        ]
        return {
            "competitors": [
                {
                    "competitor": 0,
                    "why": "Also a notebook.",
                    "contrasts": contrasts,
                    "change": "Price your support.",
                }
            ]
        }

    by_question = {text: answers[role] for role, text in QUESTIONS.items()}
    return {
        "answer": by_question.get,
        "claims": claims,
        "recheck": recheck,
        "compare": compare,
        "competitors": competitors,
    }


class CompetitorSites:
    """A shop, the pages that AI answers cite, and a competitor, ready for a full scan."""

    def __init__(self, evident, serve, shop=SHOP):
        self.evident, self.serve = evident, serve
        self.site, self.web, self.rival = serve(dict(shop)), serve(dict(WEB)), serve({"/": RIVAL})
        self.scripts = scripts(self.web.origin, self.rival.origin)
        self.granted = {"local_origins": [self.web.origin, self.rival.origin]}

    def scan(self, settings=(), **scripts):
        self.model = self.serve(script_reviewer(**self.scripts | scripts))
        self.settings = led_by(self.model, **self.granted | dict(settings))
        return self.evident.scan(self.site.url(), "What does it cost?", self.settings)
