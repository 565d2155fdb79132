"""Plans and makes what connecting and disconnecting dsh do to its profiles.

Connecting proposes the profiles that run the dsh-engramory plugin, since those are where the user wanted a memory. If
none does, it proposes every profile. Each chosen profile with the plugin is then kept in step (`profile_steps`), and a
companion's becomes a character (`profile_characters`). A profile that is no longer chosen gets back what it had.
"""

import os
from collections.abc import Collection, Iterable, Sequence

from engramory_desktop.files.paths import Stamp, stamp
from engramory_desktop.hosts.config_files import changes
from engramory_desktop.hosts.config_files.changes import ConfigChange
from engramory_desktop.hosts.dsh import home
from engramory_desktop.hosts.dsh.profile_characters import (
    changed_tables,
    claimant,
    with_companions,
    without_companions,
)
from engramory_desktop.hosts.dsh.profile_steps import ProfileSteps
from engramory_desktop.hosts.dsh.profile_values import (
    Values,
    differences,
    plan_writing,
    plugin_index,
    read_row,
    restored_row,
    wanted_row,
)
from engramory_desktop.hosts.dsh.wiring import connected_profiles
from engramory_desktop.hosts.profiles import EVERY_PROFILE, LinkPlan, Profile
from engramory_desktop.messages import Message, UserError, say
from engramory_desktop.settings.schema import Settings, parse


class LinkedProfiles(ProfileSteps):
    _wiring: tuple[Stamp | None, tuple[str, ...] | None] | None = None  # The home patch's stamp, and its choice.

    def chosen(self) -> tuple[str, ...] | None:
        path = home.home_patch(self._home)
        now, known = stamp(path), self._wiring
        if known is None or known[0] != now:
            try:
                known = self._wiring = now, changes.read_with(path, connected_profiles)
            except UserError:  # The host's own status tells the user about this file.
                return None
        return known[1]

    def unlinked(self) -> list[str]:
        kept, chosen = _kept_in_step(self._settings.current()), self.chosen() or EVERY_PROFILE
        return [name for name in home.plugin_profiles(self._home) if name not in kept and _is_in(name, chosen)]

    def plan(self, chosen: Sequence[str] | None = None, chats: Collection[str] | None = None) -> LinkPlan:
        now = self._settings.current()
        rows, problems = self._read_rows()
        self._require_known([*(chosen or ()), *(chats or ())])
        choice = self._proposal(rows, problems) if chosen is None else tuple(dict.fromkeys(chosen))
        added = {name: row for name, row in rows.items() if _is_in(name, choice) and name not in _kept_in_step(now)}
        for name in choice:
            if name in problems and name not in (self.chosen() or ()) and name not in _kept_in_step(now):
                raise UserError(problems[name])
        then, restoring, skipped = self._without([name for name in _kept_in_step(now) if not _is_in(name, choice)])
        then = with_companions(then, added, self._home)._replace(
            plugin_profiles=(*then.plugin_profiles, *added),
            chat_profiles=now.chat_profiles if chats is None else tuple(dict.fromkeys(chats)),
        )
        then = then._replace(stores=(*then.stores, *self._unlisted_pins(added.values(), then)))
        writing = []
        for name, row in added.items():
            wanted = wanted_row(row, then, claimant(then.characters, name), self._home)
            writing.append(plan_writing(self._path(name), differences(row, wanted)))
        skipped += [problem for name, problem in problems.items() if name not in _kept_in_step(now)]
        names = dict.fromkeys((*home.profiles(self._home), *choice, *(self.chosen() or ())))
        profiles = (_described(name, choice, then, rows.get(name), problems.get(name)) for name in names)
        plan = _plan(now, then, [*restoring, *writing], skipped)
        return plan._replace(chosen=choice, profiles=tuple(profiles))

    def link(self, plan: LinkPlan) -> None:
        with self._lock:
            if plan != self.plan(plan.chosen, plan.settings.get("chatProfiles")):
                raise UserError(say("{path} changed meanwhile, so it was left as it is. Try again.", path=self._home))
            self._carry_out(plan)

    def plan_unlinking(self) -> LinkPlan:
        now = self._settings.current()
        return _plan(now, *self._without(_kept_in_step(now)))

    def unlink(self) -> None:
        with self._lock:
            self._carry_out(self.plan_unlinking())

    def _carry_out(self, plan: LinkPlan) -> None:
        if plan.is_empty:
            return
        before = self._settings.current()
        # A character comes before its profile is kept in step and goes after, so the top-level switches never reach it.
        for name, values in plan.characters.items():
            if values and values.get("profiles", True):
                self._settings.update_character(name, values)
        after = self._settings.current()
        for name in plan.settings.get("pluginProfiles", ()):
            if name not in before.plugin_profiles:
                self._note(name, None)
                store = self._pinned_store(read_row(self._path(name)))
                listed = {"listed": store} if store and plan.stores.get(store) else {}
                self._note(name, _character_receipt(name, before, after) | listed)
        for path, is_added in plan.stores.items():
            self._settings.set_member("stores", path, is_added)
        self._settings.update(plan.settings)
        dropped = [name for name in _kept_in_step(before) if name not in _kept_in_step(self._settings.current())]
        for change in plan.changes:
            if change.path in map(self._path, dropped):  # `keep_in_step` writes the others, and records that it did.
                changes.apply(change, self._locks, 0o600)
        for name in dropped:
            self._note(name, None)
        for name, values in plan.characters.items():
            if values is None:
                self._settings.remove_character(name)
            elif not values.get("profiles", True):
                self._settings.update_character(name, values)
        self.keep_in_step()

    def _without(self, dropped: Collection[str]) -> tuple[Settings, list[ConfigChange], list[Message]]:
        """Return the settings without these profiles, the edits that restore their rows, and why any cannot be."""
        now, restoring, skipped = self._settings.current(), [], []
        receipts = {name: self._fresh_receipt(name) for name in dropped}
        for name, receipt in receipts.items():
            try:
                if written := receipt.get("written"):
                    row = read_row(self._path(name), strictly=False)
                    restoring.append(plan_writing(self._path(name), differences(row, restored_row(row, written))))
            except UserError as error:
                skipped.append(error.message)
        staying = (self._fresh_receipt(name).get("listed") for name in now.plugin_profiles if name not in dropped)
        unlisted = {receipt.get("listed") for receipt in receipts.values()}.difference(staying)
        then = without_companions(now, receipts)._replace(
            stores=tuple(path for path in now.stores if path not in unlisted),
            linked_profiles=tuple(name for name in now.linked_profiles if name not in dropped),
            plugin_profiles=tuple(name for name in now.plugin_profiles if name not in dropped),
        )
        return then, restoring, skipped

    def _pinned_store(self, row: Values) -> str | None:
        index = plugin_index(row, self._home) if "indexPath" in row else None
        return index and os.path.dirname(index)

    def _unlisted_pins(self, rows: Iterable[Values], settings: Settings) -> list[str]:
        """Return the pinned stores that are not listed yet. A listed one gets history and is closed to guests."""
        known = {*settings.stores, *(character.store for character in settings.characters)}
        return [store for store in dict.fromkeys(map(self._pinned_store, rows)) if store and store not in known]

    def _read_rows(self) -> tuple[dict[str, Values], dict[str, Message]]:
        """Return the plugin's row of each profile that runs it, and why any could not be read."""
        rows, problems = {}, {}
        for name in home.plugin_profiles(self._home):
            try:
                rows[name] = read_row(self._path(name))
            except UserError as error:
                problems[name] = error.message
        return rows, problems

    def _proposal(self, rows: Collection[str], problems: dict[str, Message]) -> tuple[str, ...]:
        if (connected := self.chosen()) is not None:
            return connected
        if problems and not rows:  # To propose every profile instead would be the opposite of what the user set up.
            raise UserError(next(iter(problems.values())))
        return tuple(rows) or EVERY_PROFILE

    def _require_known(self, names: Sequence[str]) -> None:
        known = dict.fromkeys((*home.profiles(self._home), *home.BUILT_IN_PROFILES))
        earlier = (*(self.chosen() or ()), *self._settings.current().chat_profiles)
        for name in names:
            if name not in known and name not in earlier:
                message = say("dsh has no profile named {name}. It has: {known}.", name=name, known=", ".join(known))
                raise UserError(message)


