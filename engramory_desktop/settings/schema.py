"""What each setting may be. A value that does not fit gives way to its default, with a complaint."""

import os
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from engramory_desktop.files.paths import is_network
from engramory_desktop.messages import Message, say


class Settings(NamedTuple):
    index_name: str = "MEMORY.md"
    max_lines: int = 200
    # None stands for "not set", which some stores treat differently from the default value.
    max_bytes: int | None = None
    warn_lines: int | None = None
    warn_bytes: int | None = None
    index_path: str | None = None
    unguarded: tuple[str, ...] = ()
    inject_index: bool = True
    register_skill: bool = True
    skill: str | None = None
    language: str | None = None
    companion: bool = False
    audience: str = "private"
    owner_hosts: tuple[str, ...] = ()
    reader_hosts: tuple[str, ...] = ()
    global_store: str | None = None
    stores: tuple[str, ...] = ()
    projects: tuple[str, ...] = ()
    hidden_stores: tuple[str, ...] = ()
    share_claude_memory: bool = False
    linked_profiles: tuple[str, ...] = ()
    notifications: bool = True
    history_enabled: bool = True
    history_days: int = 90
    history_max_megabytes: int = 200
    complaints: tuple[Message, ...] = ()

    @property
    def social(self) -> bool:
        return self.companion and self.audience == "social"


DEFAULT_MAX_BYTES = 25_600


def _count(value: object) -> int | None:
    if isinstance(value, int | float) and not isinstance(value, bool) and 1 <= value < float("inf"):
        return int(value)
    return None


def _flag(value: object) -> bool | None:
    return value if isinstance(value, bool) else None


def _text(value: object) -> str | None:
    return value if isinstance(value, str) and value.strip() and "\0" not in value else None


def _file_name(value: object) -> str | None:
    name = (_text(value) or "").strip()
    return None if name in ("", ".", "..") or any(mark in name for mark in "/\\:") else name


def _path(value: object) -> str | None:
    text = _text(value)
    return text and os.path.expanduser(text)


def _full_path(value: object) -> str | None:
    path = _path(value)
    return os.path.normpath(path) if path and (os.path.isabs(path) or is_network(path)) else None


def _host(value: object) -> str | None:
    text = _text(value)
    return text and text.strip().lower()


def _audience(value: object) -> str | None:
    return value if isinstance(value, str) and value in ("private", "social") else None


class _Kind(NamedTuple):
    read: Callable[[object], object]
    expected: Message
    many: bool = False


_COUNT = _Kind(_count, say("a number of 1 or more, without quotes"))
_FLAG = _Kind(_flag, say("true or false, without quotes"))
_TEXT = _Kind(_text, say("some text"))
_PATHS = _Kind(_full_path, say("a list of full paths"), many=True)
_HOSTS = _Kind(_host, say("a list of names"), many=True)

_KINDS = {
    "indexName": _Kind(_file_name, say("a plain file name")),
    "maxLines": _COUNT,
    "maxBytes": _COUNT,
    "warnLines": _COUNT,
    "warnBytes": _COUNT,
    "indexPath": _Kind(_path, say("a path")),
    "unguarded": _PATHS,
    "injectIndex": _FLAG,
    "registerSkill": _FLAG,
    "skill": _TEXT,
    "language": _TEXT,
    "companion": _FLAG,
    "audience": _Kind(_audience, say('"private" or "social", in lower case')),
    "ownerHosts": _HOSTS,
    "readerHosts": _HOSTS,
    "globalStore": _Kind(_full_path, say("a full path")),
    "stores": _PATHS,
    "projects": _PATHS,
    "hiddenStores": _PATHS,
    "shareClaudeMemory": _FLAG,
    "linkedProfiles": _Kind(_text, say("a list of names"), many=True),
    "notifications": _FLAG,
    "history.enabled": _FLAG,
    "history.days": _COUNT,
    "history.maxMegabytes": _COUNT,
}

_OVERRIDES = {
    "ENGRAMORY_HARD": "maxLines",
    "ENGRAMORY_HARD_BYTES": "maxBytes",
    "ENGRAMORY_WARN": "warnLines",
    "ENGRAMORY_WARN_BYTES": "warnBytes",
    "ENGRAMORY_INDEX_NAME": "indexName",
    "ENGRAMORY_INDEX_PATH": "indexPath",
}


def language_of(name: str) -> str:
    """`zh` for `zh`, `zh-CN`, `zh_TW.UTF-8` and the like; `en` for any other text."""
    tag = name.strip().lower()
    return "zh" if tag[:2] == "zh" and not tag[2:3].isalpha() else "en"


def field_of(key: str) -> str:
    return "".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in key).replace(".", "_")


def is_default(key: str, value: object) -> bool:
    default = getattr(Settings(), field_of(key))
    return value in (None, [], default) or (key, value) == ("maxBytes", DEFAULT_MAX_BYTES)


def parse(raw: Mapping[str, object]) -> Settings:
    values: dict[str, Any] = {}
    complaints: list[Message] = []
    history = raw.get("history")
    nested = {f"history.{key}": value for key, value in history.items()} if isinstance(history, dict) else {}
    if history is not None and not isinstance(history, dict):
        complaints.append(_complaint("history", history, _Kind(_flag, say("a table, such as [history]"))))
    for key, given in {**raw, **nested}.items():
        kind = _KINDS.get(key)
        if kind is None:
            complaints += _misplaced(key, given)
        elif kind.many and isinstance(given, list):
            items = [kind.read(item) for item in given]
            values[field_of(key)] = tuple(dict.fromkeys(item for item in items if item is not None))
            complaints += [_complaint(key, bad, kind) for bad, item in zip(given, items, strict=True) if item is None]
        elif not kind.many and (value := kind.read(given)) is not None:
            values[field_of(key)] = value
        elif given != "" or getattr(Settings(), field_of(key)) is not None:
            complaints.append(_complaint(key, given, kind))
    return Settings(**values, complaints=tuple(complaints))


def with_overrides(settings: Settings, environ: Mapping[str, str]) -> Settings:
    """The settings as they hold for a host or a command with this environment."""
    for variable, key in _OVERRIDES.items():
        if given := environ.get(variable, "").strip():
            kind = _KINDS[key]
            value = kind.read(_number(given) if kind is _COUNT else given)
            change: dict[str, Any] = {field_of(key): value}
            if value is None:
                change = {"complaints": (*settings.complaints, _complaint(variable, given, kind))}
            settings = settings._replace(**change)
    return settings


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


def _complaint(key: str, given: object, kind: _Kind) -> Message:
    return say(
        "{key} should be {expected}, so {value} is ignored.", key=key, expected=kind.expected, value=repr(given)[:80]
    )


def _misplaced(key: str, given: object) -> list[Message]:
    """Unknown keys are left alone, unless they are plainly one of ours that will not take effect."""
    plain = key.lower().replace("_", "").replace("-", "")
    misspelt = [
        say("{key} is ignored: the setting is spelt {known}.", key=key, known=known)
        for known in _KINDS
        if known.lower() == plain
    ]
    nested = [
        say("{key} is ignored: it must stand above [{table}].", key=inner, table=key)
        for inner in (given if isinstance(given, dict) else ())
        if inner in _KINDS
    ]
    return misspelt + nested
