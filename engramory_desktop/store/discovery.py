"""Finding every store, from the settings and the projects that hosts know. The disk is never crawled."""

import math
import os
import time
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from engramory_desktop.files.paths import Stamp, is_network, path_is_link, resolve, stamp
from engramory_desktop.files.probing import probed
from engramory_desktop.messages import Message, say
from engramory_desktop.settings.folders import HostHomes
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store import claude_memory, places
from engramory_desktop.store.claude_projects import Origin, origin_of, recorded_projects
from engramory_desktop.store.listing import list_folder, settled_stamp
from engramory_desktop.store.model import Kind, Place
from engramory_desktop.store.projects import STORE_FOLDER, main_checkout, up_to_git_root

MAX_PROJECTS = 200
_LOOK_SECONDS = 900  # A repository made above a project, for one, changes none of the folders that are checked.
_ORDER: tuple[Kind, ...] = ("global", "pinned", "project", "claude-code", "folder")
_PATIENCE_SECONDS = 1


class Found(NamedTuple):
    places: tuple[Place, ...]
    notices: tuple[Message, ...]


class _Look(NamedTuple):
    """What a project held. Making or removing a store changes the folder around it, which one `stat` shows."""

    settings: Settings
    folders: tuple[str, ...]
    stamps: list[str | None]
    until: float
    own: list[Place]
    config: str | None

    def holds(self, settings: Settings) -> bool:
        is_current = settings is self.settings and time.monotonic() < self.until and "" not in self.stamps
        return is_current and _settled_stamps(self.folders) == self.stamps


def _settled_stamps(paths: Sequence[str]) -> list[str | None]:
    stamps: list[str | None] = []
    for path in paths:
        try:
            stamps.append(settled_stamp(os.stat(path), time.time()))
        except (OSError, ValueError):
            stamps.append(None)
    return stamps


