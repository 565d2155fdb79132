import random
import string
import subprocess
import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engramory_desktop.hosts.config_files.preview import masked_diff
from engramory_desktop.upkeep.secrets import find_secrets, without_secrets
from tests.support import quick
from tests.support.sandbox import ROOT

HEX = "0123456789abcdef"


def noise(length, alphabet=string.ascii_letters + string.digits, seed=1):
    return "".join(random.Random(seed).choices(alphabet, k=length))


def private_key(body):
    return f"-----BEGIN {'RSA'} PRIVATE KEY-----\n{body}\n-----END {'RSA'} PRIVATE KEY-----"


KEYS = [
    ("AWS Access Key", "AKIA" + noise(16, string.ascii_uppercase + "234567")),
    ("GitHub Token", "ghp_" + noise(36)),
    ("GitHub Token", "github_pat_" + noise(22) + "_" + noise(59)),
    ("GitLab Token", "glpat-" + noise(20)),
    ("Slack Token", f"xoxb-{noise(12, string.digits)}-{noise(13, string.digits)}-{noise(24)}"),
    ("Stripe Access Key", "sk_live_" + noise(99)),
    ("OpenAI Token", "sk-" + noise(20) + "T3Blbk" + "FJ" + noise(20)),
    ("API Key", "sk-" + noise(32, HEX)),
    ("API Key", "sk-ant-api03-" + noise(95, string.ascii_letters + string.digits + "-_")),
    ("Google API Key", "AIza" + noise(35)),
    ("SendGrid API Key", f"SG.{noise(22)}.{noise(43)}"),
    ("Telegram Bot Token", f"{noise(10, string.digits)}:{noise(35)}"),
    ("Twilio API Key", "SK" + noise(32, HEX)),
    ("Hugging Face Token", "hf_" + noise(34, string.ascii_letters)),
    ("Groq API Key", "gsk_" + noise(52)),
    ("JSON Web Token", f"eyJ{noise(33)}.eyJ{noise(1500)}.{noise(43)}"),
    ("Private Key", private_key(noise(64))),
]


@pytest.mark.parametrize("frame", ["{}", "KEY={}\r", "`{}`", "密钥是{}。", '"{}",', "```\t\r{}"])
@pytest.mark.parametrize(("kind", "key"), KEYS, ids=[kind for kind, _ in KEYS])
def test_a_key_is_found_once_and_masked(kind, key, frame):
    (secret,) = find_secrets(f"one\ntwo\n{frame.format(key)}\nlast")
    assert (secret.line, secret.kind) == (3, kind)
    assert kind == "Private Key" or len(secret.masked) < len(key) // 2
    assert noise(10) not in secret.masked


@pytest.mark.parametrize(
    "text",
    [
        "task-management-and-risk-assessment-notes-2026",
        "sk-learn-pipeline-notes-for-2026-review",
        "risk-" + noise(32, HEX),
        "commit " + noise(40, HEX),
        "54b17141-0ce4-4830-9c24-fd55a0d2bc26",
        'password = "hunter2"',
        "https://user:password@example.org/",
        "sk-" + "x" * 40,
        "sk-your-api-key-goes-Here-1",
        "AKIA" + "IOSFODNN7" + "EXAMPLE",
        "ASIAPACIFICREGIONALOFFICE",
        "//packages.example/:_authToken=npm_${NPM_TOKEN}",
        "token " + "a-file-name-of-just-forty-four-characters-ok",
        private_key("..."),
        "postgres://user:password@localhost",
        "postgres://postgres:postgres@db:5432/app",
        "postgres://shop:shopdev@localhost:5432/shop",
        "mysql://app:${DB_PASSWORD}@db.internal mysql://app:$PGPASS@db mysql://app:<password>@db",
        "redis://:****@cache amqp://app:changeme@mq https://ci:YOUR_PASSWORD@host https://me:{{pw}}@host",
        "postgres://用户:密码@主机 http://localhost:3000/@me ssh://git@host:22/repo",
        "DB_PASSWORD=changeme DB_PASSWORD=your_password_here DB_PASSWORD=<random> DB_PASSWORD=$(pass show db)",
        "DB_PASSWORD=os.environ['PW'] token=getCsrfToken() PASSWORD_FILE=/run/secrets/db1 secret: prodDatabase2",
        "password: 1Password, token: HttpOnly, secret: k8s-tls-cert, max_token=12800000, token is short-lived",
        "Bearer <token>, Bearer $ACCESS_TOKEN, Bearer YOUR_ACCESS_TOKEN_GOES_HERE",
        "Bearer eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9...",
        "hf_hub_download_with_retries_and_a_cache hf_" + "x" * 34 + " gsk_" + "X" * 52,
        "data:image/png;base64,abc" + "AKIA" + "B" * 16 + noise(200),
    ],
)
def test_what_only_resembles_a_key_is_left_alone(text):
    assert find_secrets(f"```\n{text}\n```\n") == []


