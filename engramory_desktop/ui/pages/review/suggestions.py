"""The end of the Review page: suggestions for tidying. They are worked out in the background, and only while shown."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QPushButton, QWidget
from shiboken6 import isValid

from engramory_desktop.messages import UserError
from engramory_desktop.service.daemon.running import Snapshot
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.dialogs.note_editor import edit_note
from engramory_desktop.ui.diffs.marked_text import ChangedWords
from engramory_desktop.ui.fetcher import Fetcher
from engramory_desktop.ui.texts import one_line, store_name, tr, translated
from engramory_desktop.ui.user_actions.store_actions import Receipt
from engramory_desktop.ui.widgets.basics import STRETCH, ElidedLabel, button, clear, column, frame, label, row

if TYPE_CHECKING:
    from engramory_desktop.service.suggestions.acting import Step
    from engramory_desktop.upkeep.suggestions.model import Suggestion

_HEAD_START_MS = 300  # The cards above are drawn first, because looking for suggestions would slow them down.
_AT_FIRST, _MORE = 5, 20


class SuggestionsSection(QWidget):
    """Lists the suggestions, each with its action.

    Unlike the other sections it stays visible while empty, because being shown is what makes it look.
    """

    counted = Signal(int)

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._actions = actions
        self._snapshot: Snapshot | None = None
        self._asked_for: object = None
        self._most = _AT_FIRST
        self._is_acting = False
        self._fetcher: Fetcher[list[Suggestion]] = Fetcher(self, actions, self._show_found)
        self._head_start = QTimer(self, singleShot=True, interval=_HEAD_START_MS)
        self._head_start.timeout.connect(self._look_if_changed)
        self.found: list[Suggestion] = []
        self._cards, self._problem = column(spacing=0), label(role="muted", wrap=True)
        self._problem.hide()
        self._heading, self._list = label(tr("Suggestions"), "heading"), frame("card", self._cards)
        self._more = button("", self._show_more, role="flat")
        self.setLayout(column(self._heading, self._problem, self._list, row(self._more, STRETCH)))
        self._draw()
        actions.names_only.changed.connect(self._draw)
        self.destroyed.connect(lambda: actions.service.release_suggestions())

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._look_if_changed()

    def _look_if_changed(self) -> None:
        if (snapshot := self._snapshot) is None or self._head_start.isActive():
            return
        connected = [host.name for host in snapshot.agents.connected]
        wanted = snapshot.stores, snapshot.projects, snapshot.settings, connected
        if self.isVisible() and snapshot.complete and wanted != self._asked_for:
            self._asked_for = wanted
            self._look()

    def showEvent(self, event: QShowEvent) -> None:
        self._asked_for = None  # A repository may have lost a file, which no snapshot tells.
        self._head_start.start()

    def _look(self) -> None:
        if (snapshot := self._snapshot) and not self._is_acting:
            service = self._actions.service
            self._fetcher.fetch(lambda: service.suggestions.find(snapshot.stores, snapshot.projects))

    def _show_found(self, found: "list[Suggestion] | UserError") -> None:
        self._problem.setVisible(isinstance(found, UserError))
        if isinstance(found, UserError):
            self._problem.setText(f"{tr('Suggestions')}: {translated(found.message)}")
        elif found != self.found:
            self.found = found
            self.counted.emit(len(found))
            self._draw()

    def _show_more(self) -> None:
        self._most += _MORE
        self._draw()

    def _draw(self) -> None:
        clear(self._cards)
        for position, suggestion in enumerate(self.found[: self._most]):
            if position:
                self._cards.addWidget(frame("rule"))
            self._cards.addWidget(self._card(suggestion))
        left = len(self.found) - self._most
        self._more.setText(tr("Show more ({count})", count=left))
        self._more.setAccessibleName(self._more.text())
        self._more.setVisible(left > 0)
        self._list.setVisible(bool(self.found))
        self._heading.setVisible(bool(self.found))

    def _card(self, suggestion: "Suggestion") -> QFrame:
        is_discreet, text = self._actions.names_only.is_on, translated(suggestion.message)
        if is_discreet and suggestion.paths:
            text = tr("“{name}” names a file that the repository no longer has.", name=suggestion.notes[0].note.name)
        details = column(label(one_line(text), "strong", wrap=True), spacing=5, margins=(16, 12, 12, 10))
        for before, after in () if is_discreet else _excerpts(suggestion):
            details.addWidget(ChangedWords(before, after, most_lines=2))
        stores = ", ".join(dict.fromkeys(store_name(one.place) for one in suggestion.notes))
        dismiss = button(tr("Dismiss"), partial(self._dismiss, suggestion), role="flat")
        bottom = row(*self._buttons(suggestion), dismiss)
        bottom.insertWidget(0, ElidedLabel(stores, "muted"), 1, Qt.AlignmentFlag.AlignVCenter)
        details.addLayout(bottom)
        card = frame("", details)
        card.setAccessibleName(text)
        return card

    def _buttons(self, suggestion: "Suggestion") -> list[QPushButton]:
        act, first = partial(self._carry_out, suggestion, 0), suggestion.notes[0]
        if suggestion.code == "outdated-pointer":
            return [button(tr("Update the line"), act)]
        if suggestion.code == "missing-path":
            edit = partial(edit_note, self._actions, first.place, first.note.file)
            return [button(tr("Edit"), edit), button(tr("Archive"), act)]
        compare = button(tr("Compare…"), partial(self._compare, suggestion))
        return [compare] if suggestion.code == "similar" else [button(tr("Keep one, in Global"), act), compare]

    def _compare(self, suggestion: "Suggestion") -> None:
        from engramory_desktop.ui.dialogs.side_by_side import MOST_SIDES, SideBySideDialog

        def show(texts: list[str]) -> None:
            dialog = SideBySideDialog(suggestion, texts)
            dialog.picked.connect(partial(self._carry_out, suggestion))
            dialog.kept_all.connect(partial(self._dismiss, suggestion))
            self.destroyed.connect(dialog.close)
            self._actions.show(dialog)

        read = self._actions.service.suggestions.text_of
        self._actions.in_background(lambda: [*map(read, suggestion.notes[:MOST_SIDES])], tr("Not opened"), show)

    def _carry_out(self, suggestion: "Suggestion", kept: int) -> None:
        service, place = self._actions.service, suggestion.notes[kept].place

        def work() -> Receipt:
            steps = service.suggestions.carry_out(suggestion, kept)
            undo = partial(self._run, partial(take_back, steps)) if steps else None
            return receipt(_outcome(suggestion, kept), steps)._replace(undo=undo)

        def take_back(steps: "list[Step]") -> Receipt:
            service.suggestions.undo(steps)
            return receipt(tr("The change was undone."), steps)

        def receipt(text: str, steps: "list[Step]") -> Receipt:
            remarks = (remark for step in steps for remark in service.history.take_remarks(step.place))
            return Receipt(place, "\n".join([text, *map(translated, remarks)]), None)

        self._run(work)

    def _dismiss(self, suggestion: "Suggestion") -> None:
        service, place = self._actions.service, suggestion.notes[0].place

        def work() -> Receipt:
            service.suggestions.set_dismissed(suggestion)
            return Receipt(place, tr("That suggestion will not come again."), None, undo=partial(self._run, take_back))

        def take_back() -> None:
            service.suggestions.set_dismissed(suggestion, False)

        self._run(work)

    def _run(self, work: Callable[[], Receipt | None]) -> None:
        """Do one thing at a time in the background, show its receipt, and look again."""

        def finish(result: Receipt | UserError | None) -> None:
            self._is_acting = False
            self._actions.changed.emit()
            if isinstance(result, UserError):
                self._actions.report(tr("Not changed"), result)
            elif result:
                self._actions.done.emit(result)
            if isValid(self):
                self._look()

        if not self._is_acting:
            self._is_acting = True
            self._actions.attempt(work, finish)


def _excerpts(suggestion: "Suggestion") -> list[tuple[str, str]]:
    """Return what a card quotes: each passage as it is and as it would be, or only the latter if it stays."""
    if suggestion.code == "outdated-pointer":
        return [(suggestion.quotes[0], suggestion.quotes[1])]
    return [("", f"“{quote}”") for quote in suggestion.quotes]


def _outcome(suggestion: "Suggestion", kept: int) -> str:
    name = one_line(suggestion.notes[kept].note.name)
    if suggestion.code == "repeated":
        return tr("“{name}” is now in Global. The projects' copies are in their archives.", name=name)
    if suggestion.code == "similar":
        other = one_line(suggestion.notes[1 - kept].note.name)
        return tr("“{name}” was kept, and “{other}” is in the archive.", name=name, other=other)
    if suggestion.code == "outdated-pointer":
        return tr("The index line of “{name}” was updated.", name=name)
    return tr("“{name}” is now in the archive.", name=name)
