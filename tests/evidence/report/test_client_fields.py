"""Every field that a client's copy can contain declares who may see it."""

from msgspec import Struct, json
from msgspec.structs import fields

from evident.evidence.audience import Audience, Private, Public
from evident.evidence.nested_records import record_types_in
from evident.evidence.report.client_fields import field_audiences
from evident.evidence.report.client_redaction import Redactor
from evident.evidence.run import Run
from tests.support.runs import plan


def undeclared_fields(record):
    """The fields of a private record need no marks, because a client gets none of them."""
    found = set()
    for field, declared in zip(fields(record), field_audiences(record), strict=True):
        if declared.mark is None:
            found.add(f"{record.__name__}.{field.name}")
        elif declared.mark is not Audience.PRIVATE:
            found.update(*map(undeclared_fields, record_types_in(field.type)))
    return found


class Line(Struct):
    text: Public[str]
    cost: float
    tags: tuple[str, ...]
    author: Private[str | None]
    is_new: bool


class Invoice(Struct):
    lines: tuple[Line, ...]


def test_every_field_of_a_run_declares_its_audience():
    assert undeclared_fields(Run) == set()


def test_an_undeclared_text_or_number_is_reported_and_kept_from_the_client():
    assert undeclared_fields(Invoice) == {"Line.cost", "Line.tags"}
    invoice = Invoice((Line("Pro", 0.25, ("cheap",), "Jo", is_new=True),))
    copy = Redactor(Run(plan=plan()), ()).redact(invoice)
    assert copy == Invoice((Line("Pro", 0, (), None, is_new=True),))


def test_the_marks_leave_the_schema_as_it_is():
    assert json.schema(Public[str]) == json.schema(Private[str]) == {"type": "string"}
