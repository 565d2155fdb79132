"""Decides whether a tool call may run.

A guest's call is refused if it could reach a store, and a character's if it could reach a store not its own. A write
is refused if a reader aims it at a store, if it aims at the app's own files, or if it would take an index past its cap.
This module reads the disk, and the `guard` package does the judging.

Both the running app and the hook on its own answer with this class, so it imports little until it has to.
"""

import os
from collections.abc import Callable, Iterable
from functools import partial

from engramory_desktop.audience import guest
from engramory_desktop.files.paths import is_within, resolve, segments
from engramory_desktop.files.shares import is_unknown_share
from engramory_desktop.guard.edits import Call, Write, unchanged
from engramory_desktop.guard.rule import Current, judge
from engramory_desktop.hosts.registry import OWN_MEMORIES, is_own_store_by_spelling, own_store_holding, read_call
from engramory_desktop.service.agents import index_files
from engramory_desktop.service.agents.calls import Decision, Target, locate
from engramory_desktop.service.agents.resolving import READER_REFUSAL, ResolvedCall
from engramory_desktop.settings.characters import Character
from engramory_desktop.settings.folders import MEMORY_FOLDER, AppFolders
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store.cap import cap_for
from engramory_desktop.store.projects import STORE_FOLDER

_OWN_FILES_REFUSAL = (
    "Engramory Desktop's own settings and data are not for agents to write. Ask the user to change them."
)
OTHER_CHARACTERS_REFUSAL = "This call reaches another character's memory. Use your own store, or a narrower folder."
_NOT_CHARACTERS_REFUSAL = "This call reaches a memory that is not this character's. Use your own store."


