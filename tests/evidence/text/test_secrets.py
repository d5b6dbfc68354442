import json

import pytest

from evident.evidence.text.secrets import REDACTED, redact_arguments, redacted

SECRET = "hunter2" + "Zx9" * 6


@pytest.mark.parametrize(
    "text",
    [
        "export OPENAI_API_KEY={}",
        'DB_PASSWORD="two words {}"',
        '{{"accessToken": "{}"}}',
        json.dumps('{{"client_secret": "{}"}}'),
        "curl -H 'Authorization: Token {}' localhost",
        "curl -u ada:{} localhost",
        "Set-Cookie: theme=dark; id={}",
        "postgres://ada:{}@localhost/shop",
        "/callback?page=2&token={}&next=1",
        "deploy --token {}",
        "sshpass -p {} ssh me@host.test",
        "docker login -u me -p {}",
        "redis-cli -h cache -a {} ping",
        "curl -ume:{} localhost",
        "echo {} | sudo -S true",
        "define( 'DB_PASSWORD', '{}' );",
        "SECRET_KEY_BASE={}",
        "TOKEN_PROD={}",
        "API_KEYS={}",
        "'password' => '{}',",
        "$config['password'] = '{}';",
        'const apiKey: string = "{}"',
        'token := "{}"',
        "token: {}==",
        "aws_secret_access_key      = {}",
        "password:\t{}",
        "<db:password>{}</db:password>",
        "- name: DB_PASSWORD\n  value: {}",
        '{{"name": "API_TOKEN", "value": "{}"}}',
        '<add key="SmtpPassword" value="{}"/>',
        "mysqldump -u root -p{} shop",
        "ENV STRIPE_SECRET {}",
        "machine localhost login ada password {}",
        "it is sk-{}",
        "ghp_{}",
        "-----BEGIN RSA PRIVATE KEY-----\n{}",
    ],
)
def test_a_secret_is_recognised_by_its_name_or_its_shape(text):
    cleaned = redacted(text.format(SECRET))
    assert SECRET not in cleaned
    assert REDACTED in cleaned
    assert redacted(cleaned) == cleaned


@pytest.mark.parametrize(
    "text",
    [
        "12 passed in 3s",
        '{"input_tokens": 812}',
        "author: Ada",
        "The Basic subscription is $9.",
        '{"token_count": 812, "pass_rate": 0.97}',
        "auth_enabled=true",
        "Reset your password here",
        "mysql --port 3306",
    ],
)
def test_ordinary_text_stays(text):
    assert redacted(text) == text


def test_arguments_are_redacted_at_any_depth():
    given = {
        "path": "a.txt",
        "env": [{"apiKey": {"v": 7}}, f"password={SECRET}"],
        "token_limit": 3,
        "var": {"name": "DB_PASSWORD", "value": SECRET},
    }
    assert redact_arguments(given) == {
        "path": "a.txt",
        "env": [{"apiKey": REDACTED}, f"password={REDACTED}"],
        "token_limit": 3,
        "var": {"name": "DB_PASSWORD", "value": REDACTED},
    }
