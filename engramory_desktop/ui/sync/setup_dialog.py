"""Asks for the sync repository, and lists what would be sent. Nothing leaves until the user agrees."""

import contextlib
from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QLineEdit

from engramory_desktop.files.paths import shorten
from engramory_desktop.messages import UserError
from engramory_desktop.service.sync.setup import Setup, machine_name
from engramory_desktop.service.sync.syncing import WHAT_SETUP_SAYS, Offer
from engramory_desktop.sync.git import without_credentials
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.texts import menu_text, store_name, tooltip, tr, translated
from engramory_desktop.ui.widgets.basics import STRETCH, ElidedLabel, banner, button, column, frame, label, row
from engramory_desktop.ui.widgets.forms import scrolling


def open_setup(actions: Actions) -> None:
    def read() -> tuple[Setup | None, list[Offer]]:
        setup = None
        with contextlib.suppress(UserError):  # A broken setup is about to be replaced.
            setup = actions.service.sync.setup()
        return setup, actions.service.sync.offers()

    actions.in_background(read, tr("Not opened"), lambda found: actions.show(SetupDialog(actions, *found)))


class SetupDialog(QDialog):
    def __init__(self, actions: Actions, setup: Setup | None, offers: Sequence[Offer]) -> None:
        super().__init__()
        self._actions, self._setup, self._offers = actions, setup, offers
        self.target = QLineEdit(without_credentials(setup.target) if setup else "")
        self.target.setPlaceholderText(tr("A private git repository's address, or a folder"))
        self.machine = QLineEdit(setup.machine if setup else machine_name())
        self.target.setAccessibleName(tr("Repository"))
        form = QFormLayout()
        form.addRow(label(tr("Repository")), row(self.target, button(tr("Choose a folder…"), self._pick_folder)))
        form.addRow(tr("This computer's name"), self.machine)
        self.boxes = [QCheckBox(menu_text(store_name(offer.place), 30)) for offer in offers]
        stores = column(spacing=5, margins=(10, 8, 10, 8))
        for box, offer in zip(self.boxes, offers, strict=True):
            box.setChecked(not (offer.is_left_out or offer.stays_because))
            box.setEnabled(not offer.stays_because)
            box.setToolTip(tooltip(offer.place.path))
            size = tr("{count:# file|# files}", count=offer.files)
            why = offer.stays_because and tr("Stays here: {why}", why=offer.stays_because)
            line = row(box, spacing=10)
            line.addWidget(ElidedLabel(why or f"{size} · {shorten(offer.place.path)}", "muted"), 1)
            stores.addLayout(line)
        if not offers:
            stores.addWidget(label(tr("There is no memory here yet. What the repository has will arrive."), "muted"))
        stores.addStretch()
        self.problem = label(role="over", wrap=True)
        self._agree = button(tr("Save") if setup else tr("Start syncing"), self._set_up, role="primary")
        layout = column(
            label(tr("Back up and sync your memory"), "heading"), form, spacing=12, margins=(20, 18, 20, 16)
        )
        layout.addWidget(label(tr("These stores are sent. Untick one to keep it on this computer.")))
        layout.addWidget(frame("card", row(scrolling(stores), margins=(1, 2, 2, 2))), 1)
        layout.addWidget(banner(translated(WHAT_SETUP_SAYS), "warn"))
        layout.addWidget(self.problem)
        layout.addLayout(row(STRETCH, button(tr("Cancel"), self.reject), self._agree))
        self.setLayout(layout)
        self.setWindowTitle(tr("Sync"))
        self.resize(680, 560)
        self.problem.hide()
        self._agree.setDefault(True)
        self._agree.setEnabled(bool(setup))
        self.target.textChanged.connect(lambda text: self._agree.setEnabled(bool(text.strip())))
        self.target.setFocus()

    def _pick_folder(self) -> None:
        if folder := self._actions.pick_folder(tr("Choose a folder for the repository")):
            self.target.setText(folder)

    def _set_up(self) -> None:
        sync, target, machine = self._actions.service.sync, self.target.text().strip(), self.machine.text()
        if self._setup and target == without_credentials(self._setup.target):
            target = self._setup.target
        unticked = (offer for offer, box in zip(self._offers, self.boxes, strict=True) if not box.isChecked())
        left_out = [offer.place for offer in unticked if offer.is_left_out or not offer.stays_because]
        self.setEnabled(False)
        self.problem.hide()
        self._actions.attempt(lambda: sync.set_up(target, left_out, machine), self._finish)

    def _finish(self, result: UserError | None) -> None:
        self.setEnabled(True)
        if isinstance(result, UserError):
            self.problem.setText(translated(result.message))
            self.problem.show()
        else:
            actions = self._actions
            actions.changed.emit()
            actions.attempt(actions.service.sync.run, lambda _: actions.changed.emit())
            self.accept()
