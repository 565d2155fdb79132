"""The Dream page, with tabs for its records, its latest runs and its model."""

from collections.abc import Iterator
from datetime import date
from functools import partial

from PySide6.QtWidgets import QFrame, QWidget

from engramory_desktop.dream.outcomes import Run, describe
from engramory_desktop.messages import UserError
from engramory_desktop.service.daemon.running import Snapshot
from engramory_desktop.service.dream.user_models import DreamStatus
from engramory_desktop.settings.dream import DreamSettings, Route
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.dialogs.dream_plan import DreamDialog
from engramory_desktop.ui.fetcher import Fetcher
from engramory_desktop.ui.pages.dream.model_form import ModelForm
from engramory_desktop.ui.pages.dream.records_tab import RecordsTab
from engramory_desktop.ui.pages.dream.terms import project_name
from engramory_desktop.ui.texts import clock_time, one_line, tr, translated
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

_RUNS_TAB, _MODEL_TAB = 1, 2


class DreamPage(QWidget):
    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._actions, self._models = actions, actions.service.dream_models
        self._followed: object = None
        self._state: DreamStatus | None = None
        self._fetcher = Fetcher[DreamStatus](self, actions, self._show_state)
        self.records, self.form = RecordsTab(actions), ModelForm(actions)
        self._banners, self._runs = column(), column()
        self.learn = Switch(tr("Learn from what I say"))
        self.inject = Switch(tr("Give records to agents"))
        self.limit = Number()
        self.learn.clicked.connect(lambda on: actions.save({"dream.dreamIdleEnabled": on}))
        self.inject.clicked.connect(lambda on: actions.save({"dream.injectEnabled": on}))
        self.limit.valueChanged.connect(lambda count: actions.save({"dream.maxCallsPerDay": count}))
        self._calls, self._routes = label(role="muted"), (ElidedLabel(), ElidedLabel())
        self._stop = button(tr("Stop using models"), self._unpick)
        self.dream_now = button(tr("Dream now…"), self._dream_now, "dream")
        pages: dict[str, QWidget] = {
            tr("Records"): self.records,
            tr("Runs"): scrolling(column(self._runs, STRETCH)),
            tr("Model"): self._model_tab(),
        }
        self.tabs = Tabs(pages, [self.records.list])
        header = row(button(tr("Add…"), self.records.edit, "add"), self.dream_now)
        about = ElidedLabel(tr("What it has learned from what you say"), "muted")
        header.insertLayout(0, column(label("Dream", "title"), about, spacing=3), 1)
        layout = column(header, self._banners, spacing=12, margins=(22, 18, 22, 18))
        layout.addWidget(self.tabs, 1)
        self.setLayout(layout)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        settings = snapshot.settings.dream
        self.learn.setChecked(settings.dream_idle_enabled)
        self.inject.setChecked(settings.inject_enabled)
        self.limit.follow(settings.max_calls_per_day)
        if (now := (snapshot.dream_version, settings, snapshot.settings.characters, date.today())) != self._followed:
            self._followed = now
            self.records.load()
            self._fetcher.fetch(self._models.status)

    def _model_tab(self) -> QWidget:
        in_use = form_line(tr("Observing"), "", self._routes[0]), form_line(tr("Merging"), "", self._routes[1])
        self._in_use = section(
            tr("In use"),
            *in_use,
            form_line(tr("Use no model"), tr("Records stay, and nothing more is sent."), self._stop),
        )
        switches = section(
            tr("Switches"),
            form_line(
                tr("Learn from what I say"),
                tr("Dream learns after each turn, and merges records when a project is idle."),
                self.learn,
            ),
            form_line(
                tr("Give records to agents"),
                tr("An agent gets up to five records that relate to your message. No model is called for this."),
                self.inject,
            ),
            form_line(tr("Maximum calls a day"), "", frame("", row(self._calls, self.limit))),
        )
        self.limit.setAccessibleName(tr("Maximum calls a day"))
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

    def _show_state(self, state: DreamStatus | UserError) -> None:
        if state == self._state:
            return
        clear(self._banners)
        if isinstance(state, UserError):
            self._state = None
            self._banners.addWidget(banner(translated(state.message), "over"))
            return
        self._state, settings = state, state.settings
        for shown, own in zip(self._routes, (settings.observe_model, settings.dream_model), strict=True):
            shown.setText(_route_name(settings, own))
        self._in_use.setVisible(bool(settings.providers))
        self._calls.setText(tr("{count} today", count=state.calls_today))
        self.dream_now.setEnabled(settings.resolve(settings.dream_model) is not None)
        if warning := next(self._warnings(state), None):
            self._banners.addWidget(warning)
        clear(self._runs)
        records = self._actions.service.dream_records
        lines = [_run_line(run, project_name(records, run.project)) for run in state.runs]
        lines = lines or [form_line(tr("No run yet."), "", None)]
        self._runs.addWidget(section(tr("The latest calls to the model"), *lines))

    def _warnings(self, state: DreamStatus) -> Iterator[QFrame]:
        """Yield a banner for each problem, the most important first. The page shows only the first."""
        settings = state.settings
        if state.storage_failed:
            yield banner(tr("Dream could not save. Check that the disk has room."), "over")
        if not settings.providers:
            pick = button(tr("Pick a model"), partial(self.tabs.show_tab, _MODEL_TAB), role="primary")
            yield banner(
                tr("Dream learns nothing until you pick a model. Until then nothing leaves this computer."),
                "accent",
                pick,
            )
        if state.calls_today >= settings.max_calls_per_day:
            yield banner(translated(describe("limit", str(settings.max_calls_per_day))), "warn")
        if state.is_full:
            yield banner(
                tr(
                    "New conversations are not observed, because the limit of {count:# conversation|# conversations} "
                    "(maxSessions) has been reached.",
                    count=settings.max_sessions,
                ),
                "warn",
            )
        failure = next((run for run in state.runs if run.has_failed and run.purpose == "observe"), None)
        if state.held_back and failure:
            text = tr(
                "{why} {count:# message is|# messages are} kept, and Dream will try again.",
                why=translated(describe(failure.outcome, failure.detail)),
                count=state.held_back,
            )
            yield banner(text, "warn", button(tr("Show"), partial(self.tabs.show_tab, _RUNS_TAB)))
        if state.runs and state.runs[0].has_failed:
            yield banner(
                translated(describe(state.runs[0].outcome, state.runs[0].detail)),
                "warn",
                button(tr("Show"), partial(self.tabs.show_tab, _RUNS_TAB)),
            )

    def _dream_now(self) -> None:
        self._actions.show(DreamDialog(self._actions, self.records.projects, self.records.project.currentData()))

    def _unpick(self) -> None:
        actions = self._actions
        actions.in_background(self._models.stop_using, tr("Not saved"), lambda _: actions.changed.emit())


def _route_name(settings: DreamSettings, own: Route | None) -> str:
    """Name the model for one purpose. `own` is the model that was picked for that purpose, if any."""
    if (model := settings.resolve(own)) is None:
        return tr("None") if own else tr("The conversation's own model, if it is on one of your providers")
    name = one_line(f"{model[1].model} · {model[0].base_url.split('/')[2]}")
    return name if own else tr("The conversation's own model, or else {model}", model=name)


def _run_line(run: Run, project: str) -> QFrame:
    what = tr("Observing") if run.purpose == "observe" else tr("Merging")
    title = row(ElidedLabel(f"{what} · {project}"), STRETCH, label(clock_time(run.time / 1000), "muted"))
    outcome = label(translated(describe(run.outcome, run.detail)), "warn" if run.has_failed else "muted", wrap=True)
    return frame("", column(title, outcome, spacing=3, margins=(16, 10, 14, 10)))
