"""The card of one fact that agents changed: its name, project, agent and time, and the words that differ."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QPushButton

from engramory_desktop.files.matching import differences
from engramory_desktop.hosts.registry import TITLES
from engramory_desktop.service.stores.note_editing import can_edit
from engramory_desktop.store.edits import FileEdit
from engramory_desktop.store.model import Place
from engramory_desktop.ui import theme
from engramory_desktop.ui.diffs.diff_view import DiffView
from engramory_desktop.ui.diffs.marked_text import ChangedWords
from engramory_desktop.ui.texts import clock_time, one_line, store_name, tooltip, tr
from engramory_desktop.ui.widgets.basics import STRETCH, ElidedLabel, button, column, frame, icon_button, label, row
from engramory_desktop.upkeep.history.diffs import diff_of
from engramory_desktop.upkeep.review.facts import ChangedFact
from engramory_desktop.upkeep.review.wording import Wording

_LONG_TEXT, _FEW_LINES = 2_000, 3  # Characters and lines. Of a longer note, the card shows only the lines that changed.
_WHOLE_HEIGHT = 220


class NewFact(NamedTuple):
    place: Place
    fact: ChangedFact


class Card(QFrame):
    """Shows one fact. While it has the focus, K keeps, E edits and U undoes it, and Space shows the whole change."""

    keep_wanted = Signal()
    edit_wanted = Signal()
    undo_wanted = Signal()
    step_wanted = Signal(int)  # How many cards further down the focus should go.

    def __init__(self, new: NewFact, wording: Wording, names_only: bool) -> None:
        super().__init__()
        self.new, self.wording = new, wording
        self.setObjectName("card")
        self.setAccessibleDescription(tr("K keeps · E edits · U undoes"))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.description = ChangedWords(*_changed_part(*wording.description), most_lines=2)
        self.body = ChangedWords(*_changed_part(*wording.body), most_lines=4)
        self.index_words = ChangedWords(*wording.index_line, most_lines=2)
        self.whole: DiffView | None = None
        self._origin = ElidedLabel(role="muted")
        self._unfold = icon_button(tr("Show the whole change"), "folded", self.toggle_whole)
        self._unfold.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._keep = _key_button(tr("Keep"), "K", self.keep_wanted.emit)
        self._edit = _key_button(tr("Edit"), "E", self.edit_wanted.emit)
        self._undo = _key_button(tr("Undo"), "U", self.undo_wanted.emit)
        self._edit.setEnabled(new.fact.kind != "removed" and can_edit(new.place))
        self._undo.setEnabled(new.place.own_format is None or new.place.own_format.is_known)

        in_index = row(spacing=10)
        in_index.addWidget(label(tr("In the index"), "muted"), 0, Qt.AlignmentFlag.AlignTop)
        in_index.addWidget(self.index_words, 1)
        index_part = frame("", in_index)
        self._texts = column(self.description, self.body, index_part, spacing=4)
        self._text_part = frame("", self._texts)
        kind = label(_kind_name(new.fact), "good" if new.fact.kind == "added" else "chip")
        name = wording.name if new.fact.has_note else tr("Text in {file}", file=wording.name)
        title = row(ElidedLabel(one_line(name), "strong"), kind, self._unfold, STRETCH)
        top = row(self._keep, self._edit, self._undo, spacing=6)
        top.insertLayout(0, column(title, self._origin, spacing=1), 1)
        self.setLayout(column(top, self._text_part, margins=(16, 10, 12, 12)))
        self.description.setVisible(any(wording.description))
        # A body that did not change is only worth its room if nothing else says what the note is about.
        self.body.setVisible(wording.body[0] != wording.body[1] or (any(wording.body) and not any(wording.description)))
        index_part.setVisible(any(wording.index_line))
        self.show_names_only(names_only)
        self.show_time()

    def show_names_only(self, is_on: bool) -> None:
        self._text_part.setVisible(not is_on)
        self._unfold.setVisible(not is_on)

    def show_time(self) -> None:
        """Write the line under the name again, since "today" does not stay true."""
        place, fact = self.new
        agents = ", ".join(one_line(TITLES.get(host, host)) for host in fact.hosts)
        agents = agents or (place.own_format.agent if place.own_format else tr("An agent or an editor"))
        self._origin.setText(" · ".join((store_name(place), agents, clock_time(fact.latest.time))))
        self._origin.setToolTip(tooltip(place.path_of(fact.file)))
        self.setAccessibleName(f"{_kind_name(fact)}: {one_line(self.wording.name)}. {self._origin.text()}")

    def toggle_whole(self) -> None:
        """Show or hide every line that changed, which the few lines of the card may not hold."""
        if self._text_part.isHidden():
            return
        if self.whole is None:
            edits = [
                FileEdit("", old.encode(errors="replace"), new.encode(errors="replace"))
                for old, new in self.wording.texts
            ]
            self.whole = DiffView(tr("The change"))
            if diff := diff_of(edits):
                self.whole.show_diff(diff, names_files=False)
            else:  # The note only moved.
                self.whole.show_message(self.wording.body[1])
            self.whole.setFixedHeight(_WHOLE_HEIGHT)
            self.whole.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
            self.whole.hide()
            self._texts.addWidget(self.whole)
        self.whole.setVisible(self.whole.isHidden())
        self._unfold.setIcon(theme.icon("folded" if self.whole.isHidden() else "unfolded"))
        self.step_wanted.emit(0)  # Scrolls to what has just appeared.

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.toggle_whole()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys = Qt.Key
        buttons: dict[int, QPushButton] = {keys.Key_K: self._keep, keys.Key_E: self._edit, keys.Key_U: self._undo}
        if event.modifiers() & ~(Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.KeypadModifier):
            super().keyPressEvent(event)
        elif event.key() in buttons:
            if not event.isAutoRepeat():  # A key that is held down would go on to cards that nobody has read.
                buttons[event.key()].click()
        elif event.key() in (keys.Key_Up, keys.Key_Down):
            self.step_wanted.emit(1 if event.key() == keys.Key_Down else -1)
        elif event.key() in (keys.Key_Space, keys.Key_Return, keys.Key_Enter):
            self.toggle_whole()
        else:
            super().keyPressEvent(event)


def _key_button(text: str, key: str, act: Callable[[], object]) -> QPushButton:
    made = button(text, act)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # The card takes the keys.
    made.setToolTip(f"{text} ({key})")
    return made


def _kind_name(fact: ChangedFact) -> str:
    return {
        "added": tr("Added"),
        "changed": tr("Changed"),
        "removed": tr("Removed"),
        "moved": tr("Archived") if fact.file.startswith("archive/") else tr("Moved"),
        "listed": tr("Put in the index"),
        "unlisted": tr("Taken out of the index"),
    }[fact.kind]


def _changed_part(before: str, after: str) -> tuple[str, str]:
    old, new = before.splitlines(), after.splitlines()
    if before == after or (len(before) + len(after) <= _LONG_TEXT and max(len(old), len(new)) <= _FEW_LINES):
        return before[:_LONG_TEXT], after[:_LONG_TEXT]
    gaps = differences(old, new)
    removed = " … ".join(" ".join(old[gap.old_start : gap.old_end]) for gap in gaps)
    added = " … ".join(" ".join(new[gap.new_start : gap.new_end]) for gap in gaps)
    is_inside = bool(removed) != bool(added) or old[:1] == new[:1]  # An added line is only marked beside other text.
    return (f"… {removed}", f"… {added}") if before and after and is_inside else (removed, added)
