import random
import string
import subprocess
import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engramory_desktop.upkeep.secrets import find_secrets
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
        "data:image/png;base64,abc" + "AKIA" + "B" * 16 + noise(200),
    ],
)
def test_what_only_resembles_a_key_is_left_alone(text):
    assert find_secrets(f"```\n{text}\n```\n") == []


def test_two_keys_on_a_line_are_two_secrets():
    first, second = find_secrets(f"ghp_{noise(36)} and ghp_{noise(36, seed=2)}")
    assert first.masked != second.masked


@given(st.text(), st.text())
def test_no_text_around_a_key_hides_it(before, after):
    found = find_secrets(f"{before} ghp_{noise(36)} {after}")
    assert (before.count("\n") + 1, "GitHub Token") in [secret[:2] for secret in found]


@pytest.mark.parametrize("piece", ["sk-", "//", "sk-aB1", "aws key "])
def test_a_huge_line_is_read_quickly(piece):
    started = time.process_time()
    assert len(find_secrets(piece * 200_000 + " " + noise(30))) <= 1
    assert time.process_time() - started < 10


def test_plain_text_loads_no_detector():
    script = (
        "import sys; from engramory_desktop.upkeep.secrets import find_secrets;"
        "find_secrets('See a-note-with-a-rather-long-name-2.md'); print('detect_secrets' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True).stdout.strip() == b"False"
