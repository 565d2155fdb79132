"""Keys and tokens in a text. Only the detectors' patterns are used, so nothing is ever verified online."""

import importlib
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

_DETECTORS = (
    "artifactory.ArtifactoryDetector",
    "aws.AWSKeyDetector",
    "azure_storage_key.AzureStorageKeyDetector",
    "cloudant.CloudantDetector",
    "discord.DiscordBotTokenDetector",
    "github_token.GitHubTokenDetector",
    "gitlab_token.GitLabTokenDetector",
    "ibm_cloud_iam.IbmCloudIamDetector",
    "ibm_cos_hmac.IbmCosHmacDetector",
    "mailchimp.MailchimpDetector",
    "npm.NpmDetector",
    "openai.OpenAIDetector",
    "pypi_token.PypiTokenDetector",
    "sendgrid.SendGridDetector",
    "slack.SlackDetector",
    "softlayer.SoftlayerDetector",
    "square_oauth.SquareOAuthDetector",
    "stripe.StripeDetector",
    "telegram_token.TelegramBotTokenDetector",
    "twilio.TwilioKeyDetector",
)
_MISSED = (
    ("API Key", re.compile(r"(?<![A-Za-z0-9_-])sk-[A-Za-z0-9_-]{20,}")),
    ("Google API Key", re.compile(r"AIza[A-Za-z0-9_-]{35}")),
    ("GitHub Token", re.compile(r"github_pat_[A-Za-z0-9_]{50,}")),
)
# Their patterns are so plain that the start of any longer word or hash would match.
_OF_EXACT_LENGTH = ("AWS Access Key", "Twilio API Key")

_SHORTEST = 20
_RUN = re.compile(rf"[A-Za-z0-9_+/=-]{{{_SHORTEST},}}")
_UNBROKEN = re.compile(r"[A-Za-z0-9]{16}")
_MIXED = [re.compile(kind) for kind in ("[a-z]", "[A-Z]", "[0-9]")]
_PLACEHOLDER = re.compile(r"x{8}|example|placeholder|redacted|your[_-]?(?:api|key|token|secret)", re.IGNORECASE)
_KEY_MATERIAL = re.compile(r"[A-Za-z0-9+/]{20}")
# Some patterns take quadratic time, so none is given a whole line.
_AROUND, _LONGEST = 120, 1100


class Secret(NamedTuple):
    line: int
    kind: str
    masked: str


def find_secrets(text: str) -> list[Secret]:
    found, line, position = [], 1, 0
    for start, kind, masked in sorted([*_tokens(text), *_private_keys(text)]):
        line += text.count("\n", position, start)
        position = start
        found.append(Secret(line, kind, masked))
    return found


def _tokens(text: str) -> Iterator[tuple[int, str, str]]:
    """A token holds a long run that looks random, so a text with none needs no detector."""
    done = 0
    for run in _RUN.finditer(text):
        if run.start() < done or not _looks_random(run[0]):
            continue
        first, last = max(done, run.start() - _AROUND), min(run.end(), run.start() + _LONGEST) + _AROUND
        for start, end, kind in sorted(_matches(text, first, last), key=lambda match: match[0]):
            if done <= start < run.end():
                done = end
                yield start, kind, f"{text[start : start + 4]}…{text[end - 4 : end]}"


def _matches(text: str, first: int, last: int) -> Iterator[tuple[int, int, str]]:
    for kind, pattern in _token_patterns():
        for match in pattern.finditer(text, first, last):
            group = next((at for at, part in enumerate(match.groups(), 1) if len(part or "") >= _SHORTEST), 0)
            value = match[group].strip(' \t\r\n=:"').split()[0]
            start = text.index(value, match.start(group))
            end = start + len(value)
            # Telegram's addresses put `bot` right before the digits.
            goes_on = _is_word(text[start - 1 : start]) and not value[0].isdigit()
            goes_on |= kind in _OF_EXACT_LENGTH and _is_word(text[end : end + 1])
            if len(value) >= _SHORTEST and not goes_on and _looks_random(value) and not _PLACEHOLDER.search(value):
                yield start, end, kind


def _private_keys(text: str) -> Iterator[tuple[int, str, str]]:
    """A header with no key after it only tells of one."""
    if "PRIVATE KEY" not in text and "PuTTY-" not in text:
        return
    for kind, pattern in _patterns_of("private_key.PrivateKeyDetector"):
        for header in pattern.finditer(text):
            after = text[header.end() : header.end() + 2 * _AROUND].partition("-END ")[0]
            if (key := _KEY_MATERIAL.search(after)) and not _PLACEHOLDER.search(key[0]):
                yield header.start(), kind, f"{header[0]}…"


def _looks_random(value: str) -> bool:
    return bool(_UNBROKEN.search(value)) or all(kind.search(value) for kind in _MIXED)


def _is_word(character: str) -> bool:
    return character.isascii() and character.isalnum()


@cache
def _token_patterns() -> list[tuple[str, re.Pattern[str]]]:
    return [*(pattern for detector in _DETECTORS for pattern in _patterns_of(detector)), *_MISSED]


def _patterns_of(detector: str) -> list[tuple[str, re.Pattern[str]]]:
    importlib.import_module("detect_secrets")  # Its modules import each other, so all threads enter by one door.
    module, name = detector.split(".")
    plugin = getattr(importlib.import_module(f"detect_secrets.plugins.{module}"), name)()
    return [(plugin.secret_type, pattern) for pattern in plugin.denylist]
