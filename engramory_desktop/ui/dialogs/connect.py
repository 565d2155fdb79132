"""Shows what connecting or disconnecting would change in an agent's files, and asks for confirmation."""

from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QWidget

from engramory_desktop.files.paths import shorten
from engramory_desktop.service.connections.connecting import RULES, Agents, HostStatus, Plan
from engramory_desktop.ui.texts import one_line, tr, translated
from engramory_desktop.ui.widgets.basics import STRETCH, banner, button, column, frame, label, row
from engramory_desktop.ui.widgets.diff_view import DiffView
from engramory_desktop.ui.widgets.forms import scrolling
from engramory_desktop.ui.widgets.profile_list import ProfileList

_LIST_WIDTH, _TALLEST_LIST = 660, 190


class Choices(NamedTuple):
    """The check boxes of the dialog, as the user left them."""

    reader: bool
    share_claude_memory: bool | None  # None if the dialog did not ask.
    start_at_login: bool


class PlanDialog(QDialog):
    confirmed = Signal(object)

    def __init__(self, plan: Plan, host: HostStatus, agents: Agents, starts: bool) -> None:
        """`starts` is true if start at login is already on."""
        super().__init__()
        is_new = plan.connects and plan.host != RULES and not host.connected
        self.reader = QCheckBox(tr("Connect it as a reader, which gets the memory but cannot change it"))
        self.reader.setChecked(host.reader)
        self.share = QCheckBox(tr("Also give it what Claude Code remembers of a project"))
        self.share.setChecked(True)
        asks_to_share = is_new and agents.could_share_with(plan.host)
        self.login = QCheckBox(tr("Start Engramory at login"))
        offered: list[QWidget] = []
        if is_new:
            if asks_to_share:
                warning = label(sharing_warning(host), "muted", wrap=True)
                self.share.setAccessibleDescription(warning.text())
                offered.append(frame("", column(self.share, row(warning, margins=(24, 0, 0, 0)), spacing=2)))
            offered.append(self.reader)
            if not agents.connected and not starts:
                offered.append(self.login)
        title, verb = _title(plan, host)
        self.diff = DiffView(tr("The change"), plan.diff(), is_code=True)
        self._what = label("", "muted", wrap=True)
        self.profiles = ProfileList(plan.linking) if offers_profiles(plan) else None
        parts: list[QWidget] = [banner(translated(problem), "warn") for problem in plan.linking.skipped]
        if is_new:
            tools = tr("It may then use Engramory's memory tools without asking. Nothing else is approved.")
            parts.append(label(tools, "muted", wrap=True))
        if is_new and (writers := agents.other_writers(plan.host)):
            together = tr(
                "{agents} already {count:writes|write} to the memory. The memory tools let agents do that side by "
                "side.",
                agents=", ".join(writers),
                count=len(writers),
            )
            parts.append(label(together, "muted", wrap=True))
        if plan.left_stores:
            parts += _left_stores(plan, host)
        go = self._go = button(verb, self.accept, role="primary")
        layout = column(label(title, "heading"), self._what, spacing=10, margins=(20, 18, 20, 16))
        if self.profiles:
            layout.addWidget(self.profiles)
        layout.addWidget(frame("card", row(self.diff, margins=(8, 6, 2, 2))), 1)
        layout.addLayout(column(*parts, *offered, 4, row(STRETCH, button(tr("Cancel"), self.reject), go)))
        self.setLayout(layout)
        self.setWindowTitle(title)
        self.resize(720, 660 if self.profiles else 520)
        self.show_plan(plan)
        go.setDefault(True)
        go.setFocus()

        def confirm() -> None:
            shares = self.share.isChecked() if asks_to_share else None
            self.confirmed.emit(Choices(self.reader.isChecked(), shares, self.login.isChecked()))

        self.accepted.connect(confirm)

    def show_plan(self, plan: Plan) -> None:
        """Show the plan that confirming will carry out."""
        self.plan = plan
        paths = ", ".join(map(shorten, [*plan.files, *(change.path for change in plan.linking.changes)]))
        if paths:
            self._what.setText(tr("This changes only what is shown, in {paths}.", paths=paths))
        else:
            self._what.setText(tr("This changes only what is shown."))
        self.diff.show_diff(plan.diff())
        if self.profiles:
            self.profiles.describe(plan.linking)
        self._go.setEnabled(not plan.is_empty)

    def await_plan(self, reason: str = "") -> None:
        """Allow no confirming until the next plan is shown. `reason` says why there is none."""
        self._go.setEnabled(False)
        if reason:
            self._what.setText(reason)
            self.diff.show_diff("")


def offers_profiles(plan: Plan) -> bool:
    return plan.connects and bool(plan.linking.profiles)


def sharing_warning(host: HostStatus) -> str:
    return tr(
        "This sends Claude Code's notes to the vendor of {host}'s model. Without it, {host} misses the project facts "
        "that you tell Claude Code, or an agent that shares its notes.",
        host=host.title,
    )


def _left_stores(plan: Plan, host: HostStatus) -> list[QWidget]:
    """Make the list of the notes that a disconnected agent is no longer given, under its explanation."""
    lines = column(spacing=6, margins=(12, 9, 12, 9))
    for place, notes in plan.left_stores:
        name = one_line(place.label if isinstance(place.label, str) else translated(place.label))
        amount = tr("{count:# note|# notes}", count=notes) if notes else tr("Only an index")
        path = label(one_line(shorten(place.path)), "muted", wrap=True)
        path.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        lines.addLayout(column(row(label(name, "strong"), label(amount), STRETCH), path, spacing=1))
    lines.addStretch()
    area = scrolling(lines)
    area.setFixedHeight(min(lines.heightForWidth(_LIST_WIDTH) + 4, _TALLEST_LIST))
    meaning = tr("{host} will stop seeing these notes. They stay where they are, as plain markdown.", host=host.title)
    return [label(meaning, wrap=True), frame("card", row(area))]


def _title(plan: Plan, host: HostStatus) -> tuple[str, str]:
    """Return the dialog's title and the text of its main button."""
    if not plan.connects:
        return tr("Disconnect {host}", host=host.title), tr("Disconnect")
    if host.connected and not host.outdated:
        return tr("Choose dsh's profiles"), tr("Save") if plan.is_empty else tr("Link")
    if host.connected:
        return tr("Repair the connection to {host}", host=host.title), tr("Repair")
    return tr("Connect {host}", host=host.title), tr("Connect")
