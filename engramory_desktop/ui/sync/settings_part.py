"""Sync's part of the Settings page: setting it up, how it last went, what did not travel, and switching it off."""

from collections import Counter
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from engramory_desktop.files.paths import shorten
from engramory_desktop.messages import UserError
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.fetcher import Fetcher
from engramory_desktop.ui.sync import commands
from engramory_desktop.ui.sync.wording import last_success, notice_text
from engramory_desktop.ui.texts import sentences, tr, translated
from engramory_desktop.ui.widgets.basics import banner, button, clear, column, frame
from engramory_desktop.ui.widgets.forms import form_line, section

if TYPE_CHECKING:
    from engramory_desktop.sync.reports import Overview, Status

_MOST_NOTICES = 8


class SyncPart(QWidget):
    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._actions = actions
        self._overview: Overview | None = None
        self._shown: object = ()
        self._has_started_afresh = False
        self._runner = Fetcher["Status"](self, actions, self._finish_run)
        self._content = column()
        self.setLayout(self._content)

    def show_overview(self, overview: "Overview | None") -> None:
        self._overview = overview
        status = overview.status if overview and overview.status.is_on else None
        told = status and (status._replace(last_success=0, sent=0, received=0), last_success(status))
        if (wanted := (told, self._runner.is_busy, self._has_started_afresh)) != self._shown:
            self._shown = wanted
            had_focus = self.isAncestorOf(self.window().focusWidget() or self.window())
            clear(self._content)
            self._content.addWidget(section(tr("Sync"), *(self._while_on(status) if status else self._while_off())))
            if had_focus:  # Otherwise it would jump to another setting.
                self._first_button.setFocus()

    def _while_off(self) -> list[QWidget]:
        what = tr("Keeps your memory in a private git repository of yours, and the same on each of your computers.")
        self._first_button = set_up = button(tr("Set up…"), partial(commands.offer_setup, self._actions))
        return [form_line(tr("Back up and sync"), what, set_up)]

    def _while_on(self, status: "Status") -> list[QWidget]:
        actions, states = self._actions, Counter(store.state for store in status.stores)
        self._first_button = now = button(tr("Syncing…") if self._runner.is_busy else tr("Sync now"), self._run)
        where = tr("With {target}, as {machine}.", target=shorten(status.target), machine=status.machine)
        counts = [tr("{count:# store is|# stores are} in sync.", count=states["synced"])]
        if states["waiting"]:
            text = tr(
                "{count:# store waits|# stores wait} until an agent works in {count:its project|their projects} here.",
                count=states["waiting"],
            )
            counts.append(text)
        if states["left out"]:
            counts.append(tr("{count:# store stays|# stores stay} on this computer.", count=states["left out"]))
        past = tr("Git keeps every earlier version, even of what you deleted or forgot for good.")
        if self._has_started_afresh:
            past = sentences(past, tr("Its history has just been started afresh."))
        afresh = button(tr("Start afresh…"), partial(commands.start_afresh, actions, self._show_afresh))
        off = button(tr("Switch off…"), partial(commands.switch_off, actions))
        return [
            form_line(last_success(status), where if status.target else "", now, below=_troubles(status)),
            form_line(
                tr("What is synced"), sentences(*counts), button(tr("Change…"), partial(commands.offer_setup, actions))
            ),
            form_line(tr("Git's history"), past, afresh),
            form_line(tr("Stop syncing"), tr("Your stores and the repository stay as they are."), off),
        ]

    def _run(self) -> None:
        self._runner.fetch(self._actions.service.sync.run)
        self.show_overview(self._overview)

    def _finish_run(self, result: "Status | UserError") -> None:
        if isinstance(result, UserError):
            self._actions.report(tr("Sync"), result)
        self._actions.changed.emit()
        self.show_overview(self._overview)

    def _show_afresh(self) -> None:
        self._has_started_afresh = True  # The next snapshot draws it.
        self._actions.changed.emit()


def _troubles(status: "Status") -> QWidget | None:
    """Return a banner for the last failure, and one for each thing that did not travel."""
    notices = [notice for notice in status.notices if notice.message != status.error]
    banners = [banner(translated(status.error), "over")] if status.error else []
    banners += (banner(notice_text(notice), "warn") for notice in notices[:_MOST_NOTICES])
    if (more := len(notices) - _MOST_NOTICES) > 0:
        banners.append(banner(tr("`engramory sync status` lists {count} more.", count=more), "warn"))
    return frame("", column(*banners, spacing=6)) if banners else None
