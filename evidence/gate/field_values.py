"""Decides how much of a form field's value the gate may store. Pictures never show a value."""

import hashlib
import re

from msgspec import Struct

from evident.evidence.gate.records import FieldValue
from evident.evidence.text.normalize import clip
from evident.evidence.text.secret_names import SECRET_ENDINGS, SECRET_WORDS
from evident.evidence.text.secrets import redacted

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")
# The values of these fields are short enough to be guessed from a hash.
_GUESSABLE_NAME = re.compile(
    r"\b(?:pass(?:word|code|phrase|wd)|pwd|pin|cv[vc]|otp|ssn|social security|one time code"
    r"|security code|cc (?:number|csc)|card number)\b",
    re.IGNORECASE,
)
_SECRET_NAME = re.compile(rf"{SECRET_ENDINGS}|\b(?:{SECRET_WORDS})\b", re.IGNORECASE)
# A field's names include its label, which is free text, so any part of a word counts here.
_PRIVATE_NAME = re.compile(
    r"pass|key|auth|recovery|backup|session|iban|account|mail|phone|\btel\b|address|birth"
    r"|\b(?:first|last|full|given|family|user) ?name",
    re.IGNORECASE,
)
_PRIVATE_VALUE = re.compile(
    r"(?=[a-z]{0,40}\d)[a-z\d]{12}|[a-z]{24}|(?:\d[ -]?){9}|\w@[a-z][\w-]{0,60}\.[a-z]",
    re.IGNORECASE,
)
_LONGEST_STORED = 2000


class FilledField(Struct, frozen=True):
    """A field as the probe reads it."""

    label: str
    names: str  # Its label, name, id, type and autocomplete.
    value: str  # It is empty for a password, which never leaves the page.
    is_password: bool
    is_fixed: bool  # A visitor cannot type words into it.


def make_storable_value(field: FilledField) -> FieldValue:
    """Returns what may be stored of a field: its text, a hash, or only that it is filled."""
    label, names = clip(field.label, 80), _WORD_BREAK.sub(" ", field.names)
    if field.is_password or (field.value and _GUESSABLE_NAME.search(names)):
        return FieldValue(label, is_password=True)
    if not field.value:
        return FieldValue(label, text="")
    digest = hashlib.sha256(f"{len(field.value)} {field.value}".encode()).hexdigest()[:8]
    is_private = (
        _SECRET_NAME.search(names)
        or _PRIVATE_NAME.search(names)
        or _PRIVATE_VALUE.search(field.value)
        or redacted(field.value) != field.value
    )
    may_store_text = field.is_fixed and not is_private
    return FieldValue(label, digest, clip(field.value, _LONGEST_STORED) if may_store_text else None)