class Finder:
    def __init__(self, homes: HostHomes, on_error: Callable[[], None]) -> None:
        self._homes = homes
        self._on_error = on_error
        self._origins: dict[str, tuple[Stamp | None, Origin]] = {}
        self._places: tuple[Settings | None, tuple[Place, ...]] = None, ()
        self._looks: dict[str, _Look] = {}
        self._last: dict[str, list[Place]] = {}

    def find(self, settings: Settings, projects: Sequence[str]) -> Found:
        """`projects` come from outside the settings, the most important first."""
        homes, notices = self._homes, list[Message]()
        probes: dict[str, Callable[[], list[Place]]] = {}
        last = dict(self._last)

        def named(key: str, path: str, kind: Kind, probe: Callable[[], list[Place]]) -> None:
            probes[key] = probe
            last.setdefault(key, [places.place_at(path, kind, settings, real=path)])

        if settings.index_path is None:
            named("global", places.global_path(settings, homes), "global", partial(self._global, settings))
            listed = list(dict.fromkeys([*settings.projects, *projects, *recorded_projects(homes)]))
            own = {entry.name: entry.path for entry in list_folder(os.path.join(homes.claude, "projects"))}
            known = {_slug(project): project for project in listed if own}
            jobs = {path: partial(self._project, path, settings) for path in listed[:MAX_PROJECTS]}
            # Without a memory folder, a project of Claude Code's is only a place where a store might be.
            by_worth = sorted(own, key=lambda name: (not os.path.isdir(os.path.join(own[name], "memory")), name))
            for name in by_worth[:MAX_PROJECTS]:
                jobs[own[name]] = partial(
                    self._claude_project, own[name], known.get(name), known.get(name) in jobs, settings
                )
            probes |= {f"project {path}": job for path, job in jobs.items()}
            probes["claude"] = partial(self._claude_folders, homes.claude, None, settings)
            if max(len(listed), len(own)) > MAX_PROJECTS:
                notices.append(say("Only the first {count} projects were searched for stores.", count=MAX_PROJECTS))
        elif index := places.pinned_index(settings, None):
            named(f"pinned {index}", os.path.dirname(index), "pinned", partial(self._pinned, settings))
        else:
            notices.append(
                say(
                    "The pinned index {path} is relative, so each conversation has its own and none can be listed.",
                    path=settings.index_path,
                )
            )
        for path in settings.stores:
            named(f"folder {path}", path, "folder", partial(self._folder, path, settings))
        fresh = probed(lambda key: self._tried(probes[key]), probes, _PATIENCE_SECONDS)
        self._last, before = {key: fresh.get(key, last.get(key, [])) for key in probes}, self._last
        if self._places[0] is not settings or self._last != before:
            self._places = settings, _once_each((place for found in self._last.values() for place in found), settings)
        return Found(self._places[1], tuple(notices))

    def _tried(self, probe: Callable[[], list[Place]]) -> list[Place]:
        try:
            return probe()
        except Exception:  # One odd project must not hide the others' stores.
            self._on_error()
            return []

    def _global(self, settings: Settings) -> list[Place]:
        place = places.global_place(settings, self._homes)
        return [place] if settings.global_store or os.path.lexists(place.path) else []

    def _pinned(self, settings: Settings) -> list[Place]:
        place = places.pinned_place(settings, self._homes, None)
        return [place] if place else []

    def _folder(self, path: str, settings: Settings) -> list[Place]:
        return [places.folder_place(path, settings, self._homes)]

    def _project(self, project: str, settings: Settings) -> list[Place]:
        look = self._looks.get(project)
        if not (look and look.holds(settings)):
            look = self._looks[project] = self._look_at(project, settings)
        return look.own + (self._claude_folders(look.config, project, settings) if look.config else [])

    def _look_at(self, project: str, settings: Settings) -> _Look:
        if is_network(project):
            return _Look(settings, (), [], math.inf, [], None)
        chain = up_to_git_root(os.path.normpath(project))
        folders = (*dict.fromkeys([*chain, main_checkout(chain[-1])]),)
        stamps, config = _settled_stamps(folders), os.path.join(project, ".claude")
        if path_is_link(project) or not os.path.isdir(project):
            return _Look(settings, folders, stamps, time.monotonic() + _LOOK_SECONDS, [], None)
        own = places.project_place(project, settings)
        # What a link leads to can change while the folder that holds it does not.
        has_link = any(
            path_is_link(os.path.join(folder, name)) for folder in folders for name in (STORE_FOLDER, ".claude")
        )
        until = 0 if has_link else time.monotonic() + _LOOK_SECONDS
        has_config = config != self._homes.claude and os.path.isdir(config)
        return _Look(settings, folders, stamps, until, [own] if own else [], config if has_config else None)

    def _claude_folders(self, config: str, project: str | None, settings: Settings) -> list[Place]:
        """The agents' memories under a `.claude` folder, and the folder that its settings name."""
        owner = os.path.basename(project) if project else "Claude Code"
        folders = {
            entry.path: f"{owner} / {entry.name}"
            for parent in claude_memory.AGENT_FOLDERS
            for entry in list_folder(os.path.join(config, parent))
        }
        custom = claude_memory.custom_folder(self._homes.claude, project)
        if custom and (project is None or custom != claude_memory.custom_folder(self._homes.claude, None)):
            folders[custom] = owner
        return [
            places.place_at(path, "claude-code", settings, name) for path, name in folders.items() if _is_used(path)
        ]

    def _claude_project(self, folder: str, project: str | None, probed: bool, settings: Settings) -> list[Place]:
        origin = Origin(project, True) if project else self._origin(folder)
        found = [] if probed or not origin.certain else self._project(origin.path, settings)
        memory = os.path.join(folder, "memory")
        if _is_used(memory):
            gone = not is_network(origin.path) and not (origin.certain and os.path.isdir(origin.path))
            name = os.path.basename(origin.path) or origin.path
            place = places.place_at(memory, "claude-code", settings, name, _real(memory, stamp(memory)))
            found.append(place._replace(stranded=gone))
        return found

    def _origin(self, folder: str) -> Origin:
        """Worked out again only when there is news: in Claude Code's folder, or where the project should be."""
        cached = self._origins.get(folder)
        if cached and (cached[1].certain or cached[0] == _news(folder, cached[1])):
            return cached[1]
        origin = origin_of(folder)
        self._origins[folder] = _news(folder, origin), origin
        return origin


_slug = lru_cache(maxsize=4 * MAX_PROJECTS)(claude_memory.slug)


def _news(folder: str, origin: Origin) -> Stamp | None:
    if origin.certain:
        return None
    stamps = (stamp(path) for path in (folder, os.path.dirname(origin.path)))
    return max((found for found in stamps if found), key=lambda found: found[3], default=None)


@lru_cache(maxsize=2 * MAX_PROJECTS)
def _real(path: str, _: Stamp | None) -> str:
    return resolve(path)


def _is_used(folder: str) -> bool:
    """Claude Code makes a memory folder for every project that it opens, and most stay empty."""
    return os.path.lexists(os.path.join(folder, claude_memory.INDEX_NAME)) or bool(list_folder(folder))


def _once_each(found: Iterable[Place], settings: Settings) -> tuple[Place, ...]:
    """One place for each real folder, under the kind that says most about it."""
    by_folder: dict[tuple[str, bool], Place] = {}
    hidden = {os.path.normcase(path) for path in settings.hidden_stores}
    for place in sorted(found, key=lambda place: (_ORDER.index(place.kind), place.name.casefold(), place.path)):
        key = os.path.normcase(place.real), place.usable
        first = by_folder.setdefault(key, place)
        if place.cap.loaded_by_claude and place.index_name == first.index_name:
            first = first._replace(cap=place.cap)
        is_hidden = first.hidden or not hidden.isdisjoint((os.path.normcase(place.path), key[0]))
        by_folder[key] = first if is_hidden == first.hidden else first._replace(hidden=is_hidden)
    return tuple(by_folder.values())
