"""The skill: the rules by which an agent keeps its memory."""

import os
from string import Template

import engramory_desktop
from engramory_desktop.recall.phrases import Phrases
from engramory_desktop.settings.schema import DEFAULT_MAX_BYTES, Settings
from engramory_desktop.store.projects import STORE_FOLDER

# dsh keeps one skill of a name, so a plugin that uses this one cannot make it come twice.
NAME = "engramory"


def resource(name: str) -> str:
    """The path of a shipped file. Found without `importlib.resources`, as the hook runs without `site`."""
    package = os.path.dirname(engramory_desktop.__file__)
    installed = os.path.join(package, "resources", name)
    return installed if os.path.exists(installed) else os.path.join(os.path.dirname(package), "resources", name)


def skill_text(
    settings: Settings,
    global_store: str,
    phrases: Phrases,
    *,
    has_auto_memory: bool = False,
    is_reader: bool = False,
    is_given_index: bool = True,
) -> str:
    if settings.skill:
        return settings.skill
    where = _where(settings, global_store, has_auto_memory, phrases)
    if not (settings.social or (is_given_index and settings.inject_index)):
        where += f"\n\n{phrases.read_yourself}"
    as_reader = phrases.claude_reader if has_auto_memory else phrases.reader
    return Template(_text("skill", phrases)).substitute(
        index=os.path.basename(settings.index_path or settings.index_name),
        where=where,
        saving=as_reader if is_reader else phrases.writer,
        closing=phrases.companion_types if settings.companion else phrases.report,
        lines=settings.max_lines,
        bytes=f"{settings.max_bytes or DEFAULT_MAX_BYTES:,}",
    )


def companion_rules(phrases: Phrases) -> str:
    """These go with the context, since a persona preset may have no way to load a skill."""
    return _text("companion", phrases)


def _text(name: str, phrases: Phrases) -> str:
    with open(resource(f"{name}{phrases.suffix}.md"), encoding="utf-8") as file:
        return file.read().strip()


def _where(settings: Settings, global_store: str, has_auto_memory: bool, phrases: Phrases) -> str:
    if settings.social:  # One skill serves every conversation, so it names no place.
        return phrases.where_social
    if settings.index_path:
        return phrases.where_pinned.format(index=settings.index_path)
    otherwise = phrases.in_auto_memory if has_auto_memory else phrases.in_global
    if settings.share_claude_memory and not has_auto_memory:
        otherwise = phrases.in_shared.format(otherwise=otherwise)
    return phrases.where.format(store=global_store, folder=STORE_FOLDER, otherwise=otherwise)