def _is_in(name: str, choice: tuple[str, ...]) -> bool:
    return choice == EVERY_PROFILE or name in choice


def _kept_in_step(settings: Settings) -> tuple[str, ...]:
    return (*settings.linked_profiles, *settings.plugin_profiles)


def _plan(now: Settings, then: Settings, edits: list[ConfigChange], skipped: list[Message]) -> LinkPlan:
    lists = {
        "linkedProfiles": (now.linked_profiles, then.linked_profiles),
        "pluginProfiles": (now.plugin_profiles, then.plugin_profiles),
        "chatProfiles": (now.chat_profiles, then.chat_profiles),
    }
    values = {key: list(new) for key, (old, new) in lists.items() if set(new) != set(old)}
    stores = {path: path in then.stores for path in sorted(set(now.stores) ^ set(then.stores))}
    edits = [edit for edit in edits if not edit.is_empty]
    return LinkPlan(values, changed_tables(now, then), tuple(edits), tuple(skipped), stores=stores)


def _described(
    name: str, choice: tuple[str, ...], settings: Settings, row: Values | None, problem: Message | None
) -> Profile:
    character, is_chat = claimant(settings.characters, name), name in settings.chat_profiles
    is_social = character.social if character else settings.social or parse(row or {}).social
    return Profile(
        name,
        chosen=_is_in(name, choice),
        runs_plugin=row is not None or problem is not None,
        is_chat=is_chat,
        character=character.name if character else None,
        open_to_guests=not (is_social or (is_chat and settings.is_social_anywhere)),
        problem=problem,
    )


def _character_receipt(profile: str, before: Settings, after: Settings) -> dict[str, str]:
    """Say which character connecting gave a profile to. The store is named only if connecting made that character."""
    character = claimant(after.characters, profile)
    if character is None or claimant(before.characters, profile):
        return {}
    is_new = all(one.name != character.name for one in before.characters)
    return {"character": character.name, "store": character.store} if is_new else {"character": character.name}
