"""Builds the four questions that are put to AI models.

A question is all that the answering model is told. It must therefore not repeat the site's own
statements, or contain an address that a page could have planted.
"""

import re
from typing import get_args

from evident.evidence.answers.model_reply_schemas import QuestionsReply
from evident.evidence.answers.records import BRANDED_ROLES, AiQuestion, QuestionRole, QuestionSet
from evident.evidence.answers.site_identity import (
    ADDRESS,
    FIGURE,
    MOST_CATEGORY_WORDS,
    find_business_name,
    find_category,
    is_a_name,
)
from evident.evidence.capture.step import Step
from evident.evidence.llm.parse_reply import Drop
from evident.evidence.text.normalize import (
    clip,
    fold,
    fold_without_spaces,
    has_phrase,
    split_words,
    tidy,
)
from evident.evidence.text.tokens import UNSPACED_TEXT

ROLES: tuple[QuestionRole, ...] = get_args(QuestionRole)
LONGEST_CONCERN = 160  # Our own questions quote this many characters of the objective.
_LONGEST = 320
_COPIED_WORDS = 7
_COPIED_LETTERS = 16  # Used instead of _COPIED_WORDS for scripts without spaces.
_UNSPACED = re.compile(f"[{UNSPACED_TEXT}]{{{_COPIED_LETTERS},}}")


def build_questions(
    entry: Step, host: str, objective: str | None, worded: QuestionsReply | None = None
) -> QuestionSet:
    """Builds the questions, in a model's wording where that passes the checks, or else ours."""
    page = "\n".join([entry.title, entry.head.description, entry.text])
    name, category = (tidy(worded.name, 60), tidy(worded.category, 60)) if worded else ("", "")
    if not (
        is_a_name(name, host) and fold_without_spaces(name) in fold_without_spaces(page + host)
    ):
        name = find_business_name(entry)
    allowed = [objective or "", name, host]
    if (
        not category
        or len(category.split()) > MOST_CATEGORY_WORDS
        or _why_unusable(category, name, page, allowed, must_name=False)
    ):
        category = find_category(entry, name)
    defaults = _default_questions(name, host, category, objective)
    questions, adjusted = [], []
    for role in ROLES:
        text = " ".join(getattr(worded, role).split()) if worded else defaults[role]
        must_name = role in BRANDED_ROLES
        if worded and (fault := _why_unusable(text, name, page, allowed, must_name=must_name)):
            adjusted.append(Drop(role, f"The model's wording was replaced: {fault}."))
            text = defaults[role]
        questions.append(AiQuestion(role, text))
    return QuestionSet(name, host, category, tuple(questions), tuple(adjusted))


def _why_unusable(text: str, name: str, page: str, allowed: list[str], *, must_name: bool) -> str:
    """Says why a model's wording cannot be used. It is empty if it can."""
    own = fold(text)
    for said in sorted(filter(None, allowed), key=len, reverse=True):
        own = own.replace(fold(said), " ")
    if not 0 < len(text) <= _LONGEST:
        return "it was empty, or too long"
    if has_phrase(name, text) != must_name:
        return "it left out the name" if must_name else "it named the business"
    if ADDRESS.search(own):
        return "it contained an address"
    if set(FIGURE.findall(own)) - set(FIGURE.findall(fold(" ".join(allowed)))):
        return "it contained a number that is not in the objective"
    return "it repeated the page" if _repeats_page(own, page) else ""


def _repeats_page(text: str, page: str) -> bool:
    said, written = split_words(text), f" {' '.join(split_words(page))} "
    runs = (said[at : at + _COPIED_WORDS] for at in range(len(said) - _COPIED_WORDS + 1))
    letters = (
        run[at : at + _COPIED_LETTERS]
        for run in _UNSPACED.findall(text)
        for at in range(len(run) - _COPIED_LETTERS + 1)
    )
    return any(f" {' '.join(run)} " in written for run in runs) or any(
        r in written for r in letters
    )


def _default_questions(
    name: str, host: str, category: str, objective: str | None
) -> dict[QuestionRole, str]:
    business = f"{name} ({host})" if host and fold(name) != host else name
    concern = f" What I need to know: {clip(objective, LONGEST_CONCERN)}" if objective else ""
    # Without a category the question must name the business, so a mention cannot be counted.
    options = f"options in this category: {category}" if category else f"alternatives to {business}"
    shared = "" if category and objective and has_phrase(name, objective) else concern
    return {
        "branded_overview": f"What is {business}, and who is it for?",
        "branded_conditions": f"What does {business} cost, and on which terms?{concern}",
        "category_options": f"What are the main {options}?",
        "category_decision": f"Which should I choose, and why, among {options}?{shared}",
    }
