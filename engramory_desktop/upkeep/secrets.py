"""Finds keys, tokens and passwords in a text, for the doctor, for saving, for Dream and for masking.

Vendors' tokens are known by their shape. Most of those patterns come from the `detect-secrets` library, of which only
the patterns are used, so nothing is ever verified online. `passwords.py` finds the secrets that have no such shape.
"""

import importlib
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from engramory_desktop.upkeep.passwords import PLACEHOLDER, SecretMatch, find_passwords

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
_NOT_IN_THE_LIBRARY = (
    ("API Key", re.compile(r"(?<![A-Za-z0-9_-])sk-[A-Za-z0-9_-]{20,}")),
    ("Google API Key", re.compile(r"AIza[A-Za-z0-9_-]{35}")),
    ("GitHub Token", re.compile(r"github_pat_[A-Za-z0-9_]{50,}")),
    ("Hugging Face Token", re.compile(r"hf_[A-Za-z0-9]{30,}")),
    ("Groq API Key", re.compile(r"gsk_[A-Za-z0-9]{30,}")),
    ("xAI API Key", re.compile(r"xai-[A-Za-z0-9]{40,}")),
)
# Their patterns are so plain that the start of any longer word or hash would match.
_OF_EXACT_LENGTH = ("AWS Access Key", "Twilio API Key")

_SHORTEST = 20
_RUN = re.compile(rf"[A-Za-z0-9_+/=-]{{{_SHORTEST},}}")
_UNBROKEN = re.compile(r"[A-Za-z0-9]{16}")
_MIXED = [re.compile(kind) for kind in ("[a-z]", "[A-Z]", "[0-9]")]
_KEY_MATERIAL = re.compile(r"[A-Za-z0-9+/]{20}")
# Some patterns take quadratic time, so none is given a whole line.
_AROUND, _LONGEST = 120, 1100


class Secret(NamedTuple):
    """A secret that was found: its line, its kind, and a form of it that is safe to show."""

    line: int
    kind: str
    masked: str


def find_secrets(text: str) -> list[Secret]:
    """List the secrets in a text, in order, each with its line number and a form that is safe to show."""
    found, line, position = [], 1, 0
    for match in _all_matches(text):
        line += text.count("\n", position, match.start)
        position = match.start
        found.append(Secret(line, match.kind, match.masked))
    return found


def without_secrets(text: str) -> str:
    """Return the text with `…` in the place of each secret."""
    parts, position = [], 0
    for match in _all_matches(text):
        parts.append(text[position : match.start])
        position = match.end
    return "…".join([*parts, text[position:]])


def _all_matches(text: str) -> list[SecretMatch]:
    """List each secret once. `TOKEN=ghp_…` is found in two ways, and is named after its vendor."""
    kept: list[SecretMatch] = []
    vendors = {*_tokens(text), *_private_keys(text)}
    for match in sorted([*vendors, *find_passwords(text)], key=lambda match: match.start):
        if not kept or match.start >= kept[-1].end:
            kept.append(match)
        else:
            named = match if match in vendors else kept[-1]
            kept[-1] = named._replace(start=kept[-1].start, end=max(match.end, kept[-1].end))
    return kept


def _tokens(text: str) -> Iterator[SecretMatch]:
    """Find vendors' tokens. Each holds a long run that looks random, so the patterns are tried only around those."""
    done = 0
    for run in _RUN.finditer(text):
        if run.start() < done or not _looks_random(run[0]):
            continue
        first, last = max(done, run.start() - _AROUND), min(run.end(), run.start() + _LONGEST) + _AROUND
        for start, end, kind in sorted(_matches(text, first, last), key=lambda match: match[0]):
            if done <= start < run.end():
                done = end
                yield SecretMatch(start, end, kind, f"{text[start : start + 4]}…{text[end - 4 : end]}")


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
            if len(value) >= _SHORTEST and not goes_on and _looks_random(value) and not PLACEHOLDER.search(value):
                yield start, end, kind


def _private_keys(text: str) -> Iterator[SecretMatch]:
    """Find private keys. A header with no key after it is only a mention, and does not count."""
    if "PRIVATE KEY" not in text and "PuTTY-" not in text:
        return
    for kind, pattern in _patterns_of("private_key.PrivateKeyDetector"):
        for header in pattern.finditer(text):
            after = text[header.end() : header.end() + 2 * _AROUND].partition("-END ")[0]
            if (key := _KEY_MATERIAL.search(after)) and not PLACEHOLDER.search(key[0]):
                yield SecretMatch(header.start(), header.end() + key.end(), kind, f"{header[0]}…")


def _looks_random(value: str) -> bool:
    return bool(_UNBROKEN.search(value)) or all(kind.search(value) for kind in _MIXED)


def _is_word(character: str) -> bool:
    return character.isascii() and character.isalnum()


@cache
def _token_patterns() -> list[tuple[str, re.Pattern[str]]]:
    return [*(pattern for detector in _DETECTORS for pattern in _patterns_of(detector)), *_NOT_IN_THE_LIBRARY]


def _patterns_of(detector: str) -> list[tuple[str, re.Pattern[str]]]:
    importlib.import_module("detect_secrets")  # Its modules import each other, so every thread starts at the top.
    module, name = detector.split(".")
    plugin = getattr(importlib.import_module(f"detect_secrets.plugins.{module}"), name)()
    return [(plugin.secret_type, pattern) for pattern in plugin.denylist]
