"""The names under which secrets are kept, as pieces of regular expressions.

Three jobs share them. `text/secrets.py` redacts text, `sandbox/urls.py` refuses and redacts URLs,
and `gate/field_values.py` decides which values of a form to store.
"""

import re

# These mean a secret even at the end of a longer word, as in `csrftoken` or `PHPSESSID`.
SECRET_ENDINGS = (
    "pass(?:words?|wd|phrase|code)|secrets?|token|credentials?|authorization|signature|bypass"
    "|sess(?:ion)?id|(?:api|access|private|secret|signing|license|ssh)[_ -]?keys?"
)
# These mean a secret only as whole words: `author` and `design` do not.
SECRET_WORDS = "pass|pwd|auth|sig|otp|jwt|dsn"
# These often name ordinary values too, as in `key: price` or `?cookie=accepted`. Each job always
# hides those that are seldom ordinary where it looks, and the others if the value looks generated.
AMBIGUOUS_WORDS = "key|session|sid|cookie|salt"

_LONG_WORD = re.compile(r"[a-z\d]{12,}", re.IGNORECASE)


def looks_generated(value: str) -> bool:
    """Returns whether the value has a long run of letters and digits mixed."""
    return any(not (word.isalpha() or word.isdigit()) for word in _LONG_WORD.findall(value))
