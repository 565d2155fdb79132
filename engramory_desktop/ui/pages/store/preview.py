"""The reading pane: a note's fields as a header, its rendered text, and the notes that link to it."""

from functools import partial
from html import escape

from PySide6.QtCore import QTimer, QUrl, Signal
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QFrame, QTextBrowser

from engramory_desktop.db.note_uses import Use
from engramory_desktop.messages import UserError
from engramory_desktop.service.search import is_index
from engramory_desktop.service.stores.note_editing import can_edit
from engramory_desktop.store.model import Note, Store
from engramory_desktop.store.note_types import type_named
from engramory_desktop.ui import theme
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.fetcher import Fetcher
from engramory_desktop.ui.pages.store.note_html import NotePage, note_page, wrappable
from engramory_desktop.ui.pages.store.own_format_html import CUT_ANCHOR, own_format_page
from engramory_desktop.ui.texts import ago, group_name, one_line, tr, translated
from engramory_desktop.ui.widgets.basics import ElidedLabel, button, column, frame, icon_button, row

__all__ = ["Preview", "wrappable"]

_MOST_BACKLINKS = 100
_USE_MS = 5_000  # Other processes record a note's use, and no file of the store shows it.
_LONGEST_TITLE = 90  # In characters. A longer description in large type would fill the pane.
Shown = tuple[Store, Note]


class _Text(QTextBrowser):
    """A view of rich text that opens nothing and loads nothing by itself."""

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setTabChangesFocus(True)
        self.setAccessibleName(tr("Preview"))
        self.setStyleSheet("QTextBrowser { background: transparent; border: none; }")
        self.document().setIndentWidth(18)
        colours, fixed = theme.colours(), QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
        self.document().setDefaultStyleSheet(
            f"""
            p, ul, ol, pre, blockquote {{ margin-top: 5px; margin-bottom: 5px; }}
            p, li {{ line-height: 115%; }}
            h1, h2, h3, h4, h5, h6 {{ font-size: medium; font-weight: 600; margin-top: 12px; margin-bottom: 2px; }}
            h1, h2 {{ font-size: large; }}
            a {{ color: {colours.accent}; text-decoration: none; }}
            code, pre {{ font-family: "{fixed}"; background-color: {colours.hover}; }}
            pre {{ white-space: pre-wrap; }}
            blockquote {{ margin-left: 14px; margin-right: 0; color: {colours.muted}; }}
            hr {{ background-color: {colours.border}; }}
            .grid {{ border-collapse: collapse; margin-top: 6px; margin-bottom: 6px; }}
            .grid td, .grid th {{ border: 1px solid {colours.outline}; }}
            .title {{ font-size: large; font-weight: 600; line-height: 100%; margin-top: 0; }}
            .summary {{ font-weight: 600; line-height: 100%; margin-top: 0; }}
            .muted {{ color: {colours.muted}; }}
            .warn {{ color: {colours.warn}; }}
            """
        )

    def loadResource(self, kind: int, name: QUrl | str) -> None:
        return None


