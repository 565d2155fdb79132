"""What a conversation is given: its indexes, and the rules for keeping them."""

from collections.abc import Sequence

from engramory_desktop.audience.guest import CLOSED_NOTE
from engramory_desktop.files.paths import is_network, resolve
from engramory_desktop.hosts.registry import CLAUDE_CODE
from engramory_desktop.recall import skill
from engramory_desktop.recall.context import Section, index_section, path_section
from engramory_desktop.recall.delivery import Offer
from engramory_desktop.service.calls import Caller
from engramory_desktop.settings.folders import HostHomes
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store import claude_memory
from engramory_desktop.store.places import conversation_places, global_path


def owner_sections(caller: Caller, settings: Settings, homes: HostHomes) -> list[Section]:
    is_claude = caller.host == CLAUDE_CODE
    places = conversation_places(settings, homes, caller.cwd, caller.env, is_claude or settings.share_claude_memory)
    if is_claude and caller.cwd and not is_network(caller.cwd):
        loaded = resolve(claude_memory.auto_memory(homes.claude, caller.cwd, caller.env)), claude_memory.INDEX_NAME
        places = [place for place in places if (place.real, place.index_name) != loaded]
    if settings.inject_index:
        return [index_section(place) for place in places]
    # The skill of social mode names no path, so the owner's context must.
    return [path_section(place) for place in places] if settings.social else []


def without_given(sections: list[Section], others: Sequence[tuple[str, str]]) -> list[Section]:
    """`others` are the names and texts of the host's other contexts, such as that of the dsh-engramory plugin."""
    texts = [text.replace("\r\n", "\n") for _, text in others]
    if any(skill.NAME in name.lower() and text.strip() for name, text in others):
        return []
    return [section for section in sections if not (section.body and any(section.body in text for text in texts))]


def skill_for(caller: Caller, settings: Settings, homes: HostHomes) -> str | None:
    if not settings.register_skill:
        return None
    return skill.skill_text(
        settings,
        global_path(settings, homes),
        has_auto_memory=caller.host == CLAUDE_CODE,
        is_reader=caller.host in settings.reader_hosts,
    )


def offer_for(caller: Caller, settings: Settings, homes: HostHomes) -> Offer:
    """For a host with hooks, which has the skill as part of its context."""
    if settings.social:
        return Offer(CLOSED_NOTE, (), closed=True)
    return Offer(skill_for(caller, settings, homes) or "", owner_sections(caller, settings, homes))
