import base64

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctx_tui.state.repo.privacy import Privacy
from ctx_tui.state.repo.secrets import find_secrets, is_sensitive, without
from ctx_tui.state.repo.tree import Checkout
from support.knowledge import KEY_LINE, PRIVATE_KEY, TOKEN

BODY = "Ab3dEf6hIj9lMn2pQr5tUv8xYz1bCd4fGh7jKl0n"
PREFIXES = [
    *("sk-", "sk-proj-", "sk-ant-api03-", "ghs_", "github_pat_11", "glpat-", "AIza", "ya29.", "xoxb-12-"),
    *("sk_live_", "rk_test_", "whsec_", "npm_", "pypi-AgE", "hf_", "hvs.", "dckr_pat_", "lin_api_", "xai-"),
    *("Authorization: Bearer ", "aws_secret_access_key = ", "API_KEY=", "  token: ", "AccountKey="),
]


def redact(text):
    return without(text, find_secrets(text))


@pytest.mark.parametrize("around", ["{}", 'x = "a\\n{}"', "é İ # {}, and more"])
def test_todays_tokens_are_redacted(around):
    assert [prefix for prefix in PREFIXES if BODY[8:] in redact(around.format(prefix + BODY))] == []


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("AK" + "IAIOSFODNN7ABCDEFG", "IOSFODNN7"),
        ("postgres://app:hunter22@db/app", "hunter22"),
        ("redis://:p@ss1word@cache:6379", "ss1word"),
        ('"password": "correct horse"', "horse"),
        ("DB_PASSWORD=supersecretvalue", "supersecret"),
        ('secret: str = "abcdefghijklmnopqrst"', "abcdefghij"),
        ("ey" + "JhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl", "c2lnbmF0"),
        ("  password: yamlzebra99  # note", "zebra"),
        ("db.password=Welcome123", "Welcome"),
        ("POSTGRES_PASSWORD: supersecretpass", "supersecret"),
        ("DB_PASS=hunter22", "hunter"),
        ("<password>Xk9mP2vL8qR4</password>", "Xk9m"),
        ("curl -s -u bob:Xk9mP2vL8qR4 host", "Xk9m"),
        (f'OPENAI_KEY="{BODY}"', BODY),
        (f'const apiKey =\n  "{BODY}"', BODY),
        ('SECRET_KEY = (\n    "$k!x(2^zebra@9#w=-u7&q"\n)', "zebra"),
        ('environ.get("API_TOKEN", "zebra-0123-abcd-99")', "zebra"),
        (f'#define API_KEY "{BODY}"', BODY),
        ("- name: DB_PASSWORD\n  value: zebra1234", "zebra"),
        (f'"auth": "{BODY}"', BODY),
        (f"authorization: bearer {BODY}", BODY),
        (
            base64.b64encode(PRIVATE_KEY.encode()).decode(),
            base64.b64encode(PRIVATE_KEY.encode()).decode()[60:80],
        ),
        (PRIVATE_KEY, KEY_LINE),
        (PRIVATE_KEY.replace("PRIVATE", "ENCRYPTED PRIVATE").replace("\n", "\\n"), KEY_LINE),
        (PRIVATE_KEY.rpartition("\n")[0], KEY_LINE),
    ],
)
def test_other_shapes_are_redacted_whole(text, secret):
    assert secret not in redact(f"before\n{text}\n\n(after)") and redact(f"{text}\n\n(after)").endswith(
        "(after)"
    )


@pytest.mark.parametrize(
    "code",
    [
        "token = self.next_token()",
        "password = request.form.password",
        'api_key = os.environ["API_KEY"]',
        "connect(password=password, token=access_token)",
        "task-management-for-the-whole-team-2024",
        "url = 'postgres://app:${PASSWORD}@db'",
        'TOKEN_HEADER = "X-Auth-Token"',
        "TokenKind::StringLiteral => Credentials::AccessToken",
        "password: str|None = None",
        "self.password = password_hash",
        "call(token=nextTokenValue, max_tokens=budget*4+overhead)",
        "const TOKEN_STRINGS = '[A-Za-z0-9._~+/-]+=*'",
        'pwd = "/home/user"; tokenizer = "bert-base-multilingual-v2.1"',
        'fields = ["password", "confirmation"]',
        'token = "identifier"',
        "max_tokens = 100_000_000_000",
        "pub token: Option<String>,",
        "sort_key = 'created_at-2024-desc'",
    ],
)
def test_ordinary_code_is_left_alone(code):
    assert redact(code) == code


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from([PRIVATE_KEY, TOKEN, "\n", " ", "password=", '"', "-----BEGIN ", "İ", "://a:"]))
)
def test_redaction_keeps_the_line_numbers(parts):
    text = " ".join(parts)
    assert redact(text).count("\n") == text.count("\n") and TOKEN not in redact(text)


def test_sensitive_paths():
    withheld = [".env", "a/.ENV.local", "prod.env", "id_ed25519", "a.PEM", "secrets/x.py", "credentials.json"]
    withheld += ["prod.secrets.yml", "db_credentials.json", ".docker/config.json", ".env_prod", "id_rsa_work"]
    assert all(map(is_sensitive, withheld))
    assert not any(map(is_sensitive, ["app/secrets.py", "environment.py", "keys.md", "id_rsa.pub", "monkey"]))


def test_code_between_the_markers_of_a_key_is_kept():
    first, *_, last = PRIVATE_KEY.split("\n")
    assert "parse(body)" in redact(f'start = "{first}"\nkey = parse(body)\nend = "{last}"')


@pytest.mark.parametrize(("rule", "path"), [("café/", "cafe\u0301/a.md"), ("cafe\u0301/", "café/a.md")])
def test_an_ignore_rule_holds_however_an_accent_is_stored(repo, rule, path):
    repo.write(".ctxignore", f"{rule}\n")
    assert Privacy(Checkout(repo.root)).reason(path) == "ignored"
