"""What the window and the commands ask of sync: set it up, run it, see how it went, and switch it off.

A run is a few *rounds*, usually one: fetch, merge each store, commit on top of what was fetched, and push. If another
machine has pushed first, the next round starts again from what it pushed. A file lock lets one run go at a time, in
whichever process, so the command line needs no running app.
"""

import contextlib
import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from engramory_desktop.db.forgotten import Erasure
from engramory_desktop.db.sync import SyncState, setup_file, sync_folder
from engramory_desktop.files.paths import is_within, resolve, shorten
from engramory_desktop.files.writing import locked
from engramory_desktop.messages import Message, UserError, cause, say
from engramory_desktop.projects.places import place_at
from engramory_desktop.projects.registry import ProjectRegistry
from engramory_desktop.service.catalog import Catalog
from engramory_desktop.service.sync import links, project_cards
from engramory_desktop.service.sync.conflicts import Sides, sides_of
from engramory_desktop.service.sync.exchange import CONFLICTS
from engramory_desktop.service.sync.finding import PatientCatalog
from engramory_desktop.service.sync.pairing import Pairing, role_of, slot_of, why_it_stays
from engramory_desktop.service.sync.rounds import AGREED, Machine, Round, Traveller
from engramory_desktop.service.sync.setup import CLONE_ENDING, Setup, clone_path, machine_name, read_setup, write_setup
from engramory_desktop.service.sync.stores import sync_stores
from engramory_desktop.service.sync.travellers.forgetting import apply_tombstones
from engramory_desktop.service.upkeep import Upkeep
from engramory_desktop.settings.folders import AppFolders
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store.listing import list_folder, list_store
from engramory_desktop.store.model import Place
from engramory_desktop.sync import layout, targets
from engramory_desktop.sync.clone import Clone, Tree, remove_clone
from engramory_desktop.sync.git import without_credentials
from engramory_desktop.sync.reports import Conflict, Overview, Status, status_from

IS_OFF = say("Sync is off. `engramory sync setup TARGET` switches it on.")
WHAT_SETUP_SAYS = say(
    "The repository must be private: whoever can read it can read your memory, and git keeps every earlier version. "
    "Stores that appear later are sent too, and what your other machines have sent arrives here. Characters and "
    "Dream's records travel as well, and the records quote what you wrote to your agents. A file that seems to "
    "hold a secret is held back. Settings, keys, conversations and history stay on this machine."
)
WHAT_AFRESH_DOES = say(
    "The repository keeps its present files and loses every earlier version, and so does the app's clone on each "
    "machine. Sync your other machines first, or text that was removed since they last synced may come back. A git "
    "host may keep old versions for a while: to be sure, delete the repository there and create it again, empty."
)
_MOST_ROUNDS = 8
_LOCK_SECONDS = 300
_STATUS, _COMMIT, _PUSHING = "status", "commit", "pushing"


class Offer(NamedTuple):
    """A store as setup lists it."""

    place: Place
    files: int
    stays_because: Message | None  # Set if it cannot travel.
    is_left_out: bool  # By the setup that is in force.


