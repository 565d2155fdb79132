"""The *Dream now* dialog. It shows the model's plan for merging a project's records before anything changes."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QDialog

from engramory_desktop.dream.plans import Plan
from engramory_desktop.dream.records import Record
from engramory_desktop.messages import Refusal, UserError
from engramory_desktop.service.dream.user_plans import PlanPreview
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.diffs.diff_view import DiffView
from engramory_desktop.ui.pages.dream.terms import project_choices
from engramory_desktop.ui.texts import tr, translated
from engramory_desktop.ui.widgets.basics import STRETCH, button, column, frame, label, row
from engramory_desktop.ui.widgets.inputs import Choice


class DreamDialog(QDialog):
    def __init__(self, actions: Actions, projects: Sequence[str], project: str | None) -> None:
        super().__init__()
        self._actions, self._plans = actions, actions.service.dream_plans
        self._plan: Plan | None = None
        self._is_asking = False
        self.project, self.changes = Choice(), DiffView(tr("The change"))
        self.project.setAccessibleName(tr("Project"))
        choices = project_choices(actions.service.dream_records, projects)
        self.project.offer(choices, next(iter(projects), "") if project is None else project)
        self.ask, self.go = button(tr("Ask the model"), self._ask), button(tr("Apply"), self._apply, role="primary")
        self.go.setEnabled(False)
        self.state = label(
            tr("The model is sent the 64 newest records that this project or character sees, and proposes merges."),
            "muted",
            wrap=True,
        )
        layout = column(
            label(tr("Dream now"), "heading"),
            row(self.project, self.ask, STRETCH),
            self.state,
            spacing=10,
            margins=(20, 18, 20, 16),
        )
        layout.addWidget(frame("card", row(self.changes, margins=(8, 6, 2, 2))), 1)
        layout.addLayout(row(STRETCH, button(tr("Cancel"), self.reject), self.go))
        self.setLayout(layout)
        self.setWindowTitle(tr("Dream now"))
        self.resize(700, 500)
        self.ask.setFocus()
        self.project.currentIndexChanged.connect(self._drop_plan)
        self.rejected.connect(self._drop_plan)

    def _ask(self) -> None:
        self._drop_plan()
        self._set_asking(True)
        self.state.setText(tr("The model is working…"))
        self._actions.attempt(partial(self._preview, self.project.currentData()), self._show_plan)

    def _set_asking(self, on: bool) -> None:
        self._is_asking = on
        for control in (self.ask, self.project):
            control.setEnabled(not on)

    def _preview(self, project: str) -> tuple[PlanPreview, str]:
        """Ask the model, and write its plan as a diff from the old records to the merged ones."""
        preview = self._plans.preview(project)
        blocks = []
        for proposal in preview.plan["proposals"]:
            sources = self._actions.service.dream_records.with_ids(proposal["sourceIds"])
            blocks.append("\n".join([*(f"-{_as_line(source)}" for source in sources), f"+{_as_line(proposal)}"]))
        return preview, "\n\n".join(blocks)

    def _show_plan(self, result: tuple[PlanPreview, str] | UserError) -> None:
        self._set_asking(False)
        if isinstance(result, UserError):
            self.state.setText(translated(result.message))
            return
        preview, diff = result
        self._plan = preview.plan if preview.plan["status"] == "preview" else None
        self.state.setText(translated(preview.outcome))
        self.changes.show_diff(diff)
        self.go.setEnabled(self._plan is not None)
        (self.go if self._plan else self.ask).setFocus()
        if not self.isVisible():
            self._drop_plan()

    def _drop_plan(self) -> None:
        """Cancel the plan that is shown, or the one that the model is still working on."""
        plan, was_asking, project = self._plan, self._is_asking, self.project.currentData()

        def drop() -> None:
            if plan:
                self._plans.discard(plan)
            elif was_asking:
                self._plans.stop_asking(project)

        self._plan = None
        self.go.setEnabled(False)
        self.changes.clear()
        self._actions.attempt(drop, lambda _: None)  # A failure is harmless: an open plan changes nothing.

    def _apply(self) -> None:
        if plan := self._plan:
            self.go.setEnabled(False)
            self._actions.attempt(lambda: self._plans.apply(plan), self._applied)

    def _applied(self, result: Plan | UserError) -> None:
        if isinstance(result, UserError):
            self.state.setText(tr("Nothing was changed. {reason}", reason=result.message))
            self.go.setEnabled(isinstance(result, Refusal) and result.code == "SAVE_FAILED")
        else:
            self._plan = None
            self.accept()


def _as_line(record: Record) -> str:
    exceptions = " ".join(f"({case})" for case in record["exceptions"])
    return " ".join(f"{record['title']}: {record['content']} {exceptions}".split())
