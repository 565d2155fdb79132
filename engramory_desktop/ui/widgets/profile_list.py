"""The list in which the user chooses the dsh profiles to connect, and says in which of them other people write."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from engramory_desktop.hosts.profiles import EVERY_PROFILE, LinkPlan, Profile
from engramory_desktop.ui.texts import one_line, tr
from engramory_desktop.ui.widgets.basics import ElidedLabel, column, frame, label, row
from engramory_desktop.ui.widgets.forms import scrolling

_TALLEST = 180
_LONGEST_NAME = 32


class ProfileList(QWidget):
    changed = Signal()

    def __init__(self, plan: LinkPlan) -> None:
        super().__init__()
        self.every = QCheckBox(tr("Every profile, including any that is made later"))
        self.every.setChecked(plan.chosen == EVERY_PROFILE)
        self.every.clicked.connect(self._every_clicked)
        self.boxes: dict[str, QCheckBox] = {}
        self.chat_boxes: dict[str, QCheckBox] = {}
        self._notes: dict[str, ElidedLabel] = {}
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(16)
        self._grid.setVerticalSpacing(6)
        self._grid.setColumnStretch(1, 1)
        for profile in plan.profiles:
            self._add(profile)
        self._grid.addWidget(self.every, len(plan.profiles), 0, 1, 3)
        lines = column(self._grid, margins=(12, 9, 12, 9))
        area = scrolling(lines)
        area.setFixedHeight(min(lines.sizeHint().height() + 4, _TALLEST))
        self.warning = label("", wrap=True)
        heading = label(tr("Which profiles get the memory and its tools?"), "strong")
        self.setLayout(column(heading, frame("card", row(area)), self.warning, spacing=6))
        self.describe(plan)

    def chosen(self) -> tuple[str, ...] | None:
        """Return the choice to connect, or None if nothing is ticked."""
        if self.every.isChecked():
            return EVERY_PROFILE
        return tuple(name for name, box in self.boxes.items() if box.isChecked()) or None

    def chats(self) -> dict[str, bool]:
        """Say for each listed profile whether other people write in it."""
        return {name: box.isChecked() for name, box in self.chat_boxes.items()}

    def describe(self, plan: LinkPlan) -> None:
        """Show what the plan makes of each profile, and warn if guests would get the memory."""
        for profile in plan.profiles:
            if profile.name in self._notes:
                self._notes[profile.name].setText(_note(profile))
        exposed = [profile for profile in plan.profiles if profile.chosen and profile.open_to_guests]
        if chats := [profile.name for profile in exposed if profile.is_chat]:
            warning = tr(
                "The other people in {profiles} will get your memory until you turn on social mode.",
                profiles=one_line(", ".join(chats)),
            )
        else:
            warning = tr("Unless social mode is on, anyone who writes in a ticked profile gets your memory.")
        self.warning.setText(warning)
        self.warning.setVisible(bool(exposed))

    def _add(self, profile: Profile) -> None:
        name, at = profile.name, len(self.boxes)
        box = self.boxes[name] = QCheckBox(one_line(name)[:_LONGEST_NAME].replace("&", "&&"))
        box.setChecked(profile.chosen)
        box.setEnabled(profile.chosen or profile.problem is None)
        box.clicked.connect(self._one_clicked)
        chat = self.chat_boxes[name] = QCheckBox(tr("Other people write here"))
        chat.setAccessibleName(tr("Other people write in {profile}", profile=name))
        chat.setChecked(profile.is_chat)
        chat.clicked.connect(self.changed)
        self._notes[name] = ElidedLabel("", "muted")
        for place, widget in enumerate((box, self._notes[name], chat)):
            self._grid.addWidget(widget, at, place)

    def _every_clicked(self, is_on: bool) -> None:
        if is_on:
            for box in self.boxes.values():
                box.setChecked(box.isEnabled())
        self.changed.emit()

    def _one_clicked(self, is_on: bool) -> None:
        if not is_on:
            self.every.setChecked(False)
        self.changed.emit()


def _note(profile: Profile) -> str:
    if profile.problem:
        return tr("Its settings cannot be read")
    if profile.character and profile.chosen:
        return tr("The character {name}", name=one_line(profile.character))
    return tr("Runs the dsh-engramory plugin") if profile.runs_plugin else ""
