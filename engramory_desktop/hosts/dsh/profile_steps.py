"""Keeps the dsh-engramory plugin's row, in each connected profile that runs it, in step with the app.

There are two kinds of such profile. One in `pluginProfiles` keeps its own values, as `profile_values` describes. One in
`linkedProfiles` was linked by the first release, and shares its switches and caps with the app's top-level settings.

When a linked profile, or a character's, goes into social mode, the app or the character does too. When the profile
leaves social mode, they stay in it. A half-made edit is left alone, because turning on social mode in the plugin takes
two edits, and the first must not be undone.

What was last seen and written is kept as the row's receipt in the wiring table, where every process finds it.
"""

import contextlib
import os
import threading
from typing import Any

from engramory_desktop.db.agents import AgentRecords
from engramory_desktop.db.database import UNUSABLE
from engramory_desktop.files.paths import stamp
from engramory_desktop.hosts.config_files import changes
from engramory_desktop.hosts.dsh.home import profile_patch
from engramory_desktop.hosts.dsh.profile_characters import claimant
from engramory_desktop.hosts.dsh.profile_values import (
    SOCIAL,
    app_values,
    differences,
    own_part,
    plan_writing,
    read_row,
    wanted_row,
    with_own_values,
)
from engramory_desktop.messages import Message, UserError
from engramory_desktop.settings.file import SettingsFile
from engramory_desktop.settings.schema import Settings, parse

PROFILE = "dsh-profile"  # The host name under which a profile is recorded in the wiring table.
Receipt = dict[str, Any]


class ProfileSteps:
    def __init__(self, settings: SettingsFile, records: AgentRecords, dsh_home: str, locks: str) -> None:
        self.problems: dict[str, Message] = {}  # By profile.
        self._settings = settings
        self._records = records
        self._home = dsh_home
        self._locks = locks
        self._receipts: dict[str, Receipt] = {}  # By profile.
        self._lock = threading.RLock()

    def keep_in_step(self) -> None:
        """Bring the app and the profiles into step. While nothing changes, this costs two `stat`s for each profile."""
        with self._lock:
            settings, problems = self._settings.current(), {}
            for name in dict.fromkeys((*settings.linked_profiles, *settings.plugin_profiles)):
                try:
                    if os.path.basename(name) == name and os.path.isdir(os.path.dirname(self._path(name))):
                        self._step(name)
                except UserError as error:
                    problems[name] = error.message
            self.problems = problems

    def settings_for(self, profile: str, settings: Settings) -> Settings:
        """Return the app's settings with the profile's own values, as `keep_in_step` last read them."""
        own = self._receipts.get(profile, {}).get("own", {})
        return with_own_values(settings, own, is_characters=claimant(settings.characters, profile) is not None)

    def _path(self, name: str) -> str:
        return profile_patch(self._home, name)

    def _step(self, name: str) -> None:
        def is_settled(receipt: Receipt) -> bool:
            now = list(stamp(self._path(name)) or ()), self._apps_side(name)
            return (receipt.get("stamp"), receipt.get("ours")) == now

        if is_settled(self._receipts.get(name, {})):
            return
        # The receipt is read before the file: in that order, another process's write is never taken for the user's.
        if is_settled(receipt := self._fresh_receipt(name)):
            return
        if self._shares_top_level(name):
            self._step_linked(name, receipt)
        else:
            self._step_own(name, receipt)

    def _shares_top_level(self, name: str) -> bool:
        settings = self._settings.current()
        return name in settings.linked_profiles and claimant(settings.characters, name) is None

    def _apps_side(self, name: str) -> dict[str, Any]:
        """Return everything in the app's settings that decides what the row should hold."""
        settings = self._settings.current()
        if self._shares_top_level(name):
            return app_values(settings)
        one = claimant(settings.characters, name)
        character = [one.audience, one.store, one.index_name or settings.index_name] if one else None
        return app_values(settings) | {"character": character}

    def _step_linked(self, name: str, receipt: Receipt) -> None:
        path = self._path(name)
        read_at, row = stamp(path), read_row(path, strictly=False)
        is_social = parse(row).social
        if is_social and not receipt.get("social") and not self._settings.current().social:
            self._settings.update(SOCIAL)
        settings = self._settings.current()
        ours = app_values(settings)
        if receipt.get("ours") != ours or (settings.social and not is_social):
            # Recorded first. Otherwise, if the write failed, the profile would keep pulling the app into social mode.
            self._note(name, receipt | {"social": is_social})
            for_former_character = differences(row, own_part(row, receipt.get("written", {})))
            changes.apply(plan_writing(path, for_former_character | ours), self._locks, 0o600)
            read_at, is_social = None, settings.social
        self._note(name, {"stamp": list(read_at or ()), "social": is_social, "ours": ours})

    def _step_own(self, name: str, receipt: Receipt) -> None:
        path, earlier = self._path(name), receipt.get("written", {})
        read_at, row = stamp(path), read_row(path)
        own, is_social = own_part(row, earlier), parse(row).social
        character = claimant(self._settings.current().characters, name)
        if character and not character.social and is_social and not receipt.get("social"):
            self._settings.update_character(character.name, {"audience": "social"})
        settings = self._settings.current()
        wanted = wanted_row(own, settings, claimant(settings.characters, name), self._home)
        written = {key: [own.get(key), value] for key, value in differences(own, wanted).items()}
        receipt = receipt | {"own": own, "social": is_social, "stamp": None}
        if due := differences(row, wanted):
            # Recorded first, and true of the file both before and after the write. So neither a failure nor another
            # process can take the app's values for the user's, or its social mode for the user's switch.
            is_ours = {key: pair for key, pair in earlier.items() if row.get(key) == pair[1]}
            self._note(name, receipt | {"written": written | is_ours, "social": is_social or parse(wanted).social})
            changes.apply(plan_writing(path, due), self._locks, 0o600)
            read_at, is_social = None, parse(wanted).social
        step = {"written": written, "social": is_social, "stamp": list(read_at or ()), "ours": self._apps_side(name)}
        self._note(name, receipt | step)

    def _fresh_receipt(self, name: str) -> Receipt:
        """Read a profile's receipt from the database, since another process may have changed it."""
        with contextlib.suppress(*UNUSABLE):
            wired = self._records.wired().get(self._path(name))
            self._receipts[name] = wired.receipt if wired else {}
        return self._receipts.get(name, {})

    def _note(self, name: str, receipt: Receipt | None) -> None:
        """Keep a profile's receipt, or delete it."""
        if receipt != self._receipts.get(name) or receipt is None:
            self._receipts[name] = receipt or {}
            with contextlib.suppress(*UNUSABLE):
                self._records.set_wired(self._path(name), PROFILE, receipt)
