"""The Review page: what needs attention, and then what agents changed since the user last looked."""

from collections.abc import Callable
from functools import partial
from typing import Protocol, cast

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QWidget

from engramory_desktop.service.daemon.running import Snapshot
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.pages.review.attention import AttentionSection
from engramory_desktop.ui.pages.review.changes import ChangesSection
from engramory_desktop.ui.pages.review.suggestions import SuggestionsSection
from engramory_desktop.ui.pages.review.welcome import WelcomeSection
from engramory_desktop.ui.system.keys import StandardKey, bind
from engramory_desktop.ui.texts import tr
from engramory_desktop.ui.user_actions import store_actions
from engramory_desktop.ui.user_actions.store_actions import Receipt
from engramory_desktop.ui.widgets.basics import banner, button, clear, column, frame, icon_button
from engramory_desktop.ui.widgets.forms import ScrollPage
from engramory_desktop.ui.widgets.names_only_button import names_only_button


class Section(Protocol):
    """A part of the page. It must also be a `QWidget`, and hides itself while it has nothing to show."""

    def show_snapshot(self, snapshot: Snapshot) -> None: ...


# From top to bottom.
SECTIONS: tuple[Callable[[Actions], Section], ...] = (
    WelcomeSection,
    AttentionSection,
    ChangesSection,
    SuggestionsSection,
)


class ReviewPage(QWidget):
    """Shows the sections, one below the other. The receipt stays at the bottom, where it moves no card."""

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._actions = actions
        self._receipt: Receipt | None = None
        self._to_suggestions = button("", self._scroll_to_suggestions, role="flat")  # They may be far down the page.
        self._scroll = ScrollPage(tr("Review"), self._to_suggestions, names_only_button(actions))
        self._to_suggestions.hide()
        self.parts = [build(actions) for build in SECTIONS]
        for part in self.parts:
            self._scroll.sections.addWidget(cast(QWidget, part))
        self.changes = next(part for part in self.parts if isinstance(part, ChangesSection))
        self._suggestions = next(part for part in self.parts if isinstance(part, SuggestionsSection))
        self._suggestions.counted.connect(self._count_suggestions)
        self._receipts = column(margins=(22, 8, 22, 12))
        self._footer = frame("", self._receipts)
        self.setLayout(column(self._scroll, self._footer, spacing=0))
        self._footer.hide()
        self.changes.card_focused.connect(self._scroll_to)
        self.changes.decided.connect(self._show_receipt)
        actions.done.connect(self._show_receipt)
        bind(self, self._take_back, StandardKey.Undo)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        for part in self.parts:
            part.show_snapshot(snapshot)

    def hideEvent(self, event: QHideEvent) -> None:
        self._show_receipt(None)

    def _count_suggestions(self, count: int) -> None:
        self._to_suggestions.setText(tr("{count:# suggestion|# suggestions}", count=count))
        self._to_suggestions.setAccessibleName(self._to_suggestions.text())
        self._to_suggestions.setVisible(count > 0)

    def _scroll_to_suggestions(self) -> None:
        self._scroll.verticalScrollBar().setValue(self._suggestions.y())

    def _scroll_to(self, card: QWidget) -> None:
        QTimer.singleShot(0, card, lambda: self._scroll.ensureWidgetVisible(card, 0, 60))  # Once it is laid out.

    def _show_receipt(self, receipt: Receipt | None) -> None:
        self._receipt = receipt if self.isVisible() else None
        clear(self._receipts)
        self._footer.setVisible(self._receipt is not None)
        if self._receipt:
            can_undo = self._receipt.undo or self._receipt.change
            back = [button(tr("Take it back"), self._take_back)] if can_undo else []
            close = icon_button(tr("Close"), "close", partial(self._show_receipt, None))
            self._receipts.addWidget(banner(self._receipt.text, "accent", *back, close))

    def _take_back(self) -> None:
        receipt = self._receipt
        self._show_receipt(None)
        if receipt and receipt.undo:
            receipt.undo()
        elif receipt and receipt.change:
            store_actions.revert(self._actions, receipt.place, receipt.change, receipt.earlier)
