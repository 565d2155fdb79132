"""Builds what a conversation is given: its indexes, a companion's calendar, and the rules for keeping them."""

import os
from collections.abc import Sequence
from datetime import date

from engramory_desktop.files.paths import resolve
from engramory_desktop.files.shares import is_unknown_share
from engramory_desktop.hosts.agent_memories import loaded_by
from engramory_desktop.hosts.registry import HOSTS
from engramory_desktop.projects.places import global_path
from engramory_desktop.recall import skill
from engramory_desktop.recall.calendar import calendar_section
from engramory_desktop.recall.context import Section, index_section, overflow, path_section, render
from engramory_desktop.recall.delivery import Offer
from engramory_desktop.service.agents.resolving import ResolvedCall
from engramory_desktop.service.stores.scans import scanned
from engramory_desktop.store.model import Place
from engramory_desktop.store.projects import STORE_FOLDER

Others = Sequence[tuple[str, str]]  # The names and texts of what else the host gives, such as dsh-engramory's index.


def context_for(call: ResolvedCall, others: Others = ()) -> str:
    """Return the context for this conversation. A guest's is told only that the memory is closed."""
    return call.closed_notice if call.is_guest else owners_context(call, others)


def context_beside_skill(call: ResolvedCall, others: Others) -> str:
    """Return the context for a bridge's conversation, with whatever the skill that all of them share cannot say."""
    withheld = contexts_to_withhold(call, others)
    text = context_for(call, [(name, given) for name, given in others if name not in withheld])
    settings = call.settings
    if not text or call.is_guest or not settings.characters:
        return text
    if call.character and withheld:  # The plugin's skill may name another store.
        index = os.path.join(call.character.store, settings.index_name)
        return _joined(text, call.phrases.where_pinned.format(index=index))
    has_our_rules = settings.register_skill and not settings.skill
    return _joined(text, call.phrases.report) if has_our_rules and not (settings.companion or call.is_reader) else text


def contexts_to_withhold(call: ResolvedCall, others: Others) -> list[str]:
    """Return the names of the dsh-engramory plugin's contexts that this conversation must not get.

    The plugin gives one store to its whole profile. It knows nothing of characters, or of who counts as a guest.
    """
    if call.character or call.is_guest:
        return [name for name, _ in others if skill.NAME in name.lower()]
    return []


def owners_context(call: ResolvedCall, others: Others = (), *, was_asked_for: bool = False) -> str:
    """Return the context for the owner's conversation. Callers check for guests first.

    With `was_asked_for`, it holds the indexes even if the settings say not to give them unasked.
    """
    if call.is_paused:
        return ""
    if call.character and call.character.problem:
        return call.closed_notice
    from_plugin = "\n".join(text for name, text in others if skill.NAME in name.lower()).strip()
    indexes = _without_given(_indexes(call, was_asked_for, from_plugin), others)
    # The plugin's rules take the place of ours, and they do not know these stores.
    needs_rule = from_plugin and indexes and call.settings.register_skill and not call.is_reader
    saving = call.phrases.beside_plugin if needs_rule else ""
    return _joined(_companion_rules(call), saving, render(indexes + _calendar(call), call.phrases))


def skill_for(call: ResolvedCall, *, was_asked_for: bool = False, is_beside_indexes: bool = False) -> str:
    """Return the rules for keeping the memory, or nothing if the settings switch them off.

    `was_asked_for` means that the agent called `memory_context`, so it has the tools and is given the indexes too.
    """
    settings = call.settings._replace(inject_index=True) if was_asked_for else call.settings
    if not settings.register_skill or call.is_paused or (call.character and call.character.problem):
        return ""
    if call.character:  # To the rules, its one store is as a pinned one.
        settings = settings._replace(index_path=os.path.join(call.character.store, settings.index_name))
    global_store = global_path(settings, call.homes)
    if not (was_asked_for or call.host.name in HOSTS):  # A bridge that someone else wrote may offer no memory tools.
        return skill.rules_for_files(settings, global_store, call.phrases, is_reader=call.is_reader)
    recipient = skill.Recipient(
        call.is_reader,
        _host_memory(call),
        # An agent with a memory of its own has its own rules for files, which a second format would muddle.
        needs_file_format=not (was_asked_for or call.host.loads_own_memory(call.homes)),
        sees_store_paths=is_beside_indexes and settings.inject_index,
    )
    return skill.rules_for_tools(settings, global_store, call.phrases, recipient)