class GuardCheck:
    """The guard. If a check itself fails, the call is allowed, except in social mode."""

    def __init__(
        self, folders: AppFolders, known_stores: Callable[[], Iterable[str]], on_error: Callable[[], None]
    ) -> None:
        self._folders = folders
        self._known_stores = known_stores
        self._on_error = on_error
        self._reals: dict[str, str] = {}  # Where each store's folder led when its drive last answered.
        self._own: tuple[Settings, list[str]] | None = None

    def check(self, call: ResolvedCall, tool: object, arguments: object, *, done: bool = False) -> Decision:
        """Decide on a tool call. With `done`, the tool has run, and the notice is for the files as they now are."""
        try:
            tool_call = read_call(call.caller.host, tool, arguments, call.caller.cwd)
            if done:
                writes = tuple(Write(write.path, edit=unchanged) for write in tool_call.writes)
                tool_call = tool_call._replace(writes=writes)
            if call.is_guest and (refusal := self._guest_refusal(tool_call, call)):
                return Decision(refusal)
            if call.character and _reaches_other_character(tool_call, call, call.character):
                return Decision(OTHER_CHARACTERS_REFUSAL)
            if call.character and _reaches_users_store(tool_call, call, call.character):
                return Decision(_NOT_CHARACTERS_REFUSAL)
            decisions = [self._check_write(write, call) for write in tool_call.writes]
        except Exception:
            self._on_error()
            return Decision(guest.UNJUDGED_REFUSAL if call.settings.social or call.is_guest else None)
        gravest = max(decisions, key=Decision.severity, default=Decision())
        return gravest._replace(notes=tuple(note for decision in decisions for note in decision.notes))

    def _check_write(self, write: Write, call: ResolvedCall) -> Decision:
        """Decide on one of the files that a tool call writes."""
        settings, cwd = call.settings, call.caller.cwd
        target = locate(write.path, cwd)
        if target is None:
            target, current = Target(write.path, write.path), Current(unreadable=True)
        elif call.is_reader and self._is_others_store(target, call):
            return Decision(READER_REFUSAL, path=target.real)
        elif self._is_own_file(target, call):
            return Decision(_OWN_FILES_REFUSAL, path=target.real)
        else:
            current = None
        host_cap = index_files.host_cap_of(target, call.homes, cwd, call.caller.env)
        if settings.index_path:
            pin = locate(settings.index_path, cwd)
            is_index = index_files.is_same_file(target, pin.spelt) if pin else write.path == settings.index_path
        else:
            is_named = host_cap is not None or index_files.has_name(target, settings.index_name)
            is_index = is_named and not index_files.is_exempt(target, settings, call.homes)
        if not is_index or (host_cap is None and index_files.is_agents_own(target, call.homes)):
            return Decision(notes=(target.real,) if target.real.lower().endswith(".md") else ())
        cap = cap_for(settings, host_cap)
        current = current or index_files.read_current(target, cap)
        verdict = judge(write, current, cap)
        if verdict.denial is None:
            return Decision(None, verdict.notice, target.real if verdict.result else None, notes=(target.real,))
        pinned = settings.index_path is not None
        try:
            if host_cap is not None and _is_withheld(target, call):
                advice = index_files.advice_for(target, Current(), None, pinned)  # So that it quotes no line.
            else:
                advice = index_files.advice_for(target, current, verdict.result, pinned)
        except Exception:  # A denial stands even without its advice.
            self._on_error()
            advice = ""
        return Decision(verdict.denial + advice, None, target.real, target.real, exemptible=not pinned)

    def _own_paths(self, settings: Settings) -> list[str]:
        """Return the real paths of the app's own files. The settings file may be a link, so a change renews them."""
        own = self._own
        if own is None or own[0] is not settings:
            own = self._own = settings, [resolve(path) for path in (*self._folders, self._folders.settings)]
        return own[1]

    def _is_own_file(self, target: Target, call: ResolvedCall) -> bool:
        path, settings = target.real.lower(), call.app_settings
        if not any(is_within(path, own.lower()) for own in self._own_paths(settings)):
            return False
        from engramory_desktop.projects.kept_stores import kept_stores_folder

        # A portable set-up may keep a store inside ENGRAMORY_HOME.
        is_kept = is_within(target.real, resolve(kept_stores_folder(call.homes.user)))
        in_store = is_kept or STORE_FOLDER in segments(path) or index_files.in_named_store(target, settings)
        return not in_store or index_files.is_same_file(target, self._folders.settings)

    def _store_folders(self, call: ResolvedCall, *, surely: bool) -> list[str]:
        """Return the folders in which a store is or could be made, except those that are recognised by their path
        alone.

        With `surely`, raise TimeoutError if the real path of a folder is unknown because its drive has never answered.
        """
        from engramory_desktop.files.probing import probed
        from engramory_desktop.projects.places import global_path, pinned_place, project_places

        settings, homes, cwd, environ = call.settings, call.homes, call.caller.cwd, call.caller.env
        folders = {*self._known_stores(), *settings.stores, global_path(settings, homes)}
        folders.add(os.path.join(homes.user, MEMORY_FOLDER))
        folders.update(character.store for character in settings.characters)
        pinned = (pinned_place(one, homes, cwd) for one in (settings, call.app_settings))
        folders.update(place.path for place in pinned if place)
        if cwd and not is_unknown_share(cwd):
            folders.update(place.path for place in project_places(cwd, settings) if place.usable)
            folders.update(memory.project_store(homes, cwd, environ) for memory in OWN_MEMORIES.values())
        known = self._reals | probed(resolve, folders, index_files.PATIENCE_SECONDS)
        reals = self._reals = {folder: known[folder] for folder in folders if folder in known}
        if surely and len(reals) < len(folders):
            raise TimeoutError("a store's drive does not answer")
        return [*folders, *reals.values()]

    def _is_others_store(self, target: Target, call: ResolvedCall) -> bool:
        """Tell whether the target lies in any store but one that the calling host keeps for itself."""
        if holder := own_store_holding(*target, call.homes, call.caller.cwd, call.caller.env):
            return holder[0] is not call.host
        from engramory_desktop.hosts.agent_memories import is_kept_by

        if is_kept_by(call.host.name, target.real, call.homes):
            return False
        is_hosts_store = partial(is_own_store_by_spelling, homes=call.homes)
        return guest.is_in_store(*target, self._store_folders(call, surely=False), is_hosts_store)

    def _guest_refusal(self, tool_call: Call, call: ResolvedCall) -> str | None:
        """Return why a guest may not make this tool call, or None if it may."""
        if tool_call.walks_folders:
            return guest.FOLDER_REFUSAL
        if not tool_call.paths:
            return guest.UNJUDGED_REFUSAL if tool_call.needs_path else None
        closed = self._store_folders(call, surely=True) + self._own_paths(call.app_settings)
        is_hosts_store = partial(is_own_store_by_spelling, homes=call.homes)
        # Hosts differ on whether `~` is the home folder, so both readings count.
        for path in {*tool_call.paths, *map(os.path.expanduser, tool_call.paths)}:
            target = locate(path, call.caller.cwd)
            if target is None:
                return guest.UNJUDGED_REFUSAL
            if refusal := guest.path_refusal(*target, closed, is_hosts_store):
                return refusal
        return None


