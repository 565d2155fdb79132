"""Finds the secrets that have no vendor's prefix, and are known only by where they stand.

Those are the password in a URL, the value given to a name such as `DB_PASSWORD`, and a bearer token. Notes are full of
text in the same places that is no secret: `user:password@localhost`, `TOKEN=$CI_TOKEN`, `secret: prodDatabase2`. So a
password in a URL counts unless it reads as a placeholder, and any other value counts only if it does not read as words.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

PLACEHOLDER = re.compile(r"x{8}|example|placeholder|redacted|your[_-]?(?:api|key|token|secret)", re.IGNORECASE)

_URL = re.compile(r"://(?P<user>[^\s:/?#\[\]]{0,100}+):(?P<value>(?:(?![/\"'`,])[!-~]){1,200})@(?P<host>[\w.\[:-]+)")
_ASSIGNMENT = re.compile(
    r"(?P<name>pass(?:word|wd|phrase)|[_-]pass|pwd|secret|token"
    r"|(?:api|access|secret|private|signing|encryption)[_ -]?key"
    r"|密码|密钥|口令)[\"'`*]{0,3}[ \t]{0,20}(?::=|=>|[:=：是为]|is\b)[* \t]{0,20}[\"'`]?"
    r"(?P<value>(?:(?![\"'`,;]|&\w+=)[!-~]){8,200})",
    re.IGNORECASE,
)
_BEARER = re.compile(r"bearer[ \t]+(?P<value>[A-Za-z0-9_.~+/=-]{20,2000})", re.IGNORECASE)
_JWT = re.compile(r"(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.(?P<signature>[\w-]{16,})", re.ASCII)

# A variable, a template's slot or blotted-out text stands for a value that is kept elsewhere.
_REFERENCE = re.compile(
    r"\$[{(]|\$[A-Z_][A-Z_\d]*$|\$[a-z_]+$|%\w+%$|%s$|%\(|#?\{.*\}$|<.*>$|\[.*\]$|.*(?:\*{3}|\.{3})"
)
_CODE_OR_PATH = re.compile(r"(?:~|\.{1,2}|[A-Za-z]:)[/\\]|/[a-z]+/|\w+://|[A-Za-z_.]{3,}\d*[(\[](?:$|.*[)\]]$)")
_STOCK_PASSWORD = re.compile(
    r"(?:pass(?:word|wd)?|pwd?|secret|token|key|change|replace|me|it|this|here|my|your|the|some|super|strong|secure|new"
    r"|db|database|app|api|user|admin|root|guest|test|dev|local|demo|dummy|fake|sample|foo|bar|postgres|mysql|redis"
    r"|x|p|123456|1234|123|[_*.-])++",
    re.IGNORECASE,
)
_LOCAL_HOST = re.compile(r"localhost|127\.|0\.0\.0\.0|\[::1")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_SEPARATOR = re.compile(r"[-_./:|=]")
_HEXADECIMAL = re.compile(r"(?=.*\d)(?=.*[a-f])[\da-f]{10,}", re.IGNORECASE)
_NO_WORD = re.compile(r"^[^aeiouy]+$|[^aeiouy]{5}|q[^u]|[jv][^aeiouy]|[^aeiouyn][xjq]", re.IGNORECASE)


class SecretMatch(NamedTuple):
    """Where a secret stands in a text, what kind it is, and a form of it that is safe to show."""

    start: int
    end: int
    kind: str
    masked: str


def find_passwords(text: str) -> Iterator[SecretMatch]:
    """Find these secrets in a text. Matches may overlap, and the more telling kind comes first."""
    for found in _JWT.finditer(text):
        if not PLACEHOLDER.search(found["signature"]) and _is_random(found["signature"]):
            yield SecretMatch(*found.span(), "JSON Web Token", f"eyJ…{found[0][-4:]}")
    for found in _URL.finditer(text):
        if _is_real_password(found["value"], found["user"], found["host"]):
            yield SecretMatch(*found.span("value"), "Password in a URL", f"…@{found['host'][:40]}")
    for found in _BEARER.finditer(text):
        if _is_generated(found["value"]) and not found["value"].startswith("eyJ"):
            yield SecretMatch(*found.span("value"), "Bearer Token", "Bearer …")
    for found in _ASSIGNMENT.finditer(text):
        if _is_generated(found["value"]):
            yield SecretMatch(*found.span("value"), "Password or Key", f"{found['name'].lstrip('_-')}=…")


def _is_real_password(password: str, user: str, host: str) -> bool:
    """Say whether the password in a URL is a real one.

    A plain word on the user's own machine is a development default, and is not worth a refusal.
    """
    if password == user or _is_placeholder(password) or _is_placeholder(unquote(password)):
        return False
    return not (_LOCAL_HOST.match(host) and re.fullmatch(r"[a-z_-]+", password) and not _is_random(password))


def _is_generated(value: str) -> bool:
    return not _is_placeholder(value) and not _CODE_OR_PATH.match(value) and _is_random(value)


def _is_placeholder(value: str) -> bool:
    return bool(_REFERENCE.match(value) or _STOCK_PASSWORD.fullmatch(value) or PLACEHOLDER.search(value))


def _is_random(value: str) -> bool:
    """Say whether a value looks generated. A name made of words has long pieces that can be pronounced."""
    value = value.strip("*.:()[]")
    if _HEXADECIMAL.fullmatch(value):
        return True
    pieces = _PIECE.findall(value)
    letters = sum(len(piece) for piece in pieces if piece.isalpha())
    changes = len(pieces) - len(_SEPARATOR.findall(value))  # From small letters to capitals or digits, and back.
    if letters >= 3 and changes >= 5 and len(value) < 3.2 * changes:
        return True
    if letters < 3 or max(map(len, _SEPARATOR.split(value))) < 8:
        return False
    if len(value) < 12 and not re.search(r"\d", value):  # Too short to tell from an abbreviation, such as `HttpOnly`.
        return False
    in_words = sum(len(piece) for piece in pieces if len(piece) >= 3 and not _NO_WORD.search(piece))
    return in_words < 0.55 * letters
