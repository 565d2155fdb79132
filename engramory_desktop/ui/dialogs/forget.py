"""The *Forget for good* dialog. It asks first, and offers to remove Dream's records that say the same as the note."""

from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox, QDialog

from engramory_desktop.db.forgotten import WHAT_GIT_KEEPS
from engramory_desktop.db.sync import is_set_up
from engramory_desktop.dream.records import Record
from engramory_desktop.messages import UserError, say
from engramory_desktop.store.model import Place
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.texts import menu_text, one_line, tooltip, tr, translated
from engramory_desktop.ui.user_actions.store_actions import Receipt
from engramory_desktop.ui.widgets.basics import STRETCH, ElidedLabel, banner, button, column, frame, label, row
from engramory_desktop.ui.widgets.forms import scrolling


def offer_forgetting(actions: Actions, place: Place, file: str) -> None:
    actions.in_background(
        lambda: actions.service.records_like(place, file),
        tr("Not changed"),
        lambda records: actions.show(ForgetDialog(actions, place, file, records)),
    )


class ForgetDialog(QDialog):
    def __init__(self, actions: Actions, place: Place, file: str, records: Sequence[Record]) -> None:
        super().__init__()
        self._actions, self._place, self._file, self._records = actions, place, file, records
        self.boxes = [QCheckBox(menu_text(f"{record['title']}: {record['content']}", 60)) for record in records]
        for box, record in zip(self.boxes, records, strict=True):
            box.setToolTip(tooltip(record["title"], record["content"]))
        what = label(
            tr("The note, its line in the index and all its history will be removed. This cannot be undone."), wrap=True
        )
        layout = column(
            ElidedLabel(tr("Forget {file} for good?", file=one_line(file)), "heading"),
            what,
            spacing=12,
            margins=(20, 18, 20, 16),
        )
        if is_set_up(actions.service.folders.data):
            layout.addWidget(banner(translated(WHAT_GIT_KEEPS), "warn"))
        if records:
            hint = tr(
                "{count:This record of Dream seems|These records of Dream seem} to say the same. "
                "Tick {count:it|any} to remove it with the note.",
                count=len(records),
            )
            boxes = scrolling(column(*self.boxes, STRETCH, spacing=3, margins=(10, 8, 10, 8)))
            layout.addWidget(label(hint, "muted", wrap=True))
            layout.addWidget(frame("card", row(boxes, margins=(1, 2, 2, 2))), 1)
        cancel = button(tr("Cancel"), self.reject)
        layout.addLayout(row(STRETCH, cancel, button(tr("Forget for good"), self._forget, role="danger")))
        self.setLayout(layout)
        self.setWindowTitle(tr("Forget for good"))
        self.resize(560, layout.totalHeightForWidth(560))
        cancel.setDefault(True)
        cancel.setFocus()

    def _forget(self) -> None:
        actions, place, file = self._actions, self._place, self._file
        ticked = [record for record, box in zip(self._records, self.boxes, strict=True) if box.isChecked()]

        def forget() -> list[str]:
            actions.service.dream_records.remove(ticked)
            return actions.service.upkeep.forget(place, file)

        def done(uncleaned: list[str]) -> None:
            actions.changed.emit()
            actions.done.emit(Receipt(place, tr("The note is forgotten for good."), None))
            for path in uncleaned:
                problem = say("This damaged database could not be cleaned. Delete it, as it may hold the note's text.")
                actions.report(tr("Forget for good"), UserError(problem, path))

        self.accept()
        actions.in_background(forget, tr("Not changed"), done)
