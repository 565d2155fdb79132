"""Asks which agents only the user types in, and warns about memory that social mode cannot withhold."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QLayout, QWidget

from engramory_desktop.service.connections.connecting import Agents
from engramory_desktop.ui.texts import tr
from engramory_desktop.ui.widgets.basics import STRETCH, banner, button, column, label, row


class SocialDialog(QDialog):
    chosen = Signal(object)  # Carries the new value of the `ownerHosts` setting.

    def __init__(self, agents: Agents, owner_hosts: tuple[str, ...]) -> None:
        super().__init__()
        self.boxes = {host.name: QCheckBox(host.title) for host in agents.connected if host.can_be_owners_alone}
        for name, box in self.boxes.items():
            box.setChecked(name in owner_hosts)
        what = label(
            tr(
                "In social mode, a conversation gets your memory only if you alone have written in it. "
                "Conversations that are running keep what they were given."
            ),
            wrap=True,
        )
        what.setFixedWidth(36 * self.fontMetrics().height() - 80)
        parts: list[QWidget | QLayout] = [label(tr("Social mode"), "heading"), what]
        if self.boxes:
            why = tr("These agents do not say who is writing. Any that you leave unticked gets no memory.")
            question = label(tr("Which agents do only you type in?"), "strong")
            parts.append(column(4, question, label(why, "muted", wrap=True), *self.boxes.values(), 2, spacing=7))
        if own := [host.title for host in agents.connected if host.has_own_memory]:
            text = tr(
                "An agent's own memory folder cannot be withheld, because the agent loads it by itself. This "
                "applies to {agents}.",
                agents=", ".join(own),
            )
            parts.append(banner(text, "warn"))
        done = button(tr("Done"), self.accept, role="primary")
        layout = column(*parts, 4, row(STRETCH, done), spacing=10, margins=(20, 18, 20, 16))
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        self.setWindowTitle(tr("Social mode"))
        done.setDefault(True)
        others = [name for name in owner_hosts if name not in self.boxes]
        self.accepted.connect(
            lambda: self.chosen.emit(others + [name for name, box in self.boxes.items() if box.isChecked()])
        )
