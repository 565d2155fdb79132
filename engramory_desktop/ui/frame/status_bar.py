"""The status bar: whether agents are guarded, how many stores and agents there are, and the last denied write."""

from PySide6.QtWidgets import QStatusBar

from engramory_desktop.files.paths import shorten
from engramory_desktop.service.daemon.running import Snapshot
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.sync.wording import last_success
from engramory_desktop.ui.texts import clock_time, tooltip, tr
from engramory_desktop.ui.widgets.basics import STRETCH, ElidedLabel, button, frame, label, row


class StatusBar(QStatusBar):
    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self.lights = {tone: label("●", tone) for tone in ("ok", "warn", "over", "muted")}
        self.summary = ElidedLabel(role="muted")
        self.last_denial = button("", actions.agents_wanted.emit, role="flat")
        self.summary.setToolTip(tooltip(shorten(actions.service.folders.socket)))
        parts = row(*self.lights.values(), self.summary, STRETCH, self.last_denial, margins=(12, 0, 6, 0))
        content = frame("", parts)
        content.setMinimumHeight(self.last_denial.sizeHint().height() + 4)
        self.addWidget(content, 1)
        self.setSizeGripEnabled(False)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        tone, state = _guard_state(snapshot)
        for name, light in self.lights.items():
            light.setVisible(name == tone)
        parts = [state] if state else []
        parts.append(tr("{count:# store|# stores} watched", count=len(snapshot.stores)))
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
        if snapshot.sync:
            parts.append(last_success(snapshot.sync.status))
        self.summary.setText("  ·  ".join(parts))
        self.last_denial.setVisible(bool(snapshot.agents.denials))
        if snapshot.agents.denials:
            self.last_denial.setText(tr("Last denial {time}", time=clock_time(snapshot.agents.denials[0].time)))
            self.last_denial.setAccessibleName(self.last_denial.text())


def _guard_state(snapshot: Snapshot) -> tuple[str, str]:
    """Return the light's colour and its words. It is green only if agents are connected, and all of them fully."""
    connected = snapshot.agents.connected
    if snapshot.guard_problem:
        return "over", tr("Guard not running")
    if not connected:
        return "muted", tr("No agent is guarded") if snapshot.agents.hosts else ""
    if unfinished := [host.title for host in connected if host.todo]:
        return "warn", tr("Setup is unfinished for {agents}", agents=", ".join(unfinished))
    return "ok", tr("Guard running")
