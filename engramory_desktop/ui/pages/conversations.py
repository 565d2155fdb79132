"""The Agents page's list of conversations: what tells each apart, whether it gets memory, and the user's marks."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QFrame, QLabel, QPushButton

from engramory_desktop.audience.speakers import GUESTS
from engramory_desktop.files.paths import shorten
from engramory_desktop.hosts.registry import TITLES
from engramory_desktop.messages import UserError
from engramory_desktop.service.audiences import PAGE_SIZE, Conversation, Page
from engramory_desktop.service.daemon.running import Snapshot
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.dialogs.message_boxes import question_box
from engramory_desktop.ui.fetcher import Fetcher
from engramory_desktop.ui.texts import clock_time, one_line, tooltip, tr, translated
from engramory_desktop.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    button,
    clear,
    column,
    frame,
    label,
    row,
    search_field,
)
from engramory_desktop.ui.widgets.forms import form_line

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_MARGINS = 16, 11, 14, 11


class ConversationList(QFrame):
    """Shows one page of conversations at a time, and searches all of them."""

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._actions = actions
        self._fetcher: Fetcher[Page] = Fetcher(self, actions, self._show_page)
        self._start = 0
        self._fetched_for: object = None
        self._shown: object = None
        self.field = search_field(tr("Find a conversation"))
        self.field.setFixedWidth(15 * self.fontMetrics().height())
        self.field.textChanged.connect(lambda: self._go_to(0))
        self._private_note = label(
            tr("Nothing is in social mode, so every conversation gets memory, whoever writes in it."),
            "muted",
            wrap=True,
        )
        self._rows = column(spacing=0)
        self._position = label(role="muted")
        self._newer = button(tr("Newer"), lambda: self._go_to(max(0, self._start - PAGE_SIZE)))
        self._older = button(tr("Older"), lambda: self._go_to(self._start + PAGE_SIZE))
        self._pager = frame("", row(self._position, STRETCH, self._newer, self._older))
        heading = row(label(tr("Recent conversations"), "heading"), STRETCH, self.field)
        self.setLayout(column(heading, self._private_note, self._pager, frame("card", self._rows)))
        self._pager.hide()
        actions.changed.connect(self._fetch_if_visible)  # A mark on an older page changes no snapshot.

    def show_snapshot(self, snapshot: Snapshot) -> None:
        """Fetch the page again if the latest conversations, their times as shown, or the settings have changed."""
        latest = snapshot.agents.conversations
        self._private_note.setVisible(bool(latest) and not snapshot.settings.is_social_anywhere)
        self.field.setVisible(bool(latest))
        if (state := (_as_displayed(latest), snapshot.settings)) != self._fetched_for:
            self._fetched_for = state
            self._go_to(self._start)

    def _fetch_if_visible(self) -> None:
        if self.isVisible():
            self._go_to(self._start)

    def _go_to(self, start: int) -> None:
        self._start = start
        self._fetcher.fetch(partial(self._actions.service.audiences.page, self.field.text(), start))

    def _show_page(self, page: Page | UserError) -> None:
        """Rebuild the rows if they have changed, and keep the keyboard on the same button."""
        if isinstance(page, UserError):
            self._shown = None
            self._show_rows([form_line(translated(page.message), "", None)])
            return
        last = page.start + len(page.conversations)
        self._position.setText(tr("{first} to {last} of {total}", first=page.start + 1, last=last, total=page.total))
        self._newer.setEnabled(page.start > 0)
        self._older.setEnabled(last < page.total)
        self._pager.setVisible(page.start > 0 or page.total > PAGE_SIZE)
        nothing = tr("No conversation matches.") if self.field.text().strip() else tr("No conversation yet.")
        if (state := (_as_displayed(page.conversations), nothing)) == self._shown:
            return
        self._shown = state
        focused = self.focusWidget()
        focused_name = focused.objectName() if focused and focused.hasFocus() else ""
        self._show_rows([self._row(one) for one in page.conversations] or [form_line(nothing, "", None)])
        if focused_name and (again := self.findChildren(QAbstractButton, focused_name)):
            again[-1].setFocus()

    def _show_rows(self, rows: list[QFrame]) -> None:
        clear(self._rows)
        for part in [part for one in rows for part in (frame("rule"), one)][1:]:
            self._rows.addWidget(part)
            part.show()

    def _row(self, conversation: Conversation) -> QFrame:
        session = conversation.session
        name = ElidedLabel(_name(conversation), "strong")
        name.setToolTip(tooltip(session.title or "", session.id))
        place = [clock_time(conversation.active), shorten(session.cwd or "")]
        if session.title:
            place.append(_short_id(session.id))
        when = ElidedLabel(one_line("  ·  ".join(filter(None, place))), "muted")
        when.setToolTip(tooltip(session.cwd or "", session.id))
        text = column(
            row(name, *_badges(conversation), STRETCH), label(_origin(conversation), wrap=True), when, spacing=3
        )
        text.addWidget(label(_reason(conversation), "muted", wrap=True))
        if warning := _warning(conversation):
            text.addWidget(label(warning, "warn", wrap=True))
        buttons = column(*self._buttons(conversation), spacing=6)
        buttons.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        layout = row(spacing=16, margins=_MARGINS)
        layout.addLayout(text, 1)
        layout.addLayout(buttons)
        return frame("", layout)

    def _buttons(self, conversation: Conversation) -> Iterator[QPushButton]:
        audiences, key = self._actions.service.audiences, conversation.session.id

        def make(text: str, slot: str, on_click: Callable[[], object]) -> QPushButton:
            widget = button(text, on_click)
            widget.setObjectName(f"{slot} {key!a}")
            widget.setAccessibleDescription(_name(conversation))
            return widget

        def saving(change: Callable[[str, bool], None], value: bool) -> Callable[[], None]:
            return partial(self._actions.write, partial(change, key, value))

        if conversation.is_group:
            yield make(tr("Not a group"), "group", saving(audiences.mark_group, False))
            return
        if conversation.marked:
            yield make(tr("Remove the mark"), "mark", saving(audiences.mark_only_owner, False))
        elif conversation.standing.markable:
            ask = partial(self._ask_if_alone, conversation, saving(audiences.mark_only_owner, True))
            yield make(tr("Only I write here…"), "mark", ask)
        if not (conversation.outsider and conversation.outsider.why in GUESTS):
            yield make(tr("This is a group"), "group", saving(audiences.mark_group, True))

    def _ask_if_alone(self, conversation: Conversation, mark: Callable[[], None]) -> None:
        # The question names the conversation, because a new message can move the rows just before the click.
        question = tr(
            "Are you the only one who writes in this conversation, or reads it?\n\n"
            "It gets your memory from its next message on. If a bridge brings other people into it without saying so, "
            "as a group chat can, they can learn what the character knows of you."
        )
        named = f"{question}\n\n{_name(conversation)}\n{_origin(conversation)}"
        self._actions.show(question_box(named, tr("Only I write here"), tr("Cancel"), mark))


def _as_displayed(conversations: tuple[Conversation, ...]) -> list[tuple[Conversation, str]]:
    """Return the conversations with their times to the minute, so that a mere second's change redraws nothing."""
    return [(one._replace(active=0), clock_time(one.active)) for one in conversations]