def _is_withheld(index: Target, call: ResolvedCall) -> bool:
    """Say whether an index belongs to another host's own memory, which the user has not shared with this agent."""
    holder = own_store_holding(*index, call.homes, call.caller.cwd, call.caller.env)
    if holder is None or holder[0] is call.host or call.settings.shares_memory_with(call.caller.host):
        return False
    return all(place.real != os.path.dirname(index.real) for place in call.stores.all())


def _reaches_users_store(tool_call: Call, call: ResolvedCall, own: Character) -> bool:
    """Say whether a character's tool call names a path in the global store, a project's, or one the user named."""
    if not tool_call.paths:
        return False
    from engramory_desktop.files.probing import probed
    from engramory_desktop.projects.kept_stores import kept_stores_folder
    from engramory_desktop.projects.places import global_path, pinned_index

    settings, cwd = call.app_settings, call.caller.cwd
    folders = [global_path(settings, call.homes), kept_stores_folder(call.homes.user), *settings.stores]
    if pin := pinned_index(settings, None):
        folders.append(os.path.dirname(pin))
    reals = probed(resolve, [own.store, *folders], index_files.PATIENCE_SECONDS)
    home = reals.get(own.store, own.store).lower()
    stores = [reals.get(folder, folder).lower() for folder in folders]
    paths = {*tool_call.paths, *map(os.path.expanduser, tool_call.paths)}
    for target in filter(None, (locate(path, cwd) for path in paths)):
        real = target.real.lower()
        is_in_a_store = STORE_FOLDER in segments(real) or any(is_within(real, store) for store in stores)
        if is_in_a_store and not is_within(real, home):
            return True
    return False


def _reaches_other_character(tool_call: Call, call: ResolvedCall, own: Character) -> bool:
    """Say whether a tool call names a file in another character's store, or searches a folder that holds that store."""
    paths = {*tool_call.paths, *map(os.path.expanduser, tool_call.paths)}
    if tool_call.walks_folders and not paths:
        paths = {"."}
    others = [character.store for character in call.settings.characters if character.name != own.name]
    if not (paths and others):
        return False
    from engramory_desktop.files.probing import probed

    reals = probed(resolve, [own.store, *others], index_files.PATIENCE_SECONDS)
    home = reals.get(own.store, own.store).lower()
    # A character that was given this one's store by mistake is broken, and has no claim on it.
    stores = {reals.get(store, store).lower() for store in others} - {home}
    for target in filter(None, (locate(path, call.caller.cwd) for path in paths)):
        real = target.real.lower()
        for store in stores:
            is_own = is_within(real, home) and is_within(home, store)  # This character's store lies inside the other.
            if (is_within(real, store) and not is_own) or (tool_call.walks_folders and is_within(store, real)):
                return True
    return False
