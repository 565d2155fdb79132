"""The Review page: what needs attention, and then what agents changed since the user last looked."""

from collections.abc import Callable
from typing import Protocol, cast

from PySide6.QtWidgets import QWidget

from engramory_desktop.service.daemon.running import Snapshot
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.pages.review.attention import AttentionSection
from engramory_desktop.ui.texts import tr
from engramory_desktop.ui.widgets.forms import ScrollPage


class Section(Protocol):
    """A part of the page. It must also be a `QWidget`, and hides itself while it has nothing to show."""

    def show_snapshot(self, snapshot: Snapshot) -> None: ...


# From top to bottom.
SECTIONS: tuple[Callable[[Actions], Section], ...] = (AttentionSection,)


class ReviewPage(ScrollPage):
    """Shows the sections, one below the other."""

    def __init__(self, actions: Actions) -> None:
        super().__init__(tr("Review"))
        self.parts = [build(actions) for build in SECTIONS]
        for part in self.parts:
            self.sections.addWidget(cast(QWidget, part))

    def show_snapshot(self, snapshot: Snapshot) -> None:
        for part in self.parts:
            part.show_snapshot(snapshot)
