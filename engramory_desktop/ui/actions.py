"""What the user can do from the tray and the window. Work that touches a store's files runs off Qt's thread."""

import contextlib
import logging
import threading
from collections.abc import Callable, Mapping
from typing import TypeVar

from PySide6.QtCore import QLocale, QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QSystemTrayIcon

from engramory_desktop.desktop import autostart, menu, opener
from engramory_desktop.messages import UserError, cause, say
from engramory_desktop.service.connections.connecting import Agents
from engramory_desktop.service.facade import Service
from engramory_desktop.settings.folders import absolute
from engramory_desktop.store.model import Place, Store
from engramory_desktop.store.opening import checked_path
from engramory_desktop.ui.dialogs.message_boxes import error_box, question_box
from engramory_desktop.ui.dialogs.social import SocialDialog
from engramory_desktop.ui.names_only import NamesOnly
from engramory_desktop.ui.texts import tr

T = TypeVar("T")
log = logging.getLogger(__name__)
_SWEEP_MS = 60_000


class Actions(QObject):
    """The user's commands, and the signals through which the tray and the window learn of their results."""

    # The settings or the stores may have changed. It is also sent after a change that failed or was declined.
    changed = Signal()
    store_wanted = Signal(str)
    agents_wanted = Signal()
    diagnostics_copied = Signal()
    done = Signal(object)  # Carries a `Receipt`, after the user has changed a store.
    _finished = Signal(object)

    def __init__(self, service: Service) -> None:
        super().__init__()
        self.service = service
        self.autostart = autostart.for_this_system(service.environ)
        self.menu_entry = menu.for_this_system(service.environ)
        self.names_only = NamesOnly(service.folders.data)
        self._dialogs: list[QDialog] = []
        self._running_jobs = 0
        self._sweep = QTimer(self, singleShot=True)
        self._sweep.timeout.connect(self._delete_closed_dialogs)
        self._finished.connect(self._run_callback)

    def open_file(self, store: Store, file: str) -> None:
        self.in_background(lambda: opener.open_file(checked_path(store, file)), tr("Not opened"))

    def open_index(self, store: Store) -> None:
        self.open_file(store, store.place.index_name)

    def open_folder(self, store: Store) -> None:
        self.in_background(lambda: opener.reveal(checked_path(store, store.place.index_name)), tr("Not opened"))

    def open_settings_file(self) -> None:
        self.in_background(lambda: opener.open_file(self.service.settings_file.ensure()), tr("Not opened"))

    def save(self, values: Mapping[str, object]) -> None:
        """Write settings, given by their keys in the settings file."""
        self.write(lambda: self.service.settings_file.update(values))

    def set_member(self, key: str, path: str, present: bool) -> None:
        """Add a value to a setting that is a list, or remove it."""
        self.write(lambda: self.service.settings_file.set_member(key, path, present))

    def set_companion(self, on: bool) -> None:
        self._switch_mode({"companion": on}, leaves_social=not on)

    def set_audience(self, audience: str) -> None:
        self._switch_mode({"audience": audience}, leaves_social=audience != "social")

    def set_autostart(self, on: bool) -> None:
        def change() -> None:
            try:
                self.autostart.set_on(on)
            except OSError as error:
                raise UserError(say("Start at login was not changed: {cause}.", cause=cause(error))) from error

        self.write(change)

    def set_menu_entry(self, on: bool) -> None:
        def change() -> None:
            try:
                self.menu_entry.set_on(on)
            except OSError as error:
                raise UserError(say("The menu entry was not changed: {cause}.", cause=cause(error))) from error
            finally:
                self.changed.emit()

        self.in_background(change, tr("Not saved"))  # On Windows this waits for PowerShell.

    def copy_diagnostics(self) -> None:
        from engramory_desktop.service.diagnostics import diagnostics

        def copy(text: str) -> None:
            QApplication.clipboard().setText(text)
            self.diagnostics_copied.emit()

        more = {
            "Qt platform": QApplication.platformName(),
            "tray": QSystemTrayIcon.isSystemTrayAvailable(),
            "start at login": self.autostart.is_on(),
            "menu entry": self.menu_entry.is_on(),
        }
        self.in_background(lambda: diagnostics(self.service, more), tr("Not copied"), copy)

    def set_hidden(self, place: Place, hidden: bool) -> None:
        """Hide a store or show it again. It may have been hidden under either of its two paths."""
        for path in [place.path] if hidden else {place.path, place.real}:
            self.set_member("hiddenStores", path, hidden)

    def add_store(self, folder: str | None = None) -> None:
        if folder := folder or self.pick_folder(tr("Choose a folder that holds memory notes")):
            self.set_member("stores", folder, True)
            self.store_wanted.emit(folder)

    def add_project(self) -> None:
        if folder := self.pick_folder(tr("Choose a project")):
            self.set_member("projects", folder, True)

    def create_global_store(self) -> None:
        self._create(None)

    def create_project_store(self) -> None:
        if folder := self.pick_folder(tr("Choose a project")):
            self._create(folder)

    def choose_owner_hosts(self) -> None:
        """Ask which agents only the user types in, and save the answer."""

        def ask(agents: Agents) -> None:
            dialog = SocialDialog(agents, self.service.settings_file.current().owner_hosts)
            dialog.chosen.connect(lambda hosts: self.save({"ownerHosts": hosts}))
            self.show(dialog)

        self.in_background(self.service.connections.agents, tr("Not saved"), ask)

    def report(self, title: str, error: UserError) -> None:
        self.show(error_box(title, error))

    def show(self, dialog: QDialog) -> None:
        """Show a dialog and keep it alive. It has no parent, so it stays open if the window is rebuilt or closed."""
        self._dialogs.append(dialog)
        self._sweep.start(_SWEEP_MS)
        dialog.show()

    def _delete_closed_dialogs(self) -> None:
        """Free the dialogs once none is open and no job runs, as either might still use one.

        Python would never do it, because Qt holds the functions that a dialog's buttons call, and they hold the dialog.
        """
        if self._running_jobs or any(dialog.isVisible() for dialog in self._dialogs):
            self._sweep.start(_SWEEP_MS)
            return
        while self._dialogs:
            self._dialogs.pop().deleteLater()

    def _switch_mode(self, values: Mapping[str, object], leaves_social: bool) -> None:
        """Save a change of mode. Leaving social mode opens the memory to every conversation, so it asks first."""
        was_social = self.service.settings_file.current().social
        if not (leaves_social and was_social):
            self.save(values)  # Saved before any question, so that guests lose access at once.
            if self.service.settings_file.current().social and not was_social:
                self.choose_owner_hosts()
            return
        question = tr(
            "Leave social mode?\n\nEvery conversation gets your memory again, "
            "including those that other people reach through a chat bridge."
        )
        self.changed.emit()  # Puts the switch back to the mode in force while the question is open.
        self.show(question_box(question, tr("Leave social mode"), tr("Stay social"), lambda: self.save(values)))

    def _create(self, project: str | None) -> None:
        def created(place: Place) -> None:
            self.changed.emit()
            self.store_wanted.emit(place.path)

        system = QLocale.system().name()
        self.in_background(lambda: self.service.create_store(project, system)[0], tr("Not created"), created)

    def write(self, change: Callable[[], None]) -> None:
        """Make a quick change on Qt's thread, and show an error box if it fails."""
        try:
            change()
        except UserError as error:
            self.report(tr("Not saved"), error)
        self.changed.emit()

    def pick_folder(self, title: str) -> str | None:
        folder = QFileDialog.getExistingDirectory(QApplication.activeWindow(), title, absolute("~"))
        return absolute(folder) if folder else None

    def in_background(self, job: Callable[[], T], failure: str, then: Callable[[T], object] | None = None) -> None:
        """Run `job` on a thread, and pass its result to `then`. If it fails, show an error box titled `failure`."""

        def deliver(result: T | UserError) -> None:
            if isinstance(result, UserError):
                self.report(failure, result)
            elif then:
                then(result)

        self.attempt(job, deliver)

    def attempt(self, job: Callable[[], T], then: Callable[[T | UserError], None]) -> None:
        """Run `job` on a thread, and call `then` on Qt's thread with its result or its error."""

        def work() -> None:
            result: T | UserError
            try:
                result = job()
            except UserError as error:
                result = error
            except Exception as error:
                log.exception("An action failed")
                result = UserError(say("It failed: {cause}.", cause=cause(error)))
            with contextlib.suppress(RuntimeError):  # The app has quit meanwhile, and Qt has deleted this object.
                self._finished.emit(lambda: then(result))

        threading.Thread(target=work, name="action", daemon=True).start()
        self._running_jobs += 1

    def _run_callback(self, callback: Callable[[], None]) -> None:
        self._running_jobs -= 1
        callback()
