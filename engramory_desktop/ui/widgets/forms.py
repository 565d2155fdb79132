"""Pages that scroll, made of titled cards with one line for each thing."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLayout, QScrollArea, QWidget

from engramory_desktop.ui.widgets.basics import STRETCH, column, frame, label, row


class ScrollPage(QScrollArea):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.sections = column(spacing=18)
        content = QWidget(maximumWidth=760)
        content.setLayout(column(label(title, "title"), self.sections, STRETCH, spacing=18))
        layout = row(STRETCH, margins=(22, 18, 14, 22))
        layout.insertWidget(0, content, 100)
        self.setWidget(frame("page", layout))
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)


def scrolling(layout: QLayout) -> QScrollArea:
    """See-through, and as wide as its place."""
    area = QScrollArea(widgetResizable=True)
    area.setObjectName("clear")
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(frame("clear", layout))
    area.viewport().setObjectName("clear")
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return area


def section(title: str, *lines: QWidget) -> QWidget:
    parts = [part for line in lines for part in (frame("rule"), line)][1:]
    return frame("", column(label(title, "heading"), frame("card", column(*parts, spacing=0))))


def form_line(title: str, meaning: str, control: QWidget | None, below: QWidget | None = None) -> QFrame:
    text = column(label(title), *([label(meaning, "muted", wrap=True)] if meaning else []), spacing=3)
    top = row(spacing=24)
    top.addLayout(text, 1)
    if control:
        control.setAccessibleName(control.accessibleName() or title)
        control.setAccessibleDescription(meaning)
        top.addWidget(control, 0, Qt.AlignmentFlag.AlignVCenter)
    return frame("", column(top, *([below] if below else []), margins=(16, 11, 14, 11)))