def shared_skill(call: ResolvedCall) -> str:
    """Return rules that are right for every conversation of a host's process, a character's as well as any other.

    They name no store. What only a companion needs comes with its context.
    """
    if not call.settings.register_skill:
        return ""
    # Social mode's rules name no path. Their last sentence is for a companion only, so it is left out.
    settings = call.settings._replace(companion=True, audience="social", index_path=None)
    phrases = call.phrases._replace(companion_types="")
    if call.host.name not in HOSTS:
        return skill.rules_for_files(settings, "", phrases, is_reader=call.is_reader)
    return skill.rules_for_tools(settings, "", phrases, skill.Recipient(call.is_reader))


def offer(call: ResolvedCall) -> Offer:
    """Return all that a host with hooks should be given. It gets the skill as part of its context."""
    if call.is_guest:
        return Offer(call.closed_notice, (), call.phrases, closed=True)
    return Offer("", (), call.phrases) if call.is_paused else owners_offer(call)


def owners_offer(call: ResolvedCall, *, with_skill: bool = True) -> Offer:
    """Return all that the owner's conversation is given. Callers check for guests and paused projects first."""
    rules = _joined(skill_for(call, is_beside_indexes=True) if with_skill else "", _companion_rules(call))
    return Offer(rules, _indexes(call) + _calendar(call), call.phrases)


def overflows(call: ResolvedCall) -> dict[str, str]:
    """Return a notice for each of the conversation's indexes that is over its cap, by the index's path."""
    places = [] if call.is_paused else call.stores.all()
    return {place.index_path: text for place in places if (text := overflow(place, call.phrases))}


def _host_memory(call: ResolvedCall) -> skill.HostMemory:
    """Say how the memory that the host keeps by itself stands to ours in this conversation."""
    memory = call.host.own_memory
    if not call.host.loads_own_memory(call.homes):
        return "none"
    if memory and not memory.is_switched_on(call.homes, call.caller.cwd, call.caller.env):
        return "none"
    if call.character:
        return "out_of_character"
    if memory is None:
        return "separate"
    return "project_store" if call.saves_in_hosts_folder() else "other_store"


def _indexes(call: ResolvedCall, was_asked_for: bool = False, from_plugin: str = "") -> list[Section]:
    """Return a section for each store. `from_plugin` is the context that the dsh-engramory plugin gives, if any."""
    places, phrases = [place for place in call.stores.all() if not _is_loaded_by_host(place, call)], call.phrases
    if from_plugin:
        places = [place for place in places if not _is_given_by_plugin(place, call, from_plugin)]
    if call.settings.inject_index or was_asked_for:
        return [index_section(place, phrases) for place in places]
    # In social mode, and where there are characters, the skill names no path. So the owner's context must.
    named = (path_section(place, phrases)._replace(body=overflow(place, phrases)) for place in places)
    return [section for section in named if section.body or call.settings.social or call.settings.characters]


def _is_loaded_by_host(place: Place, call: ResolvedCall) -> bool:
    memory, cwd = call.host.own_memory, call.caller.cwd
    if place.kind == call.host.name and memory is None:
        return place.real == loaded_by(place.kind, call.homes, cwd)
    if memory is None or cwd is None or is_unknown_share(cwd) or place.index_name != memory.index_name:
        return False
    return place.real == resolve(memory.project_store(call.homes, cwd, call.caller.env))


def _is_given_by_plugin(place: Place, call: ResolvedCall, from_plugin: str) -> bool:
    """Say whether the plugin's context covers a store.

    It always gives the global store, or the pinned one. Of a project's stores it knows only `.engramory-memory`, and
    not even that if its own index is pinned or the folder lies in another clone. So its text decides. It may cut an
    index elsewhere than we do, so half of the lines are enough.
    """
    if place == call.stores.general:
        return True
    if os.path.basename(place.path) != STORE_FOLDER:
        return False
    lines = [line for line in index_section(place, call.phrases).body.splitlines() if line.strip()]
    return place.path in from_plugin or 2 * sum(line in from_plugin for line in lines) >= len(lines)


def _calendar(call: ResolvedCall) -> list[Section]:
    if not call.settings.companion:
        return []
    return [calendar_section(map(scanned, call.stores.local().all()), date.today(), call.phrases)]


def _companion_rules(call: ResolvedCall) -> str:
    return skill.companion_rules(call.phrases) if call.settings.companion else ""


def _without_given(sections: list[Section], others: Others) -> list[Section]:
    """Leave out the indexes that the host gives already."""
    texts = [text.replace("\r\n", "\n") for _, text in others]
    return [section for section in sections if not (section.body and any(section.body in text for text in texts))]


def _joined(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