class Preview(QFrame):
    """Shows one note, and follows its file. A click on a link shows the note that it leads to."""

    closed = Signal()
    link_followed = Signal(object)  # Carries the `Note` that is now shown.

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._actions = actions
        self._showing: Shown | None = None
        self._page: NotePage | None = None
        self._backlinks: list[Note] = []
        self._use = Use()
        self._html = ""
        self._use_fetcher = Fetcher[tuple[Shown, Use]](self, actions, self._show_use)
        self._use_timer = QTimer(self, interval=_USE_MS)
        self._use_timer.timeout.connect(self._fetch_use)
        self._page_fetcher = Fetcher[tuple[Shown, NotePage]](self, actions, self._show_page)
        self._backlink_fetcher = Fetcher[tuple[Shown, list[Note]]](self, actions, self._show_backlinks)
        self._title = ElidedLabel(role="muted")
        self.text = _Text()
        self.text.anchorClicked.connect(self._follow)
        self._edit_button = button(tr("Edit"), self._edit, "edit", "flat")
        header = row(margins=(14, 5, 6, 4), spacing=2)
        header.addWidget(self._title, 1)
        header.addWidget(self._edit_button)
        header.addWidget(icon_button(tr("Close the preview"), "close", self.closed.emit))
        self.setObjectName("card")
        self.setMinimumWidth(200)
        self.setLayout(column(header, frame("rule"), row(self.text, margins=(10, 6, 2, 6)), spacing=0))

    def show_note(self, store: Store, note: Note | None) -> None:
        self._title.setText(one_line(note.file) if note else tr("Preview"))
        is_note = note is not None and not is_index(store.place, note.file)
        self._edit_button.setVisible(is_note and can_edit(store.place))
        before = self._showing
        if note is None:
            self.forget()
            self._set_html(f'<p class="muted">{escape(tr("Select a note to read it here."))}</p>')
        elif (store, note) != before:
            if before is None or (before[0].place.path, before[1].file) != (store.place.path, note.file):
                self.forget()
            self._showing = wanted = store, note
            self._page_fetcher.fetch(partial(self._read, wanted))
            editing = self._actions.service.note_editing
            self._backlink_fetcher.fetch(lambda: (wanted, editing.backlinks(store, note.file)))
            self._fetch_use()
            self._use_timer.start()

    def forget(self) -> None:
        """Clear the pane, and ignore any text that is still being read."""
        self._showing, self._page, self._backlinks, self._html = None, None, [], ""
        self._use = Use()
        self._use_timer.stop()
        self.text.clear()

    def _read(self, wanted: Shown) -> tuple[Shown, NotePage]:
        store, note = wanted
        try:
            text, is_whole = self._actions.service.preview(store, note.file)
        except UserError as error:
            return wanted, NotePage("", {}, f'<p class="warn">{escape(translated(error.message))}</p>', ())
        cut = "" if is_whole else f"\n\n{tr('[Only the start of this note is shown.]')}"
        return wanted, own_format_page(store, note, text + cut) or note_page(store, note, text + cut)

    def _show_page(self, result: tuple[Shown, NotePage] | UserError) -> None:
        if isinstance(result, UserError):
            self._set_html(f'<p class="warn">{escape(translated(result.message))}</p>')
        elif result[0] == self._showing:
            is_new, self._page = self._page is None, result[1]
            self._draw()
            if is_new:
                self.text.scrollToAnchor(CUT_ANCHOR)

    def _show_backlinks(self, result: tuple[Shown, list[Note]] | UserError) -> None:
        if not isinstance(result, UserError) and result[0] == self._showing:
            self._backlinks = result[1][:_MOST_BACKLINKS]
            self._draw()

    def _fetch_use(self) -> None:
        if (wanted := self._showing) and self.isVisible():
            upkeep = self._actions.service.upkeep
            self._use_fetcher.fetch(lambda: (wanted, upkeep.uses(wanted[0]).get(wanted[1].file, Use())))

    def _show_use(self, result: tuple[Shown, Use] | UserError) -> None:
        if not isinstance(result, UserError) and result[0] == self._showing:
            self._use = result[1]
            self._draw()

    def _draw(self) -> None:
        if self._showing and (page := self._page):
            self._set_html(
                _header(self._showing[1], page, self._use)
                + page.body
                + _linked_from(self._backlinks, len(page.targets))
            )

    def _set_html(self, html: str) -> None:
        if html != self._html:  # Setting the same text again would drop the user's selection.
            self._html, position = html, self.text.verticalScrollBar().value()
            self.text.setHtml(html)
            self.text.verticalScrollBar().setValue(position)

    def _follow(self, address: QUrl) -> None:
        if self._showing and self._page:
            store = self._showing[0]
            file = [*self._page.targets, *(note.file for note in self._backlinks)][int(address.toString())]
            if note := next((note for note in (*store.notes, *store.archive) if note.file == file), None):
                self.show_note(store, note)
                self.link_followed.emit(note)

    def _edit(self) -> None:
        from engramory_desktop.ui.dialogs.note_editor import edit_note

        if self._showing:
            edit_note(self._actions, self._showing[0].place, self._showing[1].file)


def _header(note: Note, page: NotePage, use: Use) -> str:
    """Make the description a title, and set the other fields under it. A name that repeats the file's is left out."""
    titles = {"name": tr("Name"), "type": tr("Type"), "created": tr("Created"), "updated": tr("Updated")}
    titles |= {"date": tr("Date"), "scope": tr("Scope"), "originsessionid": tr("Conversation")}
    fields = {key: value for key, value in page.fields.items() if (key, f"{value}.md") != ("name", note.file)}
    if kind := type_named(fields.get("type", "")):
        fields["type"] = group_name(kind)
    for title, moment in ((tr("Last recalled"), use.recalled), (tr("Last read"), use.read)):
        if moment:
            fields[title] = ago(moment)
    look = "title" if len(page.description) <= _LONGEST_TITLE else "summary"
    parts = [f'<p class="{look}">{escape(page.description)}</p>'] if page.description else []
    if fields:
        cells = (
            f'<tr><td class="muted">{escape(titles.get(key, key))}&nbsp;&nbsp;&nbsp;</td><td>{escape(value)}</td></tr>'
            for key, value in fields.items()
        )
        parts.append(f'<table cellspacing="0" cellpadding="1" style="margin-top: 8px">{"".join(cells)}</table>')
    if note.problem:
        parts.append(f'<p class="warn">{escape(translated(note.problem))}</p>')
    return "".join([*parts, "<hr>"]) if parts else ""


def _linked_from(notes: list[Note], first_position: int) -> str:
    links = (
        f'<p><a href="{at}">{escape(one_line(note.description or note.name))}</a></p>'
        for at, note in enumerate(notes, first_position)
    )
    return f'<hr><p class="muted">{escape(tr("Linked from"))}</p>{"".join(links)}' if notes else ""
