"""Defines and parses every setting. A value that does not fit gives way to the default, with a complaint."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from engramory_desktop.messages import Message, say
from engramory_desktop.settings.characters import Character, parse_characters
from engramory_desktop.settings.dream import DreamSettings, parse_dream
from engramory_desktop.settings.kinds import (
    AUDIENCE,
    COUNT,
    FILE_NAME,
    FLAG,
    FULL_PATH,
    HOSTS,
    NAMES,
    PATHS,
    TABLE,
    TEXT,
    Kind,
    as_path,
    complaint,
    field_of,
)


class Settings(NamedTuple):
    """The value of every setting. `complaints` explains each value in the file that had to be ignored."""

    index_name: str = "MEMORY.md"
    max_lines: int = 200
    # None stands for "not set", which some stores treat differently from the default value.
    max_bytes: int | None = None
    warn_lines: int | None = None
    warn_bytes: int | None = None
    index_path: str | None = None
    unguarded: tuple[str, ...] = ()
    inject_index: bool = True
    recall_notes: bool = True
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
    share_claude_memory_with: tuple[str, ...] = ()
    share_claude_memory_not_with: tuple[str, ...] = ()
    share_gemini_memory_with: tuple[str, ...] = ()
    linked_profiles: tuple[str, ...] = ()  # The first release linked these. They share the top-level values.
    plugin_profiles: tuple[str, ...] = ()  # These are kept in step too, but each keeps its own values.
    chat_profiles: tuple[str, ...] = ()  # The profiles in which other people write.
    characters: tuple[Character, ...] = ()
    notifications: bool = True
    history_enabled: bool = True
    history_days: int = 90
    history_max_megabytes: int = 200
    dream: DreamSettings = DreamSettings()
    ignored_hosts: tuple[str, ...] = ()  # The user does not want to be asked to connect these.
    complaints: tuple[Message, ...] = ()

    @property
    def social(self) -> bool:
        """Whether the companion may be talking with people other than its owner."""
        return self.companion and self.audience == "social"

    @property
    def has_social_character(self) -> bool:
        return any(character.social for character in self.characters)

    @property
    def is_social_anywhere(self) -> bool:
        return self.social or self.has_social_character

    def for_character(self, character: Character) -> "Settings":
        """Return the settings as they hold in a character's conversations."""
        index_name = character.index_name or self.index_name
        return self._replace(companion=True, audience=character.audience, index_path=None, index_name=index_name)

    def shares_memory_with(self, host: str | None) -> bool:
        """Say whether the user agreed to give Claude Code's memory to this agent, or to all of them."""
        if host in self.share_claude_memory_not_with:
            return False
        return self.share_claude_memory or host in self.share_claude_memory_with


DEFAULT_MAX_BYTES = 25_600


_KINDS = {
    "indexName": FILE_NAME,
    "maxLines": COUNT,
    "maxBytes": COUNT,
    "warnLines": COUNT,
    "warnBytes": COUNT,
    "indexPath": Kind(as_path, say("a path")),
    "unguarded": PATHS,
    "injectIndex": FLAG,
    "recallNotes": FLAG,
    "registerSkill": FLAG,
    "skill": TEXT,
    "language": TEXT,
    "companion": FLAG,
    "audience": AUDIENCE,
    "ownerHosts": HOSTS,
    "ignoredHosts": HOSTS,
    "readerHosts": HOSTS,
    "globalStore": FULL_PATH,
    "stores": PATHS,
    "projects": PATHS,
    "hiddenStores": PATHS,
    "shareClaudeMemory": FLAG,
    "shareClaudeMemoryWith": HOSTS,
    "shareClaudeMemoryNotWith": HOSTS,
    "shareGeminiMemoryWith": HOSTS,
    "linkedProfiles": NAMES,
    "pluginProfiles": NAMES,
    "chatProfiles": NAMES,
    "notifications": FLAG,
    "history.enabled": FLAG,
    "history.days": COUNT,
    "history.maxMegabytes": COUNT,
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
    """Return `zh` for `zh`, `zh-CN`, `zh_TW.UTF-8`, `Chinese`, `中文` and the like, and `en` for any other text."""
    import unicodedata  # Imported late, because the hook loads this module for every tool call.

    tag = unicodedata.normalize("NFKC", name).strip().lower()
    is_code = tag[:2] == "zh" and not tag[2:3].isalpha()
    return "zh" if is_code or "chinese" in tag or "中文" in tag else "en"


def is_default(key: str, value: object) -> bool:
    """Say whether a value is the key's default, and so need not stand in the file."""
    table, _, inner = key.partition(".")
    if table in ("dream", "providers"):
        return value is None or value == getattr(DreamSettings(), field_of(inner), None)
    default = getattr(Settings(), field_of(key))
    return value in (None, [], default) or (key, value) == ("maxBytes", DEFAULT_MAX_BYTES)


def parse(raw: Mapping[str, object]) -> Settings:
    """Turn the parsed TOML into settings. A bad value never raises an error: it becomes a complaint."""
    values: dict[str, Any] = {}
    complaints: list[Message] = []
    history = raw.get("history")
    nested = {f"history.{key}": value for key, value in history.items()} if isinstance(history, dict) else {}
    if history is not None and not isinstance(history, dict):
        complaints.append(complaint("history", history, TABLE))
    for key, given in {**raw, **nested}.items():
        kind = _KINDS.get(key)
        if kind is None:
            complaints += _misplaced(key, given)
        elif kind.many and isinstance(given, list):
            items = [kind.read(item) for item in given]
            values[field_of(key)] = tuple(dict.fromkeys(item for item in items if item is not None))
            complaints += [complaint(key, bad, kind) for bad, item in zip(given, items, strict=True) if item is None]
        elif not kind.many and (value := kind.read(given)) is not None:
            values[field_of(key)] = value
        elif given != "" or getattr(Settings(), field_of(key)) is not None:
            complaints.append(complaint(key, given, kind))
    dream = parse_dream(raw, complaints)
    characters = parse_characters(raw, complaints)
    return Settings(**values, characters=characters, dream=dream, complaints=tuple(complaints))


def with_overrides(settings: Settings, environ: Mapping[str, str]) -> Settings:
    """Return the settings with the `ENGRAMORY_*` variables of a host's or a command's environment applied."""
    for variable, key in _OVERRIDES.items():
        if given := environ.get(variable, "").strip():
            kind = _KINDS[key]
            value = kind.read(_number(given) if kind is COUNT else given)
            change: dict[str, Any] = {field_of(key): value}
            if value is None:
                change = {"complaints": (*settings.complaints, complaint(variable, given, kind))}
            settings = settings._replace(**change)
    return settings


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


def _misplaced(key: str, given: object) -> list[Message]:
    """Complain about an unknown key only if it is plainly one of ours, misspelt or placed under the wrong table."""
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
