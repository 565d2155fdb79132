"""The Dream page: its records, its latest runs, and its model."""

from collections.abc import Iterator
from datetime import date
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QFrame, QWidget

from engramory_desktop.dream.outcomes import Run, describe, latest_runs
from engramory_desktop.messages import UserError
from engramory_desktop.service.daemon.running import Snapshot
from engramory_desktop.service.dream.model_picking import unpick
from engramory_desktop.settings.dream import DreamSettings, Route
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.dialogs.dream_plan import DreamDialog
from engramory_desktop.ui.fetcher import Fetcher
from engramory_desktop.ui.pages.dream.model_form import ModelForm
from engramory_desktop.ui.pages.dream.records_tab import RecordsTab
from engramory_desktop.ui.pages.dream.terms import project_name
from engramory_desktop.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    Switch,
    banner,
    button,
    clear,
    column,
    frame,
    label,
    row,
)
from engramory_desktop.ui.widgets.forms import form_line, scrolling, section
from engramory_desktop.ui.widgets.inputs import Number
from engramory_desktop.ui.widgets.tabs import Tabs
from engramory_desktop.ui.words import clock_time, one_line, tr, words

_RUNS, _SETUP = 1, 2


class _State(NamedTuple):
    settings: DreamSettings
    runs: list[Run]
    calls: int
    is_full: bool
    storage_failed: bool


