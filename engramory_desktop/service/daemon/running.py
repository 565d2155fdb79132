"""Runs the app's background work: it watches the stores and serves the socket, with or without a tray."""

import contextlib
import os
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, Protocol

from engramory_desktop import __version__
from engramory_desktop.db.projects import Project
from engramory_desktop.files.paths import shorten
from engramory_desktop.files.writing import make_private_folder
from engramory_desktop.hosts.registry import HOSTS
from engramory_desktop.ipc.client import VERSION_FIELD
from engramory_desktop.ipc.listener import listen
from engramory_desktop.ipc.server import Server
from engramory_desktop.messages import Message, UserError, cause, say
from engramory_desktop.projects.discovery import Found
from engramory_desktop.service.agents.calls import Decision
from engramory_desktop.service.agents.hook import answer_hook
from engramory_desktop.service.agents.socket_methods import PROTOCOL, public_methods
from engramory_desktop.service.connections.connecting import Agents
from engramory_desktop.service.daemon.alerts import Alert, Alerts, leak_alert
from engramory_desktop.service.daemon.dream_jobs import DreamJobs
from engramory_desktop.service.daemon.history_jobs import HistoryJobs, HistoryStatus
from engramory_desktop.service.daemon.instruction_jobs import InstructionJobs
from engramory_desktop.service.daemon.lulls import Lulls
from engramory_desktop.service.daemon.memory_tuning import share_one_heap
from engramory_desktop.service.daemon.monitor import Monitor, Survey
from engramory_desktop.service.daemon.sync_jobs import SyncJobs
from engramory_desktop.service.daemon.watches import HANDLES_BLOCK
from engramory_desktop.service.daemon.workers import Workers
from engramory_desktop.service.dream.socket_methods import dream_methods
from engramory_desktop.service.facade import Service
from engramory_desktop.service.history.absent_stores import absent_places
from engramory_desktop.service.tools.note_methods import note_methods
from engramory_desktop.service.upgrading.installed_code import InstalledCode
from engramory_desktop.service.upgrading.running_app import RESTART_NEEDED
from engramory_desktop.service.upgrading.takeover import LAUNCH_METHOD
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store.model import Place, Store

if TYPE_CHECKING:
    from engramory_desktop.sync.reports import Overview

_UPGRADE_CHECK_SECONDS = 300  # While idle. A launch or the opening of the window checks at once.


class Snapshot(NamedTuple):
    """Everything that the tray and the window show, as one immutable value."""

    settings: Settings
    stores: tuple[Store, ...] = ()
    notices: tuple[Message, ...] = ()
    complete: bool = False
    guard_problem: Message | None = None
    agents: Agents = Agents()
    history: HistoryStatus = HistoryStatus()
    dream_version: int = 0
    projects: tuple[Project, ...] = ()
    instructions: tuple[Store, ...] = ()  # The instruction files of each folder that has some. They are not stores.
    sync: "Overview | None" = None  # None while sync is off.


class Face(Protocol):
    """What the daemon needs from the tray or from a run without a display. It is called from the service's threads."""

    def show_snapshot(self, snapshot: Snapshot) -> None: ...

    def show_alert(self, alert: Alert) -> None: ...

    def meet_launch(self, has_display: bool, wants_window: bool) -> bool:
        """Respond to the app being started a second time. Return True if this instance ends to make way for it."""


