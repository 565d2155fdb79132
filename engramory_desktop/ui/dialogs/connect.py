"""Says what connecting or disconnecting an agent does, and asks for confirmation. The diff is one click away."""

from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QWidget

from engramory_desktop.files.paths import shorten
from engramory_desktop.service.connections.connecting import RULES, Agents, HostStatus, Plan
from engramory_desktop.service.connections.outlook import Outlook
from engramory_desktop.ui.diffs.diff_switch import diff_switch
from engramory_desktop.ui.diffs.diff_view import DiffView
from engramory_desktop.ui.texts import one_line, tr, translated
from engramory_desktop.ui.widgets.basics import STRETCH, banner, button, column, frame, label, row
from engramory_desktop.ui.widgets.forms import scrolling
from engramory_desktop.ui.widgets.outlook_card import OutlookCard
from engramory_desktop.ui.widgets.profile_list import ProfileList

_LIST_WIDTH, _TALLEST_LIST = 660, 190
_AROUND_WORDS = 160  # The height of the title, the buttons and the line above them.


class Choices(NamedTuple):
    """The check boxes of the dialog, as the user left them."""

    reader: bool
    share_claude_memory: bool | None  # None if the dialog did not ask.
    start_at_login: bool


class PlanDialog(QDialog):
    confirmed = Signal(object)

    def __init__(self, plan: Plan, host: HostStatus, agents: Agents, starts: bool, outlook: Outlook | None) -> None:
        """`starts` is true if start at login is already on. `outlook` is given for an agent's first connection."""
        super().__init__()
        is_new = outlook is not None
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
        if outlook:
            opening = self._outlook_card(outlook, host, asks_to_share)
        else:
            opening = label(_meaning(plan, host), wrap=True)
        said = column(opening, *filter(None, [self.profiles]), *offered, *parts, STRETCH, spacing=10)
        words, changes = scrolling(said), frame("card", row(self.diff, margins=(8, 6, 2, 6)))
        layout = column(label(title, "heading"), spacing=10, margins=(20, 18, 20, 16))
        layout.addWidget(words, 1)
        layout.addWidget(changes, 1)
        layout.addWidget(self._what)
        layout.addLayout(row(diff_switch(words, changes), STRETCH, button(tr("Cancel"), self.reject), go))
        self.setLayout(layout)
        self.setWindowTitle(title)
        self.show_plan(plan)
        self.ensurePolished()
        self.resize(720, min(max(said.heightForWidth(_LIST_WIDTH) + _AROUND_WORDS, 380), 700))
        go.setDefault(True)
        go.setFocus()

        def confirm() -> None:
            shares = self.share.isChecked() if asks_to_share else None
            self.confirmed.emit(Choices(self.reader.isChecked(), shares, self.login.isChecked()))

        self.accepted.connect(confirm)

    def _outlook_card(self, outlook: Outlook, host: HostStatus, asks_to_share: bool) -> QWidget:
        """Make the card that says what connecting does, and keep it in step with the check boxes."""
        card = OutlookCard()

        def describe() -> None:
            shares = self.share.isChecked() if asks_to_share else bool(host.gets_claude_memory)
            card.show_outlooks({host.title: outlook}, shares=shares, is_reader=self.reader.isChecked())

        describe()
        for box in (self.share, self.reader):
            box.toggled.connect(describe)
        return frame("card", row(card, margins=(16, 14, 16, 14)))

    def show_plan(self, plan: Plan) -> None:
        """Show the plan that confirming will carry out."""
        self.plan = plan
        paths = ", ".join(map(shorten, [*plan.files, *(change.path for change in plan.linking.changes)]))
        if paths:
            self._what.setText(tr("This changes only Engramory's part of {paths}.", paths=paths))
        else:
            self._what.setText(tr("No file of the agent changes."))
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


def _meaning(plan: Plan, host: HostStatus) -> str:
    """Say what a plan does, other than that of an agent's first connection."""
    if plan.host == RULES and plan.connects:
        return tr(
            "The rules for keeping memory go into a marked block of {file}. An agent that reads the file sends them "
            "to its model in every conversation, with the notes that it opens. Its writes are not guarded.",
            file=one_line(host.title),
        )
    if plan.host == RULES:
        return tr(
            "The marked block with the rules for keeping memory is taken out of {file}.", file=one_line(host.title)
        )
    if not plan.connects:
        return tr("From its next start, {host} has no memory tools, and its writes are not guarded.", host=host.title)
    return tr(
        "From its next start, {host} gets the memory, its tools and the guard as they are set now.", host=host.title
    )


def _title(plan: Plan, host: HostStatus) -> tuple[str, str]:
    """Return the dialog's title and the text of its main button."""
    if not plan.connects:
        return tr("Disconnect {host}", host=host.title), tr("Disconnect")
    if host.connected and not host.outdated:
        return tr("Choose dsh's profiles"), tr("Save") if plan.is_empty else tr("Link")
    if host.connected:
        return tr("Repair the connection to {host}", host=host.title), tr("Repair")
    return tr("Connect {host}", host=host.title), tr("Connect")