@pytest.mark.parametrize(
    "frame",
    [
        "postgres://app:{}@db.example.com:5432/shop",
        "redis://:{}@localhost",
        "DB_PASSWORD={}",
        'export PGPASSWORD="{}"',
        '"clientSecret": "{}",',
        "**Password:** `{}`",
        "数据库密码：{}。",
        "Authorization: Bearer {}",
    ],
)
def test_a_password_is_known_by_where_it_stands_and_none_of_it_is_shown(frame):
    password = noise(24)
    (secret,) = find_secrets(frame.format(password))
    assert password[:3] not in secret.masked
    assert password[-3:] not in secret.masked
    assert without_secrets(frame.format(password)) == frame.format("…")


@pytest.mark.parametrize("password", ["hunter2", "S3cr3t!pw", "p%40ssw0rd9", "two@signs9"])
def test_a_weak_password_in_a_url_counts(password):
    assert without_secrets(f"mysql://app:{password}@db.internal/shop") == "mysql://app:…@db.internal/shop"


@pytest.mark.parametrize("alphabet", [HEX, string.ascii_letters + string.digits, string.ascii_letters + "0189!#%+-_"])
def test_nearly_every_generated_password_is_found(alphabet):
    found = [seed for seed in range(500) if find_secrets(f"DB_PASSWORD={noise(20, alphabet, seed)}")]
    assert len(found) >= 490


def test_the_diff_of_an_agents_file_masks_them_under_any_name():
    old = f"url: postgres://app:{noise(12)}@db\nargs: [hf_{noise(34)}]\n"
    shown = masked_diff(old, old.replace("\n", "\nnew: 1\n", 1), "a", "a", hides_values=False)
    assert shown.endswith(" url: postgres://app:…@db\n+new: 1\n args: […]")


def test_two_keys_on_a_line_are_two_secrets():
    first, second = find_secrets(f"ghp_{noise(36)} and ghp_{noise(36, seed=2)}")
    assert first.masked != second.masked


@given(st.text(), st.text())
def test_no_text_around_a_key_hides_it(before, after):
    found = find_secrets(f"{before} ghp_{noise(36)} {after}")
    assert (before.count("\n") + 1, "GitHub Token") in [secret[:2] for secret in found]


@pytest.mark.parametrize("piece", ["sk-", "//", "sk-aB1", "aws key ", "://a:", "eyJ", "token=", "bearer "])
def test_a_huge_line_is_read_quickly(piece):
    started = time.process_time()
    assert len(find_secrets(piece * quick.rounds(200_000, 50_000) + " " + noise(30))) <= 1
    assert time.process_time() - started < 10


def test_plain_text_loads_no_detector():
    script = (
        "import sys; from engramory_desktop.upkeep.secrets import find_secrets;"
        "find_secrets('See a-note-with-a-rather-long-name-2.md'); print('detect_secrets' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True).stdout.strip() == b"False"
