"""Says how sync stands, in the window's words."""

from typing import TYPE_CHECKING

from engramory_desktop.ui.texts import clock_time, tr, translated

if TYPE_CHECKING:
    from engramory_desktop.sync.reports import Notice, Status

HELD = ("loss", "missing")  # The codes of the notices about a loss that waits for the user.


def last_success(status: "Status") -> str:
    if status.last_success is None:
        return tr("Not synced yet")
    return tr("Last synced {time}", time=clock_time(status.last_success))


def notice_text(notice: "Notice") -> str:
    """Return a notice's message. That of a held loss names commands, for which the window has buttons."""
    if notice.code not in HELD:
        return translated(notice.message)
    values = dict(notice.message.values)
    return tr(
        "{path} seems to have lost memory. {what} Your other machines keep it until you decide in Review.",
        path=values.get("path", notice.path),
        what=values.get("what", ""),
    )
