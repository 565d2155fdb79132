"""The skill: the rules by which an agent keeps its memory."""

import os
from string import Template

import engramory_desktop
from engramory_desktop.settings.schema import DEFAULT_MAX_BYTES, Settings
from engramory_desktop.store.projects import STORE_FOLDER

# dsh keeps one skill of a name, so a plugin that uses this one cannot make it come twice.
NAME = "engramory"
DESCRIPTION = (
    "How to recall and keep your long-term memory. Load it before you save, change or compact a memory note, "
    "and when the user asks you to remember or forget something."
)
_NEVER = "Never create a project's store, and never search the disk for one."


def resource(name: str) -> str:
    """The path of a shipped file. Found without `importlib.resources`, as the hook runs without `site`."""
    package = os.path.dirname(engramory_desktop.__file__)
    installed = os.path.join(package, "resources", name)
    return installed if os.path.exists(installed) else os.path.join(os.path.dirname(package), "resources", name)


def skill_text(
    settings: Settings,
    global_store: str,
    *,
    has_auto_memory: bool = False,
    is_reader: bool = False,
    is_given_index: bool = True,
) -> str:
    if settings.skill:
        return settings.skill
    with open(resource("skill.md"), encoding="utf-8") as file:
        template = Template(file.read())
    where = _where(settings, global_store, has_auto_memory)
    if not (settings.social or (is_given_index and settings.inject_index)):
        where += "\n\nNo index is loaded for you, so read it yourself."
    return template.substitute(
        index=os.path.basename(settings.index_path or settings.index_name),
        where=where,
        saving=_saving(has_auto_memory, is_reader),
        lines=settings.max_lines,
        bytes=f"{settings.max_bytes or DEFAULT_MAX_BYTES:,}",
    ).strip()


def _where(settings: Settings, global_store: str, has_auto_memory: bool) -> str:
    if settings.social:  # One skill serves every conversation, so it names no place.
        return "Your context names your stores. If it names none, memory is closed here: do not look for it."
    if settings.index_path:
        return f"Your one store is the folder of `{settings.index_path}`. Never look for another."
    otherwise = "in your auto-memory" if has_auto_memory else "in the global store, naming the project"
    if settings.share_claude_memory and not has_auto_memory:
        otherwise = f"in the project memory that your context names, or failing that {otherwise}"
    return (
        f"- The global store is `{global_store}`. It is made by the first save.\n"
        f"- A project may have its own, in `{STORE_FOLDER}`. {_NEVER}\n"
        f"- What holds only in this project goes in its store if it has one, and otherwise {otherwise}. "
        "Everything else goes in the global store."
    )


def _saving(has_auto_memory: bool, is_reader: bool) -> str:
    if not is_reader:
        return "Save what a later conversation will need and could not find out for itself."
    exception = ", except your own auto-memory" if has_auto_memory else ""
    return f"You are a reader: you may not write these stores{exception}. The rules below are for writers."
