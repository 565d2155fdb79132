"""The dialog *What agents see here*: each agent's files and blocks for one folder, with what is cut or ignored."""

import os
from collections.abc import Sequence

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QComboBox, QDialog, QFrame, QPlainTextEdit

from engramory_desktop.db.projects import Project
from engramory_desktop.files.paths import is_within, shorten
from engramory_desktop.messages import UserError
from engramory_desktop.service.loaded import OUR_RULES, AgentStart, Item
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.fetcher import Fetcher
from engramory_desktop.ui.texts import one_line, tooltip, tr, translated
from engramory_desktop.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    button,
    clear,
    column,
    frame,
    icon_button,
    label,
    row,
)
from engramory_desktop.ui.widgets.forms import scrolling
from engramory_desktop.ui.widgets.inputs import Choice
from engramory_desktop.ui.widgets.two_line_list import TwoLineList, TwoLineRow

_MOST_SHOWN = 100_000  # Characters of a file's text.


class LoadedDialog(QDialog):
    def __init__(self, actions: Actions, folder: str, projects: Sequence[Project]) -> None:
        super().__init__()
        self._actions = actions
        self._names = {path: project.name for project in projects for path in project.paths}
        self._fetcher: Fetcher[tuple[str, list[AgentStart]]] = Fetcher(self, actions, self._show_answer)
        self._answer: tuple[str, list[AgentStart]] = "", []
        self.lines: list[FileLine] = []

        self.folders = Choice()
        self.folders.setAccessibleName(tr("The folder in which the agent starts"))
        self.folders.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.agents, self.message = TwoLineList(tr("Agents")), label(role="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setMargin(24)
        self._lines = column(spacing=0)
        self._area = scrolling(column(self.message, self._lines, STRETCH, spacing=0))

        chooser = row(button(tr("Another folder…"), self._pick_folder))
        chooser.insertWidget(0, self.folders, 1)
        agents = frame("card", row(self.agents, margins=(6, 6, 6, 6)))
        agents.setFixedWidth(210)
        body = row(agents, spacing=12)
        body.addWidget(frame("card", row(self._area, margins=(1, 4, 2, 4))), 1)
        about = tr("What each agent has read before your first word, in order. Tokens are estimates.")
        heading = column(label(tr("What agents see here"), "title"), label(about, "muted", wrap=True), spacing=3)
        close = button(tr("Close"), self.reject)
        layout = column(heading, chooser, row(STRETCH, close), spacing=12, margins=(20, 18, 20, 16))
        layout.insertLayout(2, body, 1)
        self.setLayout(layout)
        self.setWindowTitle(tr("What agents see here"))
        self.setMinimumSize(640, 420)
        self.resize(880, 620)
        close.setDefault(True)

        self.folders.activated.connect(self._refresh)
        self.agents.chosen.connect(self._show_files)
        self.agents.setFocus()
        self.show_folder(folder)

    def show_folder(self, folder: str) -> None:
        self._names.setdefault(folder, os.path.basename(folder))
        choices = [(one_line(f"{name}  ·  {shorten(path)}"), path) for path, name in self._names.items()]
        self.folders.offer(sorted(choices, key=lambda choice: choice[0].casefold()), folder)
        self._refresh()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():  # A file may have been edited.
            self._refresh()
        super().changeEvent(event)

    def _pick_folder(self) -> None:
        if folder := self._actions.pick_folder(tr("The folder in which the agent starts")):
            self.show_folder(folder)

    def _refresh(self) -> None:
        folder, service = self.folders.currentData(), self._actions.service
        self._fetcher.fetch(lambda: (folder, service.agent_starts(folder)))

    def _show_answer(self, answer: tuple[str, list[AgentStart]] | UserError) -> None:
        if answer == self._answer:
            return
        self._answer = ("", []) if isinstance(answer, UserError) else answer
        starts = self._answer[1]
        self.agents.show_entries([_agent_row(start) for start in starts])
        if starts and self.agents.selected_row() is None:
            self.agents.select_row(next((at for at, start in enumerate(starts) if _cut_count(start)), 0))
        else:
            self._show_files()
        if isinstance(answer, UserError):
            self.message.setText(translated(answer.message))

    def _show_files(self) -> None:
        (folder, starts), at = self._answer, self.agents.selected_row()
        start = None if at is None else starts[at]
        clear(self._lines)
        self.lines = [FileLine(item, folder) for item in start.items] if start else []
        for number, line in enumerate(self.lines):
            if number:
                self._lines.addWidget(frame("rule"))
            self._lines.addWidget(line)
        if start:
            self.message.setText(tr("{agent} starts with no instructions and no memory here.", agent=start.title))
        else:
            self.message.setText("" if starts else tr("No agent was found on this computer."))
        self.message.setVisible(not self.lines)
        self._area.verticalScrollBar().setValue(0)


class FileLine(QFrame):
    """One file or block. Its text is shown only on request, since the screen may be shared."""

    def __init__(self, item: Item, folder: str) -> None:
        super().__init__()
        self.item = item
        self.text: QPlainTextEdit | None = None
        self._text_card: QFrame | None = None
        self.name = ElidedLabel(_name(item, folder), "muted" if item.state == "ignored" else "")
        self.name.setToolTip("" if item.path == OUR_RULES else tooltip(item.path))
        top = row(self.name, STRETCH)
        if item.state != "loaded":
            top.addWidget(label(tr("Cut"), "over") if item.state == "cut" else label(tr("Ignored"), "warn"))
        self.toggle = icon_button(tr("Show the text"), "eye", self._toggle_text)
        if item.state != "ignored":
            top.addWidget(label(tr("{count:# token|# tokens}", count=item.tokens), "muted"))
            top.addWidget(self.toggle)
        about = f"{_kind_name(item)} · {translated(item.reason)}" if item.reason else _kind_name(item)
        below = label(about, "over" if item.state == "cut" else "muted", wrap=True)
        self._column = column(top, below, spacing=2, margins=(14, 7, 10, 8))
        self.setLayout(self._column)

    def _toggle_text(self) -> None:
        if self._text_card:
            self._text_card.setVisible(self._text_card.isHidden())
            return
        shown = self.item.text[:_MOST_SHOWN]
        if shown != self.item.text:
            shown += f"\n\n{tr('Only the start is shown here.')}"
        self.text = QPlainTextEdit(shown, readOnly=True, tabChangesFocus=True)
        self.text.setAccessibleName(tr("What the model gets of {name}", name=self.name.text()))
        self._text_card = frame("card", row(self.text, margins=(8, 6, 4, 6)))
        self._text_card.setFixedHeight(180)
        self._column.addWidget(self._text_card)
        self._text_card.show()


def _cut_count(start: AgentStart) -> int:
    return sum(item.state == "cut" for item in start.items)


def _agent_row(start: AgentStart) -> TwoLineRow:
    mark = tr("{count} cut", count=cut) if (cut := _cut_count(start)) else ""
    total = tr("About {count:# token|# tokens}", count=start.tokens) if start.tokens else tr("Nothing is loaded")
    return TwoLineRow(start.name, start.title, total, mark, "over")


def _name(item: Item, folder: str) -> str:
    if item.path == OUR_RULES:
        return tr("Engramory's rules for keeping memory")
    return one_line(os.path.relpath(item.path, folder) if is_within(item.path, folder) else shorten(item.path))


def _kind_name(item: Item) -> str:
    return {
        "instructions": tr("Instructions"),
        "rule": tr("Rule"),
        "import": tr("Imported"),
        "memory": tr("Its own memory"),
        "setting": tr("Setting"),
        "app": tr("From Engramory"),
    }[item.kind]
