"""Answering a host's hook call, in the running app or in the hook's own process."""

import json
import os
from collections.abc import Callable, Mapping

from engramory_desktop.audience.guest import UNJUDGED_REFUSAL
from engramory_desktop.hosts.registry import HOOKS
from engramory_desktop.messages import UserError, say
from engramory_desktop.service.calls import Caller, Decision, directory
from engramory_desktop.service.gate import Gate
from engramory_desktop.settings.file import SettingsFile
from engramory_desktop.settings.folders import AppFolders, app_folders

Check = Callable[[Caller, object, object], Decision]


def answer_hook(check: Check, is_social: Callable[[], bool], fields: list[str], data: bytes) -> bytes:
    """`fields` are the host's name, its directory, and its variables as NAME=value. No reply lets the call through."""
    host, host_cwd, *variables = fields
    protocol = HOOKS.get(host)
    if protocol is None:
        raise UserError(say("There is no hook for {host}. Known: {known}.", host=host, known=", ".join(HOOKS)))
    try:
        payload = json.loads(data.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        decision = Decision(UNJUDGED_REFUSAL if is_social() else None)
    elif protocol.is_tool_call(payload):
        env = dict(variable.partition("=")[::2] for variable in variables)
        caller = Caller(host, directory(payload.get("cwd")) or directory(host_cwd), env)
        decision = check(caller, payload.get("tool_name"), payload.get("tool_input"))
    else:
        decision = Decision()
    if decision.reason:
        return json.dumps(protocol.deny(decision.reason)).encode()
    return json.dumps(protocol.notify(decision.notice)).encode() if decision.notice else b""


def answer_alone(options: Mapping[str, str], fields: list[str], data: bytes) -> bytes:
    """The app is not running. `options` may carry its folders, since the host's environment can differ from its own."""
    given = [options.get(f"--{name}", "") for name in AppFolders._fields]
    found = given if all(given) else app_folders(os.environ)
    folders = AppFolders(*(path or default for path, default in zip(given, found, strict=True)))
    settings = SettingsFile(folders)

    def known_stores() -> list[str]:
        from engramory_desktop.service.catalog import Catalog

        found = Catalog(folders, os.environ).find(settings.current())
        return [place.path for place in found.places if place.usable]

    def log_error() -> None:
        from engramory_desktop.service.log import log_guard_failure, logging_to

        with logging_to(folders.logs):
            log_guard_failure()

    gate = Gate(folders, settings, os.environ, known_stores, log_error)
    return answer_hook(gate.check, gate.is_social, fields, data)
