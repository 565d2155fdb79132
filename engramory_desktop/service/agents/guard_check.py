"""Whether a tool call may run.

The running app and the hook on its own both answer with this class, so it imports little until it has to.
"""

import os
from collections.abc import Callable, Iterable, Mapping

from engramory_desktop.audience import guest
from engramory_desktop.files.paths import is_network, is_within, resolve, segments
from engramory_desktop.guard.edits import Call, Write, unchanged
from engramory_desktop.guard.rule import Current, judge
from engramory_desktop.hosts.registry import CLAUDE_CODE, read_call
from engramory_desktop.service.agents import index_files
from engramory_desktop.service.agents.calls import Caller, Decision, Target, locate
from engramory_desktop.settings.file import SettingsFile
from engramory_desktop.settings.folders import AppFolders, HostHomes, host_homes
from engramory_desktop.settings.schema import Settings, with_overrides
from engramory_desktop.store import claude_memory
from engramory_desktop.store.cap import cap_for
from engramory_desktop.store.projects import STORE_FOLDER

READER_REFUSAL = "This agent is connected as a reader: it may read the memory, but not write it."
_OWN_FILES_REFUSAL = (
    "Engramory Desktop's own settings and data are not for agents to write. Ask the user to change them."
)


class GuardCheck:
    def __init__(
        self,
        folders: AppFolders,
        settings: SettingsFile,
        environ: Mapping[str, str],
        known_stores: Callable[[], Iterable[str]],
        on_error: Callable[[], None],
        is_guest: Callable[[Caller, Settings], bool],
    ) -> None:
        """`known_stores` gives the folders of all stores found so far; `on_error` logs the exception in flight."""
        self._folders = folders
        self._settings = settings
        self._homes = host_homes(environ)
        self._known_stores = known_stores
        self._on_error = on_error
        self._is_guest = is_guest
        self._reals: dict[str, str] = {}  # Where each store's folder led when it last answered.
        self._own: tuple[Settings, list[str]] | None = None

    def check(self, caller: Caller, tool: object, arguments: object, *, done: bool = False) -> Decision:
        """With `done`, the call has run, and the notice is for the files as they now are."""
        stored = self._settings.current()
        try:
            call = read_call(caller.host, tool, arguments, caller.cwd)
            if done:
                call = call._replace(writes=tuple(Write(write.path, edit=unchanged) for write in call.writes))
            is_guests = self._is_guest(caller, stored)
            if not call.writes and not is_guests:
                return Decision()
            settings, homes = with_overrides(stored, caller.env), host_homes(caller.env, self._homes)
            if is_guests and (refusal := self._guest_refusal(call, caller, settings, homes)):
                return Decision(refusal)
            decisions = [self._check_write(write, caller, settings, homes, stored) for write in call.writes]
            decision = max(decisions, key=lambda one: [bool(part) for part in one], default=Decision())
        except Exception:
            self._on_error()
            return Decision(guest.UNJUDGED_REFUSAL if stored.social else None)
        return decision._replace(notes=tuple(note for one in decisions for note in one.notes))

    def _check_write(
        self, write: Write, caller: Caller, settings: Settings, homes: HostHomes, stored: Settings
    ) -> Decision:
        target = locate(write.path, caller.cwd)
        if target is None:
            target, current = Target(write.path, write.path), Current(unreadable=True)
        elif caller.host in settings.reader_hosts and self._is_others_store(target, caller, settings, homes):
            return Decision(READER_REFUSAL, path=target.real)
        elif self._is_own_file(target, stored):
            return Decision(_OWN_FILES_REFUSAL, path=target.real)
        else:
            current = None
        by_claude = self._loaded_by_claude(target, caller, homes)
        if settings.index_path:
            pin = locate(settings.index_path, caller.cwd)
            is_index = index_files.is_same_file(target, pin.spelt) if pin else write.path == settings.index_path
        else:
            is_named = by_claude or index_files.has_name(target, settings.index_name)
            is_index = is_named and not index_files.is_exempt(target, settings, homes)
        if not is_index:
            return Decision(notes=(target.real,) * target.real.lower().endswith(".md"))
        cap = cap_for(settings, by_claude)
        current = current or index_files.read_current(target, cap)
        verdict = judge(write, current, cap)
        if verdict.denial is None:
            return Decision(None, verdict.notice, target.real if verdict.result else None, notes=(target.real,))
        pinned = settings.index_path is not None
        try:
            advice = index_files.advice_for(target, current, verdict.result, pinned)
        except Exception:  # A denial stands even without its advice.
            self._on_error()
            advice = ""
        return Decision(verdict.denial + advice, None, target.real, target.real, exemptible=not pinned)

    def _loaded_by_claude(self, target: Target, caller: Caller, homes: HostHomes) -> bool:
        if not index_files.has_name(target, claude_memory.INDEX_NAME):
            return False
        own = claude_memory.own_folder_of(*target, homes.claude, caller.cwd, caller.env)
        return own in (os.path.dirname(target.spelt), os.path.dirname(target.real))

    def _own_paths(self, stored: Settings) -> list[str]:
        own = self._own
        if own is None or own[0] is not stored:  # Resolved again when the settings file, which may be a link, changes.
            own = self._own = stored, [resolve(path) for path in (*self._folders, self._folders.settings)]
        return own[1]

    def _is_own_file(self, target: Target, stored: Settings) -> bool:
        path = target.real.lower()
        if not any(is_within(path, own.lower()) for own in self._own_paths(stored)):
            return False
        # A portable set-up may keep a store inside ENGRAMORY_HOME.
        in_store = STORE_FOLDER in segments(path) or index_files.in_named_store(target, stored)
        return not in_store or index_files.is_same_file(target, self._folders.settings)

    def _store_folders(self, caller: Caller, settings: Settings, homes: HostHomes, *, surely: bool) -> list[str]:
        """Where a store is or could be made, beyond what a path's spelling gives away.

        With `surely`, raises TimeoutError if one's drive has never said where it leads.
        """
        from engramory_desktop.files.probing import probed
        from engramory_desktop.store.places import conversation_places, global_path

        folders = {*self._known_stores(), *settings.stores, global_path(settings, homes)}
        for pin in {None, settings.index_path, self._settings.current().index_path}:
            places = conversation_places(settings._replace(index_path=pin), homes, caller.cwd, caller.env, False)
            folders.update(place.path for place in places)
        if caller.cwd and not is_network(caller.cwd):
            folders.add(claude_memory.auto_memory(homes.claude, caller.cwd, caller.env))
        known = self._reals | probed(resolve, folders, index_files.PATIENCE_SECONDS)
        reals = self._reals = {folder: known[folder] for folder in folders if folder in known}
        if surely and len(reals) < len(folders):
            raise TimeoutError("a store's drive does not answer")
        return [*folders, *reals.values()]

    def _is_others_store(self, target: Target, caller: Caller, settings: Settings, homes: HostHomes) -> bool:
        if claude_memory.own_folder_of(*target, homes.claude, caller.cwd, caller.env):
            return caller.host != CLAUDE_CODE
        return guest.is_in_store(*target, self._store_folders(caller, settings, homes, surely=False), homes.claude)

    def _guest_refusal(self, call: Call, caller: Caller, settings: Settings, homes: HostHomes) -> str | None:
        if call.walks_folders:
            return guest.FOLDER_REFUSAL
        if not call.paths:
            return guest.UNJUDGED_REFUSAL if call.needs_path else None
        closed = self._store_folders(caller, settings, homes, surely=True) + self._own_paths(self._settings.current())
        # Hosts differ on whether `~` is the home folder, so both readings count.
        for path in {*call.paths, *map(os.path.expanduser, call.paths)}:
            target = locate(path, caller.cwd)
            if target is None:
                return guest.UNJUDGED_REFUSAL
            if refusal := guest.path_refusal(*target, closed, homes.claude):
                return refusal
        return None
