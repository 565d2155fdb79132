"""Keeps the dsh-engramory plugin's settings, in each linked dsh profile, in step with the app's.

When a profile goes into social mode, the app does too. When a profile leaves social mode, the app stays in it.

The app copies its own values into the profiles when those values change. At other times it leaves the user's edits to
a profile alone, because turning on social mode in the plugin takes two edits, and the first must not be undone.
"""

import contextlib
import os
import threading
from typing import Any

from engramory_desktop.db.agents import AgentRecords
from engramory_desktop.db.database import UNUSABLE
from engramory_desktop.files.paths import stamp
from engramory_desktop.hosts.config_files import changes
from engramory_desktop.hosts.config_files.changes import Change
from engramory_desktop.hosts.dsh.home import plugin_profiles, profile_patch
from engramory_desktop.hosts.profiles import LinkPlan
from engramory_desktop.messages import Message, UserError, say
from engramory_desktop.settings.file import SettingsFile
from engramory_desktop.settings.kinds import field_of
from engramory_desktop.settings.schema import Settings, is_default, parse

PROFILE = "dsh-profile"  # The host name under which a profile is recorded in the wiring table.
_WRITTEN = ("companion", "audience", "maxLines", "maxBytes")
_TAKEN = (*_WRITTEN, "indexName", "indexPath", "injectIndex", "registerSkill", "skill", "language")
_SOCIAL = {"companion": True, "audience": "social"}


class LinkedProfiles:
    def __init__(self, settings: SettingsFile, records: AgentRecords, dsh_home: str, locks: str) -> None:
        self.problems: dict[str, Message] = {}  # By profile.
        self._settings = settings
        self._records = records
        self._home = dsh_home
        self._locks = locks
        self._seen: dict[str, dict[str, Any]] = {}
        self._lock = threading.Lock()

    def unlinked(self) -> list[str]:
        linked = self._settings.current().linked_profiles
        return [name for name in plugin_profiles(self._home) if name not in linked]

    def plan(self) -> LinkPlan:
        """Work out which settings the app would adopt from the unlinked profiles, and what it would write to them."""
        now, configs, skipped = self._settings.current(), {}, []
        for name in self.unlinked():
            try:
                configs[name] = _read(profile_patch(self._home, name))
            except UserError as error:
                skipped.append(error.message)
        if not configs:
            return LinkPlan({}, (), tuple(skipped))
        taken = {key: value for config in reversed(configs.values()) for key, value in config.items()}
        if now.social or any(parse(config).social for config in configs.values()):
            taken |= _SOCIAL
        new = {field_of(key): getattr(parse(taken), field_of(key)) for key in taken}
        values = {key: value for key, value in taken.items() if new[field_of(key)] != getattr(now, field_of(key))}
        edits = (_written_through(profile_patch(self._home, name), now._replace(**new)) for name in configs)
        return LinkPlan(values | {"linkedProfiles": [*now.linked_profiles, *configs]}, tuple(edits), tuple(skipped))

    def link(self, plan: LinkPlan) -> None:
        if plan.changes != self.plan().changes:
            raise UserError(say("{path} changed meanwhile, so it was left as it is. Try again.", path=self._home))
        if plan.settings:
            self._settings.update(plan.settings)
            self.keep_in_step()

    def unlink(self) -> None:
        """Stop keeping the profiles in step. They keep their values, so a plugin in social mode stays in it."""
        if linked := self._settings.current().linked_profiles:
            self._settings.update({"linkedProfiles": None})
            for name in linked:
                self._note(profile_patch(self._home, name), None)

    def keep_in_step(self) -> None:
        """Bring the app and the profiles into step. While nothing changes, this costs one `stat` for each profile."""
        with self._lock:
            problems = {}
            for name in self._settings.current().linked_profiles:
                path = profile_patch(self._home, name)
                try:
                    if os.path.basename(name) == name and os.path.isdir(os.path.dirname(path)):
                        self._step(path)
                except UserError as error:
                    problems[name] = error.message
            self.problems = problems

    def _step(self, path: str) -> None:
        def is_settled(seen: dict[str, Any]) -> bool:
            return (seen.get("stamp"), seen.get("ours")) == (list(stamp(path) or ()), _ours(self._settings.current()))

        seen = self._seen.get(path, {})
        if is_settled(seen):
            return
        # The record is read before the file: in that order, another process's write is never taken for the user's.
        with contextlib.suppress(*UNUSABLE):
            seen = self._seen[path] = wired.receipt if (wired := self._records.wired().get(path)) else {}
        if is_settled(seen):
            return
        read_at, is_social = stamp(path), parse(_read(path)).social
        if is_social and not seen.get("social") and not self._settings.current().social:
            self._settings.update(_SOCIAL)
        settings = self._settings.current()
        if seen.get("ours") != _ours(settings) or (settings.social and not is_social):
            # Recorded first. Otherwise, if the write failed, the profile would keep pulling the app into social mode.
            self._note(path, seen | {"social": is_social})
            changes.apply(_written_through(path, settings), self._locks, 0o600)
            read_at, is_social = None, settings.social
        self._note(path, {"stamp": list(read_at or ()), "social": is_social, "ours": _ours(settings)})

    def _note(self, path: str, seen: dict[str, Any] | None) -> None:
        if seen != self._seen.get(path) or seen is None:
            self._seen[path] = seen or {}
            with contextlib.suppress(*UNUSABLE):
                self._records.set_wired(path, PROFILE, seen)


def _ours(settings: Settings) -> dict[str, Any]:
    values = {key: getattr(settings, field_of(key)) for key in _WRITTEN}
    return {key: None if is_default(key, value) else value for key, value in values.items()}


def _read(path: str) -> dict[str, Any]:
    """Read those of the plugin's settings that the app also has, leaving out invalid values."""
    from engramory_desktop.hosts.dsh.plugin_row import read_config  # ruamel.yaml is slow to import.

    config = changes.read_with(path, read_config)
    plain = {key: str(value) if isinstance(value, str) else value for key, value in config.items() if key in _TAKEN}
    return {key: value for key, value in plain.items() if value != "" and not parse({key: value}).complaints}


def _written_through(path: str, settings: Settings) -> Change:
    from engramory_desktop.hosts.dsh.plugin_row import with_config

    return changes.plan_editing(path, lambda text: with_config(text, _ours(settings)))
