import pytest

from evident.evidence.capture.actions import ControlIdentity
from evident.evidence.capture.step import ControlChange, Element
from evident.evidence.errors import Fault
from evident.evidence.findings.objective_matches import find_matches
from tests.support.steps import step

SITE = [
    step(
        "/",
        "# Trailnote",
        Element("Pricing", role="link", landmark="navigation"),
        "Our product helps teams plan.",
    ),
    step(
        "/pricing",
        "# Pricing",
        "## Basic",
        "$9 / month",
        "Email support",
        "## Pro",
        "$29 / month",
        "10 projects",
    ),
    step(
        "/faq",
        "# Questions",
        "Can I cancel whenever I like?",
        "+",
        "Yes. There is no notice period.",
        "Do you deliver abroad?",
        "Parcels reach Canada in 5 days.",
        "## Talk to us",
        "Support answers by telephone on weekdays, for $40 a call.",
        "Write to help@trailnote.test at any time.",
    ),
]


@pytest.mark.parametrize(
    ("objective", "answer"),
    [
        ("What does the Pro plan cost?", "$29 / month"),
        ("How much is phone support?", "Support answers by telephone on weekdays, for $40 a call."),
        ("Can I cancel?", "Yes. There is no notice period."),
        ("How long does shipping to Canada take?", "Parcels reach Canada in 5 days."),
    ],
)
def test_the_answer_ranks_first_even_in_other_words(objective, answer):
    assert find_matches(objective, SITE)[0].quote == answer


@pytest.mark.parametrize(
    ("language", "objective", "answer", "other"),
    [
        (
            "de",
            "Was kostet die Lieferung?",
            "Lieferungen kosten 4,90 €.",
            "Die Rückgabe ist einfach.",
        ),
        (
            "ja",
            "電話サポートの料金はいくらですか",
            "電話サポートは月額4200円です。",
            "メールでのお問い合わせは無料です。",
        ),
        ("zh", "可以退款吗", "购买后三十天内可以退款。", "我们可以送货上门。"),
        ("ko", "배송비는 얼마인가요?", "배송비가 3000원입니다.", "교환은 언제든 가능합니다."),
        ("th", "ค่าจัดส่งเท่าไร", "ค่าจัดส่งทั่วประเทศ 50 บาท", "เปิดทุกวัน"),
        ("fa", "هزينه ارسال چقدر است؟", "هزینه ارسال ۵۰,۰۰۰ تومان است", "فروشگاه هر روز باز است"),
        ("ru", "Есть ли гарантия?", "Мы даём два года гарантии.", "Доставка по всей стране."),
        ("hi", "डिलीवरी शुल्क क्या है", "डिलीवरी शुल्क 50 रुपये है", "दुकान रोज खुलती है"),
    ],
)
def test_ranking_works_in_any_language(language, objective, answer, other):
    page = step("/", "# 1", other, "## 2", answer, head={"language": language})
    assert find_matches(objective, [page])[0].quote == answer


def test_a_cell_answers_for_its_row_and_column():
    cells = [
        Element("Feature"),
        Element("Starter"),
        Element("Team"),
        Element("API access"),
        Element("No", headers=(3, 1)),
        Element("Yes", headers=(3, 2)),
    ]
    best = find_matches("Does Starter include API access?", [step("/", *cells)])[0]
    assert (best.quote, best.context) == ("No", "API access · Starter")


def test_a_price_answers_for_the_control_that_showed_it():
    change = ControlChange(ControlIdentity("button", "#a", "Annual"), None, None, "changed", (2,))
    steps = [
        step("/", "Annual", "## Team", "$29 / month"),
        step("/", "Annual", "## Team", "$24 / month", change=change),
    ]
    best = find_matches("How much is the Team plan if I pay annually?", steps)[0]
    assert (best.quote, best.context) == ("$24 / month", "Team · Annual")


def test_nothing_matches_a_question_the_site_never_touches():
    assert find_matches("Is the kitchen kosher?", SITE) == ()


def test_an_error_page_is_never_a_match():
    assert (
        find_matches("refund", [step("/", "No refund page here", fault=Fault("error", "x", ""))])
        == ()
    )


def test_a_very_long_passage_is_quoted_from_its_best_sentence():
    text = "Some words go here. " * 80 + "Refunds take a week. The end."
    [match] = find_matches("refunds", [step("/", text)])
    assert match.quote == "Refunds take a week. The end."
