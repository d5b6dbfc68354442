"""The words that ranking knows about. All are written as `normalize.fold` leaves them.

A language that is missing here still ranks, by its own words and how rare they are on the site.
"""

import re

from evident.evidence.text.amounts import MONEY
from evident.evidence.text.tokens import find_stems


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


STOP_WORDS = _set(
    """
    a an the and or but if of to in on at by for from with about as into than then so is are was
    were be been am do does did done can could will would should may might must have has had i me
    my we our us you your it its they them their he she this that these those there here what which
    who whom whose when where why how much many any some s t please tell find know want need say
    says get make made other help visitor buyer
    der die das den dem des ein eine einen einer und oder ist sind wie was wer wo wann warum viel
    viele ich wir sie es kann konnen gibt fur mit von zu im auf bei welche welcher welches man
    le la les un une du de et ou est sont que qui quoi quel quelle quels comment combien je nous
    vous il elle ce pour avec dans sur en y puis peut au aux l d
    el los las una unos es son cual cuanto cuanta como donde cuando yo puedo para con por del al se
    lo gli di che quanto quale come posso per e o os um uma qual da na no em
    het een van wat hoe hoeveel ik voor met
    и в на с по как что сколько ли я можно для это какой
    به از در با که را و است چه چقدر چند آیا این آن برای چگونه چطور من ما می هست
    ما هل كم في على هو هی کم فی علی کیف
    얼마 얼마나 무엇 어떻게 있는가 있나요 수 전에 어디 언제 얼마인가요 얼마인가
    多少 什么 怎么 如何 是否 可以 请问 是多 你们
    """
)

# Words that questions are built with, and that say little of what they are about.
GENERIC_WORDS = _set("use using show work offer include includes provide handle available possible")

# Phrases in a question, each with the word that a site would use instead.
PHRASES = (
    (re.compile(r"money back"), "refund"),
    (re.compile(r"single sign.on"), "sso"),
    (re.compile(r"\b(you|it|they) supports?\b"), r"\1 offer"),
)

# These are groups of synonyms. Each is matched as the start of a word.
_PRICE = """
    cost price pricing fee charge cheap expensive afford kost preis gebuhr prix cout tarif precio
    cuesta coste prezz costa preco custa prijs цен стои тариф قیمت هزینه سعر 가격 요금 비용 料金
    価格 値段 いくら 价格 费用 價格 少钱
"""
_PLAN = "plan tier package edition subscription"
SYNONYM_GROUPS: tuple[frozenset[str], ...] = tuple(
    map(
        _set,
        (
            _PRICE,
            "phone telephone telefon call hotline 電話 电话 전화 تلفن",
            "contact reach kontakt contacto contatt 連絡 联系 문의 تماس",
            "refund money-back reimburs return erstattung zuruck ruckgabe rembours "
            "reembolso 返金 退款 환불",
            "cancel terminat kundig resili annul 解約 取消 해지",
            "ship deliver postage versand liefer livraison envio 配送 배송 ارسال",
            _PLAN,
            "trial test demo evaluat",
            "review testimonial comment rating feedback opinion",
            "install setup download",
            "limit maximum quota cap",
            "sso sign-on saml",
            "commercial licens licenc copyright",
            "faq question",
            "annual yearly",
            "hours opening schedule",
            "secure security encrypt privacy",
        ),
    )
)
PRICE_WORDS = _set(_PRICE)
PLAN_WORDS = _set(_PLAN)

# Each pair has a pattern for a kind of question, and one for what its answer looks like.
_DURATION = (
    r"\d[.,]? ?-?(?:business |working )?(?:sec|min|hour|day|week|month|year"
    r"|[a-z]{0,20}tag|woche|stunde|jour|semaine|dia|hora)|daily|weekly"
)
ANSWER_PATTERNS: tuple[tuple[re.Pattern[str], re.Pattern[str]], ...] = (
    (
        re.compile("|".join(rf"(?<![a-z]){word}" for word in sorted(PRICE_WORDS)) + "|how much is"),
        re.compile(rf"{MONEY.pattern}|^free\b|\bis free\b|free of charge"),
    ),
    (
        re.compile(r"\b(?:contact|reach|phone number|e-?mail address|kontakt)"),
        re.compile(r"\w@\w[\w-]*\.\w|\+?\d[\d ().-]{7,}\d"),
    ),
    (
        re.compile(
            r"how (?:long|often|soon|fast|quickly)|wie (?:lange|oft|schnell)|de temps|tarda"
        ),
        re.compile(_DURATION),
    ),
    (
        re.compile(
            r"how (?:much|many|big|large)|\blimit|maximum|minimum|wie ?viel|combien|cuant|quant"
            r"|сколько|چقدر|چند|얼마|多少|どのくらい"
        ),
        # This matches a number that counts something, and not one that is an id.
        re.compile(r"(?<![\w.-])\d[\d,]{0,24}(?:\.\d+)?\+?[ -]?[^\W\d]|^\W?\d"),
    ),
)

# What a title, a heading or an address says that its page is for.
PAGE_KINDS = {
    kind: re.compile(rf"\b(?:{names})")
    for kind, names in {
        "pricing": "pric|plans?\\b|cost|rates|fees",
        "about": "about|our (?:story|team|mission)|who we are|company",
        "contact": "contact|get in touch|talk to|reach us|say hello|find us",
        "help": "faq|questions|answers|help|support|docs|documentation|guide|getting started|setup",
        "features": "features|product|how it works|tour|services|overview|details|welcome|home",
        "careers": "career|jobs|hiring|join (?:us|our)",
        "news": "blog|news|journal|articles|changelog",
        "legal": "privacy|terms|legal|polic|refund|returns|shipping|delivery|warranty",
        "account": "log ?in|sign ?(?:in|up)|register|account",
    }.items()
}
# Pages that tell a buyer nothing: accounts, and the same page in another language.
IRRELEVANT_PAGE = re.compile(
    r"\b(?:log|sign)[ _-]?(?:in|up|on)\b|\bregister\b|\bpassword\b|\bcart\b|\bbasket\b|/account\b"
    r"|^(?:[a-z]{2}(?:-[a-z]{2})?|english|deutsch|francais|espanol|italiano|日本語|中文|한국어) /"
)
BILLING_CHOICE = re.compile(r"\b(?:annual|yearly|monthly|jahrlich|monatlich|annuel|anual|mensu)")


def find_subject_stems(text: str) -> set[str]:
    """Returns the first five letters of each word that says what the text is about."""
    return {stem for stem in find_stems(text, STOP_WORDS) if len(stem) > 2}