def _name(conversation: Conversation) -> str:
    return one_line(conversation.session.title or _short_id(conversation.session.id))


def _short_id(session_id: str) -> str:
    """Shorten a random id. Any other is kept whole, because a bridge often puts the chat's number or name in it."""
    return _UUID.sub(lambda found: found[0][-8:], session_id)


def _origin(conversation: Conversation) -> str:
    """Name the agent, and the conversation's bridges, profile, preset and character."""
    session = conversation.session
    parts = [TITLES.get(session.host, session.host)[:24], *conversation.bridges]
    if session.profile:
        parts.append(tr("Profile: {name}", name=session.profile))
    if session.preset:
        parts.append(tr("Preset: {name}", name=session.preset))
    if conversation.character:
        parts.append(tr("Character: {name}", name=conversation.character.name))
    return "  ·  ".join(one_line(part)[:60] for part in parts)


def _badges(conversation: Conversation) -> Iterator[QLabel]:
    """Say whose the conversation is, if that is known, and whether it gets memory."""
    outsider = conversation.outsider
    is_broken = conversation.character is not None and conversation.character.problem is not None
    if outsider and outsider.why in ("group", "marked_group"):
        yield label(tr("A group's"), "chip")
    elif conversation.standing.is_owners:
        yield label(tr("Yours"), "good")
    elif (outsider and outsider.why in GUESTS) or not (conversation.is_open or is_broken):
        yield label(tr("A guest's"), "chip")
    elif outsider:
        yield label(tr("A bridge's"), "chip")
    if conversation.is_open:
        yield label(tr("Gets memory"), "warn" if outsider else "muted")
    else:
        yield label(tr("Gets no memory"), "muted")


def _reason(conversation: Conversation) -> str:
    character = conversation.character
    if character and character.problem:
        return tr(
            "The character {name} gets no memory, because {problem}.", name=character.name, problem=character.problem
        )
    return one_line(translated(conversation.standing.reason))


def _warning(conversation: Conversation) -> str:
    """Warn that a conversation holds memory which someone else could get out of its agent."""
    if conversation.was_given_memory and not conversation.is_open:
        return tr("It was given memory before it was closed, and its agent still has that.")
    if conversation.was_given_memory and conversation.outsider:
        return tr("It has been given memory, which anyone who writes here can ask about.")
    return ""
