"""Works out what each agent starts with in a folder: the files that it loads by itself, and what the app gives it."""

import math
import os
from collections.abc import Mapping
from typing import NamedTuple

from engramory_desktop.dream.block import tokens_of
from engramory_desktop.files.paths import path_is_link, resolve, shorten
from engramory_desktop.files.probing import probed
from engramory_desktop.hosts.agent_memories import AGENT_MEMORIES
from engramory_desktop.hosts.descriptor import Host
from engramory_desktop.hosts.loading import Kind, Loaded, Loading, State, existing, folders_down_to, folders_from_root
from engramory_desktop.hosts.loading import read as read_file
from engramory_desktop.hosts.registry import HOSTS, host_homes
from engramory_desktop.messages import Message, UserError, say
from engramory_desktop.recall.context import as_given, path_section, render
from engramory_desktop.service.agents import context
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.agents.resolving import CallResolver, ResolvedCall
from engramory_desktop.service.connections.connecting import Connections, HostStatus
from engramory_desktop.settings.folders import absolute
from engramory_desktop.store.index import read_index
from engramory_desktop.store.model import Place

OUR_RULES = "engramory:rules"  # Stands in place of a path for the app's own words, which are in no file.
_PATIENCE_SECONDS = 30
_OTHERS = {name: agent for name, agent in AGENT_MEMORIES.items() if name not in HOSTS}  # They cannot be connected.


class Item(NamedTuple):
    """One file or block. `text` is the part of it that the model gets, and `tokens` an estimate for that part."""

    path: str
    kind: Kind
    state: State
    tokens: int
    reason: Message | None
    text: str


class AgentStart(NamedTuple):
    """All that one agent starts with, in order."""

    name: str
    title: str
    items: tuple[Item, ...]

    @property
    def tokens(self) -> int:
        return sum(item.tokens for item in self.items)


def agent_starts(
    resolver: CallResolver, connections: Connections, environ: Mapping[str, str], cwd: str, host: str | None = None
) -> list[AgentStart]:
    """Return what each installed agent starts with in `cwd`, or only what `host` does, whether it is installed or not.

    Raises UserError for an unknown host, and if `cwd` is no folder or does not answer.
    """
    if host is not None and host not in (names := [*HOSTS, *_OTHERS]):
        raise UserError(say("{name} is not one of these agents: {names}.", name=host, names=", ".join(names)))

    def look(folder: str) -> list[AgentStart]:
        if not os.path.isdir(folder):
            raise UserError(say("{path} is not a folder.", path=cwd))
        folder, statuses = resolve(folder), connections.agents().hosts
        chosen = [one for one in statuses if (one.name == host if host else one.found or one.connected)]
        starts = [_start(resolver.resolve(Caller(one.name, folder, environ)), one) for one in chosen]
        for name, agent in _OTHERS.items():
            files = agent.starts_with(host_homes(environ), folder) if host in (None, name) else None
            if files is not None or host == name:
                starts.append(AgentStart(name, agent.title, tuple(map(_item, files or ()))))
        return starts

    folder = absolute(cwd)
    if folder not in (answers := probed(look, [folder], _PATIENCE_SECONDS)):
        raise UserError(say("{path} does not answer.", path=shorten(folder)))
    return answers[folder]


def _start(call: ResolvedCall, status: HostStatus) -> AgentStart:
    loading = call.host.loading(call.homes, str(call.caller.cwd), call.caller.env)
    if loading is None:
        unknown = say("Which files {agent} loads by itself is not known.", agent=status.title)
        return AgentStart(
            status.name, status.title, (_item(Loaded(call.homes.of(call.host), "setting").ignored(unknown)),)
        )
    files = loading.loaded()
    files += _passed_over(call.host, loading, files) + _from_the_app(call, status, loading, files)
    return AgentStart(status.name, status.title, tuple(map(_item, files)))


