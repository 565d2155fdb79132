"""Shows what connecting or disconnecting would change in an agent's files, and asks for confirmation."""

from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QWidget

from engramory_desktop.files.paths import shorten
from engramory_desktop.service.connections import RULES, Agents, HostStatus, Plan
from engramory_desktop.ui.texts import tr, translated
from engramory_desktop.ui.widgets.basics import STRETCH, banner, button, column, frame, label, row
from engramory_desktop.ui.widgets.diff_view import DiffView


class Choices(NamedTuple):
    """The check boxes of the dialog, as the user left them."""

    reader: bool
    share_claude_memory: bool
    start_at_login: bool


class PlanDialog(QDialog):
    confirmed = Signal(object)

    def __init__(self, plan: Plan, host: HostStatus, agents: Agents, shares: bool, starts: bool) -> None:
        """`shares` is true if Claude Code's memory is already shared, and `starts` if start at login is already on."""
        super().__init__()
        is_new = plan.connects and plan.host != RULES and not host.connected
        self.reader = QCheckBox(tr("Connect it as a reader, which gets the memory but cannot change it"))
        self.reader.setChecked(host.reader)
        self.share = QCheckBox(tr("Also give it what Claude Code remembers of a project"))
        self.login = QCheckBox(tr("Start Engramory at login"))
        offered = []
        if is_new:
            offered.append(self.reader)
            if agents.could_share_with(plan.host) and not shares:
                offered.append(self.share)
            if not agents.connected and not starts:
                offered.append(self.login)
        title, verb = _title(plan, host)
        self.diff = DiffView(tr("The change"), plan.diff(), wrap=False)
        paths = ", ".join(map(shorten, plan.files))
        what = tr("This changes only what is shown, in {paths}.", paths=paths)
        if plan.linking.settings:
            what = tr(
                "These dsh profiles run the dsh-engramory plugin and will be linked: {profiles}. The app adopts "
                "their settings, and from then on copies its own switches and caps to them.",
                profiles=", ".join(plan.linking.settings["linkedProfiles"]),
            )
        parts: list[QWidget] = [banner(translated(problem), "warn") for problem in plan.linking.skipped]
        if is_new:
            tools = tr("It may then use Engramory's memory tools without asking. Nothing else is approved.")
            parts.append(label(tools, "muted", wrap=True))
        if is_new and (writers := agents.other_writers(plan.host)):
            warning = tr(
                "{agents} already {count:writes|write} to the memory. Two writers can overwrite each other's index "
                "lines, so consider making this one a reader.",
                agents=", ".join(writers),
                count=len(writers),
            )
            parts.append(banner(warning, "warn"))
        go = button(verb, self.accept, role="primary")
        layout = column(label(title, "heading"), label(what, "muted", wrap=True), spacing=10, margins=(20, 18, 20, 16))
        layout.addWidget(frame("card", row(self.diff, margins=(8, 6, 2, 2))), 1)
        layout.addLayout(column(*parts, *offered, 4, row(STRETCH, button(tr("Cancel"), self.reject), go)))
        self.setLayout(layout)
        self.setWindowTitle(title)
        self.resize(720, 520)
        go.setDefault(True)
        go.setFocus()
        boxes = self.reader, self.share, self.login
        self.accepted.connect(lambda: self.confirmed.emit(Choices(*(box.isChecked() for box in boxes))))


def _title(plan: Plan, host: HostStatus) -> tuple[str, str]:
    """Return the dialog's title and the text of its main button."""
    if not plan.connects:
        return tr("Disconnect {host}", host=host.title), tr("Disconnect")
    if host.connected and not host.outdated:
        return tr("Link dsh's profiles"), tr("Link")
    if host.connected:
        return tr("Repair the connection to {host}", host=host.title), tr("Repair")
    return tr("Connect {host}", host=host.title), tr("Connect")