class Daemon:
    """The running app without its interface. Entering it starts all background work, and leaving it stops that."""

    def __init__(self, service: Service, face: Face, clock: Callable[[], float] = time.monotonic) -> None:
        self.installed_code = InstalledCode()
        self._has_asked_for_restart = False
        self._service = service
        self._workers = Workers()
        self._registering = Workers(stuck_seconds=2)  # Git may take long, and many at once would load the machine.
        self._face = face
        self._alerts = Alerts(clock)
        self._lulls = Lulls()
        self._history_jobs = HistoryJobs(service.upkeep, self._lulls, lambda: self._monitor.wake())
        self._monitor: Monitor = Monitor(
            service.settings_file,
            self._find,
            self._workers,
            self._lulls,
            self._on_turn,
            self._on_scan,
            on_tick=lambda: self._dream.tick(),
        )
        self._dream: DreamJobs = DreamJobs(
            service.dreaming, service.requests.databases.sessions(), service.events, self._monitor.wake
        )
        self._instructions = InstructionJobs(
            service.instructions, self._lulls, self._history_jobs.saw, self._monitor.wake
        )
        self._sync = SyncJobs(service.folders.data, lambda: service.sync, self._monitor.wake)
        self._history_was_on = True
        self._server: Server | None = None
        self._guard_problem: Message | None = None
        self._agents = Agents()
        service.events.agent_called.listen(self._instructions.called_from)
        service.events.call_recorded.listen(self.look_again)
        service.events.projects_changed.listen(self.look_again)
        service.events.guard_decided.listen(self._on_decision)
        service.events.message_heard.listen(lambda: self._workers.submit("agents", self._look_at_agents))
        service.events.memory_given.listen(lambda: self._workers.submit("agents", self._look_at_agents))
        self.snapshot = Snapshot(service.settings_file.current())

    def __enter__(self) -> "Daemon":
        # By default Python switches threads every 5 ms. During a scan, a guard call would wait that long at each step.
        sys.setswitchinterval(0.0002)
        share_one_heap()
        if HANDLES_BLOCK:  # The app may have been started in a project, which could then not be renamed.
            with contextlib.suppress(OSError):
                os.chdir(os.path.expanduser("~"))
        for host in HOSTS.values():
            host.protocol()  # Loaded now, because after an upgrade the guard could no longer import it.
        with contextlib.suppress(OSError):  # The folder must exist to be watched for a settings file made by hand.
            make_private_folder(self._service.folders.config)
        self._keep_listening()
        self.snapshot = self.snapshot._replace(guard_problem=self._guard_problem)
        self._history_jobs.start()
        self._monitor.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._sync.stop()
        self._dream.stop()
        self._monitor.stop()
        self._history_jobs.stop()
        if self._server:
            self._server.close()

    def look_again(self) -> None:
        """Refresh the stores and history's status now."""
        self._monitor.look_again()
        self._history_jobs.look_again()

    def follow_window(self, is_open: bool) -> None:
        """Look at the disk at once when the window opens, and often for as long as it stays open."""
        was_open, self._monitor.is_window_open = self._monitor.is_window_open, is_open
        self._history_jobs.follow_window(is_open)
        if is_open and not was_open:
            self.look_again()

    def _on_scan(self, place: Place) -> None:
        self._history_jobs.saw(place)
        self._sync.changed()

    def _find(self, settings: Settings) -> Found:
        self._workers.submit("agents", self._look_at_agents)
        found = self._service.catalog.keep_current(settings)
        for folder in self._service.catalog.folders_to_register():
            self._registering.submit(folder, partial(self._register, folder))
        self._history_jobs.follow(settings)
        self._sync.look()
        self._instructions.look(self._service.catalog.project_folders())
        absent = absent_places(self._service.history.records, found.places, settings)
        return Found((*found.places, *absent), (*found.notices, *self._service.damage_notices()), found.projects)

    def _register(self, folder: str) -> None:
        if self._service.catalog.register(folder):
            # This runs once, after the waiting folders.
            self._registering.submit("look again", self._monitor.look_again)

    def _keep_listening(self) -> None:
        """Open the socket if it is not reachable, as after its file was deleted or an obstacle has gone."""
        if self._server:
            if self._server.listener.is_reachable():
                return
            self._server.close()
        methods = public_methods(self._service.requests) | note_methods(self._service.notes)
        methods |= dream_methods(self._service.requests.resolver, self._service.dreaming)
        methods["hello"] = lambda _: self._hello()
        methods[LAUNCH_METHOD] = lambda params: {
            "leaving": self._face.meet_launch(params.get("display") is True, params.get("window") is True)
        }
        address = self._service.folders.socket
        try:
            self._server, self._guard_problem = Server(listen(address), methods, self._answer_hook), None
        except OSError as error:
            problem = say("The guard cannot listen on {path}: {cause}.", path=shorten(address), cause=cause(error))
            self._server, self._guard_problem = None, problem

    def _hello(self) -> dict[str, object]:
        hello = {"protocol": PROTOCOL, "version": __version__}
        if not self.installed_code.look(every=1):
            return hello
        self._monitor.wake()
        return hello | {"restartNeeded": True}

    def _answer_hook(self, fields: list[str], payload: bytes) -> bytes:
        if fields[0].startswith(VERSION_FIELD):  # A hook of version 0.1.0 sends none.
            version, *fields = fields
            if version != VERSION_FIELD + __version__ or self.installed_code.was_replaced:
                raise ConnectionAbortedError("the hook runs other code, and will decide by itself")
        try:
            return answer_hook(self._service.requests, fields, payload)
        except (UserError, ValueError) as error:
            # The relay then makes the decision and reports the error by itself.
            raise ConnectionAbortedError from error

    def _on_decision(self, decision: Decision) -> None:
        if HANDLES_BLOCK and decision.notes and not decision.reason:
            self._lulls.make_way(decision.notes)
            self._monitor.expect_writes(decision.notes)
        if decision.reason:
            self._workers.submit("agents", self._look_at_agents, first=True)
        if decision.index_file:
            if decision.reason:
                self._alerts.denied(decision.index_file)
            else:
                self._alerts.passed(decision.index_file)

    def _look_at_agents(self) -> None:
        if (agents := self._service.connections.agents()) != self._agents:
            self._agents = agents
            self._monitor.wake()
        if self._service.settings_file.current().notifications:
            for leak in self._service.audiences.take_unannounced(agents.audience.leaks):
                self._face.show_alert(leak_alert(leak))

    def _on_turn(self, survey: Survey) -> None:
        """Build a snapshot from the monitor's survey, show it if it changed, and show the alerts that are due."""
        self._keep_listening()
        settings = self._service.settings_file.current()
        if settings.history_enabled and not self._history_was_on:
            for store in (*survey.stores, *self._instructions.scans):
                self._history_jobs.saw(store.place)
        history, self._history_was_on = self._history_jobs.status, settings.history_enabled
        stores = tuple(map(history.explained, survey.stores))
        notices = settings.complaints + survey.notices + self._agents.link_problems + history.notices
        if self.installed_code.look(every=_UPGRADE_CHECK_SECONDS):
            notices = (RESTART_NEEDED, *notices)
            if settings.notifications and not self._has_asked_for_restart:
                self._has_asked_for_restart = True
                self._face.show_alert(Alert(say("A restart is needed"), RESTART_NEEDED, None))
        snapshot = Snapshot(
            settings, stores, notices, survey.complete, self._guard_problem, self._agents, history, self._dream.version
        )._replace(projects=survey.projects, instructions=self._instructions.scans, sync=self._sync.overview)
        if snapshot.sync:
            losses = [one.losses for one in history.by_store.values() if one.losses]
            self._sync.follow(settings.characters, survey.projects, self._dream.version, losses)
        if snapshot != self.snapshot:
            self.snapshot = snapshot
            self._face.show_snapshot(snapshot)
        for alert in self._alerts.due(stores, history, snapshot.instructions):
            if settings.notifications:
                self._face.show_alert(alert)
