"""The commands `engramory connect`, `disconnect` and `hosts`."""

import json
import sys
from collections.abc import Iterator, Sequence
from datetime import datetime

import typer

from engramory_desktop.cli.basics import print_diff
from engramory_desktop.cli.report import printable
from engramory_desktop.files.paths import shorten
from engramory_desktop.hosts.profiles import EVERY_PROFILE, LinkPlan
from engramory_desktop.hosts.registry import HOSTS, TITLES
from engramory_desktop.messages import fill
from engramory_desktop.service.connections.connecting import RULES, Agents, HostStatus
from engramory_desktop.service.connections.leaving import LeftStore
from engramory_desktop.service.connections.sharing import RECEIVERS, set_gemini_consent
from engramory_desktop.service.facade import Service


def connect(
    service: Service,
    host: str,
    file: str | None,
    *,
    reader: bool | None,
    share: bool | None,
    dry_run: bool,
    share_gemini: bool | None = None,
    profiles: Sequence[str] | None = None,
    chat_profiles: Sequence[str] | None = None,
) -> None:
    """Print what connecting an agent changes, make the change unless this is a dry run, and say what is left to do."""
    connections = service.connections
    chats = [*service.settings_file.current().chat_profiles, *chat_profiles] if chat_profiles else None
    plan = connections.plan(host, file, connects=True, profiles=profiles or None, chat_profiles=chats)
    print_diff(plan.diff() or f"{file or host} needs no change.")
    for problem in plan.linking.skipped:
        print(f"A profile is left out. {printable(str(problem))}")
    if host in HOSTS and HOSTS[host].carries_chats:
        for line in _profile_lines(plan.linking):
            print(printable(line))
    if dry_run:
        print("Nothing was changed.")
        return
    if share is None:
        share = _ask_about_sharing(connections.agents(), host)
    if share_gemini is False:  # A no comes before the wiring and a yes after it, so that a failure gives nothing away.
        set_gemini_consent(service.settings_file, host, False)
    connections.carry_out(plan, reader=reader, shares=share)
    if share_gemini:
        set_gemini_consent(service.settings_file, host, True)
    if share is not None and host not in RECEIVERS:
        print(f"Claude Code's memory is shared with {'every' if share else 'no'} other agent.")
    if host == RULES:
        print(f"{file} holds the rules. An agent that reads it knows them, but is not guarded.")
        return
    agents = connections.agents()
    status = next(status for status in agents.hosts if status.name == host)
    print(f"{status.title} is connected as a {_role(status)}, from its next start.")
    if status.todo:
        print(status.todo)
    if not status.reader and (others := agents.other_writers(host)):
        print(
            f"Also writing the memory: {', '.join(others)}. The memory tools let them do that side by side. "
            "To have this one only read, connect it with --reader."
        )
    if host in service.settings_file.current().share_gemini_memory_with:
        print("It gets what Gemini CLI remembers of a project. --no-share-gemini-memory stops that.")
    if host in RECEIVERS and status.gets_claude_memory:
        print("It gets what Claude Code remembers of a project. --no-share-claude-memory stops that.")
    elif agents.could_share_with(host):
        print(
            "It does not get what Claude Code remembers of a project, which includes what agents that share those "
            "notes save there. --share-claude-memory turns that on."
        )


def _profile_lines(plan: LinkPlan) -> Iterator[str]:
    """Say which profiles get memory and which do not, and warn if guests in any of them would get it too."""
    chosen = [profile for profile in plan.profiles if profile.chosen]
    names = [f"{one.name} (the character {one.character})" if one.character else one.name for one in chosen]
    if plan.chosen == EVERY_PROFILE:
        names.append("every profile that is made later")
    yield f"Profiles that get the memory and its tools: {', '.join(names)}."
    if others := [profile.name for profile in plan.profiles if not profile.chosen]:
        yield f"Profiles that get neither: {', '.join(others)}."
    yield "To choose, give --profile NAME for each one that should."
    if exposed := [profile.name for profile in chosen if profile.open_to_guests]:
        yield (
            f"Warning: anyone who writes in {', '.join(exposed)} gets your memory, a chat bot's guests too. If other "
            "people write in one, leave it out, or name it with --chat-profile NAME and turn on social mode."
        )


def _ask_about_sharing(agents: Agents, host: str) -> bool | None:
    """Ask on a terminal whether an agent that is being connected may have Claude Code's memory. None if not asked."""
    has_terminal = all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout))
    if not (has_terminal and agents.could_share_with(host)):
        return None
    status = next(status for status in agents.hosts if status.name == host)
    if status.connected or status.gets_claude_memory:
        return None
    print(f"{status.title} can also get what Claude Code remembers of each project, and add to it.")
    print("Without that, it misses the project facts that you tell Claude Code, or an agent that shares its notes.")
    return typer.confirm(f"This sends Claude Code's notes to the vendor of {status.title}'s model. Share them?", True)


def disconnect(service: Service, host: str, file: str | None) -> None:
    plan = service.connections.plan(host, file, connects=False)
    service.connections.carry_out(plan)
    files = " and ".join(plan.files)
    print(f"Disconnected: our part of {files} is gone." if files else f"{file or host} was not connected.")
    for problem in plan.linking.skipped:
        print(f"A profile keeps the app's values. {printable(str(problem))}")
    for name in (name for name, table in plan.linking.characters.items() if table is None):
        print(printable(f"The character {name}, which connecting added, is removed. Its store stays where it is."))
    for line in left_store_lines(host, plan.left_stores):
        print(printable(line))


def left_store_lines(host: str, stores: Sequence[LeftStore]) -> Iterator[str]:
    """Say which notes a disconnected agent is no longer given, and where they lie."""
    if stores:
        yield f"{TITLES[host]} will stop seeing these notes. They stay where they are, as plain markdown:"
    for place, notes in stores:
        amount = fill("{count:# note|# notes}", {"count": notes}) if notes else "an index"
        yield f"  {place.label}, {amount}: {shorten(place.path)}"


def list_hosts(service: Service, as_json: bool) -> None:
    agents = service.connections.agents()
    if as_json:
        print(json.dumps({"hosts": [_host_json(host) for host in agents.hosts]}, indent=2))
        return
    for host in agents.hosts:
        called = f", last call {datetime.fromtimestamp(host.last_call):%Y-%m-%d %H:%M}" if host.last_call else ""
        print(f"{host.name:<12} {_state(host)}{called}")
        if host.todo:
            print(f"{'':<12} {printable(str(host.todo))}")
    for problem in agents.link_problems:
        print(printable(str(problem)))
    for rules in agents.rules_files:
        print(printable(f"{RULES:<12} {shorten(rules.file)} {rules.todo or ''}".rstrip()))


def _state(host: HostStatus) -> str:
    if host.connected:
        return f"connected as a {_role(host)}"
    return "not connected" if host.found else "not found"


def _role(host: HostStatus) -> str:
    return "reader" if host.reader else "writer"


def _host_json(host: HostStatus) -> dict[str, object]:
    called = host.last_call and datetime.fromtimestamp(host.last_call).astimezone().isoformat(timespec="seconds")
    fields = {"name": host.name, "found": host.found, "connected": host.connected, "reader": host.reader}
    return fields | {"lastCall": called, "needsRepair": host.outdated, "todo": host.todo and str(host.todo)}
