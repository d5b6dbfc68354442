"""Text, URLs and form fields agree on which names mean a secret."""

import pytest

from evident.evidence.capture.urls import parse
from evident.evidence.gate.field_values import FilledField, make_storable_value
from evident.evidence.text.secrets import redacted
from evident.sandbox.urls import secret_parameter, without_secrets


def what_each_job_keeps(name, value):
    field = FilledField("Setting", name, value, is_password=False, is_fixed=True)
    url = without_secrets(f"https://example.com/?{name}={value}")
    return redacted(f"{name}={value}"), url, make_storable_value(field).text or ""


@pytest.mark.parametrize(
    "name", ["sessionid", "PHPSESSID", "jwt", "dsn", "passphrase", "passcode", "sig", "accesskey"]
)
def test_every_job_hides_any_value_under_a_secret_name(name):
    assert not any("plum" in kept for kept in what_each_job_keeps(name, "plum"))


@pytest.mark.parametrize("name", ["key", "session", "sid", "cookie", "salt"])
def test_every_job_hides_a_generated_value_under_an_ambiguous_name(name):
    value = "f3a9c01d77b2e4aa"
    assert not any(value in kept for kept in what_each_job_keeps(name, value))


@pytest.mark.parametrize(
    "query",
    ["cookie=accepted", "cookie_consent=1", "keyword=pricing", "salt=low", "author=7", "design=a"],
)
def test_an_ordinary_parameter_is_not_refused(query):
    assert secret_parameter(parse(f"https://example.com/?{query}")) is None


@pytest.mark.parametrize("text", ["key=price", "session: 3", '{"session_id": "proc_4f2a9c01d77b"}'])
def test_an_ordinary_value_under_an_ambiguous_name_stays_in_text(text):
    assert redacted(text) == text