class DreamPage(QWidget):
    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._actions, self._dreaming = actions, actions.service.dreaming
        self._followed: object = None
        self._state: _State | None = None
        self._fetcher = Fetcher[_State](self, actions, self._show_state)
        self.records, self.form = RecordsTab(actions), ModelForm(actions)
        self._banners, self._runs = column(), column()
        self.learn, self.inject, self.limit = (
            Switch(tr("Learn from what I say")),
            Switch(tr("Give records to agents")),
            Number(),
        )
        self.learn.clicked.connect(lambda on: actions.save({"dream.dreamIdleEnabled": on}))
        self.inject.clicked.connect(lambda on: actions.save({"dream.injectEnabled": on}))
        self.limit.valueChanged.connect(lambda count: actions.save({"dream.maxCallsPerDay": count}))
        self._calls, self._routes = label(role="muted"), (ElidedLabel(), ElidedLabel())
        self._stop = button(tr("Stop using models"), self._unpick)
        self.dream_now = button(tr("Dream now…"), self._dream_now, "dream")
        pages: dict[str, QWidget] = {
            tr("Records"): self.records,
            tr("Runs"): scrolling(column(self._runs, STRETCH)),
            tr("Model"): self._setup(),
        }
        self.tabs = Tabs(pages, [self.records.list])
        header = row(button(tr("Add…"), self.records.edit, "add"), self.dream_now)
        about = ElidedLabel(tr("What it has learned from what you say"), "muted")
        header.insertLayout(0, column(label("Dream", "title"), about, spacing=3), 1)
        layout = column(header, self._banners, spacing=12, margins=(22, 18, 22, 18))
        layout.addWidget(self.tabs, 1)
        self.setLayout(layout)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        settings, dreaming = snapshot.settings.dream, self._dreaming
        self.learn.setChecked(settings.dream_idle_enabled)
        self.inject.setChecked(settings.inject_enabled)
        self.limit.follow(settings.max_calls_per_day)

        def read() -> _State:
            is_full = dreaming.inbox.is_full(settings.max_sessions)
            return _State(
                settings,
                latest_runs(dreaming.book),
                dreaming.controls.calls_today(),
                is_full,
                dreaming.book.storage_failed,
            )

        if (now := (snapshot.dream_version, settings, date.today())) != self._followed:
            self._followed = now
            self.records.load()
            self._fetcher.fetch(read)

    def _setup(self) -> QWidget:
        in_use = form_line(tr("Observing"), "", self._routes[0]), form_line(tr("Merging"), "", self._routes[1])
        self._in_use = section(
            tr("In use"), *in_use, form_line(tr("No model"), tr("Records stay, and nothing more is sent."), self._stop)
        )
        switches = section(
            tr("Switches"),
            form_line(
                tr("Learn from what I say"), tr("After each turn, and by merging when a project is idle."), self.learn
            ),
            form_line(
                tr("Give records to agents"),
                tr("At most five that bear on your message. This calls no model."),
                self.inject,
            ),
            form_line(tr("Most calls a day"), "", frame("", row(self._calls, self.limit))),
        )
        self.limit.setAccessibleName(tr("Most calls a day"))
        return scrolling(
            column(
                self._in_use,
                section(tr("Pick a model"), self.form),
                switches,
                STRETCH,
                spacing=18,
                margins=(0, 0, 4, 0),
            )
        )

    def _show_state(self, state: _State | UserError) -> None:
        if state == self._state:
            return
        clear(self._banners)
        if isinstance(state, UserError):
            self._state = None
            self._banners.addWidget(banner(words(state.message), "over"))
            return
        self._state, settings = state, state.settings
        for shown, own in zip(self._routes, (settings.observe_model, settings.dream_model), strict=True):
            shown.setText(_route_name(settings, own))
        self._in_use.setVisible(bool(settings.providers))
        self._calls.setText(tr("{count} today", count=state.calls))
        self.dream_now.setEnabled(settings.resolve(settings.dream_model) is not None)
        if warning := next(self._warnings(state), None):
            self._banners.addWidget(warning)
        clear(self._runs)
        lines = [_run_line(run) for run in state.runs] or [form_line(tr("No run yet."), "", None)]
        self._runs.addWidget(section(tr("The latest calls to the model"), *lines))

    def _warnings(self, state: _State) -> Iterator[QFrame]:
        settings = state.settings
        if state.storage_failed:
            yield banner(tr("Dream could not save. Check that the disk has room."), "over")
        if not settings.providers:
            pick = button(tr("Pick a model"), partial(self.tabs.show_tab, _SETUP), role="primary")
            yield banner(
                tr("Dream learns nothing until you pick a model. Until then nothing leaves this computer."),
                "accent",
                pick,
            )
        if state.calls >= settings.max_calls_per_day:
            yield banner(words(describe("limit", str(settings.max_calls_per_day))), "warn")
        if state.is_full:
            yield banner(
                tr(
                    "New conversations are not observed: the limit of {count} (maxSessions) is reached.",
                    count=settings.max_sessions,
                ),
                "warn",
            )
        if state.runs and state.runs[0].has_failed:
            yield banner(
                words(describe(*state.runs[0][3:])), "warn", button(tr("Show"), partial(self.tabs.show_tab, _RUNS))
            )

    def _dream_now(self) -> None:
        self._actions.show(DreamDialog(self._actions, self.records.projects, self.records.project.currentData()))

    def _unpick(self) -> None:
        actions = self._actions
        actions.in_background(
            lambda: unpick(actions.service.settings_file), tr("Not saved"), lambda _: actions.changed.emit()
        )


def _route_name(settings: DreamSettings, own: Route | None) -> str:
    if (model := settings.resolve(own)) is None:
        return tr("None") if own else tr("The conversation's own model, if it is on one of your providers")
    name = one_line(f"{model[1].model} · {model[0].base_url.split('/')[2]}")
    return name if own else tr("The conversation's own model, else {model}", model=name)


def _run_line(run: Run) -> QFrame:
    what = tr("Observing") if run.purpose == "observe" else tr("Merging")
    title = row(
        ElidedLabel(f"{what} · {project_name(run.project)}"), STRETCH, label(clock_time(run.time / 1000), "muted")
    )
    outcome = label(words(describe(run.outcome, run.detail)), "warn" if run.has_failed else "muted", wrap=True)
    return frame("", column(title, outcome, spacing=3, margins=(16, 10, 14, 10)))
