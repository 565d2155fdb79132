"""What a newcomer sees first: what the app has found, and one button that connects all of it.

It is shown until an agent is connected. After *Not now*, one line takes its place.
"""

import os
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QCheckBox, QWidget

from engramory_desktop.messages import Message, UserError
from engramory_desktop.service.connections.connecting import Agents, HostStatus
from engramory_desktop.service.connections.outlook import Outlook
from engramory_desktop.service.daemon.running import Snapshot
from engramory_desktop.ui import connecting
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.dialogs.agent_changes import AgentChangesDialog
from engramory_desktop.ui.dialogs.connect import offers_profiles
from engramory_desktop.ui.fetcher import Fetcher
from engramory_desktop.ui.texts import tr, translated
from engramory_desktop.ui.widgets.basics import STRETCH, banner, button, clear, column, frame, label, row
from engramory_desktop.ui.widgets.outlook_card import OutlookCard

_PUT_OFF = "connectingPutOff"


class _Offer(NamedTuple):
    """What connecting one agent would do."""

    outlook: Outlook
    diff: str
    asks_for_profiles: bool


_Offers = dict[HostStatus, _Offer | Message]  # A message says why an agent cannot be connected.


class WelcomeSection(QWidget):
    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._actions = actions
        self._state = QSettings(os.path.join(actions.service.folders.data, "window.ini"), QSettings.Format.IniFormat)
        self._agents = Agents()
        self._asked: object = None
        self._offers: _Offers = {}
        self._fetcher = Fetcher[_Offers](self, actions, self._show_offers)
        self.boxes: dict[HostStatus, QCheckBox] = {}
        self.found, self._advice = label("", "heading", wrap=True), label("", "muted", wrap=True)
        self._choices, self._problems, self.outlook = row(spacing=18), column(), OutlookCard()
        self.share = QCheckBox(tr("Also give the others what Claude Code remembers of a project"))
        self.share.setChecked(True)
        self.login = QCheckBox(tr("Start Engramory at login"))
        self.go = button(tr("Connect"), self._connect, role="primary")
        self._changes = button(tr("Show the changes"), self._show_changes)
        buttons = row(self.go, self._changes, STRETCH, button(tr("Not now"), partial(self._put_off, True), role="flat"))
        options = column(self.share, self.login, spacing=2)
        parts = row(self._choices, STRETCH), self._problems, self.outlook, options, buttons
        self._offer_part = frame("", column(*parts, spacing=12))
        other = button(tr("Connect an agent"), actions.agents_wanted.emit, "agents", "primary")
        self._no_agent = frame("", row(other, button(tr("Add a folder…"), actions.add_store, "folder"), STRETCH))
        opening = column(self.found, self._advice, spacing=4)
        self._card = frame(
            "card", column(opening, self._offer_part, self._no_agent, spacing=12, margins=(18, 16, 18, 16))
        )
        self._line = banner(
            tr("No agent is guarded yet."), "accent", button(tr("Connect…"), partial(self._put_off, False))
        )
        self.setLayout(column(self._card, self._line))
        self.share.toggled.connect(self._describe)
        self.hide()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._agents = agents = snapshot.agents
        is_wanted = snapshot.complete and bool(agents.hosts) and not agents.connected
        self.setVisible(is_wanted)
        if not is_wanted:
            self._asked = None
            return
        hosts = [host._replace(last_call=None) for host in agents.hosts if host.found]
        stores = [store for store in snapshot.stores if not store.place.hidden]
        notes = sum(len(store.notes) for store in stores)
        self.found.setText(_found(notes, len(stores), len(hosts)))
        self._advice.setText(
            tr("Once connected, agents share one memory. You can disconnect at any time.")
            if hosts
            else tr("No agent that Engramory knows is installed. Any other can be connected through its rules file.")
        )
        is_put_off = bool(self._state.value(_PUT_OFF, False, bool))
        self._card.setVisible(not is_put_off)
        self._line.setVisible(is_put_off)
        self._no_agent.setVisible(not hosts)
        self._offer_part.setVisible(bool(hosts and self._offers))
        if not is_put_off and (wanted := (hosts, notes, len(stores), snapshot.settings)) != self._asked:
            self._asked = wanted
            self._fetcher.fetch(lambda: {host: self._offer_for(host) for host in hosts})

    def _offer_for(self, host: HostStatus) -> _Offer | Message:
        connections = self._actions.service.connections
        try:
            plan = connections.plan(host.name, connects=True)
            return _Offer(connections.outlook(host.name), plan.diff(), offers_profiles(plan))
        except UserError as error:
            return error.message

    def _show_offers(self, offers: _Offers | UserError) -> None:
        unticked = {host.name for host, box in self.boxes.items() if not box.isChecked()}
        clear(self._choices)
        clear(self._problems)
        self.boxes = {}
        if isinstance(offers, UserError):
            self._problems.addWidget(banner(translated(offers.message), "warn"))
            offers = {}
        self._offers = offers
        for host, offer in offers.items():
            if isinstance(offer, _Offer):
                box = self.boxes[host] = QCheckBox(host.title)
                box.setChecked(host.name not in unticked)
                box.toggled.connect(self._describe)
                self._choices.addWidget(box)
            else:
                why = tr("{host} cannot be connected. {reason}", host=host.title, reason=offer)
                self._problems.addWidget(banner(why, "warn"))
        self.login.setVisible(not self._actions.autostart.is_on())
        self._offer_part.setVisible(bool(self.boxes or self._problems.count()))
        self._describe()

    def _chosen(self) -> dict[HostStatus, _Offer]:
        offers = self._offers.items()
        return {host: offer for host, offer in offers if isinstance(offer, _Offer) and self.boxes[host].isChecked()}

    def _describe(self) -> None:
        """Bring the words and the buttons in step with the check boxes."""
        chosen = self._chosen()
        self.share.setVisible(any(self._agents.could_share_with(host.name) for host in chosen))
        self.outlook.setVisible(bool(chosen))
        outlooks = {host.title: offer.outlook for host, offer in chosen.items()}
        self.outlook.show_outlooks(outlooks, shares=self.share.isChecked())
        more = "…" if any(offer.asks_for_profiles for offer in chosen.values()) else ""
        self.go.setText(tr("Connect {count:# agent|# agents}", count=len(chosen)) + more)
        self.go.setAccessibleName(self.go.text())
        for action in (self.go, self._changes):
            action.setEnabled(bool(chosen))

    def _show_changes(self) -> None:
        self._actions.show(AgentChangesDialog("\n".join(offer.diff for offer in self._chosen().values())))

    def _connect(self) -> None:
        hosts = list(self._chosen())
        shares = {host.name: self.share.isChecked() for host in hosts if self._agents.could_share_with(host.name)}
        self.go.setEnabled(False)
        self._asked = None  # If nothing gets connected, the next snapshot brings the offer back.
        connecting.connect_all(self._actions, hosts, shares, self.login.isChecked())

    def _put_off(self, on: bool) -> None:
        self._state.setValue(_PUT_OFF, on)
        self._state.sync()
        self._card.setVisible(not on)
        self._line.setVisible(on)
        self._actions.changed.emit()


def _found(notes: int, stores: int, agents: int) -> str:
    if not stores:
        return (
            tr("Found {count:# agent|# agents}, and no memory yet", count=agents)
            if agents
            else tr("No memory store yet")
        )
    if not agents:
        return tr("Found {notes:# note|# notes} in {stores:# store|# stores}", notes=notes, stores=stores)
    return tr(
        "Found {notes:# note|# notes} in {stores:# store|# stores}, and {agents:# agent|# agents}",
        notes=notes,
        stores=stores,
        agents=agents,
    )
