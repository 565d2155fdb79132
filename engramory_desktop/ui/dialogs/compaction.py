"""Shows a compaction before it is carried out: its steps, its gauges, which notes go where, and the diff."""

from collections import Counter
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from PySide6.QtWidgets import QCheckBox, QDialog

from engramory_desktop.messages import UserError
from engramory_desktop.store.edits import Stale
from engramory_desktop.store.model import Place, Store
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.diffs.diff_switch import diff_switch
from engramory_desktop.ui.diffs.diff_view import DiffView
from engramory_desktop.ui.fetcher import Fetcher
from engramory_desktop.ui.texts import number, one_line, store_name, tr, translated
from engramory_desktop.ui.user_actions.store_actions import Receipt
from engramory_desktop.ui.widgets.basics import STRETCH, ElidedLabel, banner, button, clear, column, frame, label, row
from engramory_desktop.ui.widgets.forms import scrolling
from engramory_desktop.ui.widgets.gauges import gauge_card
from engramory_desktop.upkeep.compaction.destinations import Destination, destinations
from engramory_desktop.upkeep.compaction.plan import Compaction, StepName
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.history.diffs import diff_of

_MOST_NAMES, _LONGEST_TITLE = 200, 90


class _Plan(NamedTuple):
    draft: Draft
    compaction: Compaction
    diff: str
    destinations: list[Destination]


class CompactionDialog(QDialog):
    def __init__(self, actions: Actions, place: Place, *, archive_personal: bool = False) -> None:
        super().__init__()
        self._actions, self._place = actions, place
        self._chosen: dict[StepName, bool] = {"archive-personal": archive_personal}
        self._plan: _Plan | None = None
        self._fetcher = Fetcher[_Plan](self, actions, self._show_plan)
        self._was_stale = False
        self.steps: dict[StepName, QCheckBox] = {}
        self._gauges, self._steps, self._notes = row(spacing=12), column(spacing=3), column()
        self.diff = DiffView(tr("The change"))
        self._where = column(label(tr("Making a plan…"), "muted"), spacing=12)
        words = scrolling(column(self._where, STRETCH, margins=(8, 6, 8, 6)))
        self._switch = diff_switch(words, self.diff)
        self.go = button(tr("Compact"), self._apply, role="primary")
        title = tr("Compact {name}", name=store_name(place))
        promise = tr("No text is lost: it moves into notes or the archive. You can undo this afterwards.")
        if not actions.service.history.is_on:
            promise = tr("No text is lost: it moves into notes or the archive. History is off, so there is no undo.")
        top = ElidedLabel(title, "heading"), label(promise, "muted", wrap=True), self._gauges, self._steps, self._notes
        layout = column(*top, spacing=10, margins=(20, 18, 20, 16))
        layout.addWidget(frame("card", row(words, self.diff, margins=(8, 6, 2, 6))), 1)
        layout.addLayout(row(self._switch, STRETCH, button(tr("Cancel"), self.reject), self.go))
        self.setLayout(layout)
        self.setWindowTitle(title)
        self.resize(760, 560)
        self.go.setDefault(True)
        self._make_plan()

    def _make_plan(self) -> None:
        def plan(chosen: dict[StepName, bool]) -> _Plan:
            draft, compaction = self._actions.service.upkeep.plan_compaction(self._place, chosen)
            return _Plan(draft, compaction, diff_of(reversed(draft.edits())), destinations(draft))

        self.go.setEnabled(False)
        self._fetcher.fetch(partial(plan, dict(self._chosen)))

    def _tick(self, name: StepName, on: bool) -> None:
        self._chosen[name] = on
        self._make_plan()

    def _show_plan(self, plan: _Plan | UserError) -> None:
        clear(self._notes)
        clear(self._where)
        if isinstance(plan, UserError):
            self._notes.addWidget(banner(translated(plan.message), "over"))
            self.diff.clear()
            return
        is_first = self._plan is None
        self._plan, compaction = plan, plan.compaction
        clear(self._gauges)
        after = Store(self._place, gauge=compaction.after)
        for limit in self._place.cap.limits:
            now = tr("now {figure}", figure=number(compaction.before.size.of(limit.unit), limit))
            self._gauges.addWidget(gauge_card(after, limit, now), 1)
        self._show_steps(compaction)
        if self._was_stale:
            self._notes.addWidget(
                banner(tr("An agent changed the store in the meantime, so the plan was made again."), "warn")
            )
        if compaction.after.state == "over":
            self._notes.addWidget(banner(tr("With these steps the index stays over its cap."), "warn"))
        if shortfall := compaction.shortfall:
            self._notes.addWidget(banner(translated(shortfall), "accent"))
        instead = tr("Tick a step to see what it changes.") if compaction.steps else tr("There is nothing to compact.")
        self.diff.show_diff(plan.diff)
        if not plan.diff:
            self.diff.show_message(instead)
        self._show_destinations(
            plan, tr("Only the index changes. Every note stays where it is.") if plan.diff else instead
        )
        self.go.setEnabled(
            bool(plan.diff) and all(self._chosen.get(one.name, one.ticked) == one.ticked for one in compaction.steps)
        )
        if is_first:
            self.go.setFocus()

    def _show_destinations(self, plan: _Plan, otherwise: str) -> None:
        titles = {} if self._actions.names_only.is_on else _descriptions(plan.draft)
        for what, names in plan.destinations:
            said = column(label(translated(what), "strong", wrap=True), spacing=3)
            listed = [_shortened(one_line(titles.get(name) or name)) for name in names[:_MOST_NAMES]]
            if len(names) > _MOST_NAMES:
                listed.append(tr("and {count} more", count=len(names) - _MOST_NAMES))
            if listed:
                said.addWidget(label("\n".join(f"•  {title}" for title in listed), "muted", wrap=True))
            self._where.addWidget(frame("", said))
        if not plan.destinations:
            self._where.addWidget(label(otherwise, wrap=True))

    def _show_steps(self, compaction: Compaction) -> None:
        focused = next((name for name, box in self.steps.items() if box.hasFocus()), None)
        clear(self._steps)
        self.steps = {step.name: QCheckBox(translated(step.summary)) for step in compaction.steps}
        for step, box in zip(compaction.steps, self.steps.values(), strict=True):
            box.setChecked(self._chosen.get(step.name, step.ticked))
            box.clicked.connect(partial(self._tick, step.name))
            self._steps.addWidget(box)
        for first, second in pairwise([*self.steps.values(), self.diff, self._switch]):
            self.setTabOrder(first, second)
        if focused in self.steps:
            self.steps[focused].setFocus()

    def _apply(self) -> None:
        if plan := self._plan:
            self.go.setEnabled(False)
            self._actions.attempt(lambda: self._actions.service.history.apply(plan.draft, "compact"), self._applied)

    def _applied(self, change: int | UserError | None) -> None:
        self._was_stale = isinstance(change, Stale)
        if isinstance(change, UserError):
            if not self._was_stale:
                self._actions.report(tr("Not changed"), change)
            self._make_plan()
        else:
            self.accept()
            self._actions.changed.emit()
            self._actions.done.emit(Receipt(self._place, tr("The index was compacted."), change))


def _descriptions(draft: Draft) -> dict[str, str]:
    """Return the description of each note by its name, unless several notes have that name."""
    counts = Counter(note.name for note in draft.notes.values())
    return {note.name: note.description for note in draft.notes.values() if counts[note.name] == 1}


def _shortened(title: str) -> str:
    return title if len(title) <= _LONGEST_TITLE else title[: _LONGEST_TITLE - 1] + "…"
