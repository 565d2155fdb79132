"""The History tab: a store's changes, newest first. A change's text is shown only after the user picks it."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QMenu, QSplitter, QWidget

from engramory_desktop.db.history import Change, Version
from engramory_desktop.hosts.registry import TITLES
from engramory_desktop.messages import UserError
from engramory_desktop.store.model import INSTRUCTIONS, Place
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.dialogs.forget import offer_forgetting
from engramory_desktop.ui.diffs.diff_view import DiffView
from engramory_desktop.ui.fetcher import Fetcher
from engramory_desktop.ui.texts import clock_time, menu_text, one_line, restore_warning, tr, translated
from engramory_desktop.ui.user_actions import store_actions
from engramory_desktop.ui.widgets.basics import STRETCH, banner, button, column, frame, label, row
from engramory_desktop.ui.widgets.two_line_list import TwoLineList, TwoLineRow
from engramory_desktop.upkeep.history.diffs import diff_of
from engramory_desktop.upkeep.history.subjects import Subject, subject_of

_PAGE = 100


class _Timeline(NamedTuple):
    place: Place
    changes: list[Change]
    seen: int  # The id of the newest change that the user had seen, or -1 while that is not known yet.
    subjects: dict[Change, Subject]


class HistoryTab(QWidget):
    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._actions = actions
        self._place: Place | None = None
        self._changes: list[Change] = []
        self._subjects: dict[Change, Subject] = {}
        self._shown: Change | None = None
        self._limit = _PAGE
        # The newest change seen before the tab was opened. It is kept, so that the "new" marks stay while it is open.
        self._seen: int | None = None
        self._timeline = Fetcher[_Timeline](self, actions, self._show_timeline)
        self._diffs = Fetcher[tuple[Version, str]](self, actions, self._show_diff)
        self.list, self.files, self.diff = TwoLineList(tr("Changes")), QComboBox(), DiffView(tr("The change"))
        self.files.setAccessibleName(tr("File"))
        self.files.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        switch_on = button(tr("Switch it on"), lambda: actions.save({"history.enabled": True}))
        self._off = banner(tr("History is switched off, so nothing new is recorded."), "warn", switch_on)
        self._nothing = label(role="muted", wrap=True)
        self._nothing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._build_menu)
        more = button(tr("Restore…"))
        more.setMenu(self.menu)
        self._undo = button(tr("Undo this change"), self._revert)
        self._risk = label(role="warn", wrap=True)
        self._detail = frame("", column(self.files, self.diff, self._risk, row(STRETCH, more, self._undo)))
        split = QSplitter(childrenCollapsible=False, handleWidth=12)
        split.addWidget(frame("card", row(self.list, margins=(6, 6, 4, 6))))
        split.addWidget(frame("card", column(self._nothing, self._detail, margins=(10, 10, 10, 10))))
        split.setSizes([2_000, 3_000])
        layout = column(self._off)
        layout.addWidget(split, 1)
        self.setLayout(layout)
        self.list.chosen.connect(self._show_change)
        self.list.verticalScrollBar().valueChanged.connect(self._load_earlier)
        self.files.currentIndexChanged.connect(self._fetch_diff)

    def follow(self, place: Place, is_on: bool) -> None:
        self._off.setVisible(not is_on)
        self._risk.setText(restore_warning(place))
        self._risk.setVisible(bool(self._risk.text()))
        if place != self._place:
            self._place, self._limit, self._seen = place, _PAGE, None
            self._show_timeline(_Timeline(place, [], -1, {}))
        self._load()

    def showEvent(self, event: object) -> None:
        self._load()

    def hideEvent(self, event: object) -> None:
        self._seen = None
        self.list.clearSelection()

    def _load(self) -> None:
        history, limit, known = self._actions.service.history, self._limit, self._subjects

        def read(place: Place) -> _Timeline:
            changes, seen = history.changes(place, limit=limit), history.last_seen(place)
            if changes and changes[0].id > seen:
                history.mark_seen(changes[0])
                self._actions.changed.emit()
            subjects = {one: known.get(one) or subject_of(one, place.index_name, history.edit_of) for one in changes}
            return _Timeline(place, changes, seen, subjects)

        if self._place and self.isVisible():
            self._timeline.fetch(partial(read, self._place))

    def _load_earlier(self, position: int) -> None:
        if position == self.list.verticalScrollBar().maximum() and len(self._changes) == self._limit:
            self._limit *= 2
            self._load()

    def _show_timeline(self, timeline: _Timeline | UserError) -> None:
        if isinstance(timeline, UserError):
            self._nothing.setText(translated(timeline.message))
        elif timeline.place == self._place:
            if self._seen is None and timeline.seen >= 0:
                self._seen = timeline.seen
            self._changes, self._subjects = timeline.changes, timeline.subjects
            self.list.show_entries(
                [_entry(change, self._subjects[change], self._seen or 0, timeline.place) for change in self._changes]
            )
            self._nothing.setText(
                tr("Select a change to see it, or to undo it.") if self._changes else tr("Nothing is recorded yet.")
            )
            self._show_change()

    def _show_change(self) -> None:
        at = self.list.selected_row()
        change = None if at is None else self._changes[at]
        self._detail.setVisible(change is not None)
        self._nothing.setVisible(change is None)
        if change != self._shown:
            self._shown = change
            self.files.clear()
            self._undo.setEnabled(change is not None and change.cause != "first")
            self.files.addItems([_describe_version(version) for version in change.versions] if change else [])
            if change:
                self.files.setCurrentIndex(change.versions.index(self._subjects[change].version))

    def _version(self) -> Version | None:
        return self._shown.versions[self.files.currentIndex()] if self._shown and self.files.count() else None

    def _fetch_diff(self) -> None:
        self.diff.clear()
        if version := self._version():
            self._diffs.fetch(lambda: (version, diff_of([self._actions.service.history.edit_of(version)])))

    def _show_diff(self, result: tuple[Version, str] | UserError) -> None:
        if isinstance(result, UserError):
            self.diff.show_message(translated(result.message))
        elif result[0] == self._version():
            self.diff.show_diff(result[1], names_files=False)
            if not self.diff.rows:
                self.diff.show_message(
                    tr("No line differs. Only the line endings or a byte order mark may have changed.")
                )

    def _revert(self) -> None:
        if self._place and self._shown:
            store_actions.revert(self._actions, self._place, self._shown.id)

    def _build_menu(self) -> None:
        self.menu.clear()
        place, change, version = self._place, self._shown, self._version()
        if place and change and version:
            name = menu_text(version.file)
            if place.kind == INSTRUCTIONS:
                everything = tr("All of these files, as they were before this change")
            else:
                everything = tr("The whole store, as it was before this change")
            for text, file in (
                (tr("{file}, as it was before this change", file=name), version.file),
                (everything, None),
            ):
                action = self.menu.addAction(
                    text, partial(store_actions.restore, self._actions, place, change.id, file)
                )
                action.setEnabled(change.cause != "first")
            if version.file != place.index_name and not place.only_undo:
                self.menu.addSeparator()
                self.menu.addAction(
                    tr("Forget {file} for good…", file=name),
                    lambda: offer_forgetting(self._actions, place, version.file),
                )


def _describe_version(version: Version) -> str:
    file = one_line(version.file)
    return {
        "added": tr("Added {file}", file=file),
        "modified": tr("Changed {file}", file=file),
        "deleted": tr("Deleted {file}", file=file),
    }[version.kind]


def _entry(change: Change, subject: Subject, seen: int, place: Place) -> TwoLineRow:
    own_action = {
        "first": tr("First seen"),
        "restore": tr("Restored"),
        "undo": tr("Undone"),
        "compact": tr("Compacted"),
        "fix": tr("Fixed"),
        "move": tr("Moved"),
        "forget": tr("Forgotten"),
        "edit": tr("Edited by you"),
    }.get(change.cause or "")
    what = own_action or _what_happened(subject)
    if place.kind == INSTRUCTIONS:
        subject = subject._replace(name=one_line(subject.version.file))
    if place.kind == INSTRUCTIONS and change.cause == "first":
        title, what = what, tr("{count:# file|# files}", count=len(change.versions))
    elif change.cause in ("first", "compact") or not subject.name:
        title, what = what, tr("{count:# note|# notes}", count=subject.notes) if subject.notes else ""
    elif subject.notes > 1:
        title = tr("{name} and {count} more", name=subject.name, count=subject.notes - 1)
    else:
        title = subject.name
    parts = what, TITLES.get(change.host or "", change.host), clock_time(change.time)
    mark = tr("new") if change.id > seen and not own_action else ""
    return TwoLineRow(str(change.id), title, " · ".join(filter(None, parts)), mark, "accent")


def _what_happened(subject: Subject) -> str:
    if subject.was_moved:
        return tr("Moved")
    if subject.notes:
        return {"added": tr("Added"), "modified": tr("Changed"), "deleted": tr("Deleted")}[subject.version.kind]
    if subject.version.kind == "deleted":
        return tr("Index deleted")
    if subject.version.kind == "added":
        return tr("Index created")
    return tr("Index line changed") if subject.name else tr("Index edited")
