"""The commands `engramory connect`, `disconnect` and `hosts`."""

import json
from datetime import datetime

from engramory_desktop.cli.basics import print_diff
from engramory_desktop.cli.report import printable
from engramory_desktop.files.paths import shorten
from engramory_desktop.service.connections import RULES, HostStatus
from engramory_desktop.service.facade import Service


def connect(service: Service, host: str, file: str | None, *, reader: bool | None, share: bool, dry_run: bool) -> None:
    """Print what connecting an agent changes, make the change unless this is a dry run, and say what is left to do."""
    connections, settings = service.connections, service.settings_file
    plan = connections.plan(host, file, connects=True)
    print_diff(plan.diff() or f"{file or host} needs no change.")
    for problem in plan.linking.skipped:
        print(f"A profile is not linked. {printable(str(problem))}")
    if dry_run:
        print("Nothing was changed.")
        return
    connections.carry_out(plan, reader=reader)
    if share:
        settings.update({"shareClaudeMemory": True})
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
            f"Also writing the memory: {', '.join(others)}. Two writers can overwrite each other's index lines; "
            f"`engramory connect {host} --reader` makes this one a reader."
        )
    if agents.could_share_with(host) and not settings.current().share_claude_memory:
        print("With --share-claude-memory it also gets what Claude Code remembers of a project.")


def disconnect(service: Service, host: str, file: str | None) -> None:
    plan = service.connections.plan(host, file, connects=False)
    service.connections.carry_out(plan)
    files = " and ".join(plan.files)
    print(f"Disconnected: our part of {files} is gone." if files else f"{file or host} was not connected.")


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
