"""The status bar, and the list of recent denials that it opens."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFrame, QScrollArea, QStatusBar, QWidget

from engramory_desktop.files.paths import shorten
from engramory_desktop.service.daemon import Denial, Snapshot
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.widgets import STRETCH, ElidedLabel, button, clear, column, frame, label, row
from engramory_desktop.ui.words import clock_time, one_line, tooltip, tr


class StatusBar(QStatusBar):
    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._running, self._stopped = label("●", "ok"), label("●", "over")
        self.summary = label(role="muted")
        self.denials = Denials(actions, self)
        self.last_denial = button("", self.denials.show, role="flat")
        self.summary.setToolTip(tooltip(shorten(actions.service.folders.socket)))
        parts = row(self._running, self._stopped, self.summary, STRETCH, self.last_denial, margins=(12, 0, 6, 0))
        content = frame("", parts)
        content.setMinimumHeight(self.last_denial.sizeHint().height() + 4)
        self.addWidget(content, 1)
        self.setSizeGripEnabled(False)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        running, count = snapshot.guard_problem is None, len(snapshot.stores)
        self._running.setVisible(running)
        self._stopped.setVisible(not running)
        parts = [
            tr("Guard running") if running else tr("Guard not running"),
            tr("1 store watched") if count == 1 else tr("{count} stores watched", count=count),
        ]
        if snapshot.settings.social:
            parts.append(tr("Social mode: no conversation is given your memory"))
        self.summary.setText("  ·  ".join(parts))
        self.last_denial.setVisible(bool(snapshot.denials))
        if snapshot.denials:
            self.last_denial.setText(tr("Last denial {time}", time=clock_time(snapshot.denials[0].time)))
            self.last_denial.setAccessibleName(self.last_denial.text())
        self.denials.show_snapshot(snapshot)


class Denials(QDialog):
    def __init__(self, actions: Actions, parent: QWidget) -> None:
        super().__init__(parent)
        self._actions = actions
        self._shown: object = None
        self._cards = column()
        area = QScrollArea(widgetResizable=True)
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        area.setWidget(frame("page", column(self._cards, STRETCH)))
        close = button(tr("Close"), self.close)
        close.setDefault(True)
        self.setWindowTitle(tr("Recent denials"))
        self.setLayout(column(area, row(STRETCH, close), spacing=12, margins=(16, 16, 16, 14)))
        self.resize(620, 380)
        close.setFocus()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        wanted = snapshot.denials, snapshot.settings.unguarded
        if wanted != self._shown:
            self._shown = wanted
            clear(self._cards)
            for denial in snapshot.denials:
                self._cards.addWidget(self._card(denial, denial.path in snapshot.settings.unguarded))

    def _card(self, denial: Denial, exempt: bool) -> QFrame:
        heading = ElidedLabel(f"{clock_time(denial.time)}  ·  {one_line(denial.host)}", "strong")
        text = column(heading, label(denial.summary, wrap=True), spacing=3)
        layout = row(spacing=16, margins=(14, 10, 12, 10))
        layout.addLayout(text, 1)
        if denial.path:
            text.addWidget(ElidedLabel(shorten(denial.path), "muted"))
            if exempt:
                layout.addWidget(label(tr("No longer guarded"), "muted"))
            elif denial.exemptible:
                exempt_it = partial(self._actions.set_member, "unguarded", denial.path, True)
                layout.addWidget(button(tr("Not a memory index"), exempt_it))
        return frame("card", layout)