def _item(file: Loaded) -> Item:
    reason = file.reason
    if reason is None and path_is_link(file.path):
        reason = say("It is a link to {path}.", path=shorten(resolve(file.path)))
    tokens = tokens_of(file.text) + math.ceil(file.unread_bytes / 4)
    return Item(file.path, file.kind, file.state, tokens, reason, file.text)


def _passed_over(host: Host, loading: Loading, listed: list[Loaded]) -> list[Loaded]:
    """List the files that a person may expect to be loaded: other agents', and the host's own above the project."""
    names = [name for other in HOSTS.values() for name in other.instruction_names if "/" not in name]
    own_names = [name for name in host.instruction_names if name in names]
    inside = folders_from_root(loading.cwd)
    above = folders_down_to(inside[0])[:-1]
    too_high = say("{agent} does not look above {path}.", agent=host.title, path=shorten(inside[0]))
    other_name = say("{agent} does not read a file of this name.", agent=host.title)
    reasons = dict.fromkeys(existing(above, own_names), too_high) | dict.fromkeys(existing(inside, names), other_name)
    known = {resolve(file.path) for file in listed}
    return [Loaded(path, "instructions").ignored(why) for path, why in reasons.items() if resolve(path) not in known]


def _from_the_app(call: ResolvedCall, status: HostStatus, loading: Loading, listed: list[Loaded]) -> list[Loaded]:
    """List the app's rules and the indexes of the conversation's stores, or the stores alone if they are withheld."""
    known = {resolve(file.path) for file in listed if file.kind == "memory"}
    places = [place for place in call.stores.all() if resolve(place.index_path) not in known]
    places = [place for place in places if os.path.lexists(place.index_path)]
    if reason := _why_withheld(call, status, loading):
        return [Loaded(place.index_path, "app").ignored(reason) for place in places]
    offer = context.owners_offer(call, with_skill=not loading.gets_rules_as_skill)
    bodies = {section.heading: section.body for section in offer.sections}
    headings = [path_section(place, call.phrases).heading for place in places]
    indexes = [_index(place, bodies.get(heading), call) for place, heading in zip(places, headings, strict=True)]
    # What is no index counts with the rules: the frame, the headings, a companion's calendar.
    given = {heading for heading, index in zip(headings, indexes, strict=True) if index.text}
    rest = [section._replace(body="", remark="") if section.heading in given else section for section in offer.sections]
    words = f"{offer.rules}\n\n{render(rest, call.phrases)}".strip()
    return [Loaded(OUR_RULES, "app", words, reason=status.todo), *indexes] if words else indexes


def _why_withheld(call: ResolvedCall, status: HostStatus, loading: Loading) -> Message | None:
    if not status.connected:
        return say("{agent} is not connected, so Engramory does not give it this.", agent=status.title)
    if status.todo and not status.outdated and not loading.gets_rules_as_skill:  # Its hooks do not run.
        return status.todo
    if call.is_paused:
        return say("This project is paused.")
    if call.character and call.character.problem:
        return call.character.problem
    if call.settings.social and not (call.host.carries_chats or call.host.name in call.app_settings.owner_hosts):
        return say("In Social mode, {agent} gets memory only once you say that you alone use it.", agent=status.title)
    return None


def _index(place: Place, body: str | None, call: ResolvedCall) -> Loaded:
    file = read_file(place.index_path, "app")
    if not call.settings.inject_index:
        return file.ignored(say("The setting {key} leaves it out.", key="injectIndex"))
    try:
        gauge = read_index(place.index_path, as_given(place).cap).gauge
    except OSError:
        gauge = None
    if gauge is None or not body:
        return file.ignored(file.reason or say("Engramory does not give an index that is a link, or cannot be read."))
    if gauge.cut_line is None:
        return Loaded(file.path, "app", body)
    limit = say("The index is over its cap.")
    return file.cut_to(body, say("{limit} This file is lost from line {line} on.", limit=limit, line=gauge.cut_line))
