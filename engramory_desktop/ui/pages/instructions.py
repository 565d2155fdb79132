"""The Instructions page: the files such as `CLAUDE.md` that agents load, one project at a time, with their history."""

from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QComboBox, QSplitter, QWidget

from engramory_desktop.files.paths import shorten
from engramory_desktop.service.daemon.running import Snapshot
from engramory_desktop.service.history.losses import describe
from engramory_desktop.settings.folders import absolute
from engramory_desktop.store.model import Note, Store
from engramory_desktop.store.other_formats.instructions import MISSING
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.pages.store.history_tab import HistoryTab
from engramory_desktop.ui.pages.store.preview import Preview
from engramory_desktop.ui.texts import clock_time, one_line, tr, translated
from engramory_desktop.ui.user_actions import project_actions, store_actions
from engramory_desktop.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    banner,
    button,
    clear,
    column,
    frame,
    icon_button,
    label,
    row,
)
from engramory_desktop.ui.widgets.inputs import Choice
from engramory_desktop.ui.widgets.tabs import Tabs
from engramory_desktop.ui.widgets.two_line_list import TwoLineList, TwoLineRow

_FILES_TAB, _HISTORY_TAB = range(2)
_NAME_LENGTH = 24


class InstructionsPage(QWidget):
    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._actions = actions
        self._snapshot: Snapshot | None = None
        self._scan: Store | None = None
        self._chosen: str | None = None  # The real path of the place that is shown.
        self._receipt: store_actions.Receipt | None = None
        self._announced: object = None
        self.folders, self._path = Choice(), ElidedLabel(role="muted")
        self.folders.setAccessibleName(tr("Project"))
        self.folders.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.folders.setMinimumContentsLength(_NAME_LENGTH)
        self.files, self.preview, self.history = TwoLineList(tr("Files")), Preview(actions), HistoryTab(actions)
        self.reason = label(role="muted", wrap=True)
        self.reason.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._reason_card = frame("card", column(self.reason, margins=(18, 10, 18, 10)))
        split = QSplitter(childrenCollapsible=False, handleWidth=12)
        split.addWidget(frame("card", row(self.files, margins=(6, 6, 4, 6))))
        split.addWidget(frame("", column(self.preview, self._reason_card)))
        split.setSizes([2_000, 3_000])
        self._tabs = Tabs({tr("Files"): split, tr("History"): self.history}, [self.files, self.history.list])
        self.tabs, self._banners = self._tabs.buttons, column()
        chooser = row(self.folders, spacing=12)
        chooser.addWidget(self._path, 1)
        body = column(chooser, self._banners, spacing=12)
        body.addWidget(self._tabs, 1)
        self._body = frame("", body)
        self._nothing = label(tr("No instruction file was found in your projects."), "muted", wrap=True)
        self._nothing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        about = tr("Files such as CLAUDE.md and AGENTS.md. The app keeps their history, and writes them only to undo.")
        self.agents_view = button(tr("What agents see here"), self._show_agents_view, "eye")
        title = row(label(tr("Instructions"), "title"), STRETCH, self.agents_view)
        heading = column(title, label(about, "muted", wrap=True), spacing=3)
        layout = column(heading, spacing=12, margins=(22, 18, 22, 18))
        layout.addWidget(self._body, 1)
        layout.addWidget(self._nothing, 1)
        self.setLayout(layout)

        self.folders.activated.connect(lambda: self.choose(self.folders.currentData()))
        self.files.chosen.connect(self._show_file)
        self.files.activated.connect(self._open)
        self.preview.closed.connect(self.files.clearSelection)
        actions.done.connect(self._show_receipt)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._snapshot, scans = snapshot, snapshot.instructions
        self._body.setVisible(bool(scans))
        self._nothing.setVisible(not scans)
        with_losses = [scan for scan in scans if snapshot.history.of(scan.place).losses]
        chosen = [scan for scan in scans if scan.place.real == self._chosen]
        before, self._scan = self._scan, next(iter(chosen or with_losses or scans), None)
        if self._scan is None:
            return
        place = self._scan.place
        self._chosen = place.real
        self.folders.offer([(_folder_name(scan, scan in with_losses), scan.place.real) for scan in scans], place.real)
        self._path.setText(shorten(place.path) if place.name else "")
        if before != self._scan:
            self.files.show_entries([_entry(self._scan, note) for note in self._scan.notes])
            self._show_file()
        unseen = snapshot.history.of(place).unseen
        self._tabs.set_count(_FILES_TAB, str(len(self._scan.notes)))
        self._tabs.set_count(_HISTORY_TAB, tr("{count} new", count=unseen) if unseen else "")
        self.history.follow(place, snapshot.settings.history_enabled)
        self._show_banners()

    def choose(self, real: str, file: str | None = None) -> None:
        """Show the instruction files with this real path, and select one of them."""
        self._chosen = real
        if self._snapshot:
            self.show_snapshot(self._snapshot)
        files = [note.file for note in self._scan.notes] if self._scan else []
        if file in files:
            self._tabs.show_tab(_FILES_TAB)
            self.files.select_row(files.index(file))

    def hideEvent(self, event: QEvent) -> None:
        self.files.clearSelection()  # The screen may be shared by the time the page is shown again.

    def _selected(self) -> Note | None:
        at = self.files.selected_row()
        return None if at is None or self._scan is None else self._scan.notes[at]

    def _show_file(self) -> None:
        """Show the selected file's text, or the reason why the app does not read it."""
        note = self._selected()
        is_readable = note is not None and note.problem is None
        self.preview.setVisible(is_readable)
        self._reason_card.setVisible(not is_readable)
        if self._scan and is_readable:
            self.preview.show_note(self._scan, note)
            return
        self.preview.forget()
        self.reason.setText(translated(note.problem) if note and note.problem else tr("Select a file to read it here."))

    def _show_agents_view(self) -> None:
        """Open it for the folder that is shown. The files for all projects have none, so the home folder stands in."""
        folder = self._scan.place.path if self._scan and self._scan.place.name else absolute("~")
        project_actions.show_what_agents_see(self._actions, folder, self._snapshot.projects if self._snapshot else ())

    def _open(self) -> None:
        if self._scan and (note := self._selected()):
            self._actions.open_file(self._scan, note.file)

    def _show_receipt(self, receipt: store_actions.Receipt | None) -> None:
        self._receipt = receipt
        self._show_banners()

    def _show_banners(self) -> None:
        if self._scan is None or self._snapshot is None:
            return
        actions, place = self._actions, self._scan.place
        losses = self._snapshot.history.of(place).losses
        receipt = self._receipt if self._receipt and self._receipt.place.real == place.real else None
        if (place, losses, receipt) == self._announced:
            return
        self._announced = place, losses, receipt
        clear(self._banners)
        for loss in losses[-1:]:  # Losses may overlap, so only the newest can be undone.
            look = button(tr("Show"), partial(self._tabs.show_tab, _HISTORY_TAB))
            undo = button(tr("Undo"), partial(store_actions.undo_loss, actions, place, loss), role="primary")
            dismiss = icon_button(tr("Dismiss"), "close", partial(store_actions.dismiss_loss, actions, loss))
            text = f"{translated(describe(loss, place))} ({clock_time(loss.time)})"
            self._banners.addWidget(banner(text, "over", look, undo, dismiss))
        if receipt:
            buttons = [icon_button(tr("Close"), "close", partial(self._show_receipt, None))]
            if receipt.change:
                buttons.insert(0, button(tr("Undo"), partial(store_actions.revert, actions, place, receipt.change)))
            self._banners.addWidget(banner(receipt.text, "accent", *buttons))


def _folder_name(scan: Store, has_loss: bool) -> str:
    name = one_line(scan.place.name) or tr("For all projects")
    return tr("{name} · text was lost", name=name) if has_loss else name


def _entry(scan: Store, note: Note) -> TwoLineRow:
    folder, _, name = note.file.rpartition("/")
    if note.problem is None:
        mark, tone = "", ""
    elif note.problem == MISSING:
        mark, tone = tr("missing"), "over"
    else:
        mark, tone = tr("no history"), "warn"
    detail = " · ".join(filter(None, (folder, clock_time(note.modified) if note.modified else "")))
    detail = translated(note.problem) if note.problem else detail
    return TwoLineRow(scan.place.path_of(note.file), name, detail, mark, tone)
