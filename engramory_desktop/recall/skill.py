"""The skill: the rules by which an agent keeps its memory.

There are two forms. An agent that has the memory tools gets a few paragraphs, because the tools write the files and
describe their own arguments. These rules send it to the tools for everything, as the tools are approved in advance and
its file tools may have to ask. An agent that may lack the tools, such as one that reads a rules file, gets the whole
file format from `resources/skill.md`.

Every request to a model pays for these texts. So they leave out whatever the tools' descriptions, the frame around the
indexes or the host's own instructions say already.
"""

import os
from string import Template
from typing import Literal, NamedTuple

import engramory_desktop
from engramory_desktop.recall.phrases import Phrases
from engramory_desktop.settings.schema import DEFAULT_MAX_BYTES, Settings
from engramory_desktop.store.projects import STORE_FOLDER

# dsh keeps one skill of a name, so a plugin that uses this one cannot make it come twice.
NAME = "engramory"

# How the memory that a host keeps by itself stands to ours.
# - `none`: it has no memory, or that is switched off.
# - `separate`: it has a memory in a form of its own, which no other agent sees.
# - `project_store`: it has a folder in our format, and that is where this project's new facts belong.
# - `other_store`: it has a folder in our format, but this project's new facts belong elsewhere.
# - `out_of_character`: it has a memory of either kind, which conversations that are not this character's load too.
HostMemory = Literal["none", "separate", "project_store", "other_store", "out_of_character"]


class Recipient(NamedTuple):
    """What the rules need to know about the agent that gets them."""

    is_reader: bool = False
    host_memory: HostMemory = "none"
    needs_file_format: bool = True  # Whether to say briefly how to do without the tools, should they fail to start.
    sees_store_paths: bool = False  # Whether the indexes, each under its path, come in the same text as the rules.


def resource(name: str) -> str:
    """Return the path of a shipped file. This avoids `importlib.resources`, because the hook runs without `site`."""
    package = os.path.dirname(engramory_desktop.__file__)
    installed = os.path.join(package, "resources", name)
    return installed if os.path.exists(installed) else os.path.join(os.path.dirname(package), "resources", name)


def rules_for_tools(settings: Settings, global_store: str, phrases: Phrases, recipient: Recipient) -> str:
    """Return the rules for an agent that has the memory tools, or the user's own text if the settings give one."""
    if settings.skill:
        return settings.skill
    recalling = [phrases.use_tools, _fixed_place(settings, phrases)]
    if not (settings.social or settings.inject_index):
        recalling.append(phrases.fetch_index)
    paragraphs = [phrases.title, _sentences(recalling, phrases), _saving(settings, phrases, recipient)]
    if recipient.needs_file_format and not recipient.is_reader:
        without_tools = [phrases.without_tools.format_map(_index_facts(settings))]
        if not (recipient.sees_store_paths or settings.social or settings.index_path):
            without_tools.append(phrases.global_store.format(store=global_store))
        paragraphs.append(_sentences(without_tools, phrases))
    return "\n\n".join(paragraphs)


def rules_for_files(
    settings: Settings, global_store: str, phrases: Phrases, *, is_reader: bool = False, is_given_index: bool = True
) -> str:
    """Return the rules for an agent that may have file tools only, or the user's own text if the settings give one."""
    if settings.skill:
        return settings.skill
    where = _fixed_place(settings, phrases) or phrases.where.format(store=global_store, folder=STORE_FOLDER)
    if not (settings.social or (is_given_index and settings.inject_index)):
        where += f"\n\n{phrases.read_yourself}"
    return Template(_text("skill", phrases)).substitute(
        _index_facts(settings),
        where=where,
        saving=phrases.file_reader if is_reader else phrases.file_writer,
        closing=_closing(settings, phrases),
    )


def companion_rules(phrases: Phrases) -> str:
    """Return a companion's further rules. They go with the context, since a persona may be unable to load a skill."""
    return _text("companion", phrases)


def _saving(settings: Settings, phrases: Phrases, recipient: Recipient) -> str:
    """Say what to save and where. A host that keeps a folder in our format has told its model what is worth saving."""
    memory = recipient.host_memory
    if recipient.is_reader:
        return _sentences([phrases.reader, "" if memory == "none" else phrases.own_memory_stays], phrases)
    if memory == "project_store":
        parts = [phrases.beside_project_store]
    elif memory == "other_store":
        parts = [phrases.beside_other_store]
    elif memory == "separate":
        parts = [phrases.what_to_save, phrases.beside_separate_memory]
    elif memory == "out_of_character":
        parts = [phrases.what_to_save, phrases.only_characters_store]
    else:
        parts = [phrases.what_to_save]
    if memory != "project_store" and not settings.index_path:
        parts.append(phrases.give_scope)
    return _sentences([*parts, _closing(settings, phrases)], phrases)


def _closing(settings: Settings, phrases: Phrases) -> str:
    return phrases.companion_types if settings.companion else phrases.report


def _fixed_place(settings: Settings, phrases: Phrases) -> str:
    """Say where the memory is if the settings leave no choice of store, and otherwise nothing."""
    if settings.social:  # One skill serves the owner and guests alike, so it must name no path.
        return phrases.where_social
    return phrases.where_pinned.format(index=settings.index_path) if settings.index_path else ""


def _index_facts(settings: Settings) -> dict[str, object]:
    return {
        "index": os.path.basename(settings.index_path or settings.index_name),
        "lines": settings.max_lines,
        "bytes": f"{settings.max_bytes or DEFAULT_MAX_BYTES:,}",
    }


def _sentences(parts: list[str], phrases: Phrases) -> str:
    """Join sentences into a paragraph. Chinese puts no space between them."""
    return ("" if phrases.suffix == ".zh" else " ").join(filter(None, parts))


def _text(name: str, phrases: Phrases) -> str:
    with open(resource(f"{name}{phrases.suffix}.md"), encoding="utf-8") as file:
        return file.read().strip()
