"""Shows a file that an agent loads in its own format: entry by entry, or with the part that it leaves out marked."""

from html import escape

from engramory_desktop.store.model import Note, Store
from engramory_desktop.store.other_formats.own_format import entries_of
from engramory_desktop.ui.pages.store.note_html import NotePage, wrappable
from engramory_desktop.ui.texts import tr

CUT_ANCHOR = "cut"


def own_format_page(store: Store, note: Note, text: str) -> NotePage | None:
    """Return the page, or None for a file that is shown like any other note."""
    own = store.place.own_format
    loaded = next((one for one in store.loaded if one.file == note.file), None)
    if own is None or loaded is None:
        return None
    if own.separator:
        entries = entries_of(text, own.separator)
        count = tr("{count:# entry|# entries}", count=len(entries))
        return NotePage(count, {}, "<hr>".join(map(_plain, entries)), ())
    data = text.encode()
    if (span := loaded.cap.left_out(data)) is None:
        return None
    head, lost, tail = (part.decode() for part in (data[: span[0]], data[span[0] : span[1]], data[span[1] :]))
    starts = escape(tr("{agent} leaves out the text from here…", agent=own.agent))
    body = f'{_plain(head)}<p class="warn"><a name="{CUT_ANCHOR}"></a><b>{starts}</b></p>{_plain(lost, "warn")}'
    if loaded.gauge.cut_end:
        body += f'<p class="warn"><b>{escape(tr("…to here. It loads the rest."))}</b></p>{_plain(tail)}'
    else:
        body += _plain(tail, "warn")
    return NotePage("", {}, body, ())


def _plain(text: str, style: str = "") -> str:
    return f'<p class="{style}" style="white-space: pre-wrap">{escape(wrappable(text))}</p>'