class Sync:
    """Keeps this machine's memory the same as the sync repository. Every failure is a UserError."""

    def __init__(
        self,
        folders: AppFolders,
        environ: Mapping[str, str],
        settings: Callable[[], Settings],
        catalog: Catalog,
        registry: ProjectRegistry,
        upkeep: Upkeep,
    ) -> None:
        self.travellers: list[Traveller] = []
        self._folders, self._settings, self._catalog = folders, settings, catalog
        self._find = PatientCatalog(catalog).find
        self._state = SyncState(folders.data)
        self._machine = Machine(upkeep, registry, catalog.homes, environ, self._state)
        self._clone: Clone | None = None

    def setup(self) -> Setup | None:
        """Return how sync is set up, or None if it is off."""
        return read_setup(self._folders.data)

    def repository_for(self, target: str) -> str:
        """Return the address or the full path of the repository that a TARGET means. Nothing is made or sent."""
        repository = targets.repository_for(target)
        if targets.is_folder(repository):
            stores = self._catalog.store_folders(self._settings())
            if any(is_within(resolve(repository), resolve(one)) for one in (*stores, sync_folder(self._folders.data))):
                message = say("{path} lies in a store or among the app's files. Give another folder.", path=repository)
                raise UserError(message)
        return repository

    def offers(self) -> list[Offer]:
        """List every store here, and whether it would be sent."""
        setup, found, offers = self._setup_to_replace(), self._find(self._settings()), []
        projects = {project.id: project for project in found.projects}
        for place in found.places:
            project = place.project and projects.get(place.project.id)
            is_left_out = setup is not None and setup.leaves_out(place, self._role_of(place), project)
            offers.append(Offer(place, _count_files(place), why_it_stays(place), is_left_out))
        return offers

    def set_up(self, target: str, left_out: Sequence[Place] = (), machine: str = "") -> None:
        """Switch sync on, once the repository has been reached and found fit. `run` then sends the first changes."""
        target, data = self.repository_for(target), self._folders.data
        with self._locked():
            setup = self._setup_to_replace()
            targets.make_repository(target, self._machine.environ)
            try:
                self._clone_of(target).fetch()
                if setup is None or setup.target != target:
                    self._state.put({}, dropping="")
                new = (setup or Setup(target, "", {}))._replace(target=target)
                new = self._leaving_out(new._replace(machine=machine_name(machine or new.machine)), left_out)
                write_setup(data, new)
                setup = new
            finally:
                self._remove_clones(but=setup and clone_path(data, setup.target))

    def switch_off(self) -> bool:
        """Stop syncing, and delete the app's clone. The stores and the repository stay. Return whether it was on."""
        with self._locked():
            if was_on := os.path.exists(setup_file(self._folders.data)):
                os.unlink(setup_file(self._folders.data))
                self._state.put({}, dropping="")
            self._remove_clones(but=None)
        return was_on

    def run(self, *, waits_for_quiet: bool = False) -> Status:
        """Sync once, and return how it went. A failure of the run itself is in `error`, and is not raised.

        With `waits_for_quiet`, a store that has only just changed keeps its removals back, since they may be the start
        of a wipe or half of a move. Its state is then `settling`, and the caller should run again soon.
        """
        with self._locked():
            setup = self._required_setup()
            status = self.status()._replace(error=None, sent=0, received=0)
            try:
                for round_, is_pushed in self._rounds(setup, waits_for_quiet):
                    sent, received = status.sent + round_.sent * is_pushed, status.received + round_.received
                    status = status._replace(stores=round_.stores, notices=round_.notices, sent=sent, received=received)
                failures = (notice.message for notice in status.notices if notice.code == "failed")
                status = status._replace(error=next(failures, None))
            except UserError as error:
                status = status._replace(error=error.message)
            status = status if status.error else status._replace(last_success=time.time())
            self._state.put({_STATUS: status})
            return status

    def status(self) -> Status:
        """Return how the last run went, in whichever process. It does not wait for one that is under way."""
        if (setup := self.setup()) is None:
            return Status()
        with self._explaining():
            stored = self._state.get(_STATUS)
        status = status_from(stored) if stored else Status()
        return status._replace(is_on=True, target=without_credentials(setup.target), machine=setup.machine)

    def conflicts(self) -> list[Conflict]:
        """Return the notes in which sync has kept two texts, oldest first."""
        with self._explaining():
            stored = self._state.starting_with(CONFLICTS).values()
        return sorted((Conflict(*one) for one in stored), key=lambda conflict: conflict.time)

    def dismiss_conflict(self, conflict: Conflict) -> None:
        with self._explaining():
            self._state.put({f"{CONFLICTS}{conflict.real}\0{conflict.file}": None})

    def sides_of(self, place: Place, conflict: Conflict) -> Sides:
        """Return a note with two texts as each machine had it, for `conflicts.keep_side`."""
        return sides_of(self._machine.upkeep, self._clone_of(self._required_setup().target), place, conflict)

    def erasures(self) -> list[Erasure]:
        """Return the notes that other machines forgot for good, and that history here still has."""
        with self._explaining():
            return self._machine.upkeep.forgotten.erasures()

    def answer(self, erasure: Erasure, *, erases: bool) -> None:
        """Erase such a note from history here, or keep it there. Either way the user is not asked again."""
        if erases:
            place = place_at(erasure.path, erasure.kind, self._settings(), real=erasure.real)
            listed = (one for one in self._catalog.find(self._settings()).places if one.real == erasure.real)
            self._machine.upkeep.erase_past(next(listed, place), erasure.file, erasure.until)
        with self._explaining():
            self._machine.upkeep.forgotten.drop(erasure)

    def overview(self) -> Overview:
        """Return the status, and what waits for the user. It raises nothing: a failure is in the status."""
        try:
            conflicts = [one for one in self.conflicts() if os.path.exists(os.path.join(one.real, one.file))]
            return Overview(self.status(), conflicts, self.erasures())
        except UserError as error:
            return Overview(Status(is_on=True, error=error.message))

    def start_afresh(self) -> None:
        """Sync, and then replace the repository's history by one commit that holds its present files.

        What only the old history had is erased from the app's clone, and from a repository that is a folder. Every
        other machine erases it from its own clone when it next syncs.
        """
        for _ in range(_MOST_ROUNDS):
            if error := self.run().error:
                raise UserError(error)
            with self._locked():
                setup = self._required_setup()
                tree = (clone := self._clone_of(setup.target)).last_fetched()
                if tree.commit is None:
                    return
                commit = clone.first_commit_like(tree, setup.machine)
                if clone.push(commit, tree.branch, replacing=tree.commit):
                    clone.drop_unused()
                    self._state.put({_COMMIT: commit})
                    if targets.is_folder(setup.target):
                        Clone(setup.target, setup.target, self._machine.environ).drop_unused()
                    return
        raise UserError(say("Other machines kept pushing first. Nothing is lost. Sync again in a moment."))

    def _required_setup(self) -> Setup:
        if (setup := self.setup()) is None:
            raise UserError(IS_OFF)
        return setup

    def accept_loss(self, path: str) -> None:
        """Let the removals that are held back in a store leave with the next run, and close its alerts."""
        with self._locked():
            folder, link, place = self._held(path)
            for loss in self._machine.upkeep.open_losses(place):
                if loss.last <= link.held_at:  # The user has not been shown what was lost after that.
                    self._machine.upkeep.dismiss_loss(loss)
            links.save_link(self._state, folder, link._replace(accepted={**link.accepted, **link.held}, held={}))

    def take_back_loss(self, path: str) -> None:
        """Bring back what is held as lost in a store: from history now, or else from the repository in the next run."""
        with self._locked():
            folder, link, place = self._held(path)
            self._machine.upkeep.look_for_losses(place)
            if not (self._machine.upkeep.history.is_on and self._machine.upkeep.undo_open_losses(place)):
                link = link._replace(base={file: key for file, key in link.base.items() if file not in link.held})
            links.save_link(self._state, folder, link._replace(held={}))

    def _held(self, path: str) -> tuple[str, links.Link, Place]:
        for folder, link in links.read_links(self._state).items():
            if link.held and resolve(path) == link.real:
                listed = (one for one in self._find(self._settings()).places if one.real == link.real)
                return folder, link, next(listed, None) or place_at(link.path, link.kind, self._settings())
        raise UserError(
            say("Sync holds no loss back in {path}. `engramory sync` shows what it holds.", path=shorten(path))
        )

    def _rounds(self, setup: Setup, waits_for_quiet: bool) -> Iterator[tuple[Round, bool]]:
        """Yield each round once it is over, with whether its changes were pushed."""
        clone, is_pushed = self._clone_of(setup.target), False
        for _ in range(_MOST_ROUNDS):
            with self._explaining():
                round_ = self._round(setup, clone, clone.fetch(), waits_for_quiet)
                try:
                    is_pushed = self._push(round_)
                except UserError:
                    yield round_, False
                    raise
            yield round_, is_pushed
            if is_pushed and not round_.needs_another:
                return
        if not is_pushed:
            raise UserError(say("Other machines kept pushing first. Nothing is lost. Sync again in a moment."))

    def _round(self, setup: Setup, clone: Clone, tree: Tree, waits_for_quiet: bool) -> Round:
        self._catch_up(clone, tree)
        settings, registry = self._settings(), self._machine.registry
        found, cards = self._find(settings), project_cards.cards_in(tree)
        folders = project_cards.match_projects(registry, cards)
        if tuple(registry.all().values()) != found.projects:
            found = self._find(settings)
        linked = links.read_links(self._state)
        # A store's folder that was removed from the repository by hand is sent again.
        if gone := [folder for folder in linked if folder not in tree.folder_ids]:
            self._state.put({links.PREFIX + folder: None for folder in gone})
            linked = links.read_links(self._state)
        round_ = Round(self._machine, setup, settings, found, clone, tree, linked, waits_for_quiet, folders)
        pairs = Pairing(round_).pairs()
        pairs += (pair for one in self.travellers for pair in one.pairs(round_))
        sync_stores(round_, apply_tombstones(round_, self._machine.upkeep.forgotten, pairs))
        for traveller in self.travellers:
            traveller.exchange(round_)
        project_cards.write_cards(round_, cards)
        covered = {*(store.path for store in round_.stores), *(pair.place.path for pair in pairs)}
        for place in (one for one in found.places if one.path not in covered and why_it_stays(one)):
            round_.report("", place, "left out")
        return round_

    def _catch_up(self, clone: Clone, tree: Tree) -> None:
        """Finish a push that was cut short, and start afresh if the repository's history has been replaced."""
        if pushing := self._state.get(_PUSHING):
            commit, once_pushed = pushing
            self._state.put({**(once_pushed if clone.includes(tree.commit, commit) else {}), _PUSHING: None})
        if (last := self._state.get(_COMMIT)) != tree.commit:
            values: dict[str, object] = {_COMMIT: tree.commit}
            if last and not clone.includes(tree.commit, last):
                # What the old history had and the new one lacks was not deleted by anyone, so the stores join anew.
                for folder, link in links.read_links(self._state).items():
                    values[links.PREFIX + folder] = link._replace(base={}, arriving={}, quiet=()).stored()
                clone.drop_unused()
                self._state.put({}, dropping=AGREED)
            self._state.put(values)

    def _push(self, round_: Round) -> bool:
        """Commit and push what the round collected. Return False if another machine has pushed first."""
        values = round_.once_pushed
        if round_.outgoing:
            commit = round_.clone.commit(round_.tree, round_.outgoing, round_.setup.machine)
            values = values | {_COMMIT: commit}
            self._state.put({_PUSHING: (commit, values)})
            if not round_.clone.push(commit, round_.tree.branch):
                return False
        if values:
            self._state.put(values | {_PUSHING: None})
        return True

    def _setup_to_replace(self) -> Setup | None:
        with contextlib.suppress(UserError):  # Setting sync up again is the cure for a broken file.
            return self.setup()
        return None

    def _leaving_out(self, setup: Setup, left_out: Sequence[Place]) -> Setup:
        """Record the user's choice. What was chosen before still holds for the stores that are not here now."""
        chosen = {place.real: self._role_of(place) for place in left_out}
        places = self._find(self._settings()).places
        sent = [place for place in places if place.real not in chosen and not why_it_stays(place)]
        sent_paths, sent_roles = {place.real for place in sent}, set(map(self._role_of, sent)) - {""}
        kept = {
            path: role for path, role in setup.left_out.items() if path not in sent_paths and role not in sent_roles
        }
        projects = self._machine.registry.all()
        owners = (projects[place.project.id] for place in sent if place.project)
        sending = {key for project in owners for key in (project.id, *project.former_ids)}
        staying = {*setup.left_out_projects, *(place.project.id for place in left_out if place.project)} - sending
        return setup._replace(left_out=kept | chosen, left_out_projects=tuple(sorted(staying)))

    def _role_of(self, place: Place) -> str:
        if place.project is None:
            return layout.GLOBAL if place.kind == "global" else ""
        project = self._machine.registry.all()[place.project.id]
        return role_of(project, slot_of(place, project, self._machine.homes))

    def _clone_of(self, target: str) -> Clone:
        if self._clone is None or self._clone.target != target:
            self._clone = Clone(clone_path(self._folders.data, target), target, self._machine.environ)
        return self._clone

    def _remove_clones(self, but: str | None) -> None:
        for entry in list_folder(sync_folder(self._folders.data)):
            if CLONE_ENDING in entry.name and entry.path != but:
                remove_clone(entry.path)

    @contextlib.contextmanager
    def _locked(self) -> Iterator[None]:
        with self._explaining(), contextlib.ExitStack() as stack:
            try:
                stack.enter_context(locked(sync_folder(self._folders.data), self._folders.locks, _LOCK_SECONDS))
            except TimeoutError:
                raise UserError(say("Another sync is still running. Try again in a moment.")) from None
            yield

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            message = say(
                "Sync cannot use the app's files in {path}: {cause}. Check that the disk has room, and sync again.",
                path=shorten(self._folders.data),
                cause=cause(error),
            )
            raise UserError(message) from error


def _count_files(place: Place) -> int:
    with contextlib.suppress(OSError):
        return len(list_store(place.real, place.only).files) if place.usable else 0
    return 0
