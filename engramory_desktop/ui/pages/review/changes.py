"""The middle of the Review page: a card for each fact that agents changed since the user last looked.

The snapshot says which facts are new. Only the newest few have cards, and only their texts are read, so the page opens
as quickly with a thousand as with ten. A card goes as soon as the user decides, and comes back if that fails.
"""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QLineEdit, QWidget
from shiboken6 import isValid

from engramory_desktop.messages import UserError
from engramory_desktop.service.daemon.running import Snapshot
from engramory_desktop.service.stores.review import Verdict
from engramory_desktop.store.model import Place
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.dialogs.note_editor import edit_note
from engramory_desktop.ui.fetcher import Fetcher
from engramory_desktop.ui.pages.review.card import Card, NewFact
from engramory_desktop.ui.texts import one_line, tr, translated
from engramory_desktop.ui.user_actions.store_actions import Receipt
from engramory_desktop.ui.widgets.basics import STRETCH, ElidedLabel, banner, button, column, frame, label, picture, row
from engramory_desktop.upkeep.review.facts import ChangedFact
from engramory_desktop.upkeep.review.wording import Wording

_AT_FIRST = 8  # Cards.
_READ_AHEAD = 4  # The texts of so many more are read, so that the next card is there at once.


class ChangesSection(QWidget):
    """Shows the cards, or says that there are none."""

    card_focused = Signal(QWidget)
    decided = Signal(object)  # Carries a `Receipt`.

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._actions = actions
        self._snapshot: Snapshot | None = None
        self._facts: list[NewFact] = []
        self._decided: set[NewFact] = set()  # Kept or undone, though the snapshot may still list them.
        self._wordings: dict[NewFact, Wording] = {}
        self._fetcher = Fetcher[dict[NewFact, Wording]](self, actions, self._take_wordings)
        self._limit, self._wants_focus = _AT_FIRST, False
        self._replaced: object = None  # The identity of the fact whose card was replaced while it had the focus.
        self.cards: list[Card] = []
        self._count = label(role="heading")
        hint = ElidedLabel(tr("K keeps · E edits · U undoes"), "muted")
        self._header = frame("", row(self._count, 6, hint, STRETCH, button(tr("Keep all"), self._keep_all)))
        self._list = column()
        self._more = button("", self._show_more, role="flat")
        self._calm = _calm_view()
        switch_on = button(tr("Switch it on"), lambda: actions.save({"history.enabled": True}))
        self._off = banner(tr("History is switched off, so nothing new is recorded."), "warn", switch_on)
        self.setLayout(column(self._off, self._header, self._list, self._more, self._calm))
        for part in (self._off, self._header, self._more, self._calm):
            part.hide()
        actions.names_only.changed.connect(self._show_names_only)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._facts = [NewFact(*found) for found in snapshot.history.new_facts(snapshot.stores)]
        if self._decided:
            self._decided &= set(self._facts)
        self._draw()

    def showEvent(self, event: QShowEvent) -> None:
        self._wants_focus = True
        QTimer.singleShot(0, self, self._draw)

    def _open_facts(self) -> list[NewFact]:
        return [new for new in self._facts if new not in self._decided] if self._decided else self._facts

    def _draw(self) -> None:
        if (snapshot := self._snapshot) is None:
            return
        facts = self._open_facts()
        wanted = facts[: self._limit + _READ_AHEAD]
        self._wordings = {new: self._wordings[new] for new in wanted if new in self._wordings}
        if (unread := [new for new in wanted if new not in self._wordings]) and not self._fetcher.is_busy:
            self._fetcher.fetch(partial(self._read, unread))
        if all(new in self._wordings for new in facts[: self._limit]):
            self._show_cards(facts[: self._limit])
        else:
            self._show_cards([card.new for card in self.cards if card.new not in self._decided])
        is_known = snapshot.complete and snapshot.history.knows_facts(snapshot.stores)
        self._off.setVisible(not snapshot.settings.history_enabled)
        self._calm.setVisible(is_known and not facts and snapshot.settings.history_enabled)
        self._header.setVisible(bool(facts))
        self._count.setText(tr("{count:# new change|# new changes}", count=len(facts)))
        self._more.setVisible(len(facts) > self._limit and bool(self.cards))
        self._more.setText(tr("Show more ({count})", count=len(facts) - self._limit))

    def _read(self, facts: Sequence[NewFact]) -> dict[NewFact, Wording]:
        """Read the facts' texts, off Qt's thread. A text that cannot be read is replaced by the reason."""
        wordings = {}
        for new in facts:
            try:
                wordings[new] = self._actions.service.review.wording(new.fact)
            except UserError as error:
                wordings[new] = Wording(new.fact.file, body=("", translated(error.message)))
        return wordings

    def _take_wordings(self, wordings: dict[NewFact, Wording] | UserError) -> None:
        if not isinstance(wordings, UserError):
            self._wordings |= wordings
            self._draw()

    def _show_cards(self, facts: list[NewFact]) -> None:
        """Keep the cards that stay, so that focus and scrolling do too. The focus of one that goes moves down."""
        old = {card.new: card for card in self.cards}
        if facts != list(old):
            focused = next((at for at, card in enumerate(self.cards) if _has_focus(card)), None)
            heirs = [] if focused is None else [*self.cards[focused:], *reversed(self.cards[:focused])]
            self.cards = [old.pop(new) if new in old else self._make_card(new) for new in facts]
            for at, card in enumerate(self.cards):
                if self._list.indexOf(card) != at:
                    self._list.insertWidget(at, card)
                    card.show()
            if heirs and heirs[0].new in old:
                self._pass_focus(heirs)
            elif self._replaced and all(card.new.fact.identity != self._replaced for card in self.cards):
                self._replaced = None
                if self.window().focusWidget() is self and self.cards:
                    self._focus(self.cards[0])
            for card in old.values():
                self._list.removeWidget(card)
                card.hide()
                card.deleteLater()
        for card in self.cards:
            card.show_time()
        if self._wants_focus and self.cards and self.isVisible():
            self._wants_focus = False
            if not isinstance(self.window().focusWidget(), QLineEdit | Card):
                self.cards[0].setFocus()

    def _pass_focus(self, heirs: list[Card]) -> None:
        """Move the focus from the first of these cards, which is going, to the next that stays."""
        if any(card.new.fact.identity == heirs[0].new.fact.identity for card in self.cards):
            self.setFocus()  # An agent has just changed the fact again. Its new card must not take the old one's key.
            self._replaced = heirs[0].new.fact.identity
        else:
            self._focus(next((card for card in (*heirs, *self.cards) if card in self.cards), self))

    def _make_card(self, new: NewFact) -> Card:
        card = Card(new, self._wordings[new], self._actions.names_only.is_on)
        card.keep_wanted.connect(partial(self._keep, [new], tr("Kept “{name}”.", name=one_line(card.wording.name))))
        card.undo_wanted.connect(partial(self._undo, new, one_line(card.wording.name)))
        card.edit_wanted.connect(partial(self._edit, new))
        card.step_wanted.connect(partial(self._step, new))
        return card

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) and self.cards:
            self._focus(self.cards[0])
        else:
            super().keyPressEvent(event)

    def _focus(self, widget: QWidget) -> None:
        widget.setFocus()
        if widget is not self:
            self.card_focused.emit(widget)

    def _step(self, start: NewFact, by: int) -> None:
        at = [card.new for card in self.cards].index(start) + by
        if 0 <= at < len(self.cards):
            self._focus(self.cards[at])
        elif at > 0 and self._more.isVisible():
            self._show_more()

    def _show_more(self) -> None:
        self._limit += 3 * _AT_FIRST
        self._draw()

    def _show_names_only(self, is_on: bool) -> None:
        for card in self.cards:
            card.show_names_only(is_on)

    def _edit(self, new: NewFact) -> None:
        if new.fact.has_note and new.fact.file != new.place.index_name:
            edit_note(self._actions, new.place, new.fact.file)
        elif self._snapshot:  # The fact stands in the index itself.
            for store in (store for store in self._snapshot.stores if store.place == new.place):
                self._actions.open_file(store, new.fact.file)

    def _keep_all(self) -> None:
        facts = self._open_facts()
        self._keep(facts, tr("Kept {count:# change|# changes}.", count=len(facts)))

    def _keep(self, facts: Sequence[NewFact], text: str) -> None:
        by_place: dict[Place, list[ChangedFact]] = {}
        for place, fact in facts:
            by_place.setdefault(place, []).append(fact)
        review = self._actions.service.review
        self._decide(facts, lambda: [review.keep(place, kept) for place, kept in by_place.items()], text)

    def _undo(self, new: NewFact, name: str) -> None:
        review = self._actions.service.review
        self._decide([new], lambda: [review.undo(*new)], tr("Undid the change to “{name}”.", name=name))

    def _decide(self, facts: Sequence[NewFact], job: Callable[[], list[Verdict]], text: str) -> None:
        """Take the cards away, run the job, and give a receipt that can bring them back."""

        def done(verdicts: list[Verdict] | UserError) -> None:
            self._actions.changed.emit()
            if isinstance(verdicts, UserError):
                self._actions.report(tr("Not changed"), verdicts)
                self._reopen(facts)
            elif verdicts and isValid(self):
                place = verdicts[0].place
                remarks = [translated(remark) for remark in self._actions.service.history.take_remarks(place)]
                lines = remarks if remarks and verdicts[0].change is None else [text, *remarks]
                back = partial(self._reconsider, facts, verdicts)
                self.decided.emit(Receipt(place, "\n".join(lines), None, undo=back))

        self._decided.update(facts)
        self._draw()
        self._actions.attempt(job, done)

    def _reconsider(self, facts: Sequence[NewFact], verdicts: Sequence[Verdict]) -> None:
        review = self._actions.service.review

        def reconsider() -> None:
            for verdict in verdicts:
                review.reconsider(verdict)

        def done(_: None) -> None:
            self._actions.changed.emit()
            self._reopen(facts)

        self._actions.in_background(reconsider, tr("Not changed"), done)

    def _reopen(self, facts: Sequence[NewFact]) -> None:
        if isValid(self):
            self._decided.difference_update(facts)
            self._wants_focus = True
            self._draw()


def _has_focus(card: Card) -> bool:
    focused = card.window().focusWidget()
    return focused is not None and (focused is card or card.isAncestorOf(focused))


def _calm_view() -> QWidget:
    texts = (
        label(tr("You are up to date"), "heading"),
        label(tr("What your agents add, change or remove in their memory will show here."), "muted", wrap=True),
    )
    for text in texts:
        text.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return frame("", column(row(STRETCH, picture("review", 44, "faint"), STRETCH), *texts, margins=(0, 20, 0, 12)))
