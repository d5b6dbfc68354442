"""The marks with which each field of a stored record declares whether a client may see it.

    class Finding(Struct):
        rule: Public[str]
        title: Prose[str]

`report/client_redaction.py` builds the client's copy from these marks, and treats a field that has
none as private. A field needs no mark if it holds only other records, which have their own, or only
booleans and literals. Numbers do need one, because costs are numbers. msgspec ignores the marks, so
they change neither stored JSON nor a tool's schema.
"""

from enum import Enum, auto
from typing import Annotated, NamedTuple, TypeVar

T = TypeVar("T")


class Audience(Enum):
    PUBLIC = auto()
    PROSE = auto()
    DIAGNOSTIC = auto()
    LOCAL_PATH = auto()
    PRIVATE = auto()


class ClientSees(NamedTuple):
    """Marks a private text in whose place a client sees this one: `Annotated[str, ClientSees(…)]`.

    An empty text stays empty.
    """

    text: str


# The site's own text and addresses, measurements of it, and the values that Evident gives them.
Public = Annotated[T, Audience.PUBLIC]
# Text by a model, an agent, the operator or a rule. It may repeat the site's private memory or name
# a file, and those parts are withheld.
Prose = Annotated[T, Audience.PROSE]
# Evident's account of what happened or went wrong. It is redacted like prose, and also loses every
# path that is not the site's, and the advice of any fault of the run that it quotes.
Diagnostic = Annotated[T, Audience.DIAGNOSTIC]
# A path on the operator's machine. A client sees only its last name.
LocalPath = Annotated[T, Audience.LOCAL_PATH]
# For the operator only. A client's copy has the field's default, or an empty value.
Private = Annotated[T, Audience.PRIVATE]
