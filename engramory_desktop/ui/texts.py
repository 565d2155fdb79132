"""Turning messages, numbers, dates and names into the text that the tray and the window show.

Every text of the interface goes through `tr`, so that it is translated. Every text that comes from a store goes through
`one_line` or `tooltip`, so that it cannot break the layout or be read as markup.
"""

import html
import time
from datetime import date, datetime

from PySide6.QtCore import QCoreApplication, QDate, QLibraryInfo, QLocale, QTranslator

from engramory_desktop.hosts.agent_memories import AGENT_MEMORIES
from engramory_desktop.hosts.registry import TITLES
from engramory_desktop.messages import Message, fill
from engramory_desktop.store.cap import NO_LIMIT, Limit
from engramory_desktop.store.model import Place, Store
from engramory_desktop.ui.theme import RESOURCES

CONTEXT = "Engramory"
_LONGEST_NAME = 300


def tr(template: str, **values: object) -> str:
    """Translate a template and fill in its values. `messages.py` explains how to write plurals.

    The template must be a literal, because packaging/translations.py collects it from the source.
    """
    return translated(Message(template, tuple(values.items())))


def translated(text: Message | str) -> str:
    """Translate a message from the service, with any messages among its values. A plain string is left as it is."""
    if isinstance(text, str):
        return text
    values = {name: translated(value) if isinstance(value, Message) else value for name, value in text.values}
    return fill(QCoreApplication.translate(CONTEXT, text.template), values)


def install_language(language: str) -> list[QTranslator]:
    """Switch Qt to a language. Returns the installed translators, which stay in force until they are removed."""
    QLocale.setDefault(QLocale("zh_CN" if language == "zh" else "en"))
    if language != "zh":
        return []
    qt_own = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    translators = []
    for name, folder in (("qtbase_zh_CN", qt_own), ("zh_CN", str(RESOURCES / "translations"))):
        translator = QTranslator()
        if translator.load(name, folder):
            QCoreApplication.installTranslator(translator)
            translators.append(translator)
    return translators


def sentences(*texts: str) -> str:
    """Join sentences with spaces. A Chinese full stop has its own room, so none follows it."""
    return "".join(text if text.endswith(("。", "？", "！")) else f"{text} " for text in texts).rstrip()


def one_line(text: str) -> str:
    """Cut a text to the length of a name, and put it on one line."""
    return " ".join(text[:_LONGEST_NAME].split())


def tooltip(*lines: str) -> str:
    """Make a tooltip from plain lines. Qt guesses whether a tooltip is HTML, so it is always given escaped HTML."""
    return "<p style='white-space:pre-wrap'>" + "<br>".join(html.escape(line) for line in lines if line) + "</p>"


def menu_text(text: str, longest: int = 40) -> str:
    """Shorten a text for a menu, and escape `&`, which Qt would take for a keyboard accelerator."""
    line = one_line(text)
    return (line if len(line) <= longest else line[: longest - 1] + "…").replace("&", "&&")


def store_name(place: Place) -> str:
    return one_line(translated(place.label))


def kind_name(place: Place) -> str:
    if place.own_format and place.name.startswith(place.own_format.agent):  # Its name says whose it is.
        return tr("Own memory")
    if place.project and place.project.is_waiting:
        return tr("Not here yet")
    return {
        "global": tr("For all projects"),
        "character": tr("Character"),
        "pinned": tr("Pinned"),
        "project": tr("Project"),
        **TITLES,
        **{name: memory.title for name, memory in AGENT_MEMORIES.items()},
        "folder": tr("Folder"),
    }[place.kind]


def restore_warning(place: Place) -> str:
    """Say what the user should know before bringing text back into an agent's own memory. Empty for other stores."""
    return translated(place.own_format.restore_warning or "") if place.own_format else ""


def group_name(group: str) -> str:
    return {
        "due": tr("Due"),
        "user": tr("User"),
        "feedback": tr("Feedback"),
        "project": tr("Project"),
        "reference": tr("Reference"),
        "moment": tr("Moments"),
        "upcoming": tr("Upcoming"),
        "self": tr("Self"),
        "untyped": tr("Untyped"),
        "archive": tr("Archive"),
        "index": tr("Loaded at the start"),
        "folder": tr("Other files"),
    }[group]


def number(amount: int, limit: Limit) -> str:
    """Format an amount in the unit in which its limit is shown. A limit of 1,024 bytes or more is shown in KB."""
    if limit.unit != "bytes" or limit.most < 1024:
        return f"{amount:,}"
    kilobytes = round(amount / 1024, 1)
    if amount > limit.most:  # Round up, so that an index over its cap never reads "25 / 25 KB".
        kilobytes = max(kilobytes, round(limit.most / 1024, 1) + 0.1)
    return f"{kilobytes:,.1f}".removesuffix(".0")


def out_of(limit: Limit) -> str:
    """Format the second half of a gauge's figure, such as `/ 200 lines`."""
    if limit.unit == "lines":
        return tr("/ {most:# line|# lines}", most=limit.most)
    if limit.unit == "characters":
        return tr("/ {most:# character|# characters}", most=limit.most)
    if limit.most < 1024:
        return tr("/ {most:# byte|# bytes}", most=limit.most)
    return tr("/ {most} KB", most=number(limit.most, limit))


def figure(store: Store, limit: Limit | None = None) -> str:
    """Say how full an index is, such as `84 / 200 lines`. Without `limit`, use the one that is nearest to full."""
    if store.state == "missing":
        return tr("No index") if store.identity else tr("Unavailable")
    size = store.fullest_file.gauge.size
    limit = limit or store.fullest_file.cap.fullest(size)
    if limit == NO_LIMIT:
        return tr("{count:# line|# lines}, no cap", count=size.lines)
    return f"{number(size.of(limit.unit), limit)} {out_of(limit)}"


def level_name(level: str) -> str:
    return {"ok": tr("Fine"), "warn": tr("Near the cap"), "over": tr("Over the cap")}.get(level, "")


def ago(moment: float) -> str:
    """Say how long ago a Unix time was. From 30 days on, give the date instead."""
    try:
        day = date.fromtimestamp(moment)
    except (OverflowError, OSError, ValueError):
        return ""
    days = (date.today() - day).days
    if abs(time.time() - moment) < 120:
        return tr("just now")
    if days == 0:
        return tr("today")
    if days == 1:
        return tr("yesterday")
    if 1 < days < 30:
        return tr("{count} days ago", count=days)
    return day_name(day)


def due_name(day: date) -> str:
    days = (day - date.today()).days
    if days < 0:
        return tr("past due")
    if days == 0:
        return tr("due today")
    if days == 1:
        return tr("due tomorrow")
    return tr("due in {count} days", count=days)


def day_name(day: date) -> str:
    return QLocale().toString(QDate(day.year, day.month, day.day), tr("d MMM yyyy"))


def month_name(day: date) -> str:
    return QLocale().toString(QDate(day.year, day.month, 1), tr("MMMM yyyy"))


def clock_time(moment: float) -> str:
    """Give the time of day, with the day in front unless it is today."""
    at = datetime.fromtimestamp(moment)
    return f"{at:%H:%M}" if at.date() == date.today() else f"{ago(moment)} {at:%H:%M}"
