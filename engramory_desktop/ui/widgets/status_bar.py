"""The status bar: whether the guard runs, how many stores and agents there are, and the last denied write."""

from PySide6.QtWidgets import QStatusBar

from engramory_desktop.files.paths import shorten
from engramory_desktop.service.daemon.running import Snapshot
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.texts import clock_time, tooltip, tr
from engramory_desktop.ui.widgets.basics import STRETCH, ElidedLabel, button, frame, label, row


class StatusBar(QStatusBar):
    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._running, self._stopped = label("●", "ok"), label("●", "over")
        self.summary = ElidedLabel(role="muted")
        self.last_denial = button("", actions.agents_wanted.emit, role="flat")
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
            tr("{count:# store|# stores} watched", count=count),
        ]
        if agents := len(snapshot.agents.connected):
            parts.append(tr("{count:# agent|# agents} connected", count=agents))
        if count := snapshot.agents.audience.closed_with_memory:
            parts.append(
                tr(
                    "Social mode: {count:# closed conversation still holds|# closed conversations still hold} memory",
                    count=count,
                )
            )
        elif snapshot.settings.is_social_anywhere:
            parts.append(tr("Social mode: guests get no memory"))
        self.summary.setText("  ·  ".join(parts))
        self.last_denial.setVisible(bool(snapshot.agents.denials))
        if snapshot.agents.denials:
            self.last_denial.setText(tr("Last denial {time}", time=clock_time(snapshot.agents.denials[0].time)))
            self.last_denial.setAccessibleName(self.last_denial.text())
