"""A read-only view of a diff, with added and removed lines in colour. Very long diffs and lines are cut short."""

from PySide6.QtGui import QFontDatabase, QSyntaxHighlighter, QTextOption
from PySide6.QtWidgets import QPlainTextEdit

from engramory_desktop.store.cap import utf16_units
from engramory_desktop.ui import theme
from engramory_desktop.ui.texts import tr

_MOST_LINES, _LONGEST_LINE = 5_000, 2_000


class DiffView(QPlainTextEdit):
    def __init__(self, name: str, diff: str = "", *, wrap: bool = True) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        self.setAccessibleName(name)
        self.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        if not wrap:
            self.setWordWrapMode(QTextOption.WrapMode.NoWrap)
        self._highlighter = _Colours(self.document())
        self.show_diff(diff)

    def show_diff(self, diff: str) -> None:
        lines = diff.split("\n")
        shown = [line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE] + "…" for line in lines[:_MOST_LINES]]
        if len(lines) > _MOST_LINES:
            shown.append(tr("[{count:# more line is|# more lines are} not shown.]", count=len(lines) - _MOST_LINES))
        self.setPlainText("\n".join(shown))


class _Colours(QSyntaxHighlighter):
    def highlightBlock(self, line: str) -> None:
        is_header = line.startswith(("--- ", "+++ "))
        tint = "accent" if is_header else {"+": "ok", "-": "over"}.get(line[:1], "muted")
        self.setFormat(0, utf16_units(line), theme.colour(tint))
