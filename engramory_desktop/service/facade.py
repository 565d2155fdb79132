"""Offers everything that a command or the window can ask for, whether or not the app is running."""

import contextlib
import os
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from engramory_desktop.audience.characters import troubles
from engramory_desktop.db.database import UNUSABLE, set_aside_in
from engramory_desktop.db.projects import Project
from engramory_desktop.dream.matching import records_like
from engramory_desktop.dream.projects import character_path
from engramory_desktop.dream.records import Record
from engramory_desktop.files.paths import resolve, shorten
from engramory_desktop.files.probing import probed
from engramory_desktop.files.reading import MIB, as_text, read_head
from engramory_desktop.hosts.agent_memories import cap_by_keeper
from engramory_desktop.ipc.jsonrpc import call
from engramory_desktop.messages import Message, UserError, cause, say
from engramory_desktop.projects import places
from engramory_desktop.projects.conversation_stores import StoreChoice
from engramory_desktop.projects.discovery import Found
from engramory_desktop.projects.merging import Merge, possible_merges
from engramory_desktop.projects.store_argument import StoreArguments
from engramory_desktop.projects.strays import Strays
from engramory_desktop.service.agents.call_log import run_now
from engramory_desktop.service.agents.calls import Caller, Target, locate
from engramory_desktop.service.agents.context import owners_context
from engramory_desktop.service.agents.index_files import host_cap_of
from engramory_desktop.service.agents.requests import AgentRequests
from engramory_desktop.service.audiences import Audiences, describe_leak
from engramory_desktop.service.catalog import Catalog
from engramory_desktop.service.characters import Characters
from engramory_desktop.service.connections.connecting import Connections
from engramory_desktop.service.daemon.monitor import TIMED_OUT, TIMEOUT_SECONDS, Survey
from engramory_desktop.service.daemon.workers import Workers
from engramory_desktop.service.dream.runs import DreamRuns
from engramory_desktop.service.dream.user_models import DreamModels
from engramory_desktop.service.dream.user_plans import DreamPlans
from engramory_desktop.service.dream.user_records import DreamRecords
from engramory_desktop.service.history.absent_stores import absent_places, with_absences_explained
from engramory_desktop.service.history.recording import History
from engramory_desktop.service.instructions import Instructions
from engramory_desktop.service.language import language
from engramory_desktop.service.log import log_call_failure
from engramory_desktop.service.projects import Projects
from engramory_desktop.service.search import Search
from engramory_desktop.service.stores.note_editing import NoteEditing
from engramory_desktop.service.stores.relocation import Relocation
from engramory_desktop.service.stores.review import Review
from engramory_desktop.service.tools.memory_tools import MemoryTools
from engramory_desktop.service.upkeep import Upkeep
from engramory_desktop.settings.file import SettingsFile
from engramory_desktop.settings.folders import AppFolders, absolute, app_folders
from engramory_desktop.settings.schema import Settings, with_overrides
from engramory_desktop.store.cap import Cap, cap_for
from engramory_desktop.store.creating import create_store, prepare_project
from engramory_desktop.store.edits import read_file
from engramory_desktop.store.fields import body_of, read_fields
from engramory_desktop.store.index import read_index
from engramory_desktop.store.model import Index, Place, Store
from engramory_desktop.store.opening import checked_path
from engramory_desktop.store.scan import Scanner
from engramory_desktop.upkeep.doctor.finding import Finding

if TYPE_CHECKING:
    from engramory_desktop.service.loaded import AgentStart
    from engramory_desktop.service.suggestions.finding import Suggestions
    from engramory_desktop.service.sync.syncing import Sync

PREVIEW_LIMIT = MIB


