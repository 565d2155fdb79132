"""Shows one record: its text, the user's words that back it, the records it replaced, and buttons to change it."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QLabel, QMenu, QWidget

from engramory_desktop.dream.export import moment_of
from engramory_desktop.dream.ledger import MOVES, Move
from engramory_desktop.dream.projects import is_character
from engramory_desktop.dream.records import Record, is_expired, now_ms, project_of, visible_tags
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.dialogs.message_boxes import question_box
from engramory_desktop.ui.pages.dream.terms import activity_name, kind_names, project_name, source_name, status_names
from engramory_desktop.ui.texts import ago, day_name, one_line, tr
from engramory_desktop.ui.widgets.basics import STRETCH, button, clear, column, frame, icon_button, label, row
from engramory_desktop.ui.widgets.forms import scrolling


class RecordView(QFrame):
    edit_wanted = Signal(object)

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._actions = actions
        self._shown: tuple[Record | None, Sequence[Record]] = None, ()
        self._parts = column(spacing=6)
        self._nothing = label(tr("Select a record to read it."), "muted", wrap=True)
        self._nothing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._moves = {
            "accept": button(tr("Accept"), partial(self._move, "accept"), role="primary"),
            "reject": button(tr("Reject"), partial(self._move, "reject")),
            "revoke": button(tr("Revoke"), partial(self._move, "revoke")),
            "restore": button(tr("Bring back"), partial(self._move, "restore")),
        }
        self.menu = QMenu(self)
        self._promote = self.menu.addAction(tr("Use in every project"), partial(self._move, "promote"))
        self.menu.addAction(tr("Remove for good…"), self._ask_to_remove)
        more = icon_button(tr("More for this record"), "more", role="square")
        more.setMenu(self.menu)
        buttons = row(
            *self._moves.values(),
            button(tr("Edit…"), lambda: self.edit_wanted.emit(self._shown[0])),
            STRETCH,
            more,
            spacing=6,
            margins=(12, 0, 10, 10),
        )
        self._body = frame("", column(scrolling(column(self._parts, STRETCH, margins=(14, 10, 12, 6))), buttons))
        self._body.hide()
        self.setObjectName("card")
        self.setLayout(column(self._nothing, self._body, margins=(1, 2, 2, 1)))

    def show_record(self, record: Record | None, replaced: Sequence[Record] = ()) -> None:
        if (record, replaced) == self._shown:
            return
        self._shown = record, replaced
        self._nothing.setVisible(record is None)
        self._body.setVisible(record is not None)
        clear(self._parts)
        if record:
            project = project_name(self._actions.service.dream_records, project_of(record))
            for part in _parts(record, project, replaced):
                self._parts.addWidget(part)
            possible = {move for move, (starts, _) in MOVES.items() if record["status"] in starts}
            for move, control in self._moves.items():
                control.setVisible(move in possible)
            self._promote.setVisible(not is_character(project_of(record)))
            self._promote.setEnabled(
                "promote" in possible and bool(project_of(record)) and not is_expired(record, now_ms())
            )

    def _move(self, move: Move) -> None:
        if record := self._shown[0]:
            records = self._actions.service.dream_records
            self._actions.in_background(lambda: records.move(record, move), tr("Not changed"))

    def _ask_to_remove(self) -> None:
        if record := self._shown[0]:
            actions = self._actions
            remove = partial(
                actions.in_background, lambda: actions.service.dream_records.remove([record]), tr("Not changed")
            )
            question = tr("Remove “{title}” for good? This cannot be undone.", title=one_line(record["title"]))
            actions.show(question_box(question, tr("Remove"), tr("Cancel"), remove))


def _parts(record: Record, project: str, replaced: Sequence[Record]) -> Iterator[QWidget]:
    context, procedure = record.get("context", {}), record.get("procedure", {})
    facts = (
        kind_names()[record["kind"]],
        status_names()[record["status"]],
        activity_name(context.get("activityStatus", "")),
        project,
    )
    yield _text(record["title"], "heading")
    yield _text(" · ".join(filter(None, facts)), "muted")
    yield _text(record["content"])
    if record["status"] == "candidate" and replaced:
        yield _text(tr("Nothing is replaced until you accept this."), "warn")
    steps = [step for name in ("when", "steps", "avoid", "verify") for step in procedure.get(name, ())]
    labels = [context.get(name) for name in ("key", "subject", "domain", "eventTime")]
    about = [
        one
        for one in (*labels, *context.get("aliases", ()), *visible_tags(record))
        if one not in (None, "user", "general")
    ]
    for title, lines in (
        (tr("Your words"), [f"“{one['excerpt']}”" for one in record["evidence"] if one.get("excerpt")]),
        (tr("Exceptions"), record["exceptions"]),
        (tr("Procedure"), [procedure["goal"], *steps] if procedure else []),
        (
            tr("Would replace") if record["status"] in ("candidate", "rejected") else tr("What it replaced"),
            [f"{one['title']}: {one['content']}" for one in replaced],
        ),
        (tr("Also found by"), [", ".join(about)] if about else []),
    ):
        if lines:
            yield frame("", row(label(title, "caption"), margins=(0, 8, 0, 0)))
            yield from (frame("entry", row(_text(line), margins=(10, 6, 10, 6))) for line in lines)
    dates = [source_name(record["source"]), ago(record["updatedAt"] / 1000)]
    if "expiresAt" in record:
        day = day_name(moment_of(record["expiresAt"]).astimezone().date())
        dates.append(
            tr("expired on {day}", day=day) if is_expired(record, now_ms()) else tr("holds until {day}", day=day)
        )
    yield frame("", row(_text(" · ".join(dates), "muted"), margins=(0, 8, 0, 0)))


def _text(text: str, role: str = "") -> QLabel:
    # Zero-width spaces let a very long word, such as an address, wrap.
    widget = label(re.sub(r"(\S{30})(?=\S)", "\\1\u200b", text), role, wrap=True)
    widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return widget
