"""The dialog for adding or editing one of Dream's records."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QPlainTextEdit

from engramory_desktop.dream.export import moment_of
from engramory_desktop.dream.records import CONTENT, TITLE, Record, end_of, project_of, visible_tags
from engramory_desktop.messages import UserError, say
from engramory_desktop.store.dates import field_date
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.pages.dream.terms import kind_names, project_choices
from engramory_desktop.ui.texts import tr, translated
from engramory_desktop.ui.widgets.basics import STRETCH, button, column, label, row
from engramory_desktop.ui.widgets.inputs import Choice


class RecordDialog(QDialog):
    def __init__(self, actions: Actions, projects: Sequence[str], project: str, record: Record | None = None) -> None:
        super().__init__()
        self._actions, self._record, shown = actions, record, record or {}
        self.kind, self.project = Choice(), Choice()
        self.kind.offer([(name, kind) for kind, name in kind_names().items()], shown.get("kind"))
        self.project.offer(
            project_choices(actions.service.dream_records, projects), project_of(record) if record else project
        )
        self.title = QLineEdit(shown.get("title", ""), maxLength=2 * TITLE)
        self.content, self.exceptions = (
            QPlainTextEdit(text, tabChangesFocus=True)
            for text in (shown.get("content", ""), "\n".join(shown.get("exceptions", ())))
        )
        self.exceptions.setPlaceholderText(tr("Cases in which it does not apply, one on each line"))
        self.exceptions.setMaximumHeight(4 * self.fontMetrics().height())
        self.tags = QLineEdit(
            ", ".join(visible_tags(record) if record else ()), placeholderText=tr("Separated by commas")
        )
        expiry = moment_of(shown["expiresAt"]).astimezone().date().isoformat() if "expiresAt" in shown else ""
        self.expires = QLineEdit(
            expiry,
            placeholderText=tr("Such as {day}. Empty: no end (a week for an activity)", day=date.today()),
        )
        self._before = self._texts()
        self._problem = label(role="over", wrap=True)
        form = QFormLayout(horizontalSpacing=14, verticalSpacing=8)
        for name, field in (
            (tr("Kind"), self.kind),
            (tr("Belongs to"), self.project),
            (tr("Title"), self.title),
            (tr("Text"), self.content),
            (tr("Exceptions"), self.exceptions),
            (tr("Tags"), self.tags),
            (tr("Last day"), self.expires),
        ):
            field.setAccessibleName(name)
            form.addRow(label(name), field)
        for area in (self.content, self.exceptions):
            area.setObjectName("input")
        for fixed in (self.kind, self.project):
            fixed.setEnabled(record is None)
        title = tr("Edit the record") if record else tr("Add a record")
        self._go = button(tr("Save"), self._save, role="primary")
        bottom = row(STRETCH, button(tr("Cancel"), self.reject), self._go)
        self.setLayout(
            column(label(title, "heading"), form, self._problem, bottom, spacing=10, margins=(20, 18, 20, 16))
        )
        self.setWindowTitle(title)
        self.resize(600, 480)
        self._go.setDefault(True)
        self.title.setFocus()

    def _texts(self) -> dict[str, str]:
        lines = {"title": self.title.text(), "tags": self.tags.text(), "expiresAt": self.expires.text()}
        return lines | {"content": self.content.toPlainText(), "exceptions": self.exceptions.toPlainText()}

    def _save(self) -> None:
        records, record, texts = self._actions.service.dream_records, self._record, self._texts()
        kind, project = self.kind.currentData(), self.project.currentData()
        changed = {key for key in texts if texts[key] != self._before[key]}

        def save() -> Record:
            values = _values(texts)
            if record:
                return records.update(record, {key: values[key] for key in changed}) if changed else record
            return records.create(
                project, {"kind": kind} | {key: value for key, value in values.items() if value is not None}
            )

        self._go.setEnabled(False)
        self._actions.attempt(save, self._saved)

    def _saved(self, result: Record | UserError) -> None:
        self._go.setEnabled(True)
        if isinstance(result, UserError):
            self._problem.setText(translated(result.message))
        else:
            self.accept()


def _values(texts: dict[str, str]) -> dict[str, Any]:
    """Turn the texts of the form into a record's fields. Raises `UserError` if one is not valid."""
    day = field_date(texts["expiresAt"])
    if texts["expiresAt"].strip() and day is None:
        raise UserError(say("Write the last day in the form 2026-03-05."))
    if not (0 < len(texts["title"].strip()) <= TITLE and 0 < len(texts["content"].strip()) <= CONTENT):
        raise UserError(
            say(
                "A record needs a title of up to {title} characters and a text of up to {content}.",
                title=TITLE,
                content=CONTENT,
            )
        )
    listed = {"tags": texts["tags"].replace("，", ",").split(","), "exceptions": texts["exceptions"].split("\n")}
    lists = {key: [part.strip() for part in parts if part.strip()] for key, parts in listed.items()}
    return {
        "title": texts["title"].strip(),
        "content": texts["content"].strip(),
        "expiresAt": day and end_of(day),
        **lists,
    }