class Service:
    """Builds the parts of the service, connects them, and holds the operations that need several of them."""

    def __init__(
        self,
        environ: Mapping[str, str],
        folders: AppFolders | None = None,
        *,
        stays_running: bool = False,
        system_language: Callable[[], str] | None = None,
    ) -> None:
        """Set up the service.

        With `stays_running`, agents' calls are recorded in the background, so that no agent waits for that.
        `system_language` is for the tray app, which knows the language better than the environment does.
        """
        self.environ = environ
        self.folders = folders or app_folders(environ)
        self.settings_file = SettingsFile(self.folders)
        self.catalog = Catalog(self.folders, environ, log_call_failure, self._recorded_stores)
        self.requests = AgentRequests(
            self.folders,
            self.settings_file,
            environ,
            lambda: self.catalog.store_folders(self.settings_file.current()),
            log_call_failure,
            run_later=Workers().submit if stays_running else run_now,
            is_watched=stays_running,
            system_language=system_language,
        )
        resolver, databases = self.requests.resolver, self.requests.databases
        self.events = self.requests.events
        self.audiences = Audiences(self.settings_file, databases)
        self.connections = Connections(self.folders, self.settings_file, environ, resolver, databases, self.audiences)
        self.projects = Projects(databases.projects, self.events.projects_changed.emit)
        self.history = History(self.folders, self.settings_file)
        self.instructions = Instructions(self.catalog.homes, environ, self.history)
        self.characters = Characters(
            self.folders, self.settings_file, self.catalog.homes, databases.sessions(), self.history
        )
        self.search = Search(self.folders.data)
        self.upkeep = Upkeep(
            self.folders,
            self.history,
            self.search,
            databases.sessions(),
            self.requests.uses(),
            self._speaks_chinese,
            self._findings_of_place,
        )
        self.review = Review(self.upkeep)
        self._suggestions: Suggestions | None = None
        self.relocation = Relocation(self._strays, self.projects, self.upkeep.store_moves, self.history)
        self.note_editing = NoteEditing(self.upkeep)
        self.notes = MemoryTools(self.requests, self.upkeep)
        self.dreaming = DreamRuns(self.requests.intake(), self.settings_file, environ)
        self.dream_records = DreamRecords(self.dreaming, self.called_from)
        self.dream_plans = DreamPlans(self.dreaming)
        self.dream_models = DreamModels(self.dreaming, self.settings_file)

    @property
    def suggestions(self) -> "Suggestions":
        """The suggestions for tidying. They are loaded at first use, which keeps them out of the app's launch."""
        from engramory_desktop.service.suggestions.finding import Suggestions

        self._suggestions = self._suggestions or Suggestions(self.upkeep, self.connections, self.catalog.homes)
        return self._suggestions

    @cached_property
    def sync(self) -> "Sync":
        """Sync with other machines. It is loaded at first use; `db.sync.is_set_up` tells cheaply whether it is on."""
        from engramory_desktop.service.sync.syncing import Sync
        from engramory_desktop.service.sync.travellers.characters import TravellingCharacters
        from engramory_desktop.service.sync.travellers.pauses import Pauses
        from engramory_desktop.service.sync.travellers.records import TravellingRecords

        registry = self.requests.databases.projects()
        sync = Sync(self.folders, self.environ, self.command_settings, self.catalog, registry, self.upkeep)
        sync.travellers += (
            TravellingCharacters(self.settings_file, self.characters.store_for),
            Pauses(),
            TravellingRecords(self.dreaming.storage, self.dreaming.projects),
        )
        return sync

    def release_suggestions(self) -> None:
        """Free the memory of the notes that were read for suggestions."""
        self._suggestions = None

    def command_settings(self) -> Settings:
        """Return the settings with this process's environment variables applied."""
        return with_overrides(self.settings_file.current(), self.environ)

    def is_running(self) -> bool:
        """Say whether the app answers on its socket."""
        try:
            return bool(call(self.folders.socket, "hello", {}, 2))
        except OSError:
            return False

    def language(self, system: str) -> str:
        return language(self.settings_file.current(), self.catalog.homes, system)

    def survey(self, stores: Sequence[str] = ()) -> Survey:
        """Scan every known store once, or only those that these STORE arguments mean.

        Raises UserError for an argument that could mean several stores, or that names a project with no memory.
        """
        settings = self.command_settings()
        found = self._listed(settings)
        projects = found.projects
        if stores:
            named = map(self._store_arguments(found, settings).resolve, stores)
            found = Found(tuple({place.real: place for place in named}.values()), ())
        jobs = {f"scan {place.path}": Scanner(place) for place in found.places}
        scans = probed(lambda key: jobs[key].scan(), jobs, TIMEOUT_SECONDS, lambda key: jobs[key].last_progress)
        results = tuple(scans.get(key) or Store(scanner.place, problem=TIMED_OUT) for key, scanner in jobs.items())
        results = with_absences_explained(self.history.records, results)
        return Survey(
            results,
            settings.complaints
            + self._character_notices(settings)
            + found.notices
            + self.damage_notices()
            + self._leak_notices(),
            True,
            projects,
        )

    def _leak_notices(self) -> tuple[Message, ...]:
        with contextlib.suppress(*UNUSABLE):
            return tuple(
                say("{what}. Switch to Social in the window, or in the settings file.", what=describe_leak(leak))
                for leak in self.audiences.leaks()
            )
        return ()

    def _character_notices(self, settings: Settings) -> tuple[Message, ...]:
        """Name the characters that claim nothing, or what another does. Broken ones are among the complaints."""
        return tuple(
            say("{name}: {trouble}", name=character.name, trouble=trouble)
            for character in settings.characters
            if not character.problem
            for trouble in troubles(character, settings.characters)
        )

    def damage_notices(self) -> tuple[Message, ...]:
        """Return a notice for each damaged database that was set aside and is still in the data folder."""
        return tuple(
            say(
                "A damaged database was set aside, and a new one begun. Move or delete {path} to clear this.",
                path=shorten(path),
            )
            for path in set_aside_in(self.folders.data)
        )

    def place_named(self, store: str, *, may_make_index: bool = False) -> Place:
        """Return the store that a STORE argument means. Its folder may be gone, if history knows it.

        With `may_make_index`, a folder that is not known to be a store is refused.
        """
        settings = self.command_settings()
        arguments = self._store_arguments(self._listed(settings), settings)
        place = arguments.resolve(store)
        if not os.path.isdir(place.real):
            with self.history.explaining():
                if self.history.records.store(place.real) is None:
                    raise UserError(say("{path} is not a folder, and names no store that exists.", path=store))
        elif may_make_index and not arguments.is_store(place):
            message = say(
                "{path} is neither a store nor a project with memory, so nothing was changed. "
                "To make it a store, put an empty {index} there.",
                path=shorten(place.path),
                index=place.index_name,
            )
            raise UserError(message)
        return place

    def has_memory(self, folder: str) -> bool:
        """Say whether a STORE argument means a store, or several, and not just some folder."""
        settings = self.command_settings()
        return self._store_arguments(self._listed(settings), settings).means_a_store(folder)

    def possible_merges(self, project: Project, stores: Sequence[Place]) -> list[Merge]:
        """Return the ways to merge these stores of a project, the best first. Raises UserError if there is none."""
        hosts, registry = self.connections.agents().hosts, self.requests.databases.projects()
        choice = StoreChoice(self.command_settings(), self.catalog.homes, registry, project, None, self.environ, None)
        connected = [host.name for host in hosts if host.connected]
        unconnected = [host.name for host in hosts if host.found and not host.connected]
        if merges := possible_merges(choice, stores, connected, unconnected):
            return merges
        message = say(
            "There is nothing to merge. A store that git tracks, or that lies in a subfolder, stays as it is. "
            "Agents are still given it."
        )
        raise UserError(message)

    def records_like(self, place: Place, file: str) -> list[Record]:
        """Find Dream's records that say the same as a note, or as its last known version if the file is gone."""
        with self.history.explaining():
            head = self.history.heads(place).get(file)
            text = as_text(read_file(place.real, file) or (head and self.history.records.content(head.hash)) or b"")
        fields = read_fields(text).values
        name = fields.get("name") or os.path.basename(file).removesuffix(".md")
        characters = (one for one in self.settings_file.current().characters if resolve(one.store) == place.real)
        character = next((character_path(one.store) for one in characters), None)
        return records_like(self.dreaming.ledger, character, name, f"{fields.get('description', '')} {body_of(text)}")

    def measure(self, path: str) -> tuple[Index, Cap]:
        """Measure one index file against the cap of its store. Raises OSError if it cannot be read."""
        cwd = os.getcwd()
        target = locate(os.path.expanduser(path), cwd) or Target(path, path)
        cap = cap_for(self.command_settings(), host_cap_of(target, self.catalog.homes, cwd, self.environ))
        cap = cap_by_keeper(target.real, self.catalog.homes) or cap
        return read_index(target.real, cap, follow=True).gauge, cap

    def called_from(self) -> list[str]:
        """Return the folders from which agents have called lately."""
        return self.requests.databases.records().projects()

    def owner_context(self, cwd: str, host: str) -> str:
        """Return the context that an agent in this folder gets when it talks with the owner."""
        return owners_context(self.requests.resolver.resolve(Caller(host, absolute(cwd), self.environ)))

    def agent_starts(self, cwd: str, host: str | None = None) -> "list[AgentStart]":
        """Return the files and blocks that each installed agent, or only `host`, starts with in this folder."""
        from engramory_desktop.service.loaded import agent_starts

        return agent_starts(self.requests.resolver, self.connections, self.environ, cwd, host)

    def create_store(self, project: str | None, system_language: str) -> tuple[Place, bool]:
        """Create a project's store, or the global one if `project` is None. Return it, and whether it is new."""
        settings = self.command_settings()
        if project is None:
            place = places.global_place(settings, self.catalog.homes)
        else:
            place = places.place_at(prepare_project(absolute(project), self.folders.locks), "project", settings)
        made = create_store(place, self.folders.locks, self.language(system_language) == "zh", settings.companion)
        with contextlib.suppress(UserError):  # The store has been created even if history cannot record it.
            self.history.record(place)
        if project is not None:
            self.catalog.add_project(absolute(project))
        return place, made

    def preview(self, store: Store, file: str) -> tuple[str, bool]:
        """Return a note's text up to `PREVIEW_LIMIT`, and whether that is all of it."""
        path = checked_path(store, file)
        try:
            data, info = read_head(path, PREVIEW_LIMIT, follow=False)
        except OSError as error:
            raise UserError(say("{index} cannot be read: {cause}.", index=file, cause=cause(error)), path) from error
        return as_text(data), info.st_size <= PREVIEW_LIMIT

    def _listed(self, settings: Settings) -> Found:
        """Find the stores that exist, and add those that only history still knows."""
        found = self.catalog.find(settings)
        return found._replace(places=(*found.places, *absent_places(self.history.records, found.places, settings)))

    def _recorded_stores(self) -> list[str]:
        return [known.path for known in self.history.records.stores() if known.kind == "project"]

    def _store_arguments(self, found: Found, settings: Settings) -> StoreArguments:
        def had_index(place: Place) -> bool:
            with contextlib.suppress(*UNUSABLE):
                return place.index_name in self.history.heads(place)
            return False

        registry = self.requests.databases.projects()
        return StoreArguments(found.places, settings, self.catalog.homes, registry, self.environ, had_index)

    def _strays(self) -> Strays:
        return Strays(self.command_settings(), self.catalog.homes, self.requests.databases.projects(), self.environ)

    def _findings_of_place(self, store: Store) -> list[Finding]:
        return self.relocation.findings(store)

    def _speaks_chinese(self) -> bool:
        return self.language(self.requests.system_language()) == "zh"
